/* Reports give positions as the user's file has them. */
#ifndef PCS_REPORT_COORDINATES_H
#define PCS_REPORT_COORDINATES_H

#include "scene/scene.h"
#include "segment/segments.h"

static inline void pcs_scene_coordinates(const pcsem_segments *segments, pcs_vec local,
                                         double out[3]) {
    pcs_frame_to_input(&segments->frame, (float[]){local[0], local[1], local[2]}, out);
    for (int axis = 0; axis < 3; axis++) {
        out[axis] /= segments->view.scene->units[axis];
    }
}

#endif
