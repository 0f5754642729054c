/* From a grid of scores s to a few places. The single best score is often a fluke, so a place must
 * both suit the class and lie amid others that do:
 *
 *     w = max(s - mean s, 0)^2,     heat = sqrt(w) (G * w),
 *
 * with G a Gaussian. The peaks of the heat are taken in turn, each ruling out its surroundings. */
#include "report/finder.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* In steps of the grid. */
enum {
    DEVIATION = 5,
    BLUR_RADIUS = 3 * DEVIATION
};
static const float separation = 4.5F;

/* Replaces each score by its excess over the mean, and gives the squares. */
static void take_excess(const pcs_heat *heat, float *squares) {
    size_t cells = pcs_heat_count(heat);
    double sum = 0;
    double count = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        sum += isnan(heat->scores[cell]) ? 0 : heat->scores[cell];
        count += !isnan(heat->scores[cell]);
    }
    float mean = (float)(sum / PCS_MAX(count, 1));
    for (size_t cell = 0; cell < cells; cell++) {
        squares[cell] = 0;
        if (!isnan(heat->scores[cell])) {
            /* The floor keeps a place when all scores are equal. */
            heat->scores[cell] = PCS_MAX(heat->scores[cell] - mean, 1e-6F);
            squares[cell] = heat->scores[cell] * heat->scores[cell];
        }
    }
}

/* Along the axis whose cells are `stride` apart, in slabs of `span` cells. */
static void blur_axis(size_t cells, size_t stride, size_t span, const float *restrict from,
                      float *restrict to) {
    memcpy(to, from, cells * sizeof *to);
    for (size_t steps = 1; steps <= BLUR_RADIUS && steps * stride < span; steps++) {
        float weight = expf(-0.5F * (float)(steps * steps) / (DEVIATION * DEVIATION));
        size_t shift = steps * stride;
        for (size_t first = 0; first < cells; first += span) {
            for (size_t cell = first; cell + shift < first + span; cell++) {
                to[cell] += weight * from[cell + shift];
                to[cell + shift] += weight * from[cell];
            }
        }
    }
}

/* Turns the scores into heat, whose peak is 1. */
static pcsem_status spread_heat(pcsem_finder *finder) {
    const pcs_heat *heat = &finder->heat;
    size_t cells = pcs_heat_count(heat);
    float *masses[2] = {NULL, NULL};
    PCS_NEW(finder->context, &finder->arena, masses[0], cells);
    PCS_NEW(finder->context, &finder->arena, masses[1], cells);
    take_excess(heat, masses[0]);
    for (size_t axis = 0, stride = 1; axis < 3; stride *= heat->size[axis++]) {
        blur_axis(cells, stride, stride * heat->size[axis], masses[axis % 2], masses[1 - axis % 2]);
    }
    float peak = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        heat->scores[cell] *= masses[1][cell];
        peak = fmaxf(peak, heat->scores[cell]);
    }
    for (size_t cell = 0; cell < cells; cell++) {
        heat->scores[cell] /= peak;
    }
    return PCSEM_OK;
}

/* Floats that are not negative order like their bits, so these keys ascend as scores descend. */
static uint64_t descending_key(float score) {
    uint32_t bits = 0;
    memcpy(&bits, &score, sizeof bits);
    return ~bits;
}

/* The free positions, best first. */
static pcsem_status rank_positions(pcsem_finder *finder, uint32_t **order, size_t *count) {
    const pcs_heat *heat = &finder->heat;
    uint64_t *keys = NULL;
    PCS_NEW(finder->context, &finder->arena, keys, pcs_heat_count(heat));
    PCS_NEW(finder->context, &finder->arena, *order, pcs_heat_count(heat));
    for (uint32_t cell = 0; cell < pcs_heat_count(heat); cell++) {
        if (!isnan(heat->scores[cell])) {
            keys[*count] = descending_key(heat->scores[cell]);
            (*order)[(*count)++] = cell;
        }
    }
    return pcs_sort(finder->context, &finder->arena, keys, *order, *count);
}

static bool is_apart(const pcs_heat *heat, pcs_vec position, const pcs_vec *chosen, size_t count) {
    float least = separation * heat->spacing;
    for (size_t i = 0; i < count; i++) {
        if (pcs_dot(position - chosen[i], position - chosen[i]) < least * least) {
            return false;
        }
    }
    return true;
}

static pcsem_status choose_places(pcsem_finder *finder, const uint32_t *order, size_t count) {
    const pcs_heat *heat = &finder->heat;
    size_t most = PCS_MIN(finder->options.places, count);
    pcs_vec *chosen = NULL;
    pcsem_place *places = NULL;
    size_t kept = 0;
    PCS_NEW(finder->context, &finder->arena, chosen, most);
    PCS_NEW(finder->context, &finder->arena, places, most);
    for (size_t i = 0; i < count && kept < most; i++) {
        chosen[kept] = pcs_heat_position(heat, order[i]);
        if (is_apart(heat, chosen[kept], chosen, kept)) {
            PCS_TRY(pcs_poll_cancel(finder->context));
            pcs_scene_coordinates(&finder->infer->segments, chosen[kept], places[kept].position);
            places[kept++].score = heat->scores[order[i]];
        }
    }
    finder->found.places = places;
    finder->found.place_count = kept;
    return PCSEM_OK;
}

pcsem_status pcs_find_places(pcsem_finder *finder) {
    PCS_TRY(pcs_imagine_places(finder));
    if (finder->found.no_places) {
        return PCSEM_OK;
    }
    uint32_t *order = NULL;
    size_t count = 0;
    PCS_TRY(spread_heat(finder));
    PCS_TRY(rank_positions(finder, &order, &count));
    if (count == 0) {
        finder->found.no_places = "the scene has no free space beside a surface";
        return PCSEM_OK;
    }
    finder->heat.best = order[0];
    return choose_places(finder, order, count);
}
