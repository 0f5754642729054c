/* Feeds libFuzzer's inputs to the parser named PARSER, in the current folder, and then uses
 * whatever it accepts. It stops after PCSEM_FUZZ_SECONDS of processor time, which a busy machine
 * cannot shorten. */
#include "io/image.h"
#include "io/output.h"
#include "scene/scene.h"

#include <pcsem/pcsem.h>
#include <synth/synth.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LARGEST_ALLOCATION = 128 << 20,
    SECONDS_AN_INPUT = 20,
    MOST_POINTS_WRITTEN = 20000
};

static pcsem_context *context;

static void *allocate(void *user, size_t bytes) {
    (void)user;
    return bytes <= LARGEST_ALLOCATION ? malloc(bytes) : NULL;
}

static void release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static void insist(bool condition) {
    if (!condition) {
        fprintf(stderr, "a promise was broken: %s\n", pcsem_context_error(context));
        abort();
    }
}

static void use_scene(pcsem_scene *scene) {
    pcsem_scene_info info = {.size = sizeof info};
    insist(pcsem_scene_describe(scene, &info) == PCSEM_OK);
    (void)pcsem_scene_get_up(scene, (double[3]){0});
    int32_t *codes = calloc(scene->count + 1, sizeof *codes);
    insist(codes);
    (void)pcsem_scene_get_labels(scene, codes);
    (void)pcsem_scene_set_labels(scene, codes, NULL, NULL);
    for (pcs_channel channel = 0; channel < PCS_CHANNEL_COUNT; channel++) {
        pcs_scene_channel(scene, channel, 0, scene->count, (float *)codes);
    }
    free(codes);
}

/* What is read can be written in any format, and what is written can be read. */
static void fuzz_scene(const char *path, size_t size) {
    static const char *const OUTPUTS[] = {"out.ply", "out.pcd", "out.las", "out.csv", "out.laz"};
    pcsem_scene *scene = NULL;
    pcsem_scene *copy = NULL;
    if (pcsem_scene_read(&scene, context, path, NULL) == PCSEM_OK &&
        scene->count <= MOST_POINTS_WRITTEN) {
        use_scene(scene);
        const char *output = OUTPUTS[size % PCS_COUNT(OUTPUTS)];
        pcsem_write_options options = {.size = sizeof options,
                                       .encoding = (pcsem_encoding)(size % 3)};
        if (pcsem_scene_write(scene, output, &options) == PCSEM_OK) {
            pcsem_status status = pcsem_scene_read(&copy, context, output, NULL);
            insist(status == PCSEM_OK
                       ? copy->count == scene->count
                       : status == PCSEM_ERROR_LIMIT || status == PCSEM_ERROR_MEMORY);
        }
    }
    pcsem_scene_free(copy);
    pcsem_scene_free(scene);
}

static void fuzz_image(const uint8_t *data, size_t size) {
    for (pcs_image_kind kind = PCS_IMAGE_COLOUR; kind <= PCS_IMAGE_CODES; kind++) {
        pcs_arena arena = pcs_arena_new(context);
        (void)pcs_decode_image(context, data, size, kind, &arena, &(pcs_image){0});
        pcs_arena_release(&arena);
    }
}

/* The checksum is put right, or no change would get past it. */
static void fuzz_model(const uint8_t *data, size_t size) {
    static pcsem_scene *scene;
    if (!scene) {
        insist(synth_scene(&scene, context, (synth_options){.kind = SYNTH_STREET, .points = 60}) ==
               PCSEM_OK);
    }
    uint32_t checksum = 0;
    uint8_t *bytes = malloc(size + 1);
    insist(bytes);
    memcpy(bytes, data, size);
    if (size >= sizeof checksum) {
        checksum = (uint32_t)crc32_z(0, bytes, size - sizeof checksum);
        memcpy(bytes + size - sizeof checksum, &checksum, sizeof checksum);
    }
    pcsem_model *model = NULL;
    pcsem_infer *infer = NULL;
    pcsem_infer_options options = {.size = sizeof options, .outputs = PCSEM_OUTPUT_CONFIDENCE};
    if (pcsem_model_load_memory(&model, context, bytes, size) == PCSEM_OK &&
        pcsem_infer_create(&infer, context, model, &options) == PCSEM_OK) {
        (void)pcsem_infer_label(infer, scene, &(const pcsem_labels *){NULL});
    }
    pcsem_infer_free(infer);
    pcsem_model_free(model);
    free(bytes);
}

static void fuzz_file(const uint8_t *data, size_t size) {
    const char *path = strcmp(PARSER, "kitti") == 0 ? "in.bin" : "in." PARSER;
    insist(pcs_write_file(context, path, data, size) == PCSEM_OK);
    if (strcmp(PARSER, "classes") == 0) {
        pcsem_classes *classes = NULL;
        if (pcsem_classes_read(&classes, context, path) == PCSEM_OK) {
            insist(pcsem_classes_write(classes, context, "out.txt") == PCSEM_OK);
        }
        pcsem_classes_free(classes);
    } else if (strcmp(PARSER, "uai") == 0) {
        pcsem_mrf *problem = NULL;
        (void)pcsem_mrf_read_uai(&problem, context, path);
        pcsem_mrf_free(problem);
    } else {
        if (strcmp(PARSER, "kitti") == 0) {
            insist(pcs_write_file(context, "in.label", data, size / 4) == PCSEM_OK);
        }
        fuzz_scene(path, size);
    }
}

static void on_timeout(int signal_number) {
    (void)signal_number;
    abort();
}

static void keep_time(void) {
    static unsigned long runs;
    const char *budget = getenv("PCSEM_FUZZ_SECONDS");
    double seconds = (double)clock() / CLOCKS_PER_SEC;
    if (budget && seconds >= strtod(budget, NULL)) {
        printf("%s: %lu inputs in %.1f minutes of processor time\n", PARSER, runs, seconds / 60);
        fflush(stdout);
        _exit(EXIT_SUCCESS);
    }
    runs++;
    signal(SIGVTALRM, on_timeout);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_sec = SECONDS_AN_INPUT}}, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!context) {
        pcsem_context_options options = {
            .size = sizeof options, .threads = 1, .allocate = allocate, .release = release};
        insist(pcsem_context_create(&context, &options) == PCSEM_OK);
    }
    keep_time();
    if (strcmp(PARSER, "image") == 0) {
        fuzz_image(data, size);
    } else if (strcmp(PARSER, "model") == 0) {
        fuzz_model(data, size);
    } else {
        fuzz_file(data, size);
    }
    return 0;
}
