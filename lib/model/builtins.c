/* Making a context is here, at the top of the library, because it registers every built-in. */
#include "feature/families.h"
#include "feature/papers.h"
#include "infer/backends.h"
#include "segment/segmenters.h"

static pcsem_status register_builtins(pcsem_context *context) {
    const pcsem_feature *const node_features[] = {
        &pcs_shape_feature,   &pcs_height_feature,       &pcs_extent_feature, &pcs_channels_feature,
        &pcs_parents_feature, &pcs_surroundings_feature, &pcs_view_feature,   &pcs_grain_feature,
        &pcs_makeup_feature,  &pcs_surface_feature};
    PCS_TRY(pcsem_register_segmenter(context, &pcs_merge_segmenter));
    PCS_TRY(pcsem_register_segmenter(context, &pcs_given_segmenter));
    for (size_t i = 0; i < PCS_COUNT(node_features); i++) {
        PCS_TRY(pcsem_register_node_feature(context, node_features[i]));
    }
    PCS_TRY(pcsem_register_edge_feature(context, &pcs_relation_feature));
    PCS_TRY(pcs_register_paper_parts(context));
    return pcs_register_backends(context);
}

pcsem_status pcsem_context_create(pcsem_context **out, const pcsem_context_options *options) {
    PCS_TRY(pcs_context_new(out, options));
    pcsem_status status = register_builtins(*out);
    if (status != PCSEM_OK) {
        pcsem_context_free(*out);
        *out = NULL;
    }
    return status;
}
