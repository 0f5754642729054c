/* Turns each column into a byte, for the trees and the perceptron. */
#ifndef PCS_LEARN_QUANTISER_H
#define PCS_LEARN_QUANTISER_H

#include "learn/sample.h"

/* Rows of bytes are `stride` apart. A column that is masked or constant is always 0. */
typedef struct pcs_quantiser {
    size_t width;
    size_t stride; /* Whole vectors, with room for one more column. */
    float *values; /* Holds the arrays below, each of `stride`. */
    float *centres;
    float *scales;
    float *gains;
    float *offsets;
    float *input_gains; /* A byte times this, plus input_offsets, is standardised. */
    float *input_offsets;
} pcs_quantiser;

/* A sample and its bytes. */
typedef struct pcs_quantised {
    const pcs_sample *sample;
    const pcs_quantiser *quantiser;
    uint8_t *rows;
} pcs_quantised;

/* The quantiser lives in `arena`, and the sample's bytes in `scratch`. */
pcsem_status pcs_quantiser_fit(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                               const pcs_sample *sample, pcs_quantiser *quantiser,
                               pcs_quantised *data);

void pcs_quantise(const pcs_quantiser *quantiser, const float *row, uint8_t *bytes);

/* Gives `stride` standardised inputs a row; the one after the last column is a constant 1. */
void pcs_standardise(const pcs_quantiser *quantiser, const uint8_t *bytes, size_t count,
                     float *inputs);

void pcs_quantiser_put(pcs_buffer *out, const pcs_quantiser *quantiser);
pcsem_status pcs_quantiser_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                               size_t width, pcs_quantiser *quantiser);

#endif
