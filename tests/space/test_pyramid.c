#include "support/clouds.h"

#include "base/random.h"
#include "feature/plan.h"

#include <math.h>
#include <stdlib.h>

static pcsem_segments *cut(const cloud *points, double voxel) {
    pcsem_scene *scene = cloud_scene(points);
    pcsem_segment_options options;
    PCSEM_INIT(&options);
    options.voxel = voxel;
    pcsem_segments *segments = NULL;
    const pcsem_graph *graph = NULL;
    OK(pcsem_segments_create(&segments, context, scene, &options));
    OK(pcsem_segments_graph(segments, &graph));
    pcsem_scene_free(scene);
    return segments;
}

static cloud random_cloud(size_t count, double side) {
    pcs_random random = {count};
    cloud points = {0};
    for (size_t i = 0; i < count; i++) {
        double x = side * pcs_random_unit(&random);
        double y = side * pcs_random_unit(&random);
        cloud_add(&points, x, y, sin(x) + pow(pcs_random_unit(&random), 8) * side / 2, 1);
    }
    return points;
}

START_TEST(voxels_hold_the_mean_of_their_points) {
    cloud points = random_cloud(40000, 5);
    pcsem_segments *segments = cut(&points, 0.2);
    const pcs_voxels *voxels = &segments->voxels;
    pcs_vec *sums = pcsem_segments_allocate(segments, voxels->count, sizeof *sums);
    bool right = true;
    for (size_t i = 0; i < points.count; i++) {
        pcs_vec local = {0, 0, 0, 1};
        pcs_frame_to_local(&segments->frame, points.xyz[i], (float *)&local);
        sums[voxels->point_voxel[i]] += local;
        for (int axis = 0; axis < 3; axis++) {
            double cell = floor((points.xyz[i][axis] - segments->frame.origin[axis]) / 0.2);
            right &= pcs_morton_axis(voxels->keys[voxels->point_voxel[i]], axis) == cell;
        }
    }
    for (size_t i = 0; i < voxels->count; i++) {
        pcs_vec error = sums[i] / sums[i][3] - voxels->centres[i];
        right &= sums[i][3] == voxels->centres[i][3] && pcs_dot(error, error) < 1e-6F;
        right &= i == 0 || voxels->keys[i - 1] < voxels->keys[i];
    }
    ck_assert(right);
    pcsem_segments_free(segments);
    cloud_free(&points);
}

static bool are_neighbours(uint64_t a, uint64_t b) {
    bool near = true;
    for (int axis = 0; axis < 3; axis++) {
        near &= abs((int)pcs_morton_axis(a, axis) - (int)pcs_morton_axis(b, axis)) <= 1;
    }
    return near;
}

static void check_cell(const pcsem_segments *segments, int height, size_t cell) {
    const pcs_level *level = &segments->pyramid->levels[height];
    const pcs_voxels *voxels = &segments->voxels;
    size_t expected = 0;
    for (size_t other = 0; other < level->count; other++) {
        expected += are_neighbours(level->keys[cell], level->keys[other]);
    }
    ck_assert_uint_eq(level->neighbours.of[cell].count, expected);
    for (size_t i = 0; i < expected; i++) {
        uint32_t other = pcs_lists_get(&level->neighbours, cell)[i];
        ck_assert(are_neighbours(level->keys[cell], level->keys[other]));
    }
    double sums[3] = {0};
    for (size_t voxel = 0; voxel < voxels->count; voxel++) {
        if (are_neighbours(level->keys[cell], voxels->keys[voxel] >> 3 * height)) {
            sums[0]++;
            sums[1] += voxels->centres[voxel][2];
            sums[2] += pow(voxels->centres[voxel][2], 2);
        }
    }
    double mean = sums[1] / sums[0];
    double spread = sqrt(fmax(sums[2] / sums[0] - mean * mean, 0)) / ldexp(voxels->size, height);
    ck_assert_double_eq_tol(level->shapes[cell][PCS_DENSITY], log2(sums[0]), 0.01);
    ck_assert_double_eq_tol(level->shapes[cell][PCS_MEAN_Z], mean, 1e-4);
    ck_assert_double_eq_tol(level->shapes[cell][PCS_SPREAD_Z], spread, 1e-3);
}

START_TEST(neighbours_and_moments_match_brute_force) {
    cloud points = random_cloud(3000, 12);
    pcsem_segments *segments = cut(&points, 0.1);
    for (int height = 0; height < PCS_LEVELS; height++) {
        size_t count = segments->pyramid->levels[height].count;
        for (size_t cell = 0; cell < count; cell += count / 40 + 1) {
            check_cell(segments, height, cell);
        }
    }
    pcsem_segments_free(segments);
    cloud_free(&points);
}

START_TEST(a_small_plane_far_away_keeps_its_normal) {
    cloud points = random_cloud(5000, 1);
    for (int i = 0; i < 50; i++) {
        for (int j = 0; j < 50; j++) {
            cloud_add(&points, 1000 + 0.001 * i, 0.001 * j, 0.0005 * i - 0.00025 * j, 1);
        }
    }
    pcsem_segments *segments = cut(&points, 0.01);
    uint32_t voxel = segments->voxels.point_voxel[5000 + 25 * 50 + 25];
    uint32_t cell = pcs_ancestor(segments->pyramid, voxel, 0, 2);
    pcs_floats shape = segments->pyramid->levels[2].shapes[cell];
    double tilt = hypot(shape[PCS_NORMAL_X] + 0.5 * shape[PCS_NORMAL_Z],
                        shape[PCS_NORMAL_Y] - 0.25 * shape[PCS_NORMAL_Z]);
    ck_assert_double_lt(tilt * 180 / M_PI, 0.1);
    ck_assert(shape[PCS_THICKNESS] >= 0 && shape[PCS_THICKNESS] < 0.01);
    pcsem_segments_free(segments);
    cloud_free(&points);
}

START_TEST(terrain_follows_a_hill_and_passes_under_a_box) {
    cloud points = {0};
    for (int i = -160; i < 160; i++) {
        for (int j = -160; j < 160; j++) {
            double x = 0.4 * i;
            double y = 0.4 * j;
            bool roof = fabs(x - 20) < 6 && fabs(y) < 6;
            double ground = 10 * (1 + cos(M_PI * fmin(hypot(x, y) / 50, 1)));
            cloud_add(&points, x, y, roof ? 23 : ground, roof);
        }
    }
    pcsem_segments *segments = cut(&points, 0.4);
    size_t wrong = 0;
    for (size_t i = 0; i < points.count; i++) {
        uint32_t voxel = segments->voxels.point_voxel[i];
        float terrain =
            (*pcs_fine_column(segments->heights, segments->pyramid, voxel))[PCS_TERRAIN];
        wrong += (segments->voxels.centres[voxel][2] - terrain > 2) != points.codes[i];
    }
    ck_assert_uint_eq(wrong, 0);
    pcsem_segments_free(segments);
    cloud_free(&points);
}

START_TEST(a_frame_turns_any_direction_up_and_back) {
    pcs_random random = {9};
    for (int round = 0; round < 100; round++) {
        double z = round < 2 ? 1 - 2 * round : 2 * pcs_random_unit(&random) - 1;
        double turn = 7 * pcs_random_unit(&random);
        double up[3] = {sqrt(1 - z * z) * cos(turn), sqrt(1 - z * z) * sin(turn), z};
        pcs_frame frame = {0};
        pcs_frame_orient(&frame, up);
        pcs_frame_turn(&frame, turn, 3, 2);
        float local[3];
        double back[3];
        pcs_frame_to_local(&frame, up, local);
        ck_assert(fabsf(local[0]) + fabsf(local[1]) + fabsf(local[2] - 2) < 1e-6);
        pcs_frame_to_local(&frame, (const double[]){1, 2, 3}, local);
        pcs_frame_to_input(&frame, local, back);
        ck_assert(fabs(back[0] - 1) + fabs(back[1] - 2) + fabs(back[2] - 3) < 1e-5);
    }
}

TEST_MAIN(voxels_hold_the_mean_of_their_points, neighbours_and_moments_match_brute_force,
          a_small_plane_far_away_keeps_its_normal, terrain_follows_a_hill_and_passes_under_a_box,
          a_frame_turns_any_direction_up_and_back)
