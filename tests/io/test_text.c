/* Numbers and text tables. */
#include "io/files.h"

#include "base/random.h"
#include "io/text.h"

START_TEST(numbers_parse_as_the_c_library_parses_them) {
    static const char *const FORMS[] = {"%.3f", "%.9g", "%.17g", "%.18e", "%+.0f", "%.6E"};
    pcs_random random = {5};
    for (size_t i = 0; i < 60000; i++) {
        double value =
            (pcs_random_unit(&random) - 0.5) * pow(10, pcs_random_below(&random, 50) - 25.0);
        char text[64];
        snprintf(text, sizeof text, FORMS[i % PCS_COUNT(FORMS)], value);
        if (!pcs_parse_number(context, pcs_text_of(text), PCS_DECIMAL_POINT, &value) ||
            value != strtod(text, NULL)) {
            ck_abort_msg("%s gave %.17g", text, value);
        }
    }
    static const char *const WRONG[] = {"", "-", ".", "1e", "1.2.3", "0x10", "1,5", "nano", "1 2"};
    for (size_t i = 0; i < PCS_COUNT(WRONG); i++) {
        ck_assert(
            !pcs_parse_number(context, pcs_text_of(WRONG[i]), PCS_DECIMAL_POINT, &(double){0}));
    }
}

START_TEST(printed_numbers_read_back_exactly) {
    pcs_random random = {6};
    for (size_t i = 0; i < 60000; i++) {
        double wide =
            (pcs_random_unit(&random) - 0.5) * pow(10, pcs_random_below(&random, 40) - 20.0);
        wide = i % 3 ? wide : round(wide * 1000) / 1000;
        float narrow = (float)wide;
        pcs_field field = {.type = i % 2 ? PCSEM_FLOAT32 : PCSEM_FLOAT64,
                           .data = i % 2 ? (uint8_t *)&narrow : (uint8_t *)&wide};
        char text[PCS_NUMBER_SIZE + 1] = {0};
        pcs_print_value(context, &field, 0, text);
        if (i % 2 ? strtof(text, NULL) != narrow : strtod(text, NULL) != wide) {
            ck_abort_msg("%.17g was printed as %s", wide, text);
        }
    }
}

START_TEST(a_table_reads_the_same_however_it_was_saved) {
    /* NOLINTBEGIN(bugprone-suspicious-missing-comma): long literals are split. */
    static const char *const FORMS[] = {
        "x,y,z,label\n1.5,2,-3.25,7\n4,5.5,6,8\n",
        "\xef\xbb\xbfX;Y;Z;LABEL\r\n1,5;2;-3,25;7\r\n4;5,5;6;8\r\n",
        "Scan of 3 May 2024, site 12\n\nx y z label\n\n  1.5   2 -3.25 7  \n\n4 5.5 6 8",
        "x y z label\n1,5 2 -3,25 7\n4 5,5 6 8\n",
        "\"x\",\"y\",\"z\",\"label\"\n\"1,5\",\"2\",\"-3,25\",\"7\"\n\"4\",\"5,5\",\"6\",\"8\"\n,,,"
        "\n",
        "x\ty\tz\tlabel\r1,5\t2\t-3,25\t7\r4\t5,5\t6\t8\r",
        "//X,Y,Z,Classification\n2\n1.5,2,-3.25,7.000\n4,5.5,6,8.000\n",
        "sep=;\nx; y; z; label;\nm;m;m;;\n1.5; 2; -3.25; 7;\n# moved\n4; 5.5; 6; 8;\n",
        "Point,North,East,Elevation,Class,Note\n1,2,1.5,-3.25,7,\nCP2,5.5,4,6,8,\"by, "
        "oak\"\n",
        "id,x,y,z,label\n#1,1.5,2,-3.25,7\n# a remark\n#2,4,5.5,6,8\n",
        "# x y z label\n15e-1 +2 -.325E1 7\n4. 5.5 6 8\n"};
    /* NOLINTEND(bugprone-suspicious-missing-comma) */
    for (size_t i = 0; i < PCS_COUNT(FORMS); i++) {
        pcsem_scene *scene = load_text("a.txt", FORMS[i]);
        ck_assert_msg(pcsem_scene_size(scene) == 2 && value_at(scene, "x", 0) == 1.5 &&
                          value_at(scene, "y", 1) == 5.5 && value_at(scene, "z", 0) == -3.25,
                      "form %zu", i);
        expect_labels(scene, CODES(7, 8));
        pcsem_scene_free(scene);
    }
}

START_TEST(a_doubtful_table_is_refused_with_the_cause) {
    static const char *const CASES[][2] = {{"1 2 3\n4 5\n", "line 2 has 2 values"},
                                           {"1 2 3\n4 5 6 7\n", "line 2 has more than 3"},
                                           {"1 2 x3\n4 5 6\n", "line 1: \"x3\""},
                                           {"x,y,z\n1,2,3\n4,five,6\n", "line 3: \"five\""},
                                           {"x;y;z\n1,234;2;3\n4.5;5;6\n", "decimal mark"},
                                           {"x,y,z\n1,5,2,5,3,5\n", "decimal marks?"},
                                           {"x,y,z\n#DIV/0!,2,3\n4,5,6\n", "line 2: \"#DIV/0!\""},
                                           {"a,b,c\n1,2,3\n", "name the columns"},
                                           {"3\n1 2 3\n4 5 6\n", "truncated"},
                                           {"1\n1 2 3\n4 5 6\n", "more than the 1 points"},
                                           {"Dear reader,\nhello.\n", "not a point cloud"},
                                           {"", "empty"}};
    for (size_t i = 0; i < PCS_COUNT(CASES); i++) {
        FAILS(try_text("a.txt", CASES[i][0]), PCSEM_ERROR_FORMAT, CASES[i][1]);
    }
    save("a.txt",
         "\xff\xfe"
         "1\0 \0",
         6);
    FAILS(try_load("a.txt"), PCSEM_ERROR_FORMAT, "UTF-16");
}

START_TEST(the_first_fault_of_a_long_file_is_the_one_reported) {
    enum {
        LINES = 200000,
        WIDTH = 6
    };
    char *text = calloc(LINES * WIDTH + 1, 1);
    ck_assert_ptr_nonnull(text);
    for (size_t line = 0; line < LINES; line++) {
        snprintf(text + line * WIDTH, WIDTH + 1, "1 2 %c\n",
                 line >= 70000 && line % 1000 == 0 ? '?' : '3');
    }
    FAILS(try_text("a.xyz", text), PCSEM_ERROR_FORMAT, "line 70001:");
    memset(text + WIDTH, '1', PCSEM_MAX_LINE + 1);
    FAILS(try_text("a.xyz", text), PCSEM_ERROR_LIMIT, "line 2 is over the limit");
    free(text);
}

START_TEST(unnamed_columns_are_named_only_when_there_is_no_doubt) {
    static const char *const CASES[][3] = {
        {"a.xyz", "1 2 3 10 20 30\n", "red"},
        {"a.xyz", "1 2 3 0.1 0.2 0.3\n", "red"},
        {"a.xyz", "1 2 3 0 0.6 0.8\n", "nx"},
        {"a.xyz", "1 2 3 10 20 30 0 0 1\n", "red"},
        {"a.xyz", "1 2 3 10 20 30 255\n", "red"},
        {"a.xyz", "1 2 3 10 20 30 4\n", "column_4"},
        {"a.xyz", "1 2 3 4\n", "column_4"},
        {"a.pts", "1\n1 2 3 10 20 30 40\n1\n1 2 3 10 20 30 40\n", "intensity"}};
    for (size_t i = 0; i < PCS_COUNT(CASES); i++) {
        pcsem_scene *scene = load_text(CASES[i][0], CASES[i][1]);
        ck_assert_str_eq(pcsem_scene_field(scene, 3, NULL), CASES[i][2]);
        pcsem_scene_free(scene);
    }
    pcsem_scene *scene = NULL;
    pcsem_read_options options = {.size = sizeof options, .columns = "label,y,x,z"};
    save_text("a.csv", "a,b,c,d\n4,1,2,3\n");
    OK(pcsem_scene_read(&scene, context, "a.csv", &options));
    ck_assert_double_eq(value_at(scene, "x", 0), 2);
    expect_labels(scene, CODES(4));
    pcsem_scene_free(scene);
}

START_TEST(words_and_long_integers_come_back_as_they_were) {
    save_text("a.csv", "id,x,y,z,time\n\"a, "
                       "\"\"b\"\"\",1,2,3,1700000000123456789\n=A1,4,5,6.5,1700000000123456790\n");
    convert("a.csv", "b.csv");
    save_text("c.csv", "id,x,y,z,time\n\"a, "
                       "\"\"b\"\"\",1,2,3,1700000000123456789\n'=A1,4,5,6.5,1700000000123456790\n");
    ck_assert(same_files("b.csv", "c.csv"));
    convert("a.csv", "a.ply");
    pcsem_scene *scene = load("a.ply");
    ck_assert_double_eq(value_at(scene, "time_0", 0), (uint32_t)1700000000123456789U);
    pcsem_scene_free(scene);
}

START_TEST(no_words_mislead_the_reader_about_a_table) {
    static const char *const TABLES[] = {
        "x y z note\n1.5 2 3 a;2;3;4;b\n4 5 6 c\n",
        "x,y,z,note\n1.5,2,3,\"1|2|3|4 5 6 7\t8\t9\t0\"\n4,5,6,c\n",
        "p,x,y,z,q\n7,1.5,2,3,\"a;1;2;3;b\"\n8,4,5,6,c\n",
        "x,y,z,\"a;x;y;z;b\"\n1.5,2,3,7\n4,5,6,8\n",
        "name,code,x,y,z,note\na,b,1.5,2,3,\nc,d,4,5,6,e\n",
        "x,y,z,p,q,s\n1.5,2,3,x,y,z\n4,5,6,x,y,z\n",
        "id,x,y,z\n#1,1.5,2,3\n#2,4,5,6\n",
        "p,q,x,y,z\n,#b,1.5,2,3\n,#c,4,5,6\n",
        "x;y;z;note\n1,5;2;3;8,7\n4;5;6;oak\n",
        "x,y,z,w\",h\"\n1.5,2,3,12\" oak,3\"\n4,5,6,elm,4\"\n"};
    static const char *const PATHS[] = {"a.txt", "b.csv", "b.txt", "b.tsv", "b.xyz"};
    for (size_t i = 0; i < PCS_COUNT(TABLES); i++) {
        save_text(PATHS[0], TABLES[i]);
        for (size_t j = 0; j < PCS_COUNT(PATHS); j++) {
            if (j > 0) {
                convert(PATHS[0], PATHS[j]);
            }
            pcsem_scene *scene = load(PATHS[j]);
            ck_assert_msg(pcsem_scene_size(scene) == 2 && value_at(scene, "x", 0) == 1.5 &&
                              value_at(scene, "z", 1) == 6,
                          "table %zu as %s", i, PATHS[j]);
            pcsem_scene_free(scene);
        }
    }
}

START_TEST(column_names_can_give_the_unit) {
    pcsem_scene *scene = load_text("a.csv", "X (ft),Y (ft),Z [mm]\n1,2,3\n");
    ck_assert_double_eq(describe(scene).horizontal_unit, 0.3048);
    ck_assert_double_eq(describe(scene).vertical_unit, 0.001);
    pcsem_scene_free(scene);
    scene = load_text("a.csv", "lat,lon,alt\n52.1,4.3,3\n");
    FAILS(pcs_scene_require_lengths(scene), PCSEM_ERROR_DATA, "degrees");
    pcsem_scene_free(scene);
}

TEST_MAIN(numbers_parse_as_the_c_library_parses_them, printed_numbers_read_back_exactly,
          a_table_reads_the_same_however_it_was_saved, a_doubtful_table_is_refused_with_the_cause,
          the_first_fault_of_a_long_file_is_the_one_reported,
          unnamed_columns_are_named_only_when_there_is_no_doubt,
          words_and_long_integers_come_back_as_they_were, no_words_mislead_the_reader_about_a_table,
          column_names_can_give_the_unit)
