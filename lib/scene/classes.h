/* The inside of a class table. */
#ifndef PCS_SCENE_CLASSES_H
#define PCS_SCENE_CLASSES_H

#include "base/bytes.h"

#include <pcsem/classes.h>

enum {
    PCS_DIRECT_CODES = 512
};

typedef struct pcs_class {
    const char *name;
    const char *object; /* Or NULL. */
    const int32_t *codes;
    size_t code_count;
    uint32_t colour;
    uint32_t attributes;
} pcs_class;

struct pcsem_classes {
    pcsem_context *context; /* NULL in a copy, which is read-only and is freed with its arena. */
    pcs_arena arena;
    size_t count;
    pcs_class entries[PCSEM_MAX_CLASSES];
    size_t attribute_count;
    const char *attributes[PCSEM_MAX_ATTRIBUTES];
    uint8_t direct[PCS_DIRECT_CODES]; /* For small codes, the class index + 1, or 0. */
};

static inline bool pcs_code_among(int32_t code, const int32_t *codes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (codes[i] == code) {
            return true;
        }
    }
    return false;
}

/* Frees the table and clears the pointer, unless `status` is PCSEM_OK. Returns `status`. */
pcsem_status pcs_classes_keep_if(pcsem_status status, pcsem_classes **classes);

/* Turns codes into class indices or PCSEM_UNLABELLED. The arrays may be the same. */
void pcs_classes_indices(const pcsem_classes *classes, const int32_t *codes, size_t count,
                         int32_t *indices);

/* The first class that is a part of the same object as class `index`; itself if there is none. */
size_t pcs_classes_object_number(const pcsem_classes *classes, size_t index);

pcsem_status pcs_classes_copy(pcsem_context *context, const pcsem_classes *classes,
                              pcs_arena *arena, const pcsem_classes **out);
void pcs_classes_put(pcs_buffer *out, const pcsem_classes *classes);
pcsem_status pcs_classes_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                             const pcsem_classes **out);

#endif
