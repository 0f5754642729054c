/* Models of a caller's own graphs. */
#include "model/graphs.h"

#include "model/infer.h"

#include <pcsem/learn.h>

#include <math.h>

static pcsem_status check_rows(pcsem_context *context, const char *kind, const float *values,
                               size_t count, size_t width) {
    if (count > INT32_MAX || width > PCSEM_MAX_COLUMNS) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT, "the limits are %d %ss and %d columns",
                        INT32_MAX, kind, PCSEM_MAX_COLUMNS);
    }
    if (count * width > 0 && !values) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the %s features are missing", kind);
    }
    for (size_t i = 0; i < count * width; i++) {
        if (!isfinite(values[i])) {
            return PCS_FAIL(context, PCSEM_ERROR_DATA, "column %zu of %s %zu is not finite",
                            i % width, kind, i / width);
        }
    }
    return PCSEM_OK;
}

static pcsem_status check_edges(pcsem_context *context, const pcsem_graph *graph) {
    if (graph->edge_count > 0 && !graph->edges) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the edges are missing");
    }
    for (size_t e = 0; e < graph->edge_count; e++) {
        const uint32_t *ends = graph->edges + 2 * e;
        if (ends[0] == ends[1] || PCS_MAX(ends[0], ends[1]) >= graph->node_count) {
            return PCS_FAIL(context, PCSEM_ERROR_DATA,
                            "edge %zu joins %u and %u, which are not two of the %zu nodes", e,
                            ends[0], ends[1], graph->node_count);
        }
    }
    return PCSEM_OK;
}

static pcsem_status check_labels(pcsem_context *context, const pcsem_graph *graph,
                                 size_t class_count) {
    for (size_t i = 0; class_count > 0 && i < graph->node_count; i++) {
        if (graph->labels && (graph->labels[i] < -1 || graph->labels[i] >= (int32_t)class_count)) {
            return PCS_FAIL(context, PCSEM_ERROR_DATA,
                            "node %zu has label %d, which is not -1 or an index of the %zu classes",
                            i, graph->labels[i], class_count);
        }
        if (graph->weights && !(graph->weights[i] >= 0 && graph->weights[i] <= 1e20F)) {
            return PCS_FAIL(context, PCSEM_ERROR_DATA,
                            "the weight of node %zu is not from 0 to 1e20", i);
        }
    }
    return PCSEM_OK;
}

static pcsem_status check_widths(pcsem_context *context, const pcsem_graph *graph,
                                 size_t node_width, size_t edge_width) {
    if (graph->node_width != node_width || graph->edge_width != edge_width) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "there are %zu node and %zu edge columns, where %zu and %zu are needed",
                        graph->node_width, graph->edge_width, node_width, edge_width);
    }
    return PCSEM_OK;
}

static pcsem_status check_graph(pcsem_context *context, const pcsem_graph *graph,
                                const pcsem_graph *first, size_t class_count) {
    PCS_TRY(check_widths(context, graph, first->node_width, first->edge_width));
    PCS_TRY(
        check_rows(context, "node", graph->node_features, graph->node_count, graph->node_width));
    PCS_TRY(
        check_rows(context, "edge", graph->edge_features, graph->edge_count, graph->edge_width));
    if (graph->node_width == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA, "nodes need at least one column");
    }
    PCS_TRY(check_edges(context, graph));
    return check_labels(context, graph, class_count);
}

pcsem_status pcs_graphs_accept(pcsem_context *context, pcs_arena *arena, const pcsem_graph *given,
                               size_t count, size_t class_count, pcsem_graph **out) {
    if (!given || count == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "no graph was given");
    }
    PCS_NEW(context, arena, *out, count);
    for (size_t g = 0; g < count; g++) {
        char subject[32];
        pcs_format(context, subject, sizeof subject, "graph %zu", g);
        PCS_TRY(PCS_COPY_SIZED(context, &(*out)[g], (const char *)given + g * given->size));
        PCS_TRY(pcs_blame(context, check_graph(context, &(*out)[g], *out, class_count), subject));
    }
    return PCSEM_OK;
}

static void count_nodes(const pcsem_graph *graphs, size_t count, uint64_t *class_nodes) {
    for (const pcsem_graph *graph = graphs; graph < graphs + count; graph++) {
        for (size_t node = 0; graph->labels && node < graph->node_count; node++) {
            if (graph->labels[node] >= 0) {
                class_nodes[graph->labels[node]]++;
            }
        }
    }
}

static pcsem_status train(pcsem_context *context, pcs_arena *scratch, const pcsem_graph *given,
                          size_t count, const pcsem_train_options *given_options,
                          pcsem_model **out) {
    pcsem_train_options options;
    pcsem_learn_options learn;
    pcsem_graph *graphs = NULL;
    PCS_TRY(PCS_COPY_SIZED(context, &options, given_options));
    PCS_TRY(PCS_COPY_SIZED(context, &learn, options.learn));
    if (!options.classes || pcsem_classes_count(options.classes) == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "training on graphs needs a class table");
    }
    PCS_TRY(pcs_graphs_accept(context, scratch, given, count, pcsem_classes_count(options.classes),
                              &graphs));
    PCS_TRY(pcs_model_new(context, &options, out));
    count_nodes(graphs, count, (*out)->class_points);
    return pcs_model_learn(context, *out, graphs, count, &learn);
}

pcsem_status pcsem_model_train_graphs(pcsem_model **out, pcsem_context *context,
                                      const pcsem_graph *graphs, size_t graph_count,
                                      const pcsem_train_options *options) {
    if (!out || !context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    *out = NULL;
    pcs_arena scratch = pcs_arena_new(context);
    pcsem_status status = train(context, &scratch, graphs, graph_count, options, out);
    pcs_arena_release(&scratch);
    return pcs_model_keep_if(status, out);
}

static pcsem_status accept_graph(pcsem_infer *infer, const pcsem_graph *given) {
    const pcsem_model_info *info = &infer->model->info;
    pcsem_graph *graph = NULL;
    PCS_TRY(pcs_graphs_accept(infer->context, &infer->segments.arena, given, 1, 0, &graph));
    infer->graph = *graph;
    bool reads_edges = info->learn->edges != PCSEM_EDGES_NONE;
    return check_widths(infer->context, graph, info->node_width,
                        reads_edges ? info->edge_width : graph->edge_width);
}

pcsem_status pcsem_infer_label_graph(pcsem_infer *infer, const pcsem_graph *graph,
                                     const pcsem_labels **labels) {
    uint32_t outputs = infer->options.outputs;
    *labels = NULL;
    if (infer->given->airborne || pcs_infer_needs_heights(infer) ||
        (outputs & PCSEM_OUTPUT_SEGMENTS)) {
        return PCS_FAIL(infer->context, PCSEM_ERROR_UNSUPPORTED,
                        "the built-in model, heights and segments need a scene, not a graph");
    }
    pcs_arena_reset(&infer->segments.arena);
    pcs_arena_reset(&infer->segments.cells);
    PCS_TRY(accept_graph(infer, graph));
    PCS_TRY(pcs_infer_label_nodes(infer, NULL));
    const pcs_labelling *nodes = &infer->labelling;
    int32_t *codes = NULL;
    PCS_NEW(infer->context, &infer->segments.arena, codes, infer->graph.node_count);
    for (size_t i = 0; i < infer->graph.node_count; i++) {
        codes[i] = pcsem_classes_code(infer->model->classes, (size_t)nodes->labels[i]);
    }
    infer->labels =
        (pcsem_labels){.count = infer->graph.node_count,
                       .codes = codes,
                       .confidence = outputs & PCSEM_OUTPUT_CONFIDENCE ? nodes->confidence : NULL,
                       .attributes = nodes->attributes};
    *labels = &infer->labels;
    return PCSEM_OK;
}
