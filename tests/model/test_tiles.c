/* One large file, labelled in tiles. */
#include "landscapes.h"

START_TEST(every_position_is_in_one_tile_and_in_the_margins_near_it) {
    static pcs_spot spots[3000];
    pcs_random random = {9};
    for (size_t i = 0; i < PCS_COUNT(spots); i++) {
        spots[i] = (pcs_spot){{pcs_random_below(&random, 100), pcs_random_below(&random, 60)}};
    }
    pcs_arena arena = pcs_arena_new(context);
    pcs_tile_map map;
    OK(pcs_tile_map_make(context, &arena, spots, PCS_COUNT(spots), 11, 4, 1e9, &map));
    ck_assert_uint_eq(map.tile_count, 11);
    for (size_t i = 0; i < PCS_COUNT(spots); i++) {
        uint32_t tiles[PCS_MAX_TILES];
        uint32_t near = 0;
        for (size_t count = pcs_tiles_near(&map, spots[i], tiles); count > 0; count--) {
            near |= 1U << tiles[count - 1];
        }
        uint32_t reached = 0;
        for (int step = 0; step < 64; step++) {
            int row = step / 8;
            pcs_spot beside = {{spots[i].at[0] + step % 8 - 3, spots[i].at[1] + row - 3}};
            reached |= 1U << pcs_tile_of(&map, beside, &(bool){false});
        }
        ck_assert_uint_eq(reached & ~near, 0);
    }
    OK(pcs_tile_map_draw(context, &arena, &map));
    size_t deep = 0;
    for (size_t i = 0; i < 20000; i++) {
        pcs_spot spot = {
            {140 * pcs_random_unit(&random) - 20, 100 * pcs_random_unit(&random) - 20}};
        uint32_t tiles[PCS_MAX_TILES];
        uint32_t tile = 0;
        pcs_tiles_of(&map, &spot.at[0], &spot.at[1], 1, &tile);
        deep += tile != PCS_NEAR_EDGE;
        ck_assert(tile == PCS_NEAR_EDGE ||
                  (pcs_tiles_near(&map, spot, tiles) == 1 && tiles[0] == tile));
    }
    ck_assert_uint_gt(deep, 10000);
    pcs_arena_release(&arena);
}

START_TEST(tiles_agree_with_an_untiled_run) {
    static const char *const PATHS[][3] = {{"a.ply", "whole.ply", "tiled.ply"},
                                           {"a.ply", "whole.las", "tiled.las"},
                                           {"a.laz", "whole.laz", "tiled.laz"}};
    uint32_t outputs = PCSEM_OUTPUT_CONFIDENCE | PCSEM_OUTPUT_HEIGHT | PCSEM_OUTPUT_SEGMENTS;
    for (size_t i = 0; i < PCS_COUNT(PATHS) - !WITH_LAZ; i++) {
        save_shuffled(2 * PULSES, PATHS[i][0]);
        pcsem_file_result whole = label(model(), PATHS[i][0], PATHS[i][1], 0, outputs);
        pcsem_file_result tiled = label(model(), PATHS[i][0], PATHS[i][2], 25000, outputs);
        ck_assert(whole.tiles == 1 && tiled.tiles >= 3 && tiled.points == whole.points &&
                  tiled.changed > 0);
        const char *field = i == 0 ? "label" : "classification";
        ck_assert_double_gt(agreement(PATHS[i][1], PATHS[i][2], field, 0), 0.995);
        ck_assert_double_gt(agreement(PATHS[i][1], PATHS[i][2], "height_above_ground", 0.01), 0.99);
        ck_assert_double_gt(agreement(PATHS[i][1], PATHS[i][2], "confidence", 0.01), 0.95);
        ck_assert_double_eq(agreement(PATHS[i][1], PATHS[i][2], "y", 1e-6), 1);
        pcsem_scene *scene = load(PATHS[i][2]);
        double *segments = values_of(scene, "segment");
        size_t left_out = 0;
        for (size_t point = 0; point < scene->count; point++) {
            left_out += segments[point] < 0;
        }
        ck_assert_uint_eq(left_out, 2);
        free(segments);
        pcsem_scene_free(scene);
    }
}

/* Most of the first piece lies apart from most of the file, and must not set the grid. */
START_TEST(tiles_have_the_grid_of_the_whole_file) {
    pcsem_scene *scene = landscape(2, 2 * PULSES);
    size_t moved = PCS_STORE_CHUNK / 2 + 1000;
    ck_assert_uint_gt(scene->count, 2 * moved + 2000);
    double *x = values_of(scene, "x");
    for (size_t i = 0; i < moved; i++) {
        x[i] += 1000.1;
    }
    OK(pcsem_scene_set_field(scene, "x", PCSEM_FLOAT64, x, 0));
    OK(pcsem_scene_write(scene, "a.ply", NULL));
    label(model(), "a.ply", "whole.ply", 0, PCSEM_OUTPUT_CONFIDENCE);
    label(model(), "a.ply", "tiled.ply", 25000, PCSEM_OUTPUT_CONFIDENCE);
    ck_assert_double_gt(agreement("whole.ply", "tiled.ply", "confidence", 0.01), 0.95);
    free(x);
    pcsem_scene_free(scene);
}

/* Black but for the given share of its width. */
static pcsem_scene *painted_landscape(size_t pulses, double share) {
    pcsem_scene *scene = landscape(2, pulses);
    pcsem_scene_info info = describe(scene);
    double *levels = values_of(scene, "x");
    for (size_t i = 0; i < scene->count; i++) {
        bool painted = levels[i] < info.min[0] + share * (info.max[0] - info.min[0]);
        levels[i] = painted ? (double)(i % 200) : 0;
    }
    for (size_t channel = PCS_RED; channel <= PCS_BLUE; channel++) {
        OK(pcsem_scene_set_field(scene, pcs_role_name(channel), PCSEM_FLOAT64, levels, 0));
    }
    free(levels);
    return scene;
}

START_TEST(a_tile_may_be_black_but_not_the_whole_file) {
    pcsem_model *coloured = train_on(painted_landscape(4000, 1), "colour", NULL);
    pcsem_label_options options = {.size = sizeof options, .tile_points = 5000};
    for (int black = 0; black < 2; black++) {
        pcsem_scene *scene = painted_landscape(SURVEY_PULSES, black ? 0 : 0.1);
        OK(pcsem_scene_write(scene, "a.ply", NULL));
        ck_assert_int_eq(pcsem_label_file(context, coloured, "a.ply", "b.ply", &options, NULL),
                         black ? PCSEM_ERROR_DATA : PCSEM_OK);
        pcsem_scene_free(scene);
    }
    ck_assert_ptr_nonnull(strstr(pcsem_context_error(context), "all zero"));
    pcsem_model_free(coloured);
}

/* The tiles that are planned for a square of points, of which 1 means that it surely fits. */
static size_t tiles_for_square(size_t side, float spacing) {
    float(*points)[3] = calloc(side * side, sizeof *points);
    ck_assert_ptr_nonnull(points);
    for (size_t i = 0; i < side * side; i++) {
        size_t row = i / side;
        points[i][0] = spacing * (float)(i % side + 1);
        points[i][1] = spacing * (float)row;
    }
    pcsem_scene *scene = NULL;
    pcsem_infer *infer = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, side * side, PCSEM_FLOAT32, points, 0));
    OK(pcsem_infer_create(&infer, context, model(), NULL));
    double voxel = infer->plan->recipe.voxel;
    pcs_arena arena = pcs_arena_new(context);
    pcs_frame plane;
    pcs_tile_sample sample;
    pcs_tile_map map;
    bool fits = false;
    OK(pcs_surely_fits(scene, infer->plan, &fits));
    OK(pcs_frame_upright(&arena, scene, true, &plane));
    pcs_tile_sample_start(&sample, context, &plane, 0);
    OK(pcs_sample_points(&sample, scene, 0));
    OK(pcs_sample_voxels(&sample, scene, voxel));
    OK(pcs_tile_sample_settle(&sample, voxel));
    OK(pcs_plan_tiles(&arena, &sample, infer->plan, scene->count, 0, &map));
    ck_assert_int_eq(fits, map.tile_count == 1);
    pcs_tile_sample_release(&sample);
    pcs_arena_release(&arena);
    pcsem_infer_free(infer);
    pcsem_scene_free(scene);
    free(points);
    return map.tile_count;
}

START_TEST(few_points_are_cut_into_tiles_only_if_they_lie_far_apart) {
    ck_assert_uint_eq(tiles_for_square(1000, 0.15F), 1);
    ck_assert_uint_gt(tiles_for_square(1000, 5), 2);
}

START_TEST(tiles_are_the_same_on_any_number_of_threads) {
    save_shuffled(2 * PULSES, "a.pcd");
    label(model(), "a.pcd", "two.pcd", 30000, 0);
    pcsem_context_free(context);
    context = new_context(7);
    label(model(), "a.pcd", "seven.pcd", 30000, 0);
    ck_assert(same_files("two.pcd", "seven.pcd"));
}

START_TEST(a_file_that_cannot_be_labelled_leaves_no_output) {
    save_text("a.csv", "x,y,z\n1,2,3\n");
    pcsem_file_result result = {.size = sizeof result};
    FAILS(pcsem_label_file(context, model(), "a.csv", "b.csv", NULL, &result), PCSEM_ERROR_DATA,
          "intensity");
    ck_assert(result.outcome == PCSEM_FILE_FAILED && strstr(result.message, "a.csv"));
    ck_assert_int_ne(access("b.csv", F_OK), 0);
    FAILS(pcsem_label_file(context, model(), "a.csv", "a.csv", NULL, NULL), PCSEM_ERROR_ARGUMENT,
          "is the input");
}

static void save_in_units(double horizontal, double vertical, const char *wkt, const char *path) {
    pcsem_scene *scene = landscape(2, 5000);
    for (size_t axis = 0; axis < 3; axis++) {
        double *values = values_of(scene, scene->fields[axis].name);
        for (size_t i = 0; i < scene->count; i++) {
            values[i] /= axis < 2 ? horizontal : vertical;
        }
        pcs_field_store(&scene->fields[axis], 0, scene->count, values);
        free(values);
    }
    pcs_file file = {.crs = {[PCS_CRS_WKT] = {(const uint8_t *)wkt, strlen(wkt)}}};
    scene->file = &file;
    OK(pcsem_scene_write(scene, path, NULL));
    pcsem_scene_free(scene);
}

START_TEST(feet_give_the_labels_of_metres) {
    save_in_units(1, 1, "", "metres.las");
    label(model(), "metres.las", "expected.las", 0, 0);
    save_in_units(0.3048, 0.3048, "PROJCS[\"a\",UNIT[\"foot\",0.3048]]", "feet.las");
    save_in_units(1, 0.3048, "VERT_CS[\"a\",UNIT[\"foot\",0.3048]]", "heights.las");
    for (size_t tile_points = 0; tile_points <= 4000; tile_points += 4000) {
        label(model(), tile_points ? "feet.las" : "heights.las", "out.las", tile_points, 0);
        ck_assert_double_gt(agreement("expected.las", "out.las", "classification", 0), 0.99);
    }
    save_in_units(1e5, 1, "GEOGCS[\"a\"]", "degrees.las");
    FAILS(pcsem_label_file(context, model(), "degrees.las", "out.las", NULL, NULL),
          PCSEM_ERROR_DATA, "in degrees");
}

static size_t one_column(const pcsem_setup *setup) {
    (void)setup;
    return 1;
}

static pcsem_status needs_a_field(const pcsem_setup *setup, pcsem_segments *segments,
                                  void **state) {
    const pcsem_scene *scene = pcsem_segments_get(segments)->scene;
    (void)setup;
    *state = pcsem_segments_allocate(segments, scene->count, sizeof(float));
    return pcsem_scene_get_field(scene, "echo_width", PCSEM_FLOAT32, *state, 0);
}

static pcsem_status write_nothing(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    for (size_t i = 0; i < batch->count; i++) {
        batch->out[i * batch->stride] = 0;
    }
    return PCSEM_OK;
}

START_TEST(a_custom_feature_finds_its_field_in_a_tile) {
    pcsem_feature feature = {.size = sizeof feature,
                             .name = "echo",
                             .width = one_column,
                             .prepare = needs_a_field,
                             .compute = write_nothing};
    OK(pcsem_register_node_feature(context, &feature));
    pcsem_model *custom = train("height,echo");
    pcsem_scene *scene = landscape(2, 6000);
    OK(pcsem_scene_write(scene, "a.txt", NULL));
    ck_assert_uint_gt(label(custom, "a.txt", "b.txt", 4000, 0).tiles, 1);
    pcsem_scene_free(scene);
    pcsem_model_free(custom);
}

TEST_MAIN(every_position_is_in_one_tile_and_in_the_margins_near_it, tiles_agree_with_an_untiled_run,
          tiles_have_the_grid_of_the_whole_file, a_tile_may_be_black_but_not_the_whole_file,
          few_points_are_cut_into_tiles_only_if_they_lie_far_apart,
          tiles_are_the_same_on_any_number_of_threads,
          a_file_that_cannot_be_labelled_leaves_no_output, feet_give_the_labels_of_metres,
          a_custom_feature_finds_its_field_in_a_tile)
