#include "io/reader.h"

#include "io/crs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    FIRST_HEAD = 4096,
    LARGEST_HEADER = 4 << 20,
    LONGEST_NAME = 255
};

static pcsem_status read_head(pcs_reader *reader, size_t size) {
    size = (size_t)PCS_MIN(size, reader->input.size);
    uint8_t *bytes = NULL;
    PCS_TRY(pcs_input_take(&reader->input, 0, size, "its header", &reader->scene->arena, &bytes));
    reader->head = (pcs_text){(char *)bytes, (char *)bytes + size};
    return PCSEM_OK;
}

pcsem_status pcs_reader_reach(pcs_reader *reader, const char *marker) {
    for (;;) {
        size_t size = pcs_length(reader->head);
        for (pcs_text rest = reader->head; rest.begin < rest.end;) {
            pcs_text line = pcs_take_line(&rest);
            bool complete = rest.begin[-1] == '\n' || size == reader->input.size;
            if (complete && pcs_text_among(pcs_take_word(&line), marker)) {
                return PCSEM_OK;
            }
        }
        if (size == reader->input.size) {
            return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                            "the file is truncated or damaged: its header has no \"%s\" line",
                            marker);
        }
        if (size >= LARGEST_HEADER) {
            return PCS_FAIL(reader->context, PCSEM_ERROR_LIMIT,
                            "the header is over the limit of %d bytes", LARGEST_HEADER);
        }
        PCS_TRY(read_head(reader, 4 * size));
    }
}

pcsem_status pcs_reader_rest(pcs_reader *reader, uint64_t offset, char **data, size_t *size) {
    uint8_t *bytes = NULL;
    *size = reader->input.size - offset;
    PCS_TRY(pcs_input_take(&reader->input, offset, *size, "its contents", &reader->scene->arena,
                           &bytes));
    *data = (char *)bytes;
    return PCSEM_OK;
}

pcsem_status pcs_reader_add(pcs_reader *reader, pcs_text name, pcsem_type type, size_t width) {
    pcsem_scene *scene = reader->scene;
    if (pcs_length(name) > LONGEST_NAME || width > PCS_MAX_RECORD_SIZE ||
        scene->record_size + width * pcs_type_size(type) > PCS_MAX_RECORD_SIZE) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_LIMIT,
                        "field \"%.*s\" is over the limit of %d bytes a name, or %d a point",
                        PCS_QUOTED(name), LONGEST_NAME, PCS_MAX_RECORD_SIZE);
    }
    char text[LONGEST_NAME + 1];
    pcs_format(reader->context, text, sizeof text, "%.*s", (int)pcs_length(name), name.begin);
    if (!*text) {
        pcs_format(reader->context, text, sizeof text, "column_%zu", scene->field_count + 1);
    }
    pcs_field field = {
        .name = text, .type = type, .width = width, .in_record = true, .place = scene->record_size};
    scene->record_size += width * pcs_type_size(type);
    return pcs_scene_add(scene, field);
}

pcsem_status pcs_reader_load_plain(const pcs_reader *reader, uint64_t first, size_t count,
                                   uint8_t *records) {
    size_t size = reader->scene->record_size;
    return pcs_input_read(&reader->input, reader->start + first * size, records, count * size);
}

pcsem_status pcs_reader_expect_records(pcs_reader *reader, uint64_t start, uint64_t count) {
    char what[64];
    pcs_format(reader->context, what, sizeof what, "the %" PRIu64 " points that it promises",
               count);
    PCS_TRY(pcs_input_require(&reader->input, start, count, reader->scene->record_size, what));
    reader->start = start;
    reader->count = count;
    reader->load = pcs_reader_load_plain;
    return PCSEM_OK;
}

pcsem_status pcs_reader_surplus(const pcs_reader *reader, uint64_t promised) {
    return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                    "the file holds more than the %" PRIu64 " points that its header promises",
                    promised);
}

pcsem_status pcs_reader_check_rows(const pcs_reader *reader, uint64_t promised) {
    if (reader->scene->count < promised) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "the file is truncated: it has %zu of the %" PRIu64
                        " points that it promises",
                        reader->scene->count, promised);
    }
    return reader->scene->count > promised ? pcs_reader_surplus(reader, promised) : PCSEM_OK;
}

static pcsem_status choose_format(pcs_reader *reader, const char *path) {
    const pcs_file_format *format = &pcs_rgbd_format;
    if (!S_ISDIR(reader->input.status.st_mode)) {
        PCS_TRY(read_head(reader, FIRST_HEAD));
        format = pcs_format_of_content(reader->head);
        format = format ? format : pcs_format_of_name(path);
        if (reader->input.size == 0 && format != &pcs_kitti_format) {
            return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT, "the file is empty");
        }
    }
    if (!format && memchr(reader->head.begin, '\0', pcs_length(reader->head))) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT,
                        "it is not a point cloud in PLY, PCD, LAS, LAZ, text or KITTI format");
    }
    reader->file->format = format ? format : &pcs_table_format;
    if (reader->options.columns && reader->file->format->recognise) {
        pcs_log(reader->context, PCSEM_LOG_WARNING,
                "%s names its own fields, so the columns given are not used", path);
    }
    return PCSEM_OK;
}

static pcsem_status apply_options(pcs_reader *reader) {
    pcsem_scene *scene = reader->scene;
    const pcsem_read_options *options = &reader->options;
    double horizontal = options->horizontal_unit;
    double vertical = options->vertical_unit;
    if (!(horizontal >= 0 && vertical >= 0 && isfinite(horizontal + vertical))) {
        return PCS_FAIL(reader->context, PCSEM_ERROR_ARGUMENT, "a unit must be a positive length");
    }
    pcs_crs_units units = pcs_crs_find_units(reader->context, reader->file->crs);
    horizontal = horizontal > 0 ? horizontal : units.horizontal;
    vertical = vertical > 0 ? vertical : units.vertical;
    vertical = vertical > 0 ? vertical : horizontal;
    scene->degrees = options->horizontal_unit == 0 && (scene->degrees || units.degrees);
    for (size_t axis = 0; axis < 3; axis++) {
        double unit = axis < 2 ? horizontal : vertical;
        scene->units[axis] = unit > 0 ? unit : scene->units[axis];
    }
    bool given = options->up[0] != 0 || options->up[1] != 0 || options->up[2] != 0;
    if (given || options->estimate_up) {
        PCS_TRY(pcsem_scene_set_up(scene, given ? options->up : NULL));
    }
    return PCSEM_OK;
}

static pcsem_status open_format(pcs_reader *reader, const char *path) {
    pcsem_scene *scene = reader->scene;
    PCS_TRY(pcs_input_open(&reader->input, reader->context, path));
    PCS_ALLOCATED(reader->context, scene->name = pcs_copy_text(&scene->home, path, strlen(path)));
    PCS_NEW_ZEROED(reader->context, &scene->home, reader->file, 1);
    reader->file->sources[0] = reader->input.status;
    PCS_TRY(choose_format(reader, path));
    PCS_TRY(reader->file->format->open(reader));
    scene->file = reader->file;
    reader->count = reader->load ? reader->count : scene->count;
    return apply_options(reader);
}

static pcsem_status check_fields(pcs_reader *reader) {
    pcsem_scene *scene = reader->scene;
    const char *wanted = reader->options.label_field;
    if (wanted) {
        const pcs_field *field = pcs_scene_find(scene, wanted);
        if (!field) {
            char problem[PCS_MESSAGE_SIZE / 4];
            pcs_format(reader->context, problem, sizeof problem, "there is no field \"%s\"",
                       wanted);
            return pcs_scene_lacks(scene, problem);
        }
        scene->label_name = field->name;
    }
    pcs_scene_resolve(scene);
    if (!pcs_scene_has_axes(scene)) {
        (void)pcs_scene_lacks(scene, "the points need numeric fields x, y and z");
        return PCSEM_ERROR_FORMAT;
    }
    scene->degrees |= reader->options.horizontal_unit == 0 &&
                      pcs_name_among(scene->roles[PCS_ROLE_X].name, "longitude lon");
    return PCSEM_OK;
}

pcsem_status pcs_reader_open(pcs_reader *reader, pcsem_context *context, const char *path,
                             const pcsem_read_options *options) {
    *reader = (pcs_reader){.context = context};
    PCS_TRY(PCS_COPY_SIZED(context, &reader->options, options));
    PCS_TRY(pcsem_scene_create(&reader->scene, context));
    pcsem_scene *scene = reader->scene;
    PCS_TRY(pcs_blame(context, open_format(reader, path), path));
    if (reader->load) {
        /* A piece with no points must still have somewhere for its fields to point. */
        pcs_scene_bind(scene, (uint8_t *)reader->file, 0);
    }
    PCS_TRY(check_fields(reader));
    reader->blank = *scene;
    reader->opened = pcs_arena_mark(&scene->arena);
    return PCSEM_OK;
}

static pcsem_status load_piece(pcs_reader *reader, uint64_t first, size_t count) {
    pcsem_scene *scene = reader->scene;
    PCS_TRY(pcs_check_point_count(reader->context, count));
    pcs_arena_rewind(&scene->arena, reader->opened);
    pcs_arena arena = scene->arena;
    *scene = reader->blank;
    scene->arena = arena;
    scene->field_capacity = scene->field_count;
    PCS_NEW_COPY(reader->context, &scene->arena, scene->fields, reader->blank.fields,
                 scene->field_count);
    uint8_t *records = pcs_arena_take(&scene->arena, count, scene->record_size);
    PCS_ALLOCATED(reader->context, records);
    PCS_TRY(reader->load(reader, first, count, records));
    pcs_scene_bind(scene, records, count);
    return PCSEM_OK;
}

pcsem_status pcs_reader_load(pcs_reader *reader, uint64_t first, size_t count) {
    if (!reader->load) {
        return PCSEM_OK;
    }
    return pcs_blame(reader->context, load_piece(reader, first, count), reader->blank.name);
}

static pcsem_status copy_records(pcs_reader *reader, size_t step, pcs_output *copy) {
    for (uint64_t first = 0; first < reader->count; first += step) {
        pcs_progress(reader->context, "decompress", (double)first / (double)reader->count);
        PCS_TRY(pcs_reader_load(reader, first, PCS_MIN(step, reader->count - first)));
        const pcsem_scene *piece = reader->scene;
        PCS_TRY(pcs_output_write(copy, piece->records, piece->count * piece->record_size));
    }
    pcs_input_close(&reader->input);
    PCS_TRY(pcs_input_open(&reader->input, reader->context, copy->temporary));
    reader->is_slow = false;
    return pcs_reader_expect_records(reader, 0, reader->count);
}

pcsem_status pcs_reader_decompress(pcs_reader *reader, size_t step, const char *path) {
    pcs_output copy;
    PCS_TRY(pcs_output_open(&copy, reader->context, path));
    pcsem_status status = copy_records(reader, step, &copy);
    pcs_output_abandon(&copy);
    return status;
}

void pcs_reader_close(pcs_reader *reader) {
    pcs_input_close(&reader->input);
    pcsem_scene_free(reader->scene);
    reader->scene = NULL;
}

pcsem_status pcsem_scene_read(pcsem_scene **out, pcsem_context *context, const char *path,
                              const pcsem_read_options *options) {
    if (out) {
        *out = NULL;
    }
    if (!out || !context || !path) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "reading a scene needs a path");
    }
    pcs_progress(context, "read", 0);
    pcs_reader reader;
    pcsem_status status = pcs_reader_open(&reader, context, path, options);
    if (status == PCSEM_OK) {
        status = pcs_reader_load(&reader, 0, reader.count);
    }
    if (status == PCSEM_OK) {
        *out = reader.scene;
        reader.scene = NULL;
    }
    pcs_reader_close(&reader);
    return status;
}
