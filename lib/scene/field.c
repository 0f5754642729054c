#include "scene/field.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each type, with the least and the greatest double that converts to it. */
#define EACH_INTEGER(DO)                                                                           \
    DO(PCSEM_INT8, int8_t, INT8_MIN, INT8_MAX)                                                     \
    DO(PCSEM_UINT8, uint8_t, 0, UINT8_MAX)                                                         \
    DO(PCSEM_INT16, int16_t, INT16_MIN, INT16_MAX)                                                 \
    DO(PCSEM_UINT16, uint16_t, 0, UINT16_MAX)                                                      \
    DO(PCSEM_INT32, int32_t, INT32_MIN, INT32_MAX)                                                 \
    DO(PCSEM_UINT32, uint32_t, 0, UINT32_MAX)                                                      \
    DO(PCSEM_INT64, int64_t, -0x1p63, 0x1p63 - 1024)                                               \
    DO(PCSEM_UINT64, uint64_t, 0, 0x1p64 - 2048)
#define EACH_FLOAT(DO)                                                                             \
    DO(PCSEM_FLOAT32, float, -FLT_MAX, FLT_MAX)                                                    \
    DO(PCSEM_FLOAT64, double, -DBL_MAX, DBL_MAX)

#define DESCRIBE(id, type, low, high) [id] = {sizeof(type), low, high},
static const struct {
    size_t size;
    double low;
    double high;
} TYPES[] = {EACH_INTEGER(DESCRIBE) EACH_FLOAT(DESCRIBE)};

size_t pcs_type_size(pcsem_type type) {
    return (size_t)type < PCS_COUNT(TYPES) ? TYPES[type].size : 0;
}

bool pcs_field_holds(const pcs_field *field, double value) {
    if (pcs_type_is_float(field->type)) {
        return !isfinite(value) || fabs(value) <= TYPES[field->type].high;
    }
    double stored = field->scale != 0 ? nearbyint((value - field->offset) / field->scale) : value;
    double high = field->bits ? pcs_bit_mask(field) : TYPES[field->type].high;
    return stored >= TYPES[field->type].low && stored <= high && stored == floor(stored);
}

bool pcs_field_spans(const pcs_field *field, pcs_range range) {
    bool rounds = field->scale == 0 && !pcs_type_is_float(field->type) && !range.whole;
    return !rounds && (range.low > range.high ||
                       (pcs_field_holds(field, range.low) && pcs_field_holds(field, range.high)));
}

pcs_range pcs_field_range(const pcs_field *field, size_t count) {
    pcs_range range = {INFINITY, -INFINITY, true};
    bool fractions = pcs_type_is_float(pcs_field_type(field));
    for (size_t first = 0; first < count; first += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - first);
        double values[PCS_BATCH];
        pcs_field_load(field, first, size, values);
        for (size_t i = 0; i < size; i++) {
            range.low = PCS_MIN(values[i], range.low);
            range.high = PCS_MAX(values[i], range.high);
        }
        for (size_t i = 0; fractions && range.whole && i < size; i++) {
            range.whole = values[i] == floor(values[i]);
        }
    }
    return range;
}

pcs_field pcs_field_element(const pcs_field *field, size_t index) {
    pcs_field element = *field;
    size_t skipped = index * pcs_type_size(field->type);
    element.data = field->data ? field->data + skipped : NULL;
    element.place += skipped;
    element.width = 1;
    return element;
}

#define LOAD(id, type, low, high)                                                                  \
    case id:                                                                                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            type value;                                                                            \
            memcpy(&value, data + i * stride, sizeof value);                                       \
            out[i] = (double)value;                                                                \
        }                                                                                          \
        break;

PCS_VECTORISED static void load_field_values(const pcs_field *field, const uint8_t *restrict data,
                                             size_t count, double *restrict out) {
    size_t stride = field->stride;
    if (field->bits) {
        int shift = field->shift;
        int mask = (int)pcs_bit_mask(field);
        for (size_t i = 0; i < count; i++) {
            out[i] = data[i * stride] >> shift & mask;
        }
        return;
    }
    switch (field->type) {
        EACH_INTEGER(LOAD)
        EACH_FLOAT(LOAD)
    }
    double scale = field->scale;
    double offset = field->offset;
    if (scale != 0) {
        for (size_t i = 0; i < count; i++) {
            out[i] = out[i] * scale + offset;
        }
    }
}

void pcs_field_load(const pcs_field *field, size_t first, size_t count, double *out) {
    if (count > 0) {
        load_field_values(field, field->data + first * field->stride, count, out);
    }
}

void pcs_field_prefetch(const pcs_field *field, size_t first, size_t count) {
    enum {
        CACHE_LINE = 64
    };
    size_t step = PCS_MAX(field->stride, (size_t)CACHE_LINE);
    for (size_t at = first * field->stride; at < (first + count) * field->stride; at += step) {
        __builtin_prefetch(field->data + at);
    }
}

#define STORE(id, type, low, high)                                                                 \
    case id:                                                                                       \
        for (size_t i = 0; i < count; i++) {                                                       \
            type value = (type)values[i];                                                          \
            memcpy(data + i * stride, &value, sizeof value);                                       \
        }                                                                                          \
        break;

PCS_INLINE void round_into_range(const pcs_field *field, size_t count, double *values) {
    double low = TYPES[field->type].low;
    double high = field->bits ? pcs_bit_mask(field) : TYPES[field->type].high;
    for (size_t i = 0; i < count; i++) {
        double value = isnan(values[i]) ? 0 : values[i];
        values[i] = nearbyint(PCS_MIN(PCS_MAX(value, low), high));
    }
}

PCS_VECTORISED static void store_field_values(const pcs_field *field, uint8_t *restrict data,
                                              size_t count, double *restrict values) {
    size_t stride = field->stride;
    if (field->scale != 0) {
        for (size_t i = 0; i < count; i++) {
            values[i] = (values[i] - field->offset) / field->scale;
        }
    }
    if (!pcs_type_is_float(field->type)) {
        round_into_range(field, count, values);
    }
    if (field->bits) {
        int shift = field->shift;
        int others = ~(int)(pcs_bit_mask(field) << shift);
        for (size_t i = 0; i < count; i++) {
            data[i * stride] = (uint8_t)((data[i * stride] & others) | (int)values[i] << shift);
        }
        return;
    }
    switch (field->type) {
        EACH_INTEGER(STORE)
        EACH_FLOAT(STORE)
    }
}

void pcs_field_store(const pcs_field *field, size_t first, size_t count, const double *values) {
    for (size_t done = 0; done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        double batch[PCS_BATCH];
        memcpy(batch, values + done, size * sizeof *batch);
        store_field_values(field, field->data + (first + done) * field->stride, size, batch);
    }
}

bool pcs_fields_stored_alike(const pcs_field *a, const pcs_field *b) {
    return a->type == b->type && !a->bits && !b->bits && a->scale == b->scale &&
           a->offset == b->offset;
}

void pcs_field_copy(const pcs_field *to, const pcs_field *from, size_t first, size_t count) {
    if (count > 0 && pcs_fields_stored_alike(to, from)) {
        pcs_copy_strided(to->data, to->stride, from->data + first * from->stride, from->stride,
                         pcs_type_size(to->type), count);
        return;
    }
    for (size_t done = 0; done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        double batch[PCS_BATCH];
        pcs_field_load(from, first + done, size, batch);
        store_field_values(to, to->data + done * to->stride, size, batch);
    }
}

/* Two moves of a constant `piece`, which may overlap, copy any size up to twice that. */
PCS_INLINE void copy_ends(uint8_t *restrict to, size_t to_stride, const uint8_t *restrict from,
                          size_t from_stride, size_t size, size_t count, size_t piece) {
    size_t rest = size - piece;
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * to_stride, from + i * from_stride, piece);
        if (rest > 0) {
            memcpy(to + i * to_stride + rest, from + i * from_stride + rest, piece);
        }
    }
}

void pcs_copy_strided(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                      size_t size, size_t count) {
    if (count == 0 || size == 0) {
        return;
    }
    if (to_stride == size && from_stride == size) {
        memcpy(to, from, size * count);
    } else if (size > 64) {
        copy_ends(to, to_stride, from, from_stride, size, count, size);
    } else if (size >= 32) {
        copy_ends(to, to_stride, from, from_stride, size, count, 32);
    } else if (size >= 16) {
        copy_ends(to, to_stride, from, from_stride, size, count, 16);
    } else if (size >= 8) {
        copy_ends(to, to_stride, from, from_stride, size, count, 8);
    } else if (size >= 4) {
        copy_ends(to, to_stride, from, from_stride, size, count, 4);
    } else if (size >= 2) {
        copy_ends(to, to_stride, from, from_stride, size, count, 2);
    } else {
        copy_ends(to, to_stride, from, from_stride, size, count, 1);
    }
}

bool pcs_name_among(const char *name, const char *spellings) {
    static const char PREFIX[] = "scalar";
    char plain[64];
    size_t length = 0;
    for (; *name && *name != '(' && *name != '[' && length < sizeof plain; name++) {
        char letter = pcs_lower(*name);
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ||
            (uint8_t)letter > INT8_MAX) {
            plain[length++] = letter;
        }
    }
    size_t skipped = sizeof PREFIX - 1;
    if (length <= skipped || memcmp(plain, PREFIX, skipped) != 0) {
        skipped = 0;
    }
    while (*spellings) {
        size_t size = strcspn(spellings, " ");
        if (size == length - skipped && memcmp(spellings, plain + skipped, size) == 0) {
            return true;
        }
        spellings += size + (spellings[size] == ' ');
    }
    return false;
}

bool pcs_same_text(const char *a, const char *b) {
    while (*a && pcs_lower(*a) == pcs_lower(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

char *pcs_copy_text(pcs_arena *arena, const char *text, size_t length) {
    char *copy = pcs_arena_take(arena, length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}
