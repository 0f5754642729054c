/* Searches are branch and bound: the distance between two boxes is a lower bound on that between
 * their points, so the nearer child is searched first and usually rules out the other. */
#include "space/tree.h"

#include <math.h>
#include <string.h>

static size_t item_of(const pcs_sorted_points *points, size_t point) {
    return points->items ? points->items[point] : point;
}

static uint64_t key_of(const pcs_sorted_points *points, size_t point) {
    return points->keys[item_of(points, point)];
}

/* How many of the run's points go to its left half. */
static uint32_t left_count(const pcs_sorted_points *points, pcs_run run) {
    uint32_t left = run.first;
    uint32_t right = run.first + run.count - 1;
    uint64_t differing = key_of(points, left) ^ key_of(points, right);
    if (differing == 0) {
        return run.count / 2;
    }
    int bit = 63 - __builtin_clzll(differing);
    while (right - left > 1) {
        uint32_t middle = left + (right - left) / 2;
        if (key_of(points, middle) >> bit & 1U) {
            right = middle;
        } else {
            left = middle;
        }
    }
    return right - run.first;
}

/* A pre-order walk of the splits. */
typedef struct split_walk {
    const pcs_sorted_points *points;
    size_t leaf_size;
    size_t waiting;
    pcs_run stack[PCS_TREE_DEPTH + 1];
} split_walk;

static void start_walk(split_walk *walk, const pcs_sorted_points *points, size_t leaf_size) {
    walk->points = points;
    walk->leaf_size = leaf_size;
    walk->waiting = points->count > 0;
    walk->stack[0] = (pcs_run){0, (uint32_t)points->count};
}

static bool next_run(split_walk *walk, pcs_run *run) {
    if (walk->waiting == 0) {
        return false;
    }
    *run = walk->stack[--walk->waiting];
    if (run->count > walk->leaf_size) {
        uint32_t left = left_count(walk->points, *run);
        walk->stack[walk->waiting++] = (pcs_run){run->first + left, run->count - left};
        walk->stack[walk->waiting++] = (pcs_run){run->first, left};
    }
    return true;
}

static uint32_t count_nodes(const pcs_sorted_points *points, size_t leaf_size) {
    split_walk walk;
    start_walk(&walk, points, leaf_size);
    uint32_t count = 0;
    for (pcs_run run; next_run(&walk, &run);) {
        count++;
    }
    return count;
}

pcsem_status pcs_cut_into_blocks(pcsem_context *context, pcs_arena *arena,
                                 const pcs_sorted_points *points, size_t most, pcs_run **blocks,
                                 size_t *count) {
    PCS_NEW(context, arena, *blocks, count_nodes(points, most));
    split_walk walk;
    start_walk(&walk, points, most);
    *count = 0;
    for (pcs_run run; next_run(&walk, &run);) {
        if (run.count <= most) {
            (*blocks)[(*count)++] = run;
        }
    }
    return PCSEM_OK;
}

static void fill_leaf(const pcs_sorted_points *points, pcs_tree *tree, pcs_tree_node *leaf) {
    pcs_vec start = points->positions[item_of(points, leaf->run.first) * points->stride];
    pcs_box box = {start, start};
    for (size_t i = leaf->run.first; i < leaf->run.first + leaf->run.count; i++) {
        pcs_vec position = points->positions[item_of(points, i) * points->stride];
        tree->x[i] = position[0];
        tree->y[i] = position[1];
        tree->z[i] = position[2];
        box = pcs_box_join(box, (pcs_box){position, position});
    }
    leaf->box = box;
}

pcsem_status pcs_tree_build(pcsem_context *context, pcs_arena *arena,
                            const pcs_sorted_points *points, size_t leaf_size, pcs_tree *tree) {
    tree->node_count = count_nodes(points, leaf_size);
    PCS_NEW(context, arena, tree->nodes, tree->node_count);
    /* The arrays abut, so each but the last is padded by the next. */
    PCS_NEW(context, arena, tree->x, 3 * points->count + PCS_LANES);
    tree->y = tree->x + points->count;
    tree->z = tree->y + points->count;
    memset(tree->z + points->count, 0, PCS_LANES * sizeof *tree->z);

    split_walk walk;
    start_walk(&walk, points, leaf_size);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        next_run(&walk, &tree->nodes[i].run);
    }
    for (uint32_t i = tree->node_count; i-- > 0;) {
        pcs_tree_node *node = &tree->nodes[i];
        if (node->run.count <= leaf_size) {
            fill_leaf(points, tree, node);
            node->after = i + 1;
        } else {
            const pcs_tree_node *right = &tree->nodes[node[1].after];
            node->box = pcs_box_join(node[1].box, right->box);
            node->after = right->after;
        }
        if (i % 65536 == 65535) {
            PCS_TRY(pcs_poll_cancel(context));
        }
    }
    return PCSEM_OK;
}

/* A node, or a pair of them, that is still to be searched. */
typedef struct pending {
    uint32_t nodes[2];
    float square;
} pending;

/* Stacks the children of the node on one `side` of `parent`, the one nearer to `other` on top. */
PCS_INLINE void push_children(const pcs_tree *tree, pending parent, int side, pcs_box other,
                              pending *top) {
    pending left = parent;
    pending right = parent;
    left.nodes[side]++;
    right.nodes[side] = tree->nodes[left.nodes[side]].after;
    left.square = pcs_box_square_gap(tree->nodes[left.nodes[side]].box, other);
    right.square = pcs_box_square_gap(tree->nodes[right.nodes[side]].box, other);
    bool left_first = left.square <= right.square;
    top[left_first] = left;
    top[!left_first] = right;
}

/* Inserts into a sorted list, whose last entry drops out if it is full. Returns the new length. */
static size_t keep_nearest(uint32_t point, float square, size_t count, size_t most,
                           uint32_t *points, float *squares) {
    size_t place = PCS_MIN(count, most - 1);
    for (; place > 0 && squares[place - 1] > square; place--) {
        points[place] = points[place - 1];
        squares[place] = squares[place - 1];
    }
    points[place] = point;
    squares[place] = square;
    return PCS_MIN(count + 1, most);
}

size_t pcs_tree_nearest(const pcs_tree *tree, pcs_vec centre, float radius, size_t most,
                        uint32_t *points, float *squares) {
    pending stack[PCS_TREE_DEPTH + 1];
    stack[0] = (pending){{0, 0}, 0};
    size_t waiting = tree->node_count > 0;
    size_t count = 0;
    float bound = radius * radius;
    while (waiting > 0) {
        pending top = stack[--waiting];
        const pcs_tree_node *node = &tree->nodes[top.nodes[0]];
        if (top.square > bound) {
            continue;
        }
        if (node->after != top.nodes[0] + 1) {
            push_children(tree, top, 0, (pcs_box){centre, centre}, stack + waiting);
            waiting += 2;
            continue;
        }
        for (uint32_t i = node->run.first; i < node->run.first + node->run.count; i++) {
            pcs_vec offset = pcs_tree_point(tree, i) - centre;
            float square = pcs_dot(offset, offset);
            if (square <= bound) {
                count = keep_nearest(i, square, count, most, points, squares);
                bound = count == most ? squares[most - 1] : bound;
            }
        }
    }
    return count;
}

PCS_INLINE float closest_in_leaves(const pcs_tree *a, pcs_run in_a, const pcs_tree *b, pcs_run in_b,
                                   float best) {
    const float *x = b->x + in_b.first;
    const float *y = b->y + in_b.first;
    const float *z = b->z + in_b.first;
    float least[PCS_LANES];
    for (int lane = 0; lane < PCS_LANES; lane++) {
        least[lane] = best;
    }
    for (size_t i = in_a.first; i < in_a.first + in_a.count; i++) {
#pragma GCC unroll 1
        for (int lane = 0; lane < PCS_LANES; lane++) {
            float dx = x[lane] - a->x[i];
            float dy = y[lane] - a->y[i];
            float dz = z[lane] - a->z[i];
            float square = dx * dx + dy * dy + dz * dz;
            least[lane] = PCS_MIN(square, least[lane]);
        }
    }
    for (size_t lane = 0; lane < in_b.count; lane++) {
        best = PCS_MIN(least[lane], best);
    }
    return best;
}

/* The least squared distance, or `best` if none is less. */
PCS_VECTORISED static float closest_in_trees(const pcs_tree *a, const pcs_tree *b, float best) {
    pending stack[2 * PCS_TREE_DEPTH + 1];
    stack[0] = (pending){{0, 0}, pcs_box_square_gap(a->nodes->box, b->nodes->box)};
    size_t waiting = 1;
    while (waiting > 0) {
        pending top = stack[--waiting];
        if (top.square >= best) {
            continue;
        }
        const pcs_tree_node *in_a = &a->nodes[top.nodes[0]];
        const pcs_tree_node *in_b = &b->nodes[top.nodes[1]];
        if (PCS_MAX(in_a->run.count, in_b->run.count) <= PCS_LANES) {
            best = closest_in_leaves(a, in_a->run, b, in_b->run, best);
        } else if (in_a->run.count >= in_b->run.count) {
            push_children(a, top, 0, in_b->box, stack + waiting);
            waiting += 2;
        } else {
            push_children(b, top, 1, in_a->box, stack + waiting);
            waiting += 2;
        }
    }
    return best;
}

float pcs_tree_gap(const pcs_tree *a, const pcs_tree *b, float limit) {
    float beyond = nextafterf(limit * limit, INFINITY);
    float square = closest_in_trees(a, b, beyond);
    return square < beyond ? sqrtf(square) : INFINITY;
}
