/* A field's costs, fetched on all threads. A node fills its own costs and its tables to later
 * nodes, so no two threads write to one place and every sum has a fixed order. */
#include "infer/field.h"

#include "base/threads.h"
#include "infer/layout.h"

#include <string.h>

enum {
    COUNT_CHUNK = 8192,
    FILL_CHUNK = 256,
    EDGE_CHUNK = 8192
};

typedef struct builder {
    pcs_field *field;
    const pcsem_mrf *problem;
    uint32_t *counts;
    pcs_layout layout;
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

static pcsem_status take_values(const builder *build, pcs_arena *arena) {
    pcs_field *field = build->field;
    PCS_NEW(field->context, arena, field->labels, (size_t)field->slot_count * PCS_QUAD);
    PCS_NEW(field->context, arena, field->costs, field->slot_count);
    PCS_NEW(field->context, arena, field->beliefs, field->slot_count);
    size_t spare = (size_t)PCS_QUAD * pcs_quads((uint32_t)build->problem->label_count);
    PCS_NEW(field->context, arena, field->tables, build->layout.table_count + spare);
    memset(field->tables + build->layout.table_count, 0, spare * sizeof(pcs_quad));
    PCS_NEW(field->context, arena, field->messages, build->layout.message_count);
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

static pcsem_status fold_edge(const builder *build, const pcs_node *node, pcs_incidence edge) {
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
static pcsem_status add_edge(const builder *build, const pcs_node *node, pcs_incidence edge) {
    const pcs_field *field = build->field;
    const pcs_arc *arc = &field->arcs[build->layout.edge_arcs[edge.end / 2]];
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
    const uint32_t *starts = build->layout.starts + 2 * (size_t)node->source;
    for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
        const pcs_arc *arc = &field->arcs[a];
        blank_table(field->tables + arc->table, node->count, field->nodes[arc->other].count);
    }
    for (uint32_t n = starts[0]; n < starts[1]; n++) {
        if (build->layout.places[build->layout.incidences[n].other] > place) {
            PCS_TRY(add_edge(build, node, build->layout.incidences[n]));
        }
    }
    for (uint32_t n = starts[1]; n < starts[2]; n++) {
        PCS_TRY(fold_edge(build, node, build->layout.incidences[n]));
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
    PCS_TRY(pcs_lay_out(field, arena, problem, build.counts, &build.layout));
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
