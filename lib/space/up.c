/* Estimates the up direction u from a sample of surface normals n. Floors and ceilings have n
 * along u and walls have n across it, so u should minimise
 *
 *     sum over floors w (1 - (n.u)^2)  +  sum over walls w (n.u)^2  +  a weak pull,
 *
 * which is the least eigenvector of a 3x3 matrix. The weights w fall to 0 for normals that are
 * neither, and are renewed a few times, ever more strictly.
 *
 * A room's three axes fit that equally well, and one wall leaves u free to turn. Cameras settle
 * both: they are held roughly level, looking a little down. With no camera, up is the axis along
 * which the scene is thin, and points away from the side where most level surfaces lie. */
#include "space/up.h"

#include "base/random.h"
#include "space/geometry.h"

#include <math.h>
#include <string.h>

enum {
    GRID_COLUMNS = 64,
    GRID_ROWS = 48,
    /* Normals span several cells, to rise above the steps in depth. */
    ARM = 3,
    GRID_CELLS = GRID_COLUMNS * GRID_ROWS,
    MOST_VIEWS = 12,
    MOST_POINTS = 1 << 15,
    TABLE_SIZE = 1 << 16,
    POINTS_A_CELL = 14,
    MOST_NORMALS = MOST_VIEWS * GRID_CELLS
};

/* Radians. */
static const float USUAL_PITCH = 0.3F;
static const float PITCH_SPREAD = 0.6F;
static const float TOLERANCES[] = {0.45F, 0.3F, 0.2F, 0.14F, 0.1F, 0.1F};

typedef struct survey {
    const pcsem_scene *scene;
    pcs_vec *normals;
    size_t count;
    /* Sums of the cameras' axes. */
    pcs_vec camera_up;
    pcs_vec camera_forward;
} survey;

/* Zero stays zero. */
static pcs_vec unit(pcs_vec vector) {
    float length = sqrtf(pcs_dot(vector, vector));
    vector[3] = 0;
    return vector * (length > 0 ? 1 / length : 0);
}

/* NaN if the point is left out. */
static pcs_vec position(const pcsem_scene *scene, size_t point, const double origin[3]) {
    double xyz[3];
    pcs_scene_positions(scene, true, point, 1, &xyz[0], &xyz[1], &xyz[2]);
    return (pcs_vec){(float)(xyz[0] - origin[0]), (float)(xyz[1] - origin[1]),
                     (float)(xyz[2] - origin[2])};
}

static void add_normal(survey *found, pcs_vec normal) {
    if (found->count < MOST_NORMALS && pcs_dot(normal, normal) > 0) {

        found->normals[found->count++] = normal;
    }
}

/* A cell that lies in the plane of its four neighbours gives that plane's normal. */
static void add_grid_normals(survey *found, const pcs_vec *grid) {
    const ptrdiff_t rows = (ptrdiff_t)ARM * GRID_COLUMNS;
    for (size_t row = ARM; row + ARM < GRID_ROWS; row++) {
        for (size_t column = ARM; column + ARM < GRID_COLUMNS; column++) {
            const pcs_vec *cell = &grid[row * GRID_COLUMNS + column];
            pcs_vec across = cell[ARM] - cell[-ARM];
            pcs_vec down = cell[rows] - cell[-rows];
            pcs_vec normal = unit(pcs_cross(across, down));
            float bend = fabsf(pcs_dot(cell[ARM] - *cell, normal)) +
                         fabsf(pcs_dot(cell[rows] - *cell, normal));
            float spans[2] = {pcs_dot(across, across), pcs_dot(down, down)};
            float shorter = PCS_MIN(spans[0], spans[1]);
            if (bend * bend < 0.01F * shorter && PCS_MAX(spans[0], spans[1]) < 40 * shorter) {
                add_normal(found, normal);
            }
        }
    }
}

/* The first of a frame's points at or after `pixel`. */
static size_t seek_pixel(const uint32_t *pixels, size_t begin, size_t end, size_t pixel) {
    while (begin < end) {
        size_t middle = (begin + end) / 2;
        if (pixels[middle] < pixel) {
            begin = middle + 1;
        } else {
            end = middle;
        }
    }
    return begin;
}

static void sample_view(const pcsem_scene *scene, const pcs_view *view, pcs_vec *grid) {
    const uint32_t *pixels = scene->pixels;
    const double camera[3] = {view->pose[3], view->pose[7], view->pose[11]};
    size_t end = view->first + view->count;
    for (size_t row = 0; row < GRID_ROWS; row++) {
        size_t top = (2 * row + 1) * view->height / (2 * (size_t)GRID_ROWS);
        size_t point = seek_pixel(pixels, view->first, end, top * view->width);
        size_t start = point < end ? pixels[point] / view->width * view->width : 0;
        for (size_t column = 0; column < GRID_COLUMNS; column++) {
            size_t left = start + column * view->width / GRID_COLUMNS;
            while (point < end && pixels[point] < left) {
                point++;
            }
            bool seen = point < end && pixels[point] <= left + view->width / GRID_COLUMNS;
            grid[row * GRID_COLUMNS + column] = (pcs_vec){NAN};
            if (seen) {
                grid[row * GRID_COLUMNS + column] = position(scene, point, camera);
            }
        }
    }
}

static void survey_views(survey *found, pcs_vec *grid) {
    const pcsem_scene *scene = found->scene;
    size_t step = (scene->view_count + MOST_VIEWS - 1) / MOST_VIEWS;
    for (size_t i = 0; i < scene->view_count; i++) {
        const double *pose = scene->views[i].pose;
        found->camera_up -= (pcs_vec){(float)pose[1], (float)pose[5], (float)pose[9]};
        found->camera_forward += (pcs_vec){(float)pose[2], (float)pose[6], (float)pose[10]};
        if (i % step == 0) {
            sample_view(scene, &scene->views[i], grid);
            add_grid_normals(found, grid);
        }
    }
}

/* In a camera's frame x / z depends on the column alone, y / z on the row, and z points ahead. */
static bool survey_image(survey *found, pcs_vec *grid) {
    const pcsem_scene *scene = found->scene;
    size_t height = scene->count / scene->width;
    for (size_t i = 0; i < GRID_CELLS; i++) {
        size_t row = i / GRID_COLUMNS * height / GRID_ROWS;
        size_t column = i % GRID_COLUMNS * scene->width / GRID_COLUMNS;
        grid[i] = position(scene, row * scene->width + column, (const double[3]){0});
    }
    size_t tried = 0;
    size_t fitting = 0;
    for (size_t i = 0; i + GRID_COLUMNS + 1 < GRID_CELLS; i++) {
        pcs_vec ray = grid[i] / grid[i][2];
        pcs_vec right = grid[i + 1] / grid[i + 1][2] - ray;
        pcs_vec below = grid[i + GRID_COLUMNS] / grid[i + GRID_COLUMNS][2] - ray;
        if (pcs_dot(right, right) > 0 && pcs_dot(below, below) > 0 && (i + 1) % GRID_COLUMNS > 0) {
            tried++;
            fitting += grid[i][2] > 0 && fabsf(ray[0]) < 2 && fabsf(ray[1]) < 2 &&
                       5 * fabsf(below[0]) <= right[0] && 5 * fabsf(right[1]) <= below[1];
        }
    }
    if (tried == 0 || 10 * fitting < 9 * tried) {
        return false;
    }
    found->camera_up = (pcs_vec){0, -1, 0};
    found->camera_forward = (pcs_vec){0, 0, 1};
    add_grid_normals(found, grid);
    return true;
}

/* 1 for an angle of 0, falling to 0 at the tolerance. */
PCS_INLINE float closeness(float sine_squared, float tolerance) {
    float inside = PCS_MAX(1 - sine_squared / (tolerance * tolerance), 0.0F);
    return inside * inside;
}

/* Improves `up`, pulled a little towards where it started. Returns the share of normals that fit.
 */
static float refine(const survey *found, pcs_vec *up) {
    static const float PULL = 0.002F;
    pcs_vec start = *up;
    float fit = 0;
    for (size_t round = 0; round < PCS_COUNT(TOLERANCES); round++) {
        pcs_moments sums = {0};
        float floors = PULL * (float)found->count;
        pcs_moments_add(&sums, start, -floors);
        fit = 0;
        for (const pcs_vec *normal = found->normals; normal < found->normals + found->count;
             normal++) {
            float along = pcs_dot(*normal, *up) * pcs_dot(*normal, *up);
            float wall = closeness(along, TOLERANCES[round]);
            float floor = closeness(1 - along, TOLERANCES[round]);
            pcs_moments_add(&sums, *normal, wall - floor);
            floors += floor;
            fit += wall + floor;
        }
        sums.squares += floors;
        sums.sum = (pcs_vec){0, 0, 0, (float)found->count};
        pcs_axes axes;
        pcs_principal_axes(&sums, 1, &axes);
        *up = unit(axes.normal * copysignf(1, pcs_dot(axes.normal, *up)));
    }
    return fit / (float)found->count;
}

static pcs_vec estimate_with_cameras(const survey *found, size_t cameras) {
    static const float PITCHES[] = {0.3F, -0.2F, 0.8F};
    pcs_vec level = found->camera_up / (float)cameras;
    pcs_vec ahead = found->camera_forward / (float)cameras;
    pcs_vec usual = unit(level * cosf(USUAL_PITCH) - ahead * sinf(USUAL_PITCH));
    pcs_vec best = usual;
    float best_score = 0;
    for (size_t i = 0; found->count > 0 && i < PCS_COUNT(PITCHES); i++) {
        pcs_vec up = unit(level * cosf(PITCHES[i]) - ahead * sinf(PITCHES[i]));
        float fit = refine(found, &up);
        float score = fit * expf((pcs_dot(up, usual) - 1) / (PITCH_SPREAD * PITCH_SPREAD));
        if (score > best_score) {
            best = up;
            best_score = score;
        }
    }
    return best;
}

typedef struct cloud {
    pcs_vec *points; /* About the first of them. */
    size_t count;
    uint64_t *keys;
    pcs_moments *cells;
    pcs_vec *corners; /* Of the cells. */
    pcs_vec *centres; /* Of the cells that gave normals, in their order. */
} cloud;

static void sample_cloud(const pcsem_scene *scene, cloud *sample) {
    size_t wanted = PCS_MIN(scene->count, (size_t)MOST_POINTS);
    double origin[3] = {NAN};
    for (size_t i = 0; i < wanted; i++) {
        size_t begin = i * scene->count / wanted;
        size_t point = begin + pcs_hash(i) % ((i + 1) * scene->count / wanted - begin);
        if (isnan(origin[0])) {
            pcs_scene_positions(scene, true, point, 1, &origin[0], &origin[1], &origin[2]);
        }
        pcs_vec local = position(scene, point, origin);
        sample->points[sample->count] = local;
        sample->count += pcs_dot(local, local) < 1e12F;
    }
}

/* Sums the points into cubes, and returns how many have any. */
static size_t fill_cells(cloud *sample, float side) {
    memset(sample->keys, 0, TABLE_SIZE * sizeof *sample->keys);
    size_t used = 0;
    for (const pcs_vec *point = sample->points; point < sample->points + sample->count; point++) {
        pcs_vec corner = {0};
        uint64_t key = 0;
        for (int axis = 0; axis < 3; axis++) {
            corner[axis] = floorf((*point)[axis] / side);
            key = pcs_hash(key + (uint64_t)(int64_t)corner[axis] + 1) | 1;
        }
        size_t slot = (key >> 1) % TABLE_SIZE;
        while (sample->keys[slot] != 0 && sample->keys[slot] != key) {
            slot = (slot + 1) % TABLE_SIZE;
        }
        if (sample->keys[slot] == 0) {
            sample->keys[slot] = key;
            sample->cells[slot] = (pcs_moments){0};
            sample->corners[slot] = corner * side;
            used++;
        }
        pcs_moments_add(&sample->cells[slot], *point - corner * side, 1);
    }
    return used;
}

static void survey_cloud(survey *found, cloud *sample) {
    float side = 0.02F;
    for (size_t used = fill_cells(sample, side);
         used * POINTS_A_CELL > sample->count && side < 100;) {
        side *= used * 2 > sample->count ? 2 : 1.25F;
        used = fill_cells(sample, side);
    }
    for (size_t slot = 0; slot < TABLE_SIZE; slot++) {
        if (sample->keys[slot] != 0 && 2 * sample->cells[slot].sum[3] >= POINTS_A_CELL) {
            pcs_axes axes;
            pcs_moments_centre(&sample->cells[slot], sample->corners[slot]);
            pcs_principal_axes(&sample->cells[slot], 1, &axes);
            if (axes.variance[2] < 0.05F * axes.variance[1]) {
                sample->centres[found->count] = sample->cells[slot].sum;
                add_normal(found, axes.normal);
            }
        }
    }
}

static float spread_along(const cloud *sample, pcs_vec axis) {
    double mean = 0;
    double square = 0;
    for (size_t i = 0; i < sample->count; i++) {
        double height = pcs_dot(sample->points[i], axis);
        mean += height / (double)sample->count;
        square += height * height / (double)sample->count;
    }
    return (float)sqrt(PCS_MAX(square - mean * mean, 1e-6));
}

/* Positive if `axis` points up. The lowest level surface is a floor, and large; the highest is a
 * roof or a table top. A ceiling is as large, but then what lies between is nearer the floor. */
static float uprightness(const survey *found, const cloud *sample, pcs_vec axis) {
    float low = INFINITY;
    float high = -INFINITY;
    for (size_t i = 0; i < found->count; i++) {
        low = PCS_MIN(low, pcs_dot(sample->centres[i], axis));
        high = PCS_MAX(high, pcs_dot(sample->centres[i], axis));
    }
    float ends[2] = {0};
    float between = 0;
    for (size_t i = 0; i < found->count; i++) {
        float lowness = (low + high - 2 * pcs_dot(sample->centres[i], axis)) / (high - low);
        if (fabsf(pcs_dot(found->normals[i], axis)) > 0.9F) {
            *(fabsf(lowness) > 0.85F ? &ends[lowness < 0] : &between) += lowness;
        }
    }
    bool has_ceiling = 3 * ends[0] > -ends[1] && -3 * ends[1] > ends[0];
    float votes = has_ceiling ? between : between + ends[0] + ends[1];
    /* A bare plane has no sides, and keeps the one that is nearer to z. */
    return high - low > 0.05F ? votes : axis[2];
}

static pcs_vec estimate_from_shape(const survey *found, const cloud *sample) {
    enum {
        SEEDS = 24
    };
    pcs_vec best = {0, 0, 1};
    float best_score = 0;
    for (size_t seed = 0; found->count > 0 && seed < SEEDS; seed++) {
        pcs_vec up = unit(found->normals[pcs_hash(seed) % found->count]);
        float fit = refine(found, &up);
        float score = fit * fit / spread_along(sample, up);
        if (score > best_score) {
            best = up;
            best_score = score;
        }
    }
    return best * copysignf(1, uprightness(found, sample, best));
}

static pcsem_status estimate(const pcsem_scene *scene, pcs_arena *scratch, pcs_vec *up) {
    survey found = {.scene = scene};
    pcs_vec *grid = NULL;
    PCS_NEW(scene->context, scratch, found.normals, MOST_NORMALS);
    PCS_NEW(scene->context, scratch, grid, GRID_CELLS);
    if (scene->view_count > 0) {
        survey_views(&found, grid);
        *up = estimate_with_cameras(&found, scene->view_count);
    } else if (scene->width > 0 && survey_image(&found, grid)) {
        *up = estimate_with_cameras(&found, 1);
    } else if (scene->sensor.up_source == PCS_UP_ESTIMATED) {
        cloud sample = {0};
        PCS_NEW(scene->context, scratch, sample.points, MOST_POINTS);
        PCS_NEW(scene->context, scratch, sample.keys, TABLE_SIZE);
        PCS_NEW(scene->context, scratch, sample.cells, TABLE_SIZE);
        PCS_NEW(scene->context, scratch, sample.corners, TABLE_SIZE);
        PCS_NEW(scene->context, scratch, sample.centres, MOST_POINTS);
        sample_cloud(scene, &sample);
        survey_cloud(&found, &sample);
        *up = estimate_from_shape(&found, &sample);
    }
    return PCSEM_OK;
}

pcsem_status pcs_scene_up(const pcsem_scene *scene, pcs_arena *scratch, double up[3]) {
    if (scene->sensor.up_source == PCS_UP_GIVEN) {
        memcpy(up, scene->sensor.up, sizeof scene->sensor.up);
        return PCSEM_OK;
    }
    pcs_vec found = {0, 0, 1};
    bool wanted = scene->sensor.up_source == PCS_UP_ESTIMATED || pcs_scene_is_image(scene);
    if (wanted && scene->count > 0) {
        PCS_TRY(pcs_scene_require_lengths(scene));
        pcs_mark mark = pcs_arena_mark(scratch);
        pcsem_status status = estimate(scene, scratch, &found);
        pcs_arena_rewind(scratch, mark);
        PCS_TRY(status);
    }
    double length = hypot(hypot((double)found[0], (double)found[1]), (double)found[2]);
    for (int axis = 0; axis < 3; axis++) {
        /* Cameras that cancel each other out leave no direction. */
        up[axis] = length > 0 ? found[axis] / length : axis == 2;
    }
    return PCSEM_OK;
}

pcsem_status pcsem_scene_get_up(const pcsem_scene *scene, double up[3]) {
    if (!scene || !up) {
        return PCSEM_ERROR_ARGUMENT;
    }
    pcs_arena scratch = pcs_arena_new(scene->context);
    pcsem_status status = pcs_scene_up(scene, &scratch, up);
    pcs_arena_release(&scratch);
    return status;
}
