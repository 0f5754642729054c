#include "graphs.h"

#include <pcsem/mrf.h>

#include <string.h>

static const pcsem_map maps[] = {PCSEM_MAP_TREES, PCSEM_MAP_LINEAR, PCSEM_MAP_BINS, PCSEM_MAP_RBF};

START_TEST(edges_tell_classes_that_differ_only_in_what_they_touch) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = star_graph(&arena, 2000, 1);
    test_graph test = star_graph(&arena, 2000, 2);
    for (size_t m = 0; m < PCS_COUNT(maps); m++) {
        pcsem_learn_options options = {.node_map = maps[m], .landmarks = 64};
        ck_assert_double_ge(accuracy(&arena, train_on(&arena, lesson_of(&train), options), &test),
                            0.95);
        options.edges = PCSEM_EDGES_NONE;
        double alone = accuracy(&arena, train_on(&arena, lesson_of(&train), options), &test);
        ck_assert_double_le(alone, 0.6);
        ck_assert_double_ge(alone, 0.4);
    }
    pcs_arena_release(&arena);
}

START_TEST(every_edge_type_smooths_noisy_chains) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 1200, 1.5F, 1);
    test_graph test = chain_graph(&arena, 2000, 1.5F, 2);
    for (size_t m = 0; m < 2; m++) {
        for (int type = PCSEM_EDGES_NONE; type <= PCSEM_EDGES_PARSIMONIOUS; type++) {
            pcsem_learn_options options = {.node_map = maps[m], .edges = (pcsem_edge_type)type};
            double right = accuracy(&arena, train_on(&arena, lesson_of(&train), options), &test);
            ck_assert_msg(type == PCSEM_EDGES_NONE ? right > 0.6 && right < 0.75 : right > 0.93,
                          "map %zu, edges %d: %g", m, type, right);
        }
    }
    pcs_arena_release(&arena);
}

START_TEST(one_partly_labelled_graph_with_no_groups_trains) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 4000, 2, 1);
    test_graph test = chain_graph(&arena, 1000, 2, 2);
    train.graph.groups = NULL;
    for (size_t i = 0; i < 4000; i++) {
        train.labels[i] = i % 280 < 45 ? train.labels[i] : -1;
    }
    const pcs_network *network = train_on(&arena, lesson_of(&train), (pcsem_learn_options){0});
    ck_assert_double_gt(accuracy(&arena, network, &test), 0.95);
    ck_assert_double_gt(pcs_network_describe(network)->validation_iou, 0.8);
    pcs_arena_release(&arena);
}

START_TEST(a_class_of_one_node_in_a_thousand_survives) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph sets[2];
    for (size_t s = 0; s < 2; s++) {
        sets[s] = chain_graph(&arena, 30000, 3, s);
        for (size_t i = 5; i < 30000; i += 1000) {
            sets[s].labels[i] = TEST_CLASSES;
            sets[s].nodes[i * TEST_NODE_WIDTH + TEST_CLASSES] += 8;
        }
    }
    pcs_lesson lesson = lesson_of(&sets[0]);
    lesson.class_count++;
    const pcs_network *network = train_on(&arena, lesson, (pcsem_learn_options){.effort = 1});
    const int32_t *labels = label_with(&arena, network, &sets[1], (pcs_labelling){0});
    size_t both = 0;
    size_t either = 0;
    for (size_t i = 0; i < 30000; i++) {
        both += labels[i] == TEST_CLASSES && sets[1].labels[i] == TEST_CLASSES;
        either += labels[i] == TEST_CLASSES || sets[1].labels[i] == TEST_CLASSES;
    }
    ck_assert_double_gt((double)both / (double)either, 0.8);
    pcs_arena_release(&arena);
}

START_TEST(tiny_sets_train_and_never_give_an_unseen_class) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph test = chain_graph(&arena, 80, 5, 2);
    const size_t counts[] = {1, 2, 11, 20};
    for (size_t round = 0; round < PCS_COUNT(counts) * PCS_COUNT(maps); round++) {
        size_t count = counts[round % PCS_COUNT(counts)];
        test_graph train = chain_graph(&arena, count, 5, 1);
        pcsem_learn_options options = {.node_map = maps[round / PCS_COUNT(counts)]};
        const pcs_network *network = train_on(&arena, lesson_of(&train), options);
        float confidence[80];
        const int32_t *labels =
            label_with(&arena, network, &test, (pcs_labelling){.confidence = confidence});
        for (size_t i = 0; i < 80; i++) {
            ck_assert(labels[i] >= 0 && labels[i] <= (count > 10));
            ck_assert(confidence[i] >= 0 && confidence[i] <= 1);
        }
    }
    pcs_arena_release(&arena);
}

START_TEST(masked_columns_never_sway_a_label) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 400, 3, 1);
    pcs_lesson lesson = lesson_of(&train);
    lesson.node_mask = (const uint8_t[]){1, 0, 1, 1, 1};
    lesson.edge_mask = (const uint8_t[]){1, 0};
    for (size_t m = 0; m < PCS_COUNT(maps); m++) {
        pcsem_learn_options options = {
            .node_map = maps[m], .columns = PCSEM_USE_SHAPE, .landmarks = 32};
        const pcs_network *network = train_on(&arena, lesson, options);
        test_graph test = chain_graph(&arena, 400, 3, 2);
        const int32_t *before = label_with(&arena, network, &test, (pcs_labelling){0});
        for (size_t i = 0; i < 400; i++) {
            test.nodes[i * TEST_NODE_WIDTH] = 1e30F;
            test.nodes[i * TEST_NODE_WIDTH + 1] = -7;
            test.edge_rows[i * TEST_EDGE_WIDTH + 1] = 50;
        }
        ck_assert_mem_eq(before, label_with(&arena, network, &test, (pcs_labelling){0}),
                         400 * sizeof *before);
    }
    pcs_arena_release(&arena);
}

START_TEST(quick_validation_prefers_the_useful_columns) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 2000, 4, 1);
    pcs_lesson lesson = lesson_of(&train);
    double all = 0;
    double noise = 0;
    OK(pcs_quick_validate(context, &lesson, &all));
    lesson.node_mask = (const uint8_t[]){0, 0, 0, 0, 1};
    OK(pcs_quick_validate(context, &lesson, &noise));
    ck_assert_double_lt(all, 0.2);
    ck_assert_double_eq_tol(noise, log(TEST_CLASSES), 0.1);
    pcs_arena_release(&arena);
}

START_TEST(confidence_is_the_chance_of_being_right) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 4000, 0.7F, 1);
    test_graph test = chain_graph(&arena, 8000, 0.7F, 2);
    float *confidence = take(&arena, 8000, sizeof *confidence);
    for (size_t m = 0; m < 2; m++) {
        const pcs_network *network =
            train_on(&arena, lesson_of(&train), (pcsem_learn_options){.node_map = maps[m]});
        const int32_t *labels =
            label_with(&arena, network, &test, (pcs_labelling){.confidence = confidence});
        const int32_t *sure =
            label_with(&arena, network, &test, (pcs_labelling){.rule = PCSEM_RULE_AT_MOST_ONE});
        double excess[16] = {0};
        for (size_t i = 0; i < 8000; i++) {
            excess[(size_t)(confidence[i] * 15)] +=
                (double)confidence[i] - (labels[i] == test.labels[i]);
            ck_assert_int_eq(sure[i], confidence[i] < 0.5F ? -1 : labels[i]);
        }
        double error = 0;
        for (size_t bin = 0; bin < PCS_COUNT(excess); bin++) {
            error += fabs(excess[bin]) / 8000;
        }
        ck_assert_double_lt(error, 0.06);
    }
    pcs_arena_release(&arena);
}

START_TEST(every_back_end_and_rule_labels_with_either_oracle) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 400, 3, 1);
    test_graph test = chain_graph(&arena, 80, 3, 2);
    const char *const backends[] = {"trws", "qpbo", "exact"};
    for (size_t round = 0; round < 4; round++) {
        pcsem_learn_options options = {.node_map = maps[round % 2],
                                       .oracle = round < 2 ? PCSEM_ORACLE_TRWS : PCSEM_ORACLE_QPBO};
        const pcs_network *network = train_on(&arena, lesson_of(&train), options);
        for (size_t at = 0; at < 3 * PCS_COUNT(backends); at++) {
            pcs_labelling labelling = {.backend = backends[at / 3], .rule = (int)(at % 3)};
            ck_assert_double_gt(share_right(&test, label_with(&arena, network, &test, labelling)),
                                0.85);
        }
        pcs_labelling without = {.allowed = (const uint8_t[]){0, 1, 1, 1}};
        const int32_t *labels = label_with(&arena, network, &test, without);
        for (size_t i = 0; i < 80; i++) {
            ck_assert_int_gt(labels[i], 0);
        }
        without.allowed = (const uint8_t[TEST_CLASSES]){0};
        FAILS(pcs_network_label(context, &arena, network, &test.graph, &without),
              PCSEM_ERROR_ARGUMENT, "forbidden");
    }
    pcs_arena_release(&arena);
}

START_TEST(attributes_are_learned_from_their_classes) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 800, 3, 1);
    test_graph test = chain_graph(&arena, 400, 3, 2);
    pcs_lesson lesson = lesson_of(&train);
    lesson.attributes = (const uint32_t[]){1, 3, 6, 0};
    lesson.attribute_count = 3;
    for (size_t m = 0; m < 3; m++) {
        uint32_t attributes[400];
        label_with(&arena, train_on(&arena, lesson, (pcsem_learn_options){.node_map = maps[m]}),
                   &test, (pcs_labelling){.attributes = attributes});
        size_t right = 0;
        for (size_t i = 0; i < 400; i++) {
            right += attributes[i] == lesson.attributes[test.labels[i]];
        }
        ck_assert_uint_gt(right, 360);
    }
    pcs_arena_release(&arena);
}

/* Nodes 1 and 2 are imagined leaves of a hub of class 0 and one of class 1. */
START_TEST(imagined_nodes_score_by_their_neighbours_and_position_alone) {
    pcs_arena arena = pcs_arena_new(context);
    pcs_random random = {1};
    test_graph train = star_graph(&arena, 1000, 1);
    for (size_t m = 0; m < 3; m++) {
        const pcs_network *network =
            train_on(&arena, lesson_of(&train), (pcsem_learn_options){.node_map = maps[m]});
        test_graph places = blank_graph(&arena, 4, &random);
        memcpy(places.labels, (const int32_t[]){0, -1, -1, 1}, 4 * sizeof(int32_t));
        join(&places, 0, 1);
        join(&places, 3, 2);
        float scores[2][4][TEST_CLASSES];
        pcsem_status status =
            pcs_network_imagine(context, &arena, network, &places.graph, **scores);
        if (maps[m] == PCSEM_MAP_TREES) {
            FAILS(status, PCSEM_ERROR_UNSUPPORTED, "linear or bins");
            continue;
        }
        ck_assert(status == PCSEM_OK && scores[0][1][2] > scores[0][2][2] &&
                  scores[0][1][3] < scores[0][2][3] && scores[0][0][2] == 0);
        places.nodes[TEST_NODE_WIDTH] += 5;
        OK(pcs_network_imagine(context, &arena, network, &places.graph, *scores[1]));
        ck_assert_mem_eq(scores[0], scores[1], sizeof *scores);
    }
    pcs_arena_release(&arena);
}

TEST_MAIN(edges_tell_classes_that_differ_only_in_what_they_touch,
          every_edge_type_smooths_noisy_chains, one_partly_labelled_graph_with_no_groups_trains,
          a_class_of_one_node_in_a_thousand_survives,
          tiny_sets_train_and_never_give_an_unseen_class, masked_columns_never_sway_a_label,
          quick_validation_prefers_the_useful_columns, confidence_is_the_chance_of_being_right,
          every_back_end_and_rule_labels_with_either_oracle,
          attributes_are_learned_from_their_classes,
          imagined_nodes_score_by_their_neighbours_and_position_alone)
