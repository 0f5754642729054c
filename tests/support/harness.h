/* What every Check suite shares. Each test runs in its own process and its own empty folder. */
#ifndef TEST_HARNESS_H
#define TEST_HARNESS_H

#include "base/compiler.h"

#include <pcsem/pcsem.h>

#include <check.h>

/* A fresh two-thread context for each test. */
extern pcsem_context *context;

pcsem_context *new_context(size_t threads);

void expect_ok(pcsem_status status, const char *call, int line);
void expect_error(pcsem_status status, pcsem_status expected, const char *words, int line);

#define OK(call) expect_ok((call), #call, __LINE__)
/* The call fails with `status`, and the message holds `words`. */
#define FAILS(call, status, words) expect_error((call), (status), (words), __LINE__)

/* A path under PCSEM_DATA, valid until the next call. */
const char *real_data(const char *relative);

int run_tests(const char *name, const TTest *const *tests, size_t count);
/* Reports the whole program as skipped when the real data is absent. */
int run_real_data_tests(const char *name, const TTest *const *tests, size_t count);

#define TEST_MAIN_WITH(runner, ...)                                                                \
    int main(void) {                                                                               \
        const TTest *const tests[] = {__VA_ARGS__};                                                \
        return runner(__FILE__, tests, PCS_COUNT(tests));                                          \
    }
#define TEST_MAIN(...) TEST_MAIN_WITH(run_tests, __VA_ARGS__)
#define REAL_DATA_TEST_MAIN(...) TEST_MAIN_WITH(run_real_data_tests, __VA_ARGS__)

#endif
