/* What is lost when only 5% of the training points are labelled. As a person would, it paints round
 * patches of one class each, taking the classes in turn. The mean is over three paintings. */
#include "study.h"

#include "base/context.h"
#include "base/random.h"
#include "scene/scene.h"

#include <stdio.h>

enum {
    PAINTINGS = 3
};

static const double painted_share = 0.05;
/* The target is for the first; the second shows what more and smaller patches give. */
static const double brush_radii[] = {2, 0.5};
static const double most_lost = 8;

static void paint(pcsem_scene *scene, const pcsem_classes *classes, double brush_radius,
                  uint64_t seed) {
    size_t count = scene->count;
    pcs_arena arena = pcs_arena_new(context);
    double *x = pcs_arena_take(&arena, 3 * count, sizeof *x);
    int32_t *truth = pcs_arena_take(&arena, count, sizeof *truth);
    int32_t *codes = pcs_arena_take_zeroed(&arena, count, sizeof *codes);
    double *y = x + count;
    double *z = y + count;
    MUST(pcsem_scene_get_labels(scene, truth));
    pcs_scene_positions(scene, false, 0, count, x, y, z);
    pcs_random random = {seed};
    size_t left = (size_t)(painted_share * (double)count);
    for (size_t stroke = 0; left > 0; stroke++) {
        int32_t code = pcsem_classes_code(classes, stroke % pcsem_classes_count(classes));
        size_t at = pcs_random_below(&random, (uint32_t)count);
        for (size_t tries = 0; tries < count && truth[at] != code; tries++) {
            at = pcs_random_below(&random, (uint32_t)count);
        }
        for (size_t i = 0; i < count && left > 0; i++) {
            double squared = (x[i] - x[at]) * (x[i] - x[at]) + (y[i] - y[at]) * (y[i] - y[at]) +
                             (z[i] - z[at]) * (z[i] - z[at]);
            if (squared < brush_radius * brush_radius && truth[i] == code && codes[i] == 0) {
                codes[i] = code;
                left--;
            }
        }
    }
    MUST(pcsem_scene_set_labels(scene, codes, NULL, NULL));
    pcs_arena_release(&arena);
}

/* Painting 0 keeps every label. */
static double score(const char *name, const scene_set *test, double radius, size_t painting) {
    scene_set train = read_split(name, "train");
    for (size_t i = 0; painting > 0 && i < train.count; i++) {
        paint(train.scenes[i], train.classes, radius, painting * MOST_SCENES + i);
    }
    pcsem_model *model = train_on(&train, (pcsem_segment_options){0}, (pcsem_learn_options){0});
    double mean_iou = 100 * score_on(model, test).mean_iou;
    pcsem_model_free(model);
    free_set(&train);
    return mean_iou;
}

int main(void) {
    const char *const names[] = {"oakland", "ahn"};
    start_study(0, true);
    for (size_t i = 0; i < PCS_COUNT(names); i++) {
        scene_set test = read_split(names[i], "test");
        double whole = score(names[i], &test, 0, 0);
        for (size_t brush = 0; brush < PCS_COUNT(brush_radii); brush++) {
            double lost = whole;
            printf("%-8s all labels %.1f, patches of %g m", names[i], whole, brush_radii[brush]);
            for (size_t painting = 1; painting <= PAINTINGS; painting++) {
                double painted = score(names[i], &test, brush_radii[brush], painting);
                printf(" %.1f", painted);
                lost -= painted / PAINTINGS;
            }
            printf(": %.1f lost (target %.0f, %s)\n", lost, most_lost, verdict(lost <= most_lost));
        }
        free_set(&test);
    }
    pcsem_context_free(context);
    return 0;
}
