/* Registers iterated conditional modes as a back end, and compares its labels with those of the
 * default one: backend MODEL SCENE */
#include <pcsem/pcsem.h>

#include <math.h>
#include <stdio.h>

enum {
    SWEEPS = 5
};

/* Gives `node` its cheapest label. `extra` is what its neighbours add to each label's cost. */
static void choose_label(const pcsem_mrf *problem, size_t node, const float *extra,
                         int32_t *labels) {
    const float *costs = problem->node_costs + node * problem->label_count;
    float least = INFINITY;
    for (size_t k = 0; k < problem->label_count; k++) {
        if (costs[k] + extra[k] < least) {
            least = costs[k] + extra[k];
            labels[node] = (int32_t)k;
        }
    }
}

/* Adds the costs of an edge to each permitted label of one end, with the other end held still. */
static void add_edge(const pcsem_mrf *problem, size_t edge, size_t end, const int32_t *labels,
                     float *extra) {
    size_t first = problem->edges[2 * edge + end] * problem->label_count;
    uint32_t pair[2];
    pair[1 - end] = (uint32_t)labels[problem->edges[2 * edge + 1 - end]];
    for (pair[end] = 0; pair[end] < problem->label_count; pair[end]++) {
        if (isfinite(problem->node_costs[first + pair[end]])) {
            float cost = 0;
            pcsem_mrf_edge_costs(problem, edge, &pair[0], 1, &pair[1], 1, &cost);
            extra[first + pair[end]] += cost;
        }
    }
}

static pcsem_status solve(void *user, pcsem_context *context, pcsem_mrf_scratch *scratch,
                          const pcsem_mrf *problem, const pcsem_mrf_options *options,
                          pcsem_mrf_result *result) {
    (void)user;
    (void)options;
    size_t cells = problem->node_count * problem->label_count;
    float *extra = pcsem_mrf_allocate(scratch, cells, sizeof *extra);
    if (!extra) {
        return pcsem_context_fail(context, PCSEM_ERROR_MEMORY, "out of memory");
    }
    /* The first sweep has no neighbours' labels to go by. */
    for (result->iterations = 0; result->iterations < SWEEPS; result->iterations++) {
        if (pcsem_context_poll_cancel(context)) {
            return PCSEM_ERROR_CANCELLED;
        }
        for (size_t i = 0; i < cells; i++) {
            extra[i] = 0;
        }
        for (size_t i = 0; i < 2 * problem->edge_count && result->iterations > 0; i++) {
            add_edge(problem, i / 2, i % 2, result->labels, extra);
        }
        for (size_t node = 0; node < problem->node_count; node++) {
            choose_label(problem, node, extra + node * problem->label_count, result->labels);
        }
    }
    return PCSEM_OK;
}

static void print_agreement(const pcsem_labels *ours, const pcsem_labels *usual) {
    size_t same = 0;
    for (size_t i = 0; i < ours->count; i++) {
        same += ours->codes[i] == usual->codes[i];
    }
    printf("%zu of %zu labels agree with those of trws\n", same, ours->count);
}

int main(int argc, char **argv) {
    pcsem_context *context = NULL;
    if (argc != 3 || pcsem_context_create(&context, NULL)) {
        fputs("usage: backend MODEL SCENE\n", stderr);
        return 2;
    }
    pcsem_backend backend;
    PCSEM_INIT(&backend);
    backend.name = "icm";
    backend.rules = PCSEM_RULE_BIT(PCSEM_RULE_EXACTLY_ONE);
    backend.solve = solve;
    pcsem_infer_options options;
    PCSEM_INIT(&options);
    options.backend = "icm";

    pcsem_model *model = NULL;
    pcsem_scene *scene = NULL;
    pcsem_infer *infers[2] = {NULL, NULL};
    const pcsem_labels *labels[2] = {NULL, NULL};
    int failed = pcsem_register_backend(context, &backend) ||
                 pcsem_model_load(&model, context, argv[1]) ||
                 pcsem_scene_read(&scene, context, argv[2], NULL) ||
                 pcsem_infer_create(&infers[0], context, model, &options) ||
                 pcsem_infer_create(&infers[1], context, model, NULL) ||
                 pcsem_infer_label(infers[0], scene, &labels[0]) ||
                 pcsem_infer_label(infers[1], scene, &labels[1]);
    if (failed) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
    } else {
        print_agreement(labels[0], labels[1]);
    }
    pcsem_infer_free(infers[0]);
    pcsem_infer_free(infers[1]);
    pcsem_scene_free(scene);
    pcsem_model_free(model);
    pcsem_context_free(context);
    return failed;
}
