#include "bench/study.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void must_succeed(pcsem_status status, const char *call) {
    if (status != PCSEM_OK) {
        fprintf(stderr, "%s: %s\n", call, context ? pcsem_context_error(context) : "no context");
        exit(EXIT_FAILURE);
    }
}

void start_study(size_t threads, bool needs_data) {
    if (needs_data && access(real_data("nyu"), R_OK) != 0) {
        printf("skipped: no data in %s; set PCSEM_DATA\n", real_data(""));
        exit(EXIT_SUCCESS);
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    pcsem_context_options options = {.size = sizeof options, .threads = threads};
    MUST(pcsem_context_create(&context, &options));
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *verdict(bool met) {
    return met ? "met" : "MISSED";
}

scene_set read_split(const char *name, const char *split) {
    scene_set set = {0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/classes.txt", name);
    MUST(pcsem_classes_read(&set.classes, context, real_data(path)));
    snprintf(path, sizeof path, "%s/%s/*", name, split);
    glob_t found;
    if (glob(real_data(path), 0, NULL, &found) != 0 || found.gl_pathc > MOST_SCENES) {
        MUST(pcsem_context_fail(context, PCSEM_ERROR_IO, real_data(path)));
    }
    for (; set.count < found.gl_pathc; set.count++) {
        MUST(pcsem_scene_read(&set.scenes[set.count], context, found.gl_pathv[set.count], NULL));
    }
    globfree(&found);
    return set;
}

void free_set(scene_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        pcsem_scene_free(set->scenes[i]);
    }
    pcsem_classes_free(set->classes);
}

pcsem_model *train_on(const scene_set *set, pcsem_segment_options segments,
                      pcsem_learn_options learn) {
    segments.size = sizeof segments;
    learn.size = sizeof learn;
    pcsem_train_options options = {
        .size = sizeof options, .segments = &segments, .learn = &learn, .classes = set->classes};
    pcsem_model *model = NULL;
    MUST(pcsem_model_train(&model, context, (const pcsem_scene *const *)set->scenes, set->count,
                           &options));
    return model;
}

pcsem_summary score_on(const pcsem_model *model, const scene_set *set) {
    pcsem_infer_options options = {.size = sizeof options, .label_noise = 1};
    pcsem_infer *infer = NULL;
    pcsem_scores *scores = NULL;
    MUST(pcsem_infer_create(&infer, context, model, &options));
    MUST(pcsem_scores_create(&scores, context, set->classes));
    for (size_t i = 0; i < set->count; i++) {
        const pcsem_labels *labels = NULL;
        MUST(pcsem_infer_label(infer, set->scenes[i], &labels));
        int32_t *truth = calloc(labels->count + 1, sizeof *truth);
        MUST(pcsem_scene_get_labels(set->scenes[i], truth));
        MUST(pcsem_scores_add(scores, truth, labels->codes, labels->count));
        free(truth);
    }
    pcsem_summary summary = {.size = sizeof summary};
    MUST(pcsem_scores_summary(scores, &summary));
    pcsem_scores_free(scores);
    pcsem_infer_free(infer);
    return summary;
}
