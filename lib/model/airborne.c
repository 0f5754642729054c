#include "model/airborne.h"

pcsem_status pcsem_model_airborne(pcsem_model **out, pcsem_context *context) {
    *out = NULL;
    return PCS_FAIL(context, PCSEM_ERROR_UNSUPPORTED,
                    "this build has no built-in model: train one with pcsem train");
}

pcsem_status pcs_airborne_choose(pcsem_context *context, pcs_arena *scratch,
                                 const pcsem_model *chain, const pcsem_scene *scene,
                                 const pcsem_model **out) {
    (void)context;
    (void)scratch;
    (void)scene;
    *out = chain;
    return PCSEM_OK;
}
