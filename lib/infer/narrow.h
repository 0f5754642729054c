/* A smaller field made from what message passing left open in a part. */
#ifndef PCS_INFER_NARROW_H
#define PCS_INFER_NARROW_H

#include "infer/field.h"

typedef struct pcs_narrowing {
    const pcs_field *field;
    const pcs_part *part; /* Not a tree, and just swept by pcs_trws_part. */
    /* Optional, by place in the part: the nodes to keep. An edge that leaves them counts as its
     * least cost for each inner choice. */
    const uint8_t *kept;
    uint32_t fixed_place; /* A node to hold at fixed_choice, or PCS_NONE. */
    uint32_t fixed_choice;
} pcs_narrowing;

/* The child's problem has a node for each node of the part, and the part's choices as its labels.
 * Its energies equal the part's, if all nodes are kept. */
pcsem_status pcs_narrow(pcs_narrowing how, pcs_arena *arena, pcs_field *child);

/* Puts the child's labelling in the parent's trial, with the parent's own for nodes not kept. */
void pcs_adopt(pcs_narrowing how, const pcs_field *child);

/* Forbids every choice whose belief shows that it cannot lead below `limit`, and returns how many
 * choices are left. */
size_t pcs_forbid_hopeless(const pcs_field *field, const pcs_part *part, double limit);

/* An arc's term of the energy, after the messages have moved costs between the terms. */
float pcs_moved_arc_cost(const pcs_field *field, uint32_t place, uint32_t arc, uint32_t choice,
                         uint32_t other_choice);
/* The least of those over the other node's choices. */
float pcs_least_arc_cost(const pcs_field *field, uint32_t place, uint32_t arc, uint32_t choice);

#endif
