/* The features of Koppula et al. (2011) and of Shapovalov and Velizhev (2011). */
#ifndef PCS_FEATURE_PAPERS_H
#define PCS_FEATURE_PAPERS_H

#include "segment/paper_segmenters.h"

/* Registers both papers' segmenters and features. */
pcsem_status pcs_register_paper_parts(pcsem_context *context);

extern const pcsem_feature pcs_feature_hsv;
extern const pcsem_feature pcs_feature_hog;
extern const pcsem_feature pcs_feature_form;
extern const pcsem_feature pcs_feature_place;
extern const pcsem_feature pcs_feature_spectral;
extern const pcsem_feature pcs_feature_directional;
extern const pcsem_feature pcs_feature_spin_image;
extern const pcsem_feature pcs_feature_angular_spin_image;
extern const pcsem_feature pcs_feature_cylinder;

extern const pcsem_feature pcs_feature_hsv_difference;
extern const pcsem_feature pcs_feature_coplanarity;
extern const pcsem_feature pcs_feature_arrangement;
extern const pcsem_feature pcs_feature_medoid_pair;

#define PCS_NAME_COLUMN(setup, column, ...)                                                        \
    pcs_format((setup)->context, (column)->name, sizeof(column)->name, __VA_ARGS__)

/* A parameter as a count. A width is asked for before `prepare` can refuse a wild value. */
static inline size_t pcs_count_parameter(const pcsem_setup *setup, const pcs_limits *limits,
                                         size_t index) {
    double value = setup->parameters[index];
    return (size_t)(value >= limits[index].least ? PCS_MIN(value, limits[index].most)
                                                 : limits[index].least);
}

PCS_INLINE float *pcs_batch_row(const pcsem_batch *batch, size_t item) {
    return batch->out + (item - batch->first) * batch->stride;
}

#endif
