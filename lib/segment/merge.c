/* Segments by merging. In each round, every region joins the neighbour of least cost
 *
 *     n_i n_j / (n_i + n_j) * |f_i - f_j|^2 / contact
 *
 * if that is under a threshold, or if the region is tiny; n counts voxels and f is the descriptor.
 * Every choice is local, so threads and tiles agree. Higher thresholds give parents. */
#include "segment/regions.h"
#include "segment/segmenters.h"

#include "base/sets.h"
#include "base/threads.h"

#include <math.h>

enum {
    CHUNK = 512,
    MOST_ROUNDS = 8
};

typedef struct merge_rule {
    float threshold;
    float tiny; /* Regions of fewer voxels always join. */
    int rounds;
} merge_rule;

static const merge_rule ancestor_rules[2] = {{2, 6, 2}, {20, 20, 2}};

typedef struct join_job {
    const pcs_regions *regions;
    merge_rule rule;
    pcs_sets sets;
} join_job;

PCS_INLINE uint32_t best_voxel(const pcs_regions *regions, uint32_t voxel, merge_rule rule) {
    const pcs_lists *lists = &regions->pyramid->levels[0].neighbours;
    const uint32_t *others = pcs_lists_get(lists, voxel);
    uint64_t best = (uint64_t)(UINT32_MAX - 1) << 32 | voxel;
    for (size_t i = 0; i < lists->of[voxel].count; i++) {
        /* Taking one off sends the voxel itself, at distance zero, to the back. */
        uint32_t distance = pcs_descriptor_distance(&regions->descriptors[voxel],
                                                    &regions->descriptors[others[i]]) -
                            1;
        uint64_t candidate = (uint64_t)distance << 32 | others[i];
        best = PCS_MIN(best, candidate);
    }
    /* Two single voxels with one contact cost a quarter of their distance. */
    float cost = (float)(best >> 32) / (4 * PCS_DESCRIPTOR_UNIT * PCS_DESCRIPTOR_UNIT);
    return rule.tiny > 1 || cost < rule.threshold ? (uint32_t)best : voxel;
}

PCS_INLINE uint32_t best_region(const pcs_regions *regions, uint32_t region, merge_rule rule) {
    const uint32_t *links = pcs_lists_get(&regions->links, region);
    float size = regions->sizes[region];
    float least =
        size < rule.tiny ? INFINITY : rule.threshold * PCS_DESCRIPTOR_UNIT * PCS_DESCRIPTOR_UNIT;
    uint32_t best = region;
    for (size_t i = 0; i < regions->links.of[region].count; i += 2) {
        uint32_t other = links[i];
        float distance = (float)pcs_descriptor_distance(&regions->descriptors[region],
                                                        &regions->descriptors[other]);
        float other_size = regions->sizes[other];
        float cost =
            size * other_size * distance / ((size + other_size) * (float)(links[i + 1] + 1));
        best = cost < least ? other : best;
        least = PCS_MIN(cost, least);
    }
    return best;
}

PCS_VECTORISED static pcsem_status join_best(void *argument, pcs_span span) {
    const join_job *job = argument;
    const pcs_regions *regions = job->regions;
    uint32_t best[CHUNK];
    size_t count = span.end - span.begin;
    for (size_t i = 0; i < count; i++) {
        uint32_t region = (uint32_t)(span.begin + i);
        best[i] = regions->pyramid ? best_voxel(regions, region, job->rule)
                                   : best_region(regions, region, job->rule);
    }
    for (size_t i = 0; i < count; i++) {
        pcs_sets_join(job->sets, (uint32_t)(span.begin + i), best[i]);
    }
    return PCSEM_OK;
}

/* Groups are numbered in the order of their first members. */
static pcsem_status choose_groups(pcsem_context *context, pcs_arena *scratch,
                                  const pcs_regions *regions, merge_rule rule, pcs_groups *groups) {
    join_job job = {.regions = regions, .rule = rule};
    PCS_TRY(pcs_sets_new(context, scratch, regions->count, &job.sets));
    PCS_TRY(pcs_parallel(context, regions->count, CHUNK, join_best, &job));
    PCS_TRY(pcs_sets_number(context, scratch, job.sets, groups));
    return pcs_groups_list(context, scratch, regions->count, groups);
}

/* Sets of[i] to the region of `out` that region i ends in. `out` is in `arena`. */
static pcsem_status merge(pcsem_segments *segments, pcs_arena *arena, const pcs_regions *start,
                          merge_rule rule, uint32_t *of, pcs_regions *out) {
    pcsem_context *context = segments->context;
    pcs_arena *scratch = &segments->scratch;
    pcs_regions between[MOST_ROUNDS];
    pcs_groups groups[MOST_ROUNDS] = {0};
    const pcs_regions *from = start;
    *out = (pcs_regions){0};
    for (int round = 0; round < rule.rounds; round++) {
        bool last = round + 1 == rule.rounds;
        pcs_regions *to = last ? out : &between[round];
        PCS_TRY(choose_groups(context, scratch, from, rule, &groups[round]));
        PCS_TRY(
            pcs_regions_group(context, last ? arena : scratch, scratch, from, &groups[round], to));
        from = to;
    }
    for (int round = rule.rounds - 1; round >= 0; round--) {
        size_t count = round > 0 ? groups[round - 1].count : start->count;
        uint32_t *final = round > 0 ? groups[round].of : of;
        const uint32_t *next = round + 1 < rule.rounds ? groups[round + 1].of : NULL;
        for (size_t i = 0; i < count; i++) {
            final[i] = next ? next[groups[round].of[i]] : groups[round].of[i];
        }
    }
    return PCSEM_OK;
}

static pcsem_status segment(const pcsem_setup *setup, pcsem_segments *segments,
                            uint32_t *voxel_segment) {
    const double *parameters = setup->parameters;
    if (parameters[2] < 1 || parameters[2] > MOST_ROUNDS) {
        return PCS_FAIL(setup->context, PCSEM_ERROR_ARGUMENT, "merge takes 1 to %d rounds, not %g",
                        MOST_ROUNDS, parameters[2]);
    }
    merge_rule rule = {(float)parameters[0], (float)parameters[1], (int)parameters[2]};
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    pcs_regions voxels;
    PCS_TRY(pcs_regions_of_voxels(segments, &voxels));
    PCS_NEW(setup->context, &segments->arena, segments->regions, 1);
    PCS_TRY(merge(segments, &segments->arena, &voxels, rule, voxel_segment, segments->regions));
    pcs_arena_rewind(&segments->scratch, mark);
    return PCSEM_OK;
}

const pcsem_segmenter pcs_merge_segmenter = {.size = sizeof(pcsem_segmenter),
                                             .name = "merge",
                                             .version = 1,
                                             .parameters = "threshold=0.06:tiny=3:rounds=3",
                                             .segment = segment};

pcsem_status pcs_segments_need_ancestors(pcsem_segments *segments) {
    if (segments->ancestors[0]) {
        return PCSEM_OK;
    }
    PCS_TRY(pcs_segments_need_regions(segments));
    pcs_arena *scratch = &segments->scratch;
    pcs_mark mark = pcs_arena_mark(scratch);
    size_t count = segments->view.segment_count;
    pcs_regions parents;
    pcs_regions grandparents;
    uint32_t *of = NULL;
    uint32_t *parent_of = NULL;
    PCS_NEW(segments->context, &segments->arena, of, 2 * count);
    PCS_NEW(segments->context, scratch, parent_of, count);
    PCS_TRY(merge(segments, scratch, segments->regions, ancestor_rules[0], of, &parents));
    PCS_TRY(merge(segments, scratch, &parents, ancestor_rules[1], parent_of, &grandparents));
    for (size_t i = 0; i < count; i++) {
        of[count + i] = parent_of[of[i]];
    }
    segments->ancestors[0] = of;
    segments->ancestors[1] = of + count;
    segments->ancestor_counts[0] = parents.count;
    segments->ancestor_counts[1] = grandparents.count;
    pcs_arena_rewind(scratch, mark);
    return PCSEM_OK;
}
