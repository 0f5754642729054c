/* The three claims of Shapovalov and Velizhev. Each rival differs from the preset in one choice.
 * The authors' measure is the geometric mean of the classes' recalls, and their balanced loss is
 * the inverse one, where the preset takes its square root. */
#include "bench/study.h"

#include <stdio.h>

enum {
    PRESET,
    ASSOCIATIVE,
    HAMMING,
    INVERSE,
    LINEAR,
    VARIANTS
};

static const struct {
    const char *name;
    pcsem_learn_options learn;
} variants[VARIANTS] = {
    [PRESET] = {"the preset", {0}},
    [ASSOCIATIVE] = {"associative", {.edges = PCSEM_EDGES_ASSOCIATIVE}},
    [HAMMING] = {"Hamming loss", {.loss = PCSEM_LOSS_HAMMING}},
    [INVERSE] = {"inverse loss", {.loss = PCSEM_LOSS_INVERSE}},
    [LINEAR] = {"linear", {.node_map = PCSEM_MAP_LINEAR, .edge_map = PCSEM_MAP_LINEAR}},
};

static void judge(const char *claim, double claimed, double rival) {
    printf("  %s: %s (%+.1f)\n", claim, claimed > rival ? "yes" : "no", claimed - rival);
}

static void test_claims(const char *name) {
    scene_set train = read_split(name, "train");
    scene_set test = read_split(name, "test");
    double recalls[VARIANTS];
    printf("%-14s geometric recall   mIoU\n", name);
    for (size_t i = 0; i < VARIANTS; i++) {
        pcsem_model *model =
            train_on(&train, (pcsem_segment_options){.preset = "shapovalov"}, variants[i].learn);
        pcsem_summary summary = score_on(model, &test);
        recalls[i] = 100 * summary.geometric_recall;
        printf("  %-22s %6.1f %6.1f\n", variants[i].name, recalls[i], 100 * summary.mean_iou);
        pcsem_model_free(model);
    }
    judge("non-associative beats associative", recalls[PRESET], recalls[ASSOCIATIVE]);
    judge("the inverse loss beats Hamming", recalls[INVERSE], recalls[HAMMING]);
    judge("RBF beats linear", recalls[PRESET], recalls[LINEAR]);
    free_set(&train);
    free_set(&test);
}

int main(void) {
    start_study(0, true);
    test_claims("oakland");
    test_claims("ign");
    pcsem_context_free(context);
    return 0;
}
