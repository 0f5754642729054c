/* The nearest-neighbour graph: an edge joins two segments if either's medoid is among the five
 * nearest to the other's. */
#include "segment/search.h"

#include "base/sort.h"
#include "base/threads.h"

#include <math.h>

enum {
    NEIGHBOURS = 5
};

typedef struct nearest_job {
    const pcs_medoids *medoids;
    size_t each;     /* Neighbours that every segment has. */
    uint64_t *pairs; /* The lower segment, then the higher. */
} nearest_job;

static pcsem_status find_nearest(void *data, pcs_span span) {
    const nearest_job *job = data;
    const pcs_tree *tree = &job->medoids->tree;
    for (size_t point = span.begin; point < span.end; point++) {
        uint32_t found[NEIGHBOURS + 1];
        float squares[NEIGHBOURS + 1];
        size_t count = pcs_tree_nearest(tree, pcs_tree_point(tree, point), INFINITY, job->each + 1,
                                        found, squares);
        uint64_t self = job->medoids->owners[point];
        size_t kept = 0;
        for (size_t i = 0; i < count && kept < job->each; i++) {
            uint64_t other = job->medoids->owners[found[i]];
            if (other != self) {
                job->pairs[point * job->each + kept++] =
                    PCS_MIN(self, other) << 32 | PCS_MAX(self, other);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_connect_nearest(pcsem_segments *segments) {
    pcsem_context *context = segments->context;
    size_t count = segments->view.segment_count;
    nearest_job job = {.each = PCS_MIN(PCS_MAX(count, 1) - 1, (size_t)NEIGHBOURS)};
    size_t pair_count = count * job.each;
    uint32_t *edges = NULL;
    PCS_TRY(pcs_need_medoids(segments, &job.medoids));
    PCS_NEW_ZEROED(context, &segments->arena, edges, 2 * pair_count);
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    PCS_NEW(context, &segments->scratch, job.pairs, pair_count);
    PCS_TRY(pcs_parallel(context, count, 512, find_nearest, &job));
    /* Nothing needs carrying, so the sort shuffles the zeros in `edges`. */
    PCS_TRY(pcs_sort(context, &segments->scratch, job.pairs, edges, pair_count));
    size_t edge_count = 0;
    for (size_t i = 0; i < pair_count; i++) {
        if (i == 0 || job.pairs[i] != job.pairs[i - 1]) {
            edges[2 * edge_count] = (uint32_t)(job.pairs[i] >> 32);
            edges[2 * edge_count + 1] = (uint32_t)job.pairs[i];
            edge_count++;
        }
    }
    pcs_arena_rewind(&segments->scratch, mark);
    segments->view.edges = edges;
    segments->view.edge_count = edge_count;
    return PCSEM_OK;
}
