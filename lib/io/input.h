/* A file that is open for reading. Messages leave naming it to the caller. */
#ifndef PCS_IO_INPUT_H
#define PCS_IO_INPUT_H

#include "base/context.h"

#include <sys/stat.h>

typedef struct pcs_input {
    pcsem_context *context; /* NULL when not open. */
    int descriptor;
    uint64_t size;
    struct stat status;
} pcs_input;

/* Opens a regular file or a folder. */
pcsem_status pcs_input_open(pcs_input *input, pcsem_context *context, const char *path);
void pcs_input_close(pcs_input *input);

/* Fails, saying that the file is cut short inside `what`, unless it holds `count` items of `size`
 * bytes from `offset` on. */
pcsem_status pcs_input_require(const pcs_input *input, uint64_t offset, uint64_t count,
                               uint64_t size, const char *what);
/* Large reads run on all threads. */
pcsem_status pcs_input_read(const pcs_input *input, uint64_t offset, void *out, size_t size);
/* Checks, allocates and reads; a terminator follows the bytes. */
pcsem_status pcs_input_take(const pcs_input *input, uint64_t offset, uint64_t size,
                            const char *what, pcs_arena *arena, uint8_t **out);

/* Reads a file of at most `limit` bytes into `arena`, with a terminator after its end. Its
 * messages name the path. */
pcsem_status pcs_read_file(pcsem_context *context, const char *path, size_t limit, pcs_arena *arena,
                           char **data, size_t *size);

/* PCSEM_ERROR_IO, with "`action` `path`: " and the system's words for errno. `path` may be NULL. */
pcsem_status pcs_system_failure(pcsem_context *context, const char *action, const char *path);

#endif
