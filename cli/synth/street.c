/* Streets. The road runs along x, and one side is built at a time, towards +y. */
#include "world.h"

#include <math.h>

static const double street_length = 50;
static const double kerb_height = 0.14;

static void add_car(world *world) {
    double length = uniform(world, 3.8, 4.9);
    double body = uniform(world, 0.55, 0.8);
    world_paint(world, STREET_CAR, colour_near(world, 0x808080, 110));
    world_add(world, BOX, vec(0, 0, 0.25), vec(length, 1.75, body));
    world_add(world, BOX, vec(-0.3, 0, 0.25 + body), vec(length * 0.42, 1.55, 0.5));
    world_add(world, ELLIPSOID, vec(-0.2, 0, body - 0.3), vec(length * 0.85, 1.7, 1.1));
    world_paint(world, STREET_CAR, 0x202020);
    world->roll = M_PI / 2;
    for (int end = -1; end <= 1; end += 2) {
        world_add(world, CYLINDER, vec(end * length * 0.3, 0.9, 0.32), vec(0.64, 0.64, 1.8));
    }
}

static void add_pole(world *world) {
    bool lamp = chance(world, 0.6);
    double height = lamp ? uniform(world, 5, 8) : uniform(world, 2.4, 3.2);
    world_paint(world, STREET_POLE, colour_near(world, 0x909498, 30));
    world_add(world, CYLINDER, vec(0, 0, 0), vec(0.16, 0.16, height));
    if (lamp) {
        world_add(world, BOX, vec(0, -0.7, height), vec(0.2, 1.6, 0.12));
    } else {
        world_add(world, BOX, vec(0.1, 0, height - 0.6), vec(0.04, 0.6, 0.6));
    }
}

static void add_person(world *world) {
    double height = uniform(world, 1.55, 1.9);
    world->yaw += uniform(world, 0, M_PI);
    world_paint(world, STREET_PERSON, colour_near(world, 0x606070, 80));
    world_add(world, CYLINDER, vec(-0.1, 0.08, 0), vec(0.17, 0.17, height * 0.55));
    world_add(world, CYLINDER, vec(0.1, -0.08, 0), vec(0.17, 0.17, height * 0.55));
    world_add(world, ELLIPSOID, vec(0, 0, height * 0.42), vec(0.55, 0.32, height * 0.46));
    world_add(world, ELLIPSOID, vec(0, 0, height - 0.25), vec(0.19, 0.21, 0.25));
}

/* A house whose front is at y = 0, with piers and ledges between its windows. */
static void add_house(world *world, double width) {
    int storeys = (int)uniform(world, 2, 5);
    double height = storeys * 3.1;
    world_paint(world, STREET_BUILDING, colour_near(world, 0xb09880, 45));
    world_add(world, BOX, vec(0, 4.2, 0), vec(width, 8, height));
    for (int i = 0; i <= storeys; i++) {
        world_add(world, BOX, vec(0, 0.1, i * 3.1 - 0.5), vec(width, 0.2, 1.4));
    }
    int windows = (int)(width / 2.4);
    for (int i = 0; i <= windows; i++) {
        double x = (width - 1) * ((double)i / windows - 0.5);
        world_add(world, BOX, vec(x, 0.1, 0), vec(1, 0.2, height));
    }
}

static void add_garden(world *world, double x, double y, double width) {
    world_place(world, vec(x, y, kerb_height), 0);
    world_paint(world, STREET_FENCE, colour_near(world, 0x786858, 40));
    world->material.free_path = 0.04;
    world_add(world, BOX, vec(0, 0, 0), vec(width, 0.05, uniform(world, 0.9, 1.6)));
    world_place(world, vec(x + uniform(world, -2, 2), y + 2, 0), 0);
    build_tree(world, STREET_TREE, uniform(world, 3, 7), 0.7);
}

static void add_frontage(world *world, double y) {
    double x = -street_length / 2;
    while (x < street_length / 2 - 4) {
        double width = uniform(world, 7, 14);
        bool garden = chance(world, 0.4);
        if (garden) {
            add_garden(world, x + width / 2, y, width);
        }
        world_place(world, vec(x + width / 2, y + (garden ? 4.5 : uniform(world, 0, 0.6)), 0), 0);
        add_house(world, width);
        x += width + (chance(world, 0.3) ? 3 : 0);
    }
}

static void add_side(world *world, double kerb) {
    double pavement = uniform(world, 3, 4.5);
    world_place(world, vec(0, kerb, 0), 0);
    world_paint(world, STREET_PAVEMENT, colour_near(world, 0x989890, 15));
    world_add(world, BOX, vec(0, 5, -1), vec(street_length + 6, 10, 1 + kerb_height));
    add_frontage(world, kerb + pavement);
    for (int slot = 0; slot < 8; slot++) {
        double x = (slot - 3.5) * street_length / 8 + uniform(world, -0.6, 0.6);
        if (chance(world, 0.5)) {
            world_place(world, vec(x, kerb - 1.1, 0), gaussian(world, 0.03));
            add_car(world);
        }
        world_place(world, vec(x + 3, kerb + 0.6, kerb_height), 0);
        if (slot % 2) {
            add_pole(world);
        } else if (chance(world, 0.7)) {
            build_tree(world, STREET_TREE, uniform(world, 5.5, 9), 0.9);
        }
        if (slot == 3 || chance(world, 0.3)) {
            world_place(world, vec(x, kerb + uniform(world, 1, 2.4), kerb_height), 0);
            add_person(world);
        }
    }
}

void scan_street(cloud *cloud, world *world, const synth_options *options) {
    double kerb = uniform(world, 4, 6);
    world_place(world, vec(0, 0, 0), 0);
    world_paint(world, STREET_ROAD, colour_near(world, 0x505054, 12));
    world_add(world, BOX, vec(0, 0, -1), vec(street_length + 6, 2 * kerb, 1));
    for (int side = 0; side < 2; side++) {
        add_side(world, kerb);
        world->heading += M_PI;
    }
    if (!world_finish(world)) {
        return;
    }
    /* The scanner's beams sweep all round, and are densest just above the horizon. */
    while (cloud->count < options->points) {
        double driven = (double)cloud->count / (double)options->points - 0.5;
        vector from = world_turn(world, vec(driven * (street_length - 8), -1, 2.4));
        double azimuth = uniform(world, 0, 2 * M_PI);
        double elevation = 0.05 + gaussian(world, 0.4);
        vector direction =
            vec(cos(elevation) * cos(azimuth), cos(elevation) * sin(azimuth), sin(elevation));
        cloud_pulse(cloud, world, from, direction, 30, 0.015);
    }
}
