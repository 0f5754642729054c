/* The koppula preset on nyu by context range, as in the paper's figure 3. To keep this quick,
 * the oracle is TRW-S, and with edges C is fixed at what validation chooses for 0.3 m. */
#include "bench/study.h"

#include <stdio.h>

int main(void) {
    const double ranges[] = {0, 0.1, 0.3, 0.6};
    const pcsem_learn_options with_edges = {.oracle = PCSEM_ORACLE_TRWS, .c = 0.08};
    const pcsem_learn_options without_edges = {.oracle = PCSEM_ORACLE_TRWS,
                                               .edges = PCSEM_EDGES_NONE};
    start_study(0, true);
    scene_set train = read_split("nyu", "train");
    scene_set test = read_split("nyu", "test");
    printf("context range   mIoU  accuracy  training\n");
    for (size_t i = 0; i < PCS_COUNT(ranges); i++) {
        double start = seconds_now();
        pcsem_model *model = train_on(
            &train, (pcsem_segment_options){.preset = "koppula", .context_range = ranges[i]},
            ranges[i] > 0 ? with_edges : without_edges);
        double seconds = seconds_now() - start;
        pcsem_summary summary = score_on(model, &test);
        printf("%11.1f m %6.1f %9.1f %7.0f s%s\n", ranges[i], 100 * summary.mean_iou,
               100 * summary.micro_recall, seconds, ranges[i] > 0 ? "" : "  (no edges)");
        pcsem_model_free(model);
    }
    free_set(&train);
    free_set(&test);
    pcsem_context_free(context);
    return 0;
}
