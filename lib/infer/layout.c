/* Breadth-first order makes the long monotonic chains that message passing wants, and puts a tree's
 * parents first. A large part is also cut into blocks that do not touch, for threads to sweep. */
#include "infer/layout.h"

#include <string.h>

enum {
    SMALLEST_BLOCK = 768
};

typedef struct builder {
    pcs_field *field;
    const pcsem_mrf *problem;
    const uint32_t *counts;
    pcs_layout layout;
    uint32_t *last_arc; /* By place: the newest arc that leads there. */
    size_t slot_count;
} builder;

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
    PCS_NEW(context, arena, build->layout.incidences, total);
    for (uint32_t n = 0; n < total; n++) {
        uint32_t end = free_ends[n];
        uint32_t other = edges[end ^ 1];
        build->layout.incidences[starts[2 * edges[end] + (counts[other] == 1) + 1]++] =
            (pcs_incidence){end, other};
    }
    build->layout.starts = starts;
    build->layout.edge_arcs = free_ends;
    return PCSEM_OK;
}

static const pcs_incidence *first_edge(const builder *build, const pcs_node *node) {
    return build->layout.incidences + build->layout.starts[2 * (size_t)node->source];
}

/* Of those to free nodes. */
static const pcs_incidence *end_edge(const builder *build, const pcs_node *node) {
    return build->layout.incidences + build->layout.starts[2 * (size_t)node->source + 1];
}

static bool has_arc(const builder *build, const pcs_node *node, uint32_t other) {
    return build->last_arc[other] != PCS_NONE && build->last_arc[other] >= node->first_arc;
}

static void add_earlier_arc(builder *build, const pcs_node *node, uint32_t other, uint32_t edge) {
    pcs_field *field = build->field;
    const pcs_node *earlier = &field->nodes[other];
    uint32_t quads = pcs_quads(earlier->count);
    uint32_t twin_index = build->layout.edge_arcs[edge];
    pcs_arc *twin = &field->arcs[twin_index];
    twin->outbox = (uint32_t)build->layout.message_count;
    build->layout.message_count += pcs_quads(node->count);
    build->last_arc[other] = field->arc_count;
    field->arcs[field->arc_count++] =
        (pcs_arc){other, quads, twin->back_table, twin->table,
                  earlier->inbox + (twin_index - earlier->first_arc) * quads};
}

static void add_later_arc(builder *build, const pcs_node *node, uint32_t other) {
    pcs_field *field = build->field;
    uint32_t other_count = field->nodes[other].count;
    size_t table = build->layout.table_count;
    size_t back_table = table + (size_t)node->count * pcs_quads(other_count);
    build->layout.table_count = back_table + (size_t)other_count * pcs_quads(node->count);
    build->layout.message_count += pcs_quads(node->count);
    build->last_arc[other] = field->arc_count;
    field->arcs[field->arc_count++] =
        (pcs_arc){other, pcs_quads(other_count), (uint32_t)table, (uint32_t)back_table, 0};
}

static void add_arcs(builder *build, uint32_t place) {
    pcs_field *field = build->field;
    pcs_node *node = &field->nodes[place];
    const pcs_incidence *first = first_edge(build, node);
    const pcs_incidence *end = end_edge(build, node);
    node->inbox = (uint32_t)build->layout.message_count;
    node->first_arc = field->arc_count;
    for (const pcs_incidence *edge = first; edge < end; edge++) {
        uint32_t other = build->layout.places[edge->other];
        if (other < place && !has_arc(build, node, other)) {
            add_earlier_arc(build, node, other, edge->end / 2);
        }
    }
    node->later_arc = field->arc_count;
    for (const pcs_incidence *edge = first; edge < end; edge++) {
        uint32_t other = build->layout.places[edge->other];
        if (other > place) {
            if (!has_arc(build, node, other)) {
                add_later_arc(build, node, other);
            }
            build->layout.edge_arcs[edge->end / 2] = build->last_arc[other];
        }
    }
    node->end_arc = field->arc_count;
}

/* Appends the seed's part in breadth-first order. It is a tree if no node has two earlier ones. */
static pcs_part find_part(const builder *build, uint32_t seed) {
    pcs_field *field = build->field;
    pcs_part part = {.begin = field->node_count, .is_tree = true, .energy = INFINITY};
    uint32_t end = part.begin;
    build->layout.places[seed] = end;
    field->nodes[end++].source = seed;
    for (uint32_t place = part.begin; place < end; place++) {
        uint32_t earliest = place;
        uint32_t latest = 0;
        const pcs_incidence *last = end_edge(build, &field->nodes[place]);
        for (const pcs_incidence *edge = first_edge(build, &field->nodes[place]); edge < last;
             edge++) {
            uint32_t other = PCS_MIN(build->layout.places[edge->other], end);
            build->layout.places[edge->other] = other;
            field->nodes[end].source = edge->other;
            end += other == end;
            earliest = PCS_MIN(earliest, other);
            latest = PCS_MAX(latest, other < place ? other : 0);
        }
        part.is_tree &= latest <= earliest;
    }
    field->node_count = part.end = end;
    return part;
}

/* Cuts the order into blocks, and moves to the end each node that touches an earlier block. */
static pcsem_status cut_blocks(const builder *build, pcs_arena *arena, pcs_part *part) {
    pcs_node *nodes = build->field->nodes;
    uint32_t *between = build->last_arc + part->begin; /* Not yet in use. */
    uint32_t between_count = 0;
    uint32_t size = part->end - part->begin;
    uint32_t next = part->begin;
    part->block_count = PCS_MIN(size / (2 * SMALLEST_BLOCK) * 2, PCS_MOST_BLOCKS);
    PCS_NEW(build->field->context, arena, part->block_starts, part->block_count + 1);
    for (uint32_t block = 0, place = part->begin; block < part->block_count; block++) {
        part->block_starts[block] = next;
        for (; place < part->begin + (uint64_t)size * (block + 1) / part->block_count; place++) {
            uint32_t source = nodes[place].source;
            bool touches = false;
            const pcs_incidence *last = end_edge(build, &nodes[place]);
            for (const pcs_incidence *edge = first_edge(build, &nodes[place]); edge < last;
                 edge++) {
                touches |= build->layout.places[edge->other] < part->block_starts[block];
            }
            if (touches) {
                between[between_count++] = source;
            } else {
                build->layout.places[source] = next;
                nodes[next++].source = source;
            }
        }
        for (uint32_t n = 0; n < between_count; n++) {
            build->layout.places[between[n]] = part->end - between_count + n;
        }
    }
    part->block_starts[part->block_count] = next;
    for (uint32_t n = 0; n < between_count; n++) {
        nodes[next++].source = between[n];
    }
    return PCSEM_OK;
}

static pcsem_status add_part(builder *build, pcs_arena *arena, uint32_t seed) {
    pcs_field *field = build->field;
    pcs_part *part = &field->parts[field->part_count++];
    *part = find_part(build, seed);
    if (!part->is_tree && part->end - part->begin >= 2 * SMALLEST_BLOCK) {
        PCS_TRY(cut_blocks(build, arena, part));
    }
    for (uint32_t place = part->begin; place < part->end; place++) {
        pcs_node *node = &field->nodes[place];
        node->count = build->counts[node->source];
        node->slot = (uint32_t)build->slot_count;
        build->slot_count += pcs_quads(node->count);
        build->last_arc[place] = PCS_NONE;
    }
    for (uint32_t place = part->begin; place < part->end; place++) {
        add_arcs(build, place);
    }
    return PCSEM_OK;
}

static pcsem_status add_parts(builder *build, pcs_arena *arena) {
    pcs_field *field = build->field;
    size_t node_count = build->problem->node_count;
    size_t free_nodes = 0;
    size_t most_arcs = 0;
    for (size_t i = 0; i < node_count; i++) {
        free_nodes += build->counts[i] > 1;
        most_arcs += build->layout.starts[2 * i + 1] - build->layout.starts[2 * i];
    }
    PCS_NEW(field->context, arena, field->nodes, free_nodes + 1);
    PCS_NEW(field->context, arena, field->parts, free_nodes);
    PCS_NEW(field->context, arena, field->arcs, most_arcs);
    PCS_NEW(field->context, arena, build->last_arc, free_nodes);
    PCS_NEW(field->context, arena, build->layout.places, node_count);
    memset(build->layout.places, -1, node_count * sizeof *build->layout.places);
    for (uint32_t i = 0; i < node_count; i++) {
        if ((build->counts[i] > 1) & (build->layout.places[i] == PCS_NONE)) {
            PCS_TRY(add_part(build, arena, i));
        }
    }
    if (build->layout.table_count > UINT32_MAX || build->slot_count > UINT32_MAX) {
        return PCS_FAIL(field->context, PCSEM_ERROR_LIMIT,
                        "the problem's tables exceed 64 GB: permit fewer labels");
    }
    field->slot_count = (uint32_t)build->slot_count;
    return PCSEM_OK;
}

pcsem_status pcs_lay_out(pcs_field *field, pcs_arena *arena, const pcsem_mrf *problem,
                         const uint32_t *counts, pcs_layout *layout) {
    builder build = {.field = field, .problem = problem, .counts = counts};
    PCS_TRY(list_incidences(&build, arena));
    PCS_TRY(add_parts(&build, arena));
    *layout = build.layout;
    return PCSEM_OK;
}
