/* The 1-slack cutting-plane solver, which minimises |w|^2 / 2 + C risk(w) for a convex risk that is
 * never negative and is known only through an oracle. */
#ifndef PCS_LEARN_SVM_H
#define PCS_LEARN_SVM_H

#include "base/context.h"

/* Finds a plane with risk(v) >= offset - slope . v for all v, as tight as it can at `weights`. */
typedef pcsem_status (*pcs_plane_finder)(void *user, const float *weights, float *slope,
                                         double *offset);

typedef struct pcs_svm pcs_svm;

typedef struct pcs_svm_result {
    const float *weights; /* Valid until the next solve. */
    double objective;
    double gap; /* The objective minus the dual's, as a share of the objective. */
    size_t iterations;
} pcs_svm_result;

pcsem_status pcs_svm_new(pcsem_context *context, pcs_arena *arena, size_t dimension,
                         pcs_plane_finder find_plane, void *user, pcs_svm **out);

/* Planes do not depend on C, so each call goes on from the last. */
pcsem_status pcs_svm_solve(pcs_svm *svm, double c, double tolerance, size_t most_iterations,
                           pcs_svm_result *result);

#endif
