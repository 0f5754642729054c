/* Pictures of scenes: from above and at an angle, upright, with a legend. */
#ifndef PCSEM_RENDER_H
#define PCSEM_RENDER_H

#include <pcsem/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/** What the colours of a picture show. */
typedef enum pcsem_paint {
    PCSEM_PAINT_DEFAULT = 0, /**< Classes if there are any, else colour, else elevation. */
    PCSEM_PAINT_CLASS = 1,
    PCSEM_PAINT_SEGMENT = 2,
    PCSEM_PAINT_CONFIDENCE = 3,
    /** Where `codes` differ from the scene's class field, in the colour of the class given. */
    PCSEM_PAINT_ERROR = 4,
    PCSEM_PAINT_COLOUR = 5, /**< The points' own. */
    PCSEM_PAINT_ELEVATION = 6
} pcsem_paint;

/** Which views a picture holds. */
typedef enum pcsem_views {
    PCSEM_VIEWS_BOTH = 0,
    PCSEM_VIEWS_TOP = 1,
    PCSEM_VIEWS_OBLIQUE = 2
} pcsem_views;

/** The narrowest and the widest picture, in pixels. */
#define PCSEM_MIN_PICTURE_WIDTH 200
#define PCSEM_MAX_PICTURE_WIDTH 8000

/** What to draw. The arrays hold one value a point, as those of pcsem_labels do. */
typedef struct pcsem_render_options {
    size_t size;
    pcsem_paint paint;
    pcsem_views views;
    /** In pixels; 0 is 1600. The height follows from the scene's shape. */
    size_t width;
    /** Names and colours; NULL makes each code a class. */
    const pcsem_classes *classes;
    /** NULL is the scene's class field. */
    const int32_t *codes;
    /** NULL is the scene's field "segment". */
    const int32_t *segments;
    /** NULL is the scene's field "confidence". */
    const float *confidence;
    /** Degrees by which the oblique view is turned from its own choice, anticlockwise. */
    double turn;
    /** Not 0 to draw a room's ceiling and near walls, which are otherwise cut away. */
    int whole;
    /** A line of text above the views, or NULL. */
    const char *title;
} pcsem_render_options;

/** Draws the scene to a PNG file, which appears whole or not at all. Uses the scene's context. */
PCSEM_API pcsem_status pcsem_render(const pcsem_scene *scene, const char *path,
                                    const pcsem_render_options *options);

#ifdef __cplusplus
}
#endif

#endif
