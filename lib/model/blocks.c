#include "model/blocks.h"

#include <math.h>
#include <stdlib.h>

static int by_x(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int by_y(const void *a, const void *b) {
    return by_x((const float *)a + 1, (const float *)b + 1);
}

static pcs_wall halve(pcs_vec *points, size_t count) {
    if (count == 0) {
        return (pcs_wall){0};
    }
    pcs_moments moments = {{0}, {0}, {0}};
    for (size_t i = 0; i < count; i++) {
        pcs_moments_add(&moments, points[i] - points[0], 1);
    }
    pcs_moments_centre(&moments, points[0]);
    int axis = moments.squares[1] > moments.squares[0];
    qsort(points, count, sizeof *points, axis ? by_y : by_x);
    return (pcs_wall){axis, points[count / 2][axis]};
}

pcsem_status pcs_blocks_fit(pcsem_context *context, pcs_arena *arena, pcs_vec *points, size_t count,
                            int depth, pcs_blocks *blocks) {
    blocks->depth = depth;
    PCS_NEW(context, arena, blocks->walls, (size_t)1 << depth);
    for (int level = 0; level < depth; level++) {
        size_t parts = (size_t)1 << level;
        for (size_t part = 0; part < parts; part++) {
            size_t first = count * part / parts;
            blocks->walls[parts + part] = halve(points + first, count * (part + 1) / parts - first);
        }
        PCS_TRY(pcs_poll_cancel(context));
    }
    return PCSEM_OK;
}

uint32_t pcs_block_at(const pcs_blocks *blocks, pcs_vec point) {
    uint32_t node = 1;
    for (int level = 0; level < blocks->depth; level++) {
        pcs_wall wall = blocks->walls[node];
        node = 2 * node + (point[wall.axis] >= wall.at);
    }
    return node - (1U << blocks->depth);
}
