#include "support/clouds.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const synth_options land = {.kind = SYNTH_LANDSCAPE, .seed = 5, .points = 30000};

static void check_vegetation(const pcsem_labels *labels, const int32_t *plain) {
    size_t counts[3] = {0};
    bool right = true;
    for (size_t i = 0; i < labels->count; i++) {
        int band = (labels->height[i] >= 3) + (labels->height[i] >= 8);
        right &= labels->codes[i] == (plain[i] == LAND_VEGETATION ? 3 + band : plain[i]);
        right &= labels->confidence[i] > 0 && labels->confidence[i] <= 1;
        right &= labels->segments[i] >= 0;
        counts[band] += plain[i] == LAND_VEGETATION;
    }
    ck_assert(right && counts[0] > 0 && counts[1] > 0 && counts[2] > 0);
}

START_TEST(options_shape_the_labels) {
    pcsem_model *model = train_generated(land, 1);
    cloud points = cloud_generate(land);
    pcsem_scene *scene = cloud_scene(&points);
    int32_t *plain = label_scene(model, scene);
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    pcsem_infer_options options;
    PCSEM_INIT(&options);
    options.outputs = PCSEM_OUTPUT_CONFIDENCE | PCSEM_OUTPUT_HEIGHT | PCSEM_OUTPUT_SEGMENTS;
    options.split_vegetation = 1;
    options.vegetation_heights[0] = 3;
    options.vegetation_heights[1] = 8;
    OK(pcsem_infer_create(&infer, context, model, &options));
    OK(pcsem_infer_label(infer, scene, &labels));
    check_vegetation(labels, plain);
    size_t level = 0;
    size_t ground = 0;
    for (size_t i = 0; i < points.count; i++) {
        ground += points.codes[i] == LAND_GROUND;
        level += points.codes[i] == LAND_GROUND && fabsf(labels->height[i]) < 0.5F;
    }
    ck_assert_uint_gt(level, ground * 98 / 100);
    pcsem_infer_free(infer);

    const int32_t never[] = {LAND_BUILDING, LAND_GROUND, LAND_VEGETATION};
    options.split_vegetation = 0;
    options.never = never;
    options.never_count = 3;
    FAILS(pcsem_infer_create(&infer, context, model, &options), PCSEM_ERROR_ARGUMENT, "no class");
    options.never_count = 1;
    options.min_confidence = 0.9;
    OK(pcsem_infer_create(&infer, context, model, &options));
    OK(pcsem_infer_label(infer, scene, &labels));
    bool right = true;
    for (size_t i = 0; i < points.count; i++) {
        right &= labels->codes[i] != LAND_BUILDING;
        right &= (labels->codes[i] == PCSEM_UNLABELLED) == (labels->confidence[i] < 0.9);
    }
    ck_assert(right);
    pcsem_infer_free(infer);
    free(plain);
    pcsem_scene_free(scene);
    cloud_free(&points);
    pcsem_model_free(model);
}

START_TEST(masked_points_are_as_if_absent_and_a_handle_forgets) {
    pcsem_model *model = train_generated(land, 1);
    cloud points = cloud_generate(land);
    size_t count = points.count;
    int32_t *plain = label_cloud(model, &points);
    uint8_t *mask = calloc(2 * count, 1);
    for (size_t i = 0; mask && i < count; i++) {
        cloud_add(&points, points.xyz[i][0], points.xyz[i][1], points.xyz[i][2] - 2, 0);
        mask[count + i] = 1;
    }
    pcsem_scene *scene = cloud_scene(&points);
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    OK(pcsem_infer_create(&infer, context, model, NULL));
    OK(pcsem_infer_label(infer, scene, &labels));
    ck_assert_double_lt(agreement(labels->codes, plain, count), 1);
    OK(pcsem_scene_set_mask(scene, mask));
    OK(pcsem_infer_label(infer, scene, &labels));
    ck_assert_double_eq(agreement(labels->codes, plain, count), 1);
    memset(plain, 0xff, count * sizeof *plain);
    ck_assert_double_eq(agreement(labels->codes + count, plain, count), 1);
    pcsem_infer_free(infer);
    free(mask);
    free(plain);
    pcsem_scene_free(scene);
    cloud_free(&points);
    pcsem_model_free(model);
}

START_TEST(given_segments_are_kept_point_for_point) {
    cloud points = cloud_generate(land);
    points.codes[0] = -1;
    pcsem_scene *scene = cloud_scene(&points);
    pcsem_segments *segments = NULL;
    const pcsem_graph *graph = NULL;
    pcsem_segment_options options;
    PCSEM_INIT(&options);
    options.segmenter = "given";
    FAILS(pcsem_segments_create(&segments, context, scene, &options), PCSEM_ERROR_DATA, "segment");
    OK(pcsem_scene_set_field(scene, "segment", PCSEM_INT32, points.codes, 0));
    OK(pcsem_segments_create(&segments, context, scene, &options));
    OK(pcsem_segments_graph(segments, &graph));
    ck_assert(graph->node_count == 3 && graph->edge_count >= 2);
    int32_t *ids = pcsem_segments_allocate(segments, points.count, sizeof *ids);
    OK(pcsem_segments_point_ids(segments, ids));
    const int32_t codes[] = {-1, LAND_GROUND, LAND_VEGETATION, LAND_BUILDING};
    for (size_t i = 0; i < points.count; i++) {
        ids[i] = codes[ids[i] + 1];
    }
    ck_assert_double_eq(agreement(ids, points.codes, points.count), 1);
    pcsem_segments_free(segments);
    pcsem_scene_free(scene);
    cloud_free(&points);
}

START_TEST(a_wrong_recipe_is_named) {
    const struct {
        pcsem_segment_options options;
        const char *words;
    } cases[] = {{{.preset = "slow"}, "unknown preset 'slow'"},
                 {{.segmenter = "chop"}, "unknown segmenter 'chop'"},
                 {{.segmenter = "merge:size=2"}, "no parameter 'size'"},
                 {{.segmenter = "merge:rounds=99"}, "rounds"},
                 {{.node_features = "+shape:levels=x"}, "NAME=NUMBER"},
                 {{.node_features = "channels"}, "no columns"},
                 {{.edge_features = "shape"}, "unknown edge feature"},
                 {{.channels = "smell"}, "unknown channel 'smell'"},
                 {{.voxel = -1}, "voxel"},
                 {{.context_range = -1}, "context range"},
                 {{.edge_rule = (pcsem_edge_rule)9}, "edge rule"}};
    cloud points = {0};
    cloud_add(&points, 1, 2, 3, 1);
    pcsem_scene *scene = cloud_scene(&points);
    for (size_t i = 0; i < PCS_COUNT(cases); i++) {
        pcsem_segments *segments = NULL;
        pcsem_segment_options options = cases[i].options;
        options.size = sizeof options;
        FAILS(pcsem_segments_create(&segments, context, scene, &options), PCSEM_ERROR_ARGUMENT,
              cases[i].words);
    }
    pcsem_scene_free(scene);
    cloud_free(&points);
}

TEST_MAIN(options_shape_the_labels, masked_points_are_as_if_absent_and_a_handle_forgets,
          given_segments_are_kept_point_for_point, a_wrong_recipe_is_named)
