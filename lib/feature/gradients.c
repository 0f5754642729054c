/* A pixel's gradient is the central difference in the colour channel where that is strongest. Its
 * magnitude goes to the nearest of 18 directions, shared bilinearly between the four nearest cells.
 *
 * With h a cell's histogram, u[o] = h[o] + h[o + 9] ignores the sign, and the cell's energy is
 * |u|^2. For each of the four 2x2 blocks that hold the cell, N_b = 1 / sqrt(the block's energy):
 *
 *     signed[o]   = 1/2 sum over b of min(h[o] N_b, 0.2)
 *     unsigned[o] = 1/2 sum over b of min(u[o] N_b, 0.2)
 *     energy[b]   = 1/sqrt(18) sum over o of min(h[o] N_b, 0.2)
 *
 * Pixels and cells past the border repeat the nearest ones. */
#include "feature/gradients.h"

#include <math.h>
#include <string.h>

static const float clip = 0.2F;

/* The cosines and sines of 0, 20, ... 160 degrees. */
static const float directions[PCS_HOG_UNSIGNED][2] = {
    {1, 0},
    {0.9396926F, 0.3420201F},
    {0.7660444F, 0.6427876F},
    {0.5F, 0.8660254F},
    {0.1736482F, 0.9848078F},
    {-0.1736482F, 0.9848078F},
    {-0.5F, 0.8660254F},
    {-0.7660444F, 0.6427876F},
    {-0.9396926F, 0.3420201F},
};

/* The two cells that a pixel lies between along one axis, and the second one's share. */
typedef struct between {
    uint32_t cells[2];
    float share;
} between;

/* Scratch for one row of pixels. */
typedef struct pixel_row {
    uint8_t *padded; /* The row, with its first and last pixels repeated. */
    float *magnitudes;
    int32_t *bins;
    between *columns;
    float *votes; /* A signed histogram for each column of cells. */
} pixel_row;

static between locate(size_t pixel, size_t cell_size, size_t cell_count) {
    float position = ((float)pixel + 0.5F) / (float)cell_size + 0.5F;
    uint32_t next = (uint32_t)position;
    return (between){{PCS_MAX(next, 1U) - 1, PCS_MIN(next, (uint32_t)cell_count - 1)},
                     position - (float)next};
}

PCS_VECTORISED static void orient_pixels(const uint8_t *restrict above, const uint8_t *restrict row,
                                         const uint8_t *restrict below, size_t width,
                                         float *restrict magnitudes, int32_t *restrict bins) {
    for (size_t x = 0; x < width; x++) {
        float across = 0;
        float down = 0;
        float square = 0;
#pragma GCC unroll 3
        for (size_t channel = 0; channel < 3; channel++) {
            float dx = (float)(row[3 * x + channel + 6] - row[3 * x + channel]);
            float dy = (float)(below[3 * x + channel] - above[3 * x + channel]);
            bool stronger = dx * dx + dy * dy > square;
            across = stronger ? dx : across;
            down = stronger ? dy : down;
            square = stronger ? dx * dx + dy * dy : square;
        }
        float best = 0;
        int32_t bin = 0;
#pragma GCC unroll 9
        for (int32_t i = 0; i < PCS_HOG_UNSIGNED; i++) {
            float along = across * directions[i][0] + down * directions[i][1];
            int32_t turned = along < 0 ? i + PCS_HOG_UNSIGNED : i;
            bin = fabsf(along) > best ? turned : bin;
            best = PCS_MAX(fabsf(along), best);
        }
        magnitudes[x] = sqrtf(square);
        bins[x] = bin;
    }
}

static void vote_row(const pcs_hog *hog, const pixel_row *row, size_t y, float *histograms) {
    size_t bytes = 3 * hog->width;
    const uint8_t *pixels = hog->image + y * bytes;
    memcpy(row->padded, pixels, 3);
    memcpy(row->padded + 3, pixels, bytes);
    memcpy(row->padded + 3 + bytes, pixels + bytes - 3, 3);
    orient_pixels(y > 0 ? pixels - bytes : pixels, row->padded,
                  y + 1 < hog->height ? pixels + bytes : pixels, hog->width, row->magnitudes,
                  row->bins);

    size_t length = hog->columns * PCS_HOG_SIGNED;
    memset(row->votes, 0, length * sizeof *row->votes);
    for (size_t x = 0; x < hog->width; x++) {
        between column = row->columns[x];
        float *votes = row->votes + row->bins[x];
        float second = row->magnitudes[x] * column.share;
        votes[(size_t)column.cells[0] * PCS_HOG_SIGNED] += row->magnitudes[x] - second;
        votes[(size_t)column.cells[1] * PCS_HOG_SIGNED] += second;
    }
    between line = locate(y, hog->cell_size, hog->rows);
    for (int side = 0; side < 2; side++) {
        float share = side ? line.share : 1 - line.share;
        float *cells = histograms + line.cells[side] * length;
        for (size_t i = 0; i < length; i++) {
            cells[i] += share * row->votes[i];
        }
    }
}

static float energy_of(const float *histogram) {
    float energy = 0;
    for (int i = 0; i < PCS_HOG_UNSIGNED; i++) {
        float both = histogram[i] + histogram[i + PCS_HOG_UNSIGNED];
        energy += both * both;
    }
    return energy;
}

static size_t step_within(size_t index, bool forwards, size_t count) {
    return forwards ? PCS_MIN(index + 1, count - 1) : PCS_MAX(index, 1) - 1;
}

static void normalise_cell(const pcs_hog *hog, const float *histograms, const float *energies,
                           size_t x, size_t y) {
    const float *histogram = histograms + (y * hog->columns + x) * PCS_HOG_SIGNED;
    pcs_hog_cell cell = {.values[PCS_HOG_WIDTH] = 1};
    for (size_t block = 0; block < PCS_HOG_ENERGIES; block++) {
        size_t other_x = step_within(x, block % 2, hog->columns);
        const float *own = energies + y * hog->columns;
        const float *other = energies + step_within(y, block / 2, hog->rows) * hog->columns;
        float scale = 1 / sqrtf(own[x] + own[other_x] + other[x] + other[other_x] + 1e-4F);
        float total = 0;
        for (int i = 0; i < PCS_HOG_SIGNED; i++) {
            float clipped = PCS_MIN(histogram[i] * scale, clip);
            cell.values[i] += 0.5F * clipped;
            total += clipped;
        }
        for (int i = 0; i < PCS_HOG_UNSIGNED; i++) {
            float both = histogram[i] + histogram[i + PCS_HOG_UNSIGNED];
            cell.values[PCS_HOG_SIGNED + i] += 0.5F * PCS_MIN(both * scale, clip);
        }
        cell.values[PCS_HOG_SIGNED + PCS_HOG_UNSIGNED + block] = total / sqrtf(PCS_HOG_SIGNED);
    }
    hog->cells[y * hog->columns + x] = cell;
}

static pcsem_status start_row(pcsem_context *context, pcs_arena *arena, const pcs_hog *hog,
                              pixel_row *row) {
    PCS_NEW(context, arena, row->padded, 3 * (hog->width + 2));
    PCS_NEW(context, arena, row->magnitudes, hog->width);
    PCS_NEW(context, arena, row->bins, hog->width);
    PCS_NEW(context, arena, row->columns, hog->width);
    PCS_NEW(context, arena, row->votes, hog->columns * PCS_HOG_SIGNED);
    for (size_t x = 0; x < hog->width; x++) {
        row->columns[x] = locate(x, hog->cell_size, hog->columns);
    }
    return PCSEM_OK;
}

pcsem_status pcs_hog_compute(pcsem_context *context, pcs_arena *arena, pcs_hog *hog) {
    hog->columns = (hog->width + hog->cell_size - 1) / hog->cell_size;
    hog->rows = (hog->height + hog->cell_size - 1) / hog->cell_size;
    size_t count = hog->columns * hog->rows;
    pixel_row row;
    float *histograms = NULL;
    float *energies = NULL;
    PCS_TRY(start_row(context, arena, hog, &row));
    PCS_NEW(context, arena, hog->cells, count);
    PCS_NEW_ZEROED(context, arena, histograms, count * PCS_HOG_SIGNED);
    PCS_NEW(context, arena, energies, count);
    for (size_t y = 0; y < hog->height; y++) {
        vote_row(hog, &row, y, histograms);
    }
    for (size_t cell = 0; cell < count; cell++) {
        energies[cell] = energy_of(histograms + cell * PCS_HOG_SIGNED);
    }
    for (size_t y = 0; y < hog->rows; y++) {
        for (size_t x = 0; x < hog->columns; x++) {
            normalise_cell(hog, histograms, energies, x, y);
        }
    }
    return PCSEM_OK;
}
