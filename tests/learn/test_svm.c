#include "graphs.h"

#include "learn/numbers.h"
#include "learn/oracle.h"
#include "learn/svm.h"

#include <string.h>

enum {
    POINTS = 300,
    BLOCKS = 100,
    DIMENSION = 150
};

/* Rows are points times their signs, so the risk is the mean of max(0, 1 - row . w). */
static float points[POINTS][DIMENSION];

static pcsem_status hinge_plane(void *user, size_t block, const float *weights, float *slope,
                                double *offset) {
    (void)user;
    memset(slope, 0, DIMENSION * sizeof *slope);
    *offset = 0;
    bool all = block == PCS_ALL_BLOCKS;
    for (size_t i = all ? 0 : block; i < POINTS; i += all ? 1 : BLOCKS) {
        if (pcs_inner_product(points[i], weights, DIMENSION) < 1) {
            pcs_add_scaled(slope, points[i], 1.0F / POINTS, DIMENSION);
            *offset += 1.0 / POINTS;
        }
    }
    return PCSEM_OK;
}

/* The optimum by coordinate ascent on the ordinary SVM's dual. */
static double binary_optimum(double c) {
    double alphas[POINTS] = {0};
    float weights[DIMENSION] = {0};
    double total = 0;
    for (size_t step = 0; step < 1000 * (size_t)POINTS; step++) {
        size_t i = step % POINTS;
        double move = (1 - pcs_inner_product(points[i], weights, DIMENSION)) /
                      pcs_inner_product(points[i], points[i], DIMENSION);
        move = fmax(fmin(alphas[i] + move, c / POINTS), 0) - alphas[i];
        alphas[i] += move;
        total += move;
        pcs_add_scaled(weights, points[i], (float)move, DIMENSION);
    }
    return total - pcs_inner_product(weights, weights, DIMENSION) / 2;
}

START_TEST(both_solvers_reach_the_optimum_of_a_binary_svm) {
    pcs_random random = {1};
    for (size_t at = 0; at < (size_t)POINTS * DIMENSION; at++) {
        points[at / DIMENSION][at % DIMENSION] = gaussian(&random) + 0.08F;
    }
    pcs_arena arena = pcs_arena_new(context);
    const pcs_risk risk = {DIMENSION, BLOCKS, hinge_plane, NULL};
    const pcs_svm_solver *solvers[] = {&pcs_cutting_planes, &pcs_frank_wolfe};
    void *states[2];
    OK(solvers[0]->start(context, &arena, &risk, &states[0]));
    OK(solvers[1]->start(context, &arena, &risk, &states[1]));
    for (size_t round = 0; round < 6; round++) {
        const double costs[] = {0.1, 1, 10};
        double c = costs[round / 2];
        double tolerance = round % 2 ? 1e-3 : 1e-4;
        pcs_svm_result result;
        OK(solvers[round % 2]->solve(states[round % 2], c, tolerance, 20000, &result));
        ck_assert_double_le(result.gap, tolerance);
        ck_assert_double_eq_tol(result.objective / binary_optimum(c), 1, 2 * tolerance);
    }
    pcs_arena_release(&arena);
}

enum {
    NODES = 4,
    LABELS = 3
};

/* One small example, a head with a random prior, and its oracle. */
typedef struct problem {
    pcs_arena arena;
    pcs_arena scratch[2];
    float rows[2 * NODES * 2];
    pcs_example example;
    pcs_examples examples;
    pcs_head prior;
    pcs_goal goal;
    pcs_oracle oracle;
} problem;

static uint32_t path[] = {0, 1, 1, 2, 3, 2, 1, 0};
static uint32_t twins[] = {PCS_NONE, PCS_NONE, PCS_NONE, 0};
static int32_t truth[NODES] = {0, 2, 1, 2};
static float losses[NODES] = {1, 0.5F, 2, 0.5F};

static void set_up(problem *self, size_t levels, bool absolute, pcsem_edge_type type,
                   pcs_random *random) {
    *self = (problem){.arena = pcs_arena_new(context),
                      .scratch = {pcs_arena_new(context), pcs_arena_new(context)},
                      .prior = {.label_count = LABELS, .absolute = absolute, .known = {1, 1, 1}}};
    for (size_t i = 0; i < PCS_COUNT(self->rows); i++) {
        self->rows[i] = levels ? (float)pcs_random_below(random, 11) : gaussian(random);
    }
    self->example = (pcs_example){.node_count = NODES,
                                  .edge_count = NODES,
                                  .node_rows = self->rows,
                                  .edges = path,
                                  .edge_rows = self->rows + 2 * (size_t)NODES,
                                  .twins = twins};
    self->examples = (pcs_examples){&self->example, 1, 1, NODES, NODES, truth, losses, losses};
    pcs_map map = {.kind = &pcs_linear_map, .width = 2, .levels = levels};
    OK(pcs_table_new(context, &self->arena, &map, LABELS, false, &self->prior.nodes));
    OK(pcs_table_new(context, &self->arena, &map, LABELS, true, &self->prior.edges));
    pcs_table_at(&self->prior.nodes, 1, 0)[2] = gaussian(random);
    pcs_table_at(&self->prior.edges, 0, 2)[1] = gaussian(random);
    self->goal = (pcs_goal){.examples = &self->examples, .prior = &self->prior};
    static const uint32_t objects[LABELS] = {0, 1, 1};
    pcs_edge_plan plan = {.type = type, .objects = objects};
    OK(pcs_layout_new(context, &self->arena, &self->examples, &self->prior, &plan,
                      &self->goal.layout));
    OK(pcs_find_backend(context, absolute ? "qpbo" : "trws", &self->goal.backend));
    OK(pcs_oracle_new(context, &self->arena, self->scratch, &self->goal, PCS_NO_FOLD,
                      &self->oracle));
}

static void tear_down(problem *self) {
    pcs_arena_release(&self->arena);
    pcs_arena_release(&self->scratch[0]);
    pcs_arena_release(&self->scratch[1]);
}

/* Bit i * LABELS + k says that node i has label k. */
static double score_of(const problem *self, unsigned bits) {
    const pcs_head *head = &self->oracle.head;
    float scores[PCS_LANES];
    double total = 0;
    for (size_t at = 0; at < (size_t)NODES * LABELS; at++) {
        size_t i = at / LABELS;
        pcs_table_sum(&head->nodes, self->example.node_rows + 2 * i, 0, scores);
        total += bits >> at & 1 ? losses[i] * scores[at % LABELS] : 0;
        pcs_table_sum(&head->edges, self->example.edge_rows + 2 * i, at % LABELS, scores);
        unsigned near = bits >> ((size_t)path[2 * i] * LABELS + at % LABELS) & 1;
        for (unsigned l = 0; l < LABELS; l++) {
            total += near & bits >> (path[2 * i + 1] * LABELS + l)
                         ? sqrtf(losses[path[2 * i]] * losses[path[2 * i + 1]]) * scores[l]
                         : 0;
        }
    }
    return total;
}

static double brute_force_hinge(const problem *self) {
    unsigned true_bits = 0;
    for (int i = 0; i < NODES; i++) {
        true_bits |= 1U << (i * LABELS + truth[i]);
    }
    double best = -INFINITY;
    for (unsigned bits = 0; bits < 1U << NODES * LABELS; bits++) {
        double loss = 0;
        for (unsigned i = 0; i < NODES; i++) {
            int wrong = __builtin_popcount((bits ^ true_bits) >> i * LABELS & 7);
            bool is_single = __builtin_popcount(bits >> i * LABELS & 7) == 1;
            loss += self->prior.absolute ? (double)wrong * losses[i]
                                         : (is_single ? wrong / 2.0 * losses[i] : -INFINITY);
        }
        best = isfinite(loss) ? fmax(best, loss + score_of(self, bits)) : best;
    }
    return (best - score_of(self, true_bits)) / NODES;
}

/* The plane's height at random weights, which are left in the oracle's head. */
static double plane_height(problem *self, float spread, pcs_random *random) {
    size_t dimension = self->goal.layout.dimension;
    float *weights = take(&self->arena, dimension, sizeof *weights);
    float *slope = take(&self->arena, dimension, sizeof *slope);
    for (size_t i = 0; i < dimension; i++) {
        weights[i] = spread * gaussian(random);
    }
    double offset = 0;
    OK(self->oracle.risk.find_plane(&self->oracle, PCS_ALL_BLOCKS, weights, slope, &offset));
    return offset - pcs_inner_product(slope, weights, dimension);
}

START_TEST(planes_touch_the_hinge_loss_for_every_edge_type) {
    static const struct {
        pcsem_edge_type type;
        size_t pairs;
    } types[] = {
        {PCSEM_EDGES_ASSOCIATIVE, 3}, {PCSEM_EDGES_OBJECT, 5}, {PCSEM_EDGES_NON_ASSOCIATIVE, 9}};
    pcs_random random = {2};
    for (size_t round = 0; round < 30; round++) {
        problem self;
        set_up(&self, round % 2 * 11, false, types[round % 3].type, &random);
        ck_assert_uint_eq(self.goal.layout.edges.dimension,
                          types[round % 3].pairs * (round % 2 ? 21 : 3));
        double height = plane_height(&self, 1, &random);
        ck_assert_double_eq_tol(height, brute_force_hinge(&self), 1e-4);
        tear_down(&self);
    }
}

START_TEST(relaxed_planes_touch_the_roof_dual) {
    pcs_random random = {3};
    size_t loose = 0;
    for (size_t round = 0; round < 30; round++) {
        problem self;
        set_up(&self, round % 2 * 11, true, PCSEM_EDGES_NON_ASSOCIATIVE, &random);
        double height = plane_height(&self, round < 10 ? 0.05F : 3, &random);
        double exact = brute_force_hinge(&self);
        ck_assert_double_ge(height, exact - 1e-4);
        ck_assert_double_le(height, round < 10 ? exact + 1e-4 : 2 * exact + 1);
        loose += height > exact + 1e-3;
        tear_down(&self);
    }
    ck_assert_uint_gt(loose, 0);
}

START_TEST(the_duality_gap_closes_on_a_small_problem) {
    pcs_arena arena = pcs_arena_new(context);
    test_graph data = chain_graph(&arena, 120, 1.5F, 5);
    for (pcsem_oracle oracle = PCSEM_ORACLE_TRWS; oracle <= PCSEM_ORACLE_QPBO; oracle++) {
        pcsem_learn_options options = {.node_map = PCSEM_MAP_LINEAR,
                                       .oracle = oracle,
                                       .solver = PCSEM_SOLVER_CUTTING_PLANES,
                                       .c = 0.3,
                                       .tolerance = 1e-3};
        const pcs_network *network = train_on(&arena, lesson_of(&data), options);
        ck_assert_double_le(pcs_network_describe(network)->duality_gap, 1e-3);
        ck_assert_double_gt(accuracy(&arena, network, &data), 0.9);
    }
    pcs_arena_release(&arena);
}

TEST_MAIN(both_solvers_reach_the_optimum_of_a_binary_svm,
          planes_touch_the_hinge_loss_for_every_edge_type, relaxed_planes_touch_the_roof_dual,
          the_duality_gap_closes_on_a_small_problem)
