#include "model/tile_sample.h"

#include "base/random.h"
#include "base/threads.h"
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    COARSE_LEVEL = 2
};

typedef struct cell {
    int32_t at[3];
    int32_t level;
} cell;

void pcs_tile_sample_start(pcs_tile_sample *sample, pcsem_context *context, const pcs_frame *plane,
                           uint64_t point_step) {
    *sample = (pcs_tile_sample){.context = context,
                                .plane = plane,
                                .point_step = point_step,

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
                         bool coarse) {
    pcs_tile_sample *sample = job->sample;
    int32_t level = coarse ? COARSE_LEVEL : 0;
    uint32_t limit = (uint32_t)(sample->cell_shares[coarse] * UINT32_MAX);
    int32_t cells[3][PCS_BATCH];
    uint32_t hashes[PCS_BATCH];
    hash_sampled_cells(xyz, count, 1 / ldexp(job->voxel, level), cells, hashes);
    for (size_t i = 0; i < count; i++) {
        if (hashes[i] < limit) {
            cell chosen = {{cells[0][i], cells[1][i], cells[2][i]}, level};
            pthread_mutex_lock(&sample->lock);
            pcs_buffer_append(&sample->voxels, &chosen, sizeof chosen);
            pthread_mutex_unlock(&sample->lock);
        }
    }
}

static pcsem_status sample_chunk(void *argument, pcs_span span) {
    const voxel_job *job = argument;
    for (size_t first = span.begin; first < span.end; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        double xyz[3][PCS_BATCH];
        pcs_frame_positions(job->sample->plane, job->piece, first, count, xyz[0], xyz[1], xyz[2]);
        sample_batch(job, xyz, count, false);
        sample_batch(job, xyz, count, true);
    }
    return PCSEM_OK;
}

static int compare_cells(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cell));
}

static void drop_repeats(pcs_tile_sample *sample) {
    cell *cells = (cell *)sample->voxels.data;
    size_t count = sample->voxels.size / sizeof *cells;
    size_t kept = 0;
    if (count > 0) {
        qsort(cells, count, sizeof *cells, compare_cells);
    }
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || compare_cells(&cells[kept - 1], &cells[i]) != 0) {
            cells[kept++] = cells[i];
        }
    }
    sample->voxels.size = kept * sizeof *cells;
    sample->distinct_size = sample->voxels.size;
}

pcsem_status pcs_sample_voxels(pcs_tile_sample *sample, const pcsem_scene *piece, double voxel) {
    voxel_job job = {sample, piece, voxel};
    size_t count = sample->cell_shares[0] > 0 ? piece->count : 0;
    PCS_TRY(pcs_parallel(sample->context, count, PCS_POINT_CHUNK, sample_chunk, &job));
    /* Repeats are dropped whenever the list has doubled, so that it stays small. */
    if (sample->voxels.size > 2 * sample->distinct_size) {
        drop_repeats(sample);
    }
    return PCSEM_OK;
}

pcsem_status pcs_tile_sample_settle(pcs_tile_sample *sample, double voxel) {
    drop_repeats(sample);
    const cell *cells = (cell *)sample->voxels.data;
    for (size_t i = 0; i < sample->voxels.size / sizeof *cells; i++) {
        double side = ldexp(voxel, cells[i].level);
        pcs_spot spot = {{cells[i].at[0] * side, cells[i].at[1] * side}};
        pcs_buffer_append(&sample->spots, &spot, sizeof spot);
    }
    PCS_ALLOCATED(sample->context, !sample->spots.failed && !sample->voxels.failed);
    return PCSEM_OK;
}
