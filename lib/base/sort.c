#include "base/sort.h"

#include "base/threads.h"

#include <stdlib.h>
#include <string.h>

enum {
    DIGIT_BITS = 10,
    DIGITS = 1 << DIGIT_BITS,
    CHUNK = 16384
};

typedef struct sort_job {
    uint64_t *keys[2]; /* Source, then target. */
    uint32_t *values[2];
    uint32_t *places; /* DIGITS a chunk. */
    uint64_t *varying;
    unsigned shift;
} sort_job;

PCS_VECTORISED static pcsem_status find_varying_bits(void *argument, pcs_span span) {
    const sort_job *job = argument;
    const uint64_t *keys = job->keys[0];
    uint64_t varying = 0;
    for (size_t i = span.begin; i < span.end; i++) {
        varying |= keys[i] ^ keys[0];
    }
    job->varying[span.chunk] = varying;
    return PCSEM_OK;
}

static pcsem_status count_digits(void *argument, pcs_span span) {
    const sort_job job = *(const sort_job *)argument;
    uint32_t *counts = memset(job.places + span.chunk * DIGITS, 0, DIGITS * sizeof *counts);
    for (size_t i = span.begin; i < span.end; i++) {
        counts[job.keys[0][i] >> job.shift & (DIGITS - 1)]++;
    }
    return PCSEM_OK;
}

PCS_VECTORISED static void counts_to_places(uint32_t *places, size_t chunks) {
    uint32_t next[DIGITS] = {0};
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        for (size_t digit = 0; digit < DIGITS; digit++) {
            next[digit] += places[chunk * DIGITS + digit];
        }
    }
    uint32_t total = 0;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        total += next[digit];
        next[digit] = total - next[digit];
    }
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        for (size_t digit = 0; digit < DIGITS; digit++) {
            uint32_t count = places[chunk * DIGITS + digit];
            places[chunk * DIGITS + digit] = next[digit];
            next[digit] += count;
        }
    }
}

static pcsem_status move_by_digit(void *argument, pcs_span span) {
    const sort_job job = *(const sort_job *)argument;
    uint32_t *places = job.places + span.chunk * DIGITS;
    for (size_t i = span.begin; i < span.end; i++) {
        uint64_t key = job.keys[0][i];
        uint32_t place = places[key >> job.shift & (DIGITS - 1)]++;
        job.keys[1][place] = key;
        job.values[1][place] = job.values[0][i];
    }
    return PCSEM_OK;
}

static pcsem_status copy_back(void *argument, pcs_span span) {
    const sort_job *job = argument;
    size_t count = span.end - span.begin;
    memcpy(job->keys[1] + span.begin, job->keys[0] + span.begin, count * sizeof(uint64_t));
    memcpy(job->values[1] + span.begin, job->values[0] + span.begin, count * sizeof(uint32_t));
    return PCSEM_OK;
}

pcsem_status pcs_sort(pcsem_context *context, pcs_arena *scratch, uint64_t *keys, uint32_t *values,
                      size_t count) {
    pcs_mark mark = pcs_arena_mark(scratch);
    size_t chunks = pcs_chunks(count, CHUNK);
    sort_job job = {.keys = {keys}, .values = {values}};
    PCS_NEW(context, scratch, job.keys[1], count);
    PCS_NEW(context, scratch, job.values[1], count);
    PCS_NEW(context, scratch, job.places, chunks * DIGITS);
    PCS_NEW(context, scratch, job.varying, chunks);
    PCS_TRY(pcs_parallel(context, count, CHUNK, find_varying_bits, &job));
    uint64_t varying = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        varying |= job.varying[chunk];
    }
    while (varying) {
        job.shift = (unsigned)__builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << job.shift);
        PCS_TRY(pcs_parallel(context, count, CHUNK, count_digits, &job));
        counts_to_places(job.places, chunks);
        PCS_TRY(pcs_parallel(context, count, CHUNK, move_by_digit, &job));
        job = (sort_job){.keys = {job.keys[1], job.keys[0]},
                         .values = {job.values[1], job.values[0]},
                         .places = job.places};
    }
    if (job.keys[0] != keys) {
        PCS_TRY(pcs_parallel(context, count, CHUNK, copy_back, &job));
    }
    pcs_arena_rewind(scratch, mark);
    return PCSEM_OK;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void pcs_sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
}

typedef struct runs_job {
    const uint64_t *keys;
    unsigned shift;
    uint32_t *before; /* Per chunk: its runs, then the runs before it. */
    uint32_t *first;
} runs_job;

PCS_VECTORISED static pcsem_status count_runs(void *argument, pcs_span span) {
    const runs_job job = *(const runs_job *)argument;
    uint64_t runs = span.begin == 0;
    for (size_t i = PCS_MAX(span.begin, (size_t)1); i < span.end; i++) {
        runs += (job.keys[i] ^ job.keys[i - 1]) >> job.shift != 0;
    }
    job.before[span.chunk] = (uint32_t)runs;
    return PCSEM_OK;
}

static pcsem_status list_runs(void *argument, pcs_span span) {
    const runs_job job = *(const runs_job *)argument;
    size_t run = job.before[span.chunk];
    size_t end = job.before[span.chunk + 1];
    for (size_t i = span.begin; run < end; i++) {
        job.first[run] = (uint32_t)i;
        run += i == 0 || (job.keys[i] ^ job.keys[i - 1]) >> job.shift != 0;
    }
    return PCSEM_OK;
}

pcsem_status pcs_find_runs(pcsem_context *context, pcs_arena *arena, const uint64_t *keys,
                           size_t count, unsigned shift, uint32_t **first, size_t *run_count) {
    size_t chunks = pcs_chunks(count, CHUNK);
    runs_job job = {.keys = keys, .shift = shift};
    PCS_NEW_ZEROED(context, arena, job.before, chunks + 1);
    PCS_TRY(pcs_parallel(context, count, CHUNK, count_runs, &job));
    uint32_t total = 0;
    for (size_t chunk = 0; chunk <= chunks; chunk++) {
        total += job.before[chunk];
        job.before[chunk] = total - job.before[chunk];
    }
    PCS_NEW(context, arena, job.first, (size_t)total + 1);
    job.first[total] = (uint32_t)count;
    *first = job.first;
    *run_count = total;
    return pcs_parallel(context, count, CHUNK, list_runs, &job);
}

pcsem_status pcs_groups_list(pcsem_context *context, pcs_arena *arena, size_t item_count,
                             pcs_groups *groups) {
    /* Counted two places on, the array is the answer once the members have been dealt. */
    uint32_t *first = NULL;
    uint32_t *members = NULL;
    const uint32_t *of = groups->of;
    PCS_NEW_ZEROED(context, arena, first, groups->count + 2);
    PCS_NEW(context, arena, members, item_count);
    for (size_t item = 0; item < item_count; item++) {
        if (of[item] != PCS_NONE) {
            first[of[item] + 2]++;
        }
    }
    for (size_t group = 0; group < groups->count; group++) {
        first[group + 2] += first[group + 1];
    }
    for (size_t item = 0; item < item_count; item++) {
        if (of[item] != PCS_NONE) {
            members[first[of[item] + 1]++] = (uint32_t)item;
        }
    }
    groups->first = first;
    groups->members = members;
    return PCSEM_OK;
}
