/* What is beyond a stated limit is refused as such, with little memory to do it in. */
#include "faults/workloads.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_CAP = 48 << 20
};

static atomic_size_t used;

static void *allocate(void *user, size_t bytes) {
    (void)user;
    void *memory = bytes < MEMORY_CAP && used + bytes < MEMORY_CAP ? malloc(bytes) : NULL;
    used += malloc_usable_size(memory);
    return memory;
}

static void release(void *user, void *memory) {
    (void)user;
    used -= malloc_usable_size(memory);
    free(memory);
}

static void cap_memory(void) {
    pcsem_context_options options = {
        .size = sizeof options, .threads = 2, .allocate = allocate, .release = release};
    pcsem_context_free(context);
    ck_assert_int_eq(pcsem_context_create(&context, &options), PCSEM_OK);
}

static void expect_refusal(const char *path, const char *text) {
    write_text(path, text);
    pcsem_scene *scene = NULL;
    pcsem_status status = pcsem_scene_read(&scene, context, path, NULL);
    ck_assert_msg(status == PCSEM_ERROR_LIMIT || status == PCSEM_ERROR_FORMAT, "%s gives %d: %s",
                  path, status, pcsem_context_error(context));
    ck_assert_ptr_null(scene);
    ck_assert_ptr_nonnull(strstr(pcsem_context_error(context), path));
}

START_TEST(too_many_points) {
    cap_memory();
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    FAILS(pcsem_scene_set_points(scene, PCSEM_MAX_POINTS + 1U, PCSEM_FLOAT32, NULL, 0),
          PCSEM_ERROR_LIMIT, "points");
    pcsem_scene_free(scene);
    expect_refusal("many.ply",
                   "ply\nformat binary_little_endian 1.0\nelement vertex 1900000000\n"
                   "property float x\nproperty float y\nproperty float z\nend_header\n");
    expect_refusal("text.ply",
                   "ply\nformat ascii 1.0\nelement vertex 90000000000\n"
                   "property float x\nproperty float y\nproperty float z\nend_header\n");
    expect_refusal("many.pcd",
                   "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\n"
                   "WIDTH 1900000000\nHEIGHT 1\nPOINTS 1900000000\nDATA ascii\n1 2 3\n");
}
END_TEST

START_TEST(too_long_a_line) {
    cap_memory();
    size_t size = 2 * (size_t)PCSEM_MAX_LINE;
    char *text = calloc(size + 1, 1);
    ck_assert_ptr_nonnull(text);
    memset(text, '1', size);
    expect_refusal("long.xyz", text);
    static const char start[] = "ply\ncomment ";
    memcpy(text, start, sizeof start - 1);
    expect_refusal("long.ply", text);
    free(text);
}
END_TEST

START_TEST(too_many_classes) {
    cap_memory();
    FILE *file = fopen("classes.txt", "w");
    ck_assert_ptr_nonnull(file);
    for (int code = 1; code <= PCSEM_MAX_CLASSES + 1; code++) {
        fprintf(file, "%d class%d\n", code, code);
    }
    fclose(file);
    pcsem_classes *classes = NULL;
    FAILS(pcsem_classes_read(&classes, context, "classes.txt"), PCSEM_ERROR_LIMIT, "255");

    pcsem_scene *scene = small_street(1);
    int32_t ids[1500];
    for (size_t i = 0; i < PCS_COUNT(ids); i++) {
        ids[i] = (int32_t)i;
    }
    OK(pcsem_scene_set_field(scene, "label", PCSEM_INT32, ids, 0));
    pcsem_model *model = NULL;
    FAILS(pcsem_model_train(&model, context, (const pcsem_scene *const *)&scene, 1, NULL),
          PCSEM_ERROR_LIMIT, "255");
    pcsem_scene_free(scene);
}
END_TEST

START_TEST(too_great_an_extent) {
    pcsem_model *model = small_model();
    pcsem_context *maker = context;
    context = NULL;
    cap_memory();
    double points[300][3];
    for (size_t i = 0; i < PCS_COUNT(points); i++) {
        points[i][0] = 1e9 * (double)i;
        points[i][1] = 1e9 * (double)(i % 17);
        points[i][2] = 0;
    }
    pcsem_scene *scene = NULL;
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, PCS_COUNT(points), PCSEM_FLOAT64, points, 0));
    OK(pcsem_scene_set_field(scene, "intensity", PCSEM_FLOAT64, points, sizeof *points));
    OK(pcsem_infer_create(&infer, context, model, NULL));
    FAILS(pcsem_infer_label(infer, scene, &labels), PCSEM_ERROR_LIMIT, "km");
    pcsem_infer_free(infer);
    pcsem_scene_free(scene);
    pcsem_model_free(model);
    pcsem_context_free(maker);
}
END_TEST

TEST_MAIN(too_many_points, too_long_a_line, too_many_classes, too_great_an_extent)
