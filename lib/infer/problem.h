/* What every back end needs to know of a problem as the caller stated it. */
#ifndef PCS_INFER_PROBLEM_H
#define PCS_INFER_PROBLEM_H

#include "base/context.h"

#include <pcsem/mrf.h>

#include <math.h>

/* Sums of larger costs could overflow a float. */
#define PCS_LARGEST_COST 1e20F

PCS_INLINE bool pcs_is_cost(float cost) {
    return (fabsf(cost) <= PCS_LARGEST_COST) | (cost == INFINITY);
}

bool pcs_are_costs(const float *costs, size_t count);

pcsem_status pcs_check_problem(pcsem_context *context, const pcsem_mrf *problem);

/* The error for an edge whose table holds something that is not a cost. */
pcsem_status pcs_refuse_edge(pcsem_context *context, size_t edge);

/* Lists a node's permitted labels and returns how many there are. `labels` has room for K. */
uint32_t pcs_permitted_labels(const pcsem_mrf *problem, size_t node, uint32_t *labels);

/* The energy of the indicators that are 1. */
pcsem_status pcs_energy(pcsem_context *context, const pcsem_mrf *problem, const float *indicators,
                        double *energy);

/* Estimates min-marginals by changing one node at a time, with the indicators that are 1. */
void pcs_local_marginals(const pcsem_mrf *problem, const float *indicators, float *marginals);

/* The moment, in seconds of a steady clock, at which a time limit runs out; INFINITY for none. */
double pcs_deadline(double time_limit);
double pcs_seconds_left(double deadline);

#endif
