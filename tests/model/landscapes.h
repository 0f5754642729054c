/* Generated landscapes, as files, and a model for them: for the tests of tiles and of surveys. */
#ifndef TEST_LANDSCAPES_H
#define TEST_LANDSCAPES_H

#include "io/files.h"

#include "base/random.h"
#include "io/formats.h"
#include "model/infer.h"
#include "model/tile_plan.h"
#include "model/tile_store.h"

#include <synth/synth.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STRIPS = 4,
    PULSES = 26000,
    SURVEY_PULSES = 16000
};

static pcsem_model *current_model;

static inline pcsem_scene *landscape(uint64_t seed, size_t pulses) {
    pcsem_scene *scene = NULL;
    synth_options options = {
        .kind = SYNTH_LANDSCAPE, .seed = seed, .points = pulses, .density = 0.7};
    OK(synth_scene(&scene, context, options));
    double *heights = values_of(scene, "z");
    OK(pcsem_scene_set_field(scene, "echo_width", PCSEM_FLOAT64, heights, 0));
    free(heights);
    return scene;
}

/* Frees the scene. */
static inline pcsem_model *train_on(pcsem_scene *scene, const char *channels,
                                    const char *features) {
    pcsem_segment_options segments = {
        .size = sizeof segments, .voxel = 0.25, .channels = channels, .node_features = features};
    pcsem_learn_options learn = {.size = sizeof learn, .node_map = PCSEM_MAP_LINEAR, .effort = 0.1};
    pcsem_train_options options = {.size = sizeof options, .segments = &segments, .learn = &learn};
    pcsem_model *trained = NULL;
    OK(pcsem_model_train(&trained, context, (const pcsem_scene *const *)&scene, 1, &options));
    pcsem_scene_free(scene);
    return trained;
}

static inline pcsem_model *train(const char *features) {
    return train_on(landscape(1, 4000), "intensity,returns", features);
}

static inline const pcsem_model *model(void) {
    current_model = current_model ? current_model : train(NULL);
    return current_model;
}

/* Writes the listed points. */
static inline void save_points(const pcsem_scene *scene, const size_t *points, size_t count,
                               const char *path) {
    pcsem_scene *part = NULL;
    OK(pcsem_scene_create(&part, context));
    OK(pcsem_scene_set_points(part, count, PCSEM_FLOAT64, NULL, 0));
    for (const pcs_field *field = scene->fields; field < scene->fields + scene->field_count;
         field++) {
        pcs_field column;
        OK(pcs_scene_column(part, field->name, pcs_field_type(field), &column));
        for (size_t i = 0; i < count; i++, column.data += column.stride) {
            pcs_field_copy(&column, field, points[i], 1);
        }
    }
    pcs_scene_resolve(part);
    OK(pcsem_scene_write(part, path, NULL));
    pcsem_scene_free(part);
}

/* Shuffled, with some points twice and one that has no position. */
static inline void save_shuffled(size_t pulses, const char *path) {
    pcsem_scene *scene = landscape(2, pulses);
    pcs_field_store(&scene->roles[PCS_ROLE_Y], 0, 1, &(double){NAN});
    size_t count = scene->count + 100;
    size_t *points = calloc(count, sizeof *points);
    ck_assert_ptr_nonnull(points);
    pcs_random random = {4};
    for (size_t i = 0; i < count; i++) {
        size_t other = pcs_random_below(&random, (uint32_t)i + 1);
        points[i] = points[other];
        points[other] = i % scene->count;
    }
    save_points(scene, points, count, path);
    free(points);
    pcsem_scene_free(scene);
}

static inline double agreement(const char *a, const char *b, const char *field, double tolerance) {
    pcsem_scene *scenes[] = {load(a), load(b)};
    ck_assert_uint_eq(scenes[0]->count, scenes[1]->count);
    double *values[] = {values_of(scenes[0], field), values_of(scenes[1], field)};
    size_t same = 0;
    for (size_t i = 0; i < scenes[0]->count; i++) {
        same += fabs(values[0][i] - values[1][i]) <= tolerance ||
                (isnan(values[0][i]) && isnan(values[1][i]));
    }
    double share = (double)same / (double)scenes[0]->count;
    for (size_t i = 0; i < 2; i++) {
        free(values[i]);
        pcsem_scene_free(scenes[i]);
    }
    return share;
}

static inline pcsem_file_result label(const pcsem_model *with, const char *input,
                                      const char *output, size_t tile_points, uint32_t outputs) {
    pcsem_infer_options infer = {.size = sizeof infer, .outputs = outputs};
    pcsem_label_options options = {
        .size = sizeof options, .infer = &infer, .tile_points = tile_points};
    pcsem_file_result result = {.size = sizeof result};
    OK(pcsem_label_file(context, with, input, output, &options, &result));
    return result;
}

#endif
