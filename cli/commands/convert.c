/* pcsem convert */
#include "program.h"

static pcsem_status convert(program *program) {
    const char *output = NULL;
    TRY(choose_output(program, &output));
    TRY(read_scene(program, program->settings.operands[0]));
    return pcsem_scene_write(program->scenes[0], output, &program->settings.write);
}

static const option_group own_options = {
    "Output",
    OPTIONS({"output", "OUT", TEXT, SETTING(output), 0, 0,
             "The file to write: .las, .laz, .ply, .pcd, .xyz, .csv, .txt, .pts or .bin."})};

const command convert_command = {
    .name = "convert",
    .summary = "Write a scene in another format.",
    .usage = "-o OUT [OPTION...] SCENE",
    .description = "Writes every point, in order, with every field, in the format that OUT's "
                   "extension names. It warns of anything that the format cannot hold.",
    .examples = {"pcsem convert -o tile.ply tile.las",
                 "pcsem convert -o points.las --columns x,y,z,intensity,label points.txt"},
    .min_operands = 1,
    .max_operands = 1,
    .groups = {&own_options, &reading_options, &writing_options, &common_options},
    .run = convert};
