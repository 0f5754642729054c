#include "io/output.h"

#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NEW_FILE_MODE = 0666,
    PERMISSIONS = 0777,
    MOST_NAMES_TRIED = 10000,
    ROOM_FOR_A_TEMPORARY_NAME = 64,
    /* A smaller file never waits for the disk. */
    CACHED_START = 512 << 20,
    WRITE_BEHIND_STEP = 8 << 20
};

const char *pcs_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int folder_length(const char *path) {
    return (int)(pcs_file_name(path) - path);
}

pcsem_status pcs_make_folder(pcsem_context *context, const char *path) {
    char above[PCS_PATH_SIZE];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        pcs_format(context, above, sizeof above, "%.*s", (int)(slash - path), path);
        (void)mkdir(above, PERMISSIONS);
    }
    struct stat made;
    if (mkdir(path, PERMISSIONS) != 0 &&
        (errno != EEXIST || stat(path, &made) != 0 || !S_ISDIR(made.st_mode))) {
        return pcs_system_failure(context, "cannot make the folder", path);
    }
    return PCSEM_OK;
}

/* A file with no name leaves nothing behind when the process is killed. */
static bool open_nameless(pcs_output *output, const pcsem_context *context) {
#ifdef O_TMPFILE
    pcs_format(context, output->temporary, PCS_PATH_SIZE, "%.*s.", folder_length(output->path),
               output->path);
    output->descriptor = open(output->temporary, O_TMPFILE | O_RDWR | O_CLOEXEC, NEW_FILE_MODE);
    if (output->descriptor >= 0) {
        pcs_format(context, output->temporary, PCS_PATH_SIZE, "/proc/self/fd/%d",
                   output->descriptor);
        output->nameless = access(output->temporary, W_OK) == 0;
        if (!output->nameless) {
            close(output->descriptor);
        }
    }
#endif
    return output->nameless;
}

/* Creates the file under a free hidden name beside its path, or links it there if it is open. */
static bool claim_name(pcs_output *output, const pcsem_context *context) {
    char name[PCS_PATH_SIZE];
    bool claimed = false;
    errno = EEXIST;
    for (int attempt = 0; !claimed && errno == EEXIST && attempt < MOST_NAMES_TRIED; attempt++) {
        pcs_format(context, name, sizeof name, "%.*s.pcsem-%ld-%d.part",
                   folder_length(output->path), output->path, (long)getpid(), attempt);
        if (output->nameless) {
            claimed = linkat(AT_FDCWD, output->temporary, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
        } else {
            output->descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
            claimed = output->descriptor >= 0;
        }
    }
    if (claimed) {
        memcpy(output->temporary, name, sizeof name);
        output->nameless = false;
    }
    return claimed;
}

pcsem_status pcs_output_open(pcs_output *output, pcsem_context *context, const char *path) {
    *output = (pcs_output){0};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return PCS_FAIL(context, PCSEM_ERROR_IO, "cannot write %s: it is a folder or a device",
                        path);
    }
    /* Writing through a symbolic link must not replace the link. */
    bool linked = exists && realpath(path, output->path);
    size_t length = linked ? strlen(output->path)
                           : (size_t)pcs_format(context, output->path, PCS_PATH_SIZE, "%s", path);
    if (length == 0 || length + ROOM_FOR_A_TEMPORARY_NAME > PCS_PATH_SIZE) {
        return PCS_FAIL(context, PCSEM_ERROR_IO, "cannot write: the path is empty or too long");
    }
    if ((exists && access(path, W_OK) != 0) ||
        (!open_nameless(output, context) && !claim_name(output, context))) {
        return pcs_system_failure(context, "cannot write", path);
    }
    if (exists) {
        /* Some file systems have no permissions, and that is no reason to fail. */
        (void)fchmod(output->descriptor, old.st_mode & PERMISSIONS);
    }
    output->context = context;
    return PCSEM_OK;
}

/* Past its start, a large file is sent to the disk as it grows, and what has arrived there leaves
 * the cache. The same few pages then serve for all of it, and push nothing else out. */
static void write_behind(const pcs_output *output, uint64_t begin, uint64_t end) {
#ifdef POSIX_FADV_DONTNEED
    uint64_t edge = end / WRITE_BEHIND_STEP * WRITE_BEHIND_STEP;
    if (edge > begin && edge > CACHED_START + WRITE_BEHIND_STEP) {
        (void)posix_fadvise(output->descriptor, CACHED_START,
                            (off_t)(edge - WRITE_BEHIND_STEP - CACHED_START), POSIX_FADV_DONTNEED);
    }
#endif
}

pcsem_status pcs_output_write_at(const pcs_output *output, uint64_t offset, const void *data,
                                 size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(output->descriptor, (const uint8_t *)data + done, size - done,
                                 (off_t)(offset + done));
        if (written < 0 && errno != EINTR) {
            return pcs_system_failure(output->context, "cannot write", output->path);
        }
        done += (size_t)PCS_MAX(written, 0);
    }
    if (output->streamed) {
        write_behind(output, offset, offset + size);
    }
    return PCSEM_OK;
}

pcsem_status pcs_output_write(pcs_output *output, const void *data, size_t size) {
    output->size += size;
    return pcs_output_write_at(output, output->size - size, data, size);
}

pcsem_status pcs_output_reserve(const pcs_output *output, uint64_t size) {
#ifdef FALLOC_FL_KEEP_SIZE
    if (fallocate(output->descriptor, 0, (off_t)output->size, (off_t)size) != 0 &&
        (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
        return pcs_system_failure(output->context, "cannot write", output->path);
    }
#endif
    return PCSEM_OK;
}

pcsem_status pcs_output_commit(pcs_output *output) {
    bool placed = (!output->durable || fsync(output->descriptor) == 0) &&
                  (!output->nameless || claim_name(output, output->context));
    if (placed) {
        /* A network file system reports a failed write only here. */
        placed = close(output->descriptor) == 0 && rename(output->temporary, output->path) == 0;
        output->descriptor = -1;
    }
    if (!placed) {
        pcsem_status status = pcs_system_failure(output->context, "cannot write", output->path);
        pcs_output_abandon(output);
        return status;
    }
    output->context = NULL;
    return PCSEM_OK;
}

void pcs_output_abandon(pcs_output *output) {
    if (!output->context) {
        return;
    }
    if (output->descriptor >= 0) {
        close(output->descriptor);
    }
    if (!output->nameless) {
        unlink(output->temporary);
    }
    output->context = NULL;
}

pcsem_status pcs_output_finish(pcs_output *output, pcsem_status status) {
    if (status == PCSEM_OK) {
        return pcs_output_commit(output);
    }
    pcs_output_abandon(output);
    return status;
}

pcsem_status pcs_write_file(pcsem_context *context, const char *path, const void *data,
                            size_t size) {
    pcs_output output;
    PCS_TRY(pcs_output_open(&output, context, path));
    return pcs_output_finish(&output, pcs_output_write(&output, data, size));
}
