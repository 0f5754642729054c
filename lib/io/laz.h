/* LAZ is LAS whose points are compressed in chunks, each on its own, with a table of the chunks'
 * sizes after them. LASzip codes the chunks; the file around them is checked and written here, so
 * that both directions run on all threads. */
#ifndef PCS_IO_LAZ_H
#define PCS_IO_LAZ_H

#include "io/las.h"
#include "io/packing.h"

enum {
    /* Points in a chunk that we write. Every piece but the last must be a multiple. */
    PCS_LAZ_CHUNK = 50000
};

typedef struct pcs_laz_chunk {
    uint32_t points;
    uint32_t bytes;
} pcs_laz_chunk;

/* Checks the file, sets the reader's `load`, and gives where the compressed points end. */
pcsem_status pcs_laz_open(pcs_reader *reader, const pcs_las_header *header, pcs_bytes settings,
                          uint64_t *end);

typedef struct pcs_laz_writer {
    pcs_las_header *header;
    pcs_laz_chunk *chunks;
    int32_t (*extents)[3][2]; /* Of each chunk's stored coordinates, the maximum first. */
} pcs_laz_writer;

/* Gives the payload of the LASzip record. `header` must outlast the writing; bounds in it
 * that miss some points are widened, since readers take such points for damage. */
pcsem_status pcs_laz_start(pcs_writer *writer, pcs_laz_writer *laz, pcs_las_header *header,
                           pcs_bytes *settings);
pcsem_status pcs_laz_append(pcs_writer *writer, pcs_laz_writer *laz, const pcs_packing *packing);
pcsem_status pcs_laz_finish(pcs_writer *writer, pcs_laz_writer *laz);

/* The table of chunks. It has their points only if those vary. */
void pcs_laz_table_encode(pcs_buffer *out, pcs_laz_chunk *chunks, size_t count);
bool pcs_laz_table_decode(pcs_bytes in, bool with_points, pcs_laz_chunk *chunks, size_t count);

/* LASzip itself. Without it, each of these is PCSEM_ERROR_UNSUPPORTED. */

pcsem_status pcs_laszip_require(pcsem_context *context);
/* Looking past the last point makes LASzip check that its chunk ended where the table says. */
pcsem_status pcs_laszip_decode(pcsem_context *context, const char *path,
                               const pcs_las_header *header, uint64_t first, size_t count,
                               bool look_past, uint8_t *records);
/* Writes a bare LAZ file that has one record and one chunk. */
pcsem_status pcs_laszip_encode(pcsem_context *context, const char *path,
                               const pcs_las_header *header, const uint8_t *records, size_t count);

#endif
