/* Lays a picture out: a title, the views side by side, and under them a scale bar and a legend. */
#include "report/render.h"

#include "io/image.h"

#include <math.h>
#include <string.h>

typedef struct picture {
    pcsem_context *context;
    pcs_stage stage;
    pcs_legend *legend;
    pcs_camera cameras[2];
    size_t view_count;
    pcs_canvas canvas;
    int text_size; /* Also the margin. */
} picture;

/* Returns the legend's height. With `canvas` NULL it only measures. */
static int draw_legend(const picture *page, pcs_canvas *canvas, int top) {
    const pcs_legend *legend = page->legend;
    int size = page->text_size;
    int x = size;
    int y = top;
    if (legend->caption[0] != '\0') {
        x += pcs_canvas_text(canvas, x, y, size, legend->caption) + size;
    }
    for (size_t i = 0; i < legend->count; i++) {
        const pcs_legend_entry *entry = &legend->entries[i];
        int width = size * 5 / 4 + pcs_canvas_text(NULL, 0, 0, size, entry->text);
        if (x > size && x + width > page->canvas.width - size) {
            x = size;
            y += size * 3 / 2;
        }
        if (canvas) {
            pcs_canvas_fill(canvas, (pcs_area){x, y, size, size}, entry->colour);
            pcs_canvas_text(canvas, x + size * 5 / 4, y, size, entry->text);
        }
        x += width + size;
    }
    return y + 2 * size - top;
}

/* The longest bar of 1, 2 or 5 times a power of ten that fits a quarter of the view. */
static void draw_scale_bar(picture *page, pcs_area view, float scale) {
    double room = view.width / 4.0 / scale;
    double metres = pow(10, floor(log10(room)));
    metres *= room >= 5 * metres ? 5 : (room >= 2 * metres ? 2 : 1);
    int size = page->text_size;
    int top = view.top + view.height + size / 4;
    pcs_area bar = {view.left, top + size / 2, (int)lround(metres * scale), size / 8 + 1};
    pcs_canvas_fill(&page->canvas, bar, PCS_INK);
    char text[32];
    pcs_format(page->context, text, sizeof text, "%g m", metres);
    pcs_canvas_text(&page->canvas, bar.left + bar.width + size / 3, top, size, text);
}

/* Width over height, kept from extremes so that a thin scene leaves room for the other view. */
static float aspect_of(const pcs_camera *camera) {
    return fminf(fmaxf(camera->size[0] / camera->size[1], 0.4F), 4);
}

static pcsem_status draw_page(picture *page, const char *title, pcs_arena *arena) {
    int size = page->text_size;
    float aspects = 0;
    for (size_t i = 0; i < page->view_count; i++) {
        aspects += aspect_of(&page->cameras[i]);
    }
    float room = (float)(page->canvas.width - size * (int)(page->view_count + 1));
    pcs_area view = {.left = size, .top = title ? 3 * size : size};
    view.height = (int)(room / fmaxf(aspects, 1.25F));
    int legend_top = view.top + view.height + 2 * size;
    page->canvas.height = legend_top + draw_legend(page, NULL, 0);
    size_t bytes = 3 * (size_t)page->canvas.width * (size_t)page->canvas.height;
    PCS_NEW(page->context, arena, page->canvas.rgb, bytes);
    memset(page->canvas.rgb, 0xff, bytes);
    for (size_t i = 0; i < page->view_count; i++) {
        const pcs_camera *camera = &page->cameras[i];
        view.width = (int)(room * aspect_of(camera) / aspects);
        float scale =
            fminf((float)view.width / camera->size[0], (float)view.height / camera->size[1]);
        PCS_TRY(
            pcs_draw_view(page->context, &page->stage, camera, scale, &page->canvas, view, arena));
        draw_scale_bar(page, view, scale);
        view.left += view.width + size;
    }
    if (title) {
        pcs_canvas_text(&page->canvas, size, size, size * 5 / 4, title);
    }
    draw_legend(page, &page->canvas, legend_top);
    return PCSEM_OK;
}

static pcsem_status render(const pcsem_scene *scene, const char *path,
                           const pcsem_render_options *options, pcs_arena *arena) {
    picture page = {.context = scene->context, .canvas.width = (int)options->width};
    page.text_size = PCS_MAX(page.canvas.width / 80, 11);
    PCS_NEW_ZEROED(page.context, arena, page.legend, 1);
    pcs_progress(page.context, "draw", 0);
    PCS_TRY(pcs_stage_build(&page.stage, scene, options->whole != 0, arena));
    PCS_TRY(pcs_paint(&page.stage, scene, options, arena, page.legend));
    if (options->views != PCSEM_VIEWS_OBLIQUE) {
        page.cameras[page.view_count++] = pcs_camera_top(&page.stage);
    }
    if (options->views != PCSEM_VIEWS_TOP) {
        page.cameras[page.view_count++] = pcs_camera_oblique(&page.stage, options->turn);
    }
    PCS_TRY(draw_page(&page, options->title, arena));
    pcs_progress(page.context, "draw", 1);
    return pcs_write_png(page.context, path, page.canvas.rgb, (size_t)page.canvas.width,
                         (size_t)page.canvas.height);
}

pcsem_status pcsem_render(const pcsem_scene *scene, const char *path,
                          const pcsem_render_options *options) {
    if (!scene) {
        return PCSEM_ERROR_ARGUMENT;
    }
    pcsem_context *context = scene->context;
    pcsem_render_options chosen;
    PCS_TRY(PCS_COPY_SIZED(context, &chosen, options));
    chosen.width = chosen.width > 0 ? chosen.width : 1600;
    if (chosen.width < PCSEM_MIN_PICTURE_WIDTH || chosen.width > PCSEM_MAX_PICTURE_WIDTH) {
        return PCS_FAIL(context, PCSEM_ERROR_LIMIT, "a picture is %d to %d pixels wide, not %zu",
                        PCSEM_MIN_PICTURE_WIDTH, PCSEM_MAX_PICTURE_WIDTH, chosen.width);
    }
    if (!path || !isfinite(chosen.turn) || (unsigned)chosen.views > PCSEM_VIEWS_OBLIQUE) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a picture needs a path, a finite turn and one of the pcsem_views");
    }
    pcs_arena arena = pcs_arena_new(context);
    pcsem_status status = render(scene, path, &chosen, &arena);
    pcs_arena_release(&arena);
    return status;
}
