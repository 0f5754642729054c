/* A cheap stand-in for the whole learner, to compare columns or scales. */
#include "base/threads.h"
#include "learn/confusion.h"
#include "learn/ensemble.h"
#include "learn/numbers.h"

enum {
    QUICK_FOLDS = 4,
    QUICK_ROWS = 16000
};

static const pcs_ensemble_size quick_size = {.trees = 12, .hidden = PCS_LANES, .visits = 80000};

static void score_fold(const pcs_ensemble *ensemble, const pcs_sample *sample, size_t fold,
                       void *work, const pcs_confusion *confusion) {
    for (size_t next = 0; next < sample->count;) {
        const pcs_row *batch[PCS_MAP_BATCH];
        const float *values[PCS_MAP_BATCH];
        size_t count = 0;
        for (; next < sample->count && count < PCS_MAP_BATCH; next++) {
            batch[count] = &sample->rows[next];
            values[count] = sample->rows[next].values;
            count += sample->rows[next].fold == fold;
        }
        const float *scores = pcs_ensemble_score(ensemble, values, count, fold, work).scores;
        for (size_t i = 0; i < count; i++, scores += pcs_padded(sample->class_count)) {
            pcs_confusion_add(confusion, batch[i]->label,
                              (int32_t)pcs_argmax(scores, sample->class_count), batch[i]->size);
        }
    }
}

static pcsem_status validate(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                             double *mean_iou) {
    const pcsem_learn_options options = {.loss = PCSEM_LOSS_BALANCED};
    pcs_places places;
    pcs_sample sample;
    pcs_ensemble ensemble;
    pcs_confusion confusion;
    uint8_t *work = NULL;
    PCS_TRY(pcs_places_find(context, arena, lesson, QUICK_FOLDS, &places));
    PCS_TRY(pcs_sample_nodes(context, arena, lesson, &places, &options, QUICK_ROWS, &sample));
    PCS_TRY(pcs_ensemble_fit(context, arena, arena, &sample, quick_size, 0, &ensemble));
    PCS_TRY(pcs_confusion_new(context, arena, lesson->class_count, &confusion));
    PCS_NEW(context, arena, work, pcs_ensemble_work_size(&ensemble));
    for (size_t fold = 0; fold < places.fold_count; fold++) {
        score_fold(&ensemble, &sample, fold, work, &confusion);
    }
    *mean_iou = pcs_confusion_summary(&confusion).mean_iou;
    return PCSEM_OK;
}

pcsem_status pcs_quick_validate(pcsem_context *context, const pcs_lesson *lesson,
                                double *mean_iou) {
    pcs_arena arena = pcs_arena_new(context);
    pcsem_status status = validate(context, &arena, lesson, mean_iou);
    pcs_arena_release(&arena);
    return status;
}
