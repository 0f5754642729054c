/* A scene as voxels in Morton order. Each holds the mean of its points and of their channels. */
#ifndef PCS_SPACE_VOXELS_H
#define PCS_SPACE_VOXELS_H

#include "space/frame.h"
#include "space/geometry.h"

enum {
    PCS_MAX_VOXELS = 64000000,
    PCS_VOXEL_STEPS = 256 /* Of an offset within its voxel. */
};

/* A covariance in squared steps: xx, yy, zz, 0, xy, yz, zx, 0. */
typedef int16_t pcs_spread __attribute__((vector_size(16), aligned(2), may_alias));

typedef struct pcs_voxel_options {
    double size;
    bool colour;
    bool returns;
    double intensity_gain; /* 0 leaves intensity out. */
} pcs_voxel_options;

typedef struct pcs_voxels {
    float size;
    size_t count;
    size_t point_count;
    uint32_t *point_voxel; /* PCS_NONE for a point that is left out. */
    uint64_t *keys;        /* Ascending; bit 3k is bit k of the cell's x, then y, then z. */
    pcs_vec *centres;      /* The weight is the number of points. */
    pcs_spread *spreads;   /* Of the points about the centre. */
    pcs_vec *colours;      /* Red, green, blue (0 to 1) and the spread of brightness; or NULL. */
    /* Intensity (about 1 is typical), and the shares of points whose pulse had several returns and
     * went on past them; or NULL. */
    pcs_vec *echoes;
} pcs_voxels;

pcsem_status pcs_voxels_build(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                              const pcsem_scene *scene, const pcs_frame *frame,
                              const pcs_voxel_options *options, pcs_voxels *voxels);

/* The centred moments of a voxel's points; the squares and crosses are in voxels. */
PCS_INLINE pcs_moments pcs_voxel_spread(const pcs_voxels *voxels, size_t voxel) {
    typedef int32_t whole __attribute__((vector_size(32)));
    typedef float real __attribute__((vector_size(32)));
    pcs_vec centre = voxels->centres[voxel];
    real sums =
        __builtin_convertvector(__builtin_convertvector(voxels->spreads[voxel], whole), real) *
        (centre[3] / (PCS_VOXEL_STEPS * PCS_VOXEL_STEPS));
    return (pcs_moments){
        centre, {sums[0], sums[1], sums[2], sums[3]}, {sums[4], sums[5], sums[6], sums[7]}};
}

/* Moves bit k of a 21-bit value to bit 3k. */
PCS_INLINE uint64_t pcs_morton_spread(uint64_t bits) {
    bits = (bits | bits << 32) & 0x001f00000000ffffU;
    bits = (bits | bits << 16) & 0x001f0000ff0000ffU;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
    return (bits | bits << 2) & 0x1249249249249249U;
}

/* A key's cell along one axis. */
PCS_INLINE uint32_t pcs_morton_axis(uint64_t key, int axis) {
    uint64_t bits = key >> axis & 0x1249249249249249U;
    bits = (bits | bits >> 2) & 0x10c30c30c30c30c3U;
    bits = (bits | bits >> 4) & 0x100f00f00f00f00fU;
    bits = (bits | bits >> 8) & 0x001f0000ff0000ffU;
    bits = (bits | bits >> 16) & 0x001f00000000ffffU;
    return (uint32_t)((bits | bits >> 32) & 0x1fffffU);
}

#endif
