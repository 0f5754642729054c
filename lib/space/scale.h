/* The voxel size that suits a scene. */
#ifndef PCS_SPACE_SCALE_H
#define PCS_SPACE_SCALE_H

#include "space/voxels.h"

#define PCS_USUAL_POINTS_PER_VOXEL 2.5

/* Sets `voxel` to the side, in metres, at which voxels hold so many points each; a dense scan
 * gets a larger one, in keeping with the height of what it shows. 0 if there are no points. */
pcsem_status pcs_suggest_voxel(pcsem_context *context, pcs_arena *scratch, const pcsem_scene *scene,
                               double points_per_voxel, double *voxel);

#endif
