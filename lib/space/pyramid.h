/* Voxels, then cells of 2, 4, 8... voxels a side, each with its neighbours and the shape of the
 * 3x3x3 cells around it. Voxels count once each, however many points they hold. */
#ifndef PCS_SPACE_PYRAMID_H
#define PCS_SPACE_PYRAMID_H

#include "space/lists.h"
#include "space/voxels.h"

enum {
    PCS_LEVELS = 6
};

/* The lanes of a cell's shape. With s0 >= s1 >= s2 the deviations along its axes: */
enum {
    PCS_LINEARITY, /* (s0 - s1) / s0 */
    PCS_PLANARITY, /* (s1 - s2) / s0 */
    PCS_SCATTER,   /* s2 / s0 */
    PCS_THICKNESS, /* s2, in cells */
    PCS_NORMAL_X,  /* A unit normal, with z >= 0. */
    PCS_NORMAL_Y,
    PCS_NORMAL_Z,
    PCS_TANGENT_Z,   /* Of the main axis. */
    PCS_DENSITY,     /* log2 of the voxels around. */
    PCS_OCCUPIED,    /* How many of the 27 cells hold points. */
    PCS_SPREAD_Z,    /* The deviation along z, in cells. */
    PCS_LENGTH,      /* s0, in cells. */
    PCS_MEAN_Z,      /* The height of the mean of the voxels around, in metres. */
    PCS_OFF_PLANE,   /* From that mean to the cell's own, along the normal, in cells. */
    PCS_OFF_CENTRE,  /* The same, horizontally. */
    PCS_UPPER_EXCESS /* Occupied cells in the layer above, less those in the layer below. */
};

typedef struct pcs_level {
    size_t count;
    uint64_t *keys;
    uint32_t *parent;      /* Not at the top level. */
    uint32_t *first_child; /* count + 1 entries; not at level 0. */
    uint32_t *first_voxel; /* The same. */
    uint8_t *children;     /* Bit c: the child whose key ends in c exists. Not at level 0. */
    pcs_moments *moments;  /* Centred; not at level 0. */
    uint32_t *around;      /* Bit x + 3y + 9z: that cell of the 27 exists. */
    pcs_lists neighbours;  /* Those cells, in that order; the cell itself is one. */
    pcs_floats *shapes;
} pcs_level;

typedef struct pcs_pyramid {
    pcs_level levels[PCS_LEVELS];
} pcs_pyramid;

pcsem_status pcs_pyramid_build(pcsem_context *context, pcs_arena *arena, const pcs_voxels *voxels,
                               pcs_pyramid *pyramid);

/* The cell at `level` above a cell at level `from`. */
PCS_INLINE uint32_t pcs_ancestor(const pcs_pyramid *pyramid, uint32_t cell, int from, int level) {
    for (int i = from; i < level; i++) {
        cell = pyramid->levels[i].parent[cell];
    }
    return cell;
}

#endif
