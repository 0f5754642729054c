/* Which files of a survey adjoin, and the points that they lend each other. */
#include "model/survey.h"

#include "io/las.h"
#include "model/model.h"

#include <math.h>

/* No sensor's own frame puts a scene this many metres from its origin. */
static const double SENSOR_RANGE = 10000;

enum {
    SAMPLED_FILES = 8,
    SAMPLED_POINTS = 1000000
};

static pcs_frame level_frame(const pcs_survey *survey) {
    pcs_frame frame = {.drop_noise = !survey->labeller.inference.label_noise};
    pcs_frame_orient(&frame, (const double[]){0, 0, 1});
    return frame;
}

static pcsem_status bound_piece(void *bounds, pcsem_scene *piece, uint64_t first) {
    pcs_bounds own;
    (void)first;
    PCS_TRY(pcs_scene_bounds(piece, &own));
    pcs_bounds_join(bounds, &own);
    return PCSEM_OK;
}

/* A LAS header is believed, so that placing a national survey does not mean reading it. */
static pcsem_status find_area(pcs_pieces *pieces, pcs_survey_file *file, double corner[3]) {
    const pcsem_scene *scene = pieces->reader.scene;
    pcs_bounds bounds = pcs_bounds_empty();
    file->mapped = pcs_came_from(scene, &pcs_las_format);
    for (size_t axis = 0; file->mapped && axis < 3; axis++) {
        const pcs_las *las = scene->file->kept;
        bounds.max[axis] = pcs_las_round(&las->header, axis, las->header.bounds[axis][0]);
        bounds.min[axis] = pcs_las_round(&las->header, axis, las->header.bounds[axis][1]);
    }
    if (!(bounds.min[0] < bounds.max[0] && bounds.min[1] < bounds.max[1] &&
          isfinite(bounds.min[2]))) {
        bounds = pcs_bounds_empty();
        PCS_TRY(pcs_pieces_visit(pieces, "place", bound_piece, &bounds));
    }
    file->placed = pieces->reader.count > 0 && scene->width == 0;
    for (size_t axis = 0; axis < 2; axis++) {
        file->area.low[axis] = bounds.min[axis] * scene->units[axis];
        file->area.high[axis] = bounds.max[axis] * scene->units[axis];
        file->placed &= isfinite(file->area.high[axis] - file->area.low[axis]) != 0;
        file->mapped |=
            file->area.low[axis] > SENSOR_RANGE || file->area.high[axis] < -SENSOR_RANGE;
    }
    for (size_t axis = 0; file->placed && axis < 3; axis++) {
        corner[axis] = fmin(corner[axis], bounds.min[axis] * scene->units[axis]);
    }
    return PCSEM_OK;
}

/* A fault of the file itself, which trying again would not cure. */
static bool is_bad_file(pcsem_status status) {
    return status == PCSEM_ERROR_FORMAT || status == PCSEM_ERROR_DATA ||
           status == PCSEM_ERROR_LIMIT;
}

pcsem_status pcs_survey_place(pcs_survey *survey) {
    const pcsem_read_options *read = &survey->labeller.read;
    bool level = !read->estimate_up && read->up[0] == 0 && read->up[1] == 0 && read->up[2] >= 0;
    for (size_t axis = 0; axis < 3; axis++) {
        survey->datum.corner[axis] = INFINITY;
    }
    if (survey->options.separate || !level || survey->file_count < 2) {
        return PCSEM_OK;
    }
    for (pcs_survey_file *file = survey->files; file < survey->files + survey->file_count; file++) {
        struct stat kind;
        if (stat(file->input, &kind) != 0 || !S_ISREG(kind.st_mode) ||
            pcs_format_of_name(file->input) == &pcs_kitti_format) {
            continue;
        }
        pcs_pieces pieces;
        pcsem_status status = pcs_labeller_read(&survey->labeller, file->input, &pieces);
        if (status == PCSEM_OK) {
            status = find_area(&pieces, file, survey->datum.corner);
        }
        pcs_reader_close(&pieces.reader);
        if (status == PCSEM_ERROR_CANCELLED || status == PCSEM_ERROR_MEMORY) {
            return status;
        }
    }
    return PCSEM_OK;
}

static pcsem_status scan_start(pcs_survey *survey, const pcs_survey_file *file, pcs_reader *reader,
                               pcs_frame_scanner *scanner) {
    PCS_TRY(pcs_reader_open(reader, survey->context, file->input, &survey->labeller.read));
    PCS_TRY(pcs_reader_load(reader, 0, PCS_MIN(reader->count, (uint64_t)SAMPLED_POINTS)));
    return pcs_frame_scan(scanner, 0, reader->scene);
}

pcsem_status pcs_survey_find_intensity(pcs_survey *survey) {
    pcs_frame frame = level_frame(survey);
    pcs_frame_scanner *scanner = NULL;
    PCS_TRY(pcs_frame_scanner_new(survey->context, &survey->arena, &frame, 1, true, &scanner));
    size_t step = pcs_chunks(survey->file_count, SAMPLED_FILES);
    for (size_t i = step / 2; i < survey->file_count; i += step) {
        if (!pcs_survey_is_alone(survey, &survey->files[i])) {
            pcs_reader reader;
            pcsem_status status = scan_start(survey, &survey->files[i], &reader, scanner);
            pcs_reader_close(&reader);
            PCS_TRY(is_bad_file(status) ? PCSEM_OK : status);
        }
    }
    pcs_frame_scanner_finish(scanner);
    survey->datum.intensity = frame.intensity;
    return PCSEM_OK;
}

/* Files that cover the same ground are separate scenes. Off the map, where unrelated scenes all lie
 * around the origin, tiles must also meet closely. */
bool pcs_survey_adjoin(const pcs_survey *survey, const pcs_survey_file *a,
                       const pcs_survey_file *b) {
    if (a == b || !a->placed || !b->placed) {
        return false;
    }
    bool mapped = a->mapped && b->mapped;
    double widest_gap = mapped ? survey->labeller.margin : 4 * survey->labeller.model->info.voxel;
    double shared = 1;
    double sizes[2] = {1, 1};
    for (size_t axis = 0; axis < 2; axis++) {
        double overlap = PCS_MIN(a->area.high[axis], b->area.high[axis]) -
                         PCS_MAX(a->area.low[axis], b->area.low[axis]);
        if (overlap < -widest_gap) {
            return false;
        }
        shared *= PCS_MAX(overlap, 0.0);
        sizes[0] *= a->area.high[axis] - a->area.low[axis];
        sizes[1] *= b->area.high[axis] - b->area.low[axis];
    }
    return shared <= (mapped ? 0.5 : 0.1) * PCS_MIN(sizes[0], sizes[1]);
}

bool pcs_survey_is_alone(const pcs_survey *survey, const pcs_survey_file *file) {
    bool alone = true;
    for (size_t i = 0; alone && file->placed && i < survey->file_count; i++) {
        alone = !pcs_survey_adjoin(survey, file, &survey->files[i]);
    }
    return alone;
}

/* Tiles that were cut with an overlap hold some of each other's points, which must not come twice.
 */
static pcs_ring margin_of(const pcs_survey *survey, const pcs_survey_file *file) {
    pcs_ring ring = {file->area, file->area};
    for (size_t axis = 0; axis < 2; axis++) {
        ring.outer.low[axis] -= survey->labeller.margin;
        ring.outer.high[axis] += survey->labeller.margin;
    }
    return ring;
}

static pcsem_status cut_edge(pcs_survey *survey, const pcs_survey_file *file, pcs_pieces *pieces,
                             pcs_buffer *rings, pcs_tile_store *store) {
    PCS_TRY(pcs_labeller_read(&survey->labeller, file->input, pieces));
    for (size_t i = survey->shard_begin; i < survey->shard_end; i++) {
        if (pcs_survey_adjoin(survey, file, &survey->files[i])) {
            pcs_ring ring = margin_of(survey, &survey->files[i]);
            pcs_buffer_append(rings, &ring, sizeof ring);
        }
    }
    PCS_ALLOCATED(survey->context, !rings->failed);
    pcs_frame plane = level_frame(survey);
    PCS_TRY(pcs_tile_store_open(store, pieces->reader.scene, survey->labeller.needs, NULL, &plane,
                                survey->current->output));
    return pcs_pieces_gather(pieces, store, (pcs_ring *)rings->data,
                             rings->size / sizeof(pcs_ring));
}

static void drop_edge(pcs_edge *edge) {
    pcs_tile_store_close(&edge->store);
    *edge = (pcs_edge){0};
}

/* The file's slot, or else the one that was used longest ago. */
static pcsem_status choose_slot(pcs_survey *survey, const pcs_survey_file *file, pcs_edge **out) {
    *out = NULL;
    for (size_t i = 0; i < PCS_KEPT_EDGES; i++) {
        if (!survey->edges[i]) {
            PCS_NEW_ZEROED(survey->context, &survey->arena, survey->edges[i], 1);
        }
        pcs_edge *edge = survey->edges[i];
        if (!*out || edge->file == file || edge->last_used < (*out)->last_used) {
            *out = edge;
        }
        if (edge->file == file) {
            break;
        }
    }
    return PCSEM_OK;
}

static pcsem_status add_edge(pcs_survey *survey, const pcs_survey_file *file,
                             pcs_tile_store *store) {
    pcs_edge *edge = NULL;
    PCS_TRY(choose_slot(survey, file, &edge));
    if (edge->file != file) {
        pcs_pieces pieces;
        pcs_buffer rings = pcs_buffer_new(survey->context);
        drop_edge(edge);
        pcsem_status status = cut_edge(survey, file, &pieces, &rings, &edge->store);
        pcs_reader_close(&pieces.reader);
        pcs_buffer_release(&rings);
        PCS_TRY(status);
        edge->file = file;
    }
    edge->last_used = ++survey->edge_uses;
    pcs_ring ring = margin_of(survey, survey->current);
    pcsem_status status = pcs_tile_store_load(&edge->store, 0);
    if (status == PCSEM_OK) {
        status = pcs_tile_store_add(store, edge->store.scene, &ring, 1);
    }
    pcs_tile_store_unload(&edge->store);
    return status;
}

pcsem_status pcs_survey_add_edges(void *user, pcs_tile_store *store) {
    pcs_survey *survey = user;
    for (const pcs_survey_file *file = survey->files; file < survey->files + survey->file_count;
         file++) {
        if (!pcs_survey_adjoin(survey, survey->current, file)) {
            continue;
        }
        pcsem_status status = add_edge(survey, file, store);
        survey->neighbours_read += status == PCSEM_OK;
        if (is_bad_file(status)) {
            pcs_log(survey->context, PCSEM_LOG_WARNING, "%s is labelled without one neighbour: %s",
                    survey->current->input, pcsem_context_error(survey->context));
        } else {
            PCS_TRY(status);
        }
    }
    return PCSEM_OK;
}

void pcs_survey_drop_edges(pcs_survey *survey) {
    for (size_t i = 0; i < PCS_KEPT_EDGES && survey->edges[i]; i++) {
        drop_edge(survey->edges[i]);
    }
}
