/* Labels a file: whole if it fits in memory and stands alone, otherwise in tiles. */
#include "base/registry.h"
#include "model/infer.h"
#include "model/tiles.h"

#include <string.h>
#include <time.h>

enum {
    /* So few need no estimate of their memory. */
    WHOLE_POINTS = 3000000,

    FEWEST_TILE_POINTS = 1000,
    WHOLE_BYTES = 512 << 20,
    PIECE_BYTES = 32 << 20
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

static double widest_step(const pcs_layout *layout, double faded) {
    double widest = 0;
    for (const pcs_step *step = layout->steps; step < layout->steps + layout->step_count; step++) {
        double reach = step->feature->reach ? step->feature->reach(&step->setup) : 0;
        bool fades = pcs_text_among(pcs_text_of(step->feature->name), "shape height parents");
        widest = PCS_MAX(widest, fades ? PCS_MIN(reach, faded) : reach);
    }
    return widest;
}

/* The default features can see far, but so faintly that a margin as wide would double the work for
 * a few labels in ten thousand. */
double pcs_margin_width(const pcs_plan *plan, int voxels) {
    double faded = voxels * plan->recipe.voxel;
    double width = PCS_MAX(widest_step(&plan->nodes, faded), widest_step(&plan->edges, faded));
    double range = plan->recipe.edge_rule == PCSEM_CONNECT_RANGE ? plan->recipe.context_range : 0;
    return PCS_MAX(PCS_MAX(width, range), faded);
}

static pcsem_status find_margin(pcs_labeller *labeller) {
    pcs_arena arena = pcs_arena_new(labeller->context);
    pcsem_status status = PCSEM_OK;
    for (const pcsem_model *link = labeller->model;
         link && link->recipe.segmenter && status == PCSEM_OK; link = link->sparser) {
        pcs_plan *plan = NULL;
        status = pcs_model_plan(labeller->context, &arena, link, &plan);
        labeller->margin = status == PCSEM_OK
                               ? PCS_MAX(labeller->margin, pcs_margin_width(plan, PCS_WIDE_MARGIN))
                               : 0;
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
    labeller->whole_points = chosen.tile_points > 0 ? chosen.tile_points : WHOLE_POINTS;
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

/* Images of points, and compressed PCD output, make sense only whole. */
static bool is_indivisible(const pcs_labeller *labeller, const pcsem_scene *scene) {
    return scene->view_count + scene->width > 0 ||
           labeller->write.encoding == PCSEM_ENCODING_COMPRESSED;
}

pcsem_status pcs_pieces_open(pcs_pieces *pieces, const pcs_labeller *labeller, const char *path) {
    *pieces = (pcs_pieces){0};
    PCS_TRY(pcs_reader_open(&pieces->reader, labeller->context, path, &labeller->read));
    const pcs_reader *reader = &pieces->reader;
    size_t record_size = PCS_MAX(reader->scene->record_size, (size_t)1);
    bool asked = labeller->tile_points > 0;
    bool fits =
        asked ? reader->count <= labeller->tile_points : reader->count * record_size <= WHOLE_BYTES;
    size_t points = PCS_MIN(PIECE_BYTES / record_size, asked ? labeller->tile_points : SIZE_MAX);
    pieces->size = PCS_MAX(points / PCS_STORE_CHUNK, (size_t)1) * PCS_STORE_CHUNK;
    if (fits || !reader->load || is_indivisible(labeller, reader->scene)) {
        pieces->size = PCS_MAX(reader->count, (uint64_t)1);
    }
    return pcs_scene_refuse_degrees(reader->scene, reader->count);
}

pcsem_status pcs_pieces_visit(pcs_pieces *pieces, const char *stage, pcs_piece_visitor visit,
                              void *job) {
    pcs_reader *reader = &pieces->reader;
    for (uint64_t first = 0; first == 0 || first < reader->count; first += pieces->size) {
        pcs_progress(reader->context, stage, (double)first / (double)(reader->count + 1));
        if (!pieces->loaded) {
            PCS_TRY(pcs_reader_load(reader, first, PCS_MIN(pieces->size, reader->count - first)));
            pieces->loaded = pieces->size >= reader->count;
        }
        if (pieces->colour_range != 0) {
            atomic_store(&reader->scene->memo->colour_range, pieces->colour_range);
        }
        PCS_TRY(visit(job, reader->scene, first));
    }
    return PCSEM_OK;
}

typedef struct gathering {
    pcs_tile_store *store;
    const pcs_ring *rings;
    size_t ring_count;
} gathering;

static pcsem_status gather_piece(void *argument, pcsem_scene *piece, uint64_t first) {
    const gathering *job = argument;
    (void)first;
    return pcs_tile_store_add(job->store, piece, job->rings, job->ring_count);
}

pcsem_status pcs_pieces_gather(pcs_pieces *pieces, pcs_tile_store *store, const pcs_ring *rings,
                               size_t ring_count) {
    gathering job = {store, rings, ring_count};
    return pcs_pieces_visit(pieces, "read", gather_piece, &job);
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
    return pcs_writer_append(&job->writer, piece);
}

pcsem_status pcs_label_whole(void *file_job, pcsem_scene *scene, uint64_t first) {
    pcs_file_job *job = file_job;
    const pcsem_labels *labels = NULL;
    const void *results[PCS_RESULT_KINDS];
    (void)first;
    PCS_TRY(pcsem_infer_label(job->labeller->infer, scene, &labels));
    pcs_list_results(labels, results);
    job->result->tiles = 1;
    pcs_progress(scene->context, "write", 0);
    return pcs_write_labelled(job, scene, results);
}

static pcsem_status run_file(pcs_file_job *job) {
    const pcs_labeller *labeller = job->labeller;
    pcs_progress(labeller->context, "read", 0);
    PCS_TRY(pcs_pieces_open(&job->pieces, labeller, job->result->input));
    const pcs_reader *reader = &job->pieces.reader;
    job->result->points = reader->count;
    PCS_TRY(pcs_writer_open(&job->writer, reader->scene, reader->count, job->result->output,
                            &labeller->write));
    bool small = reader->count <= PCS_MIN(job->pieces.size, labeller->whole_points);
    if (reader->count == 0 || (small && !job->edges) ||
        reader->scene->view_count + reader->scene->width > 0) {
        return pcs_pieces_visit(&job->pieces, "read", pcs_label_whole, job);
    }
    return pcs_label_in_tiles(job);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

pcsem_status pcs_label_file(pcs_labeller *labeller, const pcs_edges *edges,
                            pcsem_file_result *result) {
    double start = seconds_now();
    pcs_file_job job = {.labeller = labeller, .edges = edges, .result = result};
    pcsem_status status = run_file(&job);
    status = pcs_writer_finish(&job.writer, status);
    pcs_reader_close(&job.pieces.reader);
    result->outcome = status == PCSEM_OK ? PCSEM_FILE_LABELLED : PCSEM_FILE_FAILED;
    result->message = status == PCSEM_OK ? "" : pcsem_context_error(labeller->context);
    result->seconds = seconds_now() - start;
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
    full = (pcsem_file_result){.size = result ? result->size : sizeof full,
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
        memcpy(result, &full, PCS_MIN(full.size, sizeof full));
    }
    return status;
}
