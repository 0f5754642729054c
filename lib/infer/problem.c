#include "infer/problem.h"

#include <string.h>

/* Edge ends and binary variables are numbered in 32 bits, with bits to spare for flags. */
enum {
    MOST_NODES = 1 << 30,
    MOST_EDGES = 1 << 30
};

static const char cost_rule[] = "a cost is +INFINITY or a number within +-1e20";

PCS_VECTORISED static bool all_are_costs(const float *costs, size_t count) {
    uint32_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        wrong |= !pcs_is_cost(costs[i]);
    }
    return !wrong;
}

bool pcs_are_costs(const float *costs, size_t count) {
    return all_are_costs(costs, count);
}

PCS_VECTORISED static bool all_edges_join_nodes(const uint32_t *edges, size_t count,
                                                uint32_t node_count) {
    uint32_t wrong = 0;
    for (size_t e = 0; e < count; e++) {
        uint32_t i = edges[2 * e];
        uint32_t j = edges[2 * e + 1];
        wrong |= (uint32_t)(PCS_MAX(i, j) >= node_count) | (uint32_t)(i == j);
    }
    return !wrong;
}

static pcsem_status check_shape(pcsem_context *context, const pcsem_mrf *problem) {
    if (problem->node_count > MOST_NODES || problem->edge_count > MOST_EDGES ||
        problem->label_count > PCSEM_MRF_MAX_LABELS) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT,
                        "a problem has at most %d nodes, %d edges and %d labels", MOST_NODES,
                        MOST_EDGES, PCSEM_MRF_MAX_LABELS);
    }
    if ((unsigned)problem->rule > PCSEM_RULE_ANY_NUMBER) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "unknown label rule %d", problem->rule);
    }
    if (problem->node_count > 0 && (problem->label_count == 0 || !problem->node_costs)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the nodes need label_count and node_costs");
    }
    if (problem->edge_count > 0 &&
        (!problem->edges || !problem->edge_costs == !problem->compute_edge_costs)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "the edges need their ends, and either edge_costs or compute_edge_costs");
    }
    return PCSEM_OK;
}

static pcsem_status check_nodes(pcsem_context *context, const pcsem_mrf *problem) {
    size_t width = problem->label_count;
    if (!problem->label_counts && all_are_costs(problem->node_costs, problem->node_count * width)) {
        return PCSEM_OK;
    }
    for (size_t i = 0; i < problem->node_count; i++) {
        size_t count = problem->label_counts ? problem->label_counts[i] : width;
        if (count > width) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                            "node %zu has %zu labels, but label_count is %zu", i, count, width);
        }
        if (!all_are_costs(problem->node_costs + i * width, count)) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "node %zu: %s", i, cost_rule);
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_check_problem(pcsem_context *context, const pcsem_mrf *problem) {
    PCS_TRY(check_shape(context, problem));
    PCS_TRY(check_nodes(context, problem));
    uint32_t node_count = (uint32_t)problem->node_count;
    if (all_edges_join_nodes(problem->edges, problem->edge_count, node_count)) {
        return PCSEM_OK;
    }
    const uint32_t *ends = problem->edges;
    while (all_edges_join_nodes(ends, 1, node_count)) {
        ends += 2;
    }
    return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                    "edge %td joins %u and %u, which are not two of the %u nodes",
                    (ends - problem->edges) / 2, ends[0], ends[1], node_count);
}

pcsem_status pcs_refuse_edge(pcsem_context *context, size_t edge) {
    return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "edge %zu: %s", edge, cost_rule);
}

void pcsem_mrf_edge_costs(const pcsem_mrf *problem, size_t edge, const uint32_t *rows,
                          size_t row_count, const uint32_t *columns, size_t column_count,
                          float *costs) {
    if (row_count == 0 || column_count == 0) {
        return;
    }
    if (!problem->edge_costs) {
        problem->compute_edge_costs(problem->user, edge, rows, row_count, columns, column_count,
                                    costs);
        return;
    }
    size_t width = problem->label_count;
    const float *table = problem->edge_costs + edge * width * width;
    if (row_count == width && column_count == width) {
        memcpy(costs, table, width * width * sizeof *costs);
        return;
    }
    for (size_t r = 0; r < row_count; r++) {
        for (size_t c = 0; c < column_count; c++) {
            *costs++ = table[rows[r] * width + columns[c]];
        }
    }
}

uint32_t pcs_permitted_labels(const pcsem_mrf *problem, size_t node, uint32_t *labels) {
    const float *costs = problem->node_costs + node * problem->label_count;
    uint32_t count = 0;
    for (uint32_t k = 0; k < problem->label_count; k++) {
        labels[count] = k;
        count += costs[k] < INFINITY;
    }
    return count;
}

static uint32_t chosen_labels(const pcsem_mrf *problem, const float *indicators, size_t node,
                              uint32_t *labels) {
    size_t first = node * problem->label_count;
    uint32_t count = 0;
    for (uint32_t k = 0; k < problem->label_count; k++) {
        if (indicators[first + k] == 1 && problem->node_costs[first + k] < INFINITY) {
            labels[count++] = k;
        }
    }
    return count;
}

pcsem_status pcs_energy(pcsem_context *context, const pcsem_mrf *problem, const float *indicators,
                        double *energy) {
    uint32_t rows[PCSEM_MRF_MAX_LABELS];
    uint32_t columns[PCSEM_MRF_MAX_LABELS];
    float costs[PCSEM_MRF_MAX_LABELS];
    *energy = 0;
    for (size_t i = 0; i < problem->node_count * problem->label_count; i++) {
        *energy += indicators[i] == 1 ? problem->node_costs[i] : 0;
    }
    for (size_t e = 0; e < problem->edge_count; e++) {
        uint32_t row_count = chosen_labels(problem, indicators, problem->edges[2 * e], rows);
        uint32_t count = chosen_labels(problem, indicators, problem->edges[2 * e + 1], columns);
        for (uint32_t r = 0; r < row_count; r++) {
            pcsem_mrf_edge_costs(problem, e, &rows[r], 1, columns, count, costs);
            if (!all_are_costs(costs, count)) {
                return pcs_refuse_edge(context, e);
            }
            for (uint32_t c = 0; c < count; c++) {
                *energy += costs[c];
            }
        }
    }
    return PCSEM_OK;
}

/* Adds to each label at one end of an edge what it costs against the labels chosen at the other. */
static void add_costs_against(const pcsem_mrf *problem, const float *indicators, size_t edge,
                              size_t side, float *marginals) {
    uint32_t own[PCSEM_MRF_MAX_LABELS];
    uint32_t chosen[PCSEM_MRF_MAX_LABELS];
    float costs[PCSEM_MRF_MAX_LABELS];
    size_t node = problem->edges[2 * edge + side];
    uint32_t own_count = pcs_permitted_labels(problem, node, own);
    uint32_t count =
        chosen_labels(problem, indicators, problem->edges[2 * edge + 1 - side], chosen);
    for (uint32_t c = 0; c < count; c++) {
        if (side == 0) {
            pcsem_mrf_edge_costs(problem, edge, own, own_count, &chosen[c], 1, costs);
        } else {
            pcsem_mrf_edge_costs(problem, edge, &chosen[c], 1, own, own_count, costs);
        }
        for (uint32_t k = 0; k < own_count; k++) {
            marginals[node * problem->label_count + own[k]] += costs[k];
        }
    }
}

void pcs_local_marginals(const pcsem_mrf *problem, const float *indicators, float *marginals) {
    size_t width = problem->label_count;
    for (size_t i = 0; i < problem->node_count * width; i++) {
        marginals[i] = problem->node_costs[i];
    }
    for (size_t end = 0; end < 2 * problem->edge_count; end++) {
        add_costs_against(problem, indicators, end / 2, end % 2, marginals);
    }
    for (size_t i = 0; i < problem->node_count; i++) {
        float *row = marginals + i * width;
        float least = problem->rule == PCSEM_RULE_EXACTLY_ONE ? PCS_LARGEST_COST : 0;
        for (size_t k = 0; k < width && problem->rule != PCSEM_RULE_ANY_NUMBER; k++) {
            least = PCS_MIN(least, row[k]);
        }
        for (size_t k = 0; k < width; k++) {
            row[k] = PCS_MAX(row[k] - least, 0);
        }
    }
}

double pcs_deadline(double time_limit) {
    return time_limit > 0 ? pcs_seconds_now() + time_limit : INFINITY;
}

double pcs_seconds_left(double deadline) {
    return deadline < INFINITY ? deadline - pcs_seconds_now() : INFINITY;
}
