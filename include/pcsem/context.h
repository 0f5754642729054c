/* Contexts, errors and the conventions that every header follows.
 *
 * - A call that can fail returns a pcsem_status, and pcsem_context_error() then names the cause.
 * - A call that makes a handle takes its address first and sets it to NULL on failure. The caller
 *   releases it with the type's _free call, which accepts NULL.
 * - A struct that starts with `size` is prepared with PCSEM_INIT, as is each element of an array of
 *   them. Zero is each field's default, and a NULL options pointer means all defaults.
 * - Any other pointer must not be NULL, unless its comment allows that.
 * - Arguments are copied or used only during the call, unless its comment says otherwise.
 * - Later releases may append fields to structs, and add values to enums.
 */
#ifndef PCSEM_CONTEXT_H
#define PCSEM_CONTEXT_H

#include <stddef.h>
#include <stdint.h>

/** The version of these headers. pcsem_version() gives that of the library. */
#define PCSEM_VERSION_MAJOR 1
#define PCSEM_VERSION_MINOR 0
#define PCSEM_VERSION_PATCH 0

#if defined(__GNUC__)
#define PCSEM_API __attribute__((visibility("default")))
#else
#define PCSEM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The outcome of a call. */
typedef enum pcsem_status {
    PCSEM_OK = 0,
    PCSEM_ERROR_ARGUMENT = 1,    /**< An argument or option is wrong. */
    PCSEM_ERROR_MEMORY = 2,      /**< The allocator refused. */
    PCSEM_ERROR_IO = 3,          /**< A file could not be opened, read or written. */
    PCSEM_ERROR_FORMAT = 4,      /**< A file is damaged, ambiguous or of the wrong kind. */
    PCSEM_ERROR_DATA = 5,        /**< The data does not suit the job: no labels, say. */
    PCSEM_ERROR_LIMIT = 6,       /**< A documented limit is exceeded. */
    PCSEM_ERROR_UNSUPPORTED = 7, /**< This build or back end cannot do it. */
    PCSEM_ERROR_CANCELLED = 8    /**< The cancel callback asked to stop. */
} pcsem_status;

/** Zeroes a struct that starts with `size_t size`, and records that size. */
PCSEM_API void pcsem_init(void *sized_struct, size_t size);

/** Gives an option struct or vtable its defaults: `PCSEM_INIT(&options)`. */
#define PCSEM_INIT(pointer) pcsem_init((pointer), sizeof *(pointer))

/** The library's version, as "MAJOR.MINOR.PATCH". */
PCSEM_API const char *pcsem_version(void);

/** How much a log message matters. */
typedef enum pcsem_log_level {
    PCSEM_LOG_WARNING = 0,
    PCSEM_LOG_INFO = 1,
    PCSEM_LOG_DEBUG = 2
} pcsem_log_level;

/** The most threads that one context runs. */
#define PCSEM_MAX_THREADS 1024

/** How a context runs and reports. */
typedef struct pcsem_context_options {
    size_t size;
    /** Threads to work on, the caller's included; 0 is one per available core. */
    size_t threads;
    /** Passed to every callback below. */
    void *user;
    /** Receives messages, on the calling thread. */
    void (*log)(void *user, pcsem_log_level level, const char *message);
    /** Receives the running stage and how much of it is done, 0 to 1, on the calling thread. */
    void (*progress)(void *user, const char *stage, double fraction);
    /** Polled often, from any of the context's threads; non-zero stops the running call. */
    int (*cancel)(void *user);
    /** Replace malloc and free; set both or neither. Called from any of the context's threads. */
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
} pcsem_context_options;

/** Threads, callbacks, registries and the last error. One thread uses a context at a time, and it
 *  outlives the handles made from it. Only a pcsem_model may be shared between contexts. */
typedef struct pcsem_context pcsem_context;

/** Makes a context with the built-in segmenters, features and back ends registered. */
PCSEM_API pcsem_status pcsem_context_create(pcsem_context **out,
                                            const pcsem_context_options *options);

/** Stops the context's threads and frees it. */
PCSEM_API void pcsem_context_free(pcsem_context *context);

/** Why the last failed call failed. The context owns the text, until the next failure. With NULL,
 *  it says why pcsem_context_create() fails. */
PCSEM_API const char *pcsem_context_error(const pcsem_context *context);

/** Lets an extension explain its failure, from any of the context's threads. Returns `status`. */
PCSEM_API pcsem_status pcsem_context_fail(pcsem_context *context, pcsem_status status,
                                          const char *message);

/** Lets a slow extension ask the cancel callback, from any of the context's threads. If this gives
 *  PCSEM_ERROR_CANCELLED, return that. */
PCSEM_API pcsem_status pcsem_context_poll_cancel(pcsem_context *context);

/** How many threads the context works on. */
PCSEM_API size_t pcsem_context_threads(const pcsem_context *context);

/** What a context's registries hold. */
typedef enum pcsem_registry {
    PCSEM_REGISTRY_SEGMENTER = 0,
    PCSEM_REGISTRY_NODE_FEATURE = 1,
    PCSEM_REGISTRY_EDGE_FEATURE = 2,
    PCSEM_REGISTRY_BACKEND = 3
} pcsem_registry;

/** The name of a registry's entry `index`, or NULL past its end. The context owns the text. */
PCSEM_API const char *pcsem_context_registered(const pcsem_context *context,
                                               pcsem_registry registry, size_t index);

#ifdef __cplusplus
}
#endif

#endif
