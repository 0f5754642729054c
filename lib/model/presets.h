/* A preset is only a list of choices for the one pipeline. */
#ifndef PCS_MODEL_PRESETS_H
#define PCS_MODEL_PRESETS_H

#include "base/context.h"

#include <pcsem/segments.h>

typedef struct pcs_preset {
    const char *name;
    const char *segmenter;
    const char *node_features;
    const char *edge_features;
    pcsem_edge_rule edge_rule;
    double context_range;
    /* Over 1, multiplies the points that a voxel should hold. */
    double crowding;
    /* Multiplies the voxel size that the data suggests. */
    double voxel_factor;
    /* Channels that are used whenever they vary in every scene, with no validation. */
    uint32_t trusted_channels;
    /* Turned, rescaled and thinned copies of the scenes are added, once and then until there are
     * about this many labelled segments; 0 adds none. */
    size_t wanted_segments;
    /* Past this many labelled segments, training keeps a sample of the places. */
    size_t most_segments;
    pcsem_learn_options learn;
} pcs_preset;

extern const pcs_preset pcs_preset_koppula;
extern const pcs_preset pcs_preset_shapovalov;

/* NULL names the default. */
pcsem_status pcs_preset_find(pcsem_context *context, const char *name, const pcs_preset **out);

#endif
