#include "support/clouds.h"

#include "base/random.h"
#include "model/recipe.h"
#include "model/training_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double unseen_iou(const pcsem_model *model, synth_options options, int32_t code) {
    pcsem_scene *scene = NULL;
    options.seed = 77;
    OK(synth_scene(&scene, context, options));
    cloud truth = cloud_generate(options);
    int32_t *codes = label_scene(model, scene);
    double iou = class_iou(truth.codes, codes, truth.count, code);
    free(codes);
    cloud_free(&truth);
    pcsem_scene_free(scene);
    return iou;
}

START_TEST(wires_and_pylons_above_a_canopy_survive) {
    synth_options land = {.kind = SYNTH_LANDSCAPE, .points = 150000, .wires = true};
    pcsem_model *model = train_generated(land, 3);
    ck_assert_double_gt(unseen_iou(model, land, LAND_WIRE), 0.7);
    ck_assert_double_gt(unseen_iou(model, land, LAND_PYLON), 0.5);
    pcsem_model_free(model);
}

START_TEST(a_dense_drone_cloud_gets_a_sensible_scale) {
    synth_options land = {.kind = SYNTH_LANDSCAPE, .points = 800000, .density = 500, .drone = true};
    pcsem_scene *scenes[2];
    for (land.seed = 0; land.seed < 2; land.seed++) {
        OK(synth_scene(&scenes[land.seed], context, land));
    }
    pcsem_model *model = train_lightly(scenes, 2, NULL);
    double voxel = pcsem_model_describe(model)->voxel;
    ck_assert(voxel >= 0.1 && voxel <= 0.3);
    ck_assert_double_gt(unseen_iou(model, land, LAND_GROUND), 0.9);
    ck_assert_double_gt(unseen_iou(model, land, LAND_VEGETATION), 0.9);
    pcsem_model_free(model);
    pcsem_scene_free(scenes[0]);
    pcsem_scene_free(scenes[1]);
}

/* Squares on a plane that only their colour tells apart; the intensity is noise. */
static pcsem_scene *painted_plane(cloud *points, uint64_t seed, bool colour) {
    enum {
        COUNT = 20000
    };
    static uint32_t rgb[COUNT];
    static float intensity[COUNT];
    pcs_random random = {seed};
    for (size_t i = 0; i < COUNT; i++) {
        double x = 10 * pcs_random_unit(&random);
        double y = 10 * pcs_random_unit(&random);
        bool red = pcs_hash(seed + (uint64_t)x * 100 + (uint64_t)y * 1000) & 1;
        cloud_add(points, x, y, 0.01 * pcs_random_unit(&random), 1 + red);
        rgb[i] = colour ? (red ? 0xc02020 : 0x20c020) : 0;
        intensity[i] = (float)pcs_random_unit(&random);
    }
    pcsem_scene *scene = cloud_scene(points);
    OK(pcsem_scene_set_field(scene, "rgb", PCSEM_UINT32, rgb, 0));
    OK(pcsem_scene_set_field(scene, "intensity", PCSEM_FLOAT32, intensity, 0));
    return scene;
}

START_TEST(a_channel_is_used_only_if_it_helps_and_is_then_needed) {
    cloud points[3] = {{0}};
    pcsem_scene *scenes[3] = {painted_plane(&points[0], 1, true),
                              painted_plane(&points[1], 2, true),
                              painted_plane(&points[2], 3, false)};
    pcsem_model *model = train_lightly(scenes, 2, NULL);
    ck_assert_uint_eq(pcsem_model_describe(model)->channels, PCSEM_CHANNEL_COLOUR);
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    pcsem_scene *bare = cloud_scene(&points[0]);
    OK(pcsem_infer_create(&infer, context, model, NULL));
    FAILS(pcsem_infer_label(infer, bare, &labels), PCSEM_ERROR_DATA, "needs colour");
    FAILS(pcsem_infer_label(infer, scenes[2], &labels), PCSEM_ERROR_DATA, "--channels none");
    OK(pcsem_infer_label(infer, scenes[0], &labels));
    ck_assert_double_gt(agreement(labels->codes, points[0].codes, labels->count), 0.93);
    pcsem_infer_free(infer);
    pcsem_model_free(model);
    pcsem_scene_free(bare);
    for (size_t i = 0; i < 3; i++) {
        pcsem_scene_free(scenes[i]);
        cloud_free(&points[i]);
    }
}

START_TEST(a_few_painted_patches_train_and_none_is_an_error) {
    synth_options street = {.kind = SYNTH_STREET, .seed = 3, .points = 40000};
    cloud points = cloud_generate(street);
    for (size_t i = 0; i < points.count; i++) {
        uint64_t patch =
            (uint64_t)(points.xyz[i][0] / 2 + 500) * 1000 + (uint64_t)(points.xyz[i][1] / 2 + 500);
        points.codes[i] = pcs_hash(patch) % 5 == 0 ? points.codes[i] : 0;
    }
    pcsem_scene *scene = cloud_scene(&points);
    pcsem_model *model = train_lightly(&scene, 1, NULL);
    ck_assert_double_gt(unseen_iou(model, street, STREET_BUILDING), 0.7);
    ck_assert_double_eq(pcsem_model_describe(model)->learn->c, 0);
    pcsem_model_free(model);

    memset(points.codes, 0, points.count * sizeof *points.codes);
    OK(pcsem_scene_set_field(scene, "label", PCSEM_INT32, points.codes, 0));
    FAILS(pcsem_model_train(&model, context, (const pcsem_scene *const *)&scene, 1, NULL),
          PCSEM_ERROR_DATA, "label");
    ck_assert_ptr_null(model);
    pcsem_scene_free(scene);
    cloud_free(&points);
}

static size_t kept_segments(const pcsem_scene *const *scenes, size_t count) {
    pcsem_train_options options;
    pcsem_classes *classes = NULL;
    pcs_arena arena = pcs_arena_new(context);
    pcs_choice choice;
    pcs_plan *plan = NULL;
    PCSEM_INIT(&options);
    OK(pcsem_classes_from_scenes(&classes, context, scenes, 1, NULL, 0));
    options.classes = classes;
    OK(pcs_choose_recipe(context, &arena, NULL, scenes, 1, &choice));
    OK(pcs_plan_make(context, &arena, &choice.recipe, &plan));
    pcs_preset preset = *choice.preset;
    preset.most_segments = 8000;
    pcs_training_set set = {context,
                            scenes,
                            count,
                            &options,
                            &preset,
                            .arena = pcs_arena_new(context),
                            .segments = pcs_segments_new(context)};
    OK(pcs_training_set_build(&set, plan));
    pcs_segments_release(&set.segments);
    pcs_arena_release(&set.arena);
    pcs_arena_release(&arena);
    pcsem_classes_free(classes);
    return set.node_count;
}

START_TEST(ten_times_the_scenes_keep_no_more_segments) {
    cloud points = {0};
    pcsem_scene *scene = painted_plane(&points, 5, true);
    const pcsem_scene *scenes[100];
    for (size_t i = 0; i < PCS_COUNT(scenes); i++) {
        scenes[i] = scene;
    }
    ck_assert_uint_gt(kept_segments(scenes, 10), 5000);
    ck_assert_uint_lt(kept_segments(scenes, 100), 10000);
    pcsem_scene_free(scene);
    cloud_free(&points);
}

TEST_MAIN(wires_and_pylons_above_a_canopy_survive, a_dense_drone_cloud_gets_a_sensible_scale,
          a_channel_is_used_only_if_it_helps_and_is_then_needed,
          a_few_painted_patches_train_and_none_is_an_error,
          ten_times_the_scenes_keep_no_more_segments)
