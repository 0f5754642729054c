/* The heat map: each column of the grid in the colour of its best score, seen from above. */
#include "report/finder.h"

#include "io/image.h"
#include "segment/search.h"

#include <math.h>

enum {
    LONG_SIDE = 800,
    RING_RADIUS = 12
};

static const pcs_vec outside = {46, 46, 50, 0};
static const pcs_vec upright = {255, 255, 255, 0};
static const pcs_vec ring = {0, 230, 255, 0};
static const pcs_vec ramp[] = {
    {8, 6, 40, 0}, {84, 20, 110, 0}, {186, 54, 86, 0}, {248, 140, 20, 0}, {252, 240, 110, 0}};

typedef struct picture {
    const pcs_heat *heat;
    float pixel; /* Metres. */
    size_t width;
    size_t height;
    uint8_t *rgb;
} picture;

static void paint(const picture *map, size_t x, size_t y, pcs_vec colour, float opacity) {
    uint8_t *pixel = map->rgb + 3 * ((map->height - 1 - y) * map->width + x);
    for (int channel = 0; channel < 3; channel++) {
        pixel[channel] =
            (uint8_t)(opacity * colour[channel] + (1 - opacity) * (float)pixel[channel]);
    }
}

/* A local position in pixels. */
static pcs_vec project(const picture *map, pcs_vec position) {
    return (position - map->heat->corner + map->heat->spacing / 2) / map->pixel;
}

static pcs_vec heat_colour(float share) {
    const size_t last = PCS_COUNT(ramp) - 1;
    float position = share * (float)last;
    size_t step = PCS_MIN((size_t)position, last - 1);
    return ramp[step] + (ramp[step + 1] - ramp[step]) * (position - (float)step);
}

static size_t column_under(const picture *map, size_t pixel, int axis) {
    size_t column = (size_t)(((float)pixel + 0.5F) * map->pixel / map->heat->spacing);
    return PCS_MIN(column, map->heat->size[axis] - 1);
}

static void draw_scores(const picture *map, float *columns) {
    const pcs_heat *heat = map->heat;
    size_t area = heat->size[0] * heat->size[1];
    for (size_t column = 0; column < area; column++) {
        columns[column] = NAN;
        for (size_t layer = 0; layer < heat->size[2]; layer++) {
            columns[column] = fmaxf(columns[column], heat->scores[layer * area + column]);
        }
    }
    for (size_t y = 0; y < map->height; y++) {
        const float *row = columns + column_under(map, y, 1) * heat->size[0];
        for (size_t x = 0; x < map->width; x++) {
            float share = row[column_under(map, x, 0)];
            paint(map, x, y, isnan(share) ? outside : heat_colour(share), 1);
        }
    }
}

static void draw_dot(const picture *map, pcs_vec centre, int radius, float opacity) {
    for (int down = -radius; down <= radius; down++) {
        for (int across = -radius; across <= radius; across++) {
            float x = centre[0] + (float)across;
            float y = centre[1] + (float)down;
            if (x >= 0 && x < (float)map->width && y >= 0 && y < (float)map->height) {
                paint(map, (size_t)x, (size_t)y, upright, opacity);
            }
        }
    }
}

/* Walls and furniture show as outlines, where the voxels of upright segments pile up. */
static void draw_uprights(const picture *map, const pcsem_segments *segments) {
    int radius = (int)PCS_MIN(0.3F * segments->voxels.size / map->pixel, 4.0F);
    for (size_t segment = 0; segment < segments->view.segment_count; segment++) {
        pcs_members members = pcs_members_of(segments, segment);
        float opacity = segments->solids[segment].axes.normal[2] < 0.7F ? 0.15F : 0.06F;
        for (size_t i = 0; i < members.count; i++) {
            draw_dot(map, project(map, segments->voxels.centres[members.voxels[i]]), radius,
                     opacity);
        }
    }
}

static void draw_ring(const picture *map) {
    pcs_vec centre = project(map, pcs_heat_position(map->heat, map->heat->best));
    for (size_t y = 0; y < map->height; y++) {
        for (size_t x = 0; x < map->width; x++) {
            pcs_vec offset = {(float)x - centre[0], (float)y - centre[1], 0, 0};
            float cover = 2 - fabsf(sqrtf(pcs_dot(offset, offset)) - RING_RADIUS);
            if (cover > 0) {
                paint(map, x, y, ring, PCS_MIN(cover, 1.0F));
            }
        }
    }
}

static pcsem_status write_heatmap(pcsem_finder *finder, const char *path) {
    const pcs_heat *heat = &finder->heat;
    size_t longest = PCS_MAX(heat->size[0], heat->size[1]);
    picture map = {.heat = heat,
                   .pixel = heat->spacing * (float)longest / LONG_SIDE,
                   .width = (heat->size[0] * LONG_SIDE + longest - 1) / longest,
                   .height = (heat->size[1] * LONG_SIDE + longest - 1) / longest};
    float *columns = NULL;
    PCS_NEW(finder->context, &finder->arena, columns, heat->size[0] * heat->size[1]);
    PCS_NEW_ZEROED(finder->context, &finder->arena, map.rgb, 3 * map.width * map.height);
    draw_scores(&map, columns);
    draw_uprights(&map, &finder->infer->segments);
    draw_ring(&map);
    return pcs_write_png(finder->context, path, map.rgb, map.width, map.height);
}

pcsem_status pcsem_finder_write_heatmap(pcsem_finder *finder, const char *path) {
    if (!finder) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (!path) {
        return PCS_FAIL(finder->context, PCSEM_ERROR_ARGUMENT, "a heat map needs a path");
    }
    if (finder->found.place_count == 0) {
        const char *reason = finder->found.no_places;
        return PCS_FAIL(finder->context, PCSEM_ERROR_UNSUPPORTED, "no heat map: %s",
                        reason ? reason : "no search has been made");
    }
    pcs_mark mark = pcs_arena_mark(&finder->arena);
    pcsem_status status = write_heatmap(finder, path);
    pcs_arena_rewind(&finder->arena, mark);
    return status;
}
