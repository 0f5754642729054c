#include "learn/examples.h"

#include "base/random.h"
#include "base/threads.h"
#include "learn/numbers.h"

#include <math.h>
#include <string.h>

typedef struct piece {
    const pcsem_graph *graph;
    size_t fold;
    size_t node_count;
    size_t edge_count;
    double weight;
    double chance;        /* Of being drawn. */
    pcs_example *example; /* NULL if it was not. */
    uint32_t *nodes;      /* In its graph. */
    uint32_t *edges;
} piece;

typedef struct builder {
    pcsem_context *context;
    pcs_arena *arena;
    const pcs_example_source *source;
    pcs_examples *examples;
    uint32_t **places;  /* Each node's place, the halo's included. */
    uint32_t **of_node; /* Each node's piece. */
    piece *pieces;
    size_t piece_count;
    size_t work_size;
    uint8_t *work;
} builder;

/* Unlabelled nodes near labelled ones join their place. `before` is scratch. */
static void grow_halo(const pcsem_graph *graph, size_t hops, uint32_t *places, uint32_t *before) {
    for (size_t hop = 0; hop < hops; hop++) {
        memcpy(before, places, graph->node_count * sizeof *before);
        for (size_t end = 0; end < 2 * graph->edge_count; end++) {
            if (places[graph->edges[end]] == PCS_NONE) {
                places[graph->edges[end]] = before[graph->edges[end ^ 1]];
            }
        }
    }
}

static pcsem_status cut_pieces(builder *self) {
    const pcs_lesson *lesson = self->source->lesson;
    const pcs_places *places = self->source->places;
    PCS_NEW(self->context, self->arena, self->of_node, lesson->graph_count);
    PCS_NEW(self->context, self->arena, self->places, lesson->graph_count);
    for (size_t g = 0; g < lesson->graph_count; g++) {
        const pcsem_graph *graph = &lesson->graphs[g];
        PCS_TRY(pcs_poll_cancel(self->context));
        PCS_NEW(self->context, self->arena, self->of_node[g], graph->node_count);
        PCS_NEW_COPY(self->context, self->arena, self->places[g], places->of_node[g],
                     graph->node_count);
        grow_halo(graph, self->source->halo, self->places[g], self->of_node[g]);
        PCS_TRY(pcs_places_cut(self->context, self->arena, graph, self->places[g], places->count,
                               self->source->piece_nodes, self->of_node[g], &self->piece_count));
    }
    PCS_NEW_ZEROED(self->context, self->arena, self->pieces, self->piece_count);
    return PCSEM_OK;
}

/* The piece that holds both ends of an edge, or NULL. */
static piece *piece_of_edge(const builder *self, size_t g, size_t edge) {
    const uint32_t *ends = self->source->lesson->graphs[g].edges + 2 * edge;
    uint32_t number = self->of_node[g][ends[0]];
    bool inside = number != PCS_NONE && number == self->of_node[g][ends[1]];
    return inside && self->source->edge_map->kind ? &self->pieces[number] : NULL;
}

static double loss_of(const builder *self, size_t g, size_t node) {
    const pcs_example_source *source = self->source;
    if (source->places->of_node[g][node] == PCS_NONE) {
        return 0;
    }
    return pcs_training_weight(source->places, source->options->loss, &source->lesson->graphs[g],
                               node);
}

static void measure_pieces(builder *self, size_t g) {
    const pcs_places *places = self->source->places;
    const pcsem_graph *graph = &self->source->lesson->graphs[g];
    for (size_t i = 0; i < graph->node_count; i++) {
        if (self->of_node[g][i] != PCS_NONE) {
            piece *own = &self->pieces[self->of_node[g][i]];
            own->graph = graph;
            own->fold = places->folds[self->places[g][i]];
            own->node_count++;
            own->weight += loss_of(self, g, i);
        }
    }
    for (size_t e = 0; e < graph->edge_count; e++) {
        piece *own = piece_of_edge(self, g, e);
        if (own) {
            own->edge_count++;
        }
    }
}

static pcsem_status start_example(builder *self, piece *own) {
    pcs_examples *examples = self->examples;
    pcs_example *example = &examples->items[examples->count++];
    *example = (pcs_example){.fold = own->fold, .first = examples->node_count};
    examples->node_count += own->node_count;
    examples->edge_count += own->edge_count;
    own->example = example;
    PCS_NEW(self->context, self->arena, own->nodes, own->node_count);
    PCS_NEW(self->context, self->arena, own->edges, own->edge_count);
    PCS_NEW(self->context, self->arena, example->edges, 2 * own->edge_count);
    PCS_NEW(self->context, self->arena, example->node_rows,
            own->node_count * self->source->node_map->width);
    PCS_NEW(self->context, self->arena, example->edge_rows,
            own->edge_count * self->source->edge_map->width);
    return PCSEM_OK;
}

/* Systematic sampling, by the mean weight of a piece's nodes, so that rare classes stay. */
static pcsem_status draw_pieces(builder *self) {
    double total = 0;
    for (size_t p = 0; p < self->piece_count; p++) {
        total += self->pieces[p].weight;
    }
    size_t budget = self->source->most_nodes;
    double rate = self->source->places->node_count > budget ? (double)budget / total : INFINITY;
    pcs_random random = {self->source->options->seed + 2};
    double due = pcs_random_unit(&random);
    PCS_NEW(self->context, self->arena, self->examples->items, self->piece_count);
    for (size_t p = 0; p < self->piece_count; p++) {
        piece *own = &self->pieces[p];
        own->chance = own->weight > 0 ? fmin(1, rate * own->weight / (double)own->node_count) : 0;
        due += own->chance;
        if (due >= 1) {
            due -= 1;
            PCS_TRY(start_example(self, own));
        }
    }
    return PCSEM_OK;
}

static pcsem_status fill_examples(builder *self, size_t g) {
    const pcsem_graph *graph = &self->source->lesson->graphs[g];
    pcs_examples *examples = self->examples;
    pcs_mark mark = pcs_arena_mark(self->arena);
    uint32_t *local = NULL;
    PCS_NEW(self->context, self->arena, local, graph->node_count);
    for (uint32_t i = 0; i < graph->node_count; i++) {
        piece *own = self->of_node[g][i] == PCS_NONE ? NULL : &self->pieces[self->of_node[g][i]];
        if (own && own->example) {
            local[i] = (uint32_t)own->example->node_count++;
            own->nodes[local[i]] = i;
            size_t at = own->example->first + local[i];
            double loss = loss_of(self, g, i);
            examples->labels[at] = loss > 0 ? graph->labels[i] : 0;
            examples->sizes[at] = loss > 0 ? (float)(pcs_node_weight(graph, i) / own->chance) : 0;
            examples->losses[at] = (float)(loss / own->chance);
        }
    }
    for (size_t e = 0; e < graph->edge_count; e++) {
        piece *own = piece_of_edge(self, g, e);
        if (own && own->example) {
            size_t at = own->example->edge_count++;
            own->edges[at] = (uint32_t)e;
            own->example->edges[2 * at] = local[graph->edges[2 * e]];
            own->example->edges[2 * at + 1] = local[graph->edges[2 * e + 1]];
        }
    }
    pcs_arena_rewind(self->arena, mark);
    return PCSEM_OK;
}

/* Lists the edges that leave each node and have no twin yet, and looks for twins among those. */
static pcsem_status find_twins(builder *self, pcs_example *example) {
    PCS_NEW(self->context, self->arena, example->twins, example->edge_count);
    pcs_mark mark = pcs_arena_mark(self->arena);
    uint32_t *latest = NULL;
    uint32_t *earlier = NULL;
    PCS_NEW(self->context, self->arena, latest, example->node_count);
    PCS_NEW(self->context, self->arena, earlier, example->edge_count);
    memset(latest, 0xff, example->node_count * sizeof *latest);
    for (size_t e = 0; e < example->edge_count; e++) {
        const uint32_t *ends = example->edges + 2 * e;
        uint32_t *link = &latest[ends[1]];
        while (*link != PCS_NONE && example->edges[2 * (size_t)*link + 1] != ends[0]) {
            link = &earlier[*link];
        }
        example->twins[e] = *link;
        if (*link != PCS_NONE) {
            *link = earlier[*link];
        } else {
            earlier[e] = latest[ends[0]];
            latest[ends[0]] = (uint32_t)e;
        }
    }
    pcs_arena_rewind(self->arena, mark);
    return PCSEM_OK;
}

static pcsem_status map_piece(void *job, pcs_span span) {
    const builder *self = job;
    const piece *own = &self->pieces[span.chunk];
    if (own->example) {
        void *work = self->work + span.worker * self->work_size;
        pcs_map_input nodes = {own->graph->node_features, own->nodes, own->node_count, own->fold,
                               NULL};
        pcs_map_input edges = {own->graph->edge_features, own->edges, own->edge_count, own->fold,
                               NULL};
        pcs_map_range(self->source->node_map, &nodes, 0, nodes.count, work,
                      own->example->node_rows);
        pcs_map_range(self->source->edge_map, &edges, 0, edges.count, work,
                      own->example->edge_rows);
    }
    return PCSEM_OK;
}

static void normalise_losses(const pcs_examples *examples) {
    double total = 0;
    for (size_t i = 0; i < examples->node_count; i++) {
        total += examples->losses[i];
    }
    for (size_t i = 0; i < examples->node_count; i++) {
        examples->losses[i] = (float)(examples->losses[i] * (double)examples->node_count / total);
    }
}

pcsem_status pcs_examples_make(pcsem_context *context, pcs_arena *arena,
                               const pcs_example_source *source, pcs_examples *examples) {
    *examples = (pcs_examples){.fold_count = source->places->fold_count};
    builder self = {.context = context, .arena = arena, .source = source, .examples = examples};
    PCS_TRY(cut_pieces(&self));
    for (size_t g = 0; g < source->lesson->graph_count; g++) {
        measure_pieces(&self, g);
    }
    PCS_TRY(draw_pieces(&self));
    PCS_NEW(context, arena, examples->labels, examples->node_count);
    PCS_NEW(context, arena, examples->sizes, examples->node_count);
    PCS_NEW_ZEROED(context, arena, examples->losses, examples->node_count);
    for (size_t g = 0; g < source->lesson->graph_count; g++) {
        PCS_TRY(fill_examples(&self, g));
    }
    for (size_t i = 0; i < examples->count; i++) {
        PCS_TRY(find_twins(&self, &examples->items[i]));
    }
    normalise_losses(examples);
    self.work_size = pcs_padded(PCS_MAX(source->node_map->work_size, source->edge_map->work_size));
    PCS_NEW(context, arena, self.work, self.work_size * pcsem_context_threads(context));
    return pcs_parallel(context, self.piece_count, 1, map_piece, &self);
}

pcsem_status pcs_example_costs(pcsem_context *context, pcs_arena *scratch,
                               const pcs_example *example, const pcs_head *head,
                               const uint8_t *permitted, pcs_costs *energy) {
    PCS_TRY(pcs_costs_new(context, scratch, head, example->node_count, energy));
    pcs_costs_score(energy, permitted, example->node_rows, 0, example->node_count);
    energy->edge_count = example->edge_count;
    energy->edges = example->edges;
    energy->edge_rows = example->edge_rows;
    return PCSEM_OK;
}
