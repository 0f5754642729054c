/* Spin images (Johnson and Hebert 1999) and angular spin images (Endres et al. 2009), at each
 * segment's medoid p. The axis a is the vertical, or the normal n at p. A neighbour q has
 *
 *     beta = (q - p) . a,     alpha = sqrt(|q - p|^2 - beta^2),
 *
 * and counts if alpha and |beta| are under the radius. It votes bilinearly into a grid of bins + 1
 * values of alpha by 2 bins + 1 of beta. A spin image is the votes over their sum. An angular one
 * is the vote-weighted mean of acos |n . n_q|, and 0 where there are no votes. */
#include "feature/support.h"

#include <math.h>
#include <string.h>

enum {
    RADIUS,
    VOXELS,
    BINS,
    VERTICAL
};

enum {
    MOST_BINS = 16,
    MOST_SQUARES = 2 * MOST_BINS * MOST_BINS,
    MOST_COLUMNS = (MOST_BINS + 1) * (2 * MOST_BINS + 1)
};

static const pcs_limits limits[] = {{"radius", 0, 1e6},
                                    {"voxels", 1, PCS_MOST_SUPPORT},
                                    {"bins", 1, MOST_BINS},
                                    {"vertical", 0, 1}};

typedef struct spindle {
    const pcs_samples *samples;
    pcs_vec origin;
    pcs_vec axis;
    pcs_vec normal;
    float radius;
    int32_t bins;
    bool angular;
} spindle;

/* A vote goes to the four corners of one square of the grid, which are kept side by side so that it
 * is one vector addition: (alpha, beta), (alpha, beta + 1), (alpha + 1, beta), and both + 1. */
typedef struct ballot {
    pcs_vec votes[MOST_SQUARES];
    pcs_vec angles[MOST_SQUARES];
} ballot;

/* A vector of samples in the grid. */
typedef struct located {
    int32_t square[PCS_LANES]; /* Or -1. */
    float outwards[PCS_LANES]; /* The fractions within the square. */
    float along[PCS_LANES];
    float angle[PCS_LANES];
} located;

/* For x from 0 to 1, to 2e-8 (Abramowitz and Stegun 4.4.46); unlike acosf, it vectorises. */
PCS_INLINE float arc_cosine(float x) {
    float high = 0.0308918810F + x * (-0.0170881256F + x * (0.0066700901F - x * 0.0012624911F));
    float low = 0.0889789874F + x * (-0.0501743046F + x * high);
    return sqrtf(1 - x) * (1.5707963050F + x * (-0.2145988016F + x * low));
}

/* `value` if the mask is all ones, and 0 if it is 0. */
PCS_INLINE float keep_if(int32_t mask, float value) {
    union {
        float real;
        int32_t bits;
    } kept = {value};
    kept.bits &= mask;
    return kept.real;
}

PCS_INLINE void locate_samples(const spindle *spin, size_t first, located *out) {
    const pcs_tree *tree = &spin->samples->tree;
    float bins = (float)spin->bins;
    float scale = bins / spin->radius;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < PCS_LANES; lane++) {
        float x = (tree->x[first + lane] - spin->origin[0]) * scale;
        float y = (tree->y[first + lane] - spin->origin[1]) * scale;
        float z = (tree->z[first + lane] - spin->origin[2]) * scale;
        float square = x * x + y * y + z * z;
        float beta = x * spin->axis[0] + y * spin->axis[1] + z * spin->axis[2];
        float alpha = sqrtf(fabsf(square - beta * beta));
        /* Masks, not conditions: the compiler would turn those into branches. */
        int32_t inside = -((square > 0) & (alpha < bins) & (fabsf(beta) < bins));
        beta += bins;
        int32_t ring = (int32_t)keep_if(inside, alpha);
        int32_t layer = PCS_MIN((int32_t)keep_if(inside, beta), 2 * spin->bins - 1);
        out->square[lane] = (ring * 2 * spin->bins + layer) | ~inside;
        out->outwards[lane] = alpha - (float)ring;
        out->along[lane] = beta - (float)layer;
    }
}

PCS_INLINE void measure_angles(const spindle *spin, size_t first, located *out) {
    float *const *normals = spin->samples->normals;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < PCS_LANES; lane++) {
        float cosine = normals[0][first + lane] * spin->normal[0] +
                       normals[1][first + lane] * spin->normal[1] +
                       normals[2][first + lane] * spin->normal[2];
        out->angle[lane] = arc_cosine(PCS_MIN(fabsf(cosine), 1.0F));
    }
}

PCS_INLINE void vote_for_samples(const spindle *spin, size_t first, size_t count, ballot *box) {
    located samples;
    locate_samples(spin, first, &samples);
    uint32_t inside = 0;
#pragma GCC unroll 1
    for (uint32_t lane = 0; lane < PCS_LANES; lane++) {
        inside |= (uint32_t)(samples.square[lane] >= 0) << lane;
    }
    inside &= (1U << count) - 1;
    if (spin->angular && inside) {
        measure_angles(spin, first, &samples);
    }
    for (; inside; inside &= inside - 1) {
        size_t lane = (size_t)__builtin_ctz(inside);
        pcs_vec across = (pcs_vec){1, 1, 0, 0} + (pcs_vec){-1, -1, 1, 1} * samples.outwards[lane];
        pcs_vec along = (pcs_vec){1, 0, 1, 0} + (pcs_vec){-1, 1, -1, 1} * samples.along[lane];
        pcs_vec vote = across * along * spin->samples->weights[first + lane];
        box->votes[samples.square[lane]] += vote;
        if (spin->angular) {
            box->angles[samples.square[lane]] += vote * samples.angle[lane];
        }
    }
}

PCS_VECTORISED static void collect_spin_votes(spindle spin, ballot *box) {
    pcs_vec reach = {0};
    for (int axis = 0; axis < 3; axis++) {
        float cosine = PCS_MIN(fabsf(spin.axis[axis]), 1.0F);
        reach[axis] = spin.radius * (cosine + sqrtf(1 - cosine * cosine));
    }
    pcs_box bounds = {spin.origin - reach, spin.origin + reach};
    uint32_t cursor = 0;
    for (pcs_run run; pcs_tree_next(&spin.samples->tree, bounds, &cursor, &run);) {
        for (size_t done = 0; done < run.count; done += PCS_LANES) {
            vote_for_samples(&spin, run.first + done, PCS_MIN(run.count - done, (size_t)PCS_LANES),
                             box);
        }
    }
}

static size_t column_count(size_t bins) {
    return (bins + 1) * (2 * bins + 1);
}

/* Adds up the corners that meet at each point of the grid. Returns the total. */
static float gather_corners(const pcs_vec *squares, size_t bins, float *grid) {
    size_t layers = 2 * bins + 1;
    pcs_vec total = {0};
    memset(grid, 0, column_count(bins) * sizeof *grid);
    for (size_t ring = 0; ring < bins; ring++) {
        const pcs_vec *square = squares + ring * 2 * bins;
        float *inner = grid + ring * layers;
        pcs_vec before = {0};
        for (size_t layer = 0; layer < layers; layer++) {
            pcs_vec after = layer < 2 * bins ? square[layer] : (pcs_vec){0};
            inner[layer] += before[1] + after[0];
            inner[layer + layers] = before[3] + after[2];
            total += after;
            before = after;
        }
    }
    return total[0] + total[1] + total[2] + total[3];
}

static void spin_image(const spindle *spin, float *out) {
    size_t bins = (size_t)spin->bins;
    ballot box;
    memset(box.votes, 0, 2 * bins * bins * sizeof *box.votes);
    memset(box.angles, 0, 2 * bins * bins * sizeof *box.angles);
    collect_spin_votes(*spin, &box);
    float votes[MOST_COLUMNS];
    float total = gather_corners(box.votes, bins, votes);
    if (spin->angular) {
        gather_corners(box.angles, bins, out);
    }
    for (size_t i = 0; i < column_count(bins); i++) {
        out[i] =
            spin->angular ? out[i] / PCS_MAX(votes[i], 1e-20F) : votes[i] / PCS_MAX(total, 1.0F);
    }
}

static pcsem_status spin_batch(const pcsem_setup *setup, const pcsem_batch *batch, bool angular) {
    const pcs_support *support = batch->state;
    const pcsem_segments *segments = batch->segments;
    spindle spin = {.samples = support->samples,
                    .radius = support->radius,
                    .bins = (int32_t)pcs_count_parameter(setup, limits, BINS),
                    .angular = angular};
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        uint32_t medoid = support->medoids->voxels[segment];
        spin.origin = segments->voxels.centres[medoid];
        spin.normal = pcs_shape_normal(&segments->pyramid->levels[0].shapes[medoid]);
        spin.axis = setup->parameters[VERTICAL] > 0 ? (pcs_vec){0, 0, 1, 0} : spin.normal;
        spin_image(&spin, pcs_batch_row(batch, segment));
    }
    return PCSEM_OK;
}

static size_t spin_width(const pcsem_setup *setup) {
    return column_count(pcs_count_parameter(setup, limits, BINS));
}

/* The cylinder's corners, and the normals of the samples there. */
static double spin_reach(const pcsem_setup *setup) {
    return 2 * pcs_support_radius(setup);
}

static pcsem_status spin_prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    PCS_TRY(pcs_check_parameters(setup, "spin images", limits, PCS_COUNT(limits)));
    return pcs_prepare_support(setup, segments, pcs_count_parameter(setup, limits, BINS), state);
}

static void name_bin(const pcsem_setup *setup, const char *family, size_t index,
                     pcsem_column *column) {
    size_t bins = pcs_count_parameter(setup, limits, BINS);
    PCS_NAME_COLUMN(setup, column, "%s.%.3gm_out%zu_%s%+d", family, pcs_support_radius(setup),
                    index / (2 * bins + 1), setup->parameters[VERTICAL] > 0 ? "up" : "normal",
                    (int)(index % (2 * bins + 1)) - (int)bins);
}

static void plain_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    name_bin(setup, pcs_feature_spin_image.name, index, column);
}

static pcsem_status plain_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    return spin_batch(setup, batch, false);
}

static void angular_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    name_bin(setup, pcs_feature_angular_spin_image.name, index, column);
}

static pcsem_status angular_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    return spin_batch(setup, batch, true);
}

static const char parameters[] = "radius=0:voxels=12:bins=8:vertical=1";

const pcsem_feature pcs_feature_spin_image = {
    .size = sizeof(pcsem_feature),
    .name = "spin-image",
    .version = 1,
    .parameters = parameters,
    .width = spin_width,
    .column = plain_column,
    .reach = spin_reach,
    .prepare = spin_prepare,
    .compute = plain_compute,
};

const pcsem_feature pcs_feature_angular_spin_image = {
    .size = sizeof(pcsem_feature),
    .name = "angular-spin-image",
    .version = 1,
    .parameters = parameters,
    .width = spin_width,
    .column = angular_column,
    .reach = spin_reach,
    .prepare = spin_prepare,
    .compute = angular_compute,
};
