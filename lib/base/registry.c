#include "base/registry.h"

#include <string.h>

enum {
    LONGEST_NAME = 63
};

struct pcs_entry {
    pcs_entry *next;
    pcsem_registry registry;
    const char *name;
    const void *vtable;
};

static const char *const kind_names[] = {"segmenter", "node feature", "edge feature", "back end"};

static const pcs_entry *find(const pcsem_context *context, pcsem_registry registry,
                             const char *name) {
    const pcs_entry *entry = context->entries;
    while (entry && (entry->registry != registry || strcmp(entry->name, name) != 0)) {
        entry = entry->next;
    }
    return entry;
}

static bool is_plain_name(const char *name) {
    size_t length = name ? strlen(name) : 0;
    return length > 0 && length <= LONGEST_NAME &&
           strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") ==
               length;
}

pcsem_status pcs_register(pcsem_context *context, pcsem_registry registry, const void *vtable,
                          size_t size) {
    const char *name = NULL;
    memcpy((void *)&name, (const uint8_t *)vtable + sizeof(size_t), sizeof name);
    if (!is_plain_name(name)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "the %s needs a name of 1 to %d letters, digits, '_', '-' or '.'",
                        kind_names[registry], LONGEST_NAME);
    }
    if (find(context, registry, name)) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "the %s '%s' is already registered",
                        kind_names[registry], name);
    }
    pcs_entry *entry = NULL;
    uint8_t *copy = NULL;
    char *own_name = NULL;
    PCS_NEW(context, &context->arena, entry, 1);
    PCS_NEW_COPY(context, &context->arena, copy, vtable, size);
    PCS_NEW_COPY(context, &context->arena, own_name, name, strlen(name) + 1);
    memcpy(copy + sizeof(size_t), (const void *)&own_name, sizeof own_name);
    *entry = (pcs_entry){NULL, registry, own_name, copy};

    pcs_entry **tail = &context->entries;
    while (*tail) {
        tail = &(*tail)->next;
    }
    *tail = entry;
    return PCSEM_OK;
}

const char *pcsem_context_registered(const pcsem_context *context, pcsem_registry registry,
                                     size_t index) {
    for (const pcs_entry *entry = context->entries; entry; entry = entry->next) {
        if (entry->registry == registry && index-- == 0) {
            return entry->name;
        }
    }
    return NULL;
}

const void *pcs_lookup(pcsem_context *context, pcsem_registry registry, const char *name) {
    const pcs_entry *found = find(context, registry, name);
    if (found) {
        return found->vtable;
    }
    char known[PCS_MESSAGE_SIZE / 2] = "";
    for (const pcs_entry *entry = context->entries; entry; entry = entry->next) {
        if (entry->registry == registry) {
            size_t length = strlen(known);
            pcs_format(context, known + length, sizeof known - length, "%s%s", length ? ", " : "",
                       entry->name);
        }
    }
    pcs_set_error(context, "unknown %s '%s'; registered: %s", kind_names[registry], name, known);
    return NULL;
}
