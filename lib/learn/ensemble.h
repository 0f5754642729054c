/* A forest and a perceptron, whose scores are blended. One pair learns from every row, and is the
 * model. A training row is scored by a pair that never saw its fold; those are not saved. */
#ifndef PCS_LEARN_ENSEMBLE_H
#define PCS_LEARN_ENSEMBLE_H

#include "learn/forest.h"
#include "learn/perceptron.h"

enum {
    PCS_MAP_BATCH = 256,         /* The most rows that are scored or mapped in one call. */
    PCS_NO_FOLD = PCS_MAX_FOLDS, /* Stands for a row that no member has seen. */
};

typedef struct pcs_ensemble_size {
    size_t trees;
    size_t hidden;   /* Units of each perceptron. */
    size_t visits;   /* Rows that each perceptron learns from. */
    bool folds_only; /* New rows will not be scored. */
} pcs_ensemble_size;

typedef struct pcs_ensemble {
    size_t class_count;
    size_t fold_count;
    float tree_share; /* Of the blend. */
    pcs_quantiser quantiser;
    pcs_forest forests[PCS_NO_FOLD + 1]; /* By the fold that is held out. */
    pcs_perceptron perceptrons[PCS_NO_FOLD + 1];
} pcs_ensemble;

/* Where a batch is scored. After a call, `scores` holds pcs_padded(class_count) a row. */
typedef struct pcs_ensemble_work {
    float *scores;
    float *inputs; /* The standardised rows. */
    float *layer;
    float *spare; /* As large as the scores. */
    int16_t *sums;
    uint8_t *rows;
    uint8_t *columns;
} pcs_ensemble_work;

pcsem_status pcs_ensemble_fit(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                              const pcs_sample *sample, pcs_ensemble_size size, uint64_t seed,
                              pcs_ensemble *ensemble);

size_t pcs_ensemble_work_size(const pcs_ensemble *ensemble);

/* Log probabilities, up to a constant for each row, inside `work`. */
pcs_ensemble_work pcs_ensemble_score(const pcs_ensemble *ensemble, const float *const *rows,
                                     size_t count, size_t fold, void *work);

void pcs_ensemble_put(pcs_buffer *out, const pcs_ensemble *ensemble);
pcsem_status pcs_ensemble_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                              size_t width, size_t class_count, pcs_ensemble *ensemble);

#endif
