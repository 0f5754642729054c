/* The pcsem program. It exits with 0, with 1 for a failure, and with 2 for wrong usage. */
#include "program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_MISUSE = 2
};

const command *const commands[] = {&train_command,   &label_command,  &eval_command,  &cv_command,
                                   &segment_command, &find_command,   &solve_command, &info_command,
                                   &convert_command, &render_command, &demo_command,  NULL};

static pcsem_status find_command_named(program *program, const char *name) {
    for (const command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            program->command = *command;
            return PCSEM_OK;
        }
    }
    return misuse(program, "unknown command \"%s\"", name);
}

static void *allocate_json(size_t bytes) {
    return or_exit(malloc(bytes));
}

static pcsem_status start(program *program) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_json, free});
    program->report = cJSON_CreateObject();
    pcsem_context_options options;
    PCSEM_INIT(&options);
    options.threads = program->settings.threads;
    connect_terminal(&program->settings, &options);
    return pcsem_context_create(&program->context, &options);
}

static pcsem_status help(program *program, const char *topic) {
    if (!topic) {
        print_overview(stdout);
    } else if (strcmp(topic, "man") == 0) {
        print_manual();
    } else if (strcmp(topic, "parts") == 0) {
        TRY(start(program));
        print_parts(program->context);
    } else {
        TRY(find_command_named(program, topic));
        print_help(program->command);
    }
    return PCSEM_OK;
}

static pcsem_status run(program *program, char **arguments) {
    const char *name = arguments[0];
    if (strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        return help(program, arguments[1]);
    }
    if (strcmp(name, "--version") == 0) {
        printf("pcsem %s\n", pcsem_version());
        return PCSEM_OK;
    }
    TRY(find_command_named(program, name));
    TRY(parse_arguments(program, arguments + 1));
    if (program->settings.help) {
        return help(program, name);
    }
    TRY(start(program));
    return program->command->run(program);
}

static int explain_failure(const program *program) {
    obey_signal();
    const command *command = program->command;
    if (program->misuse[0] == '\0') {
        fprintf(stderr, "pcsem: %s\n",
                program->context ? pcsem_context_error(program->context)
                                 : "cannot start: out of memory or threads");
        return EXIT_FAILURE;
    }
    if (command) {
        fprintf(stderr, "pcsem %s: %s\nUsage: pcsem %s %s\nSee \"pcsem %s --help\".\n",
                command->name, program->misuse, command->name, command->usage, command->name);
    } else {
        fprintf(stderr, "pcsem: %s\nSee \"pcsem --help\".\n", program->misuse);
    }
    return EXIT_MISUSE;
}

int main(int argc, char **argv) {
    static program program;
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_MISUSE;
    }
    pcsem_status status = run(&program, argv + 1);
    clear_progress();
    if (status == PCSEM_OK && program.context && program.settings.verbose) {
        print_stage_times();
    }
    int code = status == PCSEM_OK ? EXIT_SUCCESS : explain_failure(&program);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "pcsem: cannot write the results: %s\n", strerror(errno));
        code = EXIT_FAILURE;
    }
    clear_program(&program);
    cJSON_Delete(program.report);
    pcsem_context_free(program.context);
    return code;
}
