#include "learn/table.h"

#include "learn/numbers.h"

#include <string.h>

enum {
    MOST_VALUES = 1 << 24
};

static pcs_table table_shape(const pcs_map *map, size_t label_count, bool for_edges) {
    size_t edge_blocks = map->kind ? label_count : 0;
    return (pcs_table){.width = map->width,
                       .levels = map->levels,
                       .label_count = label_count,
                       .blocks = for_edges ? edge_blocks : 1,
                       .lanes = pcs_padded(label_count)};
}

pcsem_status pcs_table_new(pcsem_context *context, pcs_arena *arena, const pcs_map *map,
                           size_t label_count, bool for_edges, pcs_table *table) {
    *table = table_shape(map, label_count, for_edges);
    if (pcs_table_size(table) > MOST_VALUES) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT,
                        "%zu classes and %zu columns need more than %d weights: use fewer",
                        label_count, map->width, MOST_VALUES);
    }
    PCS_NEW_ZEROED(context, arena, table->values, pcs_table_size(table));
    return PCSEM_OK;
}

pcsem_status pcs_table_copy(pcsem_context *context, pcs_arena *arena, const pcs_table *source,
                            pcs_table *table) {
    *table = *source;
    PCS_NEW_COPY(context, arena, table->values, source->values, pcs_table_size(source));
    return PCSEM_OK;
}

PCS_INLINE size_t line_of(const pcs_table *table, const float *row, size_t column, bool levelled) {
    return levelled ? column * table->levels + (size_t)(int32_t)row[column] : column;
}

/* Inlined with constant `levelled` and `vectors`, so that the sums stay in registers. */
PCS_INLINE void sum_lines(const pcs_table *table, const float *row, const float *block,
                          bool levelled, size_t vectors, float *out) {
    pcs_floats sums[2];
    const pcs_floats *line =
        (const pcs_floats *)(block + (pcs_table_lines(table) - 1) * table->lanes);
    for (size_t v = 0; v < vectors; v++) {
        sums[v] = line[v];
    }
    for (size_t c = 0; c < table->width; c++) {
        line = (const pcs_floats *)(block + line_of(table, row, c, levelled) * table->lanes);
        for (size_t v = 0; v < vectors; v++) {
            sums[v] += line[v] * (levelled ? 1.0F : row[c]);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        ((pcs_floats *)out)[v] = sums[v];
    }
}

PCS_VECTORISED static void sum_table_block(const pcs_table *table, const float *row, size_t block,
                                           float *out) {
    const float *values = pcs_table_at(table, 0, block);
    for (size_t start = 0; start < table->lanes; start += PCS_LANES) {
        if (table->levels == 0) {
            sum_lines(table, row, values + start, false, 1, out + start);
        } else if (start + PCS_LANES == table->lanes) {
            sum_lines(table, row, values + start, true, 1, out + start);
        } else {
            sum_lines(table, row, values + start, true, 2, out + start);
            start += PCS_LANES;
        }
    }
}

void pcs_table_sum(const pcs_table *table, const float *row, size_t block, float *out) {
    sum_table_block(table, row, block, out);
}

PCS_VECTORISED static void add_to_table_block(const pcs_table *table, const float *row,
                                              size_t block, const float *amounts) {
    pcs_table own = *table;
    bool levelled = own.levels > 0;
    for (size_t start = 0; start < own.lanes; start += PCS_LANES) {
        float *values = pcs_table_at(&own, 0, block) + start;
        pcs_floats amount = *(const pcs_floats *)(amounts + start);
        for (size_t c = 0; c < own.width; c++) {
            float *line = values + line_of(&own, row, c, levelled) * own.lanes;
            *(pcs_floats *)line += amount * (levelled ? 1.0F : row[c]);
        }
        *(pcs_floats *)(values + (pcs_table_lines(&own) - 1) * own.lanes) += amount;
    }
}

void pcs_table_add(const pcs_table *table, const float *row, size_t block, const float *amounts) {
    add_to_table_block(table, row, block, amounts);
}

void pcs_table_put(pcs_buffer *out, const pcs_table *table) {
    for (size_t at = 0; at < pcs_table_size(table); at += table->lanes) {
        pcs_buffer_append(out, table->values + at, table->label_count * sizeof(float));
    }
}

pcsem_status pcs_table_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                           const pcs_map *map, size_t label_count, bool for_edges,
                           pcs_table *table) {
    *table = table_shape(map, label_count, for_edges);
    size_t bytes = table->blocks * pcs_table_lines(table) * label_count * sizeof(float);
    PCS_TRY(pcs_cursor_check(context, in, bytes <= in->left));
    PCS_TRY(pcs_table_new(context, arena, map, label_count, for_edges, table));
    for (size_t at = 0; at < pcs_table_size(table); at += table->lanes) {
        for (size_t k = 0; k < label_count; k++) {
            table->values[at + k] = pcs_get_f32(in);
        }
    }
    return pcs_cursor_check(context, in, true);
}
