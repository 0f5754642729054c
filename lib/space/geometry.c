/* The eigenvalues of a symmetric 3x3 matrix A are q + p b, where q = tr(A) / 3,
 * p^2 = |A - qI|^2 / 6 and b solves b^3 - 3b = det((A - qI) / p). The root that lies apart from the
 * other two is well conditioned, so Newton's method finds it and a cross product gives its vector.
 * The other two come from the 2x2 problem in the plane at right angles to that. */
#include "space/geometry.h"

#include <math.h>

enum {
    BATCH = 64
};

typedef struct triple {
    float x, y, z;
} triple;

PCS_INLINE float dot(triple a, triple b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PCS_INLINE triple cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PCS_INLINE triple blend(float s, triple a, float t, triple b) {
    return (triple){s * a.x + t * b.x, s * a.y + t * b.y, s * a.z + t * b.z};
}

PCS_INLINE triple scaled(float s, triple a) {
    return (triple){s * a.x, s * a.y, s * a.z};
}

PCS_INLINE triple choose(int first, triple a, triple b) {
    return (triple){first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

typedef struct matrix {
    triple x, y, z;
} matrix;

PCS_INLINE triple apply(matrix m, triple v) {
    return (triple){dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

PCS_INLINE triple null_vector(matrix m, float root) {
    m.x.x -= root;
    m.y.y -= root;
    m.z.z -= root;
    triple best = cross(m.x, m.y);
    triple other = cross(m.y, m.z);
    best = choose(dot(best, best) >= dot(other, other), best, other);
    other = cross(m.z, m.x);
    best = choose(dot(best, best) >= dot(other, other), best, other);
    return scaled(1 / sqrtf(dot(best, best)), best);
}

/* in: xx, yy, zz, xy, yz, zx. out: three eigenvalues, the normal, the tangent. */
PCS_VECTORISED static void solve_eigen_batch(float in[restrict 6][BATCH],
                                             float out[restrict 9][BATCH]) {
    for (size_t i = 0; i < BATCH; i++) {
        float q = (in[0][i] + in[1][i] + in[2][i]) * (1.0F / 3);
        matrix m = {{in[0][i] - q, in[3][i], in[5][i]},
                    {in[3][i], in[1][i] - q, in[4][i]},
                    {in[5][i], in[4][i], in[2][i] - q}};
        float p = sqrtf((dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z)) * (1.0F / 6));
        /* A ball or a single point has no axes: it is given those of a level plane. */
        int ball = p <= 1e-5F * q + 1e-15F;
        float inverse = ball ? 0 : 1 / p;
        m.x = choose(ball, (triple){1, 0, 0}, scaled(inverse, m.x));
        m.y = choose(ball, (triple){0, 1, 0}, scaled(inverse, m.y));
        m.z = choose(ball, (triple){0, 0, -2}, scaled(inverse, m.z));

        float determinant = dot(m.x, cross(m.y, m.z));
        float size = fabsf(determinant);
        float root = 1.7320508F + 0.1339746F * size;
        root -= (root * (root * root - 3) - size) / (3 * root * root - 3);
        root -= (root * (root * root - 3) - size) / (3 * root * root - 3);
        int flat = determinant < 0;
        triple lone = null_vector(m, flat ? -root : root);
        root = dot(lone, apply(m, lone));

        triple u = choose(fabsf(lone.z) > 0.7F, (triple){lone.z, 0, -lone.x},
                          (triple){-lone.y, lone.x, 0});
        u = scaled(1 / sqrtf(dot(u, u)), u);
        triple v = cross(lone, u);
        float uu = dot(u, apply(m, u));
        float uv = dot(u, apply(m, v));
        float vv = dot(v, apply(m, v));
        float half = (uu - vv) / 2;
        float radius = sqrtf(half * half + uv * uv);
        float s = half >= 0 ? half + radius + 1e-9F : uv;
        float t = half >= 0 ? uv : radius - half + 1e-9F;
        float unit = 1 / sqrtf(s * s + t * t);
        float larger = (uu + vv) / 2 + radius;
        float smaller = (uu + vv) / 2 - radius;

        triple roots =
            choose(flat, (triple){larger, smaller, root}, (triple){root, larger, smaller});
        triple normal = choose(flat, lone, blend(-t * unit, u, s * unit, v));
        triple tangent = choose(flat, blend(s * unit, u, t * unit, v), lone);
        normal = scaled(normal.z < 0 ? -1.0F : 1.0F, normal);
        tangent = scaled(tangent.z < 0 ? -1.0F : 1.0F, tangent);
        out[0][i] = PCS_MAX(q + p * roots.x, 0.0F);
        out[1][i] = PCS_MAX(q + p * roots.y, 0.0F);
        out[2][i] = PCS_MAX(q + p * roots.z, 0.0F);
        out[3][i] = normal.x;
        out[4][i] = normal.y;
        out[5][i] = normal.z;
        out[6][i] = tangent.x;
        out[7][i] = tangent.y;
        out[8][i] = tangent.z;
    }
}

void pcs_principal_axes(const pcs_moments *moments, size_t count, pcs_axes *axes) {
    float in[6][BATCH] = {{0}};
    float out[9][BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        size_t batch = PCS_MIN(count - first, (size_t)BATCH);
        for (size_t i = 0; i < batch; i++) {
            const pcs_moments *own = &moments[first + i];
            float inverse = 1 / own->sum[3];
            for (int k = 0; k < 3; k++) {
                in[k][i] = own->squares[k] * inverse;
                in[3 + k][i] = own->crosses[k] * inverse;
            }
        }
        solve_eigen_batch(in, out);
        for (size_t i = 0; i < batch; i++) {
            axes[first + i] = (pcs_axes){{out[0][i], out[1][i], out[2][i], 0},
                                         {out[3][i], out[4][i], out[5][i], 0},
                                         {out[6][i], out[7][i], out[8][i], 0}};
        }
    }
}
