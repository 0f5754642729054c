/* From a grid of scores to a few places. Binned features give steps and plateaus, so each score is
 * first averaged with the free ones round it. Then the peaks are taken in turn, each ruling out its
 * surroundings. */
#include "report/finder.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* In steps of the grid. */
static const float separation = 4.5F;

/* Averages along one axis, with weights 1, 2, 1. */
static void smooth_axis(const pcs_heat *heat, size_t stride, size_t length, const float *from) {
    size_t span = stride * length;
    for (size_t first = 0; first < pcs_heat_count(heat); first += span) {
        for (size_t cell = first; cell < first + span; cell++) {
            float before = cell >= first + stride ? from[cell - stride] : NAN;
            float after = cell + stride < first + span ? from[cell + stride] : NAN;
            before = isnan(before) ? from[cell] : before;
            after = isnan(after) ? from[cell] : after;
            heat->scores[cell] = (before + after) / 4 + from[cell] / 2;
        }
    }
}

static pcsem_status smooth(pcsem_finder *finder) {
    const pcs_heat *heat = &finder->heat;
    float *copy = NULL;
    PCS_NEW(finder->context, &finder->arena, copy, pcs_heat_count(heat));
    for (size_t axis = 0, stride = 1; axis < 3; stride *= heat->size[axis++]) {
        memcpy(copy, heat->scores, pcs_heat_count(heat) * sizeof *copy);
        smooth_axis(heat, stride, heat->size[axis], copy);
    }
    return PCSEM_OK;
}

/* Keys that ascend as scores descend. */
static uint64_t descending_key(float score) {
    uint32_t bits = 0;
    memcpy(&bits, &score, sizeof bits);
    return bits >> 31 ? bits : bits ^ 0x7fffffffU;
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
    PCS_TRY(smooth(finder));
    PCS_TRY(rank_positions(finder, &order, &count));
    if (count == 0) {
        finder->found.no_places = "the scene encloses no free space";
        return PCSEM_OK;
    }
    finder->heat.best = order[0];
    return choose_places(finder, order, count);
}
