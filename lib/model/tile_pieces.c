#include "model/tile_pieces.h"

#include "base/threads.h"

#include <math.h>

enum {
    PIECE_BYTES = 32 << 20,
    JOINED_BYTES = 512 << 20,
    /* How far into a stretch a usable point is looked for. */
    SAMPLED_RUN = 64
};

bool pcs_pieces_are_joinable(const pcs_pieces *pieces) {
    const pcs_reader *reader = &pieces->reader;
    return pcs_pieces_are_one(pieces) || reader->count * reader->scene->record_size <= JOINED_BYTES;
}

void pcs_pieces_join(pcs_pieces *pieces) {
    pieces->size = PCS_MAX(pieces->reader.count, (uint64_t)1);
}

pcsem_status pcs_pieces_open(pcs_pieces *pieces, pcsem_context *context, const char *path,
                             const pcsem_read_options *options, size_t most_points) {
    *pieces = (pcs_pieces){0};
    PCS_TRY(pcs_reader_open(&pieces->reader, context, path, options));
    const pcs_reader *reader = &pieces->reader;
    size_t points = PIECE_BYTES / PCS_MAX(reader->scene->record_size, (size_t)1);
    points = most_points > 0 ? PCS_MIN(points, most_points) : points;
    pieces->size = PCS_MAX(points / PCS_STORE_CHUNK, (size_t)1) * PCS_STORE_CHUNK;
    if (!reader->load || pcs_scene_is_image(reader->scene) || pcs_pieces_are_one(pieces)) {
        pcs_pieces_join(pieces);
    }
    return pcs_scene_refuse_degrees(reader->scene, reader->count);
}

pcsem_status pcs_pieces_visit(pcs_pieces *pieces, const char *stage, pcs_piece_visitor visit,
                              void *job) {
    pcs_reader *reader = &pieces->reader;
    for (uint64_t first = 0; first == 0 || first < reader->count; first += pieces->size) {
        pcs_progress(reader->context, stage, (double)first / (double)(reader->count + 1));
        if (!pieces->loaded) {
            PCS_TRY(pcs_reader_load(reader, first, PCS_MIN(pieces->size, reader->count - first)));
            pieces->loaded = pcs_pieces_are_one(pieces);
        }
        if (pieces->colour_range != 0) {
            atomic_store(&reader->scene->memo->colour_range, pieces->colour_range);
        }
        PCS_TRY(visit(job, reader->scene, first));
    }
    return PCSEM_OK;
}

typedef struct gathering {
    pcs_tile_store *store;
    const pcs_ring *rings;
    size_t ring_count;
} gathering;

static pcsem_status gather_piece(void *argument, pcsem_scene *piece, uint64_t first) {
    const gathering *job = argument;
    (void)first;
    return pcs_tile_store_add(job->store, piece, job->rings, job->ring_count);
}

pcsem_status pcs_pieces_gather(pcs_pieces *pieces, pcs_tile_store *store, const pcs_ring *rings,
                               size_t ring_count) {
    gathering job = {store, rings, ring_count};
    return pcs_pieces_visit(pieces, "read", gather_piece, &job);
}

pcsem_status pcs_pieces_sample(pcs_pieces *pieces, bool drop_noise, pcsem_scene *sample) {
    pcs_reader *reader = &pieces->reader;
    double points[PCS_FRAME_SAMPLE][3];
    size_t taken = 0;
    size_t stretch = pcs_chunks(reader->count, PCS_FRAME_SAMPLE);
    for (uint64_t first = 0; first < reader->count; first += stretch) {
        PCS_TRY(
            pcs_reader_load(reader, first, PCS_MIN(reader->count - first, (uint64_t)SAMPLED_RUN)));
        bool found = false;
        for (size_t i = 0; !found && i < reader->scene->count; i++) {
            double *at = points[taken];
            pcs_scene_positions(reader->scene, drop_noise, i, 1, &at[0], &at[1], &at[2]);
            found = !isnan(at[0]);
        }
        taken += found;
    }
    return pcsem_scene_set_points(sample, taken, PCSEM_FLOAT64, points, 0);
}
