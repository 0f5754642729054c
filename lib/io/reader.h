/* Reads a file into a scene, whole or a piece at a time. */
#ifndef PCS_IO_READER_H
#define PCS_IO_READER_H

#include "io/formats.h"
#include "io/input.h"

enum {
    PCS_MAX_RECORD_SIZE = 65535
};

/* A format's `open` adds the fields to `scene`. Then it either reads all the points, or sets
 * `count`, `start` and `load` to leave them in the file. Messages need not name the file. */
struct pcs_reader {
    pcsem_context *context;
    pcsem_read_options options;
    pcs_input input;
    pcs_text head; /* The file's first bytes, with a terminator. */
    pcsem_scene *scene;
    pcs_file *file;
    uint64_t count;
    uint64_t start; /* Where the records are. */
    pcsem_status (*load)(const pcs_reader *reader, uint64_t first, size_t count, uint8_t *records);
    bool is_slow;      /* Loading decompresses, so it is worth doing only once. */
    void *state;       /* The format's own, in the scene's arena. */
    pcsem_scene blank; /* The scene as it was opened. */
    pcs_mark opened;
};

/* Reads the header. The reader has a scene of its own; close it even if this fails. */
pcsem_status pcs_reader_open(pcs_reader *reader, pcsem_context *context, const char *path,
                             const pcsem_read_options *options);
/* Makes the scene hold a run of the points, and nothing that was added to it since it was opened.
 * Without `load` the scene is whole from the start, and this does nothing. */
pcsem_status pcs_reader_load(pcs_reader *reader, uint64_t first, size_t count);
/* Decodes a slow file once, `step` points at a time, into a scratch file beside `path`. */
pcsem_status pcs_reader_decompress(pcs_reader *reader, size_t step, const char *path);
void pcs_reader_close(pcs_reader *reader);

/* For the formats. */

/* Makes `head` reach past the line on which `marker` stands, which ends the header. */
pcsem_status pcs_reader_reach(pcs_reader *reader, const char *marker);
/* Reads the file from `offset` to its end into the scene's arena. */
pcsem_status pcs_reader_rest(pcs_reader *reader, uint64_t offset, char **data, size_t *size);
/* Adds a field at the end of the record. */
pcsem_status pcs_reader_add(pcs_reader *reader, pcs_text name, pcsem_type type, size_t width);
/* Checks that the file holds `count` plain records from `start`, and sets `load` to read them. */
pcsem_status pcs_reader_expect_records(pcs_reader *reader, uint64_t start, uint64_t count);
pcsem_status pcs_reader_load_plain(const pcs_reader *reader, uint64_t first, size_t count,
                                   uint8_t *records);
/* Fails, saying that the header promises fewer points than the file holds. */
pcsem_status pcs_reader_surplus(const pcs_reader *reader, uint64_t promised);
/* Fails unless a text had just as many rows as its header promised. */
pcsem_status pcs_reader_check_rows(const pcs_reader *reader, uint64_t promised);

#endif
