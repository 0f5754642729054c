#include "learn/confusion.h"
#include "scene/classes.h"

enum {
    CODES_AT_ONCE = 1024
};

typedef struct tally {
    double truth;
    double predicted;
    double correct;
} tally;

struct pcsem_scores {
    pcs_arena arena; /* Holds the scores themselves. */
    pcsem_context *context;
    const pcsem_classes *classes;
    pcs_confusion confusion;
    tally attributes[PCSEM_MAX_ATTRIBUTES];
};

static pcsem_status build(pcsem_context *context, pcs_arena *arena, const pcsem_classes *classes,
                          pcsem_scores **out) {
    pcsem_scores *scores = NULL;
    PCS_NEW_ZEROED(context, arena, scores, 1);
    PCS_TRY(pcs_classes_copy(context, classes, arena, &scores->classes));
    PCS_TRY(pcs_confusion_new(context, arena, classes->count, &scores->confusion));
    scores->context = context;
    scores->arena = *arena;
    *out = scores;
    return PCSEM_OK;
}

pcsem_status pcsem_scores_create(pcsem_scores **out, pcsem_context *context,
                                 const pcsem_classes *classes) {
    if (!out || !context) {
        return PCSEM_ERROR_ARGUMENT;
    }
    *out = NULL;
    if (!classes) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "scores need a class table");
    }
    pcs_arena arena = pcs_arena_new(context);
    pcsem_status status = build(context, &arena, classes, out);
    if (status != PCSEM_OK) {
        pcs_arena_release(&arena);
    }
    return status;
}

void pcsem_scores_free(pcsem_scores *scores) {
    if (scores) {
        pcs_arena_release(&scores->arena);
    }
}

const pcsem_classes *pcsem_scores_classes(const pcsem_scores *scores) {
    return scores->classes;
}

static pcsem_status check_arrays(pcsem_scores *scores, const void *truth, const void *predicted,
                                 size_t count) {
    if (count > 0 && (!truth || !predicted)) {
        return PCS_FAIL(scores->context, PCSEM_ERROR_ARGUMENT,
                        "scoring needs both the truth and the prediction");
    }
    return PCSEM_OK;
}

pcsem_status pcsem_scores_add(pcsem_scores *scores, const int32_t *truth, const int32_t *predicted,
                              size_t count) {
    PCS_TRY(check_arrays(scores, truth, predicted, count));
    for (size_t first = 0; first < count; first += CODES_AT_ONCE) {
        size_t length = PCS_MIN(count - first, (size_t)CODES_AT_ONCE);
        int32_t rows[CODES_AT_ONCE];
        int32_t columns[CODES_AT_ONCE];
        pcs_classes_indices(scores->classes, truth + first, length, rows);
        pcs_classes_indices(scores->classes, predicted + first, length, columns);
        for (size_t i = 0; i < length; i++) {
            if (rows[i] >= 0) {
                pcs_confusion_add(&scores->confusion, (size_t)rows[i], columns[i], 1);
            }
        }
    }
    return PCSEM_OK;
}

pcsem_status pcsem_scores_add_attributes(pcsem_scores *scores, const int32_t *truth,
                                         const uint32_t *predicted, size_t count) {
    PCS_TRY(check_arrays(scores, truth, predicted, count));
    for (size_t i = 0; i < count; i++) {
        int32_t index = pcsem_classes_index(scores->classes, truth[i]);
        uint32_t real = index < 0 ? 0 : scores->classes->entries[index].attributes;
        uint32_t given = index < 0 ? 0 : predicted[i];
        for (tally *own = scores->attributes; real | given; own++, real >>= 1, given >>= 1) {
            own->truth += real & 1;
            own->predicted += given & 1;
            own->correct += real & given & 1;
        }
    }
    return PCSEM_OK;
}

uint64_t pcsem_scores_confusion(const pcsem_scores *scores, size_t truth, size_t predicted) {
    size_t count = scores->confusion.class_count;
    if (truth >= count || predicted > count) {
        return 0;
    }
    return (uint64_t)scores->confusion.cells[truth * (count + 1) + predicted];
}

pcsem_status pcsem_scores_class(const pcsem_scores *scores, size_t index, pcsem_class_score *out) {
    if (index >= scores->confusion.class_count) {
        return PCS_FAIL(scores->context, PCSEM_ERROR_ARGUMENT, "there is no class %zu", index);
    }
    pcsem_class_score score = pcs_confusion_class(&scores->confusion, index);
    return PCS_GIVE_SIZED(scores->context, out, &score);
}

pcsem_status pcsem_scores_attribute(const pcsem_scores *scores, size_t index,
                                    pcsem_class_score *out) {
    if (index >= scores->classes->attribute_count) {
        return PCS_FAIL(scores->context, PCSEM_ERROR_ARGUMENT, "there is no attribute %zu", index);
    }
    tally own = scores->attributes[index];
    pcsem_class_score score = pcs_class_score(own.truth, own.predicted, own.correct);
    return PCS_GIVE_SIZED(scores->context, out, &score);
}

pcsem_status pcsem_scores_summary(const pcsem_scores *scores, pcsem_summary *out) {
    tally all = {0};
    for (size_t a = 0; a < PCSEM_MAX_ATTRIBUTES; a++) {
        all.truth += scores->attributes[a].truth;
        all.predicted += scores->attributes[a].predicted;
        all.correct += scores->attributes[a].correct;
    }
    pcsem_class_score pooled = pcs_class_score(all.truth, all.predicted, all.correct);
    pcsem_summary summary = pcs_confusion_summary(&scores->confusion);
    summary.attribute_precision = pooled.precision;
    summary.attribute_recall = pooled.recall;
    return PCS_GIVE_SIZED(scores->context, out, &summary);
}
