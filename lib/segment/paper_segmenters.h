/* The segmenters of the two papers, and what they share with those papers' features. */
#ifndef PCS_SEGMENT_PAPER_SEGMENTERS_H
#define PCS_SEGMENT_PAPER_SEGMENTERS_H

#include "scene/scene.h"
#include "segment/search.h"

extern const pcsem_segmenter pcs_segmenter_grow;
extern const pcsem_segmenter pcs_segmenter_rtree;

typedef struct pcs_limits {
    const char *name;
    double least;
    double most;
} pcs_limits;

/* Fails, naming `owner`, unless each of the first `count` parameters is within its limits. */
static inline pcsem_status pcs_check_parameters(const pcsem_setup *setup, const char *owner,
                                                const pcs_limits *limits, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = setup->parameters[i];
        if (!(value >= limits[i].least && value <= limits[i].most)) {
            return PCS_FAIL(setup->context, PCSEM_ERROR_ARGUMENT,
                            "%s: %s must be from %g to %g, not %g", owner, limits[i].name,
                            limits[i].least, limits[i].most, value);
        }
    }
    return PCSEM_OK;
}

/* Where the sensor stood, in local metres: that of an RGB-D view or, for NULL, the scene's own. */
static inline bool pcs_local_camera(const pcsem_segments *segments, const pcs_view *view,
                                    pcs_vec *camera) {
    double input[3];
    if (!pcs_scene_camera(segments->view.scene, view ? view->first : 0, input)) {
        return false;
    }
    float local[3];
    pcs_frame_to_local(&segments->frame, input, local);
    *camera = (pcs_vec){local[0], local[1], local[2], 0};
    return true;
}

#endif
