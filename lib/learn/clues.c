/* The clues are log odds: a constant; the label's odds at the node alone; its odds in the network,
 * from min-marginals; and its support near and far. Support starts as each node's own chance, and
 * at each hop becomes the mean over the node and its neighbours, of whom those with another label
 * count as 0. Mistakes come in patches and at borders, so it tells what a node's own scores do not.
 */
#include "learn/clues.h"

#include <math.h>
#include <string.h>

static const float greatest_own_odds = 7;
static const float greatest_network_odds = 4;
static const float support_floor = 0.003F;
static const size_t far_hops = 4;

enum {
    CONSTANT,
    OWN_ODDS,
    NETWORK_ODDS,
    NEAR_SUPPORT,
    FAR_SUPPORT
};

/* The log odds of a label against all the others, within +-limit. */
static float odds_of(const float *costs, size_t count, size_t label, float limit) {
    float rivals = 0;
    for (size_t k = 0; k < count; k++) {
        rivals += k != label && costs[k] < INFINITY ? expf(costs[label] - costs[k]) : 0;
    }
    return rivals > 0 ? fmaxf(fminf(-logf(rivals), limit), -limit) : limit;
}

static void spread_support(const pcs_decision *decision, size_t count, const float *members,
                           float *support, float *sums) {
    memcpy(sums, support, count * sizeof *sums);
    for (size_t e = 0; e < decision->edge_count; e++) {
        uint32_t from = decision->edges[2 * e];
        uint32_t to = decision->edges[2 * e + 1];
        float agree = decision->labels[from] == decision->labels[to];
        sums[from] += agree * support[to];
        sums[to] += agree * support[from];
    }
    for (size_t i = 0; i < count; i++) {
        support[i] = sums[i] / (members[i] + 1);
    }
}

pcsem_status pcs_gather_clues(pcsem_context *context, pcs_arena *scratch, const pcs_costs *energy,
                              const pcs_decision *decision, const float *marginals, float *clues) {
    size_t count = energy->node_count;
    size_t labels = energy->head->label_count;
    float *members = NULL;
    float *support = NULL;
    float *sums = NULL;
    PCS_NEW_ZEROED(context, scratch, members, count);
    PCS_NEW(context, scratch, support, count);
    PCS_NEW(context, scratch, sums, count);
    for (size_t end = 0; end < 2 * decision->edge_count; end++) {
        members[decision->edges[end]]++;
    }
    for (size_t i = 0; i < count; i++) {
        size_t label = (size_t)PCS_MAX(decision->labels[i], 0);
        float *own = clues + i * PCS_CLUES;
        float alone = odds_of(energy->costs + i * labels, labels, label, greatest_own_odds);
        own[CONSTANT] = 1;
        own[OWN_ODDS] = fminf(alone, energy->leads[i]); /* Pruning hides a far rival. */
        own[NETWORK_ODDS] = odds_of(marginals + i * labels, labels, label, greatest_network_odds);
        support[i] = 1 / (1 + expf(-own[OWN_ODDS]));
    }
    for (size_t hop = 1; hop <= far_hops; hop++) {
        spread_support(decision, count, members, support, sums);
        for (size_t i = 0; (hop == 1 || hop == far_hops) && i < count; i++) {
            clues[i * PCS_CLUES + (hop == 1 ? NEAR_SUPPORT : FAR_SUPPORT)] =
                logf((support[i] + support_floor) / (1 - support[i] + support_floor));
        }
    }
    return PCSEM_OK;
}

float pcs_confidence(const float *calibration, const float *clues) {
    double odds = 0;
    for (size_t c = 0; c < PCS_CLUES; c++) {
        odds += (double)calibration[c] * clues[c];
    }
    return (float)(1 / (1 + exp(-odds)));
}
