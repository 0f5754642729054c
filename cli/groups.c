/* The options that several commands share. */
#include "options.h"

const option_group common_options = {
    "General",
    OPTIONS({"threads", "N", COUNT, SETTING(threads), 0, PCSEM_MAX_THREADS,
             "Threads to work on; by default, or with 0, one for each core. Results do not "
             "depend on it."},
            {"quiet", NULL, FLAG, SETTING(quiet), 0, 0,
             "Print only the results that were asked for, warnings and errors."},
            {"verbose", NULL, FLAG, SETTING(verbose), 0, 0,
             "Also print details, such as the time that each stage takes."},
            {"help", NULL, FLAG, SETTING(help), 0, 0, "Print the command's help."})};

const option_group report_options = {
    "Report", OPTIONS({"json", NULL, FLAG, SETTING(json), 0, 0, "Print the report as JSON."})};

const option_group reading_options = {
    "Reading scenes",
    OPTIONS({"label-field", "NAME", TEXT, SETTING(read.label_field), 0, 0,
             "The field that holds class codes, if its name is unusual or there are several."},
            {"columns", "NAMES", TEXT, SETTING(read.columns), 0, 0,
             "The columns of a text or KITTI file, such as x,y,z,intensity,label."},
            {"units", "UNIT[,Z_UNIT]", LENGTHS, SETTING(units), 0, 0,
             "The unit of the coordinates: m, cm, mm, ft, us-ft, in, or a number of metres. By "
             "default it comes from the CRS, and without one it is m."},
            {"up", "DIRECTION", UP, SETTING(read), 0, 0,
             "Which way is up: an axis such as y or -y, a vector X,Y,Z, or auto to estimate it. "
             "By default it is z, and is estimated for RGB-D frames and camera-frame clouds."},
            {"pixel-stride", "N", COUNT, SETTING(read.pixel_stride), 1, 1024,
             "Take every Nth row and column of RGB-D frames."})};

const option_group writing_options = {
    "Writing scenes",
    OPTIONS({"in-place", NULL, FLAG, SETTING(write.replace_input), 0, 0,
             "Replace the input, once the new file is complete. Then -o can be left out."},
            {"encoding", "binary|ascii|compressed", CHOICE, SETTING(write.encoding), 0, 0,
             "How a PCD file stores its points."})};

const option_group cutting_options = {
    "Classes, segments and features",
    OPTIONS({"classes", "FILE", TEXT, SETTING(classes), 0, 0,
             "The class table, with one \"CODE[,CODE...] NAME\" a line. By default every code "
             "found is a class, except 0."},
            {"unlabelled", "CODES", CODES, SETTING(unlabelled), 0, 0,
             "Codes that mean \"not labelled\", such as 1 in a partly classified LAS file."},
            {"preset", "default|fast|koppula|shapovalov", NAMES, SETTING(segments.preset), 0, 0,
             "A choice of every part of the pipeline. Other options change single parts."},
            {"method", "merge|grow|rtree|given", NAMES, SETTING(segments.segmenter), 0, 0,
             "The segmenter, and any parameters as NAME:KEY=VALUE. given takes the ids in the "
             "scene's field \"segment\"."},
            {"node-features", "LIST", TEXT, SETTING(segments.node_features), 0, 0,
             "Features of segments, such as spin-image:radius=1.5. A list that starts with + adds "
             "to the preset's. \"pcsem help parts\" lists them."},
            {"edge-features", "LIST", TEXT, SETTING(segments.edge_features), 0, 0,
             "The same for pairs of segments."},
            {"connect", "touching|range|nearest", CHOICE, SETTING(segments.edge_rule), 1, 0,
             "Which segments are joined by an edge."},
            {"context-range", "METRES", NUMBER, SETTING(segments.context_range), 0, 1e4,
             "How far apart segments can be that are joined by range."},
            {"voxel", "METRES", NUMBER, SETTING(segments.voxel), 0, 1e4,
             "The side of a voxel. By default it is chosen from the data."},
            {"channels", "LIST", TEXT, SETTING(segments.channels), 0, 0,
             "Any of colour,intensity,returns,view, or none for geometry alone. By default a "
             "channel is used if it helps."})};

const option_group learning_options = {
    "Learning",
    OPTIONS({"patch", "[CLASS=]FILE", PATCH, SETTING(patches), 0, 0,
             "A cloud cut out of the SCENE before it, which labels that scene by position: as "
             "CLASS, a name or a code, or else with its own class field. May be repeated."},
            {"indoor-attributes", NULL, FLAG, SETTING(indoor_attributes), 0, 0,
             "Also learn ten attributes, such as furniture and seating, given to the classes by "
             "their names. A class table can list attributes of its own."},
            {"context", "none|potts|associative|object|non-associative|parsimonious", CHOICE,
             SETTING(learn.edges), 1, 0,
             "Which pairs of classes the edges have weights for; none trains without edges."},
            {"map", "linear|bins|rbf|trees", CHOICE, SETTING(learn.node_map), 1, 0,
             "The feature map of the nodes."},
            {"edge-map", "linear|bins|rbf|trees", CHOICE, SETTING(learn.edge_map), 1, 0,
             "The feature map of the edges."},
            {"landmarks", "N", COUNT, SETTING(learn.landmarks), 1, PCSEM_MAX_LANDMARKS,
             "The landmarks of an RBF map."},
            {"use", "all|appearance|shape", CHOICE, SETTING(learn.columns), 0, 0,
             "Which kinds of feature the model may use."},
            {"loss", "balanced|hamming|inverse", CHOICE, SETTING(learn.loss), 1, 0,
             "An error costs more in a rare class, the same in all, or in inverse proportion to "
             "the size of its class."},
            {"oracle", "trws|qpbo", CHOICE, SETTING(learn.oracle), 1, 0,
             "How training finds the labelling that most violates the margin."},
            {"solver", "cutting-planes|frank-wolfe", CHOICE, SETTING(learn.solver), 1, 0,
             "How the SVM is optimised."},
            {"svm-c", "C", NUMBER, SETTING(learn.c), 0, 1e12,
             "The SVM's weight on the loss. By default it is chosen by validation."},
            {"tolerance", "SHARE", NUMBER, SETTING(learn.tolerance), 0, 1,
             "The SVM's duality gap at which to stop, as a share of its objective."},
            {"effort", "FACTOR", NUMBER, SETTING(learn.effort), 0, 100,
             "Scales the work of training: 1 is usual, 0.2 is light."},
            {"seed", "N", COUNT, SETTING(seed), 0, 1e15, "Varies the random choices."})};

const option_group model_options = {
    "Model", OPTIONS({"model", "MODEL", TEXT, SETTING(model), 0, 0,
                      "A model that train wrote. By default, the built-in airborne model."})};

const option_group inference_options = {
    "Inference",
    OPTIONS(
        {"backend", BACKENDS, NAMES, SETTING(infer.backend), 0, 0, "What minimises the energy."},
        {"rule", "exactly-one|at-most-one|any-number", CHOICE, SETTING(infer.rule), 0, 0,
         "How many classes a segment takes; at-most-one leaves unknown objects unlabelled."},
        {"time-limit", "SECONDS", NUMBER, SETTING(infer.time_limit), 0, 1e9,
         "Stop the back end after this long, with the best labelling so far."},
        {"never", "CODES", CODES, SETTING(never), 0, 0,
         "Never give these codes: their points take the next best class."},
        {"min-confidence", "SHARE", NUMBER, SETTING(infer.min_confidence), -1e-300, 1,
         "Leave points unlabelled if their confidence, from 0 to 1, is lower."})};
