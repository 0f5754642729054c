#include "model/tile_store.h"

#include "base/random.h"
#include "base/threads.h"
#include "io/input.h"
#include "model/tile_record.h"

#include <math.h>
#include <string.h>

enum {
    RESULT_SIZE = 4,
    /* Records are moved this many bytes at a time, so buffers have that much to spare. */
    MOVE = 32,
    CHUNKS_A_TASK = 4
};

/* A chunk has two runs for each tile: its own points, then its margin. */
typedef struct chunk {
    uint64_t offset;
    uint32_t *starts; /* Of each run, in records, and the end. */
} chunk;

typedef struct entry {
    uint16_t run;
    pcs_tile_place place;
} entry;

typedef struct workspace {
    pcs_buffer entries;
    pcs_buffer order;
    pcs_buffer records;
    pcs_buffer sorted;
} workspace;

static size_t tile_count(const pcs_tile_store *store) {
    return store->map ? store->map->tile_count : 1;
}

static chunk *chunks_of(const pcs_tile_store *store) {
    return (chunk *)store->chunks.data;
}

static size_t chunk_count(const pcs_tile_store *store) {
    return store->chunks.size / sizeof(chunk);
}

/* Empties a buffer and gives `size` bytes of it. */
static void *reuse(pcs_buffer *buffer, size_t size) {
    buffer->size = 0;
    return pcs_buffer_extend(buffer, size + MOVE);
}

typedef struct store_job {
    pcs_tile_store *store;
    workspace *spaces;
    size_t tile;
    size_t first_chunk;
    /* Adding. */
    const pcsem_scene *piece;
    const pcs_field **sources;
    const pcs_ring *rings;
    size_t ring_count;
    /* The arrays of results that are wanted. */
    uint8_t *results[PCS_RESULT_KINDS];
    size_t result_count;
} store_job;

static pcsem_status run_job(store_job *job, size_t count, size_t chunk_size, pcs_task task) {
    pcsem_context *context = job->store->context;
    size_t threads = pcsem_context_threads(context);
    pcs_arena arena = pcs_arena_new(context);
    PCS_NEW(context, &arena, job->spaces, threads);
    pcs_buffer empty = pcs_buffer_new(context);
    for (size_t i = 0; i < threads; i++) {
        job->spaces[i] = (workspace){empty, empty, empty, empty};
    }
    pcsem_status status = pcs_parallel(context, count, chunk_size, task, job);
    for (workspace *space = job->spaces; space < job->spaces + threads; space++) {
        pcs_buffer_release(&space->entries);
        pcs_buffer_release(&space->order);
        pcs_buffer_release(&space->records);
        pcs_buffer_release(&space->sorted);
    }
    pcs_arena_release(&arena);
    return status;
}

pcsem_status pcs_tile_store_open(pcs_tile_store *store, const pcsem_scene *like,
                                 pcs_tile_needs needs, const pcs_tile_map *map,
                                 const pcs_frame *frame, const char *beside) {
    pcsem_context *context = like->context;
    *store = (pcs_tile_store){.context = context,
                              .map = map,
                              .frame = *frame,
                              .arena = pcs_arena_new(context),
                              .chunks = pcs_buffer_new(context),
                              .needs = needs,
                              .loaded = pcs_arena_new(context)};
    PCS_TRY(pcsem_scene_create(&store->scene, context));
    PCS_TRY(pcs_tile_record_design(store->scene, like, needs));
    /* A point's results take the place of its record. */
    store->scene->record_size =
        PCS_MAX(store->scene->record_size, sizeof(pcs_tile_place) + needs.results * RESULT_SIZE);
    pcs_scene_resolve(store->scene);
    return pcs_output_open(&store->file, context, beside);
}

void pcs_tile_store_unload(pcs_tile_store *store) {
    pcs_arena_release(&store->loaded);
}

void pcs_tile_store_close(pcs_tile_store *store) {
    pcs_output_abandon(&store->file);
    pcsem_scene_free(store->scene);
    pcs_buffer_release(&store->chunks);
    pcs_arena_release(&store->loaded);
    pcs_arena_release(&store->arena);
    store->scene = NULL;
}

static bool in_rings(const store_job *job, pcs_spot spot) {
    for (const pcs_ring *ring = job->rings; ring < job->rings + job->ring_count; ring++) {
        bool outer = true;
        bool inner = true;
        for (size_t axis = 0; axis < 2; axis++) {
            outer &= (spot.at[axis] >= ring->outer.low[axis]) &
                     (spot.at[axis] <= ring->outer.high[axis]);
            inner &=
                (spot.at[axis] > ring->inner.low[axis]) & (spot.at[axis] < ring->inner.high[axis]);
        }
        if (outer && !inner) {
            return true;
        }
    }
    return false;
}

/* Whether a margin that is thinned to `share` keeps a point. */
static bool is_in_share(pcs_spot spot, pcs_tile_place place, double share) {
    pcs_random random = {(uint64_t)(int64_t)fmod(spot.at[0] * 1e6, 1e15) ^ pcs_hash(place)};
    return pcs_random_unit(&random) < share;
}

/* Appends a spot's entries in margins, and returns its own tile. */
static uint32_t list_margins(const pcs_tile_map *map, pcs_spot spot, pcs_tile_place place,
                             pcs_buffer *entries) {
    uint32_t tiles[PCS_MAX_TILES];
    bool near_edge = false;
    uint32_t own = pcs_tile_of(map, spot, &near_edge);
    for (size_t i = near_edge ? pcs_tiles_near(map, spot, tiles) : 0; i > 0; i--) {
        double share = map->margin_shares[tiles[i - 1]];
        if (tiles[i - 1] != own && (share >= 1 || is_in_share(spot, place, share))) {
            entry margin = {(uint16_t)(2 * tiles[i - 1] + 1), place};
            pcs_buffer_append(entries, &margin, sizeof margin);
        }
    }
    return own;
}

/* Appends an entry for each run that each point of a batch belongs in. The batch starts at `place`
 * in its chunk. */
static void list_batch(const store_job *job, size_t first, size_t count, size_t place,
                       pcs_buffer *entries) {
    const pcs_tile_map *map = job->store->map;
    bool ringed = job->rings != NULL;
    double xyz[3][PCS_BATCH];
    uint32_t tiles[PCS_BATCH] = {0};
    entry own[PCS_BATCH];
    size_t kept = 0;
    pcs_frame_positions(&job->store->frame, job->piece, first, count, xyz[0], xyz[1], xyz[2]);
    if (map) {
        pcs_tiles_of(map, xyz[0], xyz[1], count, tiles);
    }
    for (size_t i = 0; i < count; i++, place++) {
        uint32_t tile = tiles[i];
        if (ringed || tile == PCS_NEAR_EDGE) {
            pcs_spot spot = {{xyz[0][i], xyz[1][i]}};
            if (!isfinite(spot.at[0] + spot.at[1]) || (ringed && !in_rings(job, spot))) {
                continue;
            }
            tile = map ? list_margins(map, spot, (pcs_tile_place)place, entries) : 0;
        }
        own[kept++] = (entry){(uint16_t)(2 * tile + ringed), (pcs_tile_place)place};
    }
    pcs_buffer_append(entries, own, kept * sizeof *own);
}

/* A counting sort. It leaves the start of each run in `starts`. */
static void sort_entries(const entry *entries, size_t count, uint32_t *starts, size_t runs,
                         pcs_tile_place *order) {
    for (size_t i = 0; i < count; i++) {
        starts[entries[i].run]++;
    }
    for (size_t run = 1; run <= runs; run++) {
        starts[run] += starts[run - 1];
    }
    for (size_t i = count; i > 0; i--) {
        order[--starts[entries[i - 1].run]] = entries[i - 1].place;
    }
}

static pcsem_status add_chunk(void *argument, pcs_span span) {
    const store_job *job = argument;
    pcs_tile_store *store = job->store;
    workspace *space = &job->spaces[span.worker];
    size_t size = store->scene->record_size;
    uint8_t *records = reuse(&space->records, (span.end - span.begin) * size);
    PCS_ALLOCATED(store->context, records);
    memset(records, 0, space->records.size);
    space->entries.size = 0;
    for (size_t first = span.begin; first < span.end; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        size_t listed = space->entries.size;
        list_batch(job, first, count, first - span.begin, &space->entries);
        if (space->entries.size > listed) {
            pcs_tile_record_fill(store, job->piece, job->sources, first, count,
                                 records + (first - span.begin) * size);
        }
    }
    size_t count = space->entries.size / sizeof(entry);
    pcs_tile_place *order = reuse(&space->order, count * sizeof *order);
    uint8_t *sorted = reuse(&space->sorted, count * size);
    PCS_ALLOCATED(store->context, order && sorted && !space->entries.failed);
    chunk *out = &chunks_of(store)[job->first_chunk + span.chunk];
    sort_entries((entry *)space->entries.data, count, out->starts, 2 * tile_count(store), order);
    for (size_t i = 0; i < count; i++) {
        for (size_t moved = 0; moved < size; moved += MOVE) {
            memcpy(sorted + i * size + moved, records + order[i] * size + moved, MOVE);
        }
        memcpy(sorted + i * size, &order[i], sizeof *order);
    }
    out->offset = atomic_fetch_add(&store->size, count * size);
    return pcs_output_write_at(&store->file, out->offset, sorted, count * size);
}

pcsem_status pcs_tile_store_add(pcs_tile_store *store, const pcsem_scene *piece,
                                const pcs_ring *rings, size_t ring_count) {
    const pcs_field *sources[PCSEM_MAX_FIELDS];
    store_job job = {.store = store,
                     .first_chunk = chunk_count(store),
                     .piece = piece,
                     .sources = sources,
                     .rings = rings,
                     .ring_count = ring_count};
    PCS_TRY(pcs_tile_record_match(store->scene, piece, sources));
    for (size_t i = 0; i < pcs_chunks(piece->count, PCS_STORE_CHUNK); i++) {
        chunk added = {0};
        PCS_NEW_ZEROED(store->context, &store->arena, added.starts, 2 * tile_count(store) + 1);
        pcs_buffer_append(&store->chunks, &added, sizeof added);
    }
    PCS_ALLOCATED(store->context, !store->chunks.failed);
    return run_job(&job, piece->count, PCS_STORE_CHUNK, add_chunk);
}

static uint64_t run_offset(const pcs_tile_store *store, const chunk *part, size_t tile) {
    return part->offset + (uint64_t)part->starts[2 * tile] * store->scene->record_size;
}

static size_t own_points(const chunk *part, size_t tile) {
    return part->starts[2 * tile + 1] - part->starts[2 * tile];
}

static pcsem_status read_run(const pcs_tile_store *store, const chunk *part, size_t tile, void *out,
                             size_t size) {
    pcs_input input = {.context = store->context, .descriptor = store->file.descriptor};
    return pcs_input_read(&input, run_offset(store, part, tile), out, size);
}

static pcsem_status load_runs(void *argument, pcs_span span) {
    const store_job *job = argument;
    const pcs_tile_store *store = job->store;
    size_t size = store->scene->record_size;
    for (size_t i = span.begin; i < span.end; i++) {
        PCS_TRY(read_run(store, &chunks_of(store)[i], job->tile,
                         store->scene->records + store->firsts[i] * size,
                         (store->firsts[i + 1] - store->firsts[i]) * size));
    }
    return PCSEM_OK;
}

pcsem_status pcs_tile_store_load(pcs_tile_store *store, size_t tile) {
    size_t count = chunk_count(store);
    pcs_arena_reset(&store->loaded);
    PCS_NEW_ZEROED(store->context, &store->loaded, store->firsts, count + 1);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *starts = chunks_of(store)[i].starts;
        store->firsts[i + 1] = store->firsts[i] + starts[2 * tile + 2] - starts[2 * tile];
    }
    size_t points = store->firsts[count];
    uint8_t *records = NULL;
    PCS_TRY(pcs_check_point_count(store->context, points));
    PCS_NEW(store->context, &store->loaded, records, points * store->scene->record_size);
    pcs_scene_bind(store->scene, records, points);
    /* No-returns were left out on the way in. */
    atomic_store(&store->scene->memo->zeros, PCS_ZEROS_ARE_POINTS);
    store_job job = {.store = store, .tile = tile};
    return pcs_parallel(store->context, count, CHUNKS_A_TASK, load_runs, &job);
}

static void list_results(store_job *job, const void *const results[PCS_RESULT_KINDS]) {
    for (size_t kind = 0; kind < PCS_RESULT_KINDS; kind++) {
        if (results[kind]) {
            job->results[job->result_count++] = (uint8_t *)results[kind];
        }
    }
}

/* A run of results is the places of its points, then each kind of result in turn. */
static size_t results_size(const store_job *job, size_t count) {
    return count * (sizeof(pcs_tile_place) + job->result_count * RESULT_SIZE);
}

static pcsem_status keep_runs(void *argument, pcs_span span) {
    const store_job *job = argument;
    const pcs_tile_store *store = job->store;
    size_t size = store->scene->record_size;
    for (size_t i = span.begin; i < span.end; i++) {
        const chunk *part = &chunks_of(store)[i];
        size_t count = own_points(part, job->tile);
        uint8_t *out = reuse(&job->spaces[span.worker].sorted, results_size(job, count));
        PCS_ALLOCATED(store->context, out);
        pcs_copy_strided(out, sizeof(pcs_tile_place),
                         store->scene->records + store->firsts[i] * size, size,
                         sizeof(pcs_tile_place), count);
        for (size_t kind = 0; kind < job->result_count; kind++) {
            memcpy(out + count * (sizeof(pcs_tile_place) + kind * RESULT_SIZE),
                   job->results[kind] + store->firsts[i] * RESULT_SIZE, count * RESULT_SIZE);
        }
        PCS_TRY(pcs_output_write_at(&store->file, run_offset(store, part, job->tile), out,
                                    results_size(job, count)));
    }
    return PCSEM_OK;
}

pcsem_status pcs_tile_store_keep(pcs_tile_store *store, size_t tile,
                                 const void *const results[PCS_RESULT_KINDS]) {
    store_job job = {.store = store, .tile = tile};
    list_results(&job, results);
    return run_job(&job, chunk_count(store), CHUNKS_A_TASK, keep_runs);
}

static pcsem_status fetch_chunk(void *argument, pcs_span span) {
    const store_job *job = argument;
    const pcs_tile_store *store = job->store;
    const chunk *part = &chunks_of(store)[job->first_chunk + span.chunk];
    for (size_t tile = 0; tile < tile_count(store); tile++) {
        size_t count = own_points(part, tile);
        pcs_tile_place *places = reuse(&job->spaces[span.worker].sorted, results_size(job, count));
        PCS_ALLOCATED(store->context, places);
        PCS_TRY(read_run(store, part, tile, places, results_size(job, count)));
        const uint8_t *values = (uint8_t *)(places + count);
        for (size_t kind = 0; kind < job->result_count; kind++) {
            uint8_t *out = job->results[kind] + span.begin * RESULT_SIZE;
            for (size_t i = 0; i < count; i++, values += RESULT_SIZE) {
                memcpy(out + (size_t)places[i] * RESULT_SIZE, values, RESULT_SIZE);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_tile_store_fetch(pcs_tile_store *store, uint64_t first, size_t count,
                                  void *const results[PCS_RESULT_KINDS]) {
    store_job job = {.store = store, .first_chunk = first / PCS_STORE_CHUNK};
    list_results(&job, (const void *const *)results);
    return run_job(&job, count, PCS_STORE_CHUNK, fetch_chunk);
}
