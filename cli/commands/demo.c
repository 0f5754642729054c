/* pcsem demo */
#include "program.h"
#include "synth/synth.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    UNSEEN_SCENES = 2,
    DEFAULT_POINTS = 150000
};

typedef struct showcase {
    const char *name;
    synth_kind kind;
    size_t training_scenes;
} showcase;

/* DIR/NAME, then -NUMBER unless that is 0, then `ending`. */
static const char *path_of(program *program, const showcase *show, size_t number,
                           const char *ending) {
    size_t size = strlen(program->settings.output) + strlen(ending) + 64;
    char *path = take(program, size, 1);
    int used = snprintf(path, size, "%s/%s", program->settings.output, show->name);
    if (number > 0) {
        used += snprintf(path + used, size - (size_t)used, "-%zu", number);
    }
    snprintf(path + used, size - (size_t)used, "%s", ending);
    return path;
}

static pcsem_status generate(program *program, const showcase *show, size_t number) {
    const settings *settings = &program->settings;
    synth_options options = {.kind = show->kind,
                             .seed = 100 * settings->seed + number,
                             .points = settings->points > 0 ? settings->points : DEFAULT_POINTS};
    pcsem_scene **scene = add_scene(program);
    TRY(synth_scene(scene, program->context, options));
    return pcsem_scene_write(*scene, path_of(program, show, number, ".ply"), NULL);
}

static pcsem_status learn(program *program, const showcase *show) {
    TRY(synth_classes(&program->classes, program->context, (synth_options){.kind = show->kind}));
    TRY(pcsem_classes_write(program->classes, program->context,
                            path_of(program, show, 0, "-classes.txt")));
    for (size_t number = 1; number <= show->training_scenes; number++) {
        TRY(generate(program, show, number));
    }
    pcsem_train_options options;
    PCSEM_INIT(&options);
    options.classes = program->classes;
    options.notes = "Trained on generated scenes, as a demonstration.";
    TRY(pcsem_model_train(&program->model, program->context, all_scenes(program),
                          program->scene_count, &options));
    drop_scenes(program, 0);
    return pcsem_model_save(program->model, program->context, path_of(program, show, 0, ".model"));
}

static pcsem_status exhibit(program *program, const showcase *show, pcsem_scene *scene,
                            const pcsem_labels *labels) {
    char title[128];
    snprintf(title, sizeof title, "An unseen synthetic %s, labelled by pcsem", show->name);
    pcsem_render_options options;
    PCSEM_INIT(&options);
    options.classes = program->classes;
    options.title = title;
    TRY(pcsem_scene_set_labels(scene, labels->codes, NULL, NULL));
    TRY(pcsem_scene_write(scene, path_of(program, show, 0, "-labelled.ply"), NULL));
    return pcsem_render(scene, path_of(program, show, 0, ".png"), &options);
}

static pcsem_status present(program *program, const showcase *show) {
    TRY(learn(program, show));
    TRY(pcsem_scores_create(&program->scores, program->context, program->classes));
    for (size_t i = 0; i < UNSEEN_SCENES; i++) {
        TRY(generate(program, show, show->training_scenes + 1 + i));
        pcsem_labels labels;
        TRY(score_scene(program, program->scenes[i], &labels));
        if (i == 0) {
            TRY(exhibit(program, show, program->scenes[0], &labels));
        }
    }
    clear_progress();
    printf("Synthetic %ss: trained on %zu, scored on %d unseen ones.\n\n", show->name,
           show->training_scenes, UNSEEN_SCENES);
    TRY(print_scores(program, false));
    printf("Picture: %s\n\n", path_of(program, show, 0, ".png"));
    fflush(stdout);
    clear_program(program);
    return PCSEM_OK;
}

static pcsem_status demonstrate(program *program) {
    static const showcase shows[] = {{"room", SYNTH_ROOM, 6}, {"street", SYNTH_STREET, 4}};
    settings *settings = &program->settings;
    settings->output = settings->operand_count > 0 ? settings->operands[0] : "pcsem-demo";
    if (mkdir(settings->output, 0777) != 0 && errno != EEXIST) {
        return fail(program, "%s: cannot make the folder: %s", settings->output, strerror(errno));
    }
    for (size_t i = 0; i < COUNT_OF(shows); i++) {
        TRY(present(program, &shows[i]));
    }
    printf("The data is synthetic, so these scores say little about real scans.\n"
           "The scenes, class tables and models are in %s, to try other commands on.\n",
           settings->output);
    return PCSEM_OK;
}

static const option_group own_options = {
    "Scenes", OPTIONS({"points", "N", COUNT, SETTING(points), 1000, 1e7,
                       "The points in each scene; by default 150000."},
                      {"seed", "N", COUNT, SETTING(seed), 0, 1e15, "Generate other scenes."})};

const command demo_command = {
    .name = "demo",
    .summary = "Generate rooms and streets, train, label, score and draw.",
    .usage = "[OPTION...] [DIR]",
    .description =
        "Generates furnished rooms and streets with sensor noise, trains on some, labels "
        "the others, prints the scores and draws the results. Everything is written to "
        "DIR, by default pcsem-demo.",
    .examples = {"pcsem demo --seed 2 second-demo"},
    .max_operands = 1,
    .groups = {&own_options, &common_options},
    .run = demonstrate};
