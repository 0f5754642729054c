/* KITTI scans: bare records of four floats. SemanticKITTI adds a .label file, beside the scan or in
 * ../labels, with 16 bits of class and 16 of instance for each point. */
#include "io/reader.h"
#include "io/writer.h"

#include <string.h>

enum {
    LABEL_SIZE = 4
};

/* Floats hold a position this far out to half a millimetre. */
static const double FLOAT_RANGE = 8192;

static void label_path(const pcsem_context *context, const char *scan, const char *folder,
                       char out[PCS_PATH_SIZE]) {
    const char *name = pcs_file_name(scan);
    pcs_format(context, out, PCS_PATH_SIZE, "%.*s%s%.*slabel", (int)(name - scan), scan, folder,
               (int)(pcs_extension(scan).begin - name), name);
}

static pcsem_status take_labels(pcs_reader *reader, pcs_input *input, const char *path) {
    pcsem_scene *scene = reader->scene;
    PCS_TRY(pcs_input_open(input, reader->context, path));
    if (input->size != scene->count * LABEL_SIZE) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "it has %ju bytes, where the scan's %zu points need %zu: one of the two is "
                        "truncated, or they are no pair",
                        (uintmax_t)input->size, scene->count, scene->count * LABEL_SIZE);
    }
    reader->file->sources[1] = input->status;
    pcs_field field = {.name = "label", .type = PCSEM_UINT16, .stride = LABEL_SIZE};
    PCS_TRY(pcs_input_take(input, 0, input->size, "its labels", &scene->arena, &field.data));
    PCS_TRY(pcs_scene_add(scene, field));
    field = pcs_field_element(&field, scene->count > 0);
    field.name = "instance";
    return pcs_scene_add(scene, field);
}

bool pcs_kitti_find_labels(const pcsem_context *context, const char *scan,
                           char path[PCS_PATH_SIZE]) {
    static const char *const FOLDERS[] = {"", "../labels/"};
    bool found = false;
    for (size_t i = 0; !found && i < PCS_COUNT(FOLDERS); i++) {
        label_path(context, scan, FOLDERS[i], path);
        found = stat(path, &(struct stat){0}) == 0;
    }
    return found;
}

static pcsem_status read_labels(pcs_reader *reader) {
    char path[PCS_PATH_SIZE];
    if (!pcs_kitti_find_labels(reader->context, reader->scene->name, path)) {
        return PCSEM_OK;
    }
    pcs_input input;
    pcsem_status status = take_labels(reader, &input, path);
    pcs_input_close(&input);
    return pcs_blame(reader->context, status, path);
}

/* nuScenes has a fifth value, the number of the laser. */
static bool has_five_values(const pcs_reader *reader) {
    size_t count = pcs_length(reader->head) / (5 * sizeof(float));
    pcs_field fifth = {.type = PCSEM_FLOAT32,
                       .data = (uint8_t *)reader->head.begin + (count > 0 ? 4 * sizeof(float) : 0),
                       .stride = 5 * sizeof(float)};
    pcs_field first = fifth;
    first.data = (uint8_t *)reader->head.begin;
    pcs_range range = pcs_field_range(&fifth, count);
    return count >= 16 && reader->input.size % fifth.stride == 0 && range.whole && range.low >= 0 &&
           range.high <= UINT8_MAX && !pcs_field_range(&first, count).whole;
}

static pcsem_status open_kitti(pcs_reader *reader) {
    pcsem_scene *scene = reader->scene;
    if (pcs_text_among(pcs_extension(scene->name), "label") ||
        strncmp(reader->head.begin, "CCB", 3) == 0) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "it is not a KITTI scan: for a .label file give its .bin, and from "
                        "CloudCompare save PLY or LAS");
    }
    const char *usual = has_five_values(reader) ? "x,y,z,intensity,ring" : "x,y,z,intensity";
    pcs_text names = pcs_text_of(reader->options.columns ? reader->options.columns : usual);
    while (names.begin) {
        PCS_TRY(pcs_reader_add(reader, pcs_take_cell(&names, ','), PCSEM_FLOAT32, 1));
    }
    size_t count = reader->input.size / scene->record_size;
    if (reader->input.size % scene->record_size != 0) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "its size is no multiple of %zu bytes: it is truncated, or its points are "
                        "not %zu floats, and you need to name the columns",
                        scene->record_size, scene->field_count);
    }
    PCS_TRY(pcs_check_point_count(reader->context, count));
    char *records = NULL;
    PCS_TRY(pcs_reader_rest(reader, 0, &records, &(size_t){0}));
    pcs_scene_bind(scene, (uint8_t *)records, count);
    scene->format = "KITTI";
    scene->sensor.has_origin = true;
    return read_labels(reader);
}

static pcsem_status write_labels(pcs_writer *writer, const pcsem_scene *piece, pcs_output *output) {
    pcs_field codes;
    PCS_TRY(pcs_writer_codes(writer, piece, &codes));
    pcs_packing packing;
    PCS_TRY(pcs_packing_start(&packing, piece, &writer->scratch, "a .label file"));
    pcs_packing_append(&packing, "label", PCSEM_UINT16, codes);
    const pcs_field *instance = pcs_scene_find(piece, "instance");
    if (instance) {
        pcs_packing_append(&packing, "instance", PCSEM_UINT16, *instance);
    }
    packing.record_size = LABEL_SIZE;
    return pcs_write_records(writer, output, &packing);
}

static pcsem_status check_range(const pcs_writer *writer, const pcsem_scene *piece) {
    pcs_bounds bounds;
    PCS_TRY(pcs_writer_bounds(writer, piece, &bounds));
    for (size_t axis = 0; bounds.count > 0 && axis < 3; axis++) {
        double farthest = PCS_MAX(bounds.max[axis], -bounds.min[axis]);
        if (pcs_field_type(&piece->roles[PCS_ROLE_X + axis]) != PCSEM_FLOAT32 &&
            (farthest > FLOAT_RANGE || piece->degrees)) {
            return PCS_FAIL(writer->context, PCSEM_ERROR_DATA,
                            "KITTI's 32-bit floats would move coordinates as large as %.0f: write "
                            "another format",
                            farthest);
        }
    }
    return PCSEM_OK;
}

static pcsem_status write_scan(pcs_writer *writer, const pcsem_scene *piece) {
    static const size_t ROLES[] = {PCS_ROLE_X, PCS_ROLE_Y, PCS_ROLE_Z, PCS_INTENSITY};
    pcs_packing packing;
    PCS_TRY(check_range(writer, piece));
    PCS_TRY(pcs_packing_start(&packing, piece, &writer->scratch, "KITTI"));
    bool native = pcs_came_from(piece, &pcs_kitti_format);
    for (size_t i = 0; !native && i < PCS_COUNT(ROLES) && piece->roles[ROLES[i]].type; i++) {
        pcs_packing_append(&packing, piece->roles[ROLES[i]].name, PCSEM_FLOAT32,
                           piece->roles[ROLES[i]]);
    }
    packing.record_size = native ? 0 : PCS_COUNT(ROLES) * sizeof(float);
    for (const pcs_field *field = piece->fields; field < piece->fields + piece->field_count;
         field++) {
        bool held = pcs_scene_is_axis(piece, field) || pcs_scene_plays(piece, field, PCS_INTENSITY);
        if (native && (held || field->in_record)) {
            pcs_packing_append(&packing, field->name, PCSEM_FLOAT32, *field);
        } else if (!held && !pcs_scene_plays(piece, field, PCS_ROLE_LABEL) &&
                   !pcs_field_is_padding(field) && field != pcs_scene_find(piece, "instance")) {
            pcs_writer_drop(writer, "the field", field->name);
        }
    }
    return pcs_write_records(writer, &writer->output, &packing);
}

static pcsem_status append(pcs_writer *writer, const pcsem_scene *piece) {
    if (pcs_text_among(writer->extension, "label")) {
        return write_labels(writer, piece, &writer->output);
    }
    PCS_TRY(write_scan(writer, piece));
    char path[PCS_PATH_SIZE];
    label_path(writer->context, writer->path, "", path);
    if (!piece->roles[PCS_ROLE_LABEL].type) {
        return stat(path, &(struct stat){0}) != 0
                   ? PCSEM_OK
                   : PCS_FAIL(writer->context, PCSEM_ERROR_DATA,
                              "%s would be taken for this scan's labels: remove it first", path);
    }
    if (writer->written == 0) {
        PCS_TRY(pcs_writer_claim(writer, piece, path, &writer->companion));
    }
    return write_labels(writer, piece, &writer->companion);
}

const pcs_file_format pcs_kitti_format = {"bin label", NULL, open_kitti, append};
