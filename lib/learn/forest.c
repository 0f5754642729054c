#include "learn/forest.h"

#include "learn/numbers.h"

#include <string.h>

enum {
    TREES_AT_ONCE = 4, /* Their leaves stay in the first-level cache while all rows pass. */
    MOST_TREES = 1 << 16
};

typedef uint16_t score_lanes __attribute__((vector_size(2 * PCS_LANES), aligned(2), may_alias));
typedef uint8_t byte_lanes __attribute__((vector_size(PCS_LANES), aligned(1), may_alias));

pcsem_status pcs_forest_new(pcsem_context *context, pcs_arena *arena, size_t tree_count,
                            size_t class_count, pcs_forest *forest) {
    *forest = (pcs_forest){tree_count, class_count, pcs_padded(class_count), NULL, NULL};
    PCS_NEW_ZEROED(context, arena, forest->trees, tree_count);
    PCS_NEW_ZEROED(context, arena, forest->leaves, tree_count * PCS_TREE_LEAVES * forest->lanes);
    return PCSEM_OK;
}

/* Interleaving row r with row r + 8, four times over, transposes sixteen rows of sixteen. */
PCS_INLINE void transpose_square(byte_lanes *square) {
#pragma GCC unroll 4
    for (int round = 0; round < 4; round++) {
        byte_lanes mixed[PCS_LANES];
#pragma GCC unroll 8
        for (size_t r = 0; r < PCS_LANES / 2; r++) {
            mixed[2 * r] = __builtin_shufflevector(square[r], square[r + 8], 0, 16, 1, 17, 2, 18, 3,
                                                   19, 4, 20, 5, 21, 6, 22, 7, 23);
            mixed[2 * r + 1] = __builtin_shufflevector(square[r], square[r + 8], 8, 24, 9, 25, 10,
                                                       26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
        }
#pragma GCC unroll 16
        for (size_t r = 0; r < PCS_LANES; r++) {
            square[r] = mixed[r];
        }
    }
}

PCS_VECTORISED static void transpose_bytes(const uint8_t *rows, size_t count, size_t stride,
                                           pcs_byte_columns columns) {
    for (size_t first = 0; first < columns.count; first += PCS_LANES) {
        for (size_t column = 0; column < stride; column += PCS_LANES) {
            byte_lanes square[PCS_LANES];
#pragma GCC unroll 16
            for (size_t r = 0; r < PCS_LANES; r++) {
                square[r] = first + r < count
                                ? *(const byte_lanes *)(rows + (first + r) * stride + column)
                                : (byte_lanes){0};
            }
            transpose_square(square);
#pragma GCC unroll 16
            for (size_t c = 0; c < PCS_LANES; c++) {
                *(byte_lanes *)(columns.bytes + (column + c) * columns.stride + first) = square[c];
            }
        }
    }
}

void pcs_columns_fill(const pcs_quantiser *quantiser, const uint8_t *rows, size_t count,
                      const pcs_byte_columns *columns) {
    transpose_bytes(rows, count, quantiser->stride, *columns);
}

PCS_INLINE void descend(const pcs_oblivious_tree *tree, const pcs_byte_columns *columns,
                        size_t first, uint8_t *restrict leaves) {
    const uint8_t *bytes[PCS_TREE_LEVELS];
    for (size_t level = 0; level < PCS_TREE_LEVELS; level++) {
        bytes[level] = columns->bytes + tree->columns[level] * columns->stride + first;
    }
    for (size_t i = 0; i < PCS_TREE_BLOCK; i++) {
        uint8_t leaf = 0;
#pragma GCC unroll 8
        for (size_t level = 0; level < PCS_TREE_LEVELS; level++) {
            leaf |= bytes[level][i] > tree->thresholds[level] ? (uint8_t)(1U << level) : 0;
        }
        leaves[i] = leaf;
    }
}

PCS_VECTORISED static void descend_one_tree(const pcs_oblivious_tree *tree,
                                            const pcs_byte_columns *columns, size_t first,
                                            uint8_t *restrict leaves) {
    descend(tree, columns, first, leaves);
}

void pcs_tree_descend(const pcs_oblivious_tree *tree, const pcs_byte_columns *columns, size_t first,
                      uint8_t *leaves) {
    descend_one_tree(tree, columns, first, leaves);
}

/* Inlined with constant counts, so that a row costs one load and one addition a tree. */
PCS_INLINE void add_trees(const pcs_forest *forest, size_t tree, size_t count, size_t lanes,
                          const pcs_byte_columns *columns, int16_t *scores) {
    const int16_t *values = forest->leaves + tree * PCS_TREE_LEAVES * lanes;
    for (size_t first = 0; first < columns->count; first += PCS_TREE_BLOCK) {
        uint8_t leaves[TREES_AT_ONCE][PCS_TREE_BLOCK];
        for (size_t t = 0; t < count; t++) {
            descend(&forest->trees[tree + t], columns, first, leaves[t]);
        }
        for (size_t i = 0; i < PCS_TREE_BLOCK; i++) {
            for (size_t start = 0; start < lanes; start += PCS_LANES) {
                score_lanes *out = (score_lanes *)(scores + (first + i) * lanes + start);
                score_lanes sum = *out;
                for (size_t t = 0; t < count; t++) {
                    size_t leaf = t * PCS_TREE_LEAVES + leaves[t][i];
                    sum += *(const score_lanes *)(values + leaf * lanes + start);
                }
                *out = sum;
            }
        }
    }
}

PCS_VECTORISED static void add_tree_range(const pcs_forest *forest, size_t tree, size_t end,
                                          pcs_byte_columns columns, int16_t *scores) {
    for (; tree + TREES_AT_ONCE <= end; tree += TREES_AT_ONCE) {
        if (forest->lanes == PCS_LANES) {
            add_trees(forest, tree, TREES_AT_ONCE, PCS_LANES, &columns, scores);
        } else {
            add_trees(forest, tree, TREES_AT_ONCE, forest->lanes, &columns, scores);
        }
    }
    for (; tree < end; tree++) {
        add_trees(forest, tree, 1, forest->lanes, &columns, scores);
    }
}

void pcs_forest_add(const pcs_forest *forest, size_t begin, size_t end,
                    const pcs_byte_columns *columns, int16_t *scores) {
    add_tree_range(forest, begin, end, *columns, scores);
}

void pcs_forest_put(pcs_buffer *out, const pcs_forest *forest) {
    size_t leaf_count = forest->tree_count * PCS_TREE_LEAVES;
    pcs_put_u32(out, (uint32_t)forest->tree_count);
    pcs_buffer_append(out, forest->trees, forest->tree_count * sizeof *forest->trees);
    uint8_t *bytes = pcs_buffer_extend(out, leaf_count * forest->class_count);
    for (size_t leaf = 0; bytes && leaf < leaf_count; leaf++) {
        for (size_t k = 0; k < forest->class_count; k++) {
            *bytes++ = (uint8_t)(forest->leaves[leaf * forest->lanes + k] + 128);
        }
    }
}

pcsem_status pcs_forest_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, size_t width,
                            size_t class_count, pcs_forest *forest) {
    size_t tree_count = pcs_get_u32(in);
    const void *trees = pcs_get_bytes(in, tree_count, sizeof *forest->trees);
    const uint8_t *bytes = pcs_get_bytes(in, tree_count, PCS_TREE_LEAVES * class_count);
    PCS_TRY(pcs_cursor_check(context, in, tree_count <= MOST_TREES));
    PCS_TRY(pcs_forest_new(context, arena, tree_count, class_count, forest));
    memcpy(forest->trees, trees, tree_count * sizeof *forest->trees);
    bool valid = true;
    for (size_t t = 0; t < tree_count; t++) {
        for (size_t level = 0; level < PCS_TREE_LEVELS; level++) {
            valid &= forest->trees[t].columns[level] <= width;
        }
    }
    for (size_t leaf = 0; leaf < tree_count * PCS_TREE_LEAVES; leaf++) {
        for (size_t k = 0; k < class_count; k++) {
            forest->leaves[leaf * forest->lanes + k] = (int16_t)(*bytes++ - 128);
        }
    }
    return pcs_cursor_check(context, in, valid);
}
