/* Chooses how many tiles a cloud is cut into, and how wide their margins are. */
#ifndef PCS_MODEL_TILE_PLAN_H
#define PCS_MODEL_TILE_PLAN_H

#include "feature/plan.h"
#include "model/tile_sample.h"

/* The most metres beyond its edge that a tile sees. */
double pcs_widest_margin(const pcs_plan *plan);

/* Whether a quick look shows that labelling the scene whole stays within the limit on memory. */
pcsem_status pcs_surely_fits(const pcsem_scene *scene, const pcs_plan *plan, bool *fits);

/* Tiles that stay within that limit while `held` bytes of the file are in memory. The sample is one
 * of memory, and is settled. */
pcsem_status pcs_plan_tiles(pcs_arena *arena, pcs_tile_sample *sample, const pcs_plan *plan,
                            uint64_t points, size_t held, pcs_tile_map *map);

#endif
