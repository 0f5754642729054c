/* Pairwise Markov random fields, and the back ends that minimise them.
 *
 * With y(i,k) = 1 where node i has label k and 0 elsewhere, the energy is
 *
 *     sum over i, k of node_cost(i,k) y(i,k)
 *   + sum over edges e = (i,j), k, l of edge_cost(e,k,l) y(i,k) y(j,l).
 *
 * A cost of +INFINITY forbids its label or pair of labels; NaN and -INFINITY are errors. Costs are
 * floats, and energies are summed in double.
 */
#ifndef PCSEM_MRF_H
#define PCSEM_MRF_H

#include <pcsem/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The most labels that a node can choose from. */
#define PCSEM_MRF_MAX_LABELS 4096

/** How many labels a node takes. */
typedef enum pcsem_label_rule {
    PCSEM_RULE_EXACTLY_ONE = 0,
    PCSEM_RULE_AT_MOST_ONE = 1, /**< Having no label costs nothing. */
    PCSEM_RULE_ANY_NUMBER = 2
} pcsem_label_rule;

/** A problem of N nodes, E edges and K labels. It only points to the caller's arrays. */
typedef struct pcsem_mrf {
    size_t size;
    size_t node_count;
    size_t label_count;
    /** Optional, N: node i has only its first label_counts[i] labels. */
    const uint32_t *label_counts;
    pcsem_label_rule rule;
    /** N x K, row-major. The permitted labels are those of finite cost. */
    const float *node_costs;
    size_t edge_count;
    /** E pairs (i, j) of different nodes. A pair may repeat, in either order. */
    const uint32_t *edges;
    /** E x K x K: the cost of i having k and j having l is at [e][k][l]. Or NULL, with: */
    const float *edge_costs;
    /** Computes part of an edge's table on demand: costs[r * column_count + c] is for i having
     *  rows[r] and j having columns[c]. Both lists ascend, and hold permitted labels only. Called
     *  from any of the context's threads, and may be asked for a cost more than once. */
    void (*compute_edge_costs)(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                               const uint32_t *columns, size_t column_count, float *costs);
    void *user;
} pcsem_mrf;

/** How to solve. */
typedef struct pcsem_mrf_options {
    size_t size;
    /** "trws" (the default), "qpbo", "lp", "mip", "exact", or a name that you registered. */
    const char *backend;
    /** Seconds after which the best labelling so far is returned; 0 is no limit. */
    double time_limit;
    /** The most sweeps of message passing; 0 is the back end's choice. lp ignores this and
     *  `tolerance`. */
    size_t max_iterations;
    /** Message passing stops once energy minus bound, or the bound's recent gain, is under this
     *  share of the costs at stake; 0 is the back end's choice. */
    double tolerance;
    /** Non-zero lets energy and bound leave out the edges between nodes that have no choice, so
     *  that their costs are never computed. The labels are the same. */
    int skip_fixed_edges;
} pcsem_mrf_options;

/** How a solve ended. None of these is an error. */
typedef enum pcsem_mrf_outcome {
    PCSEM_MRF_APPROXIMATE = 0, /**< The back end finished, with no proof of optimality. */
    PCSEM_MRF_OPTIMAL = 1,
    PCSEM_MRF_TIME_LIMIT = 2,
    PCSEM_MRF_INFEASIBLE = 3 /**< Every labelling is forbidden; energy and bound are INFINITY. */
} pcsem_mrf_outcome;

/** An answer. Before the call, point the arrays that you want at your own memory. */
typedef struct pcsem_mrf_result {
    size_t size;
    /** N: the node's label, or -1 if it has none, has several, or is undecided. */
    int32_t *labels;
    /** N x K: y(i,k) as 0 or 1, or 0.5 where a relaxation (qpbo, lp) leaves it undecided. */
    float *indicators;
    /** N x K: an estimate of how much the energy rises if y(i,k) must be 1; INFINITY if that is
     *  forbidden. Exact for trws on a forest. */
    float *min_marginals;
    /** Of the labelling; where it is undecided, of one way to complete it. */
    double energy;
    /** No labelling has a lower energy. For qpbo and lp it is the relaxation's value. */
    double bound;
    size_t iterations;
    pcsem_mrf_outcome outcome;
} pcsem_mrf_result;

/** Minimises the energy. A rule that the back end lacks is PCSEM_ERROR_UNSUPPORTED. */
PCSEM_API pcsem_status pcsem_mrf_solve(pcsem_context *context, const pcsem_mrf *problem,
                                       const pcsem_mrf_options *options, pcsem_mrf_result *result);

/** Reads a UAI file of MARKOV or BAYES type whose factors have at most two variables. A cost is
 *  minus the logarithm of its potential. Release the problem with pcsem_mrf_free(). */
PCSEM_API pcsem_status pcsem_mrf_read_uai(pcsem_mrf **out, pcsem_context *context,
                                          const char *path);

/** Frees a problem made by pcsem_mrf_read_uai(). */
PCSEM_API void pcsem_mrf_free(pcsem_mrf *problem);

/** Memory that lasts until a back end's solve returns. */
typedef struct pcsem_mrf_scratch pcsem_mrf_scratch;

/** Gives count x size uncleared bytes, aligned to 64, or NULL. Nothing needs freeing. */
PCSEM_API void *pcsem_mrf_allocate(pcsem_mrf_scratch *scratch, size_t count, size_t size);

/** For back ends: the costs of an edge, stored or computed, laid out as for compute_edge_costs. */
PCSEM_API void pcsem_mrf_edge_costs(const pcsem_mrf *problem, size_t edge, const uint32_t *rows,
                                    size_t row_count, const uint32_t *columns, size_t column_count,
                                    float *costs);

/** The bit of pcsem_backend.rules that stands for a rule. */
#define PCSEM_RULE_BIT(rule) (1U << (unsigned)(rule))

/** An inference back end. */
typedef struct pcsem_backend {
    size_t size;
    const char *name;
    /** The PCSEM_RULE_BIT of each rule that it supports. */
    uint32_t rules;
    /** Non-zero if, under the one-label rules, it takes only nodes of at most two choices. */
    int binary_only;
    /** Non-zero if it fills min_marginals. Otherwise they are estimated from its labelling, with
     *  each node's neighbours held still. */
    int gives_min_marginals;
    void *user;
    /** Gets a checked problem, whose label_counts are folded into node_costs, and a result with
     *  labels at -1, indicators at 0, energy at NaN and bound at -INFINITY. It fills labels
     *  under the one-label rules and indicators under PCSEM_RULE_ANY_NUMBER; the other array, which
     *  may be NULL, is derived. If it leaves energy alone, that is computed too. Training calls it
     *  from several of the context's threads at once. */
    pcsem_status (*solve)(void *user, pcsem_context *context, pcsem_mrf_scratch *scratch,
                          const pcsem_mrf *problem, const pcsem_mrf_options *options,
                          pcsem_mrf_result *result);
} pcsem_backend;

/** Adds a back end to the context. The struct and its name are copied. */
PCSEM_API pcsem_status pcsem_register_backend(pcsem_context *context, const pcsem_backend *backend);

#ifdef __cplusplus
}
#endif

#endif
