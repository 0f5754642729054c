#include "support/harness.h"
#include "support/problems.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

START_TEST(trees_get_their_optimum_and_min_marginals) {
    pcs_random random = {1};
    for (uint32_t round = 0; round < 400; round++) {
        uint32_t labels = 1 + round % 6;
        test_problem tree = random_problem(
            &random,
            (problem_shape){.rule = round % 5 ? PCSEM_RULE_EXACTLY_ONE : PCSEM_RULE_AT_MOST_ONE,
                            .nodes = 1 + pcs_random_below(&random, labels > 3 ? 4 : 7),
                            .labels = labels,
                            .forbidden_labels = round % 4 ? 0.2 : 0,
                            .forbidden_pairs = round % 7 < 3 ? 0.2 : 0});
        double lowest[2 * 7 * 6];
        double optimum = brute_force(&tree.mrf, lowest);
        solve_with(&tree, "trws");
        ck_assert(same_energy(tree.result.energy, optimum));
        ck_assert(same_energy(tree.result.bound, optimum));
        ck_assert_int_eq(tree.result.outcome,
                         optimum < INFINITY ? PCSEM_MRF_OPTIMAL : PCSEM_MRF_INFEASIBLE);
        if (optimum < INFINITY) {
            ck_assert(same_energy(energy_of(&tree.mrf, tree.result.indicators), optimum));
            for (size_t i = 0; i < tree.mrf.node_count * labels; i++) {
                ck_assert(same_energy(tree.result.min_marginals[i], lowest[2 * i + 1] - optimum));
            }
        }
        free_problem(&tree);
    }
}

START_TEST(energy_and_bound_enclose_the_optimum) {
    pcs_random random = {2};
    for (uint32_t round = 0; round < 450; round++) {
        pcsem_label_rule rule = (pcsem_label_rule)(round % 3);
        bool any = rule == PCSEM_RULE_ANY_NUMBER;
        test_problem loopy = random_problem(
            &random, (problem_shape){.rule = rule,
                                     .nodes = any ? 4 : 5,
                                     .labels = 2 + pcs_random_below(&random, any ? 2 : 4),
                                     .edges = 12,
                                     .forbidden_labels = round % 2 ? 0.25 : 0,
                                     .forbidden_pairs = round % 5 < 2 ? 0.15 : 0});
        double optimum = brute_force(&loopy.mrf, NULL);
        solve_with(&loopy, "trws");
        const pcsem_mrf_result *result = &loopy.result;
        ck_assert(result->bound <= optimum + 1e-4);
        if (result->outcome != PCSEM_MRF_INFEASIBLE) {
            ck_assert(same_energy(result->energy, energy_of(&loopy.mrf, result->indicators)));
        }
        ck_assert(result->outcome != PCSEM_MRF_OPTIMAL || same_energy(result->energy, optimum));
        free_problem(&loopy);
    }
}

typedef struct spy {
    const pcsem_mrf *stored;
    atomic_size_t single_costs;
    atomic_size_t forbidden_asked;
} spy;

static void spy_on_costs(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                         const uint32_t *columns, size_t column_count, float *costs) {
    spy *seen = user;
    const pcsem_mrf *mrf = seen->stored;
    seen->single_costs += row_count * column_count == 1;
    for (size_t n = 0; n < row_count + column_count; n++) {
        size_t node = mrf->edges[2 * edge + (n >= row_count)];
        uint32_t label = n < row_count ? rows[n] : columns[n - row_count];
        seen->forbidden_asked += mrf->node_costs[node * mrf->label_count + label] == INFINITY;
    }
    pcsem_mrf_edge_costs(mrf, edge, rows, row_count, columns, column_count, costs);
}

START_TEST(only_costs_that_matter_are_computed) {
    pcs_random random = {3};
    test_problem grid = grid_problem(&random, 40, 6, 0.3);
    forbid_above(&grid, 0.7F);
    solve_with(&grid, "trws");

    int32_t labels[40 * 40];
    spy seen = {.stored = &grid.mrf};
    pcsem_mrf on_demand = grid.mrf;
    on_demand.edge_costs = NULL;
    on_demand.compute_edge_costs = spy_on_costs;
    on_demand.user = &seen;
    pcsem_mrf_options options = {.size = sizeof options, .skip_fixed_edges = 1};
    pcsem_mrf_result result = {.size = sizeof result, .labels = labels};
    OK(pcsem_mrf_solve(context, &on_demand, &options, &result));
    ck_assert_mem_eq(labels, grid.result.labels, sizeof labels);
    ck_assert_uint_eq(seen.single_costs, 0);
    ck_assert_uint_eq(seen.forbidden_asked, 0);
    free_problem(&grid);
}

START_TEST(any_thread_count_gives_the_same_bytes) {
    static const size_t thread_counts[] = {1, 7};
    for (int pruned = 0; pruned < 2; pruned++) {
        pcs_random random = {4};
        test_problem grid = grid_problem(&random, 110, 5, 0.3);
        test_problem again = blank_problem(grid.mrf.node_count, 5, 0);
        forbid_above(&grid, pruned ? 0.5F : 2);
        pcsem_mrf_options options = {.size = sizeof options, .max_iterations = 6};
        OK(pcsem_mrf_solve(context, &grid.mrf, &options, &grid.result));
        ck_assert(same_energy(grid.result.energy, energy_of(&grid.mrf, grid.result.indicators)));
        for (size_t t = 0; t < PCS_COUNT(thread_counts); t++) {
            pcsem_context *other = new_context(thread_counts[t]);
            OK(pcsem_mrf_solve(other, &grid.mrf, &options, &again.result));
            ck_assert(again.result.energy == grid.result.energy);
            ck_assert(again.result.bound == grid.result.bound);
            ck_assert_mem_eq(again.result.min_marginals, grid.result.min_marginals,
                             grid.mrf.node_count * 5 * sizeof(float));
            ck_assert_mem_eq(again.result.labels, grid.result.labels,
                             grid.mrf.node_count * sizeof(int32_t));
            pcsem_context_free(other);
        }
        free_problem(&again);
        free_problem(&grid);
    }
}

TEST_MAIN(trees_get_their_optimum_and_min_marginals, energy_and_bound_enclose_the_optimum,
          only_costs_that_matter_are_computed, any_thread_count_gives_the_same_bytes)
