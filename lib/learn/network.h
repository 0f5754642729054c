/* A trained Markov network: feature maps, weights and calibration. It is immutable, lives in its
 * owner's arena, and may be shared between threads. */
#ifndef PCS_LEARN_NETWORK_H
#define PCS_LEARN_NETWORK_H

#include "base/bytes.h"
#include "base/rows.h"

#include <pcsem/graph.h>

typedef struct pcs_network pcs_network;

/* What to learn from. Graphs are full-size structs. */
typedef struct pcs_lesson {
    const pcsem_graph *graphs;
    size_t graph_count;
    size_t class_count;
    /* For each class, a number that the parts of one object share. NULL keeps all apart. */
    const uint32_t *objects;
    /* For each class, a bit for each attribute that it has. A count of 0 trains no attributes. */
    const uint32_t *attributes;
    size_t attribute_count;
    /* Non-zero for each column that may be used; NULL allows all. Others never sway a result. */
    const uint8_t *node_mask;
    const uint8_t *edge_mask;
} pcs_lesson;

typedef struct pcs_network_info {
    size_t class_count;
    size_t attribute_count;
    size_t node_width;
    size_t edge_width;
    pcsem_learn_options options; /* With every choice made. PCSEM_EDGES_NONE reads no edges. */
    double duality_gap;          /* As a share of the SVM's objective. */
    double validation_iou;       /* Weighted mIoU on held-out places; 0 if none were held out. */
} pcs_network_info;

/* Gives each field of `options` that is zero the value in `preset`. */
void pcs_learn_options_fill(pcsem_learn_options *options, const pcsem_learn_options *preset);

/* `options` is full-size. Scratch memory is taken and released inside. */
pcsem_status pcs_network_train(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                               const pcsem_learn_options *options, const pcs_network **out);

/* The weighted log loss of a small node-only model, cross-validated over the groups, in a few
 * tenths of a second. Rows, folds and random choices do not depend on the lesson's node_mask. */
pcsem_status pcs_quick_validate(pcsem_context *context, const pcs_lesson *lesson, double *loss);

const pcs_network_info *pcs_network_describe(const pcs_network *network);

void pcs_network_put(pcs_buffer *out, const pcs_network *network);
pcsem_status pcs_network_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                             const pcs_network **out);

/* How to label a graph, and where the results go. */
typedef struct pcs_labelling {
    const char *backend; /* NULL is "trws". */
    int rule;            /* A label rule of mrf.h; 0 is exactly one. */
    double time_limit;   /* Seconds; 0 is none. */
    /* Bytes, one a class: zero forbids the class on every node. NULL allows all. */
    const uint8_t *allowed;
    /* Optional: the rows of the nodes and of the edges, in place of the graph's own. */
    const pcs_rows *rows;
    int32_t *labels;      /* A class index for each node, or -1 if it is undecided. */
    float *confidence;    /* Optional: the chance that each node's label is right. */
    uint32_t *attributes; /* Optional: a bit for each attribute of each node. */
} pcs_labelling;

/* Takes its memory from `scratch` and rewinds it. The graph is trusted to be well formed. */
pcsem_status pcs_network_label(pcsem_context *context, pcs_arena *scratch,
                               const pcs_network *network, const pcsem_graph *graph,
                               const pcs_labelling *labelling);

/* Whether potentials are sums over columns (linear and bins maps), as the next call needs. */
bool pcs_network_is_additive(const pcs_network *network);

/* Scores imagined nodes, using PCSEM_COLUMN_POSITION columns alone. In `graph`, labels[i] is a real
 * node's frozen class, or -1 for an imagined node; edges join one of each, in either direction.
 * Other columns are ignored but must be finite. Each node gets a score for each class, higher for
 * likelier; a real node's are 0. A graph with no edges gives the node terms. */
pcsem_status pcs_network_imagine(pcsem_context *context, pcs_arena *scratch,
                                 const pcs_network *network, const pcsem_graph *graph,
                                 float *scores);

#endif
