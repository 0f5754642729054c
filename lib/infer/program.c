/* Each choice has a variable x_i(k), and a node's add up to 1. In the local polytope, each pair of
 * choices along an edge has a variable too, with
 *
 *     sum over l of x_ij(k,l) = x_i(k),    sum over k of x_ij(k,l) = x_j(l).
 *
 * Between two binary nodes y_i and y_j, as under the any-number rule, one variable z for their
 * product says the same (Koppula and others, 2011, equations 3 and 4):
 *
 *     z <= y_i,    z <= y_j,    y_i + y_j <= z + 1.
 *
 * GLPK prints, aborts on failure, and keeps state per thread that only glp_free_env releases. So it
 * runs on a thread of its own, and its hooks jump out.
 */
#include "infer/program.h"

#include "base/threads.h"

#if PCS_WITH_GLPK

#include <glpk.h>
#include <limits.h>
#include <setjmp.h>
#include <string.h>

enum {
    MILLISECONDS_BETWEEN_POLLS = 100,
    MOST_COLUMNS = 50000000
};

typedef struct session {
    pcs_program *program;
    glp_prob *problem;
    int *first_columns; /* By place. */
    double *start;      /* By column: the field's choices. */
    bool offer_start;
    double unit; /* Of the objective. */
    pcsem_status status;
    char last_words[128];
    jmp_buf escape;
} session;

static int add_column(session *run, double cost, bool at_start) {
    int column = glp_add_cols(run->problem, 1);
    glp_set_col_bnds(run->problem, column, cost < INFINITY ? GLP_LO : GLP_FX, 0, 0);
    glp_set_obj_coef(run->problem, column, cost < INFINITY ? cost : 0);
    run->start[column] = at_start;
    run->offer_start = run->offer_start && !(at_start && cost == INFINITY);
    return column;
}

static int add_row(const session *run, int type, double bound, int count, const int *columns,
                   const double *factors) {
    int row = glp_add_rows(run->problem, 1);
    glp_set_row_bnds(run->problem, row, type, bound, bound);
    glp_set_mat_row(run->problem, row, count, columns, factors);
    return row;
}

static void add_node(session *run, uint32_t place) {
    const pcs_field *field = run->program->field;
    const pcs_node *node = &field->nodes[place];
    int row = add_row(run, GLP_FX, 1, 0, NULL, NULL);
    run->first_columns[place] = glp_get_num_cols(run->problem) + 1;
    for (uint32_t k = 0; k < node->count; k++) {
        int column = add_column(run, pcs_node_costs(field, node)[k], field->choices[place] == k);
        glp_set_mat_col(run->problem, column, 1, (int[]){0, row}, (double[]){0, 1});
        if (run->program->integer) {
            glp_set_col_kind(run->problem, column, GLP_IV);
        }
    }
}

static void raise_cost(const session *run, int column, double rise) {
    glp_set_obj_coef(run->problem, column, glp_get_obj_coef(run->problem, column) + rise);
}

static void add_product(session *run, uint32_t place, const pcs_arc *arc) {
    const pcs_field *field = run->program->field;
    const float *zero = pcs_arc_row(field, arc, 0);
    const float *one = pcs_arc_row(field, arc, 1);
    int first = run->first_columns[place] + 1;
    int second = run->first_columns[arc->other] + 1;
    raise_cost(run, first - 1, zero[0]);
    raise_cost(run, first, one[0]);
    raise_cost(run, second, (double)zero[1] - zero[0]);
    int product = add_column(run, (double)one[1] - one[0] - zero[1] + zero[0],
                             field->choices[place] && field->choices[arc->other]);
    add_row(run, GLP_UP, 0, 2, (int[]){0, product, first}, (double[]){0, 1, -1});
    add_row(run, GLP_UP, 0, 2, (int[]){0, product, second}, (double[]){0, 1, -1});
    add_row(run, GLP_UP, 1, 3, (int[]){0, first, second, product}, (double[]){0, 1, 1, -1});
}

/* Returns the first of the rows that tie an edge's pairs to a node's choices. */
static int add_marginals(const session *run, uint32_t place) {
    int first_row = glp_get_num_rows(run->problem) + 1;
    for (int k = 0; k < (int)run->program->field->nodes[place].count; k++) {
        add_row(run, GLP_FX, 0, 1, (int[]){0, run->first_columns[place] + k}, (double[]){0, -1});
    }
    return first_row;
}

static void add_edge(session *run, uint32_t place, const pcs_arc *arc) {
    const pcs_field *field = run->program->field;
    uint32_t rows = field->nodes[place].count;
    uint32_t columns = field->nodes[arc->other].count;
    const float *zero = pcs_arc_row(field, arc, 0);
    const float *one = pcs_arc_row(field, arc, 1);
    if (rows == 2 && columns == 2 && zero[0] + zero[1] + one[0] + one[1] < INFINITY) {
        add_product(run, place, arc);
        return;
    }
    int own = add_marginals(run, place);
    int other = add_marginals(run, arc->other);
    for (uint32_t k = 0; k < rows; k++) {
        for (uint32_t l = 0; l < columns; l++) {
            float cost = pcs_arc_row(field, arc, k)[l];
            bool at_start = field->choices[place] == k && field->choices[arc->other] == l;
            if (cost < run->program->ceiling || at_start) {
                glp_set_mat_col(run->problem, add_column(run, cost, at_start), 2,
                                (int[]){0, own + (int)k, other + (int)l}, (double[]){0, 1, 1});
            }
        }
    }
}

static void poll_cancel(session *run) {
    run->status = pcs_poll_cancel(run->program->field->context);
    if (run->status != PCSEM_OK) {
        longjmp(run->escape, 1);
    }
}

/* Some of GLPK's tolerances are absolute, so a typical cost is made about 1. */
static void scale_costs(session *run) {
    int columns = glp_get_num_cols(run->problem);
    double exponents = 0;
    double count = 0;
    for (int column = 1; column <= columns; column++) {
        double cost = glp_get_obj_coef(run->problem, column);
        exponents += cost != 0 ? ilogb(cost) : 0;
        count += cost != 0;
    }
    run->unit = exp2(round(exponents / fmax(count, 1)));
    for (int column = 1; column <= columns; column++) {
        glp_set_obj_coef(run->problem, column, glp_get_obj_coef(run->problem, column) / run->unit);
    }
}

static void state_program(session *run) {
    const pcs_field *field = run->program->field;
    run->problem = glp_create_prob();
    for (uint32_t place = 0; place < field->node_count; place++) {
        add_node(run, place);
    }
    for (uint32_t place = 0; place < field->node_count; place++) {
        for (uint32_t a = field->nodes[place].later_arc; a < field->nodes[place].end_arc; a++) {
            add_edge(run, place, &field->arcs[a]);
        }
        poll_cancel(run);
    }
}

static int milliseconds_left(const session *run) {
    double left = 1000 * pcs_seconds_left(run->program->deadline);
    return (int)PCS_MIN(PCS_MAX(left, 0), INT_MAX);
}

static void take_values(const session *run, double (*value_of)(glp_prob *, int)) {
    const pcs_field *field = run->program->field;
    for (uint32_t place = 0; place < field->node_count; place++) {
        double *values = run->program->values + pcs_first_choice(&field->nodes[place]);
        for (int k = 0; k < (int)field->nodes[place].count; k++) {
            values[k] = value_of(run->problem, run->first_columns[place] + k);
        }
    }
    run->program->has_values = true;
}

static void on_search_event(glp_tree *tree, void *user) {
    session *run = user;
    poll_cancel(run);
    if (glp_ios_reason(tree) == GLP_IHEUR && run->offer_start) {
        run->offer_start = false;
        glp_ios_heur_sol(tree, run->start);
    }
    if (glp_ios_reason(tree) == GLP_ISELECT) {
        double bound = run->unit * glp_ios_node_bound(tree, glp_ios_best_node(tree));
        run->program->bound = PCS_MAX(run->program->bound, bound);
    }
}

static void search_integers(session *run) {
    glp_iocp settings;
    glp_init_iocp(&settings);
    settings.tm_lim = milliseconds_left(run);
    settings.br_tech = GLP_BR_MFV;
    settings.cb_func = on_search_event;
    settings.cb_info = run;
    run->program->finished = glp_intopt(run->problem, &settings) == 0;
    int found = glp_mip_status(run->problem);
    if (found == GLP_OPT || found == GLP_FEAS) {
        take_values(run, glp_mip_col_val);
    }
}

static void optimise(session *run) {
    glp_smcp settings;
    glp_init_smcp(&settings);
    settings.meth = GLP_DUALP;
    settings.tm_lim = milliseconds_left(run);
    settings.out_frq = MILLISECONDS_BETWEEN_POLLS;
    run->program->finished = glp_simplex(run->problem, &settings) == 0;
    if (!run->program->finished || glp_get_status(run->problem) != GLP_OPT) {
        return;
    }
    run->program->bound = run->unit * glp_get_obj_val(run->problem);
    if (run->program->integer) {
        search_integers(run);
    } else {
        take_values(run, glp_get_col_prim);
    }
}

/* The simplex method has no callback, but its progress lines arrive here. */
static int on_output(void *user, const char *text) {
    session *run = user;
    if (!strstr(text, "Error detected")) {
        pcs_format(run->program->field->context, run->last_words, sizeof run->last_words, "%.*s",
                   (int)strcspn(text, "\n"), text);
    }
    poll_cancel(run);
    return 1;
}

static void on_failure(void *user) {
    session *run = user;
    run->status = PCS_FAIL(run->program->field->context, PCSEM_ERROR_MEMORY, "GLPK failed: %s",
                           run->last_words);
    longjmp(run->escape, 1);
}

static void *run_session(void *user) {
    session *run = user;
    if (glp_init_env() > 1) {
        run->status = PCS_OUT_OF_MEMORY(run->program->field->context);
        return NULL;
    }
    if (setjmp(run->escape) == 0) {
        glp_term_hook(on_output, run);
        glp_error_hook(on_failure, run);
        state_program(run);
        scale_costs(run);
        optimise(run);
    }
    glp_free_env();
    return NULL;
}

static size_t most_columns(const pcs_field *field) {
    size_t columns = 0;
    for (const pcs_node *node = field->nodes; node < field->nodes + field->node_count; node++) {
        columns += node->count;
        for (uint32_t a = node->later_arc; a < node->end_arc; a++) {
            columns += (size_t)node->count * field->nodes[field->arcs[a].other].count;
        }
    }
    return columns;
}

pcsem_status pcs_program_solve(pcs_program *program, pcs_arena *arena) {
    const pcs_field *field = program->field;
    session run = {.program = program, .offer_start = true};
    size_t columns = most_columns(field);
    if (columns > MOST_COLUMNS) {
        return PCS_FAIL(field->context, PCSEM_ERROR_LIMIT,
                        "the program would have %zu variables, and GLPK is given at most %d: use "
                        "the back end 'trws' or 'exact'",
                        columns, MOST_COLUMNS);
    }
    PCS_NEW(field->context, arena, run.first_columns, field->node_count);
    PCS_NEW(field->context, arena, run.start, columns + 1);

    pthread_t thread;
    if (!pcs_start_thread(&thread, run_session, &run)) {
        return PCS_FAIL(field->context, PCSEM_ERROR_MEMORY, "cannot start a thread for GLPK");
    }
    pthread_join(thread, NULL);
    return run.status;
}

#endif
