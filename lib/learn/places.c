#include "learn/places.h"

#include "base/random.h"
#include "base/sets.h"

enum {
    PIECES_OF_ONE_PLACE = 12
};

/* Places that follow each other are often near each other, so they are held out in runs. */
static const size_t runs_a_fold = 2;

static bool is_labelled(const pcsem_graph *graph, size_t node) {
    return graph->labels && graph->labels[node] >= 0 && pcs_node_weight(graph, node) > 0;
}

static pcsem_status count_labels(pcsem_context *context, const pcs_lesson *lesson,
                                 pcs_places *places) {
    for (size_t g = 0; g < lesson->graph_count; g++) {
        const pcsem_graph *graph = &lesson->graphs[g];
        for (size_t i = 0; i < graph->node_count; i++) {
            if (is_labelled(graph, i)) {
                places->totals[graph->labels[i]] += pcs_node_weight(graph, i);
                places->node_count++;
            }
        }
    }
    if (places->node_count == 0) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA, "there are no labels to learn from");
    }
    return PCSEM_OK;
}

typedef struct slot {
    uint64_t key; /* 0 is empty. */
    uint32_t place;
} slot;

static uint32_t place_of_key(slot *slots, size_t capacity, uint64_t key, size_t *count) {
    size_t at = pcs_hash(key) % capacity;
    while (slots[at].key != 0 && slots[at].key != key) {
        at = (at + 1) % capacity;
    }
    if (slots[at].key == 0) {
        slots[at] = (slot){key, (uint32_t)(*count)++};
    }
    return slots[at].place;
}

static pcsem_status number_groups(pcsem_context *context, pcs_arena *arena,
                                  const pcs_lesson *lesson, pcs_places *places) {
    size_t capacity = 2 * places->node_count + 1;
    slot *slots = NULL;
    PCS_NEW_ZEROED(context, arena, slots, capacity);
    for (size_t g = 0; g < lesson->graph_count; g++) {
        const pcsem_graph *graph = &lesson->graphs[g];
        for (size_t i = 0; i < graph->node_count; i++) {
            uint64_t key = graph->groups ? 2 * (uint64_t)graph->groups[i] + 2 : 2 * g + 1;
            places->of_node[g][i] = is_labelled(graph, i)
                                        ? place_of_key(slots, capacity, key, &places->count)
                                        : PCS_NONE;
        }
    }
    return PCSEM_OK;
}

/* Joins nodes of one place along edges into trees of at most `most`, each rooted at its first. */
static void join_nodes(const pcsem_graph *graph, const uint32_t *of_node, size_t most,
                       pcs_sets trees, uint32_t *sizes) {
    for (uint32_t i = 0; i < graph->node_count; i++) {
        sizes[i] = 1;
    }
    for (size_t e = 0; e < graph->edge_count; e++) {
        uint32_t from = pcs_sets_leader(trees, graph->edges[2 * e]);
        uint32_t to = pcs_sets_leader(trees, graph->edges[2 * e + 1]);
        if (from != to && of_node[from] == of_node[to] && sizes[from] + sizes[to] <= most) {
            pcs_sets_join(trees, from, to);
            sizes[PCS_MIN(from, to)] = sizes[from] + sizes[to];
        }
    }
}

typedef struct open_piece {
    uint32_t number;
    uint32_t size;
} open_piece;

pcsem_status pcs_places_cut(pcsem_context *context, pcs_arena *scratch, const pcsem_graph *graph,
                            const uint32_t *of_node, size_t place_count, size_t most,
                            uint32_t *pieces, size_t *piece_count) {
    pcs_mark mark = pcs_arena_mark(scratch);
    pcs_sets trees;
    uint32_t *sizes = NULL;
    open_piece *open = NULL;
    PCS_TRY(pcs_sets_new(context, scratch, graph->node_count, &trees));
    PCS_NEW(context, scratch, sizes, graph->node_count);
    PCS_NEW_ZEROED(context, scratch, open, place_count);
    join_nodes(graph, of_node, most, trees, sizes);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t root = pcs_sets_leader(trees, i);
        if (of_node[i] == PCS_NONE || root != i) {
            pieces[i] = of_node[i] == PCS_NONE ? PCS_NONE : pieces[root];
            continue;
        }
        open_piece *piece = &open[of_node[i]];
        if (piece->size == 0 || piece->size + sizes[i] > most) {
            *piece = (open_piece){(uint32_t)(*piece_count)++, 0};
        }
        piece->size += sizes[i];
        pieces[i] = piece->number;
    }
    pcs_arena_rewind(scratch, mark);
    return PCSEM_OK;
}

/* The fold that so far has least of this place's classes; of equals, the one with fewest places. */
static size_t emptiest_fold(const double *shares, const double *held, const size_t *members,
                            size_t fold_count, size_t class_count) {
    size_t best = 0;
    double least = 0;
    for (size_t f = 0; f < fold_count; f++) {
        double overlap = 1e-12 * (double)members[f];
        for (size_t k = 0; k < class_count; k++) {
            overlap += shares[k] * held[f * class_count + k];
        }
        if (f == 0 || overlap < least) {
            best = f;
            least = overlap;
        }
    }
    return best;
}

static pcsem_status deal_folds(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                               size_t fold_count, pcs_places *places) {
    size_t class_count = lesson->class_count;
    double *shares = NULL;
    double *held = NULL;
    size_t runs = PCS_MIN(places->count, runs_a_fold * fold_count);
    PCS_NEW_ZEROED(context, arena, shares, runs * class_count);
    PCS_NEW_ZEROED(context, arena, held, fold_count * class_count);
    for (size_t g = 0; g < lesson->graph_count; g++) {
        const pcsem_graph *graph = &lesson->graphs[g];
        for (size_t i = 0; i < graph->node_count; i++) {
            if (places->of_node[g][i] != PCS_NONE) {
                size_t label = (size_t)graph->labels[i];
                shares[places->of_node[g][i] * runs / places->count * class_count + label] +=
                    pcs_node_weight(graph, i) / places->totals[label];
            }
        }
    }
    size_t members[PCS_MAX_FOLDS] = {0};
    size_t place = 0;
    for (size_t run = 0; run < runs; run++) {
        const double *own = shares + run * class_count;
        size_t fold = emptiest_fold(own, held, members, fold_count, class_count);
        for (size_t k = 0; k < class_count; k++) {
            held[fold * class_count + k] += own[k];
        }
        for (; place * runs / places->count == run; place++) {
            places->folds[place] = (uint8_t)fold;
        }
        members[fold]++;
        places->fold_count = PCS_MAX(places->fold_count, fold + 1);
    }
    return PCSEM_OK;
}

pcsem_status pcs_places_find(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                             size_t fold_count, pcs_places *places) {
    *places = (pcs_places){0};
    PCS_NEW_ZEROED(context, arena, places->totals, lesson->class_count);
    PCS_TRY(count_labels(context, lesson, places));
    PCS_NEW(context, arena, places->of_node, lesson->graph_count);
    for (size_t g = 0; g < lesson->graph_count; g++) {
        PCS_NEW(context, arena, places->of_node[g], lesson->graphs[g].node_count);
    }
    PCS_TRY(number_groups(context, arena, lesson, places));
    if (places->count == 1) {
        /* One place leaves nothing to validate on, so its pieces become the places. */
        places->count = 0;
        for (size_t g = 0; g < lesson->graph_count; g++) {
            PCS_TRY(pcs_places_cut(context, arena, &lesson->graphs[g], places->of_node[g], 1,
                                   places->node_count / PIECES_OF_ONE_PLACE, places->of_node[g],
                                   &places->count));
        }
    }
    PCS_NEW(context, arena, places->folds, places->count);
    return deal_folds(context, arena, lesson, fold_count, places);
}
