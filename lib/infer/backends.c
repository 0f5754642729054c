#include "infer/backends.h"

pcsem_status pcs_register_backends(pcsem_context *context) {
    (void)context;
    return PCSEM_OK;
}
