/* Scenes to a model: choose the scale and the channels, make graphs, learn. */
#include "model/model.h"
#include "model/recipe.h"
#include "model/training_set.h"
#include "scene/classes.h"
#include "scene/scene.h"

#include <string.h>

/* A model that needs a channel fails on scenes without it, so the channel must take a share off the
 * loss. Intensity must take most, since it changes with the sensor and the range. A share of a tiny
 * loss would be mere noise. */
static double least_gain(uint32_t channel, double loss) {
    double share = channel == PCSEM_CHANNEL_INTENSITY ? 0.08
                   : channel == PCSEM_CHANNEL_COLOUR  ? 0.015
                                                      : 0.003;
    return share * PCS_MAX(loss, 0.25);
}

typedef struct trainer {
    pcsem_context *context;
    pcs_arena arena;
    pcs_training_set set;
    pcs_choice choice;
    pcs_plan *plan;
} trainer;

static pcsem_status count_points(const trainer *work, pcsem_model *model) {
    pcsem_context *context = work->context;
    const pcsem_classes *classes = model->classes;
    PCS_TRY(pcs_training_set_count(&work->set, model->class_points));
    size_t present = 0;
    for (size_t i = 0; i < classes->count; i++) {
        present += model->class_points[i] > 0;
    }
    if (present == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "%s%s: no labels to learn from: no point has the code of a class",
                        work->set.scenes[0]->name,
                        work->set.scene_count > 1 ? " and the other scenes" : "");
    }
    for (size_t i = 0; i < classes->count; i++) {
        unsigned long long points = model->class_points[i];
        pcs_log(context, points ? PCSEM_LOG_INFO : PCSEM_LOG_WARNING, "class %d %s: %llu points%s",
                pcsem_classes_code(classes, i), pcsem_classes_name(classes, i), points,
                points ? "" : ", so it will never be given");
    }
    return PCSEM_OK;
}

/* Marks the node columns that a plan with only `channels` would still have. Returns how many. */
static pcsem_status mask_columns(trainer *work, uint32_t channels, uint8_t *mask, size_t *width) {
    pcs_recipe recipe = work->plan->recipe;
    pcs_plan *reduced = NULL;
    recipe.channels = channels;
    pcsem_status status = pcs_plan_make(work->context, &work->arena, &recipe, &reduced);
    const pcs_layout *all = &work->plan->nodes;
    *width = 0;
    for (size_t i = 0; status == PCSEM_OK && i < all->width; i++) {
        mask[i] = *width < reduced->nodes.width &&
                  strcmp(all->columns[i].name, reduced->nodes.columns[*width].name) == 0;
        *width += mask[i];
    }
    /* The only wrong argument left is a recipe with no columns at all. */
    return status == PCSEM_ERROR_ARGUMENT ? PCSEM_OK : status;
}

/* Whole scenes are held out where there are several, since channels differ most between scenes. */
static pcsem_status trial_lesson(trainer *work, pcs_lesson *lesson) {
    const pcs_training_set *set = &work->set;
    pcsem_graph *graphs = NULL;
    PCS_NEW_COPY(work->context, &work->arena, graphs, set->graphs, set->graph_count);
    for (size_t i = 0; set->graph_count > 1 && i < set->graph_count; i++) {
        graphs[i].groups = NULL;
    }
    *lesson = (pcs_lesson){.graphs = graphs,
                           .graph_count = set->graph_count,
                           .class_count = set->options->classes->count};
    return PCSEM_OK;
}

static pcsem_status try_channels(trainer *work, uint32_t *channels) {
    pcsem_context *context = work->context;
    pcs_lesson lesson;
    uint8_t *mask = NULL;
    size_t width = work->plan->nodes.width;
    double with = -1;
    PCS_TRY(trial_lesson(work, &lesson));
    PCS_NEW(context, &work->arena, mask, width);
    for (uint32_t left = work->choice.on_trial; left; left &= left - 1) {
        uint32_t channel = left & -left;
        size_t reduced = 0;
        double without = 0;
        pcs_progress(context, "channels", 0);
        PCS_TRY(mask_columns(work, *channels & ~channel, mask, &reduced));
        if (reduced == width) {
            *channels &= ~channel;
        }
        if (reduced == width || reduced == 0) {
            continue;
        }
        if (with < 0) {
            PCS_TRY(pcs_quick_validate(context, &lesson, &with));
        }
        lesson.node_mask = mask;
        PCS_TRY(pcs_quick_validate(context, &lesson, &without));
        bool helps = without - with > least_gain(channel, without);
        pcs_log(context, PCSEM_LOG_INFO,
                "%s is %s: the loss in a trial was %.3f with it, %.3f without",
                pcs_channel_word((pcsem_channel)channel),
                helps ? "used" : "left out, as it gains too little", with, without);
        if (!helps) {
            *channels &= ~channel;
            with = without;
            width = reduced;
        }
    }
    return PCSEM_OK;
}

static pcsem_status build_graphs(trainer *work) {
    PCS_TRY(pcs_plan_make(work->context, &work->arena, &work->choice.recipe, &work->plan));
    PCS_TRY(pcs_training_set_build(&work->set, work->plan));
    if (work->set.node_count == 0) {
        return PCS_FAIL(
            work->context, PCSEM_ERROR_DATA,
            "no labels to learn from: every labelled point is left out or in no segment");
    }
    return PCSEM_OK;
}

static pcsem_status train(trainer *work, pcsem_model *model) {
    pcsem_context *context = work->context;
    pcs_training_set *set = &work->set;
    pcs_recipe *recipe = &work->choice.recipe;
    pcsem_learn_options learn;
    PCS_TRY(PCS_COPY_SIZED(context, &learn, set->options->learn));
    PCS_TRY(count_points(work, model));
    pcs_progress(context, "scale", 0);
    PCS_TRY(pcs_choose_recipe(context, &work->arena, set->options->segments, set->scenes,
                              set->scene_count, &work->choice));
    set->preset = work->choice.preset;
    pcs_learn_options_fill(&learn, &set->preset->learn);
    set->connect = learn.edges != PCSEM_EDGES_NONE;

    PCS_TRY(build_graphs(work));
    PCS_TRY(try_channels(work, &recipe->channels));
    if (recipe->channels != work->plan->recipe.channels) {
        PCS_TRY(build_graphs(work));
    }
    size_t originals = set->node_count;
    PCS_TRY(pcs_training_set_augment(set));
    pcs_segments_release(&set->segments);
    pcs_log(context, PCSEM_LOG_INFO, "voxels of %g m; %zu labelled segments, and %zu in copies",
            recipe->voxel, originals, set->node_count - originals);
    PCS_TRY(pcs_model_set_plan(context, model, set->preset->name, work->plan));
    return pcs_model_learn(context, model, set->graphs, set->graph_count, &learn);
}

static pcsem_status check_scenes(pcsem_context *context, const pcsem_scene *const *scenes,
                                 size_t scene_count, const pcsem_train_options *options) {
    if (!scenes || scene_count == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "there are no scenes to train on");
    }
    for (size_t i = 0; i < scene_count; i++) {
        if (!scenes[i]) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "scene %zu is NULL", i);
        }
    }
    if (options->unlabelled_count > 0 && !options->unlabelled) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "`unlabelled` is NULL, but has a count");
    }
    return PCSEM_OK;
}

pcsem_status pcsem_model_train(pcsem_model **out, pcsem_context *context,
                               const pcsem_scene *const *scenes, size_t scene_count,
                               const pcsem_train_options *options) {
    *out = NULL;
    pcsem_train_options chosen;
    pcsem_classes *found = NULL;
    PCS_TRY(PCS_COPY_SIZED(context, &chosen, options));
    PCS_TRY(check_scenes(context, scenes, scene_count, &chosen));
    if (!chosen.classes) {
        PCS_TRY(pcsem_classes_from_scenes(&found, context, scenes, scene_count, chosen.unlabelled,
                                          chosen.unlabelled_count));
        chosen.classes = found;
    }
    trainer work = {.context = context,
                    .arena = pcs_arena_new(context),
                    .set = {.context = context,
                            .scenes = scenes,
                            .scene_count = scene_count,
                            .options = &chosen,
                            .classes_found = found != NULL,
                            .arena = pcs_arena_new(context),
                            .segments = pcs_segments_new(context)}};
    pcsem_status status = pcs_model_new(context, &chosen, out);
    if (status == PCSEM_OK) {
        status = train(&work, *out);
    }
    pcs_segments_release(&work.set.segments);
    pcs_arena_release(&work.set.arena);
    pcs_arena_release(&work.arena);
    pcsem_classes_free(found);
    return pcs_model_keep_if(status, out);
}
