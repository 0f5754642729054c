/* A file that can be gone through many times, in pieces that fit in memory. */
#ifndef PCS_MODEL_TILE_PIECES_H
#define PCS_MODEL_TILE_PIECES_H

#include "io/reader.h"
#include "model/tile_store.h"

typedef struct pcs_pieces {
    pcs_reader reader;
    size_t size;
    bool loaded;      /* The one piece is in memory. */
    int colour_range; /* That of the whole file, once it is known. */
} pcs_pieces;

/* Pieces have about `most_points` at most, unless that is 0 or the format cannot be read in parts.
 * Close the reader even if this fails. */
pcsem_status pcs_pieces_open(pcs_pieces *pieces, pcsem_context *context, const char *path,
                             const pcsem_read_options *options, size_t most_points);
/* Whether the file is one piece, or small enough to be made one. */
bool pcs_pieces_are_joinable(const pcs_pieces *pieces);
/* Makes the whole file one piece. */
void pcs_pieces_join(pcs_pieces *pieces);

static inline bool pcs_pieces_are_one(const pcs_pieces *pieces) {
    return pieces->size >= pieces->reader.count;
}

typedef pcsem_status (*pcs_piece_visitor)(void *job, pcsem_scene *piece, uint64_t first);
pcsem_status pcs_pieces_visit(pcs_pieces *pieces, const char *stage, pcs_piece_visitor visit,
                              void *job);

/* Puts the points of a file that are in any of the rings into a store of one tile. */
pcsem_status pcs_pieces_gather(pcs_pieces *pieces, pcs_tile_store *store, const pcs_ring *rings,
                               size_t ring_count);

/* Fills `sample` with the points by which a frame scanner would judge the whole file's middle. */
pcsem_status pcs_pieces_sample(pcs_pieces *pieces, bool drop_noise, pcsem_scene *sample);

#endif
