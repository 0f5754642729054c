/* Text is drawn with a pen, so that it is smooth at any size: a pixel's ink falls with its distance
 * to the nearest stroke. */
#include "report/render_canvas.h"

#include "base/compiler.h"

#include <math.h>

/* The printable ASCII characters. A glyph is strokes, separated by spaces; a stroke is points of
 * two digits, x then y. Descenders end at y = 0, the baseline is 2, small letters reach 7,
 * capitals 9. */
// clang-format off
static const char *const glyphs[] = {
    /* space to / */
    "", "0904 0202", "0907 2927", "1228 3248 0747 0444", "4818070616354443320203 2921",
    "0249 0919170709 3444423234", "42071929371504031222 2245", "0907", "29170421", "09171401",
    "2824 0745 0547", "2327 0545", "1201", "0535", "0202", "0239",
    /* 0 to ? */
    "120308192938332212", "082922 0242", "08193948460242", "08193948473626 364543321203",
    "32390444", "490906364543321203", "3919080312324345361605", "094912",
    "16070819394847361605031232434536", "1232434839190806153546", "0202 0606", "1201 1616",
    "470543", "0444 0646", "074503", "08193948472524 2222",
    /* @ to O */
    "321203081939484424152636 3634", "022942 1434", "02093948473606 3645433202",
    "4839190803123243", "02092947442202", "49090242 0636", "490902 0636",
    "48391908031232434525", "0209 4249 0646", "0209", "3933221203", "0209 4905 1642", "090242",
    "0209356962", "02094249", "120308193948433212",
    /* P to _ */
    "02093948463505", "120308193948433212 2441", "02093948463505 2542",
    "483919080716354443321203", "0949 2922", "090312324349", "092249", "0912375269", "0249 0942",
    "092549 2522", "09490242", "29090121", "0932", "09292101", "072947", "0141",
    /* ` to o */
    "0918", "17374642 45150403123243", "0902 0617374643321203", "4637170603123243",
    "4942 4637170603123243", "05454637170603123243", "39291812 0737",
    "47413010 4637170603123243", "0902 0617374642", "0207 0909", "171100 1919", "0902 3704 1532",
    "090312", "0702 0617273632 3647576662", "0702 0617374642", "120306173746433212",
    /* p to ~ */
    "0700 0617374643321203", "4740 4637170603123243", "0702 052737", "463717061534433212 1203",
    "19132232 0737", "0703123243 4742", "072247", "0712365267", "0247 0742", "0722 47221000",
    "07470242", "29181605141221", "0900", "09181625141201", "05163445"};
// clang-format on

/* What is drawn for U+00C0 to U+00FF: the letter without its accent. */
static const char latin_letters[] =
    "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy";

uint32_t pcs_mix_colours(uint32_t from, uint32_t to, float share) {
    uint32_t mixed = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        float start = (float)(from >> shift & 255U);
        float end = (float)(to >> shift & 255U);
        mixed |= (uint32_t)lrintf(start + (end - start) * share) << shift;
    }
    return mixed;
}

uint32_t pcs_ramp_colour(const uint32_t ramp[PCS_RAMP_KEYS], float share) {
    float place = fminf(fmaxf(share, 0), 1) * (PCS_RAMP_KEYS - 1);
    int key = PCS_MIN((int)place, PCS_RAMP_KEYS - 2);
    return pcs_mix_colours(ramp[key], ramp[key + 1], place - (float)key);
}

void pcs_canvas_blend(pcs_canvas *canvas, int x, int y, uint32_t colour, float opacity) {
    if (x >= 0 && x < canvas->width && y >= 0 && y < canvas->height) {
        uint8_t *pixel = canvas->rgb + 3 * ((size_t)y * (size_t)canvas->width + (size_t)x);
        uint32_t under = (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
        uint32_t mixed = pcs_mix_colours(under, colour, opacity);
        pixel[0] = (uint8_t)(mixed >> 16);
        pixel[1] = (uint8_t)(mixed >> 8);
        pixel[2] = (uint8_t)mixed;
    }
}

void pcs_canvas_fill(pcs_canvas *canvas, pcs_area area, uint32_t colour) {
    for (int y = area.top; y < area.top + area.height; y++) {
        for (int x = area.left; x < area.left + area.width; x++) {
            pcs_canvas_blend(canvas, x, y, colour, 1);
        }
    }
}

static float distance_to_glyph(const char *glyph, float x, float y) {
    float nearest = INFINITY;
    for (const char *at = glyph; at[0] != '\0' && at[2] != '\0'; at += at[2] == ' ' ? 3 : 2) {
        if (at[2] == ' ') {
            continue;
        }
        float from_x = x - (float)(at[0] - '0');
        float from_y = y - (float)(at[1] - '0');
        float run = (float)(at[2] - at[0]);
        float rise = (float)(at[3] - at[1]);
        float t = (from_x * run + from_y * rise) / fmaxf(run * run + rise * rise, 1);
        t = fminf(fmaxf(t, 0), 1);
        nearest = fminf(nearest, hypotf(from_x - t * run, from_y - t * rise));
    }
    return nearest;
}

static int glyph_width(const char *glyph) {
    int width = glyph[0] != '\0' ? 0 : 2;
    for (const char *at = glyph; at[0] != '\0'; at += at[2] == ' ' ? 3 : 2) {
        width = PCS_MAX(width, at[0] - '0');
    }
    return width;
}

static void draw_glyph(pcs_canvas *canvas, const char *glyph, float left, int top, int size) {
    float unit = (float)size / 11;
    float right = left + (float)(glyph_width(glyph) + 1) * unit;
    for (int y = 0; y < size; y++) {
        for (int x = (int)(left - unit); x <= (int)right; x++) {
            float distance = distance_to_glyph(glyph, ((float)x + 0.5F - left) / unit,
                                               10 - ((float)y + 0.5F) / unit);
            float ink = fminf((0.45F - distance) * unit + 0.5F, 1);
            if (ink > 0) {
                pcs_canvas_blend(canvas, x, top + y, PCS_INK, ink);
            }
        }
    }
}

/* NULL for the bytes that continue a character. */
static const char *glyph_at(const unsigned char *text) {
    int character = text[0];
    if ((character & 0xc0) == 0x80) {
        return NULL;
    }
    if (character == 0xc3 && (text[1] & 0xc0) == 0x80) {
        character = (unsigned char)latin_letters[text[1] & 0x3f];
    }
    return glyphs[(character >= ' ' && character <= '~' ? character : '?') - ' '];
}

int pcs_canvas_text(pcs_canvas *canvas, int left, int top, int size, const char *text) {
    float unit = (float)size / 11;
    float pen = unit;
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        const char *glyph = glyph_at(at);
        if (glyph && canvas && left + (int)pen < canvas->width) {
            draw_glyph(canvas, glyph, (float)left + pen, top, size);
        }
        pen += glyph ? (float)(glyph_width(glyph) + 2) * unit : 0;
    }
    return (int)pen;
}
