/* Training a model on labelled scenes, keeping it in a file, and labelling scenes with it. */
#ifndef PCSEM_MODEL_H
#define PCSEM_MODEL_H

#include <pcsem/mrf.h>
#include <pcsem/segments.h>

#ifdef __cplusplus
extern "C" {
#endif

/** All that labelling needs. It never changes, so threads and contexts may share it. It may outlive
 *  the context that made it, though not that context's allocator. */
typedef struct pcsem_model pcsem_model;

/** How to train. */
typedef struct pcsem_train_options {
    size_t size;
    /** The preset, and any changes to how it cuts and describes scenes. */
    const pcsem_segment_options *segments;
    /** Changes to how the preset learns. */
    const pcsem_learn_options *learn;
    /** Its attributes are learned too. NULL makes every code found a class, except 0. */
    const pcsem_classes *classes;
    /** Codes to treat as unlabelled. */
    const int32_t *unlabelled;
    size_t unlabelled_count;
    /** Free text kept in the model, such as the credit for its training data. */
    const char *notes;
} pcsem_train_options;

/** Trains on scenes that have a class field. They may be partly labelled; one can be enough. The
 *  points per class, and the choices made, go to the log at PCSEM_LOG_INFO. */
PCSEM_API pcsem_status pcsem_model_train(pcsem_model **out, pcsem_context *context,
                                         const pcsem_scene *const *scenes, size_t scene_count,
                                         const pcsem_train_options *options);

/** Opens a model file. Any custom segmenter or feature that it uses must be registered first. */
PCSEM_API pcsem_status pcsem_model_load(pcsem_model **out, pcsem_context *context,
                                        const char *path);

/** The same, from the file's bytes. */
PCSEM_API pcsem_status pcsem_model_load_memory(pcsem_model **out, pcsem_context *context,
                                               const void *bytes, size_t size);

/** The built-in model for airborne LiDAR, which writes ASPRS codes 1, 2, 5 and 6. Labelling with it
 *  fails with PCSEM_ERROR_DATA on a scene that is plainly not airborne. */
PCSEM_API pcsem_status pcsem_model_airborne(pcsem_model **out, pcsem_context *context);

/** Writes a model file. On failure an existing file is left as it was. */
PCSEM_API pcsem_status pcsem_model_save(const pcsem_model *model, pcsem_context *context,
                                        const char *path);

/** Frees a model, after every pcsem_infer and pcsem_finder that uses it. */
PCSEM_API void pcsem_model_free(pcsem_model *model);

/** Non-zero if the file starts as a model file does. */
PCSEM_API int pcsem_is_model_file(const char *path);

/** The model's classes, which it owns. */
PCSEM_API const pcsem_classes *pcsem_model_classes(const pcsem_model *model);

/** What a model holds. Later releases may append fields. */
typedef struct pcsem_model_info {
    /** These are NULL in a model that was trained on graphs, which cannot label scenes. */
    const char *preset;
    const char *segmenter;
    const char *node_features;
    const char *edge_features;
    pcsem_edge_rule edge_rule;
    /** The pcsem_channel bits that it uses. */
    uint32_t channels;
    /** In metres. */
    double voxel;
    double context_range;
    /** How far, in metres, the features of a point look. */
    double reach;
    /** The columns of its graphs. */
    size_t node_width;
    size_t edge_width;
    /** With every choice made. */
    const pcsem_learn_options *learn;
    /** The mean IoU, from 0 to 1, on places held out of training; 0 if none were. */
    double validation_iou;
    /** For each class, its labelled points, or nodes, in training. */
    const uint64_t *class_points;
    const char *notes;
} pcsem_model_info;

/** Says what a model holds. The model owns the result. */
PCSEM_API const pcsem_model_info *pcsem_model_describe(const pcsem_model *model);

/** Labels scenes with one model, and keeps its buffers from scene to scene. One per thread. */
typedef struct pcsem_infer pcsem_infer;

/** What labelling can give besides codes; combine with `|`. */
typedef enum pcsem_output {
    PCSEM_OUTPUT_CONFIDENCE = 1,
    PCSEM_OUTPUT_HEIGHT = 2,
    PCSEM_OUTPUT_SEGMENTS = 4,
    PCSEM_OUTPUT_ATTRIBUTES = 8
} pcsem_output;

/** How to label. */
typedef struct pcsem_infer_options {
    size_t size;
    /** As in pcsem_mrf_options. */
    const char *backend;
    double time_limit;
    /** PCSEM_RULE_AT_MOST_ONE leaves unknown objects unlabelled. */
    pcsem_label_rule rule;
    /** pcsem_output bits. */
    uint32_t outputs;
    /** Codes never to give: their points take the next best class. */
    const int32_t *never;
    size_t never_count;
    /** Points whose confidence is lower come back unlabelled. */
    double min_confidence;
    /** With `split_vegetation`, the heights in metres at which low vegetation becomes medium, and
     *  medium high; 0 and 0 are 0.5 and 2. */
    double vegetation_heights[2];
    /** Not 0 to write the class that code 5 belongs to as ASPRS 3, 4 or 5, by height. */
    int split_vegetation;
    /** Not 0 to label LAS noise and withheld points like any other, as scoring does. Otherwise they
     *  touch no feature and come back unlabelled. */
    int label_noise;
} pcsem_infer_options;

/** One value for each point of a scene, or node of a graph, in order. An array that was not asked
 *  for is NULL. Later releases may append fields. */
typedef struct pcsem_labels {
    size_t count;
    /** The user's class codes, or PCSEM_UNLABELLED. */
    const int32_t *codes;
    /** The chance, from 0 to 1, that the code is right. */
    const float *confidence;
    /** Metres above the ground; NaN for a point that is left out. */
    const float *height;
    /** The segment, or -1. */
    const int32_t *segments;
    /** A bit for each of the model's attributes. */
    const uint32_t *attributes;
} pcsem_labels;

/** Binds a model, which must outlive the result, to a context and a back end. */
PCSEM_API pcsem_status pcsem_infer_create(pcsem_infer **out, pcsem_context *context,
                                          const pcsem_model *model,
                                          const pcsem_infer_options *options);

/** Frees the buffers, and with them the last result. */
PCSEM_API void pcsem_infer_free(pcsem_infer *infer);

/** Labels a scene without changing it; pcsem_scene_set_labels() stores the codes there. `infer`
 *  owns the result, until its next call. */
PCSEM_API pcsem_status pcsem_infer_label(pcsem_infer *infer, const pcsem_scene *scene,
                                         const pcsem_labels **labels);

#ifdef __cplusplus
}
#endif

#endif
