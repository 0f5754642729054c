/* "extent": a segment's own size and shape. */
#include "feature/families.h"

const char *const pcs_solid_names[PCS_SOLID_COLUMNS] = {
    "voxels",    "flatness", "length",   "breadth",   "thickness", "tallness",
    "linearity", "scatter",  "normal_z", "tangent_z", "spread_xy"};

void pcs_describe_solid(const pcs_solid *solid, float voxel, float *out) {
    float voxels = solid->moments.sum[3];
    float per_voxel = 1 / voxel;
    float deviations[3];
    for (int i = 0; i < 3; i++) {
        deviations[i] = sqrtf(solid->axes.variance[i]) * per_voxel;
        out[2 + i] = pcs_squash(4 * deviations[i]);
    }
    float horizontal = (solid->moments.squares[0] + solid->moments.squares[1]) / voxels;
    out[0] = pcs_rough_log2(voxels);
    out[1] = -pcs_rough_log2(deviations[2] * deviations[2] + 3e-4F);
    out[5] = pcs_squash((solid->top - solid->bottom) * per_voxel);
    out[6] = (deviations[0] - deviations[1]) / (deviations[0] + 1e-6F);
    out[7] = deviations[2] / (deviations[0] + 1e-6F);
    out[8] = solid->axes.normal[2];
    out[9] = solid->axes.tangent[2];
    out[10] = pcs_squash(4 * sqrtf(PCS_MAX(horizontal, 0.0F)) * per_voxel);
}

static size_t width(const pcsem_setup *setup) {
    (void)setup;
    return PCS_SOLID_COLUMNS;
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_format(setup->context, out->name, sizeof out->name, "extent_%s", pcs_solid_names[index]);
}

static pcsem_status compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    for (size_t row = 0; row < batch->count; row++) {
        pcs_describe_solid(&batch->segments->solids[batch->first + row], (float)setup->voxel,
                           batch->out + row * batch->stride);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_extent_feature = {.size = sizeof(pcsem_feature),
                                          .name = "extent",
                                          .version = 1,
                                          .width = width,
                                          .column = column,
                                          .compute = compute};
