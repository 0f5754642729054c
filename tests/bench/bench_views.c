/* Whole scenes against single views, as in the first paper's table 2, on generated rooms. Both
 * models see the same frames and are scored on the same points. To keep this quick, the oracle is
 * TRW-S. */
#include "bench/study.h"

#include <synth/synth.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    VIEWS = 8,
    TRAINING_ROOMS = 16,
    TEST_ROOMS = 8
};

/* Each scene has `together` views. */
static scene_set make_rooms(uint64_t first_seed, size_t count, size_t together) {
    scene_set set = {0};
    MUST(synth_classes(&set.classes, context, (synth_options){.kind = SYNTH_ROOM}));
    for (size_t room = 0; room < count; room++) {
        pcsem_frame *frames = NULL;
        MUST(synth_room_views(&frames, context, first_seed + room, VIEWS, 200, 150));
        for (size_t view = 0; view < VIEWS; view += together) {
            pcsem_scene **scene = &set.scenes[set.count++];
            MUST(pcsem_scene_create(scene, context));
            MUST(pcsem_scene_set_up(*scene, (double[]){0, 0, 1}));
            MUST(pcsem_scene_set_frames(*scene, frames + view, together, 1));
        }
        free(frames);
    }
    return set;
}

static void measure(const char *name, size_t together) {
    scene_set train = make_rooms(1, TRAINING_ROOMS, together);
    scene_set test = make_rooms(1000, TEST_ROOMS, together);
    pcsem_model *model =
        train_on(&train, (pcsem_segment_options){.preset = "koppula", .voxel = 0.04},
                 (pcsem_learn_options){.oracle = PCSEM_ORACLE_TRWS});
    pcsem_summary summary = score_on(model, &test);
    printf("%-15s %6.1f %8.1f %8.1f %6.1f\n", name, 100 * summary.micro_recall,
           100 * summary.macro_precision, 100 * summary.macro_recall, 100 * summary.mean_iou);
    pcsem_model_free(model);
    free_set(&train);
    free_set(&test);
}

int main(void) {
    start_study(0, false);
    printf("generated rooms  micro  macro P  macro R   mIoU\n");
    measure("whole scenes", VIEWS);
    measure("single views", 1);
    pcsem_context_free(context);
    return 0;
}
