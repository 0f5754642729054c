/* pcsem segment */
#include "program.h"

#include <string.h>

/* An unlabelled scene is no fault, unless the user named classes to score. */
static pcsem_status report_best_scores(program *program) {
    const settings *settings = &program->settings;
    if (!program->classes) {
        pcsem_status status =
            pcsem_classes_from_scenes(&program->classes, program->context, all_scenes(program), 1,
                                      settings->unlabelled.codes, settings->unlabelled.count);
        if (status != PCSEM_OK) {
            return status == PCSEM_ERROR_DATA || status == PCSEM_ERROR_LIMIT ? PCSEM_OK : status;
        }
    }
    TRY(pcsem_scores_create(&program->scores, program->context, program->classes));
    TRY(pcsem_segments_score_best(program->segments, program->scores));
    pcsem_summary summary;
    TRY(summarise_scores(program, &summary));
    add_rounded(program->report, "best_miou", summary.mean_iou);
    add_rounded(program->report, "best_accuracy", summary.micro_recall);
    return PCSEM_OK;
}

static pcsem_status check_outputs(program *program, const char **output) {
    const char *tables[] = {program->settings.node_table, program->settings.edge_table};
    TRY(choose_output(program, output));
    /* The scene is written last, and must not be what fails. */
    if (!has_extension(*output, FORMATS)) {
        return fail(program, "%s: its extension must be one of " FORMATS, *output);
    }
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i]) {
            TRY(check_output(program, tables[i]));
            if (strcmp(tables[i], *output) == 0 ||
                (tables[1 - i] && strcmp(tables[0], tables[1]) == 0)) {
                return misuse(program, "%s is named for two outputs", tables[i]);
            }
        }
    }
    return PCSEM_OK;
}

static pcsem_status segment(program *program) {
    const settings *settings = &program->settings;
    const char *output = NULL;
    TRY(check_outputs(program, &output));
    TRY(read_classes(program));
    TRY(read_scene(program, settings->operands[0]));
    pcsem_scene *scene = program->scenes[0];
    TRY(pcsem_segments_create(&program->segments, program->context, scene, &settings->segments));
    const pcsem_segments_view *view = pcsem_segments_get(program->segments);
    add_count(program->report, "points", view->point_count);
    add_count(program->report, "voxels", view->voxel_count);
    add_count(program->report, "segments", view->segment_count);
    add_count(program->report, "edges", view->edge_count);
    TRY(report_best_scores(program));
    if (settings->node_table) {
        TRY(pcsem_segments_write_nodes(program->segments, settings->node_table));
    }
    if (settings->edge_table) {
        TRY(pcsem_segments_write_edges(program->segments, settings->edge_table));
    }
    int32_t *ids = take(program, view->point_count, sizeof *ids);
    TRY(pcsem_segments_point_ids(program->segments, ids));
    TRY(pcsem_scene_set_field(scene, "segment", PCSEM_INT32, ids, 0));
    TRY(pcsem_scene_write(scene, output, &settings->write));
    print_report(program);
    return PCSEM_OK;
}

static const option_group own_options = {
    "Output",
    OPTIONS({"output", "OUT", TEXT, SETTING(output), 0, 0,
             "The scene to write, with each point's segment, or -1, in the field \"segment\"."},
            {"features", "FILE.csv", TEXT, SETTING(node_table), 0, 0,
             "Also write each segment's features, in named columns."},
            {"edges", "FILE.csv", TEXT, SETTING(edge_table), 0, 0,
             "Also write each edge's two segments and its features."})};

const command segment_command = {
    .name = "segment",
    .summary = "Cut a scene into segments, and export their features.",
    .usage = "[--method NAME] [--features FILE.csv] -o OUT [OPTION...] SCENE",
    .description = "Runs the first half of the pipeline. On a labelled scene it also prints the "
                   "best mIoU that the segments allow, from 0 to 1: that of giving each one its "
                   "commonest class.",
    .examples = {"pcsem segment --method grow --features features.csv -o cut.ply street-1.ply"},
    .min_operands = 1,
    .max_operands = 1,
    .groups = {&own_options, &cutting_options, &reading_options, &writing_options, &report_options,
               &common_options},
    .run = segment};
