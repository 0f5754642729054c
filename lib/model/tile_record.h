/* The part of a point that a tile needs. A record starts with the point's place in its chunk. */
#ifndef PCS_MODEL_TILE_RECORD_H
#define PCS_MODEL_TILE_RECORD_H

#include "model/tile_store.h"

typedef uint16_t pcs_tile_place;

/* Gives `form` the fields of a record. */
pcsem_status pcs_tile_record_design(pcsem_scene *form, const pcsem_scene *like,
                                    pcs_tile_needs needs);

/* Finds the piece's field for each of the form's. Fails if it lacks one. */
pcsem_status pcs_tile_record_match(const pcsem_scene *form, const pcsem_scene *piece,
                                   const pcs_field **sources);

/* Makes the records of a batch of the piece's points, but for their places. */
void pcs_tile_record_fill(const pcs_tile_store *store, const pcsem_scene *piece,
                          const pcs_field *const *sources, size_t first, size_t count,
                          uint8_t *records);

#endif
