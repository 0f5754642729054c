#include "space/grid.h"

enum {
    KEY_BLOCKS = 1 << (21 - PCS_GRID_BLOCK_BITS)
};

/* Numbers the blocks that are marked, leaving one empty block for each void. */
static bool close_voids(uint16_t *blocks, size_t count) {
    uint16_t next = 0;
    bool after_points = false;
    for (size_t block = 0; block < count && next <= KEY_BLOCKS; block++) {
        bool occupied = blocks[block];
        blocks[block] = next;
        next = (uint16_t)(next + (occupied || after_points));
        after_points = occupied;
    }
    return next <= KEY_BLOCKS;
}

pcsem_status pcs_grid_fit(pcsem_context *context, pcs_arena *arena, const pcs_cell *cells,
                          size_t count, size_t stride, pcs_cell low, pcs_cell high,
                          pcs_grid *grid) {
    *grid = (pcs_grid){0};
    for (int axis = 0; count > 0 && axis < 3; axis++) {
        int32_t first = low[axis] >> PCS_GRID_BLOCK_BITS;
        size_t blocks = (size_t)((high[axis] >> PCS_GRID_BLOCK_BITS) - first) + 1;
        grid->first_block[axis] = first;
        if (blocks <= KEY_BLOCKS) {
            continue;
        }
        PCS_NEW_ZEROED(context, arena, grid->folded[axis], blocks);
        for (size_t i = 0; i < count; i++) {
            grid->folded[axis][(cells[i * stride][axis] >> PCS_GRID_BLOCK_BITS) - first] = 1;
        }
        if (!close_voids(grid->folded[axis], blocks)) {
            return PCS_FAIL(context, PCSEM_ERROR_LIMIT,
                            "its extent is too large: the points cover more than %d voxels along "
                            "%c; check the units, or cut it into tiles",
                            KEY_BLOCKS << PCS_GRID_BLOCK_BITS, "xyz"[axis]);
        }
    }
    return PCSEM_OK;
}
