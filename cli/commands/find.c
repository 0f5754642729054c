/* pcsem find */
#include "program.h"

static void report_found(const pcsem_found *found, cJSON *report) {
    cJSON *instances = cJSON_AddArrayToObject(report, "instances");
    for (size_t i = 0; i < found->instance_count; i++) {
        const pcsem_instance *instance = &found->instances[i];
        cJSON *row = add_row(instances);
        add_rounded(row, "confidence", instance->confidence);
        add_count(row, "points", instance->points);
        add_position(row, "centre", instance->centre);
        add_position(row, "min", instance->min);
        add_position(row, "max", instance->max);
    }
    cJSON *places = cJSON_AddArrayToObject(report, "places");
    for (size_t i = 0; i < found->place_count; i++) {
        cJSON *row = add_row(places);
        add_rounded(row, "score", found->places[i].score);
        add_position(row, "position", found->places[i].position);
    }
    add_text(report, "no_places", found->no_places);
}

static pcsem_status search(program *program, pcsem_finder *finder) {
    const settings *settings = &program->settings;
    const pcsem_found *found = NULL;
    TRY(pcsem_finder_search(finder, program->scenes[0], settings->wanted_class, &found));
    if (settings->heatmap) {
        TRY(pcsem_finder_write_heatmap(finder, settings->heatmap));
    }
    add_text(program->report, "class", settings->wanted_class);
    report_found(found, program->report);
    print_report(program);
    return PCSEM_OK;
}

static pcsem_status find(program *program) {
    const settings *settings = &program->settings;
    if (!settings->wanted_class) {
        return misuse(program, "say what to find, with --class NAME");
    }
    if (settings->heatmap) {
        TRY(check_picture(program, settings->heatmap));
    }
    TRY(open_model(program));
    TRY(read_scene(program, settings->operands[0]));
    pcsem_finder *finder = NULL;
    TRY(pcsem_finder_create(&finder, program->context, program->model, &settings->find));
    pcsem_status status = search(program, finder);
    pcsem_finder_free(finder);
    return status;
}

static const option_group own_options = {
    "Search", OPTIONS({"class", "NAME", TEXT, SETTING(wanted_class), 0, 0,
                       "A class of the model, or an object whose parts are classes."},
                      {"heatmap", "FILE.png", TEXT, SETTING(heatmap), 0, 0,
                       "Draw how likely each place is, from above."},
                      {"gap", "METRES", NUMBER, SETTING(find.gap), 0, 1e4,
                       "Pieces that come this close are one instance; by default three voxels."},
                      {"min-points", "N", COUNT, SETTING(find.min_points), 1, PCSEM_MAX_POINTS,
                       "Drop instances with fewer points; by default 20."},
                      {"places", "N", COUNT, SETTING(find.places), 1, 1e4,
                       "The most places to list; by default 5."},
                      {"spacing", "METRES", NUMBER, SETTING(find.spacing), 0, 1e4,
                       "The step of the grid of places; by default four voxels."},
                      {"no-places", NULL, FLAG, SETTING(find.skip_places), 0, 0,
                       "Find instances alone, which is quicker."},
                      {"no-context", NULL, FLAG, SETTING(find.ignore_context), 0, 0,
                       "Score a place by its position alone, ignoring the objects round it."})};

const command find_command = {
    .name = "find",
    .summary = "Find the objects of a class, and its likeliest places.",
    .usage = "[-m MODEL] --class NAME [--heatmap FILE.png] [OPTION...] SCENE",
    .description = "Lists each instance of a class with its centre, box and confidence, in the "
                   "scene's coordinates. With a model of the koppula preset it also lists, seen or "
                   "not, the places where the class is likeliest to be.",
    .examples = {"pcsem find -m street.model --class car street-3.ply",
                 "pcsem find -m office.model --class monitor --heatmap where.png room.ply"},
    .min_operands = 1,
    .max_operands = 1,
    .groups = {&model_options, &own_options, &inference_options, &reading_options, &report_options,
               &common_options},
    .run = find};
