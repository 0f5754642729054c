#include "base/bytes.h"

#include <math.h>
#include <string.h>

void pcs_put_u32(pcs_buffer *out, uint32_t value) {
    pcs_buffer_append(out, &value, sizeof value);
}

void pcs_put_f32(pcs_buffer *out, float value) {
    pcs_buffer_append(out, &value, sizeof value);
}

void pcs_put_f64(pcs_buffer *out, double value) {
    pcs_buffer_append(out, &value, sizeof value);
}

void pcs_put_text(pcs_buffer *out, const char *text) {
    size_t size = strlen(text) + 1;
    pcs_put_u32(out, (uint32_t)size);
    pcs_buffer_append(out, text, size);
}

const void *pcs_get_bytes(pcs_cursor *in, size_t count, size_t size) {
    size_t bytes = 0;
    if (in->failed || __builtin_mul_overflow(count, size, &bytes) || bytes > in->left) {
        in->failed = true;
        return NULL;
    }
    const void *start = in->data;
    in->data += bytes;
    in->left -= bytes;
    return start;
}

static void get_value(pcs_cursor *in, void *value, size_t size) {
    const void *bytes = pcs_get_bytes(in, 1, size);
    if (bytes) {
        memcpy(value, bytes, size);
    }
}

uint32_t pcs_get_u32(pcs_cursor *in) {
    uint32_t value = 0;
    get_value(in, &value, sizeof value);
    return value;
}

float pcs_get_f32(pcs_cursor *in) {
    float value = 0;
    get_value(in, &value, sizeof value);
    in->failed |= !isfinite(value);
    return in->failed ? 0 : value;
}

double pcs_get_f64(pcs_cursor *in) {
    double value = 0;
    get_value(in, &value, sizeof value);
    in->failed |= !isfinite(value);
    return in->failed ? 0 : value;
}

const char *pcs_get_text(pcs_cursor *in) {
    size_t size = pcs_get_u32(in);
    const char *text = pcs_get_bytes(in, size, 1);
    if (!text || size == 0 || strnlen(text, size) != size - 1) {
        in->failed = true;
        return "";
    }
    return text;
}

pcsem_status pcs_cursor_check(pcsem_context *context, const pcs_cursor *in, bool valid) {
    if (in->failed || !valid) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "the model is damaged: a value is missing or out of range");
    }
    return PCSEM_OK;
}

pcsem_status pcs_get_floats(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, size_t count,
                            float **out) {
    const void *bytes = pcs_get_bytes(in, count, sizeof(float));
    PCS_TRY(pcs_cursor_check(context, in, true));
    PCS_NEW_COPY(context, arena, *out, bytes, count);
    int finite = 1;
    for (size_t i = 0; i < count; i++) {
        finite &= isfinite((*out)[i]) != 0;
    }
    return pcs_cursor_check(context, in, finite);
}
