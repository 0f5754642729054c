#include "support/panels.h"

#include <pcsem/report.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One plane, of which a quarter has another class, and a wall. */
static const panel sheets[] = {{{0, 0, 0}, {3, 0, 0}, {0, 3, 0}, {0}, 1},
                               {{3, 0, 0}, {1, 0, 0}, {0, 3, 0}, {0}, 2},
                               {{0, 4, 0}, {1, 0, 0}, {0, 0, 3}, {0}, 2}};

static size_t one_column(const pcsem_setup *setup) {
    (void)setup;
    return 1;
}

static void awkward_name(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    (void)setup;
    (void)index;
    *column = (pcsem_column){.name = "=a,\"b\""};
}

static pcsem_status thirds(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    for (size_t i = 0; i < batch->count; i++) {
        batch->out[i * batch->stride] = (float)(batch->first + i) / 3;
    }
    return PCSEM_OK;
}

/* Reads `count` numbers, each followed by a comma or, the last, by the line's end. */
static void read_row(FILE *file, size_t count, double *values) {
    char line[1024];
    ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    char *next = line;
    for (size_t i = 0; i < count; i++) {
        values[i] = strtod(next, &next);
        ck_assert_int_eq(*next, i + 1 < count ? ',' : '\n');
        next++;
    }
}

static FILE *open_table(const char *path, const char *header) {
    FILE *file = fopen(path, "r");
    char line[1024];
    ck_assert_ptr_nonnull(file);
    ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    ck_assert_str_eq(line, header);
    return file;
}

static void close_table(FILE *file) {
    ck_assert_int_eq(fgetc(file), EOF);
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(tables_give_every_value_back) {
    const pcsem_feature feature = {.size = sizeof feature,
                                   .name = "thirds",
                                   .width = one_column,
                                   .column = awkward_name,
                                   .compute = thirds};
    OK(pcsem_register_node_feature(context, &feature));
    pcsem_scene *scene = panel_scene(sheets, 3, (panel_layout){0.04, .shift = {5e5, 56e5, 300}});
    described parts = describe_scene(context, scene,
                                     (pcsem_segment_options){.preset = "shapovalov",
                                                             .segmenter = "rtree:leaf=6",
                                                             .node_features = "place,thirds",
                                                             .voxel = 0.05});
    ck_assert_uint_gt(parts.graph->node_count, 1024);
    OK(pcsem_segments_write_nodes(parts.segments, "nodes.csv"));
    OK(pcsem_segments_write_edges(parts.segments, "edges.csv"));

    FILE *file =
        open_table("nodes.csv",
                   "segment,points,x,y,z,place.height,place.boundary_distance,\"'=a,\"\"b\"\"\"\n");
    double row[8];
    double points = 0;
    for (size_t node = 0; node < parts.graph->node_count; node++) {
        read_row(file, 8, row);
        points += row[1];
        ck_assert_double_eq(row[0], (double)node);
        ck_assert_double_eq_tol(row[3], 56e5 + 2, 2.001);
        ck_assert_double_eq_tol(row[4] - 300, row[5], 0.01);
        for (size_t i = 0; i < 3; i++) {
            ck_assert_float_eq((float)row[5 + i], parts.graph->node_features[3 * node + i]);
        }
    }
    close_table(file);
    ck_assert_double_eq(points, (double)pcsem_scene_size(scene));

    file = open_table("edges.csv",
                      "from,to,medoid-pair.normal_cosine,medoid-pair.slope,medoid-pair.distance\n");
    for (size_t edge = 0; edge < parts.graph->edge_count; edge++) {
        read_row(file, 5, row);
        ck_assert_double_eq(row[1], parts.graph->edges[2 * edge + 1]);
        ck_assert_float_eq((float)row[4], parts.graph->edge_features[3 * edge + 2]);
    }
    close_table(file);
    FAILS(pcsem_segments_write_nodes(parts.segments, "absent/nodes.csv"), PCSEM_ERROR_IO, "absent");
    FAILS(pcsem_segments_write_edges(parts.segments, NULL), PCSEM_ERROR_ARGUMENT, "path");
    free_described(&parts);
    pcsem_scene_free(scene);
}

START_TEST(the_best_score_is_that_of_majority_labels) {
    pcsem_classes *classes = NULL;
    OK(pcsem_classes_create(&classes, context));
    OK(pcsem_classes_add(classes, "wall", (int32_t[]){2}, 1));
    OK(pcsem_classes_add(classes, "floor", (int32_t[]){1}, 1));
    pcsem_scene *scene = panel_scene(sheets, 3, (panel_layout){.spacing = 0.04});
    for (int given = 0; given < 2; given++) {
        described parts = describe_scene(
            context, scene,
            (pcsem_segment_options){.segmenter = given ? "given" : "grow", .voxel = 0.06});
        pcsem_scores *scores = NULL;
        pcsem_summary summary = {.size = sizeof summary};
        OK(pcsem_scores_create(&scores, context, classes));
        OK(pcsem_segments_score_best(parts.segments, scores));
        OK(pcsem_scores_summary(scores, &summary));
        ck_assert_uint_eq(summary.items, pcsem_scene_size(scene));
        ck_assert_double_eq_tol(summary.mean_iou, given ? 1 : (0.75 + 0.5) / 2, 0.005);
        FAILS(pcsem_segments_score_best(parts.segments, NULL), PCSEM_ERROR_ARGUMENT, "scores");
        pcsem_scores_free(scores);
        free_described(&parts);
    }
    pcsem_scene_free(scene);
    pcsem_classes_free(classes);
}

TEST_MAIN(tables_give_every_value_back, the_best_score_is_that_of_majority_labels)
