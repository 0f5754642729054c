/* LAS and LAZ, on files that are put together here byte by byte. */
#include "io/files.h"

#include "base/random.h"
#include "io/crs.h"
#include "io/laz.h"

enum {
    COUNT = 40,
    EXTRA = 3
};

static const char WKT_IN_FEET[] =
    "PROJCS[\"a\",GEOGCS[\"b\",UNIT[\"degree\",0.017]],UNIT[\"foot\",0.3048]]";

static void put_evlr(pcs_buffer *out, const char *user, uint16_t id, const char *text) {
    uint8_t header[60] = {0};
    memcpy(header + 2, user, strlen(user) + 1);
    memcpy(header + 18, &id, sizeof id);
    header[20] = (uint8_t)strlen(text);
    pcs_buffer_append(out, header, sizeof header);
    pcs_buffer_append(out, text, strlen(text));
}

/* Random points with undescribed extra bytes, a record, a gap, and a CRS in an extended record. */
static void save_las(const char *path, int format, bool copc) {
    pcs_las_header header = {.signature = {'L', 'A', 'S', 'F'},
                             .major = 1,
                             .minor = 4,
                             .size = sizeof header,
                             .vlr_count = 1U + copc,
                             .format = (uint8_t)format,
                             .record_size = (uint16_t)(pcs_las_shapes[format].size + EXTRA),
                             .scale = {0.01, 0.01, 0.001},
                             .offset = {5e5, 56e5, 0},
                             .bounds = {{3e7, -3e7}, {3e7, -3e7}, {3e7, -3e7}},
                             .evlr_count = 1U + copc,
                             .count = COUNT};
    pcs_buffer bytes = pcs_buffer_new(context);
    pcs_buffer_extend(&bytes, sizeof header);
    if (copc) {
        pcs_vlr_print(&bytes, "copc", 1, (pcs_bytes){(const uint8_t *)"info", 4});
    }
    pcs_vlr_print(&bytes, "vendor", 9, (pcs_bytes){(const uint8_t *)"private", 7});
    pcs_buffer_append(&bytes, "gap", 3);
    header.points_start = (uint32_t)bytes.size;
    for (size_t i = 0; i < (size_t)COUNT * header.record_size; i++) {
        pcs_buffer_append(&bytes, &(uint8_t){(uint8_t)pcs_hash(i)}, 1);
    }
    header.evlrs_start = bytes.size;
    if (copc) {
        put_evlr(&bytes, "copc", 1000, "hierarchy");
    }
    put_evlr(&bytes, "LASF_Projection", 2112, WKT_IN_FEET);
    memcpy(bytes.data, &header, sizeof header);
    save(path, bytes.data, bytes.size);
    pcs_buffer_release(&bytes);
}

static void relabel(const char *from, const char *to, int32_t code, pcsem_relabel_options options) {
    int32_t codes[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        codes[i] = code;
    }
    options.size = sizeof options;
    pcsem_scene *scene = load(from);
    OK(pcsem_scene_set_labels(scene, codes, &options, NULL));
    OK(pcsem_scene_write(scene, to, NULL));
    pcsem_scene_free(scene);
}

START_TEST(relabelling_changes_no_bit_but_the_class) {
    for (int format = 0; format < PCS_LAS_FORMATS; format++) {
        save_las("a.las", format, false);
        relabel("a.las", WITH_LAZ ? "b.laz" : "b.las", 21, (pcsem_relabel_options){0});
        convert(WITH_LAZ ? "b.laz" : "b.las", "c.las");
        size_t size = 0;
        uint8_t *bytes = slurp("a.las", &size);
        pcs_las_header header;
        memcpy(&header, bytes, sizeof header);
        for (size_t i = 0; i < COUNT; i++) {
            uint8_t *record = bytes + header.points_start + i * header.record_size;
            uint8_t *code = record + (format < 6 ? 15 : 16);
            int mask = format < 6 ? 31 : 255;
            bool withheld = record[15] & (format < 6 ? 128 : 4);
            if (!withheld && (*code & mask) != 7 && (*code & mask) != 18) {
                *code = (uint8_t)((*code & ~mask) | 21);
            }
        }
        save("expected.las", bytes, size);
        ck_assert_msg(same_files("c.las", "expected.las"), "format %d", format);
        free(bytes);
    }
}

START_TEST(a_code_that_does_not_fit_is_an_error) {
    save_las("a.las", 3, false);
    pcsem_scene *scene = load("a.las");
    OK(pcsem_scene_set_labels(scene, (const int32_t[COUNT]){71, 71, 71, 71, 71, 71}, NULL, NULL));
    FAILS(pcsem_scene_write(scene, "b.las", NULL), PCSEM_ERROR_DATA,
          "71 does not fit \"classification\", which has 5 bits in LAS point format 3");
    FAILS(try_load("b.las"), PCSEM_ERROR_IO, "No such file");
    OK(pcsem_scene_write(scene, "b.ply", NULL));
    pcsem_scene_free(scene);
}

START_TEST(new_fields_and_colour_leave_the_old_ones_intact) {
    pcsem_classes *classes = NULL;
    OK(pcsem_classes_create(&classes, context));
    OK(pcsem_classes_add(classes, "far", CODES(300), 1));
    OK(pcsem_classes_set_colour(classes, 0, 0x112233));
    for (int format = 0; format < PCS_LAS_FORMATS; format++) {
        save_las("a.las", format, false);
        relabel("a.las", "b.las", 300,
                (pcsem_relabel_options){.field = "guess", .classes = classes, .colour = 1});
        pcsem_scene *before = load("a.las");
        pcsem_scene *after = load("b.las");
        for (size_t i = 0; i < before->field_count; i++) {
            if (pcs_role_of(before->fields[i].name) > PCS_BLUE) {
                expect_same_field(before, after, before->fields[i].name, 0);
            }
        }
        uint8_t noise[COUNT];
        pcs_scene_noise(after, 0, COUNT, noise);
        size_t point = (size_t)((uint8_t *)memchr(noise, 0, COUNT) - noise);
        ck_assert_double_eq(value_at(after, "guess", point), 300);
        ck_assert_double_eq(value_at(after, "green", point), 0x22);
        pcsem_scene_free(before);
        pcsem_scene_free(after);
    }
    pcsem_classes_free(classes);
}

START_TEST(a_stale_index_is_dropped_and_the_crs_is_kept) {
    save_las("copc.las", 7, true);
    save_las("plain.las", 7, false);
    convert("copc.las", "a.las");
    ck_assert(same_files("a.las", "plain.las"));
    convert("copc.las", "a.ply");
    convert("a.ply", "a.pcd");
    convert("a.pcd", "b.las");
    pcsem_scene *scene = load("b.las");
    ck_assert_mem_eq(scene->file->crs[PCS_CRS_WKT].data, WKT_IN_FEET, sizeof WKT_IN_FEET - 1);
    pcsem_scene_free(scene);
}

/* Writes a.las with other bytes after its points, and gives the header of its copy, b.las. */
static pcs_las_header copy_with_tail(const pcs_buffer *tail, uint32_t records, size_t waves) {
    save_las("a.las", 7, false);
    size_t size = 0;
    uint8_t *bytes = slurp("a.las", &size);
    pcs_las_header header;
    memcpy(&header, bytes, sizeof header);
    header.evlr_count = records;
    header.waves_start = waves < tail->size ? header.evlrs_start + waves : 0;
    pcs_buffer file = pcs_buffer_new(context);
    pcs_buffer_append(&file, &header, sizeof header);
    pcs_buffer_append(&file, bytes + sizeof header, header.evlrs_start - sizeof header);
    pcs_buffer_append(&file, tail->data, tail->size);
    save("a.las", file.data, file.size);
    pcs_buffer_release(&file);
    free(bytes);
    convert("a.las", "b.las");
    OK(try_load("b.las"));
    bytes = slurp("b.las", &size);
    memcpy(&header, bytes, sizeof header);
    ck_assert(header.waves_start == 0 || bytes[header.waves_start] == tail->data[waves]);
    free(bytes);
    return header;
}

START_TEST(bytes_behind_a_dropped_record_do_not_become_points) {
    size_t point_size = (size_t)pcs_las_shapes[7].size + EXTRA;
    pcs_buffer tail = pcs_buffer_new(context);
    put_evlr(&tail, "copc", 1000, "hierarchy");
    size_t padding = tail.size;
    for (size_t i = 0; i < 2 * point_size; i++) {
        pcs_buffer_append(&tail, &(uint8_t){(uint8_t)i}, 1);
    }
    pcs_las_header header = copy_with_tail(&tail, 1, SIZE_MAX);
    ck_assert(header.evlr_count == 0 && header.evlrs_start == 0);
    ck_assert_uint_eq(copy_with_tail(&tail, 1, 2).waves_start, 0);
    ck_assert_uint_eq(copy_with_tail(&tail, 1, padding + point_size).waves_start,
                      header.points_start + COUNT * point_size);
    pcs_buffer_release(&tail);
}

START_TEST(new_fields_replace_descriptors_in_an_extended_record) {
    pcs_buffer tail = pcs_buffer_new(context);
    put_evlr(&tail, "LASF_Spec", PCS_LAS_EXTRA_BYTES_ID, "");
    ck_assert_uint_eq(copy_with_tail(&tail, 1, SIZE_MAX).evlr_count, 1);
    pcs_buffer_release(&tail);
    relabel("b.las", "c.las", 3, (pcsem_relabel_options){.field = "guess"});
    pcsem_scene *scene = load("c.las");
    ck_assert_uint_eq(((const pcs_las *)scene->file->kept)->header.evlr_count, 0);
    ck_assert_ptr_nonnull(pcs_scene_find(scene, "guess"));
    pcsem_scene_free(scene);
}

static void expect_units(pcs_crs_units found, double horizontal, double vertical, bool degrees) {
    ck_assert_double_eq_tol(found.horizontal, horizontal, 1e-12);
    ck_assert_double_eq_tol(found.vertical, vertical, 1e-12);
    ck_assert_int_eq(found.degrees, degrees);
}

static pcs_crs_units units_of_wkt(const char *wkt) {
    const pcs_bytes crs[PCS_CRS_PARTS] = {{(const uint8_t *)wkt, strlen(wkt)}};
    return pcs_crs_find_units(context, crs);
}

static pcs_crs_units units_of_keys(uint16_t key, uint16_t value, uint16_t other,
                                   uint16_t other_value) {
    const uint16_t keys[] = {1, 1, 0, 2, key, 0, 1, value, other, 0, 1, other_value};
    const pcs_bytes crs[PCS_CRS_PARTS] = {[PCS_CRS_KEYS] = {(const uint8_t *)keys, sizeof keys}};
    return pcs_crs_find_units(context, crs);
}

START_TEST(units_are_found_in_any_kind_of_crs) {
    expect_units(units_of_wkt(WKT_IN_FEET), PCS_FOOT, 0, false);
    expect_units(
        units_of_wkt("COMPD_CS[\"a [ft]\",PROJCS[\"b\",UNIT[\"metre\",1]],VERT_CS[\"c\",UNIT[\"US "
                     "survey foot\",1.0]]]"),
        1, PCS_US_FOOT, false);
    expect_units(
        units_of_wkt(
            "PROJCRS[\"a\",BASEGEOGCRS[\"b\",ELLIPSOID[\"c\",6378137,298,LENGTHUNIT[\"metre\",1]]],"
            "\n"
            "PARAMETER[\"False "
            "easting\",2,LENGTHUNIT[\"metre\",1]],AXIS[\"x\",east,LENGTHUNIT[\"foot\",0.3048]]]"),
        PCS_FOOT, 0, false);
    expect_units(units_of_wkt("GEOGCS[\"WGS 84\",UNIT[\"degree\",0.017]]"), 0, 0, true);
    expect_units(units_of_keys(3076, 9001, 4099, 9002), 1, PCS_FOOT, false);
    expect_units(units_of_keys(3072, 2263, 4096, 6360), PCS_US_FOOT, PCS_US_FOOT, false);
    expect_units(units_of_keys(3072, 32632, 2048, 4326), 0, 0, false);
    expect_units(units_of_keys(1024, 2, 2048, 4326), 0, 0, true);
}

START_TEST(positions_are_in_metres_unless_the_units_are_overridden) {
    save_las("a.las", 6, false);
    for (int overridden = 0; overridden < 2; overridden++) {
        pcsem_read_options options = {.size = sizeof options, .vertical_unit = overridden};
        pcsem_scene *scene = NULL;
        OK(pcsem_scene_read(&scene, context, "a.las", &options));
        double xyz[3];
        pcs_scene_positions(scene, false, 0, 1, &xyz[0], &xyz[1], &xyz[2]);
        ck_assert_double_eq(xyz[0], value_at(scene, "x", 0) * PCS_FOOT);
        ck_assert_double_eq(xyz[2], value_at(scene, "z", 0) * (overridden ? 1 : PCS_FOOT));
        pcsem_scene_free(scene);
    }
}

START_TEST(points_with_no_position_keep_their_place) {
    save_text("a.xyz", "1 2 3\nnan nan nan\n5 6 7\n");
    convert("a.xyz", "a.las");
    pcsem_scene *scene = load("a.las");
    ck_assert(value_at(scene, "withheld", 1) == 1 && value_at(scene, "withheld", 2) == 0);
    ck_assert_double_eq(value_at(scene, "x", 2), 5);
    pcsem_scene_free(scene);
    scene = load_text("b.xyz", "0.123456 0 0\n9e7 0 0\n");
    FAILS(pcsem_scene_write(scene, "b.las", NULL), PCSEM_ERROR_DATA, "too far");
    pcsem_scene_free(scene);
}

START_TEST(laz_written_from_stale_bounds_can_be_read) {
    save_text("a.xyz", "1 2 3\n5 6 7\n9000 6 -7000\n");
    convert("a.xyz", "a.las");
    size_t size = 0;
    uint8_t *bytes = slurp("a.las", &size);
    const double stale[3][2] = {{5, 1}, {6, 2}, {7, 3}};
    memcpy(bytes + offsetof(pcs_las_header, bounds), stale, sizeof stale);
    save("a.las", bytes, size);
    free(bytes);
    if (WITH_LAZ) {
        convert("a.las", "a.laz");
        OK(try_load("a.laz"));
        const double widened[3][2] = {{9000, 1}, {6, 2}, {7, -7000}};
        bytes = slurp("a.laz", &size);
        pcs_las_header header;
        memcpy(&header, bytes, sizeof header);
        for (size_t i = 0; i < 6; i++) {
            ck_assert_double_eq(header.bounds[i / 2][i % 2], widened[i / 2][i % 2]);
        }
        free(bytes);
    }
}

START_TEST(every_truncation_is_refused) {
    static const char *const PATHS[] = {"a.las", "a.laz", "b.laz"};
    save_las("a.las", 7, false);
    save_las("b.las", 1, false);
    for (size_t i = 0; i < (WITH_LAZ ? PCS_COUNT(PATHS) : 1); i++) {
        if (i > 0) {
            convert(i == 1 ? "a.las" : "b.las", PATHS[i]);
        }
        size_t size = 0;
        uint8_t *bytes = slurp(PATHS[i], &size);
        for (size_t cut = 0; cut < size; cut += 7) {
            save("cut.las", bytes, cut);
            ck_assert_msg(try_load("cut.las") == PCSEM_ERROR_FORMAT, "%s at %zu", PATHS[i], cut);
        }
        memcpy(bytes + offsetof(pcs_las_header, count), &(uint64_t){1900000000}, sizeof(uint64_t));
        save("cut.las", bytes, size);
        FAILS(try_load("cut.las"), PCSEM_ERROR_FORMAT, "truncated");
        free(bytes);
    }
}

START_TEST(erased_bytes_do_not_crash_the_decoder) {
    for (int format = 1; WITH_LAZ && format <= 6; format += 5) {
        save_las("a.las", format, false);
        convert("a.las", "a.laz");
        size_t size = 0;
        size_t refused = 0;
        free(slurp("a.laz", &size));
        for (size_t place = 500; place + 400 < size; place += 2) {
            uint8_t *bytes = slurp("a.laz", &size);
            memset(bytes + place, UINT8_MAX, place % 4 ? 6 : 400);
            save("b.laz", bytes, size);
            refused += try_load("b.laz") == PCSEM_ERROR_FORMAT;
            free(bytes);
        }
        ck_assert_uint_gt(refused, 50);
    }
}

/* Copies a file with `removed` bytes at `place` replaced, before the points, which are moved. */
static void splice(const char *from, const char *to, size_t place, size_t removed, pcs_bytes added,
                   uint32_t added_records) {
    size_t size = 0;
    uint8_t *bytes = slurp(from, &size);
    pcs_las_header header;
    memcpy(&header, bytes, sizeof header);
    if (header.format & PCS_LAS_COMPRESSED) {
        uint64_t table = 0;
        memcpy(&table, bytes + header.points_start, sizeof table);
        table += added.size - removed;
        memcpy(bytes + header.points_start, &table, sizeof table);
    }
    header.points_start += (uint32_t)(added.size - removed);
    header.evlrs_start += added.size - removed;
    header.vlr_count += added_records;
    memcpy(bytes, &header, sizeof header);
    pcs_buffer file = pcs_buffer_new(context);
    pcs_buffer_append(&file, bytes, place);
    pcs_buffer_append(&file, added.data, added.size);
    pcs_buffer_append(&file, bytes + place + removed, size - place - removed);
    save(to, file.data, file.size);
    pcs_buffer_release(&file);
    free(bytes);
}

/* Saves a.las and a.laz. Returns the latter's bytes, and the place of its LASzip record. */
static uint8_t *make_laz(size_t *size, size_t *place) {
    save_las("a.las", 7, false);
    convert("a.las", "a.laz");
    uint8_t *bytes = slurp("a.laz", size);
    uint8_t *name = memmem(bytes, *size, "laszip encoded", strlen("laszip encoded"));
    ck_assert_ptr_nonnull(name);
    *place = (size_t)(name - bytes) - offsetof(pcs_vlr_header, user);
    return bytes;
}

START_TEST(laszip_never_sees_other_settings_than_were_checked) {
    if (!WITH_LAZ) {
        return;
    }
    size_t size = 0;
    size_t place = 0;
    uint8_t *bytes = make_laz(&size, &place);
    pcs_vlr_header vlr;
    memcpy(&vlr, bytes + place, sizeof vlr);
    pcs_buffer record = pcs_buffer_new(context);
    for (size_t length = vlr.length - 1U; length <= vlr.length + 1U; length++) {
        record.size = 0;
        pcs_vlr_print(&record, vlr.user, vlr.id, (pcs_bytes){bytes + place + sizeof vlr, length});
        splice("a.laz", "b.laz", place, sizeof vlr + vlr.length,
               (pcs_bytes){record.data, record.size}, 0);
        if (length == vlr.length) {
            OK(try_load("b.laz"));
        } else {
            FAILS(try_load("b.laz"), PCSEM_ERROR_FORMAT, "LASzip record does not match");
        }
    }
    record.size = 0;
    pcs_vlr_print(&record, vlr.user, 1, (pcs_bytes){bytes + place + sizeof vlr, vlr.length});
    splice("a.laz", "b.laz", place, 0, (pcs_bytes){record.data, record.size}, 1);
    FAILS(try_load("b.laz"), PCSEM_ERROR_FORMAT, "no single LASzip record");
    splice("a.las", "b.las", place, 0, (pcs_bytes){record.data, record.size}, 1);
    convert("b.las", "b.laz");
    ck_assert(same_files("b.laz", "a.laz"));
    pcs_buffer_release(&record);
    free(bytes);
}

START_TEST(an_empty_chunk_among_the_points_is_refused) {
    if (!WITH_LAZ) {
        return;
    }
    size_t size = 0;
    size_t place = 0;
    uint8_t *bytes = make_laz(&size, &place);
    uint8_t *settings = bytes + place + sizeof(pcs_vlr_header);
    memset(settings + 12, 0, sizeof(uint32_t)); /* The points in a chunk. */
    save("a.laz", bytes, size);
    FAILS(try_load("a.laz"), PCSEM_ERROR_FORMAT, "an empty chunk");
    free(bytes);
}

START_TEST(every_version_and_size_of_header_survives_compression) {
    for (unsigned variant = 0; variant < 5 * 2 * PCS_LAS_FORMATS; variant++) {
        uint8_t minor = (uint8_t)(variant % 5);
        uint8_t format = (uint8_t)(variant / 10);
        uint16_t size = variant % 2 ? PCS_LAS_OLD_HEADER : PCS_LAS_WAVE_HEADER;
        pcs_las_header header = {.signature = {'L', 'A', 'S', 'F'},
                                 .major = 1,
                                 .minor = minor,
                                 .size = minor == 4 ? sizeof header : size,
                                 .format = format,
                                 .record_size = pcs_las_shapes[format].size,
                                 .old_count = 2,
                                 .scale = {1, 1, 1}};
        header.points_start = header.size;
        uint8_t bytes[1024] = {0};
        memcpy(bytes, &header, header.size);
        bytes[header.size + header.record_size] = 9;
        save("a.las", bytes, header.size + 2U * header.record_size);
        convert("a.las", WITH_LAZ ? "b.laz" : "b.las");
        pcsem_scene *scene = load(WITH_LAZ ? "b.laz" : "b.las");
        ck_assert_double_eq(value_at(scene, "x", 1), 9);
        pcsem_scene_free(scene);
    }
}

START_TEST(the_table_of_chunks_decodes_to_what_was_encoded) {
    enum {
        CHUNKS = 40000
    };
    static pcs_laz_chunk chunks[CHUNKS];
    static pcs_laz_chunk decoded[CHUNKS];
    pcs_random random = {8};
    for (size_t i = 0; i < CHUNKS; i++) {
        uint32_t change =
            (uint32_t)(pcs_random_bits(&random) >> (32 + pcs_random_below(&random, 32)));
        chunks[i].bytes = (i > 0 ? chunks[i - 1].bytes : 0) + (i % 2 ? change : change & 1);
    }
    pcs_buffer bytes = pcs_buffer_new(context);
    pcs_laz_table_encode(&bytes, chunks, CHUNKS);
    ck_assert(pcs_laz_table_decode((pcs_bytes){bytes.data, bytes.size}, false, decoded, CHUNKS));
    ck_assert_mem_eq(decoded, chunks, sizeof chunks);
    pcs_buffer_release(&bytes);
}

TEST_MAIN(relabelling_changes_no_bit_but_the_class, a_code_that_does_not_fit_is_an_error,
          new_fields_and_colour_leave_the_old_ones_intact,
          a_stale_index_is_dropped_and_the_crs_is_kept,
          bytes_behind_a_dropped_record_do_not_become_points,
          new_fields_replace_descriptors_in_an_extended_record, units_are_found_in_any_kind_of_crs,
          positions_are_in_metres_unless_the_units_are_overridden,
          points_with_no_position_keep_their_place, laz_written_from_stale_bounds_can_be_read,
          every_truncation_is_refused, erased_bytes_do_not_crash_the_decoder,
          laszip_never_sees_other_settings_than_were_checked,
          an_empty_chunk_among_the_points_is_refused,
          every_version_and_size_of_header_survives_compression,
          the_table_of_chunks_decodes_to_what_was_encoded)
