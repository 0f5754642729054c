/* Commands and their options. One table serves the parser, the help and the man page. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <pcsem/pcsem.h>

#include <stdbool.h>
#include <stdio.h>

enum {
    MAX_CODES = 256,
    MAX_PATCHES = 4096,
    MAX_EXAMPLES = 5,
    MAX_GROUPS = 9
};

typedef struct code_list {
    size_t count;
    int32_t codes[MAX_CODES];
} code_list;

typedef struct patch_list {
    size_t count;
    const char *arguments[MAX_PATCHES];
    size_t scenes[MAX_PATCHES]; /* The operand that each one labels. */
} patch_list;

/* All that a command line can say. What the library takes is parsed straight into its structs. */
typedef struct settings {
    char **operands;
    size_t operand_count;

    int help, quiet, verbose, json;
    size_t threads;
    const char *output;
    const char *model;
    int built_in;
    const char *classes;

    pcsem_read_options read;
    double units[2];
    pcsem_write_options write;

    pcsem_segment_options segments;
    pcsem_learn_options learn;
    code_list unlabelled;
    int indoor_attributes;
    const char *notes;
    size_t folds;

    pcsem_infer_options infer;
    pcsem_relabel_options relabel;
    code_list keep, only, never;
    int confidence, height, segment_ids, attributes;
    pcsem_survey_options survey;
    const char *list;
    size_t shard[2];
    size_t tile_points;
    const char *predicted;

    const char *node_table;
    const char *edge_table;
    const char *wanted_class;
    const char *heatmap;
    pcsem_find_options find;
    pcsem_mrf_options solve;
    pcsem_render_options render;
    size_t seed;
    size_t points;

    patch_list patches;
} settings;

typedef enum option_kind {
    FLAG,     /* An int, set to 1. */
    TEXT,     /* A string. */
    NAMES,    /* A string of the words in `value`, each perhaps with ":parameters". */
    CHOICE,   /* An enum: `low` plus the place of the word in `value`. */
    COUNT,    /* A size_t from `low` to `high`. */
    NUMBER,   /* A double above `low`, up to `high`. */
    ASCENT,   /* Two positive doubles, the first lower. */
    LENGTHS,  /* Two doubles: units of length, of which the second may be left out. */
    UP,       /* The up vector of a pcsem_read_options. */
    CODES,    /* A code_list; may be repeated. */
    FRACTION, /* Two size_t, written I/N. */
    PATCH     /* A patch_list; may be repeated. */
} option_kind;

typedef struct option {
    const char *name;
    const char *value; /* What the help calls its value. */
    option_kind kind;
    size_t offset; /* In `settings`. */
    double low, high;
    const char *help;
} option;

#define SETTING(member) offsetof(settings, member)

#define FORMATS "las|laz|ply|pcd|xyz|csv|txt|tsv|asc|pts|bin"
#define BACKENDS "trws|qpbo|lp|mip|exact"

typedef struct option_group {
    const char *title;
    const option *options; /* Ends with one that has no name. */
} option_group;

#define OPTIONS(...) ((const option[]){__VA_ARGS__, {0}})

typedef struct program program;

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage;
    const char *description;
    const char *examples[MAX_EXAMPLES]; /* Ends with NULL. */
    size_t min_operands, max_operands;
    const option_group *groups[MAX_GROUPS]; /* Ends with NULL. */
    pcsem_status (*run)(program *program);
} command;

/* Ends with NULL. */
extern const command *const commands[];
extern const command train_command, label_command, eval_command, cv_command, segment_command,
    find_command, solve_command, info_command, convert_command, render_command, demo_command;

extern const option_group common_options, report_options, reading_options, writing_options,
    cutting_options, learning_options, model_options, inference_options;

/* The option whose name, or letter, is the first `length` characters of `name`; or NULL. */
const option *find_option(const command *command, const char *name, size_t length);
/* The place in "a|b|c" of the first `length` characters of `word`, in any case; or -1. */
int find_word(const char *words, const char *word, size_t length);
/* The letter that also names the option, or 0. */
char option_letter(const option *option);

/* Fills the program's settings from the NULL-ended arguments, and reorders those. */
pcsem_status parse_arguments(program *program, char **arguments);

void print_overview(FILE *stream);
void print_help(const command *command);
void print_parts(const pcsem_context *context);
void print_manual(void);

#endif
