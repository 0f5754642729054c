/* The back ends that prove an optimum, and the relaxations that GLPK solves. */
#include "support/harness.h"
#include "support/problems.h"
#include "support/toulbar2.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

static const char *const provers[] = {
    "exact",
#if PCS_WITH_GLPK
    "mip",
#endif
};

static void expect_optimum(test_problem *problem, const char *backend, double optimum) {
    solve_with(problem, backend);
    const pcsem_mrf_result *result = &problem->result;
    ck_assert_msg(same_energy(result->energy, optimum) && same_energy(result->bound, optimum),
                  "%s: %f to %f, not %f", backend, result->bound, result->energy, optimum);
    ck_assert_int_eq(result->outcome,
                     optimum < INFINITY ? PCSEM_MRF_OPTIMAL : PCSEM_MRF_INFEASIBLE);
    ck_assert(optimum == INFINITY ||
              same_energy(energy_of(&problem->mrf, result->indicators), optimum));
}

START_TEST(frustrated_graphs_match_brute_force) {
    static const problem_shape shapes[] = {
        {.rule = PCSEM_RULE_EXACTLY_ONE, .nodes = 12, .labels = 2, .edges = 110},
        {.rule = PCSEM_RULE_EXACTLY_ONE, .nodes = 6, .labels = 5, .edges = 40},
        {.rule = PCSEM_RULE_AT_MOST_ONE, .nodes = 7, .labels = 2, .edges = 30},
        {.rule = PCSEM_RULE_ANY_NUMBER, .nodes = 4, .labels = 3, .edges = 10}};
    pcs_random random = {1};
    size_t left_open = 0;
    for (uint32_t round = 0; round < 160; round++) {
        problem_shape shape = shapes[round % PCS_COUNT(shapes)];
        shape.forbidden_labels = round % 5 == 0 ? 0.1 : 0;
        shape.forbidden_pairs = round % 3 == 0 ? 0.01 * shape.labels * shape.labels : 0;
        shape.edge_strength = 2;
        test_problem problem = random_problem(&random, shape);
        double optimum = brute_force(&problem.mrf, NULL);
        solve_with(&problem, "trws");
        left_open += problem.result.outcome == PCSEM_MRF_APPROXIMATE;
        for (size_t b = 0; b < PCS_COUNT(provers); b++) {
            expect_optimum(&problem, provers[b], optimum);
        }
        free_problem(&problem);
    }
    ck_assert_uint_gt(left_open, 60);
}

START_TEST(the_unit_of_cost_does_not_matter) {
    pcs_random random = {6};
    for (uint32_t round = 0; round < 40; round++) {
        test_problem problem =
            random_problem(&random, (problem_shape){.nodes = 9, .labels = 3, .edges = 40});
        solve_with(&problem, "exact");
        double optimum = problem.result.energy;
        float unit = round % 2 ? 0x1p-30F : 0x1p30F;
        for (size_t i = 0; i < problem.mrf.edge_count * 3 * 3; i++) {
            problem.edge_costs[i] *= unit;
        }
        for (size_t i = 0; i < problem.mrf.node_count * 3; i++) {
            problem.node_costs[i] *= unit;
        }
        for (size_t b = 0; b < PCS_COUNT(provers); b++) {
            solve_with(&problem, provers[b]);
            ck_assert(same_energy(problem.result.energy / unit, optimum));
        }
        free_problem(&problem);
    }
}

static double toulbar2_optimum(test_problem *problem) {
    double seconds = 0;
    ck_assert(write_uai(&problem->mrf, "problem.uai"));
    ck_assert_msg(
        run_toulbar2("problem.uai", problem->mrf.node_count, 60, problem->result.labels, &seconds),
        "toulbar2 failed, or is not installed");
    return labelling_energy(&problem->mrf, problem->result.labels);
}

START_TEST(larger_graphs_match_toulbar2) {
    pcs_random random = {2};
    for (uint32_t round = 0; round < 12; round++) {
        bool small = round < 4;
        test_problem problem =
            random_problem(&random, (problem_shape){.nodes = small ? 12 : 24,
                                                    .labels = 3 + round % 4,
                                                    .edges = small ? 30 : 80,
                                                    .forbidden_pairs = round % 3 ? 0 : 0.05});
        double optimum = toulbar2_optimum(&problem);
        for (size_t b = 0; b < (small ? PCS_COUNT(provers) : 1); b++) {
            expect_optimum(&problem, provers[b], optimum);
        }
        free_problem(&problem);
    }
}

START_TEST(scattered_gaps_in_a_large_graph_are_closed) {
    pcs_random random = {3};
    size_t left_open = 0;
    for (uint32_t round = 0; round < 10; round++) {
        test_problem grid = grid_problem(&random, 14, 3 + round % 3, 0.55 + 0.04 * round);
        double optimum = toulbar2_optimum(&grid);
        /* Few sweeps leave more to the search. */
        pcsem_mrf_options options = {.size = sizeof options, .max_iterations = 1 + round};
        OK(pcsem_mrf_solve(context, &grid.mrf, &options, &grid.result));
        left_open += grid.result.outcome == PCSEM_MRF_APPROXIMATE;
        options.backend = "exact";
        OK(pcsem_mrf_solve(context, &grid.mrf, &options, &grid.result));
        ck_assert_int_eq(grid.result.outcome, PCSEM_MRF_OPTIMAL);
        ck_assert(same_energy(labelling_energy(&grid.mrf, grid.result.labels), optimum));
        free_problem(&grid);
    }
    ck_assert_uint_gt(left_open, 3);
}

static test_problem hopeless_problem(void) {
    pcs_random random = {4};
    return random_problem(&random, (problem_shape){.nodes = 150, .labels = 6, .edges = 1500});
}

START_TEST(a_time_limit_returns_the_best_so_far) {
    static const double limits[] = {1e-9, 0.05};
    test_problem problem = hopeless_problem();
    const char *backend = NULL;
    for (size_t b = 0; (backend = pcsem_context_registered(context, PCSEM_REGISTRY_BACKEND, b));
         b++) {
        bool is_quick = strcmp(backend, "trws") == 0;
        for (size_t n = 0; strcmp(backend, "qpbo") != 0 && n < (is_quick ? 1 : 2); n++) {
            pcsem_mrf_options options = {
                .size = sizeof options, .backend = backend, .time_limit = limits[n]};
            OK(pcsem_mrf_solve(context, &problem.mrf, &options, &problem.result));
            ck_assert_int_eq(problem.result.outcome, PCSEM_MRF_TIME_LIMIT);
            ck_assert(same_energy(labelling_energy(&problem.mrf, problem.result.labels),
                                  problem.result.energy));
            ck_assert(problem.result.bound < problem.result.energy &&
                      isfinite(problem.result.bound));
        }
    }
    free_problem(&problem);
}

static int cancel_later(void *polls) {
    return atomic_fetch_sub((atomic_int *)polls, 1) <= 0;
}

START_TEST(an_endless_search_can_be_cancelled) {
    test_problem problem = hopeless_problem();
    for (size_t b = 0; b < PCS_COUNT(provers); b++) {
        atomic_int polls = 100;
        pcsem_context_options settings = {
            .size = sizeof settings, .user = &polls, .cancel = cancel_later};
        pcsem_mrf_options options = {
            .size = sizeof options, .backend = provers[b], .max_iterations = 5};
        pcsem_context_free(context);
        ck_assert_int_eq(pcsem_context_create(&context, &settings), PCSEM_OK);
        FAILS(pcsem_mrf_solve(context, &problem.mrf, &options, &problem.result),
              PCSEM_ERROR_CANCELLED, "cancelled");
    }
    free_problem(&problem);
}

START_TEST(the_roof_dual_equals_the_linear_program) {
    pcs_random random = {5};
    size_t fractional = 0;
    for (uint32_t round = 0; round < 60; round++) {
        bool any = round % 2;
        test_problem problem = random_problem(
            &random, (problem_shape){.rule = any ? PCSEM_RULE_ANY_NUMBER : PCSEM_RULE_EXACTLY_ONE,
                                     .nodes = any ? 8 : 40,
                                     .labels = any ? 4 : 2,
                                     .edges = any ? 20 : 120,
                                     .forbidden_pairs = round % 3 ? 0 : 0.03});
        solve_with(&problem, "qpbo");
        double roof = problem.result.bound;
        pcsem_mrf_options options = {.size = sizeof options, .backend = "lp"};
        if (PCS_WITH_GLPK) {
            OK(pcsem_mrf_solve(context, &problem.mrf, &options, &problem.result));
            ck_assert(same_energy(problem.result.bound, roof));
        } else {
            FAILS(pcsem_mrf_solve(context, &problem.mrf, &options, &problem.result),
                  PCSEM_ERROR_ARGUMENT, "unknown back end 'lp'");
        }
        fractional += problem.result.indicators[0] == 0.5F;
        free_problem(&problem);
    }
    ck_assert_uint_gt(fractional, 10);
}

TEST_MAIN(frustrated_graphs_match_brute_force, the_unit_of_cost_does_not_matter,
          larger_graphs_match_toulbar2, scattered_gaps_in_a_large_graph_are_closed,
          a_time_limit_returns_the_best_so_far, an_endless_search_can_be_cancelled,
          the_roof_dual_equals_the_linear_program)
