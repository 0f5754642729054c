/* A weighted confusion matrix over class indices, and the scores that follow from it. */
#ifndef PCS_LEARN_CONFUSION_H
#define PCS_LEARN_CONFUSION_H

#include "base/context.h"

#include <pcsem/scores.h>

/* A row for each true class; a column for each predicted class, and a last one for "undecided". */
typedef struct pcs_confusion {
    size_t class_count;
    double *cells;
} pcs_confusion;

pcsem_status pcs_confusion_new(pcsem_context *context, pcs_arena *arena, size_t class_count,
                               pcs_confusion *confusion);
void pcs_confusion_clear(const pcs_confusion *confusion);

/* A negative prediction is undecided. */
static inline void pcs_confusion_add(const pcs_confusion *confusion, size_t truth,
                                     int32_t predicted, double weight) {
    size_t column = predicted < 0 ? confusion->class_count : (size_t)predicted;
    confusion->cells[truth * (confusion->class_count + 1) + column] += weight;
}

pcsem_class_score pcs_class_score(double truth, double predicted, double correct);
pcsem_class_score pcs_confusion_class(const pcs_confusion *confusion, size_t index);
pcsem_summary pcs_confusion_summary(const pcs_confusion *confusion);

#endif
