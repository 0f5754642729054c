#include "io/rows.h"

#include "base/threads.h"

#include <pcsem/io.h>

#include <math.h>
#include <string.h>

enum {
    BLOCK_SIZE = 1 << 18,
    BOTH_MARKS = PCS_DECIMAL_POINT | PCS_DECIMAL_COMMA
};

/* Whole lines. Its counts become running totals once all are known. */
typedef struct block {
    pcs_text text;
    size_t lines;
    size_t rows;
    uint64_t promised;
    unsigned marks;
    size_t mixed_line; /* The first by which there were both marks, or 0. */
    bool failed;
} block;

typedef struct cell_place {
    size_t field;
    size_t place;
    pcsem_type type;
    bool plain; /* A number that a double carries. */
} cell_place;

typedef struct rows_job {
    pcs_rows *rows;
    pcsem_scene *scene;
    block *blocks;
    cell_place *cells;
    size_t cell_count;
    uint8_t *records;
    size_t stride;
} rows_job;

/* One line being parsed. With no context, a failure is silent. */
typedef struct row {
    pcsem_context *context;
    pcs_text rest;
    size_t number;
    uint8_t *record;
    unsigned marks;
} row;

/* Where the text of a line's first cell starts. */
static const char *first_letter(pcs_text line) {
    bool quoted = false;
    while (line.begin < line.end &&
           (pcs_is_blank(*line.begin) || (*line.begin == '"' && !quoted))) {
        quoted |= *line.begin++ == '"';
    }
    return line.begin;
}

bool pcs_row_is_void(pcs_text line) {
    const char *at = first_letter(line);
    if (at < line.end && (*at == '#' || *at == '%' || (at[0] == '/' && at[1] == '/'))) {
        /* A spreadsheet's #N/A, #VALUE! and the like are cells. */
        const char *end = at + 1 + strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
        bool error = end - at > 3 && (*end == '!' || *end == '?' || at[2] == '/');
        return *at != '#' || !error;
    }
    /* Old DOS programs end a file with a control character. */
    while (at < line.end && !pcs_is_digit(*at) && *at && strchr(",;|\" \t\r\x1a", *at)) {
        at++;
    }
    return at == line.end;
}

bool pcs_cell_is_missing(pcs_text cell) {
    return cell.begin == cell.end || pcs_text_among(cell, "na n/a #n/a null none - -nan(ind)");
}

bool pcs_row_has_numbered_name(const pcs_rows *rows, pcs_text line) {
    const char *at = first_letter(line);
    return rows->names_first && at[0] == '#' && pcs_is_digit(at[1]);
}

static bool is_row(const pcs_rows *rows, pcs_text line, uint64_t *promised) {
    uint64_t count = 0;
    pcs_text rest = line;
    if (rows->counted && pcs_parse_count(pcs_take_cell(&rest, rows->delimiter), &count) &&
        (!rest.begin || pcs_row_is_void(rest))) {
        *promised += count;
        return false;
    }
    return rows->loose ? !pcs_row_is_void(line) || pcs_row_has_numbered_name(rows, line)
                       : pcs_length(pcs_trim(line)) > 0;
}

static pcsem_status count_rows(void *argument, pcs_span span) {
    const rows_job *job = argument;
    block part = job->blocks[span.begin];
    for (pcs_text rest = part.text; rest.begin < rest.end; part.lines++) {
        part.rows += is_row(job->rows, pcs_take_line(&rest), &part.promised);
    }
    job->blocks[span.begin] = part;
    return PCSEM_OK;
}

/* The usual case: a bare number, then the delimiter or the end of the line. */
PCS_INLINE bool take_number(const rows_job *job, row *line, unsigned allowed,
                            const cell_place *cell) {
    const char *at = line->rest.begin;
    char delimiter = job->rows->delimiter;
    while (*at == ' ') {
        at++;
    }
    double value = 0;
    unsigned marks = line->marks;
    at = pcs_scan_number(job->scene->context, at, allowed, &marks, &value);
    if (!at || (at != line->rest.end && *at != delimiter) ||
        !pcs_store_value(value, cell->type, line->record + cell->place)) {
        return false;
    }
    line->marks = marks;
    line->rest.begin = at == line->rest.end ? NULL : at + 1;
    return true;
}

static bool store_cell(const rows_job *job, row *line, const cell_place *cell, pcs_text text) {
    const pcsem_context *context = job->scene->context;
    const pcs_field *field = &job->scene->fields[cell->field];
    uint8_t *out = line->record + cell->place;
    if (field->words) {
        uint64_t word = (uint64_t)(text.begin - field->words) << PCS_WORD_SHIFT | pcs_length(text);
        memcpy(out, &word, sizeof word);
        return true;
    }
    if (job->rows->loose && cell->plain) {
        double value = NAN;
        line->marks |= (memchr(text.begin, '.', pcs_length(text)) ? PCS_DECIMAL_POINT : 0U) |
                       (memchr(text.begin, ',', pcs_length(text)) ? PCS_DECIMAL_COMMA : 0U);
        return (pcs_cell_is_missing(text) || pcs_parse_number(context, text, BOTH_MARKS, &value)) &&
               pcs_store_value(value, cell->type, out);
    }
    /* PCL prints a packed colour as an integer, even where the header calls it a float. */
    if (cell->type == PCSEM_FLOAT32 && !cell->plain && pcs_parse_count(text, &(uint64_t){0})) {
        return pcs_parse_value(context, text, PCSEM_UINT32, out);
    }
    return pcs_parse_value(context, text, cell->type, out);
}

static pcsem_status take_other(const rows_job *job, row *line, const cell_place *cell) {
    char delimiter = job->rows->delimiter;
    if (!line->rest.begin || (delimiter == ' ' && pcs_length(pcs_trim(line->rest)) == 0)) {
        return PCS_FAIL(line->context, PCSEM_ERROR_FORMAT,
                        "line %zu has %td values, not %zu: it is damaged, or the file is truncated",
                        line->number, cell - job->cells, job->cell_count);
    }
    pcs_text text = pcs_take_cell(&line->rest, delimiter);
    if (store_cell(job, line, cell, text)) {
        return PCSEM_OK;
    }
    if (line->context) {
        job->rows->wordy_field = cell->field;
    }
    return PCS_FAIL(line->context, PCSEM_ERROR_FORMAT,
                    "line %zu: \"%.*s\" is not a number that \"%s\" can hold", line->number,
                    PCS_QUOTED(text), job->scene->fields[cell->field].name);
}

static pcsem_status parse_row(const rows_job *job, row *line) {
    const pcs_rows *rows = job->rows;
    PCS_TRY(pcs_check_line(line->context, line->rest, line->number));
    unsigned allowed = rows->loose && rows->delimiter != ',' ? BOTH_MARKS : PCS_DECIMAL_POINT;
    for (const cell_place *cell = job->cells; cell < job->cells + job->cell_count; cell++) {
        if (!cell->plain || !line->rest.begin || !take_number(job, line, allowed, cell)) {
            PCS_TRY(take_other(job, line, cell));
        }
    }
    if (line->rest.begin && is_row(&(pcs_rows){.loose = rows->loose}, line->rest, NULL)) {
        return PCS_FAIL(line->context, PCSEM_ERROR_FORMAT, "line %zu has more than %zu values",
                        line->number, job->cell_count);
    }
    return PCSEM_OK;
}

static pcsem_status parse_block(const rows_job *job, block *part, pcsem_context *context) {
    row line = {context, part->text, part->lines, job->records + part->rows * job->stride,
                part->marks};
    uint64_t promised = 0;
    part->mixed_line = 0;
    for (pcs_text rest = part->text; rest.begin < rest.end; line.number++) {
        line.rest = pcs_take_line(&rest);
        if (is_row(job->rows, line.rest, &promised)) {
            PCS_TRY(parse_row(job, &line));
            line.record += job->stride;
            if (line.marks == BOTH_MARKS && part->mixed_line == 0) {
                part->mixed_line = line.number;
            }
        }
    }
    part->marks = line.marks;
    return PCSEM_OK;
}

static pcsem_status parse_silently(void *argument, pcs_span span) {
    const rows_job *job = argument;
    block *part = &job->blocks[span.begin];
    part->failed = parse_block(job, part, NULL) != PCSEM_OK;
    return PCSEM_OK;
}

/* Failed blocks are parsed again in order, so the message is about the first fault in the file.
 * Mixed decimal marks come last, since they may be in a column that turns out to hold words. */
static pcsem_status parse_blocks(rows_job *job, size_t block_count) {
    pcsem_context *context = job->scene->context;
    if (job->stride > 0) {
        PCS_TRY(pcs_parallel(context, block_count, 1, parse_silently, job));
    }
    unsigned marks = 0;
    size_t mixed_line = 0;
    for (block *part = job->blocks; part < job->blocks + block_count; part++) {
        bool mixes = mixed_line == 0 && (marks | part->marks) == BOTH_MARKS;
        if (job->stride == 0 || part->failed || mixes) {
            part->marks = marks;
            PCS_TRY(pcs_poll_cancel(context));
            PCS_TRY(parse_block(job, part, context));
        }
        marks |= part->marks;
        mixed_line = mixed_line > 0 ? mixed_line : part->mixed_line;
    }
    if (mixed_line > 0) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT,
                        "by line %zu, numbers have had both points and commas in them: use one "
                        "decimal mark, and no thousands separators",
                        mixed_line);
    }
    return PCSEM_OK;
}

static pcsem_status list_cells(rows_job *job) {
    pcsem_scene *scene = job->scene;
    PCS_NEW(scene->context, &scene->arena, job->cells, scene->record_size);
    for (size_t i = 0; i < scene->field_count; i++) {
        const pcs_field *field = &scene->fields[i];
        bool wide = field->type == PCSEM_INT64 || field->type == PCSEM_UINT64;
        bool plain = !wide && !pcs_field_is_packed_colour(field);
        for (size_t value = 0; value < field->width; value++) {
            job->cells[job->cell_count++] =
                (cell_place){i, pcs_field_element(field, value).place, field->type, plain};
        }
    }
    return PCSEM_OK;
}

static size_t cut_blocks(pcs_text rest, block *blocks) {
    size_t count = 0;
    while (rest.begin < rest.end) {
        const char *begin = rest.begin;
        rest.begin += PCS_MIN((size_t)BLOCK_SIZE, pcs_length(rest));
        pcs_take_line(&rest);
        blocks[count++] = (block){.text = {begin, rest.begin}};
    }
    return count;
}

pcsem_status pcs_read_rows(pcs_rows *rows, pcsem_scene *scene) {
    pcsem_context *context = scene->context;
    rows_job job = {.rows = rows, .scene = scene};
    rows->wordy_field = SIZE_MAX;
    PCS_TRY(list_cells(&job));
    PCS_NEW(context, &scene->arena, job.blocks, pcs_chunks(pcs_length(rows->text), BLOCK_SIZE));
    size_t block_count = cut_blocks(rows->text, job.blocks);
    PCS_TRY(pcs_parallel(context, block_count, 1, count_rows, &job));
    block total = {.lines = rows->first_line};
    for (block *part = job.blocks; part < job.blocks + block_count; part++) {
        block counts = *part;
        part->lines = total.lines;
        part->rows = total.rows;
        total.lines += counts.lines;
        total.rows += counts.rows;
        total.promised += counts.promised;
    }
    PCS_TRY(pcs_check_point_count(context, total.rows));
    /* With fewer bytes than cells some row is short. Finding it takes one record of memory. */
    bool possible = total.rows * job.cell_count <= pcs_length(rows->text);
    job.stride = possible ? scene->record_size : 0;
    PCS_ALLOCATED(context, job.records = pcs_arena_take(&scene->arena, possible ? total.rows : 1,
                                                        scene->record_size));
    PCS_TRY(parse_blocks(&job, block_count));
    if (!possible) {
        return PCS_FAIL(context, PCSEM_ERROR_FORMAT, "the rows are too short for their values");
    }
    rows->promised += total.promised;
    pcs_scene_bind(scene, job.records, total.rows);
    return PCSEM_OK;
}
