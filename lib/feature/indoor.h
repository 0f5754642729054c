/* The columns of "place" and "arrangement" that depend on position alone. Object search works them
 * out for segments that it only imagines. */
#ifndef PCS_FEATURE_INDOOR_H
#define PCS_FEATURE_INDOOR_H

#include "feature/room.h"

enum {
    PCS_PLACE_HEIGHT,
    PCS_PLACE_MARGIN
};

/* Those of "arrangement" come first in its rows. */
enum {
    PCS_APART_HORIZONTALLY,
    PCS_APART_VERTICALLY,
    PCS_APART_GAP,
    PCS_APART_IN_FRONT,
    PCS_APART_WIDTH
};

/* Where a segment is. */
typedef struct pcs_position {
    pcs_vec centroid;
    float range; /* Horizontally, from its camera. */
} pcs_position;

PCS_INLINE pcs_position pcs_position_seen(pcs_vec centroid, pcs_vec camera) {
    return (pcs_position){centroid, pcs_horizontal_length(centroid - camera)};
}

PCS_INLINE pcs_position pcs_position_of(const pcsem_segments *segments, size_t segment) {
    return pcs_position_seen(pcs_centroid(segments, segment),
                             segments->room->sights[segment].camera);
}

PCS_INLINE void pcs_describe_place(const pcs_room *room, pcs_vec centroid, float margin,
                                   float *row) {
    row[PCS_PLACE_HEIGHT] = centroid[2] - room->floor;
    row[PCS_PLACE_MARGIN] = margin;
}

PCS_INLINE void pcs_describe_apart(pcs_position from, pcs_position to, float gap, float *row) {
    pcs_vec offset = from.centroid - to.centroid;
    row[PCS_APART_HORIZONTALLY] = pcs_horizontal_length(offset);
    row[PCS_APART_VERTICALLY] = offset[2];
    row[PCS_APART_GAP] = gap;
    row[PCS_APART_IN_FRONT] = from.range - to.range;
}

#endif
