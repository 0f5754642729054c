#include "base/context.h"

#include "base/threads.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

void pcsem_init(void *sized_struct, size_t size) {
    memset(sized_struct, 0, size);
    memcpy(sized_struct, &size, sizeof size);
}

const char *pcsem_version(void) {
    return PCS_VERSION;
}

pcsem_status pcs_copy_sized(pcsem_context *context, void *out, size_t size, const void *given) {
    enum {
        LARGEST_STRUCT = 4096
    };
    pcsem_init(out, size);
    if (!given) {
        return PCSEM_OK;
    }
    const uint8_t *bytes = given;
    size_t given_size = 0;
    memcpy(&given_size, given, sizeof given_size);
    if (given_size < sizeof given_size || given_size > LARGEST_STRUCT) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a struct's size field is %zu: prepare it with PCSEM_INIT", given_size);
    }
    for (size_t i = size; i < given_size; i++) {
        if (bytes[i] != 0) {
            return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                            "a struct sets a field that pcsem %s does not have", PCS_VERSION);
        }
    }
    memcpy((uint8_t *)out + sizeof size, bytes + sizeof size,
           PCS_MIN(size, given_size) - sizeof size);
    return PCSEM_OK;
}

pcsem_status pcs_give_sized(pcsem_context *context, void *out, const void *value, size_t size) {
    size_t known = 0;
    if (out) {
        memcpy(&known, out, sizeof known);
    }
    if (known < sizeof known) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "prepare the result with PCSEM_INIT");
    }
    memcpy((uint8_t *)out + sizeof known, (const uint8_t *)value + sizeof known,
           PCS_MIN(known, size) - sizeof known);
    return PCSEM_OK;
}

double pcs_seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

pcsem_status pcs_context_new(pcsem_context **out, const pcsem_context_options *options) {
    *out = NULL;
    pcsem_context_options chosen;
    PCS_TRY(PCS_COPY_SIZED(NULL, &chosen, options));
    if (!chosen.allocate != !chosen.release || chosen.threads > PCSEM_MAX_THREADS) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (chosen.threads == 0) {
        chosen.threads = pcs_available_cores();
    }
    pcs_arena arena = {.allocator = pcs_system_allocator()};
    if (chosen.allocate) {
        arena.allocator = (pcs_allocator){chosen.user, chosen.allocate, chosen.release};
    }
    pcsem_context *context = NULL;
    PCS_NEW_ZEROED(NULL, &arena, context, 1);
    context->options = chosen;
    context->arena = arena;
    pthread_mutex_init(&context->message_lock, NULL);
    context->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!context->c_locale || pcs_pool_start(context) != PCSEM_OK) {
        pcsem_context_free(context);
        return PCSEM_ERROR_MEMORY;
    }
    *out = context;
    return PCSEM_OK;
}

void pcsem_context_free(pcsem_context *context) {
    if (!context) {
        return;
    }
    pcs_pool_stop(context);
    if (context->c_locale) {
        freelocale(context->c_locale);
    }
    pthread_mutex_destroy(&context->message_lock);
    pcs_arena_release(&context->arena);
}

size_t pcsem_context_threads(const pcsem_context *context) {
    return context->options.threads;
}

const char *pcsem_context_error(const pcsem_context *context) {
    return context ? context->message : "no context: its options are wrong, or memory ran out";
}

__attribute__((format(printf, 4, 0))) static int format_list(const pcsem_context *context,
                                                             char *out, size_t size,
                                                             const char *format, va_list values) {
    locale_t host = uselocale(context->c_locale);
    int length = vsnprintf(out, size, format, values);
    uselocale(host);
    return length;
}

int pcs_format(const pcsem_context *context, char *out, size_t size, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = format_list(context, out, size, format, values);
    va_end(values);
    return length;
}

void pcs_set_error(pcsem_context *context, const char *format, ...) {
    if (!context) {
        return;
    }
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&context->message_lock);
    /* The values may quote the old message. */
    char message[PCS_MESSAGE_SIZE];
    format_list(context, message, sizeof message, format, values);
    memcpy(context->message, message, strlen(message) + 1);
    pthread_mutex_unlock(&context->message_lock);
    va_end(values);
}

pcsem_status pcsem_context_fail(pcsem_context *context, pcsem_status status, const char *message) {
    return PCS_FAIL(context, status, "%s", message ? message : "an extension failed");
}

pcsem_status pcs_blame(pcsem_context *context, pcsem_status status, const char *subject) {
    if (status != PCSEM_OK && status != PCSEM_ERROR_CANCELLED && subject) {
        pcs_set_error(context, "%s: %s", subject, context->message);
    }
    return status;
}

void pcs_log(pcsem_context *context, pcsem_log_level level, const char *format, ...) {
    if (!context->options.log || pcs_on_pool_thread(context)) {
        return;
    }
    char message[PCS_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    format_list(context, message, sizeof message, format, values);
    va_end(values);
    context->options.log(context->options.user, level, message);
}

void pcs_progress(pcsem_context *context, const char *stage, double fraction) {
    if (context->options.progress && !pcs_on_pool_thread(context) && !context->hushed) {
        context->options.progress(context->options.user, stage, fraction);
    }
}

pcsem_status pcs_poll_cancel(pcsem_context *context) {
    if (context->options.cancel && context->options.cancel(context->options.user)) {
        return PCS_FAIL(context, PCSEM_ERROR_CANCELLED, "cancelled");
    }
    return PCSEM_OK;
}

pcsem_status pcsem_context_poll_cancel(pcsem_context *context) {
    return pcs_poll_cancel(context);
}
