/* A scene's life, and its fields. */
#include "scene/scene.h"

#include "base/threads.h"

#include <math.h>
#include <string.h>

pcsem_status pcsem_scene_create(pcsem_scene **out, pcsem_context *context) {
    if (!out || !context) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "a scene needs an address and a context");
    }
    *out = NULL;
    pcs_arena home = pcs_arena_new(context);
    struct {
        pcsem_scene scene;
        pcs_memo memo;
    } *both = NULL;
    PCS_NEW_ZEROED(context, &home, both, 1);
    both->scene = (pcsem_scene){
        .context = context, .home = home, .arena = pcs_arena_new(context), .memo = &both->memo};
    *out = &both->scene;
    return pcsem_scene_set_points(*out, 0, PCSEM_FLOAT32, NULL, 0);
}

void pcsem_scene_free(pcsem_scene *scene) {
    if (scene) {
        pcs_arena_release(&scene->arena);
        pcs_arena_release(&scene->home);
    }
}

size_t pcsem_scene_size(const pcsem_scene *scene) {
    return scene ? scene->count : 0;
}

static void forget(pcsem_scene *scene) {
    atomic_store(&scene->memo->colour_range, 0);
    atomic_store(&scene->memo->zeros, 0);
}

pcsem_status pcs_check_point_count(pcsem_context *context, uint64_t count) {
    if (count > PCSEM_MAX_POINTS) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT,
                        "%ju points are over the limit of %d in one scene", (uintmax_t)count,
                        PCSEM_MAX_POINTS);
    }
    return PCSEM_OK;
}

pcsem_status pcs_scene_clear(pcsem_scene *scene, size_t count) {
    PCS_TRY(pcs_check_point_count(scene->context, count));
    pcs_arena_reset(&scene->arena);
    *scene = (pcsem_scene){.context = scene->context,
                           .home = scene->home,
                           .arena = scene->arena,
                           .sensor = scene->sensor,
                           .memo = scene->memo,
                           .name = "scene",
                           .format = "memory",
                           .count = count,
                           .units = {1, 1, 1}};
    forget(scene);
    return PCSEM_OK;
}

static bool name_taken(const pcsem_scene *scene, const char *name) {
    const pcs_field *found = pcs_scene_find(scene, name);
    return found && strcmp(found->name, name) == 0;
}

pcsem_status pcs_scene_add(pcsem_scene *scene, pcs_field field) {
    pcsem_context *context = scene->context;
    if (scene->field_count == PCSEM_MAX_FIELDS) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT, "there are over %d fields, which is the limit",
                        PCSEM_MAX_FIELDS);
    }
    if (scene->field_count == scene->field_capacity) {
        size_t capacity = 2 * scene->field_capacity + 8;
        pcs_field *fields = NULL;
        PCS_NEW(context, &scene->arena, fields, capacity);
        for (size_t i = 0; i < scene->field_count; i++) {
            fields[i] = scene->fields[i];
        }
        scene->fields = fields;
        scene->field_capacity = capacity;
    }
    size_t size = strlen(field.name) + sizeof "_1024";
    char *name = NULL;
    PCS_NEW(context, &scene->arena, name, size);
    pcs_format(context, name, size, name_taken(scene, field.name) ? "%s_%zu" : "%s", field.name,
               scene->field_count + 1);
    field.name = name;
    field.width = PCS_MAX(field.width, (size_t)1);
    scene->fields[scene->field_count++] = field;
    return PCSEM_OK;
}

pcsem_status pcs_scene_column(pcsem_scene *scene, const char *name, pcsem_type type,
                              pcs_field *out) {
    const pcs_field *old = pcs_scene_find(scene, name);
    pcs_field field = {
        .name = old ? old->name : name, .type = type, .stride = pcs_type_size(type), .width = 1};
    if (old && !old->in_record && old->type == type && old->stride == field.stride) {
        field.data = old->data;
    } else {
        PCS_ALLOCATED(scene->context,
                      field.data = pcs_arena_take(&scene->arena, scene->count, field.stride));
    }
    size_t index = old ? (size_t)(old - scene->fields) : scene->field_count;
    if (old) {
        scene->fields[index] = field;
    } else {
        PCS_TRY(pcs_scene_add(scene, field));
    }
    *out = scene->fields[index];
    return PCSEM_OK;
}

void pcs_scene_bind(pcsem_scene *scene, uint8_t *records, size_t count) {
    scene->records = records;
    scene->count = count;
    for (size_t i = 0; i < scene->field_count; i++) {
        pcs_field *field = &scene->fields[i];
        if (field->in_record) {
            field->data = records + (count > 0 ? field->place : 0);
            field->stride = scene->record_size;
        }
    }
    forget(scene);
    pcs_scene_resolve(scene);
}

/* A view of a caller's array, whose points each hold `width` values. */
static pcsem_status view_array(const pcsem_scene *scene, pcsem_type type, const void *values,
                               size_t stride, size_t width, pcs_field *out) {
    size_t size = width * pcs_type_size(type);
    if (size == 0) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT, "%d is not a pcsem_type", (int)type);
    }
    if (stride != 0 && stride < size) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT,
                        "a stride of %zu is less than a point's %zu bytes", stride, size);
    }
    *out = (pcs_field){
        .type = type, .data = (uint8_t *)values, .stride = stride ? stride : size, .width = width};
    return PCSEM_OK;
}

typedef struct axes_job {
    const pcs_field *given;
    uint8_t *records;
} axes_job;

static pcsem_status copy_some_axes(void *argument, pcs_span span) {
    const axes_job *job = argument;
    size_t size = 3 * pcs_type_size(job->given->type);
    size_t stride = job->given->stride;
    pcs_copy_strided(job->records + span.begin * size, size, job->given->data + span.begin * stride,
                     stride, size, span.end - span.begin);
    return PCSEM_OK;
}

static pcsem_status copy_axes(pcsem_scene *scene, const pcs_field *given) {
    size_t size = pcs_type_size(given->type);
    uint8_t *records = NULL;
    scene->record_size = 3 * size;
    PCS_ALLOCATED(scene->context, records = pcs_arena_take(&scene->arena, scene->count, 3 * size));
    PCS_TRY(pcs_parallel(scene->context, scene->count, PCS_POINT_CHUNK, copy_some_axes,
                         &(axes_job){given, records}));
    for (size_t axis = 0; axis < 3; axis++) {
        pcs_field field = {.name = pcs_role_name(PCS_ROLE_X + axis),
                           .type = given->type,
                           .in_record = true,
                           .place = axis * size};
        PCS_TRY(pcs_scene_add(scene, field));
    }
    pcs_scene_bind(scene, records, scene->count);
    return PCSEM_OK;
}

pcsem_status pcsem_scene_set_points(pcsem_scene *scene, size_t count, pcsem_type type,
                                    const void *xyz, size_t stride) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    pcs_field given;
    PCS_TRY(view_array(scene, type, xyz, stride, 3, &given));
    PCS_TRY(pcs_scene_clear(scene, count));
    return xyz ? copy_axes(scene, &given) : PCSEM_OK;
}

static pcsem_status view_named_array(const pcsem_scene *scene, const char *name, pcsem_type type,
                                     const void *values, size_t stride, pcs_field *out) {
    if (!scene || !name || !*name || (!values && scene->count > 0)) {
        return PCS_FAIL(scene ? scene->context : NULL, PCSEM_ERROR_ARGUMENT,
                        "a field needs a name and an array");
    }
    return view_array(scene, type, values, stride, 1, out);
}

pcsem_status pcsem_scene_set_field(pcsem_scene *scene, const char *name, pcsem_type type,
                                   const void *values, size_t stride) {
    pcs_field given;
    pcs_field column;
    PCS_TRY(view_named_array(scene, name, type, values, stride, &given));
    PCS_TRY(pcs_scene_column(scene, name, type, &column));
    pcs_field_copy(&column, &given, 0, scene->count);
    size_t role = pcs_role_of(name);
    if (role != PCS_ROLE_COUNT && role != PCS_ROLE_LABEL) {
        forget(scene);
    }
    pcs_scene_resolve(scene);
    return PCSEM_OK;
}

pcsem_status pcsem_scene_get_field(const pcsem_scene *scene, const char *name, pcsem_type type,
                                   void *values, size_t stride) {
    pcs_field out;
    PCS_TRY(view_named_array(scene, name, type, values, stride, &out));
    size_t role = pcs_role_of(name);
    if (pcs_name_among(name, "red green blue") && scene->roles[role].type) {
        pcs_scene_colour_bytes(scene, (pcs_channel)role, 0, scene->count, &out);
        return PCSEM_OK;
    }
    const pcs_field *found = pcs_scene_find(scene, name);
    if (!found && role < PCS_ROLE_COUNT && scene->roles[role].type) {
        found = &scene->roles[role];
    }
    if (!found || found->words) {
        char problem[PCS_MESSAGE_SIZE / 4];
        pcs_format(scene->context, problem, sizeof problem, "there is no numeric field \"%s\"",
                   name);
        return pcs_scene_lacks(scene, problem);
    }
    pcs_field_copy(&out, found, 0, scene->count);
    return PCSEM_OK;
}

const char *pcsem_scene_field(const pcsem_scene *scene, size_t index, pcsem_type *type) {
    if (!scene || index >= scene->field_count) {
        return NULL;
    }
    if (type) {
        *type = pcs_field_type(&scene->fields[index]);
    }
    return scene->fields[index].name;
}

pcsem_status pcsem_scene_set_mask(pcsem_scene *scene, const uint8_t *leave_out) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (leave_out && !scene->mask) {
        PCS_NEW(scene->context, &scene->arena, scene->mask, scene->count);
    }
    if (leave_out) {
        memcpy(scene->mask, leave_out, scene->count);
    }
    scene->masked = leave_out != NULL;
    return PCSEM_OK;
}

pcsem_status pcsem_scene_set_width(pcsem_scene *scene, size_t width) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (width != 0 && scene->count % width != 0) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT, "%zu points do not fill rows of %zu",
                        scene->count, width);
    }
    scene->width = width < scene->count ? width : 0;
    forget(scene);
    return PCSEM_OK;
}

pcsem_status pcsem_scene_set_up(pcsem_scene *scene, const double up[3]) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (up) {
        double length = hypot(hypot(up[0], up[1]), up[2]);
        if (!isnormal(length)) {
            return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT,
                            "the up vector (%g, %g, %g) has no direction", up[0], up[1], up[2]);
        }
        for (size_t axis = 0; axis < 3; axis++) {
            scene->sensor.up[axis] = up[axis] / length;
        }
    }
    scene->sensor.up_source = up ? PCS_UP_GIVEN : PCS_UP_ESTIMATED;
    return PCSEM_OK;
}

pcsem_status pcsem_scene_set_origin(pcsem_scene *scene, const double origin[3]) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (origin && !isfinite(origin[0] + origin[1] + origin[2])) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_ARGUMENT, "the sensor origin is not finite");
    }
    if (origin) {
        memcpy(scene->sensor.origin, origin, sizeof scene->sensor.origin);
    }
    scene->sensor.has_origin = origin != NULL;
    return PCSEM_OK;
}
