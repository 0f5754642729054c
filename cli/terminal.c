/* What the user sees while a command runs, and how they stop it. */
#include "program.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    MAX_STAGES = 64
};

/* In seconds. Quick commands show no bar. */
static const double first_drawing = 0.3;
static const double between_drawings = 0.08;

static atomic_int caught_signal;
static pcsem_log_level loudest_level;
static double next_drawing;
static bool bar_showing;
static struct {
    char name[64];
    double seconds;
} stages[MAX_STAGES];
static size_t running_stage;
static double stage_start;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void clear_progress(void) {
    if (bar_showing) {
        fputs("\r\033[K", stderr);
        bar_showing = false;
    }
}

/* A stage's time runs until the next is named. The last entry takes any stages beyond the table. */
static void time_stage(const char *stage, double now) {
    stages[running_stage].seconds += now - stage_start;
    stage_start = now;
    running_stage = 0;
    while (running_stage + 1 < MAX_STAGES && stages[running_stage].name[0] != '\0' &&
           strcmp(stages[running_stage].name, stage) != 0) {
        running_stage++;
    }
    snprintf(stages[running_stage].name, sizeof stages->name, "%s", stage);
}

void print_stage_times(void) {
    time_stage("start", seconds_now());
    for (size_t i = 0; i < MAX_STAGES && stages[i].name[0] != '\0'; i++) {
        fprintf(stderr, "%9.1f ms  %s\n", 1000 * stages[i].seconds, stages[i].name);
    }
}

static void show_progress(void *user, const char *stage, double fraction) {
    (void)user;
    double now = seconds_now();
    time_stage(stage, now);
    if (now < next_drawing) {
        return;
    }
    next_drawing = now + between_drawings;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) {
        bar[i] = i + 0.5 < fraction * BAR_WIDTH ? '#' : '-';
    }
    char line[128];
    snprintf(line, sizeof line, "%3.0f%% [%s] %s", 100 * fraction, bar, stage);
    /* A line that wraps cannot be drawn over. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col > 0 ? window.ws_col - 1 : 79, line);
    bar_showing = true;
}

static void show_log(void *user, pcsem_log_level level, const char *message) {
    (void)user;
    if (level <= loudest_level) {
        clear_progress();
        fprintf(stderr, "%s%s\n", level == PCSEM_LOG_WARNING ? "pcsem: warning: " : "", message);
    }
}

static int is_interrupted(void *user) {
    (void)user;
    return atomic_load(&caught_signal);
}

static void catch_signal(int number) {
    atomic_store(&caught_signal, number);
}

/* The first signal stops the work cleanly; a second of its kind ends the process at once. */
static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = catch_signal;
            action.sa_flags = (int)SA_RESETHAND;
            sigaction(numbers[i], &action, NULL);
        }
    }
    /* A limit on the size of files is then an error like any other. */
    signal(SIGXFSZ, SIG_IGN);
}

void connect_terminal(const settings *settings, pcsem_context_options *options) {
    loudest_level = settings->quiet ? PCSEM_LOG_WARNING : PCSEM_LOG_INFO;
    if (settings->verbose) {
        loudest_level = PCSEM_LOG_DEBUG;
    }
    bool has_bar = !settings->quiet && isatty(STDERR_FILENO);
    stage_start = seconds_now();
    time_stage("start", stage_start);
    next_drawing = has_bar ? stage_start + first_drawing : INFINITY;
    options->log = show_log;
    options->progress = has_bar || settings->verbose ? show_progress : NULL;
    options->cancel = is_interrupted;
    catch_signals();
}

void obey_signal(void) {
    int number = atomic_load(&caught_signal);
    if (number != 0) {
        fputs("pcsem: interrupted\n", stderr);
        raise(number);
    }
}
