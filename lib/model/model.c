#include "model/model.h"

#include "scene/classes.h"

#include <string.h>

pcsem_status pcs_model_empty(pcsem_context *context, pcsem_model **out) {
    pcs_arena arena = pcs_arena_new(context);
    PCS_NEW_ZEROED(context, &arena, *out, 1);
    (*out)->arena = arena;
    return PCSEM_OK;
}

void pcsem_model_free(pcsem_model *model) {
    while (model) {
        pcsem_model *sparser = model->sparser;
        pcs_arena_release(&model->arena);
        model = sparser;
    }
}

pcsem_status pcs_model_keep_if(pcsem_status status, pcsem_model **model) {
    if (status != PCSEM_OK) {
        pcsem_model_free(*model);
        *model = NULL;
    }
    return status;
}

pcsem_status pcs_model_copy_text(pcsem_context *context, pcsem_model *model, const char *text,
                                 const char **out) {
    PCS_NEW_COPY(context, &model->arena, *out, text, strlen(text) + 1);
    return PCSEM_OK;
}

static pcsem_status fill_new(pcsem_context *context, pcsem_model *model,
                             const pcsem_train_options *options) {
    PCS_TRY(pcs_classes_copy(context, options->classes, &model->arena, &model->classes));
    PCS_NEW_ZEROED(context, &model->arena, model->class_points, model->classes->count);
    return pcs_model_copy_text(context, model, options->notes ? options->notes : "",
                               &model->info.notes);
}

pcsem_status pcs_model_new(pcsem_context *context, const pcsem_train_options *options,
                           pcsem_model **out) {
    PCS_TRY(pcs_model_empty(context, out));
    return pcs_model_keep_if(fill_new(context, *out, options), out);
}

pcsem_status pcs_model_learn(pcsem_context *context, pcsem_model *model, const pcsem_graph *graphs,
                             size_t graph_count, const pcsem_learn_options *learn) {
    const pcsem_classes *classes = model->classes;
    uint32_t objects[PCSEM_MAX_CLASSES];
    uint32_t attributes[PCSEM_MAX_CLASSES];
    for (size_t i = 0; i < classes->count; i++) {
        objects[i] = (uint32_t)pcs_classes_object_number(classes, i);
        attributes[i] = classes->entries[i].attributes;
    }
    pcs_lesson lesson = {.graphs = graphs,
                         .graph_count = graph_count,
                         .class_count = classes->count,
                         .objects = objects,
                         .attributes = attributes,
                         .attribute_count = classes->attribute_count};
    PCS_TRY(pcs_network_train(context, &model->arena, &lesson, learn, &model->network));
    pcs_model_summarise(model);
    return PCSEM_OK;
}

static size_t part_count(const pcs_plan *plan) {
    return 1 + plan->nodes.step_count + plan->edges.step_count;
}

static pcs_stamp stamp_of(const pcs_plan *plan, size_t part, const char **name) {
    if (part == 0) {
        *name = plan->segmenter->name;
        return (pcs_stamp){plan->segmenter->version, 0};
    }
    size_t nodes = plan->nodes.step_count;
    const pcs_step *step =
        part <= nodes ? &plan->nodes.steps[part - 1] : &plan->edges.steps[part - 1 - nodes];
    *name = step->feature->name;
    return (pcs_stamp){step->feature->version, (uint32_t)step->width};
}

pcsem_status pcs_model_set_plan(pcsem_context *context, pcsem_model *model, const char *preset,
                                const pcs_plan *plan) {
    pcs_recipe *recipe = &model->recipe;
    *recipe = plan->recipe;
    PCS_TRY(pcs_model_copy_text(context, model, preset, &model->info.preset));
    PCS_TRY(pcs_model_copy_text(context, model, recipe->segmenter, &recipe->segmenter));
    PCS_TRY(pcs_model_copy_text(context, model, recipe->node_features, &recipe->node_features));
    PCS_TRY(pcs_model_copy_text(context, model, recipe->edge_features, &recipe->edge_features));
    model->info.reach = plan->reach;
    model->stamp_count = part_count(plan);
    PCS_NEW(context, &model->arena, model->stamps, model->stamp_count);
    for (size_t part = 0; part < model->stamp_count; part++) {
        const char *name = NULL;
        model->stamps[part] = stamp_of(plan, part, &name);
    }
    return PCSEM_OK;
}

pcsem_status pcs_model_plan(pcsem_context *context, pcs_arena *arena, const pcsem_model *model,
                            pcs_plan **out) {
    pcsem_status status = pcs_plan_make(context, arena, &model->recipe, out);
    PCS_TRY(pcs_blame(context, status == PCSEM_ERROR_ARGUMENT ? PCSEM_ERROR_FORMAT : status,
                      "the model cannot run here"));
    const pcs_plan *plan = *out;
    for (size_t part = 0; part < PCS_MIN(model->stamp_count, part_count(plan)); part++) {
        const char *name = NULL;
        pcs_stamp now = stamp_of(plan, part, &name);
        pcs_stamp then = model->stamps[part];
        if (now.version != then.version || now.width != then.width) {
            return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                            "the model needs version %u of '%s', with %u columns, but version %u "
                            "is registered, with %u",
                            then.version, name, then.width, now.version, now.width);
        }
    }
    const pcs_network_info *network = pcs_network_describe(model->network);
    bool edges_fit =
        network->options.edges == PCSEM_EDGES_NONE || network->edge_width == plan->edges.width;
    if (model->stamp_count != part_count(plan) || network->node_width != plan->nodes.width ||
        !edges_fit) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "the model is damaged: its features do not fit its weights");
    }
    return PCSEM_OK;
}

void pcs_model_summarise(pcsem_model *model) {
    const pcs_network_info *network = pcs_network_describe(model->network);
    pcsem_model_info *info = &model->info;
    info->segmenter = model->recipe.segmenter;
    info->node_features = model->recipe.node_features;
    info->edge_features = model->recipe.edge_features;
    info->edge_rule = model->recipe.edge_rule;
    info->channels = model->recipe.channels;
    info->voxel = model->recipe.voxel;
    info->context_range = model->recipe.context_range;
    info->node_width = network->node_width;
    info->edge_width = network->edge_width;
    info->learn = &network->options;
    info->validation_iou = network->validation_iou;
    info->class_points = model->class_points;
}

const pcsem_classes *pcsem_model_classes(const pcsem_model *model) {
    return model->classes;
}

const pcsem_model_info *pcsem_model_describe(const pcsem_model *model) {
    return &model->info;
}
