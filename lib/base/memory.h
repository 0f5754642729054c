/* Memory. Nearly all of it lives in arenas: a function takes what it needs and returns early on any
 * failure, and the arena's owner releases everything at once. A rewound arena keeps its blocks, so
 * repeated work stops allocating. One thread uses an arena at a time. */
#ifndef PCS_BASE_MEMORY_H
#define PCS_BASE_MEMORY_H

#include <pcsem/context.h>

#include <stdbool.h>

typedef struct pcs_allocator {
    void *user;
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
} pcs_allocator;

pcs_allocator pcs_system_allocator(void);

typedef struct pcs_block pcs_block;

typedef struct pcs_arena {
    pcs_allocator allocator;
    pcs_block *used; /* Newest first. */
    pcs_block *spare;
} pcs_arena;

typedef struct pcs_mark {
    pcs_block *block;
    size_t offset;
} pcs_mark;

/* Aligned to 64 bytes and not cleared. NULL only on overflow or when the allocator refuses. */
void *pcs_arena_take(pcs_arena *arena, size_t count, size_t size);
void *pcs_arena_take_zeroed(pcs_arena *arena, size_t count, size_t size);
void *pcs_arena_copy(pcs_arena *arena, const void *source, size_t count, size_t size);

/* Puts the next `bytes` in one block, so that what is rewound is reused without fresh pages. It is
 * only a hint: pages that are never touched cost nothing, and a refusal shows later. */
void pcs_arena_reserve(pcs_arena *arena, size_t bytes);
/* Gives back the newest allocation's bytes from `end` on. */
void pcs_arena_trim(pcs_arena *arena, const void *end);

pcs_mark pcs_arena_mark(const pcs_arena *arena);
void pcs_arena_rewind(pcs_arena *arena, pcs_mark mark);
void pcs_arena_reset(pcs_arena *arena);

/* Makes all that is in `other` part of `arena`, as if it had been taken first. */
void pcs_arena_adopt(pcs_arena *arena, pcs_arena *other);

/* Returns every block to the allocator. The arena may itself live in one of them. */
void pcs_arena_release(pcs_arena *arena);

/* A growing array of bytes, for results whose size is not known beforehand. */
typedef struct pcs_buffer {
    pcs_allocator allocator;
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed; /* Stays set, so a run of appends needs one check. */
} pcs_buffer;

/* Adds `bytes` unset bytes and returns them, or NULL. Earlier pointers into the buffer go stale. */
void *pcs_buffer_extend(pcs_buffer *buffer, size_t bytes);
void pcs_buffer_append(pcs_buffer *buffer, const void *data, size_t bytes);
void pcs_buffer_release(pcs_buffer *buffer);

#endif
