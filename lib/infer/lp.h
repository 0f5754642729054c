/* The back ends on GLPK. They exist only if PCS_WITH_GLPK is set. */
#ifndef PCS_INFER_LP_H
#define PCS_INFER_LP_H

#include "infer/trws.h"

pcsem_status pcs_lp(pcs_field *field, pcs_arena *arena, pcs_effort effort);
pcsem_status pcs_mip(pcs_field *field, pcs_arena *arena, pcs_effort effort);

#endif
