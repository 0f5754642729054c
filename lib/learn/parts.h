/* The inside of a network. */
#ifndef PCS_LEARN_PARTS_H
#define PCS_LEARN_PARTS_H

#include "learn/head.h"

struct pcs_network {
    pcs_network_info info;
    pcs_map node_map;
    pcs_map edge_map; /* Has no kind if the network reads no edges. */
    pcs_head classes;
    pcs_head attributes; /* Has no labels if there are none. */
};

/* Refuses options that are out of range. */
pcsem_status pcs_learn_options_check(pcsem_context *context, const pcsem_learn_options *options);

/* Gives the maps their kinds and inputs, from the network's info. */
void pcs_network_name_maps(pcs_network *network);

#endif
