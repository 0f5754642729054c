/* Runs a survey: names the outputs, labels this shard's files in turn, and writes the report. */
#include "model/survey.h"

#include <stdlib.h>
#include <string.h>

typedef struct report {
    pcs_output file;
    pcs_buffer text;
    size_t failures;
    pcsem_status first_failure;
    char first_message[PCS_MESSAGE_SIZE];
} report;

static pcsem_status name_output(pcs_survey *survey, const char *folder, pcs_survey_file *file) {
    pcsem_context *context = survey->context;
    char input[PCS_PATH_SIZE];
    size_t length = (size_t)pcs_format(context, input, sizeof input, "%s", file->input);
    for (length = PCS_MIN(length, sizeof input - 1); length > 1 && input[length - 1] == '/';) {
        input[--length] = '\0';
    }
    struct stat kind;
    bool frames = stat(input, &kind) == 0 && S_ISDIR(kind.st_mode);
    const char *own = pcs_extension(input).begin;
    const char *extension = frames || !pcs_format_of_name(input) ? "ply" : own;
    extension = survey->options.extension ? survey->options.extension : extension;
    const char *start = folder ? pcs_file_name(input) : input;
    const char *end = *own && !frames ? own - 1 : input + length;
    size_t size = (folder ? strlen(folder) : 0) + length + strlen(extension) + sizeof "/.";
    char *output = NULL;
    PCS_NEW(context, &survey->arena, output, size);
    bool slash = folder && folder[strlen(folder) - 1] != '/';
    pcs_format(context, output, size, "%s%s%.*s.%s", folder ? folder : "", slash ? "/" : "",
               (int)(end - start), start, extension + (*extension == '.'));
    file->output = output;
    return pcs_writer_check_path(context, output);
}

static int compare_outputs(const void *a, const void *b) {
    return strcmp(((const pcs_survey_file *)a)->output, ((const pcs_survey_file *)b)->output);
}

static pcsem_status check_output(const pcs_survey *survey, const pcs_survey_file *file) {
    if (file > survey->files && compare_outputs(file - 1, file) == 0) {
        return PCS_FAIL(survey->context, PCSEM_ERROR_ARGUMENT,
                        "%s and %s would both be written to %s: rename one", file[-1].input,
                        file->input, file->output);
    }
    struct stat input;
    struct stat output;
    if (!survey->labeller.write.replace_input && stat(file->input, &input) == 0 &&
        stat(file->output, &output) == 0 && pcs_same_file(&input, &output)) {
        return pcs_writer_refuse_input(survey->context, file->output);
    }
    return PCSEM_OK;
}

static pcsem_status list_files(pcs_survey *survey, const char *const *inputs, const char *folder) {
    PCS_NEW_ZEROED(survey->context, &survey->arena, survey->files, survey->file_count);
    for (size_t i = 0; i < survey->file_count; i++) {
        if (!inputs[i]) {
            return PCS_FAIL(survey->context, PCSEM_ERROR_ARGUMENT, "input %zu is NULL", i);
        }
        survey->files[i].input = inputs[i];
        PCS_TRY(name_output(survey, folder, &survey->files[i]));
    }
    qsort(survey->files, survey->file_count, sizeof *survey->files, compare_outputs);
    for (size_t i = 0; i < survey->file_count; i++) {
        PCS_TRY(check_output(survey, &survey->files[i]));
    }
    /* Tiles are usually named by position, so a run of names shares many edges. */
    size_t shards = PCS_MAX(survey->options.shard_count, (size_t)1);
    if (survey->options.shard >= shards || shards > UINT32_MAX) {
        return PCS_FAIL(survey->context, PCSEM_ERROR_ARGUMENT, "there is no shard %zu among %zu",
                        survey->options.shard, shards);
    }
    survey->shard_begin = survey->options.shard * survey->file_count / shards;
    survey->shard_end = (survey->options.shard + 1) * survey->file_count / shards;
    return PCSEM_OK;
}

static pcsem_status open_report(const pcs_survey *survey, const char *folder, report *out) {
    const pcsem_survey_options *options = &survey->options;
    char path[PCS_PATH_SIZE];
    if (options->report) {
        pcs_format(survey->context, path, sizeof path, "%s", options->report);
    } else if (folder) {
        pcs_format(survey->context, path, sizeof path,
                   options->shard_count > 1 ? "%s/pcsem-report-%zu-of-%zu.csv"
                                            : "%s/pcsem-report.csv",
                   folder, options->shard + 1, options->shard_count);
    } else {
        return PCSEM_OK;
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    for (const pcs_survey_file *file = survey->files; file < survey->files + survey->file_count;
         file++) {
        struct stat input;
        if (strcmp(path, file->output) == 0 ||
            (exists && stat(file->input, &input) == 0 && pcs_same_file(&old, &input))) {
            return PCS_FAIL(survey->context, PCSEM_ERROR_ARGUMENT,
                            "the report %s would replace an input or an output", path);
        }
    }
    pcs_print(survey->context, &out->text,
              "input,output,outcome,points,changed,tiles,neighbours,seconds,message\n");
    return pcs_output_open(&out->file, survey->context, path);
}

static void print_result(const pcsem_context *context, pcs_buffer *text,
                         const pcsem_file_result *result) {
    static const char *const OUTCOMES[] = {"labelled", "up to date", "failed"};
    pcs_print_cell(text, pcs_text_of(result->input));
    pcs_buffer_append(text, ",", 1);
    pcs_print_cell(text, pcs_text_of(result->output));
    pcs_print(context, text, ",%s,%ju,%ju,%zu,%zu,%.3f,", OUTCOMES[result->outcome],
              (uintmax_t)result->points, (uintmax_t)result->changed, result->tiles,
              result->neighbours, result->seconds);
    pcs_print_cell(text, pcs_text_of(result->message));
    pcs_buffer_append(text, "\n", 1);
}

static pcsem_status update_file(pcs_survey *survey, const pcs_survey_file *file,
                                pcsem_file_result *result) {
    pcs_receipt receipt;
    if (pcs_receipt_check(survey, file, &receipt) && !survey->options.redo) {
        result->outcome = PCSEM_FILE_UP_TO_DATE;
        result->points = receipt.points;
        result->changed = receipt.changed;
        result->tiles = receipt.tiles;
        result->neighbours = receipt.neighbours;
        return PCSEM_OK;
    }
    bool alone = pcs_survey_is_alone(survey, file);
    pcs_edges edges = {pcs_survey_add_edges, survey, &survey->datum};
    survey->current = file;
    survey->neighbours_read = 0;
    PCS_TRY(pcs_label_file(&survey->labeller, alone ? NULL : &edges, result));
    result->neighbours = survey->neighbours_read;
    receipt.points = result->points;
    receipt.changed = result->changed;
    receipt.tiles = result->tiles;
    receipt.neighbours = result->neighbours;
    return pcs_receipt_write(survey, file, &receipt);
}

static pcsem_status label_files(pcs_survey *survey, report *out) {
    for (size_t i = survey->shard_begin; i < survey->shard_end; i++) {
        const pcs_survey_file *file = &survey->files[i];
        pcsem_file_result result = {
            .size = sizeof result, .input = file->input, .output = file->output, .message = ""};
        PCS_TRY(pcs_poll_cancel(survey->context));
        pcsem_status status = update_file(survey, file, &result);
        if (status == PCSEM_ERROR_CANCELLED) {
            return status;
        }
        if (status != PCSEM_OK) {
            result.outcome = PCSEM_FILE_FAILED;
            result.message = pcsem_context_error(survey->context);
            if (out->failures++ == 0) {
                out->first_failure = status;
                memcpy(out->first_message, result.message, strlen(result.message) + 1);
            }
        }
        print_result(survey->context, &out->text, &result);
        if (survey->options.done) {
            survey->options.done(survey->options.user, &result);
        }
    }
    return PCSEM_OK;
}

static pcsem_status run_survey(pcs_survey *survey, const pcsem_model *model,
                               const char *const *inputs, const char *folder, report *out) {
    pcsem_context *context = survey->context;
    PCS_TRY(pcs_labeller_open(&survey->labeller, context, model, survey->options.label));
    survey->labeller.reused = true;
    if (!folder && !survey->labeller.write.replace_input) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a survey needs a folder for its outputs, or leave to replace its inputs");
    }
    PCS_TRY(list_files(survey, inputs, folder));
    PCS_TRY(folder ? pcs_make_folder(context, folder) : PCSEM_OK);
    PCS_TRY(open_report(survey, folder, out));
    PCS_TRY(pcs_survey_hash_settings(survey));
    PCS_TRY(pcs_survey_place(survey));
    PCS_TRY(pcs_survey_keep_datum(survey));
    PCS_TRY(label_files(survey, out));
    if (out->file.context) {
        PCS_ALLOCATED(context, !out->text.failed);
        PCS_TRY(pcs_output_write(&out->file, out->text.data, out->text.size));
        PCS_TRY(pcs_output_commit(&out->file));
    }
    if (out->failures > 0) {
        pcs_set_error(context, "%zu of %zu files failed; the first was %s", out->failures,
                      survey->shard_end - survey->shard_begin, out->first_message);
    }
    return out->first_failure;
}

pcsem_status pcsem_label_survey(pcsem_context *context, const pcsem_model *model,
                                const char *const *inputs, size_t input_count, const char *folder,
                                const pcsem_survey_options *options) {
    if (!context || !model || !inputs || input_count == 0 || (folder && !*folder)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a survey needs a model, inputs and a folder");
    }
    pcs_survey survey = {
        .context = context, .arena = pcs_arena_new(context), .file_count = input_count};
    PCS_TRY(PCS_COPY_SIZED(context, &survey.options, options));
    report out = {.text = pcs_buffer_new(context)};
    pcsem_status status = run_survey(&survey, model, inputs, folder, &out);
    pcs_output_abandon(&out.file);
    pcs_buffer_release(&out.text);
    pcs_survey_drop_edges(&survey);
    pcs_labeller_close(&survey.labeller);
    pcs_arena_release(&survey.arena);
    return status;
}
