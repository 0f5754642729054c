/* Joachims, Finley and Yu's 1-slack method. The planes (a_j, b_j) found so far bound the risk from
 * below, and the problem restricted to them has the dual
 *
 *     maximise  sum of alpha_j b_j - |sum of alpha_j a_j|^2 / 2,   alpha >= 0,  sum of alpha_j = C,
 *
 * whose value is a lower bound on the objective, with w = sum of alpha_j a_j. Plane 0 is zero. That
 * w swings wildly, so the oracle is asked at a point between it and the best w so far: either the
 * point is better, or by convexity its plane cuts the dual's w off. */
#include "learn/svm.h"

#include "learn/numbers.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PLANES = 96,
    MOST_IDLE_ITERATIONS = 12,
    MOST_DUAL_STEPS = 20000
};

static const double least_stride = 0.1;

typedef struct plane {
    float *slope;
    double offset;
    double alpha;
    double at_best; /* b - a . w at the best w. */
    double at_dual; /* The same at the dual's w. */
    size_t idle;
    bool live;
} plane;

typedef struct cutter {
    pcsem_context *context;
    pcs_arena *arena;
    size_t dimension;
    pcs_risk risk;
    bool started;
    double stride; /* How far towards the dual's w the oracle is asked. */
    float *best;
    float *query;
    plane planes[MOST_PLANES];
    double gram[MOST_PLANES][MOST_PLANES];
} cutter;

static pcsem_status start(pcsem_context *context, pcs_arena *arena, const pcs_risk *risk,
                          void **state) {
    cutter *svm = NULL;
    PCS_NEW_ZEROED(context, arena, svm, 1);
    svm->context = context;
    svm->arena = arena;
    svm->dimension = risk->dimension;
    svm->risk = *risk;
    svm->stride = 0.5;
    svm->planes[0].live = true;
    svm->planes[0].alpha = 1;
    PCS_NEW_ZEROED(context, arena, svm->best, risk->dimension);
    PCS_NEW_ZEROED(context, arena, svm->query, risk->dimension);
    *state = svm;
    return PCSEM_OK;
}

static double best_objective(const cutter *svm, double c) {
    double risk = 0;
    for (size_t j = 0; j < MOST_PLANES; j++) {
        risk = svm->planes[j].live ? fmax(risk, svm->planes[j].at_best) : risk;
    }
    return pcs_inner_product(svm->best, svm->best, svm->dimension) / 2 + c * risk;
}

/* Moves weight to the plane `up` from the one that gains most by it. */
static void dual_step(cutter *svm, const size_t *live, size_t count, size_t up) {
    plane *planes = svm->planes;
    size_t down = up;
    double greatest = 0;
    double step = 0;
    for (size_t i = 0; i < count; i++) {
        size_t j = live[i];
        double slope = planes[up].at_dual - planes[j].at_dual;
        if (planes[j].alpha > 0 && slope > 0) {
            double curve = svm->gram[up][up] - 2 * svm->gram[up][j] + svm->gram[j][j];
            double length = curve * planes[j].alpha > slope ? slope / curve : planes[j].alpha;
            double gain = length * (slope - curve * length / 2);
            if (gain > greatest) {
                greatest = gain;
                step = length;
                down = j;
            }
        }
    }
    planes[up].alpha += step;
    planes[down].alpha -= step;
    for (size_t i = 0; i < count; i++) {
        planes[live[i]].at_dual -= step * (svm->gram[up][live[i]] - svm->gram[down][live[i]]);
    }
}

/* Solves the restricted dual to within `slack`, two weights at a time, and returns its value. */
static double solve_dual(cutter *svm, double c, double slack) {
    plane *planes = svm->planes;
    size_t live[MOST_PLANES];
    size_t count = 0;
    for (size_t j = 0; j < MOST_PLANES; j++) {
        live[count] = j;
        count += planes[j].live;
        planes[j].at_dual = planes[j].offset;
        for (size_t i = 0; i < MOST_PLANES; i++) {
            planes[j].at_dual -= planes[i].alpha * svm->gram[j][i];
        }
    }
    for (size_t steps = 0; steps < MOST_DUAL_STEPS; steps++) {
        size_t up = 0;
        double mean = 0;
        for (size_t i = 0; i < count; i++) {
            up = planes[live[i]].at_dual > planes[up].at_dual ? live[i] : up;
            mean += planes[live[i]].alpha * planes[live[i]].at_dual;
        }
        if (c * planes[up].at_dual - mean <= slack) {
            break;
        }
        dual_step(svm, live, count, up);
    }
    double value = 0;
    for (size_t i = 0; i < count; i++) {
        value += planes[live[i]].alpha * (planes[live[i]].offset + planes[live[i]].at_dual) / 2;
    }
    return value;
}

static void measure_plane(cutter *svm, size_t index) {
    plane *own = &svm->planes[index];
    for (size_t j = 1; j < MOST_PLANES; j++) {
        if (svm->planes[j].live) {
            svm->gram[index][j] =
                pcs_inner_product(own->slope, svm->planes[j].slope, svm->dimension);
            svm->gram[j][index] = svm->gram[index][j];
        }
    }
    own->at_best = own->offset - pcs_inner_product(own->slope, svm->best, svm->dimension);
}

/* A weighted mean of planes is a plane too, and leaves the dual's solution as it is. */
static void merge_planes(cutter *svm, size_t kept, size_t dropped) {
    plane *into = &svm->planes[kept];
    plane *from = &svm->planes[dropped];
    double share = from->alpha > 0 ? from->alpha / (from->alpha + into->alpha) : 0;
    for (size_t i = 0; i < svm->dimension; i++) {
        into->slope[i] += (float)share * (from->slope[i] - into->slope[i]);
    }
    into->offset += share * (from->offset - into->offset);
    into->at_dual += share * (from->at_dual - into->at_dual);
    into->alpha += from->alpha;
    from->alpha = 0;
    from->live = false;
    measure_plane(svm, kept);
}

static size_t lightest_plane(const cutter *svm, size_t except) {
    size_t lightest = except == 1 ? 2 : 1;
    for (size_t j = 1; j < MOST_PLANES; j++) {
        if (j != except && svm->planes[j].alpha < svm->planes[lightest].alpha) {
            lightest = j;
        }
    }
    return lightest;
}

/* Forgets planes that have long had no weight, and returns a free index. */
static size_t make_room(cutter *svm) {
    size_t free_index = 0;
    for (size_t j = MOST_PLANES - 1; j > 0; j--) {
        plane *own = &svm->planes[j];
        own->idle = own->alpha > 0 ? 0 : own->idle + 1;
        own->live = own->live && own->idle <= MOST_IDLE_ITERATIONS;
        free_index = own->live ? free_index : j;
    }
    if (free_index == 0) {
        free_index = lightest_plane(svm, 0);
        merge_planes(svm, lightest_plane(svm, free_index), free_index);
    }
    return free_index;
}

static void place_query(cutter *svm, double stride) {
    memset(svm->query, 0, svm->dimension * sizeof *svm->query);
    pcs_add_scaled(svm->query, svm->best, (float)(1 - stride), svm->dimension);
    for (size_t j = 1; j < MOST_PLANES; j++) {
        if (svm->planes[j].alpha > 0) {
            pcs_add_scaled(svm->query, svm->planes[j].slope, (float)(stride * svm->planes[j].alpha),
                           svm->dimension);
        }
    }
}

/* Asks the oracle at the query, which becomes the best w if it is better. An oracle that is only
 * approximate can miss a plane that is already known, so all of them judge both points. */
static pcsem_status add_plane(cutter *svm, double c, double stride) {
    place_query(svm, stride);
    size_t index = make_room(svm);
    plane *fresh = &svm->planes[index];
    if (!fresh->slope) {
        PCS_NEW(svm->context, svm->arena, fresh->slope, svm->dimension);
    }
    PCS_TRY(svm->risk.find_plane(svm->risk.user, PCS_ALL_BLOCKS, svm->query, fresh->slope,
                                 &fresh->offset));
    fresh->live = true;
    fresh->idle = 0;
    measure_plane(svm, index);

    double at_query[MOST_PLANES];
    double risk = 0;
    for (size_t j = 0; j < MOST_PLANES; j++) {
        const plane *own = &svm->planes[j];
        at_query[j] = j == index
                          ? own->offset - pcs_inner_product(own->slope, svm->query, svm->dimension)
                          : own->at_best + stride * (own->at_dual - own->at_best);
        risk = own->live ? fmax(risk, at_query[j]) : risk;
    }
    if (pcs_inner_product(svm->query, svm->query, svm->dimension) / 2 + c * risk <
        best_objective(svm, c)) {
        memcpy(svm->best, svm->query, svm->dimension * sizeof *svm->best);
        for (size_t j = 0; j < MOST_PLANES; j++) {
            svm->planes[j].at_best = at_query[j];
        }
        svm->stride = fmin(svm->stride * 1.3, 1);
    } else {
        svm->stride = fmax(svm->stride * 0.7, least_stride);
    }
    return PCSEM_OK;
}

static pcsem_status solve(void *state, double c, double tolerance, size_t most_iterations,
                          pcs_svm_result *result) {
    cutter *svm = state;
    double total = 0;
    for (size_t j = 0; j < MOST_PLANES; j++) {
        total += svm->planes[j].alpha;
    }
    for (size_t j = 0; j < MOST_PLANES; j++) {
        svm->planes[j].alpha *= c / total;
    }
    if (!svm->started) {
        PCS_TRY(add_plane(svm, c, 0));
        svm->started = true;
    }
    *result = (pcs_svm_result){.weights = svm->best, .gap = 1};
    for (;; result->iterations++) {
        result->objective = best_objective(svm, c);
        double slack = 0.02 * fmax(result->gap, tolerance) * result->objective;
        double dual = solve_dual(svm, c, slack);
        result->gap = result->objective > 0 ? fmax(1 - dual / result->objective, 0) : 0;
        if (result->gap <= tolerance || result->iterations == most_iterations) {
            return PCSEM_OK;
        }
        PCS_TRY(pcs_poll_cancel(svm->context));
        PCS_TRY(add_plane(svm, c, svm->stride));
    }
}

const pcs_svm_solver pcs_cutting_planes = {start, solve, 300};
