#include "model/recipe.h"

#include "base/sort.h"
#include "scene/scene.h"
#include "space/scale.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    SAMPLED_SCENES = 15,
    BLOCK = 1024
};

/* For scenes with no points, which any size suits. */
static const double idle_voxel = 0.1;

static pcsem_status choose_features(pcsem_context *context, pcs_arena *arena, const char *given,
                                    const char *preset, const char **out) {
    *out = given ? given : preset;
    if (given && given[0] == '+') {
        size_t size = strlen(preset) + strlen(given) + 1;
        char *joined = NULL;
        PCS_NEW(context, arena, joined, size);
        pcs_format(context, joined, size, "%s,%s", preset, given + 1);
        *out = joined;
    }
    return PCSEM_OK;
}

static pcsem_status parse_channels(pcsem_context *context, const char *list, uint32_t *channels) {
    static const struct {
        const char *word;
        uint32_t channel;
    } words[] = {{"none", 0},
                 {"colour", PCSEM_CHANNEL_COLOUR},
                 {"color", PCSEM_CHANNEL_COLOUR},
                 {"intensity", PCSEM_CHANNEL_INTENSITY},
                 {"returns", PCSEM_CHANNEL_RETURNS},
                 {"view", PCSEM_CHANNEL_VIEW}};
    *channels = 0;
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t length = strcspn(list, ", ");
        size_t i = 0;
        while (i < PCS_COUNT(words) &&
               (strlen(words[i].word) != length ||
                strncasecmp_l(list, words[i].word, length, context->c_locale) != 0)) {
            i++;
        }
        if (i == PCS_COUNT(words)) {
            return PCS_FAIL(
                context, PCSEM_ERROR_ARGUMENT,
                "unknown channel '%.*s'; there are colour, intensity, returns, view and none",
                (int)length, list);
        }
        *channels |= words[i].channel;
        list += length;
    }
    return PCSEM_OK;
}

static bool varies(const pcsem_scene *scene, pcs_channel channel) {
    float first = 0;
    for (size_t start = 0; start < scene->count; start += BLOCK) {
        float values[BLOCK];
        size_t count = PCS_MIN(scene->count - start, (size_t)BLOCK);
        pcs_scene_channel(scene, channel, start, count, values);
        first = start == 0 ? values[0] : first;
        for (size_t i = 0; i < count; i++) {
            if (values[i] != first) {
                return true;
            }
        }
    }
    return false;
}

static uint32_t varying_channels(const pcsem_scene *scene) {
    bool colour = varies(scene, PCS_RED) || varies(scene, PCS_GREEN) || varies(scene, PCS_BLUE);
    return pcs_scene_channels(scene) &
           (PCSEM_CHANNEL_VIEW | (colour ? PCSEM_CHANNEL_COLOUR : 0U) |
            (varies(scene, PCS_INTENSITY) ? PCSEM_CHANNEL_INTENSITY : 0U) |
            (varies(scene, PCS_RETURN_COUNT) ? PCSEM_CHANNEL_RETURNS : 0U));
}

static double median_of_positive(double *values, size_t count) {
    pcs_sort_doubles(values, count);
    size_t first = 0;
    while (first < count && values[first] <= 0) {
        first++;
    }
    return first < count ? (values[(first + count) / 2] + values[(first + count - 1) / 2]) / 2 : 0;
}

static double two_figures(double value) {
    double unit = pow(10, 1 - floor(log10(value)));
    return round(value * unit) / unit;
}

static pcsem_status measure_scenes(pcsem_context *context, pcs_arena *scratch,
                                   const pcsem_scene *const *scenes, size_t scene_count,
                                   pcs_choice *choice) {
    pcs_recipe *recipe = &choice->recipe;
    size_t count = PCS_MIN(scene_count, (size_t)SAMPLED_SCENES);
    double values[SAMPLED_SCENES];
    if (recipe->voxel == 0) {
        for (size_t i = 0; i < count; i++) {
            PCS_TRY(pcs_suggest_voxel(
                context, scratch, scenes[i * scene_count / count],
                PCS_USUAL_POINTS_PER_VOXEL * fmax(choice->preset->crowding, 1), &values[i]));
        }
        double voxel = median_of_positive(values, count) * choice->preset->voxel_factor;
        recipe->voxel = voxel > 0 ? two_figures(voxel) : idle_voxel;
    }
    if (recipe->channels & PCSEM_CHANNEL_INTENSITY) {
        for (size_t i = 0; i < count; i++) {
            const pcsem_scene *scene = scenes[i * scene_count / count];
            pcs_frame frame;
            PCS_TRY(pcs_frame_upright(scratch, scene, true, &frame));
            PCS_TRY(pcs_frame_locate(context, scratch, &frame, scene, idle_voxel, true));
            values[i] = frame.intensity;
        }
        recipe->intensity = median_of_positive(values, count);
    }
    return PCSEM_OK;
}

pcsem_status pcs_choose_recipe(pcsem_context *context, pcs_arena *arena,
                               const pcsem_segment_options *options,
                               const pcsem_scene *const *scenes, size_t scene_count,
                               pcs_choice *choice) {
    pcsem_segment_options given;
    const pcs_preset *preset = NULL;
    PCS_TRY(PCS_COPY_SIZED(context, &given, options));
    PCS_TRY(pcs_preset_find(context, given.preset, &preset));
    *choice = (pcs_choice){.preset = preset};
    pcs_recipe *recipe = &choice->recipe;
    recipe->segmenter = given.segmenter ? given.segmenter : preset->segmenter;
    recipe->edge_rule = given.edge_rule ? given.edge_rule : preset->edge_rule;
    recipe->context_range = given.context_range != 0 ? given.context_range : preset->context_range;
    recipe->voxel = given.voxel;
    PCS_TRY(choose_features(context, arena, given.node_features, preset->node_features,
                            &recipe->node_features));
    PCS_TRY(choose_features(context, arena, given.edge_features, preset->edge_features,
                            &recipe->edge_features));
    if (given.channels) {
        PCS_TRY(parse_channels(context, given.channels, &recipe->channels));
    } else {
        recipe->channels = UINT32_MAX;
        for (size_t i = 0; i < scene_count; i++) {
            recipe->channels &= varying_channels(scenes[i]);
        }
        choice->on_trial = recipe->channels & ~preset->trusted_channels;
    }
    pcs_arena scratch = pcs_arena_new(context);
    pcsem_status status = measure_scenes(context, &scratch, scenes, scene_count, choice);
    pcs_arena_release(&scratch);
    return status;
}
