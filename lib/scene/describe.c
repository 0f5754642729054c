/* A scene's bounds and summary. */
#include "base/threads.h"
#include "scene/scene.h"

#include <math.h>
#include <string.h>

pcs_bounds pcs_bounds_empty(void) {
    return (pcs_bounds){0, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

void pcs_bounds_join(pcs_bounds *bounds, const pcs_bounds *other) {
    bounds->count += other->count;
    for (size_t axis = 0; axis < 3; axis++) {
        bounds->min[axis] = PCS_MIN(bounds->min[axis], other->min[axis]);
        bounds->max[axis] = PCS_MAX(bounds->max[axis], other->max[axis]);
    }
}

typedef struct bounds_job {
    const pcsem_scene *scene;
    pcs_bounds *parts;
} bounds_job;

static pcsem_status bound_chunk(void *argument, pcs_span span) {
    const bounds_job *job = argument;
    pcs_bounds bounds = pcs_bounds_empty();
    for (size_t first = span.begin; first < span.end; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        double xyz[3][PCS_BATCH];
        pcs_scene_axes(job->scene, first, count, xyz);
        for (size_t i = 0; i < count; i++) {
            if (isfinite(xyz[0][i]) && isfinite(xyz[1][i]) && isfinite(xyz[2][i])) {
                pcs_bounds point = {
                    1, {xyz[0][i], xyz[1][i], xyz[2][i]}, {xyz[0][i], xyz[1][i], xyz[2][i]}};
                pcs_bounds_join(&bounds, &point);
            }
        }
    }
    job->parts[span.chunk] = bounds;
    return PCSEM_OK;
}

pcsem_status pcs_scene_bounds(const pcsem_scene *scene, pcs_bounds *out) {
    size_t count = pcs_scene_has_axes(scene) ? scene->count : 0;
    size_t chunks = pcs_chunks(count, PCS_POINT_CHUNK);
    pcs_arena arena = pcs_arena_new(scene->context);
    bounds_job job = {scene, NULL};
    PCS_NEW(scene->context, &arena, job.parts, chunks);
    pcsem_status status = pcs_parallel(scene->context, count, PCS_POINT_CHUNK, bound_chunk, &job);
    *out = pcs_bounds_empty();
    for (size_t i = 0; status == PCSEM_OK && i < chunks; i++) {
        pcs_bounds_join(out, &job.parts[i]);
    }
    pcs_arena_release(&arena);
    return status;
}

pcsem_status pcsem_scene_describe(const pcsem_scene *scene, pcsem_scene_info *info) {
    if (!scene || !info) {
        return PCSEM_ERROR_ARGUMENT;
    }
    pcsem_scene_info full;
    PCS_TRY(PCS_COPY_SIZED(scene->context, &full, info));
    pcs_bounds bounds;
    PCS_TRY(pcs_scene_bounds(scene, &bounds));
    full = (pcsem_scene_info){
        .name = scene->name,
        .format = scene->format,
        .label_field = scene->roles[PCS_ROLE_LABEL].name,
        .finite_points = bounds.count,
        .horizontal_unit = scene->degrees ? 0 : scene->units[0],
        .vertical_unit = scene->units[2],
        .width = scene->width,
        .frames = scene->view_count,
        .has_colour = pcs_scene_has(scene, PCS_RED),
        .has_intensity = pcs_scene_has(scene, PCS_INTENSITY),
        .has_returns = pcs_scene_has(scene, PCS_RETURN_COUNT),
        .has_origin = scene->sensor.has_origin,
    };
    memcpy(full.origin, scene->sensor.origin, sizeof full.origin);
    if (bounds.count > 0) {
        memcpy(full.min, bounds.min, sizeof full.min);
        memcpy(full.max, bounds.max, sizeof full.max);
    }
    return PCS_GIVE_SIZED(scene->context, info, &full);
}
