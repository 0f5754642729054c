#include "model/tile_sample.h"

#include "base/random.h"
#include "base/threads.h"
#include "scene/scene.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct cell {
    int32_t at[3];
} cell;

void pcs_tile_sample_start(pcs_tile_sample *sample, pcsem_context *context, const pcs_frame *plane,
                           uint64_t point_step, double voxel_share) {
    *sample = (pcs_tile_sample){.context = context,
                                .plane = plane,
                                .point_step = point_step,
                                .voxel_share = voxel_share,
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

static pcsem_status sample_chunk(void *argument, pcs_span span) {
    const voxel_job *job = argument;
    pcs_tile_sample *sample = job->sample;
    uint32_t limit = (uint32_t)(sample->voxel_share * UINT32_MAX);
    for (size_t first = span.begin; first < span.end; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        double xyz[3][PCS_BATCH];
        int32_t cells[3][PCS_BATCH];
        uint32_t hashes[PCS_BATCH];
        pcs_frame_positions(sample->plane, job->piece, first, count, xyz[0], xyz[1], xyz[2]);
        hash_sampled_cells(xyz, count, 1 / job->voxel, cells, hashes);
        for (size_t i = 0; i < count; i++) {
            if (hashes[i] < limit) {
                cell chosen = {{cells[0][i], cells[1][i], cells[2][i]}};
                pthread_mutex_lock(&sample->lock);
                pcs_buffer_append(&sample->voxels, &chosen, sizeof chosen);
                pthread_mutex_unlock(&sample->lock);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_sample_voxels(pcs_tile_sample *sample, const pcsem_scene *piece, double voxel) {
    voxel_job job = {sample, piece, voxel};
    size_t count = sample->voxel_share > 0 ? piece->count : 0;
    return pcs_parallel(sample->context, count, PCS_POINT_CHUNK, sample_chunk, &job);
}

static int compare_cells(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cell));
}

pcsem_status pcs_tile_sample_settle(pcs_tile_sample *sample, double voxel) {
    cell *cells = (cell *)sample->voxels.data;
    size_t count = sample->voxels.size / sizeof *cells;
    if (count > 0) {
        qsort(cells, count, sizeof *cells, compare_cells);
    }
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_cells(&cells[i - 1], &cells[i]) != 0) {
            pcs_spot spot = {{cells[i].at[0] * voxel, cells[i].at[1] * voxel}};
            pcs_buffer_append(&sample->spots, &spot, sizeof spot);
        }
    }
    PCS_ALLOCATED(sample->context, !sample->spots.failed && !sample->voxels.failed);
    return PCSEM_OK;
}
