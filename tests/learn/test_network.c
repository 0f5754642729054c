#include "graphs.h"

#include <string.h>

static const pcsem_map maps[] = {PCSEM_MAP_TREES, PCSEM_MAP_LINEAR, PCSEM_MAP_BINS, PCSEM_MAP_RBF};

START_TEST(edges_tell_classes_that_differ_only_in_what_they_touch) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph train = star_graph(&arena, 2000, 1);
    test_graph test = star_graph(&arena, 2000, 2);
    for (size_t m = 0; m < PCS_COUNT(maps); m++) {
        pcsem_learn_options options = {.node_map = maps[m], .landmarks = 64};
        ck_assert_double_ge(accuracy(&arena, train_on(&arena, lesson_of(&train), options), &test),
                            0.95);
        options.edges = PCSEM_EDGES_NONE;
        double alone = accuracy(&arena, train_on(&arena, lesson_of(&train), options), &test);
        ck_assert_double_le(alone, 0.6);
        ck_assert_double_ge(alone, 0.4);
    }
    pcs_arena_release(&arena);
}

TEST_MAIN(edges_tell_classes_that_differ_only_in_what_they_touch)
