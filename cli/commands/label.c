/* pcsem label */
#include "program.h"

static pcsem_status label(program *program) {
    settings *settings = &program->settings;
    const char *output = NULL;
    TRY(choose_output(program, &output));
    TRY(open_model(program));
    TRY(read_scene(program, settings->operands[0]));
    pcsem_scene *scene = program->scenes[0];
    settings->infer.outputs = (settings->confidence ? PCSEM_OUTPUT_CONFIDENCE : 0U) |
                              (settings->height ? PCSEM_OUTPUT_HEIGHT : 0U);
    pcsem_labels labels;
    TRY(predict(program, scene, &labels));
    settings->relabel.classes = pcsem_model_classes(program->model);
    TRY(pcsem_scene_set_labels(scene, labels.codes, &settings->relabel, NULL));
    if (labels.confidence) {
        TRY(pcsem_scene_set_field(scene, "confidence", PCSEM_FLOAT32, labels.confidence, 0));
    }
    if (labels.height) {
        TRY(pcsem_scene_set_field(scene, "height", PCSEM_FLOAT32, labels.height, 0));
    }
    return pcsem_scene_write(scene, output, &settings->write);
}

static const option_group own_options = {
    "Output",
    OPTIONS({"output", "OUT", TEXT, SETTING(output), 0, 0, "The file to write."},
            {"confidence", NULL, FLAG, SETTING(confidence), 0, 0, "Add the field \"confidence\"."},
            {"height", NULL, FLAG, SETTING(height), 0, 0, "Add the height above ground."})};

const command label_command = {
    .name = "label",
    .summary = "Give every point its class.",
    .usage = "[-m MODEL] -o OUT [OPTION...] SCENE...",
    .description = "Keeps every point, in order, with every field, and sets the class field.",
    .examples = {"pcsem label -o labelled.laz tile.laz"},
    .min_operands = 1,
    .max_operands = 1,
    .groups = {&model_options, &own_options, &inference_options, &reading_options, &writing_options,
               &common_options},
    .run = label};
