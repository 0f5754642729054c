/* Writing new class codes into a scene, around those that the user wants kept. */
#include "base/threads.h"
#include "scene/classes.h"
#include "scene/scene.h"

#include <string.h>

typedef struct relabel_job {
    const pcsem_scene *scene;
    const int32_t *codes;
    pcsem_relabel_options options;
    pcs_field source;   /* The codes that decide what is kept. */
    pcs_field previous; /* What the written field held. */
    pcs_field target;
    int32_t unlabelled;
    atomic_int highest;
    atomic_bool zero_is_a_class;
    atomic_size_t changed;
} relabel_job;

PCS_VECTORISED static int32_t highest_code(const int32_t *codes, size_t count, bool *has_zero) {
    int32_t highest = 0;
    int32_t zeros = 0;
    for (size_t i = 0; i < count; i++) {
        highest = PCS_MAX(highest, codes[i]);
        zeros |= codes[i] == 0;
    }
    *has_zero = zeros != 0;
    return highest;
}

static void note_codes(relabel_job *job, const int32_t *codes, size_t count) {
    bool has_zero = false;
    int highest = highest_code(codes, count, &has_zero);
    int seen = atomic_load(&job->highest);
    while (highest > seen && !atomic_compare_exchange_weak(&job->highest, &seen, highest)) {
    }
    if (has_zero) {
        atomic_store(&job->zero_is_a_class, true);
    }
}

static pcsem_status survey_chunk(void *argument, pcs_span span) {
    relabel_job *job = argument;
    note_codes(job, job->codes + span.begin, span.end - span.begin);
    return PCSEM_OK;
}

/* With a table, the outcome is the same for every part of a file that is labelled in parts. */
static pcsem_status survey_codes(relabel_job *job) {
    const pcsem_classes *classes = job->options.classes;
    for (size_t i = 0; classes && i < classes->count; i++) {
        note_codes(job, classes->entries[i].codes, 1);
    }
    if (classes && pcsem_classes_index(classes, 0) != PCSEM_UNLABELLED) {
        atomic_store(&job->zero_is_a_class, true);
    }
    return pcs_parallel(job->scene->context, job->scene->count, PCS_POINT_CHUNK, survey_chunk, job);
}

static int32_t unlabelled_code(const relabel_job *job, const pcs_field *target) {
    if (!atomic_load(&job->zero_is_a_class)) {
        return 0;
    }
    if (pcs_field_holds(target, PCSEM_UNLABELLED)) {
        return PCSEM_UNLABELLED;
    }
    const pcsem_classes *classes = job->options.classes;
    int32_t code = 1;
    while (classes ? pcsem_classes_index(classes, code) != PCSEM_UNLABELLED
                   : pcs_code_among(code, job->codes, job->scene->count)) {
        code++;
    }
    return code;
}

static bool keeps_any(const relabel_job *job) {
    return job->scene->las_classes || job->options.keep_count + job->options.only_count > 0;
}

/* The field stays where it is if it is wide enough. */
static pcsem_status choose_target(relabel_job *job, pcsem_scene *scene, const char *name) {
    double highest = atomic_load(&job->highest);
    if (keeps_any(job) && job->source.type && job->source.name != job->previous.name) {
        highest = PCS_MAX(highest, job->source.type == PCSEM_UINT8 ? UINT8_MAX : INT32_MAX);
    }
    const pcs_field *old = &job->previous;
    bool exact = old->scale == 0 && (old->type != PCSEM_FLOAT32 || highest <= 0x1p24);
    if (old->type && exact && pcs_field_holds(old, highest) &&
        pcs_field_holds(old, unlabelled_code(job, old))) {
        job->target = *old;
    } else {
        bool narrow = old->bits || (!old->type && !atomic_load(&job->zero_is_a_class));
        pcsem_type type = narrow && highest <= UINT8_MAX ? PCSEM_UINT8 : PCSEM_INT32;
        PCS_TRY(pcs_scene_column(scene, name, type, &job->target));
        scene->fields[pcs_scene_find(scene, name) - scene->fields].type_is_free = true;
    }
    job->unlabelled = unlabelled_code(job, &job->target);
    return PCSEM_OK;
}

static void restore_kept(const relabel_job *job, size_t first, size_t count, int32_t *codes) {
    const pcsem_relabel_options *options = &job->options;
    int32_t old[PCS_BATCH];
    uint8_t kept[PCS_BATCH];
    pcs_field_codes(&job->source, first, count, old);
    pcs_scene_noise(job->scene, first, count, kept);
    for (size_t i = 0; options->keep_count + options->only_count > 0 && i < count; i++) {
        int32_t code = PCS_MAX(old[i], 0);
        kept[i] |=
            pcs_code_among(code, options->keep, options->keep_count) ||
            (options->only_count > 0 && !pcs_code_among(code, options->only, options->only_count));
    }
    for (size_t i = 0; i < count; i++) {
        codes[i] = kept[i] ? old[i] : codes[i];
    }
}

static void paint(const relabel_job *job, size_t first, size_t count, const int32_t *codes) {
    int32_t indices[PCS_BATCH];
    pcs_classes_indices(job->options.classes, codes, count, indices);
    double factor = (double)pcs_scene_colour_range(job->scene) / UINT8_MAX;
    for (size_t channel = 0; channel < 3; channel++) {
        double values[PCS_BATCH];
        for (size_t i = 0; i < count; i++) {
            uint32_t colour = pcsem_classes_colour(job->options.classes, (size_t)indices[i]);
            values[i] = (colour >> (16 - 8 * channel) & UINT8_MAX) * factor;
        }
        pcs_field_store(&job->scene->roles[PCS_RED + channel], first, count, values);
    }
}

PCS_VECTORISED static size_t settle_codes(int32_t *restrict codes, const int32_t *restrict old,
                                          int32_t unlabelled, size_t count) {
    uint32_t changed = 0;
    for (size_t i = 0; i < count; i++) {
        changed += (old[i] > 0) & (old[i] != codes[i]);
        codes[i] = codes[i] < 0 ? unlabelled : codes[i];
    }
    return changed;
}

static pcsem_status relabel_chunk(void *argument, pcs_span span) {
    relabel_job *job = argument;
    size_t changed = 0;
    for (size_t first = span.begin; first < span.end; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        int32_t codes[PCS_BATCH];
        int32_t old[PCS_BATCH];
        memcpy(codes, job->codes + first, count * sizeof *codes);
        if (keeps_any(job)) {
            restore_kept(job, first, count, codes);
        }
        if (job->options.colour) {
            paint(job, first, count, codes);
        }
        pcs_field_codes(&job->previous, first, count, old);
        changed += settle_codes(codes, old, job->unlabelled, count);
        pcs_field batch = {.type = PCSEM_INT32, .data = (uint8_t *)codes, .stride = sizeof *codes};
        pcs_field target = job->target;
        target.data += first * target.stride;
        pcs_field_copy(&target, &batch, 0, count);
    }
    atomic_fetch_add(&job->changed, changed);
    return PCSEM_OK;
}

static pcsem_status prepare_colour(pcsem_scene *scene) {
    bool absent = !pcs_scene_has(scene, PCS_RED);
    for (size_t channel = 0; absent && channel < 3; channel++) {
        pcs_field added;
        PCS_TRY(pcs_scene_column(scene, pcs_role_name(channel), PCSEM_UINT8, &added));
    }
    pcs_scene_resolve(scene);
    pcsem_type type = scene->roles[PCS_RED].type;
    int range = type == PCSEM_UINT16 ? UINT16_MAX : UINT8_MAX;
    atomic_store(&scene->memo->colour_range,
                 pcs_type_is_float(type) ? pcs_scene_colour_range(scene) : range);
    return PCSEM_OK;
}

static pcsem_status check_options(const relabel_job *job, const char *name) {
    const pcsem_scene *scene = job->scene;
    const pcsem_relabel_options *options = &job->options;
    if ((!job->codes && scene->count > 0) || (!options->keep && options->keep_count > 0) ||
        (!options->only && options->only_count > 0) || (options->colour && !options->classes)) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT,
                        "setting labels lacks an array of codes, or the table for colours");
    }
    size_t role = pcs_role_of(name);
    if (!*name || job->previous.words || (role != PCS_ROLE_LABEL && role < PCS_ROLE_COUNT)) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT,
                        "%s: the field \"%s\" has another use: name another to hold the classes",
                        scene->name, name);
    }
    if (options->only_count > 0 || (options->keep_count > 0 && job->source.type)) {
        return pcs_scene_require_labels(scene);
    }
    return options->field ? PCSEM_OK : pcs_scene_require_no_rival(scene);
}

pcsem_status pcsem_scene_set_labels(pcsem_scene *scene, const int32_t *codes,
                                    const pcsem_relabel_options *options, size_t *changed) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    relabel_job job = {.scene = scene, .codes = codes, .source = scene->roles[PCS_ROLE_LABEL]};
    PCS_TRY(PCS_COPY_SIZED(scene->context, &job.options, options));
    const char *name = job.source.type ? job.source.name : "label";
    name = job.options.field ? job.options.field : name;
    const pcs_field *previous = pcs_scene_find(scene, name);
    job.previous = previous ? *previous : (pcs_field){0};
    PCS_TRY(check_options(&job, name));
    PCS_TRY(survey_codes(&job));
    if (job.options.colour) {
        PCS_TRY(prepare_colour(scene));
    }
    PCS_TRY(choose_target(&job, scene, name));
    pcsem_status status =
        pcs_parallel(scene->context, scene->count, PCS_POINT_CHUNK, relabel_chunk, &job);
    scene->label_name = job.target.name;
    pcs_scene_resolve(scene);
    if (changed) {
        *changed = atomic_load(&job.changed);
    }
    return status;
}
