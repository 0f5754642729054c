#ifndef PCS_INFER_EXACT_H
#define PCS_INFER_EXACT_H

#include "infer/trws.h"

pcsem_status pcs_exact(pcs_field *field, pcs_arena *arena, pcs_effort effort);

#endif
