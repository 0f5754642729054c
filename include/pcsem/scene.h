/* Scenes: points with named fields, from arrays or from RGB-D frames. io.h reads them from files.
 *
 * A field's name gives its meaning. Letter case, punctuation and a "scalar_" prefix are ignored.
 *
 *   x, y, z                               position
 *   red, green, blue (or r, g, b)         colour: 8-bit, 16-bit, or floats from 0 to 1
 *   rgb, rgba                             colour packed as 0xAARRGGBB in any 4-byte type
 *   intensity (or reflectance, remission) return strength
 *   return_number, number_of_returns      echoes of a pulse
 *   label, classification, class          class codes
 *
 * Other fields are carried along. Calls that take a const scene may run on several threads at once,
 * unless they say that they use the scene's context.
 */
#ifndef PCSEM_SCENE_H
#define PCSEM_SCENE_H

#include <pcsem/classes.h>
#include <pcsem/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most points in one scene. survey.h labels files with more. */
#define PCSEM_MAX_POINTS 2000000000

/** The most fields in one scene. */
#define PCSEM_MAX_FIELDS 1024

/** Number types. The first eight have the values of ROS's PointField. */
typedef enum pcsem_type {
    PCSEM_INT8 = 1,
    PCSEM_UINT8 = 2,
    PCSEM_INT16 = 3,
    PCSEM_UINT16 = 4,
    PCSEM_INT32 = 5,
    PCSEM_UINT32 = 6,
    PCSEM_FLOAT32 = 7,
    PCSEM_FLOAT64 = 8,
    PCSEM_INT64 = 9,
    PCSEM_UINT64 = 10
} pcsem_type;

/** Points and their fields. */
typedef struct pcsem_scene pcsem_scene;

/** Makes a scene with no points. */
PCSEM_API pcsem_status pcsem_scene_create(pcsem_scene **out, pcsem_context *context);

/** Frees a scene. */
PCSEM_API void pcsem_scene_free(pcsem_scene *scene);

/** How many points there are, finite or not. Every per-point array has this length. */
PCSEM_API size_t pcsem_scene_size(const pcsem_scene *scene);

/** Empties the scene and gives it `count` points, in metres. Its memory is reused, so one scene can
 *  be refilled for every frame; the up vector and sensor origin that were set also stay.
 *
 *  Each point is x, y and z side by side, at any alignment. `stride` is the bytes from one point to
 *  the next; 0 means no gaps. With `xyz` NULL, give the axes as fields. */
PCSEM_API pcsem_status pcsem_scene_set_points(pcsem_scene *scene, size_t count, pcsem_type type,
                                              const void *xyz, size_t stride);

/** Adds a field, or replaces the one of that name, with a copy of one value a point. */
PCSEM_API pcsem_status pcsem_scene_set_field(pcsem_scene *scene, const char *name, pcsem_type type,
                                             const void *values, size_t stride);

/** Copies a field out as `type`, in the file's units. Integers are rounded and clamped, and NaN
 *  becomes 0. "red", "green" and "blue" give 0 to 255 however colour is stored. */
PCSEM_API pcsem_status pcsem_scene_get_field(const pcsem_scene *scene, const char *name,
                                             pcsem_type type, void *values, size_t stride);

/** The name of field `index`, or NULL past the last. Sets `type`, unless NULL, to one that holds
 *  its values. The scene owns the text until it is refilled. */
PCSEM_API const char *pcsem_scene_field(const pcsem_scene *scene, size_t index, pcsem_type *type);

/** Leaves out the points whose byte is not 0: they touch no feature and come back unlabelled. NULL
 *  removes the mask. */
PCSEM_API pcsem_status pcsem_scene_set_mask(pcsem_scene *scene, const uint8_t *leave_out);

/** Says that the points are an image, in rows of `width`. */
PCSEM_API pcsem_status pcsem_scene_set_width(pcsem_scene *scene, size_t width);

/** Sets the direction that is up, of any length. NULL asks for an estimate from the surfaces.
 *  Without this call, z is up, but for RGB-D frames and images of points in a camera's frame, where
 *  it is estimated. */
PCSEM_API pcsem_status pcsem_scene_set_up(pcsem_scene *scene, const double up[3]);

/** The unit up vector that labelling uses. Uses the scene's context. */
PCSEM_API pcsem_status pcsem_scene_get_up(const pcsem_scene *scene, double up[3]);

/** Sets where the sensor stood, in the points' coordinates. NULL means unknown. */
PCSEM_API pcsem_status pcsem_scene_set_origin(pcsem_scene *scene, const double origin[3]);

/** One posed view from a depth camera, whose x points right, y down and z forward. Its images have
 *  the same size and are registered to each other. A `_row` is the bytes from one row to the next;
 *  0 means no gaps. */
typedef struct pcsem_frame {
    size_t size;
    size_t width;
    size_t height;
    /** The focal lengths and the principal point, in pixels. */
    double fx, fy, cx, cy;
    /** Camera to world: a 4x4 matrix, row by row, in metres. All zeros is the identity. */
    double pose[16];
    /** Distances along z. In PCSEM_UINT16, the default, 0 and 65535 are no reading; in
     *  PCSEM_FLOAT32, anything that is not positive and finite. */
    const void *depth;
    size_t depth_row;
    pcsem_type depth_type;
    /** Not 0 if `colour` is in OpenCV's order: blue, green, red. */
    int blue_first;
    /** Metres per unit of depth; 0 is 0.001 for integers and 1 for floats. */
    double depth_unit;
    /** Three bytes a pixel, or NULL. */
    const uint8_t *colour;
    size_t colour_row;
    /** A class code for each pixel, with no gaps, or NULL. */
    const uint16_t *labels;
} pcsem_frame;

/** Refills the scene with one point for each depth reading, in frame order and then row by row.
 *  A `pixel_stride` over 1 takes only every so many rows and columns. Uses the scene's context. */
PCSEM_API pcsem_status pcsem_scene_set_frames(pcsem_scene *scene, const pcsem_frame *frames,
                                              size_t frame_count, size_t pixel_stride);

/** For each point of an RGB-D scene, its frame and its pixel, `row * width + column`. Either array
 *  may be NULL. */
PCSEM_API pcsem_status pcsem_scene_get_pixels(const pcsem_scene *scene, uint32_t *frames,
                                              uint32_t *pixels);

/** Copies out the class codes. NaN and negative values are PCSEM_UNLABELLED. Fails with
 *  PCSEM_ERROR_DATA if there is no class field, or there are two that disagree. Uses the scene's
 *  context. */
PCSEM_API pcsem_status pcsem_scene_get_labels(const pcsem_scene *scene, int32_t *codes);

/** How new class codes meet those that a scene has. LAS noise (7 and 18) and withheld points always
 *  keep theirs. */
typedef struct pcsem_relabel_options {
    size_t size;
    /** The field to write; NULL is the scene's class field, or a new "label". */
    const char *field;
    /** Points that now have one of these codes keep it. */
    const int32_t *keep;
    size_t keep_count;
    /** If there are any, only points that now have one of these codes are relabelled. */
    const int32_t *only;
    size_t only_count;
    /** The table that the codes come from. Optional, unless `colour` is set. */
    const pcsem_classes *classes;
    /** Not 0 to set each point's colour to that of its class. */
    int colour;
} pcsem_relabel_options;

/** Sets the class field. PCSEM_UNLABELLED is stored as 0; if 0 is a class, as -1, or in an
 *  unsigned field as the lowest free code. `changed`, unless NULL, receives how many points had a
 *  code above 0 in that field and now have another. Uses the scene's context. */
PCSEM_API pcsem_status pcsem_scene_set_labels(pcsem_scene *scene, const int32_t *codes,
                                              const pcsem_relabel_options *options,
                                              size_t *changed);

/** Makes a table of every code in the scenes, but for 0 and those in `ignored`. Fails with advice
 *  if the points of LAS scenes are nearly all code 1, "unclassified", and that is not ignored. */
PCSEM_API pcsem_status pcsem_classes_from_scenes(pcsem_classes **out, pcsem_context *context,
                                                 const pcsem_scene *const *scenes,
                                                 size_t scene_count, const int32_t *ignored,
                                                 size_t ignored_count);

/** Labels `scene` from patches that were cut out of it: each point takes the code of the patch
 *  point at its position, and the rest are unlabelled. A patch's codes are its own class field, or
 *  `codes[i]` for all of patch i if `codes` is given and that is not PCSEM_UNLABELLED. `labelled`,
 *  unless NULL, receives how many points got a code. Fails if a patch lies elsewhere. Uses the
 *  scene's context. */
PCSEM_API pcsem_status pcsem_scene_apply_patches(pcsem_scene *scene,
                                                 const pcsem_scene *const *patches,
                                                 const int32_t *codes, size_t patch_count,
                                                 size_t *labelled);

/** A summary of a scene. The scene owns the text until it is changed. */
typedef struct pcsem_scene_info {
    size_t size;
    /** The path that it was read from, or "scene". */
    const char *name;
    /** Such as "LAZ 1.4, point format 6", or "memory". */
    const char *format;
    /** The class field's name, or NULL. */
    const char *label_field;
    /** The points whose position is finite, and their bounds in the file's units; 0 if none. */
    size_t finite_points;
    double min[3];
    double max[3];
    /** Metres per unit of x and y, which is 0 if they are degrees, and of z. */
    double horizontal_unit;
    double vertical_unit;
    /** The row length of an image of points, or 0. */
    size_t width;
    /** RGB-D frames. */
    size_t frames;
    int has_colour;
    int has_intensity;
    int has_returns;
    int has_origin;
    double origin[3];
} pcsem_scene_info;

/** Fills `info`, which PCSEM_INIT has prepared. Uses the scene's context. */
PCSEM_API pcsem_status pcsem_scene_describe(const pcsem_scene *scene, pcsem_scene_info *info);

#ifdef __cplusplus
}
#endif

#endif
