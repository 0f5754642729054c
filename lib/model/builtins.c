/* Making a context is here, at the top of the library, because it registers every built-in. */
#include "infer/backends.h"

static pcsem_status register_builtins(pcsem_context *context) {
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
