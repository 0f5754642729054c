/* The help and the man page, both printed from the tables that the parser uses. */
#include "program.h"

#include <string.h>

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 26
};

static const char purpose[] = "give every point of a 3D scan its class";

static const char conventions[] =
    "A SCENE is a LAS, LAZ, PLY, PCD, XYZ, CSV, TXT, PTS or KITTI .bin file, or a folder of posed "
    "RGB-D frames. Results go to standard output; progress and errors go to standard error. A "
    "file that is written appears whole or not at all. The exit status is 0, 1 for a failure, or 2 "
    "for wrong usage.";

/* Continues a line that has reached `column`, and indents later lines as far. */
static void print_wrapped(FILE *stream, const char *text, int column) {
    int used = column;
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (used > column && used + 1 + length > LINE_WIDTH) {
            fprintf(stream, "\n%*s", column, "");
            used = column;
        }
        used += fprintf(stream, "%s%.*s", used > column ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', stream);
}

/* Such as "-o, --output MODEL". */
static const char *spell_option(const option *option, char *out, size_t size) {
    const char letter[] = {'-', option_letter(option), ',', ' ', '\0'};
    snprintf(out, size, "%s--%s%s%s", letter[1] ? letter : "", option->name,
             option->value ? " " : "", option->value ? option->value : "");
    return out;
}

void print_overview(FILE *stream) {
    fprintf(stream, "pcsem: %s.\n\nUsage: pcsem COMMAND [OPTION...] INPUT...\n\n", purpose);
    for (const command *const *command = commands; *command; command++) {
        fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
    }
    fputc('\n', stream);
    print_wrapped(stream, conventions, 0);
    fputs("\n  pcsem COMMAND --help   A command's options, with examples.\n"
          "  pcsem help parts       The segmenters, features and back ends.\n"
          "  pcsem --version\n",
          stream);
}

void print_help(const command *command) {
    printf("Usage: pcsem %s %s\n\n", command->name, command->usage);
    print_wrapped(stdout, command->description, 0);
    fputs("\nExamples:\n", stdout);
    for (const char *const *example = command->examples; *example; example++) {
        printf("  %s\n", *example);
    }
    for (const option_group *const *group = command->groups; *group; group++) {
        printf("\n%s:\n", (*group)->title);
        for (const option *option = (*group)->options; option->name; option++) {
            char spelling[128];
            int used = printf("  %s", spell_option(option, spelling, sizeof spelling));
            bool fits = used + 2 <= HELP_COLUMN;
            printf("%s%*s", fits ? "" : "\n", HELP_COLUMN - (fits ? used : 0), "");
            print_wrapped(stdout, option->help, HELP_COLUMN);
        }
    }
}

void print_parts(const pcsem_context *context) {
    static const char *const titles[] = {"Segmenters (--method)", "Node features (--node-features)",
                                         "Edge features (--edge-features)",
                                         "Back ends (--backend)"};
    for (size_t registry = 0; registry < COUNT_OF(titles); registry++) {
        printf("%s:\n", titles[registry]);
        for (size_t i = 0; pcsem_context_registered(context, (pcsem_registry)registry, i); i++) {
            printf("  %s\n", pcsem_context_registered(context, (pcsem_registry)registry, i));
        }
    }
}

/* Prints a request as it is, then a line of text in which nothing has a meaning to roff. */
static void print_roff(const char *request, const char *text) {
    printf("%s\\&", request);
    for (; *text; text++) {
        if (*text == '-') {
            putchar('\\');
        }
        putchar(*text);
    }
    putchar('\n');
}

/* The commands that have a group, as "a, b, c". Returns how many. */
static size_t list_users(const option_group *group, char *out, size_t size) {
    size_t count = 0;
    size_t used = 0;
    for (const command *const *command = commands; *command; command++) {
        for (const option_group *const *other = (*command)->groups; *other; other++) {
            if (*other == group) {
                used += (size_t)snprintf(out + used, size - used, "%s%s", count++ ? ", " : "",
                                         (*command)->name);
            }
        }
    }
    return count;
}

/* A command's own groups, or those shared ones that it is the first to use. */
static void print_manual_groups(const command *command, bool shared) {
    for (const option_group *const *group = command->groups; *group; group++) {
        char text[256];
        bool is_shared = list_users(*group, text, sizeof text) > 1;
        if (is_shared != shared || strncmp(text, command->name, strlen(command->name)) != 0) {
            continue;
        }
        if (shared) {
            printf(".SS %s\nFor %s.\n", (*group)->title, text);
        }
        for (const option *option = (*group)->options; option->name; option++) {
            print_roff(".TP\n.B ", spell_option(option, text, sizeof text));
            print_roff("", option->help);
        }
    }
}

void print_manual(void) {
    printf(".TH PCSEM 1 \"\" \"pcsem %s\" \"User Commands\"\n.ad l\n.nh\n", pcsem_version());
    printf(".SH NAME\npcsem \\- %s\n.SH SYNOPSIS\n", purpose);
    for (const command *const *command = commands; *command; command++) {
        printf(".B pcsem %s\n", (*command)->name);
        print_roff("", (*command)->usage);
        puts(command[1] ? ".br" : ".SH DESCRIPTION");
    }
    print_roff("", conventions);
    puts(".SH COMMANDS");
    for (const command *const *command = commands; *command; command++) {
        printf(".SS %s\n", (*command)->name);
        print_roff("", (*command)->description);
        puts(".PP\n.RS\n.EX");
        for (const char *const *example = (*command)->examples; *example; example++) {
            print_roff("", *example);
        }
        puts(".EE\n.RE");
        print_manual_groups(*command, false);
    }
    puts(".SH SHARED OPTIONS");
    for (const command *const *command = commands; *command; command++) {
        print_manual_groups(*command, true);
    }
}
