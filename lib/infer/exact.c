/* The optimum, by searching only what message passing leaves open.
 *
 * In a large part, the gap between energy and bound sits in a few terms (see narrow.c). The nodes
 * of those terms are solved alone, with each edge that leaves them at its least. If the answer
 * attains those least costs, it is optimal for the whole; if not, the region grows (Savchynskyy and
 * others, 2013; Haller and others, 2018).
 *
 * The search is depth-first branch and bound. At each step, choices whose belief lifts the bound
 * past the best energy are dropped; then one node takes its best choice, or is denied it. Each
 * branch is a new field, so fixed nodes vanish and what falls apart is solved separately. A branch
 * that is narrow enough is finished by elimination, whose budget grows with the work done so far.
 */
#include "infer/exact.h"

#include "infer/eliminate.h"
#include "infer/narrow.h"

#include <string.h>

enum {
    LARGE_PART = 64,
    ROOT_ITERATIONS = 200,
    ROOT_PATIENCE = 100,
    BRANCH_ITERATIONS = 50,
    BRANCH_PATIENCE = 12,
    LEAST_BUDGET = 1 << 11,
    GREATEST_BUDGET = 1 << 24,
    WORK_PER_ENTRY = 4,
    /* Past these, the fields on the way down would fill memory or the stack. */
    DEEPEST = 1000,
    MOST_HELD_QUADS = 1 << 26
};

typedef struct search {
    pcs_arena *arena;
    pcs_effort effort;
    double margin; /* By which a labelling must beat the best. */
    double work;   /* Table quads swept. */
    size_t depth;
    size_t held_quads;
    bool timed_out;
    bool stopped;
} search;

static pcsem_status search_part(search *run, const pcs_field *field, pcs_part *part, double limit);

static size_t table_quads(const pcs_field *field, const pcs_part *part) {
    size_t quads = 0;
    for (const pcs_node *node = field->nodes + part->begin; node < field->nodes + part->end;
         node++) {
        for (uint32_t a = node->first_arc; a < node->end_arc; a++) {
            quads += (size_t)node->count * field->arcs[a].other_quads;
        }
    }
    return quads;
}

static pcsem_status tighten(search *run, const pcs_field *field, pcs_part *part, double limit) {
    uint32_t before = part->iterations;
    PCS_TRY(pcs_trws_part(field, part, run->effort, limit));
    run->work += (double)table_quads(field, part) * (part->iterations - before);
    run->timed_out = pcs_seconds_left(run->effort.deadline) <= 0;
    run->stopped = run->stopped || run->timed_out;
    return PCSEM_OK;
}

/* Finds the field's optimum and sets `found`, unless it cannot be below `limit`. If the search is
 * stopped, it finds what it can. */
static pcsem_status search_field(search *run, const pcs_field *field, double limit, bool *found) {
    double bound = field->constant;
    for (uint32_t p = 0; p < field->part_count && bound < limit; p++) {
        PCS_TRY(tighten(run, field, &field->parts[p], limit - bound));
        bound += field->parts[p].bound;
    }
    for (uint32_t p = 0; p < field->part_count && bound < limit && !run->stopped; p++) {
        pcs_part *part = &field->parts[p];
        double others = bound - part->bound;
        PCS_TRY(search_part(run, field, part, limit - others));
        bound = run->stopped ? bound : others + part->energy;
    }
    *found = bound < limit;
    return PCSEM_OK;
}

/* Searches a narrowed copy of a part, and offers the part what it finds. */
static pcsem_status descend(search *run, pcs_narrowing how, pcs_part *part, double limit,
                            bool *found) {
    size_t held = table_quads(how.field, part);
    pcs_mark mark = pcs_arena_mark(run->arena);
    pcs_field child;
    *found = false;
    if (run->depth >= DEEPEST || run->held_quads > MOST_HELD_QUADS) {
        run->stopped = true;
        return PCSEM_OK;
    }
    run->depth++;
    run->held_quads += held;
    PCS_TRY(pcs_narrow(how, run->arena, &child));
    PCS_TRY(search_field(run, &child, limit, found));
    run->depth--;
    run->held_quads -= held;
    if (*found) {
        pcs_adopt(how, &child);
    }
    pcs_arena_rewind(run->arena, mark);
    return PCSEM_OK;
}

static pcsem_status try_branch(search *run, pcs_narrowing how, pcs_part *part, double limit) {
    bool found = false;
    PCS_TRY(descend(run, how, part, limit, &found));
    if (found) {
        pcs_part_offer(how.field, part, pcs_part_energy(how.field, part, how.field->trial));
    }
    return PCSEM_OK;
}

/* Picks a well-connected node whose two best choices are close. Returns its open choices. */
static uint32_t pick_branch(pcs_narrowing *how, double gap) {
    double best_score = 0;
    uint32_t best_open = 0;
    for (uint32_t place = how->part->begin; place < how->part->end; place++) {
        const pcs_node *node = &how->field->nodes[place];
        const float *beliefs = pcs_node_beliefs(how->field, node);
        uint32_t first = pcs_cheapest(beliefs, node->count);
        uint32_t open = 1;
        float second = INFINITY;
        for (uint32_t k = 0; k < node->count; k++) {
            if (k != first && pcs_node_costs(how->field, node)[k] < INFINITY) {
                second = PCS_MIN(second, beliefs[k]);
                open++;
            }
        }
        double score = open > 1 ? (node->end_arc - node->first_arc) / (0.1 + second / gap) : 0;
        if (score > best_score) {
            best_score = score;
            best_open = open;
            how->fixed_place = place;
            how->fixed_choice = first;
        }
    }
    return best_open;
}

static pcsem_status try_elimination(const search *run, const pcs_field *field, pcs_part *part,
                                    bool *done) {
    double budget = PCS_MIN(LEAST_BUDGET + run->work / WORK_PER_ENTRY, GREATEST_BUDGET);
    pcs_mark mark = pcs_arena_mark(run->arena);
    PCS_TRY(pcs_eliminate(field, part, run->arena, budget, done));
    pcs_arena_rewind(run->arena, mark);
    return PCSEM_OK;
}

static double next_limit(const search *run, const pcs_part *part, double limit) {
    return PCS_MIN(limit, part->energy - run->margin);
}

/* Leaves the part, which has just been swept, with its optimum if that is below `limit`. Its costs
 * and bound then speak only of the branches not yet searched. */
static pcsem_status search_part(search *run, const pcs_field *field, pcs_part *part, double limit) {
    bool done = part->bound >= next_limit(run, part, limit) || pcs_part_solved(part);
    if (!done) {
        PCS_TRY(try_elimination(run, field, part, &done));
    }
    size_t choices = 0;
    for (uint32_t place = part->begin; place < part->end; place++) {
        choices += field->nodes[place].count;
    }
    while (!done && !run->stopped) {
        limit = next_limit(run, part, limit);
        pcs_narrowing whole = {field, part, NULL, PCS_NONE, 0};
        pcs_narrowing branch = whole;
        size_t left = pcs_forbid_hopeless(field, part, limit);
        uint32_t open = pick_branch(&branch, limit - part->bound);
        if (open == 0 || 3 * left <= 2 * choices) {
            return try_branch(run, whole, part, limit);
        }
        PCS_TRY(try_branch(run, branch, part, limit));
        limit = next_limit(run, part, limit);
        pcs_node_costs(field, &field->nodes[branch.fixed_place])[branch.fixed_choice] = INFINITY;
        if (open == 2 && !run->stopped) {
            return try_branch(run, whole, part, limit);
        }
        PCS_TRY(tighten(run, field, part, limit));
        done = part->bound >= next_limit(run, part, limit);
    }
    return PCSEM_OK;
}

enum {
    EASY = 0,
    HARD = 1,
    NEWLY_HARD = 2
};

static void mark_slack_terms(const pcs_field *field, const pcs_part *part, uint8_t *hard) {
    const uint32_t *choices = field->choices;
    for (uint32_t place = part->begin; place < part->end; place++) {
        const pcs_node *node = &field->nodes[place];
        bool slack = pcs_node_beliefs(field, node)[choices[place]] > 0;
        for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
            uint32_t other = field->arcs[a].other;
            float cost = pcs_moved_arc_cost(field, place, a, choices[place], choices[other]);
            for (uint32_t k = 0; k < node->count; k++) {
                /* Each of the later node's choices has the same least cost. */
                if (pcs_moved_arc_cost(field, place, a, k, choices[other]) < cost ||
                    cost == INFINITY) {
                    slack = true;
                    hard[other - part->begin] = NEWLY_HARD;
                }
            }
        }
        hard[place - part->begin] = slack ? NEWLY_HARD : hard[place - part->begin];
    }
}

static void mark_strained_borders(const pcs_field *field, const pcs_part *part, uint8_t *hard) {
    const uint32_t *choices = field->trial;
    for (uint32_t place = part->begin; place < part->end; place++) {
        const pcs_node *node = &field->nodes[place];
        for (uint32_t a = node->first_arc; hard[place - part->begin] == HARD && a < node->end_arc;
             a++) {
            uint32_t other = field->arcs[a].other;
            if (hard[other - part->begin] == EASY &&
                pcs_moved_arc_cost(field, place, a, choices[place], choices[other]) >
                    pcs_least_arc_cost(field, place, a, choices[place])) {
                hard[other - part->begin] = NEWLY_HARD;
            }
        }
    }
}

/* Takes in the new nodes' neighbours too, which saves rounds. Returns the region's size. */
static size_t grow_region(const pcs_field *field, const pcs_part *part, uint8_t *hard) {
    size_t size = 0;
    for (uint32_t place = part->begin; place < part->end; place++) {
        const pcs_node *node = &field->nodes[place];
        if (hard[place - part->begin] == NEWLY_HARD) {
            hard[place - part->begin] = HARD;
            for (uint32_t a = node->first_arc; a < node->end_arc; a++) {
                uint8_t *next = &hard[field->arcs[a].other - part->begin];
                *next = *next == EASY ? HARD : *next;
            }
        }
    }
    for (uint32_t place = part->begin; place < part->end; place++) {
        size += hard[place - part->begin];
    }
    return size;
}

/* Sets `done` unless the region comes to hold most of the part. */
static pcsem_status search_region(search *run, const pcs_field *field, pcs_part *part, bool *done) {
    size_t count = part->end - part->begin;
    uint8_t *hard = NULL;
    PCS_NEW_ZEROED(field->context, run->arena, hard, count);
    mark_slack_terms(field, part, hard);
    for (size_t before = 0, size = 0; !*done && !run->stopped; before = size) {
        size = grow_region(field, part, hard);
        *done = size == before;
        if (*done || 2 * size > count) {
            break;
        }
        bool feasible = false;
        PCS_TRY(descend(run, (pcs_narrowing){field, part, hard, PCS_NONE, 0}, part, INFINITY,
                        &feasible));
        *done = !feasible;
        if (feasible) {
            mark_strained_borders(field, part, hard);
            pcs_part_offer(field, part, pcs_part_energy(field, part, field->trial));
        }
    }
    return PCSEM_OK;
}

static pcsem_status prove_part(const pcs_field *field, pcs_part *part, pcs_arena *arena,
                               double deadline) {
    double bound = part->bound;
    uint32_t iterations = part->iterations;
    search run = {.arena = arena,
                  .effort = {BRANCH_ITERATIONS, PCS_PRECISION, deadline, BRANCH_PATIENCE},
                  .margin = PCS_PRECISION * fabs(bound)};
    run.stopped = run.timed_out = pcs_seconds_left(deadline) <= 0;
    bool done = run.stopped;
    if (!done && part->end - part->begin > LARGE_PART) {
        PCS_TRY(search_region(&run, field, part, &done));
    }
    if (!done && !run.stopped) {
        PCS_TRY(search_part(&run, field, part, INFINITY));
    }
    part->bound = run.stopped ? bound : part->energy;
    part->timed_out = run.stopped && run.timed_out;
    part->iterations = iterations;
    return PCSEM_OK;
}

pcsem_status pcs_exact(pcs_field *field, pcs_arena *arena, pcs_effort effort) {
    effort.max_iterations = PCS_MIN(effort.max_iterations, ROOT_ITERATIONS);
    effort.patience = ROOT_PATIENCE;
    PCS_TRY(pcs_trws(field, arena, effort));
    for (pcs_part *part = field->parts; part < field->parts + field->part_count; part++) {
        pcs_mark mark = pcs_arena_mark(arena);
        if (!pcs_part_solved(part)) {
            PCS_TRY(prove_part(field, part, arena, effort.deadline));
        }
        pcs_arena_rewind(arena, mark);
    }
    return PCSEM_OK;
}
