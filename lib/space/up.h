/* Which way is up. */
#ifndef PCS_SPACE_UP_H
#define PCS_SPACE_UP_H

#include "scene/scene.h"

/* A unit vector: exactly (0, 0, 1), the one that was given, or an estimate. `scratch` is left as it
 * was found. */
pcsem_status pcs_scene_up(const pcsem_scene *scene, pcs_arena *scratch, double up[3]);

#endif
