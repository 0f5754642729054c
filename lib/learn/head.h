/* A head turns mapped rows into an inference problem, and that into labels. A network has one for
 * its classes and perhaps one for its attributes. */
#ifndef PCS_LEARN_HEAD_H
#define PCS_LEARN_HEAD_H

#include "infer/solve.h"
#include "learn/table.h"

enum {
    PCS_MAX_LABELS = 256,
    PCS_CLUES = 5 /* What confidence is judged from. */
};

typedef struct pcs_head {
    size_t label_count;
    /* Trained under the any-number rule, so that a score above 0 is a claim to the label. */
    bool absolute;
    /* A label this far behind a node's best is forbidden; 0 forbids none. */
    float margin;
    uint8_t known[PCS_MAX_LABELS]; /* Labels that training saw. Others are never given. */
    pcs_table nodes;
    pcs_table edges;
    float calibration[PCS_CLUES];
} pcs_head;

/* Costs of nodes, and the edges between them. */
typedef struct pcs_costs {
    const pcs_head *head;
    size_t node_count;
    float *costs; /* label_count a node. */
    float *leads; /* For each node, how far its best label's score is above the next one's. */
    size_t edge_count;
    const uint32_t *edges;
    const float *edge_rows;   /* Mapped. */
    const float *edge_scales; /* Optional: a factor on each edge's costs. */
} pcs_costs;

/* How to decide. */
typedef struct pcs_decision {
    const pcsem_backend *backend;
    pcsem_label_rule rule;
    double time_limit;
    int32_t *labels;
    float *clues; /* Optional: PCS_CLUES a node. */
    /* For the clues: all the edges, even those that cannot change a label. */
    const uint32_t *edges;
    size_t edge_count;
} pcs_decision;

/* Takes the arrays of an energy with no edges. */
pcsem_status pcs_costs_new(pcsem_context *context, pcs_arena *arena, const pcs_head *head,
                           size_t node_count, pcs_costs *energy);

/* Sets the costs of `count` nodes, starting at `first`, from their mapped rows. */
void pcs_costs_score(const pcs_costs *energy, const uint8_t *permitted, const float *rows,
                     size_t first, size_t count);

/* Whether a node is left with one label. */
static inline bool pcs_costs_is_fixed(const pcs_costs *energy, size_t node) {
    return energy->head->margin > 0 && energy->leads[node] > energy->head->margin;
}

/* The energy as a problem whose edge costs are computed on demand. */
pcsem_mrf pcs_costs_problem(const pcs_costs *energy, pcsem_label_rule rule);

/* How hard to work on the head's problems when labelling. */
pcsem_mrf_options pcs_head_solving(const pcs_head *head, double time_limit);

/* May change the energy's costs. */
pcsem_status pcs_costs_decide(pcsem_context *context, pcs_arena *scratch, const pcs_costs *energy,
                              const pcs_decision *decision);

void pcs_head_put(pcs_buffer *out, const pcs_head *head);
pcsem_status pcs_head_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                          const pcs_map *node_map, const pcs_map *edge_map, size_t label_count,
                          pcs_head *head);

#endif
