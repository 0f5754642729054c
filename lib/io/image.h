/* PNG and JPEG images, row by row with no gaps. */
#ifndef PCS_IO_IMAGE_H
#define PCS_IO_IMAGE_H

#include "base/context.h"

enum {
    PCS_MAX_IMAGE_SIDE = 16384
};

/* Writes red, green and blue bytes, whole or not at all. */
pcsem_status pcs_write_png(pcsem_context *context, const char *path, const uint8_t *rgb,
                           size_t width, size_t height);

typedef enum pcs_image_kind {
    PCS_IMAGE_COLOUR, /* Three bytes a pixel, from a PNG or a JPEG. */
    PCS_IMAGE_DEPTH,  /* One uint16_t a pixel, from a 16-bit grey PNG. */
    PCS_IMAGE_CODES   /* One uint16_t a pixel, from a grey PNG or a palette's indices. */
} pcs_image_kind;

typedef struct pcs_image {
    size_t width;
    size_t height;
    void *pixels;
} pcs_image;

/* Decodes a file's bytes into `arena`. */
pcsem_status pcs_decode_image(pcsem_context *context, const uint8_t *data, size_t size,
                              pcs_image_kind kind, pcs_arena *arena, pcs_image *out);

#endif
