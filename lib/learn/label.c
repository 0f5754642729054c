/* Labelling a graph with a network. */
#include "base/threads.h"
#include "learn/clues.h"
#include "learn/parts.h"

#include <string.h>

enum {
    NODES_A_CHUNK = 256
};

typedef struct labeller {
    pcsem_context *context;
    pcs_arena *scratch;
    const pcs_network *network;
    const pcsem_graph *graph;
    const pcs_labelling *labelling;
    const pcsem_backend *backend;
    float *node_rows;
    /* Of the head in hand. */
    const uint8_t *permitted;
    pcs_costs energy;
} labeller;

static pcsem_status score_nodes(void *job, pcs_span span) {
    const labeller *self = job;
    pcs_costs_score(&self->energy, self->permitted,
                    self->node_rows + span.begin * self->network->node_map.width, span.begin,
                    span.end - span.begin);
    return PCSEM_OK;
}

/* Only edges that touch a node with a choice can change a label, so only they are mapped. */
static pcsem_status add_live_edges(labeller *self) {
    const pcsem_graph *graph = self->graph;
    pcs_costs *energy = &self->energy;
    uint32_t *live = NULL;
    uint32_t *ends = NULL;
    PCS_NEW(self->context, self->scratch, live, graph->edge_count);
    PCS_NEW(self->context, self->scratch, ends, 2 * graph->edge_count);
    size_t count = 0;
    for (size_t e = 0; e < graph->edge_count; e++) {
        const uint32_t *pair = graph->edges + 2 * e;
        live[count] = (uint32_t)e;
        memcpy(ends + 2 * count, pair, 2 * sizeof *pair);
        count += !pcs_costs_is_fixed(energy, pair[0]) || !pcs_costs_is_fixed(energy, pair[1]);
    }
    const pcs_rows *sources = self->labelling->rows;
    pcs_map_input input = {graph->edge_features, live, count, PCS_NO_FOLD,
                           sources ? sources + 1 : NULL};
    float *rows = NULL;
    PCS_TRY(pcs_map_all(self->context, self->scratch, &self->network->edge_map, &input, &rows));
    energy->edge_count = count;
    energy->edges = ends;
    energy->edge_rows = rows;
    return PCSEM_OK;
}

static pcsem_status build_energy(labeller *self, const pcs_head *head, const uint8_t *permitted) {
    size_t count = self->graph->node_count;
    self->permitted = permitted;
    PCS_TRY(pcs_costs_new(self->context, self->scratch, head, count, &self->energy));
    PCS_TRY(pcs_parallel(self->context, count, NODES_A_CHUNK, score_nodes, self));
    return self->network->edge_map.kind ? add_live_edges(self) : PCSEM_OK;
}

static pcsem_status label_classes(labeller *self) {
    const pcs_labelling *labelling = self->labelling;
    const pcs_head *head = &self->network->classes;
    size_t count = self->graph->node_count;
    uint8_t *permitted = NULL;
    PCS_NEW(self->context, self->scratch, permitted, head->label_count);
    for (size_t k = 0; k < head->label_count; k++) {
        permitted[k] = head->known[k] && (!labelling->allowed || labelling->allowed[k]);
    }
    if (!memchr(permitted, 1, head->label_count)) {
        return PCS_FAIL(self->context, PCSEM_ERROR_ARGUMENT,
                        "every class that the model has learned is forbidden");
    }
    PCS_TRY(build_energy(self, head, permitted));
    pcs_decision decision = {.backend = self->backend,
                             .rule = (pcsem_label_rule)labelling->rule,
                             .time_limit = labelling->time_limit,
                             .labels = labelling->labels,
                             .edges = self->graph->edges,
                             .edge_count =
                                 self->network->edge_map.kind ? self->graph->edge_count : 0};
    if (labelling->confidence) {
        PCS_NEW(self->context, self->scratch, decision.clues, count * PCS_CLUES);
    }
    PCS_TRY(pcs_costs_decide(self->context, self->scratch, &self->energy, &decision));
    for (size_t i = 0; labelling->confidence && i < count; i++) {
        labelling->confidence[i] =
            labelling->labels[i] < 0
                ? 0
                : pcs_confidence(head->calibration, decision.clues + i * PCS_CLUES);
    }
    return PCSEM_OK;
}

static pcsem_status label_attributes(labeller *self) {
    const pcs_head *head = &self->network->attributes;
    uint32_t *attributes = self->labelling->attributes;
    size_t count = self->graph->node_count;
    memset(attributes, 0, count * sizeof *attributes);
    if (head->label_count == 0) {
        return PCSEM_OK;
    }
    PCS_TRY(build_energy(self, head, head->known));
    pcsem_mrf problem = pcs_costs_problem(&self->energy, PCSEM_RULE_ANY_NUMBER);
    pcsem_mrf_options options = pcs_head_solving(head, self->labelling->time_limit);
    pcsem_mrf_result result = {0};
    PCS_NEW(self->context, self->scratch, result.indicators, count * head->label_count);
    PCS_TRY(pcs_solve(self->context, self->backend, self->scratch, &problem, &options, &result));
    for (size_t i = 0; i < count; i++) {
        for (size_t a = 0; a < head->label_count; a++) {
            attributes[i] |= (uint32_t)(result.indicators[i * head->label_count + a] == 1) << a;
        }
    }
    return PCSEM_OK;
}

static pcsem_status label(labeller *self) {
    const pcsem_graph *graph = self->graph;
    PCS_TRY(pcs_find_backend(self->context, self->labelling->backend, &self->backend));
    if (graph->node_count == 0) {
        return PCSEM_OK;
    }
    pcs_map_input input = {graph->node_features, NULL, graph->node_count, PCS_NO_FOLD,
                           self->labelling->rows};
    PCS_TRY(pcs_map_all(self->context, self->scratch, &self->network->node_map, &input,
                        &self->node_rows));
    PCS_TRY(label_classes(self));
    return self->labelling->attributes ? label_attributes(self) : PCSEM_OK;
}

pcsem_status pcs_network_label(pcsem_context *context, pcs_arena *scratch,
                               const pcs_network *network, const pcsem_graph *graph,
                               const pcs_labelling *labelling) {
    labeller self = {.context = context,
                     .scratch = scratch,
                     .network = network,
                     .graph = graph,
                     .labelling = labelling};
    pcs_mark mark = pcs_arena_mark(scratch);
    pcsem_status status = label(&self);
    pcs_arena_rewind(scratch, mark);
    return status;
}
