/* Reading the class codes that a scene has. */
#include "scene/classes.h"
#include "scene/scene.h"

#include <math.h>
#include <string.h>

enum {
    LAS_UNCLASSIFIED = 1,
    LAS_LOW_NOISE = 7,
    LAS_HIGH_NOISE = 18
};

static const double NEARLY_ALL = 0.95;

PCS_VECTORISED static void codes_from_values(const double *restrict values, size_t count,
                                             int32_t *restrict out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (int32_t)(values[i] >= 0 && values[i] <= INT32_MAX ? values[i] : PCSEM_UNLABELLED);
    }
}

static void codes_from_bytes(const pcs_field *field, const uint8_t *restrict bytes, size_t count,
                             int32_t *restrict out) {
    size_t stride = field->stride;
    int shift = field->shift;
    int mask = field->bits ? (int)pcs_bit_mask(field) : UINT8_MAX;
    for (size_t i = 0; i < count; i++) {
        out[i] = bytes[i * stride] >> shift & mask;
    }
}

void pcs_field_codes(const pcs_field *field, size_t first, size_t count, int32_t *out) {
    for (size_t i = 0; !field->type && i < count; i++) {
        out[i] = PCSEM_UNLABELLED;
    }
    if (pcs_field_type(field) == PCSEM_UINT8 && count > 0) {
        codes_from_bytes(field, field->data + first * field->stride, count, out);
        return;
    }
    for (size_t done = 0; field->type && done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        double values[PCS_BATCH];
        pcs_field_load(field, first + done, size, values);
        codes_from_values(values, size, out + done);
    }
}

void pcs_scene_codes(const pcsem_scene *scene, size_t first, size_t count, int32_t *out) {
    pcs_field_codes(&scene->roles[PCS_ROLE_LABEL], first, count, out);
}

PCS_VECTORISED static void flag_las_noise(const int32_t *restrict codes,
                                          const int32_t *restrict withheld, size_t count,
                                          uint8_t *restrict out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (codes[i] == LAS_LOW_NOISE) | (codes[i] == LAS_HIGH_NOISE) | (withheld[i] > 0);
    }
}

void pcs_scene_noise(const pcsem_scene *scene, size_t first, size_t count, uint8_t *out) {
    memset(out, 0, count);
    for (size_t done = 0; scene->las_classes && done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        int32_t codes[PCS_BATCH];
        int32_t withheld[PCS_BATCH];
        pcs_field_codes(&scene->roles[PCS_ROLE_LAS_CLASS], first + done, size, codes);
        pcs_field_codes(&scene->roles[PCS_ROLE_WITHHELD], first + done, size, withheld);
        flag_las_noise(codes, withheld, size, out + done);
    }
}

static pcsem_status require_agreement(const pcsem_scene *scene, const pcs_field *rival) {
    for (size_t first = 0; first < scene->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, scene->count - first);
        int32_t ours[PCS_BATCH];
        int32_t theirs[PCS_BATCH];
        pcs_scene_codes(scene, first, count, ours);
        pcs_field_codes(rival, first, count, theirs);
        for (size_t i = 0; i < count; i++) {
            if (PCS_MAX(ours[i], 0) != PCS_MAX(theirs[i], 0)) {
                return PCS_FAIL(scene->context, PCSEM_ERROR_DATA,
                                "%s: the fields \"%s\" and \"%s\" disagree (%d and %d at one "
                                "point): name the one that holds the classes",
                                scene->name, scene->roles[PCS_ROLE_LABEL].name, rival->name,
                                ours[i], theirs[i]);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_scene_require_no_rival(const pcsem_scene *scene) {
    for (size_t i = 0; !scene->label_name && i < scene->field_count; i++) {
        const pcs_field *field = &scene->fields[i];
        if (!field->words && pcs_role_of(field->name) == PCS_ROLE_LABEL &&
            !pcs_scene_plays(scene, field, PCS_ROLE_LABEL)) {
            PCS_TRY(require_agreement(scene, field));
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_scene_require_codes(const pcsem_scene *scene) {
    const pcs_field *field = &scene->roles[PCS_ROLE_LABEL];
    if (!field->type) {
        return pcs_scene_lacks(scene, "it has no labels: no field of numbers is called label, "
                                      "classification or class, so name the field or the columns");
    }
    bool always_codes = pcs_type_size(pcs_field_type(field)) <= 2 || field->type == PCSEM_INT32;
    for (size_t first = 0; !always_codes && first < scene->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, scene->count - first);
        double values[PCS_BATCH];
        pcs_field_load(field, first, count, values);
        for (size_t i = 0; i < count; i++) {
            /* All ones is how an unsigned field says -1. */
            if (values[i] >= 0 && values[i] != UINT32_MAX &&
                (values[i] > INT32_MAX || values[i] != floor(values[i]))) {
                return PCS_FAIL(scene->context, PCSEM_ERROR_DATA,
                                "%s: field \"%s\" holds %.10g at point %zu, which is not a class "
                                "code: codes are whole numbers up to %d",
                                scene->name, field->name, values[i], first + i, INT32_MAX);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_scene_require_labels(const pcsem_scene *scene) {
    PCS_TRY(pcs_scene_require_codes(scene));
    return pcs_scene_require_no_rival(scene);
}

pcsem_status pcsem_scene_get_labels(const pcsem_scene *scene, int32_t *codes) {
    if (!scene || (!codes && scene->count > 0)) {
        return PCS_FAIL(scene ? scene->context : NULL, PCSEM_ERROR_ARGUMENT,
                        "there is no array for the labels");
    }
    PCS_TRY(pcs_scene_require_labels(scene));
    pcs_scene_codes(scene, 0, scene->count, codes);
    return PCSEM_OK;
}

typedef struct census {
    pcsem_context *context;
    const int32_t *ignored;
    size_t ignored_count;
    int32_t codes[PCSEM_MAX_CLASSES]; /* Ascending. */
    size_t code_count;
    size_t labelled;
    size_t unclassified;
    bool all_las;
} census;

static pcsem_status note_code(census *found, int32_t code) {
    size_t place = 0;
    while (place < found->code_count && found->codes[place] < code) {
        place++;
    }
    if (place < found->code_count && found->codes[place] == code) {
        return PCSEM_OK;
    }
    if (found->code_count == PCSEM_MAX_CLASSES) {
        return PCS_FAIL(found->context, PCSEM_ERROR_LIMIT,
                        "there are over %d class codes, which is the limit: if the field holds "
                        "classes, group them with a class table",
                        PCSEM_MAX_CLASSES);
    }
    memmove(found->codes + place + 1, found->codes + place,
            (found->code_count++ - place) * sizeof code);
    found->codes[place] = code;
    return PCSEM_OK;
}

static pcsem_status take_census(census *found, const pcsem_scene *scene) {
    PCS_TRY(pcs_scene_require_labels(scene));
    bool las = pcs_scene_plays(scene, &scene->roles[PCS_ROLE_LABEL], PCS_ROLE_LAS_CLASS);
    found->all_las &= las;
    int32_t previous = 0;
    for (size_t first = 0; first < scene->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, scene->count - first);
        int32_t codes[PCS_BATCH];
        uint8_t noise[PCS_BATCH];
        pcs_scene_codes(scene, first, count, codes);
        pcs_scene_noise(scene, first, count, noise);
        for (size_t i = 0; i < count; i++) {
            if (codes[i] <= 0 || noise[i] ||
                pcs_code_among(codes[i], found->ignored, found->ignored_count)) {
                continue;
            }
            found->labelled++;
            found->unclassified += las && codes[i] == LAS_UNCLASSIFIED;
            if (codes[i] != previous) {
                PCS_TRY(pcs_blame(found->context, note_code(found, codes[i]), scene->name));
                previous = codes[i];
            }
        }
    }
    return PCSEM_OK;
}

static pcsem_status add_found(pcsem_classes *classes, const census *found) {
    static const char *const LAS_NAMES[] = {[1] = "unclassified",    [2] = "ground",
                                            [3] = "low_vegetation",  [4] = "medium_vegetation",
                                            [5] = "high_vegetation", [6] = "building",
                                            [9] = "water",           [10] = "rail",
                                            [11] = "road_surface",   [13] = "wire_guard",
                                            [14] = "wire_conductor", [15] = "transmission_tower",
                                            [16] = "wire_connector", [17] = "bridge_deck"};
    for (size_t i = 0; i < found->code_count; i++) {
        size_t code = (size_t)found->codes[i];
        char number[sizeof "2147483647"];
        pcs_format(found->context, number, sizeof number, "%zu", code);
        bool named = found->all_las && code < PCS_COUNT(LAS_NAMES) && LAS_NAMES[code];
        PCS_TRY(pcsem_classes_add(classes, named ? LAS_NAMES[code] : number, &found->codes[i], 1));
    }
    return PCSEM_OK;
}

pcsem_status pcsem_classes_from_scenes(pcsem_classes **out, pcsem_context *context,
                                       const pcsem_scene *const *scenes, size_t scene_count,
                                       const int32_t *ignored, size_t ignored_count) {
    if (!out || !context || (!scenes && scene_count > 0) || (!ignored && ignored_count > 0)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "finding classes needs scenes");
    }
    *out = NULL;
    census found = {
        .context = context, .ignored = ignored, .ignored_count = ignored_count, .all_las = true};
    for (size_t i = 0; i < scene_count; i++) {
        if (!scenes[i]) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "scene %zu is NULL", i);
        }
        PCS_TRY(take_census(&found, scenes[i]));
    }
    if (found.labelled == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "there are no labels: every point's code is 0, unlabelled or ignored");
    }
    double share = (double)found.unclassified / (double)found.labelled;
    if (share >= NEARLY_ALL) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "%.1f%% of the points have code 1, which in LAS is \"unclassified\": "
                        "ignore code 1 if they are unlabelled, or list it in a class table if it "
                        "is a class",
                        100 * share);
    }
    PCS_TRY(pcsem_classes_create(out, context));
    return pcs_classes_keep_if(add_found(*out, &found), out);
}
