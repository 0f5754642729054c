/* The inside of a pcsem_infer, for tiling and object search. */
#ifndef PCS_MODEL_INFER_H
#define PCS_MODEL_INFER_H

#include "model/model.h"

/* ASPRS codes. */
enum {
    PCS_LOW_VEGETATION = 3,
    PCS_HIGH_VEGETATION = 5
};

struct pcsem_infer {
    pcs_arena arena; /* Holds the handle itself. */
    pcsem_context *context;
    pcsem_infer_options options;
    const pcsem_model *given; /* The caller's model. */
    const pcsem_model *model; /* The same, or the built-in one's link for this density. */
    pcs_plan *plan;           /* That of `model`; NULL if it was trained on graphs. */
    pcs_arena plan_arena;
    uint8_t *allowed; /* Per class, or NULL. */

    /* The last scene. */
    pcsem_segments segments;
    pcsem_graph graph;
    pcs_labelling labelling; /* Per segment. */
    pcsem_labels labels;     /* Per point. */
};

/* pcsem_infer_label() is these three steps, with pcs_plan_frame() in the middle. Tiles take the
 * first once, on a typical piece at its true density, and share one frame. */
pcsem_status pcs_infer_adapt(pcsem_infer *infer, const pcsem_scene *scene);
pcsem_status pcs_infer_label_in(pcsem_infer *infer, const pcsem_scene *scene,
                                const pcs_frame *frame, const pcsem_labels **labels);

static inline bool pcs_infer_needs_heights(const pcsem_infer *infer) {
    return (infer->options.outputs & PCSEM_OUTPUT_HEIGHT) || infer->options.split_vegetation;
}

/* Fills `labelling` from `graph`, whose features are in `rows` unless that is NULL. */
pcsem_status pcs_infer_label_nodes(pcsem_infer *infer, const pcs_rows *rows);

/* Fills `labels` from `labelling`. */
pcsem_status pcs_infer_label_points(pcsem_infer *infer);

#endif
