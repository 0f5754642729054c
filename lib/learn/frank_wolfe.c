/* Block-coordinate Frank-Wolfe (Lacoste-Julien, Jaggi, Schmidt and Pletscher). Each block s keeps C
 * times a mixture of its planes, (w_s, l_s). With w and l their sums, the dual's value is
 * l - |w|^2 / 2. A step asks the oracle for the block's plane (a, b) at w, and moves the mixture
 * towards it by the share that raises the dual most:
 *
 *     gamma = ((w_s - C a) . w - l_s + C b) / |w_s - C a|^2,  kept within [0, 1].
 *
 * The answer is a running mean of w that favours late steps, which is far steadier than w itself.
 */
#include "learn/svm.h"

#include "base/random.h"
#include "learn/numbers.h"

#include <math.h>

enum {
    PASSES_A_CHECK = 10
};

typedef struct mixer {
    pcsem_context *context;
    pcs_risk risk;
    pcs_random random;
    uint32_t *order;
    float *block_weights;
    double *block_offsets;
    float *weights;
    float *mean;
    float *slope;
} mixer;

static pcsem_status start(pcsem_context *context, pcs_arena *arena, const pcs_risk *risk,
                          void **state) {
    mixer *self = NULL;
    PCS_NEW(context, arena, self, 1);
    *self = (mixer){.context = context, .risk = *risk};
    PCS_NEW(context, arena, self->order, risk->block_count);
    PCS_NEW_ZEROED(context, arena, self->block_weights, risk->block_count * risk->dimension);
    PCS_NEW_ZEROED(context, arena, self->block_offsets, risk->block_count);
    PCS_NEW_ZEROED(context, arena, self->weights, risk->dimension);
    PCS_NEW_ZEROED(context, arena, self->mean, risk->dimension);
    PCS_NEW(context, arena, self->slope, risk->dimension);
    *state = self;
    return PCSEM_OK;
}

static void shuffle_blocks(mixer *self) {
    for (uint32_t block = 0; block < self->risk.block_count; block++) {
        uint32_t other = pcs_random_below(&self->random, block + 1);
        self->order[block] = other < block ? self->order[other] : block;
        self->order[other] = block;
    }
}

static pcsem_status step(mixer *self, size_t block, double c) {
    size_t dimension = self->risk.dimension;
    float *own = self->block_weights + block * dimension;
    float *move = self->slope;
    double offset = 0;
    PCS_TRY(self->risk.find_plane(self->risk.user, block, self->weights, move, &offset));
    pcs_scale(move, (float)c, dimension);
    pcs_add_scaled(move, own, -1, dimension);
    double rise = c * offset - self->block_offsets[block];
    double gain = rise - pcs_inner_product(move, self->weights, dimension);
    if (gain > 0) {
        double share = fmin(gain / pcs_inner_product(move, move, dimension), 1);
        pcs_add_scaled(own, move, (float)share, dimension);
        pcs_add_scaled(self->weights, move, (float)share, dimension);
        self->block_offsets[block] += share * rise;
    }
    return PCSEM_OK;
}

static pcsem_status measure_gap(mixer *self, double c, pcs_svm_result *result) {
    size_t dimension = self->risk.dimension;
    double offset = 0;
    PCS_TRY(
        self->risk.find_plane(self->risk.user, PCS_ALL_BLOCKS, self->mean, self->slope, &offset));
    double risk = fmax(offset - pcs_inner_product(self->slope, self->mean, dimension), 0);
    double dual = -pcs_inner_product(self->weights, self->weights, dimension) / 2;
    for (size_t block = 0; block < self->risk.block_count; block++) {
        dual += self->block_offsets[block];
    }
    result->objective = pcs_inner_product(self->mean, self->mean, dimension) / 2 + c * risk;
    result->gap = result->objective > 0 ? fmax(1 - dual / result->objective, 0) : 0;
    return PCSEM_OK;
}

/* A mixture for a smaller C is one for this C too, with the rest of its weight on the zero plane.
 */
static pcsem_status solve(void *state, double c, double tolerance, size_t most_iterations,
                          pcs_svm_result *result) {
    mixer *self = state;
    size_t steps = 0;
    *result = (pcs_svm_result){.weights = self->mean, .gap = 1};
    do {
        shuffle_blocks(self);
        for (size_t i = 0; i < self->risk.block_count; i++) {
            PCS_TRY(pcs_poll_cancel(self->context));
            PCS_TRY(step(self, self->order[i], c));
            float share = 3 / (float)(3 + steps++);
            pcs_scale(self->mean, 1 - share, self->risk.dimension);
            pcs_add_scaled(self->mean, self->weights, share, self->risk.dimension);
        }
        if (++result->iterations % PASSES_A_CHECK == 0 || result->iterations >= most_iterations) {
            PCS_TRY(measure_gap(self, c, result));
        }
    } while (result->gap > tolerance && result->iterations < most_iterations);
    return PCSEM_OK;
}

const pcs_svm_solver pcs_frank_wolfe = {start, solve, 30};
