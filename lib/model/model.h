/* The inside of a pcsem_model. */
#ifndef PCS_MODEL_MODEL_H
#define PCS_MODEL_MODEL_H

#include "feature/plan.h"
#include "learn/network.h"

#include <pcsem/model.h>

/* What a model remembers of a segmenter or feature, to notice that it has changed. */
typedef struct pcs_stamp {
    uint32_t version;
    uint32_t width;
} pcs_stamp;

struct pcsem_model {
    pcs_arena arena; /* Holds the model itself. */
    pcsem_model_info info;
    const pcsem_classes *classes;
    uint64_t *class_points;
    const pcs_network *network;
    /* Its segmenter is NULL in a model that was trained on graphs. */
    pcs_recipe recipe;
    pcs_stamp *stamps; /* The segmenter's, the node features', then the edge features'. */
    size_t stamp_count;
    /* The built-in model is a chain of models, from dense clouds to sparse ones. */
    bool airborne;
    pcsem_model *sparser;
};

/* A model with the options' classes, which must be set, and its notes, but no network or recipe
 * yet. `options` is full-size. */
pcsem_status pcs_model_new(pcsem_context *context, const pcsem_train_options *options,
                           pcsem_model **out);

/* Trains the model's network on labelled graphs. `learn` is full-size. */
pcsem_status pcs_model_learn(pcsem_context *context, pcsem_model *model, const pcsem_graph *graphs,
                             size_t graph_count, const pcsem_learn_options *learn);

/* Records how the model cuts and describes scenes. */
pcsem_status pcs_model_set_plan(pcsem_context *context, pcsem_model *model, const char *preset,
                                const pcs_plan *plan);

/* The model's plan in this context, which must have the same versions of its parts. */
pcsem_status pcs_model_plan(pcsem_context *context, pcs_arena *arena, const pcsem_model *model,
                            pcs_plan **out);

/* The bytes of the model's file. */
void pcs_model_put(pcs_buffer *out, const pcsem_model *model);

/* A model with nothing in it. */
pcsem_status pcs_model_empty(pcsem_context *context, pcsem_model **out);

pcsem_status pcs_model_copy_text(pcsem_context *context, pcsem_model *model, const char *text,
                                 const char **out);

/* Frees the model and clears the pointer, unless `status` is PCSEM_OK. Returns `status`. */
pcsem_status pcs_model_keep_if(pcsem_status status, pcsem_model **model);

/* Fills `info` from the network and the recipe. */
void pcs_model_summarise(pcsem_model *model);

#endif
