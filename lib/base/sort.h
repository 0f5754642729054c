#ifndef PCS_BASE_SORT_H
#define PCS_BASE_SORT_H

#include "base/context.h"

/* A stable, threaded radix sort of `keys`, carrying `values` along. Bits that never differ are
 * free. `scratch` is left as it was. */
pcsem_status pcs_sort(pcsem_context *context, pcs_arena *scratch, uint64_t *keys, uint32_t *values,
                      size_t count);

#endif
