/* A recipe says in words how to cut and describe a scene, as a model stores it. A plan is a recipe
 * with its names looked up in one context, ready to run. */
#ifndef PCS_FEATURE_PLAN_H
#define PCS_FEATURE_PLAN_H

#include "base/rows.h"
#include "segment/segments.h"

enum {
    PCS_MAX_PARAMETERS = 8,
    PCS_MAX_FEATURES = 64
};

typedef struct pcs_recipe {
    const char *segmenter;
    const char *node_features;
    const char *edge_features;
    pcsem_edge_rule edge_rule;
    uint32_t channels;
    double voxel;
    double context_range;
    double intensity; /* The training scenes' median. */
} pcs_recipe;

typedef struct pcs_step {
    const pcsem_feature *feature;
    pcsem_setup setup;
    size_t first_column;
    size_t width;
} pcs_step;

typedef struct pcs_layout {
    pcs_step *steps;
    size_t step_count;
    size_t width;
    pcsem_column *columns;
    uint8_t *flags;
} pcs_layout;

struct pcs_plan {
    pcs_recipe recipe; /* With every parameter written out, and no feature of width 0. */
    const pcsem_segmenter *segmenter;
    pcsem_setup segmenter_setup;
    pcs_layout nodes;
    pcs_layout edges;
    double reach;
    uint32_t optional_channels; /* A scene may lack these. */
};

pcsem_status pcs_plan_make(pcsem_context *context, pcs_arena *arena, const pcs_recipe *recipe,
                           pcs_plan **out);

/* The pcsem_channel bits that a scene has, and the word for one of them. */
uint32_t pcs_scene_channels(const pcsem_scene *scene);
const char *pcs_channel_word(pcsem_channel channel);

/* The scene's frame for this plan: its up direction, origin and intensity. */
pcsem_status pcs_plan_frame(const pcs_plan *plan, pcs_arena *scratch, const pcsem_scene *scene,
                            bool drop_noise, pcs_frame *frame);

/* Scene to voxels to segments, and to edges if `connect` is set. */
pcsem_status pcs_plan_cut(const pcs_plan *plan, pcsem_segments *segments, const pcsem_scene *scene,
                          const pcs_frame *frame, bool connect);

/* Segments to a graph with no features in it, and to the `rows` of its nodes and edges. They last
 * until the segments' next scene. */
pcsem_status pcs_plan_prepare(const pcs_plan *plan, pcsem_segments *segments, pcsem_graph *graph,
                              pcs_rows rows[2]);

/* The same, with every row computed and in the graph. */
pcsem_status pcs_plan_describe(const pcs_plan *plan, pcsem_segments *segments, pcsem_graph *graph);

#endif
