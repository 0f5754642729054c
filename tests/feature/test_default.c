#include "support/clouds.h"
#include "support/panels.h"

#include "base/random.h"
#include "model/infer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUND,
    ROOF,
    WALL,
    POLE
};

static const panel yard[] = {
    {{0, 0, 0}, {30, 0, 0}, {0, 30, 0}, {0}, 1},
    {{5, 5, 3}, {4, 0, 0}, {0, 4, 0}, {0}, 2},
    {{5, 5, 0}, {4, 0, 0}, {0, 0, 3}, {0}, 3},
    {{20, 20, 0}, {0, 0, 6}, {0}, {0}, 4},
};

static described describe_yard(pcsem_scene **scene) {
    *scene = panel_scene(yard, PCS_COUNT(yard), (panel_layout){.spacing = 0.12, .turn = 0.3});
    return describe_scene(context, *scene, (pcsem_segment_options){.voxel = 0.25});
}

static float value_on(const described *parts, int32_t index, const char *column) {
    return node_value(parts, segment_of_panel(parts, index), column);
}

START_TEST(makeup_names_each_kind_and_keeps_the_ground_apart) {
    pcsem_scene *scene = NULL;
    described parts = describe_yard(&scene);
    ck_assert_float_gt(value_on(&parts, GROUND, "makeup_fine_level"), 0.8F);
    ck_assert_float_gt(value_on(&parts, WALL, "makeup_fine_upright"), 0.7F);
    ck_assert_float_gt(value_on(&parts, POLE, "makeup_pole"), 0.7F);
    ck_assert_float_gt(value_on(&parts, POLE, "object_pole"), 0.5F);
    ck_assert_float_eq(value_on(&parts, POLE, "object_fine_level"), 0);
    ck_assert_float_gt(value_on(&parts, WALL, "object_fine_level"), 0.02F);
    free_described(&parts);
    pcsem_scene_free(scene);
}

START_TEST(a_roof_is_one_surface_that_falls_away_and_a_vast_one_has_no_border) {
    pcsem_scene *scene = NULL;
    described parts = describe_yard(&scene);
    ck_assert_float_eq_tol(value_on(&parts, ROOF, "surface_size"), log2f(16 * 16), 0.5F);
    ck_assert_float_gt(value_on(&parts, ROOF, "surface_fall"), 0.005F);
    ck_assert_float_lt(value_on(&parts, ROOF, "surface_rise"), 0.005F);
    ck_assert_float_eq_tol(value_on(&parts, GROUND, "surface_size"), log2f(4000), 0.02F);
    ck_assert_float_eq(value_on(&parts, GROUND, "surface_rise"), 0);
    free_described(&parts);
    pcsem_scene_free(scene);
}

/* Noise that is even over a width w has the variance w^2 / 12. */
START_TEST(grain_is_the_variance_of_the_noise) {
    const double widths[] = {0.05, 0.15, 0.4};
    for (size_t i = 0; i < PCS_COUNT(widths); i++) {
        pcs_random random = {i};
        cloud points = {0};
        for (int point = 0; point < 40000; point++) {
            double x = 20 * pcs_random_unit(&random);
            double y = 20 * pcs_random_unit(&random);
            cloud_add(&points, x, y, widths[i] * pcs_random_unit(&random), 1);
        }
        pcsem_scene *scene = cloud_scene(&points);
        described parts = describe_scene(context, scene, (pcsem_segment_options){.voxel = 1});
        float expected = (float)log2(widths[i] * widths[i] / 12);
        uint32_t segment = (uint32_t)parts.ids[0];
        ck_assert_float_eq_tol(node_value(&parts, segment, "grandparent_grain_across"), expected,
                               0.2F);
        ck_assert_float_eq_tol(node_value(&parts, segment, "grain_vertical"), expected, 0.4F);
        free_described(&parts);
        pcsem_scene_free(scene);
        cloud_free(&points);
    }
}

START_TEST(rows_computed_on_demand_give_the_labels_of_the_whole_table) {
    synth_options street = {.kind = SYNTH_STREET, .points = 30000, .seed = 1};
    pcsem_model *model = train_generated(street, 1);
    street.seed = 9;
    cloud points = cloud_generate(street);
    pcsem_scene *scene = cloud_scene(&points);
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    OK(pcsem_infer_create(&infer, context, model, NULL));
    OK(pcsem_infer_label(infer, scene, &labels));
    size_t count = infer->graph.node_count;
    int32_t *on_demand = malloc(count * sizeof *on_demand);
    ck_assert_ptr_nonnull(on_demand);
    memcpy(on_demand, infer->labelling.labels, count * sizeof *on_demand);
    OK(pcs_plan_describe(infer->plan, &infer->segments, &infer->graph));
    OK(pcs_infer_label_nodes(infer, NULL));
    ck_assert(agreement(on_demand, infer->labelling.labels, count) == 1);
    free(on_demand);
    pcsem_infer_free(infer);
    pcsem_scene_free(scene);
    cloud_free(&points);
    pcsem_model_free(model);
}

TEST_MAIN(makeup_names_each_kind_and_keeps_the_ground_apart,
          a_roof_is_one_surface_that_falls_away_and_a_vast_one_has_no_border,
          grain_is_the_variance_of_the_noise,
          rows_computed_on_demand_give_the_labels_of_the_whole_table)
