#include "support/harness.h"

#include <pcsem/learn.h>

#include <math.h>

/* Codes 2 (and 3), 73, 100 and 255. */
static pcsem_scores *new_scores(void) {
    static const char *const names[] = {"floor", "Sofa", "tv", "cloud"};
    static const int32_t codes[][2] = {{2, 3}, {73}, {100}, {255}};
    pcsem_classes *classes = NULL;
    pcsem_scores *scores = NULL;
    OK(pcsem_classes_create(&classes, context));
    FAILS(pcsem_classes_add_indoor_attributes(classes), PCSEM_ERROR_DATA, "known indoor name");
    for (size_t k = 0; k < PCS_COUNT(names); k++) {
        OK(pcsem_classes_add(classes, names[k], codes[k], k == 0 ? 2 : 1));
    }
    OK(pcsem_classes_add_indoor_attributes(classes));
    OK(pcsem_scores_create(&scores, context, classes));
    pcsem_classes_free(classes);
    return scores;
}

static pcsem_summary summary_of(const pcsem_scores *scores) {
    pcsem_summary summary;
    PCSEM_INIT(&summary);
    OK(pcsem_scores_summary(scores, &summary));
    return summary;
}

START_TEST(scores_match_a_worked_example) {
    const int32_t truth[] = {2, 3, 2, 2, 73, 73, 73, -1, 9};
    const int32_t predicted[] = {2, 2, 3, 73, 73, 100, -1, 2, 73};
    pcsem_scores *scores = new_scores();
    OK(pcsem_scores_add(scores, truth, predicted, PCS_COUNT(truth)));
    ck_assert_uint_eq(pcsem_scores_confusion(scores, 0, 0), 3);
    ck_assert_uint_eq(pcsem_scores_confusion(scores, 1, 2), 1);
    ck_assert_uint_eq(pcsem_scores_confusion(scores, 1, 4), 1);
    ck_assert_uint_eq(pcsem_scores_confusion(scores, 4, 0), 0);
    pcsem_class_score sofa = {.size = sizeof sofa};
    OK(pcsem_scores_class(scores, 1, &sofa));
    ck_assert(sofa.truth == 3 && sofa.predicted == 2 && sofa.correct == 1 && sofa.iou == 0.25);
    pcsem_summary summary = summary_of(scores);
    ck_assert(summary.items == 7 && summary.undecided == 1);
    ck_assert_double_eq_tol(summary.micro_precision, 4.0 / 6, 1e-12);
    ck_assert_double_eq_tol(summary.micro_recall, 4.0 / 7, 1e-12);
    ck_assert_double_eq_tol(summary.macro_precision, 0.75, 1e-12);
    ck_assert_double_eq_tol(summary.macro_recall, (0.75 + 1.0 / 3) / 2, 1e-12);
    ck_assert_double_eq_tol(summary.mean_iou, 0.5, 1e-12);
    ck_assert_double_eq_tol(summary.geometric_recall, 0.5, 1e-12);
    pcsem_scores_free(scores);
}

START_TEST(nothing_scores_zero) {
    pcsem_scores *scores = new_scores();
    for (int round = 0; round < 2; round++) {
        pcsem_summary summary = summary_of(scores);
        ck_assert_double_eq(summary.mean_iou + summary.macro_precision + summary.macro_recall +
                                summary.micro_precision + summary.geometric_recall +
                                summary.attribute_precision,
                            0);
        OK(pcsem_scores_add(scores, &(int32_t){2}, &(int32_t){73}, 1));
    }
    pcsem_scores_free(scores);
}

START_TEST(attributes_are_scored_bit_by_bit) {
    pcsem_scores *scores = new_scores();
    const pcsem_classes *classes = pcsem_scores_classes(scores);
    uint32_t of_floor = pcsem_classes_attributes(classes, 0);
    ck_assert_str_eq(pcsem_classes_attribute_name(classes, 0), "floor");
    ck_assert_uint_eq(pcsem_classes_attributes(classes, 3), 0);
    /* A floor has three attributes and a sofa four; both are heavy. */
    const int32_t truth[] = {2, 73, -1};
    const uint32_t predicted[] = {of_floor, of_floor, of_floor};
    OK(pcsem_scores_add_attributes(scores, truth, predicted, 3));
    ck_assert_double_eq_tol(summary_of(scores).attribute_precision, 4.0 / 6, 1e-12);
    ck_assert_double_eq_tol(summary_of(scores).attribute_recall, 4.0 / 7, 1e-12);
    pcsem_class_score score = {.size = sizeof score};
    OK(pcsem_scores_attribute(scores, 0, &score));
    ck_assert(score.precision == 0.5 && score.recall == 1);
    pcsem_scores_free(scores);
}

START_TEST(results_fit_the_callers_struct_and_misuse_is_refused) {
    pcsem_scores *scores = new_scores();
    OK(pcsem_scores_add(scores, &(int32_t){2}, &(int32_t){2}, 1));
    pcsem_class_score older = {.size = offsetof(pcsem_class_score, predicted), .predicted = 9};
    OK(pcsem_scores_class(scores, 0, &older));
    ck_assert(older.truth == 1 && older.predicted == 9);
    FAILS(pcsem_scores_class(scores, 4, &older), PCSEM_ERROR_ARGUMENT, "no class 4");
    FAILS(pcsem_scores_attribute(scores, 20, &older), PCSEM_ERROR_ARGUMENT, "no attribute");
    FAILS(pcsem_scores_summary(scores, NULL), PCSEM_ERROR_ARGUMENT, "PCSEM_INIT");
    FAILS(pcsem_scores_add(scores, NULL, NULL, 1), PCSEM_ERROR_ARGUMENT, "both");
    pcsem_scores_free(scores);
    FAILS(pcsem_scores_create(&scores, context, NULL), PCSEM_ERROR_ARGUMENT, "class table");
}

TEST_MAIN(scores_match_a_worked_example, nothing_scores_zero, attributes_are_scored_bit_by_bit,
          results_fit_the_callers_struct_and_misuse_is_refused)
