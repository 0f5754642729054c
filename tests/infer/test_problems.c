/* What comes into a solve and what goes out: checks, UAI files and a caller's own back end. */
#include "support/harness.h"
#include "support/problems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pcsem_status try_solve(test_problem *problem, const char *backend) {
    pcsem_mrf_options options = {.size = sizeof options, .backend = backend};
    return pcsem_mrf_solve(context, &problem->mrf, &options, &problem->result);
}

START_TEST(wrong_problems_are_refused_with_the_cause) {
    test_problem problem = blank_problem(3, 2, 2);
    memcpy(problem.edges, (uint32_t[]){0, 1, 2, 3}, 4 * sizeof(uint32_t));
    FAILS(try_solve(&problem, NULL), PCSEM_ERROR_ARGUMENT, "edge 1 joins 2 and 3");
    problem.edges[3] = 2;
    FAILS(try_solve(&problem, NULL), PCSEM_ERROR_ARGUMENT, "edge 1 joins 2 and 2");
    problem.edges[3] = 0;
    FAILS(try_solve(&problem, "magic"), PCSEM_ERROR_ARGUMENT, "registered: trws, qpbo");

    static const float wrong[] = {NAN, -INFINITY, 1e30F};
    for (size_t n = 0; n < 3 * PCS_COUNT(wrong); n++) {
        problem.mrf.rule = (pcsem_label_rule)(n / 3);
        problem.node_costs[3] = wrong[n % 3];
        FAILS(try_solve(&problem, NULL), PCSEM_ERROR_ARGUMENT, "node 1: a cost is");
        problem.node_costs[3] = 0;
        problem.edge_costs[5] = wrong[n % 3];
        FAILS(try_solve(&problem, NULL), PCSEM_ERROR_ARGUMENT, "edge 1: a cost is");
    }
    FAILS(try_solve(&problem, "qpbo"), PCSEM_ERROR_ARGUMENT, "edge 1: a cost is");
    problem.mrf.label_counts = (uint32_t[]){1, 2, 3};
    FAILS(try_solve(&problem, NULL), PCSEM_ERROR_ARGUMENT, "node 2 has 3 labels");
    problem.mrf.edge_costs = NULL;
    FAILS(try_solve(&problem, NULL), PCSEM_ERROR_ARGUMENT, "either edge_costs or");
    problem.mrf.label_count = PCSEM_MRF_MAX_LABELS + 1;
    FAILS(try_solve(&problem, NULL), PCSEM_ERROR_LIMIT, "4096 labels");
    free_problem(&problem);
}

START_TEST(an_empty_problem_has_energy_zero) {
    const char *name = NULL;
    for (size_t b = 0; (name = pcsem_context_registered(context, PCSEM_REGISTRY_BACKEND, b)); b++) {
        for (int rule = 0; rule < 3; rule++) {
            pcsem_mrf empty = {.size = sizeof empty, .rule = (pcsem_label_rule)rule};
            pcsem_mrf_options options = {.size = sizeof options, .backend = name};
            pcsem_mrf_result result = {.size = sizeof result};
            OK(pcsem_mrf_solve(context, &empty, &options, &result));
            ck_assert(result.energy == 0 && result.outcome == PCSEM_MRF_OPTIMAL);
        }
    }
}

START_TEST(the_most_labels_work_with_none_beside_them) {
    test_problem problem = blank_problem(1, PCSEM_MRF_MAX_LABELS, 0);
    problem.mrf.rule = PCSEM_RULE_AT_MOST_ONE;
    problem.node_costs[PCSEM_MRF_MAX_LABELS - 1] = -1;
    OK(try_solve(&problem, "exact"));
    ck_assert_int_eq(problem.result.labels[0], PCSEM_MRF_MAX_LABELS - 1);
    free_problem(&problem);
}

static pcsem_status give_one_label(void *user, pcsem_context *given, pcsem_mrf_scratch *scratch,
                                   const pcsem_mrf *problem, const pcsem_mrf_options *options,
                                   pcsem_mrf_result *result) {
    ck_assert(given == context && options && pcsem_mrf_allocate(scratch, 100, 8));
    for (size_t i = 0; i < problem->node_count; i++) {
        result->labels[i] = *(int32_t *)user;
    }
    return PCSEM_OK;
}

START_TEST(a_custom_back_end_has_its_result_completed) {
    int32_t label = 1;
    pcsem_backend backend = {.size = sizeof backend, .name = "constant", .user = &label};
    FAILS(pcsem_register_backend(context, &backend), PCSEM_ERROR_ARGUMENT, "solve function");
    backend.rules = PCSEM_RULE_BIT(PCSEM_RULE_EXACTLY_ONE);
    backend.solve = give_one_label;
    OK(pcsem_register_backend(context, &backend));

    pcs_random random = {1};
    test_problem problem =
        random_problem(&random, (problem_shape){.nodes = 6, .labels = 2, .edges = 9});
    OK(try_solve(&problem, "constant"));
    float *indicators = problem.result.indicators;
    double energy = energy_of(&problem.mrf, indicators);
    ck_assert(same_energy(problem.result.energy, energy) && problem.result.bound == -INFINITY);
    for (size_t i = 0; i < 6; i++) {
        ck_assert(indicators[2 * i] == 0 && indicators[2 * i + 1] == 1);
        memcpy(indicators + 2 * i, (float[]){1, 0}, 2 * sizeof(float));
        const float *marginals = problem.result.min_marginals + 2 * i;
        ck_assert(
            same_energy(marginals[0] - marginals[1], energy_of(&problem.mrf, indicators) - energy));
        memcpy(indicators + 2 * i, (float[]){0, 1}, 2 * sizeof(float));
    }
    label = 2;
    FAILS(try_solve(&problem, "constant"), PCSEM_ERROR_ARGUMENT, "label 2, which does not exist");
    problem.mrf.rule = PCSEM_RULE_ANY_NUMBER;
    FAILS(try_solve(&problem, "constant"), PCSEM_ERROR_UNSUPPORTED, "any number of labels");
    free_problem(&problem);
}

static pcsem_status read_text(pcsem_mrf **problem, const char *text) {
    FILE *file = fopen("model.uai", "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return pcsem_mrf_read_uai(problem, context, "model.uai");
}

START_TEST(uai_files_keep_zeros_constants_and_sizes) {
    static const char *const texts[] = {
        "MARKOV\n2\n2 3\n4\n1 0\n2 1 0\n0\n1 0\n\n2 0.5 1\n6 0 0 2 0 1 0.5\n1 4\n2 1 1\n",
        "\xef\xbb\xbf"
        "bayes\r\n2 2\t3 3 1 0 2 0 1 0\r\n2 5e-1 1.0 6 0 2 1 0 0 .5 1 4"};
    for (size_t n = 0; n < PCS_COUNT(texts); n++) {
        pcsem_mrf *problem = NULL;
        int32_t labels[2];
        pcsem_mrf_result result = {.size = sizeof result, .labels = labels};
        OK(read_text(&problem, texts[n]));
        OK(pcsem_mrf_solve(context, problem, NULL, &result));
        ck_assert(labels[0] == 0 && labels[1] == 1 && same_energy(result.energy, -log(4)));
        pcsem_mrf_free(problem);
    }
}

START_TEST(damaged_uai_files_are_refused_with_the_cause) {
    static const struct {
        const char *text;
        pcsem_status status;
        const char *words;
    } cases[] = {
        {"", PCSEM_ERROR_FORMAT, "model.uai: the file"},
        {"ply\nformat", PCSEM_ERROR_FORMAT, "line 1: expected MARKOV or BAYES"},
        {"MARKOV 4000000000 2", PCSEM_ERROR_FORMAT, "too short for 4000000000 variables"},
        {"MARKOV 1 5000 0", PCSEM_ERROR_FORMAT, "from 1 to 4096"},
        {"MARKOV 3 2 2 2 1 3 0 1 2", PCSEM_ERROR_UNSUPPORTED, "only pairwise"},
        {"MARKOV 1 2 1\n1 1", PCSEM_ERROR_FORMAT, "line 2: expected the index of a variable"},
        {"MARKOV 1 2 1 2 0 0", PCSEM_ERROR_FORMAT, "variable 0 twice"},
        {"MARKOV 1 2 1 1 0 3 1 1 1", PCSEM_ERROR_FORMAT, "product of"},
        {"MARKOV 1 2 1 1 0 2 1", PCSEM_ERROR_FORMAT, "truncated"},
        {"MARKOV 1 2 1 1 0 2 1 -1", PCSEM_ERROR_FORMAT, "not negative, not '-1'"},
        {"MARKOV 1 2 1 1 0 2 1 nan", PCSEM_ERROR_FORMAT, "not 'nan'"},
        {"MARKOV 1 2 1 1 0 2 0,5 1", PCSEM_ERROR_FORMAT, "not '0,5'"},
        {"MARKOV 1 2 1 1 0 2 1 1 1", PCSEM_ERROR_FORMAT, "the end of the file"}};
    pcsem_mrf *problem = NULL;
    for (size_t n = 0; n < PCS_COUNT(cases); n++) {
        FAILS(read_text(&problem, cases[n].text), cases[n].status, cases[n].words);
        ck_assert_ptr_null(problem);
    }
    FAILS(pcsem_mrf_read_uai(&problem, context, "absent.uai"), PCSEM_ERROR_IO, "absent.uai");
}

static void *allocate_until(void *left, size_t bytes) {
    return (*(long *)left)-- == 0 ? NULL : malloc(bytes);
}

static void release(void *left, void *memory) {
    (void)left;
    free(memory);
}

START_TEST(any_allocation_may_fail) {
    long left = -1;
    pcsem_context_options settings = {.size = sizeof settings,
                                      .threads = 1,
                                      .user = &left,
                                      .allocate = allocate_until,
                                      .release = release};
    pcsem_context_free(context);
    ck_assert_int_eq(pcsem_context_create(&context, &settings), PCSEM_OK);
    pcs_random random = {2};
    const char *name = NULL;
    for (size_t b = 0; (name = pcsem_context_registered(context, PCSEM_REGISTRY_BACKEND, b)); b++) {
        for (int rule = 0; rule < 3; rule++) {
            test_problem problem =
                random_problem(&random, (problem_shape){(pcsem_label_rule)rule, 8,
                                                        rule == 1 ? 1 : 2, 60, 0, 0, 3});
            long failing = 0;
            do {
                left = failing++;
                pcsem_status status = try_solve(&problem, name);
                ck_assert_int_eq(status, left < 0 ? PCSEM_ERROR_MEMORY : PCSEM_OK);
            } while (left < 0);
            free_problem(&problem);
        }
    }
}

TEST_MAIN(wrong_problems_are_refused_with_the_cause, an_empty_problem_has_energy_zero,
          the_most_labels_work_with_none_beside_them, a_custom_back_end_has_its_result_completed,
          uai_files_keep_zeros_constants_and_sizes, damaged_uai_files_are_refused_with_the_cause,
          any_allocation_may_fail)
