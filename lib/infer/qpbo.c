/* Problems as quadratic functions of binary variables, for roof duality.
 *
 * With any number of labels, a node is a run of variables, one for each permitted label. A product
 * w y z with w < 0 is shared out as  w/2 (y + z) - w/2 (y (1 - z) + (1 - y) z).
 *
 * A node of two choices is one variable. Once the least of each row and column of a 2 x 2 table has
 * moved to the nodes, only one diagonal is left.
 */
#include "infer/qpbo.h"

#include "infer/roof.h"

#include <string.h>

typedef struct any_problem {
    pcsem_context *context;
    const pcsem_mrf *given;
    pcs_quadratic function;
    uint32_t *labels; /* Of each variable. */
    pcs_products *blocks;
    float *fetched;
} any_problem;

static uint32_t run_length(const any_problem *any, uint32_t run) {
    return any->function.run_starts[run + 1] - any->function.run_starts[run];
}

static pcsem_status list_variables(any_problem *any, pcs_arena *arena) {
    const pcsem_mrf *given = any->given;
    size_t cells = given->node_count * given->label_count;
    uint32_t *starts = NULL;
    if (cells > INT32_MAX) {
        return PCS_FAIL(any->context, PCSEM_ERROR_LIMIT, "qpbo takes at most %d variables",
                        INT32_MAX);
    }
    PCS_NEW(any->context, arena, starts, given->node_count + 1);
    PCS_NEW(any->context, arena, any->labels, cells);
    PCS_NEW(any->context, arena, any->function.slopes, cells);
    starts[0] = 0;
    for (size_t i = 0; i < given->node_count; i++) {
        starts[i + 1] = starts[i] + pcs_permitted_labels(given, i, any->labels + starts[i]);
        for (uint32_t v = starts[i]; v < starts[i + 1]; v++) {
            any->function.slopes[v] = given->node_costs[i * given->label_count + any->labels[v]];
        }
    }
    any->function.run_count = (uint32_t)given->node_count;
    any->function.run_starts = starts;
    return PCSEM_OK;
}

static void add_table(float *restrict sum, const float *restrict table, size_t rows, size_t columns,
                      bool transposed) {
    size_t row_step = transposed ? 1 : columns;
    size_t column_step = transposed ? rows : 1;
    for (size_t k = 0; k < rows; k++) {
        for (size_t l = 0; l < columns; l++) {
            sum[k * columns + l] += table[k * row_step + l * column_step];
        }
    }
}

/* Starts the block of an edge's two nodes, or adds to it. The summed costs serve as `repels`. */
static pcsem_status add_edge(any_problem *any, pcs_arena *arena, uint32_t edge,
                             pcs_products *block) {
    const uint32_t *starts = any->function.run_starts;
    uint32_t first = any->given->edges[2 * (size_t)edge];
    uint32_t second = any->given->edges[2 * (size_t)edge + 1];
    size_t cells = (size_t)run_length(any, first) * run_length(any, second);
    float *table = any->fetched;
    bool is_first = !block->repels;
    if (is_first) {
        PCS_NEW(any->context, arena, table, 3 * cells);
        *block = (pcs_products){first, second, table, table + cells, table + 2 * cells};
    }
    pcsem_mrf_edge_costs(any->given, edge, any->labels + starts[first], run_length(any, first),
                         any->labels + starts[second], run_length(any, second), table);
    if (!is_first) {
        add_table(block->repels, table, run_length(any, block->row_run),
                  run_length(any, block->column_run), block->row_run != first);
    }
    return pcs_are_costs(table, cells) ? PCSEM_OK : pcs_refuse_edge(any->context, edge);
}

/* Edges are chained by their lower node, so that those of one pair meet in one block. */
static pcsem_status gather_blocks(any_problem *any, pcs_arena *arena) {
    const pcsem_mrf *given = any->given;
    uint32_t *heads = NULL;
    uint32_t *next = NULL;
    size_t *newest_block = NULL; /* By higher node, plus one. */
    PCS_NEW(any->context, arena, heads, given->node_count);
    PCS_NEW(any->context, arena, next, given->edge_count);
    PCS_NEW_ZEROED(any->context, arena, newest_block, given->node_count);
    PCS_NEW_ZEROED(any->context, arena, any->blocks, given->edge_count);
    PCS_NEW(any->context, arena, any->fetched, given->label_count * given->label_count);
    memset(heads, -1, given->node_count * sizeof *heads);
    for (size_t e = given->edge_count; e-- > 0;) {
        uint32_t lower = PCS_MIN(given->edges[2 * e], given->edges[2 * e + 1]);
        next[e] = heads[lower];
        heads[lower] = (uint32_t)e;
    }
    for (size_t i = 0; i < given->node_count; i++) {
        size_t before = any->function.block_count;
        for (uint32_t e = heads[i]; e != PCS_NONE; e = next[e]) {
            uint32_t higher = PCS_MAX(given->edges[2 * (size_t)e], given->edges[2 * (size_t)e + 1]);
            if (newest_block[higher] <= before) {
                newest_block[higher] = ++any->function.block_count;
            }
            PCS_TRY(add_edge(any, arena, e, &any->blocks[newest_block[higher] - 1]));
        }
        PCS_TRY(pcs_poll_cancel(any->context));
    }
    any->function.blocks = any->blocks;
    return PCSEM_OK;
}

PCS_VECTORISED static void qpbo_share_out(const any_problem *any, const pcs_products *block) {
    size_t rows = run_length(any, block->row_run);
    size_t columns = run_length(any, block->column_run);
    float *row_slopes = any->function.slopes + any->function.run_starts[block->row_run];
    float *column_slopes = any->function.slopes + any->function.run_starts[block->column_run];
    for (size_t cell = 0; cell < rows * columns; cell++) {
        float weight = block->repels[cell];
        float half = PCS_MAX(-0.5F * weight, 0);
        block->one[cell] = PCS_MAX(weight, half);
        block->zero[cell] = half;
    }
    for (size_t k = 0; k < rows; k++) {
        const float *halves = block->zero + k * columns;
        float sum = 0;
        for (size_t l = 0; l < columns; l++) {
            sum += halves[l];
            column_slopes[l] -= halves[l];
        }
        row_slopes[k] -= sum;
    }
}

pcsem_status pcs_qpbo_any_number(pcsem_context *context, pcs_arena *arena, const pcsem_mrf *problem,
                                 double deadline, pcsem_mrf_result *result) {
    any_problem any = {.context = context, .given = problem};
    PCS_TRY(list_variables(&any, arena));
    PCS_TRY(gather_blocks(&any, arena));
    for (size_t b = 0; b < any.function.block_count; b++) {
        qpbo_share_out(&any, &any.blocks[b]);
    }
    const uint32_t *starts = any.function.run_starts;
    float *values = NULL;
    bool timed_out = false;
    PCS_NEW(context, arena, values, starts[problem->node_count]);
    result->bound = 0;
    for (uint32_t v = 0; v < starts[problem->node_count]; v++) {
        result->bound += PCS_MIN(any.function.slopes[v], 0);
    }
    PCS_TRY(
        pcs_roof_dual(context, arena, &any.function, deadline, values, &result->bound, &timed_out));
    pcsem_mrf_outcome undecided = timed_out ? PCSEM_MRF_TIME_LIMIT : PCSEM_MRF_APPROXIMATE;
    result->outcome = PCSEM_MRF_OPTIMAL;
    for (size_t i = 0; i < problem->node_count; i++) {
        for (uint32_t v = starts[i]; v < starts[i + 1]; v++) {
            result->indicators[i * problem->label_count + any.labels[v]] = values[v];
            result->outcome = values[v] == 0.5F ? undecided : result->outcome;
        }
    }
    return PCSEM_OK;
}

/* Moves the lesser of two table entries into a node's cost. */
static void project(float *first, float *second, float *cost) {
    float least = PCS_MIN(*first, *second);
    *cost += least;
    *first = least < INFINITY ? *first - least : 0;
    *second = least < INFINITY ? *second - least : 0;
}

/* `weights` gets the block's three numbers. */
static void reduce_table(const pcs_field *field, const pcs_arc *arc, float *own_costs,
                         float *other_costs, float *weights) {
    float table[2][2];
    for (uint32_t k = 0; k < 2; k++) {
        memcpy(table[k], pcs_arc_row(field, arc, k), sizeof table[k]);
        project(&table[k][0], &table[k][1], &own_costs[k]);
    }
    for (uint32_t l = 0; l < 2; l++) {
        project(&table[0][l], &table[1][l], &other_costs[l]);
    }
    weights[0] = table[0][0] + table[1][1];
    weights[1] = table[1][0] + table[1][1];
    weights[2] = table[0][0] + table[0][1];
}

static pcsem_status reduce_part(const pcs_field *field, pcs_part *part, pcs_arena *arena,
                                pcs_quadratic *function) {
    size_t count = part->end - part->begin;
    size_t pairs = pcs_part_arcs(field, part) / 2;
    float(*costs)[2] = NULL;
    float *weights = NULL;
    uint32_t *starts = NULL;
    pcs_products *blocks = NULL;
    PCS_NEW_ZEROED(field->context, arena, costs, count);
    PCS_NEW(field->context, arena, weights, 3 * pairs);
    PCS_NEW(field->context, arena, starts, count + 1);
    PCS_NEW(field->context, arena, blocks, pairs);
    *function = (pcs_quadratic){(uint32_t)count, starts, NULL, pairs, blocks};
    PCS_NEW(field->context, arena, function->slopes, count);
    starts[0] = 0;
    for (uint32_t v = 0; v < count; v++) {
        const pcs_node *node = &field->nodes[part->begin + v];
        for (uint32_t a = node->later_arc; a < node->end_arc; a++, weights += 3) {
            uint32_t other = field->arcs[a].other - part->begin;
            reduce_table(field, &field->arcs[a], costs[v], costs[other], weights);
            *blocks++ = (pcs_products){v, other, weights, weights + 1, weights + 2};
        }
        float zero = costs[v][0] + pcs_node_costs(field, node)[0];
        float one = costs[v][1] + pcs_node_costs(field, node)[1];
        part->bound += PCS_MIN(zero, one);
        function->slopes[v] = zero == one ? 0 : one - zero;
        starts[v + 1] = v + 1;
    }
    return PCSEM_OK;
}

static pcsem_status solve_part(const pcs_field *field, pcs_part *part, pcs_arena *arena,
                               double deadline) {
    pcs_quadratic function;
    float *values = NULL;
    PCS_TRY(reduce_part(field, part, arena, &function));
    PCS_NEW(field->context, arena, values, function.run_count);
    PCS_TRY(pcs_roof_dual(field->context, arena, &function, deadline, values, &part->bound,
                          &part->timed_out));
    bool decided = true;
    for (uint32_t place = part->begin; place < part->end; place++) {
        float value = values[place - part->begin];
        float *shares = field->shares + pcs_first_choice(&field->nodes[place]);
        shares[0] = 1 - value;
        shares[1] = value;
        field->choices[place] = value == 1;
        decided = decided && value != 0.5F;
    }
    part->energy = pcs_part_energy(field, part, field->choices);
    part->bound = decided ? part->energy : part->bound;
    return PCSEM_OK;
}

pcsem_status pcs_qpbo(pcs_field *field, pcs_arena *arena, pcs_effort effort) {
    PCS_NEW(field->context, arena, field->shares, (size_t)field->slot_count * PCS_QUAD);
    for (uint32_t p = 0; p < field->part_count; p++) {
        pcs_mark mark = pcs_arena_mark(arena);
        PCS_TRY(solve_part(field, &field->parts[p], arena, effort.deadline));
        pcs_arena_rewind(arena, mark);
    }
    return PCSEM_OK;
}
