/* Pictures, read back and measured. */
#include "support/harness.h"

#include "io/image.h"
#include "io/input.h"
#include "report/render_canvas.h"
#include "synth/synth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of the pixels in which one channel outshines the others, above the legend. */
typedef struct blot {
    double pixels;
    double x, y;
} blot;

enum {
    RED,
    GREEN,
    BLUE,
    WIDTH = 400,
    LEGEND_HEIGHT = 44,
    SIDE = 60
};

static void draw(const pcsem_scene *scene, pcsem_render_options options, blot blots[3]) {
    options.size = sizeof options;
    options.width = WIDTH;
    OK(pcsem_render(scene, "picture.png", &options));
    pcs_arena arena = pcs_arena_new(context);
    char *bytes = NULL;
    size_t size = 0;
    pcs_image image;
    OK(pcs_read_file(context, "picture.png", SIZE_MAX / 2, &arena, &bytes, &size));
    OK(pcs_decode_image(context, (uint8_t *)bytes, size, PCS_IMAGE_COLOUR, &arena, &image));
    ck_assert_uint_eq(image.width, WIDTH);
    memset(blots, 0, 3 * sizeof *blots);
    for (size_t y = 0; y + LEGEND_HEIGHT < image.height; y++) {
        for (size_t i = 0; i < 3 * image.width; i++) {
            size_t x = i / 3;
            const uint8_t *pixel = (const uint8_t *)image.pixels + 3 * (y * image.width + x);
            if (pixel[i % 3] > PCS_MAX(pixel[(i + 1) % 3], pixel[(i + 2) % 3]) + 30) {
                blot *own = &blots[i % 3];
                own->pixels++;
                own->x += ((double)x - own->x) / own->pixels;
                own->y += ((double)y - own->y) / own->pixels;
            }
        }
    }
    pcs_arena_release(&arena);
}

/* The codes are drawn in red, green and blue. */
static pcsem_classes *primaries(int32_t red, int32_t green, int32_t blue) {
    const int32_t codes[] = {red, green, blue};
    const char *const names[] = {"r", "g", "b"};
    pcsem_classes *classes = NULL;
    OK(pcsem_classes_create(&classes, context));
    for (size_t i = 0; i < 3; i++) {
        OK(pcsem_classes_add(classes, names[i], &codes[i], 1));
        OK(pcsem_classes_set_colour(classes, i, 0xff0000U >> (8 * i)));
    }
    return classes;
}

/* A square of code 1 in map coordinates, whose north-east quarter is code 2 and lies higher. With
 * `on_side`, it is turned so that -y is up. */
static pcsem_scene *terrace(bool on_side) {
    static double points[SIDE * SIDE][3];
    static int32_t codes[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int north = i / SIDE;
        codes[i] = i % SIDE >= SIDE / 2 && north >= SIDE / 2 ? 2 : 1;
        points[i][0] = 500000 + 0.1 * (i % SIDE);
        points[i][on_side ? 2 : 1] = 5600000 + 0.1 * north;
        points[i][on_side ? 1 : 2] = on_side ? -codes[i] : codes[i];
    }
    points[0][0] = NAN;
    points[1][0] = 1e7;
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, PCS_COUNT(points), PCSEM_FLOAT64, points, 0));
    OK(pcsem_scene_set_field(scene, "label", PCSEM_INT32, codes, 0));
    OK(pcsem_scene_set_up(scene, (double[]){0, on_side ? -1 : 0, on_side ? 0 : 1}));
    return scene;
}

START_TEST(the_top_view_is_a_map_whichever_way_is_up) {
    pcsem_classes *classes = primaries(1, 2, 3);
    for (int on_side = 0; on_side < 2; on_side++) {
        pcsem_scene *scene = terrace(on_side);
        blot blots[3];
        draw(scene, (pcsem_render_options){.views = PCSEM_VIEWS_TOP, .classes = classes}, blots);
        ck_assert_double_gt(blots[RED].pixels, WIDTH * WIDTH / 4.0);
        ck_assert_double_eq_tol(blots[RED].pixels / blots[GREEN].pixels, 3, 0.3);
        ck_assert_double_gt(blots[GREEN].x, blots[RED].x + 50);
        ck_assert_double_lt(blots[GREEN].y, blots[RED].y - 50);
        pcsem_scene_free(scene);
    }
    pcsem_classes_free(classes);
}
END_TEST

START_TEST(each_paint_shows_its_values) {
    pcsem_scene *scene = terrace(false);
    pcsem_classes *classes = primaries(1, 2, 3);
    static int32_t codes[SIDE * SIDE];
    static float confidence[SIDE * SIDE];
    static uint32_t colours[SIDE * SIDE];
    OK(pcsem_scene_get_labels(scene, codes));
    for (size_t i = 0; i < PCS_COUNT(codes); i++) {
        confidence[i] = codes[i] == 2 ? 0.2F : 1;
        colours[i] = codes[i] == 2 ? 0x00ff00 : 0x808080;
        codes[i] = codes[i] == 2 ? 3 : 1;
    }
    OK(pcsem_scene_set_field(scene, "confidence", PCSEM_FLOAT32, confidence, 0));
    OK(pcsem_scene_set_field(scene, "rgb", PCSEM_UINT32, colours, 0));
    blot truth[3];
    pcsem_render_options options = {.views = PCSEM_VIEWS_TOP, .classes = classes};
    draw(scene, options, truth);
    options.codes = codes;
    options.segments = codes;
    const pcsem_paint paints[] = {PCSEM_PAINT_CONFIDENCE, PCSEM_PAINT_COLOUR, PCSEM_PAINT_ERROR};
    blot blots[3];
    for (size_t channel = RED; channel <= BLUE; channel++) {
        options.paint = paints[channel];
        draw(scene, options, blots);
        ck_assert_double_eq_tol(blots[channel].pixels / truth[GREEN].pixels, 1, 0.1);
        ck_assert_double_eq_tol(blots[channel].x, truth[GREEN].x, 5);
    }
    ck_assert_double_eq(blots[RED].pixels, 0);
    /* The errors of a grey class, here the third, still stand out. */
    OK(pcsem_classes_set_colour(classes, 2, 0xd0d0d0));
    draw(scene, options, blots);
    ck_assert_double_gt(blots[RED].pixels, truth[GREEN].pixels / 2);
    options.paint = PCSEM_PAINT_ELEVATION;
    draw(scene, options, blots);
    ck_assert_double_eq_tol(blots[BLUE].x, truth[RED].x, 15);
    pcsem_classes_free(classes);
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(a_room_is_seen_into_and_a_landscape_keeps_its_roofs) {
    pcsem_scene *scene = NULL;
    pcsem_classes *classes = primaries(ROOM_CEILING, ROOM_FLOOR, ROOM_WALL);
    OK(synth_scene(&scene, context, (synth_options){.kind = SYNTH_ROOM, .points = 30000}));
    blot open[3];
    blot closed[3];
    draw(scene, (pcsem_render_options){.classes = classes}, open);
    draw(scene, (pcsem_render_options){.classes = classes, .whole = 1}, closed);
    ck_assert_double_eq(open[RED].pixels, 0);
    ck_assert_double_gt(closed[RED].pixels, open[GREEN].pixels / 2);
    ck_assert_double_gt(open[GREEN].pixels, 1.5 * closed[GREEN].pixels);
    pcsem_scene_free(scene);
    pcsem_classes_free(classes);

    OK(synth_scene(&scene, context, (synth_options){.kind = SYNTH_LANDSCAPE, .points = 20000}));
    OK(pcsem_scene_write(scene, "land.las", NULL));
    pcsem_scene_free(scene);
    OK(pcsem_scene_read(&scene, context, "land.las", NULL));
    draw(scene, (pcsem_render_options){0}, open);
    draw(scene, (pcsem_render_options){.whole = 1}, closed);
    ck_assert_double_gt(open[GREEN].pixels, 1000);
    ck_assert_double_eq(open[RED].pixels, closed[RED].pixels);
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(almost_no_points_still_make_a_picture) {
    const float points[] = {1, 2, 3, 1, 2, 3, 1, 2, 900, 3e38F, 0, 1};
    const int32_t codes[] = {1, 1, 1, 1};
    pcsem_classes *classes = primaries(1, 2, 3);
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    for (size_t count = 0; count <= PCS_COUNT(codes); count++) {
        OK(pcsem_scene_set_points(scene, count, PCSEM_FLOAT32, points, 0));
        blot blots[3];
        draw(scene, (pcsem_render_options){.codes = codes, .classes = classes, .title = "\xc3"},
             blots);
        ck_assert((blots[RED].pixels > 0) == (count > 0));
    }
    pcsem_scene_free(scene);
    pcsem_classes_free(classes);
}
END_TEST

START_TEST(what_cannot_be_drawn_is_named) {
    pcsem_scene *scene = terrace(false);
    const struct {
        pcsem_render_options options;
        pcsem_status status;
        const char *words;
    } cases[] = {{{.paint = PCSEM_PAINT_SEGMENT}, PCSEM_ERROR_DATA, "segment"},
                 {{.paint = PCSEM_PAINT_COLOUR}, PCSEM_ERROR_DATA, "colour"},
                 {{.paint = PCSEM_PAINT_ERROR}, PCSEM_ERROR_ARGUMENT, "codes"},
                 {{.paint = (pcsem_paint)7}, PCSEM_ERROR_ARGUMENT, "pcsem_paint"},
                 {{.turn = NAN}, PCSEM_ERROR_ARGUMENT, "turn"},
                 {{.width = PCSEM_MAX_PICTURE_WIDTH + 1}, PCSEM_ERROR_LIMIT, "pixels"}};
    for (size_t i = 0; i < PCS_COUNT(cases); i++) {
        pcsem_render_options options = cases[i].options;
        options.size = sizeof options;
        FAILS(pcsem_render(scene, "picture.png", &options), cases[i].status, cases[i].words);
    }
    ck_assert_int_ne(access("picture.png", F_OK), 0);
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(every_character_has_its_own_shape) {
    static uint8_t shapes['~' + 1][24 * 24 * 3];
    for (int character = ' '; character <= '~'; character++) {
        pcs_canvas canvas = {shapes[character], 24, 24};
        pcs_canvas_text(&canvas, 0, 0, 22, (char[]){(char)character, '\0'});
        for (int other = ' '; other < character; other++) {
            ck_assert_msg(memcmp(shapes[character], shapes[other], sizeof *shapes) != 0,
                          "%c looks like %c", character, other);
        }
    }
    ck_assert_int_eq(pcs_canvas_text(NULL, 0, 0, 22, "v\xc3\xa9g\xc3\xa9tal"),
                     pcs_canvas_text(NULL, 0, 0, 22, "vegetal"));
}
END_TEST

TEST_MAIN(the_top_view_is_a_map_whichever_way_is_up, each_paint_shows_its_values,
          a_room_is_seen_into_and_a_landscape_keeps_its_roofs,
          almost_no_points_still_make_a_picture, what_cannot_be_drawn_is_named,
          every_character_has_its_own_shape)
