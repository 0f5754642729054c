/* RGB-D folders: camera-intrinsics.txt and, for each frame, frame-N.depth.png, frame-N.pose.txt and
 * perhaps frame-N.color.jpg or .png and frame-N.label.png. Frames are decoded on all threads. */
#include "base/threads.h"
#include "io/image.h"
#include "io/output.h"
#include "io/reader.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_MATRIX_FILE = 1 << 16,
    LARGEST_IMAGE_FILE = 1 << 30,
    STEM_SIZE = 32
};

typedef struct frame_name {
    uint64_t number;
    char stem[STEM_SIZE]; /* "frame-000040" */
} frame_name;

typedef struct folder {
    pcsem_context *context;
    const char *path;
    pcs_buffer names;
    size_t count;
    double intrinsics[9];
    pcsem_frame *frames;
    pcs_arena *arenas; /* One a thread. */
} folder;

static int compare_names(const void *left, const void *right) {
    const frame_name *a = left;
    const frame_name *b = right;
    return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                  : strcmp(a->stem, b->stem);
}

static pcsem_status list_frames(folder *job) {
    static const char PREFIX[] = "frame-";
    DIR *entries = opendir(job->path);
    if (!entries) {
        return pcs_system_failure(job->context, "cannot list it", NULL);
    }
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own. */
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        const char *dot = strchr(name, '.');
        frame_name found = {0};
        if (strncmp(name, PREFIX, sizeof PREFIX - 1) == 0 && dot && dot - name < STEM_SIZE &&
            pcs_text_among(pcs_text_of(dot), ".depth.png .pose.txt") &&
            pcs_parse_count((pcs_text){name + sizeof PREFIX - 1, dot}, &found.number)) {
            memcpy(found.stem, name, (size_t)(dot - name));
            pcs_buffer_append(&job->names, &found, sizeof found);
        }
    }
    closedir(entries);
    if (job->names.failed) {
        return PCS_OUT_OF_MEMORY(job->context);
    }
    frame_name *names = (frame_name *)job->names.data;
    if (!names) {
        return PCS_FAIL(job->context, PCSEM_ERROR_FORMAT,
                        "it is a folder, but not of RGB-D frames: it has no frame-N.depth.png; to "
                        "use the files in it, name them, as in FOLDER/*.laz");
    }
    size_t listed = job->names.size / sizeof *names;
    qsort(names, listed, sizeof *names, compare_names);
    for (size_t i = 0; i < listed; i++) {
        if (i == 0 || compare_names(&names[i], &names[job->count - 1]) != 0) {
            names[job->count++] = names[i];
        }
    }
    return PCSEM_OK;
}

static pcsem_status parse_matrix(pcsem_context *context, char *data, size_t size, double *values,
                                 size_t count) {
    pcs_text rest;
    PCS_TRY(pcs_text_prepare(context, data, size, &rest));
    size_t found = 0;
    for (pcs_text word = pcs_take_word(&rest); pcs_length(word) > 0; word = pcs_take_word(&rest)) {
        if (found == count ||
            !pcs_parse_number(context, word, PCS_DECIMAL_POINT | PCS_DECIMAL_COMMA,
                              &values[found++])) {
            found = 0;
            break;
        }
    }
    return found == count ? PCSEM_OK
                          : PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                                     "it must hold %zu numbers, with spaces between", count);
}

static const char *path_of(const folder *job, const char *stem, const char *ending,
                           char path[PCS_PATH_SIZE]) {
    pcs_format(job->context, path, PCS_PATH_SIZE, "%s/%s%s", job->path, stem, ending);
    return path;
}

static pcsem_status read_matrix(const folder *job, const char *path, pcs_arena *arena,
                                double *values, size_t count) {
    char *data = NULL;
    size_t size = 0;
    PCS_TRY(pcs_read_file(job->context, path, LARGEST_MATRIX_FILE, arena, &data, &size));
    return pcs_blame(job->context, parse_matrix(job->context, data, size, values, count), path);
}

static pcsem_status read_image(const folder *job, const char *path, pcs_image_kind kind,
                               pcs_arena *arena, pcs_image *image) {
    char *data = NULL;
    size_t size = 0;
    PCS_TRY(pcs_read_file(job->context, path, LARGEST_IMAGE_FILE, arena, &data, &size));
    return pcs_blame(job->context,
                     pcs_decode_image(job->context, (uint8_t *)data, size, kind, arena, image),
                     path);
}

/* Leaves `pixels` alone if there is no such file. */
static pcsem_status read_layer(const folder *job, const char *path, pcs_image_kind kind,
                               pcs_arena *arena, const pcs_image *depth, const void **pixels) {
    if (*pixels || stat(path, &(struct stat){0}) != 0) {
        return PCSEM_OK;
    }
    pcs_image image;
    PCS_TRY(read_image(job, path, kind, arena, &image));
    if (image.width != depth->width || image.height != depth->height) {
        return PCS_FAIL(job->context, PCSEM_ERROR_FORMAT,
                        "%s is %zux%zu, but its depth image is %zux%zu: register them first", path,
                        image.width, image.height, depth->width, depth->height);
    }
    *pixels = image.pixels;
    return PCSEM_OK;
}

static pcsem_status read_frame(void *argument, pcs_span span) {
    const folder *job = argument;
    const char *stem = ((const frame_name *)job->names.data)[span.begin].stem;
    pcs_arena *arena = &job->arenas[span.worker];
    char path[PCS_PATH_SIZE];
    pcs_image depth;
    const void *colour = NULL;
    const void *labels = NULL;
    PCS_TRY(
        read_image(job, path_of(job, stem, ".depth.png", path), PCS_IMAGE_DEPTH, arena, &depth));
    PCS_TRY(read_layer(job, path_of(job, stem, ".color.png", path), PCS_IMAGE_COLOUR, arena, &depth,
                       &colour));
    PCS_TRY(read_layer(job, path_of(job, stem, ".color.jpg", path), PCS_IMAGE_COLOUR, arena, &depth,
                       &colour));
    PCS_TRY(read_layer(job, path_of(job, stem, ".label.png", path), PCS_IMAGE_CODES, arena, &depth,
                       &labels));
    pcsem_frame *frame = &job->frames[span.begin];
    *frame = (pcsem_frame){.size = sizeof *frame,
                           .width = depth.width,
                           .height = depth.height,
                           .fx = job->intrinsics[0],
                           .fy = job->intrinsics[4],
                           .cx = job->intrinsics[2],
                           .cy = job->intrinsics[5],
                           .depth = depth.pixels,
                           .colour = colour,
                           .labels = labels};
    PCS_TRY(read_matrix(job, path_of(job, stem, ".pose.txt", path), arena, frame->pose, 16));
    /* In memory all zeros is the identity; in a file it marks a frame that tracking lost. */
    return frame->pose[15] != 0 ? PCSEM_OK
                                : PCS_FAIL(job->context, PCSEM_ERROR_FORMAT,
                                           "%s: its last row is not 0 0 0 1", path);
}

static pcsem_status read_folder(folder *job, pcs_reader *reader) {
    char path[PCS_PATH_SIZE];
    PCS_TRY(list_frames(job));
    PCS_TRY(read_matrix(job, path_of(job, "camera-intrinsics", ".txt", path), job->arenas,
                        job->intrinsics, PCS_COUNT(job->intrinsics)));
    if (job->intrinsics[6] != 0 || job->intrinsics[7] != 0) {
        return PCS_FAIL(job->context, PCSEM_ERROR_FORMAT, "%s: its last row is not 0 0 1", path);
    }
    PCS_NEW(job->context, job->arenas, job->frames, job->count);
    PCS_TRY(pcs_parallel(job->context, job->count, 1, read_frame, job));
    pcsem_status status = pcsem_scene_set_frames(reader->scene, job->frames, job->count,
                                                 reader->options.pixel_stride);
    reader->scene->name = job->path;
    return status == PCSEM_ERROR_ARGUMENT ? PCSEM_ERROR_FORMAT : status;
}

static pcsem_status open_folder(pcs_reader *reader) {
    pcsem_context *context = reader->context;
    size_t threads = pcsem_context_threads(context);
    folder job = {
        .context = context, .path = reader->scene->name, .names = pcs_buffer_new(context)};
    PCS_NEW(context, &reader->scene->home, job.arenas, threads);
    for (size_t i = 0; i < threads; i++) {
        job.arenas[i] = pcs_arena_new(context);
    }
    pcsem_status status = read_folder(&job, reader);
    for (size_t i = 0; i < threads; i++) {
        pcs_arena_release(&job.arenas[i]);
    }
    pcs_buffer_release(&job.names);
    return status;
}

const pcs_file_format pcs_rgbd_format = {"", NULL, open_folder, NULL};
