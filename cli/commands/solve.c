/* pcsem solve */
#include "program.h"

static pcsem_status solve_problem(program *program, const pcsem_mrf *problem) {
    static const char *const outcomes[] = {"approximate", "optimal", "time limit", "infeasible"};
    pcsem_mrf_result result;
    PCSEM_INIT(&result);
    result.labels = take(program, problem->node_count, sizeof *result.labels);
    double start = seconds_now();
    TRY(pcsem_mrf_solve(program->context, problem, &program->settings.solve, &result));
    double seconds = seconds_now() - start;
    if (result.outcome == PCSEM_MRF_INFEASIBLE) {
        return fail(program, "%s: it is infeasible: every labelling has a zero potential",
                    program->settings.operands[0]);
    }
    size_t undecided = 0;
    for (size_t i = 0; i < problem->node_count; i++) {
        undecided += result.labels[i] < 0;
    }
    cJSON *report = program->report;
    cJSON_AddNumberToObject(report, "energy", result.energy);
    cJSON_AddNumberToObject(report, "bound", result.bound);
    cJSON_AddBoolToObject(report, "optimal", result.outcome == PCSEM_MRF_OPTIMAL);
    add_text(report, "outcome", outcomes[result.outcome]);
    add_count(report, "undecided", undecided);
    add_count(report, "iterations", result.iterations);
    add_rounded(report, "seconds", seconds);
    cJSON_AddItemToObject(report, "labels",
                          cJSON_CreateIntArray(result.labels, (int)problem->node_count));
    print_report(program);
    return PCSEM_OK;
}

static pcsem_status solve(program *program) {
    pcsem_mrf *problem = NULL;
    TRY(pcsem_mrf_read_uai(&problem, program->context, program->settings.operands[0]));
    pcsem_status status = solve_problem(program, problem);
    pcsem_mrf_free(problem);
    return status;
}

static const option_group own_options = {
    "Solving",
    OPTIONS(
        {"backend", BACKENDS, NAMES, SETTING(solve.backend), 0, 0,
         "trws, the default, is quick and approximate. qpbo, for binary variables, and lp solve "
         "a relaxation, and give -1 where it is undecided. mip and exact prove the optimum."},
        {"time-limit", "SECONDS", NUMBER, SETTING(solve.time_limit), 0, 1e9,
         "Stop after this long, with the best labelling so far and its bound."},
        {"iterations", "N", COUNT, SETTING(solve.max_iterations), 1, 1e9,
         "The most sweeps of message passing."},
        {"tolerance", "SHARE", NUMBER, SETTING(solve.tolerance), 0, 1,
         "The gap, or gain in the bound, under which message passing stops."})};

const command solve_command = {
    .name = "solve",
    .summary = "Minimise the energy of a pairwise UAI problem.",
    .usage = "[--backend NAME] [OPTION...] FILE.uai",
    .description =
        "Finds the most probable labelling of a pairwise Markov random field. The energy "
        "is minus the sum of the logarithms of the potentials, and no labelling has an "
        "energy under the bound.",
    .examples = {"pcsem solve --backend exact --time-limit 60 --json grid.uai"},
    .min_operands = 1,
    .max_operands = 1,
    .groups = {&own_options, &report_options, &common_options},
    .run = solve};
