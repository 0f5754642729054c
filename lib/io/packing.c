#include "io/packing.h"

#include <string.h>

enum {
    /* A packed colour makes four values, and a 64-bit integer may make two. */
    MOST_COLUMNS_A_VALUE = 4,
    SPARE_COLUMNS = 64
};

pcsem_status pcs_packing_start(pcs_packing *packing, const pcsem_scene *scene, pcs_arena *arena,
                               const char *holder) {
    size_t room = SPARE_COLUMNS;
    for (size_t i = 0; i < scene->field_count; i++) {
        room += MOST_COLUMNS_A_VALUE * scene->fields[i].width;
    }
    *packing = (pcs_packing){.scene = scene, .arena = arena, .holder = holder};
    PCS_NEW(scene->context, arena, packing->columns, room);
    PCS_NEW(scene->context, arena, packing->runs, room);
    return PCSEM_OK;
}

void pcs_packing_copy(pcs_packing *packing, pcs_run run) {
    pcs_run *last = &packing->runs[PCS_MAX(packing->run_count, (size_t)1) - 1];
    if (packing->run_count > 0 && last->from + last->size == run.from &&
        last->stride == run.stride && last->place + last->size == run.place &&
        last->size + run.size <= run.stride) {
        last->size += run.size;
    } else {
        packing->runs[packing->run_count++] = run;
    }
    packing->copied += run.size;
}

pcs_column *pcs_packing_map(pcs_packing *packing, pcs_field to, pcs_field from) {
    if (pcs_fields_stored_alike(&to, &from)) {
        pcs_packing_copy(packing,
                         (pcs_run){from.data, from.stride, to.place, pcs_type_size(to.type)});
    }
    pcs_column *column = &packing->columns[packing->column_count++];
    *column = (pcs_column){to, from, false};
    return column;
}

pcs_column *pcs_packing_append(pcs_packing *packing, const char *name, pcsem_type type,
                               pcs_field from) {
    pcs_field to = {.name = name, .type = type, .width = 1, .place = packing->record_size};
    packing->record_size += pcs_type_size(type);
    return pcs_packing_map(packing, to, from);
}

const char *pcs_usual_name(const pcsem_scene *scene, const pcs_field *field) {
    for (size_t i = 0; i < 3; i++) {
        /* A name such as "longitude" or "x (ft)" says what the unit is. */
        bool says_unit = strpbrk(field->name, "([") || pcs_name_among(field->name, "lon longitude");
        if (pcs_scene_plays(scene, field, PCS_ROLE_X + i) && !says_unit) {
            return pcs_role_name(PCS_ROLE_X + i);
        }
        if (pcs_scene_plays(scene, field, PCS_RED + i) && !pcs_field_is_packed_colour(field)) {
            return pcs_role_name(i);
        }
    }
    return field->name;
}

bool pcs_field_is_padding(const pcs_field *field) {
    const char *name = field->name;
    return name[0] == '_' &&
           (!name[1] || (name[1] == '_' && !name[2 + strspn(name + 2, "0123456789")]));
}

static void unpack_colour(pcs_packing *packing, const pcs_field *field) {
    pcs_field bytes = *field;
    bytes.type = PCSEM_UINT8;
    for (size_t channel = 0; channel < 3; channel++) {
        pcs_packing_append(packing, pcs_role_name(channel), PCSEM_UINT8,
                           pcs_field_element(&bytes, 2 - channel));
    }
    if (pcs_name_among(field->name, "rgba")) {
        pcs_packing_append(packing, "alpha", PCSEM_UINT8, pcs_field_element(&bytes, 3));
    }
}

pcsem_status pcs_packing_flatten(pcs_packing *packing, const pcs_field *field, const char *name) {
    const pcsem_scene *scene = packing->scene;
    if (pcs_field_is_packed_colour(field) && pcs_scene_plays(scene, field, PCS_RED)) {
        unpack_colour(packing, field);
        return PCSEM_OK;
    }
    for (size_t i = 0; !pcs_field_is_padding(field) && i < field->width; i++) {
        char *numbered = NULL;
        size_t size = strlen(name) + sizeof "_65535";
        PCS_NEW(scene->context, packing->arena, numbered, size);
        /* The first value of a field with a meaning keeps the name that gives it that meaning. */
        bool plain = field->width == 1 || (i == 0 && pcs_role_of(name) < PCS_ROLE_COUNT);
        pcs_format(scene->context, numbered, size, plain ? "%s" : "%s_%zu", name, i);
        pcs_packing_append(packing, numbered, pcs_field_type(field), pcs_field_element(field, i));
    }
    return PCSEM_OK;
}

static bool is_converted(const pcs_column *column) {
    return !pcs_fields_stored_alike(&column->to, &column->from);
}

const uint8_t *pcs_packing_unchanged(const pcs_packing *packing) {
    for (size_t i = 0; i < packing->column_count; i++) {
        if (is_converted(&packing->columns[i])) {
            return NULL;
        }
    }
    const pcs_run *run = packing->runs;
    bool whole = packing->run_count == 1 && run->size == packing->record_size &&
                 run->stride == packing->record_size;
    return whole ? run->from : NULL;
}

static pcsem_status check_values(const pcs_packing *packing, const pcs_column *column,
                                 const double *values, size_t count) {
    const pcs_field *to = &column->to;
    if (column->clamped || to->type == PCSEM_FLOAT64) {
        return PCSEM_OK;
    }
    pcs_field batch = {.type = PCSEM_FLOAT64, .data = (uint8_t *)values, .stride = sizeof *values};
    if (pcs_field_spans(to, pcs_field_range(&batch, count))) {
        return PCSEM_OK;
    }
    size_t fault = 0;
    while (fault + 1 < count && pcs_field_holds(to, values[fault])) {
        fault++;
    }
    return PCS_FAIL(packing->scene->context, PCSEM_ERROR_DATA,
                    "%.15g does not fit \"%s\", which has %zu bits in %s: write another format, or "
                    "put the values in another field",
                    values[fault], to->name, to->bits ? to->bits : 8 * pcs_type_size(to->type),
                    packing->holder);
}

static pcsem_status pack_batch(const pcs_packing *packing, size_t first, size_t count,
                               uint8_t *out) {
    size_t size = packing->record_size;
    if (packing->copied < size) {
        memset(out, 0, count * size);
    }
    for (const pcs_run *run = packing->runs; run < packing->runs + packing->run_count; run++) {
        pcs_copy_strided(out + run->place, size, run->from + first * run->stride, run->stride,
                         run->size, count);
    }
    for (size_t i = 0; i < packing->column_count; i++) {
        const pcs_column *column = &packing->columns[i];
        if (is_converted(column)) {
            double values[PCS_BATCH];
            pcs_field_load(&column->from, first, count, values);
            PCS_TRY(check_values(packing, column, values, count));
            pcs_field to = column->to;
            to.data = out + to.place;
            to.stride = size;
            pcs_field_store(&to, 0, count, values);
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_pack(const pcs_packing *packing, size_t first, size_t count, uint8_t *out) {
    for (size_t done = 0; done < count; done += PCS_BATCH) {
        PCS_TRY(pack_batch(packing, first + done, PCS_MIN((size_t)PCS_BATCH, count - done),
                           out + done * packing->record_size));
    }
    return PCSEM_OK;
}
