/* Draws one view. Each spot is a disc as wide as the gaps round it, in a depth buffer of twice the
 * resolution. A cell holds depth and colour in one number and keeps the least, so the order of
 * drawing cannot matter.
 *
 * Light comes from the depths alone. For pairs of cells a, b on opposite sides of a cell c, at
 * several distances r, the bulge (2 d(c) - d(a) - d(b)) / r is zero on any plane and positive in a
 * crease or behind an edge, which it darkens; the slope of d tells the faces of a solid apart. */
#include "report/render.h"

#include "base/threads.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum {
    CHUNK = 16384,
    ROWS = 8,
    FINE = 2,
    PROBES = 10,
    DEPTH_STEPS = 16 /* To the width of a cell. */
};

static const uint64_t empty_cell = UINT64_MAX;
static const double oblique_dip = 38 * M_PI / 180;

typedef struct probe {
    int across;
    int down;
    float reach;
} probe;

typedef struct view_job {
    const pcs_stage *stage;
    const pcs_camera *camera;
    float scale; /* Cells a metre. */
    float corner[2];
    float widest_disc;
    probe probes[FINE * FINE][PROBES];
    int width;
    int height;
    _Atomic uint64_t *cells;
    pcs_canvas *canvas;
    pcs_area area;
} view_job;

static float along(const float axis[3], const float position[3]) {
    return axis[0] * position[0] + axis[1] * position[1] + axis[2] * position[2];
}

static bool is_cut_away(const pcs_stage *stage, const pcs_camera *camera, const float aligned[3]) {
    const float thickness = 0.12F;
    bool cut = aligned[2] > stage->ceiling;
    if (camera->oblique && aligned[2] > stage->low[2] + thickness) {
        float away[3];
        pcs_stage_align(stage, camera->axes[2], away);
        for (int axis = 0; axis < 2; axis++) {
            cut |= away[axis] > 0
                       ? stage->walls[axis][0] && aligned[axis] < stage->low[axis] + thickness
                       : stage->walls[axis][1] && aligned[axis] > stage->high[axis] - thickness;
        }
    }
    return cut;
}

/* The window holds every sample that is in or near the box. */
static void frame_window(pcs_camera *camera, const pcs_stage *stage) {
    float reach = 3 / stage->cells_per_metre;
    float low[2] = {0, 0};
    float high[2] = {0, 0};
    bool first = true;
    for (size_t i = 0; i < stage->sample_count; i++) {
        float p[3];
        pcs_stage_align(stage, stage->sample[i].position, p);
        bool seen = !is_cut_away(stage, camera, p);
        for (int axis = 0; axis < 3; axis++) {
            seen &= p[axis] >= stage->low[axis] - reach && p[axis] <= stage->high[axis] + reach;
        }
        for (int axis = 0; axis < 2 && seen; axis++) {
            float value = along(camera->axes[axis], stage->sample[i].position);
            low[axis] = first ? value : fminf(low[axis], value);
            high[axis] = first ? value : fmaxf(high[axis], value);
        }
        first &= !seen;
    }
    for (int axis = 0; axis < 2; axis++) {
        camera->low[axis] = low[axis] - reach / 4;
        camera->size[axis] = high[axis] - low[axis] + reach / 2;
    }
}

/* Looks along the horizontal direction at `heading` from x, and down by `dip`. */
static pcs_camera aim_camera(const pcs_stage *stage, double heading, double dip, bool oblique) {
    float x = (float)cos(heading);
    float y = (float)sin(heading);
    float level = (float)cos(dip);
    float down = (float)sin(dip);
    pcs_camera camera = {
        .axes = {{y, -x, 0}, {-x * down, -y * down, -level}, {x * level, y * level, -down}},
        .oblique = oblique};
    frame_window(&camera, stage);
    return camera;
}

pcs_camera pcs_camera_top(const pcs_stage *stage) {
    return aim_camera(stage, M_PI / 2, M_PI / 2, false);
}

pcs_camera pcs_camera_oblique(const pcs_stage *stage, double turn) {
    /* Towards the far corner, and more across the long side than along it. */
    bool long_x = stage->high[0] - stage->low[0] > stage->high[1] - stage->low[1];
    double x = (stage->open_side[0] ? -1 : 1) * (long_x ? 0.7 : 1);
    double y = (stage->open_side[1] ? -1 : 1) * (long_x ? 1 : 0.7);
    double heading = (double)atan2f(stage->axis[1], stage->axis[0]) + atan2(y, x);
    return aim_camera(stage, heading + turn * M_PI / 180, oblique_dip, true);
}

static void draw_disc(const view_job *job, float x, float y, float radius, uint64_t value) {
    int bottom = PCS_MIN((int)(y + radius), job->height - 1);
    int right = PCS_MIN((int)(x + radius), job->width - 1);
    for (int row = PCS_MAX((int)(y - radius), 0); row <= bottom; row++) {
        for (int column = PCS_MAX((int)(x - radius), 0); column <= right; column++) {
            float across = (float)column + 0.5F - x;
            float down = (float)row + 0.5F - y;
            if (across * across + down * down > radius * radius) {
                continue;
            }
            _Atomic uint64_t *cell = &job->cells[(size_t)row * (size_t)job->width + (size_t)column];
            uint64_t held = atomic_load_explicit(cell, memory_order_relaxed);
            while (value < held && !atomic_compare_exchange_weak(cell, &held, value)) {
            }
        }
    }
}

static pcsem_status draw_spots(void *argument, pcs_span span) {
    const view_job *job = argument;
    for (size_t i = span.begin; i < span.end; i++) {
        const pcs_spot *spot = &job->stage->spots[i];
        float x = (along(job->camera->axes[0], spot->position) - job->corner[0]) * job->scale;
        float y = (along(job->camera->axes[1], spot->position) - job->corner[1]) * job->scale;
        float depth = along(job->camera->axes[2], spot->position) * job->scale * DEPTH_STEPS;
        float aligned[3];
        pcs_stage_align(job->stage, spot->position, aligned);
        if (x >= 0 && x < (float)job->width && y >= 0 && y < (float)job->height &&
            fabsf(depth) < 0x1p30F && !is_cut_away(job->stage, job->camera, aligned)) {
            float radius = 0.95F * pcs_stage_spacing(job->stage, aligned) * job->scale;
            uint64_t key = (uint64_t)((int64_t)depth + INT32_MAX);
            draw_disc(job, x, y, PCS_MAX(PCS_MIN(radius, job->widest_disc), 1.5F),
                      key << 32 | spot->colour);
        }
    }
    return PCSEM_OK;
}

static uint64_t cell_at(const view_job *job, int x, int y) {
    if (x < 0 || x >= job->width || y < 0 || y >= job->height) {
        return empty_cell;
    }
    return atomic_load_explicit(&job->cells[(size_t)y * (size_t)job->width + (size_t)x],
                                memory_order_relaxed);
}

/* How much nearer `other` is than `cell`, in cells. */
static float nearer_by(uint64_t cell, uint64_t other) {
    return (float)((int64_t)(cell >> 32) - (int64_t)(other >> 32)) / DEPTH_STEPS;
}

/* From -1 to 1. One of `across` and `down` is 0. */
static float slope_at(const view_job *job, int x, int y, int across, int down) {
    uint64_t before = cell_at(job, x - across, y - down);
    uint64_t after = cell_at(job, x + across, y + down);
    if (before == empty_cell || after == empty_cell) {
        return 0;
    }
    float rise = nearer_by(before, after);
    return rise / ((float)(2 * (across + down)) + fabsf(rise));
}

/* The cells of a pixel look in different directions and to different distances, so that together
 * they give soft shadows. */
static void spread_probes(view_job *job) {
    for (int cell = 0; cell < FINE * FINE; cell++) {
        for (int i = 0; i < PROBES; i++) {
            double place = (i + (double)cell / (FINE * FINE)) / PROBES;
            double reach = 1.5 + job->widest_disc * (0.3 + 4 * place * place);
            double angle = (i * FINE * FINE + cell) * M_PI * (3 - sqrt(5));
            job->probes[cell][i] = (probe){(int)lround(reach * cos(angle)),
                                           (int)lround(reach * sin(angle)), (float)reach};
        }
    }
}

static float light_at(const view_job *job, int x, int y, const probe *probes) {
    uint64_t cell = cell_at(job, x, y);
    float shadow = 0;
    for (const probe *at = probes; at < probes + PROBES; at++) {
        uint64_t before = cell_at(job, x - at->across, y - at->down);
        uint64_t after = cell_at(job, x + at->across, y + at->down);
        if (before != empty_cell && after != empty_cell) {
            float bulge = nearer_by(cell, before) + nearer_by(cell, after) - job->widest_disc;
            shadow += bulge > 0 ? bulge / (bulge + 1.5F * at->reach) : 0;
        }
    }
    int reach = (int)job->widest_disc + 2;
    float slope = slope_at(job, x, y, reach, 0) - 0.6F * slope_at(job, x, y, 0, reach);
    return (0.97F - 0.16F * slope) * (1 - 0.66F * shadow / PROBES);
}

static pcsem_status shade_rows(void *argument, pcs_span span) {
    const view_job *job = argument;
    for (int y = (int)span.begin; y < (int)span.end; y++) {
        size_t row = (size_t)(job->area.top + y) * (size_t)job->canvas->width;
        uint8_t *out = job->canvas->rgb + 3 * (row + (size_t)job->area.left);
        for (int x = 0; x < job->area.width; x++) {
            float sum[3] = {0};
            for (int i = 0; i < FINE * FINE; i++) {
                int fine_x = FINE * x + i % FINE;
                int fine_y = FINE * y + i / FINE;
                uint64_t cell = cell_at(job, fine_x, fine_y);
                uint64_t colour = cell == empty_cell ? PCS_PAPER : cell;
                float light =
                    cell == empty_cell ? 1 : light_at(job, fine_x, fine_y, job->probes[i]);
                for (int channel = 0; channel < 3; channel++) {
                    sum[channel] += light * (float)(colour >> (16 - 8 * channel) & 255U);
                }
            }
            for (int channel = 0; channel < 3; channel++) {
                *out++ = (uint8_t)PCS_MIN(sum[channel] / (FINE * FINE), 255.0F);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcs_draw_view(pcsem_context *context, const pcs_stage *stage, const pcs_camera *camera,
                           float scale, pcs_canvas *canvas, pcs_area area, pcs_arena *arena) {
    view_job job = {.stage = stage,
                    .camera = camera,
                    .scale = FINE * scale,
                    .width = FINE * area.width,
                    .height = FINE * area.height,
                    .canvas = canvas,
                    .area = area};
    job.corner[0] = camera->low[0] + (camera->size[0] - (float)area.width / scale) / 2;
    job.corner[1] = camera->low[1] + (camera->size[1] - (float)area.height / scale) / 2;
    float discs_across = fminf(fmaxf(1.3F * sqrtf((float)stage->count), 70), 220);
    job.widest_disc = (float)PCS_MAX(job.width, job.height) / discs_across;
    spread_probes(&job);
    pcs_mark mark = pcs_arena_mark(arena);
    size_t cell_count = (size_t)job.width * (size_t)job.height;
    PCS_NEW(context, arena, job.cells, cell_count);
    memset((void *)job.cells, 0xff, cell_count * sizeof *job.cells);
    PCS_TRY(pcs_parallel(context, stage->count, CHUNK, draw_spots, &job));
    PCS_TRY(pcs_parallel(context, (size_t)area.height, ROWS, shade_rows, &job));
    pcs_arena_rewind(arena, mark);
    return PCSEM_OK;
}
