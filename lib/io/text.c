#include "io/text.h"

#include <pcsem/io.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

pcs_text pcs_text_of(const char *string) {
    return (pcs_text){string, string + strlen(string)};
}

pcs_text pcs_trim(pcs_text text) {
    while (text.begin < text.end && pcs_is_blank(*text.begin)) {
        text.begin++;
    }
    while (text.begin < text.end && pcs_is_blank(text.end[-1])) {
        text.end--;
    }
    return text;
}

bool pcs_text_among(pcs_text text, const char *words) {
    size_t length = pcs_length(text);
    while (*words) {
        size_t size = strcspn(words, " ");
        size_t same = 0;
        while (size == length && same < size && pcs_lower(text.begin[same]) == words[same]) {
            same++;
        }
        if (same == size) {
            return true;
        }
        words += size + (words[size] == ' ');
    }
    return false;
}

pcsem_status pcs_text_prepare(pcsem_context *context, char *data, size_t size, pcs_text *out) {
    static const char MARK[] = "\xef\xbb\xbf";
    size_t start = PCS_MIN(size, (size_t)PCSEM_MAX_LINE);
    if (memchr(data, '\0', start)) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "it is not UTF-8 text: it is binary, or was saved as UTF-16");
    }
    if (!memchr(data, '\n', start)) {
        for (size_t i = 0; i < size; i++) {
            data[i] = (char)(data[i] == '\r' && data[i + 1] != '\n' ? '\n' : data[i]);
        }
    }
    size_t skipped = strncmp(data, MARK, sizeof MARK - 1) == 0 ? sizeof MARK - 1 : 0;
    *out = (pcs_text){data + skipped, data + size};
    return PCSEM_OK;
}

pcs_text pcs_take_line(pcs_text *rest) {
    const char *newline = memchr(rest->begin, '\n', pcs_length(*rest));
    pcs_text line = {rest->begin, newline ? newline : rest->end};
    rest->begin = newline ? newline + 1 : rest->end;
    if (line.end > line.begin && line.end[-1] == '\r') {
        line.end--;
    }
    return line;
}

pcs_text pcs_take_word(pcs_text *rest) {
    while (rest->begin < rest->end && pcs_is_blank(*rest->begin)) {
        rest->begin++;
    }
    const char *begin = rest->begin;
    while (rest->begin < rest->end && !pcs_is_blank(*rest->begin)) {
        rest->begin++;
    }
    return (pcs_text){begin, rest->begin};
}

/* The quote that closes the one at `at`, or NULL. Two quotes in a row are text. */
static const char *closing_quote(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"' && (at + 1 == end || *++at != '"')) {
            return *at == '"' ? at : at - 1;
        }
    }
    return NULL;
}

pcs_text pcs_take_cell(pcs_text *rest, char delimiter) {
    const char *begin = rest->begin;
    while (begin < rest->end && pcs_is_blank(*begin) && (delimiter == ' ' || *begin != delimiter)) {
        begin++;
    }
    const char *quote = begin < rest->end && *begin == '"' ? closing_quote(begin, rest->end) : NULL;
    const char *end = quote ? quote : begin;
    while (end < rest->end && (delimiter == ' ' ? !pcs_is_blank(*end) : *end != delimiter)) {
        end++;
    }
    bool last =
        delimiter == ' ' ? pcs_length(pcs_trim((pcs_text){end, rest->end})) == 0 : end == rest->end;
    rest->begin = last ? NULL : end + 1;
    pcs_text cell = pcs_trim((pcs_text){begin, end});
    return quote && quote + 1 == cell.end ? pcs_trim((pcs_text){begin + 1, quote}) : cell;
}

pcsem_status pcs_check_line(pcsem_context *context, pcs_text line, size_t number) {
    if (pcs_length(line) > PCSEM_MAX_LINE) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT, "line %zu is over the limit of %d bytes",
                        number, PCSEM_MAX_LINE);
    }
    return PCSEM_OK;
}

void pcs_print(const pcsem_context *context, pcs_buffer *out, const char *format, ...) {
    char text[512];
    va_list values;
    va_start(values, format);
    locale_t host = uselocale(context->c_locale);
    int length = vsnprintf(text, sizeof text, format, values);
    uselocale(host);
    va_end(values);
    pcs_buffer_append(out, text, PCS_MIN((size_t)length, sizeof text - 1));
}

void pcs_print_word(pcs_buffer *out, const char *name) {
    for (; *name; name++) {
        pcs_buffer_append(out, (uint8_t)*name <= ' ' ? "_" : name, 1);
    }
}
