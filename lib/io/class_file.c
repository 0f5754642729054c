/* Class tables as text: CODE[,CODE...] NAME [object=NAME] [attributes=NAME,...] [colour=#RRGGBB] */
#include "io/input.h"
#include "io/output.h"
#include "io/rows.h"
#include "scene/classes.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_FILE = 1 << 20,
    COLOUR_DIGITS = 6
};

typedef struct parser {
    pcsem_context *context;
    pcsem_classes *classes;
    pcs_arena arena;
} parser;

static bool is_separator(char letter) {
    return pcs_is_blank(letter) || (letter && strchr(",;:|\"", letter));
}

static pcs_text strip(pcs_text text) {
    while (text.begin < text.end && is_separator(*text.begin)) {
        text.begin++;
    }
    while (text.begin < text.end && is_separator(text.end[-1])) {
        text.end--;
    }
    return text;
}

/* A number is a code if it is the first, or follows a comma and is not the whole name. */
static size_t take_codes(pcs_text *rest, int32_t *codes) {
    size_t count = 0;
    for (bool more = true; more;) {
        pcs_text word = strip(*rest);
        const char *end = word.begin;
        while (end < word.end && !is_separator(*end)) {
            end++;
        }
        uint64_t code = 0;
        if (!pcs_parse_count((pcs_text){word.begin, end}, &code) || code > INT32_MAX) {
            break;
        }
        codes[count++] = (int32_t)code;
        rest->begin = end;
        pcs_text after = pcs_trim(*rest);
        more = after.begin < after.end && (*after.begin == ',' || *after.begin == ';');
    }
    return count;
}

static pcsem_status terminate(parser *state, pcs_text text, const char **out) {
    text = strip(text);
    PCS_ALLOCATED(state->context,
                  *out = pcs_copy_text(&state->arena, text.begin, pcs_length(text)));
    return PCSEM_OK;
}

static pcsem_status apply_setting(parser *state, pcs_text key, pcs_text value) {
    size_t index = state->classes->count - 1;
    const char *text = NULL;
    if (pcs_text_among(key, "attributes attribute")) {
        while (value.begin) {
            PCS_TRY(terminate(state, pcs_take_cell(&value, ','), &text));
            PCS_TRY(pcsem_classes_add_attribute(state->classes, index, text));
        }
        return PCSEM_OK;
    }
    PCS_TRY(terminate(state, value, &text));
    if (pcs_text_among(key, "object")) {
        return pcsem_classes_set_object(state->classes, index, text);
    }
    text += *text == '#';
    if (pcs_text_among(key, "colour color") && strlen(text) == COLOUR_DIGITS &&
        strspn(text, "0123456789abcdefABCDEF") == COLOUR_DIGITS) {
        return pcsem_classes_set_colour(state->classes, index, (uint32_t)strtoul(text, NULL, 16));
    }
    return PCS_FAIL(state->context, PCSEM_ERROR_FORMAT,
                    "\"%.*s=%.*s\" is not object=NAME, attributes=NAME,... or colour=#RRGGBB",
                    PCS_QUOTED(key), PCS_QUOTED(value));
}

/* Takes the text before the next "key=" away. */
static pcs_text take_value(pcs_text *rest) {
    const char *end = memchr(rest->begin, '=', pcs_length(*rest));
    while (end && end > rest->begin && !is_separator(end[-1])) {
        end--;
    }
    pcs_text value = {rest->begin, end ? end : rest->end};
    rest->begin = value.end;
    return strip(value);
}

static pcsem_status parse_class(parser *state, pcs_text line) {
    const char *comment = memmem(line.begin, pcs_length(line), " # ", 3);
    pcs_text rest = {line.begin, comment ? comment : line.end};
    int32_t *codes = NULL;
    PCS_NEW(state->context, &state->arena, codes, pcs_length(line));
    size_t count = take_codes(&rest, codes);
    pcs_text name = take_value(&rest);
    if (count == 0 || pcs_length(name) == 0) {
        return PCS_FAIL(state->context, PCSEM_ERROR_FORMAT,
                        "\"%.*s\" is not CODE[,CODE...] NAME, with codes from 0 up",
                        PCS_QUOTED(line));
    }
    const char *text = NULL;
    PCS_TRY(terminate(state, name, &text));
    PCS_TRY(pcsem_classes_add(state->classes, text, codes, count));
    while (rest.begin < rest.end) {
        pcs_text key = {rest.begin, memchr(rest.begin, '=', pcs_length(rest))};
        rest.begin = key.end + 1;
        PCS_TRY(apply_setting(state, key, take_value(&rest)));
    }
    return PCSEM_OK;
}

/* A title or a header has no number for a first or a last word, as a mistyped class would. */
static bool is_heading(pcs_text line) {
    line = strip(line);
    return line.begin == line.end ||
           (!pcs_is_digit(line.begin[*line.begin == '-']) && !pcs_is_digit(line.end[-1]));
}

static pcsem_status parse_table(parser *state, char *data, size_t size) {
    pcs_text rest;
    PCS_TRY(pcs_text_prepare(state->context, data, size, &rest));
    for (size_t number = 1; rest.begin < rest.end; number++) {
        pcs_text line = pcs_take_line(&rest);
        PCS_TRY(pcs_check_line(state->context, line, number));
        if (pcs_row_is_void(line) || (state->classes->count == 0 && is_heading(line))) {
            continue;
        }
        char place[32];
        pcs_format(state->context, place, sizeof place, "line %zu", number);
        pcsem_status status = pcs_blame(state->context, parse_class(state, line), place);
        PCS_TRY(status == PCSEM_ERROR_ARGUMENT ? PCSEM_ERROR_FORMAT : status);
    }
    return state->classes->count > 0
               ? PCSEM_OK
               : PCS_FAIL(state->context, PCSEM_ERROR_FORMAT,
                          "it lists no classes: each needs a line of CODE[,CODE...] NAME");
}

pcsem_status pcsem_classes_read(pcsem_classes **out, pcsem_context *context, const char *path) {
    PCS_TRY(pcsem_classes_create(out, context));
    if (!path) {
        pcs_set_error(context, "a class table needs a path");
        return pcs_classes_keep_if(PCSEM_ERROR_ARGUMENT, out);
    }
    parser state = {context, *out, pcs_arena_new(context)};
    char *data = NULL;
    size_t size = 0;
    pcsem_status status = pcs_read_file(context, path, LARGEST_FILE, &state.arena, &data, &size);
    if (status == PCSEM_OK) {
        status = pcs_blame(context, parse_table(&state, data, size), path);
    }
    pcs_arena_release(&state.arena);
    return pcs_classes_keep_if(status, out);
}

/* What would end the name, or start a setting or a comment, becomes an underscore. */
static void print_name(pcs_buffer *out, const char *before, const char *name, const char *banned) {
    pcs_buffer_append(out, before, strlen(before));
    for (; *name; name++) {
        pcs_buffer_append(out, (uint8_t)*name < ' ' || strchr(banned, *name) ? "_" : name, 1);
    }
}

static void print_class(const pcsem_context *context, pcs_buffer *out, const pcsem_classes *classes,
                        const pcs_class *entry) {
    for (size_t i = 0; i < entry->code_count; i++) {
        pcs_print(context, out, "%s%d", i > 0 ? "," : "", entry->codes[i]);
    }
    print_name(out, " ", entry->name, "=#");
    if (entry->object) {
        print_name(out, " object=", entry->object, "=#");
    }
    const char *before = " attributes=";
    for (size_t bit = 0; bit < classes->attribute_count; bit++) {
        if (entry->attributes >> bit & 1) {
            print_name(out, before, classes->attributes[bit], "=#,");
            before = ",";
        }
    }
    pcs_print(context, out, " colour=#%06x\n", entry->colour);
}

pcsem_status pcsem_classes_write(const pcsem_classes *classes, pcsem_context *context,
                                 const char *path) {
    if (!classes || !context || !path) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "writing a class table needs a path");
    }
    pcs_buffer text = pcs_buffer_new(context);
    for (size_t i = 0; i < classes->count; i++) {
        print_class(context, &text, classes, &classes->entries[i]);
    }
    pcsem_status status = text.failed ? (pcsem_status)PCS_OUT_OF_MEMORY(context)
                                      : pcs_write_file(context, path, text.data, text.size);
    pcs_buffer_release(&text);
    return status;
}
