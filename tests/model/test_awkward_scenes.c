/* Scenes of the kinds that have broken other classifiers. */
#include "support/clouds.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

static const synth_options street = {.kind = SYNTH_STREET, .seed = 1, .points = 15000};
static const synth_options other_street = {.kind = SYNTH_STREET, .seed = 9, .points = 15000};

typedef struct bench {
    pcsem_model *model;
    cloud points;
    size_t count;
    int32_t *codes;
} bench;

static void expect_same_labels(const bench *before) {
    int32_t *codes = label_cloud(before->model, &before->points);
    ck_assert_double_eq(agreement(codes, before->codes, before->count), 1);
    for (size_t i = before->count; i < before->points.count; i++) {
        bool usable = fabs(before->points.xyz[i][0]) < 1e7;
        ck_assert(usable == (codes[i] != PCSEM_UNLABELLED));
    }
    free(codes);
}

static void move(cloud *points, double x, double y, double z) {
    for (size_t i = 0; i < points->count; i++) {
        points->xyz[i][0] += x;
        points->xyz[i][1] += y;
        points->xyz[i][2] += z;
    }
}

static void shuffle(bench *before) {
    pcs_random random = {4};
    for (uint32_t i = 1; i < before->count; i++) {
        uint32_t j = pcs_random_below(&random, i + 1);
        int32_t code = before->codes[i];
        before->codes[i] = before->codes[j];
        before->codes[j] = code;
        for (int axis = 0; axis < 3; axis++) {
            double value = before->points.xyz[i][axis];
            before->points.xyz[i][axis] = before->points.xyz[j][axis];
            before->points.xyz[j][axis] = value;
        }
    }
}

static void add_strays(cloud *points) {
    for (int i = 0; i < 12; i++) {
        const double *over = points->xyz[1000 * (size_t)i];
        cloud_add(points, over[0], over[1], -60 - 9 * i, 0);
    }
    cloud_add(points, 3000, 0.01, 0, 0);
    cloud_add(points, -900000, 40000, 7, 0);
    cloud_add(points, 1e30, 0, 0, 0);
    cloud_add(points, NAN, 0, 0, 0);
    cloud_add(points, INFINITY, 1, 2, 0);
}

START_TEST(place_order_and_strays_change_no_label) {
    bench before = {train_generated(street, 2), cloud_generate(other_street), 0, NULL};
    before.count = before.points.count;
    before.codes = label_cloud(before.model, &before.points);
    ck_assert_double_gt(agreement(before.codes, before.points.codes, before.count), 0.8);
    move(&before.points, 500000, 5600000, 300);
    expect_same_labels(&before);
    move(&before.points, -500000, -5600000, -300);
    shuffle(&before);
    expect_same_labels(&before);
    add_strays(&before.points);
    expect_same_labels(&before);
    free(before.codes);
    cloud_free(&before.points);
    pcsem_model_free(before.model);
}

static void expect_all_labelled(const pcsem_model *model, cloud *points) {
    int32_t *codes = label_cloud(model, points);
    for (size_t i = 0; i < points->count; i++) {
        ck_assert_int_ge(codes[i], STREET_ROAD);
    }
    free(codes);
    cloud_free(points);
}

START_TEST(tiny_flat_and_scattered_clouds_get_a_label_a_point) {
    pcsem_model *model = train_generated(street, 1);
    cloud points = {0};
    for (int count = 0; count <= 5; count++) {
        for (int i = 0; i < count; i++) {
            cloud_add(&points, 1 + i, i * i, 1, 0);
        }
        expect_all_labelled(model, &points);
    }
    for (int dimensions = 0; dimensions <= 2; dimensions++) {
        for (int i = 0; i < 400; i++) {
            cloud_add(&points, dimensions > 0 ? 0.1 * (i % 20) : 0,
                      dimensions > 1 ? 0.1 * floor(i / 20.0) : 0, 1, 0);
        }
        expect_all_labelled(model, &points);
    }
    const double distances[] = {1e4, 3e6};
    for (size_t k = 0; k < PCS_COUNT(distances); k++) {
        for (int i = 0; i < 200; i++) {
            double far = i % 2 * distances[k];
            cloud_add(&points, far + 0.01 * i, far + 0.1 * (i % 7), far + 1, 0);
        }
        expect_all_labelled(model, &points);
    }
    pcsem_model_free(model);
}

START_TEST(the_slopes_of_a_hill_are_ground) {
    pcsem_model *model =
        train_generated((synth_options){.kind = SYNTH_LANDSCAPE, .points = 40000, .density = 4}, 2);
    pcs_random random = {2};
    cloud points = {0};
    for (int i = 0; i < 60000; i++) {
        double x = 120 * pcs_random_unit(&random) - 60;
        double y = 120 * pcs_random_unit(&random) - 60;
        bool roof = fabs(x - 20) < 6 && fabs(y) < 6;
        double z = roof ? 23 : 10 * (1 + cos(M_PI * fmin(hypot(x, y) / 50, 1)));
        cloud_add(&points, x, y, z + 0.05 * pcs_random_unit(&random),
                  roof ? LAND_BUILDING : LAND_GROUND);
    }
    int32_t *codes = label_cloud(model, &points);
    ck_assert_double_gt(class_iou(points.codes, codes, points.count, LAND_GROUND), 0.98);
    free(codes);
    cloud_free(&points);
    pcsem_model_free(model);
}

START_TEST(codes_keep_their_meaning_when_classes_are_missing) {
    const int32_t declared[] = {2, 9, 73, 100, 255, 70000};
    pcsem_train_options options;
    pcsem_classes *classes = NULL;
    PCSEM_INIT(&options);
    OK(pcsem_classes_create(&classes, context));
    for (size_t i = 0; i < PCS_COUNT(declared); i++) {
        OK(pcsem_classes_add(classes, (const char[]){(char)('a' + i), 0}, &declared[i], 1));
    }
    options.classes = classes;
    cloud points = cloud_generate(street);
    for (size_t i = 0; i < points.count; i++) {
        int32_t code = points.codes[i];
        points.codes[i] = code <= STREET_PAVEMENT   ? 2
                          : code == STREET_BUILDING ? 73
                          : code == STREET_TREE     ? 255
                                                    : 70000;
    }
    pcsem_scene *scene = cloud_scene(&points);
    pcsem_model *model = train_lightly(&scene, 1, &options);
    int32_t *codes = label_scene(model, scene);
    ck_assert_double_gt(agreement(codes, points.codes, points.count), 0.95);
    for (size_t i = 0; i < points.count; i++) {
        ck_assert(codes[i] != 9 && codes[i] != 100);
    }
    ck_assert_uint_eq(pcsem_model_describe(model)->class_points[1], 0);
    free(codes);
    pcsem_model_free(model);
    pcsem_scene_free(scene);
    pcsem_classes_free(classes);
    cloud_free(&points);
}

TEST_MAIN(place_order_and_strays_change_no_label,
          tiny_flat_and_scattered_clouds_get_a_label_a_point, the_slopes_of_a_hill_are_ground,
          codes_keep_their_meaning_when_classes_are_missing)
