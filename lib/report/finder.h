/* The inside of a pcsem_finder. */
#ifndef PCS_REPORT_FINDER_H
#define PCS_REPORT_FINDER_H

#include "model/infer.h"
#include "report/coordinates.h"

#include <pcsem/find.h>

/* Scores on a grid in local metres; x varies fastest. */
typedef struct pcs_heat {
    pcs_vec corner;
    float spacing;
    size_t size[3];
    float *scores; /* NaN outside the scene, and where no surface is beside it. */
    size_t best;
} pcs_heat;

struct pcsem_finder {
    pcs_arena home; /* Holds the handle itself. */
    pcsem_context *context;
    pcsem_find_options options;
    pcsem_infer *infer;

    /* The last search. */
    pcs_arena arena;
    bool wanted[PCSEM_MAX_CLASSES];
    pcsem_found found;
    pcs_heat heat;
};

/* Each fills its part of `found`, once the scene is labelled. */
pcsem_status pcs_find_instances(pcsem_finder *finder);
pcsem_status pcs_find_places(pcsem_finder *finder);

/* Scores the grid of `heat`, or gives a reason in found.no_places. */
pcsem_status pcs_imagine_places(pcsem_finder *finder);

static inline size_t pcs_heat_count(const pcs_heat *heat) {
    return heat->size[0] * heat->size[1] * heat->size[2];
}

static inline pcs_vec pcs_heat_position(const pcs_heat *heat, size_t index) {
    size_t row = index / heat->size[0];
    size_t layer = row / heat->size[1];
    pcs_vec steps = {(float)(index % heat->size[0]), (float)(row % heat->size[1]), (float)layer, 0};
    return heat->corner + steps * heat->spacing;
}

#endif
