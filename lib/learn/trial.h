/* Trying a head on the examples, to choose its settings and to calibrate its confidence. */
#ifndef PCS_LEARN_TRIAL_H
#define PCS_LEARN_TRIAL_H

#include "learn/confusion.h"
#include "learn/examples.h"

/* The latest answer for each node of the examples that have been tried. */
typedef struct pcs_trial {
    pcsem_context *context;
    const pcs_examples *examples;
    const pcsem_backend *backend;
    pcsem_loss loss;
    int32_t *labels;
    float *clues;
    bool *tried; /* For each example. */
    pcs_confusion confusion;
} pcs_trial;

pcsem_status pcs_trial_new(pcsem_context *context, pcs_arena *arena, const pcs_examples *examples,
                           size_t class_count, pcsem_loss loss, pcs_trial *trial);

/* Labels the examples of a fold, or all with PCS_NO_FOLD. Folds may be run at the same time.
 * `scratch` is an arena for each of the context's threads. */
pcsem_status pcs_trial_run(const pcs_trial *trial, pcs_arena *scratch, const pcs_head *head,
                           size_t fold);

pcsem_summary pcs_trial_summary(const pcs_trial *trial);

/* The score that the loss stands for: accuracy for Hamming's, and otherwise mIoU. */
double pcs_trial_merit(const pcs_trial *trial);

/* Fits PCS_CLUES weights that turn clues into the chance of being right. */
void pcs_trial_calibrate(const pcs_trial *trial, float *calibration);

#endif
