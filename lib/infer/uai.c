/* UAI files: a type, the variables' sizes, each factor's variables, then each factor's table, with
 * its last variable running fastest. Tokens are separated by any white space. */
#include "infer/problem.h"
#include "io/input.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    LARGEST_FILE = INT32_MAX,
    MOST_NODE_COSTS = 1 << 27,
    QUOTED = 20,
    NUMBERS_BETWEEN_POLLS = 1 << 16
};

typedef struct uai_problem {
    pcsem_mrf mrf; /* First, so that the caller's pointer is ours. */
    pcs_arena arena;
    uint32_t *sizes;
    float *node_costs;
    uint32_t *edges;
    float **tables;
} uai_problem;

typedef struct scope {
    uint32_t count;
    uint32_t variables[2];
} scope;

typedef struct reader {
    pcsem_context *context;
    const char *text;
    const char *next;
    const char *end;
    size_t numbers;
} reader;

static const char spaces[] = " \t\r\n\f\v";

static pcsem_status refuse(const reader *in, const char *wanted) {
    if (in->next == in->end) {
        return PCS_FAIL(in->context, PCSEM_ERROR_FORMAT, "the file ends where %s should be",
                        wanted);
    }
    size_t line = 1;
    int shown = 0;
    for (const char *c = in->text; c < in->next; c++) {
        line += *c == '\n';
    }
    while (shown < QUOTED && in->next[shown] > ' ' && in->next[shown] <= '~') {
        shown++;
    }
    return PCS_FAIL(in->context, PCSEM_ERROR_FORMAT, "line %zu: expected %s, not '%.*s'", line,
                    wanted, shown, in->next);
}

static void skip(reader *in, size_t length) {
    in->next += length;
    in->next += strspn(in->next, spaces);
}

static pcsem_status read_number(reader *in, const char *wanted, double least, double most,
                                bool whole, double *value) {
    char *after = NULL;
    *value = strtod_l(in->next, &after, in->context->c_locale);
    bool ends = after == in->end || (*after && strchr(spaces, *after));
    if (after == in->next || !ends || !(*value >= least && *value <= most) ||
        (whole && *value != floor(*value))) {
        return refuse(in, wanted);
    }
    skip(in, (size_t)(after - in->next));
    return ++in->numbers % NUMBERS_BETWEEN_POLLS ? PCSEM_OK : pcs_poll_cancel(in->context);
}

static pcsem_status read_count(reader *in, const char *wanted, double least, double most,
                               uint32_t *count) {
    double value = 0;
    PCS_TRY(read_number(in, wanted, least, most, true, &value));
    *count = (uint32_t)value;
    return PCSEM_OK;
}

/* Refuses a count that the rest of the file cannot hold, before memory is taken for it. */
static pcsem_status expect_numbers(const reader *in, size_t count, const char *what) {
    if (count > (size_t)(in->end - in->next + 1) / 2) {
        return PCS_FAIL(in->context, PCSEM_ERROR_FORMAT,
                        "the file is truncated: it is too short for %zu %s", count, what);
    }
    return PCSEM_OK;
}

static pcsem_status read_variables(reader *in, uai_problem *out) {
    skip(in, strncmp(in->next, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    size_t length = strcspn(in->next, spaces);
    const char *type = length == strlen("BAYES") ? "BAYES" : "MARKOV";
    if (length != strlen(type) ||
        strncasecmp_l(in->next, type, length, in->context->c_locale) != 0) {
        return refuse(in, "MARKOV or BAYES, as a UAI file starts");
    }
    skip(in, length);
    uint32_t count = 0;
    PCS_TRY(read_count(in, "the number of variables", 1, UINT32_MAX, &count));
    PCS_TRY(expect_numbers(in, count, "variables"));
    PCS_NEW(in->context, &out->arena, out->sizes, count);
    for (uint32_t i = 0; i < count; i++) {
        PCS_TRY(read_count(in, "a variable's size, from 1 to 4096", 1, PCSEM_MRF_MAX_LABELS,
                           &out->sizes[i]));
        out->mrf.label_count = PCS_MAX(out->mrf.label_count, out->sizes[i]);
    }
    out->mrf.node_count = count;
    if (count * out->mrf.label_count > MOST_NODE_COSTS) {
        return PCS_FAIL(in->context, PCSEM_ERROR_LIMIT,
                        "the variables times their greatest size exceed %d", MOST_NODE_COSTS);
    }
    return PCSEM_OK;
}

static pcsem_status read_scope(reader *in, const uai_problem *problem, uint32_t factor,
                               scope *out) {
    PCS_TRY(read_count(in, "a factor's number of variables", 0, UINT32_MAX, &out->count));
    if (out->count > 2) {
        return PCS_FAIL(in->context, PCSEM_ERROR_UNSUPPORTED,
                        "factor %u has %u variables, and only pairwise models are supported",
                        factor, out->count);
    }
    for (uint32_t n = 0; n < out->count; n++) {
        PCS_TRY(read_count(in, "the index of a variable", 0, (double)problem->mrf.node_count - 1,
                           &out->variables[n]));
    }
    if (out->count == 2 && out->variables[0] == out->variables[1]) {
        return PCS_FAIL(in->context, PCSEM_ERROR_FORMAT, "factor %u names variable %u twice",
                        factor, out->variables[0]);
    }
    return PCSEM_OK;
}

static pcsem_status read_table(reader *in, uai_problem *out, scope factor) {
    uint32_t size = 1;
    for (uint32_t n = 0; n < factor.count; n++) {
        size *= out->sizes[factor.variables[n]];
    }
    PCS_TRY(read_count(in, "the product of a factor's variables' sizes", size, size, &size));
    PCS_TRY(expect_numbers(in, size, "potentials"));
    float *costs = out->node_costs + factor.variables[0] * out->mrf.label_count;
    if (factor.count == 2) {
        PCS_NEW_ZEROED(in->context, &out->arena, costs, size);
        memcpy(out->edges + 2 * out->mrf.edge_count, factor.variables, sizeof factor.variables);
        out->tables[out->mrf.edge_count++] = costs;
    }
    uint32_t copies = factor.count == 0 ? out->sizes[0] : 1; /* A constant goes to variable 0. */
    for (uint32_t n = 0; n < size; n++) {
        double potential = 0;
        PCS_TRY(
            read_number(in, "a potential, finite and not negative", 0, DBL_MAX, false, &potential));
        for (uint32_t k = n; k < n + copies; k++) {
            costs[k] = (float)(costs[k] - log(potential));
        }
    }
    return PCSEM_OK;
}

static void look_up_costs(void *user, size_t edge, const uint32_t *rows, size_t row_count,
                          const uint32_t *columns, size_t column_count, float *costs) {
    const uai_problem *problem = user;
    size_t width = problem->sizes[problem->edges[2 * edge + 1]];
    for (size_t r = 0; r < row_count; r++) {
        for (size_t c = 0; c < column_count; c++) {
            *costs++ = problem->tables[edge][rows[r] * width + columns[c]];
        }
    }
}

static pcsem_status read_problem(pcsem_context *context, const char *text, size_t size,
                                 pcs_arena *scratch, uai_problem *out) {
    reader in = {context, text, text, text + size, 0};
    uint32_t count = 0;
    scope *scopes = NULL;
    PCS_TRY(read_variables(&in, out));
    PCS_TRY(read_count(&in, "the number of factors", 0, UINT32_MAX, &count));
    PCS_TRY(expect_numbers(&in, count, "factors"));
    PCS_NEW_ZEROED(context, scratch, scopes, count);
    for (uint32_t f = 0; f < count; f++) {
        PCS_TRY(read_scope(&in, out, f, &scopes[f]));
    }
    PCS_NEW_ZEROED(context, &out->arena, out->node_costs,
                   out->mrf.node_count * out->mrf.label_count);
    PCS_NEW(context, &out->arena, out->edges, 2 * (size_t)count);
    PCS_NEW(context, &out->arena, out->tables, count);
    for (uint32_t f = 0; f < count; f++) {
        PCS_TRY(read_table(&in, out, scopes[f]));
    }
    return in.next == in.end ? PCSEM_OK : refuse(&in, "the end of the file");
}

pcsem_status pcsem_mrf_read_uai(pcsem_mrf **out, pcsem_context *context, const char *path) {
    *out = NULL;
    if (!path) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "no path was given");
    }
    pcs_arena arena = pcs_arena_new(context);
    uai_problem *problem = NULL;
    PCS_NEW_ZEROED(context, &arena, problem, 1);
    problem->arena = arena;

    pcs_arena scratch = pcs_arena_new(context);
    char *text = NULL;
    size_t size = 0;
    pcsem_status status = pcs_read_file(context, path, LARGEST_FILE, &scratch, &text, &size);
    if (status == PCSEM_OK) {
        status = pcs_blame(context, read_problem(context, text, size, &scratch, problem), path);
    }
    pcs_arena_release(&scratch);
    if (status != PCSEM_OK) {
        pcsem_mrf_free(&problem->mrf);
        return status;
    }
    *out = &problem->mrf;
    problem->mrf.size = sizeof problem->mrf;
    problem->mrf.label_counts = problem->sizes;
    problem->mrf.node_costs = problem->node_costs;
    problem->mrf.edges = problem->edges;
    problem->mrf.compute_edge_costs = look_up_costs;
    problem->mrf.user = problem;
    return PCSEM_OK;
}

void pcsem_mrf_free(pcsem_mrf *problem) {
    if (problem) {
        pcs_arena_release(&((uai_problem *)problem)->arena);
    }
}
