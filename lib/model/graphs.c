/* Models of a caller's own graphs. */
#include "model/graphs.h"

#include "model/model.h"

#include <pcsem/learn.h>

#include <math.h>
#include <string.h>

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
    if (status != PCSEM_OK) {
        pcsem_model_free(*out);
        *out = NULL;
    }
    return status;
}

static pcsem_status label(pcsem_context *context, pcs_arena *scratch, const pcsem_model *model,
                          const pcsem_graph *given, const pcsem_infer_options *given_options,
                          pcs_labelling labelling) {
    const pcs_network_info *info = pcs_network_describe(model->network);
    pcsem_infer_options options;
    pcsem_graph *graph = NULL;
    PCS_TRY(PCS_COPY_SIZED(context, &options, given_options));
    PCS_TRY(pcs_graphs_accept(context, scratch, given, 1, 0, &graph));
    bool reads_edges = info->options.edges != PCSEM_EDGES_NONE;
    PCS_TRY(check_widths(context, graph, info->node_width,
                         reads_edges ? info->edge_width : graph->edge_width));
    uint8_t *allowed = NULL;
    PCS_NEW(context, scratch, allowed, info->class_count);
    memset(allowed, 1, info->class_count);
    for (size_t i = 0; options.never && i < options.never_count; i++) {
        int32_t index = pcsem_classes_index(model->classes, options.never[i]);
        if (index >= 0) {
            allowed[index] = 0;
        }
    }
    if (options.min_confidence > 0 && !labelling.confidence) {
        PCS_NEW(context, scratch, labelling.confidence, graph->node_count);
    }
    labelling.allowed = allowed;
    labelling.backend = options.backend;
    labelling.rule = (int)options.rule;
    labelling.time_limit = options.time_limit;
    PCS_TRY(pcs_network_label(context, scratch, model->network, graph, &labelling));
    for (size_t i = 0; options.min_confidence > 0 && i < graph->node_count; i++) {
        if (labelling.confidence[i] < options.min_confidence) {
            labelling.labels[i] = PCSEM_UNLABELLED;
        }
    }
    return PCSEM_OK;
}

pcsem_status pcsem_model_label_graph(const pcsem_model *model, pcsem_context *context,
                                     const pcsem_graph *graph, const pcsem_infer_options *options,
                                     int32_t *labels, float *confidence, uint32_t *attributes) {
    if (!context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (!model || !labels) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "labelling needs a model and room for labels");
    }
    pcs_labelling labelling = {0};
    labelling.labels = labels;
    labelling.confidence = confidence;
    labelling.attributes = attributes;
    pcs_arena scratch = pcs_arena_new(context);
    pcsem_status status = label(context, &scratch, model, graph, options, labelling);
    pcs_arena_release(&scratch);
    return status;
}
