/* With u = (x - median) / (four times the mean absolute deviation), s = u / (1 + |u|) keeps order,
 * is nearly linear where most values are, and tames long tails. The range of s that training saw is
 * spread over 0 to 255, and values beyond it are clipped. It needs no search, so it vectorises. */
#include "learn/quantiser.h"

#include "base/threads.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

enum {
    ARRAY_COUNT = 6,
    ROWS_FOR_STATISTICS = 2048,
    ROWS_A_CHUNK = 4096
};

/* In bytes. It stops a column that is nearly constant from giving huge inputs. */
static const double least_deviation = 32;

static void lay_out(pcs_quantiser *quantiser, size_t width, float *values) {
    size_t stride = pcs_padded(width + 1);
    quantiser->width = width;
    quantiser->stride = stride;
    quantiser->values = values;
    quantiser->centres = values;
    quantiser->scales = values + stride;
    quantiser->gains = values + 2 * stride;
    quantiser->offsets = values + 3 * stride;
    quantiser->input_gains = values + 4 * stride;
    quantiser->input_offsets = values + 5 * stride;
}

PCS_INLINE float squash(float value, float centre, float scale) {
    float distance = (value - centre) * scale;
    distance = distance < 1e6F ? distance : 1e6F;
    distance = distance > -1e6F ? distance : -1e6F;
    return distance / (1 + fabsf(distance));
}

PCS_VECTORISED static void quantise_row(const pcs_quantiser *quantiser, const float *restrict row,
                                        uint8_t *restrict bytes) {
    pcs_quantiser own = *quantiser;
    for (size_t c = 0; c < own.width; c++) {
        float level = squash(row[c], own.centres[c], own.scales[c]) * own.gains[c] + own.offsets[c];
        level = level > 0 ? level : 0;
        level = level < 255 ? level : 255;
        bytes[c] = (uint8_t)(int32_t)level;
    }
    for (size_t c = own.width; c < own.stride; c++) {
        bytes[c] = 0;
    }
}

void pcs_quantise(const pcs_quantiser *quantiser, const float *row, uint8_t *bytes) {
    quantise_row(quantiser, row, bytes);
}

PCS_VECTORISED static void standardise_rows(const pcs_quantiser *quantiser,
                                            const uint8_t *restrict bytes, size_t count,
                                            float *restrict inputs) {
    size_t stride = quantiser->stride;
    const float *gains = quantiser->input_gains;
    const float *offsets = quantiser->input_offsets;
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < stride; c++) {
            inputs[i * stride + c] = (float)bytes[i * stride + c] * gains[c] + offsets[c];
        }
    }
}

void pcs_standardise(const pcs_quantiser *quantiser, const uint8_t *bytes, size_t count,
                     float *inputs) {
    standardise_rows(quantiser, bytes, count, inputs);
}

PCS_VECTORISED static void find_column_ranges(const pcs_sample *sample, float *restrict lows,
                                              float *restrict highs) {
    size_t width = sample->width;
    for (size_t i = 0; i < sample->count; i++) {
        const float *row = sample->rows[i].values;
        for (size_t c = 0; c < width; c++) {
            lows[c] = i == 0 || row[c] < lows[c] ? row[c] : lows[c];
            highs[c] = i == 0 || row[c] > highs[c] ? row[c] : highs[c];
        }
    }
}

static void fit_column(pcs_quantiser *quantiser, size_t column, float *values, size_t count,
                       float low, float high) {
    float centre = pcs_select(values, count, count / 2);
    for (size_t i = 0; i < count; i++) {
        values[i] = fabsf(values[i] - centre);
    }
    float cap = pcs_select(values, count, count - 1 - count / 50);
    double deviation = 0;
    for (size_t i = 0; i < count; i++) {
        deviation += (double)fminf(values[i], cap) / (double)count;
    }
    if (deviation == 0) {
        deviation = ((double)high - (double)low) / 8;
    }
    float scale = (float)(0.25 / fmin(fmax(deviation, 1e-30), 1e30));
    float bottom = squash(low, centre, scale);
    float span = squash(high, centre, scale) - bottom;
    if (span > 1e-6F) {
        quantiser->centres[column] = centre;
        quantiser->scales[column] = scale;
        quantiser->gains[column] = 255 / span;
        quantiser->offsets[column] = 0.5F - bottom * 255 / span;
    }
}

static void fit_inputs(pcs_quantiser *quantiser, const uint8_t *rows, size_t count) {
    for (size_t c = 0; c < quantiser->width && count > 0; c++) {
        double sum = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            double level = rows[i * quantiser->stride + c];
            sum += level;
            squares += level * level;
        }
        double mean = sum / (double)count;
        double variance = fmax(squares / (double)count - mean * mean, 0);
        double gain = 1 / fmax(sqrt(variance), least_deviation);
        quantiser->input_gains[c] = (float)gain;
        quantiser->input_offsets[c] = (float)(-mean * gain);
    }
    quantiser->input_offsets[quantiser->width] = 1;
}

static pcsem_status quantise_sample(void *job, pcs_span span) {
    const pcs_quantised *data = job;
    for (size_t i = span.begin; i < span.end; i++) {
        pcs_quantise(data->quantiser, data->sample->rows[i].values,
                     data->rows + i * data->quantiser->stride);
    }
    return PCSEM_OK;
}

pcsem_status pcs_quantiser_fit(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                               const pcs_sample *sample, pcs_quantiser *quantiser,
                               pcs_quantised *data) {
    size_t width = sample->width;
    size_t count = PCS_MIN(sample->count, (size_t)ROWS_FOR_STATISTICS);
    float *values = NULL;
    float *ranges = NULL;
    float *column = NULL;
    PCS_NEW_ZEROED(context, arena, values, ARRAY_COUNT * pcs_padded(width + 1));
    PCS_NEW_ZEROED(context, scratch, ranges, 2 * width);
    PCS_NEW(context, scratch, column, count);
    lay_out(quantiser, width, values);
    find_column_ranges(sample, ranges, ranges + width);
    for (size_t c = 0; c < width; c++) {
        if (pcs_sample_uses(sample, c) && ranges[c] < ranges[width + c]) {
            pcs_sample_column(sample, c, count, column);
            fit_column(quantiser, c, column, count, ranges[c], ranges[width + c]);
        }
    }
    *data = (pcs_quantised){.sample = sample, .quantiser = quantiser};
    PCS_NEW(context, scratch, data->rows, sample->count * quantiser->stride);
    PCS_TRY(pcs_parallel(context, sample->count, ROWS_A_CHUNK, quantise_sample, data));
    fit_inputs(quantiser, data->rows, count);
    return PCSEM_OK;
}

void pcs_quantiser_put(pcs_buffer *out, const pcs_quantiser *quantiser) {
    pcs_buffer_append(out, quantiser->values, ARRAY_COUNT * quantiser->stride * sizeof(float));
}

pcsem_status pcs_quantiser_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                               size_t width, pcs_quantiser *quantiser) {
    float *values = NULL;
    PCS_TRY(pcs_get_floats(context, in, arena, ARRAY_COUNT * pcs_padded(width + 1), &values));
    lay_out(quantiser, width, values);
    return PCSEM_OK;
}
