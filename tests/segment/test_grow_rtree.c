#include "support/panels.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A floor, a wall on it, a ramp at 15 degrees that continues it, and a shelf above it. */
static const panel corner[] = {
    {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {90, 90, 90}, 1},
    {{0, 0, 0}, {2, 0, 0}, {0, 0, 2}, {200, 200, 200}, 2},
    {{2, 0, 0}, {1, 0, 0.27}, {0, 2, 0}, {200, 40, 40}, 1},
    {{0.5, 1, 0.4}, {1, 0, 0}, {0, 0.6, 0}, {90, 90, 90}, 3},
};

static described cut(const pcsem_scene *scene, const char *segmenter) {
    return describe_scene(
        context, scene,
        (pcsem_segment_options){
            .preset = "koppula", .segmenter = segmenter, .node_features = "form", .voxel = 0.04});
}

static size_t voxels_in(const described *result, size_t segment) {
    return result->view->first_member[segment + 1] - result->view->first_member[segment];
}

static bool joins(const pcsem_scene *scene, const char *segmenter, int32_t one, int32_t other) {
    described result = cut(scene, segmenter);
    bool joined = segment_of_panel(&result, one) == segment_of_panel(&result, other);
    free_described(&result);
    return joined;
}

START_TEST(regions_follow_smooth_continuous_surfaces) {
    pcsem_scene *scene = panel_scene(corner, 4, (panel_layout){.spacing = 0.025, .turn = 0.4});
    described result = cut(scene, "grow");
    size_t covered = 0;
    for (int32_t index = 1; index < 4; index++) {
        covered += voxels_in(&result, segment_of_panel(&result, index));
    }
    ck_assert_uint_gt(covered, result.view->voxel_count * 95 / 100);
    ck_assert_uint_eq(result.view->first_member[result.view->segment_count],
                      result.view->voxel_count);
    ck_assert(joins(scene, "grow", 0, 2));
    ck_assert(!joins(scene, "grow", 0, 1));
    ck_assert(!joins(scene, "grow", 0, 3));
    ck_assert(!joins(scene, "grow:angle=8", 0, 2));
    ck_assert(!joins(scene, "grow:colour=0.2", 0, 2));
    ck_assert(!joins(scene, "grow:extent=8", 0, 2));
    free_described(&result);
    pcsem_scene_free(scene);
}

START_TEST(a_distant_camera_bridges_wider_gaps) {
    const panel halves[] = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0}, 1},
                            {{1.1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0}, 1}};
    for (int far = 0; far < 2; far++) {
        const double camera[] = {1, 0, far ? 20 : 2};
        pcsem_scene *scene = panel_scene(halves, 2, (panel_layout){0.02, .camera = camera});
        ck_assert_int_eq(joins(scene, "grow", 0, 1), far);
        pcsem_scene_free(scene);
    }
}

START_TEST(a_sparse_surface_is_still_one_region) {
    pcsem_scene *scene = panel_scene(corner, 1, (panel_layout){.spacing = 0.1});
    described result = cut(scene, "grow");
    ck_assert_uint_eq(result.view->segment_count, 1);
    free_described(&result);
    pcsem_scene_free(scene);
}

START_TEST(rtree_leaves_are_small_and_compact) {
    pcsem_scene *scene = panel_scene(corner, 4, (panel_layout){.spacing = 0.025, .turn = 0.4});
    described result = cut(scene, "rtree:leaf=24");
    const pcsem_segments_view *view = result.view;
    double squares = 0;
    for (size_t segment = 0; segment < view->segment_count; segment++) {
        uint32_t medoid = medoid_of(&result, segment);
        ck_assert_uint_le(voxels_in(&result, segment), 24);
        for (size_t i = view->first_member[segment]; i < view->first_member[segment + 1]; i++) {
            squares += pow(voxel_distance(&result, view->members[i], medoid) / 0.04, 2);
        }
    }
    double mean_size = (double)view->voxel_count / (double)view->segment_count;
    ck_assert_uint_eq(view->first_member[view->segment_count], view->voxel_count);
    ck_assert_double_gt(mean_size, 12);
    /* A disc of n voxels has a mean square radius of n / 2 pi. */
    ck_assert_double_lt(squares / (double)view->voxel_count, 1.8 * mean_size / (2 * M_PI));
    free_described(&result);
    pcsem_scene_free(scene);
}

/* Clumps of many sizes, with some points far from all. */
static pcsem_scene *clumps(uint64_t seed, size_t count, size_t copies, bool reversed) {
    pcs_random random = {seed};
    double(*points)[3] = calloc(count * copies + 1, sizeof *points);
    double centre[3] = {0};
    double width = 1;
    for (size_t i = 0; i < count; i++) {
        bool moves = pcs_random_below(&random, 60) == 0;
        width = moves ? pow(30, pcs_random_unit(&random)) / 10 : width;
        for (int axis = 0; axis < 3; axis++) {
            centre[axis] = moves ? 4 * pcs_random_unit(&random) : centre[axis];
            /* Multiples of a power of two add up to the same in any order. */
            double value = round(1024 * (centre[axis] + width * pcs_random_unit(&random))) / 1024;
            for (size_t copy = 0; copy < copies; copy++) {
                points[copy * count + (reversed ? count - 1 - i : i)][axis] = value + 1;
            }
        }
    }
    pcsem_scene *scene = NULL;
    OK(pcsem_scene_create(&scene, context));
    OK(pcsem_scene_set_points(scene, count * copies, PCSEM_FLOAT64, points, 0));
    free(points);
    return scene;
}

START_TEST(rtree_ignores_order_and_duplicates) {
    const pcsem_segment_options options = {.preset = "shapovalov", .voxel = 0.0625};
    pcsem_scene *plain = clumps(1, 20000, 1, false);
    pcsem_scene *other = clumps(1, 20000, 2, true);
    described first = describe_scene(context, plain, options);
    described second = describe_scene(context, other, options);
    for (size_t point = 0; point < 20000; point++) {
        ck_assert_int_eq(first.ids[point], second.ids[19999 - point]);
    }
    free_described(&first);
    free_described(&second);
    pcsem_scene_free(plain);
    pcsem_scene_free(other);
}

static double closest_voxels(const described *result, size_t one, size_t other) {
    const uint32_t *first = result->view->first_member;
    const uint32_t *members = result->view->members;
    double least = INFINITY;
    for (size_t i = first[one]; i < first[one + 1]; i++) {
        for (size_t j = first[other]; j < first[other + 1]; j++) {
            least = fmin(least, voxel_distance(result, members[i], members[j]));
        }
    }
    return least;
}

START_TEST(range_edges_match_brute_force) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        pcsem_scene *scene = clumps(seed, 1200, 1, false);
        double range = 0.2 + 0.2 * (double)seed;
        described result =
            describe_scene(context, scene,
                           (pcsem_segment_options){.preset = "koppula",
                                                   .segmenter = seed % 2 ? "grow" : "rtree:leaf=90",
                                                   .voxel = 0.05,
                                                   .context_range = range});
        size_t expected = 0;
        for (uint32_t one = 0; one < result.view->segment_count; one++) {
            for (uint32_t other = 0; other < one; other++) {
                double gap = closest_voxels(&result, one, other);
                if (gap <= range) {
                    expected += 2;
                    ck_assert_double_eq_tol(edge_value(&result, one, other, "arrangement.gap"), gap,
                                            1e-5);
                    ck_assert_double_eq_tol(edge_value(&result, other, one, "arrangement.gap"), gap,
                                            1e-5);
                }
            }
        }
        ck_assert_uint_gt(expected, 10);
        ck_assert_uint_eq(result.view->edge_count, expected);
        free_described(&result);
        pcsem_scene_free(scene);
    }
}

/* Whether `other` is among the five medoids nearest to that of `one`. */
static bool is_near(const described *result, const uint32_t *medoids, size_t one, size_t other) {
    double distance = voxel_distance(result, medoids[one], medoids[other]);
    size_t nearer = 0;
    for (size_t third = 0; third < result->view->segment_count; third++) {
        nearer += third != one && voxel_distance(result, medoids[one], medoids[third]) < distance;
    }
    return nearer < 5;
}

START_TEST(nearest_edges_match_brute_force) {
    const panel sheets[] = {{{0, 0, 0}, {2, 0, 0.3}, {0, 1.5, 0}, {0}, 1},
                            {{0, 0, 0.5}, {0.8, 0, 0}, {0, 0.1, 0.8}, {0}, 1}};
    pcsem_scene *scene = panel_scene(sheets, 2, (panel_layout){.spacing = 0.04, .turn = 1});
    described result =
        describe_scene(context, scene,
                       (pcsem_segment_options){
                           .preset = "shapovalov", .edge_features = "+arrangement", .voxel = 0.05});
    uint32_t medoids[400];
    ck_assert_uint_le(result.view->segment_count, PCS_COUNT(medoids));
    size_t expected = 0;
    for (size_t segment = 0; segment < result.view->segment_count; segment++) {
        medoids[segment] = medoid_of(&result, segment);
    }
    for (uint32_t high = 0; high < result.view->segment_count; high++) {
        for (uint32_t low = 0; low < high; low++) {
            if (is_near(&result, medoids, low, high) || is_near(&result, medoids, high, low)) {
                double distance = voxel_distance(&result, medoids[low], medoids[high]);
                const float *voxels = result.view->voxels + 2;
                double rise = voxels[4 * (size_t)medoids[low]] - voxels[4 * (size_t)medoids[high]];
                expected++;
                ck_assert_double_eq_tol(edge_value(&result, low, high, "medoid-pair.distance"),
                                        asinh(distance / 0.05), 1e-4);
                ck_assert_double_eq_tol(edge_value(&result, low, high, "medoid-pair.slope"),
                                        rise / distance, 1e-4);
                ck_assert_double_eq_tol(edge_value(&result, low, high, "arrangement.gap"),
                                        closest_voxels(&result, low, high), 1e-5);
            }
        }
    }
    ck_assert_uint_eq(result.view->edge_count, expected);
    free_described(&result);
    pcsem_scene_free(scene);
}

static const char every_node_feature[] =
    "hsv,hog,form,place,spectral,directional,spin-image:vertical=0,angular-spin-image,cylinder";
static const char every_edge_feature[] = "hsv-difference,coplanarity,arrangement,medoid-pair";

static pcsem_segment_options mixture(size_t index) {
    const char *const segmenters[] = {"grow", "rtree", "merge"};
    const pcsem_edge_rule rules[] = {PCSEM_CONNECT_RANGE, PCSEM_CONNECT_NEAREST,
                                     PCSEM_CONNECT_TOUCHING};
    return (pcsem_segment_options){.segmenter = segmenters[index % 3],
                                   .node_features = every_node_feature,
                                   .edge_features = every_edge_feature,
                                   .voxel = 0.05,
                                   .context_range = 0.15,
                                   .edge_rule = rules[index / 3 % 3]};
}

static void expect_same_graph(const pcsem_graph *one, const pcsem_graph *other) {
    ck_assert_uint_eq(one->node_count, other->node_count);
    ck_assert_uint_eq(one->edge_count, other->edge_count);
    ck_assert(memcmp(one->edges, other->edges, 2 * one->edge_count * sizeof *one->edges) == 0);
    bool same = true;
    for (size_t i = 0; i < one->node_count * one->node_width; i++) {
        same = same && one->node_features[i] == other->node_features[i];
    }
    for (size_t i = 0; i < one->edge_count * one->edge_width; i++) {
        same = same && one->edge_features[i] == other->edge_features[i];
    }
    ck_assert(same);
}

START_TEST(every_mixture_gives_one_graph_on_any_threads) {
    pcsem_scene *scene = panel_scene(corner, 4, (panel_layout){.spacing = 0.03, .turn = 2});
    pcsem_context *contexts[] = {new_context(1), new_context(7)};
    for (size_t index = 0; index < 9; index++) {
        described one = describe_scene(contexts[0], scene, mixture(index));
        described seven = describe_scene(contexts[1], scene, mixture(index));
        ck_assert_uint_gt(one.graph->edge_count, 0);
        expect_same_graph(one.graph, seven.graph);
        free_described(&one);
        free_described(&seven);
    }
    pcsem_context_free(contexts[0]);
    pcsem_context_free(contexts[1]);
    pcsem_scene_free(scene);
}

static void expect_finite_features(const pcsem_scene *scene, size_t index) {
    described result = describe_scene(context, scene, mixture(index));
    double sum = 0;
    for (size_t i = 0; i < result.graph->node_count * result.graph->node_width; i++) {
        sum += result.graph->node_features[i];
    }
    for (size_t i = 0; i < result.graph->edge_count * result.graph->edge_width; i++) {
        sum += result.graph->edge_features[i];
    }
    ck_assert(isfinite(sum));
    for (size_t point = 0; point < result.view->point_count; point++) {
        ck_assert_int_ge(result.ids[point], 0);
    }
    free_described(&result);
}

START_TEST(degenerate_scenes_get_finite_features) {
    const panel shapes[] = {{{1, 1, 1}, {0, 0, 2}, {0}, {0}, 1},
                            {{1, 1, 1}, {1, 0, 0}, {0, 1, 0}, {0}, 1},
                            {{1e4, 1e4, 1e4}, {0.5, 0, 0}, {0, 0, 0.5}, {0}, 1}};
    const panel_layout layout = {.spacing = 0.05};
    pcsem_scene *scenes[] = {clumps(1, 0, 1, false),
                             clumps(1, 1, 1, false),
                             clumps(1, 2, 1, false),
                             clumps(1, 5, 1, false),
                             clumps(1, 1, 50, false),
                             panel_scene(shapes, 1, layout),
                             panel_scene(shapes + 1, 1, layout),
                             panel_scene(shapes, 3, layout)};
    for (size_t scene = 0; scene < PCS_COUNT(scenes); scene++) {
        for (size_t index = 0; index < 9; index++) {
            expect_finite_features(scenes[scene], index);
        }
        pcsem_scene_free(scenes[scene]);
    }
}

static pcsem_status try_parts(const pcsem_scene *scene, const char *segmenter,
                              const char *features) {
    pcsem_segment_options options = {
        .size = sizeof options, .segmenter = segmenter, .node_features = features, .voxel = 0.1};
    pcsem_segments *segments = NULL;
    const pcsem_graph *graph = NULL;
    pcsem_status status = pcsem_segments_create(&segments, context, scene, &options);
    status = status == PCSEM_OK ? pcsem_segments_graph(segments, &graph) : status;
    pcsem_segments_free(segments);
    return status;
}

START_TEST(wild_parameters_are_named) {
    pcsem_scene *scene = panel_scene(corner, 4, (panel_layout){.spacing = 0.1});
    FAILS(try_parts(scene, "grow:angle=120", "form"), PCSEM_ERROR_ARGUMENT, "angle must be from 0");
    FAILS(try_parts(scene, "rtree:leaf=1000", "form"), PCSEM_ERROR_ARGUMENT, "leaf must be from 2");
    FAILS(try_parts(scene, "rtree", "spin-image:bins=-3"), PCSEM_ERROR_ARGUMENT, "bins must be");
    FAILS(try_parts(scene, "rtree", "spectral:scales=7"), PCSEM_ERROR_ARGUMENT, "scales must be");
    FAILS(try_parts(scene, "rtree", "cylinder:radius=500"), PCSEM_ERROR_LIMIT, "1024 voxels");
    pcsem_scene_free(scene);
}

TEST_MAIN(regions_follow_smooth_continuous_surfaces, a_distant_camera_bridges_wider_gaps,
          a_sparse_surface_is_still_one_region, rtree_leaves_are_small_and_compact,
          rtree_ignores_order_and_duplicates, range_edges_match_brute_force,
          nearest_edges_match_brute_force, every_mixture_gives_one_graph_on_any_threads,
          degenerate_scenes_get_finite_features, wild_parameters_are_named)
