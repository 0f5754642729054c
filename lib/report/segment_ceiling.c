/* The scores that segments allow when each is given the commonest class of its points. */
#include <pcsem/report.h>

#include "scene/classes.h"
#include "scene/scene.h"
#include "segment/segments.h"

enum {
    CHUNK = 2048
};

typedef struct election {
    pcsem_segments *segments;
    const pcsem_classes *classes;
    size_t class_count;
    uint32_t *votes;  /* Points, by segment and class. */
    int32_t *winners; /* A code for each segment. */
} election;

static pcsem_status count_votes(const election *poll) {
    const pcsem_scene *scene = poll->segments->view.scene;
    for (size_t first = 0; first < scene->count; first += CHUNK) {
        size_t count = PCS_MIN(scene->count - first, (size_t)CHUNK);
        int32_t labels[CHUNK];
        PCS_TRY(pcs_poll_cancel(poll->segments->context));
        pcs_scene_codes(scene, first, count, labels);
        pcs_classes_indices(poll->classes, labels, count, labels);
        for (size_t i = 0; i < count; i++) {
            uint32_t segment = pcs_point_segment(poll->segments, first + i);
            if (segment != PCS_NONE && labels[i] >= 0) {
                poll->votes[segment * poll->class_count + (size_t)labels[i]]++;
            }
        }
    }
    return PCSEM_OK;
}

static void choose_winners(const election *poll) {
    for (size_t segment = 0; segment < poll->segments->view.segment_count; segment++) {
        const uint32_t *votes = poll->votes + segment * poll->class_count;
        size_t winner = 0;
        for (size_t index = 1; index < poll->class_count; index++) {
            winner = votes[index] > votes[winner] ? index : winner;
        }
        poll->winners[segment] = pcsem_classes_code(poll->classes, winner);
    }
}

static pcsem_status score_winners(const election *poll, pcsem_scores *scores) {
    const pcsem_scene *scene = poll->segments->view.scene;
    for (size_t first = 0; first < scene->count; first += CHUNK) {
        size_t count = PCS_MIN(scene->count - first, (size_t)CHUNK);
        int32_t truth[CHUNK];
        int32_t given[CHUNK];
        pcs_scene_codes(scene, first, count, truth);
        for (size_t i = 0; i < count; i++) {
            uint32_t segment = pcs_point_segment(poll->segments, first + i);
            given[i] = segment == PCS_NONE ? PCSEM_UNLABELLED : poll->winners[segment];
        }
        PCS_TRY(pcsem_scores_add(scores, truth, given, count));
    }
    return PCSEM_OK;
}

static pcsem_status score_best(pcsem_segments *segments, pcsem_scores *scores) {
    size_t count = segments->view.segment_count;
    election poll = {.segments = segments, .classes = pcsem_scores_classes(scores)};
    poll.class_count = pcsem_classes_count(poll.classes);
    PCS_TRY(pcs_scene_require_labels(segments->view.scene));
    PCS_NEW_ZEROED(segments->context, &segments->scratch, poll.votes, count * poll.class_count);
    PCS_NEW(segments->context, &segments->scratch, poll.winners, count);
    PCS_TRY(count_votes(&poll));
    choose_winners(&poll);
    return score_winners(&poll, scores);
}

pcsem_status pcsem_segments_score_best(pcsem_segments *segments, pcsem_scores *scores) {
    if (!segments) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (!scores) {
        return PCS_FAIL(segments->context, PCSEM_ERROR_ARGUMENT, "there are no scores to add to");
    }
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    pcsem_status status = score_best(segments, scores);
    pcs_arena_rewind(&segments->scratch, mark);
    return status;
}
