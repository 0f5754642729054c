#include "support/harness.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SKIPPED = 77,
    TIMEOUT_SECONDS = 600
};

pcsem_context *context;
static char suite_folder[] = "/tmp/pcsem-test-XXXXXX";

pcsem_context *new_context(size_t threads) {
    pcsem_context_options options;
    PCSEM_INIT(&options);
    options.threads = threads;
    pcsem_context *made = NULL;
    ck_assert_int_eq(pcsem_context_create(&made, &options), PCSEM_OK);
    return made;
}

void expect_ok(pcsem_status status, const char *call, int line) {
    if (status != PCSEM_OK) {
        ck_abort_msg("line %d: %s: %s", line, call, pcsem_context_error(context));
    }
}

void expect_error(pcsem_status status, pcsem_status expected, const char *words, int line) {
    const char *message = pcsem_context_error(context);
    ck_assert_msg(status == expected && strstr(message, words),
                  "line %d: wanted status %d with \"%s\", got %d with \"%s\"", line, expected,
                  words, status, message);
}

const char *real_data(const char *relative) {
    static char path[PATH_MAX];
    const char *root = getenv("PCSEM_DATA");
    snprintf(path, sizeof path, "%s/%s", root ? root : PCS_SOURCE_DIR "/../shared/data", relative);
    return path;
}

static void set_up(void) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/XXXXXX", suite_folder);
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    context = new_context(2);
}

static void tear_down(void) {
    pcsem_context_free(context);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info;
    (void)kind;
    (void)walk;
    return remove(path);
}

int run_tests(const char *name, const TTest *const *tests, size_t count) {
    if (!mkdtemp(suite_folder)) {
        perror(suite_folder);
        return EXIT_FAILURE;
    }
    TCase *all = tcase_create("all");
    tcase_add_checked_fixture(all, set_up, tear_down);
    tcase_set_timeout(all, TIMEOUT_SECONDS);
    for (size_t i = 0; i < count; i++) {
        tcase_add_test(all, tests[i]);
    }
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, all);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(suite_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_real_data_tests(const char *name, const TTest *const *tests, size_t count) {
    if (access(real_data("."), R_OK) != 0) {
        printf("skipped: no real data at %s (set PCSEM_DATA)\n", real_data(""));
        return SKIPPED;
    }
    return run_tests(name, tests, count);
}
