/* Every back end on its own graphs: large generated ones, the UAI files, and the trained home
 * graphs, the last two beside toulbar2. Writes its working files to the current folder. */
#include "bench/cornell_folds.h"
#include "infer/solve.h"
#include "support/problems.h"
#include "support/toulbar2.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TIME_LIMIT = 5,
    LARGEST_UAI = 1000
};

static const char *const outcomes[] = {"approximate", "optimal", "time limit", "infeasible"};
static pcs_arena arena;

/* The best of up to five runs, with memory reused as in labelling; NaN if it is unsupported. */
static double time_solve(const pcsem_mrf *problem, pcsem_mrf_options options,
                         pcsem_mrf_result *result) {
    const pcsem_backend *backend = NULL;
    MUST(pcs_find_backend(context, options.backend, &backend));
    options.time_limit = TIME_LIMIT;
    double best = INFINITY;
    for (int run = 0; run < 5 && (run == 0 || best < 0.05); run++) {
        double start = seconds_now();
        pcsem_status status = pcs_solve(context, backend, &arena, problem, &options, result);
        if (status == PCSEM_ERROR_UNSUPPORTED) {
            return NAN;
        }
        MUST(status);
        best = fmin(best, seconds_now() - start);
    }
    return best;
}

static void print_row(const char *subject, const pcsem_mrf *problem, pcsem_mrf_options options) {
    pcsem_mrf_result result = {0};
    double seconds = time_solve(problem, options, &result);
    if (!isnan(seconds)) {
        printf("%-28s %-8s %9.2f %12.4f %12.4f  %s\n", subject, options.backend, 1e3 * seconds,
               result.energy, result.bound, outcomes[result.outcome]);
    }
}

static void report_large_graphs(void) {
    static const struct {
        uint32_t side;
        uint32_t labels;
        float margin;
    } cases[] = {{173, 9, 0.5F}, {173, 9, 1}, {173, 9, 9}, {447, 9, 0.5F}};
    for (size_t n = 0; n < PCS_COUNT(cases); n++) {
        pcs_random random = {1};
        test_problem grid = grid_problem(&random, cases[n].side, cases[n].labels, 0.2);
        double kept = forbid_above(&grid, cases[n].margin);
        char subject[64];
        snprintf(subject, sizeof subject, "%zu nodes, %.1f labels", grid.mrf.node_count, kept);
        print_row(
            subject, &grid.mrf,
            (pcsem_mrf_options){
                .backend = "trws", .max_iterations = 8, .tolerance = 1e-3, .skip_fixed_edges = 1});
        print_row(subject, &grid.mrf,
                  (pcsem_mrf_options){.backend = "exact", .skip_fixed_edges = 1});
        free_problem(&grid);
    }
}

static void report_uai_file(const char *path) {
    const char *subject = strrchr(path, '/') + 1;
    const char *name = NULL;
    pcsem_mrf *problem = NULL;
    MUST(pcsem_mrf_read_uai(&problem, context, path));
    for (size_t b = 0; (name = pcsem_context_registered(context, PCSEM_REGISTRY_BACKEND, b)); b++) {
        print_row(subject, problem, (pcsem_mrf_options){.backend = name});
    }
    int32_t labels[LARGEST_UAI];
    double seconds = 0;
    if (problem->node_count <= LARGEST_UAI &&
        run_toulbar2(path, problem->node_count, TIME_LIMIT, labels, &seconds)) {
        printf("%-28s %-8s %9.2f\n", subject, "toulbar2", 1e3 * seconds);
    } else {
        printf("%-28s %-8s no proof in %d s\n", subject, "toulbar2", TIME_LIMIT);
    }
    pcsem_mrf_free(problem);
}

/* A back end that copies the problem that a model states. */
static pcsem_status capture(void *user, pcsem_context *owner, pcsem_mrf_scratch *scratch,
                            const pcsem_mrf *problem, const pcsem_mrf_options *options,
                            pcsem_mrf_result *result) {
    (void)owner;
    (void)scratch;
    (void)options;
    (void)result;
    size_t width = problem->label_count;
    test_problem *copy = user;
    *copy = blank_problem(problem->node_count, width, problem->edge_count);
    memcpy(copy->node_costs, problem->node_costs, problem->node_count * width * sizeof(float));
    memcpy(copy->edges, problem->edges, 2 * problem->edge_count * sizeof(uint32_t));
    for (size_t cell = 0; cell < problem->edge_count * width * width; cell++) {
        copy->edge_costs[cell] =
            pair_cost(problem, cell / width / width, (uint32_t)(cell / width % width),
                      (uint32_t)(cell % width));
    }
    return PCSEM_OK;
}

typedef struct home_totals {
    double toulbar2;
    double exact;
    double trws;
    size_t graphs;
    size_t proved;
    size_t nodes;
    size_t agreeing;
} home_totals;

static void time_home_graph(test_problem *home, home_totals *totals) {
    int32_t optimum[CORNELL_MOST_NODES];
    double seconds = 0;
    char path[32];
    snprintf(path, sizeof path, "home-%zu.uai", ++totals->graphs);
    if (!write_uai(&home->mrf, path) ||
        !run_toulbar2(path, home->mrf.node_count, 600, optimum, &seconds)) {
        MUST(pcsem_context_fail(context, PCSEM_ERROR_IO, "toulbar2 failed, or is not installed"));
    }
    pcsem_mrf_result result = {.labels = home->result.labels};
    totals->toulbar2 += seconds;
    totals->exact += time_solve(&home->mrf, (pcsem_mrf_options){.backend = "exact"}, &result);
    totals->proved += result.outcome == PCSEM_MRF_OPTIMAL &&
                      same_energy(labelling_energy(&home->mrf, result.labels),
                                  labelling_energy(&home->mrf, optimum));
    totals->trws += time_solve(&home->mrf, (pcsem_mrf_options){.backend = "trws"}, &result);
    for (size_t i = 0; i < home->mrf.node_count; i++, totals->nodes++) {
        totals->agreeing += result.labels[i] == optimum[i];
    }
}

static void print_home_totals(home_totals totals) {
    double agreement = 100.0 * (double)totals.agreeing / (double)totals.nodes;
    printf("\n%zu home graphs, each from a model that did not train on it\n", totals.graphs);
    printf("toulbar2 %8.1f ms in all, by its own clock\n", 1e3 * totals.toulbar2);
    printf("exact    %8.1f ms, %.3f of that (at most 0.5: %s); %zu optima agree\n",
           1e3 * totals.exact, totals.exact / totals.toulbar2,
           verdict(totals.exact <= totals.toulbar2 / 2 && totals.proved == totals.graphs),
           totals.proved);
    printf(
        "trws     %8.1f ms, %.3f of that (at most 0.05: %s); %.1f%% of labels optimal (95: %s)\n",
        1e3 * totals.trws, totals.trws / totals.toulbar2,
        verdict(totals.trws <= totals.toulbar2 / 20), agreement, verdict(agreement >= 95));
}

static void report_home_graphs(void) {
    test_problem home = {0};
    pcsem_backend spy = {.size = sizeof spy,
                         .name = "capture",
                         .rules = PCSEM_RULE_BIT(PCSEM_RULE_EXACTLY_ONE),
                         .user = &home,
                         .solve = capture};
    pcsem_infer_options options = {.size = sizeof options, .backend = spy.name};
    cornell_set set;
    home_totals totals = {0};
    MUST(pcsem_register_backend(context, &spy));
    MUST(cornell_read(&set, context, real_data("cornell"), "home"));
    for (size_t fold = 0, g = 0; fold < CORNELL_FOLDS; fold++) {
        pcsem_model *model = train_without(&set, fold, PCSEM_ORACLE_TRWS);
        pcsem_infer *infer = NULL;
        MUST(pcsem_infer_create(&infer, context, model, &options));
        for (; fold_of(&set, g) == fold; g++) {
            const pcsem_labels *labels = NULL;
            MUST(pcsem_infer_label_graph(infer, &set.graphs[g], &labels));
            time_home_graph(&home, &totals);
            free_problem(&home);
        }
        pcsem_infer_free(infer);
        pcsem_model_free(model);
    }
    cornell_free(&set);
    print_home_totals(totals);
}

/* With an argument, only that part: large, uai or home. */
int main(int count, char **words) {
    const char *part = count > 1 ? words[1] : "large uai home";
    start_study(0, true);
    arena = pcs_arena_new(context);
    printf("%-28s %-8s %9s %12s %12s\n", "problem", "back end", "ms", "energy", "bound");
    if (strstr(part, "large")) {
        report_large_graphs();
    }
    glob_t files;
    if (strstr(part, "uai") && glob(real_data("uai/*.uai"), 0, NULL, &files) == 0) {
        for (size_t n = 0; n < files.gl_pathc; n++) {
            report_uai_file(files.gl_pathv[n]);
        }
        globfree(&files);
    }
    if (strstr(part, "home")) {
        report_home_graphs();
    }
    pcs_arena_release(&arena);
    pcsem_context_free(context);
    return 0;
}
