#include "support/panels.h"

#include "base/random.h"
#include "io/image.h"
#include "io/input.h"

#include <pcsem/find.h>

#include <math.h>

enum {
    FLOOR = 1,
    WALL,
    DESK,
    SCREEN,
    LID,
    SHELF,
    POSTER,
    TRAINING_ROOMS = 16
};

/* Three walls, with a screen over a desk at `x`, `y`. Posters look just like the screen; one is
 * over a shelf across the room, and one on a wall. A red lid is also part of a computer. The last
 * `missing` panels are left out. */
static pcsem_scene *office(double x, double y, size_t missing, panel_layout layout) {
    const panel panels[] = {
        {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {90, 90, 90}, FLOOR},
        {{0, 4, 0}, {4, 0, 0}, {0, 0, 2}, {220, 220, 220}, WALL},
        {{0, 0, 0}, {0, 4, 0}, {0, 0, 2}, {220, 220, 220}, WALL},
        {{4, 0, 0}, {0, 4, 0}, {0, 0, 2}, {220, 220, 220}, WALL},
        {{x - 0.4, y - 0.3, 0.7}, {0.8, 0, 0}, {0, 0.6, 0}, {150, 90, 30}, DESK},
        {{3.6 - x, y - 0.3, 0.7}, {0.8, 0, 0}, {0, 0.6, 0}, {30, 150, 90}, SHELF},
        {{3.7 - x, y, 0.9}, {0.6, 0, 0}, {0, 0, 0.4}, {20, 20, 90}, POSTER},
        {{x - 0.3, 3.8, 0.9}, {0.6, 0, 0}, {0, 0, 0.4}, {20, 20, 90}, POSTER},
        {{x - 0.3, y, 0.9}, {0.6, 0, 0}, {0, 0, 0.4}, {20, 20, 90}, SCREEN},
        {{0.5, 0.3, 0.25}, {0.4, 0, 0}, {0, 0.4, 0}, {220, 20, 20}, LID},
    };
    static const double camera[] = {2, 0, 1.5};
    layout.spacing = 0.05;
    layout.camera = camera;
    return panel_scene(panels, PCS_COUNT(panels) - missing, layout);
}

static pcsem_model *train_on_offices(const char *preset) {
    const char *const names[] = {"floor", "wall", "desk", "screen", "lid", "shelf", "poster"};
    pcsem_classes *classes = NULL;
    OK(pcsem_classes_create(&classes, context));
    for (int32_t code = FLOOR; code <= POSTER; code++) {
        OK(pcsem_classes_add(classes, names[code - 1], &code, 1));
    }
    OK(pcsem_classes_set_object(classes, SCREEN - 1, "computer"));
    OK(pcsem_classes_set_object(classes, LID - 1, "computer"));
    pcsem_scene *scenes[TRAINING_ROOMS];
    pcs_random random = {3};
    for (size_t i = 0; i < TRAINING_ROOMS; i++) {
        double x = (i % 2 ? 1 : 2.6) + 0.4 * pcs_random_unit(&random);
        scenes[i] = office(x, 1.5 + 1.2 * pcs_random_unit(&random), 0, (panel_layout){0});
    }
    pcsem_segment_options segments = {.size = sizeof segments,
                                      .preset = preset,
                                      .segmenter = "grow",
                                      .voxel = 0.06,
                                      .context_range = 0.4};
    pcsem_learn_options learn = {.size = sizeof learn, .effort = 0.2};
    pcsem_train_options options = {
        .size = sizeof options, .segments = &segments, .learn = &learn, .classes = classes};
    pcsem_model *model = NULL;
    OK(pcsem_model_train(&model, context, (const pcsem_scene *const *)scenes, TRAINING_ROOMS,
                         &options));
    for (size_t i = 0; i < TRAINING_ROOMS; i++) {
        pcsem_scene_free(scenes[i]);
    }
    pcsem_classes_free(classes);
    return model;
}

static pcsem_finder *new_finder(pcsem_context *owner, const pcsem_model *model,
                                pcsem_find_options options) {
    pcsem_finder *finder = NULL;
    options.size = sizeof options;
    OK(pcsem_finder_create(&finder, owner, model, &options));
    return finder;
}

static const pcsem_found *search(pcsem_finder *finder, const pcsem_scene *scene, const char *name) {
    const pcsem_found *found = NULL;
    OK(pcsem_finder_search(finder, scene, name, &found));
    return found;
}

static void expect_the_screen(const pcsem_found *found) {
    ck_assert_uint_eq(found->instance_count, 1);
    const pcsem_instance *screen = found->instances;
    const double centre[] = {5e5 + 2.8, 56e5 + 2, 301.1};
    const double size[] = {0.6, 0, 0.4};
    for (int axis = 0; axis < 3; axis++) {
        ck_assert_double_eq_tol(screen->centre[axis], centre[axis], 0.01);
        ck_assert_double_eq_tol(screen->max[axis] - screen->min[axis], size[axis], 0.06);
    }
    ck_assert(screen->confidence > 0.3 && screen->confidence <= 1);
    size_t points = 0;
    for (size_t point = 0; point < found->labels->count; point++) {
        ck_assert_int_eq(found->point_instances[point] == 0, found->labels->codes[point] == SCREEN);
        points += found->point_instances[point] == 0;
    }
    ck_assert_uint_eq(screen->points, points);
}

START_TEST(instances_come_from_any_model) {
    pcsem_model *model = train_on_offices("fast");
    pcsem_scene *scene = office(2.8, 2, 0, (panel_layout){.shift = {5e5, 56e5, 300}});
    pcsem_finder *finder = new_finder(context, model, (pcsem_find_options){0});
    FAILS(pcsem_finder_write_heatmap(finder, "heat.png"), PCSEM_ERROR_UNSUPPORTED, "no search");
    const pcsem_found *found = search(finder, scene, "Screen");
    expect_the_screen(found);
    ck_assert_uint_eq(found->place_count, 0);
    FAILS(pcsem_finder_write_heatmap(finder, "heat.png"), PCSEM_ERROR_UNSUPPORTED, "koppula");
    found = search(finder, scene, "computer");
    ck_assert_uint_eq(found->instance_count, 2);
    ck_assert_double_ge(found->instances[0].confidence * (double)found->instances[0].points,
                        found->instances[1].confidence * (double)found->instances[1].points);
    FAILS(pcsem_finder_search(finder, scene, "cat", &found), PCSEM_ERROR_ARGUMENT, "wall, desk");
    pcsem_finder_free(finder);

    finder = new_finder(context, model, (pcsem_find_options){.gap = 3});
    ck_assert_uint_eq(search(finder, scene, "computer")->instance_count, 1);
    pcsem_finder_free(finder);
    finder = new_finder(context, model, (pcsem_find_options){.min_points = 100});
    expect_the_screen(search(finder, scene, "computer"));
    pcsem_finder_free(finder);
    pcsem_find_options wrong = {.size = sizeof wrong, .spacing = NAN};
    FAILS(pcsem_finder_create(&finder, context, model, &wrong), PCSEM_ERROR_ARGUMENT, "spacing");
    pcsem_scene_free(scene);
    pcsem_model_free(model);
}

/* The ring is the only cyan in the picture, which spans the 4 m room with y upwards. */
static void expect_ring_at(const char *path, const double place[3]) {
    pcs_arena arena = pcs_arena_new(context);
    char *bytes = NULL;
    size_t size = 0;
    pcs_image image;
    OK(pcs_read_file(context, path, 1U << 24, &arena, &bytes, &size));
    OK(pcs_decode_image(context, (uint8_t *)bytes, size, PCS_IMAGE_COLOUR, &arena, &image));
    double sums[3] = {0};
    for (size_t i = 0; i < image.width * image.height; i++) {
        const uint8_t *pixel = (const uint8_t *)image.pixels + 3 * i;
        size_t row = i / image.width;
        if (pixel[0] == 0 && pixel[2] == 255) {
            sums[0] += 4 * (double)(i % image.width) / (double)image.width;
            sums[1] += 4 - 4 * (double)row / (double)image.height;
            sums[2]++;
        }
    }
    ck_assert_double_eq_tol(sums[0] / sums[2], place[0], 0.15);
    ck_assert_double_eq_tol(sums[1] / sums[2], place[1], 0.15);
    pcs_arena_release(&arena);
}

START_TEST(a_missing_screen_is_sought_over_the_desk) {
    pcsem_model *model = train_on_offices("koppula");
    pcsem_context *single = new_context(1);
    pcsem_finder *finder = new_finder(context, model, (pcsem_find_options){.places = 3});
    pcsem_finder *serial = new_finder(single, model, (pcsem_find_options){0});
    pcsem_finder *blind = new_finder(context, model, (pcsem_find_options){.ignore_context = 1});
    const double desks[][2] = {{1.2, 2.2}, {2.8, 2.2}};
    double blind_x[2];
    for (size_t i = 0; i < 2; i++) {
        pcsem_scene *scene = office(desks[i][0], desks[i][1], 4, (panel_layout){0});
        const pcsem_found *found = search(finder, scene, "screen");
        ck_assert_uint_eq(found->instance_count, 0);
        ck_assert_uint_eq(found->place_count, 3);
        ck_assert_ptr_null(found->no_places);
        const double *best = found->places[0].position;
        /* Over the desk, to within the grid's step of 0.24 m; the shelf is 0.8 m from it. */
        ck_assert_double_eq_tol(best[0], desks[i][0], 0.4 + 0.24);
        ck_assert_double_eq_tol(best[1], desks[i][1], 0.3 + 0.24);
        ck_assert_double_eq_tol(best[2], 1.1, 0.3);
        ck_assert_double_ge(found->places[0].score, found->places[1].score);
        ck_assert_double_eq(search(serial, scene, "screen")->places[2].score,
                            found->places[2].score);
        OK(pcsem_finder_write_heatmap(finder, "heat.png"));
        expect_ring_at("heat.png", best);
        blind_x[i] = search(blind, scene, "screen")->places[0].position[0];
        pcsem_scene_free(scene);
    }
    /* The desk and the shelf have only changed places. */
    ck_assert_double_eq_tol(blind_x[0], blind_x[1], 0.3);

    pcsem_scene *empty = office(0, 0, 10, (panel_layout){0});
    const pcsem_found *found = search(finder, empty, "screen");
    ck_assert_uint_eq(found->instance_count + found->place_count, 0);
    ck_assert_ptr_nonnull(found->no_places);
    pcsem_scene_free(empty);
    pcsem_finder_free(finder);
    pcsem_finder_free(serial);
    pcsem_finder_free(blind);
    pcsem_context_free(single);
    pcsem_model_free(model);
}

TEST_MAIN(instances_come_from_any_model, a_missing_screen_is_sought_over_the_desk)
