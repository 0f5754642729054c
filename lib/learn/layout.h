/* Which entries of a head's tables the SVM learns, and how its weights map to them. */
#ifndef PCS_LEARN_LAYOUT_H
#define PCS_LEARN_LAYOUT_H

#include "learn/examples.h"

/* A mapped column's weights for one label or pair of labels. The constant counts as a column. */
typedef struct pcs_weight_cell {
    uint32_t column;
    uint16_t block;
    uint16_t label;
} pcs_weight_cell;

typedef struct pcs_table_layout {
    pcs_weight_cell *cells;
    size_t cell_count;
    size_t dimension;
    float *gains; /* For each column. */
    float *means; /* For each feature. */
} pcs_table_layout;

typedef struct pcs_weight_layout {
    pcs_table_layout nodes;
    pcs_table_layout edges;
    size_t dimension;
} pcs_weight_layout;

/* Which pairs of labels have weights. */
typedef struct pcs_edge_plan {
    pcsem_edge_type type;
    const uint32_t *objects; /* As in pcs_lesson. */
    const uint32_t *sources; /* As in pcs_map. */
    const uint8_t *flags;
    /* The node weights are good already, and stay. The edges' start from a Potts model. */
    bool has_prior;
} pcs_edge_plan;

pcsem_status pcs_layout_new(pcsem_context *context, pcs_arena *arena, const pcs_examples *examples,
                            const pcs_head *head, const pcs_edge_plan *plan,
                            pcs_weight_layout *layout);

/* Sets the head's tables to the prior's plus the weights. */
void pcs_layout_expand(const pcs_weight_layout *layout, const pcs_head *prior, const float *weights,
                       const pcs_head *head);

/* The transpose: from sums in the shape of the tables to a vector like the weights. */
void pcs_layout_reduce(const pcs_weight_layout *layout, const pcs_table *node_sums,
                       const pcs_table *edge_sums, float *vector);

#endif
