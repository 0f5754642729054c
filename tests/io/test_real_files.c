/* Files as real tools write them, against the table of what they hold. */
#include "io/files.h"

#include "io/packing.h"
#include "io/text.h"

typedef struct sample {
    char path[PCS_PATH_SIZE];
    double numbers[8]; /* The count, the bounds, and whether there is colour. */
} sample;

static void for_each_sample(void (*visit)(const sample *)) {
    size_t size = 0;
    char *table = (char *)slurp(real_data("formats/expected.tsv"), &size);
    pcs_text rest = {table, table + size};
    size_t visited = 0;
    for (pcs_take_line(&rest); rest.begin < rest.end;) {
        pcs_text line = pcs_take_line(&rest);
        pcs_text name = pcs_take_cell(&line, '\t');
        sample file = {0};
        pcs_format(context, file.path, sizeof file.path, "%s/%.*s", real_data("formats"),
                   (int)pcs_length(name), name.begin);
        for (size_t i = 0; i < PCS_COUNT(file.numbers); i++) {
            file.numbers[i] = strtod(pcs_take_cell(&line, '\t').begin, NULL);
        }
        if (WITH_LAZ || !strstr(file.path, ".laz")) {
            visit(&file);
            visited++;
        }
    }
    ck_assert_uint_ge(visited, 45);
    free(table);
}

static void check_summary(const sample *file) {
    pcsem_scene *scene = load(file->path);
    pcsem_scene_info info = describe(scene);
    double found[] = {(double)info.finite_points,
                      info.min[0],
                      info.min[1],
                      info.min[2],
                      info.max[0],
                      info.max[1],
                      info.max[2],
                      info.has_colour};
    for (size_t i = 0; i < PCS_COUNT(found); i++) {
        ck_assert_msg(fabs(found[i] - file->numbers[i]) <= 1e-6 * fabs(file->numbers[i]),
                      "%s: column %zu is %.10g, not %.10g", file->path, i, found[i],
                      file->numbers[i]);
    }
    pcsem_scene_free(scene);
}

START_TEST(every_file_has_the_expected_points) {
    for_each_sample(check_summary);
}

static void expect_same_cloud(const pcsem_scene *scene, const pcsem_scene *copy, bool las) {
    bool holes = las && describe(scene).finite_points < scene->count;
    for (size_t i = 0; i < scene->field_count; i++) {
        const pcs_field *field = &scene->fields[i];
        bool axis = pcs_scene_is_axis(scene, field);
        if (field->width > 1 || pcs_field_is_padding(field) || pcs_field_is_packed_colour(field) ||
            (axis && holes) || pcs_role_of(field->name) <= PCS_BLUE) {
            continue;
        }
        /* These have another name in LAS, and 64 bits take two fields in PLY. */
        bool intensity = las && pcs_scene_plays(scene, field, PCS_INTENSITY);
        if (intensity && pcs_scene_find(copy, "exact_intensity")) {
            ck_assert_double_eq(value_at(scene, field->name, 0),
                                value_at(copy, "exact_intensity", 0));
        } else if (field->type != PCSEM_UINT64 || pcs_scene_find(copy, field->name)) {
            bool renamed = las && pcs_role_of(field->name) == PCS_ROLE_COUNT &&
                           !pcs_scene_find(copy, field->name);
            if (!renamed) {
                expect_same_field(scene, copy, field->name, axis ? 1e-6 : 0);
            }
        }
    }
    for (size_t channel = 0; pcs_scene_has(scene, PCS_RED) && channel < 3; channel++) {
        expect_same_field(scene, copy, pcs_role_name(channel), 0);
    }
}

static void check_conversions(const sample *file) {
    static const char *const OUTPUTS[] = {"a.ply", "a.pcd", "a.csv", "a.las", "a.laz"};
    pcsem_scene *scene = load(file->path);
    for (size_t i = 0; i < PCS_COUNT(OUTPUTS) - !WITH_LAZ; i++) {
        OK(pcsem_scene_write(scene, OUTPUTS[i], NULL));
        pcsem_scene *copy = load(OUTPUTS[i]);
        expect_same_cloud(scene, copy, i >= 3);
        if (i != 2) {
            ck_assert_msg(describe(copy).vertical_unit == describe(scene).vertical_unit &&
                              describe(copy).horizontal_unit == describe(scene).horizontal_unit,
                          "%s lost its units in %s", file->path, OUTPUTS[i]);
        }
        pcsem_scene_free(copy);
    }
    pcsem_scene_free(scene);
}

START_TEST(every_file_converts_to_every_format) {
    for_each_sample(check_conversions);
}

static void check_las_copy(const sample *file) {
    if (strstr(file->path, ".las")) {
        convert(file->path, WITH_LAZ ? "between.laz" : "between.las");
        convert(WITH_LAZ ? "between.laz" : "between.las", "copy.las");
        ck_assert_msg(same_files(file->path, "copy.las"), "%s changed", file->path);
    }
}

START_TEST(las_comes_back_byte_for_byte_through_laz) {
    for_each_sample(check_las_copy);
}

START_TEST(units_come_from_the_crs) {
    static const double US_FOOT = 1200.0 / 3937;
    static const struct {
        const char *file;
        double horizontal;
        double vertical;
    } CASES[] = {{"formats/las/pdal_1.0_0.las", 1, 1},
                 {"formats/las/pdal_lots_of_vlr.las", US_FOOT, US_FOOT},
                 {"formats/las/pdal_epsg_4326.las", 0, 1},
                 {"formats/las/pdal_mvk-thin.las", US_FOOT, US_FOOT},
                 {"formats/las/pdal_autzen-bmx-2010.las", 1, US_FOOT},
                 {"formats/las/laspy_simple1_3.las", 1, 1},
                 {"formats/las/laspy_1_4_w_evlr.las", US_FOOT, US_FOOT},
                 {"formats/laz/pdal_autzen_trim.laz", 0.3048, 0.3048},
                 {"formats/laz/laspy_fullwave.laz", 1, 1}};
    for (size_t i = 0; i < PCS_COUNT(CASES) - (WITH_LAZ ? 0 : 2); i++) {
        pcsem_scene *scene = load(real_data(CASES[i].file));
        pcsem_scene_info info = describe(scene);
        ck_assert_msg(fabs(info.horizontal_unit - CASES[i].horizontal) < 1e-9 &&
                          fabs(info.vertical_unit - CASES[i].vertical) < 1e-9,
                      "%s: %g and %g", CASES[i].file, info.horizontal_unit, info.vertical_unit);
        pcsem_scene_free(scene);
    }
}

static void check_truncation(const sample *file) {
    const char *extension = strrchr(file->path, '.');
    if (strstr(file->path, "/text/") || file->numbers[0] < 100 || strcmp(extension, ".bin") == 0) {
        return;
    }
    char path[16];
    size_t size = 0;
    uint8_t *bytes = slurp(file->path, &size);
    pcs_format(context, path, sizeof path, "cut%s", extension);
    for (size_t eighths = 1; eighths < 8; eighths += 2) {
        save(path, bytes, size * eighths / 8);
        ck_assert_msg(try_load(path) == PCSEM_ERROR_FORMAT, "%s, cut at %zu/8", file->path,
                      eighths);
    }
    free(bytes);
}

START_TEST(truncated_files_are_refused) {
    for_each_sample(check_truncation);
}

START_TEST(a_damaged_chunk_is_noticed) {
    size_t size = 0;
    uint8_t *bytes = slurp(real_data("formats/laz/pdal_autzen_trim.laz"), &size);
    for (size_t place = size / 10; WITH_LAZ && place < size; place += size / 5) {
        bytes[place] ^= 16;
        save("a.laz", bytes, size);
        bytes[place] ^= 16;
        FAILS(try_load("a.laz"), PCSEM_ERROR_FORMAT, "damaged");
    }
    free(bytes);
}

START_TEST(the_kitchen_floor_comes_out_level) {
    pcsem_read_options options;
    PCSEM_INIT(&options);
    options.pixel_stride = 4;
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_read(&scene, context, real_data("kitchen"), &options));
    double up[3];
    OK(pcsem_scene_get_up(scene, up));
    /* Along the true vertical, the floor and the table top are thin slices with many points. */
    size_t slices[200] = {0};
    size_t fullest = 0;
    for (size_t i = 0; i < scene->count; i++) {
        double xyz[3];
        pcs_scene_positions(scene, false, i, 1, &xyz[0], &xyz[1], &xyz[2]);
        size_t slice = (size_t)((xyz[0] * up[0] + xyz[1] * up[1] + xyz[2] * up[2] + 5) / 0.05);
        slices[slice % 200]++;
        fullest = PCS_MAX(fullest, slices[slice % 200]);
    }
    ck_assert_double_lt(up[1], -0.8);
    ck_assert_uint_gt(fullest, scene->count / 10);
    pcsem_scene_free(scene);
}

REAL_DATA_TEST_MAIN(every_file_has_the_expected_points, every_file_converts_to_every_format,
                    las_comes_back_byte_for_byte_through_laz, units_come_from_the_crs,
                    truncated_files_are_refused, a_damaged_chunk_is_noticed,
                    the_kitchen_floor_comes_out_level)
