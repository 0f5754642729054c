/* pcsem cv */
#include "program.h"

static pcsem_status cross_validate(program *program) {
    pcsem_train_options training;
    TRY(prepare_training(program, &training));
    pcsem_cv_options options;
    PCSEM_INIT(&options);
    options.folds = program->settings.folds;
    options.train = &training;
    options.infer = &program->settings.infer;
    TRY(pcsem_cross_validate(&program->scores, program->context, all_scenes(program),
                             program->scene_count, &options));
    return print_scores(program, true);
}

static const option_group own_options = {
    "Folds", OPTIONS({"folds", "N", COUNT, SETTING(folds), 2, 1e6,
                      "How many folds; by default 4, or one a scene if there are fewer."})};

const command cv_command = {
    .name = "cv",
    .summary = "Cross-validate training, with folds by scene.",
    .usage = "[--folds N] [OPTION...] SCENE...",
    .description = "Splits the scenes into folds, trains on all but one fold and labels that one, "
                   "and prints the scores of all the folds together. Every choice, such as the "
                   "SVM's C, is made inside the training folds.",
    .examples = {"pcsem cv --folds 3 --preset fast street-1.ply street-2.ply street-3.ply"},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .groups = {&own_options, &cutting_options, &learning_options, &inference_options,
               &reading_options, &report_options, &common_options},
    .run = cross_validate};
