/* Scores of a labelling: a confusion matrix and what follows from it. Every ratio is from 0 to 1,
 * and a ratio of nothing is 0, never NaN. */
#ifndef PCSEM_SCORES_H
#define PCSEM_SCORES_H

#include <pcsem/classes.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Counts of true against predicted classes, over any number of scenes or graphs. */
typedef struct pcsem_scores pcsem_scores;

/** The scores of one class or attribute. */
typedef struct pcsem_class_score {
    size_t size;
    uint64_t truth;     /**< Items that have it; 0 if it is absent. */
    uint64_t predicted; /**< Items that were given it. */
    uint64_t correct;   /**< Items that have it and were given it. */
    double precision;
    double recall;
    double iou;
} pcsem_class_score;

/** Scores over all classes. Micro averages pool the items. Macro averages, the mean IoU and the
 *  geometric mean weigh alike each class that is present in the truth. */
typedef struct pcsem_summary {
    size_t size;
    uint64_t items;     /**< Items with a true class. */
    uint64_t undecided; /**< Those of them given no class: they lower recall, not precision. */
    double micro_precision;
    double micro_recall; /**< Also called accuracy. */
    double macro_precision;
    double macro_recall;
    double mean_iou;
    double geometric_recall;
    double attribute_precision; /**< Pooled over attributes; 0 if none were scored. */
    double attribute_recall;
} pcsem_summary;

/** Makes empty scores for a class table, which is copied. */
PCSEM_API pcsem_status pcsem_scores_create(pcsem_scores **out, pcsem_context *context,
                                           const pcsem_classes *classes);

/** Frees the scores. */
PCSEM_API void pcsem_scores_free(pcsem_scores *scores);

/** The scores' own copy of the class table. */
PCSEM_API const pcsem_classes *pcsem_scores_classes(const pcsem_scores *scores);

/** Counts `count` items from their class codes. An item whose true code is not in the table is
 *  skipped; one whose predicted code is not in the table is undecided. */
PCSEM_API pcsem_status pcsem_scores_add(pcsem_scores *scores, const int32_t *truth,
                                        const int32_t *predicted, size_t count);

/** Counts predicted attributes, bit a for attribute a, against those of each true code's class. */
PCSEM_API pcsem_status pcsem_scores_add_attributes(pcsem_scores *scores, const int32_t *truth,
                                                   const uint32_t *predicted, size_t count);

/** A cell of the confusion matrix, by class index. `predicted` equal to the number of classes gives
 *  the undecided items. 0 outside the matrix. */
PCSEM_API uint64_t pcsem_scores_confusion(const pcsem_scores *scores, size_t truth,
                                          size_t predicted);

/** Fills `out`, prepared with PCSEM_INIT, for the class at `index`. */
PCSEM_API pcsem_status pcsem_scores_class(const pcsem_scores *scores, size_t index,
                                          pcsem_class_score *out);

/** Fills `out`, prepared with PCSEM_INIT, for the attribute at `index`. */
PCSEM_API pcsem_status pcsem_scores_attribute(const pcsem_scores *scores, size_t index,
                                              pcsem_class_score *out);

/** Fills `out`, prepared with PCSEM_INIT. */
PCSEM_API pcsem_status pcsem_scores_summary(const pcsem_scores *scores, pcsem_summary *out);

#ifdef __cplusplus
}
#endif

#endif
