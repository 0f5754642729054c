/* A host program with a decimal comma gets the same files, and keeps its locale. */
#include "faults/workloads.h"

#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Few machines have such a locale installed, so one is compiled from its least definition. */
static void compile_comma_locale(void) {
    write_text("comma.map", "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n"
                            "<U002C> /x2c\n<U002E> /x2e\nEND CHARMAP\n");
    write_text("comma.def", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"<U002E>\"\n"
                            "grouping 3\nEND LC_NUMERIC\n");
    char *arguments[] = {"localedef", "--quiet",     "-c",      "-f", "./comma.map",
                         "-i",        "./comma.def", "./comma", NULL};
    pid_t child = 0;
    ck_assert_int_eq(posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ), 0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    ck_assert_int_eq(setenv("LOCPATH", ".", 1), 0);
}

static void expect_comma(void) {
    char text[8];
    snprintf(text, sizeof text, "%.1f", 1.5);
    ck_assert_str_eq(text, "1,5");
}

static void run_with_commas(const workload *job) {
    uint64_t digest = file_digest(job->output);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    expect_comma();
    pcsem_context *own = new_context(2);
    ck_assert_msg(run_workload(job, own) == PCSEM_OK, "%s: %s", job->name,
                  pcsem_context_error(own));
    pcsem_context_free(own);
    expect_comma();
    ck_assert_msg(file_digest(job->output) == digest, "%s depends on the locale", job->name);
    setlocale(LC_NUMERIC, "C");
}

START_TEST(files_ignore_a_decimal_comma) {
    compile_comma_locale();
    for_each_workload(run_with_commas);
}
END_TEST

TEST_MAIN(files_ignore_a_decimal_comma)
