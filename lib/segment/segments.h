/* The inside of a pcsem_segments: all that is known of one scene, stage by stage. */
#ifndef PCS_SEGMENT_SEGMENTS_H
#define PCS_SEGMENT_SEGMENTS_H

#include "base/sort.h"
#include "space/heights.h"

#include <pcsem/segments.h>

typedef struct pcs_regions pcs_regions;
typedef struct pcs_plan pcs_plan;

/* A segment's own geometry, over its voxels. */
typedef struct pcs_solid {
    pcs_moments moments; /* Centred: `sum` is the centroid and the number of voxels. */
    pcs_axes axes;
    float bottom;
    float top;
    float points;
} pcs_solid;

struct pcsem_segments {
    pcsem_context *context;
    pcs_arena arena;   /* Results; reset for each scene. */
    pcs_arena scratch; /* Mark it, use it, rewind it. */
    pcs_arena cells;   /* The pyramid, which is the largest part and is not needed to the end. */
    pcsem_segments_view view;
    pcs_frame frame;
    pcs_voxels voxels;

    uint32_t *voxel_segment; /* PCS_NONE for a voxel in no segment. */
    uint32_t *point_segment; /* Only with given segments, which may share voxels. */
    pcs_solid *solids;

    /* Per edge, set with view.edges by the edge rule; either may be NULL. */
    float *contacts; /* Pairs of neighbouring voxels. */
    float *gaps;     /* Metres between the closest voxels. */

    /* Made on first need, by the pcs_segments_need_ calls. */
    pcs_pyramid *pyramid;
    pcs_heights *heights;
    pcs_regions *regions;
    pcs_floats *summaries;
    pcs_vec *grain;
    uint32_t *ancestors[2]; /* Each segment's parent and grandparent. */
    size_t ancestor_counts[2];
    struct pcs_search *search;
    struct pcs_room *room;

    /* Only in a handle from pcsem_segments_create(). */
    pcs_arena plan_arena;
    pcs_plan *plan;
    pcsem_graph graph;
};

pcsem_segments pcs_segments_new(pcsem_context *context);
void pcs_segments_release(pcsem_segments *segments);

/* Forgets the last scene, and makes the voxels of this one. */
pcsem_status pcs_segments_start(pcsem_segments *segments, const pcsem_scene *scene,
                                const pcs_frame *frame, const pcs_voxel_options *options);

/* Runs a segmenter, numbers its segments in order of their first voxels, and measures them. */
pcsem_status pcs_segments_cut(pcsem_segments *segments, const pcsem_segmenter *segmenter,
                              const pcsem_setup *setup);

pcsem_status pcs_segments_need_pyramid(pcsem_segments *segments);
pcsem_status pcs_segments_need_heights(pcsem_segments *segments);

/* Drops the pyramid and all that points into it, so that `cells` can hold something else. */
void pcs_segments_drop_pyramid(pcsem_segments *segments);

/* The segments' voxels, as groups. */
pcs_groups pcs_segments_groups(const pcsem_segments *segments);

/* The edge rules. Each sets view.edges and view.edge_count, in an order that the threads do not
 * change. */
pcsem_status pcs_connect_touching(pcsem_segments *segments);
pcsem_status pcs_connect_in_range(pcsem_segments *segments, double context_range);
pcsem_status pcs_connect_nearest(pcsem_segments *segments);

/* Whether an edge between two segments runs from `a`: that is the lower one. */
PCS_INLINE bool pcs_is_lower(const pcsem_segments *segments, uint32_t a, uint32_t b) {
    float za = segments->solids[a].moments.sum[2];
    float zb = segments->solids[b].moments.sum[2];
    return za < zb || (za == zb && a < b);
}

/* A voxel that a loop over the members will soon reach. The processor cannot foresee them. */
PCS_INLINE uint32_t pcs_member_ahead(const pcsem_segments_view *view, size_t member) {
    enum {
        AHEAD = 32
    };
    return view
        ->members[PCS_MIN(member + AHEAD, (size_t)view->first_member[view->segment_count] - 1)];
}

PCS_INLINE uint32_t pcs_point_segment(const pcsem_segments *segments, size_t point) {
    if (segments->point_segment) {
        return segments->point_segment[point];
    }
    uint32_t voxel = segments->voxels.point_voxel[point];
    return voxel == PCS_NONE ? PCS_NONE : segments->voxel_segment[voxel];
}

#endif
