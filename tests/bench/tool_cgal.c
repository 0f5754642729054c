/* Runs the yardstick, and prints its seconds. Labelling a labelled scene also prints accuracy.
 *
 *     tool_cgal train|label MODEL CLASSES VOXEL none|intensity|echoes|colour PIXEL_STRIDE SCENE...
 */
#include "bench/cgal_peer.h"
#include "bench/study.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TRAINING_POINTS = 200000,
    FIRST_SCENE = 7
};

static pcs_arena arena;

static void *take(size_t count, size_t size) {
    void *memory = pcs_arena_take(&arena, count, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static cgal_cloud read_cloud(const char *path, const char *channel, size_t pixel_stride,
                             const pcsem_classes *classes) {
    static const char *const axes[] = {"x", "y", "z"};
    static const char *const colours[] = {"red", "green", "blue"};
    pcsem_read_options options = {.size = sizeof options, .pixel_stride = pixel_stride};
    pcsem_scene *scene = NULL;
    MUST(pcsem_scene_read(&scene, context, path, &options));
    cgal_cloud cloud = {.count = pcsem_scene_size(scene)};
    cloud.xyz = take(cloud.count, 3 * sizeof(double));
    cloud.rgb = strcmp(channel, "colour") == 0 ? take(cloud.count, 3) : NULL;
    for (size_t n = 0; n < 3; n++) {
        MUST(pcsem_scene_get_field(scene, axes[n], PCSEM_FLOAT64, cloud.xyz + n,
                                   3 * sizeof(double)));
        if (cloud.rgb) {
            MUST(pcsem_scene_get_field(scene, colours[n], PCSEM_UINT8, cloud.rgb + n, 3));
        }
    }
    if (strcmp(channel, "intensity") == 0) {
        cloud.intensity = take(cloud.count, sizeof(float));
        MUST(pcsem_scene_get_field(scene, "intensity", PCSEM_FLOAT32, cloud.intensity, 0));
    }
    if (strcmp(channel, "echoes") == 0) {
        cloud.echoes = take(cloud.count, 1);
        MUST(pcsem_scene_get_field(scene, "number_of_returns", PCSEM_UINT8, cloud.echoes, 0));
    }
    cloud.classes = take(cloud.count, sizeof(int32_t));
    bool labelled = pcsem_scene_get_labels(scene, cloud.classes) == PCSEM_OK;
    for (size_t i = 0; i < cloud.count; i++) {
        cloud.classes[i] = labelled ? pcsem_classes_index(classes, cloud.classes[i]) : -1;
    }
    pcsem_scene_free(scene);
    return cloud;
}

/* Leaves a uniform sample of the labelled points labelled. */
static void sample(const cgal_cloud *clouds, size_t count) {
    uint32_t left = 0;
    uint32_t wanted = TRAINING_POINTS;
    pcs_random random = {1};
    for (const cgal_cloud *cloud = clouds; cloud < clouds + count; cloud++) {
        for (size_t i = 0; i < cloud->count; i++) {
            left += cloud->classes[i] >= 0;
        }
    }
    for (const cgal_cloud *cloud = clouds; cloud < clouds + count; cloud++) {
        for (size_t i = 0; i < cloud->count; i++) {
            bool kept = cloud->classes[i] >= 0 && pcs_random_below(&random, left--) < wanted;
            cloud->classes[i] = kept ? cloud->classes[i] : -1;
            wanted -= kept;
        }
    }
}

static void label(cgal_cloud cloud, size_t class_count, float voxel, const char *model) {
    const int32_t *truth = cloud.classes;
    size_t labelled = 0;
    size_t right = 0;
    cloud.classes = take(cloud.count, sizeof(int32_t));
    printf("%f", cgal_label(&cloud, class_count, voxel, model));
    for (size_t i = 0; i < cloud.count; i++) {
        labelled += truth[i] >= 0;
        right += truth[i] == cloud.classes[i];
    }
    if (labelled > 0) {
        printf(" %.3f", (double)right / (double)labelled);
    }
    putchar('\n');
}

int main(int count, char **words) {
    if (count <= FIRST_SCENE) {
        fputs("usage: tool_cgal train|label MODEL CLASSES VOXEL CHANNEL STRIDE SCENE...\n", stderr);
        return 2;
    }
    start_study(0, false);
    arena.allocator = pcs_system_allocator();
    pcsem_classes *classes = NULL;
    MUST(pcsem_classes_read(&classes, context, words[3]));
    float voxel = strtof(words[4], NULL);
    size_t cloud_count = (size_t)count - FIRST_SCENE;
    cgal_cloud *clouds = take(cloud_count, sizeof *clouds);
    for (size_t n = 0; n < cloud_count; n++) {
        clouds[n] =
            read_cloud(words[FIRST_SCENE + n], words[5], strtoul(words[6], NULL, 10), classes);
    }
    if (strcmp(words[1], "train") == 0) {
        sample(clouds, cloud_count);
        printf("%f\n",
               cgal_train(clouds, cloud_count, pcsem_classes_count(classes), voxel, words[2]));
    } else {
        label(clouds[0], pcsem_classes_count(classes), voxel, words[2]);
    }
    return 0;
}
