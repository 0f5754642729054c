/* The trees map for nodes: an ensemble's log probabilities and probabilities. The SVM learns from
 * scores that are out of fold, so that it sees the mistakes that new scenes will show. */
#include "learn/map.h"

#include "learn/numbers.h"

#include <math.h>
#include <string.h>

static const double usual_trees = 200;
static const double usual_hidden = 48;
static const double usual_visits = 1600000;

static const float least_score = -16;

static void set_shape(pcs_map *map, const pcs_ensemble *ensemble) {
    map->width = 2 * map->class_count;
    map->work_size = pcs_ensemble_work_size(ensemble);
    map->state = ensemble;
}

static pcsem_status fit(pcsem_context *context, const pcs_map_lesson *lesson, pcs_map *map) {
    double effort = lesson->options->effort;
    pcs_ensemble_size size = {.trees = (size_t)ceil(usual_trees * effort),
                              .hidden = (size_t)ceil(usual_hidden * fmin(effort, 4)),
                              .visits = (size_t)(usual_visits * fmin(effort, sqrt(effort)))};
    pcs_ensemble *ensemble = NULL;
    PCS_NEW(context, lesson->arena, ensemble, 1);
    PCS_TRY(pcs_ensemble_fit(context, lesson->arena, lesson->scratch, lesson->sample, size,
                             lesson->options->seed, ensemble));
    set_shape(map, ensemble);
    return PCSEM_OK;
}

static void apply(const pcs_map *map, const float *const *rows, size_t count, size_t fold,
                  void *work, float *out) {
    size_t classes = map->class_count;
    size_t lanes = pcs_padded(classes);
    pcs_ensemble_work parts = pcs_ensemble_score(map->state, rows, count, fold, work);
    float *chances = parts.spare;
    memcpy(chances, parts.scores, count * lanes * sizeof *chances);
    pcs_softmax(chances, count, classes);
    for (size_t i = 0; i < count; i++, out += map->width) {
        const float *scores = parts.scores + i * lanes;
        size_t best = pcs_argmax(scores, classes);
        float shift = logf(chances[i * lanes + best]) - scores[best];
        for (size_t k = 0; k < classes; k++) {
            out[k] = scores[k] + shift > least_score ? scores[k] + shift : least_score;
            out[classes + k] = chances[i * lanes + k];
        }
    }
}

static void put(pcs_buffer *out, const pcs_map *map) {
    pcs_ensemble_put(out, map->state);
}

static pcsem_status get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, pcs_map *map) {
    pcs_ensemble *ensemble = NULL;
    PCS_NEW(context, arena, ensemble, 1);
    PCS_TRY(pcs_ensemble_get(context, in, arena, map->input_width, map->class_count, ensemble));
    set_shape(map, ensemble);
    return PCSEM_OK;
}

const pcs_map_kind pcs_scores_map = {fit, apply, put, get};
