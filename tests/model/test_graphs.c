/* The public calls on a caller's own graphs, and cross-validation. */
#include "learn/graphs.h"

#include <pcsem/learn.h>
#include <synth/synth.h>

static const pcsem_learn_options light = {.size = sizeof light, .effort = 0.1};

/* Codes 10 to 13, also read from 20 to 23. The first two are parts of one heavy object. */
static pcsem_classes *new_classes(void) {
    static const char *const names[TEST_CLASSES] = {"a", "b", "c", "d"};
    pcsem_classes *classes = NULL;
    OK(pcsem_classes_create(&classes, context));
    for (size_t k = 0; k < TEST_CLASSES; k++) {
        OK(pcsem_classes_add(classes, names[k], (int32_t[]){10 + (int32_t)k, 20 + (int32_t)k}, 2));
    }
    for (size_t k = 0; k < 2; k++) {
        OK(pcsem_classes_set_object(classes, k, "thing"));
        OK(pcsem_classes_add_attribute(classes, k, "heavy"));
    }
    return classes;
}

static pcsem_model *train_model(const test_graph *data) {
    pcsem_classes *classes = new_classes();
    pcsem_train_options options = {.size = sizeof options, .learn = &light, .classes = classes};
    pcsem_model *model = NULL;
    OK(pcsem_model_train_graphs(&model, context, &data->graph, 1, &options));
    pcsem_classes_free(classes);
    return model;
}

/* The result lasts until `*infer` is replaced by the next call, or freed. */
static const pcsem_labels *label_nodes(pcsem_infer **infer, const pcsem_model *model,
                                       const test_graph *data, pcsem_infer_options options) {
    const pcsem_labels *labels = NULL;
    options.size = sizeof options;
    pcsem_infer_free(*infer);
    OK(pcsem_infer_create(infer, context, model, &options));
    OK(pcsem_infer_label_graph(*infer, &data->graph, &labels));
    ck_assert_uint_eq(labels->count, data->graph.node_count);
    return labels;
}

START_TEST(a_model_of_graphs_is_saved_loaded_and_obeys_options) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = chain_graph(&arena, 800, 3, 1);
    test_graph test = chain_graph(&arena, 200, 3, 2);
    pcsem_model *model = train_model(&train);
    OK(pcsem_model_save(model, context, "graphs.model"));
    pcsem_model_free(model);
    OK(pcsem_model_load(&model, context, "graphs.model"));
    ck_assert_uint_eq(pcsem_model_describe(model)->class_points[1], 200);

    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = label_nodes(
        &infer, model, &test, (pcsem_infer_options){.outputs = PCSEM_OUTPUT_ATTRIBUTES});
    int32_t indices[200];
    for (size_t i = 0; i < PCS_COUNT(indices); i++) {
        indices[i] = labels->codes[i] - 10;
    }
    ck_assert_double_gt(share_right(&test, indices), 0.97);
    ck_assert(labels->attributes[15] == 1 && labels->attributes[25] == 0 && !labels->confidence);

    /* As for scenes, forbidding a code that is only read forbids nothing. */
    pcsem_infer_options options = {.never = (int32_t[]){11, 22}, .never_count = 2};
    labels = label_nodes(&infer, model, &test, options);
    ck_assert(labels->codes[15] != 11 && labels->codes[25] == 12);

    options.outputs = PCSEM_OUTPUT_CONFIDENCE;
    options.min_confidence = 0.9;
    labels = label_nodes(&infer, model, &test, options);
    size_t doubtful = 0;
    for (size_t i = 0; i < labels->count; i++) {
        doubtful += labels->confidence[i] < options.min_confidence;
        ck_assert((labels->codes[i] == PCSEM_UNLABELLED) ==
                  (labels->confidence[i] < options.min_confidence));
    }
    ck_assert(doubtful > 0 && doubtful < labels->count);

    test.graph.node_width--;
    FAILS(pcsem_infer_label_graph(infer, &test.graph, &labels), PCSEM_ERROR_DATA,
          "4 node and 2 edge columns");
    pcsem_infer_free(infer);
    options = (pcsem_infer_options){.size = sizeof options, .outputs = PCSEM_OUTPUT_HEIGHT};
    OK(pcsem_infer_create(&infer, context, model, &options));
    FAILS(pcsem_infer_label_graph(infer, &train.graph, &labels), PCSEM_ERROR_UNSUPPORTED,
          "heights");
    pcsem_infer_free(infer);
    pcsem_model_free(model);
    pcs_arena_release(&arena);
}

START_TEST(bad_graphs_are_refused_with_the_cause) {
    pcs_arena arena = pcs_arena_new(context);
    pcsem_classes *classes = new_classes();
    pcsem_train_options options = {.size = sizeof options, .classes = classes};
    pcsem_model *model = NULL;
    static const char *const causes[] = {
        "column 2 of node 1", "edge 0 joins",  "edge 0 joins", "label 4",
        "weight of",          "edge features", "limits",       "edges are"};
    for (size_t fault = 0; fault < PCS_COUNT(causes); fault++) {
        test_graph data = chain_graph(&arena, 20, 3, 1);
        data.nodes[7] = fault == 0 ? NAN : 0;
        data.edges[0] = fault == 1 ? 20 : fault == 2;
        data.labels[0] = fault == 3 ? TEST_CLASSES : 0;
        data.graph.weights = fault == 4 ? data.nodes : NULL;
        data.graph.edge_features = fault == 5 ? NULL : data.edge_rows;
        data.graph.node_width += fault == 6 ? PCSEM_MAX_COLUMNS : 0;
        data.graph.edges = fault == 7 ? NULL : data.edges;
        pcsem_status status = pcsem_model_train_graphs(&model, context, &data.graph, 1, &options);
        ck_assert(status != PCSEM_OK && !model);
        FAILS(status, status, causes[fault]);
    }
    FAILS(pcsem_model_train_graphs(&model, context, NULL, 0, &options), PCSEM_ERROR_ARGUMENT,
          "no graph");
    FAILS(pcsem_model_train_graphs(&model, context, NULL, 0, NULL), PCSEM_ERROR_ARGUMENT,
          "class table");
    pcsem_classes_free(classes);
    pcs_arena_release(&arena);
}

START_TEST(cross_validation_never_learns_from_the_held_out_graph) {
    pcs_arena arena = pcs_arena_new(context);
    pcsem_graph graphs[3];
    for (size_t g = 0; g < 3; g++) {
        test_graph data = chain_graph(&arena, 200, 4, g);
        /* Only the last graph has class 3. */
        for (size_t i = 0; g < 2 && i < 200; i++) {
            data.labels[i] = data.labels[i] == 3 ? -1 : data.labels[i];
        }
        graphs[g] = data.graph;
    }
    pcsem_classes *classes = new_classes();
    pcsem_train_options train = {.size = sizeof train, .learn = &light, .classes = classes};
    pcsem_cv_options options = {.size = sizeof options, .train = &train};
    pcsem_scores *scores = NULL;
    OK(pcsem_cross_validate_graphs(&scores, context, graphs, 3, &options));
    pcsem_summary summary = {.size = sizeof summary};
    OK(pcsem_scores_summary(scores, &summary));
    ck_assert_uint_eq(summary.items, 500);
    ck_assert_uint_eq(pcsem_scores_confusion(scores, 3, 3), 0);
    ck_assert_double_gt(summary.micro_recall, 0.85);
    ck_assert_double_gt(summary.attribute_recall, 0.9);
    pcsem_scores_free(scores);
    options.folds = 4;
    FAILS(pcsem_cross_validate_graphs(&scores, context, graphs, 3, &options), PCSEM_ERROR_ARGUMENT,
          "4 folds and 3");
    FAILS(pcsem_cross_validate_graphs(&scores, context, graphs, 1, NULL), PCSEM_ERROR_ARGUMENT,
          "holds out whole scenes");
    pcsem_classes_free(classes);
    pcs_arena_release(&arena);
}

START_TEST(scenes_are_cross_validated_point_by_point) {
    pcsem_scene *scenes[2];
    for (size_t s = 0; s < 2; s++) {
        OK(synth_scene(&scenes[s], context,
                       (synth_options){.kind = SYNTH_STREET, .seed = s + 1, .points = 30000}));
    }
    pcsem_segment_options fast = {.size = sizeof fast, .preset = "fast"};
    pcsem_train_options train = {.size = sizeof train, .segments = &fast};
    pcsem_cv_options options = {.size = sizeof options, .train = &train};
    pcsem_scores *scores = NULL;
    OK(pcsem_cross_validate(&scores, context, (const pcsem_scene *const *)scenes, 2, &options));
    pcsem_summary summary = {.size = sizeof summary};
    OK(pcsem_scores_summary(scores, &summary));
    ck_assert_uint_eq(summary.items, pcsem_scene_size(scenes[0]) + pcsem_scene_size(scenes[1]));
    ck_assert_double_gt(summary.micro_recall, 0.7);
    pcsem_scores_free(scores);
    pcsem_scene_free(scenes[0]);
    pcsem_scene_free(scenes[1]);
}

TEST_MAIN(a_model_of_graphs_is_saved_loaded_and_obeys_options,
          bad_graphs_are_refused_with_the_cause,
          cross_validation_never_learns_from_the_held_out_graph,
          scenes_are_cross_validated_point_by_point)
