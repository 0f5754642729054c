/* LASzip writes only whole files, so each chunk is made as a scratch file and cut out of it. */
#include "base/bytes.h"
#include "io/input.h"
#include "io/laz.h"
#include "io/writer.h"

#include <math.h>
#include <string.h>

enum {
    BARE_OVERHEAD = 4096
};

typedef struct bare_file {
    pcs_bytes settings;
    pcs_bytes chunk;
} bare_file;

/* LASzip does not notice a full disk, but then the table at the end is missing or cut short. */
static bool split_file(pcs_bytes file, size_t count, bare_file *out) {
    pcs_las_header header;
    uint64_t table = 0;
    size_t settings = sizeof header + sizeof(pcs_vlr_header);
    if (file.size < settings) {
        return false;
    }
    memcpy(&header, file.data, sizeof header);
    size_t start = header.points_start + sizeof table;
    if (header.points_start < settings || start > file.size) {
        return false;
    }
    memcpy(&table, file.data + header.points_start, sizeof table);
    size_t head = 2 * sizeof(uint32_t);
    if (table < start || table > file.size - head) {
        return false;
    }
    *out = (bare_file){{file.data + settings, header.points_start - settings},
                       {file.data + start, table - start}};
    pcs_laz_chunk listed;
    pcs_bytes coded = {file.data + table + head, file.size - table - head};
    return count == 0 ||
           (pcs_laz_table_decode(coded, false, &listed, 1) && listed.bytes == out->chunk.size);
}

static pcsem_status encode(const pcs_writer *writer, const pcs_laz_writer *laz,
                           const uint8_t *records, size_t count, pcs_arena *arena, bare_file *out) {
    pcs_output scratch;
    char *data = NULL;
    size_t size = 0;
    PCS_TRY(pcs_output_open(&scratch, writer->context, writer->path));
    /* After a failed write LASzip cannot be closed, so make sure of the room first. */
    pcsem_status status = pcs_output_reserve(
        &scratch, (count + count / 8) * laz->header->record_size + BARE_OVERHEAD);
    if (status == PCSEM_OK) {
        status = pcs_laszip_encode(writer->context, scratch.temporary, laz->header, records, count);
    }
    if (status == PCSEM_OK) {
        status = pcs_read_file(writer->context, scratch.temporary, UINT32_MAX, arena, &data, &size);
    }
    pcs_output_abandon(&scratch);
    PCS_TRY(status);
    return split_file((pcs_bytes){(uint8_t *)data, size}, count, out)
               ? PCSEM_OK
               : PCS_FAIL(
                     writer->context, PCSEM_ERROR_IO,
                     "cannot write %s: the compressed points were cut short: is the disk full?",
                     writer->path);
}

pcsem_status pcs_laz_start(pcs_writer *writer, pcs_laz_writer *laz, pcs_las_header *header,
                           pcs_bytes *settings) {
    laz->header = header;
    PCS_NEW_ZEROED(writer->context, &writer->arena, laz->chunks,
                   pcs_chunks(writer->total, PCS_LAZ_CHUNK));
    PCS_NEW(writer->context, &writer->arena, laz->extents,
            pcs_chunks(writer->total, PCS_LAZ_CHUNK));
    bare_file empty;
    PCS_TRY(encode(writer, laz, NULL, 0, &writer->scratch, &empty));
    *settings = empty.settings;
    return PCSEM_OK;
}

typedef struct encode_job {
    const pcs_writer *writer;
    const pcs_laz_writer *laz;
    const pcs_packing *packing;
} encode_job;

static void measure_extent(const uint8_t *records, size_t count, size_t size,
                           int32_t extent[3][2]) {
    for (size_t axis = 0; axis < 3; axis++) {
        int32_t high = INT32_MIN;
        int32_t low = INT32_MAX;
        for (size_t i = 0; i < count; i++) {
            int32_t stored = 0;
            memcpy(&stored, records + i * size + axis * sizeof stored, sizeof stored);
            high = PCS_MAX(high, stored);
            low = PCS_MIN(low, stored);
        }
        extent[axis][0] = high;
        extent[axis][1] = low;
    }
}

/* Bounds that hold no point at all mislead no reader, and are left as they came. */
static void widen_bounds(pcs_las_header *header, int32_t (*extents)[3][2], size_t count) {
    double bounds[3][2];
    bool overlap = true;
    for (size_t axis = 0; axis < 3; axis++) {
        double high = -INFINITY;
        double low = INFINITY;
        for (size_t i = 0; i < 2 * count; i++) {
            int32_t stored = extents[i / 2][axis][i % 2];
            double value = stored * header->scale[axis] + header->offset[axis];
            high = fmax(high, value);
            low = fmin(low, value);
        }
        double step = fabs(header->scale[axis]);
        double given[2] = {header->bounds[axis][0], header->bounds[axis][1]};
        overlap &= low <= given[0] + step && high >= given[1] - step;
        bounds[axis][0] = high > given[0] + step ? high : given[0];
        bounds[axis][1] = low < given[1] - step ? low : given[1];
    }
    if (overlap) {
        memcpy(header->bounds, bounds, sizeof bounds);
    }
}

static pcsem_status encode_span(const encode_job *job, pcs_span span, pcs_arena *arena,
                                pcs_buffer *out) {
    size_t count = span.end - span.begin;
    const uint8_t *records = pcs_packing_unchanged(job->packing);
    if (records) {
        records += span.begin * job->packing->record_size;
    } else {
        uint8_t *packed = NULL;
        PCS_NEW(job->writer->context, arena, packed, count * job->packing->record_size);
        PCS_TRY(pcs_pack(job->packing, span.begin, count, packed));
        records = packed;
    }
    bare_file file;
    PCS_TRY(encode(job->writer, job->laz, records, count, arena, &file));
    pcs_buffer_append(out, file.chunk.data, file.chunk.size);
    size_t chunk = job->writer->written / PCS_LAZ_CHUNK + span.chunk;
    job->laz->chunks[chunk].bytes = (uint32_t)file.chunk.size;
    measure_extent(records, count, job->packing->record_size, job->laz->extents[chunk]);
    return PCSEM_OK;
}

static pcsem_status encode_chunk(void *argument, pcs_span span, pcs_buffer *out) {
    const encode_job *job = argument;
    pcs_arena arena = pcs_arena_new(job->writer->context);
    pcsem_status status = encode_span(job, span, &arena, out);
    pcs_arena_release(&arena);
    return status;
}

pcsem_status pcs_laz_append(pcs_writer *writer, pcs_laz_writer *laz, const pcs_packing *packing) {
    if (writer->written == 0) {
        writer->output.size += sizeof(uint64_t); /* For the table's offset. */
    }
    encode_job job = {writer, laz, packing};
    return pcs_write_in_order(writer, packing->scene->count, PCS_LAZ_CHUNK, encode_chunk, &job);
}

pcsem_status pcs_laz_finish(pcs_writer *writer, pcs_laz_writer *laz) {
    uint64_t table = writer->output.size;
    size_t count = pcs_chunks(writer->total, PCS_LAZ_CHUNK);
    widen_bounds(laz->header, laz->extents, count);
    PCS_TRY(pcs_output_write_at(&writer->output, laz->header->points_start, &table, sizeof table));
    pcs_put_u32(&writer->text, 0);
    pcs_put_u32(&writer->text, (uint32_t)count);
    pcs_laz_table_encode(&writer->text, laz->chunks, count);
    return pcs_write_text(writer);
}
