/* Positions and channels in the form that the pipeline takes, however they are stored. */
#include "scene/scene.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A mesh or a grid can have a few real points at the origin, among others close by. */
enum {
    MOST_REAL_ZEROS = 8
};
static const double BLIND_RANGE = 0.25;

static void load_axes(const pcsem_scene *scene, size_t first, size_t count, double *const axes[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        pcs_field_load(&scene->roles[PCS_ROLE_X + axis], first, count, axes[axis]);
    }
    pcs_field_prefetch(&scene->roles[PCS_ROLE_X], first + count,
                       PCS_MIN(count, scene->count - first - count));
}

void pcs_scene_axes(const pcsem_scene *scene, size_t first, size_t count,
                    double xyz[3][PCS_BATCH]) {
    load_axes(scene, first, count, (double *[]){xyz[0], xyz[1], xyz[2]});
}

static bool zeros_are_no_returns(const pcsem_scene *scene) {
    size_t zeros = 0;
    double nearest = INFINITY;
    for (size_t first = 0; first < scene->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, scene->count - first);
        double xyz[3][PCS_BATCH];
        pcs_scene_axes(scene, first, count, xyz);
        for (size_t i = 0; i < count; i++) {
            double distance = fabs(xyz[0][i]) + fabs(xyz[1][i]) + fabs(xyz[2][i]);
            zeros += distance == 0;
            nearest = distance > 0 && distance < nearest ? distance : nearest;
        }
        if (zeros > MOST_REAL_ZEROS && nearest < INFINITY) {
            return true;
        }
    }
    return zeros > 1 && nearest > BLIND_RANGE && nearest < INFINITY;
}

static void drop_no_returns(const pcsem_scene *scene, size_t count, double *x, const double *y,
                            const double *z) {
    int zeros = atomic_load(&scene->memo->zeros);
    if (zeros == 0) {
        bool dropped = scene->width > 0 || zeros_are_no_returns(scene);
        zeros = dropped ? PCS_ZEROS_ARE_NO_RETURNS : PCS_ZEROS_ARE_POINTS;
        atomic_store(&scene->memo->zeros, zeros);
    }
    for (size_t i = 0; zeros == PCS_ZEROS_ARE_NO_RETURNS && i < count; i++) {
        x[i] = x[i] == 0 && y[i] == 0 && z[i] == 0 ? NAN : x[i];
    }
}

/* Returns whether any point is at the origin. */
PCS_VECTORISED static bool to_finite_metres(const double units[3], size_t count, double *restrict x,
                                            double *restrict y, double *restrict z) {
    const double metres[3] = {units[0], units[1], units[2]};
    int64_t zeros = 0;
    for (size_t i = 0; i < count; i++) {
        double distance = fabs(x[i]) + fabs(y[i]) + fabs(z[i]);
        zeros += distance == 0;
        x[i] = distance <= DBL_MAX ? x[i] * metres[0] : NAN;
        y[i] *= metres[1];
        z[i] *= metres[2];
    }
    return zeros > 0;
}

PCS_VECTORISED static void drop_flagged_points(const uint8_t *restrict flags, size_t count,
                                               double *restrict x) {
    for (size_t i = 0; i < count; i++) {
        x[i] = flags[i] ? NAN : x[i];
    }
}

void pcs_scene_positions(const pcsem_scene *scene, bool drop_noise, size_t first, size_t count,
                         double *x, double *y, double *z) {
    for (size_t done = 0; done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        load_axes(scene, first + done, size, (double *[]){x + done, y + done, z + done});
        if (to_finite_metres(scene->units, size, x + done, y + done, z + done)) {
            drop_no_returns(scene, size, x + done, y + done, z + done);
        }
        if (scene->masked) {
            drop_flagged_points(scene->mask + first + done, size, x + done);
        }
        if (drop_noise && scene->las_classes) {
            uint8_t noise[PCS_BATCH];
            pcs_scene_noise(scene, first + done, size, noise);
            drop_flagged_points(noise, size, x + done);
        }
    }
}

pcsem_status pcs_scene_require_lengths(const pcsem_scene *scene) {
    if (scene->count > 0 && !pcs_scene_has_axes(scene)) {
        return pcs_scene_lacks(scene, "the points need x, y and z");
    }
    return pcs_scene_refuse_degrees(scene, scene->count);
}

pcsem_status pcs_scene_refuse_degrees(const pcsem_scene *scene, uint64_t count) {
    if (scene->degrees && count > 0) {
        return PCS_FAIL(scene->context, PCSEM_ERROR_DATA,
                        "%s: x and y are in degrees, not lengths: reproject it to a projected CRS "
                        "or, if its CRS is wrong, give the units",
                        scene->name);
    }
    return PCSEM_OK;
}

bool pcs_scene_has(const pcsem_scene *scene, pcs_channel channel) {
    return scene->roles[channel].type != 0;
}

/* Files hold 8-bit values in 16-bit fields, and floats on any scale, so only the values can tell.
 */
static int find_colour_range(const pcsem_scene *scene) {
    const pcs_field *colour = &scene->roles[PCS_RED];
    bool bytes = true;
    bool floats = true;
    for (size_t channel = 0; channel < 3; channel++) {
        bytes &= pcs_type_size(colour[channel].type) <= 1;
        floats &= pcs_type_is_float(pcs_field_type(&colour[channel]));
    }
    double brightest = 0;
    for (size_t first = 0; !bytes && first < scene->count && brightest < UINT8_MAX + 1;
         first += PCS_BATCH) {
        for (size_t channel = 0; channel < 3; channel++) {
            pcs_field batch = colour[channel];
            batch.data += first * batch.stride;
            pcs_range range =
                pcs_field_range(&batch, PCS_MIN((size_t)PCS_BATCH, scene->count - first));
            brightest = PCS_MAX(range.high, brightest);
        }
    }
    if (brightest >= UINT8_MAX + 1) {
        return UINT16_MAX;
    }
    return floats && brightest < 2 ? 1 : UINT8_MAX;
}

int pcs_scene_colour_range(const pcsem_scene *scene) {
    int range = atomic_load(&scene->memo->colour_range);
    if (range == 0) {
        range = find_colour_range(scene);
        atomic_store(&scene->memo->colour_range, range);
    }
    return range;
}

PCS_VECTORISED static void colour_from_bytes(const uint8_t *restrict bytes, size_t stride,
                                             size_t count, float *restrict out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (float)bytes[i * stride] * (1.0F / UINT8_MAX);
    }
}

/* The top byte of a 16-bit value undoes both usual widenings, by 256 and by 257. */
PCS_VECTORISED static void colour_to_bytes(const double *restrict values, int range, size_t count,
                                           uint8_t *restrict out) {
    double factor = range == UINT16_MAX ? 1.0 / 256 : (double)UINT8_MAX / range;
    double rounding = range == UINT16_MAX ? 0 : 0.5;
    for (size_t i = 0; i < count; i++) {
        double byte = values[i] > 0 ? values[i] * factor + rounding : 0;
        out[i] = (uint8_t)(int)PCS_MIN(byte, (double)UINT8_MAX);
    }
}

PCS_VECTORISED static void narrow_to_finite(const double *restrict values, size_t count,
                                            float *restrict out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = (float)(fabs(values[i]) <= FLT_MAX ? values[i] : 0);
    }
}

void pcs_scene_channel(const pcsem_scene *scene, pcs_channel channel, size_t first, size_t count,
                       float *out) {
    const pcs_field *field = &scene->roles[channel];
    if (!field->type || count == 0) {
        memset(out, 0, count * sizeof *out);
        return;
    }
    int range = channel <= PCS_BLUE ? pcs_scene_colour_range(scene) : 0;
    if (range == UINT8_MAX && pcs_field_type(field) == PCSEM_UINT8) {
        colour_from_bytes(field->data + first * field->stride, field->stride, count, out);
        return;
    }
    for (size_t done = 0; done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        double values[PCS_BATCH];
        pcs_field_load(field, first + done, size, values);
        if (range != 0) {
            uint8_t bytes[PCS_BATCH];
            colour_to_bytes(values, range, size, bytes);
            colour_from_bytes(bytes, 1, size, out + done);
        } else {
            narrow_to_finite(values, size, out + done);
        }
    }
}

void pcs_scene_colour_bytes(const pcsem_scene *scene, pcs_channel channel, size_t first,
                            size_t count, const pcs_field *out) {
    for (size_t done = 0; done < count; done += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - done);
        double values[PCS_BATCH];
        uint8_t bytes[PCS_BATCH];
        pcs_field_load(&scene->roles[channel], first + done, size, values);
        colour_to_bytes(values, pcs_scene_colour_range(scene), size, bytes);
        pcs_field batch = *out;
        batch.data += done * batch.stride;
        pcs_field_copy(&batch, &(pcs_field){.type = PCSEM_UINT8, .data = bytes, .stride = 1}, 0,
                       size);
    }
}

const pcs_view *pcs_scene_view(const pcsem_scene *scene, size_t point) {
    size_t low = 0;
    size_t high = scene->view_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(scene->views[middle].first <= point ? &low : &high) = middle;
    }
    return scene->view_count > 0 ? &scene->views[low] : NULL;
}

bool pcs_scene_camera(const pcsem_scene *scene, size_t point, double camera[3]) {
    const pcs_view *view = pcs_scene_view(scene, point);
    for (size_t axis = 0; axis < 3; axis++) {
        double stored = view ? view->pose[4 * axis + 3] : scene->sensor.origin[axis];
        camera[axis] = stored * scene->units[axis];
    }
    return view || scene->sensor.has_origin;
}
