/* C rises in steps. At each, one SVM for each validation fold and one on all the examples go on
 * from their planes so far; the last one's weights are kept from the step that validated best. A
 * head whose node scores are good already only has its edges refined, from a tuned Potts model. */
#include "learn/tutor.h"

#include "base/threads.h"
#include "learn/numbers.h"
#include "learn/trial.h"

#include <math.h>
#include <string.h>

enum {
    MOST_STEPS = 7
};

/* C weighs the sum of the losses. The first is this over the square root of the number of nodes. */
static const double first_c = 2.5;
/* With a prior, C is this over the number of nodes. A larger one validates as well, but carries
 * over to other sites worse, so it is tried only where the edges prove decisive. */
static const double total_c_with_prior = 18;
static const double c_step_with_prior = 10;
static const double decisive_gain = 0.1;

static const double c_step = 3;
/* Held-out places lie beside the training ones. On whole sites that are held out, the log odds of
 * being right are about this share of theirs. */
static const float odds_elsewhere = 0.65F;
static const double least_gain = 0.002;

static const float potts_strengths[] = {0, 0.25F, 0.5F, 1, 1.5F, 2, 3, 4, 6, 8, 12, 16, 24};

typedef struct pupil {
    pcs_arena arena;
    pcs_arena *scratch; /* One a thread. */
    pcs_oracle oracle;
    void *svm;
    pcs_svm_result result;
} pupil;

typedef struct tutor {
    pcsem_context *context;
    const pcs_course *course;
    pcs_head *head;
    pcs_arena arena;
    const pcs_svm_solver *solver;
    pcs_goal goal;
    pcs_trial trial;
    double merit; /* Of the head as it stands. */
    double c;
    size_t pupil_count;
    pupil pupils[PCS_MAX_FOLDS + 1]; /* The first holds nothing out. */
} tutor;

/* Whether C is chosen by SVMs that each hold a fold out. */
static bool climbs(const pcs_course *course) {
    return !course->class_labels && !course->plan.has_prior;
}

static pcsem_status equip(pcsem_context *context, pupil *own) {
    size_t threads = pcsem_context_threads(context);
    own->arena = pcs_arena_new(context);
    PCS_NEW(context, &own->arena, own->scratch, threads);
    for (size_t t = 0; t < threads; t++) {
        own->scratch[t] = pcs_arena_new(context);
    }
    return PCSEM_OK;
}

static void dismiss(pcsem_context *context, pupil *own) {
    for (size_t t = 0; own->scratch && t < pcsem_context_threads(context); t++) {
        pcs_arena_release(&own->scratch[t]);
    }
    pcs_arena_release(&own->arena);
}

/* Records the latest trial as the head's own. */
static void accept_trial(tutor *self, double merit) {
    self->merit = merit;
    self->course->info->validation_iou = pcs_trial_summary(&self->trial).mean_iou;
    pcs_trial_calibrate(&self->trial, self->head->calibration);
    if (self->course->plan.has_prior) {
        pcs_scale(self->head->calibration, odds_elsewhere, PCS_CLUES);
    }
}

static pcsem_status try_strength(tutor *self, float strength) {
    const pcs_table *edges = &self->head->edges;
    for (size_t k = 0; k < edges->blocks; k++) {
        pcs_table_at(edges, self->course->contact_line, k)[k] = strength;
    }
    return pcs_trial_run(&self->trial, self->pupils[0].scratch, self->head, PCS_NO_FOLD);
}

/* Climbs the strengths until two in a row are no better. */
static pcsem_status tune_potts(tutor *self) {
    size_t count = self->head->edges.blocks > 0 ? PCS_COUNT(potts_strengths) : 0;
    size_t best = 0;
    double best_merit = -1;
    for (size_t s = 0; s < count && s <= best + 2; s++) {
        PCS_TRY(try_strength(self, potts_strengths[s]));
        double merit = pcs_trial_merit(&self->trial);
        best = merit > best_merit ? s : best;
        best_merit = fmax(merit, best_merit);
    }
    return try_strength(self, potts_strengths[best]);
}

static pcsem_status enrol_pupils(tutor *self) {
    pcsem_context *context = self->context;
    const pcs_course *course = self->course;
    const pcs_examples *examples = course->examples;
    pcs_head *prior = NULL;
    PCS_NEW_COPY(context, &self->arena, prior, self->head, 1);
    PCS_TRY(pcs_table_copy(context, &self->arena, &self->head->nodes, &prior->nodes));
    PCS_TRY(pcs_table_copy(context, &self->arena, &self->head->edges, &prior->edges));
    self->goal =
        (pcs_goal){.examples = examples, .prior = prior, .class_labels = course->class_labels};
    PCS_TRY(pcs_find_backend(context, prior->absolute ? "qpbo" : "trws", &self->goal.backend));
    PCS_TRY(
        pcs_layout_new(context, &self->arena, examples, prior, &course->plan, &self->goal.layout));
    bool needs_all = examples->node_count < PCS_MANY_NODES && course->info->options.c == 0;
    size_t folds = needs_all ? examples->fold_count : 1;
    self->pupil_count = 1 + (examples->fold_count > 1 && climbs(course) ? folds : 0);
    for (size_t p = 0; p < self->pupil_count; p++) {
        pupil *own = &self->pupils[p];
        PCS_TRY(p > 0 ? equip(context, own) : PCSEM_OK);
        PCS_TRY(pcs_oracle_new(context, &own->arena, own->scratch, &self->goal,
                               p > 0 ? p - 1 : PCS_NO_FOLD, &own->oracle));
        PCS_TRY(self->solver->start(context, &own->arena, &own->oracle.risk, &own->svm));
    }
    return PCSEM_OK;
}

static pcsem_status study(void *job, pcs_span span) {
    tutor *self = job;
    /* A tolerance under the usual ones is a request to take as long as it needs. */
    double tightness = fmin(fmax(0.01 / self->course->info->options.tolerance, 1), 100);
    size_t most_iterations = (size_t)(tightness * (double)self->solver->usual_iterations);
    for (pupil *own = self->pupils + span.begin; own < self->pupils + span.end; own++) {
        double c = self->c * (double)PCS_MAX(own->oracle.node_count, (size_t)1);
        PCS_TRY(self->solver->solve(own->svm, c, self->course->info->options.tolerance,
                                    most_iterations, &own->result));
        pcs_head head = own->oracle.head;
        head.margin = self->head->margin;
        pcs_layout_expand(&self->goal.layout, self->goal.prior, own->result.weights, &head);
        if (climbs(self->course) && (own != self->pupils || self->pupil_count == 1)) {
            PCS_TRY(pcs_trial_run(&self->trial, own->scratch, &head, own->oracle.held_out));
        }
    }
    return PCSEM_OK;
}

/* Pupils run side by side, unless there are threads enough for each to use them all in turn. */
static pcsem_status take_step(tutor *self, double c) {
    self->c = c;
    bool in_turn = pcsem_context_threads(self->context) >= 2 * self->pupil_count;
    return pcs_parallel(self->context, self->pupil_count, in_turn ? self->pupil_count : 1, study,
                        self);
}

static double judge_step(const tutor *self) {
    const pcs_svm_result *result = &self->pupils[0].result;
    double merit = pcs_trial_merit(&self->trial);
    pcs_log(self->context, PCSEM_LOG_DEBUG,
            "C %.3g: %zu iterations, duality gap %.2g, validation %.4f", self->c,
            result->iterations, result->gap, merit);
    return merit;
}

static void accept_step(tutor *self, double merit) {
    self->course->info->options.c = self->c;
    self->course->info->duality_gap = self->pupils[0].result.gap;
    accept_trial(self, merit);
}

static void accept_weights(tutor *self) {
    pcs_layout_expand(&self->goal.layout, self->goal.prior, self->pupils[0].result.weights,
                      self->head);
}

static pcsem_status climb(tutor *self) {
    const pcs_course *course = self->course;
    double given = course->info->options.c;
    PCS_TRY(enrol_pupils(self));
    bool relaxed = self->head->absolute;
    double c = (relaxed ? c_step : 1) * first_c / sqrt((double)course->examples->node_count);
    c = given > 0 ? given : c;
    /* The relaxed oracle is slow, and slower as C grows. */
    size_t patience = relaxed ? 1 : 2;
    size_t steps = given > 0 || self->pupil_count == 1 ? 1 : MOST_STEPS;
    size_t failures = 0;
    self->merit = -1;
    for (size_t step = 0; step < steps && failures < patience; step++) {
        pcs_progress(self->context, "learning weights", (double)step / (double)steps);
        PCS_TRY(take_step(self, c));
        double merit = judge_step(self);
        failures = merit > self->merit + least_gain ? 0 : failures + 1;
        if (merit > self->merit) {
            accept_weights(self);
            accept_step(self, merit);
        }
        c *= c_step;
    }
    return PCSEM_OK;
}

/* The hinge only bounds the loss, and where nodes are often wrong it trusts their neighbours too
 * much. Weights halfway between the prior's and the SVM's carry over to other sites better than
 * either, and better than a share that validation picks. */
static pcsem_status try_halfway(tutor *self, pcs_head *head) {
    const pcs_head *prior = self->goal.prior;
    size_t size = pcs_table_size(&prior->edges);
    *head = self->pupils[0].oracle.head;
    head->margin = prior->margin;
    pcs_layout_expand(&self->goal.layout, prior, self->pupils[0].result.weights, head);
    pcs_add_scaled(head->edges.values, prior->edges.values, 1, size);
    pcs_scale(head->edges.values, 0.5F, size);
    return pcs_trial_run(&self->trial, self->pupils[0].scratch, head, PCS_NO_FOLD);
}

/* The node scores are out of fold already and the edges' weights are held near the prior, so all
 * the examples both train and validate. */
static pcsem_status refine(tutor *self) {
    pcs_network_info *info = self->course->info;
    double given = info->options.c;
    double c = given > 0 ? given : total_c_with_prior / (double)self->course->examples->node_count;
    PCS_TRY(enrol_pupils(self));
    for (size_t step = 0; step < (given > 0 ? 1 : MOST_STEPS); step++) {
        pcs_head head;
        pcs_progress(self->context, "learning weights", (double)step / MOST_STEPS);
        PCS_TRY(take_step(self, c));
        PCS_TRY(try_halfway(self, &head));
        double merit = judge_step(self);
        double gain = merit - self->merit;
        if (step == 0 || gain > 0) {
            memcpy(self->head->edges.values, head.edges.values,
                   pcs_table_size(&head.edges) * sizeof(float));
            accept_step(self, merit);
        }
        if (gain < (step == 0 ? decisive_gain : least_gain)) {
            break;
        }
        c *= c_step_with_prior;
    }
    return PCSEM_OK;
}

/* Painted patches seldom touch, so they cannot show how classes meet, and a fold may hold most of a
 * class. The SVM would learn to make up for that, and turn whole floors into wire. */
static bool is_patchy(const pcs_examples *examples) {
    size_t labelled = 0;
    for (size_t i = 0; i < examples->node_count; i++) {
        labelled += examples->losses[i] > 0;
    }
    return 2 * labelled < examples->node_count;
}

static pcsem_status teach(tutor *self) {
    const pcs_course *course = self->course;
    const pcsem_learn_options *options = &course->info->options;
    bool is_potts = course->plan.type == PCSEM_EDGES_POTTS;
    self->solver =
        options->solver == PCSEM_SOLVER_FRANK_WOLFE ? &pcs_frank_wolfe : &pcs_cutting_planes;
    PCS_TRY(equip(self->context, &self->pupils[0]));
    PCS_TRY(pcs_trial_new(self->context, &self->arena, course->examples, self->head->label_count,
                          options->loss, &self->trial));
    if (course->class_labels) {
        PCS_TRY(enrol_pupils(self));
        PCS_TRY(take_step(self, options->c));
        accept_weights(self);
        return PCSEM_OK;
    }
    if (!course->plan.has_prior) {
        PCS_TRY(climb(self));
        return is_potts ? tune_potts(self) : PCSEM_OK;
    }
    PCS_TRY(tune_potts(self));
    accept_trial(self, pcs_trial_merit(&self->trial));
    if (is_potts || course->plan.type == PCSEM_EDGES_NONE || is_patchy(course->examples)) {
        return PCSEM_OK;
    }
    return refine(self);
}

pcsem_status pcs_head_learn(pcsem_context *context, const pcs_course *course, pcs_head *head) {
    tutor self = {
        .context = context, .course = course, .head = head, .arena = pcs_arena_new(context)};
    pcsem_status status = teach(&self);
    for (size_t p = 0; p < PCS_COUNT(self.pupils); p++) {
        dismiss(context, &self.pupils[p]);
    }
    pcs_arena_release(&self.arena);
    return status;
}
