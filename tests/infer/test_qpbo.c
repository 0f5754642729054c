#include "support/harness.h"
#include "support/problems.h"

#include <math.h>
#include <stdlib.h>

/* With the decided indicators forced on it, the problem keeps its optimum. */
static void expect_persistent(test_problem *problem, double optimum) {
    size_t cells = problem->mrf.node_count * problem->mrf.label_count;
    double reward = 0;
    for (size_t i = 0; i < cells; i++) {
        float value = problem->result.indicators[i];
        ck_assert(value == 0 || value == 0.5F || value == 1);
        problem->node_costs[i] = value == 0 ? INFINITY : problem->node_costs[i];
        problem->node_costs[i] -= value == 1 ? 32 : 0;
        reward += value == 1 ? 32 : 0;
    }
    ck_assert_double_eq_tol(brute_force(&problem->mrf, NULL) + reward, optimum, 1e-3);
}

START_TEST(decided_variables_agree_with_an_optimum) {
    static const problem_shape shapes[] = {
        {.rule = PCSEM_RULE_EXACTLY_ONE, .nodes = 9, .labels = 2, .edges = 20},
        {.rule = PCSEM_RULE_AT_MOST_ONE, .nodes = 9, .labels = 1, .edges = 25},
        {.rule = PCSEM_RULE_ANY_NUMBER, .nodes = 3, .labels = 3, .edges = 5}};
    pcs_random random = {1};
    size_t undecided = 0;
    for (uint32_t round = 0; round < 900; round++) {
        problem_shape shape = shapes[round % 3];
        shape.forbidden_labels = round % 5 == 0 ? 0.1 : 0;
        shape.forbidden_pairs = round % 7 < 2 ? 0.12 : 0;
        shape.edge_strength = 1 + round % 4;
        test_problem problem = random_problem(&random, shape);
        for (size_t i = 0; round % 2 && i < (size_t)shape.edges * shape.labels * shape.labels;
             i++) {
            problem.edge_costs[i] = roundf(problem.edge_costs[i]); /* Ties. */
            problem.node_costs[i % ((size_t)shape.nodes * shape.labels)] = 0;
        }
        double optimum = brute_force(&problem.mrf, NULL);
        solve_with(&problem, "qpbo");
        ck_assert(problem.result.bound <= optimum + 1e-4 &&
                  optimum <= problem.result.energy + 1e-4);
        if (problem.result.outcome == PCSEM_MRF_OPTIMAL) {
            ck_assert(same_energy(problem.result.energy, optimum));
            ck_assert(same_energy(problem.result.bound, optimum));
        }
        if (optimum < INFINITY) {
            expect_persistent(&problem, optimum);
        }
        undecided += problem.result.outcome == PCSEM_MRF_APPROXIMATE;
        free_problem(&problem);
    }
    ck_assert(undecided > 100 && undecided < 800);
}

/* A product of two halves counts a half where that lowers the energy. */
static double relaxed_energy(const pcsem_mrf *mrf, const float *values) {
    size_t width = mrf->label_count;
    double energy = 0;
    for (size_t i = 0; i < mrf->node_count * width; i++) {
        energy += values[i] > 0 ? values[i] * mrf->node_costs[i] : 0;
    }
    for (size_t cell = 0; cell < mrf->edge_count * width * width; cell++) {
        const uint32_t *ends = mrf->edges + 2 * (cell / width / width);
        double first = values[ends[0] * width + cell / width % width];
        double second = values[ends[1] * width + cell % width];
        double weight = mrf->edge_costs[cell];
        energy += weight * (weight < 0 ? fmin(first, second) : fmax(first + second - 1, 0));
    }
    return energy;
}

START_TEST(the_half_integral_answer_attains_the_bound) {
    static const uint32_t label_counts[] = {1, 2, 17, 32, 33, 70};
    pcs_random random = {2};
    for (uint32_t round = 0; round < 60; round++) {
        uint32_t labels = label_counts[round % PCS_COUNT(label_counts)];
        double strength = (0.3 + 0.15 * (round % 7)) / sqrt(labels);
        test_problem grid = grid_problem(&random, labels < 3 ? 40 : 4, labels, strength);
        grid.mrf.rule = PCSEM_RULE_ANY_NUMBER;
        solve_with(&grid, "qpbo");
        ck_assert_double_eq_tol(relaxed_energy(&grid.mrf, grid.result.indicators),
                                grid.result.bound, 1e-5 * fabs(grid.result.bound));
        free_problem(&grid);
    }
}

START_TEST(attractive_problems_are_decided_despite_ties) {
    pcs_random random = {3};
    test_problem grid = grid_problem(&random, 30, 2, 1);
    for (size_t i = 0; i < 2 * grid.mrf.node_count; i++) {
        grid.node_costs[i] = pcs_random_below(&random, 3) == 0 ? 2 : 0;
    }
    for (size_t i = 0; i < 4 * grid.mrf.edge_count; i++) {
        grid.edge_costs[i] = i % 4 == 1 || i % 4 == 2 ? 0.5F : 0;
    }
    solve_with(&grid, "qpbo");
    ck_assert_int_eq(grid.result.outcome, PCSEM_MRF_OPTIMAL);
    double energy = energy_of(&grid.mrf, grid.result.indicators);
    solve_with(&grid, "trws");
    ck_assert_double_eq_tol(energy, grid.result.bound, 0.1);
    free_problem(&grid);
}

START_TEST(more_than_two_choices_are_refused) {
    test_problem problem = blank_problem(2, 3, 0);
    pcsem_mrf_options options = {.size = sizeof options, .backend = "qpbo"};
    FAILS(pcsem_mrf_solve(context, &problem.mrf, &options, &problem.result),
          PCSEM_ERROR_UNSUPPORTED, "node 0 has 3 choices");
    free_problem(&problem);
}

TEST_MAIN(decided_variables_agree_with_an_optimum, the_half_integral_answer_attains_the_bound,
          attractive_problems_are_decided_despite_ties, more_than_two_choices_are_refused)
