/* A field is a strided view of numbers, which may sit unaligned inside a file's records. */
#ifndef PCS_SCENE_FIELD_H
#define PCS_SCENE_FIELD_H

#include "base/context.h"

#include <pcsem/scene.h>

enum {
    /* Values converted at a time, on the stack. */
    PCS_BATCH = 512,
    /* Points in one task of a parallel loop that does little with each. */
    PCS_POINT_CHUNK = 1 << 15
};

typedef struct pcs_field {
    const char *name;
    pcsem_type type; /* 0 where a role has no field. */
    uint8_t *data;
    size_t stride;
    size_t width; /* Values a point, side by side. */
    /* If `bits` is not 0, the value is that many bits of a byte, from `shift` up. */
    uint8_t shift;
    uint8_t bits;
    /* If `scale` is not 0, the value is stored * scale + offset. */
    double scale;
    double offset;
    /* The field lies `place` bytes into each of the scene's records. */
    bool in_record;
    size_t place;
    bool type_is_free; /* We chose the type, so a writer may choose another. */
    /* If not NULL, the values locate words in this text, as io/rows.h says. */
    const char *words;
} pcs_field;

/* 0 if `type` is none of pcsem_type's values. */
size_t pcs_type_size(pcsem_type type);

static inline bool pcs_type_is_float(pcsem_type type) {
    return type == PCSEM_FLOAT32 || type == PCSEM_FLOAT64;
}

/* The type that holds the values once they are scaled. */
static inline pcsem_type pcs_field_type(const pcs_field *field) {
    return field->scale != 0 ? PCSEM_FLOAT64 : field->type;
}

static inline unsigned pcs_bit_mask(const pcs_field *field) {
    return (1U << field->bits) - 1;
}

/* Whether `value` can be stored without clamping and, unless the field is scaled or holds floats,
 * without rounding. */
bool pcs_field_holds(const pcs_field *field, double value);

/* What the first `count` points of a field hold. NaN is not whole, and is outside the bounds. */
typedef struct pcs_range {
    double low;
    double high;
    bool whole;
} pcs_range;

pcs_range pcs_field_range(const pcs_field *field, size_t count);
/* Whether the field holds every value in the range. */
bool pcs_field_spans(const pcs_field *field, pcs_range range);

/* A view of the field's value `index` alone. */
pcs_field pcs_field_element(const pcs_field *field, size_t index);

/* Converts the first value of each of `count` points. Storing rounds and clamps; NaN becomes 0. */
void pcs_field_load(const pcs_field *field, size_t first, size_t count, double *out);
void pcs_field_store(const pcs_field *field, size_t first, size_t count, const double *values);

/* Starts to fetch values that are wanted next. The processor does not look a whole batch ahead. */
void pcs_field_prefetch(const pcs_field *field, size_t first, size_t count);

/* Fills `to` from its start with points of `from`, bit for bit where they are stored alike. */
void pcs_field_copy(const pcs_field *to, const pcs_field *from, size_t first, size_t count);
bool pcs_fields_stored_alike(const pcs_field *a, const pcs_field *b);

void pcs_copy_strided(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                      size_t size, size_t count);

/* Whether `name` is one of the space-separated, lower-case `spellings`, once letter case,
 * punctuation, a "scalar" prefix and a unit in brackets are set aside. */
bool pcs_name_among(const char *name, const char *spellings);
/* Equal but for the case of ASCII letters. */
bool pcs_same_text(const char *a, const char *b);

/* A terminated copy of `length` bytes, or NULL. */
char *pcs_copy_text(pcs_arena *arena, const char *text, size_t length);

static inline char pcs_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

#endif
