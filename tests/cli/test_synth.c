/* The generated scenes are what other tests take them to be. */
#include "support/harness.h"

#include "synth/synth.h"

#include <math.h>
#include <stdlib.h>

enum {
    POINTS = 30000
};

typedef struct census {
    size_t count;
    size_t points[LAND_PYLON + 1];
    double mean_z[LAND_PYLON + 1];
} census;

static census take_census(pcsem_scene *scene) {
    static int32_t codes[3 * POINTS];
    static double z[3 * POINTS];
    census made = {.count = pcsem_scene_size(scene)};
    OK(pcsem_scene_get_labels(scene, codes));
    OK(pcsem_scene_get_field(scene, "z", PCSEM_FLOAT64, z, 0));
    for (size_t i = 0; i < made.count; i++) {
        made.mean_z[codes[i]] += (z[i] - made.mean_z[codes[i]]) / (double)++made.points[codes[i]];
    }
    pcsem_scene_free(scene);
    return made;
}

static census generate(synth_options options) {
    options.points = POINTS;
    pcsem_scene *scene = NULL;
    OK(synth_scene(&scene, context, options));
    return take_census(scene);
}

START_TEST(a_seed_fixes_a_scene_that_has_every_class) {
    for (int kind = SYNTH_ROOM; kind <= SYNTH_LANDSCAPE; kind++) {
        synth_options options = {.kind = (synth_kind)kind, .seed = 1, .wires = true};
        census first = generate(options);
        census again = generate(options);
        options.seed++;
        census other = generate(options);
        ck_assert_mem_eq(first.points, again.points, sizeof first.points);
        ck_assert_uint_ne(first.points[2], other.points[2]);
        pcsem_classes *classes = NULL;
        OK(synth_classes(&classes, context, options));
        size_t listed = 0;
        for (size_t i = 0; i < pcsem_classes_count(classes); i++) {
            ck_assert_uint_gt(first.points[pcsem_classes_code(classes, i)], 0);
            listed += first.points[pcsem_classes_code(classes, i)];
        }
        ck_assert_uint_eq(listed, first.count);
        pcsem_classes_free(classes);
    }
}
END_TEST

START_TEST(wires_are_rare_and_above_the_canopy) {
    census land = generate((synth_options){.kind = SYNTH_LANDSCAPE, .wires = true});
    ck_assert_uint_gt(land.count, POINTS + POINTS / 10);
    ck_assert_uint_eq(land.points[LAND_WIRE] + land.points[LAND_PYLON], land.count / 1001);
    ck_assert_double_gt(land.mean_z[LAND_WIRE], land.mean_z[LAND_VEGETATION] + 10);
    ck_assert_uint_eq(generate((synth_options){.kind = SYNTH_LANDSCAPE, .drone = true}).count,
                      POINTS);
}
END_TEST

START_TEST(views_stitch_into_a_level_room) {
    pcsem_frame *frames = NULL;
    pcsem_scene *scene = NULL;
    OK(synth_room_views(&frames, context, 1, 6, 64, 48));
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_frames(scene, frames, 6, 1));
    free(frames);
    census room = take_census(scene);
    ck_assert_uint_eq(room.count, (size_t)6 * 64 * 48);
    ck_assert_uint_gt(room.points[ROOM_FLOOR], 1000);
    ck_assert_double_lt(fabs(room.mean_z[ROOM_FLOOR]), 0.002);
}
END_TEST

TEST_MAIN(a_seed_fixes_a_scene_that_has_every_class, wires_are_rare_and_above_the_canopy,
          views_stitch_into_a_level_room)
