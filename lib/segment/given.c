/* The caller's own segments, from the scene's field "segment". They are kept point for point, so a
 * voxel that two of them share is a member of both. */
#include "segment/segmenters.h"

#include <string.h>

static pcsem_status segment(const pcsem_setup *setup, pcsem_segments *segments,
                            uint32_t *voxel_segment) {
    pcsem_context *context = setup->context;
    pcsem_segments_view *view = &segments->view;
    uint32_t *ids = NULL;
    uint32_t *points = NULL;
    uint64_t *keys = NULL;
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    PCS_NEW(context, &segments->arena, ids, view->point_count);
    PCS_NEW(context, &segments->scratch, keys, view->point_count);
    PCS_NEW(context, &segments->scratch, points, view->point_count);
    PCS_TRY(pcsem_scene_get_field(view->scene, "segment", PCSEM_INT32, ids, 0));
    size_t count = 0;
    for (size_t point = 0; point < view->point_count; point++) {
        if ((int32_t)ids[point] >= 0 && view->point_voxel[point] != PCS_NONE) {
            keys[count] = (uint64_t)ids[point] << 32 | view->point_voxel[point];
            points[count++] = (uint32_t)point;
        }
        ids[point] = PCS_NONE;
    }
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
