/* Writes LAS and LAZ. A LAS input gets its header and its records back, but for those that describe
 * how its points were compressed or indexed. */
#include "io/las_plan.h"
#include "io/laz.h"

#include <string.h>

typedef struct las_writer {
    pcs_las_plan plan;
    bool compressed;
    bool new_extras;
    bool in_tail; /* The header leads to something that has been written after the points. */
    pcs_laz_writer laz;
} las_writer;

static bool recognise(pcs_text head) {
    return strncmp(head.begin, "LASF", 4) == 0;
}

static void describe_column(const pcs_writer *writer, const pcs_las_header *header,
                            const pcs_field *field, pcs_extra_bytes *out) {
    pcs_field standard[PCS_LAS_MOST_FIELDS];
    bool taken = false;
    for (size_t i = pcs_las_fields(header, standard); i > 0; i--) {
        taken |= strcmp(standard[i - 1].name, field->name) == 0;
    }
    char name[sizeof out->name + 1] = {0};
    if (pcs_format(writer->context, name, sizeof name, taken ? "extra_%s" : "%s", field->name) >=
        (int)sizeof name) {
        pcs_writer_drop(writer, "more than 32 letters of the name", field->name);
    }
    memcpy(out->name, name, sizeof out->name);
    for (out->type = 1; pcs_las_extra_types[out->type - 1] != field->type;) {
        out->type++;
    }
}

/* The input's descriptors, then ones for the bytes that it left undescribed, then the new ones. */
static pcsem_status describe_extras(pcs_writer *writer, const pcs_las_plan *plan,
                                    const pcs_packing *packing, size_t first_extra,
                                    pcs_bytes *out) {
    pcs_bytes old = plan->input ? plan->input->descriptors : (pcs_bytes){0};
    size_t unknown = plan->input ? plan->input->header.record_size - plan->input->described : 0;
    size_t count = old.size / sizeof(pcs_extra_bytes);
    pcs_extra_bytes *all = NULL;
    PCS_NEW_ZEROED(writer->context, &writer->scratch, all,
                   count + pcs_chunks(unknown, UINT8_MAX) + packing->column_count - first_extra);
    if (count > 0) {
        memcpy(all, old.data, old.size);
    }
    for (size_t part = 0; unknown > 0; part++) {
        all[count].options = (uint8_t)PCS_MIN(unknown, (size_t)UINT8_MAX);
        pcs_format(writer->context, all[count].name, sizeof all->name,
                   part == 0 ? "extra_bytes" : "extra_bytes_%zu", part);
        unknown -= all[count++].options;
    }
    for (size_t i = first_extra; i < packing->column_count; i++) {
        describe_column(writer, &plan->header, &packing->columns[i].to, &all[count++]);
    }
    *out = (pcs_bytes){(uint8_t *)all, count * sizeof *all};
    return PCSEM_OK;
}

static pcsem_status print_vlr(pcs_writer *writer, pcs_las_header *header, const char *user,
                              unsigned id, pcs_bytes payload) {
    header->vlr_count += payload.size > 0;
    if (payload.size > 0 && !pcs_vlr_print(&writer->text, user, id, payload)) {
        return PCS_FAIL(writer->context, PCSEM_ERROR_LIMIT,
                        "LAS can hold at most 341 extra fields, and a CRS of %d bytes", UINT16_MAX);
    }
    return PCSEM_OK;
}

static bool is_kept(const pcs_vlr *vlr, bool new_extras) {
    return !pcs_vlr_is(vlr, "copc", vlr->header.id) &&
           !pcs_vlr_is(vlr, "laszip encoded", vlr->header.id) &&
           !(new_extras && pcs_vlr_is(vlr, "LASF_Spec", PCS_LAS_EXTRA_BYTES_ID));
}

static pcsem_status print_vlrs(pcs_writer *writer, las_writer *state, const pcs_packing *packing,
                               size_t first_extra) {
    pcs_las_header *header = &state->plan.header;
    const pcs_las *input = state->plan.input;
    state->new_extras = first_extra < packing->column_count;
    header->vlr_count = 0;
    for (size_t i = 0; input && i < input->vlr_count; i++) {
        if (!input->vlrs[i].extended && is_kept(&input->vlrs[i], state->new_extras)) {
            pcs_buffer_append(&writer->text, input->vlrs[i].whole.data, input->vlrs[i].whole.size);
            header->vlr_count++;
        }
    }
    for (size_t part = 0; !input && packing->scene->file && part < PCS_CRS_PARTS; part++) {
        PCS_TRY(print_vlr(writer, header, "LASF_Projection", pcs_las_crs_ids[part],
                          packing->scene->file->crs[part]));
    }
    if (state->new_extras) {
        pcs_bytes descriptors;
        PCS_TRY(describe_extras(writer, &state->plan, packing, first_extra, &descriptors));
        PCS_TRY(print_vlr(writer, header, "LASF_Spec", PCS_LAS_EXTRA_BYTES_ID, descriptors));
    }
    if (state->compressed) {
        pcs_bytes settings;
        PCS_TRY(pcs_laz_start(writer, &state->laz, header, &settings));
        PCS_TRY(print_vlr(writer, header, "laszip encoded", PCS_LAS_LASZIP_ID, settings));
    }
    return PCSEM_OK;
}

/* The header's own fields are written last, when all is known. */
static pcsem_status write_start(pcs_writer *writer, las_writer *state, const pcs_packing *packing,
                                size_t first_extra) {
    pcs_las_header *header = &state->plan.header;
    const pcs_las *input = state->plan.input;
    if (packing->record_size > UINT16_MAX) {
        return PCS_FAIL(writer->context, PCSEM_ERROR_LIMIT, "a LAS point has at most %d bytes",
                        UINT16_MAX);
    }
    header->record_size = (uint16_t)packing->record_size;
    const uint8_t *bytes = input ? input->header_bytes.data : (uint8_t *)header;
    size_t rest = header->size - (size_t)PCS_LAS_OLD_HEADER;
    pcs_buffer_append(&writer->text, bytes, PCS_LAS_OLD_HEADER);
    if (state->compressed && header->minor == 3 && header->size < PCS_LAS_WAVE_HEADER) {
        /* Some writers of LAS 1.3 leave this field out, but LASzip needs it. */
        pcs_buffer_append(&writer->text, &header->waves_start, sizeof header->waves_start);
        header->size += sizeof header->waves_start;
    }
    pcs_buffer_append(&writer->text, bytes + PCS_LAS_OLD_HEADER, rest);
    PCS_TRY(print_vlrs(writer, state, packing, first_extra));
    if (input) {
        pcs_buffer_append(&writer->text, input->gap.data, input->gap.size);
    }
    header->points_start = (uint32_t)writer->text.size;
    return pcs_write_text(writer);
}

static void count_returns(pcs_las_header *header, const pcs_packing *packing) {
    const pcs_column *column = packing->columns;
    while (!column->to.name || pcs_role_of(column->to.name) != PCS_RETURN_NUMBER) {
        column++;
    }
    for (size_t first = 0; first < packing->scene->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, packing->scene->count - first);
        int32_t numbers[PCS_BATCH];
        pcs_field_codes(&column->from, first, count, numbers);
        for (size_t i = 0; i < count; i++) {
            if (numbers[i] >= 1 && numbers[i] <= PCS_LAS_RETURNS) {
                header->by_return[numbers[i] - 1]++;
            }
        }
    }
}

/* Copies the input's bytes from `begin` to `end`. What would come straight after the points with
 * nothing in the header leading to it is left out, since readers take it for more points. */
static pcsem_status copy_tail(pcs_writer *writer, las_writer *state, uint64_t begin, uint64_t end) {
    const pcs_las *input = state->plan.input;
    uint64_t waves = input->header.waves_start;
    if (waves >= begin && waves < end) {
        begin = state->in_tail ? begin : waves;
        state->in_tail = true;
        state->plan.header.waves_start = writer->output.size + (waves - begin);
    }
    return state->in_tail
               ? pcs_output_write(&writer->output, input->tail.data + (begin - input->tail_start),
                                  end - begin)
               : PCSEM_OK;
}

/* The input's tail goes across, less its stale records; what points into it is moved. */
static pcsem_status write_tail(pcs_writer *writer, las_writer *state) {
    const pcs_las *input = state->plan.input;
    pcs_las_header *header = &state->plan.header;
    uint64_t end = input->tail_start + input->tail.size;
    uint64_t done = header->evlr_count > 0 ? header->evlrs_start : end;
    if (header->waves_start >= input->tail_start && header->waves_start < end) {
        header->waves_start = 0;
    }
    if (header->evlr_count > 0) {
        header->evlr_count = 0;
        header->evlrs_start = 0;
    }
    PCS_TRY(copy_tail(writer, state, input->tail_start, done));
    for (size_t i = input->header.vlr_count; i < input->vlr_count; i++) {
        const pcs_vlr *vlr = &input->vlrs[i];
        done = vlr->start + vlr->whole.size;
        if (is_kept(vlr, state->new_extras)) {
            if (header->evlr_count++ == 0) {
                header->evlrs_start = writer->output.size;
            }
            state->in_tail = true;
            PCS_TRY(copy_tail(writer, state, vlr->start, done));
        }
    }
    return copy_tail(writer, state, done, end);
}

static pcsem_status write_end(pcs_writer *writer, las_writer *state) {
    pcs_las_header *header = &state->plan.header;
    if (state->compressed) {
        PCS_TRY(pcs_laz_finish(writer, &state->laz));
        header->format |= PCS_LAS_COMPRESSED;
    }
    if (state->plan.input) {
        PCS_TRY(write_tail(writer, state));
    } else {
        header->count = writer->total;
    }
    return pcs_output_write_at(&writer->output, 0, header, pcs_las_known_size(header));
}

static pcsem_status append(pcs_writer *writer, const pcsem_scene *piece) {
    las_writer *state = writer->state;
    if (!state) {
        PCS_NEW_ZEROED(writer->context, &writer->arena, state, 1);
        writer->state = state;
        state->compressed = pcs_text_among(writer->extension, "laz");
        PCS_TRY(pcs_las_plan_make(writer, piece, &state->plan));
    }
    pcs_packing packing;
    size_t first_extra = 0;
    PCS_TRY(pcs_las_lay_out(writer, &state->plan, piece, &packing, &first_extra));
    if (writer->written == 0) {
        PCS_TRY(write_start(writer, state, &packing, first_extra));
    }
    if (!state->plan.input) {
        count_returns(&state->plan.header, &packing);
    }
    PCS_TRY(state->compressed ? pcs_laz_append(writer, &state->laz, &packing)
                              : pcs_write_records(writer, &writer->output, &packing));
    return pcs_writer_is_last(writer, piece) ? write_end(writer, state) : PCSEM_OK;
}

const pcs_file_format pcs_las_format = {"las laz", recognise, pcs_las_open, append};
