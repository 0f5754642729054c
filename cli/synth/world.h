/* A world of boxes, cylinders and ellipsoids that rays can hit, and the points that they leave. */
#ifndef SYNTH_WORLD_H
#define SYNTH_WORLD_H

#include "synth.h"

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vec(double x, double y, double z) {
    return (vector){x, y, z};
}

static inline double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* a + t b */
static inline vector along(vector a, vector b, double t) {
    return vec(a.x + t * b.x, a.y + t * b.y, a.z + t * b.z);
}

typedef enum solid_form {
    BOX,
    CYLINDER, /* About its own z. */
    ELLIPSOID
} solid_form;

typedef struct material {
    uint16_t code;
    uint32_t colour; /* 0xRRGGBB */
    /* 0 is opaque. Otherwise it is foliage, and a ray goes this far into it on average. */
    double free_path;
} material;

typedef struct solid {
    solid_form form;
    material material;
    vector centre;
    vector axes[3]; /* Each divided by the half size along it. */
    vector low, high;
} solid;

typedef struct branch branch;

typedef struct world {
    uint64_t random;
    /* Places are measured from `anchor`, and then all is turned about z by `heading`. */
    vector anchor;
    double heading;
    /* What is added next: where it stands, its turn about z, then about its own x, and its look. */
    vector origin;
    double yaw;
    double roll;
    material material;
    solid *solids;
    size_t count;
    size_t capacity;
    branch *branches;
    bool failed; /* Out of memory. */
} world;

double uniform(world *world, double low, double high);
double gaussian(world *world, double deviation);
bool chance(world *world, double probability);
/* A colour whose channels are each within `spread` of those of `base`. */
uint32_t colour_near(world *world, uint32_t base, double spread);

/* Applies the world's anchor and heading. */
vector world_turn(const world *world, vector point);
void world_place(world *world, vector origin, double yaw);
void world_paint(world *world, uint16_t code, uint32_t colour);
/* Adds a solid of full `size`, whose lowest face has its centre at `base` in the current place. */
void world_add(world *world, solid_form form, vector base, vector size);
/* Prepares for rays, after the last solid. False if memory ran out at any time. */
bool world_finish(world *world);
void world_free(world *world);

typedef struct hit {
    double distance; /* In lengths of the ray's direction. */
    vector normal;
    material material;
} hit;

/* Replaces `nearest` if the ray hits something before it, and says whether it did. */
bool world_cast(world *world, vector from, vector direction, hit *nearest);
/* The colour of a hit as a camera sees it: lit from one side, with noise. */
uint32_t world_shade(world *world, const hit *hit);

typedef struct sample {
    vector position;
    uint8_t colour[3];
    uint8_t return_number;
    uint8_t return_count;
    uint16_t intensity;
    uint16_t code;
} sample;

typedef struct cloud {
    sample *samples;
    size_t count;
    size_t capacity;
} cloud;

void unpack_colour(uint32_t colour, uint8_t out[3]);
/* Appends what a sensor records of a hit, if there is room. */
void cloud_record(cloud *cloud, world *world, vector position, const hit *hit);
/* Fires one pulse, and records its first echo within `range`, with `noise` along the ray. */
void cloud_pulse(cloud *cloud, world *world, vector from, vector direction, double range,
                 double noise);

/* Each builds its world and scans it. */
void scan_room(cloud *cloud, world *world, const synth_options *options);
void scan_street(cloud *cloud, world *world, const synth_options *options);
void scan_landscape(cloud *cloud, world *world, const synth_options *options);

/* Builds a room about the origin, with its floor at 0, and returns its size. */
vector build_room(world *world);
/* Adds a tree at the current place. */
void build_tree(world *world, uint16_t code, double height, double free_path);

#endif
