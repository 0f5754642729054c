/* Little-endian values in and out of memory, for the model file. Failures stick, so a run of calls
 * needs one check at its end; a failed read gives zero. */
#ifndef PCS_BASE_BYTES_H
#define PCS_BASE_BYTES_H

#include "base/context.h"

void pcs_put_u32(pcs_buffer *out, uint32_t value);
void pcs_put_f32(pcs_buffer *out, float value);
void pcs_put_f64(pcs_buffer *out, double value);
/* A 32-bit length, then the bytes with their terminator. */
void pcs_put_text(pcs_buffer *out, const char *text);

typedef struct pcs_cursor {
    const uint8_t *data;
    size_t left;
    bool failed;
} pcs_cursor;

/* The next count * size bytes in place, at any alignment, or NULL. */
const void *pcs_get_bytes(pcs_cursor *in, size_t count, size_t size);
uint32_t pcs_get_u32(pcs_cursor *in);
/* Values that are not finite are failures. */
float pcs_get_f32(pcs_cursor *in);
double pcs_get_f64(pcs_cursor *in);
/* Points into the cursor's bytes; "" on failure. */
const char *pcs_get_text(pcs_cursor *in);
/* Copies finite floats into `arena`, having checked that the bytes are there. */
pcsem_status pcs_get_floats(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, size_t count,
                            float **out);
/* PCSEM_ERROR_FORMAT if a read has failed or `valid` is false. */
pcsem_status pcs_cursor_check(pcsem_context *context, const pcs_cursor *in, bool valid);

#endif
