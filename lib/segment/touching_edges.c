/* An edge for each pair of segments whose voxels touch, or are bridged across a sparse place. */
#include "segment/regions.h"

#include "base/threads.h"

enum {
    CHUNK = 256
};

typedef struct touch_job {
    const pcsem_segments *segments;
    size_t *before; /* Per chunk: its edges, then the edges before it. */
    uint32_t *edges;
} touch_job;

/* Contact is mutual, so the lesser index lists it. A bridge may be known to one end only. */
static bool lists_edge(const pcs_lists *links, uint32_t own, uint32_t other, uint32_t contact) {
    if (own < other || contact > 0) {
        return own < other;
    }
    const uint32_t *theirs = pcs_lists_get(links, other);
    for (size_t i = 0; i < links->of[other].count; i += 2) {
        if (theirs[i] == own) {
            return false;
        }
    }
    return true;
}

static pcsem_status list_edges(void *argument, pcs_span span) {
    const touch_job *job = argument;
    const pcsem_segments *segments = job->segments;
    const pcs_lists *links = &segments->regions->links;
    size_t edge = job->before[span.chunk];
    for (uint32_t own = (uint32_t)span.begin; own < span.end; own++) {
        const uint32_t *pairs = pcs_lists_get(links, own);
        for (size_t i = 0; i < links->of[own].count; i += 2) {
            bool listed = lists_edge(links, own, pairs[i], pairs[i + 1]);
            if (listed && job->edges) {
                size_t lower = pcs_is_lower(segments, own, pairs[i]);
                job->edges[2 * edge + 1 - lower] = own;
                job->edges[2 * edge + lower] = pairs[i];
                segments->contacts[edge] = (float)pairs[i + 1];
            }
            edge += listed;
        }
    }
    job->before[span.chunk] = edge;
    return PCSEM_OK;
}

pcsem_status pcs_connect_touching(pcsem_segments *segments) {
    pcsem_context *context = segments->context;
    PCS_TRY(pcs_segments_need_regions(segments));
    size_t count = segments->view.segment_count;
    touch_job job = {.segments = segments};
    PCS_NEW_ZEROED(context, &segments->arena, job.before, pcs_chunks(count, CHUNK));
    PCS_TRY(pcs_parallel(context, count, CHUNK, list_edges, &job));
    size_t total = 0;
    for (size_t chunk = 0; chunk < pcs_chunks(count, CHUNK); chunk++) {
        total += job.before[chunk];
        job.before[chunk] = total - job.before[chunk];
    }
    PCS_NEW(context, &segments->arena, job.edges, 2 * total);
    PCS_NEW(context, &segments->arena, segments->contacts, total);
    segments->view.edges = job.edges;
    segments->view.edge_count = total;
    return pcs_parallel(context, count, CHUNK, list_edges, &job);
}
