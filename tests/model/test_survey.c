/* Labelling in tiles, and surveys. */
#include "io/files.h"

#include "base/random.h"
#include "io/formats.h"
#include "model/infer.h"
#include "model/tile_plan.h"
#include "model/tile_store.h"

#include <synth/synth.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STRIPS = 4,
    PULSES = 26000,
    SURVEY_PULSES = 16000
};

static const char *const STRIP_PATHS[STRIPS] = {"in/a.las", "in/b.las", "in/c.las", "in/d.las"};

static pcsem_model *current_model;

static pcsem_scene *landscape(uint64_t seed, size_t pulses) {
    pcsem_scene *scene = NULL;
    synth_options options = {
        .kind = SYNTH_LANDSCAPE, .seed = seed, .points = pulses, .density = 0.7};
    OK(synth_scene(&scene, context, options));
    double *heights = values_of(scene, "z");
    OK(pcsem_scene_set_field(scene, "echo_width", PCSEM_FLOAT64, heights, 0));
    free(heights);
    return scene;
}

/* Frees the scene. */
static pcsem_model *train_on(pcsem_scene *scene, const char *channels, const char *features) {
    pcsem_segment_options segments = {
        .size = sizeof segments, .voxel = 0.25, .channels = channels, .node_features = features};
    pcsem_learn_options learn = {.size = sizeof learn, .node_map = PCSEM_MAP_LINEAR, .effort = 0.1};
    pcsem_train_options options = {.size = sizeof options, .segments = &segments, .learn = &learn};
    pcsem_model *trained = NULL;
    OK(pcsem_model_train(&trained, context, (const pcsem_scene *const *)&scene, 1, &options));
    pcsem_scene_free(scene);
    return trained;
}

static pcsem_model *train(const char *features) {
    return train_on(landscape(1, 4000), "intensity,returns", features);
}

static const pcsem_model *model(void) {
    current_model = current_model ? current_model : train(NULL);
    return current_model;
}

/* Writes the listed points. */
static void save_points(const pcsem_scene *scene, const size_t *points, size_t count,
                        const char *path) {
    pcsem_scene *part = NULL;
    OK(pcsem_scene_create(&part, context));
    OK(pcsem_scene_set_points(part, count, PCSEM_FLOAT64, NULL, 0));
    for (const pcs_field *field = scene->fields; field < scene->fields + scene->field_count;
         field++) {
        pcs_field column;
        OK(pcs_scene_column(part, field->name, pcs_field_type(field), &column));
        for (size_t i = 0; i < count; i++, column.data += column.stride) {
            pcs_field_copy(&column, field, points[i], 1);
        }
    }
    pcs_scene_resolve(part);
    OK(pcsem_scene_write(part, path, NULL));
    pcsem_scene_free(part);
}

/* Shuffled, with some points twice and one that has no position. */
static void save_shuffled(size_t pulses, const char *path) {
    pcsem_scene *scene = landscape(2, pulses);
    pcs_field_store(&scene->roles[PCS_ROLE_Y], 0, 1, &(double){NAN});
    size_t count = scene->count + 100;
    size_t *points = calloc(count, sizeof *points);
    ck_assert_ptr_nonnull(points);
    pcs_random random = {4};
    for (size_t i = 0; i < count; i++) {
        size_t other = pcs_random_below(&random, (uint32_t)i + 1);
        points[i] = points[other];
        points[other] = i % scene->count;
    }
    save_points(scene, points, count, path);
    free(points);
    pcsem_scene_free(scene);
}

/* Cuts a landscape into strips along x, each reaching `overlap` metres into the next. */
static void save_strips(size_t pulses, double overlap) {
    pcsem_scene *scene = landscape(3, pulses);
    pcsem_scene_info info = describe(scene);
    double *x = values_of(scene, "x");
    size_t *points = calloc(scene->count, sizeof *points);
    ck_assert_ptr_nonnull(points);
    double width = (info.max[0] - info.min[0] + 0.001) / STRIPS;
    OK(pcs_make_folder(context, "in"));
    for (size_t strip = 0; strip < STRIPS; strip++) {
        size_t count = 0;
        for (size_t i = 0; i < scene->count; i++) {
            double along = x[i] - info.min[0] - (double)strip * width;
            points[count] = i;
            count += along >= 0 && along < width + overlap;
        }
        save_points(scene, points, count, STRIP_PATHS[strip]);
    }
    OK(pcsem_scene_write(scene, "all.las", NULL));
    free(points);
    free(x);
    pcsem_scene_free(scene);
}

static double agreement(const char *a, const char *b, const char *field, double tolerance) {
    pcsem_scene *scenes[] = {load(a), load(b)};
    ck_assert_uint_eq(scenes[0]->count, scenes[1]->count);
    double *values[] = {values_of(scenes[0], field), values_of(scenes[1], field)};
    size_t same = 0;
    for (size_t i = 0; i < scenes[0]->count; i++) {
        same += fabs(values[0][i] - values[1][i]) <= tolerance ||
                (isnan(values[0][i]) && isnan(values[1][i]));
    }
    double share = (double)same / (double)scenes[0]->count;
    for (size_t i = 0; i < 2; i++) {
        free(values[i]);
        pcsem_scene_free(scenes[i]);
    }
    return share;
}

static pcsem_file_result label(const pcsem_model *with, const char *input, const char *output,
                               size_t tile_points, uint32_t outputs) {
    pcsem_infer_options infer = {.size = sizeof infer, .outputs = outputs};
    pcsem_label_options options = {
        .size = sizeof options, .infer = &infer, .tile_points = tile_points};
    pcsem_file_result result = {.size = sizeof result};
    OK(pcsem_label_file(context, with, input, output, &options, &result));
    return result;
}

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

/* One letter for each file: Labelled, Up to date or Failed. */
typedef struct outcomes {
    char letters[STRIPS + 2];
    size_t neighbours[STRIPS + 2];
} outcomes;

static void note_result(void *user, const pcsem_file_result *result) {
    outcomes *seen = user;
    size_t count = strlen(seen->letters);
    seen->letters[count] = "LUF"[result->outcome];
    seen->neighbours[count] = result->neighbours;
}

static outcomes run(const char *folder, pcsem_survey_options options, const char *expected) {
    outcomes seen = {0};
    options.size = sizeof options;
    options.done = note_result;
    options.user = &seen;
    pcsem_status status =
        pcsem_label_survey(context, model(), STRIP_PATHS, STRIPS, folder, &options);
    ck_assert_msg(strcmp(seen.letters, expected) == 0, "%s, not %s: %s", seen.letters, expected,
                  pcsem_context_error(context));
    ck_assert_int_eq(status == PCSEM_OK, !strchr(expected, 'F'));
    return seen;
}

static void touch(const char *path) {
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
}

START_TEST(a_second_run_redoes_only_what_changed) {
    const pcsem_survey_options usual = {0};
    save_strips(SURVEY_PULSES, 0);
    outcomes seen = run("out/deep", usual, "LLLL");
    ck_assert_mem_eq(seen.neighbours, ((size_t[]){1, 2, 2, 1}), STRIPS * sizeof(size_t));
    run("out/deep", usual, "UUUU");
    ck_assert_int_eq(unlink("out/deep/c.las"), 0);
    save_text("out/deep/a.las", "spoilt");
    run("out/deep", usual, "LULU");
    touch("in/d.las");
    run("out/deep", usual, "UULL");
    pcsem_relabel_options relabel = {.size = sizeof relabel, .keep = CODES(2), .keep_count = 1};
    pcsem_label_options options = {.size = sizeof options, .relabel = &relabel};
    run("out/deep", (pcsem_survey_options){.label = &options, .shard_count = STRIPS}, "L");
    run("out/deep", (pcsem_survey_options){.redo = 1, .shard = 1, .shard_count = STRIPS}, "L");
    pcsem_model_free(current_model);
    current_model = train("height");
    run("out/deep", (pcsem_survey_options){.shard = 1, .shard_count = 2}, "LL");
}

START_TEST(shards_equal_a_single_run) {
    save_strips(SURVEY_PULSES, 0);
    run("single", (pcsem_survey_options){0}, "LLLL");
    run("parts", (pcsem_survey_options){.shard = 2, .shard_count = 3}, "LL");
    run("parts", (pcsem_survey_options){.shard = 0, .shard_count = 3}, "L");
    run("parts", (pcsem_survey_options){.shard = 1, .shard_count = 3}, "L");
    for (size_t i = 0; i < STRIPS; i++) {
        char paths[2][32];
        snprintf(paths[0], sizeof *paths, "single%s", STRIP_PATHS[i] + 2);
        snprintf(paths[1], sizeof *paths, "parts%s", STRIP_PATHS[i] + 2);
        ck_assert(same_files(paths[0], paths[1]));
    }
    ck_assert_int_eq(access("parts/pcsem-report-3-of-3.csv", R_OK), 0);
}

/* The last strip is the same file however much the others overlap it. */
START_TEST(a_border_does_not_change_the_labels_beside_it) {
    save_strips(SURVEY_PULSES, 0);
    run("plain", (pcsem_survey_options){0}, "LLLL");
    save_strips(SURVEY_PULSES, 9);
    run("wide", (pcsem_survey_options){0}, "LLLL");
    pcsem_label_options tiled = {.size = sizeof tiled, .tile_points = 2000};
    run("tiled", (pcsem_survey_options){.label = &tiled, .shard = 1, .shard_count = STRIPS}, "L");
    ck_assert_double_gt(agreement("wide/b.las", "tiled/b.las", "classification", 0), 0.995);
    ck_assert_double_gt(agreement("wide/d.las", "plain/d.las", "classification", 0), 0.999);
    outcomes seen =
        run("apart", (pcsem_survey_options){.separate = 1, .shard = 3, .shard_count = STRIPS}, "L");
    ck_assert_uint_eq(seen.neighbours[0], 0);
    label(model(), "in/d.las", "alone.las", 0, 0);
    ck_assert(same_files("apart/d.las", "alone.las"));
}

START_TEST(a_survey_agrees_with_its_tiles_in_one_file) {
    save_strips(SURVEY_PULSES, 0);
    run("out", (pcsem_survey_options){.shard_count = STRIPS}, "L");
    label(model(), "all.las", "whole.las", 0, 0);
    pcsem_scene *whole = load("whole.las");
    pcsem_scene *strip = load("in/a.las");
    size_t inside = 0;
    size_t *points = calloc(whole->count, sizeof *points);
    ck_assert_ptr_nonnull(points);
    double *x = values_of(whole, "x");
    double edge = describe(strip).max[0] + 1e-6;
    for (size_t i = 0; i < whole->count; i++) {
        points[inside] = i;
        inside += x[i] <= edge;
    }
    save_points(whole, points, inside, "part.ply");
    ck_assert_double_gt(agreement("out/a.las", "part.ply", "classification", 0), 0.995);
    free(x);
    free(points);
    pcsem_scene_free(strip);
    pcsem_scene_free(whole);
}

START_TEST(a_bad_file_is_reported_and_the_rest_go_on) {
    save_strips(SURVEY_PULSES, 0);
    ck_assert_int_eq(truncate("in/b.las", 5000), 0);
    pcsem_survey_options options = {.extension = "ply", .report = "report.csv"};
    run("out", options, "LFLL");
    ck_assert_ptr_nonnull(strstr(pcsem_context_error(context), "1 of 4 files failed"));
    char *report = (char *)slurp("report.csv", &(size_t){0});
    ck_assert(strstr(report, "out/b.ply\",failed,") && strstr(report, "truncated") &&
              strstr(report, "out/d.ply\",labelled,"));
    free(report);
    ck_assert_int_ne(access("out/b.ply", F_OK), 0);
    run("out", options, "UFUU");
}

START_TEST(inputs_are_replaced_only_when_told_and_only_once) {
    save_strips(SURVEY_PULSES, 0);
    FAILS(pcsem_label_survey(context, model(), STRIP_PATHS, STRIPS, "in", NULL),
          PCSEM_ERROR_ARGUMENT, "is the input");
    FAILS(pcsem_label_survey(context, model(), STRIP_PATHS, STRIPS, NULL, NULL),
          PCSEM_ERROR_ARGUMENT, "folder");
    FAILS(pcsem_label_survey(context, model(), (const char *[]){"in/a.las", "other/a.las"}, 2,
                             "out", NULL),
          PCSEM_ERROR_ARGUMENT, "both be written to out/a.las");
    pcsem_survey_options wrong = {.size = sizeof wrong, .report = "in/c.las"};
    FAILS(pcsem_label_survey(context, model(), STRIP_PATHS, STRIPS, "out", &wrong),
          PCSEM_ERROR_ARGUMENT, "report");
    pcsem_write_options write = {.size = sizeof write, .replace_input = 1};
    pcsem_label_options options = {.size = sizeof options, .write = &write};
    run(NULL, (pcsem_survey_options){.label = &options, .shard_count = 2}, "LL");
    run(NULL, (pcsem_survey_options){.label = &options}, "UULL");
    run(NULL, (pcsem_survey_options){.label = &options}, "UUUU");
}

START_TEST(scans_of_the_same_ground_are_not_neighbours) {
    OK(pcs_make_folder(context, "in"));
    for (size_t i = 0; i < STRIPS; i++) {
        save_shuffled(2000, STRIP_PATHS[i]);
    }
    outcomes seen = run("out", (pcsem_survey_options){0}, "LLLL");
    ck_assert_mem_eq(seen.neighbours, (size_t[STRIPS]){0}, STRIPS * sizeof(size_t));
}

/* The request after the first `allowed` fails or, if `cancels`, the poll does. */
typedef struct budget {
    atomic_long allowed;
    atomic_long live;
    bool cancels;
} budget;

static void *allocate(void *user, size_t bytes) {
    budget *left = user;
    if (!left->cancels && atomic_fetch_sub(&left->allowed, 1) == 0) {
        return NULL;
    }
    atomic_fetch_add(&left->live, 1);
    return malloc(bytes);
}

static void release(void *user, void *memory) {
    atomic_fetch_sub(&((budget *)user)->live, 1);
    free(memory);
}

static int cancel(void *user) {
    budget *left = user;
    return left->cancels && atomic_fetch_sub(&left->allowed, 1) <= 0;
}

static pcsem_status run_within(budget *left, const char *folder) {
    pcsem_context_options options = {.size = sizeof options,
                                     .threads = 1,
                                     .user = left,
                                     .cancel = cancel,
                                     .allocate = allocate,
                                     .release = release};
    pcsem_label_options tiled = {.size = sizeof tiled, .tile_points = 1000};
    pcsem_survey_options survey = {
        .size = sizeof survey, .label = &tiled, .shard_count = 2, .redo = 1};
    pcsem_context *own = NULL;
    pcsem_status status = pcsem_context_create(&own, &options);
    if (status == PCSEM_OK) {
        status = pcsem_label_survey(own, model(), STRIP_PATHS, 2, folder, &survey);
    }
    pcsem_context_free(own);
    ck_assert_int_eq(atomic_load(&left->live), 0);
    return status;
}

START_TEST(a_survey_survives_any_failed_allocation_or_cancel) {
    save_strips(3200, 0);
    OK(run_within(&(budget){.allowed = -1}, "usual"));
    OK(run_within(&(budget){.allowed = -1}, "out"));
    for (int cancels = 0; cancels < 2; cancels++) {
        long failures = 0;
        for (long allowed = 0;; allowed += 1 + 4 * cancels) {
            budget left = {.allowed = allowed, .cancels = cancels};
            pcsem_status status = run_within(&left, "out");
            ck_assert(status == PCSEM_OK ||
                      status == (cancels ? PCSEM_ERROR_CANCELLED : PCSEM_ERROR_MEMORY));
            ck_assert(same_files("usual/a.las", "out/a.las"));
            failures += status != PCSEM_OK;
            if (atomic_load(&left.allowed) >= 0) {
                break;
            }
        }
        ck_assert_int_gt(failures, 10);
    }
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
          a_file_that_cannot_be_labelled_leaves_no_output, a_second_run_redoes_only_what_changed,
          shards_equal_a_single_run, a_border_does_not_change_the_labels_beside_it,
          a_survey_agrees_with_its_tiles_in_one_file, a_bad_file_is_reported_and_the_rest_go_on,
          inputs_are_replaced_only_when_told_and_only_once,
          scans_of_the_same_ground_are_not_neighbours,
          a_survey_survives_any_failed_allocation_or_cancel, feet_give_the_labels_of_metres,
          a_custom_feature_finds_its_field_in_a_tile)
