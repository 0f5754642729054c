/* A caller that was compiled against an older header has shorter structs. Each one here ends where
 * readable memory does, so touching a field that the caller lacks is a crash. */
#include "faults/workloads.h"

#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A copy of `whole` as it was before it had `member` and those after it. */
#define BEFORE(type, member, ...)                                                                  \
    ((type *)shorten(&(type){.size = 0, __VA_ARGS__}, offsetof(type, member)))
#define EMPTY(type) ((type *)shorten(&(type){0}, sizeof(size_t)))

static void *shorten(const void *whole, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(memory != MAP_FAILED && mprotect(memory + page, page, PROT_NONE) == 0);
    ck_assert_uint_eq(size % sizeof size, 0);
    char *copy = memcpy(memory + page - size, whole, size);
    memcpy(copy, &size, sizeof size);
    return copy;
}

START_TEST(short_options_mean_the_defaults) {
    pcsem_context *own = NULL;
    OK(pcsem_context_create(&own, BEFORE(pcsem_context_options, user, .threads = 3)));
    ck_assert_uint_eq(pcsem_context_threads(own), 3);
    pcsem_context_free(own);

    pcsem_scene *scene = small_street(1);
    OK(pcsem_scene_write(scene, "usual.pcd", NULL));
    pcsem_scene_free(scene);
    OK(pcsem_scene_read(&scene, context, "usual.pcd", EMPTY(pcsem_read_options)));
    OK(pcsem_scene_write(scene, "short.pcd", EMPTY(pcsem_write_options)));
    ck_assert(file_digest("usual.pcd") == file_digest("short.pcd"));

    OK(pcsem_render(scene, "usual.png",
                    &(pcsem_render_options){.size = sizeof(pcsem_render_options), .width = 200}));
    OK(pcsem_render(scene, "short.png", BEFORE(pcsem_render_options, classes, .width = 200)));
    ck_assert(file_digest("usual.png") == file_digest("short.png"));
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(short_options_train_label_and_find) {
    pcsem_scene *scene = small_street(1);
    pcsem_train_options *options =
        BEFORE(pcsem_train_options, classes,
               .segments = BEFORE(pcsem_segment_options, segmenter, .preset = "fast"),
               .learn = BEFORE(pcsem_learn_options, c, .node_map = PCSEM_MAP_LINEAR));
    pcsem_model *model = NULL;
    OK(pcsem_model_train(&model, context, (const pcsem_scene *const *)&scene, 1, options));
    ck_assert_str_eq(pcsem_model_describe(model)->preset, "fast");
    ck_assert_int_eq(pcsem_model_describe(model)->learn->node_map, PCSEM_MAP_LINEAR);

    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    OK(pcsem_infer_create(&infer, context, model, EMPTY(pcsem_infer_options)));
    OK(pcsem_infer_label(infer, scene, &labels));
    ck_assert_ptr_null(labels->confidence);
    OK(pcsem_scene_set_labels(scene, labels->codes, EMPTY(pcsem_relabel_options), NULL));

    pcsem_finder *finder = NULL;
    const pcsem_found *found = NULL;
    OK(pcsem_finder_create(&finder, context, model,
                           BEFORE(pcsem_find_options, gap, .infer = EMPTY(pcsem_infer_options))));
    OK(pcsem_finder_search(finder, scene, pcsem_classes_name(pcsem_model_classes(model), 0),
                           &found));
    ck_assert_mem_eq(found->labels->codes, labels->codes, labels->count * sizeof *labels->codes);
    pcsem_finder_free(finder);
    pcsem_infer_free(infer);
    pcsem_model_free(model);
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(short_results_are_not_overrun) {
    pcsem_scene *scene = small_street(1);
    pcsem_scene_info *info = BEFORE(pcsem_scene_info, min, .name = NULL);
    OK(pcsem_scene_describe(scene, info));
    ck_assert_uint_eq(info->finite_points, pcsem_scene_size(scene));
    ck_assert_uint_eq(info->size, offsetof(pcsem_scene_info, min));

    pcsem_classes *classes = NULL;
    pcsem_scores *scores = NULL;
    OK(pcsem_classes_from_scenes(&classes, context, (const pcsem_scene *const *)&scene, 1, NULL,
                                 0));
    OK(pcsem_scores_create(&scores, context, classes));
    OK(pcsem_scores_add(scores, (int32_t[]){1, 1, 2}, (int32_t[]){1, 2, 2}, 3));
    pcsem_summary *summary = BEFORE(pcsem_summary, undecided, .items = 0);
    OK(pcsem_scores_summary(scores, summary));
    ck_assert_uint_eq(summary->items, 3);
    pcsem_class_score *score = BEFORE(pcsem_class_score, predicted, .truth = 0);
    OK(pcsem_scores_class(scores, 0, score));
    ck_assert_uint_eq(score->truth, 2);
    pcsem_scores_free(scores);
    pcsem_classes_free(classes);

    const uint16_t depth[] = {1000, 0, 1200, 1300};
    pcsem_frame *frame =
        BEFORE(pcsem_frame, depth_row, .width = 2, .height = 2, .fx = 2, .fy = 2, .depth = depth);
    OK(pcsem_scene_set_frames(scene, frame, 1, 1));
    ck_assert_uint_eq(pcsem_scene_size(scene), 3);
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(a_short_problem_is_solved) {
    int32_t labels[2] = {0};
    const float costs[] = {1, 0, 0, 1};
    OK(pcsem_mrf_solve(
        context,
        BEFORE(pcsem_mrf, edge_count, .node_count = 2, .label_count = 2, .node_costs = costs),
        BEFORE(pcsem_mrf_options, time_limit, .backend = "exact"),
        BEFORE(pcsem_mrf_result, indicators, .labels = labels)));
    ck_assert(labels[0] == 1 && labels[1] == 0);
}
END_TEST

static size_t one_column(const pcsem_setup *setup) {
    (void)setup;
    return 1;
}

static pcsem_status number_rows(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    for (size_t i = 0; i < batch->count; i++) {
        batch->out[i * batch->stride] = (float)(batch->first + i);
    }
    return PCSEM_OK;
}

START_TEST(a_vtable_without_its_optional_calls_works) {
    pcsem_feature *feature =
        BEFORE(pcsem_feature, column, .name = "old", .width = one_column, .compute = number_rows);
    OK(pcsem_register_node_feature(context, feature));
    OK(pcsem_register_edge_feature(context, feature));
    pcsem_scene *scene = small_street(1);
    pcsem_segments *segments = NULL;
    const pcsem_graph *graph = NULL;
    OK(pcsem_segments_create(
        &segments, context, scene,
        BEFORE(pcsem_segment_options, channels, .node_features = "old", .edge_features = "old")));
    OK(pcsem_segments_graph(segments, &graph));
    ck_assert(graph->node_width == 1 && graph->node_count > 5 && graph->node_features[5] == 5);
    ck_assert(graph->edge_width == 1 && graph->edge_count > 5 && graph->edge_features[5] == 5);
    pcsem_segments_free(segments);
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(a_vtable_without_a_required_call_is_refused) {
    FAILS(pcsem_register_backend(context, BEFORE(pcsem_backend, solve, .name = "old", .rules = 1)),
          PCSEM_ERROR_ARGUMENT, "solve");
    FAILS(pcsem_register_segmenter(context, BEFORE(pcsem_segmenter, segment, .name = "old")),
          PCSEM_ERROR_ARGUMENT, "segment");
    FAILS(pcsem_register_node_feature(context, BEFORE(pcsem_feature, compute, .name = "old")),
          PCSEM_ERROR_ARGUMENT, "compute");
    FAILS(pcsem_register_edge_feature(context, BEFORE(pcsem_feature, width, .name = "old")),
          PCSEM_ERROR_ARGUMENT, "width");
}
END_TEST

START_TEST(a_longer_struct_is_taken_unless_it_asks_for_more) {
    struct {
        pcsem_write_options known;
        size_t later;
    } options;
    PCSEM_INIT(&options);
    pcsem_scene *scene = small_street(1);
    OK(pcsem_scene_write(scene, "out.ply", &options.known));
    options.later = 1;
    FAILS(pcsem_scene_write(scene, "out.ply", &options.known), PCSEM_ERROR_UNSUPPORTED, "field");
    options.known.size = 0;
    FAILS(pcsem_scene_write(scene, "out.ply", &options.known), PCSEM_ERROR_ARGUMENT, "PCSEM_INIT");
    pcsem_scene_free(scene);
}
END_TEST

TEST_MAIN(short_options_mean_the_defaults, short_options_train_label_and_find,
          short_results_are_not_overrun, a_short_problem_is_solved,
          a_vtable_without_its_optional_calls_works, a_vtable_without_a_required_call_is_refused,
          a_longer_struct_is_taken_unless_it_asks_for_more)
