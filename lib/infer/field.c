/* Building a field: count choices, list each free node's edges, lay the nodes out breadth-first,
 * then fetch the costs on all threads. A node fills its own costs and its tables to later nodes,
 * so no two threads write to one place and every sum has a fixed order. */
#include "infer/field.h"

#include "base/threads.h"

#include <string.h>

enum {
    COUNT_CHUNK = 8192,
    FILL_CHUNK = 256,
    EDGE_CHUNK = 8192
};

/* An edge as one of its nodes sees it. */
typedef struct incidence {
    uint32_t end; /* Twice the edge's index, plus one if this node is its second. */
    uint32_t other;
} incidence;

typedef struct builder {
    pcs_field *field;
    const pcsem_mrf *problem;
    uint32_t *counts;
    /* Node i's edges to free nodes begin at starts[2i], and those to fixed ones at starts[2i+1]. */
    uint32_t *starts;
    incidence *incidences;
    uint32_t *places;    /* Of each free node in the field. */
    uint32_t *last_arc;  /* By place: the newest arc that leads there. */
    uint32_t *edge_arcs; /* For an edge between free nodes: its arc from the earlier one. */
    size_t message_count;
    size_t table_count;
    size_t slot_count;
    double *chunk_sums;
} builder;

static pcsem_status count_choices(void *job, pcs_span span) {
    const builder *build = job;
    uint32_t width = (uint32_t)build->problem->label_count;
    double sum = 0;
    for (size_t i = span.begin; i < span.end; i++) {
        const float *costs = build->problem->node_costs + i * width;
        uint32_t count = 0;
        uint32_t label_sum = 0;
        for (uint32_t k = 0; k < width; k++) {
            uint32_t permitted = costs[k] < INFINITY;
            count += permitted;
            label_sum += k & -permitted;
        }
        uint32_t label = count == 1 ? label_sum : 0;
        build->counts[i] = count;
        build->field->fixed_labels[i] = count == 1 ? (int32_t)label : -1;
        sum += count <= 1 ? costs[label] : 0;
    }
    build->chunk_sums[span.chunk] = sum;
    return PCSEM_OK;
}

static pcsem_status sum_fixed_edges(void *job, pcs_span span) {
    const builder *build = job;
    const int32_t *fixed = build->field->fixed_labels;
    double sum = 0;
    for (size_t e = span.begin; e < span.end; e++) {
        int32_t first = fixed[build->problem->edges[2 * e]];
        int32_t second = fixed[build->problem->edges[2 * e + 1]];
        if ((first | second) >= 0) {
            uint32_t labels[2] = {(uint32_t)first, (uint32_t)second};
            float cost = 0;
            pcsem_mrf_edge_costs(build->problem, e, labels, 1, labels + 1, 1, &cost);
            if (!pcs_is_cost(cost)) {
                return pcs_refuse_edge(build->field->context, e);
            }
            sum += cost;
        }
    }
    build->chunk_sums[span.chunk] = sum;
    return PCSEM_OK;
}

/* Runs a task that leaves a sum for each chunk, and adds those to the constant. */
static pcsem_status add_to_constant(builder *build, pcs_arena *arena, size_t count,
                                    size_t chunk_size, pcs_task task) {
    pcs_field *field = build->field;
    size_t chunks = pcs_chunks(count, chunk_size);
    PCS_NEW(field->context, arena, build->chunk_sums, chunks);
    PCS_TRY(pcs_parallel(field->context, count, chunk_size, task, build));
    for (size_t c = 0; c < chunks; c++) {
        field->constant += build->chunk_sums[c];
    }
    return PCSEM_OK;
}

/* Whether an end is free is a coin toss, so these loops do without branches. */
static pcsem_status list_incidences(builder *build, pcs_arena *arena) {
    pcsem_context *context = build->field->context;
    const uint32_t *edges = build->problem->edges;
    const uint32_t *counts = build->counts;
    uint32_t *free_ends = NULL;
    uint32_t *starts = NULL;
    size_t lists = 2 * build->problem->node_count;
    PCS_NEW(context, arena, free_ends, 2 * build->problem->edge_count + 1);
    PCS_NEW_ZEROED(context, arena, starts, lists + 2);
    uint32_t total = 0;
    for (uint32_t end = 0; end < 2 * build->problem->edge_count; end++) {
        free_ends[total] = end;
        total += counts[edges[end]] > 1;
    }
    for (uint32_t n = 0; n < total; n++) {
        uint32_t end = free_ends[n];
        starts[2 * edges[end] + (counts[edges[end ^ 1]] == 1) + 2]++;
    }
    for (size_t list = 2; list < lists + 2; list++) {
        starts[list] += starts[list - 1];
    }
    PCS_NEW(context, arena, build->incidences, total);
    for (uint32_t n = 0; n < total; n++) {
        uint32_t end = free_ends[n];
        uint32_t other = edges[end ^ 1];
        build->incidences[starts[2 * edges[end] + (counts[other] == 1) + 1]++] =
            (incidence){end, other};
    }
    build->starts = starts;
    build->edge_arcs = free_ends;
    return PCSEM_OK;
}

static void enqueue(builder *build, uint32_t source) {
    pcs_field *field = build->field;
    uint32_t place = field->node_count++;
    build->places[source] = place;
    build->last_arc[place] = PCS_NONE;
    field->nodes[place] = (pcs_node){
        .source = source, .count = build->counts[source], .slot = (uint32_t)build->slot_count};
    build->slot_count += pcs_quads(build->counts[source]);
}

static bool has_arc(const builder *build, const pcs_node *node, uint32_t other) {
    return build->last_arc[other] != PCS_NONE && build->last_arc[other] >= node->first_arc;
}

static void add_earlier_arc(builder *build, const pcs_node *node, uint32_t other, uint32_t edge) {
    pcs_field *field = build->field;
    const pcs_node *earlier = &field->nodes[other];
    uint32_t quads = pcs_quads(earlier->count);
    uint32_t twin_index = build->edge_arcs[edge];
    pcs_arc *twin = &field->arcs[twin_index];
    twin->outbox = (uint32_t)build->message_count;
    build->message_count += pcs_quads(node->count);
    build->last_arc[other] = field->arc_count;
    field->arcs[field->arc_count++] =
        (pcs_arc){other, quads, twin->back_table, twin->table,
                  earlier->inbox + (twin_index - earlier->first_arc) * quads};
}

static void add_later_arc(builder *build, const pcs_node *node, uint32_t other) {
    pcs_field *field = build->field;
    uint32_t other_count = field->nodes[other].count;
    size_t table = build->table_count;
    size_t back_table = table + (size_t)node->count * pcs_quads(other_count);
    build->table_count = back_table + (size_t)other_count * pcs_quads(node->count);
    build->message_count += pcs_quads(node->count);
    build->last_arc[other] = field->arc_count;
    field->arcs[field->arc_count++] =
        (pcs_arc){other, pcs_quads(other_count), (uint32_t)table, (uint32_t)back_table, 0};
}

static void add_arcs(builder *build, uint32_t place) {
    pcs_field *field = build->field;
    pcs_node *node = &field->nodes[place];
    const incidence *first = build->incidences + build->starts[2 * (size_t)node->source];
    const incidence *end = build->incidences + build->starts[2 * (size_t)node->source + 1];
    node->inbox = (uint32_t)build->message_count;
    node->first_arc = field->arc_count;
    for (const incidence *edge = first; edge < end; edge++) {
        uint32_t other = build->places[edge->other];
        if (other < place && !has_arc(build, node, other)) {
            add_earlier_arc(build, node, other, edge->end / 2);
        }
    }
    node->later_arc = field->arc_count;
    for (const incidence *edge = first; edge < end; edge++) {
        if (build->places[edge->other] == PCS_NONE) {
            enqueue(build, edge->other);
        }
        uint32_t other = build->places[edge->other];
        if (other > place) {
            if (!has_arc(build, node, other)) {
                add_later_arc(build, node, other);
            }
            build->edge_arcs[edge->end / 2] = build->last_arc[other];
        }
    }
    node->end_arc = field->arc_count;
}

static void add_part(builder *build, uint32_t seed) {
    pcs_field *field = build->field;
    uint32_t begin = field->node_count;
    uint32_t first_arc = field->arc_count;
    enqueue(build, seed);
    for (uint32_t place = begin; place < field->node_count; place++) {
        add_arcs(build, place);
    }
    field->parts[field->part_count++] =
        (pcs_part){.begin = begin,
                   .end = field->node_count,
                   .is_tree = (field->arc_count - first_arc) / 2 < field->node_count - begin,
                   .energy = INFINITY};
}

static pcsem_status lay_out(builder *build, pcs_arena *arena) {
    pcs_field *field = build->field;
    size_t node_count = build->problem->node_count;
    size_t free_nodes = 0;
    size_t most_arcs = 0;
    for (size_t i = 0; i < node_count; i++) {
        free_nodes += build->counts[i] > 1;
        most_arcs += build->starts[2 * i + 1] - build->starts[2 * i];
    }
    PCS_NEW(field->context, arena, field->nodes, free_nodes);
    PCS_NEW(field->context, arena, field->parts, free_nodes);
    PCS_NEW(field->context, arena, field->arcs, most_arcs);
    PCS_NEW(field->context, arena, build->last_arc, free_nodes);
    PCS_NEW(field->context, arena, build->places, node_count);
    memset(build->places, -1, node_count * sizeof *build->places);
    for (uint32_t i = 0; i < node_count; i++) {
        if ((build->counts[i] > 1) & (build->places[i] == PCS_NONE)) {
            add_part(build, i);
        }
    }
    if (build->table_count > UINT32_MAX || build->slot_count > UINT32_MAX) {
        return PCS_FAIL(field->context, PCSEM_ERROR_LIMIT,
                        "the problem's tables exceed 64 GB: permit fewer labels");
    }
    field->slot_count = (uint32_t)build->slot_count;
    return PCSEM_OK;
}

static pcsem_status take_values(const builder *build, pcs_arena *arena) {
    pcs_field *field = build->field;
    PCS_NEW(field->context, arena, field->labels, build->slot_count * PCS_QUAD);
    PCS_NEW(field->context, arena, field->costs, build->slot_count);
    PCS_NEW(field->context, arena, field->beliefs, build->slot_count);
    PCS_NEW(field->context, arena, field->tables, build->table_count);
    PCS_NEW(field->context, arena, field->messages, build->message_count);
    PCS_NEW_ZEROED(field->context, arena, field->choices, field->node_count);
    PCS_NEW(field->context, arena, field->trial, field->node_count);
    return PCSEM_OK;
}

/* Zero in the first `count` lanes of a row and INFINITY after them: quad `q` of that row. */
PCS_INLINE pcs_quad blank_quad(uint32_t q, uint32_t count) {
    pcs_quad_mask padding = (pcs_quad_mask){0, 1, 2, 3} >= (int32_t)(count - q * PCS_QUAD);
    return (pcs_quad)((pcs_quad_mask)pcs_quad_of(INFINITY) & padding);
}

static pcsem_status gather_choices(void *job, pcs_span span) {
    const builder *build = job;
    const pcs_field *field = build->field;
    for (size_t place = span.begin; place < span.end; place++) {
        const pcs_node *node = &field->nodes[place];
        const float *given =
            build->problem->node_costs + node->source * build->problem->label_count;
        uint32_t *labels = field->labels + pcs_first_choice(node);
        float *costs = pcs_node_costs(field, node);
        uint32_t quads = pcs_quads(node->count);
        field->costs[node->slot + quads - 1] = pcs_quad_of(INFINITY);
        for (uint32_t k = 0, count = 0; count < node->count; k++) {
            labels[count] = k;
            costs[count] = given[k];
            count += given[k] < INFINITY;
        }
        memset(field->messages + node->inbox, 0,
               (size_t)(node->end_arc - node->first_arc) * quads * sizeof(pcs_quad));
    }
    return PCSEM_OK;
}

/* Fetches an edge's costs between two lists of labels, the first being this end's. */
PCS_INLINE void fetch(const builder *build, uint32_t end, const uint32_t *own, size_t own_count,
                      const uint32_t *other, size_t other_count, float *costs) {
    bool second = end % 2;
    pcsem_mrf_edge_costs(build->problem, end / 2, second ? other : own,
                         second ? other_count : own_count, second ? own : other,
                         second ? own_count : other_count, costs);
}

static pcsem_status fold_edge(const builder *build, const pcs_node *node, incidence edge) {
    const pcs_field *field = build->field;
    float fetched[PCSEM_MRF_MAX_LABELS + 1];
    float *costs = pcs_node_costs(field, node);
    uint32_t fixed = (uint32_t)field->fixed_labels[edge.other];
    fetch(build, edge.end, field->labels + pcs_first_choice(node), node->count, &fixed, 1, fetched);
    bool valid = true;
    for (uint32_t k = 0; k < node->count; k++) {
        valid &= pcs_is_cost(fetched[k]);
        costs[k] += fetched[k];
    }
    return valid ? PCSEM_OK : pcs_refuse_edge(field->context, edge.end / 2);
}

/* The back table is not yet in use, and is large enough to receive the costs. */
static pcsem_status add_edge(const builder *build, const pcs_node *node, incidence edge) {
    const pcs_field *field = build->field;
    const pcs_arc *arc = &field->arcs[build->edge_arcs[edge.end / 2]];
    const pcs_node *other = &field->nodes[arc->other];
    float *fetched = (float *)(field->tables + arc->back_table);
    fetch(build, edge.end, field->labels + pcs_first_choice(node), node->count,
          field->labels + pcs_first_choice(other), other->count, fetched);
    size_t row_step = edge.end % 2 ? 1 : other->count;
    size_t column_step = edge.end % 2 ? node->count : 1;
    bool valid = true;
    for (uint32_t k = 0; k < node->count; k++) {
        float *row = pcs_arc_row(field, arc, k);
        for (uint32_t l = 0; l < other->count; l++) {
            float cost = fetched[k * row_step + l * column_step];
            valid &= pcs_is_cost(cost);
            row[l] += cost;
        }
    }
    return valid ? PCSEM_OK : pcs_refuse_edge(field->context, edge.end / 2);
}

static void blank_table(pcs_quad *table, uint32_t rows, uint32_t columns) {
    uint32_t quads = pcs_quads(columns);
    for (uint32_t q = 0; q < quads; q++) {
        pcs_quad blank = blank_quad(q, columns);
        for (size_t row = 0; row < rows; row++) {
            table[row * quads + q] = blank;
        }
    }
}

/* Returns what was taken off. */
static float shift_to_zero(pcs_quad *values, size_t count) {
    pcs_quad least = pcs_quads_least(values, count);
    for (size_t q = 0; q < count && least[0] < INFINITY; q++) {
        values[q] -= least;
    }
    return least[0];
}

static void transpose_table(const pcs_field *field, const pcs_node *node, const pcs_arc *arc) {
    uint32_t quads = pcs_quads(node->count);
    uint32_t rows = field->nodes[arc->other].count;
    pcs_quad *back = field->tables + arc->back_table;
    for (size_t l = 0; l < rows; l++, back += quads) {
        back[quads - 1] = pcs_quad_of(INFINITY);
        for (uint32_t k = 0; k < node->count; k++) {
            ((float *)back)[k] = pcs_arc_row(field, arc, k)[l];
        }
    }
}

static pcsem_status fill_node(const builder *build, uint32_t place, double *shifted) {
    const pcs_field *field = build->field;
    const pcs_node *node = &field->nodes[place];
    const uint32_t *starts = build->starts + 2 * (size_t)node->source;
    for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
        const pcs_arc *arc = &field->arcs[a];
        blank_table(field->tables + arc->table, node->count, field->nodes[arc->other].count);
    }
    for (uint32_t n = starts[0]; n < starts[1]; n++) {
        if (build->places[build->incidences[n].other] > place) {
            PCS_TRY(add_edge(build, node, build->incidences[n]));
        }
    }
    for (uint32_t n = starts[1]; n < starts[2]; n++) {
        PCS_TRY(fold_edge(build, node, build->incidences[n]));
    }
    for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
        const pcs_arc *arc = &field->arcs[a];
        *shifted += shift_to_zero(field->tables + arc->table, arc->back_table - arc->table);
        transpose_table(field, node, arc);
    }
    *shifted += shift_to_zero(field->costs + node->slot, pcs_quads(node->count));
    return PCSEM_OK;
}

static pcsem_status fill_nodes(void *job, pcs_span span) {
    const builder *build = job;
    double shifted = 0;
    for (size_t place = span.begin; place < span.end; place++) {
        PCS_TRY(fill_node(build, (uint32_t)place, &shifted));
    }
    build->chunk_sums[span.chunk] = shifted;
    return PCSEM_OK;
}

pcsem_status pcs_field_build(pcs_field *field, pcsem_context *context, pcs_arena *arena,
                             const pcsem_mrf *problem, bool skip_fixed_edges) {
    *field = (pcs_field){.context = context};
    builder build = {.field = field, .problem = problem};
    PCS_NEW(context, arena, build.counts, problem->node_count);
    PCS_NEW(context, arena, field->fixed_labels, problem->node_count);
    PCS_TRY(add_to_constant(&build, arena, problem->node_count, COUNT_CHUNK, count_choices));
    if (field->constant == INFINITY) {
        return PCSEM_OK;
    }
    if (!skip_fixed_edges) {
        PCS_TRY(add_to_constant(&build, arena, problem->edge_count, EDGE_CHUNK, sum_fixed_edges));
    }
    PCS_TRY(list_incidences(&build, arena));
    PCS_TRY(lay_out(&build, arena));
    PCS_TRY(take_values(&build, arena));
    PCS_TRY(pcs_parallel(context, field->node_count, FILL_CHUNK, gather_choices, &build));
    return add_to_constant(&build, arena, field->node_count, FILL_CHUNK, fill_nodes);
}

void pcs_field_labels(const pcs_field *field, size_t problem_nodes, int32_t *labels) {
    memcpy(labels, field->fixed_labels, problem_nodes * sizeof *labels);
    for (uint32_t place = 0; place < field->node_count; place++) {
        const pcs_node *node = &field->nodes[place];
        labels[node->source] =
            (int32_t)field->labels[pcs_first_choice(node) + field->choices[place]];
    }
}

double pcs_part_energy(const pcs_field *field, const pcs_part *part, const uint32_t *choices) {
    double energy = 0;
    for (uint32_t place = part->begin; place < part->end; place++) {
        const pcs_node *node = &field->nodes[place];
        energy += pcs_node_costs(field, node)[choices[place]];
        for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
            const pcs_arc *arc = &field->arcs[a];
            energy += pcs_arc_row(field, arc, choices[place])[choices[arc->other]];
        }
    }
    return energy;
}

void pcs_part_offer(const pcs_field *field, pcs_part *part, double energy) {
    if (energy < part->energy || part->energy == INFINITY) {
        part->energy = energy;
        memcpy(field->choices + part->begin, field->trial + part->begin,
               (part->end - part->begin) * sizeof *field->choices);
    }
}
