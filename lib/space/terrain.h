/* Filters a raster's columns with their neighbours, a tile at a time. */
#ifndef PCS_SPACE_TERRAIN_H
#define PCS_SPACE_TERRAIN_H

#include "space/heights.h"

enum {
    PCS_TILE_BITS = 7,
    PCS_TILE_SIDE = 1 << PCS_TILE_BITS,
    PCS_TILE_ROW_SHIFT = 16
};

PCS_INLINE uint64_t pcs_column_key(uint32_t x, uint32_t y) {
    uint64_t tile = (uint64_t)(y >> PCS_TILE_BITS) << PCS_TILE_ROW_SHIFT | x >> PCS_TILE_BITS;
    return (tile << PCS_TILE_BITS | y % PCS_TILE_SIDE) << PCS_TILE_BITS | x % PCS_TILE_SIDE;
}

/* Fills the lanes that come from windows. The coarse raster finds the terrain and sets
 * `ground_limit`; the fine one starts from that limit and terrain, and refines them. */
pcsem_status pcs_terrain_filter(pcsem_context *context, pcs_arena *scratch, float voxel,
                                pcs_raster *raster);

#endif
