#ifndef PCS_BASE_SORT_H
#define PCS_BASE_SORT_H

#include "base/context.h"

/* A stable, threaded radix sort of `keys`, carrying `values` along. Bits that never differ are
 * free. `scratch` is left as it was. */
pcsem_status pcs_sort(pcsem_context *context, pcs_arena *scratch, uint64_t *keys, uint32_t *values,
                      size_t count);

/* Cuts sorted keys into runs that are equal above bit `shift`. Run r is first[r] up to
 * first[r + 1]. */
pcsem_status pcs_find_runs(pcsem_context *context, pcs_arena *arena, const uint64_t *keys,
                           size_t count, unsigned shift, uint32_t **first, size_t *run_count);

/* For short arrays without NaN. */
void pcs_sort_doubles(double *values, size_t count);

/* The first index whose key is not below `key`. */
static inline size_t pcs_lower_bound(const uint64_t *keys, size_t count, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (keys[middle] < key) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* Items by group. Group g is members[first[g]] up to members[first[g + 1]], ascending. */
typedef struct pcs_groups {
    size_t count;
    uint32_t *of; /* Per item; PCS_NONE is in no group. */
    uint32_t *first;
    uint32_t *members;
} pcs_groups;

/* Fills `first` and `members` from `count` and `of`. */
pcsem_status pcs_groups_list(pcsem_context *context, pcs_arena *arena, size_t item_count,
                             pcs_groups *groups);

#endif
