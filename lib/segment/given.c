/* The caller's own segments, from the scene's field "segment". They are kept point for point, so a
 * voxel that two of them share is a member of both. */
#include "segment/segmenters.h"

#include "scene/scene.h"

#include <math.h>
#include <string.h>

/* Lists the points that have a segment, with keys of their id and then their voxel. */
static pcsem_status list_points(pcsem_segments *segments, uint64_t *keys, uint32_t *points,
                                size_t *count) {
    const pcsem_segments_view *view = &segments->view;
    double *ids = NULL; /* An integer type would clamp large ids into one, and make NaN 0. */
    PCS_NEW(segments->context, &segments->scratch, ids, view->point_count);
    PCS_TRY(pcsem_scene_get_field(view->scene, "segment", PCSEM_FLOAT64, ids, 0));
    for (size_t point = 0; point < view->point_count; point++) {
        if (ids[point] > UINT32_MAX) {
            return PCS_FAIL(segments->context, PCSEM_ERROR_LIMIT,
                            "%s: point %zu has the segment %.17g, and the most is %u",
                            view->scene->name, point, ids[point], UINT32_MAX);
        }
        if (ids[point] >= 0 && view->point_voxel[point] != PCS_NONE) {
            keys[*count] = (uint64_t)round(ids[point]) << 32 | view->point_voxel[point];
            points[(*count)++] = (uint32_t)point;
        }
    }
    return PCSEM_OK;
}

static pcsem_status segment(const pcsem_setup *setup, pcsem_segments *segments,
                            uint32_t *voxel_segment) {
    pcsem_context *context = setup->context;
    pcsem_segments_view *view = &segments->view;
    uint32_t *ids = NULL;
    uint32_t *points = NULL;
    uint64_t *keys = NULL;
    size_t count = 0;
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    PCS_NEW(context, &segments->arena, ids, view->point_count);
    PCS_NEW(context, &segments->scratch, keys, view->point_count);
    PCS_NEW(context, &segments->scratch, points, view->point_count);
    memset(ids, 0xff, view->point_count * sizeof *ids);
    PCS_TRY(list_points(segments, keys, points, &count));
    PCS_TRY(pcs_sort(context, &segments->scratch, keys, points, count));

    uint32_t *first = NULL;
    uint32_t *members = NULL;
    PCS_TRY(
        pcs_find_runs(context, &segments->arena, keys, count, 32, &first, &view->segment_count));
    PCS_NEW(context, &segments->arena, members, count);
    memset(voxel_segment, 0xff, view->voxel_count * sizeof *voxel_segment);
    uint32_t member_count = 0;
    for (uint32_t id = 0, i = 0; id < view->segment_count; id++) {
        for (first[id] = member_count; i < first[id + 1]; i++) {
            ids[points[i]] = id;
            if (i == 0 || keys[i] != keys[i - 1]) {
                members[member_count++] = (uint32_t)keys[i];
                voxel_segment[(uint32_t)keys[i]] = id;
            }
        }
    }
    first[view->segment_count] = member_count;
    view->first_member = first;
    view->members = members;
    segments->point_segment = ids;
    pcs_arena_rewind(&segments->scratch, mark);
    return PCSEM_OK;
}

const pcsem_segmenter pcs_given_segmenter = {
    .size = sizeof(pcsem_segmenter), .name = "given", .version = 1, .segment = segment};
