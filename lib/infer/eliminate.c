/* Variable elimination, for parts that are narrow but too frustrated for bounds to help.
 *
 * Removing node v replaces the terms that hold it by one table over its neighbours U:
 *
 *     g(x_U) = min over x_v of the sum of those terms,
 *
 * which joins U into a clique. The labels are then read off in reverse. The cost is exponential in
 * the largest U, so the order is planned first: by least fill-in, or failing that, breadth-first.
 */
#include "infer/eliminate.h"

#include <string.h>

enum {
    MOST_NODES = 1024,
    WIDEST = 32, /* No budget admits more neighbours than this. */
    WORD = 64
};

typedef struct term {
    struct term *next; /* Of the terms that are removed with one node. */
    const float *values;
    uint32_t count;
    uint32_t nodes[WIDEST];
    uint32_t steps[WIDEST];
    /* While a table is filled: the place in `values`, and its move when a digit goes up. */
    ptrdiff_t offset;
    ptrdiff_t moves[WIDEST];
    uint32_t own_step;
} term;

typedef struct plan {
    const pcs_field *field;
    const pcs_node *nodes; /* The part's; all indices here count from its first. */
    uint32_t begin;
    uint32_t count;
    size_t words;
    uint64_t *neighbours; /* A removed node keeps those it had then. */
    uint32_t *fill;
    uint32_t *order;
    uint32_t *ranks;
    term **buckets;
} plan;

static uint64_t *neighbours_of(const plan *work, uint32_t node) {
    return work->neighbours + node * work->words;
}

/* Lists at most WIDEST neighbours, and returns how many it listed. */
static uint32_t list_neighbours(const plan *work, uint32_t node, uint32_t *list) {
    uint32_t count = 0;
    for (uint32_t w = 0; w < work->words; w++) {
        for (uint64_t rest = neighbours_of(work, node)[w]; rest && count < WIDEST;
             rest &= rest - 1) {
            list[count++] = w * WORD + (uint32_t)__builtin_ctzll(rest);
        }
    }
    return count;
}

PCS_VECTORISED static uint32_t eliminate_fill_in(const plan *work, uint32_t node) {
    uint32_t list[WIDEST];
    uint32_t count = list_neighbours(work, node, list);
    uint32_t missing = 0;
    for (uint32_t n = 0; n < count; n++) {
        for (size_t w = 0; w < work->words; w++) {
            uint64_t apart = neighbours_of(work, node)[w] & ~neighbours_of(work, list[n])[w];
            missing += (uint32_t)__builtin_popcountll(apart);
        }
    }
    return missing;
}

static void start_plan(const plan *work, bool by_fill) {
    memset(work->neighbours, 0, work->count * work->words * sizeof *work->neighbours);
    for (uint32_t v = 0; v < work->count; v++) {
        for (uint32_t a = work->nodes[v].first_arc; a < work->nodes[v].end_arc; a++) {
            uint32_t other = work->field->arcs[a].other - work->begin;
            neighbours_of(work, v)[other / WORD] |= (uint64_t)1 << other % WORD;
        }
    }
    for (uint32_t v = 0; v < work->count; v++) {
        work->fill[v] = by_fill ? eliminate_fill_in(work, v) : 0;
    }
}

static bool plan_order(const plan *work, bool by_fill, double budget) {
    start_plan(work, by_fill);
    for (uint32_t rank = 0; rank < work->count; rank++) {
        uint32_t v = 0;
        for (uint32_t u = 1; u < work->count; u++) {
            v = work->fill[u] < work->fill[v] ? u : v;
        }
        work->order[rank] = v;
        work->ranks[v] = rank;
        work->fill[v] = UINT32_MAX;
        uint32_t list[WIDEST];
        uint32_t count = list_neighbours(work, v, list);
        double entries = work->nodes[v].count;
        for (uint32_t n = 0; n < count; n++) {
            uint64_t *joined = neighbours_of(work, list[n]);
            for (size_t w = 0; w < work->words; w++) {
                joined[w] |= neighbours_of(work, v)[w];
            }
            joined[v / WORD] &= ~((uint64_t)1 << v % WORD);
            joined[list[n] / WORD] &= ~((uint64_t)1 << list[n] % WORD);
            entries *= work->nodes[list[n]].count;
        }
        budget -= entries;
        if (budget < 0) {
            return false;
        }
        for (uint32_t n = 0; by_fill && n < count; n++) {
            work->fill[list[n]] = eliminate_fill_in(work, list[n]);
        }
    }
    return true;
}

/* A term waits with the first of its nodes to be removed. */
static pcsem_status file_term(const plan *work, pcs_arena *arena, const term *made) {
    uint32_t first = made->nodes[0];
    for (uint32_t n = 1; n < made->count; n++) {
        first = work->ranks[made->nodes[n]] < work->ranks[first] ? made->nodes[n] : first;
    }
    term *copy = NULL;
    PCS_NEW_COPY(work->field->context, arena, copy, made, 1);
    copy->next = work->buckets[first];
    work->buckets[first] = copy;
    return PCSEM_OK;
}

static pcsem_status file_costs(const plan *work, pcs_arena *arena) {
    for (uint32_t v = 0; v < work->count; v++) {
        const pcs_node *node = &work->nodes[v];
        term own = {
            .values = pcs_node_costs(work->field, node), .count = 1, .nodes = {v}, .steps = {1}};
        PCS_TRY(file_term(work, arena, &own));
        for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
            const pcs_arc *arc = &work->field->arcs[a];
            term pair = {.values = pcs_arc_row(work->field, arc, 0),
                         .count = 2,
                         .nodes = {v, arc->other - work->begin},
                         .steps = {arc->other_quads * PCS_QUAD, 1}};
            PCS_TRY(file_term(work, arena, &pair));
        }
    }
    return PCSEM_OK;
}

static uint32_t step_of(const term *part, uint32_t node) {
    for (uint32_t n = 0; n < part->count; n++) {
        if (part->nodes[n] == node) {
            return part->steps[n];
        }
    }
    return 0;
}

static float sum_terms(const term *terms, uint32_t choice) {
    float sum = 0;
    for (const term *part = terms; part; part = part->next) {
        sum += part->values[part->offset + (ptrdiff_t)choice * part->own_step];
    }
    return sum;
}

/* Counts through the neighbours' choices like an odometer. */
static void fill_table(const plan *work, uint32_t v, const term *made, float *values, size_t size) {
    uint32_t digits[WIDEST] = {0};
    for (size_t entry = 0; entry < size; entry++) {
        float least = INFINITY;
        for (uint32_t k = 0; k < work->nodes[v].count; k++) {
            float sum = sum_terms(work->buckets[v], k);
            least = PCS_MIN(least, sum);
        }
        values[entry] = least;
        uint32_t n = 0;
        while (n + 1 < made->count && ++digits[n] == work->nodes[made->nodes[n]].count) {
            digits[n++] = 0;
        }
        for (term *part = work->buckets[v]; part; part = part->next) {
            part->offset += part->moves[n];
        }
    }
}

static pcsem_status remove_node(const plan *work, pcs_arena *arena, uint32_t v) {
    term made = {0};
    size_t size = 1;
    made.count = list_neighbours(work, v, made.nodes);
    for (uint32_t n = 0; n < made.count; n++) {
        made.steps[n] = (uint32_t)size;
        size *= work->nodes[made.nodes[n]].count;
    }
    for (term *part = work->buckets[v]; part; part = part->next) {
        ptrdiff_t wound = 0;
        part->own_step = step_of(part, v);
        for (uint32_t n = 0; n < made.count; n++) {
            ptrdiff_t step = step_of(part, made.nodes[n]);
            part->moves[n] = step - wound;
            wound += step * (work->nodes[made.nodes[n]].count - 1);
        }
    }
    if (made.count == 0) {
        return PCSEM_OK;
    }
    float *values = NULL;
    PCS_NEW(work->field->context, arena, values, size);
    fill_table(work, v, &made, values, size);
    made.values = values;
    return file_term(work, arena, &made);
}

static void read_labels(const plan *work, uint32_t *choices) {
    for (uint32_t rank = work->count; rank-- > 0;) {
        uint32_t v = work->order[rank];
        choices[v] = 0;
        for (term *part = work->buckets[v]; part; part = part->next) {
            part->offset = 0;
            for (uint32_t n = 0; n < part->count; n++) {
                part->offset += (ptrdiff_t)choices[part->nodes[n]] * part->steps[n];
            }
        }
        for (uint32_t k = 1; k < work->nodes[v].count; k++) {
            if (sum_terms(work->buckets[v], k) < sum_terms(work->buckets[v], choices[v])) {
                choices[v] = k;
            }
        }
    }
}

pcsem_status pcs_eliminate(const pcs_field *field, pcs_part *part, pcs_arena *arena, double budget,
                           bool *done) {
    uint32_t count = part->end - part->begin;
    plan work = {.field = field,
                 .nodes = field->nodes + part->begin,
                 .begin = part->begin,
                 .count = count,
                 .words = (count + WORD - 1) / WORD};
    *done = false;
    if (count > MOST_NODES) {
        return PCSEM_OK;
    }
    PCS_NEW(field->context, arena, work.neighbours, count * work.words);
    PCS_NEW(field->context, arena, work.fill, count);
    PCS_NEW(field->context, arena, work.order, count);
    PCS_NEW(field->context, arena, work.ranks, count);
    if (!plan_order(&work, true, budget) && !plan_order(&work, false, budget)) {
        return PCSEM_OK;
    }
    PCS_ALLOCATED(field->context,
                  work.buckets = pcs_arena_take_zeroed(arena, count, sizeof(term *)));
    PCS_TRY(file_costs(&work, arena));
    for (uint32_t rank = 0; rank < count; rank++) {
        PCS_TRY(remove_node(&work, arena, work.order[rank]));
    }
    read_labels(&work, field->trial + part->begin);
    pcs_part_offer(field, part, pcs_part_energy(field, part, field->trial));
    *done = true;
    return PCSEM_OK;
}
