/* Makes the clouds that are timed.
 *
 *     tool_clouds OUT SCENE...             the scenes as one z-up cloud
 *     tool_clouds OUT room|street POINTS   generated scenes, side by side
 */
#include "bench/study.h"

#include "base/context.h"
#include "synth/synth.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POINTS_PER_PLACE = 100000,
    PLACES_PER_ROW = 10,
    DIFFERENT_PLACES = 10
};

typedef struct point {
    float xyz[3];
    float intensity;
    uint8_t rgb[3];
    uint8_t label;
} point;

static const char *const axes[] = {"x", "y", "z"};
static const char *const colours[] = {"red", "green", "blue"};

static pcsem_scene_info describe(const pcsem_scene *scene) {
    pcsem_scene_info info = {.size = sizeof info};
    MUST(pcsem_scene_describe(scene, &info));
    return info;
}

/* The shortest turn that takes `up` to z. */
static void stand_up(float xyz[3], const double up[3]) {
    double along = up[0] * xyz[0] + up[1] * xyz[1] + up[2] * xyz[2];
    double swing = (along + xyz[2]) / (1 + up[2]);
    xyz[0] -= (float)(swing * up[0]);
    xyz[1] -= (float)(swing * up[1]);
    xyz[2] = (float)along;
}

static void append(pcs_buffer *cloud, const pcsem_scene *scene, float x_shift, float y_shift) {
    size_t count = pcsem_scene_size(scene);
    pcsem_scene_info info = describe(scene);
    point *points = pcs_buffer_extend(cloud, count * sizeof *points);
    double up[3];
    if (!points) {
        abort();
    }
    MUST(pcsem_scene_get_up(scene, up));
    for (size_t n = 0; n < 3; n++) {
        MUST(pcsem_scene_get_field(scene, axes[n], PCSEM_FLOAT32, points->xyz + n, sizeof *points));
        if (info.has_colour) {
            MUST(pcsem_scene_get_field(scene, colours[n], PCSEM_UINT8, points->rgb + n,
                                       sizeof *points));
        }
    }
    if (info.has_intensity) {
        MUST(pcsem_scene_get_field(scene, "intensity", PCSEM_FLOAT32, &points->intensity,
                                   sizeof *points));
    }
    if (info.label_field) {
        MUST(pcsem_scene_get_field(scene, info.label_field, PCSEM_UINT8, &points->label,
                                   sizeof *points));
    }
    for (size_t i = 0; i < count; i++) {
        stand_up(points[i].xyz, up);
        points[i].xyz[0] += x_shift;
        points[i].xyz[1] += y_shift;
    }
}

/* With the channels that `like` has. */
static void write_cloud(const pcs_buffer *cloud, const pcsem_scene *like, const char *path) {
    const point *points = (const point *)cloud->data;
    pcsem_scene_info info = describe(like);
    pcsem_scene *scene = NULL;
    MUST(pcsem_scene_create(&scene, context));
    MUST(pcsem_scene_set_points(scene, cloud->size / sizeof *points, PCSEM_FLOAT32, points,
                                sizeof *points));
    for (size_t n = 0; n < 3 && info.has_colour; n++) {
        MUST(
            pcsem_scene_set_field(scene, colours[n], PCSEM_UINT8, points->rgb + n, sizeof *points));
    }
    if (info.has_intensity) {
        MUST(pcsem_scene_set_field(scene, "intensity", PCSEM_FLOAT32, &points->intensity,
                                   sizeof *points));
    }
    if (info.label_field) {
        MUST(pcsem_scene_set_field(scene, "label", PCSEM_UINT8, &points->label, sizeof *points));
    }
    MUST(pcsem_scene_write(scene, path, NULL));
}

/* More points mean more ground at one density, as in a survey. */
static void generate(pcs_buffer *cloud, synth_kind kind, size_t points, const char *path) {
    pcsem_scene *places[DIFFERENT_PLACES] = {0};
    float spacing = kind == SYNTH_ROOM ? 12 : 70;
    for (size_t n = 0; n == 0 || n < points / POINTS_PER_PLACE; n++) {
        if (n < DIFFERENT_PLACES) {
            synth_options options = {.kind = kind, .seed = points + n};
            options.points = PCS_MIN(points, (size_t)POINTS_PER_PLACE);
            MUST(synth_scene(&places[n], context, options));
        }
        size_t row = n / PLACES_PER_ROW;
        append(cloud, places[n % DIFFERENT_PLACES], spacing * (float)(n % PLACES_PER_ROW),
               spacing * (float)row);
    }
    write_cloud(cloud, places[0], path);
}

int main(int count, char **words) {
    if (count < 3) {
        fputs("usage: tool_clouds OUT SCENE... | tool_clouds OUT room|street POINTS\n", stderr);
        return 2;
    }
    start_study(0, false);
    pcs_buffer cloud = pcs_buffer_new(context);
    bool is_room = strcmp(words[2], "room") == 0;
    if (count == 4 && (is_room || strcmp(words[2], "street") == 0)) {
        generate(&cloud, is_room ? SYNTH_ROOM : SYNTH_STREET, strtoul(words[3], NULL, 10),
                 words[1]);
        return 0;
    }
    pcsem_scene *scene = NULL;
    for (int n = 2; n < count; n++) {
        pcsem_scene_free(scene);
        MUST(pcsem_scene_read(&scene, context, words[n], NULL));
        append(&cloud, scene, 0, 0);
    }
    write_cloud(&cloud, scene, words[1]);
    return 0;
}
