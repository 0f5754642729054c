/* Gathers what train and cv learn from. */
#include "program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *patch_path(const char *argument) {
    const char *equals = strchr(argument, '=');
    return equals && access(argument, F_OK) != 0 ? equals + 1 : argument;
}

/* The CLASS of --patch CLASS=FILE, or NULL. */
static char *patch_class(program *program, const char *argument) {
    size_t size = (size_t)(patch_path(argument) - argument);
    return size > 0 ? memcpy(take(program, size, 1), argument, size - 1) : NULL;
}

static bool is_code(const char *text) {
    return *text && strlen(text) < 10 && text[strspn(text, "0123456789")] == '\0';
}

/* 1, 2 and so on, but for the codes that LAS keeps for noise. */
static int32_t next_code(int32_t code) {
    enum {
        LOW_NOISE = 7,
        HIGH_NOISE = 18
    };
    code++;
    return code + (code == LOW_NOISE || code == HIGH_NOISE);
}

/* Without --classes, the names of patches make the table. */
static pcsem_status name_classes(program *program) {
    const patch_list *patches = &program->settings.patches;
    size_t named = 0;
    int32_t code = 0;
    for (size_t i = 0; i < patches->count; i++) {
        const char *name = patch_class(program, patches->arguments[i]);
        if (!name || is_code(name)) {
            continue;
        }
        if (named++ == 0) {
            TRY(pcsem_classes_create(&program->classes, program->context));
        }
        if (pcsem_classes_named(program->classes, name) < 0) {
            code = next_code(code);
            TRY(pcsem_classes_add(program->classes, name, &code, 1));
        }
    }
    bool scenes_patched = true;
    for (size_t scene = 0, i = 0; scene < program->settings.operand_count; scene++) {
        scenes_patched &= i < patches->count && patches->scenes[i] == scene;
        while (i < patches->count && patches->scenes[i] == scene) {
            i++;
        }
    }
    if (named > 0 && (named < patches->count || !scenes_patched)) {
        return misuse(program, "to mix class names with codes, give the table with --classes");
    }
    return PCSEM_OK;
}

static pcsem_status find_patch_code(program *program, const char *argument, int32_t *code) {
    const char *name = patch_class(program, argument);
    *code = PCSEM_UNLABELLED;
    if (!name) {
        return PCSEM_OK;
    }
    if (is_code(name)) {
        *code = (int32_t)strtol(name, NULL, 10);
    } else {
        *code = pcsem_classes_code(program->classes,
                                   (size_t)pcsem_classes_named(program->classes, name));
    }
    if (program->classes && pcsem_classes_index(program->classes, *code) < 0) {
        return fail(program, "--patch %s: the class table has no \"%s\"", argument, name);
    }
    return PCSEM_OK;
}

/* Labels the scene that was read last. */
static pcsem_status apply_patches(program *program) {
    const patch_list *patches = &program->settings.patches;
    size_t scene = program->scene_count - 1;
    int32_t *codes = take(program, patches->count, sizeof *codes);
    size_t count = 0;
    for (size_t i = 0; i < patches->count; i++) {
        if (patches->scenes[i] == scene) {
            TRY(find_patch_code(program, patches->arguments[i], &codes[count++]));
            TRY(read_scene(program, patch_path(patches->arguments[i])));
        }
    }
    if (count > 0) {
        TRY(pcsem_scene_apply_patches(program->scenes[scene], all_scenes(program) + scene + 1,
                                      codes, count, NULL));
        drop_scenes(program, scene + 1);
    }
    return PCSEM_OK;
}

pcsem_status prepare_training(program *program, pcsem_train_options *options) {
    const settings *settings = &program->settings;
    TRY(settings->classes ? read_classes(program) : name_classes(program));
    for (size_t i = 0; i < settings->operand_count; i++) {
        TRY(read_scene(program, settings->operands[i]));
        TRY(apply_patches(program));
    }
    if (settings->indoor_attributes) {
        if (!program->classes) {
            return misuse(program, "--indoor-attributes needs the names in --classes");
        }
        TRY(pcsem_classes_add_indoor_attributes(program->classes));
    }
    PCSEM_INIT(options);
    options->segments = &settings->segments;
    options->learn = &settings->learn;
    options->classes = program->classes;
    options->unlabelled = settings->unlabelled.codes;
    options->unlabelled_count = settings->unlabelled.count;
    options->notes = settings->notes;
    return PCSEM_OK;
}
