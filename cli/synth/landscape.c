/* Landscapes from the air. The terrain is a sum of waves. A pulse is aimed at a point on it, and
 * gives an echo for each piece of foliage on the way. */
#include "world.h"

#include <math.h>

enum {
    WAVES = 4,
    MAX_RETURNS = 4
};

static const vector map_origin = {500000, 5600000, 300};
static const double plot_size = 22;
static const double tallest_tree = 19;

typedef struct terrain {
    double extent;
    struct {
        vector wave_number;
        double phase;
        double amplitude;
    } waves[WAVES];
} terrain;

static terrain make_terrain(world *world, double extent) {
    terrain land = {.extent = extent};
    double wavelength = uniform(world, 220, 320);
    for (int i = 0; i < WAVES; i++) {
        double angle = uniform(world, 0, 2 * M_PI);
        double number = 2 * M_PI / wavelength;
        land.waves[i].wave_number = vec(number * cos(angle), number * sin(angle), 0);
        land.waves[i].phase = uniform(world, 0, 2 * M_PI);
        land.waves[i].amplitude = wavelength * uniform(world, 0.008, 0.02);
        wavelength /= 2.2;
    }
    return land;
}

static vector on_ground(const terrain *land, double x, double y) {
    vector point = vec(x, y, 0);
    for (int i = 0; i < WAVES; i++) {
        double phase = dot(land->waves[i].wave_number, point) + land->waves[i].phase;
        point.z += land->waves[i].amplitude * sin(phase);
    }
    return point;
}

static void add_building(world *world) {
    double length = uniform(world, 9, 16);
    double width = uniform(world, 7, 11);
    double eaves = uniform(world, 4, 11);
    double pitch = chance(world, 0.3) ? 0 : uniform(world, 0.35, 0.75);
    world_paint(world, LAND_BUILDING, colour_near(world, 0xc8c0b0, 25));
    world_add(world, BOX, vec(0, 0, -4), vec(length, width, eaves + 4));
    world_paint(world, LAND_BUILDING, colour_near(world, pitch > 0 ? 0xa05840 : 0x808088, 25));
    for (int side = -1; side <= 1; side += 2) {
        world->roll = -side * pitch;
        vector base = vec(0, side * width / 4, eaves + tan(pitch) * width / 4);
        world_add(world, BOX, base, vec(length + 0.6, width / 2 / cos(pitch) + 0.3, 0.2));
    }
}

static void add_plot(world *world, const terrain *land, double x, double y, int use) {
    if (use == 0) {
        world_place(world, on_ground(land, x, y), uniform(world, 0, M_PI));
        add_building(world);
        return;
    }
    int trees = use == 1 ? 8 : (int)uniform(world, 0, 3);
    for (int i = 0; i < trees; i++) {
        double east = x + uniform(world, -0.4, 0.4) * plot_size;
        double north = y + uniform(world, -0.4, 0.4) * plot_size;
        world_place(world, on_ground(land, east, north), 0);
        build_tree(world, LAND_VEGETATION, uniform(world, use == 1 ? 10 : 3, tallest_tree), 2.5);
    }
}

/* Plots are built on, wooded or open. The first two make sure that every class is present. */
static void add_plots(world *world, const terrain *land) {
    int side = (int)fmax(2, round(land->extent / plot_size));
    double step = land->extent / side;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            int use = row == 0 && column < 2 ? column : (int)uniform(world, 0, 3);
            add_plot(world, land, (column + 0.5) * step, (row + 0.5) * step, use);
        }
    }
}

static void fire_pulse(cloud *cloud, world *world, vector target, vector direction, bool drone) {
    const material grass = {LAND_GROUND, 0x7c8850, 0};
    double remaining = 60;
    size_t first = cloud->count;
    bool travelling = true;
    while (travelling) {
        vector from = along(target, direction, -remaining);
        hit echo = {remaining, vec(0, 0, 1), grass};
        world_cast(world, from, direction, &echo);
        vector position = along(from, direction, echo.distance + gaussian(world, 0.025));
        cloud_record(cloud, world, position, &echo);
        /* A receiver cannot tell apart echoes that are closer than this. */
        remaining -= echo.distance + 1.2;
        travelling = !drone && echo.material.free_path > 0 && remaining > 0 &&
                     cloud->count - first < MAX_RETURNS && chance(world, 0.7);
    }
    for (size_t i = first; i < cloud->count; i++) {
        cloud->samples[i].return_number = (uint8_t)(i - first + 1);
        cloud->samples[i].return_count = (uint8_t)(cloud->count - first);
    }
}

/* Wires are too thin to find with rays, so their points are drawn on them. */
static void add_power_line(cloud *cloud, world *world, const terrain *land) {
    int spans = (int)ceil(land->extent / 120);
    double span = land->extent * 0.9 / spans;
    double y = land->extent * uniform(world, 0.3, 0.7);
    double height = tallest_tree + uniform(world, 10, 13);
    for (size_t left = cloud->count / 1000; left > 0; left--) {
        bool wire = left % 3 != 0;
        double x = land->extent * 0.05 + span * floor(uniform(world, 0, spans + !wire));
        vector at = on_ground(land, x, y);
        double t = uniform(world, 0, 1);
        if (wire) {
            at = along(at, along(on_ground(land, x + span, y), at, -1), t);
            at.y += left % 2 ? 2.5 : -2.5;
            at.z += height - 12 * t * (1 - t) + gaussian(world, 0.03);
        } else if (left % 4 == 0) {
            at = along(at, vec(0, 6 * t - 3, height + 0.5), 1);
        } else {
            double half_width = 1.3 - t;
            at.x += chance(world, 0.5) ? half_width : -half_width;
            at.y += chance(world, 0.5) ? half_width : -half_width;
            at.z += height * (0.55 + 0.5 * t);
        }
        hit steel = {0, vec(0, 0, 1), {wire ? LAND_WIRE : LAND_PYLON, 0x909498, 0}};
        cloud_record(cloud, world, at, &steel);
    }
}

void scan_landscape(cloud *cloud, world *world, const synth_options *options) {
    world->heading = 0;
    double spacing = 1 / sqrt(options->density > 0 ? options->density : 8);
    size_t side = (size_t)ceil(sqrt((double)options->points));
    terrain land = make_terrain(world, (double)side * spacing);
    add_plots(world, &land);
    if (!world_finish(world)) {
        return;
    }
    for (size_t i = 0; i < options->points; i++) {
        size_t line = i / side;
        double x = ((double)(i % side) + uniform(world, 0, 1)) * spacing;
        double y = ((double)line + uniform(world, 0, 1)) * spacing;
        /* Two flight lines see the land from opposite sides. */
        vector direction = vec(line % 2 ? 0.2 : -0.2, 0.04, -0.979);
        fire_pulse(cloud, world, on_ground(&land, x, y), direction, options->drone);
    }
    if (options->wires) {
        add_power_line(cloud, world, &land);
    }
    for (size_t i = 0; i < cloud->count; i++) {
        cloud->samples[i].position = along(cloud->samples[i].position, map_origin, 1);
    }
}
