/* From a recipe's words to vtables, parameters and columns. */
#include "feature/plan.h"

#include "base/registry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_ITEM = 1024,
    LARGEST_PARAMETER = 1000000
};

static const double voxel_range[2] = {1e-5, 1e3};

/* One "name:key=value:key=value" of a list, cut up in place. */
typedef struct item {
    char text[LONGEST_ITEM];
    const char *name;
    const char *keys[PCS_MAX_PARAMETERS];
    double values[PCS_MAX_PARAMETERS];
    size_t count;
} item;

static pcsem_status parse_item(pcsem_context *context, const char *text, size_t length, bool named,
                               item *out) {
    if (length >= sizeof out->text) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "'%.40s...' is too long", text);
    }
    memcpy(out->text, text, length);
    out->text[length] = '\0';
    out->count = 0;
    char *rest = NULL;
    char *word = strtok_r(out->text, ": ", &rest);
    out->name = named && word ? word : "";
    for (word = named ? strtok_r(NULL, ": ", &rest) : word; word;
         word = strtok_r(NULL, ": ", &rest)) {
        char *equals = strchr(word, '=');
        char *end = NULL;
        double value = equals ? strtod_l(equals + 1, &end, context->c_locale) : NAN;
        if (!equals || end == equals + 1 || *end || !(fabs(value) <= LARGEST_PARAMETER) ||
            out->count == PCS_MAX_PARAMETERS) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                            "in '%.*s', '%s' should be one of up to %d NAME=NUMBER, within %d",
                            (int)length, text, word, PCS_MAX_PARAMETERS, LARGEST_PARAMETER);
        }
        *equals = '\0';
        out->keys[out->count] = word;
        out->values[out->count++] = value;
    }
    return PCSEM_OK;
}

typedef struct planner {
    pcsem_context *context;
    pcs_arena *arena;
    pcs_plan *plan;
    char spelled[LONGEST_ITEM]; /* The last item, with all its parameters. */
} planner;

static void spell(planner *maker, const char *name, const item *parameters) {
    char *text = maker->spelled;
    pcs_format(maker->context, text, LONGEST_ITEM, "%s", name);
    for (size_t i = 0; i < parameters->count; i++) {
        size_t length = strlen(text);
        pcs_format(maker->context, text + length, LONGEST_ITEM - length, ":%s=%.15g",
                   parameters->keys[i], parameters->values[i]);
    }
}

static pcsem_status make_setup(planner *maker, const item *given, const char *defaults, void *user,
                               pcsem_setup *setup) {
    pcsem_context *context = maker->context;
    defaults = defaults ? defaults : "";
    item known;
    PCS_TRY(parse_item(context, defaults, strlen(defaults), false, &known));
    for (size_t i = 0; i < given->count; i++) {
        size_t place = 0;
        while (place < known.count && strcmp(known.keys[place], given->keys[i]) != 0) {
            place++;
        }
        if (place == known.count) {
            return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "'%s' has no parameter '%s'; it has: %s",
                            given->name, given->keys[i], known.count ? defaults : "none");
        }
        known.values[place] = given->values[i];
    }
    spell(maker, given->name, &known);
    const pcs_recipe *recipe = &maker->plan->recipe;
    *setup =
        (pcsem_setup){context, user, NULL, recipe->voxel, recipe->context_range, recipe->channels};
    PCS_NEW_COPY(context, maker->arena, setup->parameters, known.values, known.count);
    return PCSEM_OK;
}

static pcsem_status plan_segmenter(planner *maker) {
    pcs_plan *plan = maker->plan;
    const char *text = plan->recipe.segmenter;
    item given;
    PCS_TRY(parse_item(maker->context, text, strlen(text), true, &given));
    plan->segmenter = pcs_lookup(maker->context, PCSEM_REGISTRY_SEGMENTER, given.name);
    if (!plan->segmenter) {
        return PCSEM_ERROR_ARGUMENT;
    }
    PCS_TRY(make_setup(maker, &given, plan->segmenter->parameters, plan->segmenter->user,
                       &plan->segmenter_setup));
    PCS_NEW_COPY(maker->context, maker->arena, plan->recipe.segmenter, maker->spelled,
                 strlen(maker->spelled) + 1);
    return PCSEM_OK;
}

static pcsem_status name_columns(planner *maker, pcs_layout *layout) {
    PCS_NEW_ZEROED(maker->context, maker->arena, layout->columns, layout->width);
    PCS_NEW(maker->context, maker->arena, layout->flags, layout->width);
    for (const pcs_step *step = layout->steps; step < layout->steps + layout->step_count; step++) {
        for (size_t i = 0; i < step->width; i++) {
            pcsem_column *column = &layout->columns[step->first_column + i];
            pcs_format(maker->context, column->name, sizeof column->name, "%s_%zu",
                       step->feature->name, i);
            if (step->feature->column) {
                step->feature->column(&step->setup, i, column);
            }
            column->name[sizeof column->name - 1] = '\0';
            layout->flags[step->first_column + i] = (uint8_t)column->flags;
        }
    }
    return PCSEM_OK;
}

/* Appends the feature to the layout, unless it has no columns. */
static pcsem_status add_step(planner *maker, pcsem_registry registry, const item *given,
                             pcs_layout *layout) {
    pcs_step step = {.feature = pcs_lookup(maker->context, registry, given->name),
                     .first_column = layout->width};
    if (!step.feature) {
        return PCSEM_ERROR_ARGUMENT;
    }
    PCS_TRY(make_setup(maker, given, step.feature->parameters, step.feature->user, &step.setup));
    step.width = step.feature->width(&step.setup);
    if (step.width > PCSEM_MAX_COLUMNS - layout->width || layout->step_count == PCS_MAX_FEATURES) {
        return PCS_FAIL(maker->context, PCSEM_ERROR_LIMIT,
                        "'%s' passes the limit of %d features and %d columns", given->name,
                        PCS_MAX_FEATURES, PCSEM_MAX_COLUMNS);
    }
    if (step.width > 0) {
        layout->steps[layout->step_count++] = step;
        layout->width += step.width;
        double reach = step.feature->reach ? step.feature->reach(&step.setup) : 0;
        maker->plan->reach = fmax(maker->plan->reach, reach);
    }
    return PCSEM_OK;
}

static pcsem_status plan_features(planner *maker, pcsem_registry registry, const char **list,
                                  pcs_layout *layout) {
    char *spelled = NULL;
    size_t used = 0;
    PCS_NEW(maker->context, maker->arena, layout->steps, PCS_MAX_FEATURES);
    PCS_NEW(maker->context, maker->arena, spelled, (size_t)PCS_MAX_FEATURES * LONGEST_ITEM);
    spelled[0] = '\0';
    for (const char *text = *list + strspn(*list, ", "); *text; text += strspn(text, ", ")) {
        size_t length = strcspn(text, ",");
        size_t before = layout->step_count;
        item given;
        PCS_TRY(parse_item(maker->context, text, length, true, &given));
        PCS_TRY(add_step(maker, registry, &given, layout));
        if (layout->step_count > before) {
            pcs_format(maker->context, spelled + used, LONGEST_ITEM, "%s%s", used ? "," : "",
                       maker->spelled);
            used += strlen(spelled + used);
        }
        text += length;
    }
    *list = spelled;
    return name_columns(maker, layout);
}

static pcsem_status check_recipe(pcsem_context *context, const pcs_recipe *recipe) {
    if (!(recipe->voxel >= voxel_range[0] && recipe->voxel <= voxel_range[1])) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the voxel is %g m, not from %g to %g",
                        recipe->voxel, voxel_range[0], voxel_range[1]);
    }
    if (recipe->edge_rule < PCSEM_CONNECT_TOUCHING || recipe->edge_rule > PCSEM_CONNECT_NEAREST) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "there is no edge rule %d",
                        (int)recipe->edge_rule);
    }
    if (!(recipe->context_range >= 0 && recipe->context_range <= LARGEST_PARAMETER)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the context range cannot be %g m",
                        recipe->context_range);
    }
    return PCSEM_OK;
}

pcsem_status pcs_plan_make(pcsem_context *context, pcs_arena *arena, const pcs_recipe *recipe,
                           pcs_plan **out) {
    PCS_TRY(check_recipe(context, recipe));
    planner maker = {.context = context, .arena = arena};
    PCS_NEW_ZEROED(context, arena, maker.plan, 1);
    pcs_plan *plan = maker.plan;
    plan->recipe = *recipe;
    plan->optional_channels = PCSEM_CHANNEL_VIEW;
    plan->reach = recipe->edge_rule == PCSEM_CONNECT_RANGE ? recipe->context_range : 0;
    PCS_TRY(plan_segmenter(&maker));
    PCS_TRY(plan_features(&maker, PCSEM_REGISTRY_NODE_FEATURE, &plan->recipe.node_features,
                          &plan->nodes));
    PCS_TRY(plan_features(&maker, PCSEM_REGISTRY_EDGE_FEATURE, &plan->recipe.edge_features,
                          &plan->edges));
    if (plan->nodes.width == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "the node features '%s' give no columns with the channels in use",
                        recipe->node_features);
    }
    *out = plan;
    return PCSEM_OK;
}
