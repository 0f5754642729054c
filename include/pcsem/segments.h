/* The first half of the pipeline: scene, voxels, segments, a graph with features. Use it to run
 * those stages alone, or to plug in your own segmenter or features. */
#ifndef PCSEM_SEGMENTS_H
#define PCSEM_SEGMENTS_H

#include <pcsem/graph.h>
#include <pcsem/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/** In place of a voxel or segment index: there is none. */
#define PCSEM_NO_INDEX UINT32_MAX

/** What a model may use besides geometry; combine with `|`. */
typedef enum pcsem_channel {
    PCSEM_CHANNEL_COLOUR = 1,
    PCSEM_CHANNEL_INTENSITY = 2,
    PCSEM_CHANNEL_RETURNS = 4,
    /** Where the sensor stood. Unlike the others, a model that uses it can do without it. */
    PCSEM_CHANNEL_VIEW = 8
} pcsem_channel;

/** Which segments are joined by an edge. */
typedef enum pcsem_edge_rule {
    PCSEM_CONNECT_DEFAULT = 0,
    PCSEM_CONNECT_TOUCHING = 1, /**< Their voxels are neighbours. One edge, lower to higher. */
    PCSEM_CONNECT_RANGE = 2,  /**< Their closest points are within the context range. Both ways. */
    PCSEM_CONNECT_NEAREST = 3 /**< One is among the other's nearest. One edge, lower to higher. */
} pcsem_edge_rule;

/** How to cut and describe a scene. A field left at zero is the preset's choice.
 *
 *  A segmenter or feature is written as its name, then any parameters: "spin-image:radius=1.5".
 *  Features are separated by commas, and a list that starts with '+' adds to the preset's. */
typedef struct pcsem_segment_options {
    size_t size;
    /** "default", "fast", "koppula" or "shapovalov". */
    const char *preset;
    /** "merge", "grow", "rtree", a registered name, or "given" for the ids in the scene's field
     *  `segment`, up to 2^32 - 1, where a negative id or NaN leaves the point out. */
    const char *segmenter;
    const char *node_features;
    const char *edge_features;
    /** Any of "colour,intensity,returns,view", or "none". By default the data decides. */
    const char *channels;
    /** The side of a voxel in metres. By default it is chosen from the data. */
    double voxel;
    /** In metres, for PCSEM_CONNECT_RANGE. */
    double context_range;
    pcsem_edge_rule edge_rule;
} pcsem_segment_options;

/** A scene cut into voxels and segments, with the edges between those. */
typedef struct pcsem_segments pcsem_segments;

/** The arrays inside a pcsem_segments, which owns them. Later releases may append fields. */
typedef struct pcsem_segments_view {
    const pcsem_scene *scene;
    size_t point_count;
    /** Per point: its voxel, or PCSEM_NO_INDEX if it is left out. */
    const uint32_t *point_voxel;
    size_t voxel_count;
    /** Four floats a voxel: its points' mean x, y and z, then their number. Positions are in
     *  metres from a local origin, with z up. */
    const float *voxels;
    /** The fields from here on are not yet set while a segmenter runs. */
    size_t segment_count;
    /** Segment s holds members[first_member[s]] up to members[first_member[s + 1]]: voxels. */
    const uint32_t *first_member;
    const uint32_t *members;
    size_t edge_count;
    /** Two segments an edge. */
    const uint32_t *edges;
} pcsem_segments_view;

/** Cuts a scene, which must stay unchanged while the result is in use. */
PCSEM_API pcsem_status pcsem_segments_create(pcsem_segments **out, pcsem_context *context,
                                             const pcsem_scene *scene,
                                             const pcsem_segment_options *options);

/** Frees the segments, with their arrays and their graph. */
PCSEM_API void pcsem_segments_free(pcsem_segments *segments);

/** The arrays inside the segments, which own the result. */
PCSEM_API const pcsem_segments_view *pcsem_segments_get(const pcsem_segments *segments);

/** Writes each point's segment, or -1, to `ids`, which has room for every point. */
PCSEM_API pcsem_status pcsem_segments_point_ids(const pcsem_segments *segments, int32_t *ids);

/** The segments as a graph, which they own. The first call computes its features. */
PCSEM_API pcsem_status pcsem_segments_graph(pcsem_segments *segments, const pcsem_graph **graph);

/** The name of a node or edge column of that graph, or NULL past the last. */
PCSEM_API const char *pcsem_segments_node_column(const pcsem_segments *segments, size_t column);
PCSEM_API const char *pcsem_segments_edge_column(const pcsem_segments *segments, size_t column);

/** Zeroed memory for a segmenter or a feature's `prepare`, or NULL. It is released for you once
 *  the scene is done. */
PCSEM_API void *pcsem_segments_allocate(pcsem_segments *segments, size_t count, size_t size);

/** What a segmenter or feature is told on every call. Later releases may append fields. */
typedef struct pcsem_setup {
    /** For pcsem_context_fail() and pcsem_context_poll_cancel(). */
    pcsem_context *context;
    /** The vtable's `user`. */
    void *user;
    /** The values of the vtable's `parameters`, in their order. */
    const double *parameters;
    double voxel;
    double context_range;
    /** The pcsem_channel bits in use. */
    uint32_t channels;
} pcsem_setup;

/** A way to group voxels into segments. */
typedef struct pcsem_segmenter {
    size_t size;
    const char *name;
    /** Saved in models. Raise it when the results change, so that older models are refused. */
    uint32_t version;
    void *user;
    /** Up to 8 names with defaults, such as "radius=1.5:bins=8", or NULL. */
    const char *parameters;
    /** Gives each voxel an id below the voxel count, or PCSEM_NO_INDEX to leave it unlabelled. */
    pcsem_status (*segment)(const pcsem_setup *setup, pcsem_segments *segments,
                            uint32_t *voxel_segment);
} pcsem_segmenter;

/** One column of a feature. It arrives named after the feature and its index, with no flags. Later
 *  releases may append fields. */
typedef struct pcsem_column {
    char name[96];
    /** PCSEM_COLUMN_ bits. */
    uint32_t flags;
} pcsem_column;

/** The rows that one call of a feature fills. Later releases may append fields. */
typedef struct pcsem_batch {
    const pcsem_segments *segments;
    /** What `prepare` returned. */
    const void *state;
    /** The first segment, or the first edge, and how many follow. */
    size_t first;
    size_t count;
    /** Column c of item first + i is out[i * stride + c]. Values must be finite. */
    float *out;
    size_t stride;
    /** Which of the context's threads this is, from 0. */
    size_t thread;
} pcsem_batch;

/** Numbers that describe each segment, or each edge. */
typedef struct pcsem_feature {
    size_t size;
    const char *name;
    /** Saved in models. Raise it when the values change, so that older models are refused. */
    uint32_t version;
    void *user;
    /** As in pcsem_segmenter. */
    const char *parameters;
    /** The number of columns. With 0 the feature is skipped, as when its channel is not in use. */
    size_t (*width)(const pcsem_setup *setup);
    /** Fills a batch. Several threads call it at once. */
    pcsem_status (*compute)(const pcsem_setup *setup, const pcsem_batch *batch);
    /** Optional: names a column and sets its flags. */
    void (*column)(const pcsem_setup *setup, size_t index, pcsem_column *column);
    /** Optional: how many metres beyond a segment it looks, which sets the overlap of tiles. */
    double (*reach)(const pcsem_setup *setup);
    /** Optional: runs once a scene, on the calling thread. */
    pcsem_status (*prepare)(const pcsem_setup *setup, pcsem_segments *segments, void **state);
} pcsem_feature;

/** Each adds a copy of the vtable to the context, under a name that must be new. The `name` and
 *  `parameters` strings are copied too; `user` must outlast the context. */
PCSEM_API pcsem_status pcsem_register_segmenter(pcsem_context *context,
                                                const pcsem_segmenter *segmenter);
PCSEM_API pcsem_status pcsem_register_node_feature(pcsem_context *context,
                                                   const pcsem_feature *feature);
PCSEM_API pcsem_status pcsem_register_edge_feature(pcsem_context *context,
                                                   const pcsem_feature *feature);

#ifdef __cplusplus
}
#endif

#endif
