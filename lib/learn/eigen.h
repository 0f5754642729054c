/* Symmetric eigendecomposition by LAPACKE, on OpenBLAS. */
#ifndef PCS_LEARN_EIGEN_H
#define PCS_LEARN_EIGEN_H

#include "base/context.h"

/* Replaces the matrix with its eigenvectors, one a row, in the ascending order of `values`. */
pcsem_status pcs_eigen_symmetric(pcsem_context *context, pcs_arena *scratch, double *matrix,
                                 size_t order, double *values);

#endif
