#include "segment/segments.h"

#include "base/threads.h"
#include "scene/scene.h"

#include <math.h>
#include <string.h>

enum {
    BATCH = 256,
    POINT_CHUNK = 65536,
    /* Generous guesses at what the stages need, in bytes. */
    SCRATCH_A_VOXEL = 400,
    RESULTS_A_VOXEL = 200,
    PYRAMID_A_VOXEL = 400,
    MOST_RESERVED = 512 << 20
};

pcsem_segments pcs_segments_new(pcsem_context *context) {
    pcs_arena empty = pcs_arena_new(context);
    return (pcsem_segments){
        .context = context, .arena = empty, .scratch = empty, .cells = empty, .plan_arena = empty};
}

void pcs_segments_release(pcsem_segments *segments) {
    pcs_arena_release(&segments->arena);
    pcs_arena_release(&segments->scratch);
    pcs_arena_release(&segments->cells);
    pcs_arena_release(&segments->plan_arena);
}

static void reserve(pcs_arena *arena, size_t bytes) {
    pcs_arena_reserve(arena, PCS_MIN(bytes, (size_t)MOST_RESERVED));
}

pcsem_status pcs_segments_start(pcsem_segments *segments, const pcsem_scene *scene,
                                const pcs_frame *frame, const pcs_voxel_options *options) {
    *segments = (pcsem_segments){.context = segments->context,
                                 .arena = segments->arena,
                                 .scratch = segments->scratch,
                                 .cells = segments->cells,
                                 .frame = *frame,
                                 .plan_arena = segments->plan_arena,
                                 .plan = segments->plan};
    pcs_arena_reset(&segments->arena);
    pcs_arena_reset(&segments->scratch);
    pcs_arena_reset(&segments->cells);
    /* The pyramid will take over the pages that the voxels were sorted in. */
    reserve(&segments->cells, scene->count * PYRAMID_A_VOXEL);
    pcs_voxels *voxels = &segments->voxels;
    pcs_progress(segments->context, "voxels", 0);
    PCS_TRY(pcs_voxels_build(segments->context, &segments->arena, &segments->cells, scene,
                             &segments->frame, options, voxels));
    reserve(&segments->arena, voxels->count * RESULTS_A_VOXEL);
    reserve(&segments->scratch, voxels->count * SCRATCH_A_VOXEL);
    segments->view = (pcsem_segments_view){.scene = scene,
                                           .point_count = voxels->point_count,
                                           .point_voxel = voxels->point_voxel,
                                           .voxel_count = voxels->count,
                                           .voxels = (const float *)voxels->centres};
    return PCSEM_OK;
}

pcsem_status pcs_segments_need_pyramid(pcsem_segments *segments) {
    if (segments->pyramid) {
        return PCSEM_OK;
    }
    pcs_pyramid *pyramid = NULL;
    pcs_progress(segments->context, "pyramid", 0);
    reserve(&segments->cells, segments->voxels.count * PYRAMID_A_VOXEL);
    PCS_NEW(segments->context, &segments->cells, pyramid, 1);
    PCS_TRY(pcs_pyramid_build(segments->context, &segments->cells, &segments->voxels, pyramid));
    segments->pyramid = pyramid;
    return PCSEM_OK;
}

pcsem_status pcs_segments_need_heights(pcsem_segments *segments) {
    if (segments->heights) {
        return PCSEM_OK;
    }
    pcs_heights *heights = NULL;
    PCS_TRY(pcs_segments_need_pyramid(segments));
    pcs_progress(segments->context, "heights", 0);
    PCS_NEW(segments->context, &segments->arena, heights, 1);
    PCS_TRY(pcs_heights_build(segments->context, &segments->arena, &segments->scratch,
                              &segments->voxels, segments->pyramid, heights));
    segments->heights = heights;
    return PCSEM_OK;
}

void pcs_segments_drop_pyramid(pcsem_segments *segments) {
    segments->pyramid = NULL;
    segments->heights = NULL;
    segments->search = NULL;
    pcs_arena_reset(&segments->cells);
}

static pcsem_status number_segments(pcsem_segments *segments, const char *segmenter) {
    pcsem_context *context = segments->context;
    size_t voxel_count = segments->voxels.count;
    pcs_groups groups = {.of = segments->voxel_segment};
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    uint32_t *number = NULL; /* Plus one. */
    PCS_NEW_ZEROED(context, &segments->scratch, number, voxel_count);
    for (size_t voxel = 0; voxel < voxel_count; voxel++) {
        uint32_t id = groups.of[voxel];
        if (id < voxel_count) {
            groups.count += number[id] == 0;
            number[id] = number[id] ? number[id] : (uint32_t)groups.count;
            groups.of[voxel] = number[id] - 1;
        } else if (id != PCS_NONE) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                            "the segmenter '%s' gave the id %u, but there are only %zu voxels",
                            segmenter, id, voxel_count);
        }
    }
    pcs_arena_rewind(&segments->scratch, mark);
    PCS_TRY(pcs_groups_list(context, &segments->arena, voxel_count, &groups));
    segments->view.segment_count = groups.count;
    segments->view.first_member = groups.first;
    segments->view.members = groups.members;
    return PCSEM_OK;
}

static pcsem_status measure_solids(void *argument, pcs_span span) {
    const pcsem_segments *segments = argument;
    const pcsem_segments_view *view = &segments->view;
    const pcs_vec *centres = segments->voxels.centres;
    pcs_moments moments[BATCH] = {0};
    pcs_axes axes[BATCH];
    for (size_t segment = span.begin; segment < span.end; segment++) {
        pcs_vec reference = centres[view->members[view->first_member[segment]]];
        pcs_solid solid = {.bottom = INFINITY, .top = -INFINITY};
        for (size_t i = view->first_member[segment]; i < view->first_member[segment + 1]; i++) {
            pcs_vec centre = centres[view->members[i]];
            pcs_moments_add(&solid.moments, centre - reference, 1);
            solid.bottom = PCS_MIN(solid.bottom, centre[2]);
            solid.top = PCS_MAX(solid.top, centre[2]);
            solid.points += centre[3];
        }
        pcs_moments_centre(&solid.moments, reference);
        moments[segment - span.begin] = solid.moments;
        segments->solids[segment] = solid;
    }
    pcs_principal_axes(moments, span.end - span.begin, axes);
    for (size_t segment = span.begin; segment < span.end; segment++) {
        segments->solids[segment].axes = axes[segment - span.begin];
    }
    return PCSEM_OK;
}

pcsem_status pcs_segments_cut(pcsem_segments *segments, const pcsem_segmenter *segmenter,
                              const pcsem_setup *setup) {
    pcsem_context *context = segments->context;
    PCS_NEW_ZEROED(context, &segments->arena, segments->voxel_segment, segments->voxels.count);
    pcs_progress(context, "segments", 0);
    if (segments->voxels.count > 0) {
        PCS_TRY(segmenter->segment(setup, segments, segments->voxel_segment));
    }
    if (!segments->point_segment) {
        PCS_TRY(number_segments(segments, segmenter->name));
    }
    segments->search = NULL;
    segments->room = NULL;
    PCS_NEW(context, &segments->arena, segments->solids, segments->view.segment_count);
    return pcs_parallel(context, segments->view.segment_count, BATCH, measure_solids, segments);
}

pcs_groups pcs_segments_groups(const pcsem_segments *segments) {
    const pcsem_segments_view *view = &segments->view;
    return (pcs_groups){view->segment_count, segments->voxel_segment,
                        (uint32_t *)view->first_member, (uint32_t *)view->members};
}

const pcsem_segments_view *pcsem_segments_get(const pcsem_segments *segments) {
    return &segments->view;
}

void *pcsem_segments_allocate(pcsem_segments *segments, size_t count, size_t size) {
    return pcs_arena_take_zeroed(&segments->arena, count, size);
}

typedef struct ids_job {
    const pcsem_segments *segments;
    int32_t *ids;
} ids_job;

static pcsem_status write_ids(void *argument, pcs_span span) {
    const ids_job *job = argument;
    for (size_t point = span.begin; point < span.end; point++) {
        job->ids[point] = (int32_t)pcs_point_segment(job->segments, point);
    }
    return PCSEM_OK;
}

pcsem_status pcsem_segments_point_ids(const pcsem_segments *segments, int32_t *ids) {
    ids_job job = {.segments = segments};
    job.ids = ids;
    return pcs_parallel(segments->context, segments->view.point_count, POINT_CHUNK, write_ids,
                        &job);
}
