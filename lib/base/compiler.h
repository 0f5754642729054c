/* Vector dispatch and other things that the compiler provides. */
#ifndef PCS_BASE_COMPILER_H
#define PCS_BASE_COMPILER_H

#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "pcsem needs a little-endian machine"
#endif

#ifdef __has_feature
#define PCS_HAS_FEATURE(name) __has_feature(name)
#else
#define PCS_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || PCS_HAS_FEATURE(address_sanitizer)
#define PCS_ADDRESS_SANITIZER 1
#else
#define PCS_ADDRESS_SANITIZER 0
#endif

/* PCS_VECTORISED compiles a static function once per instruction set; the loader picks one. Without
 * contraction or reassociation every copy gives the same bits. Sanitizers start too late for the
 * loader's resolvers. Clang 14 gives resolvers global names, so those names must be unique. */
#if !defined(__x86_64__) || !defined(__GLIBC__) || PCS_ADDRESS_SANITIZER ||                        \
    defined(__SANITIZE_THREAD__) || PCS_HAS_FEATURE(thread_sanitizer)
#define PCS_VECTORISED
#elif defined(__clang__)
/* Clang refuses to pass pcs_floats between an AVX-512 copy and a helper, even an inlined one. */
#define PCS_VECTORISED __attribute__((target_clones("avx2", "default")))
#elif __GNUC__ < 12
#define PCS_VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define PCS_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#endif

/* What a vectorised function calls must be inlined, or it runs on the baseline instruction set. */
#define PCS_INLINE static inline __attribute__((always_inline))

#define PCS_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum {
    PCS_LANES = 16
};

/* Sixteen lanes at any address; narrower machines use several registers. */
typedef float pcs_floats __attribute__((vector_size(64), aligned(4), may_alias));
typedef int32_t pcs_ints __attribute__((vector_size(64), aligned(4), may_alias));

#define PCS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PCS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PCS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* No index. */
#define PCS_NONE UINT32_MAX

#endif
