#include "base/workspaces.h"

typedef struct roomy_loop {
    pcs_roomy_task task;
    void *job;
    pcs_arena *workspaces;
} roomy_loop;

static pcsem_status run_chunk(void *data, pcs_span span) {
    const roomy_loop *loop = data;
    pcs_arena_reset(&loop->workspaces[span.worker]);
    return loop->task(loop->job, span, &loop->workspaces[span.worker]);
}

pcsem_status pcs_parallel_with_room(pcsem_context *context, pcs_arena *scratch, size_t count,
                                    size_t chunk_size, pcs_roomy_task task, void *job) {
    size_t threads = pcsem_context_threads(context);
    pcs_mark mark = pcs_arena_mark(scratch);
    roomy_loop loop = {.task = task, .job = job};
    PCS_NEW(context, scratch, loop.workspaces, threads);
    for (size_t thread = 0; thread < threads; thread++) {
        loop.workspaces[thread] = pcs_arena_new(context);
    }
    pcsem_status status = pcs_parallel(context, count, chunk_size, run_chunk, &loop);
    for (size_t thread = 0; thread < threads; thread++) {
        pcs_arena_release(&loop.workspaces[thread]);
    }
    pcs_arena_rewind(scratch, mark);
    return status;
}
