/* Writes binary little-endian PLY. A PLY input gets its comments and other elements back. */
#include "io/crs.h"
#include "io/ply.h"
#include "io/writer.h"

#include <string.h>

static bool recognise(pcs_text head) {
    pcs_text line = pcs_trim(pcs_take_line(&head));
    if (pcs_length(line) > 3 && memcmp(line.begin, "\xef\xbb\xbf", 3) == 0) {
        line.begin += 3;
    }
    return pcs_text_among(line, "ply");
}

/* A 64-bit integer becomes a double if that is exact, and otherwise two halves. */
static pcsem_status add_wide(pcs_writer *writer, pcs_packing *packing, const pcs_field *field) {
    const pcsem_scene *piece = packing->scene;
    pcs_range range = pcs_field_range(field, piece->count);
    bool meaningful = pcs_role_of(field->name) < PCS_ROLE_COUNT;
    pcs_field plain = *field;
    if (meaningful || (pcs_writer_is_whole(writer, piece) && field->width == 1 &&
                       PCS_MAX(range.high, -range.low) < 0x1p53)) {
        plain.scale = 1;
    } else {
        plain.type = PCSEM_UINT32;
        plain.width *= 2;
    }
    return pcs_packing_flatten(packing, &plain, field->name);
}

static pcsem_status add_field(pcs_writer *writer, pcs_packing *packing, const pcs_field *field) {
    const pcsem_scene *piece = packing->scene;
    if (field->words) {
        pcs_writer_drop(writer, "the words in", field->name);
        return PCSEM_OK;
    }
    if (!pcs_ply_type_name(pcs_field_type(field))) {
        return add_wide(writer, packing, field);
    }
    if (pcs_came_from(piece, &pcs_ply_format)) {
        pcs_packing_append(packing, field->name, field->type, *field);
        return PCSEM_OK;
    }
    const char *name = pcs_usual_name(piece, field);
    bool colour = pcs_role_of(name) <= PCS_BLUE && pcs_scene_plays(piece, field, pcs_role_of(name));
    if (colour && field->type == PCSEM_UINT16 && pcs_scene_colour_range(piece) == UINT8_MAX) {
        pcs_packing_append(packing, name, PCSEM_UINT8, *field);
        return PCSEM_OK;
    }
    return pcs_packing_flatten(packing, field, name);
}

static void print_text(pcs_writer *writer, pcs_text text) {
    pcs_buffer_append(&writer->text, text.begin, pcs_length(text));
}

static const char *any_type_name(pcsem_type type) {
    const char *wide = type == PCSEM_INT64 ? "int64" : "uint64";
    return pcs_ply_type_name(type) ? pcs_ply_type_name(type) : wide;
}

static void print_properties(pcs_writer *writer, const pcs_ply_element *element, bool lists_only) {
    for (size_t i = 0; i < element->property_count; i++) {
        const pcs_ply_property *property = &element->properties[i];
        if (property->count_type) {
            pcs_print(writer->context, &writer->text, "property list %s %s ",
                      any_type_name(property->count_type), any_type_name(property->type));
        } else if (!lists_only) {
            pcs_print(writer->context, &writer->text, "property %s ",
                      any_type_name(property->type));
        } else {
            continue;
        }
        print_text(writer, property->name);
        print_text(writer, pcs_text_of("\n"));
    }
}

static void print_element(pcs_writer *writer, const pcs_packing *packing, const pcs_ply *ply,
                          const pcs_ply_element *element) {
    bool vertices = element == ply->vertices;
    print_text(writer, pcs_text_of("element "));
    print_text(writer, element->name);
    pcs_print(writer->context, &writer->text, " %ju\n",
              (uintmax_t)(vertices ? writer->total : element->count));
    for (size_t i = 0; vertices && i < packing->column_count; i++) {
        const pcs_field *field = &packing->columns[i].to;
        pcs_print(writer->context, &writer->text, "property %s ", pcs_ply_type_name(field->type));
        pcs_print_word(&writer->text, field->name);
        print_text(writer, pcs_text_of("\n"));
    }
    print_properties(writer, element, vertices);
}

static pcsem_status write_bodies(pcs_writer *writer, const pcs_ply_element *first,
                                 const pcs_ply_element *end) {
    for (; first < end; first++) {
        PCS_TRY(pcs_output_write(&writer->output, first->body.data, first->body.size));
    }
    return PCSEM_OK;
}

static pcsem_status write_start(pcs_writer *writer, const pcs_packing *packing,
                                const pcs_ply *ply) {
    print_text(writer, pcs_text_of("ply\nformat binary_little_endian 1.0\n"));
    if (!ply->header.begin) {
        pcs_crs_print_comments(writer, packing->scene, "comment");
    }
    for (pcs_text rest = ply->header; rest.begin != rest.end;) {
        pcs_text line = pcs_take_line(&rest);
        if (pcs_text_among(pcs_take_word(&(pcs_text){line.begin, line.end}), "comment obj_info")) {
            print_text(writer, line);
            print_text(writer, pcs_text_of("\n"));
        }
    }
    for (size_t i = 0; i < ply->element_count; i++) {
        print_element(writer, packing, ply, &ply->elements[i]);
    }
    print_text(writer, pcs_text_of("end_header\n"));
    PCS_TRY(pcs_write_text(writer));
    return write_bodies(writer, ply->elements, ply->vertices);
}

typedef struct lists_job {
    const pcs_packing *packing;
    const pcs_ply *ply;
} lists_job;

static pcsem_status pack_with_lists(void *argument, pcs_span span, pcs_buffer *out) {
    const lists_job *job = argument;
    const size_t *starts = job->ply->list_starts;
    for (size_t point = span.begin; point < span.end; point++) {
        uint8_t *record = pcs_buffer_extend(out, job->packing->record_size);
        PCS_ALLOCATED(job->packing->scene->context, record);
        PCS_TRY(pcs_pack(job->packing, point, 1, record));
        pcs_buffer_append(out, job->ply->vertices->body.data + starts[point],
                          starts[point + 1] - starts[point]);
    }
    return PCSEM_OK;
}

static pcsem_status append(pcs_writer *writer, const pcsem_scene *piece) {
    pcs_ply_element vertices = {.name = pcs_text_of("vertex")};
    pcs_ply cloud = {.elements = &vertices, .element_count = 1, .vertices = &vertices};
    const pcs_ply *ply = pcs_came_from(piece, &pcs_ply_format) ? piece->file->kept : &cloud;
    pcs_packing packing;
    PCS_TRY(pcs_packing_start(&packing, piece, &writer->scratch, "PLY"));
    for (size_t i = 0; i < piece->field_count; i++) {
        PCS_TRY(add_field(writer, &packing, &piece->fields[i]));
    }
    if (writer->written == 0) {
        PCS_TRY(write_start(writer, &packing, ply));
    }
    lists_job job = {&packing, ply};
    PCS_TRY(ply->list_starts
                ? pcs_write_in_order(writer, piece->count, PCS_POINT_CHUNK, pack_with_lists, &job)
                : pcs_write_records(writer, &writer->output, &packing));
    return pcs_writer_is_last(writer, piece)
               ? write_bodies(writer, ply->vertices + 1, ply->elements + ply->element_count)
               : PCSEM_OK;
}

const pcs_file_format pcs_ply_format = {"ply", recognise, pcs_ply_open, append};
