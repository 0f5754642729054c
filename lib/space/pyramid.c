/* Going up, a cell's moments are its children's. Coming down, a cell's neighbours are among the
 * children of its parent's neighbours, so nothing is searched for below the top. */
#include "space/pyramid.h"

#include "base/sort.h"
#include "base/threads.h"

#include <math.h>

enum {
    CHUNK = 256,
    BATCH = 64,
    AROUND = 27
};

/* A family is a parent's 2x2x2 children with the ring around them: bit x + 4y + 16z of 64. */
typedef struct family_tables {
    uint8_t slot[64];               /* Which of the parent's 27 neighbours holds this place. */
    uint8_t earlier[64];            /* That neighbour's children that come before it. */
    uint8_t window_slot[64];        /* x + 3y + 9z, for a place within the first 3x3x3. */
    uint64_t places[AROUND][2][16]; /* Those that the low or high four children fill. */
} family_tables;

typedef struct level_job {
    const pcs_voxels *voxels;
    pcs_level *level;
    pcs_level *above;
    const family_tables *tables;
    float cell_size;
} level_job;

static void fill_tables(family_tables *tables) {
    *tables = (family_tables){0};
    for (unsigned place = 0; place < 64; place++) {
        unsigned x = place & 3;
        unsigned y = place >> 2 & 3;
        unsigned z = place >> 4;
        unsigned slot = (x + 1) / 2 + 3 * ((y + 1) / 2) + 9 * ((z + 1) / 2);
        unsigned child = (~x & 1) | (~y & 1) << 1 | (~z & 1) << 2;
        tables->slot[place] = (uint8_t)slot;
        tables->earlier[place] = (uint8_t)((1U << child) - 1);
        tables->window_slot[place] = (uint8_t)(x + 3 * y + 9 * z);
        for (unsigned four = 0; four < 16; four++) {
            tables->places[slot][child / 4][four] |= (uint64_t)(four >> child % 4 & 1) << place;
        }
    }
}

/* The moments of some of a level's cells, about `reference`. Without a list they are a run. */
PCS_INLINE pcs_moments sum_cells(const level_job *job, const uint32_t *list, size_t first,
                                 size_t count, pcs_vec reference) {
    const pcs_moments *moments = job->level->moments;
    const pcs_vec *centres = job->voxels->centres;
    pcs_moments sum = {{0}, {0}, {0}};
    for (size_t i = 0; i < count; i++) {
        size_t cell = list ? list[i] : first + i;
        if (moments) {
            pcs_moments_merge(&sum, moments[cell].sum - reference, &moments[cell]);
        } else {
            pcs_moments_add(&sum, centres[cell] - reference, 1);
        }
    }
    pcs_moments_centre(&sum, reference);
    return sum;
}

PCS_INLINE pcs_vec centre_of(const level_job *job, size_t cell) {
    return job->level->moments ? job->level->moments[cell].sum : job->voxels->centres[cell];
}

PCS_VECTORISED static pcsem_status raise_cells(void *argument, pcs_span span) {
    const level_job *job = argument;
    const pcs_level *level = job->level;
    pcs_level *above = job->above;
    for (size_t cell = span.begin; cell < span.end; cell++) {
        uint32_t first = above->first_child[cell];
        uint32_t end = above->first_child[cell + 1];
        unsigned children = 0;
        for (size_t child = first; child < end; child++) {
            children |= 1U << (level->keys[child] & 7);
            level->parent[child] = (uint32_t)cell;
        }
        above->keys[cell] = level->keys[first] >> 3;
        above->children[cell] = (uint8_t)children;
        above->first_voxel[cell] = level->first_voxel ? level->first_voxel[first] : first;
        above->moments[cell] = sum_cells(job, NULL, first, end - first, centre_of(job, first));
    }
    return PCSEM_OK;
}

static pcsem_status raise_level(pcsem_context *context, pcs_arena *arena, level_job *job) {
    pcs_level *level = job->level;
    pcs_level *above = job->above;
    PCS_TRY(pcs_find_runs(context, arena, level->keys, level->count, 3, &above->first_child,
                          &above->count));
    PCS_NEW(context, arena, level->parent, level->count);
    PCS_NEW(context, arena, above->keys, above->count);
    PCS_NEW(context, arena, above->children, above->count);
    PCS_NEW(context, arena, above->moments, above->count);
    PCS_NEW(context, arena, above->first_voxel, above->count + 1);
    above->first_voxel[above->count] = (uint32_t)job->voxels->count;
    return pcs_parallel(context, above->count, CHUNK, raise_cells, job);
}

static pcsem_status search_neighbours(void *argument, pcs_span span) {
    pcs_level *level = ((const level_job *)argument)->level;
    for (size_t cell = span.begin; cell < span.end; cell++) {
        /* A step off the grid wraps to a key above any at this level. */
        uint64_t steps[3][3];
        for (int axis = 0; axis < 3; axis++) {
            for (uint32_t step = 0; step < 3; step++) {
                uint32_t at = pcs_morton_axis(level->keys[cell], axis) + step - 1;
                steps[axis][step] = pcs_morton_spread(at & 0x1fffff) << axis;
            }
        }
        uint32_t *list = pcs_lists_open(&level->neighbours, span.worker, AROUND);
        size_t count = 0;
        level->around[cell] = 0;
        for (unsigned slot = 0; slot < AROUND; slot++) {
            uint64_t key = steps[0][slot % 3] | steps[1][slot / 3 % 3] | steps[2][slot / 9];
            size_t found = pcs_lower_bound(level->keys, level->count, key);
            if (found < level->count && level->keys[found] == key) {
                list[count++] = (uint32_t)found;
                level->around[cell] |= 1U << slot;
            }
        }
        pcs_lists_close(&level->neighbours, span.worker, cell, count);
    }
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status inherit_neighbours(void *argument, pcs_span span) {
    const level_job *job = argument;
    const family_tables *tables = job->tables;
    const pcs_level *above = job->above;
    pcs_level *level = job->level;
    uint32_t first_child[AROUND] = {0};
    unsigned children[AROUND] = {0};
    for (size_t parent = span.begin; parent < span.end; parent++) {
        uint64_t family = 0;
        const uint32_t *uncle = pcs_lists_get(&above->neighbours, parent);
        for (uint32_t slots = above->around[parent]; slots; slots &= slots - 1, uncle++) {
            int slot = __builtin_ctz(slots);
            first_child[slot] = above->first_child[*uncle];
            children[slot] = above->children[*uncle];
            family |= tables->places[slot][0][children[slot] & 15] |
                      tables->places[slot][1][children[slot] >> 4];
        }
        size_t cell = above->first_child[parent];
        for (unsigned left = above->children[parent]; left; left &= left - 1, cell++) {
            unsigned child = (unsigned)__builtin_ctz(left);
            unsigned corner = (child & 1) | (child & 2) << 1 | (child & 4) << 2;
            uint32_t *list = pcs_lists_open(&level->neighbours, span.worker, AROUND);
            size_t count = 0;
            uint32_t around = 0;
            for (uint64_t bits = family >> corner & 0x077707770777U; bits; bits &= bits - 1) {
                unsigned within = (unsigned)__builtin_ctzll(bits);
                unsigned slot = tables->slot[within + corner];
                unsigned earlier = children[slot] & tables->earlier[within + corner];
                list[count++] = first_child[slot] + (uint32_t)__builtin_popcount(earlier);
                around |= 1U << tables->window_slot[within];
            }
            level->around[cell] = around;
            pcs_lists_close(&level->neighbours, span.worker, cell, count);
        }
    }
    return PCSEM_OK;
}

PCS_INLINE pcs_floats shape_of(const pcs_moments *moments, const pcs_axes *axes, pcs_vec centre,
                               uint32_t around, float per_cell) {
    pcs_vec offset = (centre - moments->sum) * per_cell;
    pcs_vec squares = {axes->variance[0], axes->variance[1], axes->variance[2],
                       PCS_MAX(moments->squares[2], 0.0F) / moments->sum[3]};
    pcs_vec deviation;
    for (int i = 0; i < 4; i++) {
        deviation[i] = sqrtf(squares[i]);
    }
    deviation *= per_cell;
    float inverse = 1 / (deviation[0] + 1e-6F);
    return (pcs_floats){
        (deviation[0] - deviation[1]) * inverse,
        (deviation[1] - deviation[2]) * inverse,
        deviation[2] * inverse,
        deviation[2],
        axes->normal[0],
        axes->normal[1],
        axes->normal[2],
        axes->tangent[2],
        pcs_rough_log2(moments->sum[3]),
        (float)__builtin_popcount(around),
        deviation[3],
        deviation[0],
        moments->sum[2],
        fabsf(pcs_dot(offset, axes->normal)),
        sqrtf(offset[0] * offset[0] + offset[1] * offset[1]),
        (float)(__builtin_popcount(around >> 18) - __builtin_popcount(around & 511))};
}

PCS_VECTORISED static pcsem_status measure_cells(void *argument, pcs_span span) {
    const level_job *job = argument;
    const pcs_level *level = job->level;
    for (size_t first = span.begin; first < span.end; first += BATCH) {
        size_t count = PCS_MIN(span.end - first, (size_t)BATCH);
        pcs_moments moments[BATCH];
        pcs_axes axes[BATCH];
        for (size_t i = 0; i < count; i++) {
            size_t cell = first + i;
            moments[i] = sum_cells(job, pcs_lists_get(&level->neighbours, cell), 0,
                                   level->neighbours.of[cell].count, centre_of(job, cell));
        }
        pcs_principal_axes(moments, count, axes);
        for (size_t i = 0; i < count; i++) {
            level->shapes[first + i] = shape_of(&moments[i], &axes[i], centre_of(job, first + i),
                                                level->around[first + i], 1 / job->cell_size);
        }
    }
    return PCSEM_OK;
}

static pcsem_status link_level(pcsem_context *context, pcs_arena *arena, level_job *job) {
    pcs_level *level = job->level;
    PCS_NEW(context, arena, level->around, level->count);
    PCS_NEW(context, arena, level->shapes, level->count);
    PCS_TRY(pcs_lists_new(context, arena, level->count, level->count * (AROUND + 1),
                          &level->neighbours));
    if (job->above) {
        PCS_TRY(pcs_parallel(context, job->above->count, CHUNK / 2, inherit_neighbours, job));
    } else {
        PCS_TRY(pcs_parallel(context, level->count, BATCH, search_neighbours, job));
    }
    pcs_lists_trim(arena, &level->neighbours);
    return pcs_parallel(context, level->count, CHUNK, measure_cells, job);
}

pcsem_status pcs_pyramid_build(pcsem_context *context, pcs_arena *arena, const pcs_voxels *voxels,
                               pcs_pyramid *pyramid) {
    pcs_level *levels = pyramid->levels;
    *pyramid = (pcs_pyramid){.levels = {{.count = voxels->count, .keys = voxels->keys}}};
    for (int i = 0; i + 1 < PCS_LEVELS; i++) {
        level_job job = {.voxels = voxels, .level = &levels[i], .above = &levels[i + 1]};
        PCS_TRY(raise_level(context, arena, &job));
    }
    family_tables tables;
    fill_tables(&tables);
    for (int i = PCS_LEVELS - 1; i >= 0; i--) {
        level_job job = {voxels, &levels[i], i + 1 < PCS_LEVELS ? &levels[i + 1] : NULL, &tables,
                         voxels->size * (float)(1 << i)};
        PCS_TRY(link_level(context, arena, &job));
    }
    return PCSEM_OK;
}
