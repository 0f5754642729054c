#include "support/clouds.h"

#include <stdlib.h>

static void expect_good_labels(const pcsem_model *model, const pcsem_scene *scene,
                               const cloud *truth) {
    int32_t *codes = label_scene(model, scene);
    ck_assert_double_gt(agreement(codes, truth->codes, truth->count), 0.85);
    free(codes);
}

START_TEST(landscapes_of_any_density_are_labelled_with_or_without_returns) {
    const double densities[] = {0.3, 3, 40};
    pcsem_model *model = NULL;
    OK(pcsem_model_airborne(&model, context));
    for (size_t i = 0; i < PCS_COUNT(densities); i++) {
        synth_options land = {.kind = SYNTH_LANDSCAPE, .seed = i, .density = densities[i]};
        cloud truth = cloud_generate(land);
        pcsem_scene *scene = cloud_scene(&truth);
        expect_good_labels(model, scene, &truth);
        pcsem_scene_free(scene);
        OK(synth_scene(&scene, context, land));
        expect_good_labels(model, scene, &truth);
        pcsem_scene_free(scene);
        cloud_free(&truth);
    }
    FAILS(pcsem_model_save(model, context, "copy.model"), PCSEM_ERROR_UNSUPPORTED, "built-in");
    pcsem_model_free(model);
}

START_TEST(rooms_and_streets_are_refused) {
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    OK(pcsem_model_airborne(&model, context));
    OK(pcsem_infer_create(&infer, context, model, NULL));
    for (synth_kind kind = SYNTH_ROOM; kind <= SYNTH_STREET; kind++) {
        pcsem_scene *scene = NULL;
        const pcsem_labels *labels = NULL;
        OK(synth_scene(&scene, context, (synth_options){.kind = kind, .points = 300000}));
        FAILS(pcsem_infer_label(infer, scene, &labels), PCSEM_ERROR_DATA, "Train a model");
        pcsem_scene_free(scene);
    }
    pcsem_infer_free(infer);
    pcsem_model_free(model);
}

TEST_MAIN(landscapes_of_any_density_are_labelled_with_or_without_returns,
          rooms_and_streets_are_refused)
