/* The running program. It owns what a command makes, so a command simply returns when it fails. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "options.h"

#include <cJSON.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define TRY(call)                                                                                  \
    do {                                                                                           \
        pcsem_status tried_ = (call);                                                              \
        if (tried_ != PCSEM_OK) {                                                                  \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

typedef struct allocation allocation;

struct program {
    const command *command;
    char misuse[1024]; /* What is wrong with the command line, if anything. */
    pcsem_context *context;
    pcsem_classes *classes;
    pcsem_scene **scenes;
    size_t scene_count;
    pcsem_model *model;
    pcsem_infer *infer;
    pcsem_segments *segments;
    pcsem_scores *scores;
    cJSON *report;
    allocation *allocations;
    settings settings;
};

/* Each records a message and gives a failure; the first exits with 2 and the second with 1. */
pcsem_status misuse(program *program, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
pcsem_status fail(program *program, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns `memory`, or exits if that is NULL. No output is open while the program allocates. */
void *or_exit(void *memory) __attribute__((returns_nonnull));
/* Zeroed memory that lasts as long as the first scene. */
void *take(program *program, size_t count, size_t size);
/* Frees all but the first `kept` scenes. */
void drop_scenes(program *program, size_t kept);
/* Frees all but the context and the report. */
void clear_program(program *program);

/* Whether it ends in one of "a|b|c". */
bool has_extension(const char *path, const char *extensions);
/* Fails if `path` is one of the command's inputs. */
pcsem_status protect_inputs(program *program, const char *path);
/* The same, and fails unless a file can go there. */
pcsem_status check_output(program *program, const char *path);
pcsem_status check_picture(program *program, const char *path);
pcsem_status require_output(program *program);
/* The scene that a command with one input writes: -o, or with --in-place the input. */
pcsem_status choose_output(program *program, const char **path);

/* A place for one more of the program's scenes. */
pcsem_scene **add_scene(program *program);
static inline const pcsem_scene *const *all_scenes(const program *program) {
    return (const pcsem_scene *const *)program->scenes;
}
/* Reads one more. */
pcsem_status read_scene(program *program, const char *path);
/* Reads --classes, if it was given. */
pcsem_status read_classes(program *program);
/* Opens --model, or the built-in one. */
pcsem_status open_model(program *program);
/* The codes in the field --predicted, or else the model's. */
pcsem_status predict(program *program, const pcsem_scene *scene, pcsem_labels *labels);
/* Predicts, and adds the outcome to the program's scores. */
pcsem_status score_scene(program *program, const pcsem_scene *scene, pcsem_labels *labels);

/* training.c: what train and cv learn from. */

/* The file in the value of --patch. */
const char *patch_path(const char *argument);
/* Reads the operands, which become the scenes, and their patches and classes. */
pcsem_status prepare_training(program *program, pcsem_train_options *options);

/* terminal.c: progress, logs and Ctrl-C. */

void connect_terminal(const settings *settings, pcsem_context_options *options);
double seconds_now(void);
/* Wipes the progress bar, before something else is printed. */
void clear_progress(void);
/* For --verbose. */
void print_stage_times(void);
/* Ends the process as the signal would have, if one came. */
void obey_signal(void);

/* report.c: a report is a JSON object, and is printed as that or as text. */

void add_text(cJSON *object, const char *name, const char *text);
void add_count(cJSON *object, const char *name, uint64_t count);
/* To four decimal places. */
void add_rounded(cJSON *object, const char *name, double value);
void add_position(cJSON *object, const char *name, const double values[3]);
/* Exactly. */
void add_vector(cJSON *object, const char *name, const double values[3]);
/* Appends an object to an array, and returns it. */
cJSON *add_row(cJSON *array);
void print_report(const program *program);
/* In characters. */
int text_width(const char *text);

/* Adds the program's model to its report. */
void report_model(program *program);
/* Prints the program's scores as a table, or adds them to its report and prints that. */
pcsem_status print_scores(program *program, bool with_confusion);
/* Fails if the scores hold no point. */
pcsem_status summarise_scores(program *program, pcsem_summary *summary);

#endif
