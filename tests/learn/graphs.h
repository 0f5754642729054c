/* Generated graphs for the learners' tests. */
#ifndef TEST_LEARN_GRAPHS_H
#define TEST_LEARN_GRAPHS_H

#include "support/harness.h"

#include "base/random.h"
#include "learn/network.h"

#include <math.h>

enum {
    TEST_CLASSES = 4,
    TEST_NODE_WIDTH = 5,
    TEST_EDGE_WIDTH = 2
};

/* Writable views of a graph's arrays. */
typedef struct test_graph {
    pcsem_graph graph;
    float *nodes;
    uint32_t *edges;
    float *edge_rows;
    int32_t *labels;
    uint32_t *groups;
} test_graph;

static inline float gaussian(pcs_random *random) {
    double radius = sqrt(-2 * log(1 - pcs_random_unit(random)));
    return (float)(radius * cos(2 * M_PI * pcs_random_unit(random)));
}

static inline void *take(pcs_arena *arena, size_t count, size_t size) {
    void *memory = pcs_arena_take_zeroed(arena, count, size);
    ck_assert_ptr_nonnull(memory);
    return memory;
}

/* Nodes of pure noise, in groups of 40, with room for two edges each. Edge column 0 is a contact
 * of 1, and column 1 is noise that tells position. */
static inline test_graph blank_graph(pcs_arena *arena, size_t count, pcs_random *random) {
    static const uint8_t node_flags[TEST_NODE_WIDTH] = {PCSEM_COLUMN_APPEARANCE,
                                                        PCSEM_COLUMN_POSITION};
    static const uint8_t edge_flags[TEST_EDGE_WIDTH] = {
        PCSEM_COLUMN_CONTACT | PCSEM_COLUMN_ASSOCIATIVE, PCSEM_COLUMN_POSITION};
    test_graph own = {.nodes = take(arena, count * TEST_NODE_WIDTH, sizeof(float)),
                      .edges = take(arena, 4 * count, sizeof(uint32_t)),
                      .edge_rows = take(arena, 2 * count * TEST_EDGE_WIDTH, sizeof(float)),
                      .labels = take(arena, count, sizeof(int32_t)),
                      .groups = take(arena, count, sizeof(uint32_t))};
    for (size_t i = 0; i < count * TEST_NODE_WIDTH; i++) {
        own.nodes[i] = gaussian(random);
        own.groups[i / TEST_NODE_WIDTH] = (uint32_t)(i / TEST_NODE_WIDTH / 40);
    }
    for (size_t e = 0; e < 2 * count; e++) {
        own.edge_rows[e * TEST_EDGE_WIDTH] = 1;
        own.edge_rows[e * TEST_EDGE_WIDTH + 1] = gaussian(random);
    }
    own.graph = (pcsem_graph){.size = sizeof own.graph,
                              .node_count = count,
                              .node_width = TEST_NODE_WIDTH,
                              .node_features = own.nodes,
                              .node_flags = node_flags,
                              .edge_width = TEST_EDGE_WIDTH,
                              .edges = own.edges,
                              .edge_features = own.edge_rows,
                              .edge_flags = edge_flags,
                              .labels = own.labels,
                              .groups = own.groups};
    return own;
}

static inline void join(test_graph *own, size_t from, size_t to) {
    own->edges[2 * own->graph.edge_count] = (uint32_t)from;
    own->edges[2 * own->graph.edge_count + 1] = (uint32_t)to;
    own->graph.edge_count++;
}

/* Chains of ten nodes of one class, whose own column is raised by `signal`. */
static inline test_graph chain_graph(pcs_arena *arena, size_t count, float signal, uint64_t seed) {
    pcs_random random = {seed};
    test_graph own = blank_graph(arena, count, &random);
    for (size_t i = 0; i < count; i++) {
        own.labels[i] = (int32_t)(i / 10 % TEST_CLASSES);
        own.nodes[i * TEST_NODE_WIDTH + (size_t)own.labels[i]] += signal;
        if (i % 10 > 0) {
            join(&own, i - 1, i);
        }
    }
    return own;
}

/* Stars of ten: a hub of class 0 or 1 is plain to see; its leaves, of class 2 or 3, look alike. */
static inline test_graph star_graph(pcs_arena *arena, size_t count, uint64_t seed) {
    pcs_random random = {seed};
    test_graph own = blank_graph(arena, count, &random);
    for (size_t hub = 0; hub + 10 <= count; hub += 10) {
        uint32_t kind = pcs_random_below(&random, 2);
        own.labels[hub] = (int32_t)kind;
        for (size_t at = 0; at < 20; at++) {
            own.nodes[(hub + at / 2) * TEST_NODE_WIDTH + at % 2] = at == kind;
        }
        for (size_t leaf = hub + 1; leaf < hub + 10; leaf++) {
            own.labels[leaf] = (int32_t)kind + 2;
            join(&own, hub, leaf);
        }
    }
    return own;
}

static inline pcs_lesson lesson_of(const test_graph *own) {
    return (pcs_lesson){.graphs = &own->graph, .graph_count = 1, .class_count = TEST_CLASSES};
}

static inline const pcs_network *train_on(pcs_arena *arena, pcs_lesson lesson,
                                          pcsem_learn_options options) {
    const pcs_network *network = NULL;
    options.effort = options.effort > 0 ? options.effort : 0.2;
    OK(pcs_network_train(context, arena, &lesson, &options, &network));
    return network;
}

static inline int32_t *label_with(pcs_arena *arena, const pcs_network *network,
                                  const test_graph *own, pcs_labelling labelling) {
    labelling.labels = take(arena, own->graph.node_count, sizeof(int32_t));
    OK(pcs_network_label(context, arena, network, &own->graph, &labelling));
    return labelling.labels;
}

static inline double share_right(const test_graph *own, const int32_t *labels) {
    size_t right = 0;
    for (size_t i = 0; i < own->graph.node_count; i++) {
        right += labels[i] == own->labels[i];
    }
    return (double)right / (double)own->graph.node_count;
}

static inline double accuracy(pcs_arena *arena, const pcs_network *network, const test_graph *own) {
    return share_right(own, label_with(arena, network, own, (pcs_labelling){0}));
}

#endif
