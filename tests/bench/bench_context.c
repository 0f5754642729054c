/* What learned context adds to the same segments, features and map, and how honest the confidence
 * is, on each set's test split. Arguments name sets; the default is all five. */
#include "study.h"

#include "base/context.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    CALIBRATION_BINS = 15,
    LEVELS = CALIBRATION_BINS * 4096
};

/* Points by confidence, finely enough that ties do not matter. */
typedef struct histogram {
    double right[LEVELS];
    double wrong[LEVELS];
    double excess[CALIBRATION_BINS];
} histogram;

static void count_scene(pcsem_infer *infer, const pcsem_classes *classes, const pcsem_scene *scene,
                        histogram *counts) {
    const pcsem_labels *labels = NULL;
    MUST(pcsem_infer_label(infer, scene, &labels));
    pcs_arena arena = pcs_arena_new(context);
    int32_t *truth = pcs_arena_take(&arena, labels->count, sizeof *truth);
    MUST(truth ? pcsem_scene_get_labels(scene, truth) : PCSEM_ERROR_MEMORY);
    for (size_t i = 0; truth && i < labels->count; i++) {
        int32_t index = pcsem_classes_index(classes, truth[i]);
        if (index >= 0) {
            bool right = index == pcsem_classes_index(classes, labels->codes[i]);
            double confidence = labels->confidence[i];
            size_t level = (size_t)fmin(confidence * LEVELS, LEVELS - 1);
            (right ? counts->right : counts->wrong)[level]++;
            counts->excess[level * CALIBRATION_BINS / LEVELS] += confidence - right;
        }
    }
    pcs_arena_release(&arena);
}

static void report_confidence(const pcsem_model *model, const scene_set *test) {
    static histogram counts;
    memset(&counts, 0, sizeof counts);
    pcsem_infer_options options = {
        .size = sizeof options, .outputs = PCSEM_OUTPUT_CONFIDENCE, .label_noise = 1};
    pcsem_infer *infer = NULL;
    MUST(pcsem_infer_create(&infer, context, model, &options));
    for (size_t i = 0; i < test->count; i++) {
        count_scene(infer, test->classes, test->scenes[i], &counts);
    }
    pcsem_infer_free(infer);
    double right = 0;
    double wrong = 0;
    double ordered_pairs = 0;
    for (size_t level = 0; level < LEVELS; level++) {
        ordered_pairs += counts.right[level] * (wrong + counts.wrong[level] / 2);
        right += counts.right[level];
        wrong += counts.wrong[level];
    }
    double error = 0;
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        error += fabs(counts.excess[bin]) / (right + wrong);
    }
    double area = ordered_pairs / (right * wrong);
    printf("  ECE %.3f (target 0.08, %s)  AUROC %.3f (target 0.78, %s)\n", error,
           verdict(error <= 0.08), area, verdict(area >= 0.78));
}

/* Gives the default's gains in mIoU over no edges and over Potts smoothing. */
static void report_set(const char *name, double gains[2]) {
    const pcsem_edge_type types[] = {PCSEM_EDGES_NONE, PCSEM_EDGES_POTTS, PCSEM_EDGES_DEFAULT};
    scene_set train = read_split(name, "train");
    scene_set test = read_split(name, "test");
    pcsem_model *model = NULL;
    double scores[PCS_COUNT(types)];
    for (size_t t = 0; t < PCS_COUNT(types); t++) {
        pcsem_model_free(model);
        model =
            train_on(&train, (pcsem_segment_options){0}, (pcsem_learn_options){.edges = types[t]});
        scores[t] = 100 * score_on(model, &test).mean_iou;
    }
    printf("%-8s none %.1f  Potts %.1f  default %.1f", name, scores[0], scores[1], scores[2]);
    report_confidence(model, &test);
    (void)fflush(stdout);
    gains[0] = scores[2] - scores[0];
    gains[1] = scores[2] - scores[1];
    pcsem_model_free(model);
    free_set(&train);
    free_set(&test);
}

int main(int argument_count, char **arguments) {
    static const char *const all[] = {"oakland", "kitti", "ign", "ahn", "nyu"};
    size_t count = argument_count > 1 ? (size_t)argument_count - 1 : PCS_COUNT(all);
    double means[2] = {0};
    double least = INFINITY;
    start_study(0, true);
    for (size_t s = 0; s < count; s++) {
        double gains[2];
        report_set(argument_count > 1 ? arguments[s + 1] : all[s], gains);
        means[0] += gains[0] / (double)count;
        means[1] += gains[1] / (double)count;
        least = fmin(least, fmin(gains[0], gains[1]));
    }
    printf("mean gain over no edges %+.2f (target +2, %s)\n", means[0], verdict(means[0] >= 2));
    printf("mean gain over Potts    %+.2f (target +1, %s)\n", means[1], verdict(means[1] >= 1));
    printf("least gain on any set   %+.2f (target -0.5, %s)\n", least, verdict(least >= -0.5));
    pcsem_context_free(context);
    return 0;
}
