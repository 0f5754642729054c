/* Labels one file, whole or in tiles. A survey adds the edges of the file's neighbours. */
#ifndef PCS_MODEL_TILES_H
#define PCS_MODEL_TILES_H

#include "io/writer.h"
#include "model/tile_pieces.h"

#include <pcsem/survey.h>

/* A model with full-size options, ready for any number of files. */
typedef struct pcs_labeller {
    pcsem_context *context;
    const pcsem_model *model;
    pcsem_infer *infer;
    pcsem_read_options read;
    pcsem_infer_options inference;
    pcsem_relabel_options relabel;
    pcsem_write_options write;
    size_t tile_points; /* 0 unless the user chose. */
    bool reused;        /* More files may follow, so the pipeline keeps its memory. */
    pcs_tile_needs needs;
    double margin; /* The widest of any model in the chain. */
} pcs_labeller;

/* Close it even if this fails. */
pcsem_status pcs_labeller_open(pcs_labeller *labeller, pcsem_context *context,
                               const pcsem_model *model, const pcsem_label_options *options);
void pcs_labeller_close(pcs_labeller *labeller);
/* As pcs_pieces_open(). */
pcsem_status pcs_labeller_read(const pcs_labeller *labeller, const char *path, pcs_pieces *pieces);

/* What files that adjoin must share, for their labels to agree where they meet. */
typedef struct pcs_datum {
    double corner[3]; /* The lowest x, y and z, in metres. It fixes the grid. */
    double intensity; /* The median, or 0. */
} pcs_datum;

/* Adds other files' points to a store as margins. */
typedef struct pcs_edges {
    pcsem_status (*add)(void *user, pcs_tile_store *store);
    void *user;
    const pcs_datum *datum;
} pcs_edges;

/* One file on its way through. */
typedef struct pcs_file_job {
    pcs_labeller *labeller;
    pcs_pieces pieces;
    pcs_writer writer;
    const pcs_edges *edges; /* Or NULL. */
    pcsem_file_result *result;
} pcs_file_job;

/* Fills in `result`, whose input and output are set. */
pcsem_status pcs_label_file(pcs_labeller *labeller, const pcs_edges *edges,
                            pcsem_file_result *result);
/* Writes the only piece of a file. */
pcsem_status pcs_write_whole(pcs_file_job *job, const pcsem_labels *labels);
pcsem_status pcs_label_in_tiles(pcs_file_job *job);

static inline bool pcs_result_is_wanted(const pcs_labeller *labeller, size_t kind) {
    return (labeller->inference.outputs << 1 | 1) >> kind & 1;
}

/* The arrays of `labels`, in the order that the store and the next call take. */
void pcs_list_results(const pcsem_labels *labels, const void *results[PCS_RESULT_KINDS]);
/* Stores a piece's results in it, and writes it. */
pcsem_status pcs_write_labelled(pcs_file_job *job, pcsem_scene *piece,
                                const void *const results[PCS_RESULT_KINDS]);

#endif
