/* Ray casting. A solid is a unit cube, cylinder or ball under an affine map, so a ray is taken into
 * its frame and clipped to an interval [t0, t1]. An opaque solid is hit at t0. Foliage is hit at
 * t0 - L ln(u), with u uniform and L its mean free path, if that is before t1. Solids are found
 * through a tree of bounding boxes, halved along the longest side. */
#include "world.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAF_SOLIDS = 2,
    MAX_DEPTH = 64
};

/* Branch i has the children 2i + 1 and 2i + 2. */
struct branch {
    vector low, high;
    size_t first;
    size_t count;
};

typedef struct interval {
    double enter, leave;
} interval;

/* Knuth's linear congruential generator, of which only the high bits are used. */
double uniform(world *world, double low, double high) {
    world->random = world->random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)(world->random >> 32) * 0x1p-32;
}

double gaussian(world *world, double deviation) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        sum += uniform(world, -deviation, deviation);
    }
    return sum;
}

bool chance(world *world, double probability) {
    return uniform(world, 0, 1) < probability;
}

static uint32_t vary(world *world, uint32_t colour, double gain, double spread) {
    uint32_t varied = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double value = gain * (colour >> shift & 255U) + uniform(world, -spread, spread);
        varied |= (uint32_t)(value < 0 ? 0 : (value > 255 ? 255 : value)) << shift;
    }
    return varied;
}

uint32_t colour_near(world *world, uint32_t base, double spread) {
    return vary(world, base, 1, spread);
}

uint32_t world_shade(world *world, const hit *hit) {
    double light = 0.7 + 0.3 * fabs(dot(hit->normal, vec(0.48, 0.32, 0.82)));
    return vary(world, hit->material.colour, light, 7);
}

static vector turn(vector point, double angle) {
    double c = cos(angle);
    double s = sin(angle);
    return vec(c * point.x - s * point.y, s * point.x + c * point.y, point.z);
}

vector world_turn(const world *world, vector point) {
    return turn(along(point, world->anchor, 1), world->heading);
}

void world_place(world *world, vector origin, double yaw) {
    world->origin = world_turn(world, origin);
    world->yaw = world->heading + yaw;
    world->roll = 0;
}

void world_paint(world *world, uint16_t code, uint32_t colour) {
    world->material = (material){.code = code, .colour = colour};
}

static solid *append_solid(world *world) {
    if (world->count == world->capacity) {
        size_t capacity = 2 * world->capacity + 256;
        solid *solids = realloc(world->solids, capacity * sizeof *solids);
        if (!solids) {
            world->failed = true;
            return NULL;
        }
        world->solids = solids;
        world->capacity = capacity;
    }
    return &world->solids[world->count++];
}

void world_add(world *world, solid_form form, vector base, vector size) {
    solid *added = append_solid(world);
    if (!added) {
        return;
    }
    double c = cos(world->roll);
    double s = sin(world->roll);
    const vector axes[3] = {vec(1, 0, 0), vec(0, c, s), vec(0, -s, c)};
    const double halves[3] = {size.x / 2, size.y / 2, size.z / 2};
    *added = (solid){.form = form, .material = world->material};
    added->centre = along(world->origin, turn(along(base, axes[2], halves[2]), world->yaw), 1);
    vector reach = {0};
    for (int i = 0; i < 3; i++) {
        vector axis = turn(axes[i], world->yaw);
        added->axes[i] = along(vec(0, 0, 0), axis, 1 / halves[i]);
        reach = along(reach, vec(fabs(axis.x), fabs(axis.y), fabs(axis.z)), halves[i]);
    }
    added->low = along(added->centre, reach, -1);
    added->high = along(added->centre, reach, 1);
}

static int compare_along(const void *a, const void *b, void *axis) {
    double first = dot(((const solid *)a)->centre, *(vector *)axis);
    double second = dot(((const solid *)b)->centre, *(vector *)axis);
    return (first > second) - (first < second);
}

static void split_branch(world *world, size_t index) {
    branch *at = &world->branches[index];
    solid *solids = world->solids + at->first;
    at->low = solids[0].low;
    at->high = solids[0].high;
    for (size_t i = 1; i < at->count; i++) {
        vector low = solids[i].low;
        vector high = solids[i].high;
        at->low = vec(fmin(at->low.x, low.x), fmin(at->low.y, low.y), fmin(at->low.z, low.z));
        at->high =
            vec(fmax(at->high.x, high.x), fmax(at->high.y, high.y), fmax(at->high.z, high.z));
    }
    if (at->count > LEAF_SOLIDS) {
        vector size = along(at->high, at->low, -1);
        vector axis = size.x > size.y ? vec(1, 0, 0) : vec(0, 1, 0);
        qsort_r(solids, at->count, sizeof *solids, compare_along, &axis);
        size_t half = at->count / 2;
        world->branches[2 * index + 1] = (branch){.first = at->first, .count = half};
        world->branches[2 * index + 2] =
            (branch){.first = at->first + half, .count = at->count - half};
    }
}

bool world_finish(world *world) {
    size_t slots = 2 * world->count + 1;
    world->branches = calloc(slots, sizeof *world->branches);
    world->failed |= !world->branches;
    if (world->failed) {
        return false;
    }
    world->branches[0].count = world->count;
    for (size_t i = 0; i < slots; i++) {
        if (world->branches[i].count > 0) {
            split_branch(world, i);
        }
    }
    return true;
}

void world_free(world *world) {
    free(world->solids);
    free(world->branches);
}

static inline interval overlap(interval span, double a, double b) {
    double enter = a < b ? a : b;
    double leave = a < b ? b : a;
    return (interval){enter > span.enter ? enter : span.enter,
                      leave < span.leave ? leave : span.leave};
}

static interval clip_slab(interval span, double from, double direction) {
    return overlap(span, (-1 - from) / direction, (1 - from) / direction);
}

static interval clip_ball(interval span, vector from, vector direction) {
    double a = dot(direction, direction);
    double b = dot(from, direction);
    double discriminant = b * b - a * (dot(from, from) - 1);
    if (discriminant <= 0) {
        return (interval){0, 0};
    }
    return overlap(span, (-b - sqrt(discriminant)) / a, (-b + sqrt(discriminant)) / a);
}

static vector to_local(const solid *solid, vector v) {
    return vec(dot(solid->axes[0], v), dot(solid->axes[1], v), dot(solid->axes[2], v));
}

static vector normal_at(const solid *solid, vector p) {
    const double on_face = 1 - 1e-6;
    if (solid->form != ELLIPSOID && fabs(p.z) > on_face) {
        p = vec(0, 0, 1);
    } else if (solid->form == BOX) {
        p = fabs(p.x) > on_face ? vec(1, 0, 0) : vec(0, 1, 0);
    } else if (solid->form == CYLINDER) {
        p.z = 0;
    }
    vector normal = along(vec(0, 0, 0), solid->axes[0], p.x);
    normal = along(along(normal, solid->axes[1], p.y), solid->axes[2], p.z);
    return along(vec(0, 0, 0), normal, 1 / sqrt(dot(normal, normal)));
}

static bool cast_solid(world *world, const solid *solid, vector from, vector direction,
                       hit *nearest) {
    vector p = to_local(solid, along(from, solid->centre, -1));
    vector d = to_local(solid, direction);
    interval span = clip_slab((interval){0, nearest->distance}, p.z, d.z);
    if (solid->form == BOX) {
        span = clip_slab(clip_slab(span, p.x, d.x), p.y, d.y);
    } else if (solid->form == CYLINDER) {
        span = clip_ball(span, vec(p.x, p.y, 0), vec(d.x, d.y, 0));
    } else {
        span = clip_ball(span, p, d);
    }
    if (solid->material.free_path > 0 && span.enter < span.leave) {
        span.enter -= solid->material.free_path * log(1 - uniform(world, 0, 1));
    }
    if (span.enter <= 0 || span.enter >= span.leave) {
        return false;
    }
    *nearest = (hit){span.enter, normal_at(solid, along(p, d, span.enter)), solid->material};
    return true;
}

bool world_cast(world *world, vector from, vector direction, hit *nearest) {
    vector inverse = vec(1 / direction.x, 1 / direction.y, 1 / direction.z);
    size_t stack[MAX_DEPTH];
    size_t depth = 1;
    stack[0] = 0;
    bool found = false;
    while (depth > 0) {
        size_t index = stack[--depth];
        const branch *at = &world->branches[index];
        vector low = along(at->low, from, -1);
        vector high = along(at->high, from, -1);
        interval span = {0, nearest->distance};
        span = overlap(span, low.x * inverse.x, high.x * inverse.x);
        span = overlap(span, low.y * inverse.y, high.y * inverse.y);
        span = overlap(span, low.z * inverse.z, high.z * inverse.z);
        if (span.enter > span.leave) {
            continue;
        }
        if (at->count > LEAF_SOLIDS) {
            stack[depth++] = 2 * index + 1;
            stack[depth++] = 2 * index + 2;
            continue;
        }
        for (size_t i = 0; i < at->count; i++) {
            found |= cast_solid(world, &world->solids[at->first + i], from, direction, nearest);
        }
    }
    return found;
}

void unpack_colour(uint32_t colour, uint8_t out[3]) {
    out[0] = (uint8_t)(colour >> 16);
    out[1] = (uint8_t)(colour >> 8);
    out[2] = (uint8_t)colour;
}

void cloud_record(cloud *cloud, world *world, vector position, const hit *hit) {
    if (cloud->count == cloud->capacity) {
        return;
    }
    sample *added = &cloud->samples[cloud->count++];
    *added = (sample){
        .position = position, .return_number = 1, .return_count = 1, .code = hit->material.code};
    unpack_colour(world_shade(world, hit), added->colour);
    added->intensity = (uint16_t)(added->colour[1] * uniform(world, 3, 5));
}

void cloud_pulse(cloud *cloud, world *world, vector from, vector direction, double range,
                 double noise) {
    hit nearest = {.distance = range};
    if (world_cast(world, from, direction, &nearest)) {
        double distance = nearest.distance + gaussian(world, noise);
        cloud_record(cloud, world, along(from, direction, distance), &nearest);
    }
}

void build_tree(world *world, uint16_t code, double height, double free_path) {
    double width = height * uniform(world, 0.4, 0.7);
    double trunk = 0.12 + height * 0.025;
    world_paint(world, code, colour_near(world, 0x5a4632, 12));
    world_add(world, CYLINDER, vec(0, 0, -1), vec(trunk, trunk, 1 + height * 0.6));
    world_paint(world, code, colour_near(world, 0x48783a, 20));
    world->material.free_path = free_path;
    world_add(world, ELLIPSOID, vec(0, 0, height * 0.4), vec(width, width, height * 0.6));
    for (int i = 0; i < 3; i++) {
        vector base = turn(vec(width * 0.3, 0, 0), uniform(world, 0, 2 * M_PI));
        base.z = height * uniform(world, 0.35, 0.6);
        world_add(world, ELLIPSOID, base, vec(width * 0.6, width * 0.6, height * 0.3));
    }
}
