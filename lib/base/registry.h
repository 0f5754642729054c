/* Vtables by kind and name. Every vtable starts with `size_t size; const char *name;`. */
#ifndef PCS_BASE_REGISTRY_H
#define PCS_BASE_REGISTRY_H

#include "base/context.h"

/* Keeps a copy of a full-size vtable and of its name. A name can be taken once. */
pcsem_status pcs_register(pcsem_context *context, pcsem_registry registry, const void *vtable,
                          size_t size);

/* The vtable, or NULL after setting a message that lists the names that exist. */
const void *pcs_lookup(pcsem_context *context, pcsem_registry registry, const char *name);

#endif
