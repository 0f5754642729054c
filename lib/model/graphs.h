/* Checking a caller's graphs. */
#ifndef PCS_MODEL_GRAPHS_H
#define PCS_MODEL_GRAPHS_H

#include "base/context.h"

#include <pcsem/graph.h>

/* Copies the structs, which may be of an older size, and checks all that they point to. With a
 * `class_count` of 0, labels, weights and groups are not looked at. */
pcsem_status pcs_graphs_accept(pcsem_context *context, pcs_arena *arena, const pcsem_graph *given,
                               size_t count, size_t class_count, pcsem_graph **out);

#endif
