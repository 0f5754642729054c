/* Over-segmentation by an R-tree whose leaves are the segments (Shapovalov and Velizhev 2011).
 *
 * A voxel descends to the child whose box is nearest and, among boxes that hold it, to the nearest
 * centroid; the classic rule of least growth in volume says nothing on flat data. A node that is
 * full, or a leaf that has grown wider than `span` voxels, is split by 2-means, starting from two
 * distant entries.
 *
 * The top of the tree is the octree of the voxels' keys, down to blocks of a bounded size. So the
 * work is linear, it is shared between threads, and the order of the points does not matter. */
#include "segment/paper_segmenters.h"

#include "base/threads.h"

#include <math.h>

enum {
    LEAF,
    SPAN
};

enum {
    BLOCK_SIZE = 8192,
    MOST_IN_LEAF = 256,
    FANOUT = PCS_LANES,
    LEAST_FANOUT = FANOUT / 4,
    MOST_BRANCHES = BLOCK_SIZE / (LEAST_FANOUT - 1) + 8,
    MOST_LEVELS = 12,
    MEANS_ROUNDS = 4
};

static const pcs_limits limits[] = {{"leaf", 2, MOST_IN_LEAF}, {"span", 1, 1e6}};

/* A voxel or a subtree. */
typedef struct entry {
    pcs_box box;
    pcs_vec mean;   /* With the number of voxels. */
    uint32_t child; /* A branch, or the first voxel of a leaf's chain. */
} entry;

/* Entries side by side, so that one vector finds the nearest. */
typedef struct branch {
    float low[3][FANOUT];
    float high[3][FANOUT];
    float mean[4][FANOUT];
    uint32_t child[FANOUT];
    uint32_t count;
} branch;

typedef struct rtree {
    const pcs_vec *centres; /* Of the block's voxels. */
    float leaf_size;
    float square_span;
    uint32_t root;
    uint32_t levels; /* Of branches. */
    uint32_t branch_count;
    uint32_t next[BLOCK_SIZE]; /* Chains the voxels of a leaf. */
    entry splitting[MOST_IN_LEAF + 1];
    branch branches[MOST_BRANCHES];
} rtree;

PCS_INLINE entry get_entry(const branch *node, size_t slot) {
    entry item = {.child = node->child[slot]};
    for (int axis = 0; axis < 3; axis++) {
        item.box.low[axis] = node->low[axis][slot];
        item.box.high[axis] = node->high[axis][slot];
        item.mean[axis] = node->mean[axis][slot];
    }
    item.mean[3] = node->mean[3][slot];
    return item;
}

PCS_INLINE void set_entry(branch *node, size_t slot, entry item) {
    for (int axis = 0; axis < 3; axis++) {
        node->low[axis][slot] = item.box.low[axis];
        node->high[axis][slot] = item.box.high[axis];
        node->mean[axis][slot] = item.mean[axis];
    }
    node->mean[3][slot] = item.mean[3];
    node->child[slot] = item.child;
}

PCS_INLINE entry voxel_entry(const rtree *tree, uint32_t voxel) {
    pcs_vec centre = tree->centres[voxel];
    centre[3] = 1;
    return (entry){{centre, centre}, centre, voxel};
}

PCS_INLINE entry join_entries(entry whole, entry part) {
    float count = whole.mean[3] + part.mean[3];
    whole.box = pcs_box_join(whole.box, part.box);
    whole.mean += (part.mean - whole.mean) * (part.mean[3] / count);
    whole.mean[3] = count;
    return whole;
}

PCS_INLINE float square_distance(pcs_vec a, pcs_vec b) {
    return pcs_dot(a - b, a - b);
}

static pcs_vec farthest_from(const entry *entries, size_t count, pcs_vec from) {
    pcs_vec farthest = from;
    float most = 0;
    for (size_t i = 0; i < count; i++) {
        float square = square_distance(entries[i].mean, from);
        if (square > most) {
            most = square;
            farthest = entries[i].mean;
        }
    }
    return farthest;
}

/* Moves the entries nearer to the first centre to the front, and returns how many there are. */
static size_t assign_to_centres(entry *entries, size_t count, const pcs_vec centres[2]) {
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        entry item = entries[i];
        if (square_distance(item.mean, centres[0]) <= square_distance(item.mean, centres[1])) {
            entries[i] = entries[front];
            entries[front++] = item;
        }
    }
    return front;
}

static entry summarise(const entry *entries, size_t count) {
    entry whole = entries[0];
    pcs_vec sum = {0};
    float weight = 0;
    for (size_t i = 0; i < count; i++) {
        whole.box = pcs_box_join(whole.box, entries[i].box);
        sum += (entries[i].mean - whole.mean) * entries[i].mean[3];
        weight += entries[i].mean[3];
    }
    whole.mean += sum / weight;
    whole.mean[3] = weight;
    return whole;
}

/* Reorders the entries into two clusters of at least `least`, and returns the first one's size. */
static size_t two_means(entry *entries, size_t count, size_t least) {
    pcs_vec centres[2];
    centres[0] = farthest_from(entries, count, entries[0].mean);
    centres[1] = farthest_from(entries, count, centres[0]);
    size_t front = 0;
    for (int round = 0; round < MEANS_ROUNDS; round++) {
        size_t before = front;
        front = assign_to_centres(entries, count, centres);
        if (front == before || front == 0 || front == count) {
            break;
        }
        centres[0] = summarise(entries, front).mean;
        centres[1] = summarise(entries + front, count - front).mean;
    }
    return PCS_MIN(PCS_MAX(front, least), count - least);
}

static entry make_leaf(rtree *tree, const entry *voxels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        tree->next[voxels[i].child] = i + 1 < count ? voxels[i + 1].child : PCS_NONE;
    }
    return summarise(voxels, count);
}

static entry make_branch(rtree *tree, uint32_t index, const entry *entries, size_t count) {
    branch *node = &tree->branches[index];
    *node = (branch){.count = (uint32_t)count};
    for (size_t slot = 0; slot < count; slot++) {
        set_entry(node, slot, entries[slot]);
    }
    entry whole = summarise(entries, count);
    whole.child = index;
    return whole;
}

static void split_leaf(rtree *tree, uint32_t first_voxel, entry halves[2]) {
    size_t count = 0;
    for (uint32_t voxel = first_voxel; voxel != PCS_NONE; voxel = tree->next[voxel]) {
        tree->splitting[count++] = voxel_entry(tree, voxel);
    }
    size_t front = two_means(tree->splitting, count, 1);
    halves[0] = make_leaf(tree, tree->splitting, front);
    halves[1] = make_leaf(tree, tree->splitting + front, count - front);
}

/* Splits a full branch that must also take halves[1]. */
static void split_branch(rtree *tree, uint32_t index, entry halves[2]) {
    for (size_t slot = 0; slot < FANOUT; slot++) {
        tree->splitting[slot] = get_entry(&tree->branches[index], slot);
    }
    tree->splitting[FANOUT] = halves[1];
    size_t front = two_means(tree->splitting, FANOUT + 1, LEAST_FANOUT);
    halves[0] = make_branch(tree, index, tree->splitting, front);
    halves[1] =
        make_branch(tree, tree->branch_count++, tree->splitting + front, FANOUT + 1 - front);
}

/* A branch on the way down, and the slot that was taken. */
typedef struct step {
    uint32_t branch;
    uint32_t slot;
} step;

/* Splits the leaf at the end of a path, and each branch above it that overflows. */
static void split_upwards(rtree *tree, const step *path, uint32_t first_voxel) {
    entry halves[2];
    split_leaf(tree, first_voxel, halves);
    for (size_t level = tree->levels; level-- > 0;) {
        branch *node = &tree->branches[path[level].branch];
        set_entry(node, path[level].slot, halves[0]);
        if (node->count < FANOUT) {
            set_entry(node, node->count++, halves[1]);
            return;
        }
        split_branch(tree, path[level].branch, halves);
    }
    tree->root = make_branch(tree, tree->branch_count++, halves, 2).child;
    tree->levels++;
}

PCS_INLINE uint32_t nearest_slot(const branch *node, pcs_vec point) {
    int32_t best = INT32_MAX;
#pragma GCC unroll 1
    for (int32_t slot = 0; slot < FANOUT; slot++) {
        union {
            float real;
            int32_t bits;
        } cost = {0};
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            float below = node->low[axis][slot] - point[axis];
            float above = point[axis] - node->high[axis][slot];
            float beyond = PCS_MAX(below, above);
            float outside = 0.5F * (beyond + fabsf(beyond));
            float off_centre = node->mean[axis][slot] - point[axis];
            cost.real += outside * outside + 0x1p-10F * off_centre * off_centre;
        }
        /* Positive floats order like their bits, and the lowest bits can carry the slot. */
        int32_t unused = -(slot >= (int32_t)node->count) & INT32_MAX;
        int32_t ranked = (cost.bits & -FANOUT) | slot | unused;
        best = PCS_MIN(best, ranked);
    }
    return (uint32_t)best % FANOUT;
}

PCS_VECTORISED static void insert_into_rtree(rtree *tree, uint32_t voxel) {
    entry added = voxel_entry(tree, voxel);
    entry reached = {.child = tree->root};
    step path[MOST_LEVELS];
    for (size_t level = 0; level < tree->levels; level++) {
        branch *node = &tree->branches[reached.child];
        uint32_t slot = nearest_slot(node, added.mean);
        path[level] = (step){reached.child, slot};
        reached = join_entries(get_entry(node, slot), added);
        set_entry(node, slot, reached);
    }
    tree->next[voxel] = tree->next[reached.child];
    tree->next[reached.child] = voxel;
    if (reached.mean[3] > tree->leaf_size ||
        square_distance(reached.box.high, reached.box.low) > tree->square_span) {
        split_upwards(tree, path, reached.child);
    }
}

/* Names each voxel's leaf after the first voxel of its chain. */
static void name_leaves(const rtree *tree, pcs_run block, uint32_t *voxel_segment) {
    uint32_t *ids = voxel_segment + block.first;
    for (uint32_t voxel = 0; voxel < block.count; voxel++) {
        ids[voxel] = block.first + voxel;
    }
    for (uint32_t voxel = 0; voxel < block.count; voxel++) {
        if (tree->next[voxel] != PCS_NONE) {
            ids[tree->next[voxel]] = PCS_NONE;
        }
    }
    for (uint32_t first = 0; first < block.count; first++) {
        if (ids[first] == block.first + first) {
            for (uint32_t voxel = first; voxel != PCS_NONE; voxel = tree->next[voxel]) {
                ids[voxel] = block.first + first;
            }
        }
    }
}

typedef struct rtree_job {
    const pcsem_setup *setup;
    const pcs_vec *centres;
    pcs_run *blocks;
    rtree *trees; /* One a thread. */
    uint32_t *voxel_segment;
} rtree_job;

static pcsem_status cut_block(void *data, pcs_span span) {
    const rtree_job *job = data;
    pcs_run block = job->blocks[span.begin];
    rtree *tree = &job->trees[span.worker];
    double width = job->setup->parameters[SPAN] * job->setup->voxel;
    tree->centres = job->centres + block.first;
    tree->leaf_size = (float)job->setup->parameters[LEAF];
    tree->square_span = (float)(width * width);
    entry first = voxel_entry(tree, 0);
    first = make_leaf(tree, &first, 1);
    tree->root = make_branch(tree, 0, &first, 1).child;
    tree->levels = 1;
    tree->branch_count = 1;
    for (uint32_t voxel = 1; voxel < block.count; voxel++) {
        insert_into_rtree(tree, voxel);
    }
    name_leaves(tree, block, job->voxel_segment);
    return PCSEM_OK;
}

static pcsem_status cut_by_rtree(const pcsem_setup *setup, pcsem_segments *segments,
                                 uint32_t *voxel_segment) {
    pcsem_context *context = setup->context;
    PCS_TRY(pcs_check_parameters(setup, "rtree", limits, PCS_COUNT(limits)));
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    rtree_job job = {.setup = setup, .centres = segments->voxels.centres};
    job.voxel_segment = voxel_segment;
    pcs_sorted_points points = {.keys = segments->voxels.keys, .count = segments->voxels.count};
    size_t count = 0;
    PCS_TRY(
        pcs_cut_into_blocks(context, &segments->scratch, &points, BLOCK_SIZE, &job.blocks, &count));
    PCS_NEW(context, &segments->scratch, job.trees, pcsem_context_threads(context));
    PCS_TRY(pcs_parallel(context, count, 1, cut_block, &job));
    pcs_arena_rewind(&segments->scratch, mark);
    return PCSEM_OK;
}

const pcsem_segmenter pcs_segmenter_rtree = {
    .size = sizeof(pcsem_segmenter),
    .name = "rtree",
    .version = 1,
    .parameters = "leaf=24:span=24",
    .segment = cut_by_rtree,
};
