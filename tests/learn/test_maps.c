#include "graphs.h"

#include "learn/map.h"
#include "learn/numbers.h"

enum {
    ROWS = 330
};

typedef struct fitted {
    pcs_arena arena;
    test_graph data;
    pcs_map map;
    float *rows;
} fitted;

static void fit_and_apply(fitted *self, const pcs_map_kind *kind) {
    pcs_lesson lesson = lesson_of(&self->data);
    pcsem_learn_options options = {.landmarks = ROWS, .effort = 0.1};
    pcs_places places;
    pcs_sample sample;
    OK(pcs_places_find(context, &self->arena, &lesson, 3, &places));
    OK(pcs_sample_nodes(context, &self->arena, &lesson, &places, &options, ROWS, &sample));
    self->map =
        (pcs_map){.kind = kind, .input_width = TEST_NODE_WIDTH, .class_count = TEST_CLASSES};
    pcs_map_lesson map_lesson = {&self->arena, &self->arena, &sample, &options, NULL, false};
    OK(kind->fit(context, &map_lesson, &self->map));
    pcs_map_input input = {self->data.nodes, NULL, ROWS, PCS_NO_FOLD, NULL};
    OK(pcs_map_all(context, &self->arena, &self->map, &input, &self->rows));
}

static void start(fitted *self) {
    self->arena = pcs_arena_new(context);
    self->data = chain_graph(&self->arena, ROWS, 2, 1);
}

static double column_variance(const float *rows, size_t column) {
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < ROWS; i++) {
        sum += rows[i * TEST_NODE_WIDTH + column];
        squares += pow(rows[i * TEST_NODE_WIDTH + column], 2);
    }
    return squares / ROWS - pow(sum / ROWS, 2);
}

START_TEST(with_every_row_a_landmark_the_rbf_map_is_the_exact_kernel) {
    fitted self;
    start(&self);
    fit_and_apply(&self, &pcs_rbf_map);
    const float *rows = self.data.nodes;
    double variances[TEST_NODE_WIDTH];
    for (size_t c = 0; c < TEST_NODE_WIDTH; c++) {
        variances[c] = column_variance(rows, c);
    }
    size_t width = self.map.width;
    double worst = 0;
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < ROWS; j++) {
            double distance = 0;
            for (size_t c = 0; c < TEST_NODE_WIDTH; c++) {
                distance += pow(rows[i * TEST_NODE_WIDTH + c] - rows[j * TEST_NODE_WIDTH + c], 2) /
                            variances[c];
            }
            double mapped = pcs_inner_product(self.rows + i * width, self.rows + j * width, width);
            worst = fmax(worst, fabs(mapped - exp(-distance / (2 * TEST_NODE_WIDTH))));
        }
    }
    ck_assert_double_lt(worst, 1e-4);
    pcs_arena_release(&self.arena);
}

START_TEST(bins_are_quantiles_or_the_values_themselves) {
    fitted self;
    start(&self);
    for (size_t i = 0; i < ROWS; i++) {
        self.data.nodes[i * TEST_NODE_WIDTH + 1] = i < 3 ? (float)i : 7;
        self.data.nodes[i * TEST_NODE_WIDTH + 4] = 1;
    }
    fit_and_apply(&self, &pcs_bins_map);
    ck_assert_uint_eq(self.map.width, TEST_NODE_WIDTH - 1);
    int counts[11] = {0};
    for (size_t i = 0; i < ROWS; i++) {
        counts[(size_t)self.rows[i * self.map.width]]++;
        ck_assert_float_eq(self.rows[i * self.map.width + 1], (float)PCS_MIN(i, 3U));
    }
    for (size_t level = 0; level < PCS_COUNT(counts); level++) {
        ck_assert_double_eq_tol(counts[level], ROWS / 11.0, 1.5);
    }
    pcs_arena_release(&self.arena);
}

START_TEST(the_trees_map_gives_probabilities_even_for_wild_rows) {
    fitted self;
    start(&self);
    self.data.nodes[0] = 3e38F;
    self.data.nodes[TEST_NODE_WIDTH] = -3e38F;
    fit_and_apply(&self, &pcs_scores_map);
    size_t right = 0;
    for (size_t i = 0; i < ROWS; i++) {
        const float *row = self.rows + i * self.map.width;
        double total = 0;
        for (size_t k = 0; k < TEST_CLASSES; k++) {
            total += exp((double)row[k]);
        }
        ck_assert_double_eq_tol(total, 1, 1e-4);
        right += (int32_t)pcs_argmax(row, TEST_CLASSES) == self.data.labels[i];
    }
    ck_assert_uint_gt(right, ROWS * 3 / 4);
    pcs_arena_release(&self.arena);
}

static int16_t walk_forest(const pcs_forest *forest, const uint8_t *row, size_t label) {
    int sum = 0;
    for (size_t t = 0; t < forest->tree_count; t++) {
        size_t leaf = 0;
        for (size_t level = 0; level < PCS_TREE_LEVELS; level++) {
            const pcs_oblivious_tree *tree = &forest->trees[t];
            leaf |= (size_t)(row[tree->columns[level]] > tree->thresholds[level]) << level;
        }
        sum += forest->leaves[(t * PCS_TREE_LEAVES + leaf) * forest->lanes + label];
    }
    return (int16_t)sum;
}

START_TEST(forests_match_a_plain_walk) {
    pcs_arena arena = pcs_arena_new(context);
    pcs_random random = {3};
    const pcs_quantiser shape = {.width = 40, .stride = 48};
    const size_t count = 100;
    uint8_t *rows = take(&arena, count, shape.stride);
    for (size_t i = 0; i < count * shape.stride; i++) {
        rows[i] = (uint8_t)pcs_random_below(&random, 256);
    }
    pcs_byte_columns columns = {take(&arena, 192, shape.stride), 192, 128};
    pcs_columns_fill(&shape, rows, count, &columns);
    for (size_t classes = 3; classes < 40; classes += 17) {
        pcs_forest forest;
        OK(pcs_forest_new(context, &arena, 7, classes, &forest));
        for (size_t i = 0; i < forest.tree_count * PCS_TREE_LEAVES * forest.lanes; i++) {
            pcs_oblivious_tree *tree = &forest.trees[i % 7];
            tree->columns[i % PCS_TREE_LEVELS] = (uint16_t)pcs_random_below(&random, 40);
            tree->thresholds[i % PCS_TREE_LEVELS] = (uint8_t)pcs_random_below(&random, 256);
            forest.leaves[i] = (int16_t)((int)pcs_random_below(&random, 255) - 127);
        }
        int16_t *scores = take(&arena, columns.count * forest.lanes, sizeof *scores);
        pcs_forest_add(&forest, 0, 7, &columns, scores);
        for (size_t at = 0; at < count * classes; at++) {
            size_t i = at / classes;
            ck_assert_int_eq(scores[i * forest.lanes + at % classes],
                             walk_forest(&forest, rows + i * shape.stride, at % classes));
        }
    }
    pcs_arena_release(&arena);
}

START_TEST(a_thinned_sample_keeps_rare_classes_and_total_sizes) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph data = chain_graph(&arena, 20000, 0, 4);
    for (size_t i = 0; i < 20000; i++) {
        data.labels[i] = i % 1000 == 0;
    }
    pcs_lesson lesson = lesson_of(&data);
    pcsem_learn_options options = {.loss = PCSEM_LOSS_BALANCED};
    pcs_places places;
    pcs_sample sample;
    OK(pcs_places_find(context, &arena, &lesson, 4, &places));
    OK(pcs_sample_nodes(context, &arena, &lesson, &places, &options, 2000, &sample));
    double size = 0;
    size_t rare[4] = {0};
    for (size_t i = 0; i < sample.count; i++) {
        size += sample.rows[i].size;
        rare[sample.rows[i].fold] += sample.rows[i].label;
    }
    ck_assert_double_eq_tol((double)sample.count, 2000, 150);
    ck_assert_double_eq_tol(size, 20000, 1500);
    ck_assert_uint_eq(rare[0] + rare[1] + rare[2] + rare[3], 20);
    for (size_t fold = 0; fold < 4; fold++) {
        ck_assert_uint_ge(rare[fold], 4);
    }
    pcs_arena_release(&arena);
}

TEST_MAIN(with_every_row_a_landmark_the_rbf_map_is_the_exact_kernel,
          bins_are_quantiles_or_the_values_themselves,
          the_trees_map_gives_probabilities_even_for_wild_rows, forests_match_a_plain_walk,
          a_thinned_sample_keeps_rare_classes_and_total_sizes)
