/* The Nystrom map of k(u, v) = exp(-gamma |u - v|^2) on standardised columns. With landmarks l_j
 * whose kernel matrix is U D U',
 *
 *     phi(x) = D^(-1/2) U' [k(x, l_j)]_j,
 *
 * so phi(u) . phi(v) = k(u, v) whenever u or v is a landmark. 1 / gamma is the mean squared
 * distance between rows. Exponents come from one product: 2 gamma x . l - gamma |l|^2 - gamma
 * |x|^2. */
#include "learn/map.h"

#include "base/random.h"
#include "learn/eigen.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

static const double kernel_sharpness = 1;
static const double least_eigenvalue = 1e-5;
static const size_t edge_landmark_divisor = 8;

typedef struct nystrom {
    pcs_map linear;
    float gamma;
    float *landmarks;  /* 2 gamma l, a column each, with -gamma |l|^2 in a last row. */
    float *projection; /* U D^(-1/2). */
} nystrom;

static void set_shape(pcs_map *map, const nystrom *state, size_t landmark_count) {
    map->width = pcs_padded(landmark_count);
    map->work_size = PCS_MAP_BATCH * (state->linear.width + map->width) * sizeof(float);
    map->state = state;
}

/* Weighted sampling without replacement: the rows with the least -log(u) / weight. */
static pcsem_status pick_landmarks(pcsem_context *context, const pcs_map_lesson *lesson,
                                   const pcs_map *linear, size_t count, float *points) {
    const pcs_sample *sample = lesson->sample;
    pcs_random random = {lesson->options->seed + 1};
    float *keys = NULL;
    float *ranked = NULL;
    PCS_NEW(context, lesson->scratch, keys, sample->count);
    for (size_t i = 0; i < sample->count; i++) {
        keys[i] = (float)(-log(1 - pcs_random_unit(&random)) / sample->rows[i].weight);
    }
    PCS_NEW_COPY(context, lesson->scratch, ranked, keys, sample->count);
    float limit = pcs_select(ranked, sample->count, count - 1);
    size_t taken = 0;
    for (size_t i = 0; i < sample->count && taken < count; i++) {
        if (keys[i] <= limit) {
            linear->kind->apply(linear, &sample->rows[i].values, 1, PCS_NO_FOLD, NULL,
                                points + taken++ * linear->width);
        }
    }
    return PCSEM_OK;
}

static pcsem_status fit_projection(pcsem_context *context, pcs_arena *scratch, const float *points,
                                   size_t count, nystrom *state) {
    size_t columns = state->linear.width;
    size_t width = pcs_padded(count);
    double *kernel = NULL;
    double *values = NULL;
    PCS_NEW(context, scratch, kernel, count * count);
    PCS_NEW(context, scratch, values, count);
    for (size_t j = 0; j < count; j++) {
        const float *point = points + j * columns;
        values[j] = pcs_inner_product(point, point, columns);
        for (size_t c = 0; c < columns; c++) {
            state->landmarks[c * width + j] = 2 * state->gamma * point[c];
        }
        state->landmarks[columns * width + j] = (float)(-state->gamma * values[j]);
        for (size_t i = 0; i <= j; i++) {
            double product = pcs_inner_product(point, points + i * columns, columns);
            kernel[i * count + j] = exp(state->gamma * (2 * product - values[i] - values[j]));
            kernel[j * count + i] = kernel[i * count + j];
        }
    }
    PCS_TRY(pcs_eigen_symmetric(context, scratch, kernel, count, values));
    for (size_t v = 0; v < count; v++) {
        double scale = values[v] > least_eigenvalue ? 1 / sqrt(values[v]) : 0;
        for (size_t j = 0; j < count; j++) {
            state->projection[j * width + v] = (float)(kernel[v * count + j] * scale);
        }
    }
    return PCSEM_OK;
}

static pcsem_status fit(pcsem_context *context, const pcs_map_lesson *lesson, pcs_map *map) {
    nystrom *state = NULL;
    PCS_NEW(context, lesson->arena, state, 1);
    state->linear = (pcs_map){.kind = &pcs_linear_map, .input_width = map->input_width};
    PCS_TRY(pcs_linear_map.fit(context, lesson, &state->linear));
    size_t columns = state->linear.width;
    state->gamma = (float)(kernel_sharpness / (2 * fmax((double)columns, 1)));

    /* Edges have few columns and a table for each landmark, so they get fewer. */
    size_t count = lesson->options->landmarks;
    count = lesson->for_edges ? (count + edge_landmark_divisor - 1) / edge_landmark_divisor : count;
    count = columns > 0 ? PCS_MIN(count, lesson->sample->count) : 0;
    set_shape(map, state, count);
    float *points = NULL;
    PCS_NEW_ZEROED(context, lesson->arena, state->landmarks, (columns + 1) * map->width);
    PCS_NEW_ZEROED(context, lesson->arena, state->projection, map->width * map->width);
    PCS_NEW_ZEROED(context, lesson->scratch, points, count * columns);
    if (count == 0) {
        return PCSEM_OK;
    }
    PCS_TRY(pick_landmarks(context, lesson, &state->linear, count, points));
    return fit_projection(context, lesson->scratch, points, count, state);
}

static void apply(const pcs_map *map, const float *const *rows, size_t count, size_t fold,
                  void *work, float *out) {
    const nystrom *state = map->state;
    size_t columns = state->linear.width;
    size_t width = map->width;
    float *kernel = work;
    float *points = kernel + PCS_MAP_BATCH * width;
    pcs_linear_map.apply(&state->linear, rows, count, fold, NULL, points);
    pcs_multiply(pcs_matrix_rows(points, count, columns, columns), state->landmarks, width, kernel);
    const float *offsets = state->landmarks + columns * width;
    for (size_t i = 0; i < count; i++) {
        const float *point = points + i * columns;
        float own = (float)(state->gamma * pcs_inner_product(point, point, columns));
        for (size_t j = 0; j < width; j++) {
            kernel[i * width + j] += offsets[j] - own;
        }
    }
    pcs_exponentials(kernel, count * width);
    pcs_multiply(pcs_matrix_rows(kernel, count, width, width), state->projection, width, out);
}

static void put(pcs_buffer *out, const pcs_map *map) {
    const nystrom *state = map->state;
    pcs_linear_map.put(out, &state->linear);
    pcs_put_u32(out, (uint32_t)map->width);
    pcs_put_f32(out, state->gamma);
    pcs_buffer_append(out, state->landmarks,
                      (state->linear.width + 1) * map->width * sizeof(float));
    pcs_buffer_append(out, state->projection, map->width * map->width * sizeof(float));
}

static pcsem_status get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, pcs_map *map) {
    nystrom *state = NULL;
    PCS_NEW(context, arena, state, 1);
    state->linear = (pcs_map){.kind = &pcs_linear_map, .input_width = map->input_width};
    PCS_TRY(pcs_linear_map.get(context, in, arena, &state->linear));
    size_t count = pcs_get_u32(in);
    state->gamma = pcs_get_f32(in);
    PCS_TRY(pcs_cursor_check(context, in, count <= PCSEM_MAX_LANDMARKS));
    set_shape(map, state, count);
    PCS_TRY(pcs_get_floats(context, in, arena, (state->linear.width + 1) * map->width,
                           &state->landmarks));
    return pcs_get_floats(context, in, arena, map->width * map->width, &state->projection);
}

const pcs_map_kind pcs_rbf_map = {fit, apply, put, get};
