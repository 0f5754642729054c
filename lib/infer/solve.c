/* The way into every back end: checks before it, and derived outputs after it. */
#include "infer/solve.h"

#include "base/registry.h"
#include "infer/problem.h"

#include <string.h>

static const char *const rule_names[] = {"exactly one label", "at most one label",
                                         "any number of labels"};

void *pcsem_mrf_allocate(pcsem_mrf_scratch *scratch, size_t count, size_t size) {
    return pcs_arena_take(scratch->arena, count, size);
}

pcsem_status pcsem_register_backend(pcsem_context *context, const pcsem_backend *backend) {
    pcsem_backend full;
    PCS_TRY(PCS_COPY_SIZED(context, &full, backend));
    if (!full.solve || !full.rules) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a back end needs a solve function and at least one rule");
    }
    return pcs_register(context, PCSEM_REGISTRY_BACKEND, &full, sizeof full);
}

pcsem_status pcs_find_backend(pcsem_context *context, const char *name, const pcsem_backend **out) {
    *out = pcs_lookup(context, PCSEM_REGISTRY_BACKEND, name ? name : "trws");
    return *out ? PCSEM_OK : PCSEM_ERROR_ARGUMENT;
}

static pcsem_status fold_label_counts(pcsem_context *context, pcs_arena *arena,
                                      pcsem_mrf *problem) {
    if (!problem->label_counts) {
        return PCSEM_OK;
    }
    size_t width = problem->label_count;
    float *costs = NULL;
    PCS_NEW(context, arena, costs, problem->node_count * width);
    for (size_t i = 0; i < problem->node_count; i++) {
        for (size_t k = 0; k < width; k++) {
            bool exists = k < problem->label_counts[i];
            costs[i * width + k] = exists ? problem->node_costs[i * width + k] : INFINITY;
        }
    }
    problem->node_costs = costs;
    problem->label_counts = NULL;
    return PCSEM_OK;
}

static pcsem_status check_support(pcsem_context *context, const pcsem_backend *backend,
                                  const pcsem_mrf *problem) {
    if (!(backend->rules & PCSEM_RULE_BIT(problem->rule))) {
        return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED, "the back end '%s' cannot give a node %s",
                        backend->name, rule_names[problem->rule]);
    }
    bool binary = backend->binary_only && problem->rule != PCSEM_RULE_ANY_NUMBER;
    for (size_t i = 0; binary && i < problem->node_count; i++) {
        uint32_t labels[PCSEM_MRF_MAX_LABELS];
        uint32_t choices = pcs_permitted_labels(problem, i, labels);
        choices += problem->rule == PCSEM_RULE_AT_MOST_ONE;
        if (choices > 2) {
            return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                            "the back end '%s' takes binary problems, but node %zu has %u choices",
                            backend->name, i, choices);
        }
    }
    return PCSEM_OK;
}

static pcsem_status prepare_result(pcsem_context *context, pcs_arena *arena,
                                   const pcsem_mrf *problem, pcsem_mrf_result *result) {
    size_t cells = problem->node_count * problem->label_count;
    if (!result->labels) {
        PCS_NEW(context, arena, result->labels, problem->node_count);
    }
    if (!result->indicators && problem->rule == PCSEM_RULE_ANY_NUMBER) {
        PCS_NEW(context, arena, result->indicators, cells);
    }
    memset(result->labels, -1, problem->node_count * sizeof *result->labels);
    if (result->indicators) {
        memset(result->indicators, 0, cells * sizeof *result->indicators);
    }
    return PCSEM_OK;
}

static void derive_labels(const pcsem_mrf *problem, const pcsem_mrf_result *result) {
    size_t width = problem->label_count;
    for (size_t i = 0; i < problem->node_count; i++) {
        const float *row = result->indicators + i * width;
        int32_t label = -1;
        size_t ones = 0;
        for (size_t k = 0; k < width; k++) {
            label = row[k] == 1 ? (int32_t)k : label;
            ones += row[k] == 1;
        }
        result->labels[i] = ones == 1 ? label : -1;
    }
}

/* A relaxation's own halves are kept. */
static void derive_indicators(const pcsem_mrf *problem, const pcsem_mrf_result *result) {
    size_t width = problem->label_count;
    for (size_t i = 0; i < problem->node_count; i++) {
        float *row = result->indicators + i * width;
        bool blank = result->labels[i] >= 0;
        for (size_t k = 0; k < width; k++) {
            blank = blank && row[k] == 0;
        }
        if (blank) {
            row[result->labels[i]] = 1;
        }
    }
}

static pcsem_status check_labels(pcsem_context *context, const pcsem_backend *backend,
                                 const pcsem_mrf *problem, const int32_t *labels) {
    for (size_t i = 0; i < problem->node_count; i++) {
        if (labels[i] < -1 || labels[i] >= (int32_t)problem->label_count) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                            "the back end '%s' gave node %zu the label %d, which does not exist",
                            backend->name, i, labels[i]);
        }
    }
    return PCSEM_OK;
}

static pcsem_status complete_result(pcsem_context *context, const pcsem_backend *backend,
                                    pcs_arena *arena, const pcsem_mrf *problem,
                                    pcsem_mrf_result *result) {
    bool needs_energy = isnan(result->energy);
    bool needs_marginals = result->min_marginals && !backend->gives_min_marginals;
    if (problem->rule == PCSEM_RULE_ANY_NUMBER) {
        derive_labels(problem, result);
    } else {
        PCS_TRY(check_labels(context, backend, problem, result->labels));
        if (!result->indicators && (needs_energy || needs_marginals)) {
            PCS_NEW_ZEROED(context, arena, result->indicators,
                           problem->node_count * problem->label_count);
        }
        if (result->indicators) {
            derive_indicators(problem, result);
        }
    }
    if (needs_marginals) {
        pcs_local_marginals(problem, result->indicators, result->min_marginals);
    }
    return needs_energy ? pcs_energy(context, problem, result->indicators, &result->energy)
                        : PCSEM_OK;
}

static pcsem_status run(pcsem_context *context, const pcsem_backend *backend, pcs_arena *arena,
                        pcsem_mrf problem, pcsem_mrf_options options, pcsem_mrf_result *result) {
    problem.size = sizeof problem;
    options.size = sizeof options;
    if (!(options.time_limit >= 0) || !(options.tolerance >= 0)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "the time limit and the tolerance cannot be negative");
    }
    PCS_TRY(pcs_check_problem(context, &problem));
    PCS_TRY(fold_label_counts(context, arena, &problem));
    PCS_TRY(check_support(context, backend, &problem));
    PCS_TRY(prepare_result(context, arena, &problem, result));
    pcsem_mrf_scratch scratch = {arena};
    PCS_TRY(backend->solve(backend->user, context, &scratch, &problem, &options, result));
    return complete_result(context, backend, arena, &problem, result);
}

pcsem_status pcs_solve(pcsem_context *context, const pcsem_backend *backend, pcs_arena *arena,
                       const pcsem_mrf *problem, const pcsem_mrf_options *options,
                       pcsem_mrf_result *result) {
    pcsem_mrf_result found = {.size = sizeof found,
                              .labels = result->labels,
                              .indicators = result->indicators,
                              .min_marginals = result->min_marginals,
                              .energy = NAN,
                              .bound = -INFINITY};
    pcs_mark mark = pcs_arena_mark(arena);
    pcsem_status status = run(context, backend, arena, *problem, *options, &found);
    pcs_arena_rewind(arena, mark);
    result->energy = found.energy;
    result->bound = found.bound;
    result->iterations = found.iterations;
    result->outcome = found.outcome;
    return status;
}

pcsem_status pcsem_mrf_solve(pcsem_context *context, const pcsem_mrf *problem,
                             const pcsem_mrf_options *options, pcsem_mrf_result *result) {
    if (!problem || !result) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "solving needs a problem and a result");
    }
    pcsem_mrf full_problem;
    pcsem_mrf_options full_options;
    pcsem_mrf_result full_result;
    const pcsem_backend *backend = NULL;
    PCS_TRY(PCS_COPY_SIZED(context, &full_problem, problem));
    PCS_TRY(PCS_COPY_SIZED(context, &full_options, options));
    PCS_TRY(PCS_COPY_SIZED(context, &full_result, result));
    PCS_TRY(pcs_find_backend(context, full_options.backend, &backend));

    pcs_arena arena = pcs_arena_new(context);
    pcsem_status status =
        pcs_solve(context, backend, &arena, &full_problem, &full_options, &full_result);
    pcs_arena_release(&arena);
    PCS_TRY(PCS_GIVE_SIZED(context, result, &full_result));
    return status;
}
