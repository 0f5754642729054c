/* The default preset's features, and what they share. Lengths are measured in voxels and squashed,
 * so that linear maps can use them as well as trees. */
#ifndef PCS_FEATURE_FAMILIES_H
#define PCS_FEATURE_FAMILIES_H

#include "segment/segments.h"

#include <math.h>

extern const pcsem_feature pcs_shape_feature;
extern const pcsem_feature pcs_height_feature;
extern const pcsem_feature pcs_extent_feature;
extern const pcsem_feature pcs_channels_feature;
extern const pcsem_feature pcs_parents_feature;
extern const pcsem_feature pcs_view_feature;
extern const pcsem_feature pcs_surroundings_feature;
extern const pcsem_feature pcs_relation_feature;

/* A segment's summary: means over its voxels. Those of a channel that is not in use are 0. */
enum {
    PCS_MEAN_RED,
    PCS_MEAN_GREEN,
    PCS_MEAN_BLUE,
    PCS_MEAN_BRIGHTNESS_SQUARED,
    PCS_MEAN_INTENSITY, /* Squashed. */
    PCS_MEAN_SEVERAL_RETURNS,
    PCS_MEAN_NOT_LAST,
    PCS_MEAN_INTENSITY_SQUARED,
    PCS_MEAN_LINEARITY, /* These five are of the level above the voxels. */
    PCS_MEAN_PLANARITY,
    PCS_MEAN_SCATTER,
    PCS_MEAN_THICKNESS,
    PCS_MEAN_NORMAL_Z,
    PCS_MEAN_TEXTURE, /* The spread of brightness within voxels. */
    PCS_MEAN_TERRAIN,
    PCS_MEAN_LOWEST /* Of the fine columns. */
};

pcsem_status pcs_segments_need_summaries(pcsem_segments *segments);

/* Near x for small x, and logarithmic beyond. */
PCS_INLINE float pcs_squash(float x) {
    return copysignf(pcs_rough_log2(1 + fabsf(x)), x);
}

PCS_INLINE pcs_floats pcs_squash_all(pcs_floats values) {
    float *lanes = (float *)&values;
#pragma GCC unroll 1
    for (int i = 0; i < PCS_LANES; i++) {
        lanes[i] = pcs_squash(lanes[i]);
    }
    return values;
}

/* The size and shape of a solid. */
enum {
    PCS_SOLID_COLUMNS = 11
};
extern const char *const pcs_solid_names[PCS_SOLID_COLUMNS];
void pcs_describe_solid(const pcs_solid *solid, float voxel, float *out);

/* What a summary says of the pcsem_channel bits in `channels`. */
enum {
    PCS_MOST_CHANNEL_COLUMNS = 10
};
size_t pcs_channel_columns(uint32_t channels);
void pcs_name_channel_column(const pcsem_setup *setup, const char *prefix, size_t index,
                             pcsem_column *out);
void pcs_describe_channels(uint32_t channels, const pcs_floats *summary, float *out);

#endif
