/* Furnished rooms. Furniture is built about its own origin, with its back towards -y. */
#include "world.h"

#include <math.h>

/* A leg under each corner of a top of `size`. */
static void add_legs(world *world, vector size, double thickness) {
    for (int i = 0; i < 4; i++) {
        double x = (i % 2 - 0.5) * (size.x - 2 * thickness);
        double y = (i < 2 ? -0.5 : 0.5) * (size.y - 2 * thickness);
        world_add(world, BOX, vec(x, y, 0), vec(thickness, thickness, size.z));
    }
}

static void add_chair(world *world, vector at, double yaw) {
    world_place(world, at, yaw + gaussian(world, 0.2));
    world_paint(world, ROOM_CHAIR, colour_near(world, 0x706058, 70));
    double side = uniform(world, 0.4, 0.5);
    double height = uniform(world, 0.4, 0.47);
    add_legs(world, vec(side, side, height), 0.035);
    world_add(world, BOX, vec(0, 0, height), vec(side, side, 0.05));
    world->roll = uniform(world, 0, 0.2);
    world_add(world, BOX, vec(0, -side / 2, height), vec(side, 0.04, uniform(world, 0.4, 0.6)));
}

/* Returns the height of its top. */
static double add_table(world *world, double y, double width, double depth) {
    double height = uniform(world, 0.68, 0.76);
    world_place(world, vec(0, y, 0), 0);
    world_paint(world, ROOM_TABLE, colour_near(world, 0xa07850, 40));
    add_legs(world, vec(width, depth, height), 0.06);
    world_add(world, BOX, vec(0, 0, height), vec(width, depth, 0.04));
    return height + 0.04;
}

/* Pieces that stand against a wall at y = 0. Each returns how far up the wall it reaches. */

static double add_desk(world *world, double width) {
    double depth = uniform(world, 0.6, 0.8);
    double top = add_table(world, depth / 2 + 0.03, width, depth);
    world_place(world, vec(uniform(world, -0.2, 0.2), 0.25, top), 0);
    world->yaw += gaussian(world, 0.15);
    world_paint(world, ROOM_MONITOR, colour_near(world, 0x24242a, 12));
    double screen = uniform(world, 0.48, 0.7);
    world_add(world, CYLINDER, vec(0, 0, 0), vec(0.22, 0.18, 0.02));
    world_add(world, BOX, vec(0, -0.03, 0), vec(0.05, 0.03, 0.2));
    world_add(world, BOX, vec(0, 0, 0.12), vec(screen, 0.04, screen * 0.6));
    add_chair(world, vec(uniform(world, -0.2, 0.2), depth + 0.15, 0), M_PI);
    return top + 0.6;
}

static double add_sofa(world *world, double width) {
    double depth = uniform(world, 0.8, 0.95);
    double back = uniform(world, 0.75, 0.95);
    world_paint(world, ROOM_SOFA, colour_near(world, 0x687088, 60));
    world_add(world, BOX, vec(0, depth / 2 + 0.05, 0.05), vec(width, depth, 0.38));
    world_add(world, BOX, vec(0, 0.17, 0.05), vec(width, 0.24, back));
    for (int side = -1; side <= 1; side += 2) {
        vector arm = vec(side * (width / 2 - 0.09), depth / 2 + 0.05, 0.05);
        world_add(world, BOX, arm, vec(0.2, depth, 0.58));
        world_add(world, ELLIPSOID, vec(side * width / 5, 0.35, 0.42),
                  vec(width / 2.6, 0.25, 0.42));
    }
    return back + 0.1;
}

static double add_shelf(world *world, double width) {
    int boards = (int)uniform(world, 3, 7);
    double height = boards * 0.34;
    uint32_t wood = colour_near(world, 0x987858, 50);
    world_paint(world, ROOM_SHELF, wood);
    world_add(world, BOX, vec(0, 0.03, 0), vec(width, 0.02, height));
    world_add(world, BOX, vec(-width / 2, 0.2, 0), vec(0.03, 0.36, height));
    world_add(world, BOX, vec(width / 2, 0.2, 0), vec(0.03, 0.36, height));
    for (int i = 0; i <= boards; i++) {
        world_paint(world, ROOM_SHELF, wood);
        world_add(world, BOX, vec(0, 0.2, i * 0.34), vec(width, 0.36, 0.03));
        for (int books = 0; books < 2 && i < boards; books++) {
            world_paint(world, ROOM_SHELF, colour_near(world, 0x808080, 110));
            vector base = vec(uniform(world, -0.3, 0.3) * width, 0.18, i * 0.34);
            world_add(world, BOX, base, vec(width * 0.3, 0.22, uniform(world, 0.2, 0.3)));
        }
    }
    return height;
}

static double add_lamp_and_plant(world *world, double width) {
    double height = uniform(world, 1.2, 1.5);
    vector lamp = vec(-width * 0.3, 0.32, 0);
    world_paint(world, ROOM_LAMP, colour_near(world, 0xd8d0b0, 30));
    world_add(world, CYLINDER, lamp, vec(0.3, 0.3, 0.03));
    world_add(world, CYLINDER, lamp, vec(0.035, 0.035, height));
    world_add(world, CYLINDER, vec(lamp.x, lamp.y, height), vec(0.38, 0.38, 0.28));
    vector pot = vec(width * 0.25, 0.42, 0);
    world_paint(world, ROOM_PLANT, colour_near(world, 0x985838, 25));
    world_add(world, CYLINDER, pot, vec(0.3, 0.3, 0.32));
    world_paint(world, ROOM_PLANT, colour_near(world, 0x3c7838, 20));
    world->material.free_path = 0.25;
    world_add(world, ELLIPSOID, vec(pot.x, pot.y, 0.3), vec(0.7, 0.7, uniform(world, 0.7, 1.2)));
    return height;
}

static void add_picture(world *world, double above, double ceiling) {
    double base = fmax(above + 0.1, uniform(world, 1.1, 1.4));
    double height = uniform(world, 0.4, 0.7);
    if (base + height < ceiling - 0.15) {
        world_paint(world, ROOM_PICTURE, colour_near(world, 0x807070, 100));
        world_add(world, BOX, vec(0, 0.02, base), vec(uniform(world, 0.5, 1), 0.04, height));
    }
}

static void furnish_bay(world *world, size_t piece, double width, double ceiling) {
    static double (*const pieces[])(struct world *, double) = {add_desk, add_shelf, add_sofa,
                                                               add_lamp_and_plant};
    world_place(world, vec(0, 0, 0), 0);
    double reach = pieces[piece % 4](world, width);
    world_place(world, vec(0, 0, 0), 0);
    if (chance(world, 0.75)) {
        add_picture(world, reach, ceiling);
    }
}

static void add_dining_set(world *world) {
    double width = uniform(world, 1.1, 1.6);
    double depth = uniform(world, 0.75, 0.95);
    add_table(world, 0, width, depth);
    for (int i = 0; i < 4; i++) {
        double side = i < 2 ? -1 : 1;
        if (i == 0 || chance(world, 0.75)) {
            vector at = vec((i % 2 - 0.5) * width / 2, side * (depth / 2 + 0.1), 0);
            add_chair(world, at, i < 2 ? 0 : M_PI);
        }
    }
}

/* The wall at y = -distance under the present heading, and what stands along it. */
static void add_wall(world *world, double length, double distance, double height, size_t *piece) {
    world->anchor = vec(0, -distance, 0);
    world_place(world, vec(0, 0, 0), 0);
    world_add(world, BOX, vec(0, -0.1, 0), vec(length + 0.4, 0.2, height));
    material paint = world->material;
    double usable = length - 1.4;
    int bays = (int)(usable / 1.8);
    for (int i = 0; i < bays; i++) {
        double bay = usable / bays;
        world->anchor.x = -length / 2 + 1.2 + (i + 0.5) * bay;
        furnish_bay(world, *piece, fmin(bay - 0.15, uniform(world, 1.2, 2.1)), height);
        *piece += chance(world, 0.1) ? 2 : 1;
    }
    world->material = paint;
}

vector build_room(world *world) {
    vector size;
    size.x = uniform(world, 5.2, 7.5);
    size.y = uniform(world, 5, 6);
    size.z = uniform(world, 2.4, 3.1);
    world_place(world, vec(0, 0, 0), 0);
    world_paint(world, ROOM_FLOOR, colour_near(world, 0x988068, 35));
    world_add(world, BOX, vec(0, 0, -0.2), vec(size.x + 0.4, size.y + 0.4, 0.2));
    world_paint(world, ROOM_CEILING, colour_near(world, 0xe8e8e4, 10));
    world_add(world, BOX, vec(0, 0, size.z), vec(size.x + 0.4, size.y + 0.4, 0.2));
    add_dining_set(world);
    world_paint(world, ROOM_WALL, colour_near(world, 0xd0d0c4, 25));
    size_t piece = (size_t)uniform(world, 0, 4);
    for (int side = 0; side < 4; side++) {
        double length = side % 2 ? size.y : size.x;
        add_wall(world, length, (size.x + size.y - length) / 2, size.z, &piece);
        world->heading += M_PI / 2;
    }
    world->anchor = vec(0, 0, 0);
    return size;
}

void scan_room(cloud *cloud, world *world, const synth_options *options) {
    vector size = build_room(world);
    if (!world_finish(world)) {
        return;
    }
    vector stations[3];
    for (int i = 0; i < 3; i++) {
        double angle = i * 2 * M_PI / 3 + uniform(world, 0, 1);
        vector station = vec(0.22 * size.x * cos(angle), 0.22 * size.y * sin(angle), 1.55);
        stations[i] = world_turn(world, station);
    }
    /* A Fibonacci spiral spreads each station's rays evenly over the sphere. */
    for (size_t i = 0; cloud->count < options->points; i++) {
        double turns = 3 * (double)i / (double)options->points;
        double z = 1 - 2 * fmod(turns, 1);
        double angle = (double)i * M_PI * (3 - sqrt(5));
        vector direction = vec(sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z);
        cloud_pulse(cloud, world, stations[(size_t)turns % 3], direction, 20, 0.004);
    }
}
