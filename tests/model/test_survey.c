/* Many adjoining files, labelled in one run. */
#include "landscapes.h"

static const char *const STRIP_PATHS[STRIPS] = {"in/a.las", "in/b.las", "in/c.las", "in/d.las"};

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

TEST_MAIN(a_second_run_redoes_only_what_changed, shards_equal_a_single_run,
          a_border_does_not_change_the_labels_beside_it, a_survey_agrees_with_its_tiles_in_one_file,
          a_bad_file_is_reported_and_the_rest_go_on,
          inputs_are_replaced_only_when_told_and_only_once,
          scans_of_the_same_ground_are_not_neighbours,
          a_survey_survives_any_failed_allocation_or_cancel)
