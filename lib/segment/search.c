#include "segment/search.h"

#include "base/sort.h"
#include "base/threads.h"

#include <math.h>

enum {
    MEDOID_LEAF = 12,
    SAMPLE_LEAF = 48
};

struct pcs_search {
    pcs_medoids *medoids;
    pcs_tree *segment_trees;
    pcs_samples *samples[PCS_LEVELS];
};

static pcsem_status need_search(pcsem_segments *segments) {
    if (!segments->search) {
        PCS_NEW_ZEROED(segments->context, &segments->arena, segments->search, 1);
    }
    return PCSEM_OK;
}

static pcs_sorted_points some_voxels(const pcsem_segments *segments, pcs_members voxels) {
    return (pcs_sorted_points){segments->voxels.keys, segments->voxels.centres, 1, voxels.voxels,
                               voxels.count};
}

typedef struct medoid_job {
    const pcsem_segments *segments;
    pcs_medoids *medoids;
    uint64_t *keys;
} medoid_job;

static pcsem_status find_medoids(void *data, pcs_span span) {
    const medoid_job *job = data;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        pcs_members members = pcs_members_of(job->segments, segment);
        pcs_vec centroid = pcs_centroid(job->segments, segment);
        uint32_t medoid = members.voxels[0];
        float least = INFINITY;
        for (size_t i = 0; i < members.count; i++) {
            pcs_vec offset = job->segments->voxels.centres[members.voxels[i]] - centroid;
            float square = pcs_dot(offset, offset);
            medoid = square < least ? members.voxels[i] : medoid;
            least = PCS_MIN(square, least);
        }
        job->medoids->voxels[segment] = medoid;
        job->medoids->owners[segment] = (uint32_t)segment;
        job->keys[segment] = medoid;
    }
    return PCSEM_OK;
}

static pcsem_status make_medoids(pcsem_segments *segments) {
    pcsem_context *context = segments->context;
    size_t count = segments->view.segment_count;
    medoid_job job = {.segments = segments};
    uint32_t *sorted = NULL;
    PCS_NEW(context, &segments->arena, job.medoids, 1);
    PCS_NEW(context, &segments->arena, job.medoids->voxels, count);
    PCS_NEW(context, &segments->arena, job.medoids->owners, count);
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    PCS_NEW(context, &segments->scratch, job.keys, count);
    PCS_NEW(context, &segments->scratch, sorted, count);
    PCS_TRY(pcs_parallel(context, count, 512, find_medoids, &job));
    PCS_TRY(pcs_sort(context, &segments->scratch, job.keys, job.medoids->owners, count));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = (uint32_t)job.keys[i];
    }
    pcs_sorted_points points = some_voxels(segments, (pcs_members){sorted, count});
    PCS_TRY(pcs_tree_build(context, &segments->arena, &points, MEDOID_LEAF, &job.medoids->tree));
    pcs_arena_rewind(&segments->scratch, mark);
    segments->search->medoids = job.medoids;
    return PCSEM_OK;
}

pcsem_status pcs_need_medoids(pcsem_segments *segments, const pcs_medoids **medoids) {
    PCS_TRY(need_search(segments));
    if (!segments->search->medoids) {
        PCS_TRY(make_medoids(segments));
    }
    *medoids = segments->search->medoids;
    return PCSEM_OK;
}

static pcsem_status make_segment_trees(pcsem_segments *segments) {
    pcsem_context *context = segments->context;
    pcs_tree *trees = NULL;
    PCS_NEW(context, &segments->arena, trees, segments->view.segment_count);
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        pcs_sorted_points points = some_voxels(segments, pcs_members_of(segments, segment));
        PCS_TRY(pcs_tree_build(context, &segments->arena, &points, PCS_LANES, &trees[segment]));
        if (segment % 256 == 0) {
            PCS_TRY(pcs_poll_cancel(context));
        }
    }
    segments->search->segment_trees = trees;
    return PCSEM_OK;
}

pcsem_status pcs_need_segment_trees(pcsem_segments *segments, const pcs_tree **trees) {
    PCS_TRY(need_search(segments));
    if (!segments->search->segment_trees) {
        PCS_TRY(make_segment_trees(segments));
    }
    *trees = segments->search->segment_trees;
    return PCSEM_OK;
}

typedef struct sample_job {
    const pcs_level *level;
    bool voxels;
    pcs_samples *samples;
} sample_job;

static pcsem_status fill_samples(void *data, pcs_span span) {
    const sample_job *job = data;
    for (size_t cell = span.begin; cell < span.end; cell++) {
        job->samples->weights[cell] = job->voxels ? 1 : job->level->moments[cell].sum[3];
        for (int axis = 0; axis < 3; axis++) {
            job->samples->normals[axis][cell] = job->level->shapes[cell][PCS_NORMAL_X + axis];
        }
    }
    return PCSEM_OK;
}

static pcsem_status make_samples(pcsem_segments *segments, size_t depth) {
    pcsem_context *context = segments->context;
    const pcs_level *level = &segments->pyramid->levels[depth];
    sample_job job = {.level = level, .voxels = depth == 0};
    pcs_sorted_points points = some_voxels(segments, (pcs_members){NULL, level->count});
    if (depth > 0 && level->count > 0) {
        points.keys = level->keys;
        points.positions = &level->moments->sum;
        points.stride = sizeof(pcs_moments) / sizeof(pcs_vec);
    }
    PCS_NEW(context, &segments->arena, job.samples, 1);
    PCS_NEW_ZEROED(context, &segments->arena, job.samples->weights, 4 * level->count + PCS_LANES);
    for (size_t axis = 0; axis < 3; axis++) {
        job.samples->normals[axis] = job.samples->weights + (axis + 1) * level->count;
    }
    PCS_TRY(pcs_parallel(context, level->count, 16384, fill_samples, &job));
    PCS_TRY(pcs_tree_build(context, &segments->arena, &points, SAMPLE_LEAF, &job.samples->tree));
    segments->search->samples[depth] = job.samples;
    return PCSEM_OK;
}

pcsem_status pcs_need_samples(pcsem_segments *segments, double detail,
                              const pcs_samples **samples) {
    PCS_TRY(need_search(segments));
    PCS_TRY(pcs_segments_need_pyramid(segments));
    /* The slack keeps a whole number of voxels from falling on either side by rounding. */
    double voxels = 1.001 * detail / segments->voxels.size;
    size_t depth = 0;
    while (depth + 1 < PCS_LEVELS && (double)(2U << depth) <= voxels) {
        depth++;
    }
    if (!segments->search->samples[depth]) {
        PCS_TRY(make_samples(segments, depth));
    }
    *samples = segments->search->samples[depth];
    return PCSEM_OK;
}

static pcsem_status measure_gaps(void *data, pcs_span span) {
    const pcsem_segments *segments = data;
    const pcs_tree *trees = segments->search->segment_trees;
    for (size_t edge = span.begin; edge < span.end; edge++) {
        const uint32_t *ends = segments->view.edges + 2 * edge;
        segments->gaps[edge] = pcs_tree_gap(&trees[ends[0]], &trees[ends[1]], INFINITY);
    }
    return PCSEM_OK;
}

pcsem_status pcs_need_gaps(pcsem_segments *segments) {
    if (segments->gaps) {
        return PCSEM_OK;
    }
    const pcs_tree *trees = NULL;
    PCS_TRY(pcs_need_segment_trees(segments, &trees));
    PCS_NEW(segments->context, &segments->arena, segments->gaps, segments->view.edge_count);
    pcsem_status status =
        pcs_parallel(segments->context, segments->view.edge_count, 256, measure_gaps, segments);
    if (status != PCSEM_OK) {
        segments->gaps = NULL;
    }
    return status;
}
