/* Places, the units of validation, and the fold that holds out each one. */
#ifndef PCS_LEARN_PLACES_H
#define PCS_LEARN_PLACES_H

#include "learn/network.h"

enum {
    PCS_MAX_FOLDS = 8
};

typedef struct pcs_places {
    size_t count;
    size_t fold_count;  /* 1 if nothing can be held out. */
    size_t node_count;  /* Labelled ones, in all the graphs. */
    uint32_t **of_node; /* For each graph and node; PCS_NONE where it is unlabelled. */
    uint8_t *folds;     /* For each place. */
    double *totals;     /* For each class, the weight of its nodes. */
} pcs_places;

static inline float pcs_node_weight(const pcsem_graph *graph, size_t node) {
    return graph->weights ? graph->weights[node] : 1.0F;
}

/* Spreads each class over at most `fold_count` folds. Fails if no node is labelled. */
pcsem_status pcs_places_find(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                             size_t fold_count, pcs_places *places);

/* Cuts a graph's labelled nodes into pieces of at most `most` that each lie in one place and keep
 * most edges inside. Pieces are numbered on from *piece_count. `pieces` may be `of_node`. */
pcsem_status pcs_places_cut(pcsem_context *context, pcs_arena *scratch, const pcsem_graph *graph,
                            const uint32_t *of_node, size_t place_count, size_t most,
                            uint32_t *pieces, size_t *piece_count);

#endif
