#include "model/tile_record.h"

#include <pcsem/segments.h>

#include <string.h>

_Static_assert(PCS_STORE_CHUNK <= UINT16_MAX, "a place must fit its type");

static const uint32_t CHANNEL_BITS[PCS_CHANNEL_COUNT] = {
    PCSEM_CHANNEL_COLOUR,    PCSEM_CHANNEL_COLOUR,  PCSEM_CHANNEL_COLOUR,
    PCSEM_CHANNEL_INTENSITY, PCSEM_CHANNEL_RETURNS, PCSEM_CHANNEL_RETURNS};

static pcsem_status add_field(pcsem_scene *form, const char *name, const pcs_field *like,
                              pcsem_type type) {
    pcs_field field = {.name = name, .type = type, .in_record = true, .place = form->record_size};
    if (!type) {
        field.type = like->type;
        field.scale = like->scale;
        field.offset = like->offset;
    }
    form->record_size += pcs_type_size(field.type);
    return pcs_scene_add(form, field);
}

static pcsem_status add_channels(pcsem_scene *form, const pcsem_scene *like, pcs_tile_needs needs) {
    for (pcs_channel channel = 0; channel < PCS_CHANNEL_COUNT; channel++) {
        pcsem_type type = needs.mixed_files ? PCSEM_FLOAT32 : 0;
        type = channel == PCS_INTENSITY ? type : PCSEM_UINT8;
        if (pcs_scene_has(like, channel) &&
            (needs.all_fields || needs.channels & CHANNEL_BITS[channel])) {
            PCS_TRY(add_field(form, pcs_role_name(channel), &like->roles[channel], type));
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_tile_record_design(pcsem_scene *form, const pcsem_scene *like,
                                    pcs_tile_needs needs) {
    pcsem_type general = needs.mixed_files ? PCSEM_FLOAT64 : 0;
    form->record_size = sizeof(pcs_tile_place);
    for (size_t axis = 0; axis < 3; axis++) {
        PCS_TRY(add_field(form, pcs_role_name(PCS_ROLE_X + axis), &like->roles[PCS_ROLE_X + axis],
                          general));
        form->units[axis] = needs.mixed_files ? 1 : like->units[axis];
    }
    PCS_TRY(add_channels(form, like, needs));
    for (size_t i = 0; needs.all_fields && i < like->field_count; i++) {
        const pcs_field *field = &like->fields[i];
        if (!field->words && !pcs_field_is_padding(field) &&
            pcs_role_of(field->name) > PCS_ROLE_LABEL) {
            PCS_TRY(add_field(form, field->name, field, general));
        }
    }
    form->sensor = like->sensor;
    for (size_t axis = 0; axis < 3; axis++) {
        form->sensor.origin[axis] *= like->units[axis] / form->units[axis];
    }
    PCS_ALLOCATED(form->context,
                  form->name = pcs_copy_text(&form->arena, like->name, strlen(like->name)));
    return PCSEM_OK;
}

pcsem_status pcs_tile_record_match(const pcsem_scene *form, const pcsem_scene *piece,
                                   const pcs_field **sources) {
    for (size_t i = 0; i < form->field_count; i++) {
        const char *name = form->fields[i].name;
        size_t role = pcs_role_of(name);
        sources[i] = pcs_scene_find(piece, name);
        bool present = sources[i] != NULL;
        if (role < PCS_ROLE_LABEL) {
            sources[i] = &piece->roles[role];
            present = piece->roles[role].type != 0;
        }
        if (!present) {
            return PCS_FAIL(form->context, PCSEM_ERROR_DATA, "%s has no %s", piece->name, name);
        }
    }
    return PCSEM_OK;
}

void pcs_tile_record_fill(const pcs_tile_store *store, const pcsem_scene *piece,
                          const pcs_field *const *sources, size_t first, size_t count,
                          uint8_t *records) {
    const pcsem_scene *form = store->scene;
    for (size_t i = 0; i < form->field_count; i++) {
        pcs_field to = form->fields[i];
        to.data = records + to.place;
        to.stride = form->record_size;
        const pcs_field *from = sources[i];
        double values[PCS_BATCH];
        if (i < 3 && store->needs.mixed_files) {
            pcs_field_load(from, first, count, values);
            for (size_t k = 0; k < count; k++) {
                values[k] *= piece->units[i];
            }
            pcs_field_store(&to, 0, count, values);
        } else if (pcs_scene_has(form, PCS_RED) && i >= 3 && i < 6) {
            pcs_scene_colour_bytes(piece, (pcs_channel)(PCS_RED + i - 3), first, count, &to);
        } else {
            pcs_field_copy(&to, from, first, count);
        }
    }
}
