/* Rows of features that are computed when they are read, so that no table of them fills memory. */
#ifndef PCS_BASE_ROWS_H
#define PCS_BASE_ROWS_H

#include "base/threads.h"

typedef struct pcs_rows {
    /* Writes the span's rows from the start of `out`. Threads call it side by side. */
    pcsem_status (*compute)(const void *state, pcs_span span, float *out);
    const void *state;
} pcs_rows;

#endif
