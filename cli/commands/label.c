/* pcsem label */
#include "program.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct tally {
    program *program;
    cJSON *files;
    size_t outcomes[PCSEM_FILE_FAILED + 1];
    uint64_t points;
    uint64_t changed;
} tally;

static void count_file(void *user, const pcsem_file_result *result) {
    static const char *const outcomes[] = {"labelled", "up to date", "failed"};
    tally *totals = user;
    const settings *settings = &totals->program->settings;
    totals->outcomes[result->outcome]++;
    totals->points += result->points;
    totals->changed += result->changed;
    cJSON *row = add_row(totals->files);
    add_text(row, "input", result->input);
    add_text(row, "output", result->output);
    add_text(row, "outcome", outcomes[result->outcome]);
    add_count(row, "points", result->points);
    add_count(row, "changed", result->changed);
    add_count(row, "tiles", result->tiles);
    add_count(row, "neighbours", result->neighbours);
    add_rounded(row, "seconds", result->seconds);
    add_text(row, "message", result->outcome == PCSEM_FILE_FAILED ? result->message : NULL);
    clear_progress();
    if (result->outcome == PCSEM_FILE_FAILED) {
        fprintf(stderr, "pcsem: %s\n", result->message);
    } else if (!settings->json && !settings->quiet) {
        printf("%s: %" PRIu64 " points %s, %" PRIu64 " existing classes changed\n", result->output,
               result->points, outcomes[result->outcome], result->changed);
        fflush(stdout);
    }
}

static void report_totals(const tally *totals) {
    cJSON *report = totals->program->report;
    add_count(report, "points", totals->points);
    add_count(report, "changed", totals->changed);
    add_count(report, "labelled", totals->outcomes[PCSEM_FILE_LABELLED]);
    add_count(report, "up_to_date", totals->outcomes[PCSEM_FILE_UP_TO_DATE]);
    add_count(report, "failed", totals->outcomes[PCSEM_FILE_FAILED]);
    if (totals->program->settings.json) {
        print_report(totals->program);
    }
}

static pcsem_status label_one(tally *totals, const pcsem_label_options *options) {
    program *program = totals->program;
    const char *output = NULL;
    TRY(choose_output(program, &output));
    TRY(open_model(program));
    pcsem_file_result result;
    PCSEM_INIT(&result);
    TRY(pcsem_label_file(program->context, program->model, program->settings.operands[0], output,
                         options, &result));
    count_file(totals, &result);
    report_totals(totals);
    return PCSEM_OK;
}

static pcsem_status label_many(tally *totals, const pcsem_label_options *options) {
    program *program = totals->program;
    settings *settings = &program->settings;
    pcsem_survey_options *survey = &settings->survey;
    survey->size = sizeof *survey;
    survey->label = options;
    survey->shard_count = settings->shard[1];
    survey->shard = settings->shard[1] > 0 ? settings->shard[0] - 1 : 0;
    survey->done = count_file;
    survey->user = totals;
    if (survey->report) {
        TRY(protect_inputs(program, survey->report));
    }
    TRY(open_model(program));
    pcsem_status status = pcsem_label_survey(program->context, program->model,
                                             (const char *const *)settings->operands,
                                             settings->operand_count, settings->output, survey);
    size_t failed = totals->outcomes[PCSEM_FILE_FAILED];
    if (status == PCSEM_OK || failed > 0) {
        report_totals(totals);
    }
    if (failed > 0 && status != PCSEM_ERROR_CANCELLED) {
        return fail(program, "%zu of %d scenes failed", failed, cJSON_GetArraySize(totals->files));
    }
    return status;
}

/* Adds the lines of --list to the operands. */
static pcsem_status read_list(program *program) {
    settings *settings = &program->settings;
    FILE *file = fopen(settings->list, "r");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
    int cause = errno;
    bool unread = !file || ferror(file);
    size_t bytes = size > 0 ? (size_t)size : 0;
    char *lines = memcpy(take(program, bytes + 1, 1), text ? text : "", bytes);
    free(text);
    if (file) {
        fclose(file);
    }
    if (unread || strlen(lines) < bytes) {
        return fail(program, "%s: %s", settings->list,
                    unread ? strerror(cause) : "it is not UTF-8 text");
    }
    char **operands = take(program, settings->operand_count + bytes / 2 + 1, sizeof(char *));
    memcpy(operands, settings->operands, settings->operand_count * sizeof(char *));
    settings->operands = operands;
    char *rest = lines + (strncmp(lines, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (char *path = strsep(&rest, "\r\n"); path; path = strsep(&rest, "\r\n")) {
        if (*path) {
            operands[settings->operand_count++] = path;
        }
    }
    return PCSEM_OK;
}

static bool names_folder(const char *path) {
    struct stat file;
    return path && (path[strlen(path) - 1] == '/' || (!stat(path, &file) && S_ISDIR(file.st_mode)));
}

/* A survey's options make OUT a folder, so that a script works alike on one tile and on many. */
static bool is_survey(const settings *settings) {
    return settings->operand_count > 1 || names_folder(settings->output) || settings->list ||
           settings->shard[1] > 0 || settings->survey.extension || settings->survey.report;
}

static pcsem_status label(program *program) {
    settings *settings = &program->settings;
    TRY(settings->list ? read_list(program) : PCSEM_OK);
    if (settings->operand_count == 0) {
        return misuse(program, "no input was given");
    }
    TRY(require_output(program));
    settings->infer.outputs = (settings->confidence ? PCSEM_OUTPUT_CONFIDENCE : 0U) |
                              (settings->height ? PCSEM_OUTPUT_HEIGHT : 0U) |
                              (settings->segment_ids ? PCSEM_OUTPUT_SEGMENTS : 0U) |
                              (settings->attributes ? PCSEM_OUTPUT_ATTRIBUTES : 0U);
    settings->infer.split_vegetation |= settings->infer.vegetation_heights[0] > 0;
    pcsem_label_options options;
    PCSEM_INIT(&options);
    options.read = &settings->read;
    options.infer = &settings->infer;
    options.relabel = &settings->relabel;
    options.write = &settings->write;
    options.tile_points = settings->tile_points;
    tally totals = {.program = program, .files = cJSON_AddArrayToObject(program->report, "files")};
    if (!is_survey(settings)) {
        return label_one(&totals, &options);
    }
    if (settings->output && has_extension(settings->output, FORMATS) &&
        !names_folder(settings->output)) {
        return misuse(program,
                      "with several scenes, or a survey's options, OUT is a folder, and "
                      "\"%s\" looks like a file",
                      settings->output);
    }
    return label_many(&totals, &options);
}

static const option_group output_options = {
    "Output",
    OPTIONS(
        {"output", "OUT", TEXT, SETTING(output), 0, 0,
         "The file to write, whose extension picks the format; or, with several scenes, a folder."},
        {"field", "NAME", TEXT, SETTING(relabel.field), 0, 0,
         "The field to write the codes to. By default the class field, or a new \"label\"."},
        {"keep", "CODES", CODES, SETTING(keep), 0, 0,
         "Points that have these codes keep them. LAS noise and withheld points always do."},
        {"only", "CODES", CODES, SETTING(only), 0, 0,
         "Relabel only the points that have these codes."},
        {"split-vegetation", NULL, FLAG, SETTING(infer.split_vegetation), 0, 0,
         "Write vegetation as ASPRS 3, 4 or 5, by its height above the ground."},
        {"vegetation-heights", "LOW,HIGH", ASCENT, SETTING(infer.vegetation_heights), 0, 0,
         "Split vegetation at these rising heights in metres, in place of 0.5,2."},
        {"class-colours", NULL, FLAG, SETTING(relabel.colour), 0, 0,
         "Set each point's colour to that of its class."},
        {"confidence", NULL, FLAG, SETTING(confidence), 0, 0,
         "Add the field \"confidence\": the chance, from 0 to 1, that the class is right."},
        {"height", NULL, FLAG, SETTING(height), 0, 0,
         "Add the field \"height_above_ground\", in metres."},
        {"segments", NULL, FLAG, SETTING(segment_ids), 0, 0, "Add the field \"segment\"."},
        {"attributes", NULL, FLAG, SETTING(attributes), 0, 0,
         "Add the field \"attributes\", with a bit for each of the model's attributes."})};

static const option_group survey_options = {
    "Large clouds and surveys",
    OPTIONS({"list", "FILE", TEXT, SETTING(list), 0, 0,
             "Also label the scenes that this file names, one a line."},
            {"format", FORMATS, NAMES, SETTING(survey.extension), 0, 0,
             "The format of the files in the folder; by default that of each input."},
            {"shard", "I/N", FRACTION, SETTING(shard), 0, 0,
             "Do part I of N, with I from 1 to N. Give every part all the scenes."},
            {"report", "FILE.csv", TEXT, SETTING(survey.report), 0, 0,
             "Where to write each tile's result; by default pcsem-report.csv in the folder."},
            {"separate", NULL, FLAG, SETTING(survey.separate), 0, 0,
             "Label each scene alone, without the edges of those that adjoin it."},
            {"redo", NULL, FLAG, SETTING(survey.redo), 0, 0,
             "Label every scene, even if its output is up to date."},
            {"tile-points", "N", COUNT, SETTING(tile_points), 1000, PCSEM_MAX_POINTS,
             "Cut a larger cloud into overlapping tiles of about N points. By default memory stays "
             "under 1.5 GB."})};

const command label_command = {
    .name = "label",
    .summary = "Give every point its class.",
    .usage = "[-m MODEL] -o OUT [OPTION...] SCENE...",
    .description = "Keeps every point, in order, with every field, and sets the class field to the "
                   "model's codes. Several scenes are labelled as adjoining tiles, and a run that "
                   "is started again redoes only what is unfinished or has changed.",
    .examples = {"pcsem label -o labelled.laz tile.laz",
                 "pcsem label -m street.model --confidence -o labelled.ply street-3.ply",
                 "pcsem label --keep 2 --shard 1/2 -o labelled tiles/*.laz"},
    .max_operands = SIZE_MAX,
    .groups = {&model_options, &output_options, &survey_options, &inference_options,
               &reading_options, &writing_options, &report_options, &common_options},
    .run = label};
