/* Boosted oblivious trees: each level of a tree asks all its rows one question, and each leaf adds
 * a score to every class. */
#ifndef PCS_LEARN_FOREST_H
#define PCS_LEARN_FOREST_H

#include "learn/quantiser.h"

enum {
    PCS_TREE_LEVELS = 6,
    PCS_TREE_LEAVES = 1 << PCS_TREE_LEVELS,
    PCS_TREE_BLOCK = 64, /* Rows that go down a tree together. */
    PCS_SCORE_UNIT = 128 /* Scores are integers, this many to 1. */
};

/* A row's leaf has a bit for each level, set where its byte is above the threshold. */
typedef struct pcs_oblivious_tree {
    uint16_t columns[PCS_TREE_LEVELS];
    uint8_t thresholds[PCS_TREE_LEVELS];
} pcs_oblivious_tree;

typedef struct pcs_forest {
    size_t tree_count;
    size_t class_count;
    size_t lanes; /* The classes, padded. */
    pcs_oblivious_tree *trees;
    int16_t *leaves; /* Trees x leaves x lanes; each fits a signed byte. */
} pcs_forest;

/* Bytes stored column by column, `stride` apart; `count` is a whole number of blocks. */
typedef struct pcs_byte_columns {
    uint8_t *bytes;
    size_t stride;
    size_t count;
} pcs_byte_columns;

/* Gives it its shape, and trees that add nothing. */
pcsem_status pcs_forest_new(pcsem_context *context, pcs_arena *arena, size_t tree_count,
                            size_t class_count, pcs_forest *forest);

/* Fills `columns` from `count` rows of the quantiser's bytes, and its remaining rows with 0. */
void pcs_columns_fill(const pcs_quantiser *quantiser, const uint8_t *rows, size_t count,
                      const pcs_byte_columns *columns);

/* The leaves of the block of rows that starts at `first`. */
void pcs_tree_descend(const pcs_oblivious_tree *tree, const pcs_byte_columns *columns, size_t first,
                      uint8_t *leaves);

/* Adds trees [begin, end) to `lanes` scores a row. */
void pcs_forest_add(const pcs_forest *forest, size_t begin, size_t end,
                    const pcs_byte_columns *columns, int16_t *scores);

void pcs_forest_put(pcs_buffer *out, const pcs_forest *forest);
pcsem_status pcs_forest_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, size_t width,
                            size_t class_count, pcs_forest *forest);

/* Grows the trees on the rows outside `fold`. In boosting.c. */
pcsem_status pcs_forest_fit(pcsem_context *context, pcs_arena *scratch, const pcs_quantised *data,
                            const pcs_byte_columns *columns, size_t fold, uint64_t seed,
                            pcs_forest *forest);

#endif
