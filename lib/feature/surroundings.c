/* "surroundings": what kind of segments lie in the 3x3x3 cells around a segment, at the coarse
 * levels of the pyramid, and how deep it lies within the ground plan of those that stand up.
 *
 * That plan is kept as its support function: for each horizontal direction, how far out anything
 * reaches. A wall has nothing behind it; a pole has nothing around it. */
#include "feature/families.h"

#include "base/threads.h"

#include <string.h>

enum {
    FIRST_LEVEL = 3,
    LEVELS = PCS_LEVELS - FIRST_LEVEL,
    DIRECTIONS = 64,
    CHUNK = 64
};

/* Sums over voxels. */
enum {
    LINEARITY,
    SCATTER,
    THICKNESS,
    UPRIGHT,
    RAISED_LEVEL,
    HEIGHT,
    GROUND,
    GROUND_THICKNESS, /* From here to GROUND_Z, over the ground alone. */
    GROUND_TONE,
    GROUND_Z,
    BRIGHTNESS,
    REDNESS,
    GREENNESS,
    INTENSITY,
    NOT_LAST,
    VOXELS
};

static const pcs_optional_column columns[] = {
    {"linearity", 0},
    {"scatter", 0},
    {"thickness", 0},
    {"upright", 0},
    {"raised_level", 0},
    {"height", 0},
    {"ground", 0},
    {"ground_thickness", 0},
    {"ground_tone", PCSEM_CHANNEL_COLOUR | PCSEM_CHANNEL_INTENSITY},
    {"over_ground", 0},
    {"brightness", PCSEM_CHANNEL_COLOUR},
    {"redness", PCSEM_CHANNEL_COLOUR},
    {"greenness", PCSEM_CHANNEL_COLOUR},
    {"intensity", PCSEM_CHANNEL_INTENSITY},
    {"not_last_return", PCSEM_CHANNEL_RETURNS},
    {"depth", 0},
    {"far_side", 0},
    {"least_width", 0},
    {"most_width", 0}};

typedef struct region {
    pcs_floats sums;
    float support[DIRECTIONS];
} region;

typedef struct surroundings {
    const pcsem_segments *segments;
    float directions[2][DIRECTIONS];
    uint32_t *cells; /* Each segment's, at the first level. */
    pcs_groups groups;
    pcs_floats *own;        /* Each segment's sums, for one voxel. */
    region *inside[LEVELS]; /* Per cell. */
    region *around[LEVELS];
    int level; /* Being filled. */
    uint8_t used[PCS_COUNT(columns)];
    size_t used_count;
} surroundings;

static size_t width(const pcsem_setup *setup) {
    uint8_t used[PCS_COUNT(columns)];
    return LEVELS * pcs_list_columns(setup, columns, PCS_COUNT(columns), used);
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    const char *const prefixes[LEVELS] = {"around3", "around4", "around5"};
    size_t count = PCS_MAX(width(setup) / LEVELS, (size_t)1);
    pcs_name_column(setup, columns, prefixes[index / count], index % count, out);
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * (1 << PCS_LEVELS);
}

PCS_INLINE pcs_floats traits_of(const pcsem_segments *segments, size_t segment) {
    const float *mean = (const float *)&segments->summaries[segment];
    float z = segments->solids[segment].moments.sum[2];
    float height = pcs_voxels_over_terrain(segments, segment);
    float ground = PCS_MIN(PCS_MAX(2 - height, 0.0F), 1.0F);
    float level = mean[PCS_MEAN_NORMAL_Z] * mean[PCS_MEAN_NORMAL_Z];
    float brightness = (mean[PCS_MEAN_RED] + mean[PCS_MEAN_GREEN] + mean[PCS_MEAN_BLUE]) / 3;
    return (pcs_floats){mean[PCS_MEAN_LINEARITY],
                        mean[PCS_MEAN_SCATTER],
                        mean[PCS_MEAN_THICKNESS],
                        (1 - level) * mean[PCS_MEAN_PLANARITY],
                        (1 - ground) * level * mean[PCS_MEAN_PLANARITY],
                        pcs_squash(height),
                        ground,
                        ground * mean[PCS_MEAN_THICKNESS],
                        ground * (brightness + mean[PCS_MEAN_INTENSITY]),
                        ground * z,
                        pcs_rough_log2(brightness + 0.05F),
                        (mean[PCS_MEAN_RED] - mean[PCS_MEAN_BLUE]) / (brightness + 0.05F),
                        (mean[PCS_MEAN_GREEN] - brightness) / (brightness + 0.05F),
                        mean[PCS_MEAN_INTENSITY],
                        mean[PCS_MEAN_NOT_LAST],
                        1};
}

PCS_VECTORISED static pcsem_status place_segments(void *argument, pcs_span span) {
    const surroundings *job = argument;
    const pcsem_segments_view *view = &job->segments->view;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        size_t middle = ((size_t)view->first_member[segment] + view->first_member[segment + 1]) / 2;
        job->cells[segment] =
            pcs_ancestor(job->segments->pyramid, view->members[middle], 0, FIRST_LEVEL);
        job->own[segment] = traits_of(job->segments, segment);
    }
    return PCSEM_OK;
}

PCS_INLINE region empty_region(void) {
    region empty = {.sums = {0}};
    for (size_t i = 0; i < DIRECTIONS; i++) {
        empty.support[i] = -INFINITY;
    }
    return empty;
}

PCS_INLINE void add_region(region *restrict whole, const region *restrict part) {
    whole->sums += part->sums;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        whole->support[i] = PCS_MAX(whole->support[i], part->support[i]);
    }
}

PCS_INLINE region region_of(const surroundings *job, size_t segment) {
    pcs_vec centre = job->segments->solids[segment].moments.sum;
    region own = {.sums = job->own[segment] * centre[3]};
    float sunk = job->own[segment][GROUND] > 0.5F ? -INFINITY : 0;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        own.support[i] =
            centre[0] * job->directions[0][i] + centre[1] * job->directions[1][i] + sunk;
    }
    return own;
}

PCS_VECTORISED static pcsem_status fill_cells(void *argument, pcs_span span) {
    const surroundings *job = argument;
    const uint32_t *first =
        job->level == 0 ? job->groups.first
                        : job->segments->pyramid->levels[FIRST_LEVEL + job->level].first_child;
    for (size_t cell = span.begin; cell < span.end; cell++) {
        region whole = empty_region();
        for (size_t i = first[cell]; i < first[cell + 1]; i++) {
            region part = job->level == 0 ? region_of(job, job->groups.members[i])
                                          : job->inside[job->level - 1][i];
            add_region(&whole, &part);
        }
        job->inside[job->level][cell] = whole;
    }
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status gather_cells(void *argument, pcs_span span) {
    const surroundings *job = argument;
    const pcs_lists *lists = &job->segments->pyramid->levels[FIRST_LEVEL + job->level].neighbours;
    for (size_t cell = span.begin; cell < span.end; cell++) {
        region whole = empty_region();
        for (size_t i = 0; i < lists->of[cell].count; i++) {
            add_region(&whole, &job->inside[job->level][pcs_lists_get(lists, cell)[i]]);
        }
        job->around[job->level][cell] = whole;
    }
    return PCSEM_OK;
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    pcsem_context *context = setup->context;
    pcs_arena *arena = &segments->scratch;
    size_t count = segments->view.segment_count;
    surroundings *job = NULL;
    PCS_TRY(pcs_segments_need_summaries(segments));
    PCS_NEW_ZEROED(context, arena, job, 1);
    job->segments = segments;
    job->used_count = pcs_list_columns(setup, columns, PCS_COUNT(columns), job->used);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        job->directions[0][i] = (float)cos(2 * M_PI * (double)i / DIRECTIONS);
        job->directions[1][i] = (float)sin(2 * M_PI * (double)i / DIRECTIONS);
    }
    PCS_NEW(context, arena, job->cells, count);
    PCS_NEW(context, arena, job->own, count);
    PCS_TRY(pcs_parallel(context, count, CHUNK, place_segments, job));
    const pcs_level *levels = segments->pyramid->levels + FIRST_LEVEL;
    job->groups = (pcs_groups){.count = levels[0].count, .of = job->cells};
    PCS_TRY(pcs_groups_list(context, arena, count, &job->groups));
    for (int level = 0; level < LEVELS; level++) {
        PCS_NEW(context, arena, job->around[level], levels[level].count);
    }
    pcs_mark mark = pcs_arena_mark(arena);
    for (job->level = 0; job->level < LEVELS; job->level++) {
        size_t cells = levels[job->level].count;
        PCS_NEW(context, arena, job->inside[job->level], cells);
        PCS_TRY(pcs_parallel(context, cells, CHUNK, fill_cells, job));
        PCS_TRY(pcs_parallel(context, cells, CHUNK, gather_cells, job));
    }
    pcs_arena_rewind(arena, mark);
    *state = job;
    return PCSEM_OK;
}

/* Depth, the far side, and the least and most width, in steps. Whole numbers vectorise better. */
PCS_INLINE pcs_floats measure_plan(const surroundings *job, const region *around, pcs_vec centre,
                                   float steps_per_metre) {
    int32_t reaches[DIRECTIONS];
    for (size_t i = 0; i < DIRECTIONS; i++) {
        float own = centre[0] * job->directions[0][i] + centre[1] * job->directions[1][i];
        float steps = (around->support[i] - own) * steps_per_metre;
        steps = PCS_MAX(steps, -1000.0F);
        reaches[i] = (int32_t)PCS_MIN(steps, 1e6F);
    }
    int32_t depth = INT32_MAX;
    int32_t far_side = INT32_MIN;
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (size_t i = 0; i < DIRECTIONS / 2; i++) {
        int32_t front = reaches[i];
        int32_t back = reaches[i + DIRECTIONS / 2];
        depth = PCS_MIN(depth, PCS_MIN(front, back));
        far_side = PCS_MAX(far_side, PCS_MAX(front, back));
        least = PCS_MIN(least, front + back);
        most = PCS_MAX(most, front + back);
    }
    return (pcs_floats){(float)depth, (float)far_side, (float)PCS_MAX(least, -8),
                        (float)PCS_MAX(most, -8)};
}

PCS_VECTORISED static pcsem_status compute_surroundings(const pcsem_setup *setup,
                                                        const pcsem_batch *batch) {
    const surroundings *job = batch->state;
    const pcs_level *levels = batch->segments->pyramid->levels + FIRST_LEVEL;
    float steps_per_metre = (float)(4 / setup->voxel);
    for (size_t row = 0; row < batch->count; row++) {
        size_t segment = batch->first + row;
        pcs_vec centre = batch->segments->solids[segment].moments.sum;
        const float *own = (const float *)&job->own[segment];
        float *out = batch->out + row * batch->stride;
        uint32_t cell = job->cells[segment];
        for (int level = 0; level < LEVELS; level++) {
            const region *around = &job->around[level][cell];
            float values[2 * PCS_LANES];
            *(pcs_floats *)values = around->sums * (1 / around->sums[VOXELS]);
            for (int lane = BRIGHTNESS; lane <= INTENSITY; lane++) {
                values[lane] = own[lane] - values[lane];
            }
            float per_ground = 1 / (around->sums[GROUND] + 1e-3F);
            values[GROUND_THICKNESS] = around->sums[GROUND_THICKNESS] * per_ground;
            values[GROUND_TONE] = around->sums[GROUND_TONE] * per_ground;
            pcs_floats lengths = measure_plan(job, around, centre, steps_per_metre) * 0.25F;
            lengths[4] = (centre[2] * around->sums[GROUND] - around->sums[GROUND_Z]) * per_ground *
                         steps_per_metre;
            *(pcs_floats *)(values + VOXELS) = pcs_squash_all(lengths);
            values[GROUND_Z] = values[VOXELS + 4];
            for (size_t i = 0; i < job->used_count; i++) {
                *out++ = values[job->used[i]];
            }
            cell = level + 1 < LEVELS ? levels[level].parent[cell] : 0;
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_surroundings_feature = {.size = sizeof(pcsem_feature),
                                                .name = "surroundings",
                                                .version = 1,
                                                .width = width,
                                                .column = column,
                                                .reach = reach,
                                                .prepare = prepare,
                                                .compute = compute_surroundings};
