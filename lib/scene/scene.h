/* The inside of a scene. The calls on a const scene that return no status are safe from any thread,
 * and work on the points from `first` to `first + count`. */
#ifndef PCS_SCENE_SCENE_H
#define PCS_SCENE_SCENE_H

#include "scene/field.h"

#include <stdatomic.h>

typedef enum pcs_channel {
    PCS_RED,
    PCS_GREEN,
    PCS_BLUE,
    PCS_INTENSITY,
    PCS_RETURN_NUMBER,
    PCS_RETURN_COUNT,
    PCS_CHANNEL_COUNT
} pcs_channel;

/* What a field can mean. The channels come first. */
enum {
    PCS_ROLE_X = PCS_CHANNEL_COUNT,
    PCS_ROLE_Y,
    PCS_ROLE_Z,
    PCS_ROLE_LABEL,
    PCS_ROLE_LAS_CLASS,
    PCS_ROLE_WITHHELD,
    PCS_ROLE_COUNT
};

/* One RGB-D frame of a scene, whose points are a run. */
typedef struct pcs_view {
    size_t first;
    size_t count;
    size_t width;
    size_t height;
    double fx, fy, cx, cy;
    double pose[16];      /* Camera to world, row by row. */
    const uint8_t *image; /* Red, green and blue bytes with no gaps, or NULL. */
} pcs_view;

typedef enum pcs_up_source {
    PCS_UP_DEFAULT,
    PCS_UP_GIVEN,
    PCS_UP_ESTIMATED
} pcs_up_source;

/* What outlasts a refill. */
typedef struct pcs_sensor {
    pcs_up_source up_source;
    double up[3];
    bool has_origin;
    double origin[3];
} pcs_sensor;

enum {
    PCS_ZEROS_ARE_POINTS = 1,
    PCS_ZEROS_ARE_NO_RETURNS = 2
};

/* Facts about all the points, found when first needed; 0 until then. A scene that is only a part
 * of a cloud is given those of the whole. */
typedef struct pcs_memo {
    atomic_int colour_range;
    atomic_int zeros;
} pcs_memo;

typedef struct pcs_file pcs_file;

struct pcsem_scene {
    pcsem_context *context;
    pcs_arena home;  /* Holds this struct. */
    pcs_arena arena; /* Holds the contents; a refill resets it. */
    pcs_sensor sensor;
    pcs_memo *memo;

    const char *name;   /* For messages. */
    const char *format; /* For people. */
    size_t count;
    pcs_field *fields;
    size_t field_count;
    size_t field_capacity;
    uint8_t *records; /* A binary file's points, or NULL. */
    size_t record_size;
    const pcs_file *file; /* What else the file held; io/ knows its inside. */

    pcs_field roles[PCS_ROLE_COUNT];
    const char *label_name; /* The class field that the user chose, or NULL. */
    double units[3];        /* Metres per unit of each axis. */
    bool degrees;           /* x and y are angles. */
    bool las_classes;       /* The codes are those of LAS: 7 and 18 are noise. */
    uint8_t *mask;
    bool masked;
    size_t width; /* Of an image of points, or 0. */

    pcs_view *views;
    size_t view_count;
    uint32_t *pixels; /* With views, each point's row * width + column. */
};

/* Metres, in the input's frame. x is NaN for a point that is masked, not finite or a no-return at
 * (0, 0, 0) and, with `drop_noise`, for LAS noise and withheld points. */
void pcs_scene_positions(const pcsem_scene *scene, bool drop_noise, size_t first, size_t count,
                         double *x, double *y, double *z);
/* Up to a batch of positions just as they are, in the file's units. */
void pcs_scene_axes(const pcsem_scene *scene, size_t first, size_t count, double xyz[3][PCS_BATCH]);
/* Fails, naming the scene, unless it has x, y and z and they are lengths, not degrees. */
pcsem_status pcs_scene_require_lengths(const pcsem_scene *scene);
/* The second half of that, for a cloud of `count` points that may not be loaded yet. */
pcsem_status pcs_scene_refuse_degrees(const pcsem_scene *scene, uint64_t count);

bool pcs_scene_has(const pcsem_scene *scene, pcs_channel channel);
/* Colour is 0 to 1 in 255 steps, the rest as stored. Never NaN; 0 if the channel is absent. */
void pcs_scene_channel(const pcsem_scene *scene, pcs_channel channel, size_t first, size_t count,
                       float *out);
/* Fills `out` from its start with a colour channel, as 0 to 255. */
void pcs_scene_colour_bytes(const pcsem_scene *scene, pcs_channel channel, size_t first,
                            size_t count, const pcs_field *out);
/* Full brightness as it is stored: 1, 255 or 65535. */
int pcs_scene_colour_range(const pcsem_scene *scene);

/* Fails, naming the scene, unless it has one class field, of whole numbers. Reads every point. */
pcsem_status pcs_scene_require_labels(const pcsem_scene *scene);
/* Its two halves: the field holds codes, and no other that could be the class field disagrees. */
pcsem_status pcs_scene_require_codes(const pcsem_scene *scene);
pcsem_status pcs_scene_require_no_rival(const pcsem_scene *scene);
/* PCSEM_UNLABELLED where there is no code, or no class field. */
void pcs_scene_codes(const pcsem_scene *scene, size_t first, size_t count, int32_t *out);
void pcs_field_codes(const pcs_field *field, size_t first, size_t count, int32_t *out);
/* 1 for LAS noise and withheld points, else 0. */
void pcs_scene_noise(const pcsem_scene *scene, size_t first, size_t count, uint8_t *out);

/* Whether the points are those of an organised cloud or of RGB-D frames. */
static inline bool pcs_scene_is_image(const pcsem_scene *scene) {
    return scene->view_count + scene->width > 0;
}

/* Where the sensor that saw `point` stood, in metres; false if that is unknown. */
bool pcs_scene_camera(const pcsem_scene *scene, size_t point, double camera[3]);
/* The RGB-D frame that `point` came from, or NULL. Its pixel there is scene->pixels[point]. */
const pcs_view *pcs_scene_view(const pcsem_scene *scene, size_t point);

/* Building a scene: clear it, put fields, then resolve. */

pcsem_status pcs_check_point_count(pcsem_context *context, uint64_t count);
pcsem_status pcs_scene_clear(pcsem_scene *scene, size_t count);
/* Appends a view, with a copy of its name. */
pcsem_status pcs_scene_add(pcsem_scene *scene, pcs_field field);
/* Gives field `name` unset values of `type` with no gaps, adding it if need be. Memory that the
 * field had stays valid, and may be the same. */
pcsem_status pcs_scene_column(pcsem_scene *scene, const char *name, pcsem_type type,
                              pcs_field *out);
/* Points the fields that lie in records at `records`, and resolves. */
void pcs_scene_bind(pcsem_scene *scene, uint8_t *records, size_t count);
/* Works out what the fields mean, from their names. */
void pcs_scene_resolve(pcsem_scene *scene);

/* The field of exactly that name, else of that name spelled another way, else NULL. */
const pcs_field *pcs_scene_find(const pcsem_scene *scene, const char *name);
/* Fails with "NAME: `problem`; its fields are ...". */
pcsem_status pcs_scene_lacks(const pcsem_scene *scene, const char *problem);
/* The role that a field of this name can take, or PCS_ROLE_COUNT. */
size_t pcs_role_of(const char *name);
/* The usual name of a channel or an axis. */
const char *pcs_role_name(size_t role);
bool pcs_scene_has_axes(const pcsem_scene *scene);
bool pcs_field_is_packed_colour(const pcs_field *field);
/* Whether `role` is taken by `field`, one of the scene's. */
bool pcs_scene_plays(const pcsem_scene *scene, const pcs_field *field, size_t role);
bool pcs_scene_is_axis(const pcsem_scene *scene, const pcs_field *field);

/* The finite points, in the file's units. With none, `min` is above `max`. */
typedef struct pcs_bounds {
    size_t count;
    double min[3];
    double max[3];
} pcs_bounds;

pcs_bounds pcs_bounds_empty(void);
void pcs_bounds_join(pcs_bounds *bounds, const pcs_bounds *other);
pcsem_status pcs_scene_bounds(const pcsem_scene *scene, pcs_bounds *out);

#endif
