/* Reads the graphs that Koppula, Anand, Joachims and Saxena released with their paper. */
#ifndef CORNELL_DATA_H
#define CORNELL_DATA_H

#include <pcsem/learn.h>

enum {
    CORNELL_CLASSES = 17,
    CORNELL_MOST_SCENES = 64,
    CORNELL_MOST_NODES = 128,
    CORNELL_FOLDS = 4
};

typedef struct cornell_set {
    const char *name;
    pcsem_classes *classes;
    pcsem_graph graphs[CORNELL_MOST_SCENES];
    size_t graph_count;
    struct cornell_arrays *arrays;
} cornell_set;

/* `name` is "home", or "office", whose edges are lost. On failure the context names the cause.
 * Either way, release the set with cornell_free(). */
pcsem_status cornell_read(cornell_set *set, pcsem_context *context, const char *folder,
                          const char *name);
void cornell_free(cornell_set *set);

/* The paper's way of learning, with these edges. */
pcsem_learn_options cornell_learning(pcsem_edge_type edges);

#endif
