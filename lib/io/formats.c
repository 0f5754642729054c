#include "io/formats.h"

#include <string.h>

static const pcs_file_format *const FORMATS[] = {&pcs_ply_format, &pcs_pcd_format, &pcs_las_format,
                                                 &pcs_table_format, &pcs_kitti_format};

pcs_text pcs_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return pcs_text_of(dot && !strchr(dot, '/') ? dot + 1 : "");
}

const pcs_file_format *pcs_format_of_name(const char *path) {
    for (size_t i = 0; i < PCS_COUNT(FORMATS); i++) {
        if (pcs_text_among(pcs_extension(path), FORMATS[i]->extensions)) {
            return FORMATS[i];
        }
    }
    return NULL;
}

const pcs_file_format *pcs_format_of_content(pcs_text head) {
    for (size_t i = 0; i < PCS_COUNT(FORMATS); i++) {
        if (FORMATS[i]->recognise && FORMATS[i]->recognise(head)) {
            return FORMATS[i];
        }
    }
    return NULL;
}
