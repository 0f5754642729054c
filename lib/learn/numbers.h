/* Small numerical kernels that the learners share. */
#ifndef PCS_LEARN_NUMBERS_H
#define PCS_LEARN_NUMBERS_H

#include "base/compiler.h"

#include <stddef.h>

/* `count` rounded up to whole vectors. */
static inline size_t pcs_padded(size_t count) {
    return (count + PCS_LANES - 1) / PCS_LANES * PCS_LANES;
}

/* A matrix whose element (r, c) is values[r * row_step + c * column_step]. */
typedef struct pcs_matrix {
    const float *values;
    size_t rows;
    size_t columns;
    size_t row_step;
    size_t column_step;
} pcs_matrix;

static inline pcs_matrix pcs_matrix_rows(const float *values, size_t rows, size_t columns,
                                         size_t stride) {
    return (pcs_matrix){values, rows, columns, stride, 1};
}

static inline pcs_matrix pcs_matrix_transposed(pcs_matrix matrix) {
    return (pcs_matrix){matrix.values, matrix.columns, matrix.rows, matrix.column_step,
                        matrix.row_step};
}

/* out = left * right. Rows of `right` and `out` are `width` long, a whole number of vectors. Unlike
 * BLAS it gives the same bits on every machine, and needs nothing loaded. */
void pcs_multiply(pcs_matrix left, const float *right, size_t width, float *out);

double pcs_inner_product(const float *left, const float *right, size_t count);

void pcs_scale(float *values, float scale, size_t count);

/* out += scale * in. */
void pcs_add_scaled(float *out, const float *in, float scale, size_t count);

/* Replaces each value, at most 0, with its exponential, to 3e-7. */
void pcs_exponentials(float *values, size_t count);

/* Turns rows of `used` scores, pcs_padded(used) apart, into probabilities, and padding into 0. */
void pcs_softmax(float *rows, size_t count, size_t used);

/* The first index of the greatest value. */
size_t pcs_argmax(const float *values, size_t count);

/* The value that sorting would put at `rank`. Reorders the values. */
float pcs_select(float *values, size_t count, size_t rank);

#endif
