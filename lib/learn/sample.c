/* A node of weight n in a class of total weight T counts sqrt(n / T): halfway, on a log scale,
 * between counting points and counting classes. To thin rows, one of weight w is kept with chance
 * p = min(1, t w) and then weighs w / p, so that sums keep their expected value. */
#include "learn/sample.h"

#include "base/random.h"

#include <math.h>

double pcs_training_weight(const pcs_places *places, pcsem_loss loss, const pcsem_graph *graph,
                           size_t node) {
    if (loss == PCSEM_LOSS_HAMMING) {
        return sqrt((double)pcs_node_weight(graph, node));
    }
    double share = pcs_node_weight(graph, node) / places->totals[graph->labels[node]];
    return loss == PCSEM_LOSS_INVERSE ? share : sqrt(share);
}

/* The t at which about `most` rows are kept, approached from below. */
static double keeping_rate(const pcs_sample *sample, size_t most) {
    if (sample->count <= most) {
        return INFINITY;
    }
    double rate = 0;
    for (int round = 0; round < 4; round++) {
        size_t certain = 0;
        double rest = 0;
        for (size_t i = 0; i < sample->count; i++) {
            bool is_certain = rate * sample->rows[i].weight >= 1;
            certain += is_certain;
            rest += is_certain ? 0 : sample->rows[i].weight;
        }
        rate = certain < most ? (double)(most - certain) / rest : rate;
    }
    return rate;
}

static void thin_and_shuffle(pcs_sample *sample, size_t most, uint64_t seed) {
    pcs_random random = {seed};
    double rate = keeping_rate(sample, most);
    double total = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < sample->count; i++) {
        pcs_row row = sample->rows[i];
        double chance = fmin(1, rate * row.weight);
        if (pcs_random_unit(&random) < chance) {
            row.weight = (float)(row.weight / chance);
            row.size = (float)(row.size / chance);
            total += row.weight;
            uint32_t other = pcs_random_below(&random, kept + 1);
            sample->rows[kept++] = sample->rows[other];
            sample->rows[other] = row;
        }
    }
    sample->count = kept;
    for (size_t i = 0; i < kept; i++) {
        sample->rows[i].weight = (float)(sample->rows[i].weight * (double)kept / total);
    }
}

pcsem_status pcs_sample_nodes(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                              const pcs_places *places, const pcsem_learn_options *options,
                              size_t most, pcs_sample *sample) {
    *sample = (pcs_sample){.width = lesson->graphs[0].node_width,
                           .class_count = lesson->class_count,
                           .fold_count = places->fold_count,
                           .mask = lesson->node_mask};
    PCS_NEW(context, arena, sample->rows, places->node_count);
    for (size_t g = 0; g < lesson->graph_count; g++) {
        const pcsem_graph *graph = &lesson->graphs[g];
        for (size_t i = 0; i < graph->node_count; i++) {
            uint32_t place = places->of_node[g][i];
            if (place != PCS_NONE) {
                sample->rows[sample->count++] = (pcs_row){
                    graph->node_features + i * sample->width,
                    (float)pcs_training_weight(places, options->loss, graph, i),
                    pcs_node_weight(graph, i), (uint16_t)graph->labels[i], places->folds[place]};
            }
        }
    }
    thin_and_shuffle(sample, most, options->seed);
    return PCSEM_OK;
}

pcsem_status pcs_sample_edges(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                              const pcs_places *places, const pcsem_learn_options *options,
                              size_t most, pcs_sample *sample) {
    *sample = (pcs_sample){.width = lesson->graphs[0].edge_width,
                           .class_count = 2,
                           .fold_count = places->fold_count,
                           .mask = lesson->edge_mask};
    size_t edge_count = 0;
    for (size_t g = 0; g < lesson->graph_count; g++) {
        edge_count += lesson->graphs[g].edge_count;
    }
    PCS_NEW(context, arena, sample->rows, edge_count);
    for (size_t g = 0; g < lesson->graph_count; g++) {
        const pcsem_graph *graph = &lesson->graphs[g];
        for (size_t e = 0; e < graph->edge_count; e++) {
            uint32_t from = graph->edges[2 * e];
            uint32_t to = graph->edges[2 * e + 1];
            if (places->of_node[g][from] != PCS_NONE && places->of_node[g][to] != PCS_NONE) {
                sample->rows[sample->count++] =
                    (pcs_row){graph->edge_features + e * sample->width, 1, 1,
                              graph->labels[from] == graph->labels[to],
                              places->folds[places->of_node[g][from]]};
            }
        }
    }
    thin_and_shuffle(sample, most, options->seed);
    return PCSEM_OK;
}

void pcs_sample_column(const pcs_sample *sample, size_t column, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = sample->rows[i].values[column];
    }
}
