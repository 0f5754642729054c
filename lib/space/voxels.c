/* Each chunk of points is hashed into partial voxels, which fit the cache; only those are sorted.
 * Offsets and channels are rounded to whole numbers first, so their sums are exact in all but
 * crowded voxels, and the order of the points does not matter. */
#include "space/voxels.h"

#include "base/sort.h"
#include "base/threads.h"
#include "scene/scene.h"
#include "space/grid.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
    CHUNK = 16384,
    TABLE_BITS = 15,
    BLOCK = 256,
    STEPS = PCS_VOXEL_STEPS,
    ECHO_STEPS = 64,   /* Per typical intensity. */
    BRIGHTEST = 511,   /* In those steps. */
    MOST_CHANNELS = 2, /* Colour and echo. */
    STRAY_SHARE = 100, /* Up to one point in this many may be out of range. */
    VOXEL_CHUNK = 1024
};

static const double range_in_metres = 2e7;

typedef struct partial_voxel {
    pcs_cell cell;
    pcs_moments moments; /* In steps, about the middle of the cell. */
    pcs_vec channels[];
} partial_voxel;

enum {
    BARE_STRIDE = sizeof(partial_voxel) / sizeof(pcs_vec)
};

typedef struct chunk_result {
    size_t slot; /* Where its partial voxels are. */
    size_t count;
    size_t before; /* Partial voxels in earlier chunks. */
    size_t out_of_range;
    pcs_cell low;
    pcs_cell high;
} chunk_result;

typedef struct voxel_job {
    const pcsem_scene *scene;
    const pcs_frame *frame;
    pcs_voxel_options options;
    bool echoes;
    size_t stride; /* Of a partial voxel, in vectors. */
    pcs_vec *partials;
    atomic_size_t claimed;
    pcs_vec *workspaces;
    uint16_t *tables;
    chunk_result *chunks;
    pcs_grid grid;
    uint64_t *keys;
    uint32_t *slots;
    uint32_t *first;
    uint32_t *slot_voxel;
    pcs_voxels *voxels;
} voxel_job;

typedef struct block {
    pcs_cell cells[BLOCK]; /* The last lane is the hash, or -1 for a point that is left out. */
    pcs_vec offsets[BLOCK];
    pcs_vec channels[MOST_CHANNELS][BLOCK];
} block;

PCS_INLINE size_t place_points(const voxel_job *job, size_t first, size_t count, block *out) {
    double x[BLOCK];
    double y[BLOCK];
    double z[BLOCK];
    pcs_frame_positions(job->frame, job->scene, first, count, x, y, z);
    double inverse = 1 / job->options.size;
    double range = PCS_MIN(range_in_metres * inverse, PCS_GRID_RANGE - 1.0);
    int32_t *cells = (int32_t *)out->cells;
    float *offsets = (float *)out->offsets;
    uint32_t out_of_range = 0;
    for (size_t i = 0; i < count; i++) {
        double at[3] = {x[i] * inverse, y[i] * inverse, z[i] * inverse};
        int valid = (fabs(at[0]) < range) & (fabs(at[1]) < range) & (fabs(at[2]) < range);
        uint32_t hash = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            double value = valid ? at[axis] : 0;
            double whole = floor(value);
            cells[4 * i + axis] = (int32_t)whole;
            offsets[4 * i + axis] = (float)((int32_t)((value - whole) * STEPS) - (STEPS >> 1));
            hash = (hash + (uint32_t)(int32_t)whole) * 0x9e3779b1U;
        }
        cells[4 * i + 3] = valid ? (int32_t)(hash >> (32 - TABLE_BITS)) : -1;
        offsets[4 * i + 3] = 1;
        out_of_range += (uint32_t)(!valid & !isnan(x[i]));
    }
    return out_of_range;
}

PCS_INLINE void read_colours(const voxel_job *job, size_t first, size_t count, float *out) {
    float values[3][BLOCK];
    const pcs_vec gain = 255 + 255 * *(const pcs_vec *)job->frame->tint;
    for (int channel = 0; channel < 3; channel++) {
        pcs_scene_channel(job->scene, (pcs_channel)(PCS_RED + channel), first, count,
                          values[channel]);
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t channel = 0; channel < 3; channel++) {
            out[4 * i + channel] = (float)(int32_t)(values[channel][i] * gain[channel] + 0.5F);
        }
        float brightness = out[4 * i] + out[4 * i + 1] + out[4 * i + 2];
        out[4 * i + 3] = brightness * brightness;
    }
}

PCS_INLINE void read_echoes(const voxel_job *job, size_t first, size_t count, float *out) {
    float intensity[BLOCK] = {0};
    float number[BLOCK] = {0};
    float total[BLOCK] = {0};
    if (job->options.intensity_gain > 0) {
        pcs_scene_channel(job->scene, PCS_INTENSITY, first, count, intensity);
    }
    if (job->options.returns) {
        pcs_scene_channel(job->scene, PCS_RETURN_NUMBER, first, count, number);
        pcs_scene_channel(job->scene, PCS_RETURN_COUNT, first, count, total);
    }
    float gain =
        (float)PCS_MIN(job->options.intensity_gain * ECHO_STEPS, 1e30) * (1 + job->frame->tint[3]);
    for (size_t i = 0; i < count; i++) {
        float level = intensity[i] * gain + 0.5F;
        level = level > 0 ? level : 0;
        out[4 * i] = (float)(int32_t)PCS_MIN(level, (float)BRIGHTEST);
        out[4 * i + 1] = total[i] > 1 ? ECHO_STEPS : 0;
        out[4 * i + 2] = ((number[i] > 0) & (number[i] < total[i])) ? ECHO_STEPS : 0;
        out[4 * i + 3] = 0;
    }
}

PCS_INLINE bool same_cell(const void *a, const void *b) {
    return memcmp(a, b, sizeof(pcs_cell)) == 0;
}

/* The table holds each partial voxel's index plus one. Returns how many there now are. */
PCS_INLINE size_t hash_points(const block *in, size_t count, size_t channels, uint16_t *table,
                              pcs_vec *partials, size_t used, uint32_t *point_partial) {
    size_t stride = BARE_STRIDE + channels;
    for (size_t i = 0; i < count; i++) {
        if (in->cells[i][3] < 0) {
            point_partial[i] = PCS_NONE;
            continue;
        }
        size_t slot = (size_t)in->cells[i][3];
        while (table[slot] && !same_cell(partials + (table[slot] - 1U) * stride, &in->cells[i])) {
            slot = (slot + 1) & ((1U << TABLE_BITS) - 1);
        }
        if (!table[slot]) {
            pcs_vec *fresh = memset(partials + used * stride, 0, stride * sizeof *partials);
            *fresh = (pcs_vec)in->cells[i];
            table[slot] = (uint16_t)++used;
        }
        partial_voxel *partial = (partial_voxel *)(partials + (table[slot] - 1U) * stride);
        pcs_moments_add(&partial->moments, in->offsets[i], 1);
        for (size_t k = 0; k < channels; k++) {
            partial->channels[k] += in->channels[k][i];
        }
        point_partial[i] = table[slot] - 1U;
    }
    return used;
}

PCS_INLINE void widen(pcs_cell *low, pcs_cell *high, pcs_cell new_low, pcs_cell new_high) {
    pcs_cell lower = new_low < *low;
    pcs_cell higher = new_high > *high;
    *low = (new_low & lower) | (*low & ~lower);
    *high = (new_high & higher) | (*high & ~higher);
}

static const chunk_result no_points = {.low = {INT32_MAX, INT32_MAX, INT32_MAX, 0},
                                       .high = {INT32_MIN, INT32_MIN, INT32_MIN, 0}};

PCS_VECTORISED static pcsem_status gather_partial_voxels(void *argument, pcs_span span) {
    voxel_job *job = argument;
    uint16_t *table = memset(job->tables + (span.worker << TABLE_BITS), 0, 2U << TABLE_BITS);
    pcs_vec *partials = job->workspaces + span.worker * CHUNK * job->stride;
    chunk_result result = no_points;
    for (size_t first = span.begin; first < span.end; first += BLOCK) {
        size_t count = PCS_MIN(span.end - first, (size_t)BLOCK);
        block in;
        result.out_of_range += place_points(job, first, count, &in);
        if (job->options.colour) {
            read_colours(job, first, count, (float *)in.channels[0]);
        }
        if (job->echoes) {
            read_echoes(job, first, count, (float *)in.channels[job->options.colour]);
        }
        uint32_t *ids = job->voxels->point_voxel + first;
        size_t used = result.count;
        size_t channels = job->stride - BARE_STRIDE;
        result.count = channels == 0   ? hash_points(&in, count, 0, table, partials, used, ids)
                       : channels == 1 ? hash_points(&in, count, 1, table, partials, used, ids)
                                       : hash_points(&in, count, 2, table, partials, used, ids);
    }
    for (size_t i = 0; i < result.count; i++) {
        pcs_cell cell = (pcs_cell)partials[i * job->stride];
        widen(&result.low, &result.high, cell, cell);
    }
    result.slot = atomic_fetch_add(&job->claimed, result.count);
    memcpy(job->partials + result.slot * job->stride, partials,
           result.count * job->stride * sizeof *partials);
    job->chunks[span.chunk] = result;
    return PCSEM_OK;
}

PCS_VECTORISED static pcsem_status key_partial_voxels(void *argument, pcs_span span) {
    const voxel_job *job = argument;
    const chunk_result chunk = job->chunks[span.chunk];
    const pcs_grid grid = job->grid;
    const pcs_vec *partial = job->partials + chunk.slot * job->stride;
    for (size_t i = 0; i < chunk.count; i++, partial += job->stride) {
        job->keys[chunk.before + i] = pcs_grid_key(&grid, (pcs_cell)*partial);
        job->slots[chunk.before + i] = (uint32_t)(chunk.slot + i);
    }
    return PCSEM_OK;
}

PCS_INLINE void place_voxel(const pcs_voxels *voxels, size_t voxel, pcs_cell cell,
                            pcs_moments moments) {
    typedef int32_t whole __attribute__((vector_size(32)));
    float points = moments.sum[3];
    pcs_moments_centre(&moments, (pcs_vec){0} + (STEPS + 1) * 0.5F);
    pcs_vec centre =
        (__builtin_convertvector(cell, pcs_vec) + moments.sum * (1.0F / STEPS)) * voxels->size;
    centre[3] = points;
    voxels->centres[voxel] = centre;
    pcs_cell squares = __builtin_convertvector(moments.squares * (1 / points), pcs_cell);
    pcs_cell crosses = __builtin_convertvector(moments.crosses * (1 / points), pcs_cell);
    whole spread = __builtin_shufflevector(squares, crosses, 0, 1, 2, 7, 4, 5, 6, 7);
    voxels->spreads[voxel] = __builtin_convertvector(spread, pcs_spread);
}

PCS_VECTORISED static pcsem_status join_partial_voxels(void *argument, pcs_span span) {
    const voxel_job *job = argument;
    const pcs_voxels voxels = *job->voxels;
    size_t stride = job->stride;
    size_t last = job->first[span.end] - 1;
    for (size_t voxel = span.begin; voxel < span.end; voxel++) {
        pcs_moments moments = {{0}, {0}, {0}};
        pcs_vec colour = {0};
        pcs_vec echo = {0};
        const pcs_vec *partial = NULL;
        size_t i = job->first[voxel];
        voxels.keys[voxel] = job->keys[i];
        do {
            /* In a shuffled cloud each partial voxel is a cache miss. */
            size_t ahead = job->slots[PCS_MIN(i + 24, last)];
            __builtin_prefetch(job->partials + ahead * stride);
            __builtin_prefetch(job->slot_voxel + ahead, 1);
            partial = job->partials + job->slots[i] * stride;
            job->slot_voxel[job->slots[i]] = (uint32_t)voxel;
            const pcs_moments *part = &((const partial_voxel *)partial)->moments;
            moments = (pcs_moments){moments.sum + part->sum, moments.squares + part->squares,
                                    moments.crosses + part->crosses};
            colour += partial[PCS_MIN(stride - 1, (size_t)BARE_STRIDE)];
            echo += partial[stride - 1];
        } while (++i < job->first[voxel + 1]);
        float inverse = 1 / moments.sum[3];
        place_voxel(&voxels, voxel, (pcs_cell)partial[0], moments);
        if (voxels.colours) {
            colour *= inverse;
            float brightness = colour[0] + colour[1] + colour[2];
            colour[3] = sqrtf(fmaxf(colour[3] - brightness * brightness, 0)) / 3;
            voxels.colours[voxel] = colour * (1.0F / 255);
        }
        if (voxels.echoes) {
            voxels.echoes[voxel] = echo * (inverse / ECHO_STEPS);
        }
    }
    return PCSEM_OK;
}

static pcsem_status point_to_voxels(void *argument, pcs_span span) {
    const voxel_job *job = argument;
    const uint32_t *voxel_of = job->slot_voxel + job->chunks[span.chunk].slot;
    uint32_t *ids = job->voxels->point_voxel;
    for (size_t i = span.begin; i < span.end; i++) {
        ids[i] = ids[i] == PCS_NONE ? PCS_NONE : voxel_of[ids[i]];
    }
    return PCSEM_OK;
}

static pcsem_status gather(pcsem_context *context, pcs_arena *scratch, voxel_job *job) {
    size_t points = job->scene->count;
    size_t threads = pcsem_context_threads(context);
    PCS_NEW(context, scratch, job->tables, threads << TABLE_BITS);
    PCS_NEW(context, scratch, job->workspaces, threads * CHUNK * job->stride);
    PCS_NEW(context, scratch, job->chunks, pcs_chunks(points, CHUNK));
    PCS_NEW(context, scratch, job->partials, points * job->stride);
    PCS_TRY(pcs_parallel(context, points, CHUNK, gather_partial_voxels, job));

    pcs_arena_trim(scratch, job->partials + atomic_load(&job->claimed) * job->stride);
    chunk_result all = no_points;
    for (size_t i = 0; i < pcs_chunks(points, CHUNK); i++) {
        chunk_result *chunk = &job->chunks[i];
        chunk->before = all.count;
        all.count += chunk->count;
        all.out_of_range += chunk->out_of_range;
        widen(&all.low, &all.high, chunk->low, chunk->high);
    }
    double range = PCS_MIN(range_in_metres, PCS_GRID_RANGE * job->options.size) / 1000;
    if (all.out_of_range * STRAY_SHARE > points) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT,
                        "its extent is too large: %zu of %zu points lie over %.0f km from the rest",
                        all.out_of_range, points, range);
    }
    if (all.out_of_range > 0) {
        pcs_log(context, PCSEM_LOG_WARNING, "%s: %zu points over %.0f km away are left out",
                job->scene->name, all.out_of_range, range);
    }
    return pcs_grid_fit(context, scratch, (const pcs_cell *)job->partials, all.count, job->stride,
                        all.low, all.high, &job->grid);
}

static pcsem_status join(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                         voxel_job *job) {
    pcs_voxels *voxels = job->voxels;
    size_t partials = atomic_load(&job->claimed);
    PCS_NEW(context, scratch, job->keys, partials);
    PCS_NEW(context, scratch, job->slots, partials);
    PCS_TRY(pcs_parallel(context, voxels->point_count, CHUNK, key_partial_voxels, job));
    PCS_TRY(pcs_sort(context, scratch, job->keys, job->slots, partials));
    PCS_TRY(pcs_find_runs(context, scratch, job->keys, partials, 0, &job->first, &voxels->count));
    if (voxels->count > PCS_MAX_VOXELS) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT,
                        "it fills %zu voxels, and the limit in memory is %d; cut it into tiles",
                        voxels->count, PCS_MAX_VOXELS);
    }
    PCS_NEW(context, scratch, job->slot_voxel, partials);
    PCS_NEW(context, arena, voxels->keys, voxels->count);
    PCS_NEW(context, arena, voxels->centres, voxels->count);
    PCS_NEW(context, arena, voxels->spreads, voxels->count);
    if (job->options.colour) {
        PCS_NEW(context, arena, voxels->colours, voxels->count);
    }
    if (job->echoes) {
        PCS_NEW(context, arena, voxels->echoes, voxels->count);
    }
    PCS_TRY(pcs_parallel(context, voxels->count, VOXEL_CHUNK, join_partial_voxels, job));
    return pcs_parallel(context, voxels->point_count, CHUNK, point_to_voxels, job);
}

pcsem_status pcs_voxels_build(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                              const pcsem_scene *scene, const pcs_frame *frame,
                              const pcs_voxel_options *options, pcs_voxels *voxels) {
    *voxels = (pcs_voxels){.size = (float)options->size, .point_count = scene->count};
    voxel_job job = {.scene = scene, .frame = frame, .options = *options, .voxels = voxels};
    job.echoes = options->returns || options->intensity_gain > 0;
    job.stride = (size_t)BARE_STRIDE + options->colour + job.echoes;
    PCS_NEW(context, arena, voxels->point_voxel, scene->count);
    pcs_mark mark = pcs_arena_mark(scratch);
    pcsem_status status = gather(context, scratch, &job);
    if (status == PCSEM_OK) {
        status = join(context, arena, scratch, &job);
    }
    pcs_arena_rewind(scratch, mark);
    return pcs_blame(context, status, scene->name);
}
