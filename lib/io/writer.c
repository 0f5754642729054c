#include "io/writer.h"

enum {
    /* Small enough to stay in a core's cache between packing and writing. */
    WRITE_SIZE = 1 << 19,
    CHUNKS_A_ROUND = 8
};

pcsem_status pcs_writer_refuse_input(pcsem_context *context, const char *path) {
    return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                    "%s is the input: write to another file, or ask for the input to be "
                    "replaced",
                    path);
}

pcsem_status pcs_writer_check_path(pcsem_context *context, const char *path) {
    if (!pcs_format_of_name(path)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "%s: the extension picks the format, and must be .ply, .pcd, .las, .laz, "
                        ".xyz, .csv, .txt, .pts or .bin",
                        path);
    }
    return PCSEM_OK;
}

pcsem_status pcs_writer_claim(const pcs_writer *writer, const pcsem_scene *source, const char *path,
                              pcs_output *output) {
    struct stat old;
    const pcs_file *file = source->file;
    bool is_input =
        file && stat(path, &old) == 0 &&
        (pcs_same_file(&old, &file->sources[0]) || pcs_same_file(&old, &file->sources[1]));
    if (is_input && !writer->options.replace_input && !S_ISDIR(old.st_mode)) {
        return pcs_writer_refuse_input(writer->context, path);
    }
    PCS_TRY(pcs_output_open(output, writer->context, path));
    output->durable = is_input;
    output->streamed = true;
    return PCSEM_OK;
}

pcsem_status pcs_writer_open(pcs_writer *writer, const pcsem_scene *source, uint64_t total,
                             const char *path, const pcsem_write_options *options) {
    pcsem_context *context = source->context;
    *writer = (pcs_writer){.context = context,
                           .format = pcs_format_of_name(path),
                           .path = path,
                           .extension = pcs_extension(path),
                           .total = total,
                           .arena = pcs_arena_new(context),
                           .scratch = pcs_arena_new(context),
                           .text = pcs_buffer_new(context)};
    PCS_TRY(PCS_COPY_SIZED(context, &writer->options, options));
    PCS_TRY(pcs_writer_check_path(context, path));
    if ((size_t)writer->options.encoding > PCSEM_ENCODING_COMPRESSED) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "there is no such encoding");
    }
    return pcs_writer_claim(writer, source, path, &writer->output);
}

pcsem_status pcs_writer_append(pcs_writer *writer, const pcsem_scene *piece) {
    if (!pcs_scene_has_axes(piece)) {
        return pcs_scene_lacks(piece, "the points need x, y and z");
    }
    if (piece->file && piece->file->has_mesh && writer->format != piece->file->format) {
        pcs_writer_drop(writer, "the input's", "faces and other PLY elements");
    }
    pcs_arena_reset(&writer->scratch);
    pcsem_status status = writer->format->append(writer, piece);
    writer->written += piece->count;
    return status == PCSEM_ERROR_IO ? status : pcs_blame(writer->context, status, writer->path);
}

pcsem_status pcs_writer_finish(pcs_writer *writer, pcsem_status status) {
    if (writer->companion.context) {
        status = pcs_output_finish(&writer->companion, status);
    }
    status = pcs_output_finish(&writer->output, status);
    pcs_arena_release(&writer->arena);
    pcs_arena_release(&writer->scratch);
    pcs_buffer_release(&writer->text);
    return status;
}

pcsem_status pcsem_scene_write(const pcsem_scene *scene, const char *path,
                               const pcsem_write_options *options) {
    if (!scene || !path) {
        return PCS_FAIL(scene ? scene->context : NULL, PCSEM_ERROR_ARGUMENT,
                        "writing a scene needs a path");
    }
    pcs_progress(scene->context, "write", 0);
    pcs_writer writer;
    pcsem_status status = pcs_writer_open(&writer, scene, scene->count, path, options);
    if (status == PCSEM_OK) {
        status = pcs_writer_append(&writer, scene);
    }
    return pcs_writer_finish(&writer, status);
}

pcsem_status pcs_writer_bounds(const pcs_writer *writer, const pcsem_scene *piece,
                               pcs_bounds *out) {
    if (writer->bounds) {
        *out = *writer->bounds;
        return PCSEM_OK;
    }
    return pcs_scene_bounds(piece, out);
}

pcsem_status pcs_writer_codes(pcs_writer *writer, const pcsem_scene *piece, pcs_field *out) {
    int32_t *codes = NULL;
    PCS_TRY(pcs_scene_require_codes(piece));
    PCS_NEW(writer->context, &writer->scratch, codes, piece->count);
    pcs_scene_codes(piece, 0, piece->count, codes);
    for (size_t i = 0; i < piece->count; i++) {
        codes[i] = PCS_MAX(codes[i], 0);
    }
    *out = (pcs_field){.type = PCSEM_INT32, .data = (uint8_t *)codes, .stride = sizeof *codes};
    return PCSEM_OK;
}

void pcs_writer_drop(const pcs_writer *writer, const char *what, const char *name) {
    if (writer->written == 0) {
        pcs_log(writer->context, PCSEM_LOG_WARNING, "%s: this format cannot hold %s %s",
                writer->path, what, name);
    }
}

pcsem_status pcs_write_text(pcs_writer *writer) {
    size_t size = writer->text.size;
    writer->text.size = 0;
    PCS_ALLOCATED(writer->context, !writer->text.failed);
    return pcs_output_write(&writer->output, writer->text.data, size);
}

typedef struct records_job {
    const pcs_output *output;
    const pcs_packing *packing;
    const uint8_t *unchanged;
    size_t lead; /* The bytes of the first chunk that the file has already. */
    uint8_t *buffers;
    size_t buffer_size;
} records_job;

/* Chunks are cut at round offsets in the file, not between records, which the system's cache takes
 * a fifth sooner. */
static pcsem_status write_chunk(void *argument, pcs_span span) {
    const records_job *job = argument;
    size_t size = job->packing->record_size;
    size_t begin = PCS_MAX(span.begin, job->lead) - job->lead;
    size_t end = span.end - job->lead;
    const uint8_t *bytes = NULL;
    if (job->unchanged) {
        bytes = job->unchanged + begin;
    } else {
        uint8_t *buffer = job->buffers + span.worker * job->buffer_size;
        size_t first = begin / size;
        PCS_TRY(pcs_pack(job->packing, first, pcs_chunks(end, size) - first, buffer));
        bytes = buffer + begin % size;
    }
    return pcs_output_write_at(job->output, job->output->size + begin, bytes, end - begin);
}

pcsem_status pcs_write_records(pcs_writer *writer, pcs_output *output, const pcs_packing *packing) {
    size_t size = packing->scene->count * packing->record_size;
    records_job job = {.output = output,
                       .packing = packing,
                       .unchanged = pcs_packing_unchanged(packing),
                       .lead = output->size % WRITE_SIZE,
                       .buffer_size = PCS_MIN(WRITE_SIZE + 2 * packing->record_size, size)};
    size_t buffers = job.unchanged ? 0 : pcsem_context_threads(writer->context);
    PCS_NEW(writer->context, &writer->scratch, job.buffers, buffers * job.buffer_size);
    PCS_TRY(pcs_output_reserve(output, size));
    PCS_TRY(pcs_parallel(writer->context, job.lead + size, WRITE_SIZE, write_chunk, &job));
    output->size += size;
    return PCSEM_OK;
}

/* While one round's chunks are made, those of the last are written. */
typedef struct round_job {
    pcs_writer *writer;
    pcs_producer produce;
    void *job;
    size_t count;
    size_t chunk_size;
    pcs_buffer *buffers; /* A ring, for two rounds. */
    size_t buffer_count;
    size_t written; /* In chunks. */
    size_t made;
} round_job;

static pcsem_status write_made(const round_job *round) {
    for (size_t chunk = round->written; chunk < round->made; chunk++) {
        const pcs_buffer *buffer = &round->buffers[chunk % round->buffer_count];
        PCS_TRY(pcs_output_write(&round->writer->output, buffer->data, buffer->size));
    }
    return PCSEM_OK;
}

static pcsem_status run_round_task(void *argument, pcs_span task) {
    const round_job *round = argument;
    if (task.chunk == 0) {
        return write_made(round);
    }
    size_t chunk = round->made + task.chunk - 1;
    size_t begin = chunk * round->chunk_size;
    pcs_span span = {begin, PCS_MIN(begin + round->chunk_size, round->count), chunk, task.worker};
    pcs_buffer buffer = round->buffers[chunk % round->buffer_count];
    buffer.size = 0;
    pcsem_status status = round->produce(round->job, span, &buffer);
    round->buffers[chunk % round->buffer_count] = buffer;
    PCS_ALLOCATED(round->writer->context, !buffer.failed);
    return status;
}

static pcsem_status write_rounds(round_job *round) {
    size_t chunks = pcs_chunks(round->count, round->chunk_size);
    while (round->written < chunks) {
        size_t fresh = PCS_MIN(chunks - round->made, round->buffer_count / 2);
        PCS_TRY(pcs_parallel(round->writer->context, 1 + fresh, 1, run_round_task, round));
        round->written = round->made;
        round->made += fresh;
    }
    return PCSEM_OK;
}

pcsem_status pcs_write_in_order(pcs_writer *writer, size_t count, size_t chunk_size,
                                pcs_producer produce, void *job) {
    round_job round = {.writer = writer,
                       .produce = produce,
                       .job = job,
                       .count = count,
                       .chunk_size = chunk_size,
                       .buffer_count = 2 * pcsem_context_threads(writer->context) * CHUNKS_A_ROUND};
    PCS_NEW(writer->context, &writer->scratch, round.buffers, round.buffer_count);
    for (size_t i = 0; i < round.buffer_count; i++) {
        round.buffers[i] = pcs_buffer_new(writer->context);
    }
    pcsem_status status = write_rounds(&round);
    for (size_t i = 0; i < round.buffer_count; i++) {
        pcs_buffer_release(&round.buffers[i]);
    }
    return status;
}
