/* Trains a model on labelled scans: train CLASSES MODEL SCENE... */
#include <pcsem/pcsem.h>

#include <stdio.h>

enum {
    MAX_SCENES = 256
};

static void print_log(void *user, pcsem_log_level level, const char *message) {
    if (level <= PCSEM_LOG_INFO) {
        fprintf(user, "%s\n", message);
    }
}

int main(int argc, char **argv) {
    pcsem_context_options context_options;
    PCSEM_INIT(&context_options);
    context_options.log = print_log;
    context_options.user = stdout;
    pcsem_context *context = NULL;
    if (argc < 4 || argc > 3 + MAX_SCENES || pcsem_context_create(&context, &context_options)) {
        fputs("usage: train CLASSES MODEL SCENE...\n", stderr);
        return 2;
    }

    pcsem_classes *classes = NULL;
    pcsem_scene *scenes[MAX_SCENES] = {NULL};
    size_t count = (size_t)argc - 3;
    int failed = pcsem_classes_read(&classes, context, argv[1]) != PCSEM_OK;
    for (size_t i = 0; i < count; i++) {
        failed = failed || pcsem_scene_read(&scenes[i], context, argv[3 + i], NULL);
    }

    pcsem_train_options options;
    PCSEM_INIT(&options);
    options.classes = classes;
    pcsem_model *model = NULL;
    failed =
        failed ||
        pcsem_model_train(&model, context, (const pcsem_scene *const *)scenes, count, &options) ||
        pcsem_model_save(model, context, argv[2]);
    if (failed) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
    }

    pcsem_model_free(model);
    for (size_t i = 0; i < count; i++) {
        pcsem_scene_free(scenes[i]);
    }
    pcsem_classes_free(classes);
    pcsem_context_free(context);
    return failed;
}
