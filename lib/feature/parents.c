/* "parents": the size, shape and look of a segment's parent and grandparent, which are about the
 * size of object parts and of objects, and where the segment lies in each. */
#include "feature/families.h"

#include "base/threads.h"
#include "segment/regions.h"

#include <string.h>

enum {
    MEANS = 8,
    PLACES = 6,
    GEOMETRY = PCS_SOLID_COLUMNS + MEANS,
    CHUNK = 64
};

static const char *const names[MEANS + PLACES] = {
    "mean_linearity",      "mean_scatter",     "mean_thickness", "mean_normal_z", "over_terrain",
    "bottom_over_terrain", "top_over_terrain", "over_lowest",    "above_bottom",  "below_top",
    "off_plane",           "alignment",        "off_centre",     "level"};

typedef struct ancestor {
    pcs_solid solid;
    float columns[GEOMETRY + PCS_MOST_CHANNEL_COLUMNS];
} ancestor;

typedef struct generation {
    const pcsem_segments *segments;
    uint32_t channels;
    pcs_groups groups;
    ancestor *ancestors;
} generation;

static size_t per_generation(const pcsem_setup *setup) {
    return GEOMETRY + pcs_channel_columns(setup) + PLACES;
}

static size_t width(const pcsem_setup *setup) {
    return 2 * per_generation(setup);
}

static void column(const pcsem_setup *setup, size_t index, pcsem_column *out) {
    const char *prefix = index < per_generation(setup) ? "parent" : "grandparent";
    index %= per_generation(setup);
    if (index >= GEOMETRY + PLACES) {
        pcs_name_column(setup, pcs_channel_names, prefix, index - GEOMETRY - PLACES, out);
    } else {
        pcs_format(setup->context, out->name, sizeof out->name, "%s_%s", prefix,
                   index < PCS_SOLID_COLUMNS ? pcs_solid_names[index]
                                             : names[index - PCS_SOLID_COLUMNS]);
    }
}

static double reach(const pcsem_setup *setup) {
    return setup->voxel * PCS_ANCESTORS_REACH;
}

PCS_INLINE pcs_floats join_children(const generation *job, size_t group, pcs_solid *solid) {
    const pcsem_segments *segments = job->segments;
    const uint32_t *members = job->groups.members;
    pcs_vec reference = segments->solids[members[job->groups.first[group]]].moments.sum;
    pcs_floats sum = {0};
    *solid = (pcs_solid){.bottom = INFINITY, .top = -INFINITY};
    for (size_t i = job->groups.first[group]; i < job->groups.first[group + 1]; i++) {
        const pcs_solid *child = &segments->solids[members[i]];
        pcs_moments_merge(&solid->moments, child->moments.sum - reference, &child->moments);
        solid->bottom = PCS_MIN(solid->bottom, child->bottom);
        solid->top = PCS_MAX(solid->top, child->top);
        sum += segments->summaries[members[i]] * child->moments.sum[3];
    }
    pcs_moments_centre(&solid->moments, reference);
    return sum * (1 / solid->moments.sum[3]);
}

PCS_VECTORISED static pcsem_status describe_ancestors(void *argument, pcs_span span) {
    const generation *job = argument;
    float voxel = job->segments->voxels.size;
    size_t count = span.end - span.begin;
    ancestor *ancestors = job->ancestors + span.begin;
    pcs_floats summaries[CHUNK];
    pcs_moments moments[CHUNK] = {0};
    pcs_axes axes[CHUNK];
    for (size_t i = 0; i < count; i++) {
        summaries[i] = join_children(job, span.begin + i, &ancestors[i].solid);
        moments[i] = ancestors[i].solid.moments;
    }
    pcs_principal_axes(moments, count, axes);
    for (size_t i = 0; i < count; i++) {
        pcs_solid *solid = &ancestors[i].solid;
        pcs_floats mean = summaries[i];
        float terrain = mean[PCS_MEAN_TERRAIN];
        solid->axes = axes[i];
        const float means[MEANS] = {
            mean[PCS_MEAN_LINEARITY],
            mean[PCS_MEAN_SCATTER],
            mean[PCS_MEAN_THICKNESS],
            mean[PCS_MEAN_NORMAL_Z],
            pcs_squash(4 * (solid->moments.sum[2] - terrain) / voxel),
            pcs_squash((solid->bottom - terrain) / voxel),
            pcs_squash((solid->top - terrain) / voxel),
            pcs_squash((solid->moments.sum[2] - mean[PCS_MEAN_LOWEST]) / voxel)};
        pcs_describe_solid(solid, voxel, ancestors[i].columns);
        memcpy(ancestors[i].columns + PCS_SOLID_COLUMNS, means, sizeof means);
        pcs_describe_channels(job->channels, &summaries[i], ancestors[i].columns + GEOMETRY);
    }
    return PCSEM_OK;
}

static pcsem_status prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    pcsem_context *context = setup->context;
    generation *generations = NULL;
    PCS_TRY(pcs_segments_need_summaries(segments));
    PCS_TRY(pcs_segments_need_ancestors(segments));
    PCS_NEW(context, &segments->arena, generations, 2);
    for (size_t i = 0; i < 2; i++) {
        generation *job = &generations[i];
        *job = (generation){
            .segments = segments,
            .channels = setup->channels,
            .groups = {.count = segments->ancestor_counts[i], .of = segments->ancestors[i]}};
        PCS_TRY(
            pcs_groups_list(context, &segments->arena, segments->view.segment_count, &job->groups));
        PCS_NEW(context, &segments->arena, job->ancestors, job->groups.count);
        PCS_TRY(pcs_parallel(context, job->groups.count, CHUNK, describe_ancestors, job));
    }
    *state = generations;
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status compute_parents(const pcsem_setup *setup,
                                                   const pcsem_batch *batch) {
    const generation *generations = batch->state;
    size_t step = per_generation(setup);
    float per_voxel = (float)(1 / setup->voxel);
    for (size_t row = 0; row < batch->count; row++) {
        const pcs_solid *own = &batch->segments->solids[batch->first + row];
        for (size_t i = 0; i < 2; i++) {
            const ancestor *above =
                &generations[i].ancestors[generations[i].groups.of[batch->first + row]];
            const pcs_solid *whole = &above->solid;
            pcs_vec offset = (own->moments.sum - whole->moments.sum) * per_voxel;
            float rise = (own->moments.sum[2] - whole->bottom) * per_voxel;
            float drop = (whole->top - own->moments.sum[2]) * per_voxel;
            float *out = batch->out + row * batch->stride + i * step;
            memcpy(out, above->columns, GEOMETRY * sizeof(float));
            out += GEOMETRY;
            out[0] = pcs_squash(rise);
            out[1] = pcs_squash(drop);
            out[2] = pcs_squash(4 * fabsf(pcs_dot(offset, whole->axes.normal)));
            out[3] = fabsf(pcs_dot(own->axes.normal, whole->axes.normal));
            out[4] = pcs_squash(sqrtf(offset[0] * offset[0] + offset[1] * offset[1]));
            out[5] = (rise + 0.5F) / (rise + drop + 1);
            memcpy(out + PLACES, above->columns + GEOMETRY,
                   (step - GEOMETRY - PLACES) * sizeof(float));
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_parents_feature = {.size = sizeof(pcsem_feature),
                                           .name = "parents",
                                           .version = 1,
                                           .width = width,
                                           .column = column,
                                           .reach = reach,
                                           .prepare = prepare,
                                           .compute = compute_parents};
