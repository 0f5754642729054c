/* "grain": how points scatter inside their voxels, over a segment, its parent and its grandparent.
 * It tells a roof from a clipped hedge, or asphalt from grass, where the voxels look alike. */
#include "feature/families.h"

#include "base/threads.h"
#include "segment/regions.h"

enum {
    CHUNK = 128,
    GENERATIONS = 3,
    MEASURES = 3
};

/* The lanes of a segment's grain: sums of squares about the voxels' means, in voxels. */
enum {
    ACROSS, /* Along the normal of the voxels around. */
    VERTICAL,
    TOTAL,
    FREEDOM /* Points, less one for each voxel. */
};

/* What one more point is taken to add, so that a sparse segment looks middling. */
static const float prior_square = 0.004F;

PCS_VECTORISED static pcsem_status sum_grain(void *argument, pcs_span span) {
    const pcsem_segments *segments = argument;
    const pcsem_segments_view view = segments->view;
    const pcs_floats *shapes = segments->pyramid->levels[0].shapes;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        pcs_vec sum = {0};
        for (size_t i = view.first_member[segment]; i < view.first_member[segment + 1]; i++) {
            uint32_t voxel = view.members[i];
            uint32_t ahead = pcs_member_ahead(&view, i);
            __builtin_prefetch(&shapes[ahead]);
            __builtin_prefetch(&segments->voxels.spreads[ahead]);
            __builtin_prefetch(&segments->voxels.centres[ahead]);
            pcs_moments spread = pcs_voxel_spread(&segments->voxels, voxel);
            pcs_vec normal = *(const pcs_vec *)((const float *)&shapes[voxel] + PCS_NORMAL_X);
            pcs_vec turned = {normal[1], normal[2], normal[0], 0};
            float across = pcs_dot(normal, spread.squares * normal + 2 * spread.crosses * turned);
            float total = spread.squares[0] + spread.squares[1] + spread.squares[2];
            sum += (pcs_vec){PCS_MAX(across, 0.0F), spread.squares[2], total, spread.sum[3] - 1};
        }
        segments->grain[segment] = sum;
    }
    return PCSEM_OK;
}

pcsem_status pcs_segments_need_grain(pcsem_segments *segments) {
    if (segments->grain) {
        return PCSEM_OK;
    }
    size_t count = segments->view.segment_count;
    PCS_TRY(pcs_segments_need_pyramid(segments));
    PCS_NEW(segments->context, &segments->arena, segments->grain, count);
    return pcs_parallel(segments->context, count, CHUNK, sum_grain, segments);
}

float pcs_roughness(pcs_vec grain) {
    return pcs_rough_log2((grain[ACROSS] + prior_square) / (grain[FREEDOM] + 1));
}

static size_t width(const pcsem_setup *setup) {
    (void)setup;
    return (size_t)GENERATIONS * MEASURES;
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    const char *const generations[GENERATIONS] = {"", "parent_", "grandparent_"};
    const char *const measures[MEASURES] = {"across", "vertical", "share_across"};
    pcs_format(setup->context, out->name, sizeof out->name, "%sgrain_%s",
               generations[index / MEASURES], measures[index % MEASURES]);
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * PCS_ANCESTORS_REACH;
}

/* The state is the parents' grain, and then the grandparents'. */
static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    pcs_vec *sums = NULL;
    PCS_TRY(pcs_segments_need_grain(segments));
    PCS_TRY(pcs_segments_need_ancestors(segments));
    size_t parents = segments->ancestor_counts[0];
    PCS_NEW_ZEROED(setup->context, &segments->scratch, sums,
                   parents + segments->ancestor_counts[1]);
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        sums[segments->ancestors[0][segment]] += segments->grain[segment];
        sums[parents + segments->ancestors[1][segment]] += segments->grain[segment];
    }
    *state = sums;
    return PCSEM_OK;
}

static pcsem_status compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    const pcsem_segments *segments = batch->segments;
    const pcs_vec *sums = batch->state;
    for (size_t row = 0; row < batch->count; row++) {
        size_t segment = batch->first + row;
        const pcs_vec grains[GENERATIONS] = {
            segments->grain[segment], sums[segments->ancestors[0][segment]],
            sums[segments->ancestor_counts[0] + segments->ancestors[1][segment]]};
        float *out = batch->out + row * batch->stride;
        for (size_t i = 0; i < GENERATIONS; i++, out += MEASURES) {
            pcs_vec grain = grains[i];
            out[0] = pcs_roughness(grain);
            out[1] = pcs_rough_log2((grain[VERTICAL] + prior_square) / (grain[FREEDOM] + 1));
            out[2] = (grain[ACROSS] + 0.01F) / (grain[TOTAL] + 0.1F);
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_grain_feature = {.size = sizeof(pcsem_feature),
                                         .name = "grain",
                                         .version = 1,
                                         .width = width,
                                         .column = column,
                                         .reach = reach,
                                         .prepare = prepare,
                                         .compute = compute};
