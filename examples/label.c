/* Labels a scan: label MODEL INPUT OUTPUT */
#include <pcsem/pcsem.h>

#include <stdio.h>

int main(int argc, char **argv) {
    pcsem_context *context = NULL;
    if (argc != 4 || pcsem_context_create(&context, NULL)) {
        fputs("usage: label MODEL INPUT OUTPUT\n", stderr);
        return 2;
    }
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    pcsem_scene *scene = NULL;
    const pcsem_labels *labels = NULL;
    /* PCSEM_OK is 0, so the chain stops at the first call that fails. */
    int failed = pcsem_model_load(&model, context, argv[1]) ||
                 pcsem_infer_create(&infer, context, model, NULL) ||
                 pcsem_scene_read(&scene, context, argv[2], NULL) ||
                 pcsem_infer_label(infer, scene, &labels) ||
                 pcsem_scene_set_labels(scene, labels->codes, NULL, NULL) ||
                 pcsem_scene_write(scene, argv[3], NULL);
    if (failed) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
    }
    pcsem_scene_free(scene);
    pcsem_infer_free(infer);
    pcsem_model_free(model);
    pcsem_context_free(context);
    return failed;
}
