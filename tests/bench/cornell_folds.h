/* Models of the Cornell graphs with one fold held out. */
#ifndef BENCH_CORNELL_FOLDS_H
#define BENCH_CORNELL_FOLDS_H

#include "bench/study.h"
#include "cornell_data.h"

static inline size_t fold_of(const cornell_set *set, size_t graph) {
    return graph * CORNELL_FOLDS / set->graph_count;
}

static inline pcsem_model *train_without(const cornell_set *set, size_t fold, pcsem_oracle oracle) {
    pcsem_graph rest[CORNELL_MOST_SCENES];
    size_t count = 0;
    for (size_t g = 0; g < set->graph_count; g++) {
        rest[count] = set->graphs[g];
        count += fold_of(set, g) != fold;
    }
    pcsem_learn_options learn = cornell_learning(PCSEM_EDGES_PARSIMONIOUS);
    learn.oracle = oracle;
    pcsem_train_options train = {.size = sizeof train, .learn = &learn, .classes = set->classes};
    pcsem_model *model = NULL;
    MUST(pcsem_model_train_graphs(&model, context, rest, count, &train));
    return model;
}

#endif
