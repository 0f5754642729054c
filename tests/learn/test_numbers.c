#include "graphs.h"

#include "learn/numbers.h"

#include <stdlib.h>

START_TEST(products_match_the_definition) {
    pcs_random random = {1};
    float left[9 * 7];
    float right[9 * 32];
    float out[9 * 32];
    for (size_t i = 0; i < PCS_COUNT(right); i++) {
        left[i % PCS_COUNT(left)] = gaussian(&random);
        right[i] = gaussian(&random);
    }
    for (int turned = 0; turned < 2; turned++) {
        pcs_matrix matrix = pcs_matrix_rows(left, 9, 6, 7);
        matrix = turned ? pcs_matrix_transposed(matrix) : matrix;
        pcs_multiply(matrix, right, 32, out);
        for (size_t at = 0; at < matrix.rows * 32; at++) {
            double sum = 0;
            for (size_t c = 0; c < matrix.columns; c++) {
                sum += left[turned ? c * 7 + at / 32 : at / 32 * 7 + c] * right[c * 32 + at % 32];
            }
            ck_assert_double_eq_tol(out[at], sum, 1e-5);
        }
    }
}

START_TEST(exponentials_match_the_c_library) {
    float values[1000];
    for (size_t i = 0; i < PCS_COUNT(values); i++) {
        values[i] = -0.029F * (float)i;
    }
    pcs_exponentials(values, PCS_COUNT(values));
    for (size_t i = 0; i < PCS_COUNT(values); i++) {
        ck_assert_double_eq_tol(values[i] / exp((double)(-0.029F * (float)i)), 1, 4e-7);
    }
}

START_TEST(softmax_ignores_padding_and_large_scores) {
    float row[PCS_LANES] = {1000, 1000 + (float)M_LN2, -1e30F, 5000};
    pcs_softmax(row, 1, 3);
    ck_assert_float_eq_tol(row[0], 1.0F / 3, 1e-4F);
    ck_assert_float_eq_tol(row[1], 2.0F / 3, 1e-4F);
    ck_assert_float_lt(row[2], 1e-12F);
    ck_assert_float_eq(row[3], 0);
}

static int ascending(const void *left, const void *right) {
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

START_TEST(selection_matches_sorting) {
    pcs_random random = {2};
    for (int round = 0; round < 300; round++) {
        float values[60];
        uint32_t count = 1 + pcs_random_below(&random, PCS_COUNT(values));
        for (size_t i = 0; i < count; i++) {
            values[i] = (float)pcs_random_below(&random, 1 + (uint32_t)round);
        }
        size_t rank = pcs_random_below(&random, count);
        float selected = pcs_select(values, count, rank);
        qsort(values, count, sizeof *values, ascending);
        ck_assert_float_eq(selected, values[rank]);
    }
}

TEST_MAIN(products_match_the_definition, exponentials_match_the_c_library,
          softmax_ignores_padding_and_large_scores, selection_matches_sorting)
