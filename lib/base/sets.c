#include "base/sets.h"

#include "base/threads.h"

enum {
    CHUNK = 16384
};

static pcsem_status stand_alone(void *argument, pcs_span span) {
    const pcs_sets *sets = argument;
    for (size_t member = span.begin; member < span.end; member++) {
        atomic_init(&sets->above[member], (unsigned)member);
    }
    return PCSEM_OK;
}

pcsem_status pcs_sets_new(pcsem_context *context, pcs_arena *arena, size_t count, pcs_sets *sets) {
    sets->count = count;
    PCS_NEW(context, arena, sets->above, count);
    return pcs_parallel(context, count, CHUNK, stand_alone, sets);
}

pcsem_status pcs_sets_number(pcsem_context *context, pcs_arena *arena, pcs_sets sets,
                             pcs_groups *groups) {
    uint32_t *of = NULL;
    uint32_t count = 0;
    PCS_NEW(context, arena, of, sets.count);
    for (size_t member = 0; member < sets.count; member++) {
        unsigned above = atomic_load_explicit(&sets.above[member], memory_order_relaxed);
        of[member] = count;
        of[member] = of[above];
        count += above == member;
    }
    *groups = (pcs_groups){.count = count, .of = of};
    return PCSEM_OK;
}
