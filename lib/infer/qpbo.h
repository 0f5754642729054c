#ifndef PCS_INFER_QPBO_H
#define PCS_INFER_QPBO_H

#include "infer/trws.h"

/* For a field whose nodes all have two choices. */
pcsem_status pcs_qpbo(pcs_field *field, pcs_arena *arena, pcs_effort effort);

/* For PCSEM_RULE_ANY_NUMBER. It keeps each edge's table whole, which a field would not. */
pcsem_status pcs_qpbo_any_number(pcsem_context *context, pcs_arena *arena, const pcsem_mrf *problem,
                                 double deadline, pcsem_mrf_result *result);

#endif
