/* The stages of a picture: stand the scene upright, paint its points, draw views, add a legend. */
#ifndef PCS_REPORT_RENDER_H
#define PCS_REPORT_RENDER_H

#include "report/render_canvas.h"
#include "scene/scene.h"

#include <pcsem/render.h>

typedef struct pcs_spot {
    float position[3]; /* Upright, about the scene's middle; x is NaN if it is not drawn. */
    uint32_t colour;
} pcs_spot;

enum {
    PCS_SPACING_CELLS = 66
};

typedef struct pcs_stage {
    pcs_spot *spots;
    size_t count;
    /* Evenly chosen spots, which stand for all of them when a view is framed. */
    pcs_spot *sample;
    size_t sample_count;
    /* The smallest upright box round all but stray spots: its x axis, and its corners. */
    float axis[2];
    float low[3];
    float high[3];
    /* What a cutaway leaves out: all above `ceiling`, and the sides of the box that are walls. */
    float ceiling;
    bool walls[2][2];
    /* Along each axis of the box, 0 or 1 for the side that hides less. */
    int open_side[2];
    /* The distance between spots, in cubic cells of the box. */
    float *spacing;
    float cells_per_metre;
    /* The upright position of the scene's middle, along its up vector. */
    double elevation;
} pcs_stage;

pcsem_status pcs_stage_build(pcs_stage *stage, const pcsem_scene *scene, bool whole,
                             pcs_arena *arena);
/* A position along the axes of the box. */
void pcs_stage_align(const pcs_stage *stage, const float position[3], float out[3]);
float pcs_stage_spacing(const pcs_stage *stage, const float aligned[3]);

typedef struct pcs_legend_entry {
    uint32_t colour;
    char text[96];
} pcs_legend_entry;

typedef struct pcs_legend {
    char caption[96];
    size_t count;
    pcs_legend_entry entries[PCSEM_MAX_CLASSES + 2];
} pcs_legend;

/* Sets the colour of every spot. */
pcsem_status pcs_paint(pcs_stage *stage, const pcsem_scene *scene,
                       const pcsem_render_options *options, pcs_arena *arena, pcs_legend *legend);

/* An orthographic camera, and the window that holds the scene, in metres. */
typedef struct pcs_camera {
    float axes[3][3]; /* Right, down and away. */
    float low[2];
    float size[2];
    bool oblique;
} pcs_camera;

pcs_camera pcs_camera_top(const pcs_stage *stage);
pcs_camera pcs_camera_oblique(const pcs_stage *stage, double turn);

/* Draws the camera's window at `scale` pixels a metre, in the middle of `area`. */
pcsem_status pcs_draw_view(pcsem_context *context, const pcs_stage *stage, const pcs_camera *camera,
                           float scale, pcs_canvas *canvas, pcs_area area, pcs_arena *arena);

#endif
