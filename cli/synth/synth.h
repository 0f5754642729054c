/* Generated, labelled scenes for the demo and the tests. A seed fixes the whole scene.
 *
 * Each is a world of simple solids, seen by a simulated sensor: so there are shadows, range noise
 * and a density that falls with distance. z is up. */
#ifndef SYNTH_SYNTH_H
#define SYNTH_SYNTH_H

#include <pcsem/scene.h>

#include <stdbool.h>

typedef enum synth_kind {
    SYNTH_ROOM,     /* A furnished room from three scanner stations, with colour. */
    SYNTH_STREET,   /* 50 m of street from a moving scanner, with intensity. */
    SYNTH_LANDSCAPE /* Hills, buildings and woods from the air, in map coordinates. */
} synth_kind;

/* Class codes, in the field "label". */
enum {
    ROOM_FLOOR = 1,
    ROOM_WALL,
    ROOM_CEILING,
    ROOM_TABLE,
    ROOM_CHAIR,
    ROOM_SOFA,
    ROOM_SHELF,
    ROOM_PICTURE,
    ROOM_MONITOR,
    ROOM_LAMP,
    ROOM_PLANT
};

enum {
    STREET_ROAD = 1,
    STREET_PAVEMENT,
    STREET_BUILDING,
    STREET_TREE,
    STREET_CAR,
    STREET_POLE,
    STREET_FENCE,
    STREET_PERSON
};

/* ASPRS codes. */
enum {
    LAND_GROUND = 2,
    LAND_VEGETATION = 5,
    LAND_BUILDING = 6,
    LAND_WIRE = 14,
    LAND_PYLON = 15
};

typedef struct synth_options {
    synth_kind kind;
    uint64_t seed;
    /* How many points, or for a landscape how many pulses; 0 is 100,000. */
    size_t points;
    /* A landscape's pulses per square metre, which with `points` sets its extent; 0 is 8. */
    double density;
    /* A landscape gets a power line above the canopy, with 0.1% of the points. */
    bool wires;
    /* A landscape is made as by photogrammetry: colour, no returns, nothing under the canopy. */
    bool drone;
} synth_options;

pcsem_status synth_scene(pcsem_scene **out, pcsem_context *context, synth_options options);

/* The classes of the scenes that `options` make. */
pcsem_status synth_classes(pcsem_classes **out, pcsem_context *context, synth_options options);

/* The room of `seed` as `count` posed views with depth, colour and labels, which together look all
 * round it. The frames and their images are one block: release it with free(). */
pcsem_status synth_room_views(pcsem_frame **out, pcsem_context *context, uint64_t seed,
                              size_t count, size_t width, size_t height);

#endif
