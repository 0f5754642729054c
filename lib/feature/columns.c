#include "feature/families.h"

static bool is_used(const pcsem_setup *setup, const pcs_optional_column *column) {
    return !column->needs || (column->needs & setup->channels);
}

size_t pcs_list_columns(const pcsem_setup *setup, const pcs_optional_column *columns, size_t count,
                        uint8_t *used) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        used[listed] = (uint8_t)i;
        listed += is_used(setup, &columns[i]);
    }
    return listed;
}

void pcs_name_column(const pcsem_setup *setup, const pcs_optional_column *columns,
                     const char *prefix, size_t index, pcsem_column *out) {
    while (!is_used(setup, columns) || index-- > 0) {
        columns++;
    }
    pcs_format(setup->context, out->name, sizeof out->name, "%s_%s", prefix, columns->name);
    out->flags =
        columns->needs & setup->channels & PCSEM_CHANNEL_COLOUR ? PCSEM_COLUMN_APPEARANCE : 0;
}
