/* The surroundings of each segment's medoid, which spin images and cylinders summarise. */
#ifndef PCS_FEATURE_SUPPORT_H
#define PCS_FEATURE_SUPPORT_H

#include "feature/papers.h"

enum {
    PCS_MOST_SUPPORT = 1024 /* The widest radius, in voxels. */
};

typedef struct pcs_support {
    const pcs_medoids *medoids;
    const pcs_samples *samples;
    float radius;
} pcs_support;

/* In metres, from the first two parameters: "radius", or if that is 0, "voxels". */
static inline double pcs_support_radius(const pcsem_setup *setup) {
    return setup->parameters[0] > 0 ? PCS_MAX(setup->parameters[0], setup->voxel)
                                    : setup->parameters[1] * setup->voxel;
}

/* Makes `*state` a pcs_support whose samples resolve `steps` steps along the radius, so that the
 * work for one segment is bounded however wide the support is. */
static inline pcsem_status pcs_prepare_support(const pcsem_setup *setup, pcsem_segments *segments,
                                               size_t steps, void **state) {
    pcs_support *support = NULL;
    PCS_NEW(setup->context, &segments->arena, support, 1);
    *state = support;
    support->radius = (float)pcs_support_radius(setup);
    if (support->radius > (PCS_MOST_SUPPORT + 1) * setup->voxel) {
        return PCS_FAIL(setup->context, PCSEM_ERROR_LIMIT,
                        "a feature's radius can be at most %d voxels, here %g m, not %g m",
                        PCS_MOST_SUPPORT, PCS_MOST_SUPPORT * setup->voxel, (double)support->radius);
    }
    PCS_TRY(pcs_need_medoids(segments, &support->medoids));
    return pcs_need_samples(segments, support->radius / (double)steps, &support->samples);
}

#endif
