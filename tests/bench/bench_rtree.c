/* R-tree segmentation of ten times the points, from the points to the segments and their edges. The
 * points lie on rolling ground with scrub above it, at one density. */
#include "bench/study.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum ordering {
    SORTED,
    SHUFFLED,
    DUPLICATED, /* Shuffled, and each point ten times. */
    ORDERINGS
} ordering;

static pcsem_scene *make_cloud(size_t count, ordering order) {
    size_t distinct = order == DUPLICATED ? count / 10 : count;
    double side = sqrt((double)distinct / 100);
    float(*points)[3] = calloc(count, sizeof *points);
    pcs_random random = {0};
    for (size_t i = 0; i < count; i++) {
        random = i % distinct == 0 ? (pcs_random){1} : random;
        double x = side * (order == SORTED ? (double)i / (double)count : pcs_random_unit(&random));
        double y = side * pcs_random_unit(&random);
        double scrub = sin(x) * sin(y) > 0.7 ? 2 * pcs_random_unit(&random) : 0;
        points[i][0] = (float)x;
        points[i][1] = (float)y;
        points[i][2] = (float)(3 * sin(x / 9) * cos(y / 7) + scrub);
    }
    pcsem_scene *scene = NULL;
    MUST(pcsem_scene_create(&scene, context));
    MUST(pcsem_scene_set_points(scene, count, PCSEM_FLOAT32, points, 0));
    free(points);
    return scene;
}

static double best_time(size_t count, ordering order) {
    pcsem_scene *scene = make_cloud(count, order);
    pcsem_segment_options options = {.size = sizeof options, .preset = "shapovalov", .voxel = 0.15};
    double best = INFINITY;
    for (int round = 0; round < 5; round++) {
        pcsem_segments *segments = NULL;
        double start = seconds_now();
        MUST(pcsem_segments_create(&segments, context, scene, &options));
        best = fmin(best, seconds_now() - start);
        pcsem_segments_free(segments);
    }
    pcsem_scene_free(scene);
    return best;
}

int main(void) {
    const char *const names[] = {"sorted", "shuffled", "duplicated"};
    start_study(0, false);
    for (ordering order = SORTED; order < ORDERINGS; order++) {
        double small = best_time(500000, order);
        double large = best_time(5000000, order);
        printf("rtree, %-10s  0.5 M points %.3f s, 5 M %.3f s: %.1f times (target 13: %s)\n",
               names[order], small, large, large / small, verdict(large <= 13 * small));
    }
    pcsem_context_free(context);
    return 0;
}
