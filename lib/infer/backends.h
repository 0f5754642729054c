#ifndef PCS_INFER_BACKENDS_H
#define PCS_INFER_BACKENDS_H

#include "base/context.h"

pcsem_status pcs_register_backends(pcsem_context *context);

#endif
