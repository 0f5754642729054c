/* The SVM sees each feature as gain (phi - mean). Centring removes the large common direction that
 * slows the solver and ties weights to the constant; the gains give a node's features, and each
 * kind of an edge's, a mean squared length that does not depend on how many there are. */
#include "learn/layout.h"

#include <math.h>
#include <string.h>

static const double length_with_prior = 4;
static const double constant_with_prior = 1;

static size_t features_a_column(const pcs_table *table) {
    return table->levels > 0 ? table->levels - 1 : 1;
}

static void add_moments(const pcs_table *table, const float *rows, size_t count, double *sums,
                        double *squares) {
    size_t each = features_a_column(table);
    for (size_t i = 0; i < count * table->width; i += table->width) {
        for (size_t c = 0; c < table->width; c++) {
            double value = rows[i + c];
            if (table->levels == 0) {
                sums[c] += value;
                squares[c] += value * value;
            }
            for (size_t b = table->levels > 0 ? (size_t)value : each; b < each; b++) {
                sums[c * each + b]++;
                squares[c * each + b]++;
            }
        }
    }
}

static bool is_for_parts(const pcs_edge_plan *plan, const pcs_table *table, size_t column) {
    if (!plan || plan->type != PCSEM_EDGES_PARSIMONIOUS) {
        return plan && plan->type == PCSEM_EDGES_OBJECT;
    }
    return column < table->width && plan->sources && plan->flags &&
           (plan->flags[plan->sources[column]] & PCSEM_COLUMN_ASSOCIATIVE);
}

/* `plan` is NULL for nodes. */
static pcsem_status measure_features(pcsem_context *context, pcs_arena *arena,
                                     const pcs_examples *examples, const pcs_table *table,
                                     const pcs_edge_plan *plan, pcs_table_layout *layout) {
    size_t each = features_a_column(table);
    size_t features = table->width * each;
    double *sums = NULL;
    PCS_NEW_ZEROED(context, arena, sums, 2 * features);
    PCS_NEW(context, arena, layout->means, features);
    PCS_NEW(context, arena, layout->gains, table->width + 1);
    for (const pcs_example *own = examples->items; own < examples->items + examples->count; own++) {
        add_moments(table, plan ? own->edge_rows : own->node_rows,
                    plan ? own->edge_count : own->node_count, sums, sums + features);
    }
    double count = fmax((double)(plan ? examples->edge_count : examples->node_count), 1);
    double variances[2] = {0};
    for (size_t f = 0; f < features; f++) {
        double mean = sums[f] / count;
        layout->means[f] = (float)mean;
        variances[is_for_parts(plan, table, f / each)] += sums[features + f] / count - mean * mean;
    }
    /* A node sums over its edges, so each may weigh less where there are many. */
    double unit = plan ? sqrt((double)examples->node_count / count) : 1;
    double length = plan && plan->has_prior ? length_with_prior * unit : unit;
    for (size_t c = 0; c < table->width; c++) {
        double variance = variances[is_for_parts(plan, table, c)];
        layout->gains[c] = (float)(length / sqrt(fmax(variance, 1e-6)));
    }
    layout->gains[table->width] =
        (float)(unit * (plan && plan->has_prior ? constant_with_prior : 1));
    return PCSEM_OK;
}

static bool has_weight(const pcs_head *head, const pcs_edge_plan *plan, pcs_weight_cell cell) {
    if (!plan) {
        return head->known[cell.label];
    }
    if (!head->known[cell.label] || !head->known[cell.block] || plan->type == PCSEM_EDGES_POTTS) {
        return false;
    }
    if (is_for_parts(plan, &head->edges, cell.column) && plan->objects) {
        return plan->objects[cell.block] == plan->objects[cell.label];
    }
    bool equal_only =
        plan->type == PCSEM_EDGES_ASSOCIATIVE || is_for_parts(plan, &head->edges, cell.column);
    return !equal_only || cell.block == cell.label;
}

static pcsem_status lay_out_table(pcsem_context *context, pcs_arena *arena,
                                  const pcs_examples *examples, const pcs_head *head,
                                  const pcs_edge_plan *plan, pcs_table_layout *layout) {
    const pcs_table *table = plan ? &head->edges : &head->nodes;
    *layout = (pcs_table_layout){0};
    PCS_TRY(measure_features(context, arena, examples, table, plan, layout));
    PCS_NEW(context, arena, layout->cells, table->blocks * (table->width + 1) * table->label_count);
    for (size_t block = 0; block < table->blocks; block++) {
        for (uint32_t column = 0; column <= table->width; column++) {
            for (size_t label = 0; label < table->label_count; label++) {
                pcs_weight_cell cell = {column, (uint16_t)block, (uint16_t)label};
                if (has_weight(head, plan, cell)) {
                    layout->cells[layout->cell_count++] = cell;
                    layout->dimension += column < table->width ? features_a_column(table) : 1;
                }
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_layout_new(pcsem_context *context, pcs_arena *arena, const pcs_examples *examples,
                            const pcs_head *head, const pcs_edge_plan *plan,
                            pcs_weight_layout *layout) {
    layout->nodes = (pcs_table_layout){0};
    if (!plan->has_prior) {
        PCS_TRY(lay_out_table(context, arena, examples, head, NULL, &layout->nodes));
    }
    PCS_TRY(lay_out_table(context, arena, examples, head, plan, &layout->edges));
    layout->dimension = layout->nodes.dimension + layout->edges.dimension;
    return PCSEM_OK;
}

static float *entry(const pcs_table *table, pcs_weight_cell cell, size_t level) {
    size_t line = cell.column * PCS_MAX(table->levels, (size_t)1) + level;
    return pcs_table_at(table, line, cell.block) + cell.label;
}

static float *constant_entry(const pcs_table *table, pcs_weight_cell cell) {
    return pcs_table_at(table, pcs_table_lines(table) - 1, cell.block) + cell.label;
}

/* A level's line holds the weights of the indicators at or above it, less those of the means. */
static void expand_levels(const pcs_table *table, pcs_weight_cell cell, const float *weights,
                          const float *means, float gain) {
    size_t each = table->levels - 1;
    float *first = entry(table, cell, 0);
    float sum = 0;
    for (size_t b = 0; b < each; b++) {
        sum -= weights[b] * means[b];
    }
    first[each * table->lanes] += gain * sum;
    for (size_t b = each; b-- > 0;) {
        sum += weights[b];
        first[b * table->lanes] += gain * sum;
    }
}

static void reduce_levels(const pcs_table *table, pcs_weight_cell cell, float *vector,
                          const float *means, float gain) {
    const float *first = entry(table, cell, 0);
    float total = *constant_entry(table, cell);
    float sum = 0;
    for (size_t b = 0; b + 1 < table->levels; b++) {
        sum += first[b * table->lanes];
        vector[b] = gain * (sum - means[b] * total);
    }
}

static void expand_table(const pcs_table_layout *layout, const pcs_table *prior,
                         const float *weights, const pcs_table *table) {
    memcpy(table->values, prior->values, pcs_table_size(table) * sizeof *table->values);
    size_t each = features_a_column(table);
    for (size_t i = 0; i < layout->cell_count; i++) {
        pcs_weight_cell cell = layout->cells[i];
        float gain = layout->gains[cell.column];
        if (cell.column == table->width) {
            *constant_entry(table, cell) += gain * *weights++;
        } else if (table->levels == 0) {
            *entry(table, cell, 0) += gain * *weights;
            *constant_entry(table, cell) -= gain * *weights++ * layout->means[cell.column];
        } else {
            expand_levels(table, cell, weights, layout->means + cell.column * each, gain);
            weights += each;
        }
    }
}

static void reduce_table(const pcs_table_layout *layout, const pcs_table *table, float *vector) {
    size_t each = features_a_column(table);
    for (size_t i = 0; i < layout->cell_count; i++) {
        pcs_weight_cell cell = layout->cells[i];
        float gain = layout->gains[cell.column];
        float total = *constant_entry(table, cell);
        if (cell.column == table->width) {
            *vector++ = gain * total;
        } else if (table->levels == 0) {
            *vector++ = gain * (*entry(table, cell, 0) - layout->means[cell.column] * total);
        } else {
            reduce_levels(table, cell, vector, layout->means + cell.column * each, gain);
            vector += each;
        }
    }
}

void pcs_layout_expand(const pcs_weight_layout *layout, const pcs_head *prior, const float *weights,
                       const pcs_head *head) {
    expand_table(&layout->nodes, &prior->nodes, weights, &head->nodes);
    expand_table(&layout->edges, &prior->edges, weights + layout->nodes.dimension, &head->edges);
}

void pcs_layout_reduce(const pcs_weight_layout *layout, const pcs_table *node_sums,
                       const pcs_table *edge_sums, float *vector) {
    reduce_table(&layout->nodes, node_sums, vector);
    reduce_table(&layout->edges, edge_sums, vector + layout->nodes.dimension);
}
