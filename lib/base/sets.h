/* Disjoint sets that threads join without locks. A set's leader is its least member, so the result
 * does not depend on the order of the joins. */
#ifndef PCS_BASE_SETS_H
#define PCS_BASE_SETS_H

#include "base/sort.h"

#include <stdatomic.h>

typedef struct pcs_sets {
    size_t count;
    atomic_uint *above; /* Each member's way to its leader. */
} pcs_sets;

/* Every member starts alone. */
pcsem_status pcs_sets_new(pcsem_context *context, pcs_arena *arena, size_t count, pcs_sets *sets);

/* The sets as groups, numbered in the order of their leaders. Their members are not yet listed. */
pcsem_status pcs_sets_number(pcsem_context *context, pcs_arena *arena, pcs_sets sets,
                             pcs_groups *groups);

PCS_INLINE unsigned pcs_sets_leader(pcs_sets sets, unsigned member) {
    for (;;) {
        unsigned next = atomic_load_explicit(&sets.above[member], memory_order_relaxed);
        if (next == member) {
            return member;
        }
        unsigned beyond = atomic_load_explicit(&sets.above[next], memory_order_relaxed);
        atomic_store_explicit(&sets.above[member], beyond, memory_order_relaxed);
        member = beyond;
    }
}

PCS_INLINE void pcs_sets_join(pcs_sets sets, unsigned a, unsigned b) {
    for (;;) {
        a = pcs_sets_leader(sets, a);
        b = pcs_sets_leader(sets, b);
        unsigned larger = PCS_MAX(a, b);
        if (a == b || atomic_compare_exchange_weak(&sets.above[larger], &larger, PCS_MIN(a, b))) {
            return;
        }
    }
}

#endif
