/* Writes a generated scene for the tests of the program: make_scene KIND SEED POINTS PATH [CLASSES]
 * KIND is room, street, landscape or frames; with frames, PATH is a folder. */
#include "synth/synth.h"

#include <pcsem/pcsem.h>

#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FRAMES = 3
};

static bool write_image(const pcsem_frame *frame, int number, const char *kind,
                        const void *pixels) {
    char path[64];
    snprintf(path, sizeof path, "frame-%06d.%s.png", number, kind);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)frame->width,
                       .height = (png_uint_32)frame->height,
                       .format = pixels == frame->colour ? PNG_FORMAT_RGB : PNG_FORMAT_LINEAR_Y};
    return png_image_write_to_file(&image, path, 0, pixels, 0, NULL) != 0;
}

static bool write_matrix(const char *path, const double *values, int side) {
    FILE *file = fopen(path, "w");
    for (int i = 0; file && i < side * side; i++) {
        fprintf(file, "%.17g%c", values[i], (i + 1) % side ? ' ' : '\n');
    }
    return file && fclose(file) == 0;
}

static bool write_frames(pcsem_context *context, synth_options options, const char *folder) {
    size_t step = 1;
    while (step * step * 12 * FRAMES < options.points) {
        step++;
    }
    pcsem_frame *frames = NULL;
    mkdir(folder, 0777);
    bool written = chdir(folder) == 0 &&
                   !synth_room_views(&frames, context, options.seed, FRAMES, 4 * step, 3 * step);
    for (int i = 0; written && i < FRAMES; i++) {
        const pcsem_frame *frame = &frames[i];
        const double intrinsics[] = {frame->fx, 0, frame->cx, 0, frame->fy, frame->cy, 0, 0, 1};
        char path[64];
        snprintf(path, sizeof path, "frame-%06d.pose.txt", i);
        written = write_matrix(path, frame->pose, 4) &&
                  write_matrix("camera-intrinsics.txt", intrinsics, 3) &&
                  write_image(frame, i, "color", frame->colour) &&
                  write_image(frame, i, "depth", frame->depth) &&
                  write_image(frame, i, "label", frame->labels);
    }
    free(frames);
    return written;
}

int main(int argc, char **argv) {
    pcsem_context *context = NULL;
    if (argc < 5 || pcsem_context_create(&context, NULL)) {
        return 2;
    }
    synth_options options = {.kind = strcmp(argv[1], "street") == 0 ? SYNTH_STREET : SYNTH_ROOM,
                             .seed = strtoull(argv[2], NULL, 10),
                             .points = strtoull(argv[3], NULL, 10),
                             .density = 2};
    if (strcmp(argv[1], "landscape") == 0) {
        options.kind = SYNTH_LANDSCAPE;
    }
    pcsem_classes *classes = NULL;
    pcsem_scene *scene = NULL;
    bool failed = argc > 5 && (synth_classes(&classes, context, options) ||
                               pcsem_classes_write(classes, context, argv[5]));
    if (strcmp(argv[1], "frames") == 0) {
        failed = failed || !write_frames(context, options, argv[4]);
    } else {
        failed = failed || synth_scene(&scene, context, options) ||
                 pcsem_scene_write(scene, argv[4], NULL);
    }
    if (failed) {
        fprintf(stderr, "%s: %s\n", argv[4], pcsem_context_error(context));
    }
    pcsem_scene_free(scene);
    pcsem_classes_free(classes);
    pcsem_context_free(context);
    return failed;
}
