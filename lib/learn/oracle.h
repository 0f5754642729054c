/* The structured hinge loss of a head on some examples, as the solvers want it. */
#ifndef PCS_LEARN_ORACLE_H
#define PCS_LEARN_ORACLE_H

#include "learn/layout.h"
#include "learn/svm.h"

/* What a head is to learn. */
typedef struct pcs_goal {
    const pcs_examples *examples;
    const pcs_head *prior; /* Weights are regularised towards it. */
    pcs_weight_layout layout;
    /* For each class, a bit for each label that it has; NULL if the labels are the classes. */
    const uint32_t *class_labels;
    const pcsem_backend *backend;
} pcs_goal;

typedef struct pcs_shard pcs_shard;

typedef struct pcs_oracle {
    pcsem_context *context;
    const pcs_goal *goal;
    size_t held_out;              /* A fold, or PCS_NO_FOLD. */
    const pcs_example **examples; /* Those that are not held out. */
    size_t example_count;
    size_t node_count;
    pcs_risk risk; /* The mean loss a node. */
    pcs_head head; /* At the weights last expanded into it. */
    pcs_shard *shards;
    size_t shard_count;
    pcs_arena *scratch; /* One a thread. */
} pcs_oracle;

/* `scratch` is an arena for each of the context's threads. */
pcsem_status pcs_oracle_new(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                            const pcs_goal *goal, size_t held_out, pcs_oracle *oracle);

#endif
