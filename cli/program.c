/* The steps that several commands share. */
#include "program.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct allocation {
    allocation *next;
    max_align_t memory[];
};

pcsem_status misuse(program *program, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(program->misuse, sizeof program->misuse, format, arguments);
    va_end(arguments);
    return PCSEM_ERROR_ARGUMENT;
}

pcsem_status fail(program *program, const char *format, ...) {
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return pcsem_context_fail(program->context, PCSEM_ERROR_DATA, message);
}

void *take(program *program, size_t count, size_t size) {
    allocation *block = or_exit(calloc(1, sizeof *block + count * size));
    block->next = program->allocations;
    program->allocations = block;
    return block->memory;
}

void *or_exit(void *memory) {
    if (!memory) {
        fputs("pcsem: out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return memory;
}

void drop_scenes(program *program, size_t kept) {
    while (program->scene_count > kept) {
        pcsem_scene_free(program->scenes[--program->scene_count]);
    }
    while (kept == 0 && program->allocations) {
        allocation *block = program->allocations;
        program->allocations = block->next;
        free(block);
    }
}

void clear_program(program *program) {
    pcsem_scores_free(program->scores);
    pcsem_segments_free(program->segments);
    pcsem_infer_free(program->infer);
    pcsem_model_free(program->model);
    pcsem_classes_free(program->classes);
    drop_scenes(program, 0);
    free((void *)program->scenes);
    program->scores = NULL;
    program->segments = NULL;
    program->infer = NULL;
    program->model = NULL;
    program->classes = NULL;
    program->scenes = NULL;
}

static bool is_file(const struct stat *file, const char *path) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

pcsem_status protect_inputs(program *program, const char *path) {
    const settings *settings = &program->settings;
    struct stat file;
    if (stat(path, &file) != 0) {
        return PCSEM_OK;
    }
    bool found = is_file(&file, settings->model) || is_file(&file, settings->classes) ||
                 is_file(&file, settings->list);
    for (size_t i = 0; i < settings->operand_count; i++) {
        found |= is_file(&file, settings->operands[i]);
    }
    for (size_t i = 0; i < settings->patches.count; i++) {
        found |= is_file(&file, patch_path(settings->patches.arguments[i]));
    }
    return found ? fail(program, "%s: it is an input, so it will not be replaced", path) : PCSEM_OK;
}

pcsem_status check_output(program *program, const char *path) {
    struct stat file;
    if (stat(path, &file) == 0) {
        return S_ISDIR(file.st_mode)
                   ? fail(program, "%s: it is a folder, and a file is to be written", path)
                   : protect_inputs(program, path);
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    if (access(dirname(folder), W_OK) != 0) {
        return fail(program, "%s: cannot write: %s", path, strerror(errno));
    }
    return PCSEM_OK;
}

pcsem_status require_output(program *program) {
    if (!program->settings.output && !program->settings.write.replace_input) {
        return misuse(program, "say where to write, with -o OUT or --in-place");
    }
    return PCSEM_OK;
}

bool has_extension(const char *path, const char *extensions) {
    const char *dot = strrchr(path, '.');
    return dot && find_word(extensions, dot + 1, strlen(dot + 1)) >= 0;
}

pcsem_status check_picture(program *program, const char *path) {
    if (!has_extension(path, "png")) {
        return misuse(program, "%s: a picture's name must end in .png", path);
    }
    return check_output(program, path);
}

pcsem_status choose_output(program *program, const char **path) {
    const settings *settings = &program->settings;
    *path = settings->output ? settings->output : settings->operands[0];
    TRY(require_output(program));
    struct stat file;
    if (stat(*path, &file) == 0 && is_file(&file, settings->operands[0])) {
        return settings->write.replace_input
                   ? PCSEM_OK
                   : fail(program, "%s: it is the input; --in-place allows replacing it", *path);
    }
    return check_output(program, *path);
}

pcsem_scene **add_scene(program *program) {
    size_t bytes = (program->scene_count + 1) * sizeof(pcsem_scene *);
    program->scenes = (pcsem_scene **)or_exit(realloc((void *)program->scenes, bytes));
    program->scenes[program->scene_count] = NULL;
    return &program->scenes[program->scene_count++];
}

pcsem_status read_scene(program *program, const char *path) {
    return pcsem_scene_read(add_scene(program), program->context, path, &program->settings.read);
}

pcsem_status read_classes(program *program) {
    const char *path = program->settings.classes;
    return path ? pcsem_classes_read(&program->classes, program->context, path) : PCSEM_OK;
}

pcsem_status open_model(program *program) {
    const char *path = program->settings.model;
    return path ? pcsem_model_load(&program->model, program->context, path)
                : pcsem_model_airborne(&program->model, program->context);
}

/* Read as integers, NaN would become 0, which can be a class. */
static pcsem_status read_predicted(program *program, const pcsem_scene *scene,
                                   pcsem_labels *labels) {
    size_t count = pcsem_scene_size(scene);
    double *values = take(program, count, sizeof *values);
    int32_t *codes = take(program, count, sizeof *codes);
    TRY(pcsem_scene_get_field(scene, program->settings.predicted, PCSEM_FLOAT64, values, 0));
    for (size_t i = 0; i < count; i++) {
        bool is_code = values[i] >= 0 && values[i] <= INT32_MAX;
        codes[i] = is_code ? (int32_t)lround(values[i]) : PCSEM_UNLABELLED;
    }
    *labels = (pcsem_labels){.count = count, .codes = codes};
    return PCSEM_OK;
}

pcsem_status predict(program *program, const pcsem_scene *scene, pcsem_labels *labels) {
    const settings *settings = &program->settings;
    if (settings->predicted) {
        return read_predicted(program, scene, labels);
    }
    if (!program->infer) {
        TRY(pcsem_infer_create(&program->infer, program->context, program->model,
                               &settings->infer));
    }
    const pcsem_labels *result = NULL;
    TRY(pcsem_infer_label(program->infer, scene, &result));
    *labels = *result;
    return PCSEM_OK;
}

pcsem_status score_scene(program *program, const pcsem_scene *scene, pcsem_labels *labels) {
    int32_t *truth = take(program, pcsem_scene_size(scene), sizeof *truth);
    TRY(pcsem_scene_get_labels(scene, truth));
    TRY(predict(program, scene, labels));
    TRY(pcsem_scores_add(program->scores, truth, labels->codes, labels->count));
    if (labels->attributes) {
        TRY(pcsem_scores_add_attributes(program->scores, truth, labels->attributes, labels->count));
    }
    return PCSEM_OK;
}
