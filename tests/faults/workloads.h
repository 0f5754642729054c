/* Runs of public calls, which between them cover the library, for faults to be injected into. */
#ifndef TEST_FAULTS_WORKLOADS_H
#define TEST_FAULTS_WORKLOADS_H

#include "support/harness.h"

#include <stdbool.h>

struct handles;

typedef struct workload {
    const char *name;
    pcsem_status (*run)(struct handles *made, const struct workload *job);
    const char *argument;
    const char *output; /* The file that it writes, or NULL. */
} workload;

/* Frees what it makes, whatever fails. */
pcsem_status run_workload(const workload *job, pcsem_context *own);

/* Runs each workload without faults, so that its output exists, and then hands it to `check`. */
void for_each_workload(void (*check)(const workload *job));

/* A small street, and a model that was trained lightly on one. */
pcsem_scene *small_street(uint64_t seed);
pcsem_model *small_model(void);

void write_text(const char *path, const char *text);
/* A checksum of a file's bytes, or 0 if there is no such file. */
uint64_t file_digest(const char *path);
/* How many entries the current folder has. */
size_t count_files(void);

#endif
