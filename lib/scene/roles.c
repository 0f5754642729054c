/* What fields mean, from their names. */
#include "scene/scene.h"

#include <string.h>

/* A field with a usual name wins over one with a rare name, wherever it stands. */
static const struct {
    const char *usual;
    const char *rare;
} SPELLINGS[PCS_ROLE_COUNT] = {
    [PCS_RED] = {"red", "r diffusered"},
    [PCS_GREEN] = {"green", "g diffusegreen"},
    [PCS_BLUE] = {"blue", "b diffuseblue"},
    [PCS_INTENSITY] = {"intensity", "i intensities reflectance remission reflectivity"},
    [PCS_RETURN_NUMBER] = {"returnnumber", "returnnum"},
    [PCS_RETURN_COUNT] = {"numberofreturns", "numreturns returncount"},
    [PCS_ROLE_X] = {"x", "easting east longitude lon"},
    [PCS_ROLE_Y] = {"y", "northing north latitude lat"},
    [PCS_ROLE_Z] = {"z", "elevation height altitude alt"},
    [PCS_ROLE_LABEL] = {"label labels classification class classid semantic semanticlabel", ""},
    [PCS_ROLE_LAS_CLASS] = {"classification", ""},
    [PCS_ROLE_WITHHELD] = {"withheld", ""},
};

size_t pcs_role_of(const char *name) {
    size_t role = 0;
    while (role < PCS_ROLE_COUNT && !pcs_name_among(name, SPELLINGS[role].usual) &&
           !pcs_name_among(name, SPELLINGS[role].rare)) {
        role++;
    }
    return role;
}

const char *pcs_role_name(size_t role) {
    static const char *const NAMES[] = {
        "red", "green", "blue", "intensity", "return_number", "number_of_returns", "x", "y", "z"};
    return NAMES[role];
}

bool pcs_scene_has_axes(const pcsem_scene *scene) {
    const pcs_field *axes = &scene->roles[PCS_ROLE_X];
    return axes[0].type && axes[1].type && axes[2].type;
}

bool pcs_field_is_packed_colour(const pcs_field *field) {
    return pcs_type_size(field->type) == 4 && field->scale == 0 && field->width == 1 &&
           pcs_name_among(field->name, "rgb rgba");
}

bool pcs_scene_plays(const pcsem_scene *scene, const pcs_field *field, size_t role) {
    return scene->roles[role].name == field->name;
}

bool pcs_scene_is_axis(const pcsem_scene *scene, const pcs_field *field) {
    return pcs_scene_plays(scene, field, PCS_ROLE_X) || pcs_scene_plays(scene, field, PCS_ROLE_Y) ||
           pcs_scene_plays(scene, field, PCS_ROLE_Z);
}

static pcs_field first_among(const pcsem_scene *scene, const char *spellings) {
    for (size_t i = 0; i < scene->field_count; i++) {
        if (!scene->fields[i].words && pcs_name_among(scene->fields[i].name, spellings)) {
            return scene->fields[i];
        }
    }
    return (pcs_field){0};
}

static void resolve_colour(pcsem_scene *scene) {
    pcs_field *colour = &scene->roles[PCS_RED];
    if (colour[0].type && colour[1].type && colour[2].type) {
        return;
    }
    memset(colour, 0, 3 * sizeof *colour);
    pcs_field bytes = first_among(scene, "rgb rgba");
    if (bytes.type && pcs_field_is_packed_colour(&bytes)) {
        bytes.type = PCSEM_UINT8;
        for (size_t channel = 0; channel < 3; channel++) {
            colour[channel] = pcs_field_element(&bytes, 2 - channel);
        }
    }
}

void pcs_scene_resolve(pcsem_scene *scene) {
    for (size_t role = 0; role < PCS_ROLE_COUNT; role++) {
        scene->roles[role] = first_among(scene, SPELLINGS[role].usual);
        if (!scene->roles[role].type) {
            scene->roles[role] = first_among(scene, SPELLINGS[role].rare);
        }
    }
    resolve_colour(scene);
    /* Where LAS had to round the intensity, we wrote this as well. */
    pcs_field exact = first_among(scene, "exactintensity");
    scene->roles[PCS_INTENSITY] = exact.type ? exact : scene->roles[PCS_INTENSITY];
    if (!scene->las_classes) {
        scene->roles[PCS_ROLE_LAS_CLASS] = (pcs_field){0};
        scene->roles[PCS_ROLE_WITHHELD] = (pcs_field){0};
    }
    if (scene->label_name) {
        const pcs_field *chosen = pcs_scene_find(scene, scene->label_name);
        scene->roles[PCS_ROLE_LABEL] = chosen && !chosen->words ? *chosen : (pcs_field){0};
    }
}

const pcs_field *pcs_scene_find(const pcsem_scene *scene, const char *name) {
    static const char PREFIX[] = "scalar_";
    const pcs_field *similar = NULL;
    for (size_t i = 0; i < scene->field_count; i++) {
        const char *own = scene->fields[i].name;
        if (strcmp(own, name) == 0) {
            return &scene->fields[i];
        }
        bool prefixed = strncmp(own, PREFIX, sizeof PREFIX - 1) == 0;
        if (!similar && (pcs_same_text(own, name) ||
                         (prefixed && pcs_same_text(own + sizeof PREFIX - 1, name)))) {
            similar = &scene->fields[i];
        }
    }
    return similar;
}

pcsem_status pcs_scene_lacks(const pcsem_scene *scene, const char *problem) {
    char list[PCS_MESSAGE_SIZE / 2] = "none";
    size_t length = 0;
    for (size_t i = 0; i < scene->field_count && length < sizeof list; i++) {
        length += (size_t)pcs_format(scene->context, list + length, sizeof list - length, "%s%s",
                                     i > 0 ? ", " : "", scene->fields[i].name);
    }
    return PCS_FAIL(scene->context, PCSEM_ERROR_DATA, "%s: %s; its fields are %s", scene->name,
                    problem, list);
}
