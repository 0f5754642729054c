#include "learn/numbers.h"

#include <string.h>

enum {
    ROWS_AT_ONCE = 4
};

/* Four rows share each load of `right`, and their sums stay in registers. */
PCS_INLINE void multiply_block(const float *const *rows, pcs_matrix left, const float *right,
                               size_t width, float sums[ROWS_AT_ONCE][PCS_LANES]) {
    for (size_t c = 0; c < left.columns; c++) {
        const float *line = right + c * width;
#pragma GCC unroll 4
        for (size_t r = 0; r < ROWS_AT_ONCE; r++) {
            float factor = rows[r][c * left.column_step];
#pragma GCC unroll 1
            for (size_t lane = 0; lane < PCS_LANES; lane++) {
                sums[r][lane] += factor * line[lane];
            }
        }
    }
}

PCS_VECTORISED static void multiply_matrices(pcs_matrix left, const float *right, size_t width,
                                             float *out) {
    for (size_t first = 0; first < left.rows; first += ROWS_AT_ONCE) {
        size_t count = PCS_MIN(left.rows - first, (size_t)ROWS_AT_ONCE);
        const float *rows[ROWS_AT_ONCE];
        for (size_t r = 0; r < ROWS_AT_ONCE; r++) {
            rows[r] = left.values + (first + PCS_MIN(r, count - 1)) * left.row_step;
        }
        for (size_t start = 0; start < width; start += PCS_LANES) {
            float sums[ROWS_AT_ONCE][PCS_LANES] = {{0}};
            multiply_block(rows, left, right + start, width, sums);
            for (size_t r = 0; r < count; r++) {
                memcpy(out + (first + r) * width + start, sums[r], sizeof sums[r]);
            }
        }
    }
}

void pcs_multiply(pcs_matrix left, const float *right, size_t width, float *out) {
    multiply_matrices(left, right, width, out);
}

PCS_VECTORISED static double dot_in_lanes(const float *left, const float *right, size_t count) {
    double sums[PCS_LANES] = {0};
    size_t i = 0;
    for (; i + PCS_LANES <= count; i += PCS_LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < PCS_LANES; lane++) {
            sums[lane] += (double)left[i + lane] * (double)right[i + lane];
        }
    }
    double total = 0;
    for (; i < count; i++) {
        total += (double)left[i] * (double)right[i];
    }
    for (size_t lane = 0; lane < PCS_LANES; lane++) {
        total += sums[lane];
    }
    return total;
}

double pcs_inner_product(const float *left, const float *right, size_t count) {
    return dot_in_lanes(left, right, count);
}

PCS_VECTORISED static void scale_values(float *values, float scale, size_t count) {
    for (size_t i = 0; i < count; i++) {
        values[i] *= scale;
    }
}

void pcs_scale(float *values, float scale, size_t count) {
    scale_values(values, scale, count);
}

PCS_VECTORISED static void add_scaled_values(float *restrict out, const float *restrict in,
                                             float scale, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[i] += scale * in[i];
    }
}

void pcs_add_scaled(float *out, const float *in, float scale, size_t count) {
    add_scaled_values(out, in, scale, count);
}

/* exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, and a Taylor series for exp(r). */
PCS_INLINE float exponential(float x) {
    int32_t n = (int32_t)(x * 1.44269504F - 0.5F);
    float r = x - (float)n * 0.693359375F + (float)n * 2.12194440e-4F;
    float tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
    int32_t bits = (n + 127) * (1 << 23);
    float power = 0;
    memcpy(&power, &bits, sizeof power);
    return (1.0F + r * (1.0F + r * (0.5F + r * tail))) * power;
}

/* The floor keeps products of results away from the slow subnormal numbers. GCC does not vectorise
 * the two loops as one. */
PCS_VECTORISED static void exponentiate_values(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float floored = values[i] > -30.0F ? values[i] : -30.0F;
        values[i] = floored < 0.0F ? floored : 0.0F;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = exponential(values[i]);
    }
}

void pcs_exponentials(float *values, size_t count) {
    exponentiate_values(values, count);
}

PCS_VECTORISED static void softmax_rows(float *rows, size_t count, size_t used) {
    size_t stride = pcs_padded(used);
    for (float *row = rows; row < rows + count * stride; row += stride) {
        float top = row[0];
        for (size_t k = 1; k < used; k++) {
            top = row[k] > top ? row[k] : top;
        }
        for (size_t start = 0; start < stride; start += PCS_LANES) {
            *(pcs_floats *)(row + start) -= top;
        }
    }
    exponentiate_values(rows, count * stride);
    for (float *row = rows; row < rows + count * stride; row += stride) {
        float total = 0;
        for (size_t k = 0; k < used; k++) {
            total += row[k];
        }
        float scale = 1 / total;
        for (size_t start = 0; start < stride; start += PCS_LANES) {
            int32_t left = (int32_t)(used - start);
#pragma GCC unroll 1
            for (int32_t lane = 0; lane < PCS_LANES; lane++) {
                (row + start)[lane] *= lane < left ? scale : 0.0F;
            }
        }
    }
}

void pcs_softmax(float *rows, size_t count, size_t used) {
    softmax_rows(rows, count, used);
}

size_t pcs_argmax(const float *values, size_t count) {
    size_t best = 0;
    float top = values[0];
    for (size_t i = 1; i < count; i++) {
        best = values[i] > top ? i : best;
        top = values[i] > top ? values[i] : top;
    }
    return best;
}

float pcs_select(float *values, size_t count, size_t rank) {
    ptrdiff_t low = 0;
    ptrdiff_t high = (ptrdiff_t)count - 1;
    while (low < high) {
        float pivot = values[rank];
        ptrdiff_t up = low;
        ptrdiff_t down = high;
        while (up <= down) {
            while (values[up] < pivot) {
                up++;
            }
            while (pivot < values[down]) {
                down--;
            }
            if (up <= down) {
                float held = values[up];
                values[up++] = values[down];
                values[down--] = held;
            }
        }
        low = down < (ptrdiff_t)rank ? up : low;
        high = (ptrdiff_t)rank < up ? down : high;
    }
    return values[rank];
}
