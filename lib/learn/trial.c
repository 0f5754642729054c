#include "learn/trial.h"

#include "base/threads.h"
#include "learn/clues.h"

#include <math.h>

enum {
    NEWTON_STEPS = 12
};

pcsem_status pcs_trial_new(pcsem_context *context, pcs_arena *arena, const pcs_examples *examples,
                           size_t class_count, pcsem_loss loss, pcs_trial *trial) {
    *trial = (pcs_trial){.context = context, .examples = examples, .loss = loss};
    PCS_TRY(pcs_find_backend(context, NULL, &trial->backend));
    PCS_NEW(context, arena, trial->labels, examples->node_count);
    PCS_NEW(context, arena, trial->clues, examples->node_count * PCS_CLUES);
    PCS_NEW_ZEROED(context, arena, trial->tried, examples->count);
    return pcs_confusion_new(context, arena, class_count, &trial->confusion);
}

typedef struct attempt {
    const pcs_trial *trial;
    pcs_arena *scratch;
    const pcs_head *head;
    size_t fold;
} attempt;

static pcsem_status try_example(void *job, pcs_span span) {
    const attempt *self = job;
    const pcs_trial *trial = self->trial;
    const pcs_example *example = &trial->examples->items[span.chunk];
    if (self->fold != PCS_NO_FOLD && example->fold != self->fold) {
        return PCSEM_OK;
    }
    pcs_arena *scratch = &self->scratch[span.worker];
    pcs_arena_reset(scratch);
    pcs_costs energy;
    PCS_TRY(pcs_example_costs(trial->context, scratch, example, self->head, self->head->known,
                              &energy));
    pcs_decision decision = {.backend = trial->backend,
                             .edges = example->edges,
                             .edge_count = example->edge_count,
                             .labels = trial->labels + example->first,
                             .clues = trial->clues + example->first * PCS_CLUES};
    trial->tried[span.chunk] = true;
    return pcs_costs_decide(trial->context, scratch, &energy, &decision);
}

pcsem_status pcs_trial_run(const pcs_trial *trial, pcs_arena *scratch, const pcs_head *head,
                           size_t fold) {
    attempt job = {trial, scratch, head, fold};
    return pcs_parallel(trial->context, trial->examples->count, 1, try_example, &job);
}

pcsem_summary pcs_trial_summary(const pcs_trial *trial) {
    const pcs_examples *examples = trial->examples;
    pcs_confusion_clear(&trial->confusion);
    for (size_t x = 0; x < examples->count; x++) {
        const pcs_example *example = &examples->items[x];
        size_t end = trial->tried[x] ? example->first + example->node_count : 0;
        for (size_t i = example->first; i < end; i++) {
            pcs_confusion_add(&trial->confusion, (size_t)examples->labels[i], trial->labels[i],
                              examples->sizes[i]);
        }
    }
    return pcs_confusion_summary(&trial->confusion);
}

double pcs_trial_merit(const pcs_trial *trial) {
    pcsem_summary summary = pcs_trial_summary(trial);
    return trial->loss == PCSEM_LOSS_HAMMING ? summary.micro_recall : summary.mean_iou;
}

/* Newton's equations for logistic regression: the Hessian, with the gradient as a last column. */
typedef struct equations {
    double rows[PCS_CLUES][PCS_CLUES + 1];
} equations;

static void add_answer(equations *system, const float *calibration, const float *clues, bool right,
                       double weight) {
    double chance = pcs_confidence(calibration, clues);
    for (size_t a = 0; a < PCS_CLUES; a++) {
        for (size_t b = 0; b < PCS_CLUES; b++) {
            system->rows[a][b] += weight * chance * (1 - chance) * clues[a] * clues[b];
        }
        system->rows[a][PCS_CLUES] += weight * (right - chance) * clues[a];
    }
}

/* Gauss-Jordan elimination; a positive definite matrix needs no pivoting. */
static void solve_equations(equations *system) {
    for (size_t a = 0; a < PCS_CLUES; a++) {
        for (size_t b = 0; b < PCS_CLUES; b++) {
            double factor = a == b ? 0 : system->rows[b][a] / system->rows[a][a];
            for (size_t c = 0; c <= PCS_CLUES; c++) {
                system->rows[b][c] -= factor * system->rows[a][c];
            }
        }
    }
}

/* Nodes count by size, scaled to a mean of 1 so that a unit ridge is a mild prior. */
void pcs_trial_calibrate(const pcs_trial *trial, float *calibration) {
    const pcs_examples *examples = trial->examples;
    double total = 0;
    for (size_t i = 0; i < examples->node_count; i++) {
        total += examples->sizes[i];
    }
    for (size_t c = 0; c < PCS_CLUES; c++) {
        calibration[c] = 0;
    }
    for (int step = 0; step < NEWTON_STEPS; step++) {
        equations system = {{{0}}};
        for (size_t c = 0; c < PCS_CLUES; c++) {
            system.rows[c][c] = 1;
            system.rows[c][PCS_CLUES] = -calibration[c];
        }
        for (size_t x = 0; x < examples->count; x++) {
            const pcs_example *example = &examples->items[x];
            size_t end = trial->tried[x] ? example->first + example->node_count : 0;
            for (size_t i = example->first; i < end; i++) {
                add_answer(&system, calibration, trial->clues + i * PCS_CLUES,
                           trial->labels[i] == examples->labels[i],
                           examples->sizes[i] * (double)examples->node_count / total);
            }
        }
        solve_equations(&system);
        for (size_t c = 0; c < PCS_CLUES; c++) {
            calibration[c] += (float)(system.rows[c][PCS_CLUES] / system.rows[c][c]);
        }
    }
}
