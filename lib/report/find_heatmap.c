/* The heat map: each column of the grid in the colour of its best score, seen from above. */
#include "report/finder.h"

#include "base/threads.h"
#include "io/image.h"
#include "report/render_canvas.h"
#include "segment/search.h"

#include <math.h>

enum {
    LONG_SIDE = 800,
    RING_RADIUS = 12,
    OUTSIDE = 0x2e2e32,
    UPRIGHT = 0xffffff,
    RING = 0x00e6ff
};

static const uint32_t ramp[PCS_RAMP_KEYS] = {0x080628, 0x54146e, 0xba3656, 0xf88c14, 0xfcf06e};

typedef struct picture {
    const pcs_heat *heat;
    float pixel; /* Metres. */
    pcs_canvas *canvas;
} picture;

/* Here y runs up the picture. */
static void paint(const picture *map, int x, int y, uint32_t colour, float opacity) {
    pcs_canvas_blend(map->canvas, x, map->canvas->height - 1 - y, colour, opacity);
}

/* A local position in pixels. */
static pcs_vec project(const picture *map, pcs_vec position) {
    return (position - map->heat->corner + map->heat->spacing / 2) / map->pixel;
}

static size_t column_under(const picture *map, int pixel, int axis) {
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
    for (int y = 0; y < map->canvas->height; y++) {
        const float *row = columns + column_under(map, y, 1) * heat->size[0];
        for (int x = 0; x < map->canvas->width; x++) {
            float share = row[column_under(map, x, 0)];
            paint(map, x, y, isnan(share) ? OUTSIDE : pcs_ramp_colour(ramp, share), 1);
        }
    }
}

static void draw_dot(const picture *map, pcs_vec centre, int radius, float opacity) {
    /* A stray voxel can lie beyond what an int holds. */
    if (PCS_MAX(fabsf(centre[0]), fabsf(centre[1])) > 2 * LONG_SIDE) {
        return;
    }
    for (int down = -radius; down <= radius; down++) {
        for (int across = -radius; across <= radius; across++) {
            paint(map, (int)centre[0] + across, (int)centre[1] + down, UPRIGHT, opacity);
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
    for (int y = 0; y < map->canvas->height; y++) {
        for (int x = 0; x < map->canvas->width; x++) {
            pcs_vec offset = {(float)x - centre[0], (float)y - centre[1], 0, 0};
            float cover = 2 - fabsf(sqrtf(pcs_dot(offset, offset)) - RING_RADIUS);
            if (cover > 0) {
                paint(map, x, y, RING, PCS_MIN(cover, 1.0F));
            }
        }
    }
}

static pcsem_status write_heatmap(pcsem_finder *finder, const char *path) {
    const pcs_heat *heat = &finder->heat;
    size_t longest = PCS_MAX(heat->size[0], heat->size[1]);
    size_t width = pcs_chunks(heat->size[0] * LONG_SIDE, longest);
    size_t height = pcs_chunks(heat->size[1] * LONG_SIDE, longest);
    pcs_canvas canvas = {.width = (int)width, .height = (int)height};
    picture map = {heat, heat->spacing * (float)longest / LONG_SIDE, &canvas};
    float *columns = NULL;
    PCS_NEW(finder->context, &finder->arena, columns, heat->size[0] * heat->size[1]);
    PCS_NEW_ZEROED(finder->context, &finder->arena, canvas.rgb, 3 * width * height);
    draw_scores(&map, columns);
    draw_uprights(&map, &finder->infer->segments);
    draw_ring(&map);
    return pcs_write_png(finder->context, path, canvas.rgb, width, height);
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
