/* Small helpers for the tests of files. */
#ifndef TEST_IO_FILES_H
#define TEST_IO_FILES_H

#include "support/harness.h"

#include "io/input.h"
#include "io/output.h"
#include "scene/scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef PCS_WITH_LASZIP
#define WITH_LAZ 1
#else
#define WITH_LAZ 0
#endif

static inline void save(const char *path, const void *data, size_t size) {
    OK(pcs_write_file(context, path, data, size));
}

static inline void save_text(const char *path, const char *text) {
    save(path, text, strlen(text));
}

/* The caller frees the bytes, which have a terminator after them. */
static inline uint8_t *slurp(const char *path, size_t *size) {
    pcs_arena arena = pcs_arena_new(context);
    char *data = NULL;
    OK(pcs_read_file(context, path, SIZE_MAX / 2, &arena, &data, size));
    uint8_t *copy = malloc(*size + 1);
    ck_assert_ptr_nonnull(copy);
    memcpy(copy, data, *size + 1);
    pcs_arena_release(&arena);
    return copy;
}

static inline bool same_files(const char *a, const char *b) {
    size_t sizes[2];
    uint8_t *bytes[] = {slurp(a, &sizes[0]), slurp(b, &sizes[1])};
    bool same = sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0;
    free(bytes[0]);
    free(bytes[1]);
    return same;
}

static inline pcsem_scene *load(const char *path) {
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_read(&scene, context, path, NULL));
    return scene;
}

static inline pcsem_scene *load_text(const char *path, const char *text) {
    save_text(path, text);
    return load(path);
}

static inline void expect_labels(const pcsem_scene *scene, const int32_t *expected) {
    int32_t codes[16] = {0};
    ck_assert_uint_le(pcsem_scene_size(scene), PCS_COUNT(codes));
    OK(pcsem_scene_get_labels(scene, codes));
    ck_assert_msg(memcmp(codes, expected, pcsem_scene_size(scene) * sizeof *codes) == 0,
                  "the codes start %d, %d, %d, %d", codes[0], codes[1], codes[2], codes[3]);
}

#define CODES(...) ((const int32_t[]){__VA_ARGS__})

static inline pcsem_status try_load(const char *path) {
    pcsem_scene *scene = NULL;
    pcsem_status status = pcsem_scene_read(&scene, context, path, NULL);
    pcsem_scene_free(scene);
    return status;
}

static inline pcsem_status try_text(const char *path, const char *text) {
    save_text(path, text);
    return try_load(path);
}

static inline void convert(const char *from, const char *to) {
    pcsem_scene *scene = load(from);
    OK(pcsem_scene_write(scene, to, NULL));
    pcsem_scene_free(scene);
}

static inline pcsem_scene_info describe(const pcsem_scene *scene) {
    pcsem_scene_info info;
    PCSEM_INIT(&info);
    OK(pcsem_scene_describe(scene, &info));
    return info;
}

/* The caller frees the values. */
static inline double *values_of(const pcsem_scene *scene, const char *field) {
    double *values = calloc(pcsem_scene_size(scene) + 1, sizeof *values);
    ck_assert_ptr_nonnull(values);
    OK(pcsem_scene_get_field(scene, field, PCSEM_FLOAT64, values, 0));
    return values;
}

static inline double value_at(const pcsem_scene *scene, const char *field, size_t point) {
    ck_assert_uint_lt(point, pcsem_scene_size(scene));
    double *values = values_of(scene, field);
    double value = values[point];
    free(values);
    return value;
}

/* NaN equals NaN; a field of floats is compared as floats. */
static inline void expect_same_field(const pcsem_scene *a, const pcsem_scene *b, const char *field,
                                     double tolerance) {
    ck_assert_uint_eq(pcsem_scene_size(a), pcsem_scene_size(b));
    const pcs_field *stored = pcs_scene_find(a, field);
    bool narrow = stored && stored->type == PCSEM_FLOAT32;
    double *values[] = {values_of(a, field), values_of(b, field)};
    for (size_t i = 0; i < pcsem_scene_size(a); i++) {
        double other = narrow ? (float)values[1][i] : values[1][i];
        if (!(values[0][i] == other || fabs(values[0][i] - other) <= tolerance ||
              (isnan(values[0][i]) && isnan(other)))) {
            ck_abort_msg("%s and %s: %s[%zu] is %.17g and %.17g", a->name, b->name, field, i,
                         values[0][i], other);
        }
    }
    free(values[0]);
    free(values[1]);
}

#endif
