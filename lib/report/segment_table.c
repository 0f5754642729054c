/* Features as CSV. Nine digits give each float back exactly. */
#include <pcsem/report.h>

#include "base/threads.h"
#include "io/writer.h"
#include "report/coordinates.h"

#include <string.h>

enum {
    NUMBER_SIZE = 24,
    LEAD_SIZE = 256,
    CHUNK_ROWS = 32,
    CHUNKS_AT_ONCE = 32
};

typedef struct table {
    const pcsem_segments *segments;
    const char *lead_names;
    /* Writes the columns before the features, in under LEAD_SIZE bytes, and returns how many. */
    int (*lead)(const pcsem_segments *segments, size_t row, char *out);
    const char *(*column)(const pcsem_segments *segments, size_t column);
    const float *values;
    size_t rows;
    size_t width;

    /* The text of the rows from `first` on, by chunk. */
    size_t first;
    char *texts[CHUNKS_AT_ONCE];
    size_t lengths[CHUNKS_AT_ONCE];
} table;

static int node_lead(const pcsem_segments *segments, size_t row, char *out) {
    double centroid[3];
    pcs_scene_coordinates(segments, segments->solids[row].moments.sum, centroid);
    return pcs_format(segments->context, out, LEAD_SIZE, "%zu,%.0f,%.11g,%.11g,%.11g", row,
                      (double)segments->solids[row].points, centroid[0], centroid[1], centroid[2]);
}

static int edge_lead(const pcsem_segments *segments, size_t row, char *out) {
    const uint32_t *ends = segments->view.edges + 2 * row;
    return pcs_format(segments->context, out, LEAD_SIZE, "%u,%u", ends[0], ends[1]);
}

/* A custom feature names its own columns, and a spreadsheet must still read each as one text. */
static pcsem_status write_heading(pcs_output *output, const table *sheet) {
    pcsem_context *context = sheet->segments->context;
    pcs_buffer line = pcs_buffer_new(context);
    pcs_buffer_append(&line, sheet->lead_names, strlen(sheet->lead_names));
    for (size_t column = 0; column < sheet->width; column++) {
        pcs_buffer_append(&line, ",", 1);
        pcs_print_cell(&line, pcs_text_of(sheet->column(sheet->segments, column)));
    }
    pcs_buffer_append(&line, "\n", 1);
    pcsem_status status =
        line.failed ? PCS_OUT_OF_MEMORY(context) : pcs_output_write(output, line.data, line.size);
    pcs_buffer_release(&line);
    return status;
}

static pcsem_status format_rows(void *data, pcs_span span) {
    table *sheet = data;
    char *next = sheet->texts[span.chunk];
    for (size_t row = sheet->first + span.begin; row < sheet->first + span.end; row++) {
        next += sheet->lead(sheet->segments, row, next);
        for (size_t column = 0; column < sheet->width; column++) {
            next += pcs_format(sheet->segments->context, next, NUMBER_SIZE, ",%.9g",
                               (double)sheet->values[row * sheet->width + column]);
        }
        *next++ = '\n';
    }
    sheet->lengths[span.chunk] = (size_t)(next - sheet->texts[span.chunk]);
    return PCSEM_OK;
}

static pcsem_status write_rows(pcs_output *output, pcs_arena *scratch, table *sheet) {
    const size_t rows_at_once = (size_t)CHUNKS_AT_ONCE * CHUNK_ROWS;
    pcsem_context *context = sheet->segments->context;
    PCS_TRY(write_heading(output, sheet));
    for (size_t chunk = 0; chunk < CHUNKS_AT_ONCE; chunk++) {
        PCS_NEW(context, scratch, sheet->texts[chunk],
                CHUNK_ROWS * (LEAD_SIZE + sheet->width * NUMBER_SIZE));
    }
    for (; sheet->first < sheet->rows; sheet->first += rows_at_once) {
        size_t count = PCS_MIN(sheet->rows - sheet->first, rows_at_once);
        PCS_TRY(pcs_parallel(context, count, CHUNK_ROWS, format_rows, sheet));
        for (size_t chunk = 0; chunk < pcs_chunks(count, CHUNK_ROWS); chunk++) {
            PCS_TRY(pcs_output_write(output, sheet->texts[chunk], sheet->lengths[chunk]));
        }
    }
    return PCSEM_OK;
}

static pcsem_status write_table(pcsem_segments *segments, const char *path, bool edges) {
    if (!segments) {
        return PCSEM_ERROR_ARGUMENT;
    }
    if (!path) {
        return PCS_FAIL(segments->context, PCSEM_ERROR_ARGUMENT, "a table needs a path");
    }
    const pcsem_graph *graph = NULL;
    PCS_TRY(pcsem_segments_graph(segments, &graph));
    table sheet = {.segments = segments,
                   .lead_names = edges ? "from,to" : "segment,points,x,y,z",
                   .lead = edges ? edge_lead : node_lead,
                   .column = edges ? pcsem_segments_edge_column : pcsem_segments_node_column,
                   .values = edges ? graph->edge_features : graph->node_features,
                   .rows = edges ? graph->edge_count : graph->node_count,
                   .width = edges ? graph->edge_width : graph->node_width};
    pcs_output output;
    PCS_TRY(pcs_output_open(&output, segments->context, path));
    pcs_mark mark = pcs_arena_mark(&segments->scratch);
    pcsem_status status = write_rows(&output, &segments->scratch, &sheet);
    pcs_arena_rewind(&segments->scratch, mark);
    return pcs_output_finish(&output, status);
}

pcsem_status pcsem_segments_write_nodes(pcsem_segments *segments, const char *path) {
    return write_table(segments, path, false);
}

pcsem_status pcsem_segments_write_edges(pcsem_segments *segments, const char *path) {
    return write_table(segments, path, true);
}
