/* The smooth scorer: a linear softmax model with a small hidden layer beside it. */
#ifndef PCS_LEARN_PERCEPTRON_H
#define PCS_LEARN_PERCEPTRON_H

#include "learn/quantiser.h"

typedef struct pcs_perceptron {
    size_t inputs; /* The columns and a constant. */
    size_t hidden; /* Whole vectors. */
    size_t lanes;  /* The classes, padded. */
    /* inputs x (hidden + lanes) weights, and then hidden x lanes. */
    float *weights;
} pcs_perceptron;

/* Gives it its shape, and room for its weights. */
pcsem_status pcs_perceptron_new(pcsem_context *context, pcs_arena *arena, size_t width,
                                size_t hidden, size_t class_count, pcs_perceptron *perceptron);

/* Learns from up to `visits` rows, drawn by weight from outside `fold`. */
pcsem_status pcs_perceptron_fit(pcsem_context *context, pcs_arena *scratch,
                                const pcs_quantised *data, size_t fold, size_t visits,
                                uint64_t seed, pcs_perceptron *perceptron);

/* Gives `lanes` scores for each row of pcs_standardise. `work` holds hidden + lanes a row. */
void pcs_perceptron_score(const pcs_perceptron *perceptron, const float *inputs, size_t count,
                          float *work, float *scores);

void pcs_perceptron_put(pcs_buffer *out, const pcs_perceptron *perceptron);
pcsem_status pcs_perceptron_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                                size_t width, size_t class_count, pcs_perceptron *perceptron);

#endif
