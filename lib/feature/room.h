/* What the indoor features take as given: the floor, the cameras and the scene's boundary. */
#ifndef PCS_FEATURE_ROOM_H
#define PCS_FEATURE_ROOM_H

#include "feature/papers.h"

#include <math.h>

enum {
    PCS_SECTORS = 360,
    PCS_STRAY_POINTS = 10 /* A segment with no more does not show how far the scene goes. */
};

/* How one segment was seen. */
typedef struct pcs_sight {
    pcs_vec camera;
    pcs_vec normal; /* Turned towards the camera. */
    uint32_t view;  /* The RGB-D frame that gave most of its points, or PCS_NONE. */
    float margin;   /* Its voxels' mean distance to the boundary. */
} pcs_sight;

typedef struct pcs_room {
    float floor;
    pcs_vec centre;              /* The mean camera, or a stand-in for one. */
    pcs_vec heading;             /* Where the sectors start; it turns with the scene. */
    float boundary[PCS_SECTORS]; /* The greatest horizontal range from the centre. */
    pcs_sight *sights;           /* By segment. */
} pcs_room;

/* Sets segments->room, unless it is set. */
pcsem_status pcs_need_room(pcsem_segments *segments);

/* The `prepare` and `reach` of a feature that reads segments->room. */
pcsem_status pcs_prepare_room(const pcsem_setup *setup, pcsem_segments *segments, void **state);
double pcs_room_reach(const pcsem_setup *setup);

/* The horizontal distance from a position out to the boundary; negative beyond it. */
float pcs_room_margin(const pcs_room *room, pcs_vec position);

PCS_INLINE float pcs_horizontal_length(pcs_vec vector) {
    return sqrtf(vector[0] * vector[0] + vector[1] * vector[1]);
}

#endif
