/* A sample of a cloud in which every spot stands for the same amount of memory. Labelling needs a
 * little for each point and much more for each voxel, so both are sampled: the points by their
 * place in the file, the voxels by a hash of their place in space. */
#ifndef PCS_MODEL_TILE_SAMPLE_H
#define PCS_MODEL_TILE_SAMPLE_H

#include "model/tile_map.h"
#include "space/frame.h"

typedef struct pcs_tile_sample {
    pcsem_context *context;
    const pcs_frame *plane;
    uint64_t point_step; /* One point in this many. */
    double voxel_share;
    pcs_buffer spots;
    pcs_buffer voxels; /* With repeats, until they are settled. */
    pthread_mutex_t lock;
} pcs_tile_sample;

void pcs_tile_sample_start(pcs_tile_sample *sample, pcsem_context *context, const pcs_frame *plane,
                           uint64_t point_step, double voxel_share);
void pcs_tile_sample_release(pcs_tile_sample *sample);

pcsem_status pcs_sample_points(pcs_tile_sample *sample, const pcsem_scene *piece, uint64_t first);
pcsem_status pcs_sample_voxels(pcs_tile_sample *sample, const pcsem_scene *piece, double voxel);
/* Adds one spot for each voxel that was sampled. */
pcsem_status pcs_tile_sample_settle(pcs_tile_sample *sample, double voxel);

static inline size_t pcs_tile_sample_size(const pcs_tile_sample *sample) {
    return sample->spots.size / sizeof(pcs_spot);
}

#endif
