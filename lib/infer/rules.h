/* The built-in solvers give each node of a field exactly one label. This puts a problem of any rule
 * into that form, and takes the answer back. */
#ifndef PCS_INFER_RULES_H
#define PCS_INFER_RULES_H

#include "infer/trws.h"

typedef struct pcs_method {
    /* Leaves choices, and each part's energy and bound, in the field. */
    pcsem_status (*solve)(pcs_field *field, pcs_arena *arena, pcs_effort effort);
    bool gives_beliefs;
    bool leaves_undecided; /* A node whose shares are halves gets no label. */
} pcs_method;

pcsem_status pcs_solve_as_field(pcsem_context *context, pcs_arena *arena, pcs_method method,
                                const pcsem_mrf *problem, const pcsem_mrf_options *options,
                                pcsem_mrf_result *result);

#endif
