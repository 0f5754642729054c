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
} pcs_class;

struct pcsem_classes {
    pcsem_context *context; /* NULL in a copy, which is read-only and is freed with its arena. */
    pcs_arena arena;
    size_t count;
    pcs_class entries[PCSEM_MAX_CLASSES];
    uint8_t direct[PCS_DIRECT_CODES]; /* For small codes, the class index + 1, or 0. */
};

/* Turns codes into class indices or PCSEM_UNLABELLED. The arrays may be the same. */
void pcs_classes_indices(const pcsem_classes *classes, const int32_t *codes, size_t count,
                         int32_t *indices);

/* Whether two classes are one class, or parts of one object. */
bool pcs_classes_share_object(const pcsem_classes *classes, size_t a, size_t b);

pcsem_status pcs_classes_copy(pcsem_context *context, const pcsem_classes *classes,
                              pcs_arena *arena, const pcsem_classes **out);
void pcs_classes_put(pcs_buffer *out, const pcsem_classes *classes);
pcsem_status pcs_classes_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                             const pcsem_classes **out);

#endif
