/* The built-in solvers give each node of a field exactly one label. This puts a problem of any rule
 * into that form, and takes the answer back. */
#ifndef PCS_INFER_RULES_H
#define PCS_INFER_RULES_H

#include "infer/trws.h"

typedef struct pcs_method {
    /* Leaves choices, and each part's energy and bound, in the field. */
    pcsem_status (*solve)(pcs_field *field, pcs_arena *arena, pcs_effort effort);
    bool gives_beliefs;
    bool binary_only; /* Such a method gives no label to a node whose shares are halves. */
    /* Optional: takes PCSEM_RULE_ANY_NUMBER as it is. */
    pcsem_status (*solve_any_number)(pcsem_context *context, pcs_arena *arena,
                                     const pcsem_mrf *problem, double deadline,
                                     pcsem_mrf_result *result);
} pcs_method;

pcsem_status pcs_solve_as_field(pcsem_context *context, pcs_arena *arena, pcs_method method,
                                const pcsem_mrf *problem, const pcsem_mrf_options *options,
                                pcsem_mrf_result *result);

#endif
