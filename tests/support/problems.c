#include "support/problems.h"

#include "support/harness.h"

#include <math.h>
#include <stdlib.h>

static void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

test_problem blank_problem(size_t nodes, size_t labels, size_t edges) {
    test_problem made;
    made.node_costs = zeroed(nodes * labels, sizeof(float));
    made.edges = zeroed(2 * edges, sizeof(uint32_t));
    made.edge_costs = zeroed(edges * labels * labels, sizeof(float));
    made.mrf = (pcsem_mrf){.size = sizeof made.mrf,
                           .node_count = nodes,
                           .label_count = labels,
                           .node_costs = made.node_costs,
                           .edge_count = edges,
                           .edges = made.edges,
                           .edge_costs = made.edge_costs};
    made.result = (pcsem_mrf_result){.size = sizeof made.result,
                                     .labels = zeroed(nodes, sizeof(int32_t)),
                                     .indicators = zeroed(nodes * labels, sizeof(float)),
                                     .min_marginals = zeroed(nodes * labels, sizeof(float))};
    return made;
}

static void fill_costs(pcs_random *random, float *costs, size_t count, double scale,
                       double forbidden) {
    for (size_t i = 0; i < count; i++) {
        float cost = (float)(scale * (2 * pcs_random_unit(random) - 1));
        costs[i] = pcs_random_unit(random) < forbidden ? INFINITY : cost;
    }
}

test_problem random_problem(pcs_random *random, problem_shape shape) {
    size_t edges = shape.edges && shape.nodes > 1 ? shape.edges : shape.nodes - 1;
    size_t labels = shape.labels;
    test_problem made = blank_problem(shape.nodes, labels, edges);
    made.mrf.rule = shape.rule;
    for (size_t e = 0; e < edges; e++) {
        uint32_t later =
            1 + (shape.edges ? pcs_random_below(random, shape.nodes - 1) : (uint32_t)e);
        size_t side = pcs_random_below(random, 2);
        made.edges[2 * e + side] = later;
        made.edges[2 * e + 1 - side] = pcs_random_below(random, later);
    }
    fill_costs(random, made.node_costs, shape.nodes * labels, 1, shape.forbidden_labels);
    fill_costs(random, made.edge_costs, edges * labels * labels,
               shape.edge_strength > 0 ? shape.edge_strength : 1, shape.forbidden_pairs);
    return made;
}

test_problem grid_problem(pcs_random *random, uint32_t side, uint32_t labels,
                          double edge_strength) {
    enum {
        PATCH = 9
    };
    size_t cells = (size_t)labels * labels;
    test_problem made = blank_problem((size_t)side * side, labels, 3 * (size_t)side * side);
    fill_costs(random, made.node_costs, made.mrf.node_count * labels, 1, 0);
    fill_costs(random, made.edge_costs, made.mrf.edge_count * cells, edge_strength, 0);
    size_t e = 0;
    for (uint32_t i = 0, x = 0, y = 0; y < side; i++) {
        pcs_random patch = {x / PATCH * side + y / PATCH};
        made.node_costs[(size_t)i * labels + pcs_random_below(&patch, labels)] -= 1.5F;
        for (uint32_t step = 1; step <= 3; step++) {
            if (x + step % 2 < side && y + step / 2 < side) {
                made.edges[2 * e] = i;
                made.edges[2 * e + 1] = i + step % 2 + step / 2 * side;
                for (size_t k = 0; k < labels; k++) {
                    made.edge_costs[e * cells + k * labels + k] -= (float)edge_strength;
                }
                e++;
            }
        }
        x = x + 1 < side ? x + 1 : 0;
        y += x == 0;
    }
    made.mrf.edge_count = e;
    return made;
}

double forbid_above(test_problem *problem, float margin) {
    size_t width = problem->mrf.label_count;
    size_t kept = 0;
    for (size_t i = 0; i < problem->mrf.node_count; i++) {
        float *row = problem->node_costs + i * width;
        float least = INFINITY;
        for (size_t k = 0; k < width; k++) {
            least = fminf(least, row[k]);
        }
        for (size_t k = 0; k < width; k++) {
            row[k] = row[k] > least + margin ? INFINITY : row[k];
            kept += row[k] < INFINITY;
        }
    }
    return (double)kept / (double)problem->mrf.node_count;
}

void free_problem(test_problem *problem) {
    free(problem->node_costs);
    free(problem->edges);
    free(problem->edge_costs);
    free(problem->result.labels);
    free(problem->result.indicators);
    free(problem->result.min_marginals);
}

void solve_with(test_problem *problem, const char *backend) {
    pcsem_mrf_options options = {.size = sizeof options, .backend = backend};
    OK(pcsem_mrf_solve(context, &problem->mrf, &options, &problem->result));
}

double energy_of(const pcsem_mrf *mrf, const float *indicators) {
    size_t width = mrf->label_count;
    double energy = 0;
    for (size_t i = 0; i < mrf->node_count * width; i++) {
        energy += indicators[i] == 1 ? mrf->node_costs[i] : 0;
    }
    for (size_t e = 0; e < mrf->edge_count; e++) {
        const float *first = indicators + mrf->edges[2 * e] * width;
        const float *second = indicators + mrf->edges[2 * e + 1] * width;
        for (size_t k = 0; k < width; k++) {
            for (size_t l = 0; first[k] == 1 && l < width; l++) {
                energy += second[l] == 1 ? mrf->edge_costs[(e * width + k) * width + l] : 0;
            }
        }
    }
    return energy;
}

/* Writes labelling number `index`, and says whether there is such a one. */
static bool nth_labelling(const pcsem_mrf *mrf, size_t index, float *indicators) {
    size_t width = mrf->label_count;
    bool any = mrf->rule == PCSEM_RULE_ANY_NUMBER;
    size_t states = any ? (size_t)1 << width : width + (mrf->rule == PCSEM_RULE_AT_MOST_ONE);
    for (size_t i = 0; i < mrf->node_count && states > 0; i++, index /= states) {
        size_t mask = any ? index % states : (size_t)1 << (index % states);
        for (size_t k = 0; k < width; k++) {
            indicators[i * width + k] = (float)(mask >> k & 1);
        }
    }
    return index == 0;
}

double brute_force(const pcsem_mrf *mrf, double *lowest) {
    size_t cells = mrf->node_count * mrf->label_count;
    float *indicators = zeroed(cells, sizeof *indicators);
    double best = INFINITY;
    for (size_t i = 0; lowest && i < 2 * cells; i++) {
        lowest[i] = INFINITY;
    }
    for (size_t index = 0; nth_labelling(mrf, index, indicators); index++) {
        double energy = energy_of(mrf, indicators);
        best = fmin(best, energy);
        for (size_t i = 0; lowest && i < cells; i++) {
            double *entry = &lowest[2 * i + (indicators[i] == 1)];
            *entry = fmin(*entry, energy);
        }
    }
    free(indicators);
    return best;
}

bool same_energy(double a, double b) {
    return a == b || fabs(a - b) <= 2e-5 + 4e-6 * fmin(fabs(a), fabs(b));
}
