/* Clouds as plain arrays that a test can edit, and models trained on generated scenes. */
#ifndef TEST_CLOUDS_H
#define TEST_CLOUDS_H

#include "support/harness.h"

#include <synth/synth.h>

typedef struct cloud {
    size_t count;
    double (*xyz)[3];
    int32_t *codes;
} cloud;

cloud cloud_generate(synth_options options);
void cloud_add(cloud *points, double x, double y, double z, int32_t code);
void cloud_free(cloud *points);
pcsem_scene *cloud_scene(const cloud *points);

/* Trains with little effort. `options` may be NULL. */
pcsem_model *train_lightly(pcsem_scene *const *scenes, size_t count, pcsem_train_options *options);
/* The same on geometry alone, from `count` scenes of consecutive seeds. */
pcsem_model *train_generated(synth_options options, size_t count);

/* The caller frees the codes. */
int32_t *label_scene(const pcsem_model *model, const pcsem_scene *scene);
int32_t *label_cloud(const pcsem_model *model, const cloud *points);

double agreement(const int32_t *a, const int32_t *b, size_t count);
double class_iou(const int32_t *truth, const int32_t *given, size_t count, int32_t code);

#endif
