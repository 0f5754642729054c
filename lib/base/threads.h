/* The context's thread pool. Work is cut into chunks whose bounds do not depend on the thread
 * count, so a result that is combined in chunk order is the same on any number of threads. */
#ifndef PCS_BASE_THREADS_H
#define PCS_BASE_THREADS_H

#include "base/context.h"

typedef struct pcs_span {
    size_t begin;
    size_t end;
    size_t chunk;
    size_t worker; /* Below pcsem_context_threads(); picks per-thread scratch memory. */
} pcs_span;

typedef pcsem_status (*pcs_task)(void *job, pcs_span span);

/* Runs `task` over [0, count). Stops at a failure or a cancel, and returns the status of the first
 * chunk that failed. A call from inside a task runs on that thread alone, as worker 0. */
pcsem_status pcs_parallel(pcsem_context *context, size_t count, size_t chunk_size, pcs_task task,
                          void *job);

static inline size_t pcs_chunks(size_t count, size_t chunk_size) {
    return (count + chunk_size - 1) / chunk_size;
}

/* Starts a thread that takes no signals, since those belong to the host's threads. */
bool pcs_start_thread(pthread_t *thread, void *(*run)(void *argument), void *argument);

size_t pcs_available_cores(void);
pcsem_status pcs_pool_start(pcsem_context *context);
void pcs_pool_stop(pcsem_context *context);
bool pcs_on_pool_thread(const pcsem_context *context);

#endif
