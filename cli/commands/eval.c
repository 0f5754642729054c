/* pcsem eval */
#include "program.h"

/* The table in which truth and predictions are compared. */
static pcsem_status create_scores(program *program) {
    if (!program->classes && !program->model) {
        TRY(pcsem_classes_from_scenes(&program->classes, program->context, all_scenes(program), 1,
                                      NULL, 0));
    }
    const pcsem_classes *classes =
        program->classes ? program->classes : pcsem_model_classes(program->model);
    if (program->model && pcsem_classes_attribute_name(pcsem_model_classes(program->model), 0) &&
        !program->classes) {
        program->settings.infer.outputs = PCSEM_OUTPUT_ATTRIBUTES;
    }
    return pcsem_scores_create(&program->scores, program->context, classes);
}

static pcsem_status evaluate(program *program) {
    settings *settings = &program->settings;
    if (settings->predicted && !settings->classes && !settings->model &&
        settings->operand_count > 1) {
        return misuse(program, "to score a field of several scenes, give --classes");
    }
    settings->infer.label_noise = 1;
    TRY(read_classes(program));
    if (!settings->predicted || settings->model) {
        TRY(open_model(program));
    }
    for (size_t i = 0; i < settings->operand_count; i++) {
        TRY(read_scene(program, settings->operands[i]));
        if (i == 0) {
            TRY(create_scores(program));
        }
        pcsem_labels labels;
        TRY(score_scene(program, program->scenes[0], &labels));
        drop_scenes(program, 0);
    }
    return print_scores(program, true);
}

static const option_group own_options = {
    "Scoring",
    OPTIONS(
        {"classes", "FILE", TEXT, SETTING(classes), 0, 0,
         "The class table in which both true and given codes are read. By default, the model's."},
        {"predicted", "FIELD", TEXT, SETTING(predicted), 0, 0,
         "Score the codes in this field, and run no model."})};

const command eval_command = {
    .name = "eval",
    .summary = "Score a model on labelled scenes.",
    .usage = "[-m MODEL] [--classes FILE] [OPTION...] SCENE...",
    .description = "Labels each scene afresh and compares the result with its class field. Prints "
                   "each class's precision, recall and IoU, their averages over the classes that "
                   "are present, and the confusion matrix, for all the scenes together.",
    .examples = {"pcsem eval -m street.model street-3.ply",
                 "pcsem eval --classes asprs.txt --json tile.las"},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .groups = {&model_options, &own_options, &inference_options, &reading_options, &report_options,
               &common_options},
    .run = evaluate};
