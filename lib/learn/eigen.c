/* LAPACKE is loaded here and not at start-up: OpenBLAS starts threads that spin for a tenth of a
 * second, and only the training of an RBF map needs it. It is never unloaded under those threads.
 */
#include "learn/eigen.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <string.h>

typedef __typeof__(LAPACKE_dsyevd_work) solver;

static pcsem_status load_solver(pcsem_context *context, solver **solve) {
    void *library = dlopen(PCS_LAPACKE_LIBRARY, RTLD_NOW | RTLD_NODELETE);
    void *symbol = library ? dlsym(library, "LAPACKE_dsyevd_work") : NULL;
    if (library) {
        dlclose(library);
    }
    if (!symbol) {
        return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                        "training an RBF map needs %s: install LAPACKE and OpenBLAS",
                        PCS_LAPACKE_LIBRARY);
    }
    memcpy((void *)solve, (const void *)&symbol, sizeof symbol);
    return PCSEM_OK;
}

pcsem_status pcs_eigen_symmetric(pcsem_context *context, pcs_arena *scratch, double *matrix,
                                 size_t order, double *values) {
    /* The sizes that dsyevd documents. */
    size_t work_count = 1 + 6 * order + 2 * order * order;
    size_t index_count = 3 + 5 * order;
    double *work = NULL;
    lapack_int *indices = NULL;
    PCS_NEW(context, scratch, work, work_count);
    PCS_NEW(context, scratch, indices, index_count);
    solver *solve = NULL;
    PCS_TRY(load_solver(context, &solve));
    lapack_int code =
        solve(LAPACK_COL_MAJOR, 'V', 'L', (lapack_int)order, matrix, (lapack_int)order, values,
              work, (lapack_int)work_count, indices, (lapack_int)index_count);
    if (code != 0) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "the kernel's eigendecomposition failed with LAPACK code %d", (int)code);
    }
    return PCSEM_OK;
}
