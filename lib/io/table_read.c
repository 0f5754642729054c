/* Reads text tables. The first line that looks like a point decides the delimiter; above it may be
 * titles, comments, a count of points and a line of column names. */
#include "io/crs.h"
#include "io/reader.h"
#include "io/rows.h"
#include "io/table.h"

#include <string.h>

enum {
    MOST_LINES_ABOVE = 1000,
    MOST_RETRIES = 16,
    EXACT_DIGITS = 15,
    ANY_MARK = PCS_DECIMAL_POINT | PCS_DECIMAL_COMMA
};

/* A delimiter that can also be a decimal mark, or a space in a name, comes later. */
static const char DELIMITERS[] = ";|\t, ";

typedef struct line_shape {
    size_t cells; /* Up to the last that is not empty. */
    size_t numbers;
    size_t axes;
    bool starts_with_number;
    bool cuts_quotes; /* So the delimiter is only text in a quoted cell. */
} line_shape;

typedef struct table {
    pcs_reader *reader;
    pcs_rows rows;
    pcs_text names; /* Empty if the columns have none. */
    char names_delimiter;
    pcs_text title; /* The last line above the points that was not understood. */
    pcs_text first_row;
} table;

static size_t role_of_cell(const pcsem_context *context, pcs_text cell) {
    char name[32];
    pcs_format(context, name, sizeof name, "%.*s", PCS_QUOTED(cell));
    return pcs_role_of(name);
}

static bool is_axis(size_t role) {
    return role >= PCS_ROLE_X && role <= PCS_ROLE_Z;
}

/* Whether the cell stops inside quotes that open after some other delimiter. */
static bool ends_in_quotes(pcs_text cell) {
    bool inside = false;
    bool opened = false;
    for (const char *at = cell.begin; at < cell.end; at++) {
        if (*at == '"') {
            inside = !inside;
            opened |= inside && at > cell.begin && strchr(DELIMITERS, at[-1]);
        }
    }
    return inside && opened;
}

static line_shape measure(const pcsem_context *context, pcs_text line, char delimiter) {
    line_shape shape = {0};
    unsigned axes = 0;
    for (size_t i = 1; line.begin; i++) {
        pcs_text cell = pcs_take_cell(&line, delimiter);
        size_t role = role_of_cell(context, cell);
        axes |= is_axis(role) ? 1U << role : 0;
        shape.cuts_quotes |=
            line.begin && ends_in_quotes(cell) && memchr(line.begin, '"', pcs_length(line));
        bool number = pcs_parse_number(context, cell, ANY_MARK, &(double){0});
        shape.numbers += number;
        shape.starts_with_number |= number && i == 1;
        shape.cells = pcs_length(cell) > 0 ? i : shape.cells;
    }
    shape.axes = (size_t)__builtin_popcount(axes);
    return shape;
}

static size_t name_count(const table *state) {
    return measure(state->reader->context, state->names, state->names_delimiter).cells;
}

static bool is_point(const table *state, line_shape shape) {
    bool as_named = shape.cells > 0 && shape.cells == name_count(state);
    return shape.axes < 3 && ((shape.numbers >= 2 && (shape.starts_with_number || as_named)) ||
                              (shape.numbers >= 3 && shape.numbers + 1 >= shape.cells) ||
                              (shape.starts_with_number && as_named));
}

/* Whether the line has a cell for each name, and numbers under x, y and z. */
static bool fits_names(const table *state, pcs_text line, char delimiter) {
    const pcsem_context *context = state->reader->context;
    line_shape shape = measure(context, line, delimiter);
    size_t count = name_count(state);
    pcs_text names = state->names;
    unsigned axes = 0;
    for (size_t i = 0; i < count; i++) {
        if (!line.begin) {
            return false;
        }
        size_t role = role_of_cell(context, pcs_take_cell(&names, state->names_delimiter));
        pcs_text cell = pcs_take_cell(&line, delimiter);
        if (is_axis(role) && pcs_parse_number(context, cell, ANY_MARK, &(double){0})) {
            axes |= 1U << role;
        }
    }
    return __builtin_popcount(axes) == 3 && shape.cells <= count && !shape.cuts_quotes;
}

/* The delimiter that fits the names, else the one that finds the most numbers in a line that is a
 * point, or 0. */
static char point_delimiter(const table *state, pcs_text line) {
    char best = 0;
    size_t most = 0;
    if (pcs_row_is_void(line) && !pcs_row_has_numbered_name(&state->rows, line)) {
        return 0;
    }
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        if (fits_names(state, line, *delimiter)) {
            return *delimiter;
        }
    }
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        line_shape shape = measure(state->reader->context, line, *delimiter);
        /* Decimal commas, split at the commas, can look like more numbers than they are. */
        bool clean = shape.numbers == shape.cells && shape.cells >= 3;
        if (!shape.cuts_quotes && is_point(state, shape) && (clean || shape.numbers > most)) {
            best = *delimiter;
            most = shape.numbers;
            if (clean || (most >= 3 && *delimiter != '\t')) {
                break;
            }
        }
    }
    return best;
}

static void note_line_above(table *state, pcs_text line) {
    const pcsem_context *context = state->reader->context;
    pcs_text bare = pcs_trim(line);
    bool comment = pcs_row_is_void(line);
    while (bare.begin < bare.end && *bare.begin && strchr("#/%", *bare.begin)) {
        bare.begin++;
    }
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        line_shape shape = measure(context, bare, *delimiter);
        pcs_text rest = bare;
        uint64_t count = 0;
        if (!comment && shape.cells == 1 &&
            pcs_parse_count(pcs_take_cell(&rest, *delimiter), &count)) {
            state->rows.counted = true;
            state->rows.promised += count;
            return;
        }
        if (shape.axes == 3 && !shape.cuts_quotes && !state->reader->options.columns) {
            state->names = bare;
            state->names_delimiter = *delimiter;
            return;
        }
    }
    state->title = comment ? state->title : line;
}

static pcsem_status find_first_row(table *state) {
    pcsem_context *context = state->reader->context;
    pcs_rows *rows = &state->rows;
    for (; rows->text.begin < rows->text.end && rows->first_line <= MOST_LINES_ABOVE;
         rows->first_line++) {
        pcs_text rest = rows->text;
        pcs_text line = pcs_take_line(&rest);
        PCS_TRY(pcs_check_line(context, line, rows->first_line));
        pcs_text names = state->names;
        rows->names_first =
            pcs_length(names) > 0 &&
            role_of_cell(context, pcs_take_cell(&names, state->names_delimiter)) == PCS_ROLE_COUNT;
        rows->delimiter = point_delimiter(state, line);
        if (rows->delimiter) {
            state->first_row = line;
            return PCSEM_OK;
        }
        note_line_above(state, line);
        rows->text = rest;
    }
    rows->delimiter = ' ';
    bool empty_cloud = (name_count(state) > 0 || rows->counted) && !state->title.begin;
    if (!empty_cloud || rows->text.begin < rows->text.end) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "it is not a point cloud: no line has x, y and z as numbers");
    }
    return PCSEM_OK;
}

static pcsem_status check_names(const table *state, size_t cells) {
    pcsem_context *context = state->reader->context;
    size_t names = name_count(state);
    if (names > 0 && cells > names) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "line %zu has %zu values, but there are %zu column names%s",
                        state->rows.first_line, cells, names,
                        state->rows.delimiter == ',' ? ": are commas also its decimal marks?" : "");
    }
    if (names == 0 && state->title.begin && state->rows.delimiter != ' ' &&
        measure(context, state->title, state->rows.delimiter).cells == cells) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "the header \"%.*s\" does not say which columns are x, y and z: name the "
                        "columns",
                        PCS_QUOTED(state->title));
    }
    return PCSEM_OK;
}

static void make_wordy(const table *state, pcs_field *field) {
    field->type = PCSEM_UINT64;
    field->words = state->rows.text.begin;
}

static pcsem_status add_column(const table *state, pcs_text name, pcs_text sample) {
    pcs_reader *reader = state->reader;
    PCS_TRY(pcs_reader_add(reader, name, PCSEM_FLOAT64, 1));
    pcs_field *field = &reader->scene->fields[reader->scene->field_count - 1];
    size_t role = pcs_role_of(field->name);
    uint64_t whole = 0;
    if (role == PCS_ROLE_COUNT && pcs_length(sample) > EXACT_DIGITS &&
        pcs_parse_count(sample, &whole)) {
        field->type = PCSEM_UINT64;
    } else if ((role == PCS_ROLE_COUNT || role == PCS_ROLE_LABEL) && !pcs_cell_is_missing(sample) &&
               !pcs_parse_number(reader->context, sample, ANY_MARK, &(double){0})) {
        make_wordy(state, field);
    }
    return PCSEM_OK;
}

static pcsem_status add_columns(const table *state) {
    size_t cells = measure(state->reader->context, state->first_row, state->rows.delimiter).cells;
    size_t named = name_count(state);
    PCS_TRY(check_names(state, cells));
    pcs_text names = state->names;
    pcs_text row = state->first_row;
    for (size_t i = 0; i < PCS_MAX(PCS_MAX(cells, named), (size_t)3); i++) {
        pcs_text name = pcs_text_of(named == 0 && i < 3 ? pcs_role_name(PCS_ROLE_X + i) : "");
        name = i < named ? pcs_take_cell(&names, state->names_delimiter) : name;
        pcs_text sample = i < cells ? pcs_take_cell(&row, state->rows.delimiter) : pcs_text_of("");
        PCS_TRY(add_column(state, name, sample));
    }
    return PCSEM_OK;
}

/* A named column of no special meaning may turn out to hold words, as point names do. */
static pcsem_status read_rows(table *state) {
    pcsem_scene *scene = state->reader->scene;
    pcs_mark mark = pcs_arena_mark(&scene->arena);
    pcsem_status status = pcs_read_rows(&state->rows, scene);
    for (int retry = 0; retry < MOST_RETRIES && status == PCSEM_ERROR_FORMAT; retry++) {
        size_t index = state->rows.wordy_field;
        if (index >= name_count(state) || pcs_role_of(scene->fields[index].name) < PCS_ROLE_COUNT) {
            break;
        }
        make_wordy(state, &scene->fields[index]);
        pcs_arena_rewind(&scene->arena, mark);
        status = pcs_read_rows(&state->rows, scene);
    }
    PCS_TRY(status);
    return state->rows.counted ? pcs_reader_check_rows(state->reader, state->rows.promised)
                               : PCSEM_OK;
}

/* Columns of whole numbers get integer types, which is what other formats expect of them. */
static pcsem_status narrow_columns(pcsem_scene *scene) {
    static const pcsem_type TYPES[] = {PCSEM_UINT8, PCSEM_UINT16, PCSEM_INT32, PCSEM_UINT32};
    bool fractions = pcs_scene_has(scene, PCS_RED) && pcs_scene_colour_range(scene) == 1;
    for (size_t i = 0; scene->count > 0 && i < scene->field_count; i++) {
        pcs_field wide = scene->fields[i];
        size_t role = pcs_role_of(wide.name);
        if (wide.type != PCSEM_FLOAT64 || is_axis(role) || (role <= PCS_BLUE && fractions) ||
            !pcs_field_range(&wide, PCS_MIN(scene->count, (size_t)PCS_BATCH)).whole) {
            continue;
        }
        pcs_range range = pcs_field_range(&wide, scene->count);
        size_t choice = pcs_name_among(wide.name, "rgb rgba") ? PCS_COUNT(TYPES) - 1 : 0;
        while (choice < PCS_COUNT(TYPES) &&
               !pcs_field_spans(&(pcs_field){.type = TYPES[choice]}, range)) {
            choice++;
        }
        if (choice < PCS_COUNT(TYPES)) {
            pcs_field narrow;
            PCS_TRY(pcs_scene_column(scene, wide.name, TYPES[choice], &narrow));
            pcs_field_copy(&narrow, &wide, 0, scene->count);
        }
    }
    return PCSEM_OK;
}

/* As in "X (ft)". */
static void read_units(pcsem_scene *scene) {
    static const struct {
        const char *spellings;
        double metres;
    } UNITS[] = {
        {"ft feet foot", PCS_FOOT}, {"usft ftus", PCS_US_FOOT}, {"mm", 0.001}, {"cm", 0.01}};
    for (size_t axis = 0; axis < 3; axis++) {
        const char *name = scene->roles[PCS_ROLE_X + axis].name;
        const char *bracket = name ? strpbrk(name, "([") : NULL;
        for (size_t i = 0; bracket && i < PCS_COUNT(UNITS); i++) {
            if (pcs_name_among(bracket + 1, UNITS[i].spellings)) {
                scene->units[axis] = UNITS[i].metres;
            }
        }
    }
}

static pcsem_status read_table(pcs_reader *reader, pcs_arena *text) {
    const char *columns = reader->options.columns;
    table state = {.reader = reader,
                   .rows = {.first_line = 1, .loose = true},
                   .names = pcs_text_of(columns ? columns : ""),
                   .names_delimiter = columns && !strchr(columns, ',') ? ' ' : ',',
                   .first_row = pcs_text_of("")};
    uint8_t *data = NULL;
    PCS_TRY(pcs_input_take(&reader->input, 0, reader->input.size, "its contents", text, &data));
    PCS_TRY(pcs_text_prepare(reader->context, (char *)data, reader->input.size, &state.rows.text));
    PCS_TRY(find_first_row(&state));
    PCS_TRY(add_columns(&state));
    PCS_TRY(read_rows(&state));
    pcsem_scene *scene = reader->scene;
    scene->format = "text";
    if (name_count(&state) == 0) {
        pcs_table_guess_names(scene, pcs_text_among(pcs_extension(scene->name), "pts"));
    }
    pcs_scene_resolve(scene);
    read_units(scene);
    return PCSEM_OK;
}

/* The text is as large as the points, and is kept only if a column of words points into it. */
pcsem_status pcs_table_open(pcs_reader *reader) {
    pcsem_scene *scene = reader->scene;
    pcs_arena text = pcs_arena_new(reader->context);
    pcsem_status status = read_table(reader, &text);
    for (size_t i = 0; i < scene->field_count; i++) {
        if (scene->fields[i].words) {
            pcs_arena_adopt(&scene->arena, &text);
        }
    }
    pcs_arena_release(&text);
    PCS_TRY(status);
    return narrow_columns(scene);
}
