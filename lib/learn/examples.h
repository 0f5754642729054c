/* The SVM's training examples: pieces of the graphs, with their rows mapped. */
#ifndef PCS_LEARN_EXAMPLES_H
#define PCS_LEARN_EXAMPLES_H

#include "learn/head.h"

typedef struct pcs_example {
    size_t fold;
    size_t first; /* Its nodes' place in arrays over all the examples. */
    size_t node_count;
    size_t edge_count;
    float *node_rows;
    uint32_t *edges;
    float *edge_rows;
    uint32_t *twins; /* For each edge, an earlier one that runs the other way, or PCS_NONE. */
} pcs_example;

typedef struct pcs_examples {
    pcs_example *items;
    size_t count;
    size_t fold_count;
    size_t node_count;
    size_t edge_count;
    int32_t *labels;
    float *sizes;  /* The node weight that each node stands for. */
    float *losses; /* What each node costs when it is wrong; the mean is 1. */
} pcs_examples;

typedef struct pcs_example_source {
    const pcs_lesson *lesson;
    const pcs_places *places;
    const pcsem_learn_options *options;
    const pcs_map *node_map;
    const pcs_map *edge_map; /* With no kind, examples have no edges. */
    size_t piece_nodes;      /* The most in one example. */
    size_t most_nodes;       /* Beyond about this, pieces are drawn at random. */
    /* Unlabelled nodes within this many edges of a labelled one stay, with no size or loss. */
    size_t halo;
} pcs_example_source;

pcsem_status pcs_examples_make(pcsem_context *context, pcs_arena *arena,
                               const pcs_example_source *source, pcs_examples *examples);

/* The example as the head scores it, with `permitted` labels. */
pcsem_status pcs_example_costs(pcsem_context *context, pcs_arena *scratch,
                               const pcs_example *example, const pcs_head *head,
                               const uint8_t *permitted, pcs_costs *energy);

#endif
