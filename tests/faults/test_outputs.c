/* A full disk, or death in the middle of a write, leaves the file that was there. A limit on the
 * size of files stands for both: the write that passes it fails, or is killed by SIGXFSZ. */
#include "faults/workloads.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void die(int number) {
    (void)number;
    raise(SIGKILL);
}

/* Returns the wait status of a child that runs the workload with room for `bytes` in a file. */
static int run_with_room(const workload *job, rlim_t bytes, bool killed) {
    pid_t child = fork();
    if (child == 0) {
        pcsem_context_options options = {.size = sizeof options, .threads = 1};
        pcsem_context *own = NULL;
        pcsem_context_create(&own, &options);
        signal(SIGXFSZ, killed ? die : SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
        _exit((int)run_workload(job, own));
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status;
}

static void cut_the_output_short(const workload *job) {
    struct stat whole;
    if (!job->output || stat(job->output, &whole) != 0) {
        return;
    }
    size_t files = count_files();
    write_text(job->output, "yesterday's results");
    uint64_t digest = file_digest(job->output);
    const rlim_t rooms[] = {(rlim_t)whole.st_size - 1, 0, (rlim_t)whole.st_size / 2};
    for (size_t i = 0; i < PCS_COUNT(rooms); i++) {
        bool killed = i == 2;
        int status = run_with_room(job, rooms[i], killed);
        ck_assert_msg(killed ? WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL
                             : WIFEXITED(status) && WEXITSTATUS(status) == PCSEM_ERROR_IO,
                      "%s with room for %zu bytes ends with %#x", job->name, (size_t)rooms[i],
                      status);
        ck_assert_msg(file_digest(job->output) == digest, "%s damages the old file", job->name);
        ck_assert_msg(killed || count_files() == files, "%s leaves a file behind", job->name);
    }
    OK(run_workload(job, context));
}

START_TEST(an_existing_output_survives) {
    for_each_workload(cut_the_output_short);
}
END_TEST

TEST_MAIN(an_existing_output_survives)
