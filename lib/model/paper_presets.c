/* The systems of the two papers, as choices for the one pipeline. */
#include "model/presets.h"

const pcs_preset pcs_preset_koppula = {
    .name = "koppula",
    .segmenter = "grow:smallest=25:colour=0.25",
    .node_features = "hsv,hog,form,place",
    .edge_features = "hsv-difference,coplanarity,arrangement",
    .edge_rule = PCSEM_CONNECT_RANGE,
    .context_range = 0.3,
    .voxel_factor = 1.2,
    .trusted_channels = PCSEM_CHANNEL_COLOUR,
    .most_segments = 40000,
    .learn = {.size = sizeof(pcsem_learn_options),
              .node_map = PCSEM_MAP_BINS,
              .edge_map = PCSEM_MAP_BINS,
              .edges = PCSEM_EDGES_PARSIMONIOUS,
              .loss = PCSEM_LOSS_BALANCED,
              .oracle = PCSEM_ORACLE_QPBO},
};

const pcs_preset pcs_preset_shapovalov = {
    .name = "shapovalov",
    .segmenter = "rtree:leaf=16",
    .node_features = "spectral,directional,spin-image:voxels=8:bins=2,"
                     "angular-spin-image:voxels=8:bins=2,"
                     "cylinder:voxels=3,cylinder:voxels=12,cylinder:voxels=48",
    .edge_features = "medoid-pair",
    .edge_rule = PCSEM_CONNECT_NEAREST,
    .context_range = 0.3,
    .voxel_factor = 0.85,
    .most_segments = 40000,
    .learn = {.size = sizeof(pcsem_learn_options),
              .node_map = PCSEM_MAP_RBF,
              .edge_map = PCSEM_MAP_RBF,
              .edges = PCSEM_EDGES_NON_ASSOCIATIVE,
              .loss = PCSEM_LOSS_BALANCED,
              .oracle = PCSEM_ORACLE_TRWS},
};
