#include "space/scale.h"

#include "base/sort.h"
#include "scene/scene.h"

#include <math.h>

enum {
    SAMPLE = 1024,
    MOST_DOUBLINGS = 16
};

/* A room is told apart at 3 cm and a street at 15, however finely they were scanned. */
static const double voxels_per_relief = 50;
static const double least_voxel[2] = {0.001, 0.2};
/* Hedges and cars stay the same size in a sparse survey, so past this the voxel grows more slowly.
 */
static const double usual_knee = 0.3;
static const double growth_past_knee = 0.65;

/* The range of heights, without the top and bottom fiftieths. */
static double relief(const pcs_frame *frame, const pcsem_scene *scene) {
    double heights[SAMPLE];
    size_t count = 0;
    for (size_t point = 0; point < scene->count; point += scene->count / SAMPLE + 1) {
        double x = 0;
        double y = 0;
        pcs_frame_positions(frame, scene, point, 1, &x, &y, &heights[count]);
        count += isfinite(heights[count]) != 0;
    }
    pcs_sort_doubles(heights, count);
    return count ? heights[count - 1 - count / 50] - heights[count / 50] : 0;
}

/* How many doublings of these voxels leave `wanted` cells. */
static double doublings(const pcs_voxels *voxels, double wanted) {
    size_t parting[22] = {0}; /* Neighbouring keys, by the level at which they become one cell. */
    for (size_t i = 1; i < voxels->count; i++) {
        parting[(63 - __builtin_clzll(voxels->keys[i] ^ voxels->keys[i - 1])) / 3]++;
    }
    double cells = (double)voxels->count;
    for (int level = 0; level < MOST_DOUBLINGS; level++) {
        double next = cells - (double)parting[level];
        if (cells <= wanted) {
            return level;
        }
        if (next < wanted) {
            return level + log(cells / wanted) / log(cells / next);
        }
        cells = next;
    }
    return MOST_DOUBLINGS;
}

pcsem_status pcs_suggest_voxel(pcsem_context *context, pcs_arena *scratch, const pcsem_scene *scene,
                               double points_per_voxel, double *voxel) {
    pcs_frame frame;
    PCS_TRY(pcs_frame_upright(scratch, scene, true, &frame));
    double least = relief(&frame, scene) / voxels_per_relief;
    pcs_voxel_options options = {.size = fmin(fmax(least, least_voxel[0]), least_voxel[1])};
    PCS_TRY(pcs_frame_locate(context, scratch, &frame, scene, options.size, false));

    pcs_mark mark = pcs_arena_mark(scratch);
    pcs_arena work = pcs_arena_new(context);
    pcs_voxels voxels;
    pcsem_status status =
        pcs_voxels_build(context, scratch, &work, scene, &frame, &options, &voxels);
    pcs_arena_release(&work);
    PCS_TRY(status);
    double points = 0;
    for (size_t i = 0; i < voxels.count; i++) {
        points += voxels.centres[i][3];
    }
    double size = options.size * exp2(doublings(&voxels, fmax(points / points_per_voxel, 1)));
    double knee = usual_knee * points_per_voxel / PCS_USUAL_POINTS_PER_VOXEL;
    *voxel = points > 0 ? fmin(size, knee * pow(size / knee, growth_past_knee)) : 0;
    pcs_arena_rewind(scratch, mark);
    return PCSEM_OK;
}
