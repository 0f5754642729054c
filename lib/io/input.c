#include "io/input.h"

#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A huge page, so that two threads do not wait on one fault. */
    READ_CHUNK = 2 << 20,
    PIPE_CHUNK = 1 << 16
};

pcsem_status pcs_system_failure(pcsem_context *context, const char *action, const char *path) {
    const char *cause = strerror_l(errno, context->c_locale);
    return PCS_FAIL(context, PCSEM_ERROR_IO, "%s%s%s: %s", action, path ? " " : "",
                    path ? path : "", cause);
}

static pcsem_status open_any(pcs_input *input, pcsem_context *context, const char *path,
                             int flags) {
    *input = (pcs_input){.descriptor = open(path, O_RDONLY | O_CLOEXEC | flags)};
    if (input->descriptor < 0) {
        return pcs_system_failure(context, "cannot open it", NULL);
    }
    input->context = context;
    if (fstat(input->descriptor, &input->status) != 0) {
        return pcs_system_failure(context, "cannot read it", NULL);
    }
    input->size = (uint64_t)input->status.st_size;
    return PCSEM_OK;
}

pcsem_status pcs_input_open(pcs_input *input, pcsem_context *context, const char *path) {
    /* Opening a pipe that has no writer would wait for ever. */
    PCS_TRY(open_any(input, context, path, O_NONBLOCK));
    if (!S_ISREG(input->status.st_mode) && !S_ISDIR(input->status.st_mode)) {
        return PCS_FAIL(context, PCSEM_ERROR_IO, "it is a pipe or a device: save it as a file");
    }
    return PCSEM_OK;
}

void pcs_input_close(pcs_input *input) {
    if (input->context) {
        close(input->descriptor);
        input->context = NULL;
    }
}

pcsem_status pcs_input_require(const pcs_input *input, uint64_t offset, uint64_t count,
                               uint64_t size, const char *what) {
    uint64_t end = 0;
    if (__builtin_mul_overflow(count, size, &end) || __builtin_add_overflow(end, offset, &end)) {
        end = UINT64_MAX;
    }
    if (end > input->size) {
        return PCS_FAIL(input->context, PCSEM_ERROR_FORMAT,
                        "the file is truncated: it has %" PRIu64 " bytes, and needs %" PRIu64
                        " for %s",
                        input->size, end, what);
    }
    return PCSEM_OK;
}

typedef struct read_job {
    const pcs_input *input;
    uint64_t offset;
    uint8_t *out;
} read_job;

static pcsem_status read_chunk(void *argument, pcs_span span) {
    const read_job *job = argument;
    for (size_t at = span.begin; at < span.end;) {
        ssize_t got =
            pread(job->input->descriptor, job->out + at, span.end - at, (off_t)(job->offset + at));
        if (got == 0) {
            return PCS_FAIL(job->input->context, PCSEM_ERROR_FORMAT, "the file is truncated");
        }
        if (got < 0 && errno != EINTR) {
            return pcs_system_failure(job->input->context, "cannot read it", NULL);
        }
        at += (size_t)PCS_MAX(got, 0);
    }
    return PCSEM_OK;
}

pcsem_status pcs_input_read(const pcs_input *input, uint64_t offset, void *out, size_t size) {
    read_job job = {input, offset, out};
    return pcs_parallel(input->context, size, READ_CHUNK, read_chunk, &job);
}

pcsem_status pcs_input_take(const pcs_input *input, uint64_t offset, uint64_t size,
                            const char *what, pcs_arena *arena, uint8_t **out) {
    PCS_TRY(pcs_input_require(input, offset, size, 1, what));
    PCS_NEW(input->context, arena, *out, size + 1);
    (*out)[size] = 0;
    return pcs_input_read(input, offset, *out, size);
}

static pcsem_status drain(pcs_input *input, size_t limit, pcs_buffer *bytes) {
    for (ssize_t got = -1; got != 0 && input->size <= limit; input->size = bytes->size) {
        PCS_TRY(pcs_poll_cancel(input->context));
        uint8_t *tail = pcs_buffer_extend(bytes, PIPE_CHUNK);
        PCS_ALLOCATED(input->context, tail);
        *tail = 0;
        got = read(input->descriptor, tail, PIPE_CHUNK);
        if (got < 0 && errno != EINTR) {
            return pcs_system_failure(input->context, "cannot read it", NULL);
        }
        bytes->size -= PIPE_CHUNK - (size_t)PCS_MAX(got, 0);
    }
    return PCSEM_OK;
}

static pcsem_status read_whole(pcs_input *input, size_t limit, pcs_buffer *piped, pcs_arena *arena,
                               uint8_t **data) {
    if (!S_ISREG(input->status.st_mode)) {
        input->size = 0;
        PCS_TRY(drain(input, limit, piped));
    }
    if (input->size > limit) {
        return PCS_FAIL(input->context, PCSEM_ERROR_LIMIT,
                        "it is over the limit of %zu bytes for this kind of file", limit);
    }
    if (piped->data) {
        PCS_NEW_COPY(input->context, arena, *data, piped->data, piped->size + 1);
        return PCSEM_OK;
    }
    return pcs_input_take(input, 0, input->size, "its contents", arena, data);
}

pcsem_status pcs_read_file(pcsem_context *context, const char *path, size_t limit, pcs_arena *arena,
                           char **data, size_t *size) {
    pcs_input input;
    pcs_buffer piped = pcs_buffer_new(context);
    uint8_t *bytes = NULL;
    pcsem_status status = open_any(&input, context, path, 0);
    if (status == PCSEM_OK) {
        status = read_whole(&input, limit, &piped, arena, &bytes);
    }
    *data = (char *)bytes;
    *size = input.size;
    pcs_buffer_release(&piped);
    pcs_input_close(&input);
    return pcs_blame(context, status, path);
}
