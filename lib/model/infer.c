/* Labelling: run the model's plan, solve the graph, and hand each segment's answer to its points.
 */
#include "model/infer.h"

#include "base/registry.h"
#include "model/airborne.h"
#include "scene/classes.h"
#include "scene/scene.h"

#include <string.h>

static const double usual_vegetation_heights[2] = {0.5, 2};

static pcsem_status forbid_codes(pcsem_infer *infer) {
    const pcsem_classes *classes = infer->given->classes;
    pcsem_infer_options *options = &infer->options;
    if (options->never_count == 0) {
        return PCSEM_OK;
    }
    if (!options->never) {
        return PCS_FAIL(infer->context, PCSEM_ERROR_ARGUMENT, "`never` is NULL, but has a count");
    }
    PCS_NEW_COPY(infer->context, &infer->arena, options->never, options->never,
                 options->never_count);
    PCS_NEW(infer->context, &infer->arena, infer->allowed, classes->count);
    size_t left = 0;
    for (size_t i = 0; i < classes->count; i++) {
        infer->allowed[i] =
            !pcs_code_among(pcsem_classes_code(classes, i), options->never, options->never_count);
        left += infer->allowed[i] && infer->given->class_points[i] > 0;
    }
    if (left == 0) {
        return PCS_FAIL(infer->context, PCSEM_ERROR_ARGUMENT,
                        "the codes never to give leave the model no class");
    }
    return PCSEM_OK;
}

static pcsem_status check_vegetation(pcsem_infer *infer) {
    const pcsem_classes *classes = infer->given->classes;
    pcsem_infer_options *options = &infer->options;
    double *heights = options->vegetation_heights;
    if (heights[0] == 0 && heights[1] == 0) {
        memcpy(heights, usual_vegetation_heights, sizeof usual_vegetation_heights);
    }
    if (!(heights[0] >= 0 && heights[0] <= heights[1])) {
        return PCS_FAIL(infer->context, PCSEM_ERROR_ARGUMENT,
                        "the vegetation heights %g and %g must rise from 0", heights[0],
                        heights[1]);
    }
    int32_t vegetation = pcsem_classes_index(classes, PCS_HIGH_VEGETATION);
    for (int32_t code = PCS_LOW_VEGETATION; code <= PCS_HIGH_VEGETATION; code++) {
        int32_t owner = pcsem_classes_index(classes, code);
        if (vegetation < 0 || (owner >= 0 && owner != vegetation) ||
            pcs_code_among(code, options->never, options->never_count)) {
            return PCS_FAIL(infer->context, PCSEM_ERROR_ARGUMENT,
                            "to split vegetation, code 5 must be a class, and codes 3 to 5 must be "
                            "neither another class's nor forbidden");
        }
    }
    return PCSEM_OK;
}

static pcsem_status use_model(pcsem_infer *infer, const pcsem_model *model) {
    if (model == infer->model) {
        return PCSEM_OK;
    }
    infer->model = NULL;
    infer->plan = NULL;
    pcs_arena_reset(&infer->plan_arena);
    if (model->recipe.segmenter) {
        PCS_TRY(pcs_model_plan(infer->context, &infer->plan_arena, model, &infer->plan));
        infer->plan->optional_channels |= model->airborne ? PCSEM_CHANNEL_RETURNS : 0U;
    }
    infer->model = model;
    return PCSEM_OK;
}

static pcsem_status bind(pcsem_infer *infer, const pcsem_infer_options *given) {
    pcsem_context *context = infer->context;
    pcsem_infer_options *options = &infer->options;
    PCS_TRY(PCS_COPY_SIZED(context, options, given));
    if (options->backend) {
        if (!pcs_lookup(context, PCSEM_REGISTRY_BACKEND, options->backend)) {
            return PCSEM_ERROR_ARGUMENT;
        }
        PCS_NEW_COPY(context, &infer->arena, options->backend, options->backend,
                     strlen(options->backend) + 1);
    }
    if (!(options->min_confidence >= 0 && options->min_confidence <= 1)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the least confidence is %g, not 0 to 1",
                        options->min_confidence);
    }
    if ((options->outputs & PCSEM_OUTPUT_ATTRIBUTES) && !infer->given->classes->attribute_count) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "the model has no attributes: train with a class table that gives some");
    }
    PCS_TRY(forbid_codes(infer));
    if (options->split_vegetation) {
        PCS_TRY(check_vegetation(infer));
    }
    return use_model(infer, infer->given);
}

pcsem_status pcsem_infer_create(pcsem_infer **out, pcsem_context *context, const pcsem_model *model,
                                const pcsem_infer_options *options) {
    *out = NULL;
    if (!model) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the model is NULL");
    }
    pcsem_infer *infer = NULL;
    pcs_arena arena = pcs_arena_new(context);
    PCS_NEW(context, &arena, infer, 1);
    *infer = (pcsem_infer){.arena = arena,
                           .context = context,
                           .given = model,
                           .plan_arena = pcs_arena_new(context),
                           .segments = pcs_segments_new(context)};
    pcsem_status status = bind(infer, options);
    if (status != PCSEM_OK) {
        pcsem_infer_free(infer);
        return status;
    }
    *out = infer;
    return PCSEM_OK;
}

void pcsem_infer_free(pcsem_infer *infer) {
    if (infer) {
        pcs_segments_release(&infer->segments);
        pcs_arena_release(&infer->plan_arena);
        pcs_arena_release(&infer->arena);
    }
}

pcsem_status pcs_infer_adapt(pcsem_infer *infer, const pcsem_scene *scene) {
    const pcsem_model *model = infer->given;
    if (!model->recipe.segmenter) {
        return PCS_FAIL(infer->context, PCSEM_ERROR_ARGUMENT,
                        "the model was trained on graphs, and cannot label scenes");
    }
    pcs_arena_reset(&infer->segments.scratch);
    if (model->airborne) {
        PCS_TRY(pcs_airborne_choose(infer->context, &infer->segments.scratch, infer->given, scene,
                                    &model));
    }
    return use_model(infer, model);
}

pcsem_status pcs_infer_label_nodes(pcsem_infer *infer, const pcs_rows *rows) {
    pcsem_context *context = infer->context;
    const pcsem_infer_options *options = &infer->options;
    pcs_arena *arena = &infer->segments.arena;
    pcs_labelling *labelling = &infer->labelling;
    size_t count = infer->graph.node_count;
    *labelling = (pcs_labelling){.backend = options->backend,
                                 .rule = (int)options->rule,
                                 .time_limit = options->time_limit,
                                 .allowed = infer->allowed,
                                 .rows = rows};
    PCS_NEW(context, arena, labelling->labels, count);
    if ((options->outputs & PCSEM_OUTPUT_CONFIDENCE) || options->min_confidence > 0) {
        PCS_NEW(context, arena, labelling->confidence, count);
    }
    if (options->outputs & PCSEM_OUTPUT_ATTRIBUTES) {
        PCS_NEW(context, arena, labelling->attributes, count);
    }
    if (count == 0) {
        return PCSEM_OK;
    }
    pcs_progress(context, "potentials", 0);
    PCS_TRY(pcs_network_label(context, &infer->segments.scratch, infer->model->network,
                              &infer->graph, labelling));
    for (size_t i = 0; options->min_confidence > 0 && i < count; i++) {
        bool doubtful = labelling->confidence[i] < options->min_confidence;
        labelling->labels[i] = doubtful ? -1 : labelling->labels[i];
    }
    return PCSEM_OK;
}

pcsem_status pcs_infer_label_in(pcsem_infer *infer, const pcsem_scene *scene,
                                const pcs_frame *frame, const pcsem_labels **labels) {
    bool connect = infer->model->info.learn->edges != PCSEM_EDGES_NONE;
    PCS_TRY(pcs_plan_cut(infer->plan, &infer->segments, scene, frame, connect));
    pcs_rows rows[2];
    PCS_TRY(pcs_plan_prepare(infer->plan, &infer->segments, &infer->graph, rows));
    PCS_TRY(pcs_infer_label_nodes(infer, rows));
    if (!pcs_infer_needs_heights(infer)) {
        pcs_segments_drop_pyramid(&infer->segments);
    }
    PCS_TRY(pcs_infer_label_points(infer));
    *labels = &infer->labels;
    return PCSEM_OK;
}

pcsem_status pcsem_infer_label(pcsem_infer *infer, const pcsem_scene *scene,
                               const pcsem_labels **labels) {
    *labels = NULL;
    if (!scene) {
        return PCS_FAIL(infer->context, PCSEM_ERROR_ARGUMENT, "the scene is NULL");
    }
    pcs_frame frame;
    pcs_progress(infer->context, "frame", 0);
    PCS_TRY(pcs_infer_adapt(infer, scene));
    PCS_TRY(pcs_plan_frame(infer->plan, &infer->segments.scratch, scene,
                           !infer->options.label_noise, &frame));
    return pcs_infer_label_in(infer, scene, &frame, labels);
}
