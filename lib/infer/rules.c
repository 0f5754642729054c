/* At most one label: each node gains a last label, "none", that costs nothing against anything.
 * Any number: each y(i,k) becomes a node with the labels 0 and 1, and each edge cost that is not
 * zero becomes an edge between two of those. */
#include "infer/rules.h"

#include <string.h>

enum {
    MOST_BINARY_ITEMS = 1 << 30
};

typedef struct request {
    pcsem_context *context;
    pcs_arena *arena;
    pcs_method method;
    pcs_effort effort;
    bool skip_fixed_edges;
} request;

static void report_outcome(const pcs_field *field, pcsem_mrf_result *result) {
    bool solved = true;
    bool timed_out = false;
    result->energy = field->constant;
    result->bound = field->constant;
    for (const pcs_part *part = field->parts; part < field->parts + field->part_count; part++) {
        result->energy += part->energy;
        result->bound += PCS_MIN(part->bound, part->energy);
        result->iterations = PCS_MAX(result->iterations, part->iterations);
        solved = solved && pcs_part_solved(part);
        timed_out = timed_out || part->timed_out;
    }
    result->outcome = timed_out ? PCSEM_MRF_TIME_LIMIT : PCSEM_MRF_APPROXIMATE;
    if (solved) {
        result->outcome = PCSEM_MRF_OPTIMAL;
    }
}

static void report_marginals(const pcs_field *field, const pcsem_mrf *problem, float *marginals) {
    size_t width = problem->label_count;
    for (size_t i = 0; i < problem->node_count * width; i++) {
        marginals[i] = problem->node_costs[i] < INFINITY ? 0 : INFINITY;
    }
    for (uint32_t place = 0; place < field->node_count; place++) {
        const pcs_node *node = &field->nodes[place];
        const float *beliefs = pcs_node_beliefs(field, node);
        const uint32_t *labels = field->labels + pcs_first_choice(node);
        float chosen = PCS_MIN(beliefs[field->choices[place]], PCS_LARGEST_COST);
        for (uint32_t k = 0; k < node->count; k++) {
            marginals[node->source * width + labels[k]] = PCS_MAX(beliefs[k] - chosen, 0);
        }
    }
}

static void report_shares(const request *ask, const pcs_field *field, size_t width,
                          pcsem_mrf_result *result) {
    for (uint32_t place = 0; place < field->node_count; place++) {
        const pcs_node *node = &field->nodes[place];
        const float *shares = field->shares + pcs_first_choice(node);
        const uint32_t *labels = field->labels + pcs_first_choice(node);
        for (uint32_t k = 0; k < node->count; k++) {
            if (result->indicators) {
                result->indicators[node->source * width + labels[k]] = shares[k];
            }
            if (shares[k] == 0.5F && ask->method.binary_only) {
                result->labels[node->source] = -1;
                result->outcome =
                    result->outcome == PCSEM_MRF_OPTIMAL ? PCSEM_MRF_APPROXIMATE : result->outcome;
            }
        }
    }
}

static void report_infeasible(const pcsem_mrf *problem, pcsem_mrf_result *result) {
    result->outcome = PCSEM_MRF_INFEASIBLE;
    result->energy = INFINITY;
    result->bound = INFINITY;
    memset(result->labels, -1, problem->node_count * sizeof *result->labels);
    for (size_t i = 0; result->min_marginals && i < problem->node_count * problem->label_count;
         i++) {
        result->min_marginals[i] = INFINITY;
    }
}

static pcsem_status solve_exactly_one(const request *ask, const pcsem_mrf *problem,
                                      pcsem_mrf_result *result) {
    pcs_field field;
    PCS_TRY(pcs_field_build(&field, ask->context, ask->arena, problem, ask->skip_fixed_edges));
    result->bound = field.constant;
    if (field.constant < INFINITY) {
        PCS_TRY(ask->method.solve(&field, ask->arena, ask->effort));
        report_outcome(&field, result);
    }
    if (result->bound == INFINITY) {
        report_infeasible(problem, result);
        return PCSEM_OK;
    }
    pcs_field_labels(&field, problem->node_count, result->labels);
    if (field.shares) {
        report_shares(ask, &field, problem->label_count, result);
    }
    if (result->min_marginals && ask->method.gives_beliefs) {
        report_marginals(&field, problem, result->min_marginals);
    }
    return PCSEM_OK;
}

/* Solves a recast problem into arrays of its own, with the same outputs as `outer` has. */
static pcsem_status solve_recast(const request *ask, const pcsem_mrf *recast,
                                 pcsem_mrf_result *outer, pcsem_mrf_result *inner) {
    size_t cells = recast->node_count * recast->label_count;
    *inner = (pcsem_mrf_result){0};
    PCS_NEW(ask->context, ask->arena, inner->labels, recast->node_count);
    if (outer->indicators) {
        PCS_NEW_ZEROED(ask->context, ask->arena, inner->indicators, cells);
    }
    if (outer->min_marginals && ask->method.gives_beliefs) {
        PCS_NEW(ask->context, ask->arena, inner->min_marginals, cells);
    }
    PCS_TRY(solve_exactly_one(ask, recast, inner));
    outer->energy = inner->energy;
    outer->bound = inner->bound;
    outer->iterations = inner->iterations;
    outer->outcome = inner->outcome;
    return PCSEM_OK;
}

/* "None" is always permitted, so it ends both lists. */
static void costs_with_none(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                            const uint32_t *columns, size_t column_count, float *costs) {
    size_t real_columns = column_count - 1;
    pcsem_mrf_edge_costs(user, edge, rows, row_count - 1, columns, real_columns, costs);
    memset(costs + (row_count - 1) * column_count, 0, column_count * sizeof *costs);
    for (size_t r = row_count - 1; r-- > 0;) {
        memmove(costs + r * column_count, costs + r * real_columns, real_columns * sizeof *costs);
        costs[r * column_count + real_columns] = 0;
    }
}

static void copy_rows(float *out, size_t out_width, const float *in, size_t in_width, size_t rows) {
    for (size_t i = 0; in && i < rows; i++) {
        memcpy(out + i * out_width, in + i * in_width, PCS_MIN(in_width, out_width) * sizeof *out);
    }
}

static pcsem_status solve_at_most_one(const request *ask, pcsem_mrf problem,
                                      pcsem_mrf_result *result) {
    size_t width = problem.label_count;
    float *costs = NULL;
    PCS_NEW_ZEROED(ask->context, ask->arena, costs, problem.node_count * (width + 1));
    copy_rows(costs, width + 1, problem.node_costs, width, problem.node_count);
    pcsem_mrf recast = {.node_count = problem.node_count,
                        .label_count = width + 1,
                        .node_costs = costs,
                        .edge_count = problem.edge_count,
                        .edges = problem.edges,
                        .compute_edge_costs = costs_with_none,
                        .user = &problem};
    pcsem_mrf_result inner;
    PCS_TRY(solve_recast(ask, &recast, result, &inner));
    for (size_t i = 0; i < problem.node_count; i++) {
        result->labels[i] = inner.labels[i] == (int32_t)width ? -1 : inner.labels[i];
    }
    copy_rows(result->indicators, width, inner.indicators, width + 1, problem.node_count);
    copy_rows(result->min_marginals, width, inner.min_marginals, width + 1, problem.node_count);
    return PCSEM_OK;
}

static void costs_of_product(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                             const uint32_t *columns, size_t column_count, float *costs) {
    for (size_t r = 0; r < row_count; r++) {
        for (size_t c = 0; c < column_count; c++) {
            *costs++ = rows[r] && columns[c] ? ((const float *)user)[edge] : 0;
        }
    }
}

static pcsem_status list_products(const request *ask, const pcsem_mrf *problem, pcs_buffer *ends,
                                  pcs_buffer *weights) {
    uint32_t rows[PCSEM_MRF_MAX_LABELS];
    uint32_t columns[PCSEM_MRF_MAX_LABELS];
    uint32_t width = (uint32_t)problem->label_count;
    float *table = NULL;
    PCS_NEW(ask->context, ask->arena, table, (size_t)width * width);
    for (size_t e = 0; e < problem->edge_count; e++) {
        const uint32_t *nodes = problem->edges + 2 * e;
        uint32_t row_count = pcs_permitted_labels(problem, nodes[0], rows);
        uint32_t column_count = pcs_permitted_labels(problem, nodes[1], columns);
        pcsem_mrf_edge_costs(problem, e, rows, row_count, columns, column_count, table);
        for (uint32_t cell = 0; cell < row_count * column_count; cell++) {
            uint32_t pair[2] = {nodes[0] * width + rows[cell / column_count],
                                nodes[1] * width + columns[cell % column_count]};
            if (!pcs_is_cost(table[cell])) {
                return pcs_refuse_edge(ask->context, e);
            }
            if (table[cell] != 0) {
                pcs_buffer_append(ends, pair, sizeof pair);
                pcs_buffer_append(weights, &table[cell], sizeof *table);
            }
        }
        PCS_TRY(pcs_poll_cancel(ask->context));
    }
    return ends->failed || weights->failed ? PCS_OUT_OF_MEMORY(ask->context) : PCSEM_OK;
}

static pcsem_status solve_products(const request *ask, const pcsem_mrf *problem, pcs_buffer *ends,
                                   pcs_buffer *weights, pcsem_mrf_result *result) {
    size_t cells = problem->node_count * problem->label_count;
    if (cells <= MOST_BINARY_ITEMS) {
        PCS_TRY(list_products(ask, problem, ends, weights));
    }
    if (cells > MOST_BINARY_ITEMS || weights->size / sizeof(float) > MOST_BINARY_ITEMS) {
        return PCS_FAIL(ask->context, PCSEM_ERROR_LIMIT,
                        "with any number of labels, a problem has at most %d costs of each kind",
                        MOST_BINARY_ITEMS);
    }
    float *costs = NULL;
    PCS_NEW_ZEROED(ask->context, ask->arena, costs, 2 * cells);
    copy_rows(costs + 1, 2, problem->node_costs, 1, cells);
    pcsem_mrf recast = {.node_count = cells,
                        .label_count = 2,
                        .node_costs = costs,
                        .edge_count = weights->size / sizeof(float),
                        .edges = (const void *)ends->data,
                        .compute_edge_costs = costs_of_product,
                        .user = weights->data};
    pcsem_mrf_result inner;
    PCS_TRY(solve_recast(ask, &recast, result, &inner));
    for (size_t i = 0; inner.indicators && i < cells; i++) {
        result->indicators[i] = inner.indicators[2 * i + 1] == 0.5F ? 0.5F : inner.labels[i] == 1;
        if (inner.min_marginals) {
            result->min_marginals[i] = inner.min_marginals[2 * i + 1];
        }
    }
    return PCSEM_OK;
}

static pcsem_status solve_any_number(const request *ask, const pcsem_mrf *problem,
                                     pcsem_mrf_result *result) {
    pcs_buffer ends = pcs_buffer_new(ask->context);
    pcs_buffer weights = pcs_buffer_new(ask->context);
    pcsem_status status = solve_products(ask, problem, &ends, &weights, result);
    pcs_buffer_release(&ends);
    pcs_buffer_release(&weights);
    return status;
}

pcsem_status pcs_solve_as_field(pcsem_context *context, pcs_arena *arena, pcs_method method,
                                const pcsem_mrf *problem, const pcsem_mrf_options *options,
                                pcsem_mrf_result *result) {
    pcs_effort effort = pcs_full_effort(pcs_deadline(options->time_limit));
    effort.max_iterations =
        options->max_iterations ? options->max_iterations : effort.max_iterations;
    effort.tolerance = options->tolerance > 0 ? options->tolerance : effort.tolerance;
    request ask = {context, arena, method, effort, options->skip_fixed_edges != 0};
    switch (problem->rule) {
    case PCSEM_RULE_AT_MOST_ONE:
        return solve_at_most_one(&ask, *problem, result);
    case PCSEM_RULE_ANY_NUMBER:
        return method.solve_any_number
                   ? method.solve_any_number(context, arena, problem, effort.deadline, result)
                   : solve_any_number(&ask, problem, result);
    default:
        return solve_exactly_one(&ask, problem, result);
    }
}
