/* Spin images and region growing beside PCL's. The street is all of oakland/test; the room is the
 * kitchen's last nine frames. */
#include "bench/pcl_peer.h"
#include "bench/study.h"

#include "feature/papers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_ROOM_FRAME = 16
};

typedef struct cloud {
    float *points; /* Four floats each. */
    size_t count;
} cloud;

static void append_scene(cloud *all, const pcsem_scene *scene) {
    size_t count = pcsem_scene_size(scene);
    float *grown = realloc(all->points, 4 * (all->count + count) * sizeof *grown);
    if (!grown) {
        abort();
    }
    for (size_t axis = 0; axis < 3; axis++) {
        const char name[] = {"xyz"[axis], 0};
        MUST(pcsem_scene_get_field(scene, name, PCSEM_FLOAT32, grown + 4 * all->count + axis,
                                   4 * sizeof *grown));
    }
    *all = (cloud){grown, all->count + count};
}

static pcsem_scene *scene_of(pcsem_context *owner, cloud points) {
    pcsem_scene *scene = NULL;
    MUST(pcsem_scene_create(&scene, owner));
    MUST(pcsem_scene_set_points(scene, points.count, PCSEM_FLOAT32, points.points, 16));
    return scene;
}

/* Ours takes longer than it need: it also finds the voxel size and the edges. */
static void compare_growing(const char *name, cloud points) {
    pcsem_scene *scene = scene_of(context, points);
    pcsem_segment_options options = {
        .size = sizeof options, .preset = "koppula", .segmenter = "grow"};
    double ours = INFINITY;
    size_t regions[2] = {0};
    for (int round = 0; round < 3; round++) {
        pcsem_segments *segments = NULL;
        double start = seconds_now();
        MUST(pcsem_segments_create(&segments, context, scene, &options));
        ours = fmin(ours, seconds_now() - start);
        regions[0] = pcsem_segments_get(segments)->segment_count;
        pcsem_segments_free(segments);
    }
    double theirs = peer_grow_regions(points.points, points.count, &regions[1]);
    printf("region growing, %-6s %zu points: pcsem %.3f s (%zu regions), PCL %.2f s (%zu): "
           "%.1f times as fast (target 5: %s)\n",
           name, points.count, ours, regions[0], theirs, regions[1], theirs / ours,
           verdict(theirs >= 5 * ours));
    pcsem_scene_free(scene);
}

/* Seconds for every segment's image, with the building of the search tree. */
static double spin_ours(pcsem_segments *segments, const peer_spin *job, float *images) {
    const pcsem_feature *feature =
        job->angular ? &pcs_feature_angular_spin_image : &pcs_feature_spin_image;
    pcsem_setup setup = {.context = segments->context,
                         .parameters = (const double[]){job->radius, 1, 8, 0},
                         .voxel = segments->voxels.size};
    void *state = NULL;
    segments->search = NULL;
    double start = seconds_now();
    MUST(feature->prepare(&setup, segments, &state));
    pcsem_batch batch = {segments, state, 0, job->centre_count, NULL, PEER_SPIN_WIDTH, 0};
    batch.out = images;
    MUST(feature->compute(&setup, &batch));
    return seconds_now() - start;
}

/* Rounding can put a point on either side of the support's edge, so a few images differ. An angle
 * is compared where its bin has votes to speak of. */
static void compare_images(pcsem_segments *segments, peer_spin job) {
    size_t values = job.centre_count * PEER_SPIN_WIDTH;
    float *images = calloc(4 * values, sizeof *images);
    for (size_t angular = 0; angular < 2; angular++) {
        float *our_images = images + 2 * angular * values;
        job.angular = angular;
        double ours = spin_ours(segments, &job, our_images);
        double theirs = peer_spin_images(&job, our_images + values);
        double tolerance = angular ? 2e-3 : 1e-4;
        size_t agreeing = 0;
        for (size_t first = 0; first < values; first += PEER_SPIN_WIDTH) {
            bool agrees = true;
            for (size_t i = first; i < first + PEER_SPIN_WIDTH; i++) {
                bool counts = !angular || images[i] > 1e-4F;
                agrees &= !counts || fabsf(our_images[i] - our_images[values + i]) < tolerance;
            }
            agreeing += agrees;
        }
        double share = (double)agreeing / (double)job.centre_count;
        printf("%-12s %zu images, one thread: %.2f%% agree to %g (target 99.5: %s); pcsem %.3f s, "
               "PCL %.2f s: %.1f times as fast (target 3: %s)\n",
               angular ? "angular spin" : "spin", job.centre_count, 100 * share, tolerance,
               verdict(share >= 0.995), ours, theirs, theirs / ours, verdict(theirs >= 3 * ours));
    }
    free(images);
}

static void compare_spinning(cloud points) {
    pcsem_context *single = NULL;
    MUST(pcsem_context_create(
        &single, &(pcsem_context_options){sizeof(pcsem_context_options), .threads = 1}));
    pcsem_scene *scene = scene_of(single, points);
    pcsem_segment_options options = {.size = sizeof options, .preset = "shapovalov", .voxel = 0.15};
    pcsem_segments *segments = NULL;
    const pcs_medoids *medoids = NULL;
    MUST(pcsem_segments_create(&segments, single, scene, &options));
    MUST(pcs_segments_need_pyramid(segments));
    MUST(pcs_need_medoids(segments, &medoids));
    size_t count = segments->voxels.count;
    pcs_vec *normals = calloc(count, sizeof *normals);
    for (size_t voxel = 0; voxel < count; voxel++) {
        normals[voxel] = pcs_shape_normal(&segments->pyramid->levels[0].shapes[voxel]);
    }
    compare_images(segments,
                   (peer_spin){segments->view.voxels, (const float *)normals, count,
                               medoids->voxels, segments->view.segment_count, 1.5, false});
    free(normals);
    pcsem_segments_free(segments);
    pcsem_scene_free(scene);
    pcsem_context_free(single);
}

int main(void) {
    start_study(0, true);
    scene_set tiles = read_split("oakland", "test");
    cloud street = {0};
    for (size_t i = 0; i < tiles.count; i++) {
        append_scene(&street, tiles.scenes[i]);
    }
    free_set(&tiles);
    compare_spinning(street);
    compare_growing("street", street);
    free(street.points);

    pcsem_scene *kitchen = NULL;
    cloud room = {0};
    MUST(pcsem_scene_read(&kitchen, context, real_data("kitchen"), NULL));
    append_scene(&room, kitchen);
    size_t first = kitchen->views[FIRST_ROOM_FRAME].first;
    compare_growing("room", (cloud){room.points + 4 * first, room.count - first});
    free(room.points);
    pcsem_scene_free(kitchen);
    pcsem_context_free(context);
    return 0;
}
