/* Search by context (Anand et al. 2013). With the labels y frozen, a segment of the wanted class k
 * that is imagined at a free position x scores
 *
 *     w[k] . phi(x)  +  sum over j of  w[k, y_j] . psi(x, j) + w[y_j, k] . psi(j, x),
 *
 * where j runs over the segments within the context range of x, and phi and psi hold only the
 * columns that depend on position. An object scores as the best of its parts.
 *
 * Only positions beside a surface are scored: things stand on or hang from something, and the model
 * has never seen a segment in mid-air. */
#include "report/finder.h"

#include "base/workspaces.h"
#include "feature/indoor.h"

enum {
    BLOCK_SIDE = 8, /* Positions are scored in cubes, which share their nearby segments. */
    BLOCK_SIZE = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE,
    MOST_POSITIONS = 500000
};

/* From a position to the nearest surface, in steps of the grid. The band is wide enough that every
 * surface has a layer of positions in it. */
static const float taken = 0.4F;
static const float beside = 1.4F;

/* In place of a feature's first column: the model lacks it. */
#define ABSENT SIZE_MAX

typedef struct imagining {
    const pcsem_finder *finder;
    const pcsem_segments *segments;
    const pcs_tree *trees;
    size_t place_column;
    size_t apart_column;
    float range; /* 0 leaves the edges out. */
    size_t blocks[3];
} imagining;

/* A link between an imagined node and a real one. */
typedef struct tie {
    uint32_t imagined;
    uint32_t real;
    float gap;
} tie;

/* The graph of one cube: the real nodes, then the imagined ones. */
typedef struct block {
    pcs_arena *arena;
    uint32_t *near; /* The segments of the real nodes. */
    size_t near_count;
    size_t cells[BLOCK_SIZE]; /* The grid positions of the imagined nodes. */
    float margins[BLOCK_SIZE];
    size_t cell_count;
    tie *ties;
    size_t tie_count;
} block;

/* Finds `feature` in a layout. False if another feature claims to depend on position. */
static bool locate_columns(const pcs_layout *layout, const pcsem_feature *feature, size_t *first) {
    *first = ABSENT;
    for (size_t index = 0; index < layout->step_count; index++) {
        const pcs_step *step = &layout->steps[index];
        if (step->feature->compute == feature->compute && *first == ABSENT) {
            *first = step->first_column;
            continue;
        }
        for (size_t column = 0; column < step->width; column++) {
            if (layout->flags[step->first_column + column] & PCSEM_COLUMN_POSITION) {
                return false;
            }
        }
    }
    return true;
}

static const char *obstacle(imagining *job) {
    const pcsem_infer *infer = job->finder->infer;
    if (job->finder->options.skip_places) {
        return "places were not asked for";
    }
    if (!pcs_network_is_additive(infer->model->network)) {
        return "this model's potentials do not add up over its features; "
               "train with the koppula preset to get places";
    }
    if (!locate_columns(&infer->plan->nodes, &pcs_feature_place, &job->place_column) ||
        !locate_columns(&infer->plan->edges, &pcs_feature_arrangement, &job->apart_column) ||
        job->place_column == ABSENT) {
        return "this model's features of position are not 'place' and 'arrangement'; "
               "train with the koppula preset to get places";
    }
    uint64_t examples = 0;
    for (size_t k = 0; k < pcsem_classes_count(infer->model->classes); k++) {
        examples += job->finder->wanted[k] ? infer->model->info.class_points[k] : 0;
    }
    if (examples == 0) {
        return "the model's training scenes had none of this class";
    }
    return job->segments->view.segment_count == 0 ? "the scene has no points" : NULL;
}

/* The box round the segments, less specks that would stretch it. */
static pcs_box scene_box(const imagining *job) {
    const pcs_solid *solids = job->segments->solids;
    size_t count = job->segments->view.segment_count;
    size_t largest = 0;
    for (size_t segment = 0; segment < count; segment++) {
        largest = solids[segment].points > solids[largest].points ? segment : largest;
    }
    pcs_box box = job->trees[largest].nodes->box;
    for (size_t segment = 0; segment < count; segment++) {
        if (solids[segment].points > PCS_STRAY_POINTS) {
            box = pcs_box_join(box, job->trees[segment].nodes->box);
        }
    }
    return box;
}

static void lay_grid(imagining *job, pcs_heat *heat) {
    pcs_box box = scene_box(job);
    box.low[2] = job->segments->room->floor;
    double voxel = job->segments->voxels.size;
    double spacing = job->finder->options.spacing > 0 ? job->finder->options.spacing : 4 * voxel;
    spacing = PCS_MIN(PCS_MAX(spacing, voxel), 1e9);
    double sizes[3];
    for (;;) {
        for (int axis = 0; axis < 3; axis++) {
            sizes[axis] = floor(PCS_MAX(box.high[axis] - box.low[axis], 0.0F) / spacing) + 1;
        }
        if (sizes[0] * sizes[1] * sizes[2] <= MOST_POSITIONS) {
            break;
        }
        spacing *= 1.1;
    }
    heat->spacing = (float)spacing;
    heat->corner = box.low + heat->spacing / 2;
    for (int axis = 0; axis < 3; axis++) {
        heat->size[axis] = (size_t)sizes[axis];
        job->blocks[axis] = pcs_chunks(heat->size[axis], BLOCK_SIDE);
    }
}

/* Lists the cube's positions that are inside the scene's boundary, and returns their box. */
static pcs_box list_positions(const imagining *job, size_t index, block *cube) {
    const pcs_heat *heat = &job->finder->heat;
    size_t row = index / job->blocks[0];
    size_t corner[3] = {index % job->blocks[0], row % job->blocks[1], row / job->blocks[1]};
    pcs_box box = {{INFINITY, INFINITY, INFINITY, 0}, {-INFINITY, -INFINITY, -INFINITY, 0}};
    for (size_t i = 0; i < BLOCK_SIZE; i++) {
        size_t x = corner[0] * BLOCK_SIDE + i % BLOCK_SIDE;
        size_t y = corner[1] * BLOCK_SIDE + i / BLOCK_SIDE % BLOCK_SIDE;
        size_t z = corner[2] * BLOCK_SIDE + i / BLOCK_SIDE / BLOCK_SIDE;
        if (x >= heat->size[0] || y >= heat->size[1] || z >= heat->size[2]) {
            continue;
        }
        size_t cell = (z * heat->size[1] + y) * heat->size[0] + x;
        pcs_vec position = pcs_heat_position(heat, cell);
        float margin = pcs_room_margin(job->segments->room, position);
        heat->scores[cell] = NAN;
        if (margin >= 0) {
            box = pcs_box_join(box, (pcs_box){position, position});
            cube->margins[cube->cell_count] = margin;
            cube->cells[cube->cell_count++] = cell;
        }
    }
    return box;
}

/* How far from a position segments matter. */
static float reach_of(const imagining *job) {
    return PCS_MAX(job->range, beside * job->finder->heat.spacing);
}

/* Ties an imagined node to the labelled segments in range. False if it is not beside a surface. */
static bool tie_position(const imagining *job, block *cube, size_t node, pcs_vec position) {
    const pcsem_finder *finder = job->finder;
    float reach = reach_of(job);
    float least = INFINITY;
    size_t count = cube->tie_count;
    for (size_t real = 0; real < cube->near_count; real++) {
        const pcs_tree *tree = &job->trees[cube->near[real]];
        uint32_t point = 0;
        float square = 0;
        if (pcs_box_square_gap(tree->nodes->box, (pcs_box){position, position}) > reach * reach ||
            pcs_tree_nearest(tree, position, reach, 1, &point, &square) == 0) {
            continue;
        }
        float gap = sqrtf(square);
        least = PCS_MIN(least, gap);
        if (gap < job->range && finder->infer->labelling.labels[cube->near[real]] >= 0) {
            cube->ties[count++] = (tie){(uint32_t)node, (uint32_t)real, gap};
        }
    }
    bool suits = least >= taken * finder->heat.spacing && least < beside * finder->heat.spacing;
    cube->tie_count = suits ? count : cube->tie_count;
    return suits;
}

/* Finds the real nodes, ties the imagined ones to them, and drops those that do not suit. */
static pcsem_status tie_block(const imagining *job, pcs_box box, block *cube) {
    pcsem_context *context = job->finder->context;
    const pcs_heat *heat = &job->finder->heat;
    float reach = reach_of(job);
    PCS_NEW(context, cube->arena, cube->near, job->segments->view.segment_count);
    for (uint32_t segment = 0; segment < job->segments->view.segment_count; segment++) {
        if (pcs_box_square_gap(job->trees[segment].nodes->box, box) <= reach * reach) {
            cube->near[cube->near_count++] = segment;
        }
    }
    PCS_NEW(context, cube->arena, cube->ties, cube->near_count * cube->cell_count);
    size_t kept = 0;
    for (size_t i = 0; i < cube->cell_count; i++) {
        if (tie_position(job, cube, kept, pcs_heat_position(heat, cube->cells[i]))) {
            cube->margins[kept] = cube->margins[i];
            cube->cells[kept++] = cube->cells[i];
        }
    }
    cube->cell_count = kept;
    return PCSEM_OK;
}

static pcsem_status describe_nodes(const imagining *job, const block *cube, pcsem_graph *graph) {
    float *rows = NULL;
    int32_t *labels = NULL;
    graph->node_count = cube->near_count + cube->cell_count;
    PCS_NEW_ZEROED(job->finder->context, cube->arena, rows, graph->node_count * graph->node_width);
    PCS_NEW(job->finder->context, cube->arena, labels, graph->node_count);
    for (size_t real = 0; real < cube->near_count; real++) {
        labels[real] = job->finder->infer->labelling.labels[cube->near[real]];
    }
    for (size_t i = 0; i < cube->cell_count; i++) {
        size_t node = cube->near_count + i;
        labels[node] = -1;
        pcs_describe_place(job->segments->room,
                           pcs_heat_position(&job->finder->heat, cube->cells[i]), cube->margins[i],
                           rows + node * graph->node_width + job->place_column);
    }
    graph->node_features = rows;
    graph->labels = labels;
    return PCSEM_OK;
}

static pcsem_status describe_edges(const imagining *job, const block *cube, pcsem_graph *graph) {
    float *rows = NULL;
    uint32_t *edges = NULL;
    graph->edge_count = 2 * cube->tie_count;
    PCS_NEW_ZEROED(job->finder->context, cube->arena, rows, graph->edge_count * graph->edge_width);
    PCS_NEW(job->finder->context, cube->arena, edges, 2 * graph->edge_count);
    for (size_t i = 0; i < cube->tie_count; i++) {
        tie link = cube->ties[i];
        uint32_t segment = cube->near[link.real];
        uint32_t nodes[2] = {(uint32_t)cube->near_count + link.imagined, link.real};
        pcs_position ends[2] = {
            pcs_position_seen(pcs_heat_position(&job->finder->heat, cube->cells[link.imagined]),
                              job->segments->room->sights[segment].camera),
            pcs_position_of(job->segments, segment)};
        for (size_t way = 0; way < 2; way++) {
            size_t edge = 2 * i + way;
            edges[2 * edge] = nodes[way];
            edges[2 * edge + 1] = nodes[1 - way];
            pcs_describe_apart(ends[way], ends[1 - way], link.gap,
                               rows + edge * graph->edge_width + job->apart_column);
        }
    }
    graph->edge_features = rows;
    graph->edges = edges;
    return PCSEM_OK;
}

static pcsem_status score_graph(const imagining *job, const block *cube, const pcsem_graph *graph) {
    const pcsem_finder *finder = job->finder;
    const pcsem_model *model = finder->infer->model;
    size_t class_count = pcsem_classes_count(model->classes);
    float *scores = NULL;
    PCS_NEW(finder->context, cube->arena, scores, graph->node_count * class_count);
    PCS_TRY(pcs_network_imagine(finder->context, cube->arena, model->network, graph, scores));
    for (size_t i = 0; i < cube->cell_count; i++) {
        const float *own = scores + (cube->near_count + i) * class_count;
        float best = -INFINITY;
        for (size_t k = 0; k < class_count; k++) {
            best = finder->wanted[k] ? PCS_MAX(best, own[k]) : best;
        }
        finder->heat.scores[cube->cells[i]] = best;
    }
    return PCSEM_OK;
}

static pcsem_status score_block(void *data, pcs_span span, pcs_arena *workspace) {
    const imagining *job = data;
    block cube = {.arena = workspace};
    pcs_box box = list_positions(job, span.begin, &cube);
    if (cube.cell_count == 0) {
        return PCSEM_OK;
    }
    pcsem_graph graph = job->finder->infer->graph;
    PCS_TRY(tie_block(job, box, &cube));
    PCS_TRY(describe_nodes(job, &cube, &graph));
    PCS_TRY(describe_edges(job, &cube, &graph));
    return score_graph(job, &cube, &graph);
}

pcsem_status pcs_imagine_places(pcsem_finder *finder) {
    pcsem_infer *infer = finder->infer;
    imagining job = {.finder = finder, .segments = &infer->segments};
    finder->found.no_places = obstacle(&job);
    if (finder->found.no_places) {
        return PCSEM_OK;
    }
    if (!finder->options.ignore_context && job.apart_column != ABSENT &&
        pcs_network_describe(infer->model->network)->options.edges != PCSEM_EDGES_NONE) {
        job.range = (float)infer->plan->recipe.context_range;
    }
    PCS_TRY(pcs_need_room(&infer->segments));
    PCS_TRY(pcs_need_segment_trees(&infer->segments, &job.trees));
    lay_grid(&job, &finder->heat);
    PCS_NEW(finder->context, &finder->arena, finder->heat.scores, pcs_heat_count(&finder->heat));
    size_t blocks = job.blocks[0] * job.blocks[1] * job.blocks[2];
    return pcs_parallel_with_room(finder->context, &finder->arena, blocks, 1, score_block, &job);
}
