#include "support/harness.h"

#include "base/random.h"
#include "learn/eigen.h"
#include "space/geometry.h"

#include <math.h>

static pcs_vec random_vector(pcs_random *random) {
    pcs_vec vector = {0};
    for (int i = 0; i < 3; i++) {
        vector[i] = (float)(2 * pcs_random_unit(random) - 1);
    }
    return vector;
}

/* Balls, discs, needles and single points, from millimetres to kilometres across. */
static pcs_moments random_moments(pcs_random *random, int kind) {
    float scale = powf(10, (float)(6 * pcs_random_unit(random) - 3));
    pcs_vec spans[3];
    for (int i = 0; i < 3; i++) {
        spans[i] = random_vector(random) * scale * (i < kind % 4 ? 1 : kind < 4 ? 0 : 0.01F);
    }
    pcs_moments moments = {{0}, {0}, {0}};
    for (int i = 0; i < 20; i++) {
        pcs_vec at = random_vector(random);
        pcs_moments_add(&moments, at[0] * spans[0] + at[1] * spans[1] + at[2] * spans[2], 1);
    }
    pcs_moments_centre(&moments, (pcs_vec){0});
    return moments;
}

static double sine_between(pcs_vec a, const double *b) {
    return hypot(hypot(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2]),
                 a[0] * b[1] - a[1] * b[0]);
}

START_TEST(principal_axes_match_lapacke) {
    pcs_random random = {6};
    pcs_arena scratch = pcs_arena_new(context);
    for (int round = 0; round < 800; round++) {
        pcs_moments moments = random_moments(&random, round % 8);
        pcs_axes axes;
        pcs_principal_axes(&moments, 1, &axes);
        pcs_vec squares = moments.squares / 20;
        pcs_vec crosses = moments.crosses / 20;
        double matrix[9] = {squares[0], crosses[0], crosses[2], crosses[0], squares[1],
                            crosses[1], crosses[2], crosses[1], squares[2]};
        double values[3];
        OK(pcs_eigen_symmetric(context, &scratch, matrix, 3, values));
        for (int i = 0; i < 3; i++) {
            ck_assert(axes.variance[i] >= 0);
            ck_assert_double_eq_tol(axes.variance[i], values[2 - i], 1e-5 * values[2] + 1e-15);
        }
        ck_assert_float_eq_tol(pcs_dot(axes.normal, axes.normal), 1, 1e-5F);
        ck_assert_float_eq_tol(pcs_dot(axes.normal, axes.tangent), 0, 1e-5F);
        double allowed = 1e-5 * values[2] + 1e-15;
        ck_assert(sine_between(axes.normal, matrix) * (values[1] - values[0]) <= allowed);
        ck_assert(sine_between(axes.tangent, matrix + 6) * (values[2] - values[1]) <= allowed);
    }
    pcs_arena_release(&scratch);
}

TEST_MAIN(principal_axes_match_lapacke)
