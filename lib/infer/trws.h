#ifndef PCS_INFER_TRWS_H
#define PCS_INFER_TRWS_H

#include "infer/field.h"

/* When message passing stops. */
typedef struct pcs_effort {
    size_t max_iterations;
    double tolerance;
    double deadline;
    double patience; /* If set: once closing the gap would take more iterations, at this rate. */
} pcs_effort;

/* The default, which aims at the relaxation's bound. */
static inline pcs_effort pcs_full_effort(double deadline) {
    return (pcs_effort){
        .max_iterations = 1000, .tolerance = PCS_PRECISION / 4, .deadline = deadline};
}

/* Improves a part's labelling and bound, and stops early if the bound reaches `enough`. */
pcsem_status pcs_trws_part(const pcs_field *field, pcs_part *part, pcs_effort effort,
                           double enough);

/* Every part, on all threads. */
pcsem_status pcs_trws(pcs_field *field, pcs_arena *arena, pcs_effort effort);

#endif
