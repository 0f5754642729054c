/* Writes small valid inputs for each fuzzer, into folders of the current one. */
#include "io/image.h"
#include "io/output.h"

#include <pcsem/pcsem.h>
#include <synth/synth.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pcsem_context *context;

static void must(pcsem_status status) {
    if (status != PCSEM_OK && status != PCSEM_ERROR_UNSUPPORTED) {
        fprintf(stderr, "%s\n", pcsem_context_error(context));
        exit(EXIT_FAILURE);
    }
}

static void write_texts(void) {
    static const char *const TEXTS[][2] = {
        {"ply/mesh", "ply\nformat ascii 1.0\ncomment crs_wkt PROJCS[\"a\",UNIT[\"foot\",0.3048]]\n"
                     "element vertex 2\nproperty float x\nproperty float y\nproperty double z\n"
                     "property list uchar int seen\nelement face 1\n"
                     "property list uchar int vertex_indices\nend_header\n"
                     "1 2 3 1 7\n4 5 6 0\n3 0 1 1\n"},
        {"ply/big", "ply\nformat binary_big_endian 1.0\nelement vertex 1\nproperty short x\n"
                    "property short y\nproperty short z\nend_header\naabbcc"},
        {"table/names",
         "Site 4\n//Name;X (ft);Y;Z;R;G;B;Class\n2\n\"a;b\";1,5;2;3;9;8;7;2\nc;4;5;6;1;2;3;\n"},
        {"table/bare", "1 2 3 0 0 1 10 20 30\n4e1 nan -6 0 1 0 40 50 60\n"},
        {"classes/all",
         "# classes\n1,2 seat object=chair attributes=soft,low colour=#a0b1c2\n700 wall\n"},
        {"uai/pair", "MARKOV\n2\n2 3\n2\n1 0\n2 0 1\n2\n0.5 1\n6\n1 2 3 4 0 6e-1\n"}};
    for (size_t i = 0; i < PCS_COUNT(TEXTS); i++) {
        must(pcs_write_file(context, TEXTS[i][0], TEXTS[i][1], strlen(TEXTS[i][1])));
    }
}

static void write_scenes(synth_kind kind) {
    static const char *const NAMES[] = {
        "pcd/%d-binary.pcd", "pcd/%d-ascii.pcd", "pcd/%d-packed.pcd", "ply/%d.ply",
        "las/%d.las",        "laz/%d.laz",       "table/%d.pts",      "kitti/%d.bin"};
    pcsem_scene *scene = NULL;
    must(synth_scene(&scene, context, (synth_options){.kind = kind, .points = 20}));
    for (size_t i = 0; i < PCS_COUNT(NAMES) - (kind == SYNTH_LANDSCAPE); i++) {
        char path[64];
        snprintf(path, sizeof path, NAMES[i], (int)kind);
        pcsem_write_options options = {.size = sizeof options, .encoding = (pcsem_encoding)(i % 3)};
        must(pcsem_scene_write(scene, path, &options));
    }
    pcsem_scene_free(scene);
}

static void write_models(void) {
    static const char *const PRESETS[] = {"default", "fast", "koppula", "shapovalov"};
    pcsem_scene *scene = NULL;
    must(synth_scene(&scene, context, (synth_options){.kind = SYNTH_STREET, .points = 600}));
    for (size_t i = 0; i < PCS_COUNT(PRESETS); i++) {
        pcsem_segment_options segments = {.size = sizeof segments, .preset = PRESETS[i]};
        pcsem_learn_options learn = {.size = sizeof learn, .effort = 0.01, .landmarks = 4};
        pcsem_train_options options = {
            .size = sizeof options, .segments = &segments, .learn = &learn};
        pcsem_model *model = NULL;
        char path[64];
        snprintf(path, sizeof path, "model/%s", PRESETS[i]);
        must(pcsem_model_train(&model, context, (const pcsem_scene *const *)&scene, 1, &options));
        must(pcsem_model_save(model, context, path));
        pcsem_model_free(model);
    }
    pcsem_scene_free(scene);
}

int main(void) {
    static const char *const FOLDERS[] = {"ply",   "pcd",   "las",     "laz",   "table",
                                          "kitti", "image", "classes", "model", "uai"};
    must(pcsem_context_create(&context, NULL));
    for (size_t i = 0; i < PCS_COUNT(FOLDERS); i++) {
        must(pcs_make_folder(context, FOLDERS[i]));
    }
    write_texts();
    for (synth_kind kind = SYNTH_ROOM; kind <= SYNTH_LANDSCAPE; kind++) {
        write_scenes(kind);
    }
    must(pcs_write_png(context, "image/colour.png", (const uint8_t *)"red, green and blue", 3, 2));
    write_models();
    pcsem_context_free(context);
    return EXIT_SUCCESS;
}
