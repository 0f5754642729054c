/* Cross-validation, and models of a caller's own graphs. */
#ifndef PCSEM_LEARN_H
#define PCSEM_LEARN_H

#include <pcsem/graph.h>
#include <pcsem/model.h>
#include <pcsem/scores.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Trains on an array of labelled graphs. Of the options it reads `classes`, which it needs,
 *  `learn` and `notes`. The model can be saved and loaded, and labels graphs but not scenes. */
PCSEM_API pcsem_status pcsem_model_train_graphs(pcsem_model **out, pcsem_context *context,
                                                const pcsem_graph *graphs, size_t graph_count,
                                                const pcsem_train_options *options);

/** As pcsem_infer_label(), with a class code for each node. The graph's own labels are not read.
 *  Nodes have no heights or segments, so asking for those is PCSEM_ERROR_UNSUPPORTED, as is the
 *  built-in model. */
PCSEM_API pcsem_status pcsem_infer_label_graph(pcsem_infer *infer, const pcsem_graph *graph,
                                               const pcsem_labels **labels);

/** How to cross-validate. */
typedef struct pcsem_cv_options {
    size_t size;
    /** Each fold is a run of neighbours in the list. 0 is four, or one a scene if that is fewer. */
    size_t folds;
    /** Every choice that training makes, C included, is made without the held-out fold. */
    const pcsem_train_options *train;
    /** How to label each held-out fold. Its outputs are ignored, and noise is scored too. */
    const pcsem_infer_options *infer;
} pcsem_cv_options;

/** Labels each fold of the scenes with a model trained on the others, and pools the scores of all
 *  their points, with attributes if the classes have any. Each fold's own score goes to the log.
 *  Release the result with pcsem_scores_free(). */
PCSEM_API pcsem_status pcsem_cross_validate(pcsem_scores **out, pcsem_context *context,
                                            const pcsem_scene *const *scenes, size_t scene_count,
                                            const pcsem_cv_options *options);

/** The same for an array of graphs, in which every labelled node counts once. */
PCSEM_API pcsem_status pcsem_cross_validate_graphs(pcsem_scores **out, pcsem_context *context,
                                                   const pcsem_graph *graphs, size_t graph_count,
                                                   const pcsem_cv_options *options);

/** Gives indoor classes with well-known names, such as "wall", "sofa" or "tableTop", their share
 *  of the ten attributes of Koppula et al. The table is model-labelled. Fails with PCSEM_ERROR_DATA
 *  if it knows none of the names. */
PCSEM_API pcsem_status pcsem_classes_add_indoor_attributes(pcsem_classes *classes);

#ifdef __cplusplus
}
#endif

#endif
