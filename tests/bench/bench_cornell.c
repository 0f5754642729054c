/* The targets on the home graphs of Koppula et al.: accuracy, attributes, and each back end's
 * precision, recall and time with a model from the relaxed oracle. */
#include "bench/cornell_folds.h"

#include <stdio.h>

static const struct {
    const char *backend;
    pcsem_label_rule rule;
} solvers[] = {{"trws", PCSEM_RULE_EXACTLY_ONE}, {"exact", PCSEM_RULE_EXACTLY_ONE},
               {"lp", PCSEM_RULE_EXACTLY_ONE},   {"mip", PCSEM_RULE_EXACTLY_ONE},
               {"trws", PCSEM_RULE_AT_MOST_ONE}, {"qpbo", PCSEM_RULE_ANY_NUMBER}};

static const double seconds_a_graph = 1;
static const char *const rules[] = {"exactly one", "at most one", "any number"};

static pcsem_summary summarise(pcsem_scores *scores) {
    pcsem_summary summary = {.size = sizeof summary};
    MUST(pcsem_scores_summary(scores, &summary));
    pcsem_scores_free(scores);
    return summary;
}

static pcsem_summary validate(const cornell_set *set, pcsem_edge_type edges) {
    pcsem_learn_options learn = cornell_learning(edges);
    pcsem_train_options train = {.size = sizeof train, .learn = &learn, .classes = set->classes};
    pcsem_cv_options options = {.size = sizeof options, .folds = CORNELL_FOLDS, .train = &train};
    pcsem_scores *scores = NULL;
    MUST(pcsem_cross_validate_graphs(&scores, context, set->graphs, set->graph_count, &options));
    return summarise(scores);
}

static void report_solver(const cornell_set *set, pcsem_model *const *models, size_t solver) {
    pcsem_infer_options options = {.size = sizeof options,
                                   .backend = solvers[solver].backend,
                                   .time_limit = seconds_a_graph,
                                   .rule = solvers[solver].rule};
    pcsem_scores *scores = NULL;
    MUST(pcsem_scores_create(&scores, context, set->classes));
    double start = seconds_now();
    for (size_t g = 0; g < set->graph_count; g++) {
        const pcsem_graph *graph = &set->graphs[g];
        pcsem_infer *infer = NULL;
        const pcsem_labels *labels = NULL;
        MUST(pcsem_infer_create(&infer, context, models[fold_of(set, g)], &options));
        MUST(pcsem_infer_label_graph(infer, graph, &labels));
        for (size_t i = 0; i < graph->node_count; i++) {
            int32_t truth = pcsem_classes_code(set->classes, (size_t)graph->labels[i]);
            MUST(pcsem_scores_add(scores, &truth, &labels->codes[i], 1));
        }
        pcsem_infer_free(infer);
    }
    double seconds = seconds_now() - start;
    pcsem_summary summary = summarise(scores);
    printf("%-6s %-12s %9.1f %7.1f %10.2f\n", options.backend, rules[options.rule],
           100 * summary.micro_precision, 100 * summary.micro_recall,
           1000 * seconds / (double)set->graph_count);
}

static void report_solvers(const cornell_set *set) {
    pcsem_model *models[CORNELL_FOLDS];
    double start = seconds_now();
    for (size_t fold = 0; fold < CORNELL_FOLDS; fold++) {
        models[fold] = train_without(set, fold, PCSEM_ORACLE_QPBO);
    }
    printf("parsimon with the relaxed oracle: four folds train in %.0f s\n", seconds_now() - start);
    printf("%-19s precision  recall ms a graph (stopped at %g s)\n", "back end and rule",
           seconds_a_graph);
    for (size_t solver = 0; solver < PCS_COUNT(solvers); solver++) {
        report_solver(set, models, solver);
    }
    for (size_t fold = 0; fold < CORNELL_FOLDS; fold++) {
        pcsem_model_free(models[fold]);
    }
}

int main(void) {
    cornell_set set;
    start_study(0, true);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    MUST(cornell_read(&set, context, real_data("cornell"), "home"));
    double alone = 100 * validate(&set, PCSEM_EDGES_NONE).micro_precision;
    MUST(pcsem_classes_add_indoor_attributes(set.classes));
    pcsem_summary best = validate(&set, PCSEM_EDGES_PARSIMONIOUS);
    printf("home parsimon        %5.1f (target 70; the paper has 73.4)\n",
           100 * best.micro_precision);
    printf("over node-only       %5.1f (target 11)\n", 100 * best.micro_precision - alone);
    printf("attribute precision  %5.1f (target 80; the paper has 83.1)\n",
           100 * best.attribute_precision);
    printf("attribute recall     %5.1f (target 65; the paper has 70.0)\n",
           100 * best.attribute_recall);
    cornell_free(&set);
    MUST(cornell_read(&set, context, real_data("cornell"), "home")); /* Without attributes. */
    report_solvers(&set);
    cornell_free(&set);
    pcsem_context_free(context);
    return 0;
}
