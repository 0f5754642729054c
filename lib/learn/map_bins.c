/* Cumulative binning (Koppula et al.): a column becomes the indicators [x <= t_b], with t_b at its
 * b / 11 quantiles. A mapped value is the number of thresholds below x, which tells all ten, so
 * that scoring is one look-up a column. The state is the thresholds. */
#include "learn/map.h"

#include "learn/numbers.h"

#include <float.h>

enum {
    THRESHOLDS = 10
};

/* A column of few values gets a threshold at each, which quantiles could skip. */
static bool threshold_each_value(const float *values, size_t count, float *thresholds) {
    float last = -FLT_MAX;
    for (size_t b = 0; b <= THRESHOLDS; b++) {
        float next = FLT_MAX;
        for (size_t i = 0; i < count; i++) {
            next = values[i] > last && values[i] < next ? values[i] : next;
        }
        if (b < THRESHOLDS) {
            thresholds[b] = next;
        }
        last = next;
    }
    return values[pcs_argmax(values, count)] <= last;
}

static pcsem_status fit(pcsem_context *context, const pcs_map_lesson *lesson, pcs_map *map) {
    size_t count = lesson->sample->count;
    PCS_TRY(pcs_map_list_sources(context, lesson, map));
    float *state = NULL;
    float *values = NULL;
    PCS_NEW(context, lesson->arena, state, THRESHOLDS * map->width);
    PCS_NEW(context, lesson->scratch, values, count);
    for (size_t c = 0; c < map->width; c++) {
        float *thresholds = state + c * THRESHOLDS;
        pcs_sample_column(lesson->sample, map->sources[c], count, values);
        if (!threshold_each_value(values, count, thresholds)) {
            for (size_t b = 0; b < THRESHOLDS; b++) {
                thresholds[b] = pcs_select(values, count, (b + 1) * count / (THRESHOLDS + 1));
            }
        }
    }
    map->levels = THRESHOLDS + 1;
    map->state = state;
    return PCSEM_OK;
}

static void apply(const pcs_map *map, const float *const *rows, size_t count, size_t fold,
                  void *work, float *out) {
    (void)fold;
    (void)work;
    const float *thresholds = map->state;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < map->width; c++) {
            float value = rows[i][map->sources[c]];
            int level = 0;
            for (size_t b = 0; b < THRESHOLDS; b++) {
                level += value > thresholds[c * THRESHOLDS + b];
            }
            *out++ = (float)level;
        }
    }
}

static void put(pcs_buffer *out, const pcs_map *map) {
    pcs_map_put_sources(out, map);
    pcs_buffer_append(out, map->state, THRESHOLDS * map->width * sizeof(float));
}

static pcsem_status get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, pcs_map *map) {
    float *state = NULL;
    PCS_TRY(pcs_map_get_sources(context, in, arena, map));
    PCS_TRY(pcs_get_floats(context, in, arena, THRESHOLDS * map->width, &state));
    map->levels = THRESHOLDS + 1;
    map->state = state;
    return PCSEM_OK;
}

const pcs_map_kind pcs_bins_map = {fit, apply, put, get};
