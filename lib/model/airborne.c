/* Three models, for three bands of density, whose files are compiled in. */
#include "model/airborne.h"

#include "base/sort.h"
#include "scene/scene.h"
#include "space/scale.h"

#include <math.h>

#define EMBED(band)                                                                                \
    __asm__(".pushsection .rodata\n"                                                               \
            "pcs_" #band "_start: .incbin \"" PCS_MODEL_DIR "/airborne-" #band ".model\"\n"        \
            "pcs_" #band "_end:\n"                                                                 \
            ".popsection");                                                                        \
    extern const char pcs_##band##_start[] __attribute__((visibility("hidden")));                  \
    extern const char pcs_##band##_end[] __attribute__((visibility("hidden")))

EMBED(dense);
EMBED(medium);
EMBED(sparse);

enum {
    SAMPLE = 100000,
    LEAST_TO_JUDGE = 2000
};

static const double column_sides[] = {4, 1};
static const double least_area = 150;
static const double least_full_column = 40;
/* The bar is lower for a cloud with no returns and more points a square metre than is usual. */
static const double most_unevenness[2] = {6, 2.5};
static const double usual_density = 80;

pcsem_status pcsem_model_airborne(pcsem_model **out, pcsem_context *context) {
    const char *const files[][2] = {{pcs_dense_start, pcs_dense_end},
                                    {pcs_medium_start, pcs_medium_end},
                                    {pcs_sparse_start, pcs_sparse_end}};
    pcsem_model **link = out;
    for (size_t i = 0; i < PCS_COUNT(files); i++, link = &(*link)->sparser) {
        size_t size = (uintptr_t)files[i][1] - (uintptr_t)files[i][0];
        PCS_TRY(pcs_model_keep_if(pcsem_model_load_memory(link, context, files[i][0], size), out));
        (*link)->airborne = true;
    }
    return PCSEM_OK;
}

static size_t sample_step(const pcsem_scene *scene) {
    return scene->count / SAMPLE + 1;
}

/* The ground plan's columns, as keys, for an even sample of the points. */
static size_t sample_columns(const pcs_frame *frame, const pcsem_scene *scene, double column_side,
                             uint64_t *keys) {
    size_t count = 0;
    for (size_t point = 0; point < scene->count; point += sample_step(scene)) {
        double x = 0;
        double y = 0;
        double z = 0;
        pcs_frame_positions(frame, scene, point, 1, &x, &y, &z);
        if (fabs(x) + fabs(y) < INT32_MAX) {
            keys[count++] = (uint64_t)(uint32_t)(int32_t)floor(y / column_side) << 32 |
                            (uint32_t)(int32_t)floor(x / column_side);
        }
    }
    return count;
}

/* The size of the column that holds the point of this rank, when they are lined up by that size. */
static double column_at(const uint64_t *sizes, double rank) {
    for (double seen = 0; seen + (double)*sizes < rank; sizes++) {
        seen += (double)*sizes;
    }
    return (double)*sizes;
}

/* From the air, the ground is covered widely and evenly. From the ground, most points crowd into
 * the few columns near the sensor, or up the walls. */
static pcsem_status check_airborne(pcsem_context *context, pcs_arena *scratch,
                                   const pcsem_scene *scene, double column_side) {
    pcs_frame frame;
    uint64_t *keys = NULL;
    uint32_t *unused = NULL;
    uint32_t *first = NULL;
    size_t columns = 0;
    PCS_TRY(pcs_frame_upright(scratch, scene, true, &frame));
    PCS_NEW(context, scratch, keys, SAMPLE);
    PCS_NEW_ZEROED(context, scratch, unused, SAMPLE);
    size_t count = sample_columns(&frame, scene, column_side, keys);
    if (count < LEAST_TO_JUDGE) {
        return PCSEM_OK;
    }
    PCS_TRY(pcs_sort(context, scratch, keys, unused, count));
    PCS_TRY(pcs_find_runs(context, scratch, keys, count, 0, &first, &columns));
    for (size_t i = 0; i < columns; i++) {
        keys[i] = first[i + 1] - first[i];
    }
    PCS_TRY(pcs_sort(context, scratch, keys, unused, columns));
    double crowded = column_at(keys, 0.75 * (double)count);
    double unevenness = crowded / column_at(keys, 0.2 * (double)count);
    double density = crowded * (double)sample_step(scene) / (column_side * column_side);
    bool suspect = density > usual_density && !pcs_scene_has(scene, PCS_RETURN_COUNT);
    const char *sign = NULL;
    if (scene->view_count > 0 || (double)columns * column_side * column_side < least_area) {
        sign = "it covers only a few metres";
    } else if (crowded >= least_full_column && unevenness > most_unevenness[suspect]) {
        sign = "its points crowd together as in a scan from the ground";
    }
    if (sign) {
        return PCS_FAIL(context, PCSEM_ERROR_DATA,
                        "%s: the built-in model is for airborne LiDAR, and this is not: %s. Train "
                        "a model on scenes like it with pcsem train, and give that with -m",
                        scene->name, sign);
    }
    return PCSEM_OK;
}

pcsem_status pcs_airborne_choose(pcsem_context *context, pcs_arena *scratch,
                                 const pcsem_model *chain, const pcsem_scene *scene,
                                 const pcsem_model **out) {
    double voxel = 0;
    pcs_mark mark = pcs_arena_mark(scratch);
    for (size_t i = 0; i < PCS_COUNT(column_sides); i++) {
        PCS_TRY(check_airborne(context, scratch, scene, column_sides[i]));
        pcs_arena_rewind(scratch, mark);
    }
    PCS_TRY(pcs_suggest_voxel(context, scratch, scene, PCS_USUAL_POINTS_PER_VOXEL, &voxel));
    while (chain->sparser && voxel * voxel > chain->recipe.voxel * chain->sparser->recipe.voxel) {
        chain = chain->sparser;
    }
    *out = chain;
    return PCSEM_OK;
}
