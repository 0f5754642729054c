#include "space/heights.h"

#include "base/sort.h"
#include "base/threads.h"
#include "space/terrain.h"

#include <math.h>

enum {
    CHUNK = 512
};

/* log2 of the voxels that must lie around a coarse cell, and its parent, for it to count. */
static const float least_density[2] = {1.9F, 4.5F};

typedef struct raster_job {
    const pcs_voxels *voxels;
    const pcs_pyramid *pyramid;
    const pcs_raster *coarse; /* NULL while that is being built. */
    pcs_raster *raster;
    uint64_t *keys;
    uint32_t *cells; /* By column, and upwards within one. */
    uint32_t *first;
    uint8_t *stray; /* Per cell. */
} raster_job;

static pcsem_status key_cells(void *argument, pcs_span span) {
    const raster_job *job = argument;
    const pcs_level *levels = job->pyramid->levels;
    int level = job->raster->level;
    for (uint32_t cell = (uint32_t)span.begin; cell < span.end; cell++) {
        uint64_t key = levels[level].keys[cell];
        job->keys[cell] = pcs_column_key(pcs_morton_axis(key, 0), pcs_morton_axis(key, 1));
        job->cells[cell] = cell;
        uint32_t coarse = pcs_ancestor(job->pyramid, cell, level, PCS_COARSE_LEVEL);
        uint32_t parent = levels[PCS_COARSE_LEVEL].parent[coarse];
        job->stray[cell] =
            levels[PCS_COARSE_LEVEL].shapes[coarse][PCS_DENSITY] < least_density[0] ||
            levels[PCS_COARSE_LEVEL + 1].shapes[parent][PCS_DENSITY] < least_density[1];
    }
    return PCSEM_OK;
}

/* A stack of the cell alone. */
static pcs_vec cell_stack(const raster_job *job, uint32_t cell) {
    const uint32_t *first_voxel = job->pyramid->levels[job->raster->level].first_voxel;
    float bottom = INFINITY;
    float top = -INFINITY;
    for (size_t voxel = first_voxel[cell]; voxel < first_voxel[cell + 1]; voxel++) {
        bottom = PCS_MIN(bottom, job->voxels->centres[voxel][2]);
        top = PCS_MAX(top, job->voxels->centres[voxel][2]);
    }
    return (pcs_vec){bottom, top, 0, 0};
}

/* Going up, each cell learns its stack's bottom; coming down, its top. */
static void join_stacks(const raster_job *job, const uint32_t *cells, size_t count, bool stray) {
    pcs_vec *stacks = job->raster->stacks;
    float widest_break = 1.5F * job->voxels->size * (float)(1 << job->raster->level);
    const pcs_vec *below = NULL;
    for (size_t i = 0; i < count; i++) {
        pcs_vec *own = &stacks[cells[i]];
        if (job->stray[cells[i]] != stray) {
            continue;
        }
        if (below) {
            float gap = (*own)[PCS_STACK_BOTTOM] - (*below)[PCS_STACK_TOP];
            bool joined = gap < widest_break;
            (*own)[PCS_STACK_BOTTOM] = (joined ? *below : *own)[PCS_STACK_BOTTOM];
            (*own)[PCS_GAP_BELOW] = joined ? (*below)[PCS_GAP_BELOW] : gap;
        }
        below = own;
    }
    const pcs_vec *above = NULL;
    for (size_t i = count; i-- > 0;) {
        pcs_vec *own = &stacks[cells[i]];
        if (job->stray[cells[i]] != stray) {
            continue;
        }
        if (above) {
            bool joined = (*above)[PCS_STACK_BOTTOM] == (*own)[PCS_STACK_BOTTOM];
            (*own)[PCS_STACK_TOP] = (joined ? *above : *own)[PCS_STACK_TOP];
            (*own)[PCS_GAP_ABOVE] = (*above)[joined ? PCS_GAP_ABOVE : PCS_GAP_BELOW];
        }
        above = own;
    }
}

static void measure_column(const raster_job *job, size_t column) {
    pcs_raster *raster = job->raster;
    const pcs_moments *moments = job->pyramid->levels[raster->level].moments;
    const uint32_t *cells = job->cells + job->first[column];
    size_t count = job->first[column + 1] - job->first[column];
    bool stray = true;
    for (size_t i = 0; i < count; i++) {
        stray &= job->stray[cells[i]];
    }
    float lowest = INFINITY;
    float highest = -INFINITY;
    float voxels = 0;
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        pcs_vec stack = cell_stack(job, cells[i]);
        raster->stacks[cells[i]] = stack;
        raster->cell_column[cells[i]] = (uint32_t)column;
        if (job->stray[cells[i]] == stray) {
            lowest = PCS_MIN(lowest, stack[PCS_STACK_BOTTOM]);
            highest = PCS_MAX(highest, stack[PCS_STACK_TOP]);
            voxels += moments[cells[i]].sum[3];
            sum += moments[cells[i]].sum[3] * moments[cells[i]].sum[2];
        }
    }
    if (count > 1) {
        join_stacks(job, cells, count, stray);
    }
    float *lanes = (float *)&raster->columns[column];
    lanes[PCS_LOWEST] = lowest;
    lanes[PCS_HIGHEST] = highest;
    lanes[PCS_MIDDLE] = sum / voxels;
    lanes[PCS_FILL] = pcs_rough_log2(voxels);
    raster->keys[column] = job->keys[job->first[column]];
    raster->stray[column] = stray;
    if (job->coarse) {
        uint32_t cell = pcs_ancestor(job->pyramid, cells[0], raster->level, PCS_COARSE_LEVEL);
        uint32_t outer = job->coarse->cell_column[cell];
        lanes[PCS_TERRAIN] = job->coarse->columns[outer][PCS_TERRAIN];
        raster->ground_limit[column] = job->coarse->ground_limit[outer];
    }
}

static pcsem_status measure_columns(void *argument, pcs_span span) {
    const raster_job *job = argument;
    const pcs_level *level = &job->pyramid->levels[job->raster->level];
    for (size_t column = span.begin; column < span.end; column++) {
        /* Columns run in rows, and cells in Morton order. */
        uint32_t far = job->cells[job->first[PCS_MIN(column + 16, span.end - 1)]];
        uint32_t near = job->cells[job->first[PCS_MIN(column + 8, span.end - 1)]];
        __builtin_prefetch(&level->first_voxel[far]);
        __builtin_prefetch(&level->moments[far]);
        __builtin_prefetch(&job->voxels->centres[level->first_voxel[near]]);
        measure_column(job, column);
    }
    return PCSEM_OK;
}

static pcsem_status build_raster(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                                 raster_job *job) {
    pcs_raster *raster = job->raster;
    size_t cells = job->pyramid->levels[raster->level].count;
    pcs_mark mark = pcs_arena_mark(scratch);
    PCS_NEW(context, scratch, job->keys, cells);
    PCS_NEW(context, scratch, job->cells, cells);
    PCS_NEW(context, scratch, job->stray, cells);
    PCS_TRY(pcs_parallel(context, cells, CHUNK, key_cells, job));
    /* The sort is stable, and Morton order runs upwards within a column. */
    PCS_TRY(pcs_sort(context, scratch, job->keys, job->cells, cells));
    PCS_TRY(pcs_find_runs(context, scratch, job->keys, cells, 0, &job->first, &raster->count));
    PCS_NEW(context, arena, raster->keys, raster->count);
    PCS_NEW(context, arena, raster->columns, raster->count);
    PCS_NEW(context, arena, raster->stray, raster->count);
    PCS_NEW(context, arena, raster->ground_limit, raster->count);
    PCS_NEW(context, arena, raster->cell_column, cells);
    PCS_NEW(context, arena, raster->stacks, cells);
    PCS_TRY(pcs_parallel(context, raster->count, CHUNK / 4, measure_columns, job));
    PCS_TRY(pcs_terrain_filter(context, scratch, job->voxels->size, raster));
    pcs_arena_rewind(scratch, mark);
    return PCSEM_OK;
}

pcsem_status pcs_heights_build(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                               const pcs_voxels *voxels, const pcs_pyramid *pyramid,
                               pcs_heights *heights) {
    *heights = (pcs_heights){.fine.level = PCS_FINE_LEVEL, .coarse.level = PCS_COARSE_LEVEL};
    raster_job job = {.voxels = voxels, .pyramid = pyramid, .raster = &heights->coarse};
    PCS_TRY(build_raster(context, arena, scratch, &job));
    job.coarse = &heights->coarse;
    job.raster = &heights->fine;
    return build_raster(context, arena, scratch, &job);
}
