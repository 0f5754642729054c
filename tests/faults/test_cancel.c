/* The cancel callback stops any call. bench_cancel measures how soon. */
#include "faults/workloads.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct fuse {
    size_t length;
    atomic_size_t polls;
} fuse;

static int has_burnt(void *user) {
    fuse *burning = user;
    return atomic_fetch_add(&burning->polls, 1) >= burning->length;
}

static pcsem_context *context_with(fuse *burning) {
    pcsem_context_options options = {
        .size = sizeof options, .threads = 2, .user = burning, .cancel = has_burnt};
    pcsem_context *own = NULL;
    OK(pcsem_context_create(&own, &options));
    return own;
}

static void cancel_at_many_polls(const workload *job) {
    uint64_t digest = file_digest(job->output);
    size_t files = count_files();
    fuse burning;
    pcsem_context *own = context_with(&burning);
    for (size_t length = 0;; length += 1 + length / 2) {
        burning.length = length;
        atomic_store(&burning.polls, 0);
        pcsem_status status = run_workload(job, own);
        ck_assert_msg(file_digest(job->output) == digest && count_files() == files,
                      "%s changes its output if cancelled at poll %zu", job->name, length);
        if (burning.polls <= length) {
            ck_assert_msg(status == PCSEM_OK, "%s: %s", job->name, pcsem_context_error(own));
            ck_assert_msg(length > 0 || !job->output, "%s never polls", job->name);
            break;
        }
        ck_assert_msg(status == PCSEM_ERROR_CANCELLED, "%s, cancelled at poll %zu, gives %d: %s",
                      job->name, length, status, pcsem_context_error(own));
    }
    pcsem_context_free(own);
}

START_TEST(every_call_stops_and_leaves_its_output) {
    for_each_workload(cancel_at_many_polls);
}
END_TEST

START_TEST(a_cancelled_handle_labels_as_before) {
    fuse burning = {.length = SIZE_MAX};
    pcsem_context *own = context_with(&burning);
    pcsem_model *model = small_model();
    pcsem_scene *scene = small_street(2);
    pcsem_infer *infer = NULL;
    const pcsem_labels *labels = NULL;
    OK(pcsem_infer_create(&infer, own, model, NULL));
    atomic_store(&burning.polls, 0);
    OK(pcsem_infer_label(infer, scene, &labels));
    size_t polls = burning.polls;
    size_t bytes = labels->count * sizeof *labels->codes;
    void *expected = malloc(bytes);
    ck_assert_ptr_nonnull(expected);
    memcpy(expected, labels->codes, bytes);
    for (size_t length = 0; length < polls; length += 1 + polls / 40) {
        burning.length = burning.polls + length;
        ck_assert_int_eq(pcsem_infer_label(infer, scene, &labels), PCSEM_ERROR_CANCELLED);
        burning.length = SIZE_MAX;
        OK(pcsem_infer_label(infer, scene, &labels));
        ck_assert_mem_eq(labels->codes, expected, bytes);
    }
    free(expected);
    pcsem_infer_free(infer);
    pcsem_scene_free(scene);
    pcsem_model_free(model);
    pcsem_context_free(own);
}
END_TEST

TEST_MAIN(every_call_stops_and_leaves_its_output, a_cancelled_handle_labels_as_before)
