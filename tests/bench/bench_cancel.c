/* How long a cancel can go unnoticed: the longest time between two polls of the callback, in each
 * job, on generated streets. An argument sets the millions of points; by default 1. */
#include "synth/synth.h"

#include <pcsem/pcsem.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct watch {
    pthread_mutex_t lock;
    double last_poll;
    double longest;
    char stage[64];
    char slowest_stage[64];
} watch;

static int poll_cancel(void *user) {
    watch *clock = user;
    pthread_mutex_lock(&clock->lock);
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
    if (now - clock->last_poll > clock->longest) {
        clock->longest = now - clock->last_poll;
        snprintf(clock->slowest_stage, sizeof clock->slowest_stage, "%s", clock->stage);
    }
    clock->last_poll = now;
    pthread_mutex_unlock(&clock->lock);
    return 0;
}

static void note_stage(void *user, const char *stage, double fraction) {
    (void)fraction;
    watch *clock = user;
    pthread_mutex_lock(&clock->lock);
    snprintf(clock->stage, sizeof clock->stage, "%s", stage);
    pthread_mutex_unlock(&clock->lock);
}

/* Prints the outcome of a job that has just ended, and starts the clock for the next. */
static void report(watch *clock, pcsem_context *context, const char *job, const char *subject,
                   pcsem_status status) {
    poll_cancel(clock);
    if (status == PCSEM_OK) {
        printf("%-7s %-12s %6.3f s (target 1 s)  %s\n", job, subject, clock->longest,
               clock->slowest_stage);
    } else {
        printf("%-7s %-12s failed: %s\n", job, subject, pcsem_context_error(context));
    }
    fflush(stdout);
    clock->longest = 0;
    clock->stage[0] = '\0';
}

static void watch_preset(watch *clock, pcsem_context *context, const pcsem_scene *scene,
                         const char *preset) {
    pcsem_segment_options parts = {.size = sizeof parts, .preset = preset, .voxel = 0.15};
    pcsem_train_options options = {.size = sizeof options, .segments = &parts};
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    report(clock, context, "train", preset,
           pcsem_model_train(&model, context, &scene, 1, &options));
    if (model && pcsem_infer_create(&infer, context, model, NULL) == PCSEM_OK) {
        report(clock, context, "label", preset, pcsem_infer_label(infer, scene, &labels));
    }
    pcsem_infer_free(infer);
    pcsem_model_free(model);
}

int main(int argc, char **argv) {
    static const char *const presets[] = {"fast", "default", "koppula", "shapovalov"};
    static const char *const paths[] = {"cancel.ply", "cancel.las", "cancel.laz", "cancel.csv"};
    watch clock = {.lock = PTHREAD_MUTEX_INITIALIZER};
    pcsem_context_options options = {
        .size = sizeof options, .user = &clock, .cancel = poll_cancel, .progress = note_stage};
    synth_options street = {.kind = SYNTH_STREET,
                            .points = (size_t)(1e6 * (argc > 1 ? strtod(argv[1], NULL) : 1))};
    pcsem_context *context = NULL;
    pcsem_scene *scene = NULL;
    if (pcsem_context_create(&context, &options) || synth_scene(&scene, context, street)) {
        return EXIT_FAILURE;
    }
    printf("The longest wait for a cancel, on %zu points\n", street.points);
    poll_cancel(&clock);
    clock.longest = 0;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        pcsem_scene *copy = NULL;
        report(&clock, context, "write", paths[i], pcsem_scene_write(scene, paths[i], NULL));
        report(&clock, context, "read", paths[i], pcsem_scene_read(&copy, context, paths[i], NULL));
        pcsem_scene_free(copy);
        remove(paths[i]);
    }
    report(&clock, context, "render", "", pcsem_render(scene, "cancel.png", NULL));
    remove("cancel.png");
    for (size_t i = 0; i < sizeof presets / sizeof *presets; i++) {
        watch_preset(&clock, context, scene, presets[i]);
    }
    pcsem_scene_free(scene);
    pcsem_context_free(context);
    return EXIT_SUCCESS;
}
