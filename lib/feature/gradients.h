/* Histograms of oriented gradients, in the 31-number form of Felzenszwalb et al. (2010). */
#ifndef PCS_FEATURE_GRADIENTS_H
#define PCS_FEATURE_GRADIENTS_H

#include "base/context.h"

enum {
    PCS_HOG_SIGNED = 18,
    PCS_HOG_UNSIGNED = 9,
    PCS_HOG_ENERGIES = 4,
    PCS_HOG_WIDTH = PCS_HOG_SIGNED + PCS_HOG_UNSIGNED + PCS_HOG_ENERGIES
};

/* The three groups in that order, then a 1, so that a sum of cells counts them. */
typedef struct pcs_hog_cell {
    float values[PCS_HOG_WIDTH + 1];
} pcs_hog_cell;

typedef struct pcs_hog {
    /* Set by the caller. */
    const uint8_t *image; /* Three bytes a pixel, with no gaps. */
    size_t width;
    size_t height;
    size_t cell_size; /* In pixels. */

    size_t columns;
    size_t rows;
    pcs_hog_cell *cells; /* Row by row; those at the right and bottom may overhang. */
} pcs_hog;

pcsem_status pcs_hog_compute(pcsem_context *context, pcs_arena *arena, pcs_hog *hog);

#endif
