#include "base/registry.h"

#include <pcsem/segments.h>

#include <string.h>

static pcsem_status own_parameters(pcsem_context *context, const char **parameters) {
    if (*parameters) {
        char *copy = NULL;
        PCS_NEW_COPY(context, &context->arena, copy, *parameters, strlen(*parameters) + 1);
        *parameters = copy;
    }
    return PCSEM_OK;
}

pcsem_status pcsem_register_segmenter(pcsem_context *context, const pcsem_segmenter *segmenter) {
    pcsem_segmenter whole;
    PCS_TRY(PCS_COPY_SIZED(context, &whole, segmenter));
    if (!whole.segment) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "a segmenter needs a `segment` function");
    }
    PCS_TRY(own_parameters(context, &whole.parameters));
    return pcs_register(context, PCSEM_REGISTRY_SEGMENTER, &whole, sizeof whole);
}

static pcsem_status register_feature(pcsem_context *context, pcsem_registry registry,
                                     const pcsem_feature *feature) {
    pcsem_feature whole;
    PCS_TRY(PCS_COPY_SIZED(context, &whole, feature));
    if (!whole.width || !whole.compute) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "a feature needs `width` and `compute` functions");
    }
    PCS_TRY(own_parameters(context, &whole.parameters));
    return pcs_register(context, registry, &whole, sizeof whole);
}

pcsem_status pcsem_register_node_feature(pcsem_context *context, const pcsem_feature *feature) {
    return register_feature(context, PCSEM_REGISTRY_NODE_FEATURE, feature);
}

pcsem_status pcsem_register_edge_feature(pcsem_context *context, const pcsem_feature *feature) {
    return register_feature(context, PCSEM_REGISTRY_EDGE_FEATURE, feature);
}
