/* Cuts the ground plan of a scene into blocks that hold equally many of some points, so that one
 * or two big scenes are enough to validate on. */
#ifndef PCS_MODEL_BLOCKS_H
#define PCS_MODEL_BLOCKS_H

#include "space/geometry.h"

#include "base/context.h"

typedef struct pcs_wall {
    int axis;
    float at;
} pcs_wall;

/* A k-d tree in heap order, from 1. Blocks whose numbers start alike lie together. */
typedef struct pcs_blocks {
    int depth;
    pcs_wall *walls;
} pcs_blocks;

/* Makes 2^depth blocks. Reorders the points. */
pcsem_status pcs_blocks_fit(pcsem_context *context, pcs_arena *arena, pcs_vec *points, size_t count,
                            int depth, pcs_blocks *blocks);

uint32_t pcs_block_at(const pcs_blocks *blocks, pcs_vec point);

#endif
