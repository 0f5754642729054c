/* A list of indices per item, which threads fill in any order without counting first. */
#ifndef PCS_SPACE_LISTS_H
#define PCS_SPACE_LISTS_H

#include "base/context.h"

#include <stdatomic.h>

typedef struct pcs_list {
    uint32_t first;
    uint32_t count;
} pcs_list;

/* The room that one thread has claimed, on a cache line of its own. */
typedef struct pcs_claim {
    _Alignas(64) size_t next;
    size_t end;
} pcs_claim;

typedef struct pcs_lists {
    pcs_list *of;
    uint32_t *entries;
    pcs_claim *claims;
    atomic_size_t claimed;
} pcs_lists;

enum {
    PCS_CLAIM_SIZE = 16384
};

/* `room` covers all the claims: the entries, what each claim leaves unused, and no more than
 * 2^32. Room that is never claimed is never touched, so it costs no memory. */
static inline pcsem_status pcs_lists_new(pcsem_context *context, pcs_arena *arena, size_t items,
                                         size_t room, pcs_lists *lists) {
    size_t threads = pcsem_context_threads(context);
    PCS_NEW(context, arena, lists->of, items);
    PCS_NEW_ZEROED(context, arena, lists->claims, threads);
    PCS_NEW(context, arena, lists->entries, room + threads * PCS_CLAIM_SIZE);
    atomic_init(&lists->claimed, 0);
    return PCSEM_OK;
}

/* Returns the room that was not claimed. Nothing has been taken from `arena` since it was made. */
static inline void pcs_lists_trim(pcs_arena *arena, pcs_lists *lists) {
    pcs_arena_trim(arena, lists->entries + atomic_load(&lists->claimed));
}

/* Room for a list of at most `most` entries. A claim leaves fewer than that unused. */
PCS_INLINE uint32_t *pcs_lists_open(pcs_lists *lists, size_t worker, size_t most) {
    pcs_claim *claim = &lists->claims[worker];
    if (claim->end - claim->next < most) {
        size_t size = PCS_MAX(most, (size_t)PCS_CLAIM_SIZE);
        claim->next = atomic_fetch_add(&lists->claimed, size);
        claim->end = claim->next + size;
    }
    return lists->entries + claim->next;
}

PCS_INLINE void pcs_lists_close(pcs_lists *lists, size_t worker, size_t item, size_t count) {
    pcs_claim *claim = &lists->claims[worker];
    lists->of[item] = (pcs_list){(uint32_t)claim->next, (uint32_t)count};
    claim->next += count;
}

PCS_INLINE const uint32_t *pcs_lists_get(const pcs_lists *lists, size_t item) {
    return lists->entries + lists->of[item].first;
}

#endif
