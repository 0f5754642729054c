/* Stands a scene upright, and finds from a sample of it what a view needs to know: its box, whether
 * it is a room, and how far apart its points are. */
#include "report/render.h"

#include "base/random.h"
#include "base/threads.h"
#include "space/up.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHUNK = 1024,
    SAMPLE = 50000,
    BOX_SAMPLE = 2000,
    BOX_ANGLES = 45,
    COLUMNS = 24
};

/* The share of points at each end of an axis that may be strays. */
static const double stray_share = 0.002;
/* In metres: how thick a ceiling or a wall may be with what hangs on it, and a room's height. */
static const float shell = 0.25F;
static const float lowest_room = 2;
static const float highest_room = 7;
static const double metres_per_degree = 111320;

typedef struct upright_job {
    const pcsem_scene *scene;
    pcs_spot *spots;
    double axes[3][3];
    double middle[3];
} upright_job;

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The value that `share` of the values are under. Sorts them. */
static float quantile(float *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_floats);
    return count > 0 ? values[(size_t)lround(share * (double)(count - 1))] : 0;
}

static pcsem_status stand_upright(void *argument, pcs_span span) {
    const upright_job *job = argument;
    double p[3][CHUNK];
    pcs_scene_positions(job->scene, false, span.begin, span.end - span.begin, p[0], p[1], p[2]);
    for (size_t i = 0; i < span.end - span.begin; i++) {
        float *out = job->spots[span.begin + i].position;
        for (int axis = 0; axis < 3; axis++) {
            const double *row = job->axes[axis];
            out[axis] =
                (float)(row[0] * (p[0][i] - job->middle[0]) + row[1] * (p[1][i] - job->middle[1]) +
                        row[2] * (p[2][i] - job->middle[2]));
        }
        if (!(fabsf(out[0]) + fabsf(out[1]) + fabsf(out[2]) < 1e15F)) {
            out[0] = NAN;
        }
    }
    return PCSEM_OK;
}

/* The median of a few points, so that a stray cannot cost the rest their precision. */
static void find_middle(upright_job *job) {
    double found[BOX_SAMPLE][3];
    size_t count = 0;
    size_t step = job->scene->count / BOX_SAMPLE + 1;
    for (size_t i = 0; i < job->scene->count && count < BOX_SAMPLE; i++) {
        pcs_scene_positions(job->scene, false, i, 1, &found[count][0], &found[count][1],
                            &found[count][2]);
        if (!isnan(found[count][0])) {
            count++;
            i += step - 1;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        float values[BOX_SAMPLE];
        for (size_t i = 0; i < count; i++) {
            values[i] = (float)found[i][axis];
        }
        job->middle[axis] = quantile(values, count, 0.5);
    }
}

/* Up becomes z, and x stays as it is if it can. */
static void choose_axes(upright_job *job) {
    const double *up = job->axes[2];
    double *x = job->axes[0];
    int kept = fabs(up[0]) < 0.9 ? 0 : 1;
    for (int i = 0; i < 3; i++) {
        x[i] = ((i == kept) - up[kept] * up[i]) / sqrt(1 - up[kept] * up[kept]);
    }
    for (int i = 0; i < 3; i++) {
        job->axes[1][i] = up[(i + 1) % 3] * x[(i + 2) % 3] - up[(i + 2) % 3] * x[(i + 1) % 3];
    }
    if (job->scene->degrees) {
        job->axes[0][0] *= metres_per_degree * cos(job->middle[1] * M_PI / 180);
        job->axes[1][1] *= metres_per_degree;
    }
}

/* Each spot is taken with the same chance: a fixed step would fall in with rows of pixels. */
static void take_sample(pcs_stage *stage) {
    size_t drawn = 0;
    for (size_t i = 0; i < stage->count; i++) {
        drawn += isnan(stage->spots[i].position[0]) ? 0U : 1U;
    }
    pcs_random random = {0};
    for (size_t i = 0; i < stage->count; i++) {
        if (!isnan(stage->spots[i].position[0]) &&
            pcs_random_below(&random, (uint32_t)drawn--) < SAMPLE - stage->sample_count) {
            stage->sample[stage->sample_count++] = stage->spots[i];
        }
    }
}

void pcs_stage_align(const pcs_stage *stage, const float position[3], float out[3]) {
    out[0] = stage->axis[0] * position[0] + stage->axis[1] * position[1];
    out[1] = stage->axis[0] * position[1] - stage->axis[1] * position[0];
    out[2] = position[2];
}

/* Sets the box at one of the angles, from every `step`th sample, and returns its area. */
static float measure_box(pcs_stage *stage, int angle, size_t step, float *values) {
    stage->axis[0] = (float)cos(angle * M_PI / 2 / BOX_ANGLES);
    stage->axis[1] = (float)sin(angle * M_PI / 2 / BOX_ANGLES);
    for (int axis = 0; axis < 3; axis++) {
        size_t count = 0;
        for (size_t i = 0; i < stage->sample_count; i += step) {
            float aligned[3];
            pcs_stage_align(stage, stage->sample[i].position, aligned);
            values[count++] = aligned[axis];
        }
        stage->low[axis] = quantile(values, count, stray_share);
        stage->high[axis] = quantile(values, count, 1 - stray_share);
    }
    return (stage->high[0] - stage->low[0]) * (stage->high[1] - stage->low[1]);
}

static void fit_box(pcs_stage *stage, float *values) {
    int best = 0;
    float least = INFINITY;
    for (int angle = 0; angle < BOX_ANGLES; angle++) {
        float area = measure_box(stage, angle, stage->sample_count / BOX_SAMPLE + 1, values);
        if (area < least) {
            least = area;
            best = angle;
        }
    }
    measure_box(stage, best, stage->sample_count / (SAMPLE / 5) + 1, values);
}

/* `value` cut off to the integers from 0 to `last`. */
static size_t clamp_index(float value, size_t last) {
    return (size_t)(value > 0 ? PCS_MIN(value, (float)last) : 0);
}

/* A ceiling is a wide layer at the top with open space, and then something, beneath it. */
static bool has_ceiling(const pcs_stage *stage) {
    enum {
        TOP = 1,
        JUST_UNDER = 2,
        FAR_UNDER = 4
    };
    uint8_t layers[COLUMNS * COLUMNS] = {0};
    for (size_t i = 0; i < stage->sample_count; i++) {
        float p[3];
        pcs_stage_align(stage, stage->sample[i].position, p);
        size_t cell = 0;
        for (int axis = 0; axis < 2; axis++) {
            float share = (p[axis] - stage->low[axis]) / (stage->high[axis] - stage->low[axis]);
            cell = cell * COLUMNS + clamp_index(share * COLUMNS, COLUMNS - 1);
        }
        float drop = stage->high[2] - p[2];
        layers[cell] |= drop < shell ? TOP : (drop < 3 * shell ? JUST_UNDER : FAR_UNDER);
    }
    size_t occupied = 0;
    size_t roofed = 0;
    for (size_t i = 0; i < PCS_COUNT(layers); i++) {
        occupied += layers[i] != 0;
        roofed += layers[i] == (TOP | FAR_UNDER);
    }
    return roofed * 12 > occupied;
}

static void find_cutaway(pcs_stage *stage, bool whole) {
    size_t near_side[2][2] = {{0}};
    for (size_t i = 0; i < stage->sample_count; i++) {
        float p[3];
        pcs_stage_align(stage, stage->sample[i].position, p);
        for (int axis = 0; axis < 2 && p[2] > stage->low[2] + shell; axis++) {
            near_side[axis][0] += p[axis] < stage->low[axis] + shell;
            near_side[axis][1] += p[axis] > stage->high[axis] - shell;
        }
    }
    float height = stage->high[2] - stage->low[2];
    bool room = !whole && height > lowest_room && height < highest_room && has_ceiling(stage);
    stage->ceiling = room ? stage->high[2] - shell : INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        /* Outdoors the sides are much alike, and the view is from the south-west. */
        size_t margin = stage->sample_count / 100;
        stage->open_side[axis] = near_side[axis][1] + margin < near_side[axis][0];
        for (int side = 0; side < 2; side++) {
            stage->walls[axis][side] = room && near_side[axis][side] > 2 * margin;
        }
    }
}

/* The cells at the border stay empty, so that every other cell has all its neighbours. */
static size_t spacing_cell(const pcs_stage *stage, const float aligned[3]) {
    size_t cell = 0;
    for (int axis = 0; axis < 3; axis++) {
        float offset = (aligned[axis] - stage->low[axis]) * stage->cells_per_metre;
        cell = cell * PCS_SPACING_CELLS + 1 + clamp_index(offset, PCS_SPACING_CELLS - 3);
    }
    return cell;
}

float pcs_stage_spacing(const pcs_stage *stage, const float aligned[3]) {
    return stage->spacing[spacing_cell(stage, aligned)];
}

/* A surface crosses 9 of the 27 cells round a point, so n points in them are 3 / sqrt(n) apart. */
static pcsem_status measure_spacing(pcsem_context *context, pcs_stage *stage, pcs_arena *arena) {
    const size_t side = PCS_SPACING_CELLS;
    uint32_t *counts = NULL;
    PCS_NEW_ZEROED(context, arena, counts, side * side * side);
    PCS_NEW_ZEROED(context, arena, stage->spacing, side * side * side);
    float extent = 1e-3F;
    for (int axis = 0; axis < 3; axis++) {
        extent = fmaxf(extent, stage->high[axis] - stage->low[axis]);
    }
    stage->cells_per_metre = (float)(side - 2) / extent;
    for (size_t i = 0; i < stage->count; i++) {
        float aligned[3];
        pcs_stage_align(stage, stage->spots[i].position, aligned);
        counts[spacing_cell(stage, aligned)] += isnan(aligned[0]) ? 0U : 1U;
    }
    for (size_t cell = 0; cell < side * side * side; cell++) {
        if (counts[cell] > 0) {
            uint32_t around = 0;
            for (size_t i = 0; i < 27; i++) {
                around += counts[cell + ((i / 9) * side + i / 3 % 3) * side + i % 3 -
                                 (side * side + side + 1)];
            }
            stage->spacing[cell] = 3 / (sqrtf((float)around) * stage->cells_per_metre);
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_stage_build(pcs_stage *stage, const pcsem_scene *scene, bool whole,
                             pcs_arena *arena) {
    pcsem_context *context = scene->context;
    if (!scene->degrees) {
        PCS_TRY(pcs_scene_require_lengths(scene));
    }
    *stage = (pcs_stage){.count = scene->count};
    float *values = NULL;
    PCS_NEW_ZEROED(context, arena, stage->spots, scene->count);
    PCS_NEW(context, arena, stage->sample, SAMPLE);
    PCS_NEW(context, arena, values, SAMPLE);
    upright_job job = {.scene = scene, .spots = stage->spots};
    PCS_TRY(pcs_scene_up(scene, arena, job.axes[2]));
    find_middle(&job);
    choose_axes(&job);
    for (int i = 0; i < 3; i++) {
        stage->elevation += job.axes[2][i] * job.middle[i];
    }
    PCS_TRY(pcs_parallel(context, scene->count, CHUNK, stand_upright, &job));
    take_sample(stage);
    fit_box(stage, values);
    find_cutaway(stage, whole);
    PCS_TRY(pcs_poll_cancel(context));
    return measure_spacing(context, stage, arena);
}
