/* A network's options, and its part of the model file. */
#include "learn/parts.h"

#include <pcsem/classes.h>

enum {
    MOST_EFFORT = 20
};

#define FILL(field) options->field = options->field != 0 ? options->field : preset->field

void pcs_learn_options_fill(pcsem_learn_options *options, const pcsem_learn_options *preset) {
    FILL(node_map);
    FILL(edge_map);
    FILL(edges);
    FILL(loss);
    FILL(oracle);
    FILL(solver);
    FILL(columns);
    FILL(c);
    FILL(tolerance);
    FILL(effort);
    FILL(landmarks);
    FILL(seed);
}

pcsem_status pcs_learn_options_check(pcsem_context *context, const pcsem_learn_options *options) {
    const struct {
        const char *name;
        double value;
        double most;
    } fields[] = {{"node_map", options->node_map, PCSEM_MAP_TREES},
                  {"edge_map", options->edge_map, PCSEM_MAP_TREES},
                  {"edges", options->edges, PCSEM_EDGES_PARSIMONIOUS},
                  {"loss", options->loss, PCSEM_LOSS_INVERSE},
                  {"oracle", options->oracle, PCSEM_ORACLE_QPBO},
                  {"solver", options->solver, PCSEM_SOLVER_FRANK_WOLFE},
                  {"columns", options->columns, PCSEM_USE_SHAPE},
                  {"c", options->c, 1e6},
                  {"tolerance", options->tolerance, 1},
                  {"effort", options->effort, MOST_EFFORT},
                  {"landmarks", (double)options->landmarks, PCSEM_MAX_LANDMARKS}};
    for (size_t i = 0; i < PCS_COUNT(fields); i++) {
        if (!(fields[i].value >= 0 && fields[i].value <= fields[i].most)) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                            "the learning option %s is %g, but must be from 0 to %g",
                            fields[i].name, fields[i].value, fields[i].most);
        }
    }
    return PCSEM_OK;
}

const pcs_network_info *pcs_network_describe(const pcs_network *network) {
    return &network->info;
}

void pcs_network_name_maps(pcs_network *network) {
    const pcs_network_info *info = &network->info;
    network->node_map = (pcs_map){.kind = pcs_map_kind_of(&info->options, false),
                                  .input_width = info->node_width,
                                  .class_count = info->class_count};
    if (info->options.edges != PCSEM_EDGES_NONE) {
        network->edge_map = (pcs_map){.kind = pcs_map_kind_of(&info->options, true),
                                      .input_width = info->edge_width,
                                      .class_count = info->class_count};
    }
}

static void put_info(pcs_buffer *out, const pcs_network_info *info) {
    const pcsem_learn_options *options = &info->options;
    const uint64_t numbers[] = {info->class_count, info->attribute_count, info->node_width,
                                info->edge_width,  options->node_map,     options->edge_map,
                                options->edges,    options->loss,         options->oracle,
                                options->solver,   options->columns,      options->landmarks,
                                options->seed,     options->seed >> 32};
    const double reals[] = {options->c, options->tolerance, options->effort, info->duality_gap,
                            info->validation_iou};
    for (size_t i = 0; i < PCS_COUNT(numbers); i++) {
        pcs_put_u32(out, (uint32_t)numbers[i]);
    }
    pcs_buffer_append(out, reals, sizeof reals);
}

static pcsem_status get_info(pcsem_context *context, pcs_cursor *in, pcs_network_info *info) {
    pcsem_learn_options *options = &info->options;
    PCSEM_INIT(options);
    info->class_count = pcs_get_u32(in);
    info->attribute_count = pcs_get_u32(in);
    info->node_width = pcs_get_u32(in);
    info->edge_width = pcs_get_u32(in);
    options->node_map = (pcsem_map)pcs_get_u32(in);
    options->edge_map = (pcsem_map)pcs_get_u32(in);
    options->edges = (pcsem_edge_type)pcs_get_u32(in);
    options->loss = (pcsem_loss)pcs_get_u32(in);
    options->oracle = (pcsem_oracle)pcs_get_u32(in);
    options->solver = (pcsem_solver)pcs_get_u32(in);
    options->columns = (pcsem_column_use)pcs_get_u32(in);
    options->landmarks = pcs_get_u32(in);
    options->seed = pcs_get_u32(in);
    options->seed |= (uint64_t)pcs_get_u32(in) << 32;
    options->c = pcs_get_f64(in);
    options->tolerance = pcs_get_f64(in);
    options->effort = pcs_get_f64(in);
    info->duality_gap = pcs_get_f64(in);
    info->validation_iou = pcs_get_f64(in);
    bool valid = info->class_count >= 1 && info->class_count <= PCSEM_MAX_CLASSES &&
                 info->attribute_count <= PCSEM_MAX_ATTRIBUTES &&
                 PCS_MAX(info->node_width, info->edge_width) <= PCSEM_MAX_COLUMNS &&
                 pcs_learn_options_check(context, options) == PCSEM_OK;
    return pcs_cursor_check(context, in, valid);
}

void pcs_network_put(pcs_buffer *out, const pcs_network *network) {
    put_info(out, &network->info);
    network->node_map.kind->put(out, &network->node_map);
    if (network->edge_map.kind) {
        network->edge_map.kind->put(out, &network->edge_map);
    }
    pcs_head_put(out, &network->classes);
    if (network->info.attribute_count > 0) {
        pcs_head_put(out, &network->attributes);
    }
}

pcsem_status pcs_network_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                             const pcs_network **out) {
    pcs_network *network = NULL;
    PCS_NEW_ZEROED(context, arena, network, 1);
    PCS_TRY(get_info(context, in, &network->info));
    pcs_network_name_maps(network);
    pcs_map *nodes = &network->node_map;
    pcs_map *edges = &network->edge_map;
    PCS_TRY(nodes->kind->get(context, in, arena, nodes));
    PCS_TRY(edges->kind ? edges->kind->get(context, in, arena, edges) : PCSEM_OK);
    PCS_TRY(pcs_head_get(context, in, arena, nodes, edges, network->info.class_count,
                         &network->classes));
    if (network->info.attribute_count > 0) {
        PCS_TRY(pcs_head_get(context, in, arena, nodes, edges, network->info.attribute_count,
                             &network->attributes));
    }
    *out = network;
    return PCSEM_OK;
}
