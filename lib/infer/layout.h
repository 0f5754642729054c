/* The shape of a field: the order of its nodes, its arcs and parts, and where everything lies. */
#ifndef PCS_INFER_LAYOUT_H
#define PCS_INFER_LAYOUT_H

#include "infer/field.h"

/* An edge as one of its nodes sees it. */
typedef struct pcs_incidence {
    uint32_t end; /* Twice the edge's index, plus one if this node is its second. */
    uint32_t other;
} pcs_incidence;

/* How the problem's nodes and edges map to the field's. */
typedef struct pcs_layout {
    /* Node i's edges to free nodes begin at starts[2i], and those to fixed ones at starts[2i+1]. */
    uint32_t *starts;
    pcs_incidence *incidences;
    uint32_t *places;    /* Of each free node in the field. */
    uint32_t *edge_arcs; /* For an edge between free nodes: its arc from the earlier one. */
    size_t message_count;
    size_t table_count;
} pcs_layout;

/* `counts` has each node's number of choices, none of them zero. */
pcsem_status pcs_lay_out(pcs_field *field, pcs_arena *arena, const pcsem_mrf *problem,
                         const uint32_t *counts, pcs_layout *layout);

#endif
