/* Weights in the form that scoring wants. A mapped row picks lines of a table, and its potentials
 * are their weighted sum. A feature has one line; a column of levels has a line for each level,
 * which holds the sum of the weights of the indicators that are on. The last line is a constant. */
#ifndef PCS_LEARN_TABLE_H
#define PCS_LEARN_TABLE_H

#include "learn/map.h"

/* A line is `blocks` blocks of `lanes` values, one a label: one block for a node, and for an edge
 * one for each label of its first end. */
typedef struct pcs_table {
    size_t width;
    size_t levels;
    size_t label_count;
    size_t blocks;
    size_t lanes;
    float *values; /* Block by block, and then line by line. */
} pcs_table;

static inline size_t pcs_table_lines(const pcs_table *table) {
    return table->width * PCS_MAX(table->levels, (size_t)1) + 1;
}

static inline size_t pcs_table_size(const pcs_table *table) {
    return table->blocks * pcs_table_lines(table) * table->lanes;
}

static inline float *pcs_table_at(const pcs_table *table, size_t line, size_t block) {
    return table->values + (block * pcs_table_lines(table) + line) * table->lanes;
}

/* A table of zeros. An edge table for a map with no kind has no blocks. */
pcsem_status pcs_table_new(pcsem_context *context, pcs_arena *arena, const pcs_map *map,
                           size_t label_count, bool for_edges, pcs_table *table);
pcsem_status pcs_table_copy(pcsem_context *context, pcs_arena *arena, const pcs_table *source,
                            pcs_table *table);

/* One block of a mapped row's potentials. */
void pcs_table_sum(const pcs_table *table, const float *row, size_t block, float *out);

/* The transpose of the sum: adds `amounts`, weighted, to that block of the row's lines. */
void pcs_table_add(const pcs_table *table, const float *row, size_t block, const float *amounts);

void pcs_table_put(pcs_buffer *out, const pcs_table *table);
pcsem_status pcs_table_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                           const pcs_map *map, size_t label_count, bool for_edges,
                           pcs_table *table);

#endif
