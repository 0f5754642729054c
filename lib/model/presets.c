#include "model/presets.h"

#include <string.h>

static const char node_features[] =
    "shape,height,extent,channels,view,parents,surroundings,grain,makeup,surface";

static const pcs_preset accurate = {
    .name = "default",
    .segmenter = "merge",
    .node_features = node_features,
    .edge_features = "relation",
    .edge_rule = PCSEM_CONNECT_TOUCHING,
    .context_range = 0.3,
    .voxel_factor = 1,
    .trusted_channels = PCSEM_CHANNEL_RETURNS,
    .wanted_segments = 400000,
    .most_segments = 300000,
    .learn = {.size = sizeof(pcsem_learn_options)},
};

static const pcs_preset fast = {
    .name = "fast",
    .segmenter = "merge",
    .node_features = node_features,
    .edge_features = "relation",
    .edge_rule = PCSEM_CONNECT_TOUCHING,
    .context_range = 0.3,
    .crowding = 2.2,
    .voxel_factor = 1,
    .trusted_channels = PCSEM_CHANNEL_RETURNS,
    .wanted_segments = 80000,
    .most_segments = 300000,
    .learn = {.size = sizeof(pcsem_learn_options), .effort = 0.5},
};

pcsem_status pcs_preset_find(pcsem_context *context, const char *name, const pcs_preset **out) {
    const pcs_preset *const presets[] = {&accurate, &fast, &pcs_preset_koppula,
                                         &pcs_preset_shapovalov};
    for (size_t i = 0; i < PCS_COUNT(presets); i++) {
        if (!name || strcmp(name, presets[i]->name) == 0) {
            *out = presets[i];
            return PCSEM_OK;
        }
    }
    return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                    "unknown preset '%s'; there are default, fast, koppula and shapovalov", name);
}
