/* The distribution of z in an unbounded vertical cylinder round each segment's medoid (Shapovalov
 * and Velizhev 2011). With h the height of a voxel over the medoid, in voxels, the columns are
 * -min h, max h, the mean and the deviation of h, and the shares of voxels in five layers of h.
 *
 * Lengths x are given as asinh x, so that one tall tree does not outweigh every kerb. */
#include "feature/support.h"

#include <math.h>

enum {
    STEPS = 4,
    LAYERS = 5
};

static const pcs_limits limits[] = {{"radius", 0, 1e6}, {"voxels", 1, PCS_MOST_SUPPORT}};
static const char *const names[] = {"over_lowest", "under_highest", "mean",
                                    "deviation",   "far_below",     "below",
                                    "level",       "above",         "far_above"};

/* Where each layer but the last ends, in voxels. */
static const float layer_tops[LAYERS - 1] = {-8, -1, 1, 8};

/* Running totals, one for each lane. */
typedef struct tally {
    float lowest[PCS_LANES];
    float highest[PCS_LANES];
    float weight[PCS_LANES];
    float sum[PCS_LANES];
    float squares[PCS_LANES];
    float under[LAYERS - 1][PCS_LANES];
} tally;

typedef struct cylinder {
    const pcs_samples *samples;
    pcs_vec centre;
    float radius;
    float per_voxel;
} cylinder;

PCS_INLINE void tally_samples(const cylinder *tube, size_t first, int32_t count, tally *totals) {
    const float *xs = tube->samples->tree.x + first;
    const float *ys = tube->samples->tree.y + first;
    const float *zs = tube->samples->tree.z + first;
    const float *weights = tube->samples->weights + first;
#pragma GCC unroll 1
    for (int32_t lane = 0; lane < PCS_LANES; lane++) {
        float x = xs[lane] - tube->centre[0];
        float y = ys[lane] - tube->centre[1];
        float height = (zs[lane] - tube->centre[2]) * tube->per_voxel;
        float weight = weights[lane];
        float square = lane < count ? x * x + y * y : INFINITY;
        bool inside = square <= tube->radius * tube->radius;
        height = inside ? height : 0;
        weight = inside ? weight : 0;
        totals->lowest[lane] = PCS_MIN(totals->lowest[lane], height);
        totals->highest[lane] = PCS_MAX(totals->highest[lane], height);
        totals->weight[lane] += weight;
        totals->sum[lane] += weight * height;
        totals->squares[lane] += weight * height * height;
#pragma GCC unroll 4
        for (int layer = 0; layer < LAYERS - 1; layer++) {
            totals->under[layer][lane] += height < layer_tops[layer] ? weight : 0;
        }
    }
}

PCS_VECTORISED static tally tally_cylinder(cylinder tube) {
    tally totals = {0};
    pcs_vec reach = {tube.radius, tube.radius, INFINITY, 0};
    pcs_box bounds = {tube.centre - reach, tube.centre + reach};
    uint32_t cursor = 0;
    for (pcs_run run; pcs_tree_next(&tube.samples->tree, bounds, &cursor, &run);) {
        for (size_t done = 0; done < run.count; done += PCS_LANES) {
            tally_samples(&tube, run.first + done, (int32_t)(run.count - done), &totals);
        }
    }
    return totals;
}

static float sum_lanes(const float *lanes) {
    float sum = 0;
    for (int lane = 0; lane < PCS_LANES; lane++) {
        sum += lanes[lane];
    }
    return sum;
}

static void describe_tally(const tally *totals, float *row) {
    float lowest = 0;
    float highest = 0;
    for (int lane = 0; lane < PCS_LANES; lane++) {
        lowest = PCS_MIN(lowest, totals->lowest[lane]);
        highest = PCS_MAX(highest, totals->highest[lane]);
    }
    float weight = PCS_MAX(sum_lanes(totals->weight), 1.0F);
    float mean = sum_lanes(totals->sum) / weight;
    float variance = sum_lanes(totals->squares) / weight - mean * mean;
    row[0] = asinhf(fabsf(lowest));
    row[1] = asinhf(highest);
    row[2] = asinhf(mean);
    row[3] = asinhf(sqrtf(PCS_MAX(variance, 0.0F)));
    float lower = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        float under = layer < LAYERS - 1 ? sum_lanes(totals->under[layer]) : weight;
        row[4 + layer] = (under - lower) / weight;
        lower = under;
    }
}

static pcsem_status cylinder_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    const pcs_support *support = batch->state;
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        pcs_vec medoid = batch->segments->voxels.centres[support->medoids->voxels[segment]];
        tally totals = tally_cylinder(
            (cylinder){support->samples, medoid, support->radius, (float)(1 / setup->voxel)});
        describe_tally(&totals, pcs_batch_row(batch, segment));
    }
    return PCSEM_OK;
}

static size_t cylinder_width(const pcsem_setup *setup) {
    (void)setup;
    return PCS_COUNT(names);
}

static void cylinder_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "cylinder.%.3gm_%s", pcs_support_radius(setup), names[index]);
}

/* A sample is a cell, which may overhang the cylinder. */
static double cylinder_reach(const pcsem_setup *setup) {
    return pcs_support_radius(setup) * (1 + 1.0 / STEPS);
}

static pcsem_status cylinder_prepare(const pcsem_setup *setup, pcsem_segments *segments,
                                     void **state) {
    PCS_TRY(pcs_check_parameters(setup, "cylinder", limits, PCS_COUNT(limits)));
    return pcs_prepare_support(setup, segments, STEPS, state);
}

const pcsem_feature pcs_feature_cylinder = {
    .size = sizeof(pcsem_feature),
    .name = "cylinder",
    .version = 1,
    .parameters = "radius=0:voxels=4",
    .width = cylinder_width,
    .column = cylinder_column,
    .reach = cylinder_reach,
    .prepare = cylinder_prepare,
    .compute = cylinder_compute,
};
