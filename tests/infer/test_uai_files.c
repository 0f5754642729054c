/* The competition's files, against their published optima and bounds. */
#include "support/harness.h"
#include "support/problems.h"
#include "support/toulbar2.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct known_file {
    char name[64];
    pcsem_mrf *problem;
    double optimum;
    double lp_bound;
} known_file;

static void for_each_file(void (*check)(const known_file *file)) {
    FILE *table = fopen(real_data("uai/expected.tsv"), "r");
    char line[256];
    size_t count = 0;
    ck_assert(table && fgets(line, sizeof line, table));
    for (; fgets(line, sizeof line, table); count++) {
        known_file file;
        size_t length = strcspn(line, "\t");
        char *next = line + length;
        snprintf(file.name, sizeof file.name, "uai/%.*s", (int)length, line);
        OK(pcsem_mrf_read_uai(&file.problem, context, real_data(file.name)));
        ck_assert_uint_eq(file.problem->node_count, strtoul(next, &next, 10));
        ck_assert_uint_eq(file.problem->label_count, strtoul(next, &next, 10));
        file.optimum = strtod(next, &next);
        file.lp_bound = strtod(next, &next);
        check(&file);
        pcsem_mrf_free(file.problem);
    }
    fclose(table);
    ck_assert_uint_gt(count, 0);
}

static pcsem_mrf_result solve(const known_file *file, const char *backend, int32_t *labels) {
    pcsem_mrf_options options = {.size = sizeof options, .backend = backend};
    pcsem_mrf_result result = {.size = sizeof result, .labels = labels};
    OK(pcsem_mrf_solve(context, file->problem, &options, &result));
    return result;
}

static void check_bounds(const known_file *file) {
    if (file->problem->label_count == 2) {
        ck_assert_double_eq_tol(solve(file, "trws", NULL).bound, file->lp_bound,
                                1e-3 * fabs(file->lp_bound));
        ck_assert(same_energy(solve(file, "qpbo", NULL).bound, file->lp_bound));
    }
    ck_assert(!PCS_WITH_GLPK || same_energy(solve(file, "lp", NULL).bound, file->lp_bound));
}

START_TEST(relaxations_reach_the_published_bound) {
    for_each_file(check_bounds);
}

static void check_optimum(const known_file *file) {
    int32_t labels[400];
    bool is_tight = same_energy(file->optimum, file->lp_bound);
    ck_assert_uint_le(file->problem->node_count, PCS_COUNT(labels));
    if (is_tight || file->problem->node_count <= 100) {
        ck_assert_int_eq(solve(file, "exact", labels).outcome, PCSEM_MRF_OPTIMAL);
        ck_assert(same_energy(labelling_energy(file->problem, labels), file->optimum));
    }
    if (is_tight && PCS_WITH_GLPK) {
        ck_assert_int_eq(solve(file, "mip", labels).outcome, PCSEM_MRF_OPTIMAL);
        ck_assert(same_energy(labelling_energy(file->problem, labels), file->optimum));
    }
}

START_TEST(searches_prove_the_published_optimum) {
    for_each_file(check_optimum);
}

REAL_DATA_TEST_MAIN(relaxations_reach_the_published_bound, searches_prove_the_published_optimum)
