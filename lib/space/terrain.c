/* Grey-scale morphology on the columns' lowest points. Erosion is a window's minimum, and opening
 * is erosion followed by the window's maximum: it removes whatever is narrower than the window and
 * keeps slopes. Windows of 3, 9 and 27 are built from three-point steps of 1, 3 and 9.
 *
 * A coarse column is ground if the widest opening leaves it standing, or if gentle steps lead to it
 * from such a column, which wins back hilltops but not roofs. A fine column is ground if it is near
 * the coarse ground and narrow openings leave it. Elsewhere the terrain is the mean of the ground
 * in the smallest window that has any. */
#include "space/terrain.h"

#include "base/sort.h"
#include "base/threads.h"

#include <math.h>

enum {
    HALO = 40,
    WIDEST = PCS_TILE_SIDE + 2 * HALO,
    PADDING = 9 * WIDEST + PCS_LANES, /* Steps read this far off a plane's ends. */
    PLANE = WIDEST * WIDEST + PADDING,
    CLIMB_STEPS = 12
};

/* In voxels: how far ground may stand above each opening, and rise from column to column. */
static const float coarse_tolerance[3] = {3, 1e9F, 4};
static const float fine_tolerance[3] = {0.5F, 1.2F, 1e9F};
static const float climb_per_column = 4.5F;
static const float limit_margin = 2;

typedef enum operation {
    MINIMUM,
    MAXIMUM,
    SUM
} operation;

enum {
    LOW,
    ROOM, /* The highest that a column's lowest point can be and still be ground. */
    FIRST,
    SECOND,
    SPARE,
    PLANES
};

typedef struct placed {
    uint32_t column;
    uint32_t at;
} placed;

/* A tile's columns and those within HALO of them, laid out densely. */
typedef struct window {
    pcs_raster *raster;
    size_t width;
    size_t size;
    float *planes[PLANES];
    placed *own;
    size_t own_count;
    placed *all; /* Those that are not stray. */
    size_t all_count;
} window;

typedef struct terrain_job {
    pcs_raster *raster;
    float voxel;
    uint32_t *first; /* Per tile, its first column. */
    float *planes;
    placed *lists;
} terrain_job;

PCS_INLINE void step_along(const float *restrict in, float *restrict out, size_t size, size_t step,
                           operation kind) {
    const float *before = in - step;
    const float *after = in + step;
    for (size_t i = 0; i < size; i++) {
        float low = PCS_MIN(before[i], after[i]);
        float high = PCS_MAX(before[i], after[i]);
        out[i] = kind == MINIMUM   ? PCS_MIN(low, in[i])
                 : kind == MAXIMUM ? PCS_MAX(high, in[i])
                                   : before[i] + after[i] + in[i];
    }
}

/* Triples the window that a plane has been filtered with, from `step` columns a side. What it
 * reads past the edges spoils only the halo. */
PCS_INLINE void widen(const window *tile, int plane, size_t step, operation kind) {
    step_along(tile->planes[plane], tile->planes[SPARE], tile->size, step, kind);
    step_along(tile->planes[SPARE], tile->planes[plane], tile->size, step * tile->width, kind);
}

PCS_INLINE float *cleared(const window *tile, int plane, float value) {
    float *values = tile->planes[plane];
    for (size_t i = 0; i < tile->size; i++) {
        values[i] = value;
    }
    return values;
}

PCS_INLINE void scatter(const window *tile, int lane, int plane, float empty) {
    float *values = cleared(tile, plane, empty);
    for (size_t i = 0; i < tile->all_count; i++) {
        values[tile->all[i].at] = tile->raster->columns[tile->all[i].column][lane];
    }
}

PCS_INLINE void collect(const window *tile, int plane, int lane) {
    for (size_t i = 0; i < tile->own_count; i++) {
        tile->raster->columns[tile->own[i].column][lane] = tile->planes[plane][tile->own[i].at];
    }
}

PCS_INLINE void filter_tops(const window *tile) {
    scatter(tile, PCS_HIGHEST, FIRST, -INFINITY);
    widen(tile, FIRST, 1, MAXIMUM);
    collect(tile, FIRST, PCS_PEAK_3);
    widen(tile, FIRST, 3, MAXIMUM);
    collect(tile, FIRST, PCS_PEAK_9);
    scatter(tile, PCS_HIGHEST, FIRST, INFINITY);
    widen(tile, FIRST, 1, MINIMUM);
    collect(tile, FIRST, PCS_DIP_3);
}

/* Leaves the widest opening in SECOND. Lowers ROOM by all but that one. */
PCS_INLINE void open_lows(const window *tile, const float tolerance[3], float voxel) {
    const float *restrict low = tile->planes[LOW];
    float *room = tile->planes[ROOM];
    float *eroded = tile->planes[FIRST];
    float *opened = tile->planes[SECOND];
    scatter(tile, PCS_LOWEST, FIRST, INFINITY);
    for (int i = 0, side = 1; i < 3; i++, side *= 3) {
        widen(tile, FIRST, (size_t)side, MINIMUM);
        collect(tile, FIRST, PCS_ERODED_3 + i);
        /* Windows centred on nothing would let a roof at the scene's edge stand. */
        for (size_t at = 0; at < tile->size; at++) {
            opened[at] = low[at] < INFINITY ? eroded[at] : -INFINITY;
        }
        for (int step = 1; step <= side; step *= 3) {
            widen(tile, SECOND, (size_t)step, MAXIMUM);
        }
        collect(tile, SECOND, PCS_OPENED_3 + i);
        float slack = tolerance[i] * voxel;
        for (size_t at = 0; i < 2 && at < tile->size; at++) {
            room[at] = PCS_MIN(room[at], opened[at] + slack);
        }
    }
}

/* Lowers ROOM to what the widest opening allows, or a climb from there. */
PCS_INLINE void climb(const window *tile, float voxel) {
    const float *restrict low = tile->planes[LOW];
    float *restrict room = tile->planes[ROOM];
    float *reached = tile->planes[FIRST];
    float *restrict allowed = tile->planes[SECOND];
    for (size_t at = 0; at < tile->size; at++) {
        allowed[at] += coarse_tolerance[2] * voxel;
    }
    for (int step = 0; step < CLIMB_STEPS; step++) {
        for (size_t at = 0; at < tile->size; at++) {
            reached[at] = ((low[at] <= room[at]) & (low[at] <= allowed[at])) ? low[at] : -INFINITY;
        }
        widen(tile, FIRST, 1, MAXIMUM);
        for (size_t at = 0; at < tile->size; at++) {
            allowed[at] = PCS_MAX(allowed[at], reached[at] + climb_per_column * voxel);
        }
    }
    for (size_t at = 0; at < tile->size; at++) {
        room[at] = PCS_MIN(room[at], allowed[at]);
    }
}

/* Sums the ground's heights in FIRST and counts it in SECOND, over wider and wider windows. */
PCS_INLINE void spread_terrain(const window *tile) {
    const float *low = tile->planes[LOW];
    float *room = tile->planes[ROOM];
    float *sums = cleared(tile, FIRST, 0);
    float *counts = cleared(tile, SECOND, 0);
    for (size_t i = 0; i < tile->all_count; i++) {
        uint32_t at = tile->all[i].at;
        counts[at] = low[at] <= room[at] ? 1 : 0;
        sums[at] = counts[at] * low[at];
    }
    float *terrain = cleared(tile, ROOM, INFINITY);
    for (size_t side = 1; side <= 27; side *= 3) {
        if (side > 1) {
            widen(tile, FIRST, side / 3, SUM);
            widen(tile, SECOND, side / 3, SUM);
        }
        for (size_t at = 0; at < tile->size; at++) {
            bool settle = (terrain[at] == INFINITY) & (counts[at] > 0);
            terrain[at] = settle ? sums[at] / counts[at] : terrain[at];
        }
        if (side == 9) {
            collect(tile, SECOND, PCS_BARE_9);
        }
    }
    for (size_t at = 0; at < tile->size; at++) {
        counts[at] = low[at] < INFINITY ? 1 : 0;
    }
    widen(tile, SECOND, 1, SUM);
    widen(tile, SECOND, 3, SUM);
    collect(tile, SECOND, PCS_COVER_9);
}

PCS_INLINE void finish_columns(const window *tile, bool coarse, float voxel) {
    const float *terrain = tile->planes[ROOM];
    float *highest = tile->planes[FIRST];
    if (coarse) {
        for (size_t at = 0; at < tile->size; at++) {
            highest[at] = terrain[at] < INFINITY ? terrain[at] : -INFINITY;
        }
        widen(tile, FIRST, 1, MAXIMUM);
    }
    for (size_t i = 0; i < tile->own_count; i++) {
        placed own = tile->own[i];
        float *column = (float *)&tile->raster->columns[own.column];
        float fallback = coarse ? column[PCS_OPENED_27] : column[PCS_TERRAIN];
        column[PCS_TERRAIN] = terrain[own.at] < INFINITY ? terrain[own.at] : fallback;
        /* Only a stray column can have nothing around it. */
        for (int lane = PCS_TERRAIN; tile->raster->stray[own.column] && lane <= PCS_DIP_3; lane++) {
            column[lane] = isfinite(column[lane]) ? column[lane] : column[PCS_LOWEST];
        }
        column[PCS_TERRAIN] = PCS_MIN(column[PCS_TERRAIN], column[PCS_LOWEST]);
        column[PCS_BARE_9] /= PCS_MAX(column[PCS_COVER_9], 1.0F);
        column[PCS_COVER_9] /= 81;
        if (coarse) {
            tile->raster->ground_limit[own.column] =
                PCS_MAX(highest[own.at], column[PCS_TERRAIN]) + limit_margin * voxel;
        }
    }
}

typedef struct box {
    int left, right, bottom, top;
} box;

static int column_x(uint64_t key) {
    return (int)(key % PCS_TILE_SIDE);
}

static int column_y(uint64_t key) {
    return (int)(key / PCS_TILE_SIDE % PCS_TILE_SIDE);
}

/* Adds the columns of the tile at (dx, dy) from this one that fall in the window. */
static void place_columns(window *tile, uint64_t own_tile, int dx, int dy, box bounds) {
    const pcs_raster *raster = tile->raster;
    int64_t other = (int64_t)own_tile + (int64_t)dy * (1 << PCS_TILE_ROW_SHIFT) + dx;
    int first_row = PCS_MAX(bounds.bottom - dy * PCS_TILE_SIDE, 0);
    int last_row = PCS_MIN(bounds.top - dy * PCS_TILE_SIDE, PCS_TILE_SIDE - 1);
    if (other < 0 || first_row > last_row || bounds.right < dx * PCS_TILE_SIDE ||
        bounds.left >= (dx + 1) * PCS_TILE_SIDE) {
        return;
    }
    uint64_t base = (uint64_t)other << 2 * PCS_TILE_BITS;
    uint64_t end = base + (uint64_t)(last_row + 1) * PCS_TILE_SIDE;
    for (size_t column = pcs_lower_bound(raster->keys, raster->count,
                                         base + (uint64_t)first_row * PCS_TILE_SIDE);
         column < raster->count && raster->keys[column] < end; column++) {
        int x = column_x(raster->keys[column]) + dx * PCS_TILE_SIDE;
        int y = column_y(raster->keys[column]) + dy * PCS_TILE_SIDE;
        if (x < bounds.left || x > bounds.right) {
            continue;
        }
        placed entry = {(uint32_t)column,
                        (uint32_t)((y - bounds.bottom) * (int)tile->width + x - bounds.left)};
        if (dx == 0 && dy == 0) {
            tile->own[tile->own_count++] = entry;
        }
        if (!raster->stray[column]) {
            tile->all[tile->all_count++] = entry;
        }
    }
}

static window open_window(const terrain_job *job, size_t index, size_t worker) {
    const uint64_t *keys = job->raster->keys;
    size_t first = job->first[index];
    size_t end = job->first[index + 1];
    box bounds = {PCS_TILE_SIDE, 0, column_y(keys[first]) - HALO, column_y(keys[end - 1]) + HALO};
    for (size_t column = first; column < end; column++) {
        bounds.left = PCS_MIN(bounds.left, column_x(keys[column]) - HALO);
        bounds.right = PCS_MAX(bounds.right, column_x(keys[column]) + HALO);
    }
    window tile = {.raster = job->raster};
    tile.width = pcs_chunks((size_t)(bounds.right - bounds.left) + 1, PCS_LANES) * PCS_LANES;
    tile.size = tile.width * ((size_t)(bounds.top - bounds.bottom) + 1);
    for (size_t plane = 0; plane < PLANES; plane++) {
        tile.planes[plane] = job->planes + worker * (PLANES * PLANE + PADDING) + PADDING +
                             plane * (tile.size + PADDING);
    }
    tile.own = job->lists + worker * 2 * WIDEST * WIDEST;
    tile.all = tile.own + (size_t)WIDEST * WIDEST;
    for (int neighbour = 0; neighbour < 9; neighbour++) {
        place_columns(&tile, keys[first] >> 2 * PCS_TILE_BITS, neighbour % 3 - 1, neighbour / 3 - 1,
                      bounds);
    }
    return tile;
}

PCS_VECTORISED static pcsem_status filter_tile(void *argument, pcs_span span) {
    const terrain_job *job = argument;
    bool coarse = job->raster->level == PCS_COARSE_LEVEL;
    const window tile = open_window(job, span.chunk, span.worker);
    filter_tops(&tile);
    scatter(&tile, PCS_LOWEST, LOW, INFINITY);
    float *room = cleared(&tile, ROOM, coarse ? 1e30F : 0);
    for (size_t i = 0; !coarse && i < tile.all_count; i++) {
        room[tile.all[i].at] = job->raster->ground_limit[tile.all[i].column];
    }
    open_lows(&tile, coarse ? coarse_tolerance : fine_tolerance, job->voxel);
    if (coarse) {
        climb(&tile, job->voxel);
    }
    spread_terrain(&tile);
    finish_columns(&tile, coarse, job->voxel);
    return PCSEM_OK;
}

pcsem_status pcs_terrain_filter(pcsem_context *context, pcs_arena *scratch, float voxel,
                                pcs_raster *raster) {
    size_t threads = pcsem_context_threads(context);
    size_t tiles = 0;
    terrain_job job = {.raster = raster, .voxel = voxel};
    PCS_TRY(pcs_find_runs(context, scratch, raster->keys, raster->count, 2 * PCS_TILE_BITS,
                          &job.first, &tiles));
    PCS_NEW_ZEROED(context, scratch, job.planes, threads * (PLANES * PLANE + PADDING));
    PCS_NEW(context, scratch, job.lists, threads * 2 * WIDEST * WIDEST);
    return pcs_parallel(context, tiles, 1, filter_tile, &job);
}
