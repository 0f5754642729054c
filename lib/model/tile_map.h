/* Cuts the plane into tiles that hold equal shares of a sample, by a k-d tree. The outer tiles have
 * no outer edge, so every position is in exactly one. */
#ifndef PCS_MODEL_TILE_MAP_H
#define PCS_MODEL_TILE_MAP_H

#include "base/context.h"

enum {
    PCS_MAX_TILES = 4096,
    PCS_NEAR_EDGE = UINT16_MAX
};

typedef struct pcs_spot {
    double at[2];
} pcs_spot;

/* From `low` up to `high`, in x and y. */
typedef struct pcs_area {
    double low[2];
    double high[2];
} pcs_area;

typedef struct pcs_tile_node {
    double split;
    uint32_t axis;
    uint32_t below; /* A node, which the one above follows; 0 in a leaf. */
    uint32_t tile;
} pcs_tile_node;

typedef struct pcs_tile_map {
    pcs_tile_node *nodes;
    size_t node_count;
    size_t tile_count;
    double margin;
    double overlap;        /* All the margins, as a share of the sample. */
    pcs_area *areas;       /* Of the sample's spots in each tile. */
    double *margin_shares; /* How much of each tile's margin fits in memory, 0 to 1. */
    pcs_area bounds;       /* Of the sample. */
    uint16_t *raster;      /* Over those: the tile that a cell lies deep in, or PCS_NEAR_EDGE. */
} pcs_tile_map;

/* Makes up to `wanted` tiles, none much narrower than `margin`, and reorders the sample. A margin
 * that holds more than `margin_spots` of it is thinned to that. */
pcsem_status pcs_tile_map_make(pcsem_context *context, pcs_arena *arena, pcs_spot *sample,
                               size_t count, size_t wanted, double margin, double margin_spots,
                               pcs_tile_map *map);

/* The tile that a spot is in. Sets `near_edge` if it may be in the margin of another. */
uint32_t pcs_tile_of(const pcs_tile_map *map, pcs_spot spot, bool *near_edge);

/* Makes the raster, which the next call needs. */
pcsem_status pcs_tile_map_draw(pcsem_context *context, pcs_arena *arena, pcs_tile_map *map);
/* The same for most spots, and much sooner. The rest, and any that are not finite, get
 * PCS_NEAR_EDGE. */
void pcs_tiles_of(const pcs_tile_map *map, const double *x, const double *y, size_t count,
                  uint32_t *tiles);

/* Lists every tile within the margin of a spot, its own too. Returns how many. */
size_t pcs_tiles_near(const pcs_tile_map *map, pcs_spot spot, uint32_t tiles[PCS_MAX_TILES]);

#endif
