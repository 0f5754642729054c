/* scores = x A + max(x B, 0) C. Adam with weight decay minimises the softmax loss over batches
 * drawn by weight, at a rate that falls to zero. Inputs are dropped at random, so that the model
 * cannot lean on a few columns that may differ at another site. The rest are not scaled up to make
 * up for them: that would move the thresholds that tell a rare class by one column. */
#include "learn/perceptron.h"

#include "base/random.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

enum {
    BATCH = 128,
    NOISE_LENGTH = 8192,
    MOST_VISITS_A_ROW = 60,
    MOST_HIDDEN = 1024
};

static const double first_rate = 0.006;
static const double weight_decay = 0.9;

static const double dropped_share = 0.2;
/* This share of each label is spread over all classes, so that easy rows stop pushing. */
static const float label_doubt = 0.05F;

typedef struct trainer {
    const pcs_quantised *data;
    pcs_perceptron *perceptron;
    pcs_random random;

    uint32_t *draws; /* Rows, each as often as its weight deserves. */
    size_t draw_count;
    float *noise; /* Factors that drop inputs; a row reads them from a random start. */
    uint8_t *bytes;
    float *inputs;
    float *layer;
    float *errors;
    float *layer_errors;
    float *turned; /* C, transposed. */
    float *gradient;
    float *momentum;
    float *energy;
} trainer;

static size_t layer_width(const pcs_perceptron *perceptron) {
    return perceptron->hidden + perceptron->lanes;
}

static size_t first_layer_size(const pcs_perceptron *perceptron) {
    return perceptron->inputs * layer_width(perceptron);
}

static size_t weight_count(const pcs_perceptron *perceptron) {
    return first_layer_size(perceptron) + perceptron->hidden * perceptron->lanes;
}

pcsem_status pcs_perceptron_new(pcsem_context *context, pcs_arena *arena, size_t width,
                                size_t hidden, size_t class_count, pcs_perceptron *perceptron) {
    *perceptron = (pcs_perceptron){width + 1, pcs_padded(hidden), pcs_padded(class_count), NULL};
    PCS_NEW_ZEROED(context, arena, perceptron->weights, weight_count(perceptron));
    return PCSEM_OK;
}

PCS_VECTORISED static void score_inputs(const pcs_perceptron *perceptron, const float *inputs,
                                        size_t count, float *restrict layer,
                                        float *restrict scores) {
    size_t hidden = perceptron->hidden;
    size_t lanes = perceptron->lanes;
    size_t width = hidden + lanes;
    pcs_multiply(pcs_matrix_rows(inputs, count, perceptron->inputs, pcs_padded(perceptron->inputs)),
                 perceptron->weights, width, layer);
    for (size_t i = 0; i < count; i++) {
        for (size_t h = 0; h < hidden; h++) {
            layer[i * width + h] = layer[i * width + h] > 0 ? layer[i * width + h] : 0;
        }
    }
    pcs_multiply(pcs_matrix_rows(layer, count, hidden, width),
                 perceptron->weights + first_layer_size(perceptron), lanes, scores);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < lanes; k++) {
            scores[i * lanes + k] += layer[i * width + hidden + k];
        }
    }
}

void pcs_perceptron_score(const pcs_perceptron *perceptron, const float *inputs, size_t count,
                          float *work, float *scores) {
    score_inputs(perceptron, inputs, count, work, scores);
}

/* Systematic sampling: rows appear in proportion to their weights, to within one. */
static pcsem_status list_draws(pcsem_context *context, pcs_arena *scratch, trainer *self,
                               size_t fold) {
    const pcs_sample *sample = self->data->sample;
    double total = 0;
    for (size_t i = 0; i < sample->count; i++) {
        total += pcs_sample_teaches(sample, i, fold) ? sample->rows[i].weight : 0;
    }
    size_t most = 4 * sample->count;
    PCS_NEW(context, scratch, self->draws, most);
    double due = 0;
    for (uint32_t i = 0; i < sample->count; i++) {
        if (pcs_sample_teaches(sample, i, fold)) {
            due += sample->rows[i].weight * (double)most / total;
            while (self->draw_count < most && (double)self->draw_count + 0.5 < due) {
                self->draws[self->draw_count++] = i;
            }
        }
    }
    return PCSEM_OK;
}

static pcsem_status take_buffers(pcsem_context *context, pcs_arena *scratch, trainer *self) {
    const pcs_perceptron *perceptron = self->perceptron;
    size_t stride = self->data->quantiser->stride;
    PCS_NEW(context, scratch, self->noise, NOISE_LENGTH + stride);
    PCS_NEW(context, scratch, self->bytes, BATCH * stride);
    PCS_NEW(context, scratch, self->inputs, BATCH * stride);
    PCS_NEW(context, scratch, self->layer, BATCH * layer_width(perceptron));
    PCS_NEW(context, scratch, self->errors, BATCH * perceptron->lanes);
    PCS_NEW(context, scratch, self->layer_errors, BATCH * perceptron->hidden);
    PCS_NEW(context, scratch, self->turned, perceptron->lanes * perceptron->hidden);
    PCS_NEW(context, scratch, self->gradient, weight_count(perceptron));
    PCS_NEW_ZEROED(context, scratch, self->momentum, weight_count(perceptron));
    PCS_NEW_ZEROED(context, scratch, self->energy, weight_count(perceptron));
    return PCSEM_OK;
}

static void randomise(trainer *self) {
    pcs_perceptron *perceptron = self->perceptron;
    double spread = 2 / sqrt((double)perceptron->inputs);
    for (size_t c = 0; c < perceptron->inputs; c++) {
        for (size_t h = 0; h < perceptron->hidden; h++) {
            perceptron->weights[c * layer_width(perceptron) + h] =
                (float)(spread * (pcs_random_unit(&self->random) - 0.5));
        }
    }
    for (size_t i = 0; i < NOISE_LENGTH + self->data->quantiser->stride; i++) {
        bool dropped = pcs_random_unit(&self->random) < dropped_share;
        self->noise[i] = dropped ? 0 : 1;
    }
}

PCS_INLINE void draw_batch(trainer *self, uint16_t *labels) {
    const pcs_quantiser *quantiser = self->data->quantiser;
    size_t stride = quantiser->stride;
    size_t width = quantiser->width;
    uint32_t rows[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        rows[i] = self->draws[pcs_random_below(&self->random, (uint32_t)self->draw_count)];
    }
    for (size_t i = 0; i < BATCH; i++) {
        memcpy(self->bytes + i * stride, self->data->rows + rows[i] * stride, stride);
        labels[i] = self->data->sample->rows[rows[i]].label;
    }
    pcs_standardise(quantiser, self->bytes, BATCH, self->inputs);
    for (size_t i = 0; i < BATCH; i++) {
        const float *restrict noise = self->noise + pcs_random_below(&self->random, NOISE_LENGTH);
        float *restrict inputs = self->inputs + i * stride;
        for (size_t c = 0; c < width; c++) {
            inputs[c] *= noise[c];
        }
    }
}

/* Turns the errors of the scores into the gradient. Overwrites the layer with its own errors. */
PCS_INLINE void propagate_back(trainer *self) {
    const pcs_perceptron *perceptron = self->perceptron;
    size_t hidden = perceptron->hidden;
    size_t lanes = perceptron->lanes;
    size_t width = hidden + lanes;
    size_t second = first_layer_size(perceptron);
    pcs_multiply(pcs_matrix_transposed(pcs_matrix_rows(self->layer, BATCH, hidden, width)),
                 self->errors, lanes, self->gradient + second);
    size_t class_count = self->data->sample->class_count;
    for (size_t k = 0; k < class_count; k++) {
        for (size_t h = 0; h < hidden; h++) {
            self->turned[k * hidden + h] = perceptron->weights[second + h * lanes + k];
        }
    }
    pcs_multiply(pcs_matrix_rows(self->errors, BATCH, class_count, lanes), self->turned, hidden,
                 self->layer_errors);
    for (size_t i = 0; i < BATCH; i++) {
        float *restrict layer = self->layer + i * width;
        const float *restrict errors = self->layer_errors + i * hidden;
        for (size_t h = 0; h < hidden; h++) {
            float error = errors[h];
            layer[h] = layer[h] > 0 ? error : 0;
        }
        memcpy(layer + hidden, self->errors + i * lanes, lanes * sizeof *layer);
    }
    pcs_matrix inputs =
        pcs_matrix_rows(self->inputs, BATCH, perceptron->inputs, pcs_padded(perceptron->inputs));
    pcs_multiply(pcs_matrix_transposed(inputs), self->layer, width, self->gradient);
}

/* The small constants keep idle weights' averages away from the slow subnormal numbers. */
PCS_INLINE void move_weights(trainer *self, float rate) {
    float *restrict weights = self->perceptron->weights;
    float *restrict momentum = self->momentum;
    float *restrict energy = self->energy;
    const float *restrict gradient = self->gradient;
    float kept = 1 - rate * (float)weight_decay;
    size_t count = weight_count(self->perceptron);
    for (size_t i = 0; i < count; i++) {
        momentum[i] = 0.9F * momentum[i] + 0.1F * gradient[i] + 1e-20F;
        energy[i] = 0.99F * energy[i] + 0.01F * gradient[i] * gradient[i] + 1e-6F;
        weights[i] = weights[i] * kept - rate * momentum[i] / sqrtf(energy[i]);
    }
}

PCS_VECTORISED static void learn_from_batch(trainer *self, float rate) {
    uint16_t labels[BATCH];
    draw_batch(self, labels);
    pcs_perceptron_score(self->perceptron, self->inputs, BATCH, self->layer, self->errors);
    size_t classes = self->data->sample->class_count;
    float doubt = self->perceptron->hidden > 0 ? label_doubt : 0;
    pcs_softmax(self->errors, BATCH, classes);
    for (size_t i = 0; i < BATCH; i++) {
        float *errors = self->errors + i * self->perceptron->lanes;
        errors[labels[i]] -= 1 - doubt;
        for (size_t k = 0; k < classes; k++) {
            errors[k] -= doubt / (float)classes;
        }
    }
    propagate_back(self);
    move_weights(self, rate);
}

pcsem_status pcs_perceptron_fit(pcsem_context *context, pcs_arena *scratch,
                                const pcs_quantised *data, size_t fold, size_t visits,
                                uint64_t seed, pcs_perceptron *perceptron) {
    trainer self = {.data = data, .perceptron = perceptron, .random = {seed}};
    PCS_TRY(list_draws(context, scratch, &self, fold));
    PCS_TRY(take_buffers(context, scratch, &self));
    randomise(&self);
    visits = PCS_MIN(visits, MOST_VISITS_A_ROW * data->sample->count);
    size_t steps = self.draw_count > 0 ? visits / BATCH : 0;
    for (size_t step = 0; step < steps; step++) {
        PCS_TRY(step % 64 == 0 ? pcs_poll_cancel(context) : PCSEM_OK);
        learn_from_batch(&self, (float)(first_rate * (double)(steps - step) / (double)steps));
    }
    return PCSEM_OK;
}

void pcs_perceptron_put(pcs_buffer *out, const pcs_perceptron *perceptron) {
    pcs_put_u32(out, (uint32_t)perceptron->hidden);
    pcs_buffer_append(out, perceptron->weights, weight_count(perceptron) * sizeof(float));
}

pcsem_status pcs_perceptron_get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                                size_t width, size_t class_count, pcs_perceptron *perceptron) {
    size_t hidden = pcs_get_u32(in);
    PCS_TRY(pcs_cursor_check(context, in, hidden <= MOST_HIDDEN && hidden % PCS_LANES == 0));
    *perceptron = (pcs_perceptron){width + 1, hidden, pcs_padded(class_count), NULL};
    return pcs_get_floats(context, in, arena, weight_count(perceptron), &perceptron->weights);
}
