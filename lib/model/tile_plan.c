#include "model/tile_plan.h"

#include "io/text.h"
#include "scene/scene.h"
#include "segment/segmenters.h"

#include <math.h>
#include <string.h>

enum {
    /* What labelling may use of 1.5 GB. */
    MEMORY_BUDGET = 1350000000,
    /* A cloud that needs no more is not worth sorting into tiles. */
    SMALL_MEMORY = 512 << 20,
    SMALLEST_TILE_MEMORY = 96 << 20,
    /* In voxels. With the narrow margin, over 99% of the labels right at an edge are unchanged. */
    WIDE_MARGIN = 96,
    NARROW_MARGIN = 24,
    GLANCE_STEP = 16
};

/* How much of the budget is left for a tile's margin, and how much it may take before it is
 * thinned. */
static const double MARGIN_SHARE = 0.2;
static const double MOST_MARGIN_SHARE = 0.26;
static const double FINE_SEGMENT_COST = 1.7;
/* Margins are narrowed until they add no more work than this. */
static const double CHEAP_OVERLAP = 0.05;
/* The time to touch memory for the first time, over that of the work done in it. It is about 0.1 on
 * bare metal, and 1 to 2 in a virtual machine that hands its free pages back. */
static const double FRESH_MEMORY_COST = 0.7;

static double widest_step(const pcs_layout *layout, double faded) {
    double widest = 0;
    for (const pcs_step *step = layout->steps; step < layout->steps + layout->step_count; step++) {
        double reach = step->feature->reach ? step->feature->reach(&step->setup) : 0;
        bool fades = pcs_text_among(pcs_text_of(step->feature->name),
                                    "shape height parents surroundings grain makeup surface");
        widest = PCS_MAX(widest, fades ? PCS_MIN(reach, faded) : reach);
    }
    return widest;
}

/* So many voxels, or more if a feature needs it. The default features can see far, but so faintly
 * that a margin as wide would double the work for a few labels in ten thousand. */
static double margin_width(const pcs_plan *plan, int voxels) {
    double faded = voxels * plan->recipe.voxel;
    double width = PCS_MAX(widest_step(&plan->nodes, faded), widest_step(&plan->edges, faded));
    double range = plan->recipe.edge_rule == PCSEM_CONNECT_RANGE ? plan->recipe.context_range : 0;
    return PCS_MAX(PCS_MAX(width, range), faded);
}

double pcs_widest_margin(const pcs_plan *plan) {
    return margin_width(plan, WIDE_MARGIN);
}

/* The sample's costs are for usual segments. Where single voxels may stay apart, as in the built-in
 * model, there are several times as many. */
static double spot_memory(const pcs_plan *plan) {
    bool fine = strcmp(plan->segmenter->name, pcs_merge_segmenter.name) == 0;
    return PCS_SPOT_MEMORY *
           (fine && plan->segmenter_setup.parameters[1] <= 1 ? FINE_SEGMENT_COST : 1);
}

/* A cloud has no more voxels than its parts have together, so one part bounds them all. */
pcsem_status pcs_surely_fits(const pcsem_scene *scene, const pcs_plan *plan, bool *fits) {
    double voxel = plan->recipe.voxel;
    double room = MEMORY_BUDGET - (double)(scene->count * (scene->record_size + PCS_POINT_MEMORY));
    *fits = (double)(scene->count * pcs_lone_point_memory()) <= room;
    if (*fits) {
        return PCSEM_OK;
    }
    pcs_frame plane = {0};
    pcs_frame_orient(&plane, (const double[]){0, 0, 1});
    pcs_tile_sample sample;
    pcs_tile_sample_start(&sample, scene->context, &plane, 0);
    sample.batch_step = GLANCE_STEP;
    pcsem_status status = pcs_sample_voxels(&sample, scene, voxel);
    status = status == PCSEM_OK ? pcs_tile_sample_settle(&sample, voxel) : status;
    *fits = (double)pcs_tile_sample_size(&sample) * spot_memory(plan) <= room;
    pcs_tile_sample_release(&sample);
    return status;
}

/* The time that margins and fresh memory add, as a share of the work. */
static double overhead(const pcs_tile_map *map) {
    return map->overlap + FRESH_MEMORY_COST * (1 + map->overlap) / (double)map->tile_count;
}

pcsem_status pcs_plan_tiles(pcs_arena *arena, pcs_tile_sample *sample, const pcs_plan *plan,
                            uint64_t points, size_t held, pcs_tile_map *map) {
    double needed = (double)pcs_tile_sample_size(sample) * spot_memory(plan);
    double likely = needed - (double)points * (PCS_POINT_MEMORY - PCS_ORDERED_POINT_MEMORY);
    double room = (double)(MEMORY_BUDGET - PCS_MIN(held, (size_t)MEMORY_BUDGET / 2));
    double margin_spots = MOST_MARGIN_SHARE * room / spot_memory(plan);
    double narrow = margin_width(plan, NARROW_MARGIN);
    size_t tiles = needed <= room ? 1 : (size_t)ceil(needed / room / (1 - MARGIN_SHARE));
    PCS_TRY(pcs_tile_sample_map(arena, sample, tiles, narrow, margin_spots, map));
    /* Smaller tiles work in the same memory more often. */
    while ((tiles > 1 || likely > SMALL_MEMORY) &&
           likely / (double)(2 * tiles) >= SMALLEST_TILE_MEMORY) {
        pcs_tile_map finer;
        PCS_TRY(pcs_tile_sample_map(arena, sample, 2 * tiles, narrow, margin_spots, &finer));
        if (overhead(&finer) >= overhead(map)) {
            break;
        }
        *map = finer;
        tiles *= 2;
    }
    for (int voxels = 2 * NARROW_MARGIN; voxels <= WIDE_MARGIN; voxels *= 2) {
        pcs_tile_map wider;
        PCS_TRY(pcs_tile_sample_map(arena, sample, tiles, margin_width(plan, voxels), margin_spots,
                                    &wider));
        if (wider.overlap > CHEAP_OVERLAP || wider.tile_count < map->tile_count) {
            break;
        }
        *map = wider;
    }
    return PCSEM_OK;
}
