/* Labelled scenes as labelled graphs. Only labelled segments and those near them are kept, and past
 * the preset's limit only a sample of the blocks, so memory does not grow with the scenes. */
#ifndef PCS_MODEL_TRAINING_SET_H
#define PCS_MODEL_TRAINING_SET_H

#include "feature/plan.h"
#include "model/blocks.h"
#include "model/presets.h"

#include <pcsem/model.h>

typedef struct pcs_site pcs_site;

typedef struct pcs_training_set {
    /* Set by the caller. */
    pcsem_context *context;
    const pcsem_scene *const *scenes;
    size_t scene_count;
    const pcsem_train_options *options; /* Full-size, with classes. */
    const pcs_preset *preset;
    bool classes_found; /* They are the scenes' codes, not the user's table. */
    bool connect;
    pcs_arena arena;
    pcsem_segments segments;

    const pcs_plan *plan;
    pcs_site *sites; /* One a scene. */
    pcsem_graph *graphs;
    size_t graph_count;
    size_t node_count; /* The labelled ones. */
    uint32_t group_count;
    size_t class_nodes[PCSEM_MAX_CLASSES];
    size_t total_points;
    size_t seen_points;
    size_t seen_nodes;
    size_t unlabelled_nodes;
    double credit; /* Towards the next block to keep. */
} pcs_training_set;

/* Counts the scenes' labelled points, by class. */
pcsem_status pcs_training_set_count(const pcs_training_set *set, uint64_t *class_points);

/* Forgets any graphs, and makes one of each scene that has labels. */
pcsem_status pcs_training_set_build(pcs_training_set *set, const pcs_plan *plan);

/* Adds turned, rescaled and thinned copies, while the preset wants more. */
pcsem_status pcs_training_set_augment(pcs_training_set *set);

#endif
