#include "support/clouds.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_POINTS = 1000000,
    MOST_SCENES = 32
};

static void make_room(cloud *points) {
    if (!points->xyz) {
        points->xyz = malloc(MOST_POINTS * sizeof *points->xyz);
        points->codes = malloc(MOST_POINTS * sizeof *points->codes);
    }
    if (!points->xyz || !points->codes || points->count >= MOST_POINTS) {
        abort();
    }
}

cloud cloud_generate(synth_options options) {
    pcsem_scene *scene = NULL;
    OK(synth_scene(&scene, context, options));
    cloud points = {.count = pcsem_scene_size(scene)};
    make_room(&points);
    const char *const axes[] = {"x", "y", "z"};
    for (int axis = 0; axis < 3; axis++) {
        OK(pcsem_scene_get_field(scene, axes[axis], PCSEM_FLOAT64, &points.xyz[0][axis],
                                 sizeof *points.xyz));
    }
    OK(pcsem_scene_get_labels(scene, points.codes));
    pcsem_scene_free(scene);
    return points;
}

void cloud_add(cloud *points, double x, double y, double z, int32_t code) {
    make_room(points);
    memcpy(points->xyz[points->count], (const double[]){x, y, z}, sizeof *points->xyz);
    points->codes[points->count++] = code;
}

void cloud_free(cloud *points) {
    free(points->xyz);
    free(points->codes);
    *points = (cloud){0};
}

pcsem_scene *cloud_scene(const cloud *points) {
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, points->count, PCSEM_FLOAT64, points->xyz, 0));
    if (points->count > 0) {
        OK(pcsem_scene_set_field(scene, "label", PCSEM_INT32, points->codes, 0));
    }
    return scene;
}

pcsem_model *train_lightly(pcsem_scene *const *scenes, size_t count, pcsem_train_options *options) {
    pcsem_train_options chosen;
    pcsem_learn_options learn;
    PCSEM_INIT(&chosen);
    PCSEM_INIT(&learn);
    chosen = options ? *options : chosen;
    learn.effort = 0.1;
    chosen.learn = &learn;
    pcsem_model *model = NULL;
    OK(pcsem_model_train(&model, context, (const pcsem_scene *const *)scenes, count, &chosen));
    return model;
}

pcsem_model *train_generated(synth_options options, size_t count) {
    pcsem_scene *scenes[MOST_SCENES] = {0};
    for (size_t i = 0; i < count; i++, options.seed++) {
        cloud points = cloud_generate(options);
        scenes[i] = cloud_scene(&points);
        cloud_free(&points);
    }
    pcsem_model *model = train_lightly(scenes, count, NULL);
    for (size_t i = 0; i < count; i++) {
        pcsem_scene_free(scenes[i]);
    }
    return model;
}

int32_t *label_scene(const pcsem_model *model, const pcsem_scene *scene) {
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    OK(pcsem_infer_create(&infer, context, model, NULL));
    OK(pcsem_infer_label(infer, scene, &labels));
    ck_assert_uint_eq(labels->count, pcsem_scene_size(scene));
    int32_t *codes = calloc(labels->count + 1, sizeof *codes);
    if (!codes) {
        abort();
    }
    memcpy(codes, labels->codes, labels->count * sizeof *codes);
    pcsem_infer_free(infer);
    return codes;
}

int32_t *label_cloud(const pcsem_model *model, const cloud *points) {
    pcsem_scene *scene = cloud_scene(points);
    int32_t *codes = label_scene(model, scene);
    pcsem_scene_free(scene);
    return codes;
}

double agreement(const int32_t *a, const int32_t *b, size_t count) {
    size_t same = 0;
    for (size_t i = 0; i < count; i++) {
        same += a[i] == b[i];
    }
    return (double)same / (double)count;
}

double class_iou(const int32_t *truth, const int32_t *given, size_t count, int32_t code) {
    size_t both = 0;
    size_t either = 0;
    for (size_t i = 0; i < count; i++) {
        both += truth[i] == code && given[i] == code;
        either += truth[i] == code || given[i] == code;
    }
    return (double)both / (double)either;
}
