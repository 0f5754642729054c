/* The edge features of Shapovalov and Velizhev (2011). For medoids p and q at a distance d, they
 * are the absolute cosine between the segments' normals, (p_z - q_z) / d, and d in voxels, which is
 * given as asinh d so that a few long edges do not set the scale for all. */
#include "feature/papers.h"

#include <math.h>

static const char *const names[] = {"normal_cosine", "slope", "distance"};

static size_t pair_width(const pcsem_setup *setup) {
    (void)setup;
    return PCS_COUNT(names);
}

static void pair_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "medoid-pair.%s", names[index]);
    column->flags = index == 0 ? PCSEM_COLUMN_ASSOCIATIVE : 0;
}

static pcsem_status pair_prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    (void)setup;
    const pcs_medoids *medoids = NULL;
    PCS_TRY(pcs_need_medoids(segments, &medoids));
    *state = medoids->voxels;
    return PCSEM_OK;
}

static pcsem_status pair_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    const pcsem_segments *segments = batch->segments;
    const uint32_t *medoids = batch->state;
    const pcs_vec *centres = segments->voxels.centres;
    for (size_t edge = batch->first; edge < batch->first + batch->count; edge++) {
        const uint32_t *ends = segments->view.edges + 2 * edge;
        pcs_vec offset = centres[medoids[ends[0]]] - centres[medoids[ends[1]]];
        float distance = sqrtf(pcs_dot(offset, offset));
        float *row = pcs_batch_row(batch, edge);
        row[0] = fabsf(
            pcs_dot(segments->solids[ends[0]].axes.normal, segments->solids[ends[1]].axes.normal));
        row[1] = distance > 0 ? offset[2] / distance : 0;
        row[2] = asinhf(distance / (float)setup->voxel);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_medoid_pair = {
    .size = sizeof(pcsem_feature),
    .name = "medoid-pair",
    .version = 1,
    .width = pair_width,
    .column = pair_column,
    .prepare = pair_prepare,
    .compute = pair_compute,
};
