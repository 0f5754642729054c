/* Labels a cloud in overlapping tiles. The file is gone through three times: to sample it, to sort
 * its points into tiles, and, once those are labelled, to write it out. The first two passes also
 * find the frame that an untiled run would use, so every tile has that run's voxels. */
#include "model/tiles.h"

#include "model/infer.h"
#include "model/tile_plan.h"
#include "space/grid.h"

#include <math.h>
#include <string.h>

enum {
    SPOTS_A_TILE = 2048,
    MOST_SPOTS = 1 << 20,
    TYPICAL_POINTS = 1000000,
    SEGMENTS = 3
};

typedef struct tiling {
    pcs_file_job *job;
    pcsem_context *context;
    pcsem_infer *infer;
    pcs_arena arena;
    pcs_frame plane; /* The frame's axes with no origin. Tiles are cut in it. */
    pcs_frame frame;
    pcs_frame_scanner *scanner;
    pcsem_scene *middle; /* Shows the scanner where the middle of a cloud in pieces is. */
    pcs_tile_sample sample;
    int colour_range;
    pcs_bounds bounds;
    pcs_tile_map map;
    pcs_tile_store store;
    int32_t segments_before;
    void *results[PCS_RESULT_KINDS];
} tiling;

static pcsem_status start_scanner(tiling *state) {
    const pcs_recipe *recipe = &state->infer->plan->recipe;
    state->frame = state->plane;
    PCS_TRY(pcs_frame_scanner_new(state->context, &state->arena, &state->frame, recipe->voxel,
                                  recipe->channels & PCSEM_CHANNEL_INTENSITY, &state->scanner));
    return state->middle ? pcs_frame_scan(state->scanner, 0, state->middle) : PCSEM_OK;
}

/* The built-in model cannot choose its voxel until it has seen the cloud's density. */
static pcsem_status begin(tiling *state, const pcsem_scene *piece) {
    PCS_TRY(
        pcs_frame_upright(&state->arena, piece, !state->infer->options.label_noise, &state->plane));
    if (state->infer->given->airborne && piece->count < state->job->pieces.reader.count) {
        return PCSEM_OK;
    }
    PCS_TRY(pcs_infer_adapt(state->infer, piece));
    return start_scanner(state);
}

static bool has_colour(const pcsem_scene *piece) {
    bool found = false;
    for (size_t first = 0; !found && first < piece->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, piece->count - first);
        for (pcs_channel channel = PCS_RED; channel <= PCS_BLUE; channel++) {
            float values[PCS_BATCH];
            pcs_scene_channel(piece, channel, first, count, values);
            for (size_t i = 0; i < count; i++) {
                found |= values[i] > 0;
            }
        }
    }
    return found;
}

static pcsem_status scan_piece(void *argument, pcsem_scene *piece, uint64_t first) {
    tiling *state = argument;
    (void)first;
    if (!state->scanner) {
        return PCSEM_OK;
    }
    const pcs_recipe *recipe = &state->infer->plan->recipe;
    if (recipe->channels & PCSEM_CHANNEL_COLOUR && !state->frame.has_colour) {
        state->frame.has_colour = has_colour(piece);
    }
    PCS_TRY(pcs_sample_voxels(&state->sample, piece, recipe->voxel));
    return pcs_frame_scan(state->scanner, 0, piece);
}

static pcsem_status study_piece(void *argument, pcsem_scene *piece, uint64_t first) {
    tiling *state = argument;
    const pcs_labeller *labeller = state->job->labeller;
    PCS_TRY(first == 0 ? begin(state, piece) : PCSEM_OK);
    PCS_TRY(pcs_sample_points(&state->sample, piece, first));
    bool converted = state->job->writer.format != piece->file->format;
    if (converted) {
        pcs_bounds bounds;
        PCS_TRY(pcs_scene_bounds(piece, &bounds));
        pcs_bounds_join(&state->bounds, &bounds);
        state->job->writer.bounds = &state->bounds;
    }
    if (pcs_scene_has(piece, PCS_RED) &&
        (converted || labeller->relabel.colour || labeller->needs.all_fields ||
         labeller->needs.channels & PCSEM_CHANNEL_COLOUR)) {
        state->colour_range = PCS_MAX(state->colour_range, pcs_scene_colour_range(piece));
    }
    return scan_piece(state, piece, first);
}

/* Tiles are as large as the user asked, or else as memory and speed allow. */
static pcsem_status plan_tiles(tiling *state) {
    size_t asked = state->job->labeller->tile_points;
    const pcs_pieces *pieces = &state->job->pieces;
    const pcs_plan *plan = state->infer->plan;
    PCS_TRY(pcs_tile_sample_settle(&state->sample, plan->recipe.voxel));
    if (asked > 0) {
        return pcs_tile_sample_map(&state->arena, &state->sample,
                                   pcs_chunks(pieces->reader.count, asked), pcs_widest_margin(plan),
                                   INFINITY, &state->map);
    }
    return pcs_plan_tiles(&state->arena, &state->sample, plan, pieces->reader.count,
                          pieces->size * pieces->reader.scene->record_size, &state->map);
}

static double size_of(const pcs_area *area) {
    return (area->high[0] - area->low[0]) * (area->high[1] - area->low[1]);
}

/* The tiles hold equally many points, so the one of median size has the median density. */
static pcs_area typical_area(const pcs_tile_map *map) {
    for (size_t tile = 0; tile < map->tile_count; tile++) {
        size_t smaller = 0;
        for (size_t other = 0; other < map->tile_count; other++) {
            smaller += size_of(&map->areas[other]) < size_of(&map->areas[tile]);
        }
        if (smaller == map->tile_count / 2) {
            return map->areas[tile];
        }
    }
    return map->areas[0];
}

static pcsem_status adapt_to_typical_tile(tiling *state) {
    pcs_file_job *job = state->job;
    PCS_TRY(pcs_tile_sample_map(&state->arena, &state->sample,
                                pcs_chunks(job->pieces.reader.count, TYPICAL_POINTS), 0, 0,
                                &state->map));
    pcs_ring ring = {.outer = typical_area(&state->map)};
    PCS_TRY(pcs_tile_store_open(&state->store, job->pieces.reader.scene, job->labeller->needs, NULL,
                                &state->plane, job->result->output));
    PCS_TRY(pcs_pieces_gather(&job->pieces, &state->store, &ring, 1));
    PCS_TRY(pcs_tile_store_load(&state->store, 0));
    PCS_TRY(pcs_infer_adapt(state->infer, state->store.scene));
    pcs_tile_store_close(&state->store);
    PCS_TRY(start_scanner(state));
    return pcs_pieces_visit(&job->pieces, "read", scan_piece, state);
}

static pcsem_status study(tiling *state) {
    pcs_pieces *pieces = &state->job->pieces;
    if (!pcs_pieces_are_one(pieces)) {
        if (pieces->reader.is_slow) {
            PCS_TRY(
                pcs_reader_decompress(&pieces->reader, pieces->size, state->job->result->output));
        }
        PCS_TRY(pcsem_scene_create(&state->middle, state->context));
        PCS_TRY(pcs_pieces_sample(pieces, !state->infer->options.label_noise, state->middle));
    }
    PCS_TRY(pcs_pieces_visit(pieces, "read", study_piece, state));
    pieces->colour_range = state->colour_range;
    return state->scanner ? PCSEM_OK : adapt_to_typical_tile(state);
}

static pcsem_status sort_piece(void *argument, pcsem_scene *piece, uint64_t first) {
    tiling *state = argument;
    (void)first;
    PCS_TRY(pcs_frame_scan(state->scanner, 1, piece));
    return pcs_tile_store_add(&state->store, piece, NULL, 0);
}

/* Gives the file the frame that it would have if the survey were one cloud. A file whose intensity
 * is on another scale keeps its own. */
static void move_to_common_grid(pcs_frame *frame, const pcs_datum *datum, double voxel) {
    if (frame->intensity < 4 * datum->intensity && datum->intensity < 4 * frame->intensity) {
        frame->intensity = datum->intensity;
    }
    double period = (1 << PCS_GRID_BLOCK_BITS) * voxel;
    for (size_t axis = 0; axis < 3; axis++) {
        double origin = datum->corner[axis] - PCS_ORIGIN_MARGIN * voxel;
        frame->origin[axis] = origin + floor((frame->origin[axis] - origin) / period) * period;
    }
}

static pcsem_status sort_into_tiles(tiling *state) {
    pcs_file_job *job = state->job;
    pcs_tile_needs needs = job->labeller->needs;
    needs.mixed_files = job->edges != NULL;
    PCS_TRY(pcs_tile_map_draw(state->context, &state->arena, &state->map));
    PCS_TRY(pcs_tile_store_open(&state->store, job->pieces.reader.scene, needs, &state->map,
                                &state->plane, job->result->output));
    PCS_TRY(pcs_pieces_visit(&job->pieces, "sort into tiles", sort_piece, state));
    pcs_frame_scanner_finish(state->scanner);
    if (job->edges) {
        move_to_common_grid(&state->frame, job->edges->datum, state->infer->plan->recipe.voxel);
        PCS_TRY(job->edges->add(job->edges->user, &state->store));
    }
    job->result->tiles = state->map.tile_count;
    return PCSEM_OK;
}

/* Gives the tile's segments numbers that no earlier tile has used. */
static pcsem_status renumber(tiling *state, const pcsem_labels *labels, const void **out) {
    int32_t *numbers = NULL;
    int32_t before = state->segments_before;
    PCS_NEW(state->context, &state->store.loaded, numbers, labels->count);
    if (labels->count > (size_t)(INT32_MAX - before)) {
        return PCS_FAIL(state->context, PCSEM_ERROR_LIMIT, "there are too many segments to number");
    }
    for (size_t i = 0; i < labels->count; i++) {
        numbers[i] = labels->segments[i] < 0 ? -1 : before + labels->segments[i];
        state->segments_before = PCS_MAX(state->segments_before, numbers[i] + 1);
    }
    *out = numbers;
    return PCSEM_OK;
}

static pcsem_status label_tile(tiling *state, size_t tile) {
    const pcsem_labels *labels = NULL;
    const void *results[PCS_RESULT_KINDS];
    PCS_TRY(pcs_tile_store_load(&state->store, tile));
    pcs_log(state->context, PCSEM_LOG_DEBUG, "tile %zu of %zu: %zu points with its margin",
            tile + 1, state->map.tile_count, state->store.scene->count);
    PCS_TRY(pcs_infer_label_in(state->infer, state->store.scene, &state->frame, &labels));
    pcs_list_results(labels, results);
    PCS_TRY(labels->segments ? renumber(state, labels, &results[SEGMENTS]) : PCSEM_OK);
    return pcs_tile_store_keep(&state->store, tile, results);
}

static pcsem_status write_piece(void *argument, pcsem_scene *piece, uint64_t first) {
    /* For a point that was left out: all ones is -1 as an integer, and NaN as a float. */
    static const uint8_t LEFT_OUT[PCS_RESULT_KINDS] = {UINT8_MAX, 0, UINT8_MAX, UINT8_MAX, 0};
    tiling *state = argument;
    for (size_t kind = 0; kind < PCS_RESULT_KINDS; kind++) {
        if (state->results[kind]) {
            memset(state->results[kind], LEFT_OUT[kind], piece->count * sizeof(int32_t));
        }
    }
    PCS_TRY(pcs_tile_store_fetch(&state->store, first, piece->count, state->results));
    return pcs_write_labelled(state->job, piece, (const void *const *)state->results);
}

static pcsem_status label_only_tile(void *argument, pcsem_scene *scene, uint64_t first) {
    tiling *state = argument;
    const pcsem_labels *labels = NULL;
    (void)first;
    PCS_TRY(pcs_frame_scan(state->scanner, 1, scene));
    pcs_frame_scanner_finish(state->scanner);
    PCS_TRY(pcs_infer_label_in(state->infer, scene, &state->frame, &labels));
    return pcs_write_whole(state->job, labels);
}

static pcsem_status run_tiles(tiling *state) {
    pcs_file_job *job = state->job;
    PCS_TRY(study(state));
    PCS_TRY(plan_tiles(state));
    if (state->map.tile_count == 1 && !job->edges && pcs_pieces_are_joinable(&job->pieces)) {
        pcs_pieces_join(&job->pieces);
        return pcs_pieces_visit(&job->pieces, "read", label_only_tile, state);
    }
    PCS_TRY(sort_into_tiles(state));
    for (size_t tile = 0; tile < state->map.tile_count; tile++) {
        PCS_TRY(label_tile(state, tile));
    }
    pcs_tile_store_unload(&state->store);
    for (size_t kind = 0; kind < PCS_RESULT_KINDS; kind++) {
        if (pcs_result_is_wanted(job->labeller, kind)) {
            state->results[kind] = pcs_arena_take(&state->arena, job->pieces.size, sizeof(int32_t));
            PCS_ALLOCATED(state->context, state->results[kind]);
        }
    }
    return pcs_pieces_visit(&job->pieces, "write", write_piece, state);
}

pcsem_status pcs_label_in_tiles(pcs_file_job *job) {
    pcsem_context *context = job->labeller->context;
    tiling state = {.job = job,
                    .context = context,
                    .infer = job->labeller->infer,
                    .arena = pcs_arena_new(context),
                    .bounds = pcs_bounds_empty()};
    size_t asked = job->labeller->tile_points;
    uint64_t step =
        asked > 0 ? PCS_MAX(asked / SPOTS_A_TILE, pcs_chunks(job->pieces.reader.count, MOST_SPOTS))
                  : 0;
    pcs_tile_sample_start(&state.sample, context, &state.plane, step);
    pcsem_status status = run_tiles(&state);
    pcs_tile_sample_release(&state.sample);
    pcsem_scene_free(state.middle);
    job->writer.bounds = NULL;
    pcs_tile_store_close(&state.store);
    pcs_arena_release(&state.arena);
    return status;
}
