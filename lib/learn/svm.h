/* Solvers that minimise |w|^2 / 2 + C risk(w), for a convex risk that is a sum over blocks, none of
 * them ever negative, and is known only through an oracle. */
#ifndef PCS_LEARN_SVM_H
#define PCS_LEARN_SVM_H

#include "base/context.h"

#define PCS_ALL_BLOCKS SIZE_MAX

typedef struct pcs_risk {
    size_t dimension;
    size_t block_count;
    /* Finds a plane, offset - slope . v, that lies under the risk of one block or of all, and is as
     * high as it can be at `weights`. */
    pcsem_status (*find_plane)(void *user, size_t block, const float *weights, float *slope,
                               double *offset);
    void *user;
} pcs_risk;

typedef struct pcs_svm_result {
    const float *weights; /* Valid until the next solve. */
    double objective;
    double gap;        /* The objective minus the dual's, as a share of the objective. */
    size_t iterations; /* Passes of the oracle over all blocks. */
} pcs_svm_result;

typedef struct pcs_svm_solver {
    pcsem_status (*start)(pcsem_context *context, pcs_arena *arena, const pcs_risk *risk,
                          void **state);
    /* Goes on from the last call, whose C was no greater. */
    pcsem_status (*solve)(void *state, double c, double tolerance, size_t most_iterations,
                          pcs_svm_result *result);
    size_t usual_iterations;
} pcs_svm_solver;

extern const pcs_svm_solver pcs_cutting_planes;
extern const pcs_svm_solver pcs_frank_wolfe;

#endif
