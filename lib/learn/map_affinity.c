/* The trees map for edges. An ensemble learns the affinity a, the chance that the two ends share a
 * class. With c the contact, a mapped row is the bond c max(log(a / (1 - a)) - 1, 0) / 2, which
 * smooths within objects and not across their borders, then c a, a, and the standardised columns. A
 * Potts model has the contact alone. */
#include "learn/map.h"

#include "learn/numbers.h"

#include <math.h>

enum {
    LEADING_COLUMNS = 3
};

static const float greatest_odds = 6.5F;
static const float column_scale = 0.25F;
static const double edge_trees = 24;
static const double edge_visits = 100000;

typedef struct affinity {
    uint32_t contact; /* Its column, or PCS_NONE if all edges count as 1. */
    pcs_ensemble *ensemble;
} affinity;

static void set_shape(pcs_map *map, const affinity *state) {
    map->width = state->ensemble ? LEADING_COLUMNS + map->input_width : 1;
    map->work_size = state->ensemble ? pcs_ensemble_work_size(state->ensemble) : 0;
    map->state = state;
}

static pcsem_status fit(pcsem_context *context, const pcs_map_lesson *lesson, pcs_map *map) {
    affinity *state = NULL;
    PCS_NEW(context, lesson->arena, state, 1);
    *state = (affinity){.contact = PCS_NONE};
    for (uint32_t c = 0; lesson->flags && c < map->input_width; c++) {
        if ((lesson->flags[c] & PCSEM_COLUMN_CONTACT) && pcs_sample_uses(lesson->sample, c)) {
            state->contact = c;
        }
    }
    if (lesson->options->edges != PCSEM_EDGES_POTTS) {
        double scale = sqrt(lesson->options->effort);
        pcs_ensemble_size size = {.trees = (size_t)ceil(edge_trees * scale),
                                  .visits = (size_t)(edge_visits * scale)};
        PCS_NEW(context, lesson->arena, state->ensemble, 1);
        PCS_TRY(pcs_ensemble_fit(context, lesson->arena, lesson->scratch, lesson->sample, size,
                                 lesson->options->seed, state->ensemble));
    }
    set_shape(map, state);
    return PCSEM_OK;
}

static void apply(const pcs_map *map, const float *const *rows, size_t count, size_t fold,
                  void *work, float *out) {
    const affinity *state = map->state;
    for (size_t i = 0; i < count; i++) {
        out[i * map->width] = state->contact == PCS_NONE ? 1 : rows[i][state->contact];
    }
    if (!state->ensemble) {
        return;
    }
    pcs_ensemble_work parts = pcs_ensemble_score(state->ensemble, rows, count, fold, work);
    for (size_t i = 0; i < count; i++, out += map->width) {
        float odds = parts.scores[i * PCS_LANES + 1] - parts.scores[i * PCS_LANES];
        float chance = 1 / (1 + expf(-odds));
        odds = odds < greatest_odds ? odds : greatest_odds;
        out[1] = out[0] * chance;
        out[2] = chance;
        out[0] *= odds > 1 ? (odds - 1) / 2 : 0;
        for (size_t c = 0; c < map->input_width; c++) {
            out[LEADING_COLUMNS + c] =
                column_scale * parts.inputs[i * state->ensemble->quantiser.stride + c];
        }
    }
}

static void put(pcs_buffer *out, const pcs_map *map) {
    const affinity *state = map->state;
    pcs_put_u32(out, state->contact);
    pcs_put_u32(out, state->ensemble != NULL);
    if (state->ensemble) {
        pcs_ensemble_put(out, state->ensemble);
    }
}

static pcsem_status get(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, pcs_map *map) {
    affinity *state = NULL;
    PCS_NEW(context, arena, state, 1);
    *state = (affinity){.contact = pcs_get_u32(in)};
    if (pcs_get_u32(in)) {
        PCS_NEW(context, arena, state->ensemble, 1);
        PCS_TRY(pcs_ensemble_get(context, in, arena, map->input_width, 2, state->ensemble));
    }
    set_shape(map, state);
    return pcs_cursor_check(context, in,
                            state->contact == PCS_NONE || state->contact < map->input_width);
}

const pcs_map_kind pcs_affinity_map = {fit, apply, put, get};
