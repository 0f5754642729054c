/* Reports. As text, each member is a line, and an array of objects is a table. */
#include "program.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

enum {
    MAX_COLUMNS = 16
};

/* JSON must be UTF-8, which a file's name need not be. */
static void mend_encoding(char *text) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    for (size_t left = strlen(text); left > 0;) {
        size_t size = mbrlen(text, left, &(mbstate_t){0});
        if (size > 4) {
            *text = '?';
            size = 1;
        }
        text += size;
        left -= size;
    }
    uselocale(before);
    if (utf8) {
        freelocale(utf8);
    }
}

void add_text(cJSON *object, const char *name, const char *text) {
    cJSON_AddItemToObject(object, name, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void add_count(cJSON *object, const char *name, uint64_t count) {
    cJSON_AddNumberToObject(object, name, (double)count);
}

static double rounded(double value) {
    return round(value * 1e4) / 1e4 + 0.0;
}

void add_rounded(cJSON *object, const char *name, double value) {
    cJSON_AddNumberToObject(object, name, rounded(value));
}

void add_position(cJSON *object, const char *name, const double values[3]) {
    add_vector(object, name,
               (double[]){rounded(values[0]), rounded(values[1]), rounded(values[2])});
}

void add_vector(cJSON *object, const char *name, const double values[3]) {
    cJSON_AddItemToObject(object, name, cJSON_CreateDoubleArray(values, 3));
}

cJSON *add_row(cJSON *array) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddItemToArray(array, row);
    return row;
}

/* With `stream` NULL it only measures. Returns the width. */
static int print_scalar(FILE *stream, const cJSON *item) {
    char number[32];
    const char *text = "none";
    if (cJSON_IsString(item)) {
        text = item->valuestring;
    } else if (cJSON_IsBool(item)) {
        text = cJSON_IsTrue(item) ? "yes" : "no";
    } else if (cJSON_IsNumber(item)) {
        snprintf(number, sizeof number, "%.11g", item->valuedouble);
        text = number;
    }
    if (stream) {
        fputs(text, stream);
    }
    return text_width(text);
}

int text_width(const char *text) {
    int width = 0;
    for (; *text; text++) {
        width += ((unsigned char)*text & 0xc0U) != 0x80U;
    }
    return width;
}

static int print_value(FILE *stream, const cJSON *item) {
    if (!cJSON_IsArray(item) || !item->child) {
        return print_scalar(stream, item);
    }
    int width = 0;
    for (const cJSON *element = item->child; element; element = element->next) {
        width += print_scalar(stream, element) + (element->next != NULL);
        if (stream && element->next) {
            fputc(' ', stream);
        }
    }
    return width;
}

static int print_name(const cJSON *item) {
    for (const char *at = item->string; *at; at++) {
        putchar(*at == '_' ? ' ' : *at);
    }
    return (int)strlen(item->string);
}

/* Numbers are set to the right. The heading is printed from the names in the first row. */
static void print_table_row(const cJSON *row, const int *widths, bool heading) {
    for (const cJSON *cell = row->child; cell; cell = cell->next, widths++) {
        int spare = *widths - (heading ? (int)strlen(cell->string) : print_value(NULL, cell));
        printf("  %*s", cJSON_IsNumber(cell) ? spare : 0, "");
        if (heading) {
            print_name(cell);
        } else {
            print_value(stdout, cell);
        }
        printf("%*s", cell->next && !cJSON_IsNumber(cell) ? spare : 0, "");
    }
    putchar('\n');
}

static void print_table(const cJSON *rows) {
    int widths[MAX_COLUMNS] = {0};
    for (const cJSON *row = rows->child; row; row = row->next) {
        int *width = widths;
        for (const cJSON *cell = row->child; cell; cell = cell->next, width++) {
            *width = (int)fmax(fmax(*width, print_value(NULL, cell)), text_width(cell->string));
        }
    }
    for (const cJSON *row = rows->child; row; row = row->next) {
        if (row == rows->child) {
            print_table_row(row, widths, true);
        }
        print_table_row(row, widths, false);
    }
}

void print_report(const program *program) {
    clear_progress();
    if (program->settings.json) {
        char *text = cJSON_PrintUnformatted(program->report);
        mend_encoding(text);
        puts(text);
        cJSON_free(text);
        return;
    }
    int name_width = 0;
    for (const cJSON *item = program->report->child; item; item = item->next) {
        name_width = (int)fmax(name_width, text_width(item->string));
    }
    for (const cJSON *item = program->report->child; item; item = item->next) {
        if (cJSON_IsObject(item->child)) {
            print_name(item);
            puts(":");
            print_table(item);
        } else if (!cJSON_IsNull(item)) {
            printf(":%*s", name_width + 1 - print_name(item), "");
            print_value(stdout, item);
            putchar('\n');
        }
    }
}
