/* A tree of bounding boxes over points that are in Morton order. A node splits where the highest
 * bit of its keys changes, so building sorts nothing and every node is one run of points. */
#ifndef PCS_SPACE_TREE_H
#define PCS_SPACE_TREE_H

#include "base/context.h"
#include "space/geometry.h"

enum {
    /* One level for each bit of a key, then halvings of equal keys. */
    PCS_TREE_DEPTH = 64 + 32
};

/* The fourth lanes mean nothing. */
typedef struct pcs_box {
    pcs_vec low;
    pcs_vec high;
} pcs_box;

typedef struct pcs_run {
    uint32_t first;
    uint32_t count;
} pcs_run;

/* Nodes are in pre-order: the left child follows its parent, and the right one follows the left
 * one's subtree. */
typedef struct pcs_tree_node {
    pcs_box box;
    pcs_run run;
    uint32_t after; /* The first node outside this subtree. */
} pcs_tree_node;

typedef struct pcs_tree {
    /* Each has PCS_LANES spare entries, so a run can be read in whole vectors. */
    float *x, *y, *z;
    pcs_tree_node *nodes;
    uint32_t node_count;
} pcs_tree;

/* Point i is item items[i], or item i without that list. Its key is keys[item], which must ascend
 * with i, and its position is positions[item * stride]. */
typedef struct pcs_sorted_points {
    const uint64_t *keys;
    const pcs_vec *positions;
    size_t stride;
    const uint32_t *items;
    size_t count;
} pcs_sorted_points;

/* Cuts the points into whole octree cells, or halves of them, of at most `most` points each. */
pcsem_status pcs_cut_into_blocks(pcsem_context *context, pcs_arena *arena,
                                 const pcs_sorted_points *points, size_t most, pcs_run **blocks,
                                 size_t *count);

pcsem_status pcs_tree_build(pcsem_context *context, pcs_arena *arena,
                            const pcs_sorted_points *points, size_t leaf_size, pcs_tree *tree);

/* The `most` points nearest to `centre`, nearest first, with their squared distances. Only those
 * within `radius` count. Returns how many there are. */
size_t pcs_tree_nearest(const pcs_tree *tree, pcs_vec centre, float radius, size_t most,
                        uint32_t *points, float *squares);

/* The distance between the closest points of two trees, or INFINITY if it is over `limit`. Their
 * leaves hold at most PCS_LANES points. */
float pcs_tree_gap(const pcs_tree *a, const pcs_tree *b, float limit);

PCS_INLINE pcs_vec pcs_tree_point(const pcs_tree *tree, size_t point) {
    return (pcs_vec){tree->x[point], tree->y[point], tree->z[point], 0};
}

typedef int32_t pcs_vec_mask __attribute__((vector_size(16)));

PCS_INLINE pcs_vec pcs_pick(pcs_vec_mask first, pcs_vec a, pcs_vec b) {
    return (pcs_vec)((first & (pcs_vec_mask)a) | (~first & (pcs_vec_mask)b));
}

PCS_INLINE pcs_vec pcs_lesser(pcs_vec a, pcs_vec b) {
    return pcs_pick(a < b, a, b);
}

PCS_INLINE pcs_vec pcs_greater(pcs_vec a, pcs_vec b) {
    return pcs_pick(a > b, a, b);
}

PCS_INLINE pcs_box pcs_box_join(pcs_box a, pcs_box b) {
    return (pcs_box){pcs_lesser(a.low, b.low), pcs_greater(a.high, b.high)};
}

PCS_INLINE pcs_box pcs_box_widen(pcs_box box, float margin) {
    return (pcs_box){box.low - margin, box.high + margin};
}

/* The squared distance between two boxes; 0 if they meet. */
PCS_INLINE float pcs_box_square_gap(pcs_box a, pcs_box b) {
    pcs_vec gap = pcs_greater(pcs_greater(a.low - b.high, b.low - a.high), (pcs_vec){0});
    return pcs_dot(gap, gap);
}

/* Steps through the leaves that meet `box`. `cursor` starts at 0. */
PCS_INLINE bool pcs_tree_next(const pcs_tree *tree, pcs_box box, uint32_t *cursor, pcs_run *run) {
    uint32_t index = *cursor;
    while (index < tree->node_count) {
        const pcs_tree_node *node = &tree->nodes[index];
        if (pcs_box_square_gap(node->box, box) > 0) {
            index = node->after;
        } else if (node->after == ++index) {
            *cursor = index;
            *run = node->run;
            return true;
        }
    }
    return false;
}

#endif
