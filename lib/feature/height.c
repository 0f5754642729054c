/* "height": where a segment stands in its columns and over the terrain, in both rasters. */
#include "feature/families.h"

#include <string.h>

enum {
    RELATIONS = 11,
    PER_RASTER = PCS_LANES + RELATIONS
};

static const char *const names[PER_RASTER] = {"over_lowest",
                                              "over_highest",
                                              "over_middle",
                                              "over_terrain",
                                              "over_eroded3",
                                              "over_eroded9",
                                              "over_eroded27",
                                              "over_opened3",
                                              "over_opened9",
                                              "over_opened27",
                                              "over_peak3",
                                              "over_peak9",
                                              "over_dip3",
                                              "fill",
                                              "cover",
                                              "bare",
                                              "over_stack_bottom",
                                              "under_stack_top",
                                              "gap_below",
                                              "gap_above",
                                              "stack_height",
                                              "stack_clearance",
                                              "column_height",
                                              "column_clearance",
                                              "top_roughness",
                                              "bottom_over_terrain",
                                              "top_over_terrain"};

static size_t width(const pcsem_setup *setup) {
    (void)setup;
    return 2 * (size_t)PER_RASTER;
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_format(setup->context, out->name, sizeof out->name, "%s_%s",
               index < PER_RASTER ? "fine" : "coarse", names[index % PER_RASTER]);
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * PCS_HEIGHTS_REACH;
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    (void)setup;
    (void)state;
    return pcs_segments_need_heights(segments);
}

PCS_INLINE void describe(const pcs_solid *solid, pcs_floats mean, pcs_vec stack, float per_unit,
                         float *out) {
    float z = solid->moments.sum[2];
    float terrain = mean[PCS_TERRAIN];
    pcs_floats over = pcs_squash_all((z - mean) * per_unit);
    pcs_floats relations = {z - stack[PCS_STACK_BOTTOM],
                            stack[PCS_STACK_TOP] - z,
                            stack[PCS_GAP_BELOW],
                            stack[PCS_GAP_ABOVE],
                            stack[PCS_STACK_TOP] - stack[PCS_STACK_BOTTOM],
                            stack[PCS_STACK_BOTTOM] - terrain,
                            mean[PCS_HIGHEST] - terrain,
                            mean[PCS_LOWEST] - terrain,
                            mean[PCS_PEAK_3] - mean[PCS_DIP_3],
                            solid->bottom - terrain,
                            solid->top - terrain};
    relations = pcs_squash_all(relations * per_unit);
    memcpy(out, &over, sizeof over);
    for (int lane = PCS_COLUMN_HEIGHTS; lane < PCS_LANES; lane++) {
        out[lane] = mean[lane];
    }
    memcpy(out + PCS_LANES, &relations, RELATIONS * sizeof(float));
}

PCS_VECTORISED static pcsem_status compute_heights(const pcsem_setup *setup,
                                                   const pcsem_batch *batch) {
    const pcsem_segments *segments = batch->segments;
    const pcsem_segments_view view = segments->view;
    const pcs_raster *fine = &segments->heights->fine;
    const pcs_raster *coarse = &segments->heights->coarse;
    /* A kerb is about a voxel high, so the squash must be nearly linear only well under that. */
    float per_unit = (float)(4 / setup->voxel);
    for (size_t row = 0; row < batch->count; row++) {
        size_t segment = batch->first + row;
        pcs_floats columns[2] = {{0}};
        pcs_vec stacks[2] = {{0}};
        for (size_t i = view.first_member[segment]; i < view.first_member[segment + 1]; i++) {
            uint32_t cell = pcs_ancestor(segments->pyramid, view.members[i], 0, PCS_FINE_LEVEL);
            columns[0] += fine->columns[fine->cell_column[cell]];
            stacks[0] += fine->stacks[cell];
            cell = pcs_ancestor(segments->pyramid, cell, PCS_FINE_LEVEL, PCS_COARSE_LEVEL);
            columns[1] += coarse->columns[coarse->cell_column[cell]];
            stacks[1] += coarse->stacks[cell];
        }
        const pcs_solid *solid = &segments->solids[segment];
        float inverse = 1 / solid->moments.sum[3];
        for (size_t raster = 0; raster < 2; raster++) {
            describe(solid, columns[raster] * inverse, stacks[raster] * inverse, per_unit,
                     batch->out + row * batch->stride + raster * PER_RASTER);
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_height_feature = {.size = sizeof(pcsem_feature),
                                          .name = "height",
                                          .version = 1,
                                          .width = width,
                                          .column = column,
                                          .reach = reach,
                                          .prepare = prepare,
                                          .compute = compute_heights};
