/* LASzip trusts the sizes in a file, so they are all checked before it sees one. */
#include "base/bytes.h"
#include "base/threads.h"
#include "io/laz.h"
#include "io/reader.h"

#include <string.h>

enum {
    UNCHUNKED = 1,
    CHUNKED = 2,
    LAYERED = 3,
    /* The coder cannot spend less than about a two-hundredth of a bit on a point. */
    MOST_POINTS_A_BYTE = 4096,
    /* Some writers end on a chunk with no points, which still takes a few bytes. */
    EMPTY_CHUNK = 64,
    /* Headers whose bounds are only somewhat stale are common. */
    STRAY_WIDTHS = 10,
    BOUNDS_SLACK = 100,
    CORE_LAYERS = 9,
    TIME_LAYER = 8,
    LONGEST_FILL = 32,
    MOST_ITEMS = 5,
    POINTS_A_TASK = PCS_LAZ_CHUNK / 2
};

typedef struct __attribute__((packed)) laz_settings {
    uint16_t compressor;
    uint8_t unused[10];
    uint32_t chunk_points; /* All ones if they vary. */
    uint8_t more_unused[16];
    uint16_t item_count;
    uint16_t items[MOST_ITEMS][3]; /* Each has a kind, a size and a version. */
} laz_settings;

typedef struct laz_file {
    const pcs_las_header *header;
    laz_settings settings;
    size_t chunk_count;
    uint64_t *starts;  /* Each chunk's first point, and the count of points. */
    uint64_t *offsets; /* Each chunk's first byte, and the end of the last. */
} laz_file;

static pcsem_status damaged(const pcs_reader *reader, const char *fault) {
    return PCS_FAIL(reader->context, PCSEM_ERROR_FORMAT, "the file is truncated or damaged: %s",
                    fault);
}

/* Whether the items that LASzip will decode are those of the header's point format. */
static bool settings_fit(const laz_settings *settings, const pcs_las_header *header) {
    const pcs_las_shape *shape = &pcs_las_shapes[header->format];
    bool layered = header->format >= PCS_LAS_FIRST_EXTENDED;
    const int wanted[MOST_ITEMS][2] = {
        {layered ? 10 : 6, layered ? 30 : 20},
        {7, !layered && shape->time ? 8 : 0},
        {layered ? 11 + !!shape->infrared : 8, (shape->colour ? 6 : 0) + (shape->infrared ? 2 : 0)},
        {layered ? 13 : 9, shape->wave ? PCS_LAS_WAVE_SIZE : 0},
        {layered ? 14 : 0, header->record_size - shape->size}};
    size_t count = 0;
    bool fit = layered ? settings->compressor == LAYERED
                       : settings->compressor == UNCHUNKED || settings->compressor == CHUNKED;
    for (size_t i = 0; i < MOST_ITEMS; i++) {
        if (wanted[i][1] > 0) {
            fit &= settings->items[count][0] == wanted[i][0] &&
                   settings->items[count][1] == wanted[i][1] && settings->items[count][2] > 0;
            count++;
        }
    }
    return fit && count == settings->item_count;
}

static size_t layer_count(const pcs_las_header *header) {
    const pcs_las_shape *shape = &pcs_las_shapes[header->format];
    return (size_t)(CORE_LAYERS + !!shape->colour + !!shape->infrared + !!shape->wave +
                    header->record_size - shape->size);
}

/* A layered chunk opens with its first point, its count of points, and the size of each layer. */
static pcsem_status check_layers(const pcs_reader *reader, const laz_file *laz, uint64_t start,
                                 pcs_laz_chunk chunk, uint32_t *sizes) {
    size_t record_size = laz->header->record_size;
    size_t layers = layer_count(laz->header);
    size_t table_size = (1 + layers) * sizeof *sizes;
    uint64_t needed = record_size + table_size;
    if (needed <= chunk.bytes) {
        PCS_TRY(pcs_input_read(&reader->input, start + record_size, sizes, table_size));
        for (size_t i = 1; i <= layers; i++) {
            needed += sizes[i];
        }
    }
    return needed == chunk.bytes && sizes[0] == chunk.points
               ? PCSEM_OK
               : damaged(reader, "a chunk of points does not match its header or the table");
}

static pcsem_status make_lists(const pcs_reader *reader, laz_file *laz, uint64_t start) {
    PCS_NEW_ZEROED(reader->context, &reader->scene->arena, laz->starts, laz->chunk_count + 1);
    PCS_NEW(reader->context, &reader->scene->arena, laz->offsets, laz->chunk_count + 1);
    laz->offsets[0] = start;
    return PCSEM_OK;
}

static pcsem_status check_chunks(pcs_reader *reader, laz_file *laz, pcs_laz_chunk *chunks,
                                 uint64_t start, uint64_t end) {
    uint32_t *sizes = NULL;
    PCS_NEW(reader->context, &reader->scene->arena, sizes, laz->header->record_size);
    PCS_TRY(make_lists(reader, laz, start));
    for (size_t i = 0; i < laz->chunk_count && laz->starts[i] <= reader->count; i++) {
        if (laz->settings.chunk_points != UINT32_MAX) {
            chunks[i].points =
                (uint32_t)PCS_MIN(laz->settings.chunk_points, reader->count - laz->starts[i]);
        }
        if (chunks[i].bytes > end - start ||
            chunks[i].points / MOST_POINTS_A_BYTE > chunks[i].bytes) {
            return damaged(reader, "its table of chunks promises more than there is");
        }
        if (chunks[i].points == 0 && laz->starts[i] < reader->count) {
            return damaged(reader, "an empty chunk lies among its points");
        }
        if (chunks[i].points == 0 &&
            chunks[i].bytes > 2U * laz->header->record_size + EMPTY_CHUNK) {
            return pcs_reader_surplus(reader, reader->count);
        }
        if (laz->settings.compressor == LAYERED && chunks[i].points > 0) {
            PCS_TRY(check_layers(reader, laz, start, chunks[i], sizes));
        }
        start += chunks[i].bytes;
        laz->offsets[i + 1] = start;
        laz->starts[i + 1] = laz->starts[i] + chunks[i].points;
    }
    return laz->starts[laz->chunk_count] == reader->count
               ? PCSEM_OK
               : damaged(reader, "its chunks do not hold the points that its header promises");
}

/* The points open with the table's offset; -1 there means that the offset ends the file. */
static pcsem_status read_table(pcs_reader *reader, laz_file *laz, uint64_t *table_start) {
    const pcs_input *input = &reader->input;
    uint64_t start = (uint64_t)laz->header->points_start + sizeof *table_start;
    uint32_t head[2];
    PCS_TRY(pcs_input_require(input, 0, 1, start, "its compressed points"));
    PCS_TRY(pcs_input_read(input, start - sizeof *table_start, table_start, sizeof *table_start));
    if (*table_start == UINT64_MAX) {
        PCS_TRY(pcs_input_read(input, input->size - sizeof *table_start, table_start,
                               sizeof *table_start));
    }
    if (*table_start < start) {
        return damaged(reader, "its writer never finished the table of chunks");
    }
    PCS_TRY(pcs_input_require(input, *table_start, 1, sizeof head, "its compressed points"));
    PCS_TRY(pcs_input_read(input, *table_start, head, sizeof head));
    laz->chunk_count = head[1];
    if (head[0] != 0 || laz->chunk_count > (*table_start - start) / laz->header->record_size + 1) {
        return damaged(reader, "its table of chunks makes no sense");
    }
    uint8_t *bytes = NULL;
    pcs_laz_chunk *chunks = NULL;
    uint64_t size = PCS_MIN(input->size - *table_start - sizeof head, 16 * (laz->chunk_count + 1));
    PCS_TRY(pcs_input_take(input, *table_start + sizeof head, size, "its table",
                           &reader->scene->arena, &bytes));
    PCS_NEW(reader->context, &reader->scene->arena, chunks, laz->chunk_count);
    if (laz->chunk_count > 0 &&
        !pcs_laz_table_decode((pcs_bytes){bytes, size}, laz->settings.chunk_points == UINT32_MAX,
                              chunks, laz->chunk_count)) {
        return damaged(reader, "it ends inside its table of chunks");
    }
    return check_chunks(reader, laz, chunks, start, *table_start);
}

typedef struct decode_job {
    const pcs_reader *reader;
    uint64_t first;
    size_t count;
    uint8_t *records;
} decode_job;

/* The first chunk that starts at or after a point. */
static size_t chunk_from(const laz_file *laz, uint64_t point) {
    size_t low = 0;
    size_t high = laz->chunk_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (laz->starts[middle] < point) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Moves a task's edge on to the start of a chunk, since decoding can begin only there. */
static size_t snap(const decode_job *job, size_t edge) {
    const laz_file *laz = job->reader->state;
    uint64_t start = laz->starts[chunk_from(laz, job->first + edge)];
    return edge == 0 ? 0 : PCS_MIN(start - job->first, job->count);
}

/* Bytes of all ones, as erased storage holds, crash LASzip: four at the start of a stream make it
 * read outside a table, and a long run makes its decoder of times recurse for ever. */
static bool is_safe_stream(const uint8_t *bytes, size_t size, bool has_times) {
    uint8_t ones[LONGEST_FILL];
    memset(ones, UINT8_MAX, sizeof ones);
    return size == 0 || (size >= sizeof(uint32_t) && memcmp(bytes, ones, sizeof(uint32_t)) != 0 &&
                         !(has_times && memmem(bytes, size, ones, sizeof ones)));
}

static bool is_safe_chunk(const laz_file *laz, const uint8_t *bytes, size_t size) {
    pcs_cursor in = {bytes, size, false};
    pcs_get_bytes(&in, laz->header->record_size, 1);
    if (laz->settings.compressor != LAYERED) {
        return !in.failed && is_safe_stream(in.data, in.left, true);
    }
    size_t layers = layer_count(laz->header);
    pcs_get_u32(&in);
    pcs_cursor sizes = in;
    pcs_get_bytes(&in, layers, sizeof(uint32_t));
    bool safe = true;
    for (size_t layer = 0; safe && layer < layers; layer++) {
        size_t length = pcs_get_u32(&sizes);
        const uint8_t *stream = pcs_get_bytes(&in, length, 1);
        safe = stream && (layer > 0 || length > 0) &&
               is_safe_stream(stream, length, layer == TIME_LAYER);
    }
    return safe;
}

/* Checks the chunks that hold the points from `first` to `last`. */
static pcsem_status check_streams(const pcs_reader *reader, uint64_t first, uint64_t last,
                                  pcs_arena *arena) {
    const laz_file *laz = reader->state;
    for (size_t i = chunk_from(laz, first + 1) - 1; i < laz->chunk_count && laz->starts[i] <= last;
         i++) {
        uint8_t *bytes = NULL;
        size_t size = laz->offsets[i + 1] - laz->offsets[i];
        pcs_arena_reset(arena);
        PCS_TRY(pcs_input_take(&reader->input, laz->offsets[i], size, "its points", arena, &bytes));
        if (laz->starts[i + 1] > laz->starts[i] && !is_safe_chunk(laz, bytes, size)) {
            return damaged(reader, "some of its compressed points have been overwritten");
        }
    }
    return PCSEM_OK;
}

/* Whether a point is within the header's bounds, widened on each side by `widths` of their size. */
static bool is_within(const pcs_las_header *header, const uint8_t *record, double widths) {
    bool within = true;
    for (size_t axis = 0; axis < 3; axis++) {
        int32_t stored = 0;
        memcpy(&stored, record + axis * sizeof stored, sizeof stored);
        double value = stored * header->scale[axis] + header->offset[axis];
        double high = header->bounds[axis][0];
        double low = header->bounds[axis][1];
        double slack = widths * (high - low + BOUNDS_SLACK) + header->scale[axis];
        within &= value >= low - slack && value <= high + slack;
    }
    return within;
}

/* LAZ has no checksum, but after a damaged byte the points wander off, and never come back. */
static pcsem_status decode_chunks(void *argument, pcs_span span) {
    const decode_job *job = argument;
    const pcs_reader *reader = job->reader;
    const pcs_las_header *header = ((const laz_file *)reader->state)->header;
    size_t begin = snap(job, span.begin);
    size_t end = snap(job, span.end);
    if (begin == end) {
        return PCSEM_OK;
    }
    pcs_arena arena = pcs_arena_new(reader->context);
    pcsem_status status = check_streams(reader, job->first + begin, job->first + end - 1, &arena);
    pcs_arena_release(&arena);
    PCS_TRY(status);
    uint8_t *records = job->records + begin * header->record_size;
    PCS_TRY(pcs_laszip_decode(
        reader->context, reader->scene->name, header, job->first + begin, end - begin,
        job->first + end < reader->count && header->format < PCS_LAS_FIRST_EXTENDED, records));
    if (is_within(header, records, 0) &&
        !is_within(header, records + (end - begin - 1) * header->record_size, STRAY_WIDTHS)) {
        return damaged(reader, "its points run off far beyond the bounds in its header");
    }
    return PCSEM_OK;
}

static pcsem_status load(const pcs_reader *reader, uint64_t first, size_t count, uint8_t *records) {
    decode_job job = {reader, first, count, records};
    return pcs_parallel(reader->context, count, POINTS_A_TASK, decode_chunks, &job);
}

pcsem_status pcs_laz_open(pcs_reader *reader, const pcs_las_header *header, pcs_bytes settings,
                          uint64_t *end) {
    PCS_TRY(pcs_laszip_require(reader->context));
    laz_file *laz = NULL;
    PCS_NEW_ZEROED(reader->context, &reader->scene->arena, laz, 1);
    laz->header = header;
    memcpy(&laz->settings, settings.data, PCS_MIN(settings.size, sizeof laz->settings));
    /* LASzip reads the items whatever the record's length, and would then miss the points' start.
     */
    size_t size =
        offsetof(laz_settings, items) + laz->settings.item_count * sizeof *laz->settings.items;
    if (settings.size != size || !settings_fit(&laz->settings, header)) {
        return damaged(reader, "its LASzip record does not match its point format");
    }
    reader->state = laz;
    reader->load = load;
    reader->is_slow = true;
    *end = header->points_start;
    if (laz->settings.compressor != UNCHUNKED) {
        bool bare = reader->count == 0 && reader->input.size <= *end + sizeof *end;
        return bare ? PCSEM_OK : read_table(reader, laz, end);
    }
    laz->chunk_count = 1;
    PCS_TRY(make_lists(reader, laz, *end));
    laz->offsets[1] = reader->input.size;
    laz->starts[1] = reader->count;
    return pcs_input_require(&reader->input, *end, reader->count / MOST_POINTS_A_BYTE, 1,
                             "the points that it promises");
}
