/* pcsem train */
#include "program.h"

#include <sys/stat.h>

/* In "train -o *.ply", with the model's name forgotten, the first scene would be lost. */
static pcsem_status protect_scene(program *program, const char *path) {
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size > 0 && !pcsem_is_model_file(path)) {
        if (read_scene(program, path) == PCSEM_OK) {
            return fail(program, "%s: it is a scene, so a model will not replace it", path);
        }
        drop_scenes(program, 0);
    }
    return PCSEM_OK;
}

static pcsem_status train(program *program) {
    const settings *settings = &program->settings;
    if (!settings->output) {
        return misuse(program, "say where to write the model, with -o MODEL");
    }
    TRY(check_output(program, settings->output));
    TRY(protect_scene(program, settings->output));
    double start = seconds_now();
    pcsem_train_options options;
    TRY(prepare_training(program, &options));
    TRY(pcsem_model_train(&program->model, program->context, all_scenes(program),
                          program->scene_count, &options));
    TRY(pcsem_model_save(program->model, program->context, settings->output));
    add_text(program->report, "model", settings->output);
    report_model(program);
    add_rounded(program->report, "seconds", seconds_now() - start);
    if (settings->json || !settings->quiet) {
        print_report(program);
    }
    return PCSEM_OK;
}

static const option_group own_options = {
    "Output", OPTIONS({"output", "MODEL", TEXT, SETTING(output), 0, 0, "The model file to write."},
                      {"notes", "TEXT", TEXT, SETTING(notes), 0, 0,
                       "Text to keep in the model, such as the credit for its training data."})};

const command train_command = {
    .name = "train",
    .summary = "Learn a model from labelled scenes.",
    .usage = "-o MODEL [--classes FILE] [--preset NAME] [OPTION...] SCENE...",
    .description = "Learns a model from scenes that have a class field. They may be partly "
                   "labelled, and one can be enough. The scale, the channels and the weight of "
                   "context are chosen from the data.",
    .examples = {"pcsem train -o street.model --classes classes.txt street-1.ply street-2.ply",
                 "pcsem train -o quick.model --preset fast --channels none street-1.ply",
                 "pcsem train -o cut.model site.ply --patch car=cars.ply --patch road=road.ply"},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .groups = {&own_options, &cutting_options, &learning_options, &reading_options, &report_options,
               &common_options},
    .run = train};
