/* Turns scanned worlds into scenes, class tables and RGB-D frames. */
#include "world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    synth_kind kind;
    int32_t code;
    const char *name;
    uint32_t colour;
} class_table[] = {
    {SYNTH_ROOM, ROOM_FLOOR, "floor", 0xb89b72},
    {SYNTH_ROOM, ROOM_WALL, "wall", 0xb4c4d4},
    {SYNTH_ROOM, ROOM_CEILING, "ceiling", 0xe4e0c8},
    {SYNTH_ROOM, ROOM_TABLE, "table", 0xf09030},
    {SYNTH_ROOM, ROOM_CHAIR, "chair", 0xd84040},
    {SYNTH_ROOM, ROOM_SOFA, "sofa", 0x4070d0},
    {SYNTH_ROOM, ROOM_SHELF, "shelf", 0x9060c0},
    {SYNTH_ROOM, ROOM_PICTURE, "picture", 0xf070b0},
    {SYNTH_ROOM, ROOM_MONITOR, "monitor", 0x20b0b8},
    {SYNTH_ROOM, ROOM_LAMP, "lamp", 0xf4d830},
    {SYNTH_ROOM, ROOM_PLANT, "plant", 0x48a848},
    {SYNTH_STREET, STREET_ROAD, "road", 0x80848c},
    {SYNTH_STREET, STREET_PAVEMENT, "pavement", 0xccbc9c},
    {SYNTH_STREET, STREET_BUILDING, "building", 0xe08858},
    {SYNTH_STREET, STREET_TREE, "tree", 0x48a848},
    {SYNTH_STREET, STREET_CAR, "car", 0x4070d0},
    {SYNTH_STREET, STREET_POLE, "pole", 0xf4d830},
    {SYNTH_STREET, STREET_FENCE, "fence", 0x9060c0},
    {SYNTH_STREET, STREET_PERSON, "person", 0xe82860},
    {SYNTH_LANDSCAPE, LAND_GROUND, "ground", 0xb89b72},
    {SYNTH_LANDSCAPE, LAND_VEGETATION, "vegetation", 0x48a848},
    {SYNTH_LANDSCAPE, LAND_BUILDING, "building", 0xd85840},
    {SYNTH_LANDSCAPE, LAND_WIRE, "wire", 0x2850d0},
    {SYNTH_LANDSCAPE, LAND_PYLON, "pylon", 0x9060c0},
};

pcsem_status synth_classes(pcsem_classes **out, pcsem_context *context, synth_options options) {
    pcsem_status status = pcsem_classes_create(out, context);
    for (size_t i = 0; i < sizeof class_table / sizeof *class_table && status == PCSEM_OK; i++) {
        const int32_t *code = &class_table[i].code;
        if (class_table[i].kind != options.kind || (*code >= LAND_WIRE && !options.wires)) {
            continue;
        }
        size_t index = pcsem_classes_count(*out);
        status = pcsem_classes_add(*out, class_table[i].name, code, 1);
        if (status == PCSEM_OK) {
            status = pcsem_classes_set_colour(*out, index, class_table[i].colour);
        }
    }
    if (status != PCSEM_OK) {
        pcsem_classes_free(*out);
        *out = NULL;
    }
    return status;
}

static world new_world(uint64_t seed) {
    /* The square keeps the streams of neighbouring seeds apart. */
    uint64_t state = (seed + 1) * 0x9e3779b97f4a7c15U;
    world made = {.random = state ^ (state * state >> 29)};
    made.heading = uniform(&made, 0, 2 * M_PI);
    return made;
}

static pcsem_status out_of_memory(pcsem_context *context) {
    return pcsem_context_fail(context, PCSEM_ERROR_MEMORY, "out of memory");
}

static pcsem_status fill_scene(pcsem_scene *scene, const cloud *cloud, synth_options options) {
    const sample *first = cloud->samples;
    bool colour = options.kind == SYNTH_ROOM || options.drone;
    bool returns = options.kind == SYNTH_LANDSCAPE && !options.drone;
    const struct {
        const char *name;
        const void *values;
        pcsem_type type;
        bool present;
    } fields[] = {
        {"red", &first->colour[0], PCSEM_UINT8, colour},
        {"green", &first->colour[1], PCSEM_UINT8, colour},
        {"blue", &first->colour[2], PCSEM_UINT8, colour},
        {"intensity", &first->intensity, PCSEM_UINT16, !colour},
        {"return_number", &first->return_number, PCSEM_UINT8, returns},
        {"number_of_returns", &first->return_count, PCSEM_UINT8, returns},
        {"label", &first->code, PCSEM_UINT16, true},
    };
    pcsem_status status =
        pcsem_scene_set_points(scene, cloud->count, PCSEM_FLOAT64, first, sizeof *first);
    for (size_t i = 0; i < sizeof fields / sizeof *fields && status == PCSEM_OK; i++) {
        if (fields[i].present) {
            status = pcsem_scene_set_field(scene, fields[i].name, fields[i].type, fields[i].values,
                                           sizeof *first);
        }
    }
    return status;
}

pcsem_status synth_scene(pcsem_scene **out, pcsem_context *context, synth_options options) {
    static void (*const scanners[])(cloud *, world *, const synth_options *) = {
        scan_room, scan_street, scan_landscape};
    *out = NULL;
    options.points = options.points > 0 ? options.points : 100000;
    cloud cloud = {.capacity = options.points * (options.kind == SYNTH_LANDSCAPE ? 3 : 1)};
    cloud.samples = calloc(cloud.capacity, sizeof *cloud.samples);
    if (!cloud.samples) {
        return out_of_memory(context);
    }
    world world = new_world(options.seed);
    scanners[options.kind](&cloud, &world, &options);
    pcsem_status status = world.failed ? out_of_memory(context) : pcsem_scene_create(out, context);
    if (status == PCSEM_OK) {
        status = fill_scene(*out, &cloud, options);
    }
    if (status != PCSEM_OK) {
        pcsem_scene_free(*out);
        *out = NULL;
    }
    world_free(&world);
    free(cloud.samples);
    return status;
}

/* A camera on a ring about the room's centre, which looks across the room and a little down. */
static void aim_camera(pcsem_frame *frame, world *world, vector room, double angle) {
    vector at = world_turn(world, vec(-0.2 * room.x * cos(angle), -0.2 * room.y * sin(angle), 1.5));
    double yaw = world->heading + angle + gaussian(world, 0.1);
    double dip = uniform(world, 0.15, 0.35);
    const double pose[16] = {sin(yaw),
                             -sin(dip) * cos(yaw),
                             cos(dip) * cos(yaw),
                             at.x,
                             -cos(yaw),
                             -sin(dip) * sin(yaw),
                             cos(dip) * sin(yaw),
                             at.y,
                             0,
                             -cos(dip),
                             -sin(dip),
                             at.z,
                             0,
                             0,
                             0,
                             1};
    memcpy(frame->pose, pose, sizeof pose);
    frame->fx = 0.82 * (double)frame->width;
    frame->fy = frame->fx;
    frame->cx = ((double)frame->width - 1) / 2;
    frame->cy = ((double)frame->height - 1) / 2;
}

/* `images` has room for four 16-bit values a pixel. Noise grows with the square of depth. */
static void expose(pcsem_frame *frame, world *world, uint16_t *images) {
    size_t pixels = frame->width * frame->height;
    uint16_t *labels = images + pixels;
    uint8_t *colour = (uint8_t *)(labels + pixels);
    const double *pose = frame->pose;
    for (size_t i = 0; i < pixels; i++) {
        size_t row = i / frame->width;
        vector ray = vec(((double)(i % frame->width) - frame->cx) / frame->fx,
                         ((double)row - frame->cy) / frame->fy, 1);
        vector direction =
            vec(dot(vec(pose[0], pose[1], pose[2]), ray), dot(vec(pose[4], pose[5], pose[6]), ray),
                dot(vec(pose[8], pose[9], pose[10]), ray));
        hit seen = {.distance = 10};
        if (world_cast(world, vec(pose[3], pose[7], pose[11]), direction, &seen)) {
            double noise = gaussian(world, 0.001 + 0.0005 * seen.distance * seen.distance);
            images[i] = (uint16_t)lround(1000 * (seen.distance + noise));
            labels[i] = seen.material.code;
            unpack_colour(world_shade(world, &seen), &colour[3 * i]);
        }
    }
    frame->depth = images;
    frame->labels = labels;
    frame->colour = colour;
}

pcsem_status synth_room_views(pcsem_frame **out, pcsem_context *context, uint64_t seed,
                              size_t count, size_t width, size_t height) {
    world world = new_world(seed);
    vector room = build_room(&world);
    size_t values = 4 * width * height;
    *out = world_finish(&world) ? calloc(count, sizeof **out + values * sizeof(uint16_t)) : NULL;
    for (size_t i = 0; *out && i < count; i++) {
        pcsem_frame *frame = &(*out)[i];
        PCSEM_INIT(frame);
        frame->width = width;
        frame->height = height;
        aim_camera(frame, &world, room, 2 * M_PI * (double)i / (double)count);
        expose(frame, &world, (uint16_t *)(*out + count) + i * values);
    }
    world_free(&world);
    return *out ? PCSEM_OK : out_of_memory(context);
}
