/* Scenes from arrays: types, strides, colour, what is left out, and refilling. */
#include "io/files.h"

#include "base/random.h"

static pcsem_scene *scene_of(const double *xyz, size_t count) {
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, count, PCSEM_FLOAT64, xyz, 0));
    return scene;
}

static bool is_left_out(const pcsem_scene *scene, size_t point) {
    double xyz[3];
    pcs_scene_positions(scene, true, point, 1, &xyz[0], &xyz[1], &xyz[2]);
    return isnan(xyz[0]);
}

START_TEST(values_survive_every_type_stride_and_alignment) {
    enum {
        COUNT = 1300,
        WIDEST = 40
    };
    pcs_random random = {3};
    static double values[COUNT];
    static uint8_t buffer[COUNT * WIDEST + 1];
    pcsem_scene *scene = scene_of(NULL, COUNT);
    for (pcsem_type type = PCSEM_INT8; type <= PCSEM_UINT64; type++) {
        for (size_t i = 0; i < COUNT; i++) {
            values[i] = pcs_random_below(&random, INT8_MAX);
        }
        size_t stride = 8 + pcs_random_below(&random, WIDEST - 8);
        OK(pcsem_scene_set_field(scene, "given", PCSEM_FLOAT64, values, 0));
        OK(pcsem_scene_get_field(scene, "given", type, buffer + 1, stride));
        OK(pcsem_scene_set_field(scene, "copy", type, buffer + 1, stride));
        double *copy = values_of(scene, "COPY");
        ck_assert_mem_eq(copy, values, sizeof values);
        free(copy);
        pcsem_type stored = 0;
        ck_assert_str_eq(pcsem_scene_field(scene, 1, &stored), "copy");
        ck_assert_int_eq(stored, type);
    }
    ck_assert_ptr_null(pcsem_scene_field(scene, 2, NULL));
    pcsem_scene_free(scene);
}

START_TEST(strided_copies_match_a_plain_loop) {
    uint8_t from[5 * 100];
    for (size_t i = 0; i < sizeof from; i++) {
        from[i] = (uint8_t)pcs_hash(i);
    }
    for (size_t size = 1; size < 90; size++) {
        uint8_t to[5 * 95] = {0};
        pcs_copy_strided(to, 95, from, 100, size, 5);
        for (size_t i = 0; i < sizeof to; i++) {
            ck_assert_int_eq(to[i], i % 95 < size ? from[i / 95 * 100 + i % 95] : 0);
        }
    }
}

START_TEST(integers_are_rounded_and_clamped) {
    pcsem_scene *scene = scene_of(NULL, 4);
    OK(pcsem_scene_set_field(scene, "value", PCSEM_FLOAT64, (double[]){2.6, -7, 1e30, NAN}, 0));
    uint8_t bytes[4];
    OK(pcsem_scene_get_field(scene, "value", PCSEM_UINT8, bytes, 0));
    ck_assert_mem_eq(bytes, ((uint8_t[]){3, 0, 255, 0}), 4);
    pcsem_scene_free(scene);
}

START_TEST(a_ros_buffer_goes_in_as_it_is) {
    struct __attribute__((packed)) {
        uint8_t ring;
        float xyz[3];
        uint32_t rgb;
    } points[2] = {{7, {1, 2, 3}, 0xff102030}, {8, {4, 5, 6}, 0x00405060}};
    const uint8_t *bytes = (uint8_t *)points;
    pcsem_scene *scene = scene_of(NULL, 0);
    OK(pcsem_scene_set_points(scene, 2, PCSEM_FLOAT32, bytes + 1, sizeof *points));
    OK(pcsem_scene_set_field(scene, "rgb", PCSEM_FLOAT32, bytes + 13, sizeof *points));
    ck_assert_double_eq(value_at(scene, "z", 1), 6);
    ck_assert_double_eq(value_at(scene, "red", 0), 0x10);
    ck_assert_double_eq(value_at(scene, "blue", 1), 0x60);
    pcsem_scene_free(scene);
}

START_TEST(colour_means_the_same_however_it_is_stored) {
    static const struct {
        pcsem_type type;
        double factor;
    } FORMS[] = {{PCSEM_UINT8, 1},    {PCSEM_UINT16, 1},          {PCSEM_UINT16, 256},
                 {PCSEM_UINT16, 257}, {PCSEM_FLOAT32, 1.0 / 255}, {PCSEM_FLOAT64, 1}};
    for (size_t form = 0; form < PCS_COUNT(FORMS); form++) {
        double levels[256];
        double stored[256];
        float found[256];
        for (size_t i = 0; i < 256; i++) {
            levels[i] = (double)i * FORMS[form].factor;
        }
        pcsem_scene *scene = scene_of(NULL, 256);
        OK(pcsem_scene_set_field(scene, "levels", PCSEM_FLOAT64, levels, 0));
        OK(pcsem_scene_get_field(scene, "levels", FORMS[form].type, stored, 0));
        for (pcs_channel channel = PCS_RED; channel <= PCS_BLUE; channel++) {
            ck_assert(!pcs_scene_has(scene, PCS_RED));
            OK(pcsem_scene_set_field(scene, pcs_role_name(channel), FORMS[form].type, stored, 0));
        }
        pcs_scene_channel(scene, PCS_GREEN, 0, 256, found);
        for (size_t i = 0; i < 256; i++) {
            ck_assert_float_eq(found[i], (float)i * (1.0F / 255));
        }
        pcsem_scene_free(scene);
    }
}

START_TEST(channels_are_never_nan) {
    pcsem_scene *scene = scene_of(NULL, 3);
    OK(pcsem_scene_set_field(scene, "scalar_Intensity", PCSEM_FLOAT64, (double[]){NAN, 1e300, 5},
                             0));
    float found[3];
    pcs_scene_channel(scene, PCS_INTENSITY, 0, 3, found);
    ck_assert_mem_eq(found, ((float[]){0, 0, 5}), sizeof found);
    pcs_scene_channel(scene, PCS_RETURN_COUNT, 0, 3, found);
    ck_assert_mem_eq(found, ((float[]){0, 0, 0}), sizeof found);
    pcsem_scene_free(scene);
}

START_TEST(masked_and_unmeasured_points_are_left_out) {
    const double xyz[] = {1, 2, 3, 0, 0, 0, 4, NAN, 6, 7, 8, INFINITY, 0, 0, 0, 9, 9, 9};
    pcsem_scene *scene = scene_of(xyz, 6);
    OK(pcsem_scene_set_mask(scene, (const uint8_t[]){0, 0, 0, 0, 0, 1}));
    for (size_t i = 0; i < 6; i++) {
        ck_assert_int_eq(is_left_out(scene, i), i > 0);
    }
    OK(pcsem_scene_set_mask(scene, NULL));
    ck_assert(!is_left_out(scene, 5));
    ck_assert_uint_eq(describe(scene).finite_points, 4);
    pcsem_scene_free(scene);
}

START_TEST(a_real_point_at_the_origin_is_kept) {
    static const double ALONE[] = {0, 0, 0, 1, 0, 0};
    static const double CORNER[] = {0, 0, 0, 0, 0, 0, 0.05, 0, 0};
    static const double ONLY[3 * 50] = {0};
    pcsem_scene *scenes[] = {scene_of(ALONE, 2), scene_of(CORNER, 3), scene_of(ONLY, 50)};
    for (size_t i = 0; i < PCS_COUNT(scenes); i++) {
        ck_assert(!is_left_out(scenes[i], 0));
        pcsem_scene_free(scenes[i]);
    }
}

static void *count_allocation(void *user, size_t bytes) {
    ++*(size_t *)user;
    return malloc(bytes);
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

START_TEST(refilling_stops_allocating_and_keeps_the_sensor) {
    size_t calls = 0;
    pcsem_context_options options = {.size = sizeof options,
                                     .threads = 1,
                                     .user = &calls,
                                     .allocate = count_allocation,
                                     .release = release};
    pcsem_context *counted = NULL;
    pcsem_scene *scene = NULL;
    OK(pcsem_context_create(&counted, &options));
    OK(pcsem_scene_create(&scene, counted));
    OK(pcsem_scene_set_up(scene, (const double[]){0, -2, 0}));
    OK(pcsem_scene_set_origin(scene, (const double[]){1, 2, 3}));
    static const int32_t ZEROS[3 * 5000];
    size_t settled = 0;
    for (size_t frame = 0; frame < 30; frame++) {
        OK(pcsem_scene_set_points(scene, 5000 - 7 * frame, PCSEM_INT32, ZEROS, 0));
        OK(pcsem_scene_set_field(scene, "intensity", PCSEM_INT32, ZEROS, 0));
        OK(pcsem_scene_set_mask(scene, (const uint8_t *)ZEROS));
        OK(pcsem_scene_set_labels(scene, ZEROS, NULL, NULL));
        settled = frame == 3 ? calls : settled;
    }
    ck_assert_uint_eq(calls, settled);
    double vector[3];
    OK(pcsem_scene_get_up(scene, vector));
    ck_assert_double_eq(vector[1], -1);
    ck_assert(pcs_scene_camera(scene, 0, vector));
    ck_assert_double_eq(vector[2], 3);
    pcsem_scene_free(scene);
    pcsem_context_free(counted);
}

START_TEST(wrong_arguments_are_named) {
    const double xyz[6] = {0};
    pcsem_scene *scene = scene_of(xyz, 2);
    FAILS(pcsem_scene_set_points(scene, 2, 99, xyz, 0), PCSEM_ERROR_ARGUMENT, "99");
    FAILS(pcsem_scene_set_points(scene, 2, PCSEM_FLOAT64, xyz, 12), PCSEM_ERROR_ARGUMENT, "stride");
    FAILS(pcsem_scene_set_points(scene, 3000000000, PCSEM_FLOAT64, xyz, 0), PCSEM_ERROR_LIMIT,
          "2000000000");
    FAILS(pcsem_scene_set_field(scene, "a", PCSEM_INT8, NULL, 0), PCSEM_ERROR_ARGUMENT, "array");
    FAILS(pcsem_scene_get_field(scene, "ring", PCSEM_INT8, (int8_t[2]){0}, 0), PCSEM_ERROR_DATA,
          "x, y, z");
    FAILS(pcsem_scene_set_width(scene, 3), PCSEM_ERROR_ARGUMENT, "rows");
    FAILS(pcsem_scene_set_up(scene, xyz), PCSEM_ERROR_ARGUMENT, "direction");
    FAILS(pcsem_scene_set_origin(scene, (const double[]){NAN, 0, 0}), PCSEM_ERROR_ARGUMENT,
          "finite");
    FAILS(pcsem_scene_get_pixels(scene, NULL, NULL), PCSEM_ERROR_DATA, "RGB-D");
    OK(pcsem_scene_set_points(scene, 2, PCSEM_FLOAT64, NULL, 0));
    FAILS(pcs_scene_require_lengths(scene), PCSEM_ERROR_DATA, "x, y and z");
    FAILS(pcsem_scene_write(scene, "a.ply", NULL), PCSEM_ERROR_DATA, "x, y and z");
    pcsem_scene_free(scene);
}

TEST_MAIN(values_survive_every_type_stride_and_alignment, strided_copies_match_a_plain_loop,
          integers_are_rounded_and_clamped, a_ros_buffer_goes_in_as_it_is,
          colour_means_the_same_however_it_is_stored, channels_are_never_nan,
          masked_and_unmeasured_points_are_left_out, a_real_point_at_the_origin_is_kept,
          refilling_stops_allocating_and_keeps_the_sensor, wrong_arguments_are_named)
