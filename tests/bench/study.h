/* What the benchmarks of the two papers share. Any failure ends the program with its message. */
#ifndef BENCH_STUDY_H
#define BENCH_STUDY_H

#include "support/harness.h"

#include <stdbool.h>

#define MUST(call) must_succeed((call), #call)
void must_succeed(pcsem_status status, const char *call);

/* Makes `context`. With `needs_data`, exits as skipped if the real data is absent. */
void start_study(size_t threads, bool needs_data);

double seconds_now(void);
const char *verdict(bool met);

enum {
    MOST_SCENES = 256
};

typedef struct scene_set {
    pcsem_classes *classes;
    pcsem_scene *scenes[MOST_SCENES];
    size_t count;
} scene_set;

/* One split, "train" or "test", of a real data set, in order of name. */
scene_set read_split(const char *name, const char *split);
void free_set(scene_set *set);

/* The options need no size. */
pcsem_model *train_on(const scene_set *set, pcsem_segment_options segments,
                      pcsem_learn_options learn);
/* Over every labelled point. */
pcsem_summary score_on(const pcsem_model *model, const scene_set *set);

#endif
