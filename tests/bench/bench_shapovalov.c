/* The accuracy of the shapovalov preset, with no other option. */
#include "bench/study.h"

#include <stdio.h>

static void measure(const char *name, double target) {
    scene_set train = read_split(name, "train");
    double start = seconds_now();
    pcsem_model *model =
        train_on(&train, (pcsem_segment_options){.preset = "shapovalov"}, (pcsem_learn_options){0});
    double seconds = seconds_now() - start;
    free_set(&train);
    scene_set test = read_split(name, "test");
    double score = 100 * score_on(model, &test).mean_iou;
    printf("shapovalov on %-7s  mIoU %.1f  (target %.0f: %s)  trained in %.1f s\n", name, score,
           target, verdict(score >= target), seconds);
    free_set(&test);
    pcsem_model_free(model);
}

int main(void) {
    start_study(0, true);
    measure("oakland", 69);
    measure("ahn", 84);
    pcsem_context_free(context);
    return 0;
}
