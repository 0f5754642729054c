/* Each allocation fails in turn: the call fails cleanly, or copes and gives the same file. */
#include "faults/workloads.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct ledger {
    size_t failing;
    atomic_size_t requests;
    atomic_size_t live;
} ledger;

static void *allocate(void *user, size_t bytes) {
    ledger *books = user;
    if (atomic_fetch_add(&books->requests, 1) == books->failing) {
        return NULL;
    }
    atomic_fetch_add(&books->live, 1);
    return malloc(bytes);
}

static void release(void *user, void *memory) {
    ledger *books = user;
    atomic_fetch_sub(&books->live, memory != NULL);
    free(memory);
}

/* Under AddressSanitizer every piece of an arena is an allocation: too many to fail each. */
static size_t next_to_fail(size_t failing) {
    return failing + 1 + (PCS_ADDRESS_SANITIZER ? failing / 4 : 0);
}

static void fail_each_allocation(const workload *job) {
    uint64_t digest = file_digest(job->output);
    size_t files = count_files();
    size_t failures = 0;
    for (size_t failing = 0, round = 0;; failing = next_to_fail(failing), round++) {
        ledger books = {.failing = failing};
        pcsem_context_options options = {.size = sizeof options,
                                         .threads = 1 + round % 2,
                                         .user = &books,
                                         .allocate = allocate,
                                         .release = release};
        pcsem_context *own = NULL;
        pcsem_status status = pcsem_context_create(&own, &options);
        status = status == PCSEM_OK ? run_workload(job, own) : status;
        ck_assert_msg(status == PCSEM_OK || status == PCSEM_ERROR_MEMORY,
                      "%s, allocation %zu: status %d, %s", job->name, failing, status,
                      own ? pcsem_context_error(own) : "");
        pcsem_context_free(own);
        ck_assert_msg(books.live == 0, "%s leaks if allocation %zu fails", job->name, failing);
        ck_assert_msg(file_digest(job->output) == digest && count_files() == files,
                      "%s changes its output if allocation %zu fails", job->name, failing);
        failures += status != PCSEM_OK;
        if (books.requests <= failing && options.threads == 2) {
            break;
        }
    }
    ck_assert_uint_gt(failures, 1);
}

START_TEST(every_allocation_can_fail) {
    for_each_workload(fail_each_allocation);
}
END_TEST

TEST_MAIN(every_allocation_can_fail)
