/* "surface": the size of the smooth surface that a segment lies on, and what meets its border. A
 * roof falls away on all sides; a pavement meets walls and kerbs.
 *
 * Surfaces have no bound, and tiles cut them. So the size stops at `vast`, by when the border's
 * columns have faded to 0. */
#include "feature/families.h"

#include "base/sets.h"
#include "base/threads.h"
#include "segment/regions.h"

enum {
    CHUNK = 128
};

static const float vast = 4000; /* Voxels. */
static const float most_scatter = 0.25F;
static const float most_turn = 0.06F; /* The squared sine of the angle between normals. */
/* In voxels, and for each voxel between the centres. */
static const float most_step = 0.25F;
static const float most_bend = 0.06F;

/* Sums over the contacts across the border; "change" is from this side to the other. */
enum {
    CONTACT,

    SIZE = 15
};

static const pcs_optional_column columns[PCS_LANES] = {
    {"border", 0},
    {"turn", 0},
    {"rise", 0},
    {"fall", 0},
    {"off_plane", 0},
    {"scatter_change", 0},
    {"linearity_change", 0},
    {"level", 0},
    {"level_above", 0},
    {"level_below", 0},
    {"ground", 0},
    {"neighbour_size", 0},
    {"tone_change", PCSEM_CHANNEL_COLOUR | PCSEM_CHANNEL_INTENSITY},
    {"contrast", PCSEM_CHANNEL_COLOUR | PCSEM_CHANNEL_INTENSITY},
    {"return_change", PCSEM_CHANNEL_RETURNS},
    {"size", 0}};

typedef struct surfaces {
    const pcsem_segments *segments;
    pcs_sets sets;
    pcs_groups groups;
    pcs_floats *borders;   /* Per segment. */
    pcs_floats *described; /* Per surface. */
} surfaces;

static size_t width(const pcsem_setup *setup) {
    uint8_t used[PCS_LANES];
    return pcs_list_columns(setup, columns, PCS_LANES, used);
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_name_column(setup, columns, "surface", index, out);
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * sqrt((double)vast);
}

PCS_INLINE pcs_floats change_between(const pcsem_segments *segments, size_t from, size_t to) {
    const pcs_descriptor *descriptors = segments->regions->descriptors;
    pcs_ints change = pcs_descriptor_difference(&descriptors[to], &descriptors[from]);
    return __builtin_convertvector(change, pcs_floats) * (1.0F / PCS_DESCRIPTOR_UNIT);
}

PCS_INLINE float squared_turn(pcs_floats change) {
    pcs_floats squares = change * change;
    return squares[0] + squares[1] + squares[2] + squares[3] + squares[4];
}

PCS_INLINE bool is_smooth(const pcsem_segments *segments, size_t segment) {
    return (float)segments->regions->descriptors[segment][PCS_LOOK_SCATTER] <
           most_scatter * PCS_DESCRIPTOR_UNIT;
}

PCS_INLINE bool continues(const pcsem_segments *segments, size_t i, size_t j) {
    const pcs_solid *a = &segments->solids[i];
    const pcs_solid *b = &segments->solids[j];
    pcs_vec offset = a->moments.sum - b->moments.sum;
    pcs_vec normal = (a->moments.sum[3] > b->moments.sum[3] ? a : b)->axes.normal;
    float slack = most_step * segments->voxels.size + most_bend * sqrtf(pcs_dot(offset, offset));
    bool aligned = squared_turn(change_between(segments, i, j)) < most_turn;
    bool in_plane = fabsf(pcs_dot(offset, normal)) < slack;
    bool smooth = is_smooth(segments, j);
    return smooth & aligned & in_plane;
}

PCS_VECTORISED static pcsem_status join_surfaces(void *argument, pcs_span span) {
    const surfaces *job = argument;
    const pcs_lists *lists = &job->segments->regions->links;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        const uint32_t *links = pcs_lists_get(lists, segment);
        size_t count = is_smooth(job->segments, segment) ? lists->of[segment].count : 0;
        for (size_t i = 0; i < count; i += 2) {
            if (continues(job->segments, segment, links[i])) {
                pcs_sets_join(job->sets, (unsigned)segment, links[i]);
            }
        }
    }
    return PCSEM_OK;
}

PCS_INLINE pcs_floats meeting(const pcsem_segments *segments, size_t own, size_t other) {
    const pcs_solid *solid = &segments->solids[own];
    pcs_vec centre = segments->solids[other].moments.sum;
    pcs_vec offset = centre - solid->moments.sum;
    pcs_vec direction = offset * (1 / sqrtf(pcs_dot(offset, offset) + 1e-9F));
    pcs_floats change = change_between(segments, own, other);
    pcs_vec tones = *(const pcs_vec *)((const float *)&change + PCS_LOOK_RED);
    float rise = PCS_MAX(direction[2], 0.0F);
    float fall = rise - direction[2];
    float level = segments->summaries[other][PCS_MEAN_NORMAL_Z];
    level *= level;
    return (pcs_floats){1,
                        sqrtf(squared_turn(change)),
                        rise,
                        fall,
                        fabsf(pcs_dot(direction, solid->axes.normal)),
                        change[PCS_LOOK_SCATTER],
                        change[PCS_LOOK_LINEARITY],
                        level,
                        level * rise,
                        level * fall,
                        pcs_voxels_over_terrain(segments, other) < PCS_GROUND_IN_VOXELS,
                        pcs_rough_log2(centre[3]),
                        tones[0] + tones[1] + tones[2] + tones[3],
                        fabsf(tones[0]) + fabsf(tones[1]) + fabsf(tones[2]) + fabsf(tones[3]),
                        change[PCS_LOOK_NOT_LAST],
                        0};
}

PCS_VECTORISED static pcsem_status sum_borders(void *argument, pcs_span span) {
    const surfaces *job = argument;
    const pcs_lists *lists = &job->segments->regions->links;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        const uint32_t *links = pcs_lists_get(lists, segment);
        pcs_floats sum = {0};
        for (size_t i = 0; i < lists->of[segment].count; i += 2) {
            if (job->groups.of[links[i]] != job->groups.of[segment]) {
                sum += (float)(links[i + 1] + 1) * meeting(job->segments, segment, links[i]);
            }
        }
        sum[SIZE] = job->segments->solids[segment].moments.sum[3];
        job->borders[segment] = sum;
    }
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status describe_surfaces(void *argument, pcs_span span) {
    const surfaces *job = argument;
    for (size_t surface = span.begin; surface < span.end; surface++) {
        pcs_floats sum = {0};
        for (size_t i = job->groups.first[surface]; i < job->groups.first[surface + 1]; i++) {
            sum += job->borders[job->groups.members[i]];
        }
        float size = PCS_MIN(sum[SIZE], vast);
        float fade = PCS_MIN(2 - 2 * size / vast, 1.0F);
        pcs_floats mean = sum * (fade / (sum[CONTACT] + 0.1F));
        mean[CONTACT] = fade * pcs_rough_log2(1 + 4 * sum[CONTACT] / size);
        mean[SIZE] = pcs_rough_log2(size);
        job->described[surface] = mean;
    }
    return PCSEM_OK;
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    pcsem_context *context = setup->context;
    pcs_arena *arena = &segments->scratch;
    size_t count = segments->view.segment_count;
    surfaces *job = NULL;
    PCS_TRY(pcs_segments_need_summaries(segments));
    PCS_TRY(pcs_segments_need_regions(segments));
    PCS_NEW_ZEROED(context, arena, job, 1);
    job->segments = segments;
    PCS_TRY(pcs_sets_new(context, arena, count, &job->sets));
    PCS_TRY(pcs_parallel(context, count, CHUNK, join_surfaces, job));
    PCS_TRY(pcs_sets_number(context, arena, job->sets, &job->groups));
    PCS_NEW(context, arena, job->described, job->groups.count);
    pcs_mark mark = pcs_arena_mark(arena);
    PCS_TRY(pcs_groups_list(context, arena, count, &job->groups));
    PCS_NEW(context, arena, job->borders, count);
    PCS_TRY(pcs_parallel(context, count, CHUNK, sum_borders, job));
    PCS_TRY(pcs_parallel(context, job->groups.count, CHUNK, describe_surfaces, job));
    pcs_arena_rewind(arena, mark);
    *state = job;
    return PCSEM_OK;
}

static pcsem_status compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    const surfaces *job = batch->state;
    uint8_t lanes[PCS_LANES];
    size_t count = pcs_list_columns(setup, columns, PCS_LANES, lanes);
    for (size_t row = 0; row < batch->count; row++) {
        const float *described = (const float *)&job->described[job->groups.of[batch->first + row]];
        for (size_t i = 0; i < count; i++) {
            batch->out[row * batch->stride + i] = described[lanes[i]];
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_surface_feature = {.size = sizeof(pcsem_feature),
                                           .name = "surface",
                                           .version = 1,
                                           .width = width,
                                           .column = column,
                                           .reach = reach,
                                           .prepare = prepare,
                                           .compute = compute};
