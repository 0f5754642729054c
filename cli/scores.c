/* Prints scores: in per cent as text, and from 0 to 1 as JSON. */
#include "program.h"

#include <inttypes.h>

/* The scores of a class, or of an attribute. False past the last. */
static bool get_score(const pcsem_scores *scores, bool attribute, size_t index, const char **name,
                      pcsem_class_score *score) {
    const pcsem_classes *classes = pcsem_scores_classes(scores);
    *name = attribute ? pcsem_classes_attribute_name(classes, index)
                      : pcsem_classes_name(classes, index);
    PCSEM_INIT(score);
    return *name && (attribute ? pcsem_scores_attribute(scores, index, score)
                               : pcsem_scores_class(scores, index, score)) == PCSEM_OK;
}

static bool has_attributes(const pcsem_scores *scores) {
    const char *name = NULL;
    pcsem_class_score score;
    for (size_t i = 0; get_score(scores, true, i, &name, &score); i++) {
        if (score.truth > 0 || score.predicted > 0) {
            return true;
        }
    }
    return false;
}

static void report_rows(const pcsem_scores *scores, bool attributes, cJSON *rows) {
    const char *name = NULL;
    pcsem_class_score score;
    for (size_t i = 0; get_score(scores, attributes, i, &name, &score); i++) {
        cJSON *row = add_row(rows);
        add_text(row, "name", name);
        if (!attributes) {
            cJSON_AddNumberToObject(row, "code",
                                    pcsem_classes_code(pcsem_scores_classes(scores), i));
        }
        add_count(row, "points", score.truth);
        add_count(row, "predicted", score.predicted);
        cJSON_AddNumberToObject(row, "precision", score.precision);
        cJSON_AddNumberToObject(row, "recall", score.recall);
        cJSON_AddNumberToObject(row, "iou", score.iou);
    }
}

static void report_scores(const pcsem_scores *scores, const pcsem_summary *summary, cJSON *report) {
    add_count(report, "points", summary->items);
    add_count(report, "undecided", summary->undecided);
    cJSON_AddNumberToObject(report, "miou", summary->mean_iou);
    cJSON_AddNumberToObject(report, "accuracy", summary->micro_recall);
    cJSON_AddNumberToObject(report, "micro_precision", summary->micro_precision);
    cJSON_AddNumberToObject(report, "micro_recall", summary->micro_recall);
    cJSON_AddNumberToObject(report, "macro_precision", summary->macro_precision);
    cJSON_AddNumberToObject(report, "macro_recall", summary->macro_recall);
    cJSON_AddNumberToObject(report, "geometric_mean_recall", summary->geometric_recall);
    report_rows(scores, false, cJSON_AddArrayToObject(report, "classes"));
    cJSON *matrix = cJSON_AddArrayToObject(report, "confusion");
    size_t count = pcsem_classes_count(pcsem_scores_classes(scores));
    for (size_t truth = 0; truth < count; truth++) {
        double cells[PCSEM_MAX_CLASSES];
        for (size_t given = 0; given < count; given++) {
            cells[given] = (double)pcsem_scores_confusion(scores, truth, given);
        }
        cJSON_AddItemToArray(matrix, cJSON_CreateDoubleArray(cells, (int)count));
    }
    if (has_attributes(scores)) {
        cJSON_AddNumberToObject(report, "attribute_precision", summary->attribute_precision);
        cJSON_AddNumberToObject(report, "attribute_recall", summary->attribute_recall);
        report_rows(scores, true, cJSON_AddArrayToObject(report, "attributes"));
    }
}

static void print_padded(const char *text, int width) {
    printf("%s%*s", text, width > text_width(text) ? width - text_width(text) : 0, "");
}

static void print_rows(const pcsem_scores *scores, bool attributes, int width) {
    printf("%-*s %11s %10s %7s %7s\n", width, attributes ? "attribute" : "class", "points",
           "precision", "recall", "IoU");
    const char *name = NULL;
    pcsem_class_score score;
    for (size_t i = 0; get_score(scores, attributes, i, &name, &score); i++) {
        print_padded(name, width);
        if (score.truth == 0) {
            printf(" %11d %10s %7s %7s\n", 0, "-", "-", "-");
        } else {
            printf(" %11" PRIu64 " %10.1f %7.1f %7.1f\n", score.truth, 100 * score.precision,
                   100 * score.recall, 100 * score.iou);
        }
    }
}

static void print_confusion(const pcsem_scores *scores, const pcsem_summary *summary, int width) {
    const pcsem_classes *classes = pcsem_scores_classes(scores);
    size_t count = pcsem_classes_count(classes);
    size_t columns = count + (summary->undecided > 0);
    int digits = snprintf(NULL, 0, "%7" PRIu64, summary->items);
    printf("\nConfusion matrix: a row is a true class, a column the class given.\n%*s", width, "");
    for (size_t given = 0; given < columns; given++) {
        const char *name = given < count ? pcsem_classes_name(classes, given) : "(none)";
        int bytes = 0;
        int shown = 0;
        while (name[bytes] && (shown < digits || (name[bytes] & 0xc0) == 0x80)) {
            shown += (name[bytes++] & 0xc0) != 0x80;
        }
        printf(" %*s%.*s", digits - shown, "", bytes, name);
    }
    for (size_t truth = 0; truth < count; truth++) {
        putchar('\n');
        print_padded(pcsem_classes_name(classes, truth), width);
        for (size_t given = 0; given < columns; given++) {
            printf(" %*" PRIu64, digits, pcsem_scores_confusion(scores, truth, given));
        }
    }
    putchar('\n');
}

pcsem_status summarise_scores(program *program, pcsem_summary *summary) {
    PCSEM_INIT(summary);
    TRY(pcsem_scores_summary(program->scores, summary));
    if (summary->items == 0) {
        return fail(program, "nothing to score: no point is labelled with a code of the classes");
    }
    return PCSEM_OK;
}

pcsem_status print_scores(program *program, bool with_confusion) {
    const pcsem_scores *scores = program->scores;
    pcsem_summary summary;
    TRY(summarise_scores(program, &summary));
    if (program->settings.json) {
        report_scores(scores, &summary, program->report);
        print_report(program);
        return PCSEM_OK;
    }
    clear_progress();
    const pcsem_classes *classes = pcsem_scores_classes(scores);
    int width = text_width("macro average");
    for (size_t i = 0; i < pcsem_classes_count(classes); i++) {
        int needed = text_width(pcsem_classes_name(classes, i));
        width = needed > width ? needed : width;
    }
    print_rows(scores, false, width);
    printf("%-*s %11" PRIu64 " %10.1f %7.1f\n", width, "micro average", summary.items,
           100 * summary.micro_precision, 100 * summary.micro_recall);
    printf("%-*s %11s %10.1f %7.1f %7.1f\n", width, "macro average", "",
           100 * summary.macro_precision, 100 * summary.macro_recall, 100 * summary.mean_iou);
    if (has_attributes(scores)) {
        putchar('\n');
        print_rows(scores, true, width);
        printf("%-*s %11s %10.1f %7.1f\n", width, "micro average", "",
               100 * summary.attribute_precision, 100 * summary.attribute_recall);
    }
    if (with_confusion) {
        print_confusion(scores, &summary, width);
    }
    printf("\nmIoU %.1f, accuracy %.1f, geometric-mean recall %.1f (per cent)\n",
           100 * summary.mean_iou, 100 * summary.micro_recall, 100 * summary.geometric_recall);
    return PCSEM_OK;
}
