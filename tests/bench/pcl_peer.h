/* PCL's side of bench_pcl. Points and normals are four floats each. Both calls return seconds. */
#ifndef BENCH_PCL_PEER_H
#define BENCH_PCL_PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PEER_SPIN_WIDTH = 153
};

typedef struct peer_spin {
    const float *points;
    const float *normals;
    size_t count;
    const uint32_t *centres;
    size_t centre_count;
    double radius; /* Of the cylinder. */
    bool angular;
} peer_spin;

/* About the normals, on one thread, which is all that PCL uses. */
double peer_spin_images(const peer_spin *job, float *images);

/* Normals from 20 neighbours, on all threads, then region growing at 30 degrees. */
double peer_grow_regions(const float *points, size_t count, size_t *regions);

#ifdef __cplusplus
}
#endif

#endif
