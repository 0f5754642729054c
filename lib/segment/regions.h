/* A graph of regions: first the voxels, then groups of them, then groups of those. */
#ifndef PCS_SEGMENT_REGIONS_H
#define PCS_SEGMENT_REGIONS_H

#include "segment/segments.h"

/* What a region looks like and where it is. Positions wrap, which leaves differences right. */
typedef int16_t pcs_descriptor __attribute__((vector_size(32), aligned(2), may_alias));
typedef uint16_t pcs_wrapping __attribute__((vector_size(32), aligned(2), may_alias));

enum {
    PCS_DESCRIPTOR_UNIT = 256,
    PCS_ANCESTORS_REACH = 64 /* In voxels. */
};

/* Some of a descriptor's lanes. The five before them are the normal's outer product. */
enum {
    PCS_LOOK_LINEARITY = 5,
    PCS_LOOK_SCATTER,
    PCS_LOOK_RED = 8, /* Then green, blue and intensity. */
    PCS_LOOK_NOT_LAST = 12
};

struct pcs_regions {
    size_t count;
    pcs_descriptor *descriptors;
    /* Set when the regions are voxels; the rest is then unused. */
    const pcs_pyramid *pyramid;
    float *sizes;    /* In voxels. */
    pcs_lists links; /* Pairs: a neighbour, and how many pairs of voxels touch. */
};

PCS_INLINE pcs_ints pcs_descriptor_difference(const pcs_descriptor *a, const pcs_descriptor *b) {
    return __builtin_convertvector((pcs_descriptor)((pcs_wrapping)*a - (pcs_wrapping)*b), pcs_ints);
}

PCS_INLINE uint32_t pcs_descriptor_distance(const pcs_descriptor *a, const pcs_descriptor *b) {
    const int16_t *left = (const int16_t *)a;
    const int16_t *right = (const int16_t *)b;
    uint32_t sum = 0;
#pragma GCC unroll 1
    for (int i = 0; i < PCS_LANES; i++) {
        int16_t difference = (int16_t)(left[i] - right[i]);
        sum += (uint32_t)(difference * difference);
    }
    return sum;
}

/* The voxels as regions, in the segments' scratch arena. */
pcsem_status pcs_regions_of_voxels(pcsem_segments *segments, pcs_regions *out);

/* One region for each group. */
pcsem_status pcs_regions_group(pcsem_context *context, pcs_arena *arena, pcs_arena *scratch,
                               const pcs_regions *from, const pcs_groups *groups, pcs_regions *out);

pcsem_status pcs_segments_need_regions(pcsem_segments *segments);

/* Sets `ancestors`, by merging the segments on, twice. */
pcsem_status pcs_segments_need_ancestors(pcsem_segments *segments);

#endif
