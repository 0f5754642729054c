#include "support/toulbar2.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

float pair_cost(const pcsem_mrf *mrf, size_t edge, uint32_t first, uint32_t second) {
    const uint32_t *ends = mrf->edges + 2 * edge;
    float cost = 0;
    if (mrf->node_costs[ends[0] * mrf->label_count + first] < INFINITY &&
        mrf->node_costs[ends[1] * mrf->label_count + second] < INFINITY) {
        pcsem_mrf_edge_costs(mrf, edge, &first, 1, &second, 1, &cost);
    }
    return cost;
}

static void write_table(FILE *file, const float *costs, size_t count) {
    float least = INFINITY;
    for (size_t n = 0; n < count; n++) {
        least = fminf(least, costs[n]);
    }
    fprintf(file, "%zu\n", count);
    for (size_t n = 0; n < count; n++) {
        fprintf(file, "%.12g\n", costs[n] < INFINITY ? exp((double)least - costs[n]) : 0);
    }
}

static bool joins_same_nodes(const pcsem_mrf *mrf, size_t edge, size_t other) {
    const uint32_t *a = mrf->edges + 2 * edge;
    const uint32_t *b = mrf->edges + 2 * other;
    return (a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0]);
}

static bool is_first_of_its_pair(const pcsem_mrf *mrf, size_t edge) {
    size_t first = 0;
    while (!joins_same_nodes(mrf, edge, first)) {
        first++;
    }
    return first == edge;
}

/* toulbar2 1.1 gets a wrong optimum if a pair has several tables, so they are summed here. */
static void sum_pair(const pcsem_mrf *mrf, size_t edge, float *table) {
    uint32_t width = (uint32_t)mrf->label_count;
    memset(table, 0, (size_t)width * width * sizeof *table);
    for (size_t e = edge; e < mrf->edge_count; e++) {
        bool turned = mrf->edges[2 * e] != mrf->edges[2 * edge];
        for (uint32_t cell = 0; joins_same_nodes(mrf, edge, e) && cell < width * width; cell++) {
            uint32_t labels[2] = {cell / width, cell % width};
            table[cell] += pair_cost(mrf, e, labels[turned], labels[!turned]);
        }
    }
}

bool write_uai(const pcsem_mrf *mrf, const char *path) {
    uint32_t width = (uint32_t)mrf->label_count;
    float *table = calloc((size_t)width * width, sizeof *table);
    FILE *file = table ? fopen(path, "w") : NULL;
    if (!file) {
        free(table);
        return false;
    }
    fprintf(file, "MARKOV\n%zu\n", mrf->node_count);
    for (size_t i = 0; i < mrf->node_count; i++) {
        fprintf(file, "%u ", width);
    }
    size_t factors = mrf->node_count;
    for (size_t e = 0; e < mrf->edge_count; e++) {
        factors += is_first_of_its_pair(mrf, e);
    }
    fprintf(file, "\n%zu\n", factors);
    for (size_t i = 0; i < mrf->node_count; i++) {
        fprintf(file, "1 %zu\n", i);
    }
    for (size_t e = 0; e < mrf->edge_count; e++) {
        if (is_first_of_its_pair(mrf, e)) {
            fprintf(file, "2 %u %u\n", mrf->edges[2 * e], mrf->edges[2 * e + 1]);
        }
    }
    for (size_t i = 0; i < mrf->node_count; i++) {
        write_table(file, mrf->node_costs + i * width, width);
    }
    for (size_t e = 0; e < mrf->edge_count; e++) {
        if (is_first_of_its_pair(mrf, e)) {
            sum_pair(mrf, e, table);
            write_table(file, table, (size_t)width * width);
        }
    }
    free(table);
    return fclose(file) == 0;
}

static bool run_into(char *const *arguments, const char *log) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0644);
    if (posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ) == 0) {
        waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

/* The first line of a file that starts with `start`. The caller frees it. */
static char *find_line(const char *path, const char *start) {
    FILE *file = fopen(path, "r");
    char *line = NULL;
    size_t size = 0;
    bool found = false;
    while (file && !found && getline(&line, &size, file) > 0) {
        found = strncmp(line, start, strlen(start)) == 0;
    }
    if (file) {
        fclose(file);
    }
    if (!found) {
        free(line);
    }
    return found ? line : NULL;
}

bool run_toulbar2(const char *path, size_t node_count, int time_limit, int32_t *labels,
                  double *seconds) {
    char timer[32];
    snprintf(timer, sizeof timer, "-timer=%d", time_limit);
    char *arguments[] = {"toulbar2", (char *)path, "-w=toulbar2.sol", timer, NULL};
    if (!run_into(arguments, "toulbar2.log")) {
        return false;
    }
    char *summary = find_line("toulbar2.log", "Optimum:");
    char *solution = find_line("toulbar2.sol", "");
    const char *time = summary ? strrchr(summary, ')') : NULL;
    time = time ? strstr(time, "and ") : NULL;
    bool proved = time && solution;
    if (proved) {
        *seconds = strtod(time + strlen("and "), NULL);
        char *next = solution;
        for (size_t i = 0; i < node_count; i++) {
            labels[i] = (int32_t)strtol(next, &next, 10);
        }
    }
    free(summary);
    free(solution);
    return proved;
}

double labelling_energy(const pcsem_mrf *mrf, const int32_t *labels) {
    double energy = 0;
    for (size_t i = 0; i < mrf->node_count; i++) {
        energy += mrf->node_costs[i * mrf->label_count + (size_t)labels[i]];
    }
    for (size_t e = 0; e < mrf->edge_count; e++) {
        energy += pair_cost(mrf, e, (uint32_t)labels[mrf->edges[2 * e]],
                            (uint32_t)labels[mrf->edges[2 * e + 1]]);
    }
    return energy;
}
