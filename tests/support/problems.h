/* Random Markov random fields, and their answers by brute force. */
#ifndef TEST_PROBLEMS_H
#define TEST_PROBLEMS_H

#include "base/random.h"

#include <pcsem/mrf.h>

#include <stdbool.h>

typedef struct problem_shape {
    pcsem_label_rule rule;
    uint32_t nodes;
    uint32_t labels;
    uint32_t edges;          /* Between random nodes, so some repeat. 0 makes a random tree. */
    double forbidden_labels; /* The share of infinite costs. */
    double forbidden_pairs;
    double edge_strength; /* Against node costs of up to 1; 0 is 1. */
} problem_shape;

/* A problem with stored costs, and room for an answer. */
typedef struct test_problem {
    pcsem_mrf mrf;
    float *node_costs;
    uint32_t *edges;
    float *edge_costs;
    pcsem_mrf_result result;
} test_problem;

/* All costs zero, and all edges unset. */
test_problem blank_problem(size_t nodes, size_t labels, size_t edges);
test_problem random_problem(pcs_random *random, problem_shape shape);
/* A side x side grid, in which each node also meets a diagonal neighbour. Like a real scan, it has
 * patches of one label, and its node costs are noisy. */
test_problem grid_problem(pcs_random *random, uint32_t side, uint32_t labels, double edge_strength);
/* Forbids the labels that cost more than `margin` over their node's least. Returns how many labels
 * the average node keeps. */
double forbid_above(test_problem *problem, float margin);
void free_problem(test_problem *problem);

/* Solves into problem->result, in the test's context. */
void solve_with(test_problem *problem, const char *backend);

/* The energy of the indicators that are 1. */
double energy_of(const pcsem_mrf *mrf, const float *indicators);

/* The least energy. If given, lowest[2 * (i * K + k) + v] gets the least with y(i,k) = v. */
double brute_force(const pcsem_mrf *mrf, double *lowest);

/* Equal within the precision of float costs; infinities too. */
bool same_energy(double a, double b);

#endif
