#include "support/panels.h"

#include "segment/search.h"

#include <math.h>

/* Ground, a wall, a slanting roof and a pole. */
static const panel yard[] = {
    {{0, 0, 0}, {6, 0, 0.1}, {0, 5, 0.2}, {0}, 1},
    {{1, 4, 0}, {3, 0.5, 0}, {0, 0, 3}, {0}, 2},
    {{1, 1, 2}, {3, 0, 0}, {0, 1.5, 1.5}, {0}, 3},
    {{9, 1, 0}, {0, 0, 4}, {0}, {0}, 4},
};
static const double voxel = 0.125;

static described describe_yard(pcsem_scene **scene, const char *segmenter, const char *features) {
    *scene = panel_scene(yard, PCS_COUNT(yard), (panel_layout){.spacing = 0.08, .turn = 0.3});
    return describe_scene(context, *scene,
                          (pcsem_segment_options){.preset = "shapovalov",
                                                  .segmenter = segmenter,
                                                  .node_features = features,
                                                  .voxel = voxel});
}

static pcs_vec normal_of(const described *parts, size_t index) {
    return pcs_shape_normal(&parts->segments->pyramid->levels[0].shapes[index]);
}

/* The definition, with tent functions over every voxel and bin. */
static void spin_slowly(const described *parts, uint32_t medoid, pcs_vec axis, double *votes,
                        double *angles) {
    const pcs_vec *centres = parts->segments->voxels.centres;
    for (size_t other = 0; other < parts->view->voxel_count; other++) {
        pcs_vec offset = (centres[other] - centres[medoid]) * (float)(8 / 1.3);
        double beta = pcs_dot(offset, axis);
        double alpha = sqrt(fmax(pcs_dot(offset, offset) - beta * beta, 0));
        float cosine = pcs_dot(normal_of(parts, medoid), normal_of(parts, other));
        for (int bin = 0; bin < 9 * 17 && other != medoid && fmax(alpha, fabs(beta)) < 8; bin++) {
            int ring = bin / 17;
            double vote = fmax(1 - fabs(alpha - ring), 0) * fmax(1 - fabs(beta + 8 - bin % 17), 0);
            votes[bin] += vote;
            angles[bin] += vote * acos(fmin(fabsf(cosine), 1));
        }
    }
}

static void expect_spin_images(const described *parts, size_t segment, bool vertical) {
    uint32_t medoid = medoid_of(parts, segment);
    pcs_vec axis = {0, 0, 1, 0};
    if (!vertical) {
        axis = normal_of(parts, medoid);
    }
    double votes[153] = {0};
    double angles[153] = {0};
    spin_slowly(parts, medoid, axis, votes, angles);
    double total = 0;
    for (size_t bin = 0; bin < 153; bin++) {
        total += votes[bin];
    }
    const float *row = parts->graph->node_features + segment * parts->graph->node_width;
    for (size_t bin = 0; bin < 153; bin++) {
        ck_assert_double_eq_tol(row[bin], votes[bin] / total, 1e-4);
        if (votes[bin] > 0.05) {
            ck_assert_double_eq_tol(row[153 + bin], angles[bin] / votes[bin], 2e-3);
        }
    }
}

START_TEST(spin_images_match_their_definition) {
    const char *const features[] = {
        "spin-image:radius=1.3:vertical=0,angular-spin-image:radius=1.3:vertical=0",
        "spin-image:radius=1.3,angular-spin-image:radius=1.3"};
    for (int vertical = 0; vertical < 2; vertical++) {
        pcsem_scene *scene = NULL;
        described parts = describe_yard(&scene, "rtree", features[vertical]);
        for (size_t segment = 0; segment < parts.view->segment_count; segment += 5) {
            expect_spin_images(&parts, segment, vertical);
        }
        free_described(&parts);
        pcsem_scene_free(scene);
    }
}

static void expect_cylinder(const described *parts, size_t segment, double radius,
                            double tolerance) {
    const pcs_vec *centres = parts->segments->voxels.centres;
    uint32_t medoid = medoid_of(parts, segment);
    double lowest = 0;
    double highest = 0;
    double sums[3] = {0};
    double layers[5] = {0};
    for (size_t other = 0; other < parts->view->voxel_count; other++) {
        pcs_vec offset = centres[other] - centres[medoid];
        double height = offset[2] / voxel;
        if (hypotf(offset[0], offset[1]) <= radius) {
            lowest = fmin(lowest, height);
            highest = fmax(highest, height);
            sums[0] += 1;
            sums[1] += height;
            sums[2] += height * height;
            layers[(height >= -8) + (height >= -1) + (height >= 1) + (height >= 8)]++;
        }
    }
    double mean = sums[1] / sums[0];
    const double lengths[] = {-lowest, highest, mean, sqrt(sums[2] / sums[0] - mean * mean)};
    const float *row = parts->graph->node_features + segment * parts->graph->node_width;
    for (size_t i = 0; i < 4; i++) {
        ck_assert_double_eq_tol(sinhf(row[i]), lengths[i], 20 * tolerance);
    }
    for (size_t i = 0; i < 5; i++) {
        ck_assert_double_eq_tol(row[4 + i], layers[i] / sums[0], tolerance);
    }
}

START_TEST(cylinders_match_brute_force) {
    for (int wide = 0; wide < 2; wide++) {
        pcsem_scene *scene = NULL;
        described parts =
            describe_yard(&scene, "rtree", wide ? "cylinder:radius=1.9" : "cylinder:radius=0.6");
        /* A wide cylinder is summed over cells of several voxels. */
        for (size_t segment = 0; segment < parts.view->segment_count; segment += wide ? 50 : 1) {
            expect_cylinder(&parts, segment, wide ? 1.9 : 0.6, wide ? 0.12 : 1e-4);
        }
        free_described(&parts);
        pcsem_scene_free(scene);
    }
}

START_TEST(spectra_and_directions_tell_lines_from_planes) {
    pcsem_scene *scene = NULL;
    described parts = describe_yard(&scene, "given", "spectral,directional");
    uint32_t roof = segment_of_panel(&parts, 2);
    uint32_t pole = segment_of_panel(&parts, 3);
    ck_assert_double_eq_tol(node_value(&parts, roof, "spectral.flatness"), 0.5, 0.03);
    ck_assert_double_eq_tol(node_value(&parts, roof, "spectral.linearity"), 0.5, 0.03);
    ck_assert_double_eq_tol(node_value(&parts, roof, "spectral.scatter"), 0, 0.001);
    ck_assert_double_gt(node_value(&parts, roof, "spectral.flatness_6"), 0.4);
    ck_assert_double_gt(node_value(&parts, pole, "spectral.linearity_6"), 0.9);
    ck_assert_double_eq_tol(node_value(&parts, roof, "directional.normal_angle"), M_PI / 4, 0.01);
    ck_assert_double_eq_tol(node_value(&parts, roof, "directional.normal_angle_3"), M_PI / 4, 0.03);
    ck_assert_double_eq_tol(node_value(&parts, roof, "directional.tangent_angle"), 0, 0.05);
    ck_assert_double_eq_tol(node_value(&parts, pole, "directional.tangent_angle"), M_PI / 2, 0.01);
    ck_assert_double_eq_tol(edge_value(&parts, PCS_MIN(roof, segment_of_panel(&parts, 1)),
                                       PCS_MAX(roof, segment_of_panel(&parts, 1)),
                                       "medoid-pair.normal_cosine"),
                            sqrt(0.5) * 3 / hypot(3, 0.5), 0.01);
    free_described(&parts);
    pcsem_scene_free(scene);
}

TEST_MAIN(spin_images_match_their_definition, cylinders_match_brute_force,
          spectra_and_directions_tell_lines_from_planes)
