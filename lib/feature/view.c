/* "view": where a segment lies from the sensor that saw it. A scene that does not say where its
 * sensor stood gets zeros, which training copies have taught the model to expect. */
#include "feature/families.h"

#include "scene/scene.h"

#include <string.h>

static const char *const names[] = {"known",
                                    "over_sensor",
                                    "bottom_over_sensor",
                                    "top_over_sensor",
                                    "terrain_over_sensor",
                                    "range",
                                    "elevation",
                                    "facing",
                                    "plane_range"};

static size_t width(const pcsem_setup *setup) {
    return setup->channels & PCSEM_CHANNEL_VIEW ? PCS_COUNT(names) : 0;
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_format(setup->context, out->name, sizeof out->name, "view_%s", names[index]);
}

/* The state is a point of each segment, or NULL if one sensor saw them all. */
static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    const pcsem_segments_view *view = &segments->view;
    PCS_TRY(pcs_segments_need_summaries(segments));
    if (view->scene->view_count > 1) {
        uint32_t *points = NULL;
        PCS_NEW(setup->context, &segments->arena, points, view->segment_count + 1);
        for (size_t point = 0; point < view->point_count; point++) {
            points[pcs_point_segment(segments, point) + 1U] = (uint32_t)point;
        }
        *state = points + 1;
    }
    return PCSEM_OK;
}

static pcsem_status compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    const pcsem_segments *segments = batch->segments;
    const uint32_t *points = batch->state;
    float per_unit = (float)(0.1 / setup->voxel);
    for (size_t row = 0; row < batch->count; row++) {
        size_t segment = batch->first + row;
        float *out = memset(batch->out + row * batch->stride, 0, PCS_COUNT(names) * sizeof(float));
        double position[3];
        if (segments->frame.blind ||
            !pcs_scene_camera(segments->view.scene, points ? points[segment] : 0, position)) {
            continue;
        }
        pcs_vec sensor = {0};
        pcs_frame_to_local(&segments->frame, position, (float *)&sensor);
        const pcs_solid *solid = &segments->solids[segment];
        pcs_vec ray = (solid->moments.sum - sensor) * per_unit;
        float range = sqrtf(pcs_dot(ray, ray)) + 1e-6F;
        float along_normal = fabsf(pcs_dot(ray, solid->axes.normal));
        out[0] = 1;
        out[1] = pcs_squash(ray[2]);
        out[2] = pcs_squash((solid->bottom - sensor[2]) * per_unit);
        out[3] = pcs_squash((solid->top - sensor[2]) * per_unit);
        out[4] =
            pcs_squash((segments->summaries[segment][PCS_MEAN_TERRAIN] - sensor[2]) * per_unit);
        out[5] = pcs_squash(range);
        out[6] = ray[2] / range;
        out[7] = along_normal / range;
        out[8] = pcs_squash(along_normal);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_view_feature = {.size = sizeof(pcsem_feature),
                                        .name = "view",
                                        .version = 1,
                                        .width = width,
                                        .column = column,
                                        .prepare = prepare,
                                        .compute = compute};
