/* phi = (x - mean) / deviation, clipped so that one wild value cannot decide a label.
 * The state is the means, and then the reciprocals of the deviations. */
#include "learn/map.h"

#include <math.h>

static const float clip = 6;

static pcsem_status fit(pcsem_context *context, const pcs_map_lesson *lesson, pcs_map *map) {
    const pcs_sample *sample = lesson->sample;
    PCS_TRY(pcs_map_list_sources(context, lesson, map));
    float *state = NULL;
    PCS_NEW(context, lesson->arena, state, 2 * map->width);
    for (size_t c = 0; c < map->width; c++) {
        double mean = 0;
        double squares = 0;
        for (size_t i = 0; i < sample->count; i++) {
            double value = sample->rows[i].values[map->sources[c]];
            double step = value - mean;
            mean += step / (double)(i + 1);
            squares += step * (value - mean);
        }
        state[c] = (float)mean;
        state[map->width + c] = (float)(1 / fmax(sqrt(squares / (double)sample->count), 1e-30));
    }
    map->state = state;
    return PCSEM_OK;
}

static void apply(const pcs_map *map, const float *const *rows, size_t count, size_t fold,
                  void *work, float *out) {
    (void)fold;
    (void)work;
    const float *means = map->state;
    const float *scales = means + map->width;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < map->width; c++) {
            float value = (rows[i][map->sources[c]] - means[c]) * scales[c];
            value = value < clip ? value : clip;
            *out++ = value > -clip ? value : -clip;
        }
    }
}

static void put(pcs_buffer *out, const pcs_map *map) {
    pcs_map_put_sources(out, map);
    pcs_buffer_append(out, map->state, 2 * map->width * sizeof(float));
}

static pcsem_status get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, pcs_map *map) {
    float *state = NULL;
    PCS_TRY(pcs_map_get_sources(context, in, arena, map));
    PCS_TRY(pcs_get_floats(context, in, arena, 2 * map->width, &state));
    map->state = state;
    return PCSEM_OK;
}

const pcs_map_kind pcs_linear_map = {fit, apply, put, get};
