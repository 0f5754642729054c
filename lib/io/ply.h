/* What PLY's reader and writer share. */
#ifndef PCS_IO_PLY_H
#define PCS_IO_PLY_H

#include "io/formats.h"

typedef struct pcs_ply_property {
    pcs_text name;
    pcsem_type type;
    pcsem_type count_type; /* Of a list's length; 0 for a scalar. */
} pcs_ply_property;

typedef struct pcs_ply_element {
    pcs_text name;
    uint64_t count;
    pcs_ply_property *properties;
    size_t property_count;
    /* Binary little-endian, whatever the file's encoding. Of the vertices, only their lists. */
    pcs_bytes body;
} pcs_ply_element;

typedef struct pcs_ply {
    pcs_text header;
    pcs_ply_element *elements;
    size_t element_count;
    pcs_ply_element *vertices;
    size_t *list_starts; /* If vertices have lists, where each one's are in `body`, and the end. */
} pcs_ply;

/* NULL for the 64-bit integers, which PLY lacks. */
const char *pcs_ply_type_name(pcsem_type type);

pcsem_status pcs_ply_open(pcs_reader *reader);

#endif
