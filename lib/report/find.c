#include "report/finder.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_length(double metres) {
    return isfinite(metres) && metres >= 0;
}

static pcsem_status start_finder(pcsem_finder *finder, const pcsem_model *model,
                                 const pcsem_find_options *given) {
    pcsem_context *context = finder->context;
    pcsem_find_options *options = &finder->options;
    pcsem_infer_options labelling;
    PCS_TRY(PCS_COPY_SIZED(context, options, given));
    PCS_TRY(PCS_COPY_SIZED(context, &labelling, options->infer));
    if (!is_length(options->gap) || !is_length(options->spacing)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a search's gap and spacing must be lengths in metres, not %g and %g",
                        options->gap, options->spacing);
    }
    options->infer = NULL;
    options->min_points = options->min_points ? options->min_points : 20;
    options->places = options->places ? options->places : 5;
    labelling.outputs |= PCSEM_OUTPUT_CONFIDENCE;
    return pcsem_infer_create(&finder->infer, context, model, &labelling);
}

pcsem_status pcsem_finder_create(pcsem_finder **out, pcsem_context *context,
                                 const pcsem_model *model, const pcsem_find_options *options) {
    if (!out || !context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    *out = NULL;
    pcs_arena home = pcs_arena_new(context);
    pcsem_finder *finder = NULL;
    PCS_NEW(context, &home, finder, 1);
    *finder = (pcsem_finder){.home = home, .context = context, .arena = pcs_arena_new(context)};
    pcsem_status status = start_finder(finder, model, options);
    if (status != PCSEM_OK) {
        pcsem_finder_free(finder);
        return status;
    }
    *out = finder;
    return PCSEM_OK;
}

void pcsem_finder_free(pcsem_finder *finder) {
    if (finder) {
        pcsem_infer_free(finder->infer);
        pcs_arena_release(&finder->arena);
        pcs_arena_release(&finder->home);
    }
}

/* Marks the class of that name or, if there is none, the parts of the object of that name. */
static pcsem_status choose_classes(pcsem_finder *finder, const char *name) {
    const pcsem_classes *classes = finder->infer->given->classes;
    int32_t named = pcsem_classes_named(classes, name);
    char known[PCS_MESSAGE_SIZE / 2] = "";
    bool any = false;
    for (size_t index = 0; index < pcsem_classes_count(classes); index++) {
        const char *object = pcsem_classes_object(classes, index);
        bool is_part = object && strcasecmp_l(object, name, finder->context->c_locale) == 0;
        finder->wanted[index] = named >= 0 ? index == (size_t)named : is_part;
        any = any || finder->wanted[index];
        size_t length = strlen(known);
        pcs_format(finder->context, known + length, sizeof known - length, "%s%s",
                   index > 0 ? ", " : "", pcsem_classes_name(classes, index));
    }
    if (!any) {
        return PCS_FAIL(finder->context, PCSEM_ERROR_ARGUMENT,
                        "the model has no class or object called '%s'; its classes are %s", name,
                        known);
    }
    return PCSEM_OK;
}

pcsem_status pcsem_finder_search(pcsem_finder *finder, const pcsem_scene *scene, const char *name,
                                 const pcsem_found **found) {
    if (!finder) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (!scene || !name || !found) {
        return PCS_FAIL(finder->context, PCSEM_ERROR_ARGUMENT,
                        "a search needs a scene, a name and somewhere to put its result");
    }
    *found = NULL;
    finder->found = (pcsem_found){0};
    pcs_arena_reset(&finder->arena);
    PCS_TRY(choose_classes(finder, name));
    PCS_TRY(pcsem_infer_label(finder->infer, scene, &finder->found.labels));
    PCS_TRY(pcs_find_instances(finder));
    PCS_TRY(pcs_find_places(finder));
    *found = &finder->found;
    return PCSEM_OK;
}
