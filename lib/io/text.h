/* Lines, words and numbers in text that is followed, somewhere, by a terminator. */
#ifndef PCS_IO_TEXT_H
#define PCS_IO_TEXT_H

#include "scene/field.h"

typedef struct pcs_text {
    const char *begin;
    const char *end;
} pcs_text;

static inline size_t pcs_length(pcs_text text) {
    return (size_t)(text.end - text.begin);
}

/* The arguments of "%.*s", for a message: at most 60 bytes. */
#define PCS_QUOTED(text) (int)PCS_MIN(pcs_length(text), (size_t)60), (text).begin

static inline bool pcs_is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static inline bool pcs_is_digit(char letter) {
    return (uint8_t)(letter - '0') < 10;
}

pcs_text pcs_text_of(const char *string);
pcs_text pcs_trim(pcs_text text);
/* Whether the text, in any letter case, is one of the space-separated, lower-case `words`. */
bool pcs_text_among(pcs_text text, const char *words);

/* Drops a byte-order mark and makes old Macintosh line ends usual. Refuses what is not 8-bit text.
 */
pcsem_status pcs_text_prepare(pcsem_context *context, char *data, size_t size, pcs_text *out);

/* Each takes the start of `rest` away. A line comes without its end. */
pcs_text pcs_take_line(pcs_text *rest);
pcs_text pcs_take_word(pcs_text *rest);
/* A trimmed cell without its quotes. ' ' stands for any run of blanks. After the last cell
 * `rest->begin` is NULL. */
pcs_text pcs_take_cell(pcs_text *rest, char delimiter);

pcsem_status pcs_check_line(pcsem_context *context, pcs_text line, size_t number);

enum {
    PCS_DECIMAL_POINT = 1,
    PCS_DECIMAL_COMMA = 2
};

/* Parses a number with one of the `allowed` decimal marks, and adds the mark that it has to `seen`.
 * Returns where it ends, or NULL. Correctly rounded. */
const char *pcs_scan_number(const pcsem_context *context, const char *text, unsigned allowed,
                            unsigned *seen, double *out);
/* These need the whole text to be the value. */
bool pcs_parse_number(const pcsem_context *context, pcs_text text, unsigned allowed, double *out);
bool pcs_parse_count(pcs_text text, uint64_t *out);
/* Stores the value as `type`, exactly even in 64 bits. False if it is none, or out of range. */
bool pcs_parse_value(const pcsem_context *context, pcs_text text, pcsem_type type, uint8_t *out);
bool pcs_store_value(double value, pcsem_type type, uint8_t *out);

enum {
    PCS_NUMBER_SIZE = 32
};

/* Writes one point's value with just enough digits to read it back, and returns the length. */
size_t pcs_print_value(const pcsem_context *context, const pcs_field *field, size_t point,
                       char out[PCS_NUMBER_SIZE]);

/* Appends text of up to 500 bytes. */
void pcs_print(const pcsem_context *context, pcs_buffer *out, const char *format, ...)
    PCS_PRINTF(3);
/* Appends a name as one word of a header. */
void pcs_print_word(pcs_buffer *out, const char *name);

#endif
