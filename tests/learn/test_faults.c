/* The network's bytes, and what happens when things go wrong. */
#include "graphs.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static const pcsem_learn_options kinds[] = {
    {.effort = 0.05},
    {.effort = 0.05, .edges = PCSEM_EDGES_POTTS},
    {.node_map = PCSEM_MAP_LINEAR, .edges = PCSEM_EDGES_NONE, .loss = PCSEM_LOSS_INVERSE},
    {.node_map = PCSEM_MAP_BINS, .oracle = PCSEM_ORACLE_QPBO, .c = 0.1, .tolerance = 0.2},
    {.node_map = PCSEM_MAP_RBF, .landmarks = 16, .c = 0.1, .tolerance = 0.2}};

static pcsem_status train_to_bytes(pcsem_context *own, const test_graph *data,
                                   const pcsem_learn_options *options, pcs_buffer *bytes) {
    static const uint32_t attributes[] = {1, 2, 3, 0};
    pcs_lesson lesson = lesson_of(data);
    lesson.attributes = attributes;
    lesson.attribute_count = 2;
    pcs_arena arena = pcs_arena_new(own);
    const pcs_network *network = NULL;
    pcsem_status status = pcs_network_train(own, &arena, &lesson, options, &network);
    if (status == PCSEM_OK) {
        pcs_network_put(bytes, network);
    }
    pcs_arena_release(&arena);
    return status;
}

/* Appends labels, confidence and attributes to `results`, and then the network as it was read. */
static pcsem_status label_from_bytes(pcsem_context *own, const test_graph *data, pcs_cursor in,
                                     pcs_buffer *results) {
    size_t count = data->graph.node_count;
    pcs_arena arena = pcs_arena_new(own);
    const pcs_network *network = NULL;
    pcsem_status status = pcs_network_get(own, &in, &arena, &network);
    if (status == PCSEM_OK) {
        const pcs_network_info *info = pcs_network_describe(network);
        bool fits = info->node_width == TEST_NODE_WIDTH && info->edge_width == TEST_EDGE_WIDTH;
        void *room = pcs_buffer_extend(results, 3 * count * sizeof(int32_t));
        pcs_labelling labelling = {.labels = room,
                                   .confidence = (float *)room + count,
                                   .attributes = (uint32_t *)room + 2 * count};
        status = fits ? pcs_network_label(own, &arena, network, &data->graph, &labelling)
                      : PCSEM_ERROR_DATA;
        pcs_network_put(results, network);
    }
    pcs_arena_release(&arena);
    return status;
}

static pcsem_status train_and_label(pcsem_context *own, const test_graph *data,
                                    const pcsem_learn_options *options, pcs_buffer *results) {
    pcs_buffer bytes = pcs_buffer_new(context);
    pcsem_status status = train_to_bytes(own, data, options, &bytes);
    if (status == PCSEM_OK) {
        status = label_from_bytes(own, data, (pcs_cursor){bytes.data, bytes.size, false}, results);
    }
    if (status == PCSEM_OK) {
        ck_assert_mem_eq(results->data + results->size - bytes.size, bytes.data, bytes.size);
    }
    pcs_buffer_release(&bytes);
    return status;
}

START_TEST(bytes_are_the_same_on_1_2_and_7_threads) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph data = chain_graph(&arena, 1100, 1.5F, 1);
    const size_t threads[] = {1, 2, 7};
    for (size_t k = 0; k < PCS_COUNT(kinds); k++) {
        pcs_buffer results[PCS_COUNT(threads)];
        for (size_t t = 0; t < PCS_COUNT(threads); t++) {
            pcsem_context *own = new_context(threads[t]);
            results[t] = pcs_buffer_new(context);
            OK(train_and_label(own, &data, &kinds[k], &results[t]));
            pcsem_context_free(own);
            ck_assert_uint_eq(results[t].size, results[0].size);
            ck_assert_mem_eq(results[t].data, results[0].data, results[0].size);
        }
        for (size_t t = 0; t < PCS_COUNT(threads); t++) {
            pcs_buffer_release(&results[t]);
        }
    }
    pcs_arena_release(&arena);
}

START_TEST(damaged_bytes_are_refused_or_harmless) {
    pcs_arena arena = pcs_arena_new(context);
    pcs_random random = {1};
    test_graph data = chain_graph(&arena, 80, 2, 1);
    for (size_t k = 0; k < PCS_COUNT(kinds); k++) {
        pcs_buffer bytes = pcs_buffer_new(context);
        pcs_buffer results = pcs_buffer_new(context);
        OK(train_to_bytes(context, &data, &kinds[k], &bytes));
        for (size_t round = 0; bytes.data && round < 250; round++) {
            size_t at = round < 150 ? round : pcs_random_below(&random, (uint32_t)bytes.size);
            results.size = 0;
            FAILS(label_from_bytes(context, &data, (pcs_cursor){bytes.data, at, false}, &results),
                  PCSEM_ERROR_FORMAT, "damaged");
            uint8_t kept = bytes.data[at];
            bytes.data[at] = (uint8_t)pcs_random_below(&random, 256);
            pcs_cursor whole = {bytes.data, bytes.size, false};
            ck_assert_int_ne(label_from_bytes(context, &data, whole, &results), PCSEM_ERROR_MEMORY);
            bytes.data[at] = kept;
        }
        pcs_buffer_release(&bytes);
        pcs_buffer_release(&results);
    }
    pcs_arena_release(&arena);
}

typedef struct budget {
    atomic_long left; /* The call that finds it at 0 fails. */
    atomic_long held;
} budget;

static void *allocate_within(void *user, size_t bytes) {
    budget *own = user;
    if (atomic_fetch_sub(&own->left, 1) == 0) {
        return NULL;
    }
    own->held++;
    return malloc(bytes);
}

static void release_within(void *user, void *memory) {
    ((budget *)user)->held--;
    free(memory);
}

static int cancel_within(void *user) {
    return atomic_fetch_sub(&((budget *)user)->left, 1) <= 0;
}

static pcsem_status run_within(const test_graph *data, const pcsem_learn_options *learn,
                               pcsem_context_options options, long calls) {
    budget own = {-1, 0};
    pcsem_context *limited = NULL;
    options.size = sizeof options;
    options.threads = 1;
    options.user = &own;
    OK(pcsem_context_create(&limited, &options));
    own.left = calls;
    pcs_buffer results = pcs_buffer_new(context);
    pcsem_status status = train_and_label(limited, data, learn, &results);
    pcs_buffer_release(&results);
    pcsem_context_free(limited);
    ck_assert_int_eq(own.held, 0);
    return status;
}

START_TEST(any_allocation_may_fail_and_any_poll_may_cancel) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph data = chain_graph(&arena, 24, 2, 1);
    const pcsem_context_options tight = {.allocate = allocate_within, .release = release_within};
    const pcsem_context_options impatient = {.cancel = cancel_within};
    for (size_t k = 0; k < PCS_COUNT(kinds); k++) {
        pcsem_status status = PCSEM_ERROR_MEMORY;
        for (long calls = 0; status == PCSEM_ERROR_MEMORY; calls++) {
            status = run_within(&data, &kinds[k], tight, calls);
            ck_assert(status == PCSEM_ERROR_MEMORY || (status == PCSEM_OK && calls > 3));
        }
        status = PCSEM_ERROR_CANCELLED;
        for (long calls = 0; status == PCSEM_ERROR_CANCELLED; calls += 1 + calls / 2) {
            status = run_within(&data, &kinds[k], impatient, calls);
            ck_assert(status == PCSEM_ERROR_CANCELLED || (status == PCSEM_OK && calls > 3));
        }
    }
    pcs_arena_release(&arena);
}

START_TEST(bad_options_and_no_labels_are_named) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph data = chain_graph(&arena, 80, 2, 1);
    FAILS(train_to_bytes(context, &data, &(pcsem_learn_options){.c = NAN}, NULL),
          PCSEM_ERROR_ARGUMENT, "option c");
    FAILS(train_to_bytes(context, &data, &(pcsem_learn_options){.landmarks = 9999}, NULL),
          PCSEM_ERROR_ARGUMENT, "landmarks");
    memset(data.labels, 0xff, 80 * sizeof *data.labels);
    FAILS(train_to_bytes(context, &data, kinds, NULL), PCSEM_ERROR_DATA, "no labels");
    pcs_arena_release(&arena);
}

TEST_MAIN(bytes_are_the_same_on_1_2_and_7_threads, damaged_bytes_are_refused_or_harmless,
          any_allocation_may_fail_and_any_poll_may_cancel, bad_options_and_no_labels_are_named)
