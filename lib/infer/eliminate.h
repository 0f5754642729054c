#ifndef PCS_INFER_ELIMINATE_H
#define PCS_INFER_ELIMINATE_H

#include "infer/field.h"

/* Offers the part its optimum and sets `done`, if that takes at most `budget` table entries. */
pcsem_status pcs_eliminate(const pcs_field *field, pcs_part *part, pcs_arena *arena, double budget,
                           bool *done);

#endif
