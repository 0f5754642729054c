/* pcsem info */
#include "program.h"

#include <stdlib.h>
#include <string.h>

/* Adds the word that chooses `value` with the option `name`, so that reports read as options do. */
static void add_choice(cJSON *report, const char *name, int value) {
    const option *option = find_option(&train_command, name, strlen(name));
    const char *word = option->value;
    for (int skipped = (int)option->low; skipped < value && strchr(word, '|'); skipped++) {
        word = strchr(word, '|') + 1;
    }
    char key[32];
    char text[32];
    snprintf(key, sizeof key, "%s", name);
    snprintf(text, sizeof text, "%.*s", (int)strcspn(word, "|"), word);
    char *hyphen = strchr(key, '-');
    if (hyphen) {
        *hyphen = '_';
    }
    add_text(report, key, value < option->low ? NULL : text);
}

static void report_classes(cJSON *report, const pcsem_classes *classes, const uint64_t *points) {
    cJSON *rows = cJSON_AddArrayToObject(report, "classes");
    for (size_t i = 0; i < pcsem_classes_count(classes); i++) {
        cJSON *row = add_row(rows);
        cJSON_AddNumberToObject(row, "code", pcsem_classes_code(classes, i));
        add_text(row, "name", pcsem_classes_name(classes, i));
        add_count(row, "points", points[i]);
    }
    const char *names[PCSEM_MAX_ATTRIBUTES];
    size_t count = 0;
    for (; pcsem_classes_attribute_name(classes, count); count++) {
        names[count] = pcsem_classes_attribute_name(classes, count);
    }
    if (count > 0) {
        cJSON_AddItemToObject(report, "attributes", cJSON_CreateStringArray(names, (int)count));
    }
}

void report_model(program *program) {
    static const char *const channel_names[] = {"colour", "intensity", "returns"};
    const pcsem_model_info *info = pcsem_model_describe(program->model);
    cJSON *report = program->report;
    add_text(report, "preset", info->preset);
    add_text(report, "method", info->segmenter);
    add_text(report, "node_features", info->node_features);
    add_text(report, "edge_features", info->edge_features);
    cJSON *channels = cJSON_AddArrayToObject(report, "channels");
    for (size_t bit = 0; bit < COUNT_OF(channel_names); bit++) {
        if (info->channels >> bit & 1U) {
            cJSON_AddItemToArray(channels, cJSON_CreateString(channel_names[bit]));
        }
    }
    add_rounded(report, "voxel", info->voxel);
    add_rounded(report, "reach", info->reach);
    add_choice(report, "connect", (int)info->edge_rule);
    add_choice(report, "context", (int)info->learn->edges);
    add_choice(report, "map", (int)info->learn->node_map);
    add_choice(report, "edge-map", (int)info->learn->edge_map);
    add_choice(report, "loss", (int)info->learn->loss);
    cJSON_AddNumberToObject(report, "svm_c", info->learn->c);
    if (info->validation_iou > 0) {
        add_rounded(report, "validation_miou", info->validation_iou);
    }
    add_text(report, "notes", info->notes && *info->notes ? info->notes : NULL);
    report_classes(report, pcsem_model_classes(program->model), info->class_points);
}

static int compare_codes(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

/* Codes come in runs and are few, so a sorted list of the distinct ones counts them quickly. */
static void report_codes(program *program, const int32_t *codes, size_t count) {
    struct tally {
        int32_t code;
        uint64_t points;
    } tallies[MAX_CODES + 1];
    size_t kinds = 0;
    for (size_t i = 0; i < count && kinds <= MAX_CODES; i++) {
        struct tally *found = bsearch(&codes[i], tallies, kinds, sizeof *tallies, compare_codes);
        if (found) {
            found->points++;
        } else {
            tallies[kinds++] = (struct tally){codes[i], 1};
            qsort(tallies, kinds, sizeof *tallies, compare_codes);
        }
    }
    if (kinds > MAX_CODES) {
        add_text(program->report, "label_problem", "too many different codes for a class field");
        return;
    }
    cJSON *rows = cJSON_AddArrayToObject(program->report, "codes");
    for (size_t i = 0; i < kinds; i++) {
        cJSON *row = add_row(rows);
        cJSON_AddNumberToObject(row, "code", tallies[i].code);
        add_count(row, "points", tallies[i].points);
    }
}

static pcsem_status report_labels(program *program, const pcsem_scene *scene) {
    int32_t *codes = take(program, pcsem_scene_size(scene), sizeof *codes);
    pcsem_status status = pcsem_scene_get_labels(scene, codes);
    if (status == PCSEM_OK) {
        report_codes(program, codes, pcsem_scene_size(scene));
    } else if (status == PCSEM_ERROR_DATA) {
        add_text(program->report, "label_problem", pcsem_context_error(program->context));
        return PCSEM_OK;
    }
    return status;
}

static pcsem_status report_scene(program *program, const pcsem_scene *scene) {
    pcsem_scene_info info;
    PCSEM_INIT(&info);
    TRY(pcsem_scene_describe(scene, &info));
    cJSON *report = program->report;
    add_text(report, "scene", info.name);
    add_text(report, "format", info.format);
    add_count(report, "points", info.finite_points);
    add_count(report, "not_finite", pcsem_scene_size(scene) - info.finite_points);
    add_vector(report, "min", info.min);
    add_vector(report, "max", info.max);
    cJSON_AddBoolToObject(report, "degrees", info.horizontal_unit == 0);
    add_vector(report, "metres_per_unit",
               (double[]){info.horizontal_unit, info.horizontal_unit, info.vertical_unit});
    double up[3];
    TRY(pcsem_scene_get_up(scene, up));
    add_position(report, "up", up);
    if (info.has_origin) {
        add_vector(report, "sensor", info.origin);
    }
    if (info.width > 0) {
        add_count(report, "width", info.width);
    }
    if (info.frames > 0) {
        add_count(report, "frames", info.frames);
    }
    cJSON_AddBoolToObject(report, "colour", info.has_colour);
    cJSON_AddBoolToObject(report, "intensity", info.has_intensity);
    cJSON_AddBoolToObject(report, "returns", info.has_returns);
    cJSON *fields = cJSON_AddArrayToObject(report, "fields");
    for (size_t i = 0; pcsem_scene_field(scene, i, NULL); i++) {
        cJSON_AddItemToArray(fields, cJSON_CreateString(pcsem_scene_field(scene, i, NULL)));
    }
    add_text(report, "label_field", info.label_field);
    return info.label_field ? report_labels(program, scene) : PCSEM_OK;
}

static pcsem_status describe(program *program) {
    settings *settings = &program->settings;
    if (settings->built_in == (settings->operand_count == 1)) {
        return misuse(program, "give one scene, one model or --built-in");
    }
    if (settings->built_in || pcsem_is_model_file(settings->operands[0])) {
        settings->model = settings->built_in ? NULL : settings->operands[0];
        TRY(open_model(program));
        add_text(program->report, "model", settings->built_in ? "built-in" : settings->model);
        report_model(program);
    } else {
        TRY(read_scene(program, settings->operands[0]));
        TRY(report_scene(program, program->scenes[0]));
    }
    print_report(program);
    return PCSEM_OK;
}

static const option_group own_options = {
    "Model", OPTIONS({"built-in", NULL, FLAG, SETTING(built_in), 0, 0,
                      "Describe the built-in airborne model, with the credit for its data."})};

const command info_command = {
    .name = "info",
    .summary = "Describe a scene or a model.",
    .usage = "[OPTION...] SCENE|MODEL",
    .description = "Prints a scene's finite points, bounds in the file's units, fields and class "
                   "codes; or a model's classes, the channels that it needs and how it was made.",
    .examples = {"pcsem info tile.las", "pcsem info --json street.model"},
    .max_operands = 1,
    .groups = {&own_options, &reading_options, &report_options, &common_options},
    .run = describe};
