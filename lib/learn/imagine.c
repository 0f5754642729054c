/* Search by context (Anand et al.): with the real nodes' labels frozen, an imagined node x of class
 * k scores
 *
 *     w_k . phi(x) + sum over its neighbours j of  w_{k, y_j} . psi(x, j) + w_{y_j, k} . psi(j, x).
 *
 * Features are centred, so leaving out those that need more than a position takes them as average.
 */
#include "learn/parts.h"

bool pcs_network_is_additive(const pcs_network *network) {
    return network->node_map.sources && (!network->edge_map.kind || network->edge_map.sources);
}

static float position_score(const pcs_table *table, const pcs_map *map, const uint8_t *flags,
                            const float *row, size_t block, size_t label) {
    float score = pcs_table_at(table, pcs_table_lines(table) - 1, block)[label];
    for (size_t c = 0; flags && c < table->width; c++) {
        if (flags[map->sources[c]] & PCSEM_COLUMN_POSITION) {
            score += table->levels > 0
                         ? pcs_table_at(table, c * table->levels + (size_t)row[c], block)[label]
                         : pcs_table_at(table, c, block)[label] * row[c];
        }
    }
    return score;
}

static pcsem_status imagine(pcsem_context *context, pcs_arena *scratch, const pcs_network *network,
                            const pcsem_graph *graph, float *scores) {
    const pcs_head *head = &network->classes;
    size_t count = head->label_count;
    const pcs_map *map = &network->node_map;
    pcs_map_input input = {graph->node_features, NULL, graph->node_count, PCS_NO_FOLD, NULL};
    float *rows = NULL;
    PCS_TRY(pcs_map_all(context, scratch, map, &input, &rows));
    for (size_t i = 0; i < graph->node_count; i++, rows += map->width) {
        for (size_t k = 0; k < count; k++) {
            scores[i * count + k] =
                graph->labels[i] >= 0
                    ? 0
                    : position_score(&head->nodes, map, graph->node_flags, rows, 0, k);
        }
    }
    map = &network->edge_map;
    input = (pcs_map_input){graph->edge_features, NULL, map->kind ? graph->edge_count : 0,
                            PCS_NO_FOLD, NULL};
    PCS_TRY(pcs_map_all(context, scratch, map, &input, &rows));
    for (size_t e = 0; e < input.count; e++, rows += map->width) {
        const uint32_t *ends = graph->edges + 2 * e;
        int32_t from = graph->labels[ends[0]];
        int32_t to = graph->labels[ends[1]];
        for (size_t k = 0; (from < 0) != (to < 0) && k < count; k++) {
            scores[ends[to < 0] * count + k] +=
                position_score(&head->edges, map, graph->edge_flags, rows,
                               from < 0 ? k : (size_t)from, to < 0 ? k : (size_t)to);
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_network_imagine(pcsem_context *context, pcs_arena *scratch,
                                 const pcs_network *network, const pcsem_graph *graph,
                                 float *scores) {
    if (!pcs_network_is_additive(network)) {
        return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                        "scoring empty places needs a model with linear or bins maps");
    }
    pcs_mark mark = pcs_arena_mark(scratch);
    pcsem_status status = imagine(context, scratch, network, graph, scores);
    pcs_arena_rewind(scratch, mark);
    return status;
}
