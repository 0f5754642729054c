/* Confidence: a logistic function of a few clues about each node's label. */
#ifndef PCS_LEARN_CLUES_H
#define PCS_LEARN_CLUES_H

#include "learn/head.h"

/* Fills PCS_CLUES a node, for the labels that `decision` holds. */
pcsem_status pcs_gather_clues(pcsem_context *context, pcs_arena *scratch, const pcs_costs *energy,
                              const pcs_decision *decision, const float *marginals, float *clues);

/* The chance that a label with these clues is right. */
float pcs_confidence(const float *calibration, const float *clues);

#endif
