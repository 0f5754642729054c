/* Reads PLY in any encoding. Binary vertices that come first stay in the file until they are asked
 * for. Everything else is turned into binary little-endian and kept for the writer. */
#include "base/threads.h"
#include "io/crs.h"
#include "io/ply.h"
#include "io/reader.h"
#include "io/rows.h"

#include <string.h>

typedef enum encoding {
    UNSTATED,
    ASCII,
    LITTLE,
    BIG
} encoding;

typedef struct parser {
    pcs_reader *reader;
    pcs_ply *ply;
    pcs_ply_property *next_property;
    encoding encoding;
    size_t line;
    pcs_text body; /* What is still to be read. */
} parser;

static const struct {
    const char *usual;
    const char *spellings;
} TYPES[] = {
    [PCSEM_INT8] = {"char", "char int8"},
    [PCSEM_UINT8] = {"uchar", "uchar uint8"},
    [PCSEM_INT16] = {"short", "short int16"},
    [PCSEM_UINT16] = {"ushort", "ushort uint16"},
    [PCSEM_INT32] = {"int", "int int32"},
    [PCSEM_UINT32] = {"uint", "uint uint32"},
    [PCSEM_FLOAT32] = {"float", "float float32"},
    [PCSEM_FLOAT64] = {"double", "double float64"},
    [PCSEM_INT64] = {NULL, "int64"},
    [PCSEM_UINT64] = {NULL, "uint64"},
};

const char *pcs_ply_type_name(pcsem_type type) {
    return TYPES[type].usual;
}

static pcsem_type type_named(pcs_text name) {
    for (size_t type = PCSEM_INT8; type < PCS_COUNT(TYPES); type++) {
        if (pcs_text_among(name, TYPES[type].spellings)) {
            return (pcsem_type)type;
        }
    }
    return 0;
}

static bool parse_format(parser *state, pcs_text rest) {
    static const char *const NAMES[] = {"", "ascii", "binary_little_endian", "binary_big_endian"};
    pcs_text name = pcs_take_word(&rest);
    for (encoding kind = ASCII; kind <= BIG; kind++) {
        state->encoding = pcs_text_among(name, NAMES[kind]) ? kind : state->encoding;
    }
    return state->encoding != UNSTATED;
}

static bool parse_element(parser *state, pcs_text rest) {
    pcs_ply_element *element = &state->ply->elements[state->ply->element_count++];
    *element = (pcs_ply_element){.name = pcs_take_word(&rest), .properties = state->next_property};
    if (!state->ply->vertices && pcs_text_among(element->name, "vertex vertices")) {
        state->ply->vertices = element;
    }
    return pcs_parse_count(pcs_trim(rest), &element->count);
}

static bool parse_property(parser *state, pcs_text rest) {
    if (state->ply->element_count == 0) {
        return false;
    }
    pcs_ply_property *property = state->next_property++;
    *property = (pcs_ply_property){0};
    state->ply->elements[state->ply->element_count - 1].property_count++;
    pcs_text word = pcs_take_word(&rest);
    bool list = pcs_text_among(word, "list");
    if (list) {
        property->count_type = type_named(pcs_take_word(&rest));
        word = pcs_take_word(&rest);
    }
    property->type = type_named(word);
    property->name = pcs_trim(rest);
    return property->type && pcs_length(property->name) > 0 && list == (property->count_type != 0);
}

static pcsem_status parse_line(parser *state, pcs_text line, bool *last) {
    pcs_reader *reader = state->reader;
    PCS_TRY(pcs_check_line(reader->context, line, state->line));
    pcs_text rest = line;
    pcs_text keyword = pcs_take_word(&rest);
    *last = pcs_text_among(keyword, "end_header");
    bool valid = true;
    if (pcs_text_among(keyword, "format")) {
        valid = parse_format(state, rest);
    } else if (pcs_text_among(keyword, "element")) {
        valid = parse_element(state, rest);
    } else if (pcs_text_among(keyword, "property")) {
        valid = parse_property(state, rest);
    } else if (pcs_text_among(keyword, "comment")) {
        return pcs_crs_read_comment(reader, rest);
    } else if (!*last && state->line > 1 && pcs_length(keyword) > 0) {
        valid = pcs_text_among(keyword, "obj_info");
    }
    return valid ? PCSEM_OK
                 : PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                            "line %zu of the PLY header makes no sense: \"%.*s\"", state->line,
                            PCS_QUOTED(line));
}

static pcsem_status parse_header(parser *state) {
    pcs_reader *reader = state->reader;
    pcs_arena *arena = &reader->scene->arena;
    if (!pcs_ply_format.recognise(reader->head)) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "it is not a PLY file: it does not start with \"ply\"");
    }
    PCS_TRY(pcs_reader_reach(reader, "end_header"));
    size_t room = pcs_length(reader->head) / (sizeof "element" - 1);
    PCS_NEW_ZEROED(reader->context, arena, state->ply, 1);
    PCS_NEW(reader->context, arena, state->ply->elements, room);
    PCS_NEW(reader->context, arena, state->next_property, room);
    pcs_text rest = reader->head;
    for (bool last = false; !last; state->line++) {
        PCS_TRY(parse_line(state, pcs_take_line(&rest), &last));
    }
    state->ply->header = (pcs_text){reader->head.begin, rest.begin};
    if (state->encoding == UNSTATED || !state->ply->vertices ||
        state->ply->vertices->property_count == 0) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "the PLY header has no format line, or no vertex element with x, y and z");
    }
    return PCSEM_OK;
}

static void swap_bytes(uint8_t *value, size_t size) {
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t low = value[i];
        value[i] = value[size - 1 - i];
        value[size - 1 - i] = low;
    }
}

/* Where values go. With no `data` they are only measured. */
typedef struct sink {
    uint8_t *data;
    size_t size;
} sink;

static bool move_values(parser *state, pcsem_type type, uint64_t count, sink *out) {
    size_t size = pcs_type_size(type);
    for (uint64_t i = 0; state->encoding == ASCII && i < count; i++, out->size += size) {
        uint8_t unused[sizeof(double)];
        if (!pcs_parse_value(state->reader->context, pcs_take_word(&state->body), type,
                             out->data ? out->data + out->size : unused)) {
            return false;
        }
    }
    if (state->encoding == ASCII || count > pcs_length(state->body) / size) {
        return state->encoding == ASCII;
    }
    if (out->data) {
        memcpy(out->data + out->size, state->body.begin, count * size);
    }
    for (size_t i = 0; out->data && state->encoding == BIG && i < count; i++) {
        swap_bytes(out->data + out->size + i * size, size);
    }
    state->body.begin += count * size;
    out->size += count * size;
    return true;
}

static bool move_list(parser *state, const pcs_ply_property *property, sink *out) {
    uint8_t stored[sizeof(double)];
    sink length = {stored, 0};
    if (!move_values(state, property->count_type, 1, &length)) {
        return false;
    }
    double count = 0;
    pcs_field_load(&(pcs_field){.type = property->count_type, .data = stored}, 0, 1, &count);
    if (out->data) {
        memcpy(out->data + out->size, stored, length.size);
    }
    out->size += length.size;
    return count >= 0 && count <= UINT32_MAX &&
           move_values(state, property->type, (uint64_t)count, out);
}

static pcsem_status move_element(parser *state, const pcs_ply_element *element, sink *scalars,
                                 sink *lists, size_t *list_starts) {
    pcsem_context *context = state->reader->context;
    for (uint64_t item = 0; element->property_count > 0 && item < element->count; item++) {
        if (item % PCS_POINT_CHUNK == 0) {
            PCS_TRY(pcs_poll_cancel(context));
        }
        for (size_t i = 0; i < element->property_count; i++) {
            const pcs_ply_property *property = &element->properties[i];
            if (property->count_type ? !move_list(state, property, lists)
                                     : !move_values(state, property->type, 1, scalars)) {
                return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                                "the file is truncated or damaged at %.*s %zu of %zu",
                                PCS_QUOTED(element->name), (size_t)item + 1,
                                (size_t)element->count);
            }
        }
        if (list_starts) {
            list_starts[item + 1] = lists->size;
        }
    }
    return PCSEM_OK;
}

/* Walks an element twice: to check and measure it, then to keep it. */
static pcsem_status keep_element(parser *state, pcs_ply_element *element) {
    pcsem_scene *scene = state->reader->scene;
    bool vertices = element == state->ply->vertices;
    pcs_text start = state->body;
    sink scalars = {0};
    sink rest = {0};
    PCS_TRY(move_element(state, element, vertices ? &scalars : &rest, &rest, NULL));
    element->body = (pcs_bytes){(const uint8_t *)start.begin, rest.size};
    if (!vertices && state->encoding == LITTLE) {
        return PCSEM_OK;
    }
    size_t *starts = NULL;
    if (vertices && rest.size > 0) {
        PCS_NEW_ZEROED(scene->context, &scene->arena, starts, element->count + 1);
        state->ply->list_starts = starts;
    }
    PCS_NEW(scene->context, &scene->arena, scalars.data, scalars.size);
    PCS_NEW(scene->context, &scene->arena, rest.data, rest.size);
    element->body.data = rest.data;
    scalars.size = 0;
    rest.size = 0;
    state->body = start;
    PCS_TRY(move_element(state, element, vertices ? &scalars : &rest, &rest, starts));
    if (vertices) {
        PCS_TRY(pcs_check_point_count(scene->context, element->count));
        pcs_scene_bind(scene, scalars.data, element->count);
    }
    return PCSEM_OK;
}

static pcsem_status read_vertex_rows(parser *state) {
    uint64_t count = state->ply->vertices->count;
    pcs_rows rows = {.text = state->body, .first_line = state->line, .delimiter = ' '};
    for (uint64_t found = 0; found < count && state->body.begin < state->body.end;) {
        found += pcs_length(pcs_trim(pcs_take_line(&state->body))) > 0;
    }
    rows.text.end = state->body.begin;
    PCS_TRY(pcs_read_rows(&rows, state->reader->scene));
    return pcs_reader_check_rows(state->reader, count);
}

typedef struct swap_job {
    const pcsem_scene *scene;
    uint8_t *records;
} swap_job;

static pcsem_status swap_records(void *argument, pcs_span span) {
    const swap_job *job = argument;
    const pcsem_scene *scene = job->scene;
    for (size_t i = 0; i < scene->field_count; i++) {
        size_t size = pcs_type_size(scene->fields[i].type);
        uint8_t *values = job->records + scene->fields[i].place;
        for (size_t point = span.begin; point < span.end; point++) {
            swap_bytes(values + point * scene->record_size, size);
        }
    }
    return PCSEM_OK;
}

static pcsem_status load_big_endian(const pcs_reader *reader, uint64_t first, size_t count,
                                    uint8_t *records) {
    PCS_TRY(pcs_reader_load_plain(reader, first, count, records));
    swap_job job = {reader->scene, records};
    return pcs_parallel(reader->context, count, PCS_POINT_CHUNK / 8, swap_records, &job);
}

/* Whether the vertices have a fixed size and nothing before them. */
static bool vertices_are_plain(const parser *state) {
    const pcs_ply *ply = state->ply;
    bool plain = state->reader->scene->field_count == ply->vertices->property_count;
    for (const pcs_ply_element *element = ply->elements; element < ply->vertices; element++) {
        plain &= element->count == 0;
    }
    return plain;
}

static pcsem_status read_body(parser *state) {
    pcs_reader *reader = state->reader;
    pcs_ply *ply = state->ply;
    uint64_t offset = pcs_length(ply->header);
    bool plain = vertices_are_plain(state);
    if (plain && state->encoding != ASCII) {
        PCS_TRY(pcs_reader_expect_records(reader, offset, ply->vertices->count));
        reader->load = state->encoding == BIG ? load_big_endian : reader->load;
        offset += reader->count * reader->scene->record_size;
    }
    char *data = NULL;
    size_t size = 0;
    PCS_TRY(pcs_reader_rest(reader, offset, &data, &size));
    state->body = (pcs_text){data, data + size};
    for (size_t i = 0; i < ply->element_count; i++) {
        if (&ply->elements[i] != ply->vertices || !plain) {
            PCS_TRY(keep_element(state, &ply->elements[i]));
        } else if (state->encoding == ASCII) {
            PCS_TRY(read_vertex_rows(state));
        }
    }
    size_t left = pcs_length(pcs_trim(state->body));
    bool surplus = left > 0 && (state->encoding == ASCII || left >= reader->scene->record_size);
    return surplus ? pcs_reader_surplus(reader, ply->vertices->count) : PCSEM_OK;
}

pcsem_status pcs_ply_open(pcs_reader *reader) {
    static const char *const NAMES[] = {
        [ASCII] = "PLY, ascii", [LITTLE] = "PLY, binary", [BIG] = "PLY, binary big-endian"};
    parser state = {.reader = reader, .line = 1};
    PCS_TRY(parse_header(&state));
    const pcs_ply_element *vertices = state.ply->vertices;
    for (size_t i = 0; i < vertices->property_count; i++) {
        const pcs_ply_property *property = &vertices->properties[i];
        if (!property->count_type) {
            PCS_TRY(pcs_reader_add(reader, property->name, property->type, 1));
        }
    }
    reader->file->kept = state.ply;
    reader->scene->format = NAMES[state.encoding];
    PCS_TRY(read_body(&state));
    for (size_t i = 0; i < state.ply->element_count; i++) {
        reader->file->has_mesh |= state.ply->elements[i].body.size > 0;
    }
    return PCSEM_OK;
}
