/* Labels a cloud from patches that were cut out of it and saved on their own. Saving may have
 * rounded their coordinates, so each patch point labels the nearest point of the cloud within that
 * rounding, and any copies of that point. */
#include "base/random.h"
#include "scene/scene.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    /* Cells are this many tolerances wide, so most points need look in only one. */
    CELL_TOLERANCES = 16,
    DISPUTED = -2
};

static const double LEAST_TOLERANCE = 0.001;

typedef struct patch_point {
    double at[3];
    double nearest; /* The squared distance to the cloud. */
    int32_t code;
    uint32_t next; /* In its bucket. */
} patch_point;

typedef struct matcher {
    const pcsem_scene *scene;
    int32_t *codes;
    pcs_bounds bounds;
    double tolerance;
    patch_point *points;
    size_t count;
    uint32_t *buckets;
    size_t bucket_count;
} matcher;

/* A LAS step, or a float's at the patch's coordinates; and a float's across the whole cloud, which
 * is how CloudCompare holds it. */
static double rounding_of(const pcsem_scene *patch, const pcs_bounds *own,
                          const pcs_bounds *cloud) {
    double tolerance = LEAST_TOLERANCE;
    for (size_t axis = 0; axis < 3; axis++) {
        const pcs_field *field = &patch->roles[PCS_ROLE_X + axis];
        double size = field->type == PCSEM_FLOAT32 ? PCS_MAX(own->max[axis], -own->min[axis]) : 0;
        size = PCS_MAX(size, PCS_MIN(cloud->max[axis] - cloud->min[axis], 1e5));
        tolerance = PCS_MAX(tolerance, fabs(field->scale) + size * FLT_EPSILON);
    }
    return tolerance;
}

static int64_t cell_of(const matcher *match, double value, size_t axis) {
    double cell = (value - match->bounds.min[axis]) / (CELL_TOLERANCES * match->tolerance) + 0.5;
    return (int64_t)PCS_MIN(cell, 0x1p60);
}

static uint32_t *bucket_of(const matcher *match, const int64_t cell[3]) {
    uint64_t hash =
        pcs_hash(pcs_hash(pcs_hash((uint64_t)cell[0]) + (uint64_t)cell[1]) + (uint64_t)cell[2]);
    return &match->buckets[hash % match->bucket_count];
}

static void insert(matcher *match, const double at[3], int32_t code) {
    const int64_t cell[3] = {cell_of(match, at[0], 0), cell_of(match, at[1], 1),
                             cell_of(match, at[2], 2)};
    uint32_t *bucket = bucket_of(match, cell);
    for (uint32_t i = *bucket; i != PCS_NONE; i = match->points[i].next) {
        const double *other = match->points[i].at;
        if (other[0] == at[0] && other[1] == at[1] && other[2] == at[2]) {
            return;
        }
    }
    match->points[match->count] = (patch_point){{at[0], at[1], at[2]}, INFINITY, code, *bucket};
    *bucket = (uint32_t)match->count++;
}

static pcsem_status index_patch(matcher *match, const pcsem_scene *patch, int32_t code,
                                pcs_arena *arena) {
    match->count = 0;
    match->bucket_count = 2 * patch->count + 1;
    PCS_NEW(match->scene->context, arena, match->points, patch->count);
    PCS_NEW(match->scene->context, arena, match->buckets, match->bucket_count);
    memset(match->buckets, UINT8_MAX, match->bucket_count * sizeof *match->buckets);
    for (size_t first = 0; first < patch->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, patch->count - first);
        double xyz[3][PCS_BATCH];
        int32_t own[PCS_BATCH];
        PCS_TRY(pcs_poll_cancel(match->scene->context));
        pcs_scene_axes(patch, first, count, xyz);
        pcs_scene_codes(patch, first, count, own);
        for (size_t i = 0; i < count; i++) {
            if (isfinite(xyz[0][i] + xyz[1][i] + xyz[2][i])) {
                insert(match, (const double[]){xyz[0][i], xyz[1][i], xyz[2][i]},
                       code < 0 ? own[i] : code);
            }
        }
    }
    return PCSEM_OK;
}

/* The first pass finds each patch point's distance to the cloud; the second hands out the codes. */
static void visit_bucket(const matcher *match, uint32_t first, const double at[3], int32_t *code) {
    for (uint32_t i = first; i != PCS_NONE; i = match->points[i].next) {
        patch_point *near = &match->points[i];
        double distance = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            distance += (near->at[axis] - at[axis]) * (near->at[axis] - at[axis]);
        }
        if (distance > match->tolerance * match->tolerance) {
            continue;
        }
        near->nearest = PCS_MIN(near->nearest, distance);
        if (code && distance == near->nearest && near->code >= 0) {
            *code = *code == PCSEM_UNLABELLED || *code == near->code ? near->code : DISPUTED;
        }
    }
}

static void visit_point(const matcher *match, const double at[3], int32_t *code) {
    int64_t low[3];
    int64_t high[3];
    for (size_t axis = 0; axis < 3; axis++) {
        if (!(at[axis] >= match->bounds.min[axis] - match->tolerance &&
              at[axis] <= match->bounds.max[axis] + match->tolerance)) {
            return;
        }
        low[axis] = cell_of(match, at[axis] - match->tolerance, axis);
        high[axis] = cell_of(match, at[axis] + match->tolerance, axis);
    }
    int64_t cell[3];
    for (cell[0] = low[0]; cell[0] <= high[0]; cell[0]++) {
        for (cell[1] = low[1]; cell[1] <= high[1]; cell[1]++) {
            for (cell[2] = low[2]; cell[2] <= high[2]; cell[2]++) {
                visit_bucket(match, *bucket_of(match, cell), at, code);
            }
        }
    }
}

static pcsem_status visit_cloud(const matcher *match, int32_t *codes) {
    const pcsem_scene *scene = match->scene;
    for (size_t first = 0; first < scene->count; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, scene->count - first);
        double xyz[3][PCS_BATCH];
        PCS_TRY(pcs_poll_cancel(scene->context));
        pcs_scene_axes(scene, first, count, xyz);
        for (size_t i = 0; i < count; i++) {
            visit_point(match, (const double[]){xyz[0][i], xyz[1][i], xyz[2][i]},
                        codes ? &codes[first + i] : NULL);
        }
    }
    return PCSEM_OK;
}

static pcsem_status apply_patch(matcher *match, const pcsem_scene *patch, int32_t code,
                                const pcs_bounds *cloud, pcs_arena *arena) {
    pcsem_context *context = match->scene->context;
    if (!patch) {
        return PCS_FAIL(context, PCSEM_ERROR_ARGUMENT, "a patch is NULL");
    }
    PCS_TRY(pcs_scene_require_lengths(patch));
    PCS_TRY(code < 0 ? pcs_scene_require_labels(patch) : PCSEM_OK);
    PCS_TRY(pcs_scene_bounds(patch, &match->bounds));
    match->tolerance = rounding_of(patch, &match->bounds, cloud);
    PCS_TRY(index_patch(match, patch, code, arena));
    PCS_TRY(visit_cloud(match, NULL));
    size_t found = 0;
    for (size_t i = 0; i < match->count; i++) {
        found += match->points[i].nearest < INFINITY;
    }
    if (2 * found < match->count) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "%s: only %zu of its %zu points are in %s: was it cut from another cloud, "
                        "moved, or saved without its global shift?",
                        patch->name, found, match->count, match->scene->name);
    }
    if (found < match->count) {
        pcs_log(context, PCSEM_LOG_WARNING, "%s: %zu of its %zu points are not in %s", patch->name,
                match->count - found, match->count, match->scene->name);
    }
    return visit_cloud(match, match->codes);
}

static pcsem_status store_codes(pcsem_scene *scene, int32_t *codes, size_t *labelled) {
    size_t disputed = 0;
    for (size_t i = 0; i < scene->count; i++) {
        disputed += codes[i] == DISPUTED;
        codes[i] = PCS_MAX(codes[i], PCSEM_UNLABELLED);
        *labelled += codes[i] >= 0;
    }
    if (disputed > 0) {
        pcs_log(scene->context, PCSEM_LOG_WARNING,
                "%s: %zu points are in patches of different classes, and stay unlabelled",
                scene->name, disputed);
    }
    const char *name = scene->roles[PCS_ROLE_LABEL].name;
    pcsem_relabel_options options = {.size = sizeof options, .field = name ? name : "label"};
    if (!scene->las_classes) {
        /* In a signed field, a point outside the patches cannot be taken for a class. */
        PCS_TRY(pcsem_scene_set_field(scene, options.field, PCSEM_INT32, codes, 0));
    }
    return pcsem_scene_set_labels(scene, codes, &options, NULL);
}

static pcsem_status apply_patches(pcsem_scene *scene, const pcsem_scene *const *patches,
                                  const int32_t *codes, size_t patch_count, pcs_arena *arena,
                                  size_t *labelled) {
    matcher match = {.scene = scene};
    pcs_bounds cloud;
    PCS_TRY(pcs_scene_require_lengths(scene));
    PCS_TRY(pcs_scene_bounds(scene, &cloud));
    PCS_NEW(scene->context, arena, match.codes, scene->count);
    memset(match.codes, UINT8_MAX, scene->count * sizeof *match.codes);
    pcs_mark mark = pcs_arena_mark(arena);
    for (size_t i = 0; i < patch_count; i++) {
        PCS_TRY(
            apply_patch(&match, patches[i], codes ? codes[i] : PCSEM_UNLABELLED, &cloud, arena));
        pcs_arena_rewind(arena, mark);
    }
    return store_codes(scene, match.codes, labelled);
}

pcsem_status pcsem_scene_apply_patches(pcsem_scene *scene, const pcsem_scene *const *patches,
                                       const int32_t *codes, size_t patch_count, size_t *labelled) {
    if (!scene || !patches || patch_count == 0) {
        return PCS_FAIL(scene ? scene->context : NULL, PCSEM_ERROR_ARGUMENT,
                        "there are no patches");
    }
    pcs_arena arena = pcs_arena_new(scene->context);
    size_t count = 0;
    pcsem_status status = apply_patches(scene, patches, codes, patch_count, &arena, &count);
    pcs_arena_release(&arena);
    if (labelled) {
        *labelled = count;
    }
    return status;
}
