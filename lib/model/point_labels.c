/* From the segments' answers to the points'. */
#include "model/infer.h"

#include "base/threads.h"

#include <math.h>

enum {
    CHUNK = 32768,
    BLOCK = 512
};

typedef struct points_job {
    const pcsem_infer *infer;
    int32_t *segment_codes; /* After one entry for PCS_NONE, which wraps to it. */
    int32_t *codes;
    float *confidence;
    float *height;
    uint32_t *attributes;
} points_job;

static void measure_heights(const points_job *job, size_t first, size_t count) {
    const pcsem_segments *segments = &job->infer->segments;
    double x[BLOCK];
    double y[BLOCK];
    double z[BLOCK];
    pcs_frame_positions(&segments->frame, segments->view.scene, first, count, x, y, z);
    for (size_t i = 0; i < count; i++) {
        uint32_t voxel = segments->voxels.point_voxel[first + i];
        job->height[first + i] =
            voxel == PCS_NONE
                ? NAN
                : (float)z[i] -
                      (*pcs_fine_column(segments->heights, segments->pyramid, voxel))[PCS_TERRAIN];
    }
}

static void split_vegetation(const points_job *job, pcs_span span) {
    const pcsem_classes *classes = job->infer->model->classes;
    const double *limits = job->infer->options.vegetation_heights;
    int32_t vegetation =
        pcsem_classes_code(classes, (size_t)pcsem_classes_index(classes, PCS_HIGH_VEGETATION));
    for (size_t point = span.begin; point < span.end; point++) {
        if (job->codes[point] == vegetation) {
            float height = job->height[point];
            job->codes[point] = PCS_LOW_VEGETATION + (height >= limits[0]) + (height >= limits[1]);
        }
    }
}

static pcsem_status label_points(void *argument, pcs_span span) {
    const points_job job = *(const points_job *)argument;
    const pcsem_segments *segments = &job.infer->segments;
    const pcs_labelling *labelling = &job.infer->labelling;
    for (size_t point = span.begin; point < span.end; point++) {
        job.codes[point] = job.segment_codes[pcs_point_segment(segments, point) + 1U];
    }
    for (size_t point = span.begin; job.confidence && point < span.end; point++) {
        uint32_t segment = pcs_point_segment(segments, point);
        job.confidence[point] = segment == PCS_NONE ? 0 : labelling->confidence[segment];
    }
    for (size_t point = span.begin; job.attributes && point < span.end; point++) {
        uint32_t segment = pcs_point_segment(segments, point);
        job.attributes[point] = segment == PCS_NONE ? 0 : labelling->attributes[segment];
    }
    for (size_t first = span.begin; job.height && first < span.end; first += BLOCK) {
        measure_heights(&job, first, PCS_MIN(span.end - first, (size_t)BLOCK));
    }
    if (job.height && job.infer->options.split_vegetation) {
        split_vegetation(&job, span);
    }
    return PCSEM_OK;
}

pcsem_status pcs_infer_label_points(pcsem_infer *infer) {
    pcsem_context *context = infer->context;
    pcsem_segments *segments = &infer->segments;
    pcs_arena *arena = &segments->cells;
    uint32_t outputs = infer->options.outputs;
    size_t count = segments->view.point_count;
    points_job job = {.infer = infer};
    int32_t *ids = NULL;
    pcs_progress(context, "points", 0);
    PCS_NEW(context, arena, job.codes, count);
    PCS_NEW(context, arena, job.segment_codes, segments->view.segment_count + 1);
    if (outputs & PCSEM_OUTPUT_CONFIDENCE) {
        PCS_NEW(context, arena, job.confidence, count);
    }
    if (outputs & PCSEM_OUTPUT_ATTRIBUTES) {
        PCS_NEW(context, arena, job.attributes, count);
    }
    if (pcs_infer_needs_heights(infer)) {
        PCS_TRY(pcs_segments_need_heights(segments));
        PCS_NEW(context, arena, job.height, count);
    }
    if (outputs & PCSEM_OUTPUT_SEGMENTS) {
        PCS_NEW(context, arena, ids, count);
        PCS_TRY(pcsem_segments_point_ids(segments, ids));
    }
    job.segment_codes[0] = PCSEM_UNLABELLED;
    for (size_t i = 0; i < segments->view.segment_count; i++) {
        job.segment_codes[i + 1] =
            pcsem_classes_code(infer->model->classes, (size_t)infer->labelling.labels[i]);
    }
    infer->labels = (pcsem_labels){
        count, job.codes,     job.confidence, outputs & PCSEM_OUTPUT_HEIGHT ? job.height : NULL,
        ids,   job.attributes};
    return pcs_parallel(context, count, CHUNK, label_points, &job);
}
