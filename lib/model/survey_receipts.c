/* Receipts say what each output was made from, so that a later run can skip it. Each is a file of
 * its own, written after its output: shards need no lock, and a kill loses at most one file's work.
 */
#include "model/survey.h"

#include "base/random.h"
#include "model/model.h"
#include "scene/classes.h"

#include <math.h>
#include <string.h>

static const char FOLDER[] = ".pcsem";

static uint64_t mix(uint64_t hash, uint64_t value) {
    return pcs_hash(hash + 1) ^ value;
}

static void put_texts(pcs_buffer *out, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        pcs_put_text(out, texts[i] ? texts[i] : "");
    }
}

static void put_codes(pcs_buffer *out, const int32_t *codes, size_t count) {
    pcs_put_u32(out, (uint32_t)count);
    pcs_buffer_append(out, codes, count * sizeof *codes);
}

static void put_options(pcs_buffer *out, const pcs_labeller *labeller) {
    const pcsem_read_options *read = &labeller->read;
    const pcsem_infer_options *infer = &labeller->inference;
    const pcsem_relabel_options *relabel = &labeller->relabel;
    const char *const texts[] = {PCS_VERSION, read->columns, read->label_field, infer->backend,
                                 relabel->field};
    const double numbers[] = {read->horizontal_unit,
                              read->vertical_unit,
                              (double)read->pixel_stride,
                              read->up[0],
                              read->up[1],
                              read->up[2],
                              read->estimate_up,
                              infer->time_limit,
                              infer->rule,
                              infer->outputs,
                              infer->min_confidence,
                              infer->vegetation_heights[0],
                              infer->vegetation_heights[1],
                              infer->split_vegetation,
                              infer->label_noise,
                              relabel->colour,
                              labeller->write.encoding,
                              (double)labeller->tile_points};
    put_texts(out, texts, PCS_COUNT(texts));
    pcs_buffer_append(out, numbers, sizeof numbers);
    put_codes(out, infer->never, infer->never_count);
    put_codes(out, relabel->keep, relabel->keep_count);
    put_codes(out, relabel->only, relabel->only_count);
    pcs_classes_put(out, relabel->classes);
}

pcsem_status pcs_survey_hash_settings(pcs_survey *survey) {
    pcs_buffer bytes = pcs_buffer_new(survey->context);
    put_options(&bytes, &survey->labeller);
    for (const pcsem_model *link = survey->labeller.model; link; link = link->sparser) {
        pcs_model_put(&bytes, link);
    }
    for (size_t i = 0; i < bytes.size; i++) {
        survey->settings = mix(survey->settings, bytes.data[i]);
    }
    bool failed = bytes.failed;
    pcs_buffer_release(&bytes);
    PCS_ALLOCATED(survey->context, !failed);
    return PCSEM_OK;
}

/* The path of something in the hidden folder beside a file's output. */
static void hidden_path(const pcs_survey *survey, const pcs_survey_file *file, const char *name,
                        const char *ending, char path[PCS_PATH_SIZE]) {
    int folder = (int)(pcs_file_name(file->output) - file->output);
    pcs_format(survey->context, path, PCS_PATH_SIZE, "%.*s%s/%s%s", folder, file->output, FOLDER,
               name, ending);
}

static bool read_hidden(const pcs_survey *survey, const pcs_survey_file *file, const char *name,
                        const char *ending, void *out, size_t size) {
    char path[PCS_PATH_SIZE];
    hidden_path(survey, file, name, ending, path);
    pcs_input input;
    bool found = pcs_input_open(&input, survey->context, path) == PCSEM_OK && input.size == size &&
                 pcs_input_read(&input, 0, out, size) == PCSEM_OK;
    pcs_input_close(&input);
    return found;
}

static pcsem_status write_hidden(const pcs_survey *survey, const pcs_survey_file *file,
                                 const char *name, const char *ending, const void *data,
                                 size_t size) {
    char path[PCS_PATH_SIZE];
    hidden_path(survey, file, "", "", path);
    PCS_TRY(pcs_make_folder(survey->context, path));
    hidden_path(survey, file, name, ending, path);
    return pcs_write_file(survey->context, path, data, size);
}

pcsem_status pcs_survey_keep_datum(pcs_survey *survey) {
    const pcs_survey_file *file = survey->files;
    while (file < survey->files + survey->file_count && pcs_survey_is_alone(survey, file)) {
        file++;
    }
    if (file == survey->files + survey->file_count) {
        return PCSEM_OK;
    }
    pcs_datum kept;
    bool found = read_hidden(survey, file, "datum", "", &kept, sizeof kept) &&
                 isfinite(kept.corner[0] + kept.corner[1] + kept.corner[2] + kept.intensity);
    survey->datum = found ? kept : survey->datum;
    if (survey->datum.intensity == 0 && survey->labeller.needs.channels & PCSEM_CHANNEL_INTENSITY) {
        PCS_TRY(pcs_survey_find_intensity(survey));
        found = false;
    }
    return found ? PCSEM_OK : write_hidden(survey, file, "datum", "", &survey->datum, sizeof kept);
}

/* All zeros if there is none. */
static pcs_receipt read_receipt(const pcs_survey *survey, const pcs_survey_file *file) {
    pcs_receipt receipt;
    bool found =
        read_hidden(survey, file, pcs_file_name(file->output), ".done", &receipt, sizeof receipt);
    return found ? receipt : (pcs_receipt){0};
}

/* An input that we have replaced still counts as the file that it was. */
static uint64_t identity(const pcs_survey *survey, const pcs_survey_file *file) {
    uint64_t now = pcs_fingerprint(survey->context, file->input);
    if (!survey->labeller.write.replace_input) {
        return now;
    }
    pcs_receipt receipt = read_receipt(survey, file);
    return receipt.output == now ? receipt.input : now;
}

bool pcs_receipt_check(const pcs_survey *survey, const pcs_survey_file *file,
                       pcs_receipt *receipt) {
    *receipt = (pcs_receipt){.input = identity(survey, file)};
    receipt->sources = mix(survey->settings, receipt->input);
    for (size_t i = 0; i < survey->file_count; i++) {
        if (pcs_survey_adjoin(survey, file, &survey->files[i])) {
            receipt->sources = mix(receipt->sources, identity(survey, &survey->files[i]));
        }
    }
    pcs_receipt old = read_receipt(survey, file);
    bool current = old.sources == receipt->sources &&
                   old.output == pcs_fingerprint(survey->context, file->output);
    if (current) {
        *receipt = old;
    }
    return current;
}

pcsem_status pcs_receipt_write(const pcs_survey *survey, const pcs_survey_file *file,
                               pcs_receipt *receipt) {
    receipt->output = pcs_fingerprint(survey->context, file->output);
    return write_hidden(survey, file, pcs_file_name(file->output), ".done", receipt,
                        sizeof *receipt);
}
