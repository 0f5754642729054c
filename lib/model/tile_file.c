/* Labels a file: whole if it fits in memory and stands alone, otherwise in tiles. */
#include "base/registry.h"
#include "model/infer.h"
#include "model/tile_plan.h"
#include "model/tiles.h"

#include <string.h>

enum {
    /* So few are labelled whole, unless they are too sparse to fit. */
    WHOLE_POINTS = 3000000,
    FEWEST_TILE_POINTS = 1000
};

static bool are_built_in(pcsem_context *bare, pcsem_registry registry, const pcs_layout *layout) {
    bool known = true;
    for (size_t i = 0; i < layout->step_count; i++) {
        known &= pcs_lookup(bare, registry, layout->steps[i].feature->name) != NULL;
    }
    return known;
}

/* The built-in parts read only positions and channels. They are what a new context has. */
static pcsem_status find_needs(pcs_labeller *labeller) {
    const pcs_plan *plan = labeller->infer->plan;
    pcsem_context_options options = labeller->context->options;
    options.threads = 1;
    pcsem_context *bare = NULL;
    PCS_ALLOCATED(labeller->context, pcsem_context_create(&bare, &options) == PCSEM_OK);
    labeller->needs.all_fields =
        plan && (strcmp(plan->segmenter->name, "given") == 0 ||
                 !pcs_lookup(bare, PCSEM_REGISTRY_SEGMENTER, plan->segmenter->name) ||
                 !are_built_in(bare, PCSEM_REGISTRY_NODE_FEATURE, &plan->nodes) ||
                 !are_built_in(bare, PCSEM_REGISTRY_EDGE_FEATURE, &plan->edges));
    pcsem_context_free(bare);
    labeller->needs.results = 1 + (size_t)__builtin_popcount(labeller->inference.outputs);
    for (const pcsem_model *link = labeller->model; link; link = link->sparser) {
        labeller->needs.channels |= link->info.channels;
    }
    return PCSEM_OK;
}

static pcsem_status find_margin(pcs_labeller *labeller) {
    pcs_arena arena = pcs_arena_new(labeller->context);
    pcsem_status status = PCSEM_OK;
    for (const pcsem_model *link = labeller->model;
         link && link->recipe.segmenter && status == PCSEM_OK; link = link->sparser) {
        pcs_plan *plan = NULL;
        status = pcs_model_plan(labeller->context, &arena, link, &plan);
        labeller->margin =
            status == PCSEM_OK ? PCS_MAX(labeller->margin, pcs_widest_margin(plan)) : 0;
    }
    pcs_arena_release(&arena);
    return status;
}

pcsem_status pcs_labeller_open(pcs_labeller *labeller, pcsem_context *context,
                               const pcsem_model *model, const pcsem_label_options *options) {
    *labeller = (pcs_labeller){.context = context, .model = model};
    pcsem_label_options chosen;
    PCS_TRY(PCS_COPY_SIZED(context, &chosen, options));
    PCS_TRY(PCS_COPY_SIZED(context, &labeller->read, chosen.read));
    PCS_TRY(PCS_COPY_SIZED(context, &labeller->inference, chosen.infer));
    PCS_TRY(PCS_COPY_SIZED(context, &labeller->relabel, chosen.relabel));
    PCS_TRY(PCS_COPY_SIZED(context, &labeller->write, chosen.write));
    if (chosen.tile_points > 0 && chosen.tile_points < FEWEST_TILE_POINTS) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "a tile has at least %d points",
                        FEWEST_TILE_POINTS);
    }
    labeller->tile_points = chosen.tile_points;
    PCS_TRY(pcsem_infer_create(&labeller->infer, context, model, &labeller->inference));
    if (!labeller->relabel.classes) {
        labeller->relabel.classes = pcsem_model_classes(model);
    }
    PCS_TRY(find_needs(labeller));
    return find_margin(labeller);
}

void pcs_labeller_close(pcs_labeller *labeller) {
    pcsem_infer_free(labeller->infer);
}

pcsem_status pcs_labeller_read(const pcs_labeller *labeller, const char *path, pcs_pieces *pieces) {
    return pcs_pieces_open(pieces, labeller->context, path, &labeller->read, labeller->tile_points);
}

void pcs_list_results(const pcsem_labels *labels, const void *results[PCS_RESULT_KINDS]) {
    const void *const arrays[] = {labels->codes, labels->confidence, labels->height,
                                  labels->segments, labels->attributes};
    memcpy(results, arrays, sizeof arrays);
}

pcsem_status pcs_write_labelled(pcs_file_job *job, pcsem_scene *piece,
                                const void *const results[PCS_RESULT_KINDS]) {
    static const struct {
        const char *name;
        pcsem_type type;
    } FIELDS[PCS_RESULT_KINDS] = {{0},
                                  {"confidence", PCSEM_FLOAT32},
                                  {"height_above_ground", PCSEM_FLOAT32},
                                  {"segment", PCSEM_INT32},
                                  {"attributes", PCSEM_UINT32}};
    size_t changed = 0;
    PCS_TRY(pcsem_scene_set_labels(piece, results[0], &job->labeller->relabel, &changed));
    job->result->changed += changed;
    for (size_t kind = 1; kind < PCS_RESULT_KINDS; kind++) {
        if (pcs_result_is_wanted(job->labeller, kind)) {
            PCS_TRY(pcsem_scene_set_field(piece, FIELDS[kind].name, FIELDS[kind].type,
                                          results[kind], 0));
        }
    }
    if (!job->labeller->reused) {
        /* The system can then give the pipeline's pages to the output. */
        pcs_segments_release(&job->labeller->infer->segments);
    }
    return pcs_writer_append(&job->writer, piece);
}

pcsem_status pcs_write_whole(pcs_file_job *job, const pcsem_labels *labels) {
    const void *results[PCS_RESULT_KINDS];
    pcs_list_results(labels, results);
    job->result->tiles = 1;
    pcs_progress(job->labeller->context, "write", 0);
    return pcs_write_labelled(job, job->pieces.reader.scene, results);
}

static bool is_small(const pcs_file_job *job) {
    size_t asked = job->labeller->tile_points;
    return job->pieces.reader.count <= (asked > 0 ? asked : WHOLE_POINTS);
}

/* Pieces save memory, and so time. But a compressed file would be decoded into a scratch file, and
 * the up direction and another format's types are best chosen from all the points. */
static bool is_held_whole(const pcs_file_job *job) {
    const pcs_labeller *labeller = job->labeller;
    const pcs_reader *reader = &job->pieces.reader;
    if (labeller->write.encoding == PCSEM_ENCODING_COMPRESSED) {
        return true;
    }
    if (labeller->tile_points > 0) {
        return is_small(job);
    }
    bool better = is_small(job) || reader->is_slow || labeller->read.estimate_up ||
                  job->writer.format != reader->file->format;
    return better && pcs_pieces_are_joinable(&job->pieces);
}

static pcsem_status label_small(void *file_job, pcsem_scene *scene, uint64_t first) {
    pcs_file_job *job = file_job;
    const pcs_labeller *labeller = job->labeller;
    (void)first;
    bool fits = true;
    if (labeller->tile_points == 0 && !pcs_scene_is_image(scene) && labeller->infer->plan) {
        PCS_TRY(pcs_surely_fits(scene, labeller->infer->plan, &fits));
    }
    if (!fits) {
        return pcs_label_in_tiles(job);
    }
    const pcsem_labels *labels = NULL;
    PCS_TRY(pcsem_infer_label(labeller->infer, scene, &labels));
    return pcs_write_whole(job, labels);
}

static pcsem_status run_file(pcs_file_job *job) {
    const pcs_labeller *labeller = job->labeller;
    pcs_pieces *pieces = &job->pieces;
    const pcs_reader *reader = &pieces->reader;
    pcs_progress(labeller->context, "read", 0);
    PCS_TRY(pcs_labeller_read(labeller, job->result->input, pieces));
    job->result->points = reader->count;
    PCS_TRY(pcs_writer_open(&job->writer, reader->scene, reader->count, job->result->output,
                            &labeller->write));
    if (is_held_whole(job)) {
        pcs_pieces_join(pieces);
    }
    if (reader->count == 0 || pcs_scene_is_image(reader->scene) ||
        (is_small(job) && pcs_pieces_are_one(pieces) && !job->edges)) {
        return pcs_pieces_visit(pieces, "read", label_small, job);
    }
    return pcs_label_in_tiles(job);
}

pcsem_status pcs_label_file(pcs_labeller *labeller, const pcs_edges *edges,
                            pcsem_file_result *result) {
    double start = pcs_seconds_now();
    pcs_file_job job = {.labeller = labeller, .edges = edges, .result = result};
    pcsem_status status = run_file(&job);
    status = pcs_writer_finish(&job.writer, status);
    pcs_reader_close(&job.pieces.reader);
    result->outcome = status == PCSEM_OK ? PCSEM_FILE_LABELLED : PCSEM_FILE_FAILED;
    result->message = status == PCSEM_OK ? "" : pcsem_context_error(labeller->context);
    result->seconds = pcs_seconds_now() - start;
    return status;
}

pcsem_status pcsem_label_file(pcsem_context *context, const pcsem_model *model, const char *input,
                              const char *output, const pcsem_label_options *options,
                              pcsem_file_result *result) {
    if (!context || !model || !input || !output) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT,
                        "labelling a file needs a model and two paths");
    }
    pcsem_file_result full;
    PCS_TRY(PCS_COPY_SIZED(context, &full, result));
    full = (pcsem_file_result){.size = sizeof full,
                               .input = input,
                               .output = output,
                               .outcome = PCSEM_FILE_FAILED,
                               .message = pcsem_context_error(context)};
    pcs_labeller labeller;
    pcsem_status status = pcs_labeller_open(&labeller, context, model, options);
    if (status == PCSEM_OK) {
        status = pcs_label_file(&labeller, NULL, &full);
    }
    pcs_labeller_close(&labeller);
    if (result) {
        PCS_TRY(PCS_GIVE_SIZED(context, result, &full));
    }
    return status;
}
