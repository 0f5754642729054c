/* Drawing boxes and text on an image. Colours are 0xRRGGBB, and drawing is clipped. */
#ifndef PCS_REPORT_RENDER_CANVAS_H
#define PCS_REPORT_RENDER_CANVAS_H

#include <stddef.h>
#include <stdint.h>

enum {
    PCS_PAPER = 0xffffff,
    PCS_INK = 0x30343c,
    PCS_RAMP_KEYS = 5
};

typedef struct pcs_canvas {
    uint8_t *rgb;
    int width;
    int height;
} pcs_canvas;

typedef struct pcs_area {
    int left;
    int top;
    int width;
    int height;
} pcs_area;

/* From `from` at 0 to `to` at 1. */
uint32_t pcs_mix_colours(uint32_t from, uint32_t to, float share);

/* From the first key at 0 to the last at 1. */
uint32_t pcs_ramp_colour(const uint32_t ramp[PCS_RAMP_KEYS], float share);

/* Lays a colour over a pixel. */
void pcs_canvas_blend(pcs_canvas *canvas, int x, int y, uint32_t colour, float opacity);
void pcs_canvas_fill(pcs_canvas *canvas, pcs_area area, uint32_t colour);

/* Writes UTF-8 text on a line of `size` pixels whose top left corner is given, and returns its
 * width. With `canvas` NULL it only measures. */
int pcs_canvas_text(pcs_canvas *canvas, int left, int top, int size, const char *text);

#endif
