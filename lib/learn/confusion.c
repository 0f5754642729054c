#include "learn/confusion.h"

#include <math.h>
#include <string.h>

pcsem_status pcs_confusion_new(pcsem_context *context, pcs_arena *arena, size_t class_count,
                               pcs_confusion *confusion) {
    confusion->class_count = class_count;
    PCS_NEW_ZEROED(context, arena, confusion->cells, class_count * (class_count + 1));
    return PCSEM_OK;
}

void pcs_confusion_clear(const pcs_confusion *confusion) {
    size_t count = confusion->class_count;
    memset(confusion->cells, 0, count * (count + 1) * sizeof *confusion->cells);
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/* Rounded up, so that a class of any weight is present. */
static uint64_t as_count(double weight) {
    return (uint64_t)fmin(ceil(weight), 1e18);
}

pcsem_class_score pcs_class_score(double truth, double predicted, double correct) {
    return (pcsem_class_score){.size = sizeof(pcsem_class_score),
                               .truth = as_count(truth),
                               .predicted = as_count(predicted),
                               .correct = as_count(correct),
                               .precision = ratio(correct, predicted),
                               .recall = ratio(correct, truth),
                               .iou = ratio(correct, truth + predicted - correct)};
}

pcsem_class_score pcs_confusion_class(const pcs_confusion *confusion, size_t index) {
    size_t width = confusion->class_count + 1;
    const double *row = confusion->cells + index * width;
    double truth = row[confusion->class_count];
    double predicted = 0;
    for (size_t k = 0; k < confusion->class_count; k++) {
        truth += row[k];
        predicted += confusion->cells[k * width + index];
    }
    return pcs_class_score(truth, predicted, row[index]);
}

pcsem_summary pcs_confusion_summary(const pcs_confusion *confusion) {
    size_t count = confusion->class_count;
    pcsem_summary sums = {.size = sizeof sums};
    double present = 0;
    double decided = 0;
    double undecided = 0;
    double correct = 0;
    double log_recall = 0;
    for (size_t k = 0; k < count; k++) {
        const double *row = confusion->cells + k * (count + 1);
        for (size_t l = 0; l < count; l++) {
            decided += row[l];
        }
        undecided += row[count];
        correct += row[k];
        pcsem_class_score score = pcs_confusion_class(confusion, k);
        if (score.truth > 0) {
            present++;
            sums.macro_precision += score.precision;
            sums.macro_recall += score.recall;
            sums.mean_iou += score.iou;
            log_recall += score.recall > 0 ? log(score.recall) : -INFINITY;
        }
    }
    sums.items = as_count(decided + undecided);
    sums.undecided = as_count(undecided);
    sums.micro_precision = ratio(correct, decided);
    sums.micro_recall = ratio(correct, decided + undecided);
    sums.macro_precision = ratio(sums.macro_precision, present);
    sums.macro_recall = ratio(sums.macro_recall, present);
    sums.mean_iou = ratio(sums.mean_iou, present);
    sums.geometric_recall = present > 0 ? exp(log_recall / present) : 0;
    return sums;
}
