/* The three claims of Shapovalov and Velizhev. Each rival differs from the preset in one choice.
 * The authors' measure is the geometric mean of the classes' recalls. */
#include "bench/study.h"

#include <stdio.h>

typedef struct variant {
    const char *name;
    const char *claim;
    pcsem_learn_options learn;
} variant;

static const variant variants[] = {
    {"the preset", NULL, {0}},
    {"associative", "non-associative edges win", {.edges = PCSEM_EDGES_ASSOCIATIVE}},
    {"Hamming loss", "the balanced loss wins", {.loss = PCSEM_LOSS_HAMMING}},
    {"linear", "the RBF kernel wins", {.node_map = PCSEM_MAP_LINEAR, .edge_map = PCSEM_MAP_LINEAR}},
};

static void test_claims(const char *name) {
    scene_set train = read_split(name, "train");
    scene_set test = read_split(name, "test");
    double preset = 0;
    printf("%-14s geometric recall   mIoU\n", name);
    for (const variant *next = variants; next < variants + PCS_COUNT(variants); next++) {
        pcsem_model *model =
            train_on(&train, (pcsem_segment_options){.preset = "shapovalov"}, next->learn);
        pcsem_summary summary = score_on(model, &test);
        printf("  %-22s %6.1f %6.1f", next->name, 100 * summary.geometric_recall,
               100 * summary.mean_iou);
        if (next->claim) {
            printf("   %s: %s", next->claim, preset > summary.geometric_recall ? "yes" : "no");
        } else {
            preset = summary.geometric_recall;
        }
        printf("\n");
        pcsem_model_free(model);
    }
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
