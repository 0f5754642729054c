/* The linear relaxation and the integer program, part by part.
 *
 * Message passing goes first. Its bound is a dual solution of the same relaxation, so where it
 * meets the energy both programs are already solved. Elsewhere GLPK starts from its moved costs,
 * and its labelling is the answer if time runs out.
 */
#include "infer/lp.h"

#if PCS_WITH_GLPK

#include "infer/narrow.h"
#include "infer/program.h"

/* GLPK's own tolerance is a hundred times finer. */
#define WHOLE 1e-5
/* GLPK counts whole milliseconds, so it may stop this early. */
#define CLOCK_SLACK 0.003

/* Gives each of the child's nodes its choice of greatest value. */
static void round_values(const pcs_field *child, const double *values) {
    for (uint32_t place = 0; place < child->node_count; place++) {
        const double *own = values + pcs_first_choice(&child->nodes[place]);
        uint32_t *choice = &child->choices[place];
        for (uint32_t k = 0; k < child->nodes[place].count; k++) {
            *choice = own[k] > own[*choice] + WHOLE ? k : *choice;
        }
    }
}

static void set_whole_shares(const pcs_field *field, const pcs_part *part) {
    for (uint32_t place = part->begin; place < part->end; place++) {
        field->shares[pcs_first_choice(&field->nodes[place]) + field->choices[place]] = 1;
    }
}

static void set_half_shares(const pcs_field *field, const pcs_part *part, const pcs_field *child,
                            const double *values) {
    for (const pcs_node *node = child->nodes; node < child->nodes + child->node_count; node++) {
        float *shares = field->shares + pcs_first_choice(&field->nodes[part->begin + node->source]);
        for (size_t k = pcs_first_choice(node); k < pcs_first_choice(node) + node->count; k++) {
            if (values[k] > WHOLE && values[k] < 1 - WHOLE) {
                shares[child->labels[k]] = 0.5F;
            }
        }
    }
}

/* Narrows the part to what could go below `limit`, and runs GLPK on that. */
static pcsem_status run_program(pcs_narrowing how, pcs_arena *arena, pcs_effort effort,
                                double limit, pcs_field *child, pcs_program *program) {
    pcs_forbid_hopeless(how.field, how.part, limit);
    PCS_TRY(pcs_narrow(how, arena, child));
    PCS_NEW(child->context, arena, program->values, (size_t)child->slot_count * PCS_QUAD);
    program->field = child;
    program->ceiling = limit - child->constant;
    program->deadline = effort.deadline;
    if (child->constant >= limit || child->node_count == 0) {
        program->finished = true;
        program->has_values = child->constant < limit;
        return PCSEM_OK;
    }
    PCS_TRY(pcs_trws(child, arena, effort));
    PCS_TRY(pcs_program_solve(program, arena));
    if (program->has_values) {
        round_values(child, program->values);
    }
    return PCSEM_OK;
}

static pcsem_status relax_part(const pcs_field *field, pcs_part *part, pcs_arena *arena,
                               pcs_effort effort) {
    pcs_narrowing how = {field, part, NULL, PCS_NONE, 0};
    pcs_field child;
    pcs_program program = {.integer = false};
    PCS_TRY(run_program(how, arena, effort, INFINITY, &child, &program));
    if (!program.has_values) {
        part->bound = program.finished ? part->energy : part->bound;
        part->timed_out = pcs_seconds_left(effort.deadline) <= CLOCK_SLACK;
        set_whole_shares(field, part);
        return PCSEM_OK;
    }
    pcs_adopt(how, &child);
    part->energy = INFINITY; /* The labels follow the relaxation, even if that is worse. */
    pcs_part_offer(field, part, pcs_part_energy(field, part, field->trial));
    part->bound = child.constant + program.bound;
    set_whole_shares(field, part);
    set_half_shares(field, part, &child, program.values);
    return PCSEM_OK;
}

static pcsem_status branch_part(const pcs_field *field, pcs_part *part, pcs_arena *arena,
                                pcs_effort effort) {
    pcs_narrowing how = {field, part, NULL, PCS_NONE, 0};
    pcs_field child;
    pcs_program program = {.integer = true};
    PCS_TRY(run_program(how, arena, effort, pcs_target(part->energy), &child, &program));
    if (program.has_values) {
        pcs_adopt(how, &child);
        pcs_part_offer(field, part, pcs_part_energy(field, part, field->trial));
    }
    double bound = PCS_MAX(part->bound, child.constant + program.bound);
    part->bound = program.finished ? part->energy : bound;
    part->timed_out = pcs_seconds_left(effort.deadline) <= CLOCK_SLACK;
    return PCSEM_OK;
}

static pcsem_status solve_parts(pcs_field *field, pcs_arena *arena, pcs_effort effort,
                                bool integer) {
    PCS_TRY(pcs_trws(field, arena, effort));
    for (pcs_part *part = field->parts; part < field->parts + field->part_count; part++) {
        pcs_mark mark = pcs_arena_mark(arena);
        bool open = !pcs_part_solved(part);
        part->timed_out = open && pcs_seconds_left(effort.deadline) <= 0;
        if (open && !part->timed_out) {
            PCS_TRY((integer ? branch_part : relax_part)(field, part, arena, effort));
        } else if (!integer) {
            set_whole_shares(field, part);
        }
        pcs_arena_rewind(arena, mark);
    }
    return PCSEM_OK;
}

pcsem_status pcs_lp(pcs_field *field, pcs_arena *arena, pcs_effort effort) {
    PCS_NEW_ZEROED(field->context, arena, field->shares, (size_t)field->slot_count * PCS_QUAD);
    /* Sweeps cost far less than the simplex steps that they save. */
    return solve_parts(field, arena, pcs_full_effort(effort.deadline), false);
}

pcsem_status pcs_mip(pcs_field *field, pcs_arena *arena, pcs_effort effort) {
    return solve_parts(field, arena, effort, true);
}

#endif
