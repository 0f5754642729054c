#include "support/panels.h"

#include "base/random.h"
#include "feature/gradients.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FLOOR,
    WALL,
    TOP,
    FRONT,
    PICTURE,
    PANELS
};

/* A box stands before a wall, which has a picture on it. */
static const panel room[PANELS] = {
    [FLOOR] = {{-2, 0.5, 0}, {4, 0, 0}, {0, 2.5, 0}, {40, 160, 40}, 1},
    [WALL] = {{-2, 3, 0}, {4, 0, 0}, {0, 0, 2.4}, {255, 0, 26}, 2},
    [TOP] = {{-0.5, 1.5, 0.8}, {1.2, 0, 0}, {0, 0.6, 0}, {0, 102, 204}, 3},
    [FRONT] = {{-0.5, 1.5, 0}, {1.2, 0, 0}, {0, 0, 0.8}, {0, 102, 204}, 3},
    [PICTURE] = {{0.4, 2.9, 1.4}, {0.8, 0, 0}, {0, 0, 0.5}, {255, 26, 0}, 4},
};
static const double camera[] = {0, 0, 1.5};

typedef struct seen_room {
    pcsem_scene *scene;
    described parts;
    uint32_t of[PANELS];
} seen_room;

static seen_room see_room(panel_layout layout) {
    layout.spacing = 0.02;
    seen_room seen = {.scene = panel_scene(room, PANELS, layout)};
    seen.parts = describe_scene(context, seen.scene,
                                (pcsem_segment_options){.preset = "koppula",
                                                        .segmenter = "given",
                                                        .node_features = "hsv,hog,form,place",
                                                        .voxel = 0.03,
                                                        .context_range = 1});
    for (int32_t index = 0; index < PANELS; index++) {
        seen.of[index] = segment_of_panel(&seen.parts, index);
    }
    return seen;
}

static void forget_room(seen_room *seen) {
    free_described(&seen->parts);
    pcsem_scene_free(seen->scene);
}

#define NODE_IS(seen, index, column, value, tolerance)                                             \
    ck_assert_double_eq_tol(node_value(&(seen).parts, (seen).of[index], column), value, tolerance)
#define EDGE_IS(seen, from, to, column, value, tolerance)                                          \
    ck_assert_double_eq_tol(edge_value(&(seen).parts, (seen).of[from], (seen).of[to], column),     \
                            value, tolerance)

START_TEST(node_features_match_the_geometry) {
    seen_room seen = see_room((panel_layout){.shift = {0, 0, 7}, .camera = camera});
    ck_assert_uint_eq(seen.parts.graph->node_width, 56);
    NODE_IS(seen, TOP, "form.scatter", 1.2 * 1.2 / 12, 0.01);
    NODE_IS(seen, TOP, "form.linearness", (1.2 * 1.2 - 0.6 * 0.6) / 12, 0.01);
    NODE_IS(seen, TOP, "form.planarness", 0.6 * 0.6 / 12, 0.005);
    NODE_IS(seen, TOP, "form.normal_z", 1, 0.01);
    NODE_IS(seen, WALL, "form.normal_z", 0, 0.01);
    NODE_IS(seen, FRONT, "form.vertical_extent", 0.8, 0.05);
    NODE_IS(seen, TOP, "form.horizontal_extent", hypot(1.2, 0.6), 0.06);
    NODE_IS(seen, FLOOR, "place.height", 0, 0.01);
    NODE_IS(seen, PICTURE, "place.height", 1.65, 0.02);
    NODE_IS(seen, WALL, "place.boundary_distance", 0, 0.03);
    NODE_IS(seen, FRONT, "place.boundary_distance", 1.55, 0.05);
    NODE_IS(seen, TOP, "hsv.mean_hue", 210.0 / 360, 0.001);
    NODE_IS(seen, TOP, "hsv.mean_saturation", 1, 0.001);
    NODE_IS(seen, TOP, "hsv.mean_value", 0.8, 0.001);
    NODE_IS(seen, TOP, "hsv.hue_3", 1, 0.001);
    NODE_IS(seen, PICTURE, "hsv.value_3", 1, 0.001);
    NODE_IS(seen, PICTURE, "hsv.saturation_0", 0, 0.001);
    forget_room(&seen);
}

START_TEST(edge_features_match_the_geometry) {
    seen_room seen = see_room((panel_layout){.camera = camera});
    ck_assert_uint_eq(seen.parts.graph->edge_width, 11);
    /* The two reds lie either side of hue 0. */
    EDGE_IS(seen, WALL, PICTURE, "hsv-difference.hue", 2 * 26.0 / 255 / 6, 0.005);
    EDGE_IS(seen, PICTURE, WALL, "coplanarity.coplanarity", 10, 0.3);
    EDGE_IS(seen, TOP, FRONT, "coplanarity.coplanarity", -1, 1e-6);
    EDGE_IS(seen, TOP, FRONT, "coplanarity.convexity", 1, 1e-6);
    EDGE_IS(seen, FRONT, TOP, "coplanarity.convexity", 1, 1e-6);
    EDGE_IS(seen, FLOOR, WALL, "coplanarity.convexity", 0, 1e-6);
    EDGE_IS(seen, PICTURE, WALL, "coplanarity.convexity", 0, 1e-6);
    EDGE_IS(seen, TOP, WALL, "arrangement.gap", 0.9, 0.04);
    EDGE_IS(seen, TOP, WALL, "arrangement.horizontal_distance", hypot(0.1, 1.2), 0.02);
    EDGE_IS(seen, TOP, WALL, "arrangement.vertical_offset", -0.4, 0.02);
    EDGE_IS(seen, WALL, TOP, "arrangement.behind", 3 - hypot(0.1, 1.8), 0.02);
    EDGE_IS(seen, TOP, WALL, "arrangement.normal_cosine", 0, 0.01);
    EDGE_IS(seen, WALL, TOP, "arrangement.tilt_difference", M_PI / 2, 0.01);
    forget_room(&seen);
}

/* Voxels fall differently on a turned scene, so values agree to about a voxel. */
static void expect_same_features(const seen_room *one, const seen_room *other) {
    const pcsem_segments *segments = one->parts.segments;
    const pcsem_graph *graph = one->parts.graph;
    ck_assert_uint_eq(graph->edge_count, other->parts.graph->edge_count);
    for (size_t column = 0; column < graph->node_width; column++) {
        const char *name = pcsem_segments_node_column(segments, column);
        /* Plain panels have no texture but what their neighbours' voxels lend them. */
        for (int index = 0; index < PANELS && strncmp(name, "hog", 3) != 0; index++) {
            NODE_IS(*other, index, name, node_value(&one->parts, one->of[index], name), 0.06);
        }
    }
    for (size_t column = 0; column < graph->edge_width; column++) {
        const char *name = pcsem_segments_edge_column(segments, column);
        const int pairs[][2] = {{TOP, FRONT}, {WALL, TOP}, {FLOOR, WALL}, {FRONT, FLOOR}};
        for (size_t i = 0; i < PCS_COUNT(pairs); i++) {
            float value = edge_value(&one->parts, one->of[pairs[i][0]], one->of[pairs[i][1]], name);
            EDGE_IS(*other, pairs[i][0], pairs[i][1], name, value, 0.06);
        }
    }
}

START_TEST(turning_and_moving_change_nothing) {
    for (int with_camera = 0; with_camera < 2; with_camera++) {
        const double *origin = with_camera ? camera : NULL;
        seen_room plain = see_room((panel_layout){.camera = origin});
        for (int step = 1; step < 4; step++) {
            seen_room moved = see_room(
                (panel_layout){.turn = 0.8 * step, .shift = {5e5, 56e5, 300}, .camera = origin});
            expect_same_features(&plain, &moved);
            forget_room(&moved);
        }
        forget_room(&plain);
    }
}

START_TEST(the_floor_survives_strays_and_absence) {
    const panel pit[] = {room[FLOOR], room[PICTURE], {{0, 1, -9}, {0.1, 0, 0}, {0}, {0}, 1}};
    const pcsem_segment_options options = {.preset = "koppula", .voxel = 0.03};
    for (size_t with_floor = 0; with_floor < 2; with_floor++) {
        pcsem_scene *scene = panel_scene(pit + !with_floor, with_floor ? 3 : 1,
                                         (panel_layout){0.02, .camera = camera});
        described parts = describe_scene(context, scene, options);
        uint32_t picture = segment_of_panel(&parts, (int32_t)with_floor);
        /* With no floor in sight, the camera is taken to be 1.4 m above it. */
        ck_assert_double_eq_tol(node_value(&parts, picture, "place.height"),
                                with_floor ? 1.65 : 1.55, 0.02);
        free_described(&parts);
        pcsem_scene_free(scene);
    }
}

enum {
    WIDTH = 45,
    HEIGHT = 30,
    COLUMNS = 6,
    ROWS = 4
};

static int clamp(int value, int count) {
    return PCS_MAX(PCS_MIN(value, count - 1), 0);
}

static void vote_slowly(uint8_t image[HEIGHT][WIDTH][3], int x, int y,
                        double votes[ROWS][COLUMNS][18]) {
    double best[2] = {0};
    for (int channel = 0; channel < 3; channel++) {
        double dx = image[y][clamp(x + 1, WIDTH)][channel] - image[y][clamp(x - 1, WIDTH)][channel];
        double dy =
            image[clamp(y + 1, HEIGHT)][x][channel] - image[clamp(y - 1, HEIGHT)][x][channel];
        if (dx * dx + dy * dy > best[0] * best[0] + best[1] * best[1]) {
            best[0] = dx;
            best[1] = dy;
        }
    }
    int bin = (int)ceil(atan2(best[1], best[0]) * 9 / M_PI + 17.5 - 1e-9) % 18;
    for (int row = -1; row <= ROWS; row++) {
        for (int column = -1; column <= COLUMNS; column++) {
            votes[clamp(row, ROWS)][clamp(column, COLUMNS)][bin] +=
                hypot(best[0], best[1]) * fmax(1 - fabs((x + 0.5) / 8 - 0.5 - column), 0) *
                fmax(1 - fabs((y + 0.5) / 8 - 0.5 - row), 0);
        }
    }
}

static void normalise_slowly(double votes[ROWS][COLUMNS][18], int column, int row, double *cell) {
    const double *own = votes[row][column];
    for (int block = 0; block < 4; block++) {
        double energy = 1e-4;
        for (int i = 0; i < 4 * 9; i++) {
            const double *other = votes[clamp(row + block / 2 - i / 18, ROWS)]
                                       [clamp(column + block % 2 - i / 9 % 2, COLUMNS)];
            energy += pow(other[i % 9] + other[i % 9 + 9], 2);
        }
        for (int bin = 0; bin < 18; bin++) {
            cell[bin] += fmin(own[bin] / sqrt(energy), 0.2) / 2;
            cell[18 + bin % 9] += fmin((own[bin % 9] + own[bin % 9 + 9]) / sqrt(energy), 0.2) / 4;
            cell[27 + block] += fmin(own[bin] / sqrt(energy), 0.2) / sqrt(18);
        }
    }
}

START_TEST(hog_matches_its_definition) {
    uint8_t image[HEIGHT][WIDTH][3];
    double votes[ROWS][COLUMNS][18] = {0};
    pcs_random random = {5};
    for (size_t i = 0; i < sizeof image; i++) {
        ((uint8_t *)image)[i] = (uint8_t)(pcs_random_below(&random, 40) + i / 3 % WIDTH / 9 * 50);
    }
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        vote_slowly(image, i % WIDTH, i / WIDTH, votes);
    }
    pcs_arena arena = pcs_arena_new(context);
    pcs_hog hog = {.image = &image[0][0][0], .width = WIDTH, .height = HEIGHT, .cell_size = 8};
    OK(pcs_hog_compute(context, &arena, &hog));
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        double cell[PCS_HOG_WIDTH] = {0};
        normalise_slowly(votes, i % COLUMNS, i / COLUMNS, cell);
        for (int value = 0; value < PCS_HOG_WIDTH; value++) {
            ck_assert_double_eq_tol(hog.cells[i].values[value], cell[value], 1e-4);
        }
    }
    pcs_arena_release(&arena);
}

/* Two views of one wall, turned about z. The first has upright stripes and fewer pixels; the second
 * has slanting ones. */
static pcsem_scene *striped_wall(double turn) {
    enum {
        SIDE = 96
    };
    static uint16_t depth[SIDE * SIDE];
    static uint8_t colours[2][SIDE * SIDE][3];
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        double slant = (i % SIDE) * cos(M_PI / 3) + row * sin(M_PI / 3);
        depth[i] = 2000;
        memset(colours[0][i], (int)(128 + 100 * sin(0.3 * (i % SIDE))), 3);
        memset(colours[1][i], (int)(128 + 100 * sin(0.3 * slant)), 3);
    }
    double c = cos(turn);
    double s = sin(turn);
    pcsem_frame frames[2];
    for (size_t i = 0; i < 2; i++) {
        frames[i] = (pcsem_frame){.size = sizeof *frames,
                                  .width = SIDE,
                                  .height = i ? SIDE : 8,
                                  .fx = 100,
                                  .fy = 100,
                                  .pose = {c, 0, -s, 0, s, 0, c, 0, 0, -1, 0, 0, 0, 0, 0, 1},
                                  .depth = depth,
                                  .colour = colours[i][0]};
    }
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_frames(scene, frames, 2, 1));
    OK(pcsem_scene_set_up(scene, (double[]){0, 0, 1}));
    return scene;
}

START_TEST(texture_comes_from_the_main_view_or_from_a_drawing) {
    for (int variant = 0; variant < 6; variant++) {
        pcsem_scene *scene = striped_wall(1.1 * variant);
        described parts = describe_scene(
            context, scene,
            (pcsem_segment_options){.preset = "koppula",
                                    .segmenter = "grow:colour=0:extent=0",
                                    .node_features = variant % 2 ? "hog" : "hog:images=0",
                                    .voxel = 0.03});
        ck_assert_uint_eq(parts.view->segment_count, 1);
        ck_assert_double_gt(node_value(&parts, 0, "hog.unsigned_60"), 0.3);
        ck_assert_double_lt(node_value(&parts, 0, "hog.unsigned_120"), 0.1);
        ck_assert_double_lt(node_value(&parts, 0, "hog.unsigned_0"), variant % 2 ? 0.01 : 0.15);
        ck_assert_int_eq(parts.graph->node_flags[0], PCSEM_COLUMN_APPEARANCE);
        free_described(&parts);
        pcsem_scene_free(scene);
    }
}

START_TEST(without_colour_texture_is_the_outline) {
    const panel post = {{0, 2, 0}, {0.15, 0, 0}, {0, 0, 2}, {0}, 1};
    pcsem_scene *scene = panel_scene(&post, 1, (panel_layout){0.02, .camera = camera});
    described parts = describe_scene(
        context, scene,
        (pcsem_segment_options){
            .preset = "koppula", .segmenter = "given", .channels = "none", .voxel = 0.03});
    ck_assert_double_gt(node_value(&parts, 0, "hog.unsigned_0"), 0.3);
    ck_assert_double_lt(node_value(&parts, 0, "hog.unsigned_80"), 0.1);
    for (size_t column = 0; column < parts.graph->node_width; column++) {
        ck_assert_int_eq(parts.graph->node_flags[column] & PCSEM_COLUMN_APPEARANCE, 0);
    }
    free_described(&parts);
    pcsem_scene_free(scene);
}

TEST_MAIN(node_features_match_the_geometry, edge_features_match_the_geometry,
          turning_and_moving_change_nothing, the_floor_survives_strays_and_absence,
          hog_matches_its_definition, texture_comes_from_the_main_view_or_from_a_drawing,
          without_colour_texture_is_the_outline)
