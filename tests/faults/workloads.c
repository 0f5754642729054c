#include "faults/workloads.h"

#include "base/context.h"
#include "base/random.h"
#include "synth/synth.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STREET_POINTS = 1500
};

static const pcsem_learn_options light_learning = {
    .size = sizeof light_learning, .c = 1, .tolerance = 0.5, .effort = 1e-4, .landmarks = 8};

/* All that a workload may make. */
typedef struct handles {
    pcsem_context *own;
    pcsem_classes *classes;
    pcsem_scene *scene;
    pcsem_scene *patch;
    pcsem_model *model;
    pcsem_infer *infer;
    pcsem_segments *segments;
    pcsem_scores *scores;
    pcsem_finder *finder;
    pcsem_mrf *problem;
} handles;

pcsem_status run_workload(const workload *job, pcsem_context *own) {
    handles made = {.own = own};
    pcsem_status status = job->run(&made, job);
    pcsem_mrf_free(made.problem);
    pcsem_finder_free(made.finder);
    pcsem_scores_free(made.scores);
    pcsem_segments_free(made.segments);
    pcsem_infer_free(made.infer);
    pcsem_model_free(made.model);
    pcsem_scene_free(made.scene);
    pcsem_scene_free(made.patch);
    pcsem_classes_free(made.classes);
    return status;
}

static pcsem_status convert(handles *made, const workload *job) {
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, job->argument, NULL));
    return pcsem_scene_write(made->scene, job->output, NULL);
}

static pcsem_status train_preset(pcsem_model **out, pcsem_context *own, const pcsem_scene *scene,
                                 const char *preset) {
    pcsem_segment_options parts = {.size = sizeof parts, .preset = preset, .voxel = 1};
    pcsem_learn_options learning = light_learning;
    /* Trying the channels is the costly part, so one preset does that, and little else. */
    if (strcmp(preset, "fast") == 0) {
        parts.voxel = 4;
        learning.node_map = PCSEM_MAP_LINEAR;
        learning.edges = PCSEM_EDGES_NONE;
    } else {
        parts.channels = "intensity";
    }
    pcsem_train_options options = {.size = sizeof options, .segments = &parts, .learn = &learning};
    return pcsem_model_train(out, own, &scene, 1, &options);
}

static pcsem_status train(handles *made, const workload *job) {
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, "street.ply", NULL));
    PCS_TRY(train_preset(&made->model, made->own, made->scene, job->argument));
    return pcsem_model_save(made->model, made->own, job->output);
}

static pcsem_status label(handles *made, const workload *job) {
    pcsem_infer_options options = {.size = sizeof options,
                                   .outputs = PCSEM_OUTPUT_CONFIDENCE | PCSEM_OUTPUT_HEIGHT |
                                              PCSEM_OUTPUT_SEGMENTS};
    const pcsem_labels *labels = NULL;
    PCS_TRY(pcsem_model_load(&made->model, made->own, job->argument));
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, "street.ply", NULL));
    PCS_TRY(pcsem_infer_create(&made->infer, made->own, made->model, &options));
    PCS_TRY(pcsem_infer_label(made->infer, made->scene, &labels));
    PCS_TRY(pcsem_scene_set_labels(made->scene, labels->codes, NULL, NULL));
    PCS_TRY(pcsem_scene_set_field(made->scene, "confidence", PCSEM_FLOAT32, labels->confidence, 0));
    return pcsem_scene_write(made->scene, job->output, NULL);
}

static pcsem_status label_in_tiles(handles *made, const workload *job) {
    pcsem_label_options options = {.size = sizeof options, .tile_points = 1000};
    PCS_TRY(pcsem_model_load(&made->model, made->own, "default.model"));
    return pcsem_label_file(made->own, made->model, job->argument, job->output, &options, NULL);
}

static pcsem_status segment(handles *made, const workload *job) {
    pcsem_segment_options options = {.size = sizeof options, .preset = job->argument};
    PCS_TRY(pcsem_classes_read(&made->classes, made->own, "classes.txt"));
    PCS_TRY(pcsem_scores_create(&made->scores, made->own, made->classes));
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, "street.ply", NULL));
    PCS_TRY(pcsem_segments_create(&made->segments, made->own, made->scene, &options));
    PCS_TRY(pcsem_segments_score_best(made->segments, made->scores));
    return pcsem_segments_write_nodes(made->segments, job->output);
}

static pcsem_status apply_patch(handles *made, const workload *job) {
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, "street.ply", NULL));
    PCS_TRY(pcsem_scene_read(&made->patch, made->own, job->argument, NULL));
    const pcsem_scene *patch = made->patch;
    PCS_TRY(pcsem_scene_apply_patches(made->scene, &patch, NULL, 1, NULL));
    return pcsem_scene_write(made->scene, job->output, NULL);
}

/* Cuts the street along its classes. */
static pcsem_status take_given_segments(handles *made, const workload *job) {
    pcsem_segment_options options = {.size = sizeof options, .segmenter = "given", .voxel = 1};
    int32_t ids[STREET_POINTS];
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, "street.ply", NULL));
    PCS_TRY(pcsem_scene_get_labels(made->scene, ids));
    PCS_TRY(pcsem_scene_set_field(made->scene, "segment", PCSEM_INT32, ids, 0));
    PCS_TRY(pcsem_segments_create(&made->segments, made->own, made->scene, &options));
    return pcsem_segments_write_edges(made->segments, job->output);
}

static pcsem_status validate_graphs(handles *made, const workload *job) {
    (void)job;
    const pcsem_graph graph = {.size = sizeof graph,
                               .node_count = 4,
                               .node_width = 1,
                               .node_features = (float[]){0, 1, 8, 9},
                               .edge_count = 2,
                               .edges = (uint32_t[]){0, 1, 2, 3},
                               .labels = (int32_t[]){0, 0, 1, 1}};
    pcsem_learn_options learning = light_learning;
    learning.node_map = PCSEM_MAP_LINEAR;
    PCS_TRY(pcsem_classes_read(&made->classes, made->own, "classes.txt"));
    pcsem_train_options training = {
        .size = sizeof training, .learn = &learning, .classes = made->classes};
    pcsem_cv_options options = {.size = sizeof options, .train = &training};
    return pcsem_cross_validate_graphs(&made->scores, made->own, (pcsem_graph[]){graph, graph}, 2,
                                       &options);
}

static pcsem_status find(handles *made, const workload *job) {
    const pcsem_found *found = NULL;
    PCS_TRY(pcsem_model_load(&made->model, made->own, job->argument));
    PCS_TRY(pcsem_scene_read(&made->scene, made->own, "street.ply", NULL));
    PCS_TRY(pcsem_finder_create(&made->finder, made->own, made->model, NULL));
    const char *name = pcsem_classes_name(pcsem_model_classes(made->model), 0);
    PCS_TRY(pcsem_finder_search(made->finder, made->scene, name, &found));
    return pcsem_finder_write_heatmap(made->finder, job->output);
}

/* Draws a room from frames, whose up direction is estimated. */
static pcsem_status render(handles *made, const workload *job) {
    pcsem_render_options options = {.size = sizeof options, .width = 300};
    PCS_TRY(pcsem_scene_create(&made->scene, made->own));
    pcsem_frame *frames = NULL;
    OK(synth_room_views(&frames, context, 1, 2, 24, 18));
    pcsem_status status = pcsem_scene_set_frames(made->scene, frames, 2, 1);
    free(frames);
    return status == PCSEM_OK ? pcsem_render(made->scene, job->output, &options) : status;
}

static pcsem_status solve(handles *made, const workload *job) {
    int32_t labels[3];
    pcsem_mrf_options options = {.size = sizeof options, .backend = job->argument};
    pcsem_mrf_result result = {.size = sizeof result, .labels = labels};
    PCS_TRY(pcsem_mrf_read_uai(&made->problem, made->own, "cycle.uai"));
    return pcsem_mrf_solve(made->own, made->problem, &options, &result);
}

static const workload workloads[] = {
    {"write PLY", convert, "street.csv", "out.ply"},
    {"write PCD", convert, "street.las", "out.pcd"},
    {"write LAS", convert, "street.pcd", "out.las"},
    {"write LAZ", convert, "street.ply", "out.laz"},
    {"read LAZ", convert, "street.laz", "out.xyz"},
    {"write CSV", convert, "street.ply", "out.csv"},
    {"train fast", train, "fast", "fast.model"},
    {"train default", train, "default", "default.model"},
    {"label default", label, "default.model", "default.ply"},
    {"label in tiles", label_in_tiles, "street.las", "tiled.las"},
    {"train koppula", train, "koppula", "koppula.model"},
    {"label koppula", label, "koppula.model", "koppula.las"},
    {"train shapovalov", train, "shapovalov", "shapovalov.model"},
    {"label shapovalov", label, "shapovalov.model", "shapovalov.pcd"},
    {"segment", segment, "fast", "features.csv"},
    {"patch", apply_patch, "street.las", "patched.ply"},
    {"given segments", take_given_segments, NULL, "edges.csv"},
    {"cross-validate graphs", validate_graphs, NULL, NULL},
    {"find", find, "koppula.model", "heat.png"},
    {"render", render, NULL, "room.png"},
    {"trws", solve, "trws", NULL},
    {"qpbo", solve, "qpbo", NULL},
    {"lp", solve, "lp", NULL},
    {"mip", solve, "mip", NULL},
    {"exact", solve, "exact", NULL},
    {0}};

pcsem_scene *small_street(uint64_t seed) {
    pcsem_scene *scene = NULL;
    OK(synth_scene(&scene, context,
                   (synth_options){.kind = SYNTH_STREET, .seed = seed, .points = STREET_POINTS}));
    return scene;
}

pcsem_model *small_model(void) {
    pcsem_scene *scene = small_street(1);
    pcsem_model *model = NULL;
    OK(train_preset(&model, context, scene, "default"));
    pcsem_scene_free(scene);
    return model;
}

static void write_inputs(void) {
    static const char *const paths[] = {"street.ply", "street.pcd", "street.las", "street.laz",
                                        "street.csv"};
    pcsem_scene *scene = small_street(1);
    for (size_t i = 0; i < PCS_COUNT(paths); i++) {
        pcsem_status status = pcsem_scene_write(scene, paths[i], NULL);
        OK(status == PCSEM_ERROR_UNSUPPORTED ? PCSEM_OK : status);
    }
    pcsem_scene_free(scene);
    write_text("classes.txt", "1,2 ground\n3 building colour=#804020\n4 tree\n");
    write_text("cycle.uai", "MARKOV 3 2 2 2 3 2 0 1 2 1 2 2 0 2\n"
                            "4 0.5 2.5 2.5 0.5 4 0.5 1.5 1.5 0.5 4 0.25 3.5 3.5 0.5\n");
}

/* A build may be without LASzip or GLPK. */
static bool lacks_library(const workload *job) {
    if (strstr(job->name, "LAZ")) {
        return file_digest("street.laz") == 0;
    }
    return job->run == solve && strstr(pcsem_context_error(context), "unknown back end") &&
           (strcmp(job->name, "lp") == 0 || strcmp(job->name, "mip") == 0);
}

void for_each_workload(void (*check)(const workload *job)) {
    write_inputs();
    for (const workload *job = workloads; job->name; job++) {
        pcsem_status status = run_workload(job, context);
        if (status != PCSEM_OK && lacks_library(job)) {
            printf("skipped %s: %s\n", job->name, pcsem_context_error(context));
            continue;
        }
        ck_assert_msg(status == PCSEM_OK, "%s: %s", job->name, pcsem_context_error(context));
        check(job);
    }
}

void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

uint64_t file_digest(const char *path) {
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file) {
        return 0;
    }
    uint64_t digest = 1;
    for (int byte = getc_unlocked(file); byte != EOF; byte = getc_unlocked(file)) {
        digest = pcs_hash(digest + (uint64_t)byte);
    }
    fclose(file);
    return digest;
}

size_t count_files(void) {
    DIR *folder = opendir(".");
    ck_assert_ptr_nonnull(folder);
    size_t count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}
