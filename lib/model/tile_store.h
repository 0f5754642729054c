/* A scratch file that sorts points into tiles, whatever order they come in.
 *
 * Points arrive in chunks. Each chunk is sorted by tile, with copies for the margins that it falls
 * in, and written in one go; a tile is gathered from its run in every chunk. Only the fields that
 * labelling reads are kept, with each point's place in its chunk. A tile's labels are written over
 * its runs, and are put back in order chunk by chunk. */
#ifndef PCS_MODEL_TILE_STORE_H
#define PCS_MODEL_TILE_STORE_H

#include "io/laz.h"
#include "io/output.h"
#include "model/tile_map.h"
#include "space/frame.h"

enum {
    /* Every piece but the last is a multiple, which suits the LAZ writer too. */
    PCS_STORE_CHUNK = PCS_LAZ_CHUNK,
    /* A point's results: its code, and one for each pcsem_output. Each has four bytes. */
    PCS_RESULT_KINDS = 5
};

typedef struct pcs_tile_needs {
    uint32_t channels; /* pcsem_channel bits. */
    size_t results;    /* How many kinds are wanted. */
    bool all_fields;   /* An extension may read any of them. */
    bool mixed_files;  /* Points will come from files that store them differently. */
} pcs_tile_needs;

/* What is inside `outer` and not strictly inside `inner`. */
typedef struct pcs_ring {
    pcs_area outer;
    pcs_area inner;
} pcs_ring;

typedef struct pcs_tile_store {
    pcsem_context *context;
    const pcs_tile_map *map;
    pcs_frame frame; /* The map is in its axes. */
    pcs_output file;
    atomic_uint_least64_t size;
    pcs_arena arena;
    pcs_buffer chunks;
    pcs_tile_needs needs;
    pcsem_scene *scene; /* Has the fields of a record, and holds the tile that was loaded last. */
    pcs_arena loaded;
    size_t *firsts; /* Where each chunk's run starts in that tile. */
} pcs_tile_store;

/* Takes its fields from `like`. With no `map` there is one tile, of margins alone. Close it even if
 * this fails. */
pcsem_status pcs_tile_store_open(pcs_tile_store *store, const pcsem_scene *like,
                                 pcs_tile_needs needs, const pcs_tile_map *map,
                                 const pcs_frame *frame, const char *beside);
void pcs_tile_store_close(pcs_tile_store *store);

/* Adds the cloud's next piece. With rings, it adds just the points in any of them, and only as
 * margins; those pieces come last. */
pcsem_status pcs_tile_store_add(pcs_tile_store *store, const pcsem_scene *piece,
                                const pcs_ring *rings, size_t ring_count);

/* Fills the store's scene with a tile and its margin. */
pcsem_status pcs_tile_store_load(pcs_tile_store *store, size_t tile);
void pcs_tile_store_unload(pcs_tile_store *store);

/* Keeps the results for the loaded tile's own points. An array is NULL if it is not wanted. */
pcsem_status pcs_tile_store_keep(pcs_tile_store *store, size_t tile,
                                 const void *const results[PCS_RESULT_KINDS]);
/* Gets them back for a piece. Points that were left out keep the values that the arrays had. */
pcsem_status pcs_tile_store_fetch(pcs_tile_store *store, uint64_t first, size_t count,
                                  void *const results[PCS_RESULT_KINDS]);

#endif
