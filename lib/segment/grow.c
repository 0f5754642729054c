/* Region growing by smoothness and continuity (Koppula et al. 2011).
 *
 * Regions start at the flattest free voxel s and grow breadth-first. A free voxel v next to a
 * member u joins if
 *
 *     |n_v . n_s| >= cos(angle),
 *
 * so a region stays nearly flat. "Next to" means in a touching cell, or within `radius` times u's
 * distance from its camera, or among the nearest where the cloud is too sparse for either.
 *
 * The paper drops tiny regions, but every point needs a label. Their voxels are gathered into
 * compact patches, whatever their normals, and what is still left joins the region beside it. */
#include "segment/paper_segmenters.h"

#include "base/sort.h"
#include "base/threads.h"

#include <math.h>
#include <string.h>

enum {
    ANGLE,
    RADIUS,
    SMALLEST,
    COLOUR,
    EXTENT
};

static const pcs_limits limits[] = {
    {"angle", 0, 90}, {"radius", 0, 1}, {"smallest", 0, 1e6}, {"colour", 0, 2}, {"extent", 0, 1e6}};

enum {
    SEARCH_LEVELS = 3, /* Searches reach at most the cells of this many levels. */
    NORMAL_LEVELS = 4,
    PATCH_RADIUS = 6, /* In voxels. */
    MOST_NEIGHBOURS = 27 << 3 * (SEARCH_LEVELS - 1)
};

/* log2 of the voxels that give a normal, about 50 points, and that make a surface continuous. */
static const float normal_density = 4.0F;
static const float joined_density = 2.2F;

typedef struct growth {
    pcsem_segments *segments;
    const pcs_level *levels;
    float *radii; /* How far each voxel searches; 0 is the touching cells. */
    pcs_vec *normals;
    uint64_t *roughness;
    uint32_t *seeds; /* Flattest first. */
    uint32_t *queue;
    uint32_t *sizes;  /* Voxels in the region of each seed. */
    uint32_t *region; /* The seed of each voxel's region, or PCS_NONE. */
    uint32_t neighbours[MOST_NEIGHBOURS];
} growth;

/* What a voxel must share with the seed. */
typedef struct likeness {
    float cosine;
    float square_colour;
    float square_extent;
} likeness;

static void see_from(const growth *state, pcs_vec camera, float share, size_t voxel) {
    pcs_vec ray = state->segments->voxels.centres[voxel] - camera;
    float radius = share * sqrtf(pcs_dot(ray, ray));
    float known = state->radii[voxel];
    state->radii[voxel] = known > 0 ? PCS_MIN(known, radius) : radius;
}

/* Sets each radius from the nearest camera that saw the voxel; it stays 0 without one. */
static pcsem_status measure_from_cameras(const growth *state, float share) {
    const pcsem_segments *segments = state->segments;
    const pcsem_scene *scene = segments->view.scene;
    pcs_vec camera;
    if (scene->view_count == 0 && pcs_local_camera(segments, NULL, &camera)) {
        for (size_t voxel = 0; voxel < segments->voxels.count; voxel++) {
            see_from(state, camera, share, voxel);
        }
    }
    for (size_t index = 0; index < scene->view_count; index++) {
        const pcs_view *view = &scene->views[index];
        PCS_TRY(pcs_poll_cancel(segments->context));
        if (view->count == 0 || !pcs_local_camera(segments, view, &camera)) {
            continue;
        }
        uint32_t last = PCS_NONE;
        for (size_t point = view->first; point < view->first + view->count; point++) {
            uint32_t voxel = segments->voxels.point_voxel[point];
            if (voxel != last && voxel != PCS_NONE) {
                see_from(state, camera, share, voxel);
            }
            last = voxel;
        }
    }
    return PCSEM_OK;
}

/* The shape at the first of `count` levels that has `density` around the voxel, or at the last. */
static const pcs_floats *dense_shape(const growth *state, size_t voxel, float density, size_t count,
                                     size_t *level) {
    size_t cell = voxel;
    *level = 0;
    while (*level + 1 < count && state->levels[*level].shapes[cell][PCS_DENSITY] < density) {
        cell = state->levels[(*level)++].parent[cell];
    }
    return &state->levels[*level].shapes[cell];
}

static pcsem_status describe_voxels(void *data, pcs_span span) {
    const growth *state = data;
    float size = state->segments->voxels.size;
    for (size_t voxel = span.begin; voxel < span.end; voxel++) {
        size_t level = 0;
        const pcs_floats *shape = dense_shape(state, voxel, normal_density, NORMAL_LEVELS, &level);
        state->normals[voxel] = pcs_shape_normal(shape);
        state->roughness[voxel] = (uint64_t)(255 * PCS_MIN((*shape)[PCS_SCATTER], 1.0F));
        state->seeds[voxel] = (uint32_t)voxel;

        dense_shape(state, voxel, joined_density, SEARCH_LEVELS, &level);
        float radius = PCS_MAX(state->radii[voxel], 1.5F * size * (float)(1U << level));
        state->radii[voxel] = radius > 1.5F * size ? radius : 0;
    }
    return PCSEM_OK;
}

static pcs_members far_neighbours(growth *state, uint32_t voxel) {
    const pcs_voxels *voxels = &state->segments->voxels;
    float radius = state->radii[voxel];
    int depth = 1;
    while (depth + 1 < SEARCH_LEVELS && 1.5F * voxels->size * (float)(1U << depth) < radius) {
        depth++;
    }
    const pcs_level *level = &state->levels[depth];
    uint32_t home = pcs_ancestor(state->segments->pyramid, voxel, 0, depth);
    const uint32_t *cells = pcs_lists_get(&level->neighbours, home);
    size_t count = 0;
    for (size_t i = 0; i < level->neighbours.of[home].count; i++) {
        const uint32_t *first = level->first_voxel + cells[i];
        for (uint32_t other = first[0]; other < first[1]; other++) {
            pcs_vec offset = voxels->centres[other] - voxels->centres[voxel];
            state->neighbours[count] = other;
            count += pcs_dot(offset, offset) <= radius * radius;
        }
    }
    return (pcs_members){state->neighbours, count};
}

PCS_INLINE pcs_members neighbours_of(growth *state, uint32_t voxel) {
    if (state->radii[voxel] > 0) {
        return far_neighbours(state, voxel);
    }
    const pcs_lists *lists = &state->levels->neighbours;
    return (pcs_members){pcs_lists_get(lists, voxel), lists->of[voxel].count};
}

PCS_INLINE bool is_like(const growth *state, const likeness *rule, uint32_t seed, uint32_t voxel) {
    const pcs_voxels *voxels = &state->segments->voxels;
    if (fabsf(pcs_dot(state->normals[seed], state->normals[voxel])) < rule->cosine) {
        return false;
    }
    pcs_vec offset = voxels->centres[voxel] - voxels->centres[seed];
    pcs_vec tint = {0};
    if (voxels->colours) {
        tint = voxels->colours[voxel] - voxels->colours[seed];
    }
    return pcs_dot(offset, offset) <= rule->square_extent &&
           pcs_dot(tint, tint) <= rule->square_colour;
}

/* Spreads the regions of the `*count` queued voxels over free ones, and counts those too. */
static pcsem_status spread(growth *state, const likeness *rule, size_t *count) {
    size_t tail = *count;
    for (size_t head = 0; head < tail; head++) {
        uint32_t seed = state->region[state->queue[head]];
        pcs_members near = neighbours_of(state, state->queue[head]);
        for (size_t i = 0; i < near.count; i++) {
            uint32_t voxel = near.voxels[i];
            if (state->region[voxel] == PCS_NONE && is_like(state, rule, seed, voxel)) {
                state->region[voxel] = seed;
                state->queue[tail++] = voxel;
            }
        }
        if (head % 1024 == 1023) {
            PCS_TRY(pcs_poll_cancel(state->segments->context));
        }
    }
    *count = tail;
    return PCSEM_OK;
}

/* Grows regions over the free voxels, then frees those of `smallest` voxels or fewer. */
static pcsem_status grow_regions(growth *state, const likeness *rule, double smallest) {
    size_t count = state->segments->voxels.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t seed = state->seeds[i];
        if (state->region[seed] == PCS_NONE) {
            size_t size = 1;
            state->region[seed] = seed;
            state->queue[0] = seed;
            PCS_TRY(spread(state, rule, &size));
            state->sizes[seed] = (uint32_t)size;
        }
        if (i % 1024 == 0) {
            PCS_TRY(pcs_poll_cancel(state->segments->context));
        }
    }
    for (size_t voxel = 0; voxel < count; voxel++) {
        if (state->sizes[state->region[voxel]] <= smallest) {
            state->region[voxel] = PCS_NONE;
        }
    }
    return PCSEM_OK;
}

/* Gives free voxels the region that is fewest steps away, if one can be reached. */
static pcsem_status absorb_leftovers(growth *state) {
    size_t count = 0;
    for (uint32_t voxel = 0; voxel < state->segments->voxels.count; voxel++) {
        pcs_members near = {NULL, 0};
        if (state->region[voxel] == PCS_NONE) {
            near = neighbours_of(state, voxel);
        }
        uint32_t closest = PCS_NONE;
        float least = INFINITY;
        for (size_t i = 0; i < near.count; i++) {
            const pcs_vec *centres = state->segments->voxels.centres;
            pcs_vec offset = centres[near.voxels[i]] - centres[voxel];
            if (state->region[near.voxels[i]] != PCS_NONE && pcs_dot(offset, offset) < least) {
                least = pcs_dot(offset, offset);
                closest = state->region[near.voxels[i]];
            }
        }
        if (closest != PCS_NONE) {
            /* A free voxel is no seed, so its size can hold the choice until all are made. */
            state->sizes[voxel] = closest;
            state->queue[count++] = voxel;
        }
        if (voxel % 4096 == 0) {
            PCS_TRY(pcs_poll_cancel(state->segments->context));
        }
    }
    for (size_t i = 0; i < count; i++) {
        state->region[state->queue[i]] = state->sizes[state->queue[i]];
    }
    return spread(state, &(likeness){0, INFINITY, INFINITY}, &count);
}

static pcsem_status prepare_growth(growth *state, float radius_share) {
    pcsem_context *context = state->segments->context;
    pcs_arena *scratch = &state->segments->scratch;
    size_t count = state->segments->voxels.count;
    PCS_NEW_ZEROED(context, scratch, state->radii, count);
    PCS_NEW(context, scratch, state->normals, count);
    PCS_NEW(context, scratch, state->roughness, count);
    PCS_NEW(context, scratch, state->seeds, count);
    PCS_NEW(context, scratch, state->queue, count);
    PCS_NEW(context, scratch, state->sizes, count);
    memset(state->region, 0xff, count * sizeof *state->region);
    PCS_TRY(measure_from_cameras(state, radius_share));
    PCS_TRY(pcs_parallel(context, count, 8192, describe_voxels, state));
    return pcs_sort(context, scratch, state->roughness, state->seeds, count);
}

/* A limit of 0 is none. */
static float square_limit(double limit) {
    return limit > 0 ? (float)(limit * limit) : INFINITY;
}

static pcsem_status grow(const pcsem_setup *setup, pcsem_segments *segments,
                         uint32_t *voxel_segment) {
    const double *parameters = setup->parameters;
    PCS_TRY(pcs_check_parameters(setup, "grow", limits, PCS_COUNT(limits)));
    PCS_TRY(pcs_segments_need_pyramid(segments));
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    growth state = {.segments = segments, .levels = segments->pyramid->levels};
    state.region = voxel_segment;
    PCS_TRY(prepare_growth(&state, (float)parameters[RADIUS]));

    likeness smooth = {(float)cos(parameters[ANGLE] * M_PI / 180), square_limit(parameters[COLOUR]),
                       square_limit(parameters[EXTENT] * setup->voxel)};
    likeness compact = {0, INFINITY, square_limit(PATCH_RADIUS * setup->voxel)};
    PCS_TRY(grow_regions(&state, &smooth, parameters[SMALLEST]));
    PCS_TRY(grow_regions(&state, &compact, parameters[SMALLEST]));
    PCS_TRY(absorb_leftovers(&state));
    PCS_TRY(grow_regions(&state, &compact, 0));
    pcs_arena_rewind(&segments->scratch, mark);
    return PCSEM_OK;
}

const pcsem_segmenter pcs_segmenter_grow = {
    .size = sizeof(pcsem_segmenter),
    .name = "grow",
    .version = 1,
    .parameters = "angle=30:radius=0.01:smallest=10:colour=0:extent=0",
    .segment = grow,
};
