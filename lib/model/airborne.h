/* The built-in model for airborne LiDAR. */
#ifndef PCS_MODEL_AIRBORNE_H
#define PCS_MODEL_AIRBORNE_H

#include "model/model.h"

/* The link of the chain that suits the scene. Fails if the scene is plainly not airborne. */
pcsem_status pcs_airborne_choose(pcsem_context *context, pcs_arena *scratch,
                                 const pcsem_model *chain, const pcsem_scene *scene,
                                 const pcsem_model **out);

#endif
