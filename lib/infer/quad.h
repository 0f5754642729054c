/* Four costs at a time. Most nodes keep two to four labels, so wider vectors would be padding. */
#ifndef PCS_INFER_QUAD_H
#define PCS_INFER_QUAD_H

#include "base/compiler.h"

#include <stddef.h>

enum {
    PCS_QUAD = 4
};

typedef float pcs_quad __attribute__((vector_size(16), may_alias));
typedef int32_t pcs_quad_mask __attribute__((vector_size(16)));

PCS_INLINE uint32_t pcs_quads(uint32_t count) {
    return (count + PCS_QUAD - 1) / PCS_QUAD;
}

PCS_INLINE pcs_quad pcs_quad_of(float value) {
    return (pcs_quad){value, value, value, value};
}

PCS_INLINE pcs_quad pcs_quad_min(pcs_quad a, pcs_quad b) {
#ifdef __SSE__
    return __builtin_ia32_minps(a, b); /* GCC does not see the minimum in the selection below. */
#else
    pcs_quad_mask less = a < b;
    return (pcs_quad)(((pcs_quad_mask)a & less) | ((pcs_quad_mask)b & ~less));
#endif
}

/* The least lane, in every lane. */
PCS_INLINE pcs_quad pcs_quad_spread_least(pcs_quad a) {
    a = pcs_quad_min(a, (pcs_quad){a[2], a[3], a[0], a[1]});
    return pcs_quad_min(a, (pcs_quad){a[1], a[0], a[3], a[2]});
}

/* The least of `count` quads, in every lane. */
PCS_INLINE pcs_quad pcs_quads_least(const pcs_quad *values, size_t count) {
    pcs_quad least = values[0];
    for (size_t q = 1; q < count; q++) {
        least = pcs_quad_min(least, values[q]);
    }
    return pcs_quad_spread_least(least);
}

/* Where the least of `count` costs first stands. */
PCS_INLINE uint32_t pcs_cheapest(const float *costs, uint32_t count) {
    uint32_t best = 0;
    float least = costs[0];
    for (uint32_t k = 1; k < count; k++) {
        best = costs[k] < least ? k : best;
        least = PCS_MIN(costs[k], least);
    }
    return best;
}

#endif
