/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef PCS_BASE_RANDOM_H
#define PCS_BASE_RANDOM_H

#include <stdint.h>

typedef struct pcs_random {
    uint64_t state;
} pcs_random;

static inline uint64_t pcs_hash(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

static inline uint64_t pcs_random_bits(pcs_random *random) {
    random->state += 0x9e3779b97f4a7c15U;
    return pcs_hash(random->state);
}

/* In [0, 1). */
static inline double pcs_random_unit(pcs_random *random) {
    return (double)(pcs_random_bits(random) >> 11) * 0x1p-53;
}

/* In [0, limit). */
static inline uint32_t pcs_random_below(pcs_random *random, uint32_t limit) {
    return (uint32_t)(((pcs_random_bits(random) >> 32) * limit) >> 32);
}

#endif
