/* Sequential tree-reweighted message passing (Kolmogorov, 2006).
 *
 * Nodes are visited backwards, then forwards. At node i, with c the costs and m the messages:
 *
 *     belief    b_i(k)  = c_i(k) + sum over neighbours j of m_ji(k)
 *     message   m_ij(l) = min over k of [ w_i b_i(k) - m_ji(k) + c_ij(k,l) ]
 *
 * for each j still ahead, where w_i = 1 / max(earlier neighbours, later neighbours). Beliefs and
 * messages are shifted to a least value of zero. The shifts of one sweep add up to a lower bound
 * on the energy, which never falls. The forward sweep also picks labels: each node takes the best
 * given the labels behind it and the messages from ahead.
 *
 * On a tree, which is in breadth-first order, w = 1 makes this dynamic programming: one iteration
 * gives the optimum, and the beliefs are the min-marginals.
 */
#include "infer/trws.h"

#include "base/threads.h"

#include <float.h>
#include <string.h>

enum {
    MOST_QUADS = PCSEM_MRF_MAX_LABELS / PCS_QUAD + 1,
    PART_CHUNK = 32,
    MOST_POLISHES = 8,
    ARCS_BETWEEN_POLLS = 4096
};

/* Stands in for a forbidden label's INFINITY wherever that would be subtracted. */
PCS_INLINE pcs_quad capped(pcs_quad values) {
    return pcs_quad_min(values, pcs_quad_of(FLT_MAX));
}

PCS_INLINE float shift_down(pcs_quad *values, uint32_t quads) {
    pcs_quad least = pcs_quads_least(values, quads);
    for (uint32_t q = 0; q < quads; q++) {
        values[q] -= capped(least);
    }
    return least[0];
}

/* Sets the node's belief, and returns its shift. */
PCS_INLINE float believe(const pcs_field *field, const pcs_node *node, uint32_t quads) {
    pcs_quad *belief = field->beliefs + node->slot;
    const pcs_quad *inbox = field->messages + node->inbox;
    size_t degree = node->end_arc - node->first_arc;
    for (uint32_t q = 0; q < quads; q++) {
        pcs_quad sum = field->costs[node->slot + q];
        for (size_t a = 0; a < degree; a++) {
            sum += inbox[a * quads + q];
        }
        belief[q] = sum;
    }
    return shift_down(belief, quads);
}

PCS_INLINE float send(const pcs_field *field, const pcs_arc *arc, const pcs_quad *offer,
                      uint32_t quads, uint32_t other_quads) {
    size_t step = other_quads;
    const pcs_quad *table = field->tables + arc->table;
    pcs_quad *message = field->messages + arc->outbox;
    for (uint32_t q = 0; q < other_quads; q++) {
        pcs_quad least = pcs_quad_of(INFINITY);
        /* Rows past the table's end meet the offer's padding, and lose. */
        for (size_t n = 0; n < quads; n++) {
            const pcs_quad *rows = table + n * PCS_QUAD * step + q;
            pcs_quad low = pcs_quad_min(rows[0] + offer[n][0], rows[step] + offer[n][1]);
            pcs_quad high =
                pcs_quad_min(rows[2 * step] + offer[n][2], rows[3 * step] + offer[n][3]);
            least = pcs_quad_min(least, pcs_quad_min(low, high));
        }
        message[q] = least;
    }
    return shift_down(message, other_quads);
}

/* Updates the belief and the messages along arcs [begin, end), and returns their shifts. */
PCS_INLINE double visit(const pcs_field *field, const pcs_node *node, uint32_t quads, bool on_tree,
                        uint32_t begin, uint32_t end) {
    pcs_quad offer[MOST_QUADS];
    float weight = on_tree ? 1 : pcs_node_weight(node);
    double shifts = believe(field, node, quads);
    const pcs_quad *belief = field->beliefs + node->slot;
    for (uint32_t a = begin; a < end; a++) {
        const pcs_arc *arc = &field->arcs[a];
        const pcs_quad *reply =
            field->messages + node->inbox + (size_t)(a - node->first_arc) * quads;
        for (uint32_t q = 0; q < quads; q++) {
            offer[q] = weight * belief[q] - capped(reply[q]);
        }
        shifts += arc->other_quads == 1 ? send(field, arc, offer, quads, 1)
                                        : send(field, arc, offer, quads, arc->other_quads);
    }
    return shifts;
}

/* Adds to `sum` the costs of the node's choices against the trial labels over arcs [begin, end). */
PCS_INLINE pcs_quad add_neighbours(const pcs_field *field, pcs_quad sum, uint32_t begin,
                                   uint32_t end, size_t quads, uint32_t q) {
    for (uint32_t a = begin; a < end; a++) {
        const pcs_arc *arc = &field->arcs[a];
        sum += field->tables[arc->back_table + field->trial[arc->other] * quads + q];
    }
    return sum;
}

/* Sets the node's trial label, and returns what it adds to the energy. */
PCS_INLINE float pick(const pcs_field *field, uint32_t place, uint32_t quads) {
    const pcs_node *node = &field->nodes[place];
    const pcs_quad *inbox = field->messages + node->inbox;
    pcs_quad known[MOST_QUADS];
    pcs_quad expected[MOST_QUADS];
    uint32_t q = 0;
    do {
        known[q] = add_neighbours(field, field->costs[node->slot + q], node->first_arc,
                                  node->later_arc, quads, q);
        pcs_quad sum = known[q];
        for (size_t a = node->later_arc; a < node->end_arc; a++) {
            sum += inbox[(a - node->first_arc) * quads + q];
        }
        expected[q] = sum;
    } while (++q < quads);
    field->trial[place] = pcs_cheapest((float *)expected, quads * PCS_QUAD);
    return ((float *)known)[field->trial[place]];
}

/* What a sweep over some nodes adds up. */
typedef struct sums {
    double bound;
    double trial_energy;
} sums;

/* Both sweeps give nodes of one quad their own copy of the inlined code, free of loops. */
PCS_VECTORISED static sums trws_sweep_backward(const pcs_field *field, bool on_tree, uint32_t begin,
                                               uint32_t end) {
    sums total = {0, 0};
    for (const pcs_node *node = field->nodes + end; node > field->nodes + begin;) {
        node--;
        uint32_t quads = pcs_quads(node->count);
        total.bound += quads == 1
                           ? visit(field, node, 1, on_tree, node->first_arc, node->later_arc)
                           : visit(field, node, quads, on_tree, node->first_arc, node->later_arc);
    }
    return total;
}

PCS_VECTORISED static sums trws_sweep_forward(const pcs_field *field, bool on_tree, uint32_t begin,
                                              uint32_t end) {
    sums total = {0, 0};
    for (uint32_t place = begin; place < end; place++) {
        const pcs_node *node = &field->nodes[place];
        uint32_t quads = pcs_quads(node->count);
        if (quads == 1) {
            total.trial_energy += pick(field, place, 1);
            total.bound += visit(field, node, 1, on_tree, node->later_arc, node->end_arc);
        } else {
            total.trial_energy += pick(field, place, quads);
            total.bound += visit(field, node, quads, on_tree, node->later_arc, node->end_arc);
        }
    }
    return total;
}

typedef struct block_sweeps {
    const pcs_field *field;
    const uint32_t *starts;
    sums backward[PCS_MOST_BLOCKS];
    sums forward[PCS_MOST_BLOCKS];
} block_sweeps;

/* The blocks come first in the order, so each turns round without waiting for the others. */
static pcsem_status sweep_block(void *job, pcs_span span) {
    block_sweeps *work = job;
    const uint32_t *range = work->starts + span.chunk;
    work->backward[span.chunk] = trws_sweep_backward(work->field, false, range[0], range[1]);
    work->forward[span.chunk] = trws_sweep_forward(work->field, false, range[0], range[1]);
    return PCSEM_OK;
}

static pcsem_status iterate(const pcs_field *field, pcs_part *part) {
    uint32_t rest = part->block_count ? part->block_starts[part->block_count] : part->begin;
    block_sweeps blocks;
    blocks.field = field;
    blocks.starts = part->block_starts;
    part->belief_bound = trws_sweep_backward(field, part->is_tree, rest, part->end).bound;
    if (part->block_count) {
        PCS_TRY(pcs_parallel(field->context, part->block_count, 1, sweep_block, &blocks));
    }
    sums total = trws_sweep_forward(field, part->is_tree, rest, part->end);
    for (uint32_t b = 0; b < part->block_count; b++) {
        part->belief_bound += blocks.backward[b].bound;
        total.bound += blocks.forward[b].bound;
        total.trial_energy += blocks.forward[b].trial_energy;
    }
    pcs_part_offer(field, part, total.trial_energy);
    part->bound = part->is_tree ? part->energy : total.bound;
    part->iterations++;
    return PCSEM_OK;
}

static bool move_nodes(const pcs_field *field, const pcs_part *part) {
    bool moved = false;
    for (uint32_t place = part->begin; place < part->end; place++) {
        const pcs_node *node = &field->nodes[place];
        uint32_t quads = pcs_quads(node->count);
        pcs_quad totals[MOST_QUADS];
        uint32_t q = 0;
        do {
            totals[q] = add_neighbours(field, field->costs[node->slot + q], node->first_arc,
                                       node->end_arc, quads, q);
        } while (++q < quads);
        const float *costs = (float *)totals;
        if (pcs_quads_least(totals, quads)[0] < costs[field->trial[place]]) {
            field->trial[place] = pcs_cheapest(costs, node->count);
            moved = true;
        }
    }
    return moved;
}

/* Moves single nodes of the trial while that helps, then offers it. */
static void polish(const pcs_field *field, pcs_part *part) {
    for (int round = 0; round < MOST_POLISHES && move_nodes(field, part); round++) {
    }
    pcs_part_offer(field, part, pcs_part_energy(field, part, field->trial));
}

pcsem_status pcs_trws_part(const pcs_field *field, pcs_part *part, pcs_effort effort,
                           double enough) {
    size_t arcs = pcs_part_arcs(field, part);
    size_t unpolled = 0;
    for (size_t done = 1;; done++) {
        double before = done > 1 ? part->bound : -INFINITY;
        PCS_TRY(iterate(field, part));
        if (pcs_part_solved(part) || part->bound >= enough) {
            return PCSEM_OK;
        }
        double slack = effort.tolerance * part->bound;
        double gain = part->bound - before;
        double gap = PCS_MIN(part->energy, enough) - part->bound;
        if (done >= effort.max_iterations || PCS_MIN(gap, gain) <= slack ||
            (effort.patience > 0 && gain * effort.patience < gap)) {
            break;
        }
        part->timed_out = pcs_seconds_left(effort.deadline) <= 0;
        if (part->timed_out) {
            break;
        }
        unpolled += arcs;
        if (unpolled >= ARCS_BETWEEN_POLLS) {
            unpolled = 0;
            PCS_TRY(pcs_poll_cancel(field->context));
        }
    }
    memcpy(field->trial + part->begin, field->choices + part->begin,
           (part->end - part->begin) * sizeof *field->trial);
    polish(field, part);
    return PCSEM_OK;
}

typedef struct trws_job {
    const pcs_field *field;
    pcs_effort effort;
} trws_job;

static pcsem_status solve_small_parts(void *job, pcs_span span) {
    const trws_job *work = job;
    for (size_t p = span.begin; p < span.end; p++) {
        if (work->field->parts[p].block_count == 0) {
            PCS_TRY(pcs_trws_part(work->field, &work->field->parts[p], work->effort, INFINITY));
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_trws(pcs_field *field, pcs_arena *arena, pcs_effort effort) {
    (void)arena;
    for (pcs_part *part = field->parts; part < field->parts + field->part_count; part++) {
        if (part->block_count > 0) {
            PCS_TRY(pcs_trws_part(field, part, effort, INFINITY));
        }
    }
    trws_job job = {field, effort};
    return pcs_parallel(field->context, field->part_count, PART_CHUNK, solve_small_parts, &job);
}
