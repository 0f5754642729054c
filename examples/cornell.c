/* Reproduces Table 2 of Koppula et al. (2011) from the authors' own graphs, by cross-validation
 * through the public API. Each line is: set, model, micro precision, macro precision and macro
 * recall, in per cent. */
#include "cornell_data.h"

#include <stdio.h>

static const struct {
    const char *name;
    pcsem_edge_type edges;
    pcsem_column_use columns;
} models[] = {{"image", PCSEM_EDGES_NONE, PCSEM_USE_APPEARANCE},
              {"shape", PCSEM_EDGES_NONE, PCSEM_USE_SHAPE},
              {"node", PCSEM_EDGES_NONE, PCSEM_USE_ALL},
              {"assoc", PCSEM_EDGES_ASSOCIATIVE, PCSEM_USE_ALL},
              {"nonassoc", PCSEM_EDGES_NON_ASSOCIATIVE, PCSEM_USE_ALL},
              {"parsimon", PCSEM_EDGES_PARSIMONIOUS, PCSEM_USE_ALL}};

/* Prints the scores if `status` is good, and frees them. */
static pcsem_status print_row(const cornell_set *set, const char *model, pcsem_scores *scores,
                              pcsem_status status) {
    pcsem_summary summary;
    PCSEM_INIT(&summary);
    if (status == PCSEM_OK) {
        status = pcsem_scores_summary(scores, &summary);
        printf("%s %s %.1f %.1f %.1f\n", set->name, model, 100 * summary.micro_precision,
               100 * summary.macro_precision, 100 * summary.macro_recall);
        (void)fflush(stdout);
    }
    pcsem_scores_free(scores);
    return status;
}

/* Every segment gets the commonest class. */
static pcsem_status print_commonest(pcsem_context *context, const cornell_set *set) {
    size_t counts[CORNELL_CLASSES] = {0};
    size_t commonest = 0;
    for (size_t g = 0; g < set->graph_count; g++) {
        for (size_t i = 0; i < set->graphs[g].node_count; i++) {
            size_t label = (size_t)set->graphs[g].labels[i];
            commonest = ++counts[label] > counts[commonest] ? label : commonest;
        }
    }
    int32_t guess = pcsem_classes_code(set->classes, commonest);
    pcsem_scores *scores = NULL;
    pcsem_status status = pcsem_scores_create(&scores, context, set->classes);
    for (size_t k = 0; k < CORNELL_CLASSES; k++) {
        int32_t truth = pcsem_classes_code(set->classes, k);
        for (size_t i = 0; status == PCSEM_OK && i < counts[k]; i++) {
            status = pcsem_scores_add(scores, &truth, &guess, 1);
        }
    }
    return print_row(set, "max", scores, status);
}

static pcsem_status print_set(pcsem_context *context, const char *folder, const char *name) {
    cornell_set set;
    pcsem_status status = cornell_read(&set, context, folder, name);
    if (status == PCSEM_OK) {
        status = print_commonest(context, &set);
    }
    for (size_t m = 0; status == PCSEM_OK && m < sizeof models / sizeof *models; m++) {
        if (models[m].edges != PCSEM_EDGES_NONE && set.graphs[0].edge_count == 0) {
            break;
        }
        pcsem_learn_options learn = cornell_learning(models[m].edges);
        learn.columns = models[m].columns;
        pcsem_train_options train = {.size = sizeof train, .learn = &learn, .classes = set.classes};
        pcsem_cv_options options = {
            .size = sizeof options, .folds = CORNELL_FOLDS, .train = &train};
        pcsem_scores *scores = NULL;
        status =
            pcsem_cross_validate_graphs(&scores, context, set.graphs, set.graph_count, &options);
        status = print_row(&set, models[m].name, scores, status);
    }
    cornell_free(&set);
    return status;
}

int main(int count, char **arguments) {
    if (count != 2) {
        (void)fprintf(stderr, "usage: cornell FOLDER\n");
        return 2;
    }
    pcsem_context *context = NULL;
    if (pcsem_context_create(&context, NULL) != PCSEM_OK) {
        return 1;
    }
    int failed = print_set(context, arguments[1], "home") != PCSEM_OK ||
                 print_set(context, arguments[1], "office") != PCSEM_OK;
    if (failed) {
        (void)fprintf(stderr, "cornell: %s\n", pcsem_context_error(context));
    }
    pcsem_context_free(context);
    return failed;
}
