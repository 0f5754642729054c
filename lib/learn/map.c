#include "learn/map.h"

#include "base/threads.h"
#include "learn/numbers.h"

const pcs_map_kind *pcs_map_kind_of(const pcsem_learn_options *options, bool for_edges) {
    if (for_edges && options->edges == PCSEM_EDGES_POTTS) {
        return &pcs_affinity_map;
    }
    switch (for_edges ? options->edge_map : options->node_map) {
    case PCSEM_MAP_LINEAR:
        return &pcs_linear_map;
    case PCSEM_MAP_BINS:
        return &pcs_bins_map;
    case PCSEM_MAP_RBF:
        return &pcs_rbf_map;
    default:
        return for_edges ? &pcs_affinity_map : &pcs_scores_map;
    }
}

void pcs_map_range(const pcs_map *map, const pcs_map_input *input, size_t begin, size_t end,
                   void *work, float *out) {
    for (size_t first = begin; first < end; first += PCS_MAP_BATCH) {
        size_t count = PCS_MIN(end - first, (size_t)PCS_MAP_BATCH);
        const float *rows[PCS_MAP_BATCH];
        for (size_t i = 0; i < count; i++) {
            size_t row = input->indices ? input->indices[first + i] : first + i;
            rows[i] = map->input_width > 0 ? input->values + row * map->input_width : NULL;
        }
        map->kind->apply(map, rows, count, input->fold, work, out + (first - begin) * map->width);
    }
}

typedef struct mapping {
    const pcs_map *map;
    const pcs_map_input *input;
    size_t work_size;
    uint8_t *work;
    float *batches; /* Computed rows, for each thread. */
    float *out;
} mapping;

/* One call for each run of consecutive rows. */
static pcsem_status compute_batch(const mapping *self, pcs_span span, float *batch) {
    const pcs_rows *source = self->input->source;
    const uint32_t *indices = self->input->indices;
    if (!indices) {
        return source->compute(source->state, span, batch);
    }
    for (size_t i = span.begin; i < span.end;) {
        pcs_span run = {indices[i], indices[i], span.chunk, span.worker};
        float *out = batch + (i - span.begin) * self->map->input_width;
        for (; i < span.end && indices[i] == run.end; i++) {
            run.end++;
        }
        PCS_TRY(source->compute(source->state, run, out));
    }
    return PCSEM_OK;
}

static pcsem_status map_chunk(void *job, pcs_span span) {
    const mapping *self = job;
    pcs_map_input input = *self->input;
    size_t first = span.begin;
    if (input.source) {
        float *batch = self->batches + span.worker * PCS_MAP_BATCH * self->map->input_width;
        PCS_TRY(compute_batch(self, span, batch));
        input = (pcs_map_input){.values = batch, .fold = input.fold};
        first = 0;
    }
    pcs_map_range(self->map, &input, first, first + span.end - span.begin,
                  self->work + span.worker * self->work_size,
                  self->out + span.begin * self->map->width);
    return PCSEM_OK;
}

pcsem_status pcs_map_all(pcsem_context *context, pcs_arena *arena, const pcs_map *map,
                         const pcs_map_input *input, float **out) {
    mapping job = {.map = map, .input = input, .work_size = pcs_padded(map->work_size)};
    size_t threads = pcsem_context_threads(context);
    PCS_NEW(context, arena, job.out, input->count * map->width);
    *out = job.out;
    pcs_mark mark = pcs_arena_mark(arena);
    PCS_NEW(context, arena, job.work, job.work_size * threads);
    PCS_NEW(context, arena, job.batches,
            input->source ? threads * PCS_MAP_BATCH * map->input_width : 0);
    PCS_TRY(pcs_parallel(context, input->count, PCS_MAP_BATCH, map_chunk, &job));
    pcs_arena_rewind(arena, mark);
    return PCSEM_OK;
}

static bool varies(const pcs_sample *sample, size_t column) {
    for (size_t i = 1; i < sample->count; i++) {
        if (sample->rows[i].values[column] != sample->rows[0].values[column]) {
            return true;
        }
    }
    return false;
}

pcsem_status pcs_map_list_sources(pcsem_context *context, const pcs_map_lesson *lesson,
                                  pcs_map *map) {
    uint32_t *sources = NULL;
    PCS_NEW(context, lesson->arena, sources, map->input_width);
    for (uint32_t c = 0; c < map->input_width; c++) {
        if (pcs_sample_uses(lesson->sample, c) && varies(lesson->sample, c)) {
            sources[map->width++] = c;
        }
    }
    map->sources = sources;
    return PCSEM_OK;
}

void pcs_map_put_sources(pcs_buffer *out, const pcs_map *map) {
    pcs_put_u32(out, (uint32_t)map->width);
    pcs_buffer_append(out, map->sources, map->width * sizeof *map->sources);
}

pcsem_status pcs_map_get_sources(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                                 pcs_map *map) {
    map->width = pcs_get_u32(in);
    PCS_TRY(pcs_cursor_check(context, in, map->width <= map->input_width));
    uint32_t *sources = NULL;
    PCS_NEW(context, arena, sources, map->width);
    bool valid = true;
    for (size_t c = 0; c < map->width; c++) {
        sources[c] = pcs_get_u32(in);
        valid &= sources[c] < map->input_width;
    }
    map->sources = sources;
    return pcs_cursor_check(context, in, valid);
}
