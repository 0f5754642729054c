/* PLY, PCD and KITTI, conversion between all formats, and how outputs appear. */
#include "io/files.h"

#include "base/random.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const PATHS[] = {"a.ply", "a.pcd", "a.xyz", "a.csv",
                                    "a.txt", "a.pts", "a.las", "a.laz"};

/* In map coordinates, to the millimetre, with repeated points. */
static pcsem_scene *random_scene(size_t count) {
    static const char *const NAMES[] = {"x",    "y",     "z",  "red",      "green",
                                        "blue", "label", "id", "intensity"};
    static const pcsem_type TYPES[] = {PCSEM_FLOAT64, PCSEM_FLOAT64, PCSEM_FLOAT64,
                                       PCSEM_UINT8,   PCSEM_UINT8,   PCSEM_UINT8,
                                       PCSEM_UINT8,   PCSEM_INT32,   PCSEM_FLOAT32};
    static const double ORIGIN[] = {500000000, 5600000000, 300000};
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, count, PCSEM_FLOAT64, NULL, 0));
    for (size_t field = 0; field < PCS_COUNT(NAMES); field++) {
        pcs_field column;
        OK(pcs_scene_column(scene, NAMES[field], TYPES[field], &column));
        for (size_t i = 0; i < count; i++) {
            double value = (double)(pcs_hash(field + i / 2 * 16) % (field < 3 ? 90000 : 256));
            value = field < 3 ? (value + ORIGIN[field]) / 1000 : value;
            value = field >= 7 ? (double)i / (field == 7 ? -1 : 7) : value;
            pcs_field_store(&column, i, 1, &value);
        }
    }
    pcs_scene_resolve(scene);
    return scene;
}

static void expect_same_points(const pcsem_scene *scene, const char *path, double tolerance) {
    pcsem_scene *copy = load(path);
    for (size_t i = 0; i < scene->field_count; i++) {
        bool rounded = i == 8 && pcs_scene_find(copy, "exact_intensity");
        expect_same_field(scene, copy, scene->fields[i].name,
                          rounded ? INFINITY
                          : i < 3 ? tolerance
                                  : 0);
    }
    float intensities[2][1];
    for (size_t i = 0; i < scene->count; i += 97) {
        pcs_scene_channel(scene, PCS_INTENSITY, i, 1, intensities[0]);
        pcs_scene_channel(copy, PCS_INTENSITY, i, 1, intensities[1]);
        ck_assert_float_eq(intensities[0][0], intensities[1][0]);
    }
    pcsem_scene_free(copy);
}

START_TEST(any_format_converts_to_any_other) {
    static const size_t COUNTS[] = {0, 1, 700};
    for (size_t size = 0; size < PCS_COUNT(COUNTS); size++) {
        pcsem_scene *scene = random_scene(COUNTS[size]);
        for (size_t from = 0; from < PCS_COUNT(PATHS) - !WITH_LAZ; from++) {
            OK(pcsem_scene_write(scene, PATHS[from], NULL));
            for (size_t to = 0; to < PCS_COUNT(PATHS) - !WITH_LAZ; to++) {
                char path[16];
                snprintf(path, sizeof path, "b%s", PATHS[to]);
                convert(PATHS[from], path);
                expect_same_points(scene, path, PCS_MAX(from, to) >= 6 ? 2e-9 : 0);
            }
        }
        pcsem_scene_free(scene);
    }
}

START_TEST(large_files_are_the_same_on_any_number_of_threads) {
    static const size_t CHOSEN[] = {0, 3, 7};
    for (size_t threads = 1; threads <= 7; threads += 6) {
        pcsem_context_free(context);
        context = new_context(threads);
        pcsem_scene *scene = random_scene(120001);
        for (size_t i = 0; i < PCS_COUNT(CHOSEN) - !WITH_LAZ; i++) {
            char path[32];
            snprintf(path, sizeof path, "%s%s", threads == 1 ? "" : "b", PATHS[CHOSEN[i]]);
            OK(pcsem_scene_write(scene, path, NULL));
            if (threads > 1) {
                ck_assert(same_files(path, path + 1));
                expect_same_points(scene, path, 2e-9);
            }
        }
        pcsem_scene_free(scene);
    }
}

#define MESH_HEADER(format)                                                                        \
    "ply\nformat " format " 1.0\ncomment made by hand\nelement face 1\n"                           \
    "property list uchar short vertex_indices\nelement vertex 2\nproperty short x\n"               \
    "property short y\nproperty short z\n"

START_TEST(a_mesh_survives_relabelling_in_any_encoding) {
    static const char TEXT[] = MESH_HEADER("ascii") "property list uchar uchar seen\nend_header\n"
                                                    "2 1 0\n1 2 3 1 9\n4 5 6 0\n";
    static const char BIG[] =
        MESH_HEADER("binary_big_endian") "property list uchar uchar seen\nend_header\n"
                                         "\2\0\1\0\0\0\1\0\2\0\3\1\11\0\4\0\5\0\6\0";
    static const char LABELLED[] = MESH_HEADER(
        "binary_little_endian") "property uchar label\n"
                                "property list uchar uchar "
                                "seen\nend_header\n\2\1\0\0\0\1\0\2\0\3\0\7\1\11\4\0\5\0\6\0\10\0";
    save("text.ply", TEXT, sizeof TEXT - 1);
    save("big.ply", BIG, sizeof BIG - 1);
    save("expected.ply", LABELLED, sizeof LABELLED - 1);
    static const char *const INPUTS[] = {"text.ply", "big.ply", "expected.ply"};
    for (size_t i = 0; i < PCS_COUNT(INPUTS); i++) {
        pcsem_scene *scene = load(INPUTS[i]);
        OK(pcsem_scene_set_labels(scene, CODES(7, 8), NULL, NULL));
        OK(pcsem_scene_write(scene, "out.ply", NULL));
        ck_assert_msg(same_files("out.ply", "expected.ply"), "%s", INPUTS[i]);
        pcsem_scene_free(scene);
    }
}

#define PLY(format, count)                                                                         \
    "ply\nformat " format " 1.0\nelement vertex " count                                            \
    "\nproperty uchar x\nproperty uchar y\nproperty uchar z\n"
#define PCD(count)                                                                                 \
    "FIELDS x y z\nSIZE 1 1 1\nTYPE U U U\nWIDTH " count "\nHEIGHT 1\nPOINTS " count "\nDATA "

START_TEST(damaged_files_are_refused_with_the_cause) {
    static const char *const CASES[][3] = {
        {"a.ply", PLY("binary_little_endian", "1900000000") "end_header\nabc", "truncated"},
        {"a.ply", PLY("binary_little_endian", "18446744073709551615") "end_header\nabc",
         "truncated"},
        {"a.ply", PLY("binary_little_endian", "1") "end_header\nabcdef", "more than the 1 points"},
        {"a.ply", PLY("ascii", "1900000000") "end_header\n1 2 3\n", "truncated"},
        {"a.ply", PLY("ascii", "1") "end_header\n1 2 300\n", "line 8: \"300\""},
        {"a.ply",
         PLY("ascii", "1") "element face 9\nproperty list int int a\nend_header\n1 2 3\n2 1",
         "face 1 of 9"},
        {"a.ply", PLY("ascii", "1") "property real w\nend_header\n", "line 7"},
        {"a.ply", PLY("ascii", "1"), "end_header"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 0\nproperty float u\nend_header\n",
         "its fields are u"},
        {"a.ply", "solid cube\n", "not a PLY file"},
        {"a.las", "solid cube\n", "not a LAS"},
        {"a.pcd", PCD("1900000000") "binary\nabc", "truncated"},
        {"a.pcd", PCD("1") "binary\nabcdef", "more than the 1 points"},
        {"a.pcd", PCD("2") "ascii\n1 2 3\n", "truncated"},
        {"a.pcd", PCD("2") "binary_compressed\nabcdefghi", "cannot hold"},
        {"a.pcd", PCD("2") "zipped\n", "DATA"},
        {"a.pcd", "FIELDS x y z\nWIDTH 2\nHEIGHT 2\nPOINTS 3\nDATA ascii\n", "WIDTH"},
        {"a.pcd", "FIELDS x y z\nSIZE 4 4\nPOINTS 3\nDATA ascii\n", "SIZE"},
        {"a.bin", "not sixteen bytes", "multiple of 16"},
        {"a.label", "four", "give its .bin"}};
    for (size_t i = 0; i < PCS_COUNT(CASES); i++) {
        FAILS(try_text(CASES[i][0], CASES[i][1]), PCSEM_ERROR_FORMAT, CASES[i][2]);
        ck_assert_ptr_nonnull(strstr(pcsem_context_error(context), CASES[i][0]));
    }
    FAILS(try_load("missing.ply"), PCSEM_ERROR_IO, "missing.ply");
    FAILS(try_load("."), PCSEM_ERROR_FORMAT, "folder");
    ck_assert_int_eq(mkfifo("pipe.ply", 0600), 0);
    FAILS(try_load("pipe.ply"), PCSEM_ERROR_IO, "pipe");
}

START_TEST(an_organised_pcd_keeps_its_shape_and_viewpoint) {
    pcsem_scene *scene = load_text(
        "a.pcd", "FIELDS x y z rgb _ ranks\nSIZE 4 4 4 4 1 8\nTYPE F F F F U I\nCOUNT 1 1 1 1 1 2\n"
                 "WIDTH 2\nHEIGHT 2\nVIEWPOINT 1 2 3.5 0 1 0 0\nDATA ascii\n"
                 "1 1 1 4279246896 0 1 -9007199254740993\nnan nan nan 0 0 3 4\n2 2 2 0 0 5 6\n3 3 "
                 "3 0 0 7 8\n");
    OK(pcsem_scene_set_labels(scene, CODES(1, -1, 2, 3), NULL, NULL));
    for (pcsem_encoding encoding = 0; encoding <= PCSEM_ENCODING_COMPRESSED; encoding++) {
        pcsem_write_options options = {.size = sizeof options, .encoding = encoding};
        OK(pcsem_scene_write(scene, "b.pcd", &options));
        pcsem_scene *copy = load("b.pcd");
        ck_assert_uint_eq(describe(copy).width, 2);
        ck_assert_double_eq(value_at(copy, "green", 0), 0x20);
        ck_assert_int_eq(copy->roles[PCS_ROLE_LABEL].type, PCSEM_UINT32);
        expect_same_field(scene, copy, "x", 0);
        options.encoding = PCSEM_ENCODING_ASCII;
        OK(pcsem_scene_write(copy, "c.pcd", &options));
        char *text = (char *)slurp("c.pcd", &(size_t){0});
        ck_assert_ptr_nonnull(strstr(text, "VIEWPOINT 1 2 3.5 0 1 0 0\n"));
        ck_assert_ptr_nonnull(strstr(text, "\n1 1 1 4279246896 1 -9007199254740993 1\n"));
        free(text);
        pcsem_scene_free(copy);
    }
    pcsem_scene_free(scene);
}

START_TEST(a_kitti_scan_goes_with_its_labels) {
    static const float SCAN[] = {1, 2, 3, 0.5F, 4, 5, 6, 0.25F};
    OK(pcs_make_folder(context, "00/velodyne"));
    OK(pcs_make_folder(context, "00/labels"));
    save("00/velodyne/a.bin", SCAN, sizeof SCAN);
    save("00/labels/a.label", (const uint16_t[]){40, 7, 252, 9}, 8);
    pcsem_scene *scene = load("00/velodyne/a.bin");
    expect_labels(scene, CODES(40, 252));
    OK(pcsem_scene_set_labels(scene, CODES(10, 300), NULL, NULL));
    OK(pcsem_scene_write(scene, "b.bin", NULL));
    save("expected", (const uint16_t[]){10, 7, 300, 9}, 8);
    ck_assert(same_files("b.bin", "00/velodyne/a.bin") && same_files("b.label", "expected"));
    FAILS(pcsem_scene_write(scene, "00/labels/a.label", NULL), PCSEM_ERROR_ARGUMENT,
          "is the input");
    pcsem_scene_free(scene);
    convert("b.bin", "b.ply");
    convert("b.ply", "c.bin");
    ck_assert(same_files("b.bin", "c.bin") && same_files("c.label", "expected"));
    save_text("b.label", "four");
    FAILS(try_load("b.bin"), PCSEM_ERROR_FORMAT, "b.label");
    scene = random_scene(3);
    FAILS(pcsem_scene_write(scene, "d.bin", NULL), PCSEM_ERROR_DATA, "would move");
    pcsem_scene_free(scene);
}

START_TEST(the_input_is_replaced_only_when_told) {
    pcsem_scene *scene = load_text("a.xyz", "1  2  3\n");
    ck_assert(symlink("a.xyz", "link.xyz") == 0 && chmod("a.xyz", 0640) == 0);
    FAILS(pcsem_scene_write(scene, "link.xyz", NULL), PCSEM_ERROR_ARGUMENT, "is the input");
    FAILS(pcsem_scene_write(scene, "a.e57", NULL), PCSEM_ERROR_ARGUMENT, "extension");
    FAILS(pcsem_scene_write(scene, "nowhere/a.ply", NULL), PCSEM_ERROR_IO, "nowhere/a.ply");
    pcsem_write_options options = {.size = sizeof options, .replace_input = 1};
    OK(pcsem_scene_write(scene, "link.xyz", &options));
    struct stat file;
    ck_assert(lstat("a.xyz", &file) == 0 && file.st_size == 6 && (file.st_mode & 0777) == 0640);
    ck_assert(lstat("link.xyz", &file) == 0 && S_ISLNK(file.st_mode));
    pcsem_scene_free(scene);
}

START_TEST(a_write_that_is_cut_short_leaves_the_old_file) {
    pcsem_scene *scene = random_scene(30000);
    struct rlimit usual;
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    save_text("old", "old");
    for (size_t i = 0; i < PCS_COUNT(PATHS) - !WITH_LAZ; i++) {
        save_text(PATHS[i], "old");
        int limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, usual.rlim_max});
        pcsem_status status = pcsem_scene_write(scene, PATHS[i], NULL);
        ck_assert(setrlimit(RLIMIT_FSIZE, &usual) == 0 && limited == 0);
        FAILS(status, PCSEM_ERROR_IO, "cannot write");
        ck_assert(same_files(PATHS[i], "old"));
    }
    glob_t found;
    ck_assert_int_eq(glob(".pcsem*", 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
    pcsem_scene_free(scene);
}

TEST_MAIN(any_format_converts_to_any_other, large_files_are_the_same_on_any_number_of_threads,
          a_mesh_survives_relabelling_in_any_encoding, damaged_files_are_refused_with_the_cause,
          an_organised_pcd_keeps_its_shape_and_viewpoint, a_kitti_scan_goes_with_its_labels,
          the_input_is_replaced_only_when_told, a_write_that_is_cut_short_leaves_the_old_file)
