#ifndef PCS_SEGMENT_SEGMENTERS_H
#define PCS_SEGMENT_SEGMENTERS_H

#include "segment/segments.h"

extern const pcsem_segmenter pcs_merge_segmenter;
extern const pcsem_segmenter pcs_given_segmenter;

#endif
