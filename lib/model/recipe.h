/* From a caller's options, a preset and the scenes at hand to a recipe. */
#ifndef PCS_MODEL_RECIPE_H
#define PCS_MODEL_RECIPE_H

#include "feature/plan.h"
#include "model/presets.h"

typedef struct pcs_choice {
    const pcs_preset *preset;
    pcs_recipe recipe;
    /* The channels that were neither asked for nor trusted, so must prove that they help. */
    uint32_t on_trial;
} pcs_choice;

/* The recipe's text lives in `arena`, or is the caller's. */
pcsem_status pcs_choose_recipe(pcsem_context *context, pcs_arena *arena,
                               const pcsem_segment_options *options,
                               const pcsem_scene *const *scenes, size_t scene_count,
                               pcs_choice *choice);

#endif
