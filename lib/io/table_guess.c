/* Tables with no header. PTS has a fixed order; elsewhere only a colour or a normal can be told
 * from its values, and a column that could be several things keeps its number for a name. */
#include "io/table.h"

#include <math.h>

static bool is_normal(const pcsem_scene *scene, const pcs_field *triple) {
    size_t count = PCS_MIN(scene->count, (size_t)PCS_BATCH);
    double values[3][PCS_BATCH];
    for (size_t axis = 0; axis < 3; axis++) {
        pcs_field_load(&triple[axis], 0, count, values[axis]);
    }
    size_t units = 0;
    for (size_t i = 0; i < count; i++) {
        units += fabs(hypot(hypot(values[0][i], values[1][i]), values[2][i]) - 1) < 0.01;
    }
    return 10 * units > 9 * count;
}

static bool is_colour(const pcsem_scene *scene, const pcs_field *triple) {
    bool fractions = true;
    bool levels = true;
    double dimmest = INFINITY;
    double brightest = 0;
    for (size_t channel = 0; channel < 3; channel++) {
        pcs_range range = pcs_field_range(&triple[channel], scene->count);
        fractions &= range.low >= 0 && range.high <= 1;
        levels &= range.low >= 0 && range.high <= UINT16_MAX && range.whole;
        dimmest = PCS_MIN(dimmest, range.high);
        brightest = PCS_MAX(brightest, range.high);
    }
    /* The channels of a colour share a scale. */
    levels &= brightest <= UINT8_MAX || dimmest > UINT8_MAX;
    return (fractions || levels) && !is_normal(scene, triple);
}

static bool is_triple(const pcsem_scene *scene, size_t first) {
    const pcs_field *fields = scene->fields + first;
    return first + 3 <= scene->field_count && !fields[0].words && !fields[1].words &&
           !fields[2].words;
}

static bool is_opaque_alpha(const pcsem_scene *scene, const pcs_field *field) {
    pcs_range range = pcs_field_range(field, scene->count);
    return range.low == UINT8_MAX && range.high == UINT8_MAX;
}

/* The column at which colour starts, or 0. */
static size_t find_colour(const pcsem_scene *scene, size_t first, size_t end) {
    size_t found = 0;
    size_t candidates = 0;
    for (size_t i = first; i + 3 <= end; i++) {
        if (is_triple(scene, i) && is_colour(scene, &scene->fields[i])) {
            found = candidates++ == 0 ? i : found;
        }
    }
    bool alpha =
        candidates == 2 && found + 3 < end && is_opaque_alpha(scene, &scene->fields[found + 3]);
    return candidates == 1 || alpha ? found : 0;
}

void pcs_table_guess_names(pcsem_scene *scene, bool is_pts) {
    static const char *const NORMAL[] = {"nx", "ny", "nz"};
    pcs_field *fields = scene->fields;
    size_t first = 3;
    size_t end = scene->field_count;
    if (is_pts && end % 3 == 1 && !fields[first].words) {
        fields[first++].name = "intensity";
    }
    size_t normal = end - 3;
    if (is_triple(scene, first) && is_normal(scene, &fields[first])) {
        normal = first;
        first += 3;
    } else if (normal >= first && is_triple(scene, normal) && is_normal(scene, &fields[normal])) {
        end = normal;
    } else {
        normal = 0;
    }
    size_t colour = find_colour(scene, first, end);
    for (size_t i = 0; i < 3; i++) {
        fields[normal + i].name = normal ? NORMAL[i] : fields[i].name;
        fields[colour + i].name = colour ? pcs_role_name(i) : fields[i].name;
    }
    if (!colour && end >= first + 3) {
        pcs_log(scene->context, PCSEM_LOG_WARNING,
                "%s: it is not clear what columns %zu to %zu are, so they are only carried along: "
                "name the columns to use them",
                scene->name, first + 1, end);
    }
}
