/* After a forward sweep, with n_i later neighbours and the notation of trws.c, the terms
 *
 *     c'_i(k)    = c_i(k) + sum over j of m_ji(k) - n_i w_i b_i(k)
 *     c'_ij(k,l) = c_ij(k,l) + w_i b_i(k) - m_ji(k) - m_ij(l)          for i before j
 *
 * give every labelling its old energy, and their least values add up to the bound. A field built
 * from them starts where its parent stopped, and holds only what lies above the bound.
 */
#include "infer/narrow.h"

static float message_in(const pcs_field *field, const pcs_node *node, uint32_t arc,
                        uint32_t choice) {
    size_t offset = node->inbox + (size_t)(arc - node->first_arc) * pcs_quads(node->count);
    return ((const float *)(field->messages + offset))[choice];
}

static bool is_forbidden(const pcs_field *field, const pcs_node *node, uint32_t choice) {
    return pcs_node_beliefs(field, node)[choice] + pcs_node_costs(field, node)[choice] == INFINITY;
}

/* What each arc to a later node receives of the node's belief. */
static float share(const pcs_field *field, const pcs_node *node, uint32_t choice) {
    return pcs_node_weight(node) * pcs_node_beliefs(field, node)[choice];
}

static float moved_node_cost(const pcs_field *field, const pcs_node *node, uint32_t choice) {
    if (is_forbidden(field, node, choice)) {
        return INFINITY;
    }
    double cost = pcs_node_costs(field, node)[choice];
    for (uint32_t a = node->first_arc; a < node->end_arc; a++) {
        cost += message_in(field, node, a, choice);
    }
    return (float)(cost - (double)(node->end_arc - node->later_arc) * share(field, node, choice));
}

float pcs_moved_arc_cost(const pcs_field *field, uint32_t place, uint32_t arc, uint32_t choice,
                         uint32_t other_choice) {
    const pcs_node *node = &field->nodes[place];
    const pcs_arc *way = &field->arcs[arc];
    const pcs_node *other = &field->nodes[way->other];
    if (is_forbidden(field, node, choice) || is_forbidden(field, other, other_choice)) {
        return INFINITY;
    }
    double moved =
        way->other > place ? share(field, node, choice) : share(field, other, other_choice);
    moved -= (double)message_in(field, node, arc, choice) +
             ((const float *)(field->messages + way->outbox))[other_choice];
    return (float)(pcs_arc_row(field, way, choice)[other_choice] + moved);
}

float pcs_least_arc_cost(const pcs_field *field, uint32_t place, uint32_t arc, uint32_t choice) {
    float least = INFINITY;
    for (uint32_t l = 0; l < field->nodes[field->arcs[arc].other].count; l++) {
        float cost = pcs_moved_arc_cost(field, place, arc, choice, l);
        least = PCS_MIN(least, cost);
    }
    return least;
}

size_t pcs_forbid_hopeless(const pcs_field *field, const pcs_part *part, double limit) {
    size_t left = 0;
    for (const pcs_node *node = field->nodes + part->begin; node < field->nodes + part->end;
         node++) {
        for (uint32_t k = 0; k < node->count; k++) {
            if (part->belief_bound + pcs_node_beliefs(field, node)[k] >= limit) {
                pcs_node_costs(field, node)[k] = INFINITY;
            } else {
                left++;
            }
        }
    }
    return left;
}

typedef struct view {
    pcs_narrowing how;
    uint32_t *edges;
    uint32_t *edge_arcs;
} view;

static bool is_kept(pcs_narrowing how, uint32_t place) {
    return !how.kept || how.kept[place - how.part->begin];
}

/* The same values as pcs_moved_arc_cost, a row at a time. */
static void moved_costs(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                        const uint32_t *columns, size_t column_count, float *costs) {
    const view *seen = user;
    const pcs_field *field = seen->how.field;
    const pcs_node *node = &field->nodes[seen->how.part->begin + seen->edges[2 * edge]];
    const pcs_arc *arc = &field->arcs[seen->edge_arcs[edge]];
    const float *sent = (const float *)(field->messages + arc->outbox);
    for (size_t r = 0; r < row_count; r++) {
        const float *row = pcs_arc_row(field, arc, rows[r]);
        double moved = (double)share(field, node, rows[r]) -
                       message_in(field, node, seen->edge_arcs[edge], rows[r]);
        for (size_t c = 0; c < column_count; c++) {
            *costs++ = (float)(moved + row[columns[c]] - sent[columns[c]]);
        }
    }
}

static float narrowed_cost(pcs_narrowing how, uint32_t place, uint32_t choice) {
    const pcs_node *node = &how.field->nodes[place];
    if (!is_kept(how, place)) {
        return choice == 0 ? 0 : INFINITY;
    }
    if (choice >= node->count || (place == how.fixed_place && choice != how.fixed_choice)) {
        return INFINITY;
    }
    float cost = moved_node_cost(how.field, node, choice);
    for (uint32_t a = node->first_arc; how.kept && a < node->end_arc; a++) {
        if (!is_kept(how, how.field->arcs[a].other)) {
            cost += pcs_least_arc_cost(how.field, place, a, choice);
        }
    }
    return cost;
}

pcsem_status pcs_narrow(pcs_narrowing how, pcs_arena *arena, pcs_field *child) {
    const pcs_field *field = how.field;
    uint32_t begin = how.part->begin;
    size_t arcs = pcs_part_arcs(field, how.part);
    view seen = {.how = how};
    pcsem_mrf problem = {
        .node_count = how.part->end - begin, .compute_edge_costs = moved_costs, .user = &seen};
    PCS_NEW(field->context, arena, seen.edges, arcs);
    PCS_NEW(field->context, arena, seen.edge_arcs, arcs / 2);
    for (uint32_t place = begin; place < how.part->end; place++) {
        const pcs_node *node = &field->nodes[place];
        problem.label_count = PCS_MAX(problem.label_count, node->count);
        for (uint32_t a = node->later_arc; a < node->end_arc && is_kept(how, place); a++) {
            if (is_kept(how, field->arcs[a].other)) {
                seen.edges[2 * problem.edge_count] = place - begin;
                seen.edges[2 * problem.edge_count + 1] = field->arcs[a].other - begin;
                seen.edge_arcs[problem.edge_count++] = a;
            }
        }
    }
    float *costs = NULL;
    PCS_NEW(field->context, arena, costs, problem.node_count * problem.label_count);
    problem.node_costs = costs;
    problem.edges = seen.edges;
    for (uint32_t place = begin; place < how.part->end; place++) {
        for (uint32_t k = 0; k < problem.label_count; k++) {
            *costs++ = narrowed_cost(how, place, k);
        }
    }
    return pcs_field_build(child, field->context, arena, &problem, false);
}

void pcs_adopt(pcs_narrowing how, const pcs_field *child) {
    const pcs_field *field = how.field;
    pcs_field_labels(child, how.part->end - how.part->begin,
                     (int32_t *)field->trial + how.part->begin);
    for (uint32_t place = how.part->begin; place < how.part->end; place++) {
        field->trial[place] = is_kept(how, place) ? field->trial[place] : field->choices[place];
    }
}
