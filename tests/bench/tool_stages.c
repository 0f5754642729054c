/* Labels a file once through the C API, and prints "SECONDS STAGE" for each stage.
 *
 *     tool_stages MODEL IN OUT
 */
#include "bench/study.h"

#include <stdio.h>
#include <string.h>

typedef struct stopwatch {
    char stage[64];
    double since;
} stopwatch;

static void begin_stage(void *user, const char *stage, double fraction) {
    (void)fraction;
    stopwatch *watch = user;
    if (strcmp(stage, watch->stage) != 0) {
        double now = seconds_now();
        printf("%f %s\n", now - watch->since, watch->stage);
        snprintf(watch->stage, sizeof watch->stage, "%s", stage);
        watch->since = now;
    }
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: tool_stages MODEL IN OUT\n", stderr);
        return 2;
    }
    stopwatch watch = {"model", seconds_now()};
    pcsem_context_options options = {
        .size = sizeof options, .user = &watch, .progress = begin_stage};
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    pcsem_scene *scene = NULL;
    const pcsem_labels *labels = NULL;
    MUST(pcsem_context_create(&context, &options));
    MUST(pcsem_model_load(&model, context, words[1]));
    MUST(pcsem_infer_create(&infer, context, model, NULL));
    MUST(pcsem_scene_read(&scene, context, words[2], NULL));
    MUST(pcsem_infer_label(infer, scene, &labels));
    begin_stage(&watch, "write", 0);
    MUST(pcsem_scene_set_labels(scene, labels->codes, NULL, NULL));
    MUST(pcsem_scene_write(scene, words[3], NULL));
    begin_stage(&watch, "", 0);
    return 0;
}
