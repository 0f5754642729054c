/* The model file: a signature, a format version, tagged sections, and a CRC-32 of all that. A tag
 * that starts with a small letter may be skipped by a reader that does not know it. */
#include "model/model.h"

#include "io/input.h"
#include "io/output.h"
#include "scene/classes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    FORMAT_VERSION = 1,
    SIGNATURE_SIZE = 8,
    TAG_SIZE = 4,
    LARGEST_FILE = 1 << 30
};

static const char signature[SIGNATURE_SIZE + 1] = "\x89PCSEM\r\n";

static void put_classes(pcs_buffer *out, const pcsem_model *model) {
    pcs_classes_put(out, model->classes);
    pcs_buffer_append(out, model->class_points, model->classes->count * sizeof(uint64_t));
}

static pcsem_status get_classes(pcsem_context *context, pcs_cursor *in, pcsem_model *model) {
    PCS_TRY(pcs_classes_get(context, in, &model->arena, &model->classes));
    const void *points = pcs_get_bytes(in, model->classes->count, sizeof(uint64_t));
    PCS_TRY(pcs_cursor_check(context, in, true));
    PCS_NEW_COPY(context, &model->arena, model->class_points, points, model->classes->count);
    return PCSEM_OK;
}

static void put_recipe(pcs_buffer *out, const pcsem_model *model) {
    const pcs_recipe *recipe = &model->recipe;
    if (!recipe->segmenter) {
        return;
    }
    pcs_put_text(out, model->info.preset);
    pcs_put_text(out, recipe->segmenter);
    pcs_put_text(out, recipe->node_features);
    pcs_put_text(out, recipe->edge_features);
    pcs_put_u32(out, recipe->edge_rule);
    pcs_put_u32(out, recipe->channels);
    pcs_put_f64(out, recipe->voxel);
    pcs_put_f64(out, recipe->context_range);
    pcs_put_f64(out, recipe->intensity);
    pcs_put_u32(out, (uint32_t)model->stamp_count);
    pcs_buffer_append(out, model->stamps, model->stamp_count * sizeof(pcs_stamp));
}

static pcsem_status get_recipe(pcsem_context *context, pcs_cursor *in, pcsem_model *model) {
    pcs_recipe *recipe = &model->recipe;
    if (in->left == 0) {
        return PCSEM_OK;
    }
    PCS_TRY(pcs_model_copy_text(context, model, pcs_get_text(in), &model->info.preset));
    PCS_TRY(pcs_model_copy_text(context, model, pcs_get_text(in), &recipe->segmenter));
    PCS_TRY(pcs_model_copy_text(context, model, pcs_get_text(in), &recipe->node_features));
    PCS_TRY(pcs_model_copy_text(context, model, pcs_get_text(in), &recipe->edge_features));
    recipe->edge_rule = (pcsem_edge_rule)pcs_get_u32(in);
    recipe->channels = pcs_get_u32(in);
    recipe->voxel = pcs_get_f64(in);
    recipe->context_range = pcs_get_f64(in);
    recipe->intensity = pcs_get_f64(in);
    model->stamp_count = pcs_get_u32(in);
    const void *stamps = pcs_get_bytes(in, model->stamp_count, sizeof(pcs_stamp));
    PCS_TRY(pcs_cursor_check(context, in,
                             recipe->channels < 2 * PCSEM_CHANNEL_VIEW && recipe->intensity >= 0));
    PCS_NEW_COPY(context, &model->arena, model->stamps, stamps, model->stamp_count);
    return PCSEM_OK;
}

static void put_network(pcs_buffer *out, const pcsem_model *model) {
    pcs_network_put(out, model->network);
}

static pcsem_status get_network(pcsem_context *context, pcs_cursor *in, pcsem_model *model) {
    return pcs_network_get(context, in, &model->arena, &model->network);
}

static void put_notes(pcs_buffer *out, const pcsem_model *model) {
    pcs_put_text(out, model->info.notes);
}

static pcsem_status get_notes(pcsem_context *context, pcs_cursor *in, pcsem_model *model) {
    return pcs_model_copy_text(context, model, pcs_get_text(in), &model->info.notes);
}

static const struct {
    char tag[TAG_SIZE + 1];
    void (*put)(pcs_buffer *out, const pcsem_model *model);
    pcsem_status (*get)(pcsem_context *context, pcs_cursor *in, pcsem_model *model);
} sections[] = {{"CLAS", put_classes, get_classes},
                {"RCPE", put_recipe, get_recipe},
                {"NETW", put_network, get_network},
                {"NOTE", put_notes, get_notes}};

static uint32_t checksum(const uint8_t *bytes, size_t size) {
    return (uint32_t)crc32_z(0, bytes, size);
}

void pcs_model_put(pcs_buffer *out, const pcsem_model *model) {
    size_t start = out->size;
    pcs_buffer_append(out, signature, SIGNATURE_SIZE);
    pcs_put_u32(out, FORMAT_VERSION);
    for (size_t i = 0; i < PCS_COUNT(sections); i++) {
        pcs_buffer_append(out, sections[i].tag, TAG_SIZE);
        pcs_put_u32(out, 0);
        size_t body = out->size;
        sections[i].put(out, model);
        if (out->failed) {
            return;
        }
        uint32_t size = (uint32_t)(out->size - body);
        memcpy(out->data + body - sizeof size, &size, sizeof size);
    }
    pcs_put_u32(out, checksum(out->data + start, out->size - start));
}

pcsem_status pcsem_model_save(const pcsem_model *model, pcsem_context *context, const char *path) {
    if (model->airborne) {
        return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                        "the built-in model is part of the library, and cannot be saved");
    }
    pcs_buffer bytes = pcs_buffer_new(context);
    pcs_model_put(&bytes, model);
    pcsem_status status = PCSEM_OK;
    if (bytes.failed) {
        status = PCS_OUT_OF_MEMORY(context);
    } else if (bytes.size > LARGEST_FILE) {
        status = PCS_FAIL(context, PCSEM_ERROR_LIMIT, "%s: a model cannot pass 1 GiB", path);
    } else {
        status = pcs_write_file(context, path, bytes.data, bytes.size);
    }
    pcs_buffer_release(&bytes);
    return status;
}

/* Leaves `in` on the sections. */
static pcsem_status open_envelope(pcsem_context *context, pcs_cursor *in) {
    pcs_cursor whole = *in;
    const void *start = pcs_get_bytes(in, 1, SIGNATURE_SIZE);
    if (!start || memcmp(start, signature, SIGNATURE_SIZE) != 0) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT, "not a pcsem model");
    }
    uint32_t version = pcs_get_u32(in);
    const uint8_t *covered = pcs_get_bytes(&whole, whole.left - sizeof(uint32_t), 1);
    if (in->left < sizeof(uint32_t) ||
        checksum(covered, (size_t)(whole.data - covered)) != pcs_get_u32(&whole)) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "the model is damaged or truncated: its checksum is wrong");
    }
    if (version != FORMAT_VERSION) {
        return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                        "the model has format %u, and needs a later pcsem than %s", version,
                        PCS_VERSION);
    }
    in->left -= sizeof(uint32_t);
    return PCSEM_OK;
}

static pcsem_status get_sections(pcsem_context *context, pcs_cursor *in, pcsem_model *model) {
    size_t next = 0;
    while (in->left > 0) {
        const char *tag = pcs_get_bytes(in, 1, TAG_SIZE);
        pcs_cursor body = {.left = pcs_get_u32(in)};
        body.data = pcs_get_bytes(in, body.left, 1);
        PCS_TRY(pcs_cursor_check(context, in, true));
        if (next < PCS_COUNT(sections) && memcmp(tag, sections[next].tag, TAG_SIZE) == 0) {
            PCS_TRY(sections[next++].get(context, &body, model));
            PCS_TRY(pcs_cursor_check(context, &body, body.left == 0));
        } else if (tag[0] < 'a' || tag[0] > 'z') {
            return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                            "the model has a section that needs a later pcsem than %s",
                            PCS_VERSION);
        }
    }
    PCS_TRY(pcs_cursor_check(context, in, next == PCS_COUNT(sections)));
    const pcs_network_info *network = pcs_network_describe(model->network);
    return pcs_cursor_check(context, in,
                            network->class_count == model->classes->count &&
                                network->attribute_count == model->classes->attribute_count);
}

static pcsem_status get_model(pcsem_context *context, pcs_cursor *in, pcsem_model *model) {
    PCS_TRY(open_envelope(context, in));
    PCS_TRY(get_sections(context, in, model));
    pcs_model_summarise(model);
    if (!model->recipe.segmenter) {
        return PCSEM_OK;
    }
    pcs_arena scratch = pcs_arena_new(context);
    pcs_plan *plan = NULL;
    pcsem_status status = pcs_model_plan(context, &scratch, model, &plan);
    model->info.reach = status == PCSEM_OK ? plan->reach : 0;
    pcs_arena_release(&scratch);
    return status;
}

pcsem_status pcsem_model_load_memory(pcsem_model **out, pcsem_context *context, const void *bytes,
                                     size_t size) {
    pcs_cursor in = {bytes, size, false};
    PCS_TRY(pcs_model_empty(context, out));
    return pcs_model_keep_if(get_model(context, &in, *out), out);
}

pcsem_status pcsem_model_load(pcsem_model **out, pcsem_context *context, const char *path) {
    *out = NULL;
    pcs_arena scratch = pcs_arena_new(context);
    char *bytes = NULL;
    size_t size = 0;
    pcsem_status status = pcs_read_file(context, path, LARGEST_FILE, &scratch, &bytes, &size);
    if (status == PCSEM_OK) {
        status = pcs_blame(context, pcsem_model_load_memory(out, context, bytes, size), path);
    }
    pcs_arena_release(&scratch);
    return status;
}

int pcsem_is_model_file(const char *path) {
    struct stat info;
    char start[SIGNATURE_SIZE];
    int file =
        stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) {
        return 0;
    }
    bool whole = read(file, start, sizeof start) == sizeof start;
    close(file);
    return whole && memcmp(start, signature, sizeof start) == 0;
}
