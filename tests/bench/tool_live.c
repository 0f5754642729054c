/* Labels frames from memory with one pcsem_infer, refilling one scene. Prints the median and 99th
 * percentile in seconds, then the peak resident bytes after a tenth of the frames and at the end.
 *
 *     tool_live MODEL FRAMES THREADS SCENE...
 *
 * The scenes, LiDAR files or RGB-D folders of one frame, are taken in turn.
 */
#include "base/sort.h"
#include "bench/study.h"

#include "io/image.h"
#include "io/input.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct source {
    pcsem_frame frame;
    float *points; /* x, y, z and intensity; NULL for an RGB-D frame. */
    size_t count;
} source;

static pcs_arena arena;

static void *take(size_t count, size_t size) {
    void *memory = pcs_arena_take_zeroed(&arena, count, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static char *read_whole(const char *folder, const char *name, size_t *size) {
    char path[PATH_MAX];
    char *data = NULL;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    MUST(pcs_read_file(context, path, INT_MAX, &arena, &data, size));
    return data;
}

static pcs_image read_image(const char *folder, const char *name, pcs_image_kind kind) {
    size_t size = 0;
    const char *data = read_whole(folder, name, &size);
    pcs_image image;
    MUST(pcs_decode_image(context, (const uint8_t *)data, size, kind, &arena, &image));
    return image;
}

static void read_matrix(const char *folder, const char *name, double *values, size_t count) {
    size_t size = 0;
    char *text = read_whole(folder, name, &size);
    for (size_t n = 0; n < count; n++) {
        values[n] = strtod(text, &text);
    }
}

static source read_frame(const char *folder) {
    pcs_image depth = read_image(folder, "frame-000000.depth.png", PCS_IMAGE_DEPTH);
    double camera[9];
    read_matrix(folder, "camera-intrinsics.txt", camera, 9);
    source made = {
        .frame = {.size = sizeof made.frame,
                  .width = depth.width,
                  .height = depth.height,
                  .fx = camera[0],
                  .fy = camera[4],
                  .cx = camera[2],
                  .cy = camera[5],
                  .depth = depth.pixels,
                  .colour = read_image(folder, "frame-000000.color.jpg", PCS_IMAGE_COLOUR).pixels}};
    read_matrix(folder, "frame-000000.pose.txt", made.frame.pose, 16);
    return made;
}

static source read_sweep(const char *path) {
    static const char *const fields[] = {"x", "y", "z", "intensity"};
    pcsem_scene *scene = NULL;
    MUST(pcsem_scene_read(&scene, context, path, NULL));
    source made = {.count = pcsem_scene_size(scene)};
    made.points = take(made.count, 4 * sizeof(float));
    for (size_t n = 0; n < 4; n++) {
        MUST(pcsem_scene_get_field(scene, fields[n], PCSEM_FLOAT32, made.points + n,
                                   4 * sizeof(float)));
    }
    pcsem_scene_free(scene);
    return made;
}

static void refill(pcsem_scene *scene, const source *from) {
    size_t stride = 4 * sizeof(float);
    if (from->points) {
        MUST(pcsem_scene_set_points(scene, from->count, PCSEM_FLOAT32, from->points, stride));
        MUST(pcsem_scene_set_field(scene, "intensity", PCSEM_FLOAT32, from->points + 3, stride));
    } else {
        MUST(pcsem_scene_set_frames(scene, &from->frame, 1, 1));
    }
}

static long peak_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * usage.ru_maxrss;
}

int main(int count, char **words) {
    if (count < 5) {
        fputs("usage: tool_live MODEL FRAMES THREADS SCENE...\n", stderr);
        return 2;
    }
    start_study(strtoul(words[3], NULL, 10), false);
    arena = pcs_arena_new(context);
    size_t frames = strtoul(words[2], NULL, 10);
    size_t source_count = (size_t)count - 4;
    source *sources = take(source_count, sizeof *sources);
    double *seconds = take(frames + 1, sizeof *seconds);
    for (size_t n = 0; n < source_count; n++) {
        const char *path = words[4 + n];
        sources[n] = strstr(path, ".ply") ? read_sweep(path) : read_frame(path);
    }
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    pcsem_scene *scene = NULL;
    MUST(pcsem_model_load(&model, context, words[1]));
    MUST(pcsem_infer_create(&infer, context, model, NULL));
    MUST(pcsem_scene_create(&scene, context));
    long settled = 0;
    for (size_t n = 0; n < frames; n++) {
        const pcsem_labels *labels = NULL;
        double start = seconds_now();
        refill(scene, &sources[n % source_count]);
        MUST(pcsem_infer_label(infer, scene, &labels));
        seconds[n] = seconds_now() - start;
        settled = n == frames / 10 ? peak_bytes() : settled;
    }
    pcs_sort_doubles(seconds, frames);
    printf("%f %f %ld %ld\n", seconds[frames / 2], seconds[frames * 99 / 100], settled,
           peak_bytes());
    return 0;
}
