/* A parallel loop whose chunks need memory of a size that is not known beforehand. */
#ifndef PCS_BASE_WORKSPACES_H
#define PCS_BASE_WORKSPACES_H

#include "base/threads.h"

/* `workspace` is the thread's own, and is empty at the start of each chunk. */
typedef pcsem_status (*pcs_roomy_task)(void *job, pcs_span span, pcs_arena *workspace);

/* As pcs_parallel(). `scratch` is left as it was. */
pcsem_status pcs_parallel_with_room(pcsem_context *context, pcs_arena *scratch, size_t count,
                                    size_t chunk_size, pcs_roomy_task task, void *job);

#endif
