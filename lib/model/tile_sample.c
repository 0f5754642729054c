#include "model/tile_sample.h"

#include "base/random.h"
#include "base/threads.h"
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The peak bytes of labelling for each cell of a level of the pyramid, fitted to measurements. */
typedef struct level_cost {
    int32_t level;
    size_t memory;
} level_cost;

static const level_cost LEVEL_COSTS[] = {{0, 400}, {2, 800}, {4, 2600}};

typedef struct cell {
    int32_t at[3];
    int32_t level;
} cell;

size_t pcs_lone_point_memory(void) {
    size_t memory = PCS_POINT_MEMORY;
    for (size_t i = 0; i < PCS_COUNT(LEVEL_COSTS); i++) {
        memory += LEVEL_COSTS[i].memory;
    }
    return memory;
}

void pcs_tile_sample_start(pcs_tile_sample *sample, pcsem_context *context, const pcs_frame *plane,
                           uint64_t point_step) {
    *sample = (pcs_tile_sample){.context = context,
                                .plane = plane,
                                .point_step = point_step > 0 ? point_step
                                                             : PCS_SPOT_MEMORY / PCS_POINT_MEMORY,
                                .batch_step = point_step == 0,
                                .spots = pcs_buffer_new(context),
                                .voxels = pcs_buffer_new(context)};
    pthread_mutex_init(&sample->lock, NULL);
}

void pcs_tile_sample_release(pcs_tile_sample *sample) {
    pcs_buffer_release(&sample->spots);
    pcs_buffer_release(&sample->voxels);
    pthread_mutex_destroy(&sample->lock);
}

pcsem_status pcs_sample_points(pcs_tile_sample *sample, const pcsem_scene *piece, uint64_t first) {
    uint64_t step = sample->point_step;
    for (uint64_t stretch = first / step; stretch * step < first + piece->count; stretch++) {
        uint64_t point = stretch * step + pcs_hash(stretch) % step;
        pcs_spot spot = {{NAN}};
        if (point >= first && point < first + piece->count) {
            pcs_frame_positions(sample->plane, piece, point - first, 1, &spot.at[0], &spot.at[1],
                                &(double){0});
        }
        if (isfinite(spot.at[0] + spot.at[1])) {
            pcs_buffer_append(&sample->spots, &spot, sizeof spot);
        }
    }
    PCS_ALLOCATED(sample->context, !sample->spots.failed);
    return PCSEM_OK;
}

typedef struct voxel_job {
    pcs_tile_sample *sample;
    const pcsem_scene *piece;
    double voxel;
} voxel_job;

/* A point that is left out, or absurdly far away, gets the largest hash. */
PCS_VECTORISED static void hash_sampled_cells(double xyz[3][PCS_BATCH], size_t count,
                                              double inverse, int32_t cells[3][PCS_BATCH],
                                              uint32_t *restrict hashes) {
    for (size_t i = 0; i < count; i++) {
        int valid = (fabs(xyz[0][i]) + fabs(xyz[1][i]) + fabs(xyz[2][i])) * inverse < INT32_MAX;
        uint32_t hash = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            cells[axis][i] = (int32_t)floor(valid ? xyz[axis][i] * inverse : 0);
            hash = (hash ^ hash >> 15 ^ (uint32_t)cells[axis][i]) * 0x9e3779b1U;
        }
        hashes[i] = valid ? hash : UINT32_MAX;
    }
}

static void sample_batch(const voxel_job *job, double xyz[3][PCS_BATCH], size_t count,
                         level_cost cost, pcs_buffer *found) {
    const pcs_tile_sample *sample = job->sample;
    uint32_t limit = (uint32_t)(sample->batch_step * cost.memory * (UINT32_MAX / PCS_SPOT_MEMORY));
    int32_t cells[3][PCS_BATCH];
    uint32_t hashes[PCS_BATCH];
    hash_sampled_cells(xyz, count, 1 / ldexp(job->voxel, cost.level), cells, hashes);
    uint32_t last = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        /* A coarse cell is often chosen for point after point. */
        if (hashes[i] < limit && hashes[i] != last) {
            last = hashes[i];
            cell chosen = {{cells[0][i], cells[1][i], cells[2][i]}, cost.level};
            pcs_buffer_append(found, &chosen, sizeof chosen);
        }
    }
}

static int compare_cells(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cell));
}

static void drop_repeats(pcs_buffer *list) {
    cell *cells = (cell *)list->data;
    size_t count = list->size / sizeof *cells;
    size_t kept = 0;
    if (count > 0) {
        qsort(cells, count, sizeof *cells, compare_cells);
    }
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_cells(&cells[kept - 1], &cells[i]) != 0) {
            cells[kept++] = cells[i];
        }
    }
    list->size = kept * sizeof *cells;
}

static pcsem_status sample_chunk(void *argument, pcs_span span) {
    const voxel_job *job = argument;
    pcs_tile_sample *sample = job->sample;
    pcs_buffer found = pcs_buffer_new(sample->context);
    for (size_t first = span.begin; first < span.end; first += sample->batch_step * PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        double xyz[3][PCS_BATCH];
        pcs_frame_positions(sample->plane, job->piece, first, count, xyz[0], xyz[1], xyz[2]);
        for (size_t i = 0; i < PCS_COUNT(LEVEL_COSTS); i++) {
            sample_batch(job, xyz, count, LEVEL_COSTS[i], &found);
        }
    }
    drop_repeats(&found);
    pthread_mutex_lock(&sample->lock);
    pcs_buffer_append(&sample->voxels, found.data, found.size);
    sample->voxels.failed |= found.failed;
    pthread_mutex_unlock(&sample->lock);
    pcs_buffer_release(&found);
    return PCSEM_OK;
}

pcsem_status pcs_sample_voxels(pcs_tile_sample *sample, const pcsem_scene *piece, double voxel) {
    voxel_job job = {sample, piece, voxel};
    size_t count = sample->batch_step > 0 ? piece->count : 0;
    PCS_TRY(pcs_parallel(sample->context, count, PCS_POINT_CHUNK, sample_chunk, &job));
    /* Repeats are dropped whenever the list has doubled, so that it stays small. */
    if (sample->voxels.size > 2 * sample->distinct_size) {
        drop_repeats(&sample->voxels);
        sample->distinct_size = sample->voxels.size;
    }
    return PCSEM_OK;
}

pcsem_status pcs_tile_sample_settle(pcs_tile_sample *sample, double voxel) {
    drop_repeats(&sample->voxels);
    const cell *cells = (cell *)sample->voxels.data;
    for (size_t i = 0; i < sample->voxels.size / sizeof *cells; i++) {
        double side = ldexp(voxel, cells[i].level);
        pcs_spot spot = {{cells[i].at[0] * side, cells[i].at[1] * side}};
        pcs_buffer_append(&sample->spots, &spot, sizeof spot);
    }
    PCS_ALLOCATED(sample->context, !sample->spots.failed && !sample->voxels.failed);
    return PCSEM_OK;
}

pcsem_status pcs_tile_sample_map(pcs_arena *arena, pcs_tile_sample *sample, size_t wanted,
                                 double margin, double margin_spots, pcs_tile_map *map) {
    return pcs_tile_map_make(sample->context, arena, (pcs_spot *)sample->spots.data,
                             pcs_tile_sample_size(sample), wanted, margin, margin_spots, map);
}
