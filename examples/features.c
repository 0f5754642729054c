/* Adds a node feature and an edge feature to the default ones, and trains a model that uses them:
 * features SCENE MODEL. A program that loads the model must register them too. */
#include <pcsem/pcsem.h>

#include <math.h>
#include <stdio.h>

typedef struct extent {
    float bottom;
    float top;
} extent;

/* Runs once a scene. Its memory is released with the scene's segments. */
static pcsem_status measure_extents(const pcsem_setup *setup, pcsem_segments *segments,
                                    void **state) {
    const pcsem_segments_view *view = pcsem_segments_get(segments);
    extent *extents = pcsem_segments_allocate(segments, view->segment_count, sizeof *extents);
    if (!extents) {
        return pcsem_context_fail(setup->context, PCSEM_ERROR_MEMORY, "out of memory");
    }
    for (size_t s = 0; s < view->segment_count; s++) {
        extents[s] = (extent){INFINITY, -INFINITY};
        for (uint32_t i = view->first_member[s]; i < view->first_member[s + 1]; i++) {
            float z = view->voxels[4 * (size_t)view->members[i] + 2];
            extents[s] = (extent){fminf(extents[s].bottom, z), fmaxf(extents[s].top, z)};
        }
    }
    *state = extents;
    return PCSEM_OK;
}

static size_t one_column(const pcsem_setup *setup) {
    (void)setup;
    return 1;
}

/* How tall a segment is, up to the parameter "cap". */
static pcsem_status compute_tallness(const pcsem_setup *setup, const pcsem_batch *batch) {
    const extent *extents = batch->state;
    for (size_t i = 0; i < batch->count; i++) {
        extent own = extents[batch->first + i];
        batch->out[i * batch->stride] = fminf(own.top - own.bottom, (float)setup->parameters[0]);
    }
    return PCSEM_OK;
}

/* How far the top of an edge's first segment is above that of its second. */
static pcsem_status compute_step(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    const extent *extents = batch->state;
    const uint32_t *ends = pcsem_segments_get(batch->segments)->edges + 2 * batch->first;
    for (size_t i = 0; i < batch->count; i++) {
        batch->out[i * batch->stride] = extents[ends[2 * i]].top - extents[ends[2 * i + 1]].top;
    }
    return PCSEM_OK;
}

static int register_features(pcsem_context *context) {
    pcsem_feature tallness;
    PCSEM_INIT(&tallness);
    tallness.name = "my-tallness";
    tallness.version = 1;
    tallness.parameters = "cap=5";
    tallness.width = one_column;
    tallness.prepare = measure_extents;
    tallness.compute = compute_tallness;

    pcsem_feature step = tallness;
    step.name = "my-step";
    step.parameters = NULL;
    step.compute = compute_step;
    return pcsem_register_node_feature(context, &tallness) ||
           pcsem_register_edge_feature(context, &step);
}

int main(int argc, char **argv) {
    pcsem_context *context = NULL;
    if (argc != 3 || pcsem_context_create(&context, NULL)) {
        fputs("usage: features SCENE MODEL\n", stderr);
        return 2;
    }
    pcsem_segment_options parts;
    PCSEM_INIT(&parts);
    parts.node_features = "+my-tallness:cap=2";
    parts.edge_features = "+my-step";
    pcsem_train_options options;
    PCSEM_INIT(&options);
    options.segments = &parts;

    pcsem_scene *scene = NULL;
    pcsem_model *model = NULL;
    int failed =
        register_features(context) || pcsem_scene_read(&scene, context, argv[1], NULL) ||
        pcsem_model_train(&model, context, (const pcsem_scene *const *)&scene, 1, &options) ||
        pcsem_model_save(model, context, argv[2]);
    if (failed) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
    } else {
        const pcsem_model_info *info = pcsem_model_describe(model);
        printf("nodes: %s\nedges: %s\n", info->node_features, info->edge_features);
    }
    pcsem_model_free(model);
    pcsem_scene_free(scene);
    pcsem_context_free(context);
    return failed;
}
