#include "scene/classes.h"

#include "scene/field.h"

#include <string.h>

enum {
    GREY = 0x808080,
    WHITE = 0xffffff,
    MOST_CODES_OF_A_CLASS = 4096
};

static pcsem_status new_table(pcsem_context *context, pcs_arena *arena, pcsem_classes **out) {
    PCS_NEW_ZEROED(context, arena, *out, 1);
    return PCSEM_OK;
}

pcsem_status pcsem_classes_create(pcsem_classes **out, pcsem_context *context) {
    if (!out || !context) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "a table needs an address and a context");
    }
    pcs_arena arena = pcs_arena_new(context);
    PCS_TRY(new_table(context, &arena, out));
    (*out)->context = context;
    (*out)->arena = arena;
    return PCSEM_OK;
}

void pcsem_classes_free(pcsem_classes *classes) {
    if (classes) {
        pcs_arena_release(&classes->arena);
    }
}

pcsem_status pcs_classes_keep_if(pcsem_status status, pcsem_classes **classes) {
    if (status != PCSEM_OK) {
        pcsem_classes_free(*classes);
        *classes = NULL;
    }
    return status;
}

/* Apart from each other and from the well-known colours; later rounds are darker. */
static uint32_t palette_colour(size_t index) {
    static const uint32_t PALETTE[] = {0x3b9de8, 0xf09a2b, 0x9468c9, 0xe3d233, 0xea7fc3,
                                       0x2cc4c0, 0x96603f, 0x25408f, 0x9c1f5f, 0xffbf99,
                                       0x7d7d1e, 0x8fe8c8, 0x5b2d82, 0x1d6b6a, 0xd9b8ff,
                                       0xff5c7a, 0x00d060, 0x402810, 0x6070ff, 0xf5f080};
    uint32_t base = PALETTE[index % PCS_COUNT(PALETTE)];
    uint32_t sixteenths = 16 - (uint32_t)(index / PCS_COUNT(PALETTE) * 5 % 13);
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        colour |= (base >> shift & UINT8_MAX) * sixteenths / 16 << shift;
    }
    return colour;
}

static bool is_taken(const pcsem_classes *classes, uint32_t colour) {
    bool taken = false;
    for (size_t i = 0; i < classes->count; i++) {
        taken |= classes->entries[i].colour == colour;
    }
    return taken;
}

/* Well-known classes look as people expect, unless an earlier class has that colour. */
static uint32_t default_colour(const pcsem_classes *classes, const char *name) {
    static const struct {
        const char *spellings;
        uint32_t colour;
    } KNOWN[] = {{"vegetation highvegetation tree trees foliage plant", 0x2e8b3d},
                 {"mediumvegetation shrub bush", 0x66b84a},
                 {"lowvegetation grass", 0xb5d96e},
                 {"ground terrain floor", 0xc9a66b},
                 {"road roadsurface street", 0x55565c},
                 {"sidewalk pavement", 0xc2b8d1},
                 {"building buildings facade roof", 0xcf4436},
                 {"water", 0x2f6fd0},
                 {"wall", 0xaebfd1},
                 {"ceiling", 0xe8e4d4},
                 {"other unclassified", 0xa8a8a8}};
    for (size_t i = 0; i < PCS_COUNT(KNOWN); i++) {
        if (pcs_name_among(name, KNOWN[i].spellings) && !is_taken(classes, KNOWN[i].colour)) {
            return KNOWN[i].colour;
        }
    }
    size_t index = 0;
    while (index < classes->count && is_taken(classes, palette_colour(index))) {
        index++;
    }
    return palette_colour(index);
}

static pcsem_status check_class(pcsem_context *context, const pcsem_classes *classes,
                                const char *name, const int32_t *codes, size_t code_count) {
    if (!name || !*name || !codes || code_count == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "a class needs a name and a code");
    }
    if (classes->count == PCSEM_MAX_CLASSES || code_count > MOST_CODES_OF_A_CLASS) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT, "the limit is %d classes, of %d codes each",
                        PCSEM_MAX_CLASSES, MOST_CODES_OF_A_CLASS);
    }
    if (pcsem_classes_named(classes, name) != PCSEM_UNLABELLED) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "two classes are called \"%s\": give one class all their codes", name);
    }
    for (size_t i = 0; i < code_count; i++) {
        if (codes[i] < 0 || pcsem_classes_index(classes, codes[i]) != PCSEM_UNLABELLED) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "code %d of \"%s\" is %s", codes[i],
                            name, codes[i] < 0 ? "negative" : "already in another class");
        }
    }
    return PCSEM_OK;
}

static pcsem_status keep_text(pcsem_context *context, pcs_arena *arena, const char *text,
                              const char **out) {
    const char *copy = pcs_copy_text(arena, text, strlen(text));
    PCS_ALLOCATED(context, copy);
    *out = copy;
    return PCSEM_OK;
}

/* `codes` must last as long as the table. */
static pcsem_status append(pcsem_context *context, pcs_arena *arena, pcsem_classes *classes,
                           const char *name, const int32_t *codes, size_t code_count) {
    pcs_class *added = &classes->entries[classes->count];
    *added = (pcs_class){
        .codes = codes, .code_count = code_count, .colour = default_colour(classes, name)};
    PCS_TRY(keep_text(context, arena, name, &added->name));
    classes->count++;
    for (size_t i = 0; i < code_count; i++) {
        if (codes[i] < PCS_DIRECT_CODES) {
            classes->direct[codes[i]] = (uint8_t)classes->count;
        }
    }
    return PCSEM_OK;
}

pcsem_status pcsem_classes_add(pcsem_classes *classes, const char *name, const int32_t *codes,
                               size_t code_count) {
    if (!classes || !classes->context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    PCS_TRY(check_class(classes->context, classes, name, codes, code_count));
    int32_t *kept = NULL;
    PCS_NEW_COPY(classes->context, &classes->arena, kept, codes, code_count);
    return append(classes->context, &classes->arena, classes, name, kept, code_count);
}

static pcsem_status check_change(const pcsem_classes *classes, size_t index, bool valid) {
    if (!classes || !classes->context || index >= classes->count || !valid) {
        return PCS_FAIL(classes ? classes->context : NULL, PCSEM_ERROR_ARGUMENT,
                        "there is no class %zu, or the value for it is empty or out of range",
                        index);
    }
    return PCSEM_OK;
}

pcsem_status pcsem_classes_set_object(pcsem_classes *classes, size_t index, const char *object) {
    PCS_TRY(check_change(classes, index, object && *object));
    return keep_text(classes->context, &classes->arena, object, &classes->entries[index].object);
}

pcsem_status pcsem_classes_add_attribute(pcsem_classes *classes, size_t index,
                                         const char *attribute) {
    PCS_TRY(check_change(classes, index, attribute && *attribute));
    size_t bit = 0;
    while (bit < classes->attribute_count && !pcs_same_text(classes->attributes[bit], attribute)) {
        bit++;
    }
    if (bit == PCSEM_MAX_ATTRIBUTES) {
        return PCS_FAIL(classes->context, PCSEM_ERROR_LIMIT, "the limit is %d attributes",
                        PCSEM_MAX_ATTRIBUTES);
    }
    if (bit == classes->attribute_count) {
        PCS_TRY(keep_text(classes->context, &classes->arena, attribute, &classes->attributes[bit]));
        classes->attribute_count++;
    }
    classes->entries[index].attributes |= 1U << bit;
    return PCSEM_OK;
}

pcsem_status pcsem_classes_set_colour(pcsem_classes *classes, size_t index, uint32_t colour) {
    PCS_TRY(check_change(classes, index, colour <= WHITE));
    classes->entries[index].colour = colour;
    return PCSEM_OK;
}

size_t pcsem_classes_count(const pcsem_classes *classes) {
    return classes ? classes->count : 0;
}

static const pcs_class *class_at(const pcsem_classes *classes, size_t index) {
    static const int32_t NO_CODE = PCSEM_UNLABELLED;
    static const pcs_class NO_CLASS = {.codes = &NO_CODE, .colour = GREY};
    return classes && index < classes->count ? &classes->entries[index] : &NO_CLASS;
}

const char *pcsem_classes_name(const pcsem_classes *classes, size_t index) {
    return class_at(classes, index)->name;
}

int32_t pcsem_classes_code(const pcsem_classes *classes, size_t index) {
    return class_at(classes, index)->codes[0];
}

const char *pcsem_classes_object(const pcsem_classes *classes, size_t index) {
    return class_at(classes, index)->object;
}

uint32_t pcsem_classes_attributes(const pcsem_classes *classes, size_t index) {
    return class_at(classes, index)->attributes;
}

uint32_t pcsem_classes_colour(const pcsem_classes *classes, size_t index) {
    return class_at(classes, index)->colour;
}

const char *pcsem_classes_attribute_name(const pcsem_classes *classes, size_t attribute) {
    return classes && attribute < classes->attribute_count ? classes->attributes[attribute] : NULL;
}

int32_t pcsem_classes_index(const pcsem_classes *classes, int32_t code) {
    if (!classes || code < 0) {
        return PCSEM_UNLABELLED;
    }
    if (code < PCS_DIRECT_CODES) {
        return classes->direct[code] - 1;
    }
    for (size_t i = 0; i < classes->count; i++) {
        if (pcs_code_among(code, classes->entries[i].codes, classes->entries[i].code_count)) {
            return (int32_t)i;
        }
    }
    return PCSEM_UNLABELLED;
}

void pcs_classes_indices(const pcsem_classes *classes, const int32_t *codes, size_t count,
                         int32_t *indices) {
    for (size_t i = 0; i < count; i++) {
        bool direct = (uint32_t)codes[i] < PCS_DIRECT_CODES;
        indices[i] =
            direct ? classes->direct[codes[i]] - 1 : pcsem_classes_index(classes, codes[i]);
    }
}

int32_t pcsem_classes_named(const pcsem_classes *classes, const char *name) {
    for (size_t i = 0; classes && name && i < classes->count; i++) {
        if (pcs_same_text(classes->entries[i].name, name)) {
            return (int32_t)i;
        }
    }
    return PCSEM_UNLABELLED;
}

size_t pcs_classes_object_number(const pcsem_classes *classes, size_t index) {
    const char *object = classes->entries[index].object;
    for (size_t i = 0; object && i < index; i++) {
        if (classes->entries[i].object && pcs_same_text(classes->entries[i].object, object)) {
            return i;
        }
    }
    return index;
}

void pcs_classes_put(pcs_buffer *out, const pcsem_classes *classes) {
    pcs_put_u32(out, (uint32_t)classes->count);
    pcs_put_u32(out, (uint32_t)classes->attribute_count);
    for (size_t i = 0; i < classes->attribute_count; i++) {
        pcs_put_text(out, classes->attributes[i]);
    }
    for (size_t i = 0; i < classes->count; i++) {
        const pcs_class *entry = &classes->entries[i];
        pcs_put_text(out, entry->name);
        pcs_put_text(out, entry->object ? entry->object : "");
        pcs_put_u32(out, entry->colour);
        pcs_put_u32(out, entry->attributes);
        pcs_put_u32(out, (uint32_t)entry->code_count);
        pcs_buffer_append(out, entry->codes, entry->code_count * sizeof *entry->codes);
    }
}

static pcsem_status get_class(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                              pcsem_classes *classes) {
    const char *name = pcs_get_text(in);
    const char *object = pcs_get_text(in);
    uint32_t colour = pcs_get_u32(in);
    uint64_t attributes = pcs_get_u32(in);
    size_t code_count = pcs_get_u32(in);
    int32_t *codes = NULL;
    const void *stored = pcs_get_bytes(in, code_count, sizeof *codes);
    PCS_TRY(pcs_cursor_check(context, in,
                             colour <= WHITE && attributes >> classes->attribute_count == 0));
    PCS_NEW_COPY(context, arena, codes, stored, code_count);
    PCS_TRY(pcs_cursor_check(context, in,
                             check_class(NULL, classes, name, codes, code_count) == PCSEM_OK));
    pcs_class *entry = &classes->entries[classes->count];
    PCS_TRY(append(context, arena, classes, name, codes, code_count));
    entry->colour = colour;
    entry->attributes = (uint32_t)attributes;
    return *object ? keep_text(context, arena, object, &entry->object) : PCSEM_OK;
}

pcsem_status pcs_classes_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                             const pcsem_classes **out) {
    pcsem_classes *classes = NULL;
    PCS_TRY(new_table(context, arena, &classes));
    size_t count = pcs_get_u32(in);
    classes->attribute_count = pcs_get_u32(in);
    PCS_TRY(pcs_cursor_check(context, in, classes->attribute_count <= PCSEM_MAX_ATTRIBUTES));
    for (size_t i = 0; i < classes->attribute_count; i++) {
        PCS_TRY(keep_text(context, arena, pcs_get_text(in), &classes->attributes[i]));
    }
    for (size_t i = 0; i < count; i++) {
        PCS_TRY(get_class(context, in, arena, classes));
    }
    *out = classes;
    return pcs_cursor_check(context, in, true);
}

pcsem_status pcs_classes_copy(pcsem_context *context, const pcsem_classes *classes,
                              pcs_arena *arena, const pcsem_classes **out) {
    pcs_buffer bytes = pcs_buffer_new(context);
    pcs_classes_put(&bytes, classes);
    pcs_cursor in = {bytes.data, bytes.size, false};
    pcsem_status status = bytes.failed ? (pcsem_status)PCS_OUT_OF_MEMORY(context)
                                       : pcs_classes_get(context, &in, arena, out);
    pcs_buffer_release(&bytes);
    return status;
}
