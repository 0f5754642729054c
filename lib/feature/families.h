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
extern const pcsem_feature pcs_grain_feature;
extern const pcsem_feature pcs_makeup_feature;
extern const pcsem_feature pcs_surface_feature;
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

/* A segment lower than this is taken to be on the ground. */
#define PCS_GROUND_IN_VOXELS 1.5F

PCS_INLINE float pcs_voxels_over_terrain(const pcsem_segments *segments, size_t segment) {
    float z = segments->solids[segment].moments.sum[2];
    return (z - segments->summaries[segment][PCS_MEAN_TERRAIN]) / segments->voxels.size;
}

pcsem_status pcs_segments_need_grain(pcsem_segments *segments);
/* log2 of the points' variance across their surface. */
float pcs_roughness(pcs_vec grain);

/* A column that a plan has only with one of the channels that it needs, if it needs any. */
typedef struct pcs_optional_column {
    const char *name;
    uint32_t needs;
} pcs_optional_column;

/* Lists the indices of those that the setup has, and returns how many. */
size_t pcs_list_columns(const pcsem_setup *setup, const pcs_optional_column *columns, size_t count,
                        uint8_t *used);
/* Names the one at `index` among those, after a prefix. */
void pcs_name_column(const pcsem_setup *setup, const pcs_optional_column *columns,
                     const char *prefix, size_t index, pcsem_column *out);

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
size_t pcs_channel_columns(const pcsem_setup *setup);
extern const pcs_optional_column pcs_channel_names[PCS_MOST_CHANNEL_COLUMNS];
void pcs_describe_channels(uint32_t channels, const pcs_floats *summary, float *out);

#endif
