/* Records become rows of text, on all threads. */
#include "io/rows.h"
#include "io/writer.h"

#include <string.h>

enum {
    CELLS_A_CHUNK = 1 << 15
};

void pcs_print_cell(pcs_buffer *out, pcs_text text) {
    bool quoted = text.begin == text.end;
    for (const char *at = text.begin; at < text.end; at++) {
        quoted |= (uint8_t)*at <= ' ' || strchr(",;|\"#%/", *at);
    }
    pcs_buffer_append(out, "\"", quoted);
    bool formula = text.begin < text.end && *text.begin && strchr("=+-@", *text.begin);
    size_t length = pcs_length(text);
    formula &= *text.begin == '=' || strspn(text.begin, "+-.0123456789") < length;
    pcs_buffer_append(out, "'", formula);
    for (const char *at = text.begin; at < text.end; at++) {
        if (*at == '"') {
            pcs_buffer_append(out, at, 1);
            at += at + 1 < text.end && at[1] == '"'; /* It was doubled where it came from. */
        }
        pcs_buffer_append(out, *at == '\n' || *at == '\r' ? " " : at, 1);
    }
    pcs_buffer_append(out, "\"", quoted);
}

typedef struct rows_job {
    const pcs_packing *packing;
    char delimiter;
} rows_job;

static void print_words(const pcs_field *field, size_t point, pcs_buffer *out) {
    uint64_t word = 0;
    memcpy(&word, field->data + point * field->stride, sizeof word);
    const char *begin = field->words + (word >> PCS_WORD_SHIFT);
    pcs_print_cell(out, (pcs_text){begin, begin + word % (1U << PCS_WORD_SHIFT)});
}

static pcsem_status print_rows(void *argument, pcs_span span, pcs_buffer *out) {
    const rows_job *job = argument;
    const pcs_packing *packing = job->packing;
    pcsem_context *context = packing->scene->context;
    for (size_t point = span.begin; point < span.end; point++) {
        for (size_t i = 0; i < packing->column_count; i++) {
            const pcs_field *field = &packing->columns[i].from;
            if (field->words) {
                print_words(field, point, out);
            }
            char *text = pcs_buffer_extend(out, PCS_NUMBER_SIZE + 1);
            PCS_ALLOCATED(context, text);
            size_t length = field->words ? 0 : pcs_print_value(context, field, point, text);
            text[length] = (char)(i + 1 < packing->column_count ? job->delimiter : '\n');
            out->size -= PCS_NUMBER_SIZE - length;
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_write_rows(pcs_writer *writer, const pcs_packing *packing, char delimiter) {
    rows_job job = {packing, delimiter};
    return pcs_write_in_order(writer, packing->scene->count,
                              CELLS_A_CHUNK / packing->column_count + 1, print_rows, &job);
}
