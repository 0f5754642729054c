/* Newton boosting of the softmax loss. A row of weight w, class y and probabilities p has
 *
 *     g_k = w ([k = y] - p_k),    h_k = w p_k (1 - p_k).
 *
 * With G and H their sums over a leaf, the leaf adds rate G_k / (H_k + ridge) to class k, and a
 * level takes the question that maximises the sum of G_k^2 / (H_k + ridge) over leaves and classes.
 *
 * Each tree sees a window of the shuffled rows. Questions are chosen on a few of those, drawn in
 * proportion to g_y, among random columns and thresholds; leaves are then fitted to the window. */
#include "learn/forest.h"

#include "base/random.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

enum {
    BINS = 8, /* One pass over a column tries BINS - 1 thresholds. */
    HALF_LANES = PCS_LANES / 2
};

static const size_t window_rows = 24576;
static const size_t drawn_rows = 3072;
static const size_t columns_tried = 20;
static const double boosting_rate = 0.25;
static const double ridge = 10;

typedef struct question {
    double gain;
    uint16_t column;
    uint8_t threshold;
} question;

/* Derivatives are stored as `half` values of g and then `half` of h. */
typedef struct booster {
    const pcs_sample *sample;
    const pcs_byte_columns *columns;
    pcs_forest *forest;
    size_t fold;
    size_t half;
    pcs_random random;
    uint16_t *usable; /* The columns that vary. */
    size_t usable_count;
    int16_t *scores;
    size_t window;
    size_t first;       /* The window's first row; it wraps around. */
    float *derivatives; /* Of the window. */
    float *urgencies;   /* g_y, of the window. */
    float *block;       /* Probabilities of a block of rows. */
    size_t drawn_count;
    uint32_t *drawn;
    uint8_t *drawn_leaves;
    float *drawn_derivatives;
    float *sums;
} booster;

PCS_INLINE void differentiate_row(const float *restrict chances, float weight, size_t half,
                                  float *restrict out) {
    for (size_t start = 0; start < half; start += HALF_LANES) {
#pragma GCC unroll 1
        for (size_t k = start; k < start + HALF_LANES; k++) {
            out[k] = -weight * chances[k];
            out[half + k] = weight * chances[k] * (1 - chances[k]);
        }
    }
}

/* Fills the derivatives of the window's block at `offset`, and returns its total urgency. */
PCS_VECTORISED static double differentiate_block(booster *self, size_t offset) {
    const pcs_sample *sample = self->sample;
    size_t lanes = self->forest->lanes;
    size_t first = (self->first + offset) % self->columns->count;
    for (size_t i = 0; i < PCS_TREE_BLOCK * lanes; i++) {
        self->block[i] = (float)self->scores[first * lanes + i] * (1.0F / PCS_SCORE_UNIT);
    }
    pcs_softmax(self->block, PCS_TREE_BLOCK, sample->class_count);
    double total = 0;
    for (size_t i = 0; i < PCS_TREE_BLOCK; i++) {
        size_t row = PCS_MIN(first + i, sample->count - 1);
        bool teaches = (row == first + i) & pcs_sample_teaches(sample, row, self->fold);
        float weight = sample->rows[row].weight * (float)teaches;
        size_t label = sample->rows[row].label;
        float *out = self->derivatives + (offset + i) * 2 * self->half;
        differentiate_row(self->block + i * lanes, weight, self->half, out);
        float urgency = weight * (1 - self->block[i * lanes + label]);
        out[label] = urgency;
        self->urgencies[offset + i] = urgency;
        total += urgency;
    }
    return total;
}

/* Systematic sampling with chances min(1, urgency / step), and weights that undo them. */
PCS_VECTORISED static void draw_urgent_rows(booster *self, double total) {
    size_t width = 2 * self->half;
    float rate = (float)((double)drawn_rows / (total + 1e-9));
    double due = pcs_random_unit(&self->random);
    self->drawn_count = 0;
    for (size_t i = 0; i < self->window && self->drawn_count < drawn_rows; i++) {
        float chance = PCS_MIN(self->urgencies[i] * rate, 1.0F);
        due += chance;
        if (due >= (double)(self->drawn_count + 1)) {
            float *restrict out = self->drawn_derivatives + self->drawn_count * width;
            const float *restrict in = self->derivatives + i * width;
            float scale = 1 / chance;
            for (size_t k = 0; k < width; k++) {
                out[k] = in[k] * scale;
            }
            self->drawn_leaves[self->drawn_count] = 0;
            self->drawn[self->drawn_count++] = (uint32_t)((self->first + i) % self->columns->count);
        }
    }
}

PCS_INLINE void add_lanes(float *restrict sums, const float *restrict values, size_t width) {
    for (size_t start = 0; start < width; start += PCS_LANES) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < PCS_LANES; lane++) {
            sums[start + lane] += values[start + lane];
        }
    }
}

/* Thresholds are the values of random drawn rows, in ascending order. */
PCS_INLINE void pick_thresholds(booster *self, const uint8_t *bytes, uint8_t *thresholds,
                                uint8_t *restrict bin_of_byte) {
    memset(bin_of_byte, 0, 256);
    for (size_t b = 0; b < BINS - 1; b++) {
        uint32_t row = self->drawn[pcs_random_below(&self->random, (uint32_t)self->drawn_count)];
        /* Half a random step down, so that a value which many rows share can fall either way. */
        uint8_t threshold = (uint8_t)(bytes[row] - (bytes[row] > 0 && b % 2 == 1));
        size_t at = b;
        for (; at > 0 && thresholds[at - 1] > threshold; at--) {
            thresholds[at] = thresholds[at - 1];
        }
        thresholds[at] = threshold;
        for (int value = 0; value < 256; value++) {
            bin_of_byte[value] = (uint8_t)(bin_of_byte[value] + ((uint8_t)value > threshold));
        }
    }
}

PCS_INLINE void fill_histogram(const booster *self, const uint8_t *bytes,
                               const uint8_t *bin_of_byte, size_t width) {
    for (size_t i = 0; i < self->drawn_count; i++) {
        size_t bin = (size_t)self->drawn_leaves[i] * BINS + bin_of_byte[bytes[self->drawn[i]]];
        add_lanes(self->sums + bin * width, self->drawn_derivatives + i * width, width);
    }
}

/* Adds one leaf's gain at each threshold. Its histogram becomes cumulative. */
PCS_INLINE void add_gains(float *bins, size_t half, float gains[BINS - 1][HALF_LANES]) {
    size_t width = 2 * half;
    for (size_t b = 1; b < BINS; b++) {
        add_lanes(bins + b * width, bins + (b - 1) * width, width);
    }
    for (size_t b = 0; b < BINS - 1; b++) {
        for (size_t start = 0; start < half; start += HALF_LANES) {
            const float *below = bins + b * width + start;
            const float *all = bins + (BINS - 1) * width + start;
#pragma GCC unroll 1
            for (size_t k = 0; k < HALF_LANES; k++) {
                float above = all[k] - below[k];
                gains[b][k] += below[k] * below[k] / (below[half + k] + (float)ridge) +
                               above * above / (all[half + k] - below[half + k] + (float)ridge);
            }
        }
    }
}

PCS_VECTORISED static void try_column(booster *self, uint16_t column, size_t leaf_count,
                                      question *best) {
    const uint8_t *bytes = self->columns->bytes + column * self->columns->stride;
    size_t width = 2 * self->half;
    uint8_t thresholds[BINS - 1];
    uint8_t bin_of_byte[256];
    pick_thresholds(self, bytes, thresholds, bin_of_byte);
    memset(self->sums, 0, leaf_count * BINS * width * sizeof *self->sums);
    if (width == PCS_LANES) {
        fill_histogram(self, bytes, bin_of_byte, PCS_LANES);
    } else {
        fill_histogram(self, bytes, bin_of_byte, width);
    }
    float gains[BINS - 1][HALF_LANES] = {{0}};
    for (size_t leaf = 0; leaf < leaf_count; leaf++) {
        add_gains(self->sums + leaf * BINS * width, self->half, gains);
    }
    for (size_t b = 0; b < BINS - 1; b++) {
        double gain = 0;
        for (size_t k = 0; k < HALF_LANES; k++) {
            gain += gains[b][k];
        }
        if (gain > best->gain) {
            *best = (question){gain, column, thresholds[b]};
        }
    }
}

static void choose_questions(booster *self, pcs_oblivious_tree *tree) {
    size_t tried = PCS_MIN(columns_tried, (self->usable_count + 1) / 2);
    for (size_t level = 0; level < PCS_TREE_LEVELS && self->drawn_count > 0; level++) {
        question best = {0, 0, UINT8_MAX};
        for (size_t i = 0; i < tried; i++) {
            size_t other = i + pcs_random_below(&self->random, (uint32_t)(self->usable_count - i));
            uint16_t column = self->usable[other];
            self->usable[other] = self->usable[i];
            self->usable[i] = column;
            try_column(self, column, (size_t)1 << level, &best);
        }
        tree->columns[level] = best.column;
        tree->thresholds[level] = best.threshold;
        const uint8_t *bytes = self->columns->bytes + best.column * self->columns->stride;
        for (size_t i = 0; i < self->drawn_count; i++) {
            self->drawn_leaves[i] |= (uint8_t)((bytes[self->drawn[i]] > best.threshold) << level);
        }
    }
}

PCS_VECTORISED static void fit_tree_leaves(booster *self, const pcs_oblivious_tree *tree,
                                           int16_t *values) {
    size_t width = 2 * self->half;
    memset(self->sums, 0, PCS_TREE_LEAVES * width * sizeof *self->sums);
    for (size_t offset = 0; offset < self->window; offset += PCS_TREE_BLOCK) {
        uint8_t leaves[PCS_TREE_BLOCK];
        pcs_tree_descend(tree, self->columns, (self->first + offset) % self->columns->count,
                         leaves);
        for (size_t i = 0; i < PCS_TREE_BLOCK; i++) {
            add_lanes(self->sums + leaves[i] * width, self->derivatives + (offset + i) * width,
                      width);
        }
    }
    for (size_t leaf = 0; leaf < PCS_TREE_LEAVES; leaf++) {
        const float *sums = self->sums + leaf * width;
        for (size_t k = 0; k < self->sample->class_count; k++) {
            double step = boosting_rate * sums[k] / (sums[self->half + k] + ridge);
            double units = fmax(fmin(step * PCS_SCORE_UNIT, INT8_MAX), -INT8_MAX);
            values[leaf * self->forest->lanes + k] = (int16_t)lround(units);
        }
    }
}

static pcsem_status take_buffers(pcsem_context *context, pcs_arena *scratch, booster *self) {
    size_t lanes = self->forest->lanes;
    size_t width = 2 * self->half;
    PCS_NEW(context, scratch, self->usable, self->sample->width);
    PCS_NEW_ZEROED(context, scratch, self->scores, self->columns->count * lanes);
    PCS_NEW(context, scratch, self->derivatives, self->window * width);
    PCS_NEW(context, scratch, self->urgencies, self->window);
    PCS_NEW(context, scratch, self->block, PCS_TREE_BLOCK * lanes);
    PCS_NEW(context, scratch, self->drawn, drawn_rows);
    PCS_NEW(context, scratch, self->drawn_leaves, drawn_rows);
    PCS_NEW(context, scratch, self->drawn_derivatives, drawn_rows * width);
    PCS_NEW(context, scratch, self->sums, width * PCS_TREE_LEAVES * BINS / 2);
    return PCSEM_OK;
}

pcsem_status pcs_forest_fit(pcsem_context *context, pcs_arena *scratch, const pcs_quantised *data,
                            const pcs_byte_columns *columns, size_t fold, uint64_t seed,
                            pcs_forest *forest) {
    booster self = {.sample = data->sample,
                    .columns = columns,
                    .forest = forest,
                    .fold = fold,
                    .half = pcs_padded(2 * forest->class_count) / 2,
                    .random = {seed},
                    .window = PCS_MIN(columns->count, window_rows)};
    PCS_TRY(take_buffers(context, scratch, &self));
    for (size_t c = 0; c < data->sample->width; c++) {
        if (data->quantiser->gains[c] != 0) {
            self.usable[self.usable_count++] = (uint16_t)c;
        }
    }
    for (size_t t = 0; t < forest->tree_count && columns->count > 0; t++) {
        PCS_TRY(pcs_poll_cancel(context));
        double total = 0;
        for (size_t offset = 0; offset < self.window; offset += PCS_TREE_BLOCK) {
            total += differentiate_block(&self, offset);
        }
        draw_urgent_rows(&self, total);
        choose_questions(&self, &forest->trees[t]);
        fit_tree_leaves(&self, &forest->trees[t],
                        forest->leaves + t * PCS_TREE_LEAVES * forest->lanes);
        pcs_forest_add(forest, t, t + 1, columns, self.scores);
        self.first = (self.first + self.window) % columns->count;
    }
    return PCSEM_OK;
}
