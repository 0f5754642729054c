/* pcsem render */
#include "program.h"

static pcsem_status render(program *program) {
    settings *settings = &program->settings;
    pcsem_render_options *options = &settings->render;
    bool runs_model = settings->model || settings->built_in;
    if (options->paint == PCSEM_PAINT_ERROR && !runs_model && !settings->predicted) {
        return misuse(program, "--by error needs -m MODEL, --built-in or --predicted FIELD");
    }
    if (!settings->output) {
        return misuse(program, "say where to write the picture, with -o FILE.png");
    }
    TRY(check_picture(program, settings->output));
    TRY(read_classes(program));
    options->classes = program->classes;
    if (runs_model) {
        TRY(open_model(program));
        options->classes =
            program->classes ? program->classes : pcsem_model_classes(program->model);
    }
    TRY(read_scene(program, settings->operands[0]));
    if (runs_model || settings->predicted) {
        settings->infer.outputs = PCSEM_OUTPUT_CONFIDENCE | PCSEM_OUTPUT_SEGMENTS;
        pcsem_labels labels;
        TRY(predict(program, program->scenes[0], &labels));
        options->codes = labels.codes;
        options->segments = labels.segments;
        options->confidence = labels.confidence;
    }
    return pcsem_render(program->scenes[0], settings->output, options);
}

static const option_group own_options = {
    "Picture",
    OPTIONS(
        {"output", "FILE.png", TEXT, SETTING(output), 0, 0, "The picture to write."},
        {"by", "class|segment|confidence|error|colour|elevation", CHOICE, SETTING(render.paint), 1,
         0,
         "What the colours show. By default classes if there are any, else the points' own "
         "colour, else elevation. Without a model, segments and confidence come from the fields "
         "of those names."},
        {"classes", "FILE", TEXT, SETTING(classes), 0, 0,
         "The class table, for the legend's names and colours."},
        {"model", "MODEL", TEXT, SETTING(model), 0, 0, "Draw what this model makes of the scene."},
        {"built-in", NULL, FLAG, SETTING(built_in), 0, 0,
         "The same with the built-in airborne model."},
        {"predicted", "FIELD", TEXT, SETTING(predicted), 0, 0,
         "Draw the codes in this field; with --by error, against the class field."},
        {"view", "both|top|oblique", CHOICE, SETTING(render.views), 0, 0, "Which views to draw."},
        {"turn", "DEGREES", NUMBER, SETTING(render.turn), -360, 360,
         "Turn the oblique view about the vertical."},
        {"whole", NULL, FLAG, SETTING(render.whole), 0, 0,
         "Keep a room's ceiling and near walls, which are otherwise cut away."},
        {"width", "PIXELS", COUNT, SETTING(render.width), PCSEM_MIN_PICTURE_WIDTH,
         PCSEM_MAX_PICTURE_WIDTH, "The picture's width; by default 1600."},
        {"title", "TEXT", TEXT, SETTING(render.title), 0, 0, "A line above the views."})};

const command render_command = {
    .name = "render",
    .summary = "Draw a scene as a PNG picture.",
    .usage = "-o FILE.png [--by WHAT] [OPTION...] SCENE",
    .description = "Draws a scene upright, from above and at an angle, with a scale and a legend.",
    .examples = {"pcsem render -o street.png --classes classes.txt street-1.ply",
                 "pcsem render -o errors.png --by error -m street.model street-3.ply"},
    .min_operands = 1,
    .max_operands = 1,
    .groups = {&own_options, &reading_options, &common_options},
    .run = render};
