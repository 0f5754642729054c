/* The roof dual of a quadratic function of binary variables. */
#ifndef PCS_INFER_ROOF_H
#define PCS_INFER_ROOF_H

#include "base/context.h"

/* The products of a run of variables (rows) with another run (columns), row-major. A cell stands
 * for one y_row y_column + zero (1 - y_row) (1 - y_column) where `repels` is above zero, and for
 * one y_row (1 - y_column) + zero (1 - y_row) y_column elsewhere. Neither weight is negative. */
typedef struct pcs_products {
    uint32_t row_run;
    uint32_t column_run;
    float *repels;
    float *one;
    float *zero;
} pcs_products;

/* Linear terms, and products between different runs of variables, each pair of runs at most once.
 */
typedef struct pcs_quadratic {
    uint32_t run_count;
    const uint32_t *run_starts; /* run_count + 1 */
    float *slopes;              /* The cost of 1 over that of 0, for each variable. */
    size_t block_count;
    const pcs_products *blocks;
} pcs_quadratic;

/* Gives each variable 0, 1 or 0.5, and adds to `bound` the relaxation's value above that of
 * min(slope, 0) summed. Uses up the slopes and weights. If the deadline passes, all values are 0.5
 * and `timed_out` is set. */
pcsem_status pcs_roof_dual(pcsem_context *context, pcs_arena *arena, const pcs_quadratic *function,
                           double deadline, float *values, double *bound, bool *timed_out);

#endif
