/* A field as a linear or mixed-integer program, solved by GLPK. */
#ifndef PCS_INFER_PROGRAM_H
#define PCS_INFER_PROGRAM_H

#include "infer/field.h"

typedef struct pcs_program {
    const pcs_field *field; /* A mixed-integer search starts from its choices. */
    bool integer;
    double ceiling; /* Pairs of choices that cost this much, or more, are left out. */
    double deadline;

    double *values; /* The caller's room, laid out as the field's costs. */
    bool has_values;
    bool finished; /* With no values, the program is infeasible. */
    double bound;  /* Without the field's constant. */
} pcs_program;

pcsem_status pcs_program_solve(pcs_program *program, pcs_arena *arena);

#endif
