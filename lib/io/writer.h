/* Writes a cloud to a file, whole or a piece at a time. */
#ifndef PCS_IO_WRITER_H
#define PCS_IO_WRITER_H

#include "base/threads.h"
#include "io/formats.h"
#include "io/output.h"
#include "io/packing.h"

struct pcs_writer {
    pcsem_context *context;
    pcsem_write_options options;
    const pcs_file_format *format;
    const char *path;
    pcs_text extension;
    pcs_output output;
    pcs_output companion; /* A second file, if the format has one. */
    uint64_t total;
    uint64_t written;
    const pcs_bounds *bounds; /* Of the whole cloud. Set it if that comes in pieces. */
    pcs_arena arena;
    pcs_arena scratch; /* Reset for each piece. */
    pcs_buffer text;   /* Gathers a header. */
    void *state;       /* The format's own, in `arena`. */
};

/* Starts a file of `total` points that come from `source`. `path` must outlast the writer. Finish
 * the writer even if this fails. */
pcsem_status pcs_writer_open(pcs_writer *writer, const pcsem_scene *source, uint64_t total,
                             const char *path, const pcsem_write_options *options);
/* Every piece has the same fields, and only the piece of an empty cloud is empty. */
pcsem_status pcs_writer_append(pcs_writer *writer, const pcsem_scene *piece);
/* Puts the file in place if `status` is PCSEM_OK, and releases the writer. */
pcsem_status pcs_writer_finish(pcs_writer *writer, pcsem_status status);

/* Fails unless the path's extension is that of a format. */
pcsem_status pcs_writer_check_path(pcsem_context *context, const char *path);
/* Fails, saying that `path` is an input. */
pcsem_status pcs_writer_refuse_input(pcsem_context *context, const char *path);

/* For the formats. */

static inline bool pcs_writer_is_whole(const pcs_writer *writer, const pcsem_scene *piece) {
    return piece->count == writer->total;
}

static inline bool pcs_writer_is_last(const pcs_writer *writer, const pcsem_scene *piece) {
    return writer->written + piece->count == writer->total;
}

/* Opens an output, unless that would replace what `source` was read from without leave. */
pcsem_status pcs_writer_claim(const pcs_writer *writer, const pcsem_scene *source, const char *path,
                              pcs_output *output);
pcsem_status pcs_writer_bounds(const pcs_writer *writer, const pcsem_scene *piece, pcs_bounds *out);
/* The class codes, with 0 for unlabelled. */
pcsem_status pcs_writer_codes(pcs_writer *writer, const pcsem_scene *piece, pcs_field *out);
/* Warns, once, that the file will lack something. */
void pcs_writer_drop(const pcs_writer *writer, const char *what, const char *name);
/* Writes `text`, and empties it. */
pcsem_status pcs_write_text(pcs_writer *writer);
pcsem_status pcs_write_records(pcs_writer *writer, pcs_output *output, const pcs_packing *packing);
/* Prints the packing's columns, a point to a line. */
pcsem_status pcs_write_rows(pcs_writer *writer, const pcs_packing *packing, char delimiter);
/* Appends text as one cell of a table, which no spreadsheet will run as a formula. */
void pcs_print_cell(pcs_buffer *out, pcs_text text);

/* Makes runs of bytes whose size is not known beforehand on all threads, and writes them in order.
 */
typedef pcsem_status (*pcs_producer)(void *job, pcs_span span, pcs_buffer *out);
pcsem_status pcs_write_in_order(pcs_writer *writer, size_t count, size_t chunk_size,
                                pcs_producer produce, void *job);

#endif
