#include "model/tile_map.h"

#include <math.h>
#include <stdlib.h>

enum {
    DEEPEST = 32,
    RASTER_SIDE = 256
};

typedef struct part {
    uint32_t node;
    pcs_spot *spots;
    size_t count;
    size_t wanted;
} part;

static int compare_x(const void *a, const void *b) {
    double difference = ((const pcs_spot *)a)->at[0] - ((const pcs_spot *)b)->at[0];
    return (difference > 0) - (difference < 0);
}

static int compare_y(const void *a, const void *b) {
    double difference = ((const pcs_spot *)a)->at[1] - ((const pcs_spot *)b)->at[1];
    return (difference > 0) - (difference < 0);
}

/* The bounds of the spots, and the axis along which they spread most, which strays do not sway. */
static uint32_t measure(const part *whole, pcs_area *area, double *spread) {
    double deviations[2] = {0};
    *area = (pcs_area){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t axis = 0; axis < 2; axis++) {
        double mean = 0;
        for (const pcs_spot *spot = whole->spots; spot < whole->spots + whole->count; spot++) {
            area->low[axis] = PCS_MIN(area->low[axis], spot->at[axis]);
            area->high[axis] = PCS_MAX(area->high[axis], spot->at[axis]);
            mean += spot->at[axis] / (double)whole->count;
        }
        for (size_t i = 0; i < whole->count; i++) {
            deviations[axis] += fabs(whole->spots[i].at[axis] - mean) / (double)whole->count;
        }
    }
    /* An even spread is four mean deviations wide. */
    *spread = 4 * PCS_MAX(deviations[0], deviations[1]);
    return deviations[1] > deviations[0];
}

static void grow(pcs_tile_map *map, part root) {
    part stack[DEEPEST] = {root};
    for (size_t depth = 1; depth > 0;) {
        part whole = stack[--depth];
        pcs_tile_node *node = &map->nodes[whole.node];
        double spread = 0;
        node->axis = measure(&whole, &map->areas[map->tile_count], &spread);
        if (whole.wanted < 2 || whole.count < 2 || !(spread > map->margin / 2)) {
            node->tile = (uint32_t)map->tile_count++;
            continue;
        }
        qsort(whole.spots, whole.count, sizeof *whole.spots, node->axis ? compare_y : compare_x);
        size_t wanted = whole.wanted / 2;
        size_t count = whole.count * wanted / whole.wanted;
        node->split = whole.spots[count].at[node->axis];
        node->below = (uint32_t)map->node_count;
        map->node_count += 2;
        stack[depth++] = (part){node->below + 1, whole.spots + count, whole.count - count,
                                whole.wanted - wanted};
        stack[depth++] = (part){node->below, whole.spots, count, wanted};
    }
}

pcsem_status pcs_tile_map_make(pcsem_context *context, pcs_arena *arena, pcs_spot *sample,
                               size_t count, size_t wanted, double margin, double margin_spots,
                               pcs_tile_map *map) {
    wanted = PCS_MIN(PCS_MAX(wanted, (size_t)1), (size_t)PCS_MAX_TILES);
    *map = (pcs_tile_map){.node_count = 1, .margin = margin};
    PCS_NEW_ZEROED(context, arena, map->nodes, 2 * wanted);
    PCS_NEW(context, arena, map->areas, wanted);
    PCS_NEW_ZEROED(context, arena, map->margin_shares, wanted);
    part whole = {0, sample, count, wanted};
    measure(&whole, &map->bounds, &(double){0});
    grow(map, whole);
    for (size_t i = 0; i < count; i++) {
        uint32_t tiles[PCS_MAX_TILES];
        uint32_t own = pcs_tile_of(map, sample[i], &(bool){false});
        for (size_t near = pcs_tiles_near(map, sample[i], tiles); near > 0; near--) {
            map->margin_shares[tiles[near - 1]] += tiles[near - 1] != own;
        }
    }
    for (size_t tile = 0; tile < map->tile_count; tile++) {
        double spots = map->margin_shares[tile];
        map->overlap += spots / (double)(count + 1);
        map->margin_shares[tile] = spots > margin_spots ? margin_spots / spots : 1;
    }
    return PCSEM_OK;
}

uint32_t pcs_tile_of(const pcs_tile_map *map, pcs_spot spot, bool *near_edge) {
    const pcs_tile_node *node = map->nodes;
    double nearest = map->margin;
    while (node->below != 0) {
        double offset = spot.at[node->axis] - node->split;
        nearest = PCS_MIN(nearest, fabs(offset));
        node = &map->nodes[node->below + (offset >= 0)];
    }
    *near_edge = nearest < map->margin;
    return node->tile;
}

/* A cell's low corner, or its high one. The outer cells have no outer edge, and the others overlap
 * a little, so that rounding does not matter. */
static pcs_spot cell_corner(const pcs_area *bounds, size_t cell, bool high) {
    const double outwards = high ? 1 : -1;
    const size_t lines[2] = {cell % RASTER_SIDE + high, cell / RASTER_SIDE + high};
    pcs_spot corner;
    for (size_t axis = 0; axis < 2; axis++) {
        double side = (bounds->high[axis] - bounds->low[axis]) / RASTER_SIDE;
        corner.at[axis] = lines[axis] % RASTER_SIDE == 0 || !isnormal(side)
                              ? outwards * INFINITY
                              : bounds->low[axis] + side * ((double)lines[axis] + outwards / 16);
    }
    return corner;
}

pcsem_status pcs_tile_map_draw(pcsem_context *context, pcs_arena *arena, pcs_tile_map *map) {
    size_t cells = (size_t)RASTER_SIDE * RASTER_SIDE;
    PCS_NEW(context, arena, map->raster, cells + 1);
    for (size_t cell = 0; cell < cells; cell++) {
        bool near_edge[2];
        uint32_t low = pcs_tile_of(map, cell_corner(&map->bounds, cell, false), &near_edge[0]);
        uint32_t high = pcs_tile_of(map, cell_corner(&map->bounds, cell, true), &near_edge[1]);
        bool deep = low == high && !near_edge[0] && !near_edge[1];
        map->raster[cell] = (uint16_t)(deep ? low : PCS_NEAR_EDGE);
    }
    map->raster[cells] = PCS_NEAR_EDGE;
    return PCSEM_OK;
}

PCS_INLINE int32_t raster_line(double at, double low, double high) {
    double line = (at - low) * (RASTER_SIDE / (high - low));
    line = line > 0 ? line : 0;
    return (int32_t)PCS_MIN(line, RASTER_SIDE - 1.0);
}

PCS_VECTORISED static void find_raster_cells(pcs_area bounds, const double *restrict x,
                                             const double *restrict y, size_t count,
                                             uint32_t *restrict cells) {
    for (size_t i = 0; i < count; i++) {
        int32_t cell = raster_line(y[i], bounds.low[1], bounds.high[1]) * RASTER_SIDE +
                       raster_line(x[i], bounds.low[0], bounds.high[0]);
        cells[i] = (uint32_t)(fabs(x[i] + y[i]) < INFINITY ? cell : RASTER_SIDE * RASTER_SIDE);
    }
}

void pcs_tiles_of(const pcs_tile_map *map, const double *x, const double *y, size_t count,
                  uint32_t *tiles) {
    find_raster_cells(map->bounds, x, y, count, tiles);
    for (size_t i = 0; i < count; i++) {
        tiles[i] = map->raster[tiles[i]];
    }
}

size_t pcs_tiles_near(const pcs_tile_map *map, pcs_spot spot, uint32_t tiles[PCS_MAX_TILES]) {
    uint32_t stack[DEEPEST];
    size_t count = 0;
    stack[0] = 0;
    for (size_t depth = 1; depth > 0;) {
        const pcs_tile_node *node = &map->nodes[stack[--depth]];
        if (node->below == 0) {
            tiles[count++] = node->tile;
            continue;
        }
        double offset = spot.at[node->axis] - node->split;
        if (offset >= -map->margin) {
            stack[depth++] = node->below + 1;
        }
        if (offset < map->margin) {
            stack[depth++] = node->below;
        }
    }
    return count;
}
