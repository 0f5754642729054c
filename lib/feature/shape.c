/* "shape": the mean, over a segment's voxels, of the shape around them at each level. */
#include "feature/families.h"

#include <string.h>

/* The lanes of a cell's shape, but for the last, which takes the place of the normal's y. */
enum {
    PER_LEVEL = PCS_LANES - 1
};

static const char *const names[PER_LEVEL] = {"linearity", "planarity",    "scatter",   "thickness",
                                             "alignment", "upper_excess", "normal_z",  "tangent_z",
                                             "density",   "occupied",     "spread_z",  "length",
                                             "rise",      "off_plane",    "off_centre"};

static size_t level_count(const pcsem_setup *setup) {
    return (size_t)PCS_MIN(PCS_MAX(setup->parameters[0], 0.0), (double)PCS_LEVELS);
}

static size_t width(const pcsem_setup *setup) {
    return PER_LEVEL * level_count(setup);
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_format(setup->context, out->name, sizeof out->name, "shape%zu_%s", index / PER_LEVEL,
               names[index % PER_LEVEL]);
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * (double)((size_t)1 << level_count(setup));
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    (void)setup;
    (void)state;
    return pcs_segments_need_pyramid(segments);
}

PCS_VECTORISED static pcsem_status compute_shapes(const pcsem_setup *setup,
                                                  const pcsem_batch *batch) {
    const pcsem_segments *segments = batch->segments;
    const pcsem_segments_view view = segments->view;
    const pcs_level *levels = segments->pyramid->levels;
    size_t count = level_count(setup);
    for (size_t row = 0; row < batch->count; row++) {
        size_t segment = batch->first + row;
        const pcs_solid *solid = &segments->solids[segment];
        pcs_floats sums[PCS_LEVELS] = {{0}};
        float alignments[PCS_LEVELS] = {0};
        for (size_t i = view.first_member[segment]; i < view.first_member[segment + 1]; i++) {
            uint32_t cell = view.members[i];
            uint32_t ahead = pcs_member_ahead(&view, i);
            __builtin_prefetch(&levels[0].shapes[ahead]);
            __builtin_prefetch(&levels[1].shapes[levels[0].parent[ahead]]);
#pragma GCC unroll 8
            for (size_t level = 0; level < PCS_MIN(count, (size_t)PCS_LEVELS); level++) {
                const pcs_floats *shape = &levels[level].shapes[cell];
                pcs_vec normal = *(const pcs_vec *)((const float *)shape + PCS_NORMAL_X);
                sums[level] += *shape;
                alignments[level] += fabsf(pcs_dot(normal, solid->axes.normal));
                cell = level + 1 < PCS_LEVELS ? levels[level].parent[cell] : 0;
            }
        }
        float inverse = 1 / solid->moments.sum[3];
        for (size_t level = 0; level < count; level++) {
            pcs_floats mean = sums[level] * inverse;
            float *out = memcpy(batch->out + row * batch->stride + level * PER_LEVEL, &mean,
                                PER_LEVEL * sizeof(float));
            out[PCS_NORMAL_X] = alignments[level] * inverse;
            out[PCS_NORMAL_Y] = mean[PCS_UPPER_EXCESS];
            out[PCS_MEAN_Z] = (solid->moments.sum[2] - mean[PCS_MEAN_Z]) /
                              (segments->voxels.size * (float)(1 << level));
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_shape_feature = {.size = sizeof(pcsem_feature),
                                         .name = "shape",
                                         .version = 1,
                                         .parameters = "levels=4",
                                         .width = width,
                                         .column = column,
                                         .reach = reach,
                                         .prepare = prepare,
                                         .compute = compute_shapes};
