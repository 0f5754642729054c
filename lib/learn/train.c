/* Training a network: deal places into folds, fit the maps, cut examples, and learn the heads. */
#include "learn/parts.h"
#include "learn/tutor.h"

#include <math.h>

static const size_t folds_for_trees = 4;
static const size_t folds_for_others = 3;
static const double rows_for_trees = 400000;
static const double rows_for_edge_trees = 50000;
static const size_t rows_for_others = 16000;
static const double nodes_for_scores = 120000;
static const double nodes_for_others = 20000;
static const double relaxed_cells = 3e7;
static const size_t piece_for_scores = 600;
static const size_t piece_with_edges = 256;
static const size_t piece_without_edges = 32;
static const size_t halo_hops = 3;
static const float pruning_margin = 4;

static const pcsem_learn_options usual_options = {.node_map = PCSEM_MAP_TREES,
                                                  .edges = PCSEM_EDGES_NON_ASSOCIATIVE,
                                                  .loss = PCSEM_LOSS_BALANCED,
                                                  .oracle = PCSEM_ORACLE_TRWS,
                                                  .effort = 1,
                                                  .landmarks = 512};

typedef struct trainer {
    pcsem_context *context;
    pcs_arena *arena; /* The network's. */
    pcs_arena scratch;
    pcs_lesson lesson;
    pcs_network *network;
    const pcsem_learn_options *options;
    bool has_scores; /* The node map gives class scores, not plain features. */
    pcs_places places;
    pcs_examples examples;
} trainer;

/* Narrows a mask to the columns of one kind. */
static pcsem_status narrow_mask(trainer *self, const uint8_t *flags, size_t width,
                                const uint8_t **mask) {
    pcsem_column_use wanted = self->options->columns;
    uint8_t *narrow = NULL;
    PCS_NEW(self->context, &self->scratch, narrow, width);
    for (size_t c = 0; c < width; c++) {
        bool is_appearance = flags && (flags[c] & PCSEM_COLUMN_APPEARANCE);
        narrow[c] = (!*mask || (*mask)[c]) &&
                    (wanted == PCSEM_USE_ALL || is_appearance == (wanted == PCSEM_USE_APPEARANCE));
    }
    *mask = narrow;
    return PCSEM_OK;
}

static pcsem_status start_network(trainer *self, const pcsem_learn_options *given) {
    pcs_lesson *lesson = &self->lesson;
    PCS_TRY(pcs_learn_options_check(self->context, given));
    if (lesson->graph_count == 0) {
        return PCS_FAIL(self->context, PCSEM_ERROR_DATA, "there are no labels to learn from");
    }
    const pcsem_graph *graph = lesson->graphs;
    PCS_NEW_ZEROED(self->context, self->arena, self->network, 1);
    pcs_network_info *info = &self->network->info;
    *info = (pcs_network_info){.class_count = lesson->class_count,
                               .attribute_count = lesson->attribute_count,
                               .node_width = graph->node_width,
                               .edge_width = graph->edge_width,
                               .options = *given};
    pcs_learn_options_fill(&info->options, &usual_options);
    pcsem_learn_options implied = {.edge_map = info->options.node_map,
                                   .tolerance =
                                       info->options.node_map == PCSEM_MAP_TREES ? 0.01 : 0.05};
    implied.tolerance = info->options.oracle == PCSEM_ORACLE_QPBO ? 0.1 : implied.tolerance;
    pcs_learn_options_fill(&info->options, &implied);
    self->options = &info->options;
    self->has_scores = info->options.node_map == PCSEM_MAP_TREES;
    pcs_network_name_maps(self->network);
    PCS_TRY(narrow_mask(self, graph->node_flags, graph->node_width, &lesson->node_mask));
    return narrow_mask(self, graph->edge_flags, graph->edge_width, &lesson->edge_mask);
}

static pcsem_status fit_map(trainer *self, pcs_map *map, bool for_edges) {
    const pcsem_learn_options *options = self->options;
    size_t most = rows_for_others;
    if ((for_edges ? options->edge_map : options->node_map) == PCSEM_MAP_TREES) {
        most += (size_t)((for_edges ? rows_for_edge_trees : rows_for_trees) * options->effort);
    }
    pcs_progress(self->context, for_edges ? "fitting the edge map" : "fitting the node map", 0);
    pcs_mark mark = pcs_arena_mark(&self->scratch);
    pcs_sample sample;
    PCS_TRY((for_edges ? pcs_sample_edges : pcs_sample_nodes)(
        self->context, &self->scratch, &self->lesson, &self->places, options, most, &sample));
    const pcsem_graph *graph = self->lesson.graphs;
    pcs_map_lesson lesson = {.arena = self->arena,
                             .scratch = &self->scratch,
                             .sample = &sample,
                             .options = options,
                             .flags = for_edges ? graph->edge_flags : graph->node_flags,
                             .for_edges = for_edges};
    PCS_TRY(map->kind->fit(self->context, &lesson, map));
    pcs_arena_rewind(&self->scratch, mark);
    return PCSEM_OK;
}

/* With no labels pruned, the oracle's time goes by the cells of all the edges' tables. */
static double node_budget(const trainer *self) {
    bool relaxed = self->options->oracle == PCSEM_ORACLE_QPBO;
    if (self->has_scores && !relaxed) {
        return nodes_for_scores;
    }
    double nodes = 0;
    double cells = 0;
    for (size_t g = 0; g < self->lesson.graph_count && self->network->edge_map.kind; g++) {
        nodes += (double)self->lesson.graphs[g].node_count;
        cells +=
            (double)self->lesson.graphs[g].edge_count * pow((double)self->lesson.class_count, 2);
    }
    double affordable = (relaxed ? relaxed_cells : 2 * relaxed_cells) * (nodes + 1) / (cells + 1);
    return cells > 0 ? fmin(nodes_for_others, fmax(affordable, 1000)) : nodes_for_others;
}

static pcsem_status make_examples(trainer *self) {
    double budget = node_budget(self);
    pcs_example_source source = {.lesson = &self->lesson,
                                 .places = &self->places,
                                 .options = self->options,
                                 .node_map = &self->network->node_map,
                                 .edge_map = &self->network->edge_map,
                                 .most_nodes = (size_t)(budget * fmax(self->options->effort, 0.1))};
    source.halo = self->has_scores && self->network->edge_map.kind ? halo_hops : 0;
    source.piece_nodes = self->has_scores ? piece_for_scores : piece_with_edges;
    source.piece_nodes = self->network->edge_map.kind ? source.piece_nodes : piece_without_edges;
    pcs_progress(self->context, "mapping examples", 0);
    return pcs_examples_make(self->context, &self->scratch, &source, &self->examples);
}

static pcsem_status start_head(trainer *self, size_t label_count, pcs_head *head,
                               pcs_course *course) {
    pcs_network *network = self->network;
    head->label_count = label_count;
    PCS_TRY(pcs_table_new(self->context, self->arena, &network->node_map, label_count, false,
                          &head->nodes));
    PCS_TRY(pcs_table_new(self->context, self->arena, &network->edge_map, label_count, true,
                          &head->edges));
    bool has_contact = network->edge_map.kind == &pcs_affinity_map;
    *course = (pcs_course){.examples = &self->examples,
                           .plan = {.type = self->options->edges,
                                    .sources = network->edge_map.sources,
                                    .flags = self->lesson.graphs->edge_flags},
                           .contact_line = has_contact ? 0 : pcs_table_lines(&head->edges) - 1};
    return PCSEM_OK;
}

static pcsem_status learn_classes(trainer *self) {
    pcs_head *head = &self->network->classes;
    pcs_course course;
    PCS_TRY(start_head(self, self->lesson.class_count, head, &course));
    head->absolute = self->options->oracle == PCSEM_ORACLE_QPBO;
    course.plan.objects = self->lesson.objects;
    course.plan.has_prior = self->has_scores && !head->absolute;
    course.info = &self->network->info;
    /* Frank-Wolfe measures faster where the oracle is dear and the weights have far to go. */
    bool is_dear = head->absolute || self->examples.node_count >= PCS_MANY_NODES;
    pcsem_learn_options usual = {.solver = is_dear && !course.plan.has_prior
                                               ? PCSEM_SOLVER_FRANK_WOLFE
                                               : PCSEM_SOLVER_CUTTING_PLANES};
    pcs_learn_options_fill(&course.info->options, &usual);
    head->margin = course.plan.has_prior ? pruning_margin : 0;
    for (size_t k = 0; k < head->label_count; k++) {
        head->known[k] = self->places.totals[k] > 0;
        if (course.plan.has_prior) {
            pcs_table_at(&head->nodes, k, 0)[k] = 1;
        }
    }
    return pcs_head_learn(self->context, &course, head);
}

/* Attributes take the C that suited the classes. Class scores give them a prior: an attribute is on
 * where the classes that have it are together more likely than not. */
static pcsem_status learn_attributes(trainer *self) {
    const pcs_lesson *lesson = &self->lesson;
    pcs_head *head = &self->network->attributes;
    pcs_network_info info = self->network->info;
    pcs_course course;
    PCS_TRY(start_head(self, lesson->attribute_count, head, &course));
    head->absolute = true;
    course.class_labels = lesson->attributes;
    course.info = &info;
    for (size_t k = 0; k < lesson->class_count; k++) {
        for (size_t a = 0; a < head->label_count; a++) {
            bool has = lesson->attributes[k] >> a & 1;
            head->known[a] |= has && self->places.totals[k] > 0;
            if (self->has_scores) {
                pcs_table_at(&head->nodes, lesson->class_count + k, 0)[a] = has ? 2 : -2;
            }
        }
    }
    return info.options.c > 0 ? pcs_head_learn(self->context, &course, head) : PCSEM_OK;
}

static pcsem_status train(trainer *self, const pcsem_learn_options *options) {
    PCS_TRY(start_network(self, options));
    pcs_network *network = self->network;
    PCS_TRY(pcs_places_find(self->context, &self->scratch, &self->lesson,
                            self->has_scores ? folds_for_trees : folds_for_others, &self->places));
    PCS_TRY(fit_map(self, &network->node_map, false));
    PCS_TRY(network->edge_map.kind ? fit_map(self, &network->edge_map, true) : PCSEM_OK);
    PCS_TRY(make_examples(self));
    PCS_TRY(learn_classes(self));
    if (self->places.fold_count == 1) {
        network->info.validation_iou = 0;
    }
    return self->lesson.attribute_count > 0 ? learn_attributes(self) : PCSEM_OK;
}

pcsem_status pcs_network_train(pcsem_context *context, pcs_arena *arena, const pcs_lesson *lesson,
                               const pcsem_learn_options *options, const pcs_network **out) {
    trainer self = {
        .context = context, .arena = arena, .scratch = pcs_arena_new(context), .lesson = *lesson};
    pcsem_status status = train(&self, options);
    pcs_arena_release(&self.scratch);
    *out = status == PCSEM_OK ? self.network : NULL;
    return status;
}
