/* An instance is a connected component of the segments that have a wanted class, where two are
 * connected if their closest voxels are within the gap. */
#include "report/finder.h"

#include "base/sets.h"
#include "segment/search.h"

enum {
    CHUNK = 512
};

/* Sums over the points of a component. */
typedef struct component {
    double points;
    double right; /* Points that are expected to have the right label. */
    int32_t instance;
} component;

/* Gives each wanted segment the lowest segment of its component, and the others PCS_NONE. */
static pcsem_status join_segments(pcsem_finder *finder, uint32_t *roots) {
    pcsem_segments *segments = &finder->infer->segments;
    const pcs_labelling *labelling = &finder->infer->labelling;
    uint32_t count = (uint32_t)segments->view.segment_count;
    bool *chosen = NULL;
    pcs_sets sets;
    PCS_TRY(pcs_sets_new(finder->context, &finder->arena, count, &sets));
    PCS_NEW(finder->context, &finder->arena, chosen, count);
    for (uint32_t segment = 0; segment < count; segment++) {
        int32_t label = labelling->labels[segment];
        chosen[segment] = label >= 0 && finder->wanted[label];
    }
    double gap = finder->options.gap > 0 ? finder->options.gap : 3.0 * segments->voxels.size;
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    pcs_close_pair *pairs = NULL;
    size_t pair_count = 0;
    PCS_TRY(pcs_find_close_pairs(segments, chosen, gap, &pairs, &pair_count));
    for (size_t i = 0; i < pair_count; i++) {
        pcs_sets_join(sets, pairs[i].ends[0], pairs[i].ends[1]);
    }
    pcs_arena_rewind(&segments->scratch, mark);
    for (uint32_t segment = 0; segment < count; segment++) {
        roots[segment] = chosen[segment] ? pcs_sets_leader(sets, segment) : PCS_NONE;
    }
    return PCSEM_OK;
}

/* Numbers the components that are big enough, by their right points, and starts their instances. */
static pcsem_status rank_components(pcsem_finder *finder, component *components,
                                    pcsem_instance **instances) {
    size_t segment_count = finder->infer->segments.view.segment_count;
    uint64_t *ranks = NULL;
    uint32_t *order = NULL;
    size_t count = 0;
    PCS_NEW(finder->context, &finder->arena, ranks, segment_count);
    PCS_NEW(finder->context, &finder->arena, order, segment_count);
    for (uint32_t root = 0; root < segment_count; root++) {
        components[root].instance = -1;
        if (components[root].points >= (double)finder->options.min_points) {
            ranks[count] = ~(uint64_t)(1024 * components[root].right);
            order[count++] = root;
        }
    }
    PCS_TRY(pcs_sort(finder->context, &finder->arena, ranks, order, count));
    PCS_NEW(finder->context, &finder->arena, *instances, count);
    for (size_t i = 0; i < count; i++) {
        component *part = &components[order[i]];
        part->instance = (int32_t)i;
        (*instances)[i] = (pcsem_instance){.confidence = part->right / part->points};
    }
    finder->found.instance_count = count;
    return PCSEM_OK;
}

static void add_point(pcsem_instance *instance, const double position[3]) {
    bool first = instance->points++ == 0;
    for (int axis = 0; axis < 3; axis++) {
        double value = position[axis];
        instance->centre[axis] += (value - instance->centre[axis]) / (double)instance->points;
        instance->min[axis] = first ? value : PCS_MIN(instance->min[axis], value);
        instance->max[axis] = first ? value : PCS_MAX(instance->max[axis], value);
    }
}

static pcsem_status measure_instances(const pcsem_scene *scene, const pcsem_finder *finder,
                                      pcsem_instance *instances) {
    for (size_t first = 0; first < scene->count; first += CHUNK) {
        size_t count = PCS_MIN(scene->count - first, (size_t)CHUNK);
        double x[CHUNK];
        double y[CHUNK];
        double z[CHUNK];
        PCS_TRY(pcs_poll_cancel(finder->context));
        pcs_scene_positions(scene, false, first, count, x, y, z);
        for (size_t i = 0; i < count; i++) {
            int32_t instance = finder->found.point_instances[first + i];
            if (instance >= 0) {
                const double *units = scene->units;
                add_point(&instances[instance],
                          (double[]){x[i] / units[0], y[i] / units[1], z[i] / units[2]});
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_find_instances(pcsem_finder *finder) {
    const pcsem_segments *segments = &finder->infer->segments;
    const pcsem_labels *labels = finder->found.labels;
    uint32_t *roots = NULL;
    component *components = NULL;
    int32_t *ids = NULL;
    pcsem_instance *instances = NULL;
    PCS_NEW(finder->context, &finder->arena, roots, segments->view.segment_count);
    PCS_NEW_ZEROED(finder->context, &finder->arena, components, segments->view.segment_count);
    PCS_NEW(finder->context, &finder->arena, ids, labels->count);
    PCS_TRY(join_segments(finder, roots));
    for (size_t point = 0; point < labels->count; point++) {
        uint32_t segment = pcs_point_segment(segments, point);
        uint32_t root = segment == PCS_NONE ? PCS_NONE : roots[segment];
        ids[point] = root == PCS_NONE ? -1 : (int32_t)root;
        if (root != PCS_NONE) {
            components[root].points++;
            components[root].right += labels->confidence[point];
        }
    }
    PCS_TRY(rank_components(finder, components, &instances));
    for (size_t point = 0; point < labels->count; point++) {
        ids[point] = ids[point] < 0 ? -1 : components[ids[point]].instance;
    }
    finder->found.point_instances = ids;
    finder->found.instances = instances;
    return measure_instances(segments->view.scene, finder, instances);
}
