/* Small vectors, second moments and their principal axes. */
#ifndef PCS_SPACE_GEOMETRY_H
#define PCS_SPACE_GEOMETRY_H

#include "base/compiler.h"

#include <stddef.h>

/* x, y, z and a weight. */
typedef float pcs_vec __attribute__((vector_size(16), aligned(4), may_alias));

PCS_INLINE float pcs_dot(pcs_vec a, pcs_vec b) {
    pcs_vec product = a * b;
    return product[0] + product[1] + product[2];
}

PCS_INLINE pcs_vec pcs_cross(pcs_vec a, pcs_vec b) {
    return (pcs_vec){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                     a[0] * b[1] - a[1] * b[0], 0};
}

/* Moments about a reference point near the data, so that nothing cancels. */
typedef struct pcs_moments {
    pcs_vec sum;     /* x, y, z and the weight. */
    pcs_vec squares; /* xx, yy, zz. */
    pcs_vec crosses; /* xy, yz, zx. */
} pcs_moments;

PCS_INLINE void pcs_moments_add(pcs_moments *moments, pcs_vec offset, float weight) {
    offset[3] = 1;
    pcs_vec weighted = offset * weight;
    moments->sum += weighted;
    moments->squares += weighted * offset;
    moments->crosses += weighted * (pcs_vec){offset[1], offset[2], offset[0], 0};
}

/* Adds centred moments whose mean lies at `offset`. */
PCS_INLINE void pcs_moments_merge(pcs_moments *moments, pcs_vec offset, const pcs_moments *part) {
    pcs_moments_add(moments, offset, part->sum[3]);
    moments->squares += part->squares;
    moments->crosses += part->crosses;
}

/* Centres the moments: `sum` becomes the mean and the weight, the rest sums about that mean. */
PCS_INLINE void pcs_moments_centre(pcs_moments *moments, pcs_vec reference) {
    float weight = moments->sum[3];
    pcs_vec mean = moments->sum * (1 / weight);
    moments->squares -= moments->sum * mean;
    moments->crosses -= moments->sum * (pcs_vec){mean[1], mean[2], mean[0], 0};
    moments->sum = reference + mean;
    moments->sum[3] = weight;
}

typedef struct pcs_axes {
    pcs_vec variance; /* The covariance's eigenvalues, descending and never negative. */
    pcs_vec normal;   /* Unit, with z >= 0. */
    pcs_vec tangent;  /* The unit main axis, with z >= 0. */
} pcs_axes;

/* The axes of centred moments. Vectorised: pass many at a time. */
void pcs_principal_axes(const pcs_moments *moments, size_t count, pcs_axes *axes);

/* log2 to about 0.01, for positive x. It vectorises, and its bits do not depend on the libm. */
PCS_INLINE float pcs_rough_log2(float x) {
    union {
        float real;
        int32_t bits;
    } value = {x};
    float fraction = (float)(value.bits & 0x7fffff) * 0x1p-23F;
    return (float)((value.bits >> 23) - 127) + fraction + 0.346F * fraction * (1 - fraction);
}

#endif
