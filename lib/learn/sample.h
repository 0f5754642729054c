/* Shuffled rows of nodes or edges, to which a feature map is fitted. */
#ifndef PCS_LEARN_SAMPLE_H
#define PCS_LEARN_SAMPLE_H

#include "learn/places.h"

typedef struct pcs_row {
    const float *values;
    float weight;   /* For fitting; the mean is 1. */
    float size;     /* For scoring: the node weight that this row stands for. */
    uint16_t label; /* A node's class. For an edge, 1 if its ends share a class, else 0. */
    uint8_t fold;
} pcs_row;

typedef struct pcs_sample {
    pcs_row *rows;
    size_t count;
    size_t width;
    size_t class_count;
    size_t fold_count;
    const uint8_t *mask; /* Non-zero for each column that may be used; NULL allows all. */
} pcs_sample;

static inline bool pcs_sample_uses(const pcs_sample *sample, size_t column) {
    return !sample->mask || sample->mask[column];
}

/* Whether the model that holds out `fold` may learn from a row. */
static inline bool pcs_sample_teaches(const pcs_sample *sample, size_t row, size_t fold) {
    return sample->rows[row].fold != fold;
}

/* How much a node counts in training, up to a common factor. */
double pcs_training_weight(const pcs_places *places, pcsem_loss loss, const pcsem_graph *graph,
                           size_t node);

/* Both keep about `most` rows at most, and prefer heavy ones. They read options->loss and ->seed.
 */
pcsem_status pcs_sample_nodes(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                              const pcs_places *places, const pcsem_learn_options *options,
                              size_t most, pcs_sample *sample);
pcsem_status pcs_sample_edges(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                              const pcs_places *places, const pcsem_learn_options *options,
                              size_t most, pcs_sample *sample);

/* Copies a column of the first `count` rows. */
void pcs_sample_column(const pcs_sample *sample, size_t column, size_t count, float *out);

#endif
