/* RGB-D frames become points. The reading d at column u and row v lies at
 *
 *     p = R d ((u - cx) / fx, (v - cy) / fy, 1) + t,
 *
 * where (R, t) is the camera's pose. Rows are counted first, so that they can be filled at once. */
#include "base/threads.h"
#include "scene/scene.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    ROWS_A_TASK = 32,
    LARGEST_SIDE = 16384
};

/* Beyond this many metres from the origin a float is coarser than a tenth of a millimetre. */
static const double FLOAT_RANGE = 1000;

typedef struct frame_row {
    uint32_t frame;
    uint32_t row;
    size_t first; /* Its count of readings, then its first point. */
} frame_row;

typedef struct stitch_job {
    pcsem_scene *scene;
    pcsem_frame *frames;
    size_t step;
    frame_row *rows;
    size_t row_count;
    pcs_field axes[3];
    pcs_field colour[3];
    pcs_field label;
} stitch_job;

static bool is_rigid(const double pose[16]) {
    static const double TOLERANCE = 0.02;
    bool rigid = fabs(pose[12]) + fabs(pose[13]) + fabs(pose[14]) + fabs(pose[15] - 1) < TOLERANCE;
    for (size_t a = 0; a < 3; a++) {
        rigid &= isfinite(pose[4 * a + 3]) != 0;
        for (size_t b = 0; b < 3; b++) {
            double dot = pose[a] * pose[b] + pose[4 + a] * pose[4 + b] + pose[8 + a] * pose[8 + b];
            rigid &= fabs(dot - (a == b)) < TOLERANCE;
        }
    }
    return rigid;
}

static void fill_defaults(pcsem_frame *frame) {
    frame->depth_type = frame->depth_type ? frame->depth_type : PCSEM_UINT16;
    if (frame->depth_unit == 0) {
        frame->depth_unit = frame->depth_type == PCSEM_UINT16 ? 0.001 : 1;
    }
    if (frame->depth_row == 0) {
        frame->depth_row = frame->width * pcs_type_size(frame->depth_type);
    }
    frame->colour_row = frame->colour_row ? frame->colour_row : 3 * frame->width;
    bool posed = false;
    for (size_t i = 0; i < PCS_COUNT(frame->pose); i++) {
        posed |= frame->pose[i] != 0;
    }
    for (size_t i = 0; !posed && i < 4; i++) {
        frame->pose[5 * i] = 1;
    }
}

static const char *frame_fault(const pcsem_frame *frame, const pcsem_frame *first) {
    if (!frame->depth || frame->width - 1 >= LARGEST_SIDE || frame->height - 1 >= LARGEST_SIDE) {
        return "it needs a depth image of 1 to 16384 pixels a side";
    }
    if ((frame->depth_type != PCSEM_UINT16 && frame->depth_type != PCSEM_FLOAT32) ||
        !isnormal(frame->depth_unit) || frame->depth_unit < 0) {
        return "depth must be PCSEM_UINT16 or PCSEM_FLOAT32, in a positive unit";
    }
    if (frame->depth_row < frame->width * pcs_type_size(frame->depth_type) ||
        frame->colour_row < 3 * frame->width) {
        return "the bytes from row to row are fewer than a row holds";
    }
    if (!isnormal(frame->fx) || !isnormal(frame->fy) || !isfinite(frame->cx + frame->cy)) {
        return "its focal lengths are 0, or its intrinsics are not finite";
    }
    if (!is_rigid(frame->pose)) {
        return "its pose is not a rotation and a translation, row by row over 0 0 0 1";
    }
    return !frame->colour != !first->colour ? "only some of the frames have colour" : NULL;
}

/* Gathers the readings of up to PCS_BATCH sampled columns, starting at `*column`. */
static size_t gather(const pcsem_frame *frame, size_t row, size_t step, size_t *column,
                     float *depths, int32_t *columns) {
    const uint8_t *data = (const uint8_t *)frame->depth + row * frame->depth_row;
    size_t end = PCS_MIN(frame->width, *column + PCS_BATCH * step);
    size_t count = 0;
    size_t at = *column;
    for (; frame->depth_type == PCSEM_UINT16 && at < end; at += step) {
        uint16_t reading;
        memcpy(&reading, data + at * sizeof reading, sizeof reading);
        depths[count] = reading;
        columns[count] = (int32_t)at;
        count += (uint16_t)(reading - 1) < UINT16_MAX - 1;
    }
    for (; at < end; at += step) {
        float reading;
        memcpy(&reading, data + at * sizeof reading, sizeof reading);
        depths[count] = reading;
        columns[count] = (int32_t)at;
        count += reading > 0 && reading <= FLT_MAX;
    }
    *column = at;
    return count;
}

static pcsem_status count_readings(void *argument, pcs_span span) {
    const stitch_job *job = argument;
    for (frame_row *row = job->rows + span.begin; row < job->rows + span.end; row++) {
        const pcsem_frame *frame = &job->frames[row->frame];
        for (size_t column = 0; column < frame->width;) {
            float depths[PCS_BATCH];
            int32_t columns[PCS_BATCH];
            row->first += gather(frame, row->row, job->step, &column, depths, columns);
        }
    }
    return PCSEM_OK;
}

PCS_VECTORISED static void project_axis(const pcsem_frame *frame, size_t row, size_t axis,
                                        const float *restrict depths,
                                        const int32_t *restrict columns, size_t count,
                                        double *restrict out) {
    const double *pose = frame->pose + 4 * axis;
    double slope = frame->depth_unit * pose[0] / frame->fx;
    double down = ((double)row - frame->cy) / frame->fy;
    double base = frame->depth_unit * (pose[1] * down + pose[2]) - slope * frame->cx;
    double shift = pose[3];
    for (size_t i = 0; i < count; i++) {
        out[i] = depths[i] * (slope * columns[i] + base) + shift;
    }
}

static void fill_channels(const stitch_job *job, const frame_row *row, size_t first,
                          const int32_t *restrict columns, size_t count) {
    const pcsem_frame *frame = &job->frames[row->frame];
    uint32_t start = row->row * (uint32_t)frame->width;
    uint32_t *restrict pixels = job->scene->pixels + first;
    for (size_t i = 0; i < count; i++) {
        pixels[i] = start + (uint32_t)columns[i];
    }
    const uint8_t *image = job->scene->views[row->frame].image;
    for (size_t channel = 0; image && channel < 3; channel++) {
        uint8_t *restrict out = job->colour[channel].data + first;
        for (size_t i = 0; i < count; i++) {
            out[i] = image[3 * (size_t)pixels[i] + channel];
        }
    }
    if (job->label.type) {
        double codes[PCS_BATCH];
        for (size_t i = 0; i < count; i++) {
            codes[i] = frame->labels ? frame->labels[pixels[i]] : PCSEM_UNLABELLED;
        }
        pcs_field_store(&job->label, first, count, codes);
    }
}

static pcsem_status fill_rows(void *argument, pcs_span span) {
    const stitch_job *job = argument;
    for (const frame_row *row = job->rows + span.begin; row < job->rows + span.end; row++) {
        const pcsem_frame *frame = &job->frames[row->frame];
        size_t first = row->first;
        for (size_t column = 0; column < frame->width;) {
            float depths[PCS_BATCH];
            int32_t columns[PCS_BATCH];
            size_t count = gather(frame, row->row, job->step, &column, depths, columns);
            for (size_t axis = 0; axis < 3; axis++) {
                double values[PCS_BATCH];
                project_axis(frame, row->row, axis, depths, columns, count, values);
                pcs_field_store(&job->axes[axis], first, count, values);
            }
            fill_channels(job, row, first, columns, count);
            first += count;
        }
    }
    return PCSEM_OK;
}

static pcsem_status make_view(pcsem_scene *scene, const pcsem_frame *frame, pcs_view *view) {
    *view = (pcs_view){.width = frame->width,
                       .height = frame->height,
                       .fx = frame->fx,
                       .fy = frame->fy,
                       .cx = frame->cx,
                       .cy = frame->cy};
    memcpy(view->pose, frame->pose, sizeof view->pose);
    if (!frame->colour) {
        return PCSEM_OK;
    }
    size_t row = 3 * frame->width;
    uint8_t *image = NULL;
    PCS_NEW(scene->context, &scene->arena, image, row * frame->height);
    pcs_copy_strided(image, row, frame->colour, frame->colour_row, row, frame->height);
    for (size_t i = 0; frame->blue_first && i < row * frame->height; i += 3) {
        uint8_t blue = image[i];
        image[i] = image[i + 2];
        image[i + 2] = blue;
    }
    view->image = image;
    return PCSEM_OK;
}

static pcsem_status take_frames(stitch_job *job, const pcsem_frame *given, size_t count) {
    pcsem_scene *scene = job->scene;
    PCS_NEW(scene->context, &scene->arena, job->frames, count);
    PCS_NEW(scene->context, &scene->arena, scene->views, count);
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        pcsem_frame *frame = &job->frames[i];
        PCS_TRY(PCS_COPY_SIZED(scene->context, frame, (const uint8_t *)given + i * given->size));
        fill_defaults(frame);
        const char *fault = frame_fault(frame, job->frames);
        if (fault) {
            return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT, "frame %zu: %s", i, fault);
        }
        PCS_TRY(make_view(scene, frame, &scene->views[i]));
        rows += pcs_chunks(frame->height, job->step);
    }
    PCS_NEW(scene->context, &scene->arena, job->rows, rows);
    for (size_t i = 0; i < count; i++) {
        for (size_t row = 0; row < job->frames[i].height; row += job->step) {
            job->rows[job->row_count++] = (frame_row){(uint32_t)i, (uint32_t)row, 0};
        }
    }
    return PCSEM_OK;
}

static pcsem_status place_rows(stitch_job *job) {
    pcsem_scene *scene = job->scene;
    PCS_TRY(pcs_parallel(scene->context, job->row_count, ROWS_A_TASK, count_readings, job));
    size_t total = 0;
    for (frame_row *row = job->rows; row < job->rows + job->row_count; row++) {
        pcs_view *view = &scene->views[row->frame];
        size_t readings = row->first;
        view->first = row->row == 0 ? total : view->first;
        view->count += readings;
        row->first = total;
        total += readings;
    }
    scene->count = total;
    return pcs_check_point_count(scene->context, total);
}

static pcsem_status add_columns(stitch_job *job, size_t frame_count) {
    pcsem_scene *scene = job->scene;
    bool far = false;
    size_t labelled = 0;
    for (const pcsem_frame *frame = job->frames; frame < job->frames + frame_count; frame++) {
        far |= fabs(frame->pose[3]) + fabs(frame->pose[7]) + fabs(frame->pose[11]) > FLOAT_RANGE;
        labelled += frame->labels != NULL;
    }
    for (size_t i = 0; i < 3; i++) {
        PCS_TRY(pcs_scene_column(scene, pcs_role_name(PCS_ROLE_X + i),
                                 far ? PCSEM_FLOAT64 : PCSEM_FLOAT32, &job->axes[i]));
    }
    for (size_t i = 0; frame_count > 0 && job->frames->colour && i < 3; i++) {
        PCS_TRY(pcs_scene_column(scene, pcs_role_name(i), PCSEM_UINT8, &job->colour[i]));
    }
    if (labelled > 0) {
        pcsem_type type = labelled == frame_count ? PCSEM_UINT16 : PCSEM_INT32;
        PCS_TRY(pcs_scene_column(scene, "label", type, &job->label));
    }
    PCS_NEW(scene->context, &scene->arena, scene->pixels, scene->count);
    return PCSEM_OK;
}

static pcsem_status stitch(stitch_job *job, const pcsem_frame *frames, size_t frame_count) {
    pcsem_scene *scene = job->scene;
    PCS_TRY(take_frames(job, frames, frame_count));
    PCS_TRY(place_rows(job));
    PCS_TRY(add_columns(job, frame_count));
    PCS_TRY(pcs_parallel(scene->context, job->row_count, ROWS_A_TASK, fill_rows, job));
    scene->view_count = frame_count;
    scene->format = "RGB-D";
    pcs_scene_resolve(scene);
    return PCSEM_OK;
}

pcsem_status pcsem_scene_set_frames(pcsem_scene *scene, const pcsem_frame *frames,
                                    size_t frame_count, size_t pixel_stride) {
    if (!scene || (!frames && frame_count > 0) || frame_count > UINT32_MAX) {
        return PCS_FAIL(scene ? scene->context : NULL, PCSEM_ERROR_ARGUMENT, "there are no frames");
    }
    stitch_job job = {.scene = scene,
                      .step = PCS_MIN(PCS_MAX(pixel_stride, (size_t)1), (size_t)LARGEST_SIDE)};
    PCS_TRY(pcs_scene_clear(scene, 0));
    pcsem_status status = stitch(&job, frames, frame_count);
    if (status != PCSEM_OK) {
        PCS_TRY(pcs_scene_clear(scene, 0));
    }
    return status;
}

pcsem_status pcsem_scene_get_pixels(const pcsem_scene *scene, uint32_t *frames, uint32_t *pixels) {
    if (!scene || scene->view_count == 0) {
        return PCS_FAIL(scene ? scene->context : NULL, PCSEM_ERROR_DATA,
                        "the scene was not made from RGB-D frames");
    }
    for (size_t frame = 0; frames && frame < scene->view_count; frame++) {
        for (size_t i = 0; i < scene->views[frame].count; i++) {
            frames[scene->views[frame].first + i] = (uint32_t)frame;
        }
    }
    if (pixels) {
        memcpy(pixels, scene->pixels, scene->count * sizeof *pixels);
    }
    return PCSEM_OK;
}
