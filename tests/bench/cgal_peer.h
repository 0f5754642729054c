/* CGAL's random forest, the yardstick for speed: five scales, 25 trees of depth 20. */
#ifndef BENCH_CGAL_PEER_H
#define BENCH_CGAL_PEER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The channels are optional. */
typedef struct cgal_cloud {
    size_t count;
    double *xyz;
    float *intensity;
    uint8_t *echoes;
    uint8_t *rgb;
    int32_t *classes; /* Indices, or -1 for a point that is not trained on. */
} cgal_cloud;

/* Both return the seconds spent on features and the forest, without file access. */
double cgal_train(const cgal_cloud *clouds, size_t cloud_count, size_t class_count, float voxel,
                  const char *model_path);
double cgal_label(const cgal_cloud *cloud, size_t class_count, float voxel, const char *model_path);

#ifdef __cplusplus
}
#endif

#endif
