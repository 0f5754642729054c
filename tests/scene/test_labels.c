/* Class tables, and class codes in and out of scenes. */
#include "io/files.h"

#include "scene/classes.h"

static pcsem_classes *classes_of(const char *text) {
    pcsem_classes *classes = NULL;
    save_text("classes.txt", text);
    OK(pcsem_classes_read(&classes, context, "classes.txt"));
    return classes;
}

static void expect_furniture(const pcsem_classes *classes) {
    ck_assert_uint_eq(pcsem_classes_count(classes), 3);
    ck_assert_str_eq(pcsem_classes_name(classes, 0), "chair seat");
    ck_assert_int_eq(pcsem_classes_code(classes, 0), 5);
    int32_t indices[5];
    pcs_classes_indices(classes, CODES(3, 70000, 9, -1, 4), 5, indices);
    ck_assert_mem_eq(indices, CODES(0, 2, 1, -1, -1), sizeof indices);
    ck_assert_int_eq(pcsem_classes_named(classes, "WALL"), 2);
    ck_assert_str_eq(pcsem_classes_object(classes, 1), "chair");
    ck_assert_uint_eq(pcs_classes_object_number(classes, 1), 0);
    ck_assert_uint_eq(pcs_classes_object_number(classes, 2), 2);
    ck_assert_uint_eq(pcsem_classes_attributes(classes, 1), 2);
    ck_assert_str_eq(pcsem_classes_attribute_name(classes, 1), "furniture");
    ck_assert_uint_eq(pcsem_classes_colour(classes, 2), 0xa0b1c2);
    ck_assert_ptr_null(pcsem_classes_name(classes, 3));
}

START_TEST(a_table_survives_copying_and_saving) {
    pcsem_classes *classes =
        classes_of("# An office\n5,3 chair seat object=chair attributes=soft,furniture\n"
                   "9 back attributes=furniture object=chair\n"
                   "70000 wall colour=#A0B1C2 # painted\n");
    expect_furniture(classes);
    pcs_arena arena = pcs_arena_new(context);
    const pcsem_classes *copy = NULL;
    OK(pcs_classes_copy(context, classes, &arena, &copy));
    OK(pcsem_classes_write(classes, context, "saved.txt"));
    pcsem_classes_free(classes);
    expect_furniture(copy);
    OK(pcsem_classes_read(&classes, context, "saved.txt"));
    expect_furniture(classes);
    pcsem_classes_free(classes);
    pcs_arena_release(&arena);
}

START_TEST(a_table_reads_the_same_however_it_was_saved) {
    static const char *const FORMS[] = {"2 ground\n5,3 tree",
                                        "\357\273\2772 ground\r\n\r\n5,3 tree\r\n",
                                        "2 ground\r5,3 tree\r",
                                        "code,name\n2,ground\n\"5,3\",tree\n",
                                        "My classes\n2;ground;\n5, 3;\"tree\";\n;;\n",
                                        "2\tground\n5,3\ttree\n",
                                        "2: ground\n5,3: tree\n"};
    for (size_t i = 0; i < PCS_COUNT(FORMS); i++) {
        pcsem_classes *classes = classes_of(FORMS[i]);
        ck_assert_uint_eq(pcsem_classes_count(classes), 2);
        ck_assert_str_eq(pcsem_classes_name(classes, 0), "ground");
        ck_assert_str_eq(pcsem_classes_name(classes, 1), "tree");
        ck_assert_int_eq(pcsem_classes_index(classes, 3), 1);
        pcsem_classes_free(classes);
    }
}

START_TEST(a_wrong_table_names_its_line) {
    static const char *const CASES[][2] = {
        {"1 a\n1 b\n", "line 2: code 1"}, {"1 a\n2 A\n", "two classes"},
        {"ground 2\n", "line 1"},         {"1 a\n-1 b\n", "line 2"},
        {"1 a\n2.5 b\n", "line 2"},       {"1 a colour=red\n", "colour=red"},
        {"1 a\n7\n", "line 2"},           {"\n", "no classes"}};
    for (size_t i = 0; i < PCS_COUNT(CASES); i++) {
        pcsem_classes *classes = NULL;
        save_text("classes.txt", CASES[i][0]);
        FAILS(pcsem_classes_read(&classes, context, "classes.txt"), PCSEM_ERROR_FORMAT,
              CASES[i][1]);
        ck_assert_ptr_null(classes);
    }
}

START_TEST(float_labels_are_whole_numbers_or_unlabelled) {
    pcsem_scene *scene =
        load_text("a.csv", "x,y,z,scalar_Classification\n1,1,1,2.000\n2,2,2,nan\n3,3,3,-1\n");
    expect_labels(scene, CODES(2, -1, -1));
    OK(pcsem_scene_set_field(scene, "scalar_Classification", PCSEM_FLOAT32, (float[]){1, 2.5F, 3},
                             0));
    FAILS(pcsem_scene_get_labels(scene, (int32_t[3]){0}), PCSEM_ERROR_DATA, "2.5");
    pcsem_scene_free(scene);
}

START_TEST(a_missing_class_field_lists_the_fields_and_is_then_added) {
    pcsem_scene *scene = load_text("a.csv", "x,y,z,ring\n1,1,1,2\n2,2,2,3\n");
    FAILS(pcsem_scene_get_labels(scene, (int32_t[2]){0}), PCSEM_ERROR_DATA, "x, y, z, ring");
    OK(pcsem_scene_set_labels(scene, CODES(255, -1), NULL, NULL));
    expect_labels(scene, CODES(255, 0));
    ck_assert_str_eq(describe(scene).label_field, "label");
    OK(pcsem_scene_set_labels(scene, CODES(73, 100000), NULL, NULL));
    expect_labels(scene, CODES(73, 100000));
    pcsem_scene_free(scene);
}

START_TEST(candidates_that_disagree_need_a_choice) {
    pcsem_scene *scene = load_text("a.csv", "x,y,z,label,class\n1,1,1,2,2\n2,2,2,3,4\n");
    FAILS(pcsem_scene_get_labels(scene, (int32_t[2]){0}), PCSEM_ERROR_DATA,
          "\"label\" and \"class\" disagree");
    FAILS(pcsem_scene_set_labels(scene, CODES(1, 1), NULL, NULL), PCSEM_ERROR_DATA, "disagree");
    pcsem_scene_free(scene);
    pcsem_read_options options = {.size = sizeof options, .label_field = "Class"};
    OK(pcsem_scene_read(&scene, context, "a.csv", &options));
    expect_labels(scene, CODES(2, 4));
    pcsem_scene_free(scene);
    options.label_field = "truth";
    FAILS(pcsem_scene_read(&scene, context, "a.csv", &options), PCSEM_ERROR_DATA, "label, class");
}

static const char MIXED[] = "x,y,z,classification,withheld\n1,1,1,0,0\n2,2,2,1,0\n3,3,3,2,0\n"
                            "4,4,4,7,0\n5,5,5,18,0\n6,6,6,5,1\n7,7,7,9,0\n";

static pcsem_scene *mixed_las(void) {
    save_text("a.csv", MIXED);
    convert("a.csv", "a.las");
    return load("a.las");
}

START_TEST(existing_classes_are_respected) {
    static const int32_t NEW[] = {6, 6, 6, 6, 6, 6, 6};
    const struct {
        pcsem_relabel_options options;
        const int32_t *expected;
        size_t changed;
    } cases[] = {{{0}, CODES(6, 6, 6, 7, 18, 5, 6), 3},
                 {{.keep = CODES(2, 9), .keep_count = 2}, CODES(6, 6, 2, 7, 18, 5, 9), 1},
                 {{.only = CODES(0, 2, 7), .only_count = 3}, CODES(6, 1, 6, 7, 18, 5, 9), 1},
                 {{.field = "guess"}, CODES(6, 6, 6, 7, 18, 5, 6), 0}};
    for (size_t i = 0; i < PCS_COUNT(cases); i++) {
        pcsem_scene *scene = mixed_las();
        pcsem_relabel_options options = cases[i].options;
        options.size = sizeof options;
        size_t changed = 0;
        OK(pcsem_scene_set_labels(scene, NEW, &options, &changed));
        expect_labels(scene, cases[i].expected);
        ck_assert_uint_eq(changed, cases[i].changed);
        ck_assert_double_eq(value_at(scene, "classification", 1),
                            options.field || options.only ? 1 : 6);
        pcsem_scene_free(scene);
    }
}

START_TEST(unlabelled_is_never_stored_as_a_class) {
    pcsem_classes *classes = classes_of("0 floor\n1 wall\n");
    pcsem_relabel_options options = {.size = sizeof options, .classes = classes};
    pcsem_scene *scene = load_text("a.xyz", "1 1 1\n2 2 2\n");
    OK(pcsem_scene_set_labels(scene, CODES(1, -1), &options, NULL));
    expect_labels(scene, CODES(1, -1));
    OK(pcsem_scene_set_field(scene, "label", PCSEM_UINT8, (uint8_t[2]){0}, 0));
    OK(pcsem_scene_set_labels(scene, CODES(0, -1), &options, NULL));
    expect_labels(scene, CODES(0, 2));
    options.field = "Z";
    FAILS(pcsem_scene_set_labels(scene, CODES(0, 0), &options, NULL), PCSEM_ERROR_ARGUMENT,
          "another use");
    pcsem_scene_free(scene);
    pcsem_classes_free(classes);
}

START_TEST(class_colours_reach_every_format) {
    static const char *const PATHS[] = {"a.ply", "a.pcd", "a.las", "a.txt"};
    pcsem_classes *classes = classes_of("1 a colour=#102030\n2 b colour=#fffe01\n");
    pcsem_relabel_options options = {.size = sizeof options, .classes = classes, .colour = 1};
    for (size_t i = 0; i < 2 * PCS_COUNT(PATHS); i++) {
        save_text("in.csv",
                  i % 2 ? "x,y,z\n1,1,1\n2,2,2\n" : "x,y,z,r,g,b\n1,1,1,9,9,9\n2,2,2,9,9,9\n");
        convert("in.csv", PATHS[i / 2]);
        pcsem_scene *scene = load(PATHS[i / 2]);
        OK(pcsem_scene_set_labels(scene, CODES(1, 2), &options, NULL));
        OK(pcsem_scene_write(
            scene, PATHS[i / 2],
            &(pcsem_write_options){sizeof(pcsem_write_options), .replace_input = 1}));
        pcsem_scene_free(scene);
        scene = load(PATHS[i / 2]);
        ck_assert_double_eq(value_at(scene, "blue", 0), 0x30);
        ck_assert_double_eq(value_at(scene, "green", 1), 0xfe);
        expect_labels(scene, CODES(1, 2));
        pcsem_scene_free(scene);
    }
    pcsem_classes_free(classes);
}

START_TEST(classes_are_found_in_scenes) {
    const pcsem_scene *scenes[] = {mixed_las()};
    pcsem_classes *classes = NULL;
    OK(pcsem_classes_from_scenes(&classes, context, scenes, 1, CODES(9), 1));
    ck_assert_uint_eq(pcsem_classes_count(classes), 2);
    ck_assert_str_eq(pcsem_classes_name(classes, 1), "ground");
    pcsem_classes_free(classes);
    FAILS(pcsem_classes_from_scenes(&classes, context, scenes, 1, CODES(2, 9), 2), PCSEM_ERROR_DATA,
          "unclassified");
    FAILS(pcsem_classes_from_scenes(&classes, context, scenes, 1, CODES(1, 2, 9), 3),
          PCSEM_ERROR_DATA, "no labels");
    pcsem_scene_free((pcsem_scene *)scenes[0]);
}

START_TEST(patches_label_the_points_that_they_were_cut_from) {
    /* The second and third points are closer than the rounding of the patches. */
    pcsem_scene *scene =
        load_text("whole.xyz", "500000 5600000 1\n500001.1234 5600000 1\n500001.1238 5600000 1\n"
                               "500003 5600000 1\n500003 5600000 1\n500005 5600000 1\nnan 0 0\n");
    pcsem_scene *patches[] = {
        load_text("a.xyz", "500001.123 5600000 1\n500005 5600000 1\n"),
        load_text("b.csv", "x,y,z,class\n500003,5600000,1,0\n500005,5600000,1,6\n"),
        load_text("c.xyz", "3 0 1\n")};
    const pcsem_scene *const *given = (const pcsem_scene *const *)patches;
    size_t labelled = 0;
    OK(pcsem_scene_apply_patches(scene, given, CODES(2, -1), 2, &labelled));
    expect_labels(scene, CODES(-1, 2, -1, 0, 0, -1, -1));
    ck_assert_uint_eq(labelled, 3);
    FAILS(pcsem_scene_apply_patches(scene, given, NULL, 1, NULL), PCSEM_ERROR_DATA,
          "a.xyz: it has no labels");
    FAILS(pcsem_scene_apply_patches(scene, given + 2, CODES(1), 1, NULL), PCSEM_ERROR_DATA,
          "global shift");
    for (size_t i = 0; i < PCS_COUNT(patches); i++) {
        pcsem_scene_free(patches[i]);
    }
    pcsem_scene_free(scene);
}

TEST_MAIN(a_table_survives_copying_and_saving, a_table_reads_the_same_however_it_was_saved,
          a_wrong_table_names_its_line, float_labels_are_whole_numbers_or_unlabelled,
          a_missing_class_field_lists_the_fields_and_is_then_added,
          candidates_that_disagree_need_a_choice, existing_classes_are_respected,
          unlabelled_is_never_stored_as_a_class, class_colours_reach_every_format,
          classes_are_found_in_scenes, patches_label_the_points_that_they_were_cut_from)
