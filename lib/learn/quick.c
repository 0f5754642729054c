/* A cheap stand-in for the whole learner, to compare columns or scales. */
#include "base/threads.h"

#include "learn/ensemble.h"
#include "learn/numbers.h"

#include <math.h>

enum {
    QUICK_FOLDS = 4,
    QUICK_ROWS = 16000
};

static const pcs_ensemble_size quick_size = {
    .trees = 12, .hidden = PCS_LANES, .visits = 80000, .folds_only = true};
/* Keeps a class that one fold never saw from swamping the loss. */
static const double least_chance = 0.01;

static void score_fold(const pcs_ensemble *ensemble, const pcs_sample *sample, size_t fold,
                       void *work, double *loss, double *weight) {
    for (size_t next = 0; next < sample->count;) {
        const pcs_row *batch[PCS_MAP_BATCH];
        const float *values[PCS_MAP_BATCH];
        size_t count = 0;
        for (; next < sample->count && count < PCS_MAP_BATCH; next++) {
            batch[count] = &sample->rows[next];
            values[count] = sample->rows[next].values;
            count += sample->rows[next].fold == fold;
        }
        float *scores = pcs_ensemble_score(ensemble, values, count, fold, work).scores;
        pcs_softmax(scores, count, sample->class_count);
        for (size_t i = 0; i < count; i++, scores += pcs_padded(sample->class_count)) {
            *loss -=
                batch[i]->weight * log((1 - least_chance) * scores[batch[i]->label] + least_chance);
            *weight += batch[i]->weight;
        }
    }
}

static pcsem_status validate(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                             double *loss) {
    const pcsem_learn_options options = {.loss = PCSEM_LOSS_BALANCED};
    pcs_places places;
    pcs_sample sample;
    pcs_ensemble ensemble;
    uint8_t *work = NULL;
    PCS_TRY(pcs_places_find(context, arena, lesson, QUICK_FOLDS, &places));
    PCS_TRY(pcs_sample_nodes(context, arena, lesson, &places, &options, QUICK_ROWS, &sample));
    PCS_TRY(pcs_ensemble_fit(context, arena, arena, &sample, quick_size, 0, &ensemble));
    PCS_NEW(context, arena, work, pcs_ensemble_work_size(&ensemble));
    double weight = 0;
    *loss = 0;
    for (size_t fold = 0; fold < places.fold_count; fold++) {
        score_fold(&ensemble, &sample, fold, work, loss, &weight);
    }
    *loss /= weight;
    return PCSEM_OK;
}

pcsem_status pcs_quick_validate(pcsem_context *context, const pcs_lesson *lesson, double *loss) {
    pcs_arena arena = pcs_arena_new(context);
    pcsem_status status = validate(context, &arena, lesson, loss);
    pcs_arena_release(&arena);
    return status;
}
