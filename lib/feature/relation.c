/* "relation": how the two ends of an edge touch, resemble and stand to each other. */
#include "feature/families.h"

#include "segment/regions.h"

#include <string.h>

enum {
    CONTACT,
    SAME_PARENT,
    SAME_GRANDPARENT,
    LIKENESS,
    ALIGNMENT,
    OFF_PLANE,
    COLOUR_CHANGE,
    ECHO_CHANGE,
    FIRST_NON_ASSOCIATIVE,
    RISE = FIRST_NON_ASSOCIATIVE,
    APART,
    CLEARANCE,
    LOWER_HEIGHT,
    LOWER_NORMAL_Z,
    UPPER_NORMAL_Z,
    SCATTER_CHANGE,
    SIZE_RATIO,
    COLUMNS
};

static const char *const names[COLUMNS] = {
    "contact",        "same_parent",    "same_grandparent", "likeness",
    "alignment",      "off_plane",      "colour_change",    "echo_change",
    "rise",           "apart",          "clearance",        "lower_height",
    "lower_normal_z", "upper_normal_z", "scatter_change",   "size_ratio"};

static size_t width(const pcsem_setup *setup) {
    (void)setup;
    return COLUMNS;
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    pcs_format(setup->context, out->name, sizeof out->name, "relation_%s", names[index]);
    out->flags = (index == CONTACT ? PCSEM_COLUMN_CONTACT : 0U) |
                 (index == COLOUR_CHANGE ? PCSEM_COLUMN_APPEARANCE : 0U) |
                 (index < FIRST_NON_ASSOCIATIVE ? PCSEM_COLUMN_ASSOCIATIVE : 0U);
}

static float contact_of(const pcsem_segments *segments, size_t edge) {
    return segments->contacts ? segments->contacts[edge] + 1 : 1;
}

/* The state is each segment's total contact. */
static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    float *totals = NULL;
    PCS_TRY(pcs_segments_need_summaries(segments));
    PCS_TRY(pcs_segments_need_ancestors(segments));
    PCS_NEW_ZEROED(setup->context, &segments->arena, totals, segments->view.segment_count);
    for (size_t edge = 0; edge < segments->view.edge_count; edge++) {
        totals[segments->view.edges[2 * edge]] += contact_of(segments, edge);
        totals[segments->view.edges[2 * edge + 1]] += contact_of(segments, edge);
    }
    *state = totals;
    return PCSEM_OK;
}

PCS_INLINE void relate(const pcsem_segments *segments, uint32_t i, uint32_t j, float per_voxel,
                       float *out) {
    const pcs_solid *a = &segments->solids[i];
    const pcs_solid *b = &segments->solids[j];
    const pcs_descriptor *descriptors = segments->regions->descriptors;
    pcs_vec offset = (b->moments.sum - a->moments.sum) * per_voxel;
    pcs_floats change = segments->summaries[j] - segments->summaries[i];
    float distance = (float)pcs_descriptor_distance(&descriptors[i], &descriptors[j]) /
                     (PCS_DESCRIPTOR_UNIT * PCS_DESCRIPTOR_UNIT);
    pcs_floats lengths = {
        2 * (fabsf(pcs_dot(offset, a->axes.normal)) + fabsf(pcs_dot(offset, b->axes.normal))),
        2 * offset[2],
        sqrtf(offset[0] * offset[0] + offset[1] * offset[1]),
        (b->bottom - a->top) * per_voxel,
        (a->moments.sum[2] - segments->summaries[i][PCS_MEAN_TERRAIN]) * per_voxel,
        b->moments.sum[3] / a->moments.sum[3]};
    lengths = pcs_squash_all(lengths);
    out[SAME_PARENT] = segments->ancestors[0][i] == segments->ancestors[0][j];
    out[SAME_GRANDPARENT] = segments->ancestors[1][i] == segments->ancestors[1][j];
    out[LIKENESS] = 1 / (1 + distance);
    out[ALIGNMENT] = fabsf(pcs_dot(a->axes.normal, b->axes.normal));
    out[OFF_PLANE] = lengths[0];
    out[COLOUR_CHANGE] =
        fabsf(change[PCS_MEAN_RED]) + fabsf(change[PCS_MEAN_GREEN]) + fabsf(change[PCS_MEAN_BLUE]);
    out[ECHO_CHANGE] = fabsf(change[PCS_MEAN_INTENSITY]) + fabsf(change[PCS_MEAN_NOT_LAST]);
    out[RISE] = lengths[1];
    out[APART] = lengths[2];
    out[CLEARANCE] = lengths[3];
    out[LOWER_HEIGHT] = lengths[4];
    out[LOWER_NORMAL_Z] = a->axes.normal[2];
    out[UPPER_NORMAL_Z] = b->axes.normal[2];
    out[SCATTER_CHANGE] = change[PCS_MEAN_SCATTER];
    out[SIZE_RATIO] = lengths[5];
}

PCS_VECTORISED static pcsem_status compute_relations(const pcsem_setup *setup,
                                                     const pcsem_batch *batch) {
    const pcsem_segments *segments = batch->segments;
    const float *totals = batch->state;
    float per_voxel = (float)(1 / setup->voxel);
    for (size_t row = 0; row < batch->count; row++) {
        size_t edge = batch->first + row;
        uint32_t i = segments->view.edges[2 * edge];
        uint32_t j = segments->view.edges[2 * edge + 1];
        float *out = batch->out + row * batch->stride;
        out[CONTACT] = contact_of(segments, edge) / sqrtf(totals[i] * totals[j]);
        relate(segments, i, j, per_voxel, out);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_relation_feature = {.size = sizeof(pcsem_feature),
                                            .name = "relation",
                                            .version = 1,
                                            .width = width,
                                            .column = column,
                                            .prepare = prepare,
                                            .compute = compute_relations};
