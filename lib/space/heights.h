/* The scene seen from above: two sparse rasters of columns, with the terrain under them. */
#ifndef PCS_SPACE_HEIGHTS_H
#define PCS_SPACE_HEIGHTS_H

#include "space/pyramid.h"

enum {
    PCS_FINE_LEVEL = 1,
    PCS_COARSE_LEVEL = 3,
    /* In voxels: the coarse raster's widest opening. */
    PCS_HEIGHTS_REACH = 26 << PCS_COARSE_LEVEL
};

/* The lanes of a column. Those before PCS_COLUMN_HEIGHTS are heights in metres; a number in a name
 * is the side of a window, in columns. */
enum {
    PCS_LOWEST,
    PCS_HIGHEST,
    PCS_MIDDLE,
    PCS_TERRAIN,
    PCS_ERODED_3, /* The lowest point in the window. */
    PCS_ERODED_9,
    PCS_ERODED_27,
    PCS_OPENED_3, /* The surface left when things narrower than the window are taken off. */
    PCS_OPENED_9,
    PCS_OPENED_27,
    PCS_PEAK_3, /* The highest point in the window. */
    PCS_PEAK_9,
    PCS_DIP_3, /* The lowest column top in the window. */
    PCS_COLUMN_HEIGHTS,
    PCS_FILL = PCS_COLUMN_HEIGHTS, /* log2 of its voxels. */
    PCS_COVER_9,                   /* The share of the window's columns that hold points. */
    PCS_BARE_9                     /* The share of those whose lowest point is terrain. */
};

/* The lanes of a cell's place in its column, in metres. A stack is an unbroken run of cells. */
enum {
    PCS_STACK_BOTTOM,
    PCS_STACK_TOP,
    PCS_GAP_BELOW, /* To the next stack, or 0. */
    PCS_GAP_ABOVE
};

typedef struct pcs_raster {
    int level; /* A column is one cell of this level wide. */
    size_t count;
    uint64_t *keys; /* Ascending: tile, then row and column within it. */
    pcs_floats *columns;
    uint8_t *stray;        /* The column holds only stray points, and sways no other. */
    float *ground_limit;   /* Per column: nothing higher is ground. */
    uint32_t *cell_column; /* Per cell of the level. */
    pcs_vec *stacks;       /* The same. */
} pcs_raster;

typedef struct pcs_heights {
    pcs_raster fine;
    pcs_raster coarse;
} pcs_heights;

pcsem_status pcs_heights_build(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                               const pcs_voxels *voxels, const pcs_pyramid *pyramid,
                               pcs_heights *heights);

PCS_INLINE const pcs_floats *pcs_fine_column(const pcs_heights *heights, const pcs_pyramid *pyramid,
                                             uint32_t voxel) {
    uint32_t cell = pcs_ancestor(pyramid, voxel, 0, PCS_FINE_LEVEL);
    return &heights->fine.columns[heights->fine.cell_column[cell]];
}

#endif
