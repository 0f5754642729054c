#include "support/harness.h"

#include "base/random.h"
#include "base/sort.h"

START_TEST(sorting_is_stable_and_runs_are_found) {
    pcs_arena arena = pcs_arena_new(context);
    pcs_random random = {3};
    const size_t counts[] = {0, 1, 2, 1000, 16384, 50000};
    const uint64_t masks[] = {0, 0xff, 0xf0000000f00000f0U, UINT64_MAX};
    for (size_t round = 0; round < PCS_COUNT(counts) * PCS_COUNT(masks); round++) {
        size_t count = counts[round % PCS_COUNT(counts)];
        uint64_t *original = pcs_arena_take(&arena, count, sizeof *original);
        uint32_t *values = pcs_arena_take(&arena, count, sizeof *values);
        for (uint32_t i = 0; i < count; i++) {
            original[i] = pcs_random_bits(&random) & masks[round / PCS_COUNT(counts)];
            values[i] = i;
        }
        uint64_t *keys = pcs_arena_copy(&arena, original, count, sizeof *keys);
        uint32_t *first = NULL;
        size_t runs = 0;
        OK(pcs_sort(context, &arena, keys, values, count));
        OK(pcs_find_runs(context, &arena, keys, count, 5, &first, &runs));
        size_t run = 0;
        bool right = true;
        for (size_t i = 0; i < count; i++) {
            right &= keys[i] == original[values[i]];
            right &= i == 0 || keys[i - 1] < keys[i] ||
                     (keys[i - 1] == keys[i] && values[i - 1] < values[i]);
            if (i == 0 || keys[i] >> 5 != keys[i - 1] >> 5) {
                right &= first[run++] == i && pcs_lower_bound(keys, count, keys[i]) == i;
            }
        }
        ck_assert(right && run == runs && first[runs] == count);
        pcs_arena_reset(&arena);
    }
    pcs_arena_release(&arena);
}

TEST_MAIN(sorting_is_stable_and_runs_are_found)
