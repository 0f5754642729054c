/* Cross-validation, of scenes or of graphs. */
#include "model/graphs.h"
#include "scene/classes.h"

#include <pcsem/learn.h>

#include <string.h>

enum {
    USUAL_FOLDS = 4
};

typedef struct validation {
    pcsem_context *context;
    pcs_arena arena;
    size_t count;
    const pcsem_scene *const *scenes; /* Or NULL, with: */
    pcsem_graph *graphs;
    size_t folds;
    pcsem_train_options train;
    pcsem_infer_options infer_options;
    pcsem_classes *found_classes;
    pcsem_scores *scores;
    /* Of the fold in hand. */
    pcsem_model *model;
    pcsem_infer *infer;
    pcsem_scores *fold_scores;
} validation;

/* The codes of a scene, without those that are to be treated as unlabelled. */
static pcsem_status true_codes(validation *self, const pcsem_scene *scene, int32_t **codes) {
    size_t count = pcsem_scene_size(scene);
    PCS_NEW(self->context, &self->arena, *codes, count);
    PCS_TRY(pcsem_scene_get_labels(scene, *codes));
    for (size_t u = 0; self->train.unlabelled && u < self->train.unlabelled_count; u++) {
        for (size_t i = 0; i < count; i++) {
            (*codes)[i] = (*codes)[i] == self->train.unlabelled[u] ? PCSEM_UNLABELLED : (*codes)[i];
        }
    }
    return PCSEM_OK;
}

static pcsem_status count_items(validation *self, const int32_t *truth,
                                const pcsem_labels *labels) {
    PCS_TRY(pcsem_scores_add(self->fold_scores, truth, labels->codes, labels->count));
    PCS_TRY(pcsem_scores_add(self->scores, truth, labels->codes, labels->count));
    if (labels->attributes) {
        PCS_TRY(
            pcsem_scores_add_attributes(self->scores, truth, labels->attributes, labels->count));
    }
    return PCSEM_OK;
}

static pcsem_status score_scene(validation *self, const pcsem_scene *scene) {
    const pcsem_labels *labels = NULL;
    int32_t *truth = NULL;
    PCS_TRY(true_codes(self, scene, &truth));
    PCS_TRY(pcsem_infer_label(self->infer, scene, &labels));
    return count_items(self, truth, labels);
}

static pcsem_status score_graph(validation *self, const pcsem_graph *graph) {
    if (!graph->labels) {
        return PCSEM_OK;
    }
    const pcsem_labels *labels = NULL;
    int32_t *truth = NULL;
    PCS_NEW(self->context, &self->arena, truth, graph->node_count);
    for (size_t i = 0; i < graph->node_count; i++) {
        truth[i] = pcsem_classes_code(self->train.classes, (size_t)graph->labels[i]);
    }
    PCS_TRY(pcsem_infer_label_graph(self->infer, graph, &labels));
    return count_items(self, truth, labels);
}

/* Trains on all but items [begin, end). */
static pcsem_status train_without(validation *self, size_t begin, size_t end) {
    const char *items = self->scenes ? (const char *)self->scenes : (const char *)self->graphs;
    size_t size = self->scenes ? sizeof(const pcsem_scene *) : sizeof *self->graphs;
    size_t count = self->count - (end - begin);
    char *rest = NULL;
    PCS_NEW(self->context, &self->arena, rest, count * size);
    memcpy(rest, items, begin * size);
    memcpy(rest + begin * size, items + end * size, (count - begin) * size);
    const void *list = rest;
    return self->scenes
               ? pcsem_model_train(&self->model, self->context, (const pcsem_scene *const *)list,
                                   count, &self->train)
               : pcsem_model_train_graphs(&self->model, self->context, list, count, &self->train);
}

static pcsem_status run_fold(validation *self, size_t fold) {
    size_t begin = fold * self->count / self->folds;
    size_t end = (fold + 1) * self->count / self->folds;
    PCS_TRY(train_without(self, begin, end));
    PCS_TRY(pcsem_infer_create(&self->infer, self->context, self->model, &self->infer_options));
    PCS_TRY(pcsem_scores_create(&self->fold_scores, self->context, self->train.classes));
    for (size_t i = begin; i < end; i++) {
        pcs_mark mark = pcs_arena_mark(&self->arena);
        PCS_TRY(self->scenes ? score_scene(self, self->scenes[i])
                             : score_graph(self, &self->graphs[i]));
        pcs_arena_rewind(&self->arena, mark);
    }
    pcsem_summary summary = {.size = sizeof summary};
    PCS_TRY(pcsem_scores_summary(self->fold_scores, &summary));
    pcs_log(self->context, PCSEM_LOG_INFO, "fold %zu of %zu: mIoU %.1f, accuracy %.1f", fold + 1,
            self->folds, 100 * summary.mean_iou, 100 * summary.micro_recall);
    return PCSEM_OK;
}

static pcsem_status run_folds(validation *self) {
    self->infer_options.label_noise = 1;
    self->infer_options.split_vegetation = 0;
    self->infer_options.outputs =
        self->train.classes->attribute_count > 0 ? PCSEM_OUTPUT_ATTRIBUTES : 0;
    PCS_TRY(pcsem_scores_create(&self->scores, self->context, self->train.classes));
    for (size_t fold = 0; fold < self->folds; fold++) {
        pcsem_status status = run_fold(self, fold);
        pcsem_scores_free(self->fold_scores);
        pcsem_infer_free(self->infer);
        pcsem_model_free(self->model);
        self->fold_scores = NULL;
        self->infer = NULL;
        self->model = NULL;
        char subject[32];
        pcs_format(self->context, subject, sizeof subject, "fold %zu", fold + 1);
        PCS_TRY(pcs_blame(self->context, status, subject));
    }
    return PCSEM_OK;
}

static pcsem_status read_options(validation *self, const void *items,
                                 const pcsem_cv_options *given) {
    pcsem_cv_options options;
    PCS_TRY(PCS_COPY_SIZED(self->context, &options, given));
    PCS_TRY(PCS_COPY_SIZED(self->context, &self->train, options.train));
    PCS_TRY(PCS_COPY_SIZED(self->context, &self->infer_options, options.infer));
    self->folds = options.folds > 0 ? options.folds : PCS_MIN(self->count, (size_t)USUAL_FOLDS);
    if (!items || self->count < 2) {
        return PCS_FAIL(self->context, PCSEM_ERROR_ARGUMENT,
                        "cross-validation holds out whole scenes, so it needs at least 2");
    }
    if (self->folds < 2 || self->folds > self->count) {
        return PCS_FAIL(self->context, PCSEM_ERROR_ARGUMENT,
                        "cross-validation needs at least 2 folds and a scene for each, but has %zu "
                        "folds and %zu scenes",
                        self->folds, self->count);
    }
    return PCSEM_OK;
}

static pcsem_status validate_scenes(validation *self, const pcsem_cv_options *options) {
    PCS_TRY(read_options(self, (const void *)self->scenes, options));
    if (!self->train.classes) {
        /* One table for all folds, so that a class which a fold's training lacks still counts. */
        PCS_TRY(pcsem_classes_from_scenes(&self->found_classes, self->context, self->scenes,
                                          self->count, self->train.unlabelled,
                                          self->train.unlabelled_count));
        self->train.classes = self->found_classes;
    }
    return run_folds(self);
}

static pcsem_status validate_graphs(validation *self, const pcsem_graph *graphs,
                                    const pcsem_cv_options *options) {
    PCS_TRY(read_options(self, graphs, options));
    if (!self->train.classes) {
        return PCS_FAIL(self->context, PCSEM_ERROR_ARGUMENT, "graphs need a class table");
    }
    PCS_TRY(pcs_graphs_accept(self->context, &self->arena, graphs, self->count,
                              self->train.classes->count, &self->graphs));
    return run_folds(self);
}

static pcsem_status finish(validation *self, pcsem_status status, pcsem_scores **out) {
    pcsem_classes_free(self->found_classes);
    pcs_arena_release(&self->arena);
    if (status != PCSEM_OK) {
        pcsem_scores_free(self->scores);
    }
    *out = status == PCSEM_OK ? self->scores : NULL;
    return status;
}

pcsem_status pcsem_cross_validate(pcsem_scores **out, pcsem_context *context,
                                  const pcsem_scene *const *scenes, size_t scene_count,
                                  const pcsem_cv_options *options) {
    if (!out || !context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    validation self = {.context = context,
                       .arena = pcs_arena_new(context),
                       .count = scene_count,
                       .scenes = scenes};
    return finish(&self, validate_scenes(&self, options), out);
}

pcsem_status pcsem_cross_validate_graphs(pcsem_scores **out, pcsem_context *context,
                                         const pcsem_graph *graphs, size_t graph_count,
                                         const pcsem_cv_options *options) {
    if (!out || !context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    validation self = {.context = context, .arena = pcs_arena_new(context), .count = graph_count};
    return finish(&self, validate_graphs(&self, graphs, options), out);
}
