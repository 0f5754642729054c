#include "support/panels.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct panel_point {
    double position[3];
    uint8_t colour[3];
    int32_t label;
    int32_t panel;
} panel_point;

static size_t steps_along(const double side[3], double spacing) {
    return (size_t)(hypot(hypot(side[0], side[1]), side[2]) / spacing + 0.5) + 1;
}

static void move_point(const panel_layout *layout, const double from[3], double to[3]) {
    to[0] = cos(layout->turn) * from[0] - sin(layout->turn) * from[1] + layout->shift[0];
    to[1] = sin(layout->turn) * from[0] + cos(layout->turn) * from[1] + layout->shift[1];
    to[2] = from[2] + layout->shift[2];
}

static size_t sample_panel(const panel *sheet, int32_t index, const panel_layout *layout,
                           panel_point *points) {
    size_t columns = steps_along(sheet->across, layout->spacing);
    size_t rows = steps_along(sheet->along, layout->spacing);
    pcs_random random = {(uint64_t)index};
    for (size_t i = 0; points && i < columns * rows; i++) {
        size_t row = i / columns;
        double u = ((double)(i % columns) + 0.4 + 0.2 * pcs_random_unit(&random)) / (double)columns;
        double v = ((double)row + 0.4 + 0.2 * pcs_random_unit(&random)) / (double)rows;
        double position[3];
        for (int axis = 0; axis < 3; axis++) {
            position[axis] = sheet->corner[axis] + u * sheet->across[axis] + v * sheet->along[axis];
            points[i].colour[axis] = sheet->colour[axis];
        }
        move_point(layout, position, points[i].position);
        points[i].label = sheet->label;
        points[i].panel = index;
    }
    return columns * rows;
}

pcsem_scene *panel_scene(const panel *panels, size_t count, panel_layout layout) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += sample_panel(&panels[i], 0, &layout, NULL);
    }
    panel_point *points = calloc(total + 1, sizeof *points);
    for (size_t i = 0, first = 0; i < count; i++) {
        first += sample_panel(&panels[i], (int32_t)i, &layout, points + first);
    }
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, total, PCSEM_FLOAT64, points->position, sizeof *points));
    OK(pcsem_scene_set_field(scene, "red", PCSEM_UINT8, points->colour, sizeof *points));
    OK(pcsem_scene_set_field(scene, "green", PCSEM_UINT8, points->colour + 1, sizeof *points));
    OK(pcsem_scene_set_field(scene, "blue", PCSEM_UINT8, points->colour + 2, sizeof *points));
    OK(pcsem_scene_set_field(scene, "label", PCSEM_INT32, &points->label, sizeof *points));
    OK(pcsem_scene_set_field(scene, "segment", PCSEM_INT32, &points->panel, sizeof *points));
    if (layout.camera) {
        double camera[3];
        move_point(&layout, layout.camera, camera);
        OK(pcsem_scene_set_origin(scene, camera));
    }
    free(points);
    return scene;
}

described describe_scene(pcsem_context *owner, const pcsem_scene *scene,
                         pcsem_segment_options options) {
    described result = {.ids = calloc(pcsem_scene_size(scene) + 1, sizeof *result.ids)};
    options.size = sizeof options;
    OK(pcsem_segments_create(&result.segments, owner, scene, &options));
    OK(pcsem_segments_graph(result.segments, &result.graph));
    OK(pcsem_segments_point_ids(result.segments, result.ids));
    result.view = pcsem_segments_get(result.segments);
    return result;
}

void free_described(described *result) {
    pcsem_segments_free(result->segments);
    free(result->ids);
}

uint32_t segment_of_panel(const described *result, int32_t index) {
    size_t count = result->view->point_count;
    int32_t *panels = calloc(count, sizeof *panels);
    OK(pcsem_scene_get_field(result->view->scene, "segment", PCSEM_INT32, panels, 0));
    size_t *votes = calloc(result->view->segment_count, sizeof *votes);
    int32_t best = 0;
    for (size_t point = 0; point < count; point++) {
        if (panels[point] == index && ++votes[result->ids[point]] > votes[best]) {
            best = result->ids[point];
        }
    }
    free(votes);
    free(panels);
    return (uint32_t)best;
}

static size_t find_column(const described *result, const char *column,
                          const char *(*name)(const pcsem_segments *, size_t)) {
    size_t index = 0;
    while (name(result->segments, index) && strcmp(name(result->segments, index), column) != 0) {
        index++;
    }
    ck_assert_msg(name(result->segments, index), "no column %s", column);
    return index;
}

float node_value(const described *result, uint32_t segment, const char *column) {
    size_t index = find_column(result, column, pcsem_segments_node_column);
    return result->graph->node_features[segment * result->graph->node_width + index];
}

float edge_value(const described *result, uint32_t from, uint32_t to, const char *column) {
    const pcsem_graph *graph = result->graph;
    size_t edge = 0;
    while (edge < graph->edge_count &&
           (graph->edges[2 * edge] != from || graph->edges[2 * edge + 1] != to)) {
        edge++;
    }
    ck_assert_msg(edge < graph->edge_count, "no edge from %u to %u", from, to);
    size_t index = find_column(result, column, pcsem_segments_edge_column);
    return graph->edge_features[edge * graph->edge_width + index];
}

static double distance_to(const described *result, size_t voxel, const double point[3]) {
    const float *at = result->view->voxels + 4 * voxel;
    double offset[3] = {at[0] - point[0], at[1] - point[1], at[2] - point[2]};
    return sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
}

double voxel_distance(const described *result, size_t one, size_t other) {
    const float *at = result->view->voxels + 4 * other;
    return distance_to(result, one, (double[]){at[0], at[1], at[2]});
}

uint32_t medoid_of(const described *result, size_t segment) {
    const uint32_t *members = result->view->members + result->view->first_member[segment];
    size_t count = result->view->first_member[segment + 1] - result->view->first_member[segment];
    double mean[3] = {0};
    for (size_t i = 0; i < 3 * count; i++) {
        mean[i % 3] += result->view->voxels[4 * (size_t)members[i / 3] + i % 3] / (double)count;
    }
    uint32_t medoid = members[0];
    for (size_t i = 0; i < count; i++) {
        if (distance_to(result, members[i], mean) < distance_to(result, medoid, mean)) {
            medoid = members[i];
        }
    }
    return medoid;
}
