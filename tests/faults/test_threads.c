/* Threads share one model and one scene, each with its own context. ThreadSanitizer watches this.
 */
#include "faults/workloads.h"

#include <pthread.h>

enum {
    WORKERS = 4,
    ROUNDS = 5
};

typedef struct worker {
    const pcsem_model *model;
    const pcsem_scene *scene;
    const pcsem_labels *expected;
    pcsem_context *own;
    pthread_t thread;
    size_t agreements;
} worker;

static const pcsem_infer_options with_confidence = {.size = sizeof with_confidence,
                                                    .outputs = PCSEM_OUTPUT_CONFIDENCE};

static bool same_labels(const pcsem_labels *a, const pcsem_labels *b) {
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = a->codes[i] == b->codes[i] && a->confidence[i] == b->confidence[i];
    }
    return same;
}

static void *label_repeatedly(void *argument) {
    worker *self = argument;
    pcsem_infer *infer = NULL;
    if (pcsem_infer_create(&infer, self->own, self->model, &with_confidence) == PCSEM_OK) {
        for (int round = 0; round < ROUNDS; round++) {
            const pcsem_labels *labels = NULL;
            self->agreements += pcsem_infer_label(infer, self->scene, &labels) == PCSEM_OK &&
                                same_labels(labels, self->expected);
        }
    }
    pcsem_infer_free(infer);
    return NULL;
}

START_TEST(threads_share_a_model) {
    pcsem_model *model = small_model();
    pcsem_scene *scene = small_street(2);
    pcsem_scene *untouched = small_street(2);
    pcsem_infer *infer = NULL;
    const pcsem_labels *expected = NULL;
    OK(pcsem_infer_create(&infer, context, model, &with_confidence));
    OK(pcsem_infer_label(infer, scene, &expected));
    worker workers[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) {
        worker *next = &workers[i];
        *next = (worker){.model = model,
                         .scene = untouched,
                         .expected = expected,
                         .own = new_context(1 + i % 3)};
        ck_assert_int_eq(pthread_create(&next->thread, NULL, label_repeatedly, next), 0);
    }
    for (size_t i = 0; i < WORKERS; i++) {
        ck_assert_int_eq(pthread_join(workers[i].thread, NULL), 0);
        ck_assert_uint_eq(workers[i].agreements, ROUNDS);
        pcsem_context_free(workers[i].own);
    }
    pcsem_infer_free(infer);
    pcsem_scene_free(untouched);
    pcsem_scene_free(scene);
    pcsem_model_free(model);
}
END_TEST

START_TEST(a_model_outlives_its_context) {
    pcsem_model *model = small_model();
    OK(pcsem_model_save(model, context, "before.model"));
    pcsem_context_free(context);
    context = new_context(1);
    OK(pcsem_model_save(model, context, "after.model"));
    ck_assert(file_digest("before.model") == file_digest("after.model"));
    pcsem_model_free(model);
}
END_TEST

TEST_MAIN(threads_share_a_model, a_model_outlives_its_context)
