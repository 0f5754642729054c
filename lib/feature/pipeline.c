/* Runs a plan on a scene. */
#include "feature/plan.h"

#include "base/threads.h"
#include "scene/scene.h"

#include <math.h>

enum {
    BATCH = 128
};

const char *pcs_channel_word(pcsem_channel channel) {
    return channel == PCSEM_CHANNEL_COLOUR      ? "colour"
           : channel == PCSEM_CHANNEL_INTENSITY ? "intensity"
           : channel == PCSEM_CHANNEL_RETURNS   ? "returns"
                                                : "view";
}

uint32_t pcs_scene_channels(const pcsem_scene *scene) {
    bool colour = pcs_scene_has(scene, PCS_RED) && pcs_scene_has(scene, PCS_GREEN) &&
                  pcs_scene_has(scene, PCS_BLUE);
    bool returns =
        pcs_scene_has(scene, PCS_RETURN_NUMBER) && pcs_scene_has(scene, PCS_RETURN_COUNT);
    double camera[3];
    bool view = scene->count > 0 && pcs_scene_camera(scene, 0, camera);
    return (view ? PCSEM_CHANNEL_VIEW : 0U) | (colour ? PCSEM_CHANNEL_COLOUR : 0U) |
           (returns ? PCSEM_CHANNEL_RETURNS : 0U) |
           (pcs_scene_has(scene, PCS_INTENSITY) ? PCSEM_CHANNEL_INTENSITY : 0U);
}

static pcsem_status lacks_channel(const pcs_plan *plan, const pcsem_scene *scene, uint32_t missing,
                                  const char *how) {
    const char *word = pcs_channel_word((pcsem_channel)(missing & -missing));
    return PCS_FAIL(plan->segmenter_setup.context, PCSEM_ERROR_DATA,
                    "%s: the model needs %s, which %s; to do without it, train with "
                    "--channels none, or with a list that leaves out %s",
                    scene->name, word, how, word);
}

pcsem_status pcs_plan_frame(const pcs_plan *plan, pcs_arena *scratch, const pcsem_scene *scene,
                            bool drop_noise, pcs_frame *frame) {
    PCS_TRY(pcs_frame_upright(scratch, scene, drop_noise, frame));
    return pcs_frame_locate(plan->segmenter_setup.context, scratch, frame, scene,
                            plan->recipe.voxel, plan->recipe.channels & PCSEM_CHANNEL_INTENSITY);
}

/* Intensity is taken at face value, so that a calibrated sensor keeps its meaning, unless the scene
 * is plainly on another scale than the training scenes were. */
static double intensity_gain(const pcs_recipe *recipe, const pcs_frame *frame) {
    if (!(recipe->channels & PCSEM_CHANNEL_INTENSITY)) {
        return 0;
    }
    bool same_scale =
        frame->intensity < 2 * recipe->intensity && recipe->intensity < 2 * frame->intensity;
    double typical = same_scale ? recipe->intensity : frame->intensity;
    return typical > 0 ? 1 / typical : 1;
}

static bool all_black(const pcs_voxels *voxels) {
    for (size_t i = 0; i < voxels->count; i++) {
        if (pcs_dot(voxels->colours[i], voxels->colours[i]) > 0) {
            return false;
        }
    }
    return true;
}

/* Many writers fill a channel that they do not have with zeros. */
static pcsem_status refuse_blank_channels(const pcs_plan *plan, const pcsem_segments *segments) {
    enum {
        TELLING_VOXELS = 1000
    };
    const pcs_voxels *voxels = &segments->voxels;
    uint32_t blank = 0;
    if (voxels->count >= TELLING_VOXELS) {
        blank |= voxels->colours && !segments->frame.has_colour && all_black(voxels)
                     ? PCSEM_CHANNEL_COLOUR
                     : 0U;
        blank |= segments->frame.intensity == 0 && plan->recipe.intensity > 0
                     ? plan->recipe.channels & PCSEM_CHANNEL_INTENSITY
                     : 0;
    }
    return blank ? lacks_channel(plan, segments->view.scene, blank, "is all zero here") : PCSEM_OK;
}

pcsem_status pcs_plan_cut(const pcs_plan *plan, pcsem_segments *segments, const pcsem_scene *scene,
                          const pcs_frame *frame, bool connect) {
    const pcs_recipe *recipe = &plan->recipe;
    uint32_t missing = recipe->channels & ~(pcs_scene_channels(scene) | plan->optional_channels);
    if (missing && scene->count > 0) {
        return lacks_channel(plan, scene, missing, "this scene lacks");
    }
    pcs_voxel_options options = {recipe->voxel, recipe->channels & PCSEM_CHANNEL_COLOUR,
                                 recipe->channels & PCSEM_CHANNEL_RETURNS,
                                 intensity_gain(recipe, frame)};
    PCS_TRY(pcs_segments_start(segments, scene, frame, &options));
    PCS_TRY(refuse_blank_channels(plan, segments));
    PCS_TRY(pcs_segments_cut(segments, plan->segmenter, &plan->segmenter_setup));
    if (!connect || segments->view.segment_count == 0) {
        return PCSEM_OK;
    }
    pcs_progress(segments->context, "edges", 0);
    switch (recipe->edge_rule) {
    case PCSEM_CONNECT_RANGE:
        return pcs_connect_in_range(segments, recipe->context_range);
    case PCSEM_CONNECT_NEAREST:
        return pcs_connect_nearest(segments);
    default:
        return pcs_connect_touching(segments);
    }
}

typedef struct feature_job {
    const pcs_layout *layout;
    const pcsem_segments *segments;
    void *states[PCS_MAX_FEATURES];
} feature_job;

PCS_VECTORISED static bool all_features_finite(const float *values, size_t count) {
    int finite = 1;
    for (size_t i = 0; i < count; i++) {
        finite &= fabsf(values[i]) < INFINITY;
    }
    return finite;
}

static pcsem_status compute_rows(const void *state, pcs_span span, float *rows) {
    const feature_job *job = state;
    const pcs_layout *layout = job->layout;

    size_t count = span.end - span.begin;
    for (size_t i = 0; i < layout->step_count; i++) {
        const pcs_step *step = &layout->steps[i];
        pcsem_batch batch = {
            job->segments, job->states[i], span.begin, count, rows + step->first_column,
            layout->width, span.worker};
        PCS_TRY(step->feature->compute(&step->setup, &batch));
    }
    if (all_features_finite(rows, count * layout->width)) {
        return PCSEM_OK;
    }
    size_t bad = 0;
    while (isfinite(rows[bad])) {
        bad++;
    }
    return PCS_FAIL(job->segments->context, PCSEM_ERROR_DATA, "%s: the feature %s is not finite",
                    job->segments->view.scene->name, layout->columns[bad % layout->width].name);
}

static pcsem_status prepare(pcsem_segments *segments, const pcs_layout *layout, size_t count,
                            pcs_rows *rows) {
    feature_job *job = NULL;
    PCS_NEW(segments->context, &segments->scratch, job, 1);
    *job = (feature_job){.layout = layout, .segments = segments};
    *rows = (pcs_rows){compute_rows, job};
    for (size_t i = 0; count > 0 && i < layout->step_count; i++) {
        const pcs_step *step = &layout->steps[i];
        if (step->feature->prepare) {
            PCS_TRY(step->feature->prepare(&step->setup, segments, &job->states[i]));
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_plan_prepare(const pcs_plan *plan, pcsem_segments *segments, pcsem_graph *graph,
                              pcs_rows rows[2]) {
    const pcsem_segments_view *view = &segments->view;
    *graph = (pcsem_graph){.size = sizeof *graph,
                           .node_count = view->segment_count,
                           .node_width = plan->nodes.width,
                           .node_flags = plan->nodes.flags,
                           .edge_count = view->edge_count,
                           .edge_width = plan->edges.width,
                           .edges = view->edges,
                           .edge_flags = plan->edges.flags};
    pcs_progress(segments->context, "features", 0);
    PCS_TRY(prepare(segments, &plan->nodes, view->segment_count, &rows[0]));
    return prepare(segments, &plan->edges, view->edge_count, &rows[1]);
}

typedef struct table_job {
    const feature_job *features;
    float *values;
} table_job;

static pcsem_status fill_table(void *argument, pcs_span span) {
    const table_job *job = argument;
    return compute_rows(job->features, span,
                        job->values + span.begin * job->features->layout->width);
}

static pcsem_status tabulate(pcsem_segments *segments, pcs_rows rows, size_t count,
                             const float **values) {
    table_job job = {.features = rows.state};
    PCS_NEW(segments->context, &segments->scratch, job.values, count * job.features->layout->width);
    *values = job.values;
    return pcs_parallel(segments->context, count, BATCH, fill_table, &job);
}

pcsem_status pcs_plan_describe(const pcs_plan *plan, pcsem_segments *segments, pcsem_graph *graph) {
    pcs_rows rows[2];
    PCS_TRY(pcs_plan_prepare(plan, segments, graph, rows));
    pcs_progress(segments->context, "features", 0);
    PCS_TRY(tabulate(segments, rows[0], graph->node_count, &graph->node_features));
    return tabulate(segments, rows[1], graph->edge_count, &graph->edge_features);
}
