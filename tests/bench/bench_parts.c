/* A row for every segmenter and feature family, on generated views of a room, with every channel.
 */
#include "bench/study.h"

#include "synth/synth.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    VIEWS = 8,
    RUNS = 3
};

static pcsem_scene *make_room(void) {
    pcsem_scene *scene = NULL;
    pcsem_frame *views = NULL;
    MUST(synth_room_views(&views, context, 1, VIEWS, 320, 240));
    MUST(pcsem_scene_create(&scene, context));
    MUST(pcsem_scene_set_frames(scene, views, VIEWS, 1));
    free(views);
    size_t count = pcsem_scene_size(scene);
    uint8_t *values = malloc(count);
    MUST(pcsem_scene_get_field(scene, "red", PCSEM_UINT8, values, 0));
    MUST(pcsem_scene_set_field(scene, "intensity", PCSEM_UINT8, values, 0));
    for (size_t i = 0; values && i < count; i++) {
        values[i] = (uint8_t)(1 + values[i] % 3);
    }
    MUST(pcsem_scene_set_field(scene, "return_number", PCSEM_UINT8, values, 0));
    MUST(pcsem_scene_set_field(scene, "number_of_returns", PCSEM_UINT8, values, 0));
    free(values);
    return scene;
}

/* The best of a few runs of cutting or, with `describing`, of the features. */
static double time_stage(const pcsem_scene *scene, pcsem_segment_options options, bool describing,
                         size_t *segment_count) {
    double best = INFINITY;
    options.size = sizeof options;
    options.channels = "colour,intensity,returns,view";
    for (int run = 0; run < RUNS; run++) {
        pcsem_segments *segments = NULL;
        const pcsem_graph *graph = NULL;
        double start = seconds_now();
        MUST(pcsem_segments_create(&segments, context, scene, &options));
        if (describing) {
            start = seconds_now();
            MUST(pcsem_segments_graph(segments, &graph));
        }
        best = fmin(best, seconds_now() - start);
        *segment_count = pcsem_segments_get(segments)->segment_count;
        pcsem_segments_free(segments);
    }
    return best;
}

int main(void) {
    static const char *const kinds[] = {"segmenter", "node feature", "edge feature"};
    start_study(0, false);
    pcsem_scene *scene = make_room();
    printf("On %zu points. A segmenter's time includes the voxels; a feature's includes that of\n"
           "the first feature of the other kind, since a graph needs both.\n",
           pcsem_scene_size(scene));
    printf("%-36s %9s %9s %9s\n", "", "ms", "ns/point", "segments");
    for (size_t kind = 0; kind < PCS_COUNT(kinds); kind++) {
        const char *name = NULL;
        for (size_t n = 0; (name = pcsem_context_registered(context, (pcsem_registry)kind, n));
             n++) {
            if (strcmp(name, "given") == 0) {
                continue; /* It only reads a field. */
            }
            const char *names[] = {
                NULL, pcsem_context_registered(context, PCSEM_REGISTRY_NODE_FEATURE, 0),
                pcsem_context_registered(context, PCSEM_REGISTRY_EDGE_FEATURE, 0)};
            names[kind] = name;
            pcsem_segment_options options = {
                .segmenter = names[0], .node_features = names[1], .edge_features = names[2]};
            size_t segments = 0;
            double seconds =
                time_stage(scene, options, kind != PCSEM_REGISTRY_SEGMENTER, &segments);
            printf("%-13s %-22s %9.1f %9.1f %9zu\n", kinds[kind], name, 1e3 * seconds,
                   1e9 * seconds / (double)pcsem_scene_size(scene), segments);
        }
    }
    pcsem_scene_free(scene);
    pcsem_context_free(context);
    return 0;
}
