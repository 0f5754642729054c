/* A scene that came from LAS keeps its records, with new fields as extra bytes. Any other becomes
 * LAS 1.4: a field takes the standard place of its name if its values fit there, and otherwise
 * becomes extra bytes. */
#include "io/las_plan.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    USES_WKT = 16,
    FEWEST_DECIMALS = 2,
    MOST_DECIMALS = 9,
    INTENSITY = 3,
    COLOUR_AND_INFRARED = 8
};

static const size_t NO_SOURCE = SIZE_MAX;

static bool has_only_decimals(const pcsem_scene *piece, const pcs_field *axis, double power) {
    /* A double may have come from sums of large numbers, as those of LAS do. */
    double precision = axis->type == PCSEM_FLOAT32 ? FLT_EPSILON / 4 : 4 * DBL_EPSILON;
    double slack = axis->type == PCSEM_FLOAT32 ? 0 : 1e-8 * PCS_MIN(power, 1e4);
    for (size_t first = 0; first < piece->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, piece->count - first);
        double values[PCS_BATCH];
        pcs_field_load(axis, first, count, values);
        for (size_t i = 0; i < count; i++) {
            double steps = values[i] * power;
            if (fabs(steps - nearbyint(steps)) > precision * fabs(steps) + slack) {
                return false;
            }
        }
    }
    return true;
}

/* The coarsest decimal step that loses nothing, or else the finest that spans the cloud. */
static pcsem_status choose_grid(const pcs_writer *writer, const pcsem_scene *piece,
                                const pcs_bounds *bounds, size_t axis, pcs_las_header *header) {
    double offset = bounds->count > 0 ? round((bounds->min[axis] + bounds->max[axis]) / 2) : 0;
    double reach = bounds->count > 0 ? (bounds->max[axis] - bounds->min[axis]) / 2 + 1 : 0;
    const pcs_field *field = &piece->roles[PCS_ROLE_X + axis];
    double power = 1;
    bool exact = false;
    for (int decimals = 0; decimals <= MOST_DECIMALS; decimals++) {
        bool finest = decimals == MOST_DECIMALS || 10 * power * reach > INT32_MAX;
        exact = pcs_writer_is_whole(writer, piece) && has_only_decimals(piece, field, power);
        if (finest || (exact && decimals >= FEWEST_DECIMALS)) {
            break;
        }
        power *= 10;
    }
    if ((reach - 1) * power > INT32_MAX - 1 || (!exact && power < 1000)) {
        return PCS_FAIL(writer->context, PCSEM_ERROR_DATA,
                        "the points span %.3g units, too far for LAS to hold them to a thousandth: "
                        "write another format",
                        2 * reach);
    }
    header->scale[axis] = 1 / power;
    header->offset[axis] = offset;
    return PCSEM_OK;
}

static void set_bounds(pcs_las_header *header, const pcs_bounds *bounds) {
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t side = 0; side < 2; side++) {
            double value = side == 0 ? bounds->max[axis] : bounds->min[axis];
            header->bounds[axis][side] = pcs_las_round(header, axis, bounds->count > 0 ? value : 0);
        }
    }
}

static size_t find_source(const pcsem_scene *piece, const pcs_field *place) {
    char plain[32];
    size_t length = 0;
    for (const char *letter = place->name; *letter; letter++) {
        plain[length] = *letter;
        length += *letter != '_';
    }
    plain[length] = '\0';
    size_t role = pcs_role_of(place->name);
    for (size_t i = 0; i < piece->field_count; i++) {
        const pcs_field *field = &piece->fields[i];
        if (!field->words && field->width == 1 &&
            (role <= PCS_ROLE_LABEL ? pcs_scene_plays(piece, field, role)
                                    : pcs_name_among(field->name, plain))) {
            return i;
        }
    }
    return NO_SOURCE;
}

static void choose_sources(const pcsem_scene *piece, pcs_las_plan *plan) {
    pcs_field places[PCS_LAS_MOST_FIELDS];
    size_t count = pcs_las_fields(&plan->header, places);
    for (size_t i = 0; i < count; i++) {
        size_t source = find_source(piece, &places[i]);
        size_t role = pcs_role_of(places[i].name);
        bool always = role <= PCS_BLUE || (role >= PCS_ROLE_X && role <= PCS_ROLE_LABEL);
        if (source != NO_SOURCE && !always) {
            pcs_range range = pcs_field_range(&piece->fields[source], piece->count);
            source = pcs_field_spans(&places[i], range) ? source : NO_SOURCE;
            plan->intensity_scale =
                i == INTENSITY && range.high <= 1 ? UINT16_MAX : plan->intensity_scale;
        }
        plan->sources[i] = source;
    }
}

static pcsem_status plan_foreign(pcs_writer *writer, const pcsem_scene *piece, pcs_las_plan *plan) {
    pcs_las_header *header = &plan->header;
    *header = (pcs_las_header){.signature = {'L', 'A', 'S', 'F'},
                               .major = 1,
                               .minor = 4,
                               .system = "OTHER",
                               .software = "pcsem " PCS_VERSION,
                               .size = sizeof *header,
                               .format = PCS_LAS_FIRST_EXTENDED};
    const pcs_file *file = piece->file;
    bool only_keys = file && file->crs[PCS_CRS_KEYS].size > 0 && file->crs[PCS_CRS_WKT].size == 0;
    header->encoding = only_keys ? 0 : USES_WKT;
    if (pcs_scene_has(piece, PCS_RED)) {
        header->format = pcs_scene_find(piece, "nir") ? COLOUR_AND_INFRARED
                                                      : pcs_las_shapes[header->format].with_colour;
    }
    pcs_bounds bounds;
    PCS_TRY(pcs_writer_bounds(writer, piece, &bounds));
    for (size_t axis = 0; axis < 3; axis++) {
        PCS_TRY(choose_grid(writer, piece, &bounds, axis, header));
    }
    set_bounds(header, &bounds);
    plan->has_holes = bounds.count < writer->total;
    if (plan->has_holes) {
        pcs_writer_drop(writer, "points with no position,", "so they are withheld, at its centre");
    }
    choose_sources(piece, plan);
    return PCSEM_OK;
}

static pcsem_status plan_native(pcs_writer *writer, const pcsem_scene *piece, pcs_las_plan *plan) {
    pcs_las_header *header = &plan->header;
    plan->input = piece->file->kept;
    *header = plan->input->header;
    bool described = false;
    for (size_t i = 0; i < plan->input->field_count; i++) {
        described |= pcs_scene_plays(piece, &piece->fields[i], PCS_RED);
    }
    if (pcs_scene_has(piece, PCS_RED) && !described) {
        header->format = pcs_las_shapes[header->format].with_colour;
        header->minor = PCS_MAX(header->minor, (uint8_t)2);
    }
    if (!piece->fields[0].in_record || !piece->fields[1].in_record || !piece->fields[2].in_record) {
        pcs_bounds bounds;
        PCS_TRY(pcs_writer_bounds(writer, piece, &bounds));
        set_bounds(header, &bounds);
    }
    return PCSEM_OK;
}

pcsem_status pcs_las_plan_make(pcs_writer *writer, const pcsem_scene *piece, pcs_las_plan *plan) {
    *plan = (pcs_las_plan){.intensity_scale = 1};
    PCS_TRY(pcs_came_from(piece, &pcs_las_format) ? plan_native(writer, piece, plan)
                                                  : plan_foreign(writer, piece, plan));
    pcs_format(writer->context, plan->holder, sizeof plan->holder, "LAS point format %d",
               plan->header.format);
    return PCSEM_OK;
}

static void map_scaled(pcs_packing *packing, pcs_field to, pcs_field from, double factor) {
    if (factor != 1) {
        from.scale = (from.scale != 0 ? from.scale : 1) * factor;
        from.offset *= factor;
    }
    pcs_packing_map(packing, to, from)->clamped = true;
}

static void map_colour(pcs_packing *packing, size_t format) {
    const pcsem_scene *piece = packing->scene;
    pcs_field place = {.type = PCSEM_UINT16, .place = pcs_las_shapes[format].colour};
    for (size_t channel = 0; channel < 3; channel++) {
        map_scaled(packing, pcs_field_element(&place, channel), piece->roles[PCS_RED + channel],
                   (double)UINT16_MAX / pcs_scene_colour_range(piece));
    }
}

static bool is_colour(const pcsem_scene *piece, const pcs_field *field) {
    return pcs_scene_plays(piece, field, PCS_RED) || pcs_scene_plays(piece, field, PCS_GREEN) ||
           pcs_scene_plays(piece, field, PCS_BLUE);
}

static pcsem_status add_extra(const pcs_writer *writer, pcs_packing *packing,
                              const pcs_field *field, const char *name) {
    if (field->words) {
        pcs_writer_drop(writer, "the words in", field->name);
        return PCSEM_OK;
    }
    return pcs_packing_flatten(packing, field, name);
}

static pcsem_status lay_out_native(const pcs_writer *writer, const pcs_las_plan *plan,
                                   pcs_packing *packing, size_t *first_extra) {
    const pcsem_scene *piece = packing->scene;
    const pcs_las *input = plan->input;
    const pcs_las_shape *shape = &pcs_las_shapes[plan->header.format];
    size_t size = piece->record_size;
    size_t inserted = (size_t)(shape->size - pcs_las_shapes[input->header.format].size);
    size_t split = inserted > 0 ? shape->colour : size;
    packing->record_size = size + inserted;
    pcs_packing_copy(packing, (pcs_run){piece->records, size, 0, split});
    if (inserted > 0) {
        pcs_packing_copy(packing,
                         (pcs_run){piece->records + split, size, split + inserted, size - split});
        map_colour(packing, plan->header.format);
    }
    size_t copied = packing->copied;
    for (size_t i = 0; i < input->field_count; i++) {
        pcs_field place = input->fields[i];
        place.place += place.place >= split ? inserted : 0;
        if (!piece->fields[i].in_record) {
            pcs_packing_map(packing, place, piece->fields[i]);
        }
    }
    packing->copied = copied; /* Those bytes were counted already. */
    *first_extra = packing->column_count;
    for (size_t i = input->field_count; i < piece->field_count; i++) {
        if (inserted == 0 || !is_colour(piece, &piece->fields[i])) {
            PCS_TRY(add_extra(writer, packing, &piece->fields[i], piece->fields[i].name));
        }
    }
    return PCSEM_OK;
}

/* Copies of x, y, z and the withheld flag, in which points with no position are set aside. */
static pcsem_status fill_holes(pcs_writer *writer, const pcs_las_plan *plan,
                               const pcsem_scene *piece, pcs_field filled[4]) {
    double *values[4];
    for (size_t i = 0; i < 4; i++) {
        PCS_NEW_ZEROED(writer->context, &writer->scratch, values[i], piece->count);
        if (filled[i].type) {
            pcs_field_load(&filled[i], 0, piece->count, values[i]);
        }
        filled[i] = (pcs_field){
            .type = PCSEM_FLOAT64, .data = (uint8_t *)values[i], .stride = sizeof(double)};
    }
    for (size_t point = 0; point < piece->count; point++) {
        bool hole = !isfinite(values[0][point] + values[1][point] + values[2][point]);
        for (size_t i = 0; hole && i < 4; i++) {
            values[i][point] =
                i < 3 ? (plan->header.bounds[i][0] + plan->header.bounds[i][1]) / 2 : 1;
        }
    }
    return PCSEM_OK;
}

static pcsem_status map_standard(pcs_writer *writer, const pcs_las_plan *plan, pcs_packing *packing,
                                 const pcs_field *place, pcs_field source) {
    static const uint8_t ONE = 1;
    const pcsem_scene *piece = packing->scene;
    size_t role = pcs_role_of(place->name);
    if (role == PCS_RED) {
        map_colour(packing, plan->header.format);
    } else if (role == PCS_INTENSITY && !source.type && pcs_scene_has(piece, PCS_INTENSITY)) {
        /* For viewers. The exact values become extra bytes. */
        map_scaled(packing, *place, piece->roles[PCS_INTENSITY], plan->intensity_scale);
    } else if ((role == PCS_RETURN_NUMBER || role == PCS_RETURN_COUNT) && !source.type) {
        pcs_packing_map(packing, *place, (pcs_field){.type = PCSEM_UINT8, .data = (uint8_t *)&ONE});
    } else if (role > PCS_BLUE && source.type) {
        if (role == PCS_ROLE_LABEL) {
            PCS_TRY(pcs_writer_codes(writer, piece, &source));
        }
        pcs_packing_map(packing, *place, source);
    }
    return PCSEM_OK;
}

static pcsem_status lay_out_foreign(pcs_writer *writer, const pcs_las_plan *plan,
                                    pcs_packing *packing, size_t *first_extra) {
    const pcsem_scene *piece = packing->scene;
    pcs_field places[PCS_LAS_MOST_FIELDS];
    pcs_field sources[PCS_LAS_MOST_FIELDS] = {0};
    size_t count = pcs_las_fields(&plan->header, places);
    size_t withheld = 0;
    bool placed[PCSEM_MAX_FIELDS] = {0};
    for (size_t i = 0; i < count; i++) {
        withheld = pcs_role_of(places[i].name) == PCS_ROLE_WITHHELD ? i : withheld;
        if (plan->sources[i] != NO_SOURCE) {
            sources[i] = piece->fields[plan->sources[i]];
            placed[plan->sources[i]] = true;
        }
    }
    const pcs_field *axes = &piece->roles[PCS_ROLE_X];
    pcs_field filled[] = {axes[0], axes[1], axes[2], sources[withheld]};
    PCS_TRY(plan->has_holes ? fill_holes(writer, plan, piece, filled) : PCSEM_OK);
    memcpy(sources, filled, 3 * sizeof *filled);
    sources[withheld] = filled[3];
    packing->record_size = pcs_las_shapes[plan->header.format].size;
    for (size_t i = 0; i < count; i++) {
        PCS_TRY(map_standard(writer, plan, packing, &places[i], sources[i]));
    }
    *first_extra = packing->column_count;
    for (size_t i = 0; i < piece->field_count; i++) {
        const pcs_field *field = &piece->fields[i];
        bool intensity = pcs_scene_plays(piece, field, PCS_INTENSITY);
        if (!placed[i]) {
            PCS_TRY(add_extra(writer, packing, field, intensity ? "exact_intensity" : field->name));
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_las_lay_out(pcs_writer *writer, const pcs_las_plan *plan, const pcsem_scene *piece,
                             pcs_packing *packing, size_t *first_extra) {
    PCS_TRY(pcs_packing_start(packing, piece, &writer->scratch, plan->holder));
    return plan->input ? lay_out_native(writer, plan, packing, first_extra)
                       : lay_out_foreign(writer, plan, packing, first_extra);
}
