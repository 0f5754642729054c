#include "base/memory.h"

#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 64,
    FIRST_BLOCK = 4096,
    HUGE_PAGE = 2 << 20,
    LARGEST_SHARED_BLOCK = 8 << 20
};

struct pcs_block {
    pcs_block *next;
    uint8_t *data;
    size_t capacity;
    size_t offset;
};

static void *system_allocate(void *user, size_t bytes) {
    (void)user;
    if (bytes < HUGE_PAGE) {
        return malloc(bytes);
    }
    /* Faulting in small pages would cost as much as the work done on them. */
    void *memory = NULL;
    if (posix_memalign(&memory, HUGE_PAGE, bytes) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

static void system_release(void *user, void *memory) {
    (void)user;
    free(memory);
}

pcs_allocator pcs_system_allocator(void) {
    return (pcs_allocator){.allocate = system_allocate, .release = system_release};
}

static size_t align_up(size_t value) {
    return (value + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static void release_blocks(pcs_allocator allocator, pcs_block *block) {
    while (block) {
        pcs_block *next = block->next;
        allocator.release(allocator.user, block);
        block = next;
    }
}

static pcs_block *unlink_smallest_fit(pcs_block **list, size_t bytes) {
    pcs_block **best = NULL;
    for (pcs_block **link = list; *link; link = &(*link)->next) {
        if ((*link)->capacity >= bytes && (!best || (*link)->capacity < (*best)->capacity)) {
            best = link;
        }
    }
    if (!best) {
        return NULL;
    }
    pcs_block *block = *best;
    *best = block->next;
    return block;
}

static pcs_block *new_block(pcs_arena *arena, size_t bytes) {
    /* The spares are all too small, and keeping them would let memory creep up frame by frame. */
    release_blocks(arena->allocator, arena->spare);
    arena->spare = NULL;

    size_t grown = arena->used ? 4 * arena->used->capacity : FIRST_BLOCK;
    size_t capacity = PCS_MAX(bytes + bytes / 8, PCS_MIN(grown, (size_t)LARGEST_SHARED_BLOCK));
    if (PCS_ADDRESS_SANITIZER) {
        capacity = bytes;
    }
    size_t total = sizeof(pcs_block) + ALIGNMENT + capacity;
    pcs_block *block = arena->allocator.allocate(arena->allocator.user, total);
    if (block) {
        uintptr_t start = (uintptr_t)(block + 1);
        block->data = (uint8_t *)(block + 1) + (align_up(start) - start);
        block->capacity = capacity;
    }
    return block;
}

void *pcs_arena_take(pcs_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 8) {
        return NULL;
    }
    pcs_block *block = arena->used;
    if (!block || align_up(block->offset) + bytes > block->capacity) {
        block = unlink_smallest_fit(&arena->spare, bytes);
        block = block ? block : new_block(arena, bytes);
        if (!block) {
            return NULL;
        }
        block->offset = 0;
        block->next = arena->used;
        arena->used = block;
    }
    size_t start = align_up(block->offset);
    block->offset = start + bytes;
    return block->data + start;
}

void *pcs_arena_take_zeroed(pcs_arena *arena, size_t count, size_t size) {
    void *memory = pcs_arena_take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *pcs_arena_copy(pcs_arena *arena, const void *source, size_t count, size_t size) {
    void *memory = pcs_arena_take(arena, count, size);
    return memory && count > 0 ? memcpy(memory, source, count * size) : memory;
}

void pcs_arena_reserve(pcs_arena *arena, size_t bytes) {
    void *start = PCS_ADDRESS_SANITIZER ? NULL : pcs_arena_take(arena, bytes, 1);
    if (start) {
        pcs_arena_trim(arena, start);
    }
}

void pcs_arena_trim(pcs_arena *arena, const void *end) {
    if (!PCS_ADDRESS_SANITIZER) {
        arena->used->offset = (size_t)((const uint8_t *)end - arena->used->data);
    }
}

pcs_mark pcs_arena_mark(const pcs_arena *arena) {
    return (pcs_mark){arena->used, arena->used ? arena->used->offset : 0};
}

void pcs_arena_rewind(pcs_arena *arena, pcs_mark mark) {
    while (arena->used && arena->used != mark.block) {
        pcs_block *block = arena->used;
        arena->used = block->next;
        block->next = arena->spare;
        arena->spare = block;
    }
    if (arena->used) {
        arena->used->offset = mark.offset;
    }
}

void pcs_arena_reset(pcs_arena *arena) {
    pcs_arena_rewind(arena, (pcs_mark){NULL, 0});
}

void pcs_arena_adopt(pcs_arena *arena, pcs_arena *other) {
    pcs_block **end = &arena->used;
    while (*end) {
        end = &(*end)->next;
    }
    *end = other->used;
    other->used = NULL;
}

void pcs_arena_release(pcs_arena *arena) {
    pcs_arena old = *arena;
    arena->used = NULL;
    arena->spare = NULL;
    release_blocks(old.allocator, old.spare);
    release_blocks(old.allocator, old.used);
}

void *pcs_buffer_extend(pcs_buffer *buffer, size_t bytes) {
    if (buffer->failed || bytes > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    size_t size = buffer->size + bytes;
    if (size > buffer->capacity || !buffer->data) {
        size_t capacity = PCS_MAX(size, PCS_MAX(2 * buffer->capacity, (size_t)256));
        uint8_t *data = buffer->allocator.allocate(buffer->allocator.user, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        if (buffer->data) {
            memcpy(data, buffer->data, buffer->size);
            buffer->allocator.release(buffer->allocator.user, buffer->data);
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size = size;
    return buffer->data + size - bytes;
}

void pcs_buffer_append(pcs_buffer *buffer, const void *data, size_t bytes) {
    void *tail = pcs_buffer_extend(buffer, bytes);
    if (tail && bytes > 0) {
        memcpy(tail, data, bytes);
    }
}

void pcs_buffer_release(pcs_buffer *buffer) {
    if (buffer->data) {
        buffer->allocator.release(buffer->allocator.user, buffer->data);
    }
    *buffer = (pcs_buffer){.allocator = buffer->allocator};
}
