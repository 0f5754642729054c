/* Solving out of a caller's arena, with a back end that was looked up once. */
#ifndef PCS_INFER_SOLVE_H
#define PCS_INFER_SOLVE_H

#include "base/context.h"

#include <pcsem/mrf.h>

struct pcsem_mrf_scratch {
    pcs_arena *arena;
};

/* A NULL name is "trws". The context owns the result. */
pcsem_status pcs_find_backend(pcsem_context *context, const char *name, const pcsem_backend **out);

/* pcsem_mrf_solve, but the structs are full-sized (their `size` is not read), options->backend is
 * ignored, and `arena` is rewound before returning. Inside a pcs_parallel task it runs on that
 * thread alone, and gives the same bytes. */
pcsem_status pcs_solve(pcsem_context *context, const pcsem_backend *backend, pcs_arena *arena,
                       const pcsem_mrf *problem, const pcsem_mrf_options *options,
                       pcsem_mrf_result *result);

#endif
