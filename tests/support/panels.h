/* Scenes made of flat panels, whose geometry a test knows exactly. */
#ifndef TEST_PANELS_H
#define TEST_PANELS_H

#include "support/harness.h"

#include <pcsem/segments.h>

#include <stdbool.h>

/* A parallelogram, sampled on a slightly jittered grid. */
typedef struct panel {
    double corner[3];
    double across[3];
    double along[3];
    uint8_t colour[3];
    int32_t label;
} panel;

typedef struct panel_layout {
    double spacing; /* Between points. */
    double turn;    /* Radians about z, before the shift. */
    double shift[3];
    const double *camera; /* It moves with the panels; or NULL. */
} panel_layout;

/* The field `segment` holds each point's panel, so the "given" segmenter keeps them apart. */
pcsem_scene *panel_scene(const panel *panels, size_t count, panel_layout layout);

/* Segments with their features. */
typedef struct described {
    pcsem_segments *segments;
    const pcsem_segments_view *view;
    const pcsem_graph *graph;
    int32_t *ids; /* Per point. */
} described;

/* `options` need no size. */
described describe_scene(pcsem_context *owner, const pcsem_scene *scene,
                         pcsem_segment_options options);
void free_described(described *result);

/* The segment that holds most of a panel. */
uint32_t segment_of_panel(const described *result, int32_t index);

/* Features by column name. The column, and the edge, must exist. */
float node_value(const described *result, uint32_t segment, const char *column);
float edge_value(const described *result, uint32_t from, uint32_t to, const char *column);

/* The voxel nearest to the mean of a segment's voxels, by brute force. */
uint32_t medoid_of(const described *result, size_t segment);
double voxel_distance(const described *result, size_t one, size_t other);

#endif
