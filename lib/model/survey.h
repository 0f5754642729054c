/* The inside of a survey: its files, which of them adjoin, and which are done. */
#ifndef PCS_MODEL_SURVEY_H
#define PCS_MODEL_SURVEY_H

#include "model/tiles.h"

enum {
    /* Each holds a scratch file open. */
    PCS_KEPT_EDGES = 128
};

typedef struct pcs_survey_file {
    const char *input;
    const char *output;
    bool placed; /* It could be read, and may have neighbours. */
    bool mapped; /* Its coordinates are those of a map, not of a sensor. */
    pcs_area area;
} pcs_survey_file;

/* The points of one file that its neighbours need, so that it is not read again for each. */
typedef struct pcs_edge {
    const pcs_survey_file *file; /* NULL if the slot is free. */
    uint64_t last_used;
    pcs_tile_store store;
} pcs_edge;

typedef struct pcs_survey {
    pcsem_context *context;
    pcsem_survey_options options;
    pcs_labeller labeller;
    pcs_arena arena;
    pcs_survey_file *files; /* In the order of their outputs' names. */
    size_t file_count;
    size_t shard_begin;
    size_t shard_end;
    pcs_datum datum;
    uint64_t settings; /* A hash of the model and the options. */
    pcs_edge *edges[PCS_KEPT_EDGES];
    uint64_t edge_uses;
    const pcs_survey_file *current;
    size_t neighbours_read;
} pcs_survey;

/* Finds where each file lies. One that cannot be read is left for its own turn to report. */
pcsem_status pcs_survey_place(pcs_survey *survey);
/* Sets the datum's intensity, from a few of the files. */
pcsem_status pcs_survey_find_intensity(pcs_survey *survey);
bool pcs_survey_adjoin(const pcs_survey *survey, const pcs_survey_file *a,
                       const pcs_survey_file *b);
bool pcs_survey_is_alone(const pcs_survey *survey, const pcs_survey_file *file);
/* Adds the edges of the current file's neighbours. `user` is the survey. */
pcsem_status pcs_survey_add_edges(void *user, pcs_tile_store *store);
void pcs_survey_drop_edges(pcs_survey *survey);

/* What a finished file was made from. */
typedef struct pcs_receipt {
    uint64_t sources; /* A hash of the settings, the input and the neighbours. */
    uint64_t input;   /* The fingerprints of the two files. */
    uint64_t output;
    uint64_t points;
    uint64_t changed;
    uint64_t tiles;
    uint64_t neighbours;
} pcs_receipt;

pcsem_status pcs_survey_hash_settings(pcs_survey *survey);
/* Takes the datum that an earlier run into the same folder used, or else records this one. A survey
 * can then grow without moving its grid, which would change every output. */
pcsem_status pcs_survey_keep_datum(pcs_survey *survey);
/* Starts the receipt that labelling the file now would earn. Returns whether the output has it
 * already, in which case it is complete. */
bool pcs_receipt_check(const pcs_survey *survey, const pcs_survey_file *file, pcs_receipt *receipt);
pcsem_status pcs_receipt_write(const pcs_survey *survey, const pcs_survey_file *file,
                               pcs_receipt *receipt);

#endif
