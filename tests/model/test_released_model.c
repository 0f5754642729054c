/* A model saved by a release must label the same in every later one. released/ has a generated
 * room, with a field for the labels that each model gave it. Once a release has shipped them, these
 * files are never renewed: a change that breaks them needs a new feature name, or a migration. */
#include "support/clouds.h"

#include <stdlib.h>

#define RELEASED PCS_SOURCE_DIR "/tests/model/released/"

START_TEST(models_of_format_1_give_their_labels) {
    const char *const files[][2] = {{RELEASED "default.model", "default"},
                                    {RELEASED "koppula.model", "koppula"},
                                    {RELEASED "shapovalov.model", "shapovalov"}};
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_read(&scene, context, RELEASED "room.ply", NULL));
    size_t count = pcsem_scene_size(scene);
    int32_t *expected = calloc(count, sizeof *expected);
    for (size_t i = 0; i < PCS_COUNT(files); i++) {
        pcsem_model *model = NULL;
        OK(pcsem_model_load(&model, context, files[i][0]));
        OK(pcsem_scene_get_field(scene, files[i][1], PCSEM_INT32, expected, 0));
        int32_t *codes = label_scene(model, scene);
        ck_assert_double_ge(agreement(codes, expected, count), 0.999);
        free(codes);
        pcsem_model_free(model);
    }
    free(expected);
    pcsem_scene_free(scene);
}

TEST_MAIN(models_of_format_1_give_their_labels)
