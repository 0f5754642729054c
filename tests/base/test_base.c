#include "support/harness.h"

#include "base/bytes.h"
#include "base/random.h"
#include "base/registry.h"
#include "base/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static pcsem_status count_visits(void *job, pcs_span span) {
    for (size_t i = span.begin; i < span.end; i++) {
        ((uint8_t *)job)[i]++;
    }
    return PCSEM_OK;
}

static pcsem_status visit_nested(void *job, pcs_span span) {
    return pcs_parallel(context, span.end - span.begin, 3, count_visits,
                        (uint8_t *)job + span.begin);
}

START_TEST(parallel_loops_visit_each_index_once) {
    pcs_random random = {1};
    for (int round = 0; round < 300; round++) {
        uint8_t visits[500] = {0};
        size_t count = pcs_random_below(&random, sizeof visits);
        OK(pcs_parallel(context, count, 1 + pcs_random_below(&random, 40), visit_nested, visits));
        for (size_t i = 0; i < sizeof visits; i++) {
            ck_assert_int_eq(visits[i], i < count);
        }
    }
}

static pcsem_status fail_at_seven(void *job, pcs_span span) {
    (void)job;
    return span.chunk == 7 ? PCS_FAIL(context, PCSEM_ERROR_DATA, "seven") : PCSEM_OK;
}

static pcsem_status fail_twice(void *job, pcs_span span) {
    (void)job;
    return span.chunk == 4999 ? PCSEM_ERROR_DATA : span.chunk == 5000 ? PCSEM_ERROR_IO : PCSEM_OK;
}

START_TEST(a_failed_chunk_fails_the_loop) {
    ck_assert_int_eq(pcs_parallel(context, 10000, 1, fail_twice, NULL), PCSEM_ERROR_DATA);
    FAILS(pcs_parallel(context, 100, 1, fail_at_seven, NULL), PCSEM_ERROR_DATA, "seven");
}

static void *counting_allocate(void *user, size_t bytes) {
    ++*(size_t *)user;
    return malloc(bytes);
}

static void plain_release(void *user, void *memory) {
    (void)user;
    free(memory);
}

START_TEST(a_reset_arena_stops_allocating) {
    size_t calls = 0;
    pcs_arena arena = {.allocator = {&calls, counting_allocate, plain_release}};
    size_t settled = 0;
    for (int frame = 0; frame < 20; frame++) {
        pcs_arena_reset(&arena);
        for (size_t size = 1; size < 3000000; size *= 5) {
            void *memory = pcs_arena_take_zeroed(&arena, size, 3);
            ck_assert(memory && (uintptr_t)memory % 64 == 0);
        }
        settled = frame == 2 ? calls : settled;
    }
    ck_assert_uint_eq(calls, settled);
    ck_assert_ptr_null(pcs_arena_take(&arena, SIZE_MAX / 2, 4));
    pcs_arena_release(&arena);
}

START_TEST(sized_structs_may_be_shorter_or_longer) {
    size_t ours[3];
    size_t shorter[3] = {2 * sizeof(size_t), 5, 9};
    OK(pcs_copy_sized(context, ours, sizeof ours, shorter));
    ck_assert(ours[0] == sizeof ours && ours[1] == 5 && ours[2] == 0);
    size_t longer[4] = {sizeof longer, 1, 2, 0};
    OK(pcs_copy_sized(context, ours, sizeof ours, longer));
    longer[3] = 1;
    FAILS(pcs_copy_sized(context, ours, sizeof ours, longer), PCSEM_ERROR_UNSUPPORTED, "field");
    longer[0] = 0;
    FAILS(pcs_copy_sized(context, ours, sizeof ours, longer), PCSEM_ERROR_ARGUMENT, "PCSEM_INIT");
}

START_TEST(a_result_fills_only_what_both_sides_know) {
    const size_t ours[3] = {sizeof ours, 1, 2};
    size_t shorter[3] = {2 * sizeof(size_t), 5, 9};
    OK(PCS_GIVE_SIZED(context, shorter, &ours));
    ck_assert(shorter[0] == 2 * sizeof(size_t) && shorter[1] == 1 && shorter[2] == 9);
    size_t longer[4] = {sizeof longer, 5, 6, 7};
    OK(PCS_GIVE_SIZED(context, longer, &ours));
    ck_assert(longer[0] == sizeof longer && longer[2] == 2 && longer[3] == 7);
    longer[0] = 0;
    FAILS(PCS_GIVE_SIZED(context, longer, &ours), PCSEM_ERROR_ARGUMENT, "PCSEM_INIT");
}

START_TEST(the_library_has_the_version_of_its_headers) {
    char version[32];
    pcs_format(context, version, sizeof version, "%d.%d.%d", PCSEM_VERSION_MAJOR,
               PCSEM_VERSION_MINOR, PCSEM_VERSION_PATCH);
    ck_assert_str_eq(pcsem_version(), version);
}

static int read_flag(void *user) {
    return *(int *)user;
}

START_TEST(an_extension_can_poll_for_a_cancel) {
    int stop = 0;
    pcsem_context *own = NULL;
    pcsem_context_options options = {.size = sizeof options, .user = &stop, .cancel = read_flag};
    OK(pcsem_context_create(&own, &options));
    OK(pcsem_context_poll_cancel(own));
    stop = 1;
    ck_assert_int_eq(pcsem_context_poll_cancel(own), PCSEM_ERROR_CANCELLED);
    ck_assert_str_eq(pcsem_context_error(own), "cancelled");
    pcsem_context_free(own);
}

START_TEST(a_name_is_registered_once) {
    struct {
        size_t size;
        const char *name;
    } vtable = {sizeof vtable, "mine"};
    OK(pcs_register(context, PCSEM_REGISTRY_BACKEND, &vtable, sizeof vtable));
    FAILS(pcs_register(context, PCSEM_REGISTRY_BACKEND, &vtable, sizeof vtable),
          PCSEM_ERROR_ARGUMENT, "already");
    ck_assert_ptr_nonnull(pcs_lookup(context, PCSEM_REGISTRY_BACKEND, "mine"));
    ck_assert_ptr_null(pcs_lookup(context, PCSEM_REGISTRY_BACKEND, "other"));
    ck_assert_ptr_nonnull(strstr(pcsem_context_error(context), "mine"));
}

START_TEST(bytes_round_trip_and_failures_stick) {
    pcs_buffer out = pcs_buffer_new(context);
    pcs_put_text(&out, "wire");
    pcs_put_f64(&out, 0.1);
    pcs_put_f32(&out, NAN);
    pcs_put_u32(&out, 7);
    pcs_cursor in = {out.data, out.size, false};
    ck_assert_str_eq(pcs_get_text(&in), "wire");
    ck_assert(pcs_get_f64(&in) == 0.1 && !in.failed);
    ck_assert(pcs_get_f32(&in) == 0 && pcs_get_u32(&in) == 0 && in.failed);
    pcs_buffer_release(&out);
}

TEST_MAIN(parallel_loops_visit_each_index_once, a_failed_chunk_fails_the_loop,
          a_reset_arena_stops_allocating, sized_structs_may_be_shorter_or_longer,
          a_result_fills_only_what_both_sides_know, the_library_has_the_version_of_its_headers,
          an_extension_can_poll_for_a_cancel, a_name_is_registered_once,
          bytes_round_trip_and_failures_stick)
