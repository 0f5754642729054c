/* Spectral and directional features (Lalonde et al. 2005), for the segment itself and then for the
 * neighbourhoods of its voxels, 3, 6, 12... voxels wide, averaged over the segment.
 *
 * With l0 >= l1 >= l2 the eigenvalues of a covariance, "spectral" gives l2, l0 - l1 and l1 - l2,
 * each over l0: how scattered, linear and flat it is. "directional" gives the angles that the
 * tangent and the normal make with the horizontal, in radians. */
#include "feature/papers.h"

#include <math.h>

static const pcs_limits limits[] = {{"scales", 0, PCS_LEVELS}};
static const char *const spectral_names[] = {"scatter", "linearity", "flatness"};
static const char *const directional_names[] = {"tangent_angle", "normal_angle"};

static size_t scale_count(const pcsem_setup *setup) {
    return pcs_count_parameter(setup, limits, 0);
}

/* Scale 0 is the segment. */
static void name_at_scale(const pcsem_setup *setup, const char *family, const char *name,
                          size_t scale, pcsem_column *column) {
    if (scale == 0) {
        PCS_NAME_COLUMN(setup, column, "%s.%s", family, name);
    } else {
        PCS_NAME_COLUMN(setup, column, "%s.%s_%u", family, name, 3U << (scale - 1));
    }
}

static double scales_reach(const pcsem_setup *setup) {
    return setup->voxel * (double)(1U << scale_count(setup));
}

static pcsem_status scales_prepare(const pcsem_setup *setup, pcsem_segments *segments,
                                   void **state) {
    (void)state;
    PCS_TRY(pcs_check_parameters(setup, "spectral and directional", limits, PCS_COUNT(limits)));
    return pcs_segments_need_pyramid(segments);
}

/* Fills the lanes of a shape that are read below: for the segment, then for each scale. */
PCS_VECTORISED static void shapes_by_scale(const pcsem_segments *segments, size_t segment,
                                           size_t scales, pcs_floats *shapes) {
    const pcs_axes *axes = &segments->solids[segment].axes;
    float greatest = PCS_MAX(axes->variance[0], 1e-12F);
    for (size_t scale = 0; scale <= scales; scale++) {
        shapes[scale] = (pcs_floats){0};
    }
    shapes[0][PCS_LINEARITY] = 1 - sqrtf(axes->variance[1] / greatest);
    shapes[0][PCS_SCATTER] = sqrtf(axes->variance[2] / greatest);
    shapes[0][PCS_TANGENT_Z] = axes->tangent[2];
    shapes[0][PCS_NORMAL_Z] = axes->normal[2];

    pcs_members members = pcs_members_of(segments, segment);
    float share = 1 / (float)members.count;
    for (size_t i = 0; i < members.count; i++) {
        uint32_t cell = members.voxels[i];
        for (size_t scale = 0; scale < scales; scale++) {
            const pcs_level *level = &segments->pyramid->levels[scale];
            shapes[scale + 1] += level->shapes[cell] * share;
            cell = scale + 1 < scales ? level->parent[cell] : 0;
        }
    }
}

static size_t spectral_width(const pcsem_setup *setup) {
    return PCS_COUNT(spectral_names) * (scale_count(setup) + 1);
}

static void spectral_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    name_at_scale(setup, "spectral", spectral_names[index % 3], index / 3, column);
}

static void describe_spectrum(const pcs_floats *shape, float *out) {
    float middle = (1 - (*shape)[PCS_LINEARITY]) * (1 - (*shape)[PCS_LINEARITY]);
    float least = (*shape)[PCS_SCATTER] * (*shape)[PCS_SCATTER];
    out[0] = least;
    out[1] = 1 - middle;
    out[2] = middle - least;
}

static void describe_directions(const pcs_floats *shape, float *out) {
    out[0] = asinf(PCS_MIN(fabsf((*shape)[PCS_TANGENT_Z]), 1.0F));
    out[1] = asinf(PCS_MIN(fabsf((*shape)[PCS_NORMAL_Z]), 1.0F));
}

static pcsem_status describe_scales(const pcsem_setup *setup, const pcsem_batch *batch, size_t each,
                                    void (*describe)(const pcs_floats *, float *)) {
    size_t scales = scale_count(setup);
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        pcs_floats shapes[PCS_LEVELS + 1];
        shapes_by_scale(batch->segments, segment, scales, shapes);
        for (size_t scale = 0; scale <= scales; scale++) {
            describe(&shapes[scale], pcs_batch_row(batch, segment) + each * scale);
        }
    }
    return PCSEM_OK;
}

static pcsem_status spectral_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    return describe_scales(setup, batch, PCS_COUNT(spectral_names), describe_spectrum);
}

const pcsem_feature pcs_feature_spectral = {
    .size = sizeof(pcsem_feature),
    .name = "spectral",
    .version = 1,
    .parameters = "scales=4",
    .width = spectral_width,
    .column = spectral_column,
    .reach = scales_reach,
    .prepare = scales_prepare,
    .compute = spectral_compute,
};

static size_t directional_width(const pcsem_setup *setup) {
    return PCS_COUNT(directional_names) * (scale_count(setup) + 1);
}

static void directional_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    name_at_scale(setup, "directional", directional_names[index % 2], index / 2, column);
}

static pcsem_status directional_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    return describe_scales(setup, batch, PCS_COUNT(directional_names), describe_directions);
}

const pcsem_feature pcs_feature_directional = {
    .size = sizeof(pcsem_feature),
    .name = "directional",
    .version = 1,
    .parameters = "scales=4",
    .width = directional_width,
    .column = directional_column,
    .reach = scales_reach,
    .prepare = scales_prepare,
    .compute = directional_compute,
};
