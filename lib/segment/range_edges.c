/* Edges by context range: segments s and t are joined, both ways, if
 *
 *     min over voxels u of s and v of t of |u - v|  <=  range.
 *
 * The larger of two segments finds the pair. The smaller one's medoid then lies in the larger one's
 * box, widened by the range and by that box's longest side. */
#include "segment/search.h"

#include "base/threads.h"

#include <math.h>
#include <string.h>

enum {
    MAX_PAIRS = 25000000
};

typedef struct range_job {
    pcsem_context *context;
    const pcs_medoids *medoids;
    const pcs_tree *trees;
    const bool *chosen;
    float range;
    size_t chunk_count;
    pcs_buffer *found; /* The pcs_close_pairs of each chunk. */
    atomic_size_t pair_count;
} range_job;

static float longest_side(const pcs_tree *tree) {
    pcs_vec sides = tree->nodes->box.high - tree->nodes->box.low;
    return PCS_MAX(sides[0], PCS_MAX(sides[1], sides[2]));
}

static void pair_with_smaller(const range_job *job, uint32_t segment, pcs_buffer *found) {
    const pcs_tree *own = &job->trees[segment];
    float side = longest_side(own);
    pcs_box box = pcs_box_widen(own->nodes->box, 1.001F * (side + job->range));
    uint32_t cursor = 0;
    for (pcs_run run; pcs_tree_next(&job->medoids->tree, box, &cursor, &run);) {
        for (size_t i = run.first; i < run.first + run.count; i++) {
            uint32_t other = job->medoids->owners[i];
            float other_side = longest_side(&job->trees[other]);
            bool smaller = other_side < side || (other_side == side && other < segment);
            if (!smaller || (job->chosen && !job->chosen[other])) {
                continue;
            }
            pcs_close_pair pair = {{segment, other},
                                   pcs_tree_gap(own, &job->trees[other], job->range)};
            if (isfinite(pair.gap)) {
                pcs_buffer_append(found, &pair, sizeof pair);
            }
        }
    }
}

static pcsem_status find_pairs(void *data, pcs_span span) {
    range_job *job = data;
    pcs_buffer *found = &job->found[span.chunk];
    for (size_t segment = span.begin; segment < span.end; segment++) {
        if (!job->chosen || job->chosen[segment]) {
            pair_with_smaller(job, (uint32_t)segment, found);
        }
    }
    if (found->failed) {
        return PCS_OUT_OF_MEMORY(job->context);
    }
    size_t count = found->size / sizeof(pcs_close_pair);
    if (atomic_fetch_add(&job->pair_count, count) + count > MAX_PAIRS) {
        return PCS_FAIL(job->context, PCSEM_ERROR_LIMIT,
                        "a range of %g m joins more than %d pairs of segments; "
                        "use a shorter one",
                        (double)job->range, MAX_PAIRS);
    }
    return PCSEM_OK;
}

static pcsem_status gather_pairs(range_job *job, pcs_arena *arena, pcs_close_pair **pairs) {
    PCS_NEW(job->context, arena, *pairs, atomic_load(&job->pair_count));
    uint8_t *next = (uint8_t *)*pairs;
    for (size_t chunk = 0; chunk < job->chunk_count; chunk++) {
        if (job->found[chunk].size > 0) {
            memcpy(next, job->found[chunk].data, job->found[chunk].size);
            next += job->found[chunk].size;
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_find_close_pairs(pcsem_segments *segments, const bool *chosen, double range,
                                  pcs_close_pair **pairs, size_t *pair_count) {
    const size_t chunk_size = 16;
    size_t count = segments->view.segment_count;
    range_job job = {.context = segments->context,
                     .chosen = chosen,
                     .range = (float)PCS_MIN(range, 1e9),
                     .chunk_count = pcs_chunks(count, chunk_size)};
    PCS_TRY(pcs_need_medoids(segments, &job.medoids));
    PCS_TRY(pcs_need_segment_trees(segments, &job.trees));
    PCS_NEW(job.context, &segments->scratch, job.found, job.chunk_count);
    for (size_t chunk = 0; chunk < job.chunk_count; chunk++) {
        job.found[chunk] = pcs_buffer_new(job.context);
    }
    pcsem_status status = pcs_parallel(job.context, count, chunk_size, find_pairs, &job);
    if (status == PCSEM_OK) {
        status = gather_pairs(&job, &segments->scratch, pairs);
    }
    for (size_t chunk = 0; chunk < job.chunk_count; chunk++) {
        pcs_buffer_release(&job.found[chunk]);
    }
    *pair_count = atomic_load(&job.pair_count);
    return status;
}

pcsem_status pcs_connect_in_range(pcsem_segments *segments, double context_range) {
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    pcs_close_pair *pairs = NULL;
    size_t count = 0;
    uint32_t *edges = NULL;
    PCS_TRY(pcs_find_close_pairs(segments, NULL, context_range, &pairs, &count));
    PCS_NEW(segments->context, &segments->arena, edges, 4 * count);
    PCS_NEW(segments->context, &segments->arena, segments->gaps, 2 * count);
    for (size_t edge = 0; edge < 2 * count; edge++) {
        const pcs_close_pair *pair = &pairs[edge / 2];
        edges[2 * edge] = pair->ends[edge % 2];
        edges[2 * edge + 1] = pair->ends[1 - edge % 2];
        segments->gaps[edge] = pair->gap;
    }
    segments->view.edges = edges;
    segments->view.edge_count = 2 * count;
    pcs_arena_rewind(&segments->scratch, mark);
    return PCSEM_OK;
}
