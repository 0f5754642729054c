/* With t the truth, s_i and s_ij the scores that the prior plus w gives, and c_i a node's loss, the
 * risk is the sum over the examples of
 *
 *     max over y of  sum of c_i (wrong(y_i) + s_i(y) - s_i(t))
 *                    + sum of sqrt(c_i c_j) (s_ij(y) - s_ij(t)),
 *
 * divided by their nodes. With equal losses that is the usual margin-rescaled hinge. A loss weighs
 * the node's scores as well as its margin: a wider margin alone pulls no harder, and rare classes
 * would be given up. The maximum is an inference problem.
 *
 * With one label a node, wrong() is 0 or 1. With any number it counts wrong indicators, and QPBO
 * may leave some at 1/2; the product of two halves is then 1/2 where that raises the score and 0
 * elsewhere, which makes y the optimum of the relaxation. */
#include "learn/oracle.h"

#include "base/threads.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SHARDS = 16,
    MOST_BLOCK_WEIGHTS = 1 << 24,
    ROWS_A_LINE = 4 /* A shard's work should outweigh clearing and adding its tables. */
};

static const size_t oracle_sweeps = 8;

/* A fixed share of the examples, so that sums do not depend on the threads. */
struct pcs_shard {
    pcs_table nodes;
    pcs_table edges;
    double loss;
};

/* One example's search. Rows of indicators are label_count long. */
typedef struct search {
    const pcs_example *example;
    const float *losses;
    size_t labels;
    pcs_costs energy;
    float *truth;
    float *found;
    bool *differs;
    float *tables; /* For a relaxed search: each edge's costs, its twin's included. */
} search;

static void add_losses(const pcs_oracle *oracle, search *self, float *edge_scales) {
    const pcs_example *example = self->example;
    const uint32_t *class_labels = oracle->goal->class_labels;
    const int32_t *classes = oracle->goal->examples->labels + example->first;
    /* Under the any-number rule, keeping a true label spares a loss. */
    float spared = oracle->head.absolute ? 1 : 0;
    for (size_t i = 0; i < example->node_count; i++) {
        float *costs = self->energy.costs + i * self->labels;
        for (size_t k = 0; k < self->labels; k++) {
            bool has = class_labels ? class_labels[classes[i]] >> k & 1 : classes[i] == (int32_t)k;
            self->truth[i * self->labels + k] = has;
            if (oracle->head.known[k]) {
                costs[k] = self->losses[i] * (costs[k] + (has ? spared : -1));
            }
        }
    }
    for (size_t e = 0; e < example->edge_count; e++) {
        const uint32_t *ends = example->edges + 2 * e;
        edge_scales[e] = sqrtf(self->losses[ends[0]] * self->losses[ends[1]]);
    }
    self->energy.edge_scales = edge_scales;
}

/* Stores the edges' costs. Two edges between the same nodes share their products, so each is left
 * with half of their sum: the energy stays, and the signs of the two agree. */
static pcsem_status store_tables(pcsem_context *context, pcs_arena *scratch, search *self,
                                 pcsem_mrf *problem) {
    size_t labels = self->labels;
    uint32_t all[PCS_MAX_LABELS];
    for (uint32_t k = 0; k < labels; k++) {
        all[k] = k;
    }
    PCS_NEW(context, scratch, self->tables, problem->edge_count * labels * labels);
    for (size_t e = 0; e < problem->edge_count; e++) {
        float *table = self->tables + e * labels * labels;
        pcsem_mrf_edge_costs(problem, e, all, labels, all, labels, table);
        size_t twin = self->example->twins[e];
        for (size_t k = 0; twin < e && k < labels; k++) {
            for (size_t l = 0; l < labels; l++) {
                float *other = self->tables + (twin * labels + l) * labels + k;
                *other = (*other + table[k * labels + l]) / 2;
                table[k * labels + l] = *other;
            }
        }
    }
    problem->edge_costs = self->tables;
    problem->compute_edge_costs = NULL;
    return PCSEM_OK;
}

static pcsem_status find_violator(const pcs_oracle *oracle, pcs_arena *scratch, search *self) {
    pcsem_context *context = oracle->context;
    const pcs_head *head = &oracle->head;
    size_t count = self->example->node_count;
    PCS_TRY(pcs_example_costs(context, scratch, self->example, head, head->known, &self->energy));
    PCS_NEW(context, scratch, self->truth, count * self->labels);
    PCS_NEW(context, scratch, self->found, count * self->labels);
    PCS_NEW(context, scratch, self->differs, count);
    float *edge_scales = NULL;
    PCS_NEW(context, scratch, edge_scales, self->example->edge_count);
    add_losses(oracle, self, edge_scales);
    pcsem_mrf problem = pcs_costs_problem(&self->energy, head->absolute ? PCSEM_RULE_ANY_NUMBER
                                                                        : PCSEM_RULE_EXACTLY_ONE);
    if (head->absolute) {
        PCS_TRY(store_tables(context, scratch, self, &problem));
    }
    pcsem_mrf_options options = {
        .max_iterations = oracle_sweeps, .tolerance = 1e-3, .skip_fixed_edges = 1};
    pcsem_mrf_result result = {.indicators = self->found};
    return pcs_solve(context, oracle->goal->backend, scratch, &problem, &options, &result);
}

static void add_nodes(const pcs_oracle *oracle, search *self, pcs_shard *shard) {
    float amounts[PCS_MAX_LABELS] = {0};
    for (size_t i = 0; i < self->example->node_count; i++) {
        float wrong = 0;
        for (size_t k = 0; k < self->labels; k++) {
            amounts[k] = self->truth[i * self->labels + k] - self->found[i * self->labels + k];
            wrong += fabsf(amounts[k]);
            amounts[k] *= self->losses[i];
        }
        self->differs[i] = wrong > 0;
        if (wrong > 0) {
            shard->loss += (double)self->losses[i] * (oracle->head.absolute ? wrong : 1);
            pcs_table_add(&shard->nodes, self->example->node_rows + i * shard->nodes.width, 0,
                          amounts);
        }
    }
}

static void add_edge(const search *self, size_t edge, const pcs_shard *shard, float *amounts) {
    size_t labels = self->labels;
    const uint32_t *ends = self->example->edges + 2 * edge;
    const float *far_truth = self->truth + ends[1] * labels;
    const float *far_found = self->found + ends[1] * labels;
    for (size_t k = 0; k < labels; k++) {
        float truth = self->truth[ends[0] * labels + k];
        float found = self->found[ends[0] * labels + k];
        if (truth + found == 0) {
            continue;
        }
        for (size_t l = 0; l < labels; l++) {
            float product = found * far_found[l];
            if (product == 0.25F && self->tables) {
                product = self->tables[(edge * labels + k) * labels + l] < 0 ? 0.5F : 0;
            }
            amounts[l] = (truth * far_truth[l] - product) * self->energy.edge_scales[edge];
        }
        pcs_table_add(&shard->edges, self->example->edge_rows + edge * shard->edges.width, k,
                      amounts);
    }
}

static pcsem_status search_example(const pcs_oracle *oracle, pcs_arena *scratch,
                                   const pcs_example *example, pcs_shard *shard) {
    search self = {.example = example,
                   .losses = oracle->goal->examples->losses + example->first,
                   .labels = oracle->head.label_count};
    PCS_TRY(find_violator(oracle, scratch, &self));
    add_nodes(oracle, &self, shard);
    float amounts[PCS_MAX_LABELS] = {0};
    for (size_t e = 0; e < example->edge_count; e++) {
        if (self.differs[example->edges[2 * e]] || self.differs[example->edges[2 * e + 1]]) {
            add_edge(&self, e, shard, amounts);
        }
    }
    return PCSEM_OK;
}

/* Searches every `step`th example from `first`. */
static pcsem_status search_examples(const pcs_oracle *oracle, pcs_arena *scratch, size_t first,
                                    size_t step, pcs_shard *shard) {
    memset(shard->nodes.values, 0, pcs_table_size(&shard->nodes) * sizeof(float));
    memset(shard->edges.values, 0, pcs_table_size(&shard->edges) * sizeof(float));
    shard->loss = 0;
    for (size_t i = first; i < oracle->example_count; i += step) {
        pcs_arena_reset(scratch);
        PCS_TRY(search_example(oracle, scratch, oracle->examples[i], shard));
    }
    return PCSEM_OK;
}

static pcsem_status search_shard(void *job, pcs_span span) {
    const pcs_oracle *oracle = job;
    return search_examples(oracle, &oracle->scratch[span.worker], span.chunk, oracle->shard_count,
                           &oracle->shards[span.chunk]);
}

/* Leaves the sums in the first shard. */
static pcsem_status search_all(pcs_oracle *self) {
    PCS_TRY(pcs_parallel(self->context, self->shard_count, 1, search_shard, self));
    pcs_shard *total = self->shards;
    for (const pcs_shard *shard = total + 1; shard < total + self->shard_count; shard++) {
        pcs_add_scaled(total->nodes.values, shard->nodes.values, 1, pcs_table_size(&total->nodes));
        pcs_add_scaled(total->edges.values, shard->edges.values, 1, pcs_table_size(&total->edges));
        total->loss += shard->loss;
    }
    return PCSEM_OK;
}

static pcsem_status find_plane(void *oracle, size_t block, const float *weights, float *slope,
                               double *offset) {
    pcs_oracle *self = oracle;
    const pcs_head *prior = self->goal->prior;
    const pcs_weight_layout *layout = &self->goal->layout;
    pcs_shard *total = self->shards;
    pcs_layout_expand(layout, prior, weights, &self->head);
    PCS_TRY(block == PCS_ALL_BLOCKS
                ? search_all(self)
                : search_examples(self, self->scratch, block, self->risk.block_count, total));
    pcs_layout_reduce(layout, &total->nodes, &total->edges, slope);
    float scale = 1 / (float)PCS_MAX(self->node_count, (size_t)1);
    pcs_scale(slope, scale, layout->dimension);
    double by_prior =
        pcs_inner_product(total->nodes.values, prior->nodes.values, pcs_table_size(&total->nodes)) +
        pcs_inner_product(total->edges.values, prior->edges.values, pcs_table_size(&total->edges));
    *offset = (total->loss - by_prior) * scale;
    return PCSEM_OK;
}

pcsem_status pcs_oracle_new(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                            const pcs_goal *goal, size_t held_out, pcs_oracle *oracle) {
    const pcs_examples *examples = goal->examples;
    const pcs_head *prior = goal->prior;
    *oracle = (pcs_oracle){
        .context = context, .goal = goal, .held_out = held_out, .head = *prior, .scratch = scratch};
    oracle->head.margin = 0;
    PCS_ALLOCATED(context, oracle->examples = (const pcs_example **)pcs_arena_take(
                               arena, examples->count, sizeof(pcs_example *)));
    for (size_t i = 0; i < examples->count; i++) {
        if (examples->items[i].fold != held_out) {
            oracle->examples[oracle->example_count++] = &examples->items[i];
            oracle->node_count += examples->items[i].node_count;
        }
    }
    size_t dimension = goal->layout.dimension;
    size_t blocks = PCS_MIN(oracle->example_count, MOST_BLOCK_WEIGHTS / (dimension + 1));
    oracle->risk = (pcs_risk){dimension, PCS_MAX(blocks, (size_t)1), find_plane, oracle};
    size_t lines = pcs_table_lines(&prior->nodes) + pcs_table_lines(&prior->edges);
    size_t worthwhile = (examples->node_count + examples->edge_count) / (ROWS_A_LINE * lines);
    oracle->shard_count = PCS_MIN(worthwhile + 1, (size_t)MOST_SHARDS);
    PCS_TRY(pcs_table_copy(context, arena, &prior->nodes, &oracle->head.nodes));
    PCS_TRY(pcs_table_copy(context, arena, &prior->edges, &oracle->head.edges));
    PCS_NEW(context, arena, oracle->shards, oracle->shard_count);
    for (size_t s = 0; s < oracle->shard_count; s++) {
        PCS_TRY(pcs_table_copy(context, arena, &prior->nodes, &oracle->shards[s].nodes));
        PCS_TRY(pcs_table_copy(context, arena, &prior->edges, &oracle->shards[s].edges));
    }
    return PCSEM_OK;
}
