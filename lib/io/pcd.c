/* PCL's format: a text header, then rows, records, or LZF-compressed columns. */
#include "io/crs.h"
#include "io/reader.h"
#include "io/rows.h"
#include "io/writer.h"

#include <lzf.h>
#include <math.h>
#include <string.h>

enum {
    VIEWPOINT_VALUES = 7,
    /* LZF's longest copy makes 264 bytes out of 3. */
    BEST_LZF_RATIO = 88,
    /* PCL writes through a mapping, and leaves up to a page of zeros after the points. */
    MOST_PADDING = 65536
};

enum {
    FIELDS,
    SIZE,
    TYPE,
    COUNT,
    WIDTH,
    HEIGHT,
    VIEWPOINT,
    POINTS,
    DATA,
    VERSION,
    KEY_COUNT
};

static const char *const KEYS[KEY_COUNT] = {"fields columns", "size",   "type",      "count",
                                            "width",          "height", "viewpoint", "points",
                                            "data",           "version"};
static const char *const ENCODINGS[] = {"binary", "ascii", "binary_compressed"};
static const char TYPE_LETTERS[] = " IUIUIUFFIU";

typedef struct pcd {
    pcs_text values[KEY_COUNT];
    size_t lines;
    uint64_t start;
    uint64_t count;
    uint64_t width;
    uint64_t height;
    double viewpoint[VIEWPOINT_VALUES];
} pcd;

static size_t key_of(pcs_text word) {
    size_t key = 0;
    while (key < KEY_COUNT && !pcs_text_among(word, KEYS[key])) {
        key++;
    }
    return key;
}

static bool recognise(pcs_text head) {
    unsigned found = 0;
    for (size_t i = 0; i < 32 && head.begin < head.end; i++) {
        pcs_text line = pcs_take_line(&head);
        found |= 1U << key_of(pcs_take_word(&line));
    }
    unsigned needed = 1U << FIELDS | 1U << DATA;
    return (found & needed) == needed;
}

static pcsem_status bad_header(const pcs_reader *reader, const char *fault) {
    return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT, "the PCD header is damaged: %s", fault);
}

static pcsem_status split_header(pcs_reader *reader, pcd *header) {
    PCS_TRY(pcs_reader_reach(reader, "data"));
    pcs_text rest = reader->head;
    for (size_t key = 0; key < KEY_COUNT; key++) {
        header->values[key] = pcs_text_of("");
    }
    for (size_t key = KEY_COUNT; key != DATA;) {
        pcs_text line = pcs_take_line(&rest);
        PCS_TRY(pcs_check_line(reader->context, line, ++header->lines));
        pcs_text word = pcs_take_word(&line);
        key = key_of(word);
        if (key < KEY_COUNT) {
            header->values[key] = pcs_trim(line);
        } else if (pcs_text_among(word, "#")) {
            PCS_TRY(pcs_crs_read_comment(reader, line));
        }
    }
    header->start = (uint64_t)(rest.begin - reader->head.begin);
    return PCSEM_OK;
}

/* Old files leave out whole lines, which then have their defaults. */
static bool take_count(const pcs_text *line, pcs_text *rest, uint64_t *value) {
    return pcs_length(*line) == 0 || pcs_parse_count(pcs_take_word(rest), value);
}

static pcsem_type type_of(pcs_text letter, uint64_t size) {
    for (pcsem_type type = PCSEM_INT8; type <= PCSEM_UINT64; type++) {
        if (pcs_length(letter) == 1 && pcs_lower(*letter.begin) == pcs_lower(TYPE_LETTERS[type]) &&
            size == pcs_type_size(type)) {
            return type;
        }
    }
    return 0;
}

static pcsem_status add_fields(pcs_reader *reader, const pcd *header) {
    const pcs_text *lines = header->values;
    pcs_text rest[] = {lines[FIELDS], lines[SIZE], lines[TYPE], lines[COUNT]};
    while (rest[FIELDS].begin < rest[FIELDS].end) {
        pcs_text name = pcs_take_word(&rest[FIELDS]);
        pcs_text letter =
            pcs_length(lines[TYPE]) > 0 ? pcs_take_word(&rest[TYPE]) : pcs_text_of("F");
        uint64_t size = sizeof(float);
        uint64_t width = 1;
        if (!take_count(&lines[SIZE], &rest[SIZE], &size) ||
            !take_count(&lines[COUNT], &rest[COUNT], &width) || !type_of(letter, size)) {
            return bad_header(reader, "a field lacks a valid SIZE, TYPE or COUNT");
        }
        if (width > 0) {
            PCS_TRY(pcs_reader_add(reader, name, type_of(letter, size), width));
        }
    }
    if (reader->scene->field_count == 0 ||
        pcs_length(rest[SIZE]) + pcs_length(rest[TYPE]) + pcs_length(rest[COUNT]) > 0) {
        return bad_header(reader, "FIELDS has fewer entries than SIZE, TYPE or COUNT, or none");
    }
    return PCSEM_OK;
}

static pcsem_status parse_shape(pcs_reader *reader, pcd *header) {
    const pcs_text *lines = header->values;
    bool has_width = pcs_parse_count(lines[WIDTH], &header->width);
    bool has_count = pcs_parse_count(lines[POINTS], &header->count);
    header->width = has_width ? header->width : header->count;
    header->height = 1;
    uint64_t area = 0;
    if ((!has_width && !has_count) ||
        !take_count(&lines[HEIGHT], &(pcs_text){lines[HEIGHT].begin, lines[HEIGHT].end},
                    &header->height) ||
        __builtin_mul_overflow(header->width, header->height, &area) ||
        (has_count && area != header->count)) {
        return bad_header(reader, "WIDTH times HEIGHT is not POINTS");
    }
    header->count = area;
    reader->scene->width = header->width > 1 && header->height > 1 ? header->width : 0;
    header->viewpoint[3] = 1;
    pcs_text rest = lines[VIEWPOINT];
    for (size_t i = 0; pcs_length(lines[VIEWPOINT]) > 0 && i < VIEWPOINT_VALUES; i++) {
        if (!pcs_parse_number(reader->context, pcs_take_word(&rest), PCS_DECIMAL_POINT,
                              &header->viewpoint[i]) ||
            !isfinite(header->viewpoint[i])) {
            return bad_header(reader, "VIEWPOINT needs seven numbers");
        }
    }
    return pcs_length(lines[VIEWPOINT]) > 0
               ? pcsem_scene_set_origin(reader->scene, header->viewpoint)
               : PCSEM_OK;
}

static pcsem_status read_rows(pcs_reader *reader, const pcd *header) {
    char *data = NULL;
    size_t size = 0;
    PCS_TRY(pcs_reader_rest(reader, header->start, &data, &size));
    pcs_rows rows = {
        .text = {data, data + size}, .first_line = header->lines + 1, .delimiter = ' '};
    PCS_TRY(pcs_read_rows(&rows, reader->scene));
    return pcs_reader_check_rows(reader, header->count);
}

static pcsem_status expect_records(pcs_reader *reader, const pcd *header) {
    PCS_TRY(pcs_reader_expect_records(reader, header->start, header->count));
    uint64_t end = header->start + header->count * reader->scene->record_size;
    uint64_t left = reader->input.size - end;
    uint8_t *padding = NULL;
    PCS_TRY(pcs_input_take(&reader->input, end, PCS_MIN(left, (uint64_t)MOST_PADDING), "padding",
                           &reader->scene->arena, &padding));
    bool surplus = left > MOST_PADDING;
    for (size_t i = 0; !surplus && left >= reader->scene->record_size && i < left; i++) {
        surplus = padding[i] != 0;
    }
    return surplus ? pcs_reader_surplus(reader, header->count) : PCSEM_OK;
}

/* The columns are used where they lie. PCL leaves padding out of them. */
static void bind_columns(pcsem_scene *scene, uint8_t *columns, size_t count, bool padded) {
    size_t kept = 0;
    for (size_t i = 0; i < scene->field_count; i++) {
        pcs_field field = scene->fields[i];
        if (padded || !pcs_field_is_padding(&field)) {
            field.in_record = false;
            field.data = columns;
            field.stride = field.width * pcs_type_size(field.type);
            columns += count * field.stride;
            scene->fields[kept++] = field;
        }
    }
    scene->field_count = kept;
    scene->count = count;
}

static pcsem_status read_compressed(pcs_reader *reader, const pcd *header) {
    pcsem_scene *scene = reader->scene;
    uint32_t sizes[2] = {0};
    if (header->count > 0) {
        PCS_TRY(pcs_input_require(&reader->input, header->start, 1, sizeof sizes, "its points"));
        PCS_TRY(pcs_input_read(&reader->input, header->start, sizes, sizeof sizes));
    }
    PCS_TRY(pcs_check_point_count(reader->context, header->count));
    size_t unpadded = 0;
    for (const pcs_field *field = scene->fields; field < scene->fields + scene->field_count;
         field++) {
        unpadded += pcs_field_is_padding(field) ? 0 : field->width * pcs_type_size(field->type);
    }
    bool padded = sizes[1] == header->count * scene->record_size;
    if ((!padded && sizes[1] != header->count * unpadded) || sizes[1] / BEST_LZF_RATIO > sizes[0]) {
        return bad_header(reader, "the compressed data cannot hold POINTS points");
    }
    uint8_t *packed = NULL;
    uint8_t *columns = NULL;
    PCS_TRY(pcs_input_take(&reader->input, header->start + (header->count > 0 ? sizeof sizes : 0),
                           sizes[0], "its compressed points", &scene->arena, &packed));
    PCS_NEW(reader->context, &scene->arena, columns, sizes[1]);
    if (sizes[1] > 0 &&
        (sizes[0] == 0 || lzf_decompress(packed, sizes[0], columns, sizes[1]) != sizes[1])) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT, "the compressed points are damaged");
    }
    bind_columns(scene, columns, header->count, padded);
    return PCSEM_OK;
}

static pcsem_status open_pcd(pcs_reader *reader) {
    static const char *const NAMES[] = {"PCD, binary", "PCD, ascii", "PCD, compressed"};
    static pcsem_status (*const READERS[])(pcs_reader *, const pcd *) = {expect_records, read_rows,
                                                                         read_compressed};
    pcd *header = NULL;
    PCS_NEW_ZEROED(reader->context, &reader->scene->arena, header, 1);
    reader->file->kept = header;
    PCS_TRY(split_header(reader, header));
    PCS_TRY(add_fields(reader, header));
    PCS_TRY(parse_shape(reader, header));
    for (size_t i = 0; i < PCS_COUNT(ENCODINGS); i++) {
        if (pcs_text_among(header->values[DATA], ENCODINGS[i])) {
            reader->scene->format = NAMES[i];
            return READERS[i](reader, header);
        }
    }
    return bad_header(reader, "DATA is not ascii, binary or binary_compressed");
}

/* PCL finds 8-bit colour only in one packed field. */
static bool packs_colour(const pcsem_scene *piece) {
    return !pcs_came_from(piece, &pcs_pcd_format) && pcs_scene_has(piece, PCS_RED) &&
           !pcs_name_among(piece->roles[PCS_RED].name, "rgb rgba") &&
           !pcs_type_is_float(piece->roles[PCS_RED].type) &&
           pcs_scene_colour_range(piece) == UINT8_MAX;
}

static pcsem_status pack_colour(pcs_writer *writer, const pcsem_scene *piece, pcs_field *out) {
    *out = (pcs_field){.name = "rgb", .type = PCSEM_UINT8, .stride = 4, .width = 1};
    PCS_NEW_ZEROED(writer->context, &writer->scratch, out->data, 4 * piece->count + 4);
    for (size_t channel = 0; channel < 3; channel++) {
        pcs_field byte = pcs_field_element(out, 2 - channel);
        pcs_field_copy(&byte, &piece->roles[PCS_RED + channel], 0, piece->count);
    }
    out->type = PCSEM_FLOAT32;
    return PCSEM_OK;
}

/* The first column of a field has its width; the rest have no name. */
static void add_field(const pcs_writer *writer, pcs_packing *packing, pcs_field field) {
    const pcsem_scene *piece = packing->scene;
    bool native = pcs_came_from(piece, &pcs_pcd_format);
    const char *name = native ? field.name : pcs_usual_name(piece, &field);
    name = pcs_field_is_padding(&field) ? "_" : name;
    /* As text, a float cannot carry every pattern of bits. */
    if (pcs_field_is_packed_colour(&field) && writer->options.encoding == PCSEM_ENCODING_ASCII) {
        field.type = PCSEM_UINT32;
    }
    /* PCL's point types take a label only as 32 unsigned bits. */
    bool widened = field.type_is_free && field.type == PCSEM_UINT8;
    for (size_t i = 0; i < field.width; i++) {
        pcs_column *column = pcs_packing_append(packing, i == 0 ? name : NULL,
                                                widened ? PCSEM_UINT32 : pcs_field_type(&field),
                                                pcs_field_element(&field, i));
        column->to.width = field.width;
    }
}

static pcsem_status lay_out(pcs_writer *writer, const pcsem_scene *piece, pcs_packing *packing) {
    PCS_TRY(pcs_packing_start(packing, piece, &writer->scratch, "PCD"));
    bool packed = packs_colour(piece);
    for (size_t i = 0; i < piece->field_count; i++) {
        pcs_field field = piece->fields[i];
        bool absorbed = packed && (pcs_scene_plays(piece, &field, PCS_GREEN) ||
                                   pcs_scene_plays(piece, &field, PCS_BLUE));
        if (packed && pcs_scene_plays(piece, &field, PCS_RED)) {
            PCS_TRY(pack_colour(writer, piece, &field));
        }
        if (field.words) {
            pcs_writer_drop(writer, "the words in", field.name);
        } else if (!absorbed && (writer->options.encoding == PCSEM_ENCODING_BINARY ||
                                 !pcs_field_is_padding(&field))) {
            add_field(writer, packing, field);
        }
    }
    return PCSEM_OK;
}

static void print_fields(pcs_writer *writer, const pcs_packing *packing) {
    static const char *const TITLES[] = {"FIELDS", "SIZE", "TYPE", "COUNT"};
    for (size_t key = FIELDS; key <= COUNT; key++) {
        pcs_print(writer->context, &writer->text, "\n%s", TITLES[key]);
        for (size_t i = 0; i < packing->column_count; i += packing->columns[i].to.width) {
            const pcs_field *field = &packing->columns[i].to;
            pcs_buffer_append(&writer->text, " ", 1);
            if (key == FIELDS) {
                pcs_print_word(&writer->text, field->name);
            } else if (key == TYPE) {
                pcs_buffer_append(&writer->text, &TYPE_LETTERS[field->type], 1);
            } else {
                pcs_print(writer->context, &writer->text, "%zu",
                          key == SIZE ? pcs_type_size(field->type) : field->width);
            }
        }
    }
}

static pcsem_status write_header(pcs_writer *writer, const pcs_packing *packing) {
    const pcsem_scene *piece = packing->scene;
    pcd shape = {.height = 1, .viewpoint = {0, 0, 0, 1}};
    if (pcs_came_from(piece, &pcs_pcd_format)) {
        shape = *(const pcd *)piece->file->kept;
    }
    if (piece->width > 0 || shape.width > 1 || shape.count != writer->total) {
        shape.width = piece->width > 0 ? piece->width : writer->total;
    }
    if (piece->sensor.has_origin) {
        memcpy(shape.viewpoint, piece->sensor.origin, sizeof piece->sensor.origin);
    }
    pcs_print(writer->context, &writer->text, "# .PCD v0.7 - Point Cloud Data file format\n");
    pcs_crs_print_comments(writer, piece, "#");
    pcs_print(writer->context, &writer->text, "VERSION 0.7");
    print_fields(writer, packing);
    pcs_print(writer->context, &writer->text, "\nWIDTH %ju\nHEIGHT %ju\nVIEWPOINT",
              (uintmax_t)shape.width,
              (uintmax_t)(shape.width > 0 ? writer->total / shape.width : shape.height));
    pcs_field viewpoint = {
        .type = PCSEM_FLOAT64, .data = (uint8_t *)shape.viewpoint, .stride = sizeof(double)};
    for (size_t i = 0; i < VIEWPOINT_VALUES; i++) {
        char text[PCS_NUMBER_SIZE];
        size_t length = pcs_print_value(writer->context, &viewpoint, i, text);
        pcs_print(writer->context, &writer->text, " %.*s", (int)length, text);
    }
    pcs_print(writer->context, &writer->text, "\nPOINTS %ju\nDATA %s\n", (uintmax_t)writer->total,
              ENCODINGS[writer->options.encoding]);
    return pcs_write_text(writer);
}

static pcsem_status write_compressed(pcs_writer *writer, const pcs_packing *packing) {
    size_t count = packing->scene->count;
    size_t size = count * packing->record_size;
    if (!pcs_writer_is_whole(writer, packing->scene) || size > INT32_MAX) {
        return PCS_FAIL(
            writer->context, PCSEM_ERROR_LIMIT,
            "a compressed PCD file is made in one piece, of at most 2 GB: write binary");
    }
    size_t room = size + size / 16 + 64;
    uint8_t *records = NULL;
    uint8_t *columns = NULL;
    PCS_NEW(writer->context, &writer->scratch, records, room);
    PCS_NEW(writer->context, &writer->scratch, columns, size);
    PCS_TRY(pcs_pack(packing, 0, count, records));
    for (size_t i = 0; i < packing->column_count; i += packing->columns[i].to.width) {
        const pcs_field *field = &packing->columns[i].to;
        size_t bytes = field->width * pcs_type_size(field->type);
        pcs_copy_strided(columns + count * field->place, bytes, records + field->place,
                         packing->record_size, bytes, count);
    }
    uint32_t sizes[2] = {lzf_compress(columns, (unsigned)size, records, (unsigned)room),
                         (uint32_t)size};
    PCS_TRY(pcs_output_write(&writer->output, sizes, sizeof sizes));
    return pcs_output_write(&writer->output, records, sizes[0]);
}

static pcsem_status append(pcs_writer *writer, const pcsem_scene *piece) {
    pcs_packing packing;
    PCS_TRY(lay_out(writer, piece, &packing));
    if (writer->written == 0) {
        PCS_TRY(write_header(writer, &packing));
    }
    if (writer->options.encoding == PCSEM_ENCODING_BINARY) {
        return pcs_write_records(writer, &writer->output, &packing);
    }
    return writer->options.encoding == PCSEM_ENCODING_ASCII ? pcs_write_rows(writer, &packing, ' ')
                                                            : write_compressed(writer, &packing);
}

const pcs_file_format pcs_pcd_format = {"pcd", recognise, open_pcd, append};
