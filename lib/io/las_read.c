/* Reads LAS and LAZ. Every byte around the points is kept for the writer. */
#include "base/bytes.h"
#include "io/las.h"
#include "io/laz.h"
#include "io/reader.h"

#include <math.h>
#include <string.h>

enum {
    HAS_SCALE = 8,
    HAS_OFFSET = 16,
    /* Two flags in the point format say that the points are compressed. */
    FORMAT_BITS = 0x3f,
    EVLR_HEADER_SIZE = 60
};

static pcsem_status damaged(const pcs_reader *reader, const char *fault) {
    return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT, "the LAS header is damaged: %s", fault);
}

static pcsem_status parse_header(pcs_reader *reader, pcs_las *las) {
    pcs_las_header *header = &las->header;
    if (!pcs_las_format.recognise(reader->head)) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "it is not a LAS or LAZ file: it does not start with \"LASF\"");
    }
    PCS_TRY(pcs_input_require(&reader->input, 0, 1, PCS_LAS_OLD_HEADER, "its header"));
    memcpy(header, reader->head.begin, PCS_LAS_OLD_HEADER);
    header->format &= FORMAT_BITS;
    if (header->major != 1 || header->minor > 4 || header->format >= PCS_LAS_FORMATS) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "it is LAS %d.%d with point format %d; 1.0 to 1.4 and 0 to 10 are known",
                        header->major, header->minor, header->format);
    }
    size_t known = pcs_las_known_size(header);
    if (header->size < known || header->points_start < header->size ||
        header->record_size < pcs_las_shapes[header->format].size) {
        return damaged(reader, "its size, or that of a point, is too small");
    }
    PCS_TRY(pcs_input_require(&reader->input, 0, 1, header->points_start, "its header"));
    memcpy((uint8_t *)header + PCS_LAS_OLD_HEADER, reader->head.begin + PCS_LAS_OLD_HEADER,
           known - PCS_LAS_OLD_HEADER);
    for (size_t axis = 0; axis < 3; axis++) {
        if (!isnormal(header->scale[axis]) || !isfinite(header->offset[axis])) {
            return damaged(reader, "a scale is 0, or a scale or an offset is not finite");
        }
    }
    if (header->count > 0 && header->old_count > 0 && header->old_count != UINT32_MAX &&
        header->old_count != (uint32_t)header->count) {
        return damaged(reader, "its two counts of points disagree");
    }
    reader->count = header->count > 0 ? header->count : header->old_count;
    return PCSEM_OK;
}

static bool take_vlr(pcs_cursor *in, bool extended, uint64_t start, pcs_vlr *vlr) {
    size_t size = extended ? EVLR_HEADER_SIZE : sizeof vlr->header;
    const uint8_t *bytes = pcs_get_bytes(in, 1, size);
    if (!bytes) {
        return false;
    }
    *vlr = (pcs_vlr){.start = start, .extended = extended};
    memcpy(&vlr->header, bytes, sizeof vlr->header);
    uint64_t length = vlr->header.length;
    if (extended) {
        memcpy(&length, bytes + offsetof(pcs_vlr_header, length), sizeof length);
    }
    vlr->payload = (pcs_bytes){pcs_get_bytes(in, length, 1), length};
    vlr->whole = (pcs_bytes){bytes, size + length};
    return !in->failed;
}

static pcsem_status read_vlrs(pcs_reader *reader, pcs_las *las) {
    const pcs_las_header *header = &las->header;
    pcs_arena *arena = &reader->scene->arena;
    uint8_t *bytes = NULL;
    PCS_TRY(pcs_input_take(&reader->input, 0, header->points_start, "its header", arena, &bytes));
    las->header_bytes = (pcs_bytes){bytes, header->size};
    pcs_cursor in = {bytes + header->size, header->points_start - header->size, false};
    if (header->evlr_count > 0) {
        PCS_TRY(pcs_input_require(&reader->input, header->evlrs_start, header->evlr_count,
                                  EVLR_HEADER_SIZE, "its extended records"));
    }
    size_t room = PCS_MIN(header->vlr_count, in.left / sizeof(pcs_vlr_header) + 1);
    PCS_NEW(reader->context, arena, las->vlrs, room + header->evlr_count);
    while (las->vlr_count < header->vlr_count) {
        if (!take_vlr(&in, false, 0, &las->vlrs[las->vlr_count++])) {
            return damaged(reader, "its variable-length records run into the points");
        }
    }
    las->gap = (pcs_bytes){in.data, in.left};
    return PCSEM_OK;
}

static pcsem_status read_tail(pcs_reader *reader, pcs_las *las, uint64_t points_end) {
    const pcs_las_header *header = &las->header;
    bool waves = header->waves_start >= points_end && header->waves_start < reader->input.size;
    las->tail_start = header->evlr_count > 0 ? header->evlrs_start : reader->input.size;
    las->tail_start = waves ? PCS_MIN(header->waves_start, las->tail_start) : las->tail_start;
    if (las->tail_start < points_end) {
        return damaged(reader, "it promises more points than lie before its extended records");
    }
    char *data = NULL;
    PCS_TRY(pcs_reader_rest(reader, las->tail_start, &data, &las->tail.size));
    las->tail.data = (uint8_t *)data;
    pcs_cursor in = {las->tail.data, las->tail.size, false};
    pcs_get_bytes(&in, header->evlr_count > 0 ? header->evlrs_start - las->tail_start : 0, 1);
    for (size_t i = 0; i < header->evlr_count; i++) {
        if (!take_vlr(&in, true, reader->input.size - in.left, &las->vlrs[las->vlr_count++])) {
            return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                            "the file is truncated: it ends inside an extended record");
        }
    }
    return PCSEM_OK;
}

static const pcs_vlr *find_vlr(const pcs_las *las, const char *user, unsigned id) {
    for (size_t i = 0; i < las->vlr_count; i++) {
        if (pcs_vlr_is(&las->vlrs[i], user, id)) {
            return &las->vlrs[i];
        }
    }
    return NULL;
}

/* LASzip obeys every record with its name, whatever the id, and sees no extended ones. */
static const pcs_vlr *only_laszip_vlr(const pcs_las *las) {
    size_t count = 0;
    for (size_t i = 0; i < las->vlr_count; i++) {
        count += pcs_vlr_is(&las->vlrs[i], "laszip encoded", las->vlrs[i].header.id);
    }
    return count == 1 ? find_vlr(las, "laszip encoded", PCS_LAS_LASZIP_ID) : NULL;
}

static pcsem_status locate_points(pcs_reader *reader, pcs_las *las, bool compressed) {
    const pcs_las_header *header = &las->header;
    if (compressed) {
        const pcs_vlr *vlr = only_laszip_vlr(las);
        uint64_t end = 0;
        if (!vlr) {
            return damaged(reader, "the points are compressed, but it has no single LASzip record");
        }
        PCS_TRY(pcs_laz_open(reader, header, vlr->payload, &end));
        return read_tail(reader, las, end);
    }
    PCS_TRY(pcs_reader_expect_records(reader, header->points_start, reader->count));
    uint64_t end = header->points_start + reader->count * header->record_size;
    PCS_TRY(read_tail(reader, las, end));
    uint64_t left = las->tail_start - end;
    bool surplus = left > 0 && (left % header->record_size == 0 ||
                                (reader->count == 0 && left > header->record_size));
    return surplus ? pcs_reader_surplus(reader, reader->count) : PCSEM_OK;
}

/* The field of one descriptor; it has no type if the descriptor makes no sense. */
static pcs_field describe_extra(const pcs_extra_bytes *descriptor) {
    size_t types = PCS_COUNT(pcs_las_extra_types);
    pcs_field field = {.in_record = true};
    if (descriptor->type == 0) {
        field.type = PCSEM_UINT8;
        field.width = descriptor->options;
    } else if (descriptor->type <= 3 * types) {
        field.type = pcs_las_extra_types[(descriptor->type - 1U) % types];
        field.width = (descriptor->type - 1U) / types + 1;
        double scale = descriptor->options & HAS_SCALE ? descriptor->scale[0] : 1;
        double offset = descriptor->options & HAS_OFFSET ? descriptor->offset[0] : 0;
        if (isnormal(scale) && isfinite(offset) && (scale != 1 || offset != 0)) {
            field.scale = scale;
            field.offset = offset;
        }
    }
    return field;
}

static pcsem_status add_described(pcs_reader *reader, pcs_las *las, pcs_bytes payload) {
    pcs_extra_bytes descriptor;
    for (size_t at = 0; at + sizeof descriptor <= payload.size; at += sizeof descriptor) {
        memcpy(&descriptor, payload.data + at, sizeof descriptor);
        pcs_field field = describe_extra(&descriptor);
        size_t size = field.width * pcs_type_size(field.type);
        if (size == 0 || las->described + size > las->header.record_size) {
            break;
        }
        char name[sizeof descriptor.name + 1] = "unnamed";
        if (descriptor.name[0]) {
            memcpy(name, descriptor.name, sizeof descriptor.name);
        }
        field.name = name;
        field.place = las->described;
        PCS_TRY(pcs_scene_add(reader->scene, field));
        las->described += size;
        las->descriptors = (pcs_bytes){payload.data, at + sizeof descriptor};
    }
    return PCSEM_OK;
}

static pcsem_status add_fields(pcs_reader *reader, pcs_las *las) {
    pcsem_scene *scene = reader->scene;
    pcs_field standard[PCS_LAS_MOST_FIELDS];
    size_t count = pcs_las_fields(&las->header, standard);
    for (size_t i = 0; i < count; i++) {
        PCS_TRY(pcs_scene_add(scene, standard[i]));
    }
    las->described = pcs_las_shapes[las->header.format].size;
    const pcs_vlr *extra = find_vlr(las, "LASF_Spec", PCS_LAS_EXTRA_BYTES_ID);
    if (extra) {
        PCS_TRY(add_described(reader, las, extra->payload));
    }
    if (las->described < scene->record_size) {
        PCS_TRY(pcs_scene_add(scene, (pcs_field){.name = "extra_bytes",
                                                 .type = PCSEM_UINT8,
                                                 .width = scene->record_size - las->described,
                                                 .in_record = true,
                                                 .place = las->described}));
    }
    las->field_count = scene->field_count;
    PCS_NEW_COPY(reader->context, &scene->arena, las->fields, scene->fields, scene->field_count);
    return PCSEM_OK;
}

pcsem_status pcs_las_open(pcs_reader *reader) {
    enum {
        NAME_SIZE = sizeof "LAS 1.4, point format 10"
    };
    pcsem_scene *scene = reader->scene;
    pcs_las *las = NULL;
    PCS_NEW_ZEROED(reader->context, &scene->arena, las, 1);
    PCS_TRY(parse_header(reader, las));
    bool compressed = (uint8_t)reader->head.begin[offsetof(pcs_las_header, format)] > FORMAT_BITS;
    scene->record_size = las->header.record_size;
    PCS_TRY(read_vlrs(reader, las));
    PCS_TRY(locate_points(reader, las, compressed));
    PCS_TRY(add_fields(reader, las));
    for (size_t part = 0; part < PCS_CRS_PARTS; part++) {
        const pcs_vlr *vlr = find_vlr(las, "LASF_Projection", pcs_las_crs_ids[part]);
        vlr = vlr ? vlr : find_vlr(las, "liblas", pcs_las_crs_ids[part]);
        reader->file->crs[part] = vlr ? vlr->payload : (pcs_bytes){0};
    }
    char *name = NULL;
    PCS_NEW(reader->context, &scene->arena, name, NAME_SIZE);
    pcs_format(reader->context, name, NAME_SIZE, "%s 1.%d, point format %d",
               compressed ? "LAZ" : "LAS", las->header.minor, las->header.format);
    scene->format = name;
    scene->las_classes = true;
    reader->file->kept = las;
    return PCSEM_OK;
}
