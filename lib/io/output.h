/* Files that appear whole or not at all. Messages name the path. */
#ifndef PCS_IO_OUTPUT_H
#define PCS_IO_OUTPUT_H

#include "base/context.h"

enum {
    PCS_PATH_SIZE = 4096
};

typedef struct pcs_output {
    pcsem_context *context; /* NULL when not open. */
    int descriptor;
    uint64_t size; /* Where the next pcs_output_write goes. */
    bool durable;  /* Set it to reach the disk before the old file is replaced. */
    bool streamed; /* Set it if the file is written from start to end, and not read back. */
    bool nameless; /* The system removes the file if the process dies. */
    char path[PCS_PATH_SIZE];
    char temporary[PCS_PATH_SIZE]; /* Opens the unfinished file. */
} pcs_output;

pcsem_status pcs_output_open(pcs_output *output, pcsem_context *context, const char *path);
pcsem_status pcs_output_write(pcs_output *output, const void *data, size_t size);
/* Safe from several threads. Leaves `size` alone. */
pcsem_status pcs_output_write_at(const pcs_output *output, uint64_t offset, const void *data,
                                 size_t size);
/* Claims room for `size` more bytes, where the file system can. That makes writing them quicker. */
pcsem_status pcs_output_reserve(const pcs_output *output, uint64_t size);
/* Puts the file in place. It is closed afterwards, even on failure. */
pcsem_status pcs_output_commit(pcs_output *output);
/* Removes the unfinished file. Does nothing to a zeroed, failed or committed output. */
void pcs_output_abandon(pcs_output *output);
/* Commits if `status` is PCSEM_OK; otherwise abandons, and returns `status`. */
pcsem_status pcs_output_finish(pcs_output *output, pcsem_status status);

pcsem_status pcs_write_file(pcsem_context *context, const char *path, const void *data,
                            size_t size);

/* Makes a folder, and those above it, unless it exists. */
pcsem_status pcs_make_folder(pcsem_context *context, const char *path);
/* What follows the last slash. */
const char *pcs_file_name(const char *path);

#endif
