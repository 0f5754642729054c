/* From cells anywhere in space to Morton keys, which have 21 bits an axis. */
#ifndef PCS_SPACE_GRID_H
#define PCS_SPACE_GRID_H

#include "space/voxels.h"

/* x, y and z in voxels from the frame's origin, each within PCS_GRID_RANGE of it. */
typedef int32_t pcs_cell __attribute__((vector_size(16), aligned(4), may_alias));

enum {
    PCS_GRID_RANGE = 1 << 30,
    /* Cells move in whole blocks, so coarser cells and rasters do not depend on the extent. */
    PCS_GRID_BLOCK_BITS = 10
};

typedef struct pcs_grid {
    int32_t first_block[3];
    /* For an axis too long for a key: each block's place once the voids are closed up. */
    uint16_t *folded[3];
} pcs_grid;

/* Cell i is cells[i * stride]; all lie from `low` to `high`. */
pcsem_status pcs_grid_fit(pcsem_context *context, pcs_arena *arena, const pcs_cell *cells,
                          size_t count, size_t stride, pcs_cell low, pcs_cell high, pcs_grid *grid);

PCS_INLINE uint64_t pcs_grid_key(const pcs_grid *grid, pcs_cell cell) {
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t block = (cell[axis] >> PCS_GRID_BLOCK_BITS) - grid->first_block[axis];
        uint64_t place = grid->folded[axis] ? grid->folded[axis][block] : (uint64_t)block;
        uint64_t within = (uint32_t)cell[axis] & ((1U << PCS_GRID_BLOCK_BITS) - 1);
        key |= pcs_morton_spread(place << PCS_GRID_BLOCK_BITS | within) << axis;
    }
    return key;
}

#endif
