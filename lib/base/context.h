/* The inside of a context, and how library code fails, logs and allocates through it. */
#ifndef PCS_BASE_CONTEXT_H
#define PCS_BASE_CONTEXT_H

#include "base/compiler.h"
#include "base/memory.h"

#include <locale.h>
#include <pthread.h>

typedef struct pcs_pool pcs_pool;
typedef struct pcs_entry pcs_entry;

enum {
    PCS_MESSAGE_SIZE = 2048
};

struct pcsem_context {
    pcsem_context_options options;
    pcs_arena arena;
    pcs_pool *pool;
    bool hushed; /* An outer stage reports progress for those inside it. */
    pcs_entry *entries;
    locale_t c_locale;
    pthread_mutex_t message_lock;
    char message[PCS_MESSAGE_SIZE];
};

/* A context with empty registries. */
pcsem_status pcs_context_new(pcsem_context **out, const pcsem_context_options *options);

static inline pcs_arena pcs_arena_new(const pcsem_context *context) {
    return (pcs_arena){.allocator = context->arena.allocator};
}

static inline pcs_buffer pcs_buffer_new(const pcsem_context *context) {
    return (pcs_buffer){.allocator = context->arena.allocator};
}

void pcs_set_error(pcsem_context *context, const char *format, ...) PCS_PRINTF(2);

/* Records a message and gives `status`. A macro, so that static analysis sees the value. */
#define PCS_FAIL(context, status, ...)                                                             \
    (pcs_set_error((context), __VA_ARGS__), (pcsem_status)(status))
#define PCS_OUT_OF_MEMORY(context) PCS_FAIL((context), PCSEM_ERROR_MEMORY, "out of memory")

/* Puts "subject: " before the message if `status` is a failure. Returns `status`. */
pcsem_status pcs_blame(pcsem_context *context, pcsem_status status, const char *subject);

#define PCS_TRY(call)                                                                              \
    do {                                                                                           \
        pcsem_status tried_ = (call);                                                              \
        if (tried_ != PCSEM_OK) {                                                                  \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

#define PCS_ALLOCATED(context, pointer)                                                            \
    do {                                                                                           \
        if (!(pointer)) {                                                                          \
            return PCS_OUT_OF_MEMORY(context);                                                     \
        }                                                                                          \
    } while (0)

/* Point `pointer` at `count` new elements, or return from the function with an error. */
#define PCS_NEW(context, arena, pointer, count)                                                    \
    PCS_ALLOCATED(context, (pointer) = pcs_arena_take(arena, count, sizeof *(pointer)))
#define PCS_NEW_ZEROED(context, arena, pointer, count)                                             \
    PCS_ALLOCATED(context, (pointer) = pcs_arena_take_zeroed(arena, count, sizeof *(pointer)))
#define PCS_NEW_COPY(context, arena, pointer, source, count)                                       \
    PCS_ALLOCATED(context, (pointer) = pcs_arena_copy(arena, source, count, sizeof *(pointer)))

/* snprintf with a decimal point, whatever the host's locale. */
int pcs_format(const pcsem_context *context, char *out, size_t size, const char *format, ...)
    PCS_PRINTF(4);

/* Both do nothing off the calling thread. A stage's time runs until the next stage is named. */
void pcs_log(pcsem_context *context, pcsem_log_level level, const char *format, ...) PCS_PRINTF(3);
void pcs_progress(pcsem_context *context, const char *stage, double fraction);

/* PCSEM_ERROR_CANCELLED if the user wants to stop. pcs_parallel polls it before each chunk. */
pcsem_status pcs_poll_cancel(pcsem_context *context);

/* Copies a caller's size-prefixed struct, which may be NULL, shorter or longer than ours. */
pcsem_status pcs_copy_sized(pcsem_context *context, void *out, size_t size, const void *given);
#define PCS_COPY_SIZED(context, out, given) pcs_copy_sized(context, out, sizeof *(out), given)
/* Fills as much of a caller's size-prefixed struct as both sides know of, and leaves its size. */
pcsem_status pcs_give_sized(pcsem_context *context, void *out, const void *value, size_t size);
#define PCS_GIVE_SIZED(context, out, value) pcs_give_sized(context, out, value, sizeof *(value))

/* A clock that never goes back, for durations. */
double pcs_seconds_now(void);

#endif
