#include "feature/papers.h"

pcsem_status pcs_register_paper_parts(pcsem_context *context) {
    static const pcsem_feature *const nodes[] = {
        &pcs_feature_hsv,        &pcs_feature_hog,
        &pcs_feature_form,       &pcs_feature_place,
        &pcs_feature_spectral,   &pcs_feature_directional,
        &pcs_feature_spin_image, &pcs_feature_angular_spin_image,
        &pcs_feature_cylinder};
    static const pcsem_feature *const edges[] = {&pcs_feature_hsv_difference,
                                                 &pcs_feature_coplanarity, &pcs_feature_arrangement,
                                                 &pcs_feature_medoid_pair};
    PCS_TRY(pcsem_register_segmenter(context, &pcs_segmenter_grow));
    PCS_TRY(pcsem_register_segmenter(context, &pcs_segmenter_rtree));
    for (size_t i = 0; i < PCS_COUNT(nodes); i++) {
        PCS_TRY(pcsem_register_node_feature(context, nodes[i]));
    }
    for (size_t i = 0; i < PCS_COUNT(edges); i++) {
        PCS_TRY(pcsem_register_edge_feature(context, edges[i]));
    }
    return PCSEM_OK;
}
