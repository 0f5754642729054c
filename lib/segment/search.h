/* Spatial look-ups on a scene's segments and voxels. Each is made on first need and lasts as long
 * as the segments. */
#ifndef PCS_SEGMENT_SEARCH_H
#define PCS_SEGMENT_SEARCH_H

#include "segment/segments.h"
#include "space/tree.h"

/* The voxel nearest to each segment's centroid, which stands for the segment. */
typedef struct pcs_medoids {
    uint32_t *voxels; /* By segment. */
    pcs_tree tree;
    uint32_t *owners; /* The segment of each of the tree's points. */
} pcs_medoids;

/* The cells of one pyramid level as weighted points. Arrays are padded like the tree's. */
typedef struct pcs_samples {
    pcs_tree tree;
    float *weights; /* Voxels in the cell. */
    float *normals[3];
} pcs_samples;

pcsem_status pcs_need_medoids(pcsem_segments *segments, const pcs_medoids **medoids);

/* A tree of each segment's voxels, fit for pcs_tree_gap(). */
pcsem_status pcs_need_segment_trees(pcsem_segments *segments, const pcs_tree **trees);

/* The coarsest level whose cells are at most `detail` metres wide, or else the voxels. */
pcsem_status pcs_need_samples(pcsem_segments *segments, double detail, const pcs_samples **samples);

/* Sets segments->gaps, if the edge rule has not. */
pcsem_status pcs_need_gaps(pcsem_segments *segments);

typedef struct pcs_close_pair {
    uint32_t ends[2];
    float gap;
} pcs_close_pair;

/* Each pair of segments whose closest voxels are within `range`, once. With `chosen`, only among
 * those segments. The pairs live in segments->scratch, which the caller rewinds. */
pcsem_status pcs_find_close_pairs(pcsem_segments *segments, const bool *chosen, double range,
                                  pcs_close_pair **pairs, size_t *pair_count);

/* A segment's voxels, ascending. */
typedef struct pcs_members {
    const uint32_t *voxels;
    size_t count;
} pcs_members;

PCS_INLINE pcs_members pcs_members_of(const pcsem_segments *segments, size_t segment) {
    const uint32_t *first = segments->view.first_member + segment;
    return (pcs_members){segments->view.members + first[0], first[1] - first[0]};
}

PCS_INLINE pcs_vec pcs_centroid(const pcsem_segments *segments, size_t segment) {
    return segments->solids[segment].moments.sum;
}

PCS_INLINE pcs_vec pcs_shape_normal(const pcs_floats *shape) {
    return (pcs_vec){(*shape)[PCS_NORMAL_X], (*shape)[PCS_NORMAL_Y], (*shape)[PCS_NORMAL_Z], 0};
}

#endif
