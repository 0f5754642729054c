#include "learn/head.h"

#include "learn/clues.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

/* A damaged model's sums could overflow; real scores are far smaller. */
static const float greatest_score = 1e9F;

static const size_t pruned_sweeps = 4;
static const size_t full_sweeps = 30;

static float cost_of(float score) {
    score = score < greatest_score ? score : greatest_score;
    return score > -greatest_score ? -score : greatest_score;
}

pcsem_status pcs_costs_new(pcsem_context *context, pcs_arena *arena, const pcs_head *head,
                           size_t node_count, pcs_costs *energy) {
    *energy = (pcs_costs){.head = head, .node_count = node_count};
    PCS_NEW(context, arena, energy->costs, node_count * head->label_count);
    PCS_NEW(context, arena, energy->leads, node_count);
    return PCSEM_OK;
}

static void two_least(const float *costs, size_t count, float *least, float *second) {
    float low = INFINITY;
    float next = INFINITY;
    for (size_t k = 0; k < count; k++) {
        float loser = costs[k] > low ? costs[k] : low;
        next = loser < next ? loser : next;
        low = costs[k] < low ? costs[k] : low;
    }
    *least = low;
    *second = next;
}

void pcs_costs_score(const pcs_costs *energy, const uint8_t *permitted, const float *rows,
                     size_t first, size_t count) {
    const pcs_head *head = energy->head;
    size_t labels = head->label_count;
    float scores[PCS_MAX_LABELS];
    for (size_t i = 0; i < count; i++) {
        float *costs = energy->costs + (first + i) * labels;
        pcs_table_sum(&head->nodes, rows + i * head->nodes.width, 0, scores);
        for (size_t k = 0; k < labels; k++) {
            costs[k] = permitted[k] ? cost_of(scores[k]) : INFINITY;
        }
        float least = 0;
        float second = 0;
        two_least(costs, labels, &least, &second);
        energy->leads[first + i] = second - least;
        for (size_t k = 0; head->margin > 0 && k < labels; k++) {
            costs[k] = costs[k] - least > head->margin ? INFINITY : costs[k];
        }
    }
}

static void compute_edge_costs(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                               const uint32_t *columns, size_t column_count, float *costs) {
    const pcs_costs *energy = user;
    const pcs_table *table = &energy->head->edges;
    float scale = energy->edge_scales ? energy->edge_scales[edge] : 1;
    float scores[PCS_MAX_LABELS];
    for (size_t r = 0; r < row_count; r++) {
        pcs_table_sum(table, energy->edge_rows + edge * table->width, rows[r], scores);
        for (size_t c = 0; c < column_count; c++) {
            *costs++ = cost_of(scale * scores[columns[c]]);
        }
    }
}

pcsem_mrf pcs_costs_problem(const pcs_costs *energy, pcsem_label_rule rule) {
    return (pcsem_mrf){.size = sizeof(pcsem_mrf),
                       .node_count = energy->node_count,
                       .label_count = energy->head->label_count,
                       .rule = rule,
                       .node_costs = energy->costs,
                       .edge_count = energy->edge_count,
                       .edges = energy->edges,
                       .compute_edge_costs = compute_edge_costs,
                       .user = (void *)energy};
}

/* Pruning leaves small islands of free nodes, on which messages settle in a few sweeps. */
pcsem_mrf_options pcs_head_solving(const pcs_head *head, double time_limit) {
    return (pcsem_mrf_options){.size = sizeof(pcsem_mrf_options),
                               .time_limit = time_limit,
                               .max_iterations = head->margin > 0 ? pruned_sweeps : full_sweeps,
                               .tolerance = head->margin > 0 ? 1e-3 : 1e-4,
                               .skip_fixed_edges = 1};
}

static void keep_two_labels(const pcs_costs *energy) {
    size_t labels = energy->head->label_count;
    for (size_t i = 0; i < energy->node_count; i++) {
        float *costs = energy->costs + i * labels;
        float least = 0;
        float second = 0;
        two_least(costs, labels, &least, &second);
        size_t seconds_left = least < second ? 1 : 2;
        for (size_t k = 0; k < labels; k++) {
            if (costs[k] == second && seconds_left > 0) {
                seconds_left--;
            } else if (costs[k] >= second) {
                costs[k] = INFINITY;
            }
        }
    }
}

/* Scores that are only relative cannot say "no label", so they are solved for exactly one, and a
 * label that is more likely wrong than right is then withdrawn. */
pcsem_status pcs_costs_decide(pcsem_context *context, pcs_arena *scratch, const pcs_costs *energy,
                              const pcs_decision *decision) {
    const pcs_head *head = energy->head;
    pcsem_label_rule rule = head->absolute ? decision->rule : PCSEM_RULE_EXACTLY_ONE;
    bool withdraws = rule != decision->rule;
    if (decision->backend->binary_only && head->absolute) {
        rule = PCSEM_RULE_ANY_NUMBER;
    } else if (decision->backend->binary_only) {
        keep_two_labels(energy);
    }
    float *clues = decision->clues;
    if (withdraws && !clues) {
        PCS_NEW(context, scratch, clues, energy->node_count * PCS_CLUES);
    }
    pcsem_mrf problem = pcs_costs_problem(energy, rule);
    pcsem_mrf_options options = pcs_head_solving(head, decision->time_limit);
    pcsem_mrf_result result = {.labels = decision->labels};
    if (clues) {
        PCS_NEW(context, scratch, result.min_marginals, energy->node_count * head->label_count);
    }
    PCS_TRY(pcs_solve(context, decision->backend, scratch, &problem, &options, &result));
    if (clues) {
        PCS_TRY(pcs_gather_clues(context, scratch, energy, decision, result.min_marginals, clues));
    }
    for (size_t i = 0; withdraws && i < energy->node_count; i++) {
        if (pcs_confidence(head->calibration, clues + i * PCS_CLUES) < 0.5F) {
            decision->labels[i] = -1;
        }
    }
    return PCSEM_OK;
}

void pcs_head_put(pcs_buffer *out, const pcs_head *head) {
    pcs_put_u32(out, head->absolute);
    pcs_put_f32(out, head->margin);
    pcs_buffer_append(out, head->calibration, sizeof head->calibration);
    pcs_buffer_append(out, head->known, head->label_count);
    pcs_table_put(out, &head->nodes);
    pcs_table_put(out, &head->edges);
}

pcsem_status pcs_head_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                          const pcs_map *node_map, const pcs_map *edge_map, size_t label_count,
                          pcs_head *head) {
    *head = (pcs_head){.label_count = label_count, .absolute = pcs_get_u32(in) != 0};
    head->margin = pcs_get_f32(in);
    for (size_t c = 0; c < PCS_CLUES; c++) {
        head->calibration[c] = pcs_get_f32(in);
    }
    const void *known = pcs_get_bytes(in, label_count, 1);
    PCS_TRY(pcs_cursor_check(context, in, head->margin >= 0));
    memcpy(head->known, known, label_count);
    PCS_TRY(pcs_table_get(context, in, arena, node_map, label_count, false, &head->nodes));
    return pcs_table_get(context, in, arena, edge_map, label_count, true, &head->edges);
}
