/* Trains and labels with segments of your own: segments TRAINING_SCENE INPUT OUTPUT
 *
 * The ids go in the scene's field "segment". Here they are cubes, with a side of 0.5 file units. */
#include <pcsem/pcsem.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int add_segments(pcsem_context *context, pcsem_scene *scene) {
    size_t count = pcsem_scene_size(scene);
    double *values = calloc(count + 1, sizeof *values);
    int32_t *ids = calloc(count + 1, sizeof *ids);
    int failed = !values || !ids;
    if (failed) {
        pcsem_context_fail(context, PCSEM_ERROR_MEMORY, "out of memory");
    }
    static const char *const axes[] = {"x", "y", "z"};
    for (int axis = 0; axis < 3 && !failed; axis++) {
        failed = pcsem_scene_get_field(scene, axes[axis], PCSEM_FLOAT64, values, 0) != PCSEM_OK;
        for (size_t i = 0; i < count; i++) {
            ids[i] = ids[i] * 1024 + (int32_t)(llrint(floor(values[i] / 0.5)) & 1023);
        }
    }
    failed = failed || pcsem_scene_set_field(scene, "segment", PCSEM_INT32, ids, 0);
    free(values);
    free(ids);
    return failed;
}

int main(int argc, char **argv) {
    pcsem_context *context = NULL;
    if (argc != 4 || pcsem_context_create(&context, NULL)) {
        fputs("usage: segments TRAINING_SCENE INPUT OUTPUT\n", stderr);
        return 2;
    }
    pcsem_segment_options parts;
    PCSEM_INIT(&parts);
    parts.segmenter = "given";
    pcsem_train_options options;
    PCSEM_INIT(&options);
    options.segments = &parts;

    pcsem_scene *known = NULL;
    pcsem_scene *input = NULL;
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    int failed =
        pcsem_scene_read(&known, context, argv[1], NULL) || add_segments(context, known) ||
        pcsem_scene_read(&input, context, argv[2], NULL) || add_segments(context, input) ||
        pcsem_model_train(&model, context, (const pcsem_scene *const *)&known, 1, &options) ||
        pcsem_infer_create(&infer, context, model, NULL) ||
        pcsem_infer_label(infer, input, &labels) ||
        pcsem_scene_set_labels(input, labels->codes, NULL, NULL) ||
        pcsem_scene_write(input, argv[3], NULL);
    if (failed) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
    }
    pcsem_infer_free(infer);
    pcsem_model_free(model);
    pcsem_scene_free(input);
    pcsem_scene_free(known);
    pcsem_context_free(context);
    return failed;
}
