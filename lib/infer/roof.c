/* Roof duality by maximum flow (Hammer, Hansen and Simeone, 1984; Boros and Hammer, 2002).
 *
 * A literal is a variable with a value. A term c p q, with c > 0, says that p should imply not-q
 * and q should imply not-p: two mirrored arcs that share the residual c. A literal that its slope
 * favours is a source, and its complement a sink. Since
 *
 *     p (1 - r) = (1 - p) r + p - r,
 *
 * sending d from a source to a sink rewrites the function with d more in its constant. When no path
 * is left, the constant is the value of the linear relaxation, and the literals that the sources
 * reach are true in some optimum. Of the rest, a literal is true if its strong component comes
 * after its complement's, and is a half if they share one.
 *
 * Each phase finds every literal's distance to a sink, then saturates the paths that descend.
 * Variables are held in groups of 32, so that the arcs from a literal into a group are one word,
 * and a search costs a word per neighbouring group, however dense the products are.
 */
#include "infer/roof.h"

#include "infer/problem.h"

#include <string.h>

enum {
    GROUP = 32,
    LEVEL_SETS = 16,
    PATHS_BETWEEN_POLLS = 1 << 16
};

/* Bit k + 32 v is a group's variable k with the value v. */
typedef uint64_t literal_set;

typedef struct literal {
    uint32_t group;
    uint32_t bit;
} literal;

typedef struct group {
    uint32_t first; /* Variable. */
    uint32_t count;
    uint32_t first_link;
    uint32_t end_link;
    literal_set seen;
    /* The literals that may still reach a sink, by their distance modulo LEVEL_SETS. */
    literal_set by_level[LEVEL_SETS];
} group;

typedef struct link {
    uint32_t other;
    uint32_t own_step; /* Between cells. */
    uint32_t other_step;
    bool is_row;
    float *residuals[2];    /* By the row variable's value in the term. */
    literal_set *arcs;      /* At 2 k + v, where that literal leads. */
    literal_set *back_arcs; /* The same for the other group. */
} link;

typedef struct literal_state {
    uint32_t level; /* Distance to a sink; at the end, the strong component. */
    uint32_t link;  /* The first that may still be of use. */
    uint32_t depth; /* Where it last stood in a path. */
} literal_state;

typedef struct step {
    literal from;
    const link *via;
    float *residual;
} step;

typedef struct network {
    pcsem_context *context;
    uint32_t group_count;
    group *groups;
    link *links;
    float *slopes;
    literal_state *states;
    literal *queue;
    step *path;
    double flow;
    size_t paths;
} network;

PCS_INLINE literal_set only(uint32_t bit) {
    return (literal_set)1 << bit;
}

PCS_INLINE literal complement(literal p) {
    return (literal){p.group, p.bit ^ GROUP};
}

PCS_INLINE uint32_t row_of(uint32_t bit) {
    return 2 * (bit % GROUP) + bit / GROUP;
}

PCS_INLINE literal_state *state_of(const network *net, literal p) {
    return &net->states[2 * (size_t)net->groups[p.group].first + row_of(p.bit)];
}

PCS_INLINE float *slope_of(const network *net, literal p) {
    return &net->slopes[net->groups[p.group].first + p.bit % GROUP];
}

/* Above zero for a source, and below for a sink. */
PCS_INLINE float supply(const network *net, literal p) {
    return p.bit < GROUP ? *slope_of(net, p) : -*slope_of(net, p);
}

PCS_INLINE literal_set join(uint32_t zeros, uint32_t ones) {
    return zeros | (literal_set)ones << GROUP;
}

/* Sets the arcs of a row group's link, and of its twin, from the weights. */
PCS_VECTORISED static void roof_find_arcs(const link *way, const float *repels, uint32_t rows,
                                          uint32_t columns) {
    uint32_t back_one[GROUP] = {0};
    uint32_t back_zero[GROUP] = {0};
    uint32_t back_repels[GROUP] = {0};
    for (uint32_t k = 0; k < rows; k++) {
        size_t first = (size_t)k * way->own_step;
        uint32_t one = 0;
        uint32_t zero = 0;
        uint32_t apart = 0;
        for (uint32_t l = 0; l < columns; l++) {
            uint32_t has_one = way->residuals[1][first + l] > 0;
            uint32_t has_zero = way->residuals[0][first + l] > 0;
            uint32_t is_apart = repels[first + l] > 0;
            one |= has_one << l;
            zero |= has_zero << l;
            apart |= is_apart << l;
            back_one[l] |= has_one << k;
            back_zero[l] |= has_zero << k;
            back_repels[l] |= is_apart << k;
        }
        way->arcs[row_of(k)] = join(zero & ~apart, zero & apart);
        way->arcs[row_of(k + GROUP)] = join(one & apart, one & ~apart);
    }
    for (uint32_t l = 0; l < columns; l++) {
        uint32_t apart = back_repels[l];
        way->back_arcs[row_of(l)] = join(back_one[l] & ~apart, back_zero[l] & apart);
        way->back_arcs[row_of(l + GROUP)] = join(back_one[l] & apart, back_zero[l] & ~apart);
    }
}

static pcsem_status make_groups(network *net, pcs_arena *arena, const pcs_quadratic *function,
                                uint32_t *run_groups) {
    size_t variables = function->run_starts[function->run_count];
    PCS_NEW(net->context, arena, net->groups, function->run_count + variables / GROUP);
    for (uint32_t run = 0; run < function->run_count; run++) {
        uint32_t end = function->run_starts[run + 1];
        run_groups[run] = net->group_count;
        for (uint32_t first = function->run_starts[run]; first < end; first += GROUP) {
            net->groups[net->group_count++] =
                (group){.first = first, .count = PCS_MIN(end - first, GROUP)};
        }
    }
    run_groups[function->run_count] = net->group_count;
    PCS_NEW(net->context, arena, net->states, 2 * variables);
    PCS_NEW(net->context, arena, net->queue, 2 * variables);
    PCS_NEW(net->context, arena, net->path, 2 * variables + 1);
    return PCSEM_OK;
}

/* Returns the end of the arc sets that it used. */
static literal_set *link_block(network *net, const pcs_products *block, const uint32_t *run_groups,
                               uint32_t width, literal_set *arcs) {
    for (uint32_t g = run_groups[block->row_run]; g < run_groups[block->row_run + 1]; g++) {
        for (uint32_t h = run_groups[block->column_run]; h < run_groups[block->column_run + 1];
             h++) {
            group *rows = &net->groups[g];
            group *columns = &net->groups[h];
            size_t corner = GROUP * ((size_t)(g - run_groups[block->row_run]) * width + h -
                                     run_groups[block->column_run]);
            float *zero = block->zero + corner;
            float *one = block->one + corner;
            literal_set *back_arcs = arcs + 2 * (size_t)rows->count;
            link *way = &net->links[rows->end_link++];
            *way = (link){h, width, 1, true, {zero, one}, arcs, back_arcs};
            net->links[columns->end_link++] =
                (link){g, 1, width, false, {zero, one}, back_arcs, arcs};
            roof_find_arcs(way, block->repels + corner, rows->count, columns->count);
            arcs = back_arcs + 2 * (size_t)columns->count;
        }
    }
    return arcs;
}

static pcsem_status build_network(network *net, pcs_arena *arena, const pcs_quadratic *function) {
    uint32_t *run_groups = NULL;
    PCS_NEW(net->context, arena, run_groups, (size_t)function->run_count + 1);
    PCS_TRY(make_groups(net, arena, function, run_groups));
    for (size_t b = 0; b < function->block_count; b++) {
        uint32_t runs[2] = {function->blocks[b].row_run, function->blocks[b].column_run};
        for (int side = 0; side < 2; side++) {
            for (uint32_t g = run_groups[runs[side]]; g < run_groups[runs[side] + 1]; g++) {
                net->groups[g].end_link += run_groups[runs[!side] + 1] - run_groups[runs[!side]];
            }
        }
    }
    size_t link_count = 0;
    size_t set_count = 0;
    for (group *next = net->groups; next < net->groups + net->group_count; next++) {
        size_t degree = next->end_link;
        next->first_link = next->end_link = (uint32_t)link_count;
        link_count += degree;
        set_count += 2 * degree * next->count;
    }
    if (link_count > UINT32_MAX) {
        return PCS_FAIL(net->context, PCSEM_ERROR_LIMIT, "too many products for qpbo");
    }
    literal_set *arcs = NULL;
    PCS_NEW(net->context, arena, net->links, link_count);
    PCS_NEW(net->context, arena, arcs, set_count);
    for (size_t b = 0; b < function->block_count; b++) {
        const uint32_t *columns = function->run_starts + function->blocks[b].column_run;
        arcs = link_block(net, &function->blocks[b], run_groups, columns[1] - columns[0], arcs);
    }
    return PCSEM_OK;
}

/* Queues the literals not yet seen, and gives their complements a level. */
PCS_INLINE uint32_t discover(const network *net, uint32_t g, literal_set found, uint32_t level,
                             uint32_t queued) {
    group *owner = &net->groups[g];
    found &= ~owner->seen;
    if (!found) {
        return queued;
    }
    owner->seen |= found;
    owner->by_level[level % LEVEL_SETS] |= found << GROUP | found >> GROUP;
    for (; found; found &= found - 1) {
        literal p = {g, (uint32_t)__builtin_ctzll(found)};
        *state_of(net, complement(p)) = (literal_state){level, owner->first_link, 0};
        net->queue[queued++] = p;
    }
    return queued;
}

/* Spreads from the queue's literals. By symmetry, that is a search backwards from their
 * complements, whose level grows by `rise` with each arc. Returns the queue's length. */
static uint32_t spread(const network *net, uint32_t queued, uint32_t rise) {
    for (uint32_t head = 0; head < queued; head++) {
        literal p = net->queue[head];
        const group *owner = &net->groups[p.group];
        uint32_t level = state_of(net, complement(p))->level + rise;
        size_t row = row_of(p.bit);
        const link *end = net->links + owner->end_link;
        for (const link *way = net->links + owner->first_link; way < end; way++) {
            queued = discover(net, way->other, way->arcs[row], level, queued);
        }
    }
    return queued;
}

/* Leaves the sources at the head of the queue, and returns how many they are. */
static uint32_t measure_levels(const network *net) {
    uint32_t sources = 0;
    for (uint32_t g = 0; g < net->group_count; g++) {
        group *owner = &net->groups[g];
        uint32_t zeros = 0;
        uint32_t ones = 0;
        for (uint32_t k = 0; k < owner->count; k++) {
            zeros |= (uint32_t)(net->slopes[owner->first + k] > 0) << k;
            ones |= (uint32_t)(net->slopes[owner->first + k] < 0) << k;
        }
        owner->seen = 0;
        memset(owner->by_level, 0, sizeof owner->by_level);
        sources = discover(net, g, join(zeros, ones), 0, sources);
    }
    spread(net, sources, 1);
    return sources;
}

PCS_INLINE float *residual_of(const link *way, uint32_t from, uint32_t to) {
    size_t cell = (size_t)(from % GROUP) * way->own_step + (size_t)(to % GROUP) * way->other_step;
    return way->residuals[way->is_row ? from / GROUP : 1 - to / GROUP] + cell;
}

/* Extends the path by an arc that descends, if there is one. */
PCS_INLINE bool advance(const network *net, uint32_t depth) {
    step *last = &net->path[depth];
    literal_state *state = state_of(net, last->from);
    uint32_t end = state->level > 0 ? net->groups[last->from.group].end_link : 0;
    uint32_t wanted = state->level - 1;
    size_t row = row_of(last->from.bit);
    for (uint32_t n = state->link; n < end; n++) {
        const link *way = &net->links[n];
        literal_set open = way->arcs[row] & net->groups[way->other].by_level[wanted % LEVEL_SETS];
        for (; open; open &= open - 1) {
            literal next = {way->other, (uint32_t)__builtin_ctzll(open)};
            literal_state *next_state = state_of(net, next);
            if (next_state->level == wanted) {
                state->link = n;
                last->via = way;
                last->residual = residual_of(way, last->from.bit, next.bit);
                last[1].from = next;
                next_state->depth = depth + 1;
                return true;
            }
        }
    }
    state->link = end;
    return false;
}

/* A path that holds both an arc and its mirror draws twice on one residual. */
PCS_INLINE float bottleneck(const network *net, uint32_t length) {
    literal source = net->path[0].from;
    literal sink = net->path[length].from;
    float amount = PCS_MIN(supply(net, source), -supply(net, sink));
    amount *= slope_of(net, source) == slope_of(net, sink) ? 0.5F : 1;
    for (uint32_t n = 0; n < length; n++) {
        const step *here = &net->path[n];
        uint32_t mirror = state_of(net, complement(here[1].from))->depth;
        bool twice = mirror < length && mirror != n && net->path[mirror].residual == here->residual;
        float room = *here->residual * (twice ? 0.5F : 1);
        amount = PCS_MIN(amount, room);
    }
    return amount;
}

/* Halving the least float gives zero, so what is too small to halve counts as nothing. */
PCS_INLINE float drained(float value) {
    return fabsf(value) < 1e-30F ? 0 : value;
}

/* Returns the depth of the first arc that it saturates. */
PCS_INLINE uint32_t augment(network *net, uint32_t length) {
    float amount = bottleneck(net, length);
    uint32_t kept = length;
    net->flow += amount;
    net->paths++;
    if (amount == INFINITY) {
        return 0;
    }
    for (uint32_t n = length; n-- > 0;) {
        const step *here = &net->path[n];
        const link *way = here->via;
        uint32_t from = here->from.bit;
        uint32_t to = here[1].from.bit;
        *here->residual = drained(*here->residual - amount);
        *residual_of(way, from ^ GROUP, to ^ GROUP) += amount;
        way->arcs[row_of(from ^ GROUP)] |= only(to ^ GROUP);
        way->back_arcs[row_of(to)] |= only(from);
        if (*here->residual == 0) {
            way->arcs[row_of(from)] &= ~only(to);
            way->back_arcs[row_of(to ^ GROUP)] &= ~only(from ^ GROUP);
            kept = n;
        }
    }
    literal ends[2] = {net->path[0].from, complement(net->path[length].from)};
    for (int n = 0; n < 2; n++) {
        float *slope = slope_of(net, ends[n]);
        *slope = drained(*slope - (ends[n].bit < GROUP ? amount : -amount));
    }
    return kept;
}

static void drain_source(network *net, literal source) {
    uint32_t depth = 0;
    net->path[0].from = source;
    state_of(net, source)->depth = 0;
    while (supply(net, source) > 0 && net->flow < INFINITY) {
        literal tip = net->path[depth].from;
        if (supply(net, tip) < 0) {
            depth = augment(net, depth);
        } else if (advance(net, depth)) {
            depth++;
        } else {
            net->groups[tip.group].by_level[state_of(net, tip)->level % LEVEL_SETS] &=
                ~only(tip.bit);
            if (depth-- == 0) {
                return;
            }
        }
    }
}

static pcsem_status maximise_flow(network *net, double deadline, bool *timed_out) {
    size_t before = 0;
    do {
        before = net->paths;
        uint32_t sources = measure_levels(net);
        for (size_t n = 0, polled = before; n < sources; n++) {
            literal source = net->queue[n];
            if (net->groups[source.group].seen & only(source.bit ^ GROUP)) {
                drain_source(net, source);
            }
            if (net->paths - polled > PATHS_BETWEEN_POLLS) {
                polled = net->paths;
                PCS_TRY(pcs_poll_cancel(net->context));
            }
        }
        PCS_TRY(pcs_poll_cancel(net->context));
        *timed_out = net->paths > before && pcs_seconds_left(deadline) <= 0;
    } while (net->paths > before && net->flow < INFINITY && !*timed_out);
    return PCSEM_OK;
}

/* A depth-first search that appends literals to `finished` as it leaves them. */
static size_t finish_from(const network *net, literal root, literal *finished, size_t count) {
    size_t depth = 0;
    literal next = root;
    do {
        net->groups[next.group].seen |= only(next.bit);
        net->path[depth++] = (step){next, &net->links[net->groups[next.group].first_link], NULL};
        literal_set open = 0;
        while (depth > 0 && !open) {
            step *top = &net->path[depth - 1];
            if (top->via == &net->links[net->groups[top->from.group].end_link]) {
                finished[count++] = top->from;
                depth--;
                continue;
            }
            next.group = top->via->other;
            open = top->via->arcs[row_of(top->from.bit)] & ~net->groups[next.group].seen;
            top->via += !open;
        }
        next.bit = open ? (uint32_t)__builtin_ctzll(open) : 0;
    } while (depth > 0);
    return count;
}

/* Numbers the strong components in order (Kosaraju), between the false literals, at level 0, and
 * the true ones, which the sources reach. */
static void number_components(const network *net, literal *finished) {
    for (uint32_t g = 0; g < net->group_count; g++) {
        group *owner = &net->groups[g];
        for (literal_set rest = owner->seen; rest; rest &= rest - 1) {
            literal p = {g, (uint32_t)__builtin_ctzll(rest)};
            state_of(net, p)->level = 1;
            state_of(net, complement(p))->level = 0;
        }
        owner->seen |= owner->seen << GROUP | owner->seen >> GROUP;
    }
    size_t count = 0;
    for (uint32_t g = 0; g < net->group_count; g++) {
        for (uint32_t n = 0; n < 2 * net->groups[g].count; n++) {
            literal p = {g, n / 2 + n % 2 * GROUP};
            if (!(net->groups[g].seen & only(p.bit))) {
                count = finish_from(net, p, finished, count);
            }
        }
    }
    for (size_t n = 0; n < count; n++) {
        net->groups[finished[n].group].seen &= ~only(finished[n].bit);
    }
    for (uint32_t component = 0; count-- > 0; component++) {
        literal p = complement(finished[count]);
        spread(net, discover(net, p.group, only(p.bit), component, 0), 0);
    }
}

pcsem_status pcs_roof_dual(pcsem_context *context, pcs_arena *arena, const pcs_quadratic *function,
                           double deadline, float *values, double *bound, bool *timed_out) {
    size_t variables = function->run_starts[function->run_count];
    network net = {.context = context, .slopes = function->slopes};
    literal *finished = NULL;
    PCS_NEW(context, arena, finished, 2 * variables);
    PCS_TRY(build_network(&net, arena, function));
    memset(net.states, 0, 2 * variables * sizeof *net.states);
    PCS_TRY(maximise_flow(&net, deadline, timed_out));
    *bound += net.flow;
    bool complete = !*timed_out && net.flow < INFINITY;
    if (complete) {
        number_components(&net, finished);
    }
    for (size_t v = 0; v < variables; v++) {
        uint32_t zero = net.states[2 * v].level;
        uint32_t one = net.states[2 * v + 1].level;
        values[v] = !complete || zero == one ? 0.5F : (float)(one > zero);
    }
    return PCSEM_OK;
}
