/* A sample of a cloud in which every spot stands for the same amount of memory. Labelling needs a
 * little for each point, much more for each voxel, and more again where voxels lie far apart, which
 * coarser cells show. So all three are sampled: points by their place in the file, the others by a
 * hash of their place in space. */
#ifndef PCS_MODEL_TILE_SAMPLE_H
#define PCS_MODEL_TILE_SAMPLE_H

#include "model/tile_map.h"
#include "space/frame.h"

/* In bytes. */
enum {
    PCS_SPOT_MEMORY = 1 << 19,
    /* The peak for a point, which it has if the cloud is shuffled; and what it has in scan order.
     */
    PCS_POINT_MEMORY = 110,
    PCS_ORDERED_POINT_MEMORY = 30
};

/* The memory for a point that lies far from all others. */
size_t pcs_lone_point_memory(void);

typedef struct pcs_tile_sample {
    pcsem_context *context;
    const pcs_frame *plane;
    uint64_t point_step; /* One point in this many. */
    /* Voxels are looked for in one batch of points in this many, and count as many times. 0 leaves
     * them out. */
    size_t batch_step;
    pcs_buffer spots;
    pcs_buffer voxels; /* With repeats, until they are settled. */
    size_t distinct_size;
    pthread_mutex_t lock;
} pcs_tile_sample;

/* With a `point_step` that is not 0, the sample is one of points alone. */
void pcs_tile_sample_start(pcs_tile_sample *sample, pcsem_context *context, const pcs_frame *plane,
                           uint64_t point_step);
void pcs_tile_sample_release(pcs_tile_sample *sample);

pcsem_status pcs_sample_points(pcs_tile_sample *sample, const pcsem_scene *piece, uint64_t first);
pcsem_status pcs_sample_voxels(pcs_tile_sample *sample, const pcsem_scene *piece, double voxel);
/* Adds one spot for each voxel that was sampled. */
pcsem_status pcs_tile_sample_settle(pcs_tile_sample *sample, double voxel);

/* As pcs_tile_map_make(). */
pcsem_status pcs_tile_sample_map(pcs_arena *arena, pcs_tile_sample *sample, size_t wanted,
                                 double margin, double margin_spots, pcs_tile_map *map);

static inline size_t pcs_tile_sample_size(const pcs_tile_sample *sample) {
    return sample->spots.size / sizeof(pcs_spot);
}

#endif
