/* Trains one density band of the built-in model; scripts/train-airborne says on what.
 *
 *     train_airborne MODEL VOXEL [KEEP:COPIES:ign|ahn FILE...]...
 *
 * Each file is given COPIES times, each time with a different share KEEP of its points. Every
 * third scene loses its returns, and every sixth all but its first ones, so that the model copes
 * without them. AHN's code 1 includes trees, so it is model-labelled: a first model, which is not
 * shown it, parts it into vegetation and other. */
#include <pcsem/pcsem.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SCENES = 256,
    MIXED = 31 /* A code that no class has. */
};

static const char credit[] =
    "Trained on LiDAR HD by IGN, France (Licence Ouverte 2.0), and on AHN3 by Actueel "
    "Hoogtebestand Nederland (CC0), with the producers' classes.";

static pcsem_context *context;

static void check(pcsem_status status) {
    if (status != PCSEM_OK) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
        exit(EXIT_FAILURE);
    }
}

typedef struct source {
    double keep;
    long copies;
    int trees_are_other;
} source;

static pcsem_scene *prepare(const char *path, source from, size_t index) {
    pcsem_scene *scene = NULL;
    check(pcsem_scene_read(&scene, context, path, NULL));
    size_t count = pcsem_scene_size(scene);
    int32_t *codes = calloc(count, sizeof *codes);
    uint8_t *bytes = calloc(count, 1);
    if (!codes || !bytes) {
        abort();
    }
    check(pcsem_scene_get_labels(scene, codes));
    check(pcsem_scene_get_field(scene, "return_number", PCSEM_UINT8, bytes, 0));
    unsigned short state[3] = {(unsigned short)index, 1, 2};
    for (size_t i = 0; i < count; i++) {
        /* IGN's codes 65 and 66 are artefacts, and points that were never measured. */
        bytes[i] = erand48(state) >= from.keep || codes[i] == 65 || codes[i] == 66 ||
                   (index % 6 == 5 && bytes[i] > 1);
        codes[i] = from.trees_are_other && codes[i] == 1 ? MIXED : codes[i];
    }
    check(pcsem_scene_set_labels(scene, codes, NULL, NULL));
    check(pcsem_scene_set_mask(scene, bytes));
    if (index % 3 == 2) {
        memset(bytes, 0, count);
        check(pcsem_scene_set_field(scene, "return_number", PCSEM_UINT8, bytes, 0));
        check(pcsem_scene_set_field(scene, "number_of_returns", PCSEM_UINT8, bytes, 0));
    }
    free(codes);
    free(bytes);
    return scene;
}

static void part_mixed_points(const pcsem_model *model, pcsem_scene *const *scenes, size_t count) {
    pcsem_infer_options options;
    pcsem_relabel_options relabel;
    PCSEM_INIT(&options);
    PCSEM_INIT(&relabel);
    options.never = (const int32_t[]){2, 6};
    options.never_count = 2;
    relabel.only = (const int32_t[]){MIXED};
    relabel.only_count = 1;
    pcsem_infer *infer = NULL;
    check(pcsem_infer_create(&infer, context, model, &options));
    for (size_t i = 0; i < count; i++) {
        const pcsem_labels *labels = NULL;
        check(pcsem_infer_label(infer, scenes[i], &labels));
        check(pcsem_scene_set_labels(scenes[i], labels->codes, &relabel, NULL));
    }
    pcsem_infer_free(infer);
}

static pcsem_classes *asprs_classes(void) {
    pcsem_classes *classes = NULL;
    check(pcsem_classes_create(&classes, context));
    check(pcsem_classes_add(classes, "other", (const int32_t[]){1}, 1));
    check(pcsem_classes_add(classes, "ground", (const int32_t[]){2}, 1));
    check(pcsem_classes_add(classes, "vegetation", (const int32_t[]){5, 3, 4}, 3));
    check(pcsem_classes_add(classes, "building", (const int32_t[]){6}, 1));
    return classes;
}

int main(int count, char **arguments) {
    if (count < 5) {
        fputs("usage: train_airborne MODEL VOXEL [KEEP:COPIES:ign|ahn FILE...]...\n", stderr);
        return 2;
    }
    check(pcsem_context_create(&context, NULL));
    static pcsem_scene *scenes[MOST_SCENES];
    size_t scene_count = 0;
    source from = {0};
    for (int i = 3; i < count; i++) {
        char *rest = NULL;
        double keep = strtod(arguments[i], &rest);
        if (*rest == ':') {
            from.keep = keep;
            from.copies = strtol(rest + 1, &rest, 10);
            from.trees_are_other = strcmp(rest, ":ahn") == 0;
            continue;
        }
        for (long copy = 0; copy < from.copies && scene_count < MOST_SCENES; copy++) {
            scenes[scene_count] = prepare(arguments[i], from, scene_count);
            scene_count++;
        }
    }
    pcsem_segment_options segments;
    pcsem_train_options options;
    PCSEM_INIT(&segments);
    PCSEM_INIT(&options);
    segments.voxel = strtod(arguments[2], NULL);
    segments.channels = "returns";
    /* In a sparse survey a house is a dozen points and a shrub is one, so none is made to join. */
    bool dense = segments.voxel < 0.5;
    segments.segmenter = dense ? "merge:tiny=2:threshold=0.02" : "merge:tiny=0:threshold=0.02";
    options.segments = &segments;
    /* "Other" means something else to each producer, so it gets no help for being rare. */
    pcsem_learn_options learn;
    PCSEM_INIT(&learn);
    learn.loss = PCSEM_LOSS_HAMMING;
    options.learn = &learn;
    options.classes = asprs_classes();
    options.notes = credit;
    pcsem_model *model = NULL;
    const pcsem_scene *const *all = (const pcsem_scene *const *)scenes;
    learn.effort = 0.2;
    check(pcsem_model_train(&model, context, all, scene_count, &options));
    part_mixed_points(model, scenes, scene_count);
    pcsem_model_free(model);
    learn.effort = 1.5;
    check(pcsem_model_train(&model, context, all, scene_count, &options));
    check(pcsem_model_save(model, context, arguments[1]));
    return EXIT_SUCCESS;
}
