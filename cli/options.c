/* The option parser. Options and operands come in any order, and "--" ends the options. */
#include "program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

char option_letter(const option *option) {
    static const char *const lettered[] = {"output", "model", "quiet", "verbose", "help"};
    for (size_t i = 0; i < COUNT_OF(lettered); i++) {
        if (strcmp(option->name, lettered[i]) == 0) {
            return option->name[0];
        }
    }
    return 0;
}

/* Reads a finite number and then one of `ends` or the end of the text. NaN if that fails. */
static double take_number(const char **text, const char *ends) {
    char *end = NULL;
    double value = strtod(*text, &end);
    if (end == *text || !isfinite(value) || !strchr(ends, *end) || (*end && !end[1])) {
        return NAN;
    }
    *text = *end ? end + 1 : end;
    return value;
}

static bool is_whole(double value, double low, double high) {
    return value >= low && value <= high && value == floor(value);
}

int find_word(const char *words, const char *word, size_t length) {
    static const char *const spellings[][2] = {
        {"color", "colour"}, {"class-colors", "class-colours"}, {"unlabeled", "unlabelled"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strlen(spellings[i][0]) == length && strncmp(spellings[i][0], word, length) == 0) {
            word = spellings[i][1];
            length = strlen(word);
        }
    }
    for (int place = 0; *words; place++) {
        size_t size = strcspn(words, "|");
        if (size == length && strncasecmp(words, word, length) == 0) {
            return place;
        }
        words += words[size] ? size + 1 : size;
    }
    return -1;
}

static bool parse_lengths(const char *text, double metres[2]) {
    static const double named[] = {1, 0.01, 0.001, 0.3048, 1200.0 / 3937, 0.0254};
    for (int i = 0; i < 2; i++) {
        if (i == 1 && *text == '\0') {
            metres[1] = metres[0];
            break;
        }
        size_t length = strcspn(text, ",");
        int place = find_word("m|cm|mm|ft|us-ft|in", text, length);
        metres[i] = place >= 0 ? named[place] : take_number(&text, ",");
        if (place >= 0) {
            text += text[length] ? length + 1 : length;
        }
    }
    return metres[0] > 0 && metres[1] > 0 && *text == '\0';
}

static bool parse_up(const char *text, pcsem_read_options *read) {
    int place = find_word("x|y|z|-x|-y|-z|auto", text, strlen(text));
    read->estimate_up = place == 6;
    double length = 0;
    for (int axis = 0; axis < 3; axis++) {
        read->up[axis] = place < 0 ? take_number(&text, axis < 2 ? "," : "")
                                   : (place == axis) - (place == axis + 3);
        length += fabs(read->up[axis]);
    }
    return place >= 0 || length > 0;
}

/* Such as "2,7,10-12". */
static bool parse_codes(const char *text, code_list *list) {
    do {
        double first = take_number(&text, ",-");
        double last = *text && !isnan(first) && text[-1] == '-' ? take_number(&text, ",") : first;
        if (!is_whole(first, 0, INT32_MAX) || !is_whole(last, first, INT32_MAX) ||
            last - first >= (double)(MAX_CODES - list->count)) {
            return false;
        }
        for (int64_t code = (int64_t)first; code <= (int64_t)last; code++) {
            list->codes[list->count++] = (int32_t)code;
        }
    } while (*text);
    return true;
}

static bool parse_fraction(const char *text, size_t parts[2]) {
    double part = take_number(&text, "/");
    double whole = take_number(&text, "");
    if (!is_whole(whole, 1, 1e9) || !is_whole(part, 1, whole)) {
        return false;
    }
    parts[0] = (size_t)part;
    parts[1] = (size_t)whole;
    return true;
}

static bool parse_number(const option *option, const char *text, void *target) {
    double value = take_number(&text, option->kind == ASCENT ? "," : "");
    double *numbers = target;
    if (option->kind == COUNT) {
        bool valid = is_whole(value, option->low, option->high);
        *(size_t *)target = valid ? (size_t)value : 0;
        return valid;
    }
    numbers[0] = value;
    if (option->kind == ASCENT) {
        numbers[1] = take_number(&text, "");
        return value > 0 && numbers[1] > value;
    }
    return value > option->low && value <= option->high;
}

static bool add_patch(settings *settings, const char *text) {
    patch_list *list = &settings->patches;
    if (list->count == MAX_PATCHES) {
        return false;
    }
    list->arguments[list->count] = text;
    list->scenes[list->count++] = settings->operand_count > 0 ? settings->operand_count - 1 : 0;
    return true;
}

static bool parse_value(settings *settings, const option *option, const char *text) {
    void *target = (char *)settings + option->offset;
    switch (option->kind) {
    case TEXT:
    case NAMES:
        *(const char **)target = text;
        return option->kind == TEXT || find_word(option->value, text, strcspn(text, ":")) >= 0;
    case CHOICE:
        *(int *)target = (int)option->low + find_word(option->value, text, strlen(text));
        return *(int *)target >= option->low;
    case LENGTHS:
        return parse_lengths(text, target);
    case UP:
        return parse_up(text, target);
    case CODES:
        return parse_codes(text, target);
    case FRACTION:
        return parse_fraction(text, target);
    case PATCH:
        return add_patch(settings, text);
    default:
        return parse_number(option, text, target);
    }
}

static pcsem_status reject_value(program *program, const option *option, const char *text) {
    const char *name = option->name;
    switch (option->kind) {
    case NAMES:
    case CHOICE:
        return misuse(program, "--%s takes %s, not \"%s\"", name, option->value, text);
    case COUNT:
        return misuse(program, "--%s takes a whole number from %.0f to %.0f, not \"%s\"", name,
                      option->low, option->high, text);
    case NUMBER:
        return misuse(program, "--%s takes a number over %.0f, up to %g, not \"%s\"", name,
                      fabs(option->low) < 1 ? 0 : option->low, option->high, text);
    case CODES:
        return misuse(program, "--%s takes up to %d class codes, such as 2,7,10-12, not \"%s\"",
                      name, MAX_CODES, text);
    case PATCH:
        return misuse(program, "--%s can be given at most %d times", name, MAX_PATCHES);
    default:
        return misuse(program, "\"%s\" does not suit --%s %s. %s", text, name, option->value,
                      option->help);
    }
}

const option *find_option(const command *command, const char *name, size_t length) {
    for (const option_group *const *group = command->groups; *group; group++) {
        for (const option *option = (*group)->options; option->name; option++) {
            if (length == 1 ? option_letter(option) == *name
                            : find_word(option->name, name, length) == 0) {
                return option;
            }
        }
    }
    return NULL;
}

/* Takes the next option and its value: "--name value", "--name=value", "-x value" or "-xvalue". */
static pcsem_status parse_option(program *program, char ***next) {
    const char *argument = *(*next)++;
    bool is_long = argument[1] == '-';
    const char *name = argument + 1 + is_long;
    size_t length = is_long ? strcspn(name, "=") : 1;
    const char *value = name[length] ? name + length + is_long : NULL;
    const option *option = find_option(program->command, name, length);
    if (!option) {
        return misuse(program, "unknown option %s", argument);
    }
    if (option->kind == FLAG) {
        *(int *)(void *)((char *)&program->settings + option->offset) = 1;
        return value ? misuse(program, "--%s takes no value", option->name) : PCSEM_OK;
    }
    if (!value && **next && strncmp(**next, "--", 2) != 0) {
        value = *(*next)++;
    }
    if (!value || *value == '\0') {
        return misuse(program, "%s needs a value: %s", argument, option->value);
    }
    return parse_value(&program->settings, option, value) ? PCSEM_OK
                                                          : reject_value(program, option, value);
}

/* Completes the library's structs from what was parsed beside them. */
static void link_settings(settings *settings) {
    settings->read.size = sizeof settings->read;
    settings->write.size = sizeof settings->write;
    settings->segments.size = sizeof settings->segments;
    settings->learn.size = sizeof settings->learn;
    settings->infer.size = sizeof settings->infer;
    settings->relabel.size = sizeof settings->relabel;
    settings->find.size = sizeof settings->find;
    settings->find.infer = &settings->infer;
    settings->solve.size = sizeof settings->solve;
    settings->render.size = sizeof settings->render;
    settings->read.horizontal_unit = settings->units[0];
    settings->read.vertical_unit = settings->units[1];
    settings->learn.seed = settings->seed;
    settings->infer.never = settings->never.codes;
    settings->infer.never_count = settings->never.count;
    settings->relabel.keep = settings->keep.codes;
    settings->relabel.keep_count = settings->keep.count;
    settings->relabel.only = settings->only.codes;
    settings->relabel.only_count = settings->only.count;
}

pcsem_status parse_arguments(program *program, char **arguments) {
    settings *settings = &program->settings;
    settings->operands = arguments;
    bool options_ended = false;
    for (char **next = arguments; *next && !settings->help;) {
        if (options_ended || (*next)[0] != '-' || (*next)[1] == '\0') {
            arguments[settings->operand_count++] = *next++;
        } else if (strcmp(*next, "--") == 0) {
            options_ended = true;
            next++;
        } else {
            TRY(parse_option(program, &next));
        }
    }
    link_settings(settings);
    const command *command = program->command;
    if (!settings->help && settings->operand_count < command->min_operands) {
        return misuse(program, "no input was given");
    }
    if (!settings->help && settings->operand_count > command->max_operands) {
        return misuse(program, "it takes one input, and \"%s\" is a second", arguments[1]);
    }
    return PCSEM_OK;
}
