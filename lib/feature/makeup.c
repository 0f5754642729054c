/* "makeup": the shares of a segment's voxels that lie on flat faces, poles, wires or foliage, and
 * the same for the object that it is part of.
 *
 * The object's shares come by diffusion: at each hop a segment takes the mean of its neighbours',
 * weighted by contact. Nothing passes between the ground and what stands on it. */
#include "feature/families.h"

#include "base/threads.h"
#include "segment/regions.h"

#include <string.h>

enum {
    CHUNK = 128,
    REACH_IN_VOXELS = 48
};

static const double hops = 8;

/* The later lanes are other families' columns too, so only the object's are given. */
enum {
    OWN_LANES = 11
};

static const pcs_optional_column columns[PCS_LANES] = {{"fine_level", 0},
                                                       {"fine_upright", 0},
                                                       {"fine_sloped", 0},
                                                       {"lonely", 0},
                                                       {"level", 0},
                                                       {"upright", 0},
                                                       {"sloped", 0},
                                                       {"smooth", 0},
                                                       {"pole", 0},
                                                       {"wire", 0},
                                                       {"bushy", 0},
                                                       {"thickness", 0},
                                                       {"height", 0},
                                                       {"roughness", 0},
                                                       {"intensity", PCSEM_CHANNEL_INTENSITY},
                                                       {"not_last_return", PCSEM_CHANNEL_RETURNS}};

typedef struct makeup {
    const pcsem_segments *segments;
    pcs_floats *own;
    const pcs_floats *spread; /* After the hops so far. */
    pcs_floats *next;
    uint8_t *grounded;
} makeup;

static size_t width(const pcsem_setup *setup) {
    uint8_t used[PCS_LANES];
    return OWN_LANES + pcs_list_columns(setup, columns, PCS_LANES, used);
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    bool own = index < OWN_LANES;
    pcs_name_column(setup, columns, own ? "makeup" : "object", own ? index : index - OWN_LANES,
                    out);
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * REACH_IN_VOXELS;
}

typedef int32_t flags __attribute__((vector_size(16)));

/* Each lane's share where its flag is set. */
PCS_INLINE pcs_vec where(flags set, pcs_vec shares) {
    return (pcs_vec)(set & (flags)shares);
}

/* Level, upright and sloped. */
PCS_INLINE flags slope_kind(float normal_z) {
    pcs_vec all = {normal_z, normal_z, normal_z, normal_z};
    return (all > (pcs_vec){0.95F, -1, 0.25F, -1}) & (all <= (pcs_vec){2, 0.25F, 0.95F, 2});
}

PCS_INLINE void count_voxel(const float *fine, const float *wide, pcs_vec sums[3]) {
    float steady = fine[PCS_OCCUPIED] >= 5 ? 1 : 0;
    float fine_flat = steady * PCS_MAX(1 - 10 * fine[PCS_THICKNESS], 0.0F);
    float flat = PCS_MAX(1 - 12 * wide[PCS_THICKNESS], 0.0F);
    float smooth = PCS_MAX(1 - 25 * wide[PCS_THICKNESS], 0.0F);
    sums[0] += where(slope_kind(fine[PCS_NORMAL_Z]),
                     (pcs_vec){fine_flat, fine_flat, fine_flat, 1 - steady});
    sums[1] += where(slope_kind(wide[PCS_NORMAL_Z]), (pcs_vec){flat, flat, flat, smooth});
    pcs_vec form = {wide[PCS_LINEARITY], wide[PCS_LINEARITY], wide[PCS_SCATTER], 1};
    pcs_vec tilt = {wide[PCS_TANGENT_Z], -wide[PCS_TANGENT_Z], 1, 1};
    sums[2] += where((form > (pcs_vec){0.6F, 0.6F, 0.45F, 0}) & (tilt > (pcs_vec){0.8F, -0.3F}),
                     (pcs_vec){1, 1, 1, fine[PCS_THICKNESS]});
}

PCS_VECTORISED static pcsem_status count_kinds(void *argument, pcs_span span) {
    const makeup *job = argument;
    const pcsem_segments *segments = job->segments;
    const pcsem_segments_view view = segments->view;
    const pcs_level *levels = segments->pyramid->levels;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        pcs_vec sums[3] = {{0}};
        for (size_t i = view.first_member[segment]; i < view.first_member[segment + 1]; i++) {
            uint32_t voxel = view.members[i];
            uint32_t ahead = pcs_member_ahead(&view, i);
            __builtin_prefetch(&levels[0].shapes[ahead]);
            __builtin_prefetch(&levels[1].shapes[levels[0].parent[ahead]]);
            count_voxel((const float *)&levels[0].shapes[voxel],
                        (const float *)&levels[1].shapes[levels[0].parent[voxel]], sums);
        }
        const float *mean = (const float *)&segments->summaries[segment];
        float height = pcs_voxels_over_terrain(segments, segment);
        pcs_vec *own = (pcs_vec *)&job->own[segment];
        for (size_t i = 0; i < PCS_COUNT(sums); i++) {
            own[i] = sums[i] / segments->solids[segment].moments.sum[3];
        }
        own[3] = (pcs_vec){pcs_squash(height), pcs_roughness(segments->grain[segment]),
                           mean[PCS_MEAN_INTENSITY], mean[PCS_MEAN_NOT_LAST]};
        job->grounded[segment] = height < PCS_GROUND_IN_VOXELS;
    }
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status diffuse_makeup(void *argument, pcs_span span) {
    const makeup job = *(const makeup *)argument;
    const pcs_lists *lists = &job.segments->regions->links;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        const uint32_t *links = pcs_lists_get(lists, segment);
        pcs_floats sum = job.spread[segment];
        uint32_t total = 1;
        for (size_t i = 0; i < lists->of[segment].count; i += 2) {
            uint32_t weight =
                (links[i + 1] + 1) * (job.grounded[links[i]] == job.grounded[segment]);
            sum += (float)weight * job.spread[links[i]];
            total += weight;
        }
        job.next[segment] = sum * (1 / (float)total);
    }
    return PCSEM_OK;
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    pcsem_context *context = setup->context;
    pcs_arena *arena = &segments->scratch;
    size_t count = segments->view.segment_count;
    makeup *job = NULL;
    pcs_floats *turns[2] = {NULL};
    PCS_TRY(pcs_segments_need_summaries(segments));
    PCS_TRY(pcs_segments_need_grain(segments));
    PCS_TRY(pcs_segments_need_regions(segments));
    PCS_NEW_ZEROED(context, arena, job, 1);
    PCS_NEW(context, arena, job->own, count);
    PCS_NEW(context, arena, turns[0], count);
    pcs_mark mark = pcs_arena_mark(arena);
    PCS_NEW(context, arena, turns[1], count);
    PCS_NEW(context, arena, job->grounded, count);
    job->segments = segments;
    PCS_TRY(pcs_parallel(context, count, CHUNK, count_kinds, job));
    job->spread = job->own;
    for (size_t left = (size_t)hops; left-- > 0; job->spread = job->next) {
        job->next = turns[left % 2];
        PCS_TRY(pcs_parallel(context, count, CHUNK, diffuse_makeup, job));
    }
    pcs_arena_rewind(arena, mark);
    *state = job;
    return PCSEM_OK;
}

static pcsem_status compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    const makeup *job = batch->state;
    uint8_t lanes[PCS_LANES];
    size_t count = pcs_list_columns(setup, columns, PCS_LANES, lanes);
    for (size_t row = 0; row < batch->count; row++) {
        const float *object = (const float *)&job->spread[batch->first + row];
        float *out = batch->out + row * batch->stride;
        memcpy(out, &job->own[batch->first + row], OWN_LANES * sizeof *out);
        for (size_t i = 0; i < count; i++) {
            out[OWN_LANES + i] = object[lanes[i]];
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_makeup_feature = {.size = sizeof(pcsem_feature),
                                          .name = "makeup",
                                          .version = 1,
                                          .width = width,
                                          .column = column,
                                          .reach = reach,
                                          .prepare = prepare,
                                          .compute = compute};
