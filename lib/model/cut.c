/* The first half of the pipeline as public calls. */
#include "model/recipe.h"

static pcsem_status cut(pcsem_segments *segments, const pcsem_scene *scene,
                        const pcsem_segment_options *options) {
    pcs_choice choice;
    pcs_frame frame;
    PCS_TRY(
        pcs_choose_recipe(segments->context, &segments->plan_arena, options, &scene, 1, &choice));
    PCS_TRY(
        pcs_plan_make(segments->context, &segments->plan_arena, &choice.recipe, &segments->plan));
    PCS_TRY(pcs_plan_frame(segments->plan, &segments->scratch, scene, true, &frame));
    return pcs_plan_cut(segments->plan, segments, scene, &frame, true);
}

pcsem_status pcsem_segments_create(pcsem_segments **out, pcsem_context *context,
                                   const pcsem_scene *scene, const pcsem_segment_options *options) {
    *out = NULL;
    if (!scene) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the scene is NULL");
    }
    pcsem_segments *segments = NULL;
    pcs_arena home = pcs_arena_new(context);
    PCS_NEW(context, &home, segments, 1);
    *segments = pcs_segments_new(context);
    segments->plan_arena = home;
    pcsem_status status = cut(segments, scene, options);
    if (status != PCSEM_OK) {
        pcsem_segments_free(segments);
        return status;
    }
    *out = segments;
    return PCSEM_OK;
}

void pcsem_segments_free(pcsem_segments *segments) {
    if (segments) {
        pcs_segments_release(segments);
    }
}

pcsem_status pcsem_segments_graph(pcsem_segments *segments, const pcsem_graph **graph) {
    *graph = NULL;
    if (!segments->plan) {
        return PCS_FAIL(segments->context, PCSEM_ERROR_ARGUMENT,
                        "only segments from pcsem_segments_create() can be described");
    }
    if (segments->graph.size == 0) {
        PCS_TRY(pcs_plan_describe(segments->plan, segments, &segments->graph));
    }
    *graph = &segments->graph;
    return PCSEM_OK;
}

const char *pcsem_segments_node_column(const pcsem_segments *segments, size_t column) {
    const pcs_plan *plan = segments->plan;
    return plan && column < plan->nodes.width ? plan->nodes.columns[column].name : NULL;
}

const char *pcsem_segments_edge_column(const pcsem_segments *segments, size_t column) {
    const pcs_plan *plan = segments->plan;
    return plan && column < plan->edges.width ? plan->edges.columns[column].name : NULL;
}
