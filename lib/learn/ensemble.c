#include "learn/ensemble.h"

#include "base/random.h"
#include "base/threads.h"
#include "learn/numbers.h"

#include <string.h>

static const double tree_share = 0.35;

typedef struct fitting {
    pcsem_context *context;
    pcs_ensemble *ensemble;
    pcs_quantised data;
    pcs_byte_columns columns;
    size_t visits;
    uint64_t seed;
    size_t pair_count;
    size_t folds[PCS_NO_FOLD + 1];
} fitting;

/* Forests come first, since they take longest. */
static pcsem_status fit_member(void *job, pcs_span span) {
    fitting *self = job;
    pcs_ensemble *ensemble = self->ensemble;
    size_t fold = self->folds[span.chunk % self->pair_count];
    uint64_t seed = pcs_hash(self->seed * 2 * PCS_COUNT(self->folds) + span.chunk + 1);
    pcs_arena scratch = pcs_arena_new(self->context);
    pcsem_status status = PCSEM_OK;
    if (span.chunk < self->pair_count) {
        status = pcs_forest_fit(self->context, &scratch, &self->data, &self->columns, fold, seed,
                                &ensemble->forests[fold]);
    } else {
        status = pcs_perceptron_fit(self->context, &scratch, &self->data, fold, self->visits, seed,
                                    &ensemble->perceptrons[fold]);
    }
    pcs_arena_release(&scratch);
    return status;
}

static size_t whole_blocks(size_t count) {
    return pcs_chunks(count, PCS_TREE_BLOCK) * PCS_TREE_BLOCK;
}

pcsem_status pcs_ensemble_fit(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                              const pcs_sample *sample, pcs_ensemble_size size, uint64_t seed,
                              pcs_ensemble *ensemble) {
    *ensemble = (pcs_ensemble){.class_count = sample->class_count,
                               .fold_count = sample->fold_count,
                               .tree_share = size.trees > 0 ? (float)tree_share : 0};
    fitting job = {.context = context, .ensemble = ensemble, .visits = size.visits, .seed = seed};
    PCS_TRY(pcs_quantiser_fit(context, arena, scratch, sample, &ensemble->quantiser, &job.data));
    if (size.trees > 0) {
        job.columns.count = whole_blocks(sample->count);
        job.columns.stride = job.columns.count | PCS_TREE_BLOCK; /* Odd, to spare the cache. */
        PCS_NEW(context, scratch, job.columns.bytes,
                job.columns.stride * ensemble->quantiser.stride);
        pcs_columns_fill(&ensemble->quantiser, job.data.rows, sample->count, &job.columns);
    }
    if (!size.folds_only || sample->fold_count == 1) {
        job.folds[job.pair_count++] = PCS_NO_FOLD;
    }
    for (size_t fold = 0; sample->fold_count > 1 && fold < sample->fold_count; fold++) {
        job.folds[job.pair_count++] = fold;
    }
    for (const size_t *fold = job.folds; fold < job.folds + job.pair_count; fold++) {
        PCS_TRY(pcs_forest_new(context, arena, size.trees, sample->class_count,
                               &ensemble->forests[*fold]));
        PCS_TRY(pcs_perceptron_new(context, arena, sample->width, size.hidden, sample->class_count,
                                   &ensemble->perceptrons[*fold]));
    }
    return pcs_parallel(context, 2 * job.pair_count, 1, fit_member, &job);
}

static size_t widest_layer(const pcs_ensemble *ensemble) {
    size_t hidden =
        PCS_MAX(ensemble->perceptrons[0].hidden, ensemble->perceptrons[PCS_NO_FOLD].hidden);
    return hidden + pcs_padded(ensemble->class_count);
}

size_t pcs_ensemble_work_size(const pcs_ensemble *ensemble) {
    size_t lanes = pcs_padded(ensemble->class_count);
    size_t stride = ensemble->quantiser.stride;
    size_t floats = 2 * lanes + stride + widest_layer(ensemble);
    return PCS_MAP_BATCH * (floats * sizeof(float) + lanes * sizeof(int16_t) + 2 * stride);
}

static pcs_ensemble_work divide_work(const pcs_ensemble *ensemble, void *memory) {
    size_t lanes = pcs_padded(ensemble->class_count);
    size_t stride = ensemble->quantiser.stride;
    pcs_ensemble_work work = {.scores = memory};
    work.inputs = work.scores + PCS_MAP_BATCH * lanes;
    work.layer = work.inputs + PCS_MAP_BATCH * stride;
    work.spare = work.layer + PCS_MAP_BATCH * widest_layer(ensemble);
    work.sums = (int16_t *)(work.spare + PCS_MAP_BATCH * lanes);
    work.rows = (uint8_t *)(work.sums + PCS_MAP_BATCH * lanes);
    work.columns = work.rows + PCS_MAP_BATCH * stride;
    return work;
}

PCS_VECTORISED static void blend_in_trees(float *restrict scores, const int16_t *restrict sums,
                                          float share, size_t count) {
    for (size_t i = 0; i < count; i++) {
        scores[i] += share * ((float)sums[i] * (1.0F / PCS_SCORE_UNIT) - scores[i]);
    }
}

pcs_ensemble_work pcs_ensemble_score(const pcs_ensemble *ensemble, const float *const *rows,
                                     size_t count, size_t fold, void *work) {
    const pcs_quantiser *quantiser = &ensemble->quantiser;
    pcs_ensemble_work parts = divide_work(ensemble, work);
    size_t lanes = pcs_padded(ensemble->class_count);
    for (size_t i = 0; i < count; i++) {
        pcs_quantise(quantiser, rows[i], parts.rows + i * quantiser->stride);
    }
    pcs_byte_columns columns = {parts.columns, PCS_MAP_BATCH, whole_blocks(count)};
    pcs_columns_fill(quantiser, parts.rows, count, &columns);
    pcs_standardise(quantiser, parts.rows, count, parts.inputs);

    fold = ensemble->fold_count > 1 ? fold : PCS_NO_FOLD;
    const pcs_forest *forest = &ensemble->forests[fold];
    memset(parts.sums, 0, columns.count * lanes * sizeof *parts.sums);
    pcs_forest_add(forest, 0, forest->tree_count, &columns, parts.sums);
    pcs_perceptron_score(&ensemble->perceptrons[fold], parts.inputs, count, parts.layer,
                         parts.scores);
    blend_in_trees(parts.scores, parts.sums, ensemble->tree_share, count * lanes);
    return parts;
}

void pcs_ensemble_put(pcs_buffer *out, const pcs_ensemble *ensemble) {
    pcs_put_f32(out, ensemble->tree_share);
    pcs_quantiser_put(out, &ensemble->quantiser);
    pcs_forest_put(out, &ensemble->forests[PCS_NO_FOLD]);
    pcs_perceptron_put(out, &ensemble->perceptrons[PCS_NO_FOLD]);
}

pcsem_status pcs_ensemble_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                              size_t width, size_t class_count, pcs_ensemble *ensemble) {
    *ensemble = (pcs_ensemble){.class_count = class_count, .tree_share = pcs_get_f32(in)};
    PCS_TRY(pcs_quantiser_get(context, in, arena, width, &ensemble->quantiser));
    PCS_TRY(
        pcs_forest_get(context, in, arena, width, class_count, &ensemble->forests[PCS_NO_FOLD]));
    return pcs_perceptron_get(context, in, arena, width, class_count,
                              &ensemble->perceptrons[PCS_NO_FOLD]);
}
