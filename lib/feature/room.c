/* The floor is the lowest level that more than stray points reach, or the horizontal surface at
 * that level if there is one.
 *
 * Without a sensor position, the camera stands at eye height over the geometric median of the
 * scene, which moves and turns with it and which stray points barely pull.
 *
 * The boundary keeps the greatest horizontal range in each 1 degree sector round the camera. */
#include "feature/room.h"

#include "base/sort.h"
#include "base/threads.h"

#include <string.h>

static const float eye_height = 1.4F;
static const float floor_band = 0.15F;
static const float floor_cosine = 0.95F;
static const double stray_share = 0.005;

static pcsem_status lowest_level(pcsem_segments *segments, float *level) {
    size_t count = segments->voxels.count;
    uint64_t *heights = NULL;
    uint32_t *order = NULL;
    PCS_NEW(segments->context, &segments->scratch, heights, count);
    PCS_NEW(segments->context, &segments->scratch, order, count);
    for (uint32_t voxel = 0; voxel < count; voxel++) {
        double steps = 8.0 * segments->voxels.centres[voxel][2] / segments->voxels.size;
        heights[voxel] = (uint64_t)PCS_MIN(PCS_MAX(steps + 0x1p30, 0), 0x1p31);
        order[voxel] = voxel;
    }
    PCS_TRY(pcs_sort(segments->context, &segments->scratch, heights, order, count));
    *level = segments->voxels.centres[order[(size_t)(stray_share * (double)count)]][2];
    return PCSEM_OK;
}

/* Sets `seen` if a horizontal surface lies at the lowest level. */
static pcsem_status find_floor(pcsem_segments *segments, float *floor, bool *seen) {
    PCS_TRY(lowest_level(segments, floor));
    double rise = 0;
    double voxels = 0;
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        pcs_vec centroid = pcs_centroid(segments, segment);
        if (segments->solids[segment].axes.normal[2] > floor_cosine &&
            fabsf(centroid[2] - *floor) < floor_band) {
            rise += centroid[3] * (centroid[2] - *floor);
            voxels += centroid[3];
        }
    }
    *seen = voxels > stray_share * (double)segments->voxels.count;
    *floor += *seen ? (float)(rise / voxels) : 0;
    return PCSEM_OK;
}

/* Weiszfeld's iteration: the mean, with each segment weighed by its points over its distance. */
static pcs_vec geometric_median(const pcsem_segments *segments) {
    pcs_vec median = pcs_centroid(segments, 0);
    for (int round = 0; round < 24; round++) {
        double sums[3] = {0};
        for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
            const pcs_solid *solid = &segments->solids[segment];
            pcs_vec offset = pcs_centroid(segments, segment) - median;
            float distance =
                hypotf(pcs_horizontal_length(offset), sqrtf(solid->axes.variance[0] + 1));
            double weight = round == 0 ? solid->points : solid->points / distance;
            sums[0] += weight * offset[0];
            sums[1] += weight * offset[1];
            sums[2] += weight;
        }
        median += (pcs_vec){(float)(sums[0] / sums[2]), (float)(sums[1] / sums[2]), 0, 0};
    }
    return median;
}

/* Gives each segment the view that holds most of its points. */
static pcsem_status choose_views(pcsem_segments *segments, pcs_sight *sights) {
    const pcsem_scene *scene = segments->view.scene;
    size_t count = segments->view.segment_count;
    uint32_t *most = NULL;
    uint32_t *points = NULL;
    PCS_NEW_ZEROED(segments->context, &segments->scratch, most, count);
    PCS_NEW(segments->context, &segments->scratch, points, count);
    for (uint32_t index = 0; index < scene->view_count; index++) {
        const pcs_view *view = &scene->views[index];
        PCS_TRY(pcs_poll_cancel(segments->context));
        memset(points, 0, count * sizeof *points);
        for (size_t point = view->first; point < view->first + view->count; point++) {
            uint32_t segment = pcs_point_segment(segments, point);
            if (segment != PCS_NONE) {
                points[segment]++;
            }
        }
        for (size_t segment = 0; segment < count; segment++) {
            if (points[segment] > most[segment]) {
                most[segment] = points[segment];
                sights[segment].view = index;
            }
        }
    }
    return PCSEM_OK;
}

/* The mean position of the sensor; false if the scene has none. */
static bool mean_camera(const pcsem_segments *segments, pcs_vec *mean) {
    const pcsem_scene *scene = segments->view.scene;
    pcs_vec sum = {0};
    float count = 0;
    for (size_t index = 0; index < scene->view_count; index++) {
        pcs_vec camera;
        if (scene->views[index].count > 0 &&
            pcs_local_camera(segments, &scene->views[index], &camera)) {
            sum += camera;
            count++;
        }
    }
    *mean = sum / PCS_MAX(count, 1.0F);
    return count > 0 || pcs_local_camera(segments, NULL, mean);
}

static pcsem_status place_cameras(pcsem_segments *segments, pcs_room *room) {
    bool floor_seen = false;
    PCS_TRY(find_floor(segments, &room->floor, &floor_seen));
    if (!mean_camera(segments, &room->centre)) {
        room->centre = geometric_median(segments);
        room->centre[2] = room->floor + eye_height;
    } else if (!floor_seen) {
        room->floor = PCS_MIN(room->floor, room->centre[2] - eye_height);
    }
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        room->sights[segment] = (pcs_sight){.camera = room->centre, .view = PCS_NONE};
    }
    PCS_TRY(choose_views(segments, room->sights));
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        pcs_sight *sight = &room->sights[segment];
        if (sight->view != PCS_NONE) {
            pcs_local_camera(segments, &segments->view.scene->views[sight->view], &sight->camera);
        }
        pcs_vec normal = segments->solids[segment].axes.normal;
        bool away = pcs_dot(normal, pcs_centroid(segments, segment) - sight->camera) > 0;
        sight->normal = away ? -normal : normal;
    }
    return PCSEM_OK;
}

/* Towards the farthest segment. */
static pcs_vec choose_heading(const pcsem_segments *segments, pcs_vec centre) {
    pcs_vec heading = {1, 0, 0, 0};
    float farthest = 0;
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        pcs_vec offset = pcs_centroid(segments, segment) - centre;
        float range = pcs_horizontal_length(offset);
        if (range > farthest && segments->solids[segment].points > PCS_STRAY_POINTS) {
            farthest = range;
            heading = offset;
        }
    }
    return heading;
}

static uint16_t sector_of(const pcs_room *room, pcs_vec position) {
    pcs_vec offset = position - room->centre;
    float along = offset[0] * room->heading[0] + offset[1] * room->heading[1];
    float across = offset[1] * room->heading[0] - offset[0] * room->heading[1];
    float turns = atan2f(across, along) * (float)(0.5 / M_PI) + 1;
    return (uint16_t)((uint32_t)(turns * PCS_SECTORS + 0.5F) % PCS_SECTORS);
}

float pcs_room_margin(const pcs_room *room, pcs_vec position) {
    return room->boundary[sector_of(room, position)] -
           pcs_horizontal_length(position - room->centre);
}

typedef struct boundary_job {
    const pcsem_segments *segments;
    pcs_room *room;
    uint16_t *sectors; /* Of each voxel. */
    float *ranges;
} boundary_job;

static pcsem_status take_bearings(void *data, pcs_span span) {
    const boundary_job *job = data;
    for (size_t voxel = span.begin; voxel < span.end; voxel++) {
        pcs_vec position = job->segments->voxels.centres[voxel];
        job->sectors[voxel] = sector_of(job->room, position);
        job->ranges[voxel] = pcs_horizontal_length(position - job->room->centre);
    }
    return PCSEM_OK;
}

static pcsem_status measure_margins(void *data, pcs_span span) {
    const boundary_job *job = data;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        pcs_members members = pcs_members_of(job->segments, segment);
        double sum = 0;
        for (size_t i = 0; i < members.count; i++) {
            uint32_t voxel = members.voxels[i];
            sum += PCS_MAX(job->room->boundary[job->sectors[voxel]] - job->ranges[voxel], 0.0F);
        }
        job->room->sights[segment].margin = (float)(sum / (double)members.count);
    }
    return PCSEM_OK;
}

static pcsem_status find_boundary(pcsem_segments *segments, pcs_room *room) {
    boundary_job job = {.segments = segments, .room = room};
    room->heading = choose_heading(segments, room->centre);
    PCS_NEW(segments->context, &segments->scratch, job.sectors, segments->voxels.count);
    PCS_NEW(segments->context, &segments->scratch, job.ranges, segments->voxels.count);
    PCS_TRY(pcs_parallel(segments->context, segments->voxels.count, 4096, take_bearings, &job));
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        pcs_members members = pcs_members_of(segments, segment);
        if (segments->solids[segment].points <= PCS_STRAY_POINTS) {
            continue;
        }
        for (size_t i = 0; i < members.count; i++) {
            float *bound = &room->boundary[job.sectors[members.voxels[i]]];
            *bound = PCS_MAX(*bound, job.ranges[members.voxels[i]]);
        }
    }
    return pcs_parallel(segments->context, segments->view.segment_count, 64, measure_margins, &job);
}

pcsem_status pcs_need_room(pcsem_segments *segments) {
    if (segments->room) {
        return PCSEM_OK;
    }
    pcs_room *room = NULL;
    PCS_NEW_ZEROED(segments->context, &segments->arena, room, 1);
    PCS_NEW(segments->context, &segments->arena, room->sights, segments->view.segment_count);
    if (segments->view.segment_count > 0) {
        pcs_mark mark = pcs_arena_mark(&segments->scratch);
        PCS_TRY(place_cameras(segments, room));
        PCS_TRY(find_boundary(segments, room));
        pcs_arena_rewind(&segments->scratch, mark);
    }
    segments->room = room;
    return PCSEM_OK;
}

pcsem_status pcs_prepare_room(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    (void)setup;
    (void)state;
    return pcs_need_room(segments);
}

double pcs_room_reach(const pcsem_setup *setup) {
    (void)setup;
    return INFINITY;
}
