#include "model/training_set.h"

#include "base/random.h"
#include "scene/classes.h"
#include "scene/scene.h"

#include <math.h>
#include <string.h>

enum {
    RUN = 1024,
    LEAST_PLACES = 12,
    SAMPLED_BLOCK = 1000, /* Segments. */
    RARE = 500,           /* A block is kept for a class that has fewer segments so far. */
    CONTEXT_STEPS = 3,
    USUAL_COPIES = 12,
    MOST_COPIES = 48, /* For scenes that are mostly unlabelled. */
    MOST_COPIED_POINTS = 40000000
};

static const double most_halvings = 3.3;
static const double most_jitter = 0.15; /* Voxels. */
static const double most_stretch = 1.25;
static const double most_heightening = 1.25;
static const double most_brightening = 1.2;
static const double most_tint = 1.05;
static const double blind_share = 0.5;
/* A survey's model may meet hills that it was not trained on; a room's will not. */
static const double least_survey_voxel = 0.18;
static const double hilly_share = 0.3;
static const double steepest_hill = 0.8;
static const double hill_radius_in_voxels = 50;

struct pcs_site {
    pcs_frame frame;
    pcs_blocks blocks;
    int place_shift; /* Blocks that agree above this bit are one place. */
    uint32_t first_group;
    uint8_t *kept; /* Per block; NULL in a scene with no labels. */
};

/* One scene's segments, with a label of -1 where they have none. */
typedef struct draft {
    size_t count;
    int32_t *labels;
    float *weights;
    uint32_t *blocks;
} draft;

static void read_classes(const pcs_training_set *set, const pcsem_scene *scene, size_t first,
                         size_t count, int32_t *out) {
    const pcsem_train_options *options = set->options;
    pcs_scene_codes(scene, first, count, out);
    for (size_t i = 0; options->unlabelled_count > 0 && i < count; i++) {
        bool ignored = pcs_code_among(out[i], options->unlabelled, options->unlabelled_count);
        out[i] = ignored ? PCSEM_UNLABELLED : out[i];
    }
    pcs_classes_indices(options->classes, out, count, out);
}

pcsem_status pcs_training_set_count(const pcs_training_set *set, uint64_t *class_points) {
    for (size_t index = 0; index < set->scene_count; index++) {
        const pcsem_scene *scene = set->scenes[index];
        PCS_TRY(pcs_poll_cancel(set->context));
        PCS_TRY(pcs_scene_require_labels(scene));
        for (size_t first = 0; first < scene->count; first += RUN) {
            int32_t classes[RUN];
            size_t count = PCS_MIN(scene->count - first, (size_t)RUN);
            read_classes(set, scene, first, count, classes);
            for (size_t i = 0; i < count; i++) {
                class_points[PCS_MAX(classes[i], 0)] += classes[i] >= 0;
            }
        }
    }
    return PCSEM_OK;
}

/* A segment takes the class of most of its labelled points, and weighs as many as have that. */
static pcsem_status label_segments(pcs_training_set *set, draft *out) {
    pcsem_segments *segments = &set->segments;
    const pcsem_scene *scene = segments->view.scene;
    size_t class_count = set->options->classes->count;
    uint32_t *votes = NULL;
    out->count = segments->view.segment_count;
    PCS_NEW_ZEROED(set->context, &segments->scratch, votes, out->count * class_count);
    PCS_NEW(set->context, &segments->scratch, out->labels, out->count);
    PCS_NEW(set->context, &segments->scratch, out->weights, out->count);
    PCS_NEW(set->context, &segments->scratch, out->blocks, out->count);
    for (size_t first = 0; first < scene->count; first += RUN) {
        int32_t classes[RUN];
        size_t count = PCS_MIN(scene->count - first, (size_t)RUN);
        read_classes(set, scene, first, count, classes);
        for (size_t i = 0; i < count; i++) {
            uint32_t segment = pcs_point_segment(segments, first + i);
            if (segment != PCS_NONE && classes[i] >= 0) {
                votes[segment * class_count + (size_t)classes[i]]++;
            }
        }
    }
    for (size_t segment = 0; segment < out->count; segment++) {
        const uint32_t *own = votes + segment * class_count;
        size_t best = 0;
        for (size_t k = 1; k < class_count; k++) {
            best = own[k] > own[best] ? k : best;
        }
        out->labels[segment] = own[best] > 0 ? (int32_t)best : -1;
        out->weights[segment] = (float)own[best];
    }
    return PCSEM_OK;
}

static int depth_for(double blocks) {
    return blocks > 1 ? (int)ceil(log2(blocks)) : 0;
}

/* Cuts the scene into blocks. Returns the share of them that there is room for. */
static pcsem_status survey_site(pcs_training_set *set, const draft *scene, pcs_site *site,
                                double *share) {
    pcsem_segments *segments = &set->segments;
    pcs_vec *centres = NULL;
    size_t count = 0;
    PCS_NEW(set->context, &segments->scratch, centres, scene->count);
    for (size_t i = 0; i < scene->count; i++) {
        centres[count] = segments->solids[i].moments.sum;
        count += scene->labels[i] >= 0;
    }
    if (count == 0) {
        return PCSEM_OK;
    }
    set->seen_nodes += count;
    set->unlabelled_nodes += scene->count - count;
    double expected =
        (double)set->seen_nodes / (double)set->seen_points * (double)set->total_points;
    *share = (double)set->preset->most_segments / expected;
    int place_depth = depth_for(LEAST_PLACES * (double)count / expected / 1.5);
    int depth = PCS_MAX(place_depth, *share < 1 ? depth_for((double)count / SAMPLED_BLOCK) : 0);
    site->place_shift = depth - place_depth;
    site->first_group = set->group_count;
    set->group_count += 1U << place_depth;
    PCS_NEW_ZEROED(set->context, &set->arena, site->kept, (size_t)1 << depth);
    return pcs_blocks_fit(set->context, &set->arena, centres, count, depth, &site->blocks);
}

static void find_blocks(const pcs_training_set *set, const pcs_site *site, draft *scene) {
    const pcsem_segments *segments = &set->segments;
    for (size_t i = 0; i < scene->count; i++) {
        pcs_vec centre = segments->solids[i].moments.sum;
        double input[3];
        pcs_frame_to_input(&segments->frame, (const float *)&centre, input);
        pcs_frame_to_local(&site->frame, input, (float *)&centre);
        scene->blocks[i] = pcs_block_at(&site->blocks, centre);
    }
}

static void choose_blocks(pcs_training_set *set, const draft *scene, pcs_site *site, double share) {
    for (size_t block = 0; block < (size_t)1 << site->blocks.depth; block++) {
        set->credit += fmin(share, 1);
        site->kept[block] = set->credit >= 1;
        set->credit -= site->kept[block];
    }
    for (size_t i = 0; i < scene->count; i++) {
        if (scene->labels[i] >= 0) {
            site->kept[scene->blocks[i]] |= set->class_nodes[scene->labels[i]] < RARE;
            set->class_nodes[scene->labels[i]] += site->kept[scene->blocks[i]];
        }
    }
}

/* Numbers the labelled segments of the kept blocks, and the unlabelled ones near enough to be their
 * context; the rest get PCS_NONE. Returns how many have a number. */
static size_t number_nodes(const draft *scene, const pcs_site *site, const pcsem_graph *graph,
                           uint32_t *number) {
    uint32_t *steps = number;
    for (size_t i = 0; i < scene->count; i++) {
        steps[i] = scene->labels[i] >= 0 ? 0 : PCS_NONE;
    }
    for (uint32_t step = 0; step < CONTEXT_STEPS; step++) {
        for (size_t end = 0; end < 2 * graph->edge_count; end++) {
            uint32_t *other = &steps[graph->edges[end ^ 1]];
            *other = steps[graph->edges[end]] == step ? PCS_MIN(*other, step + 1) : *other;
        }
    }
    uint32_t count = 0;
    for (size_t i = 0; i < scene->count; i++) {
        number[i] = steps[i] != PCS_NONE && site->kept[scene->blocks[i]] ? count++ : PCS_NONE;
    }
    return count;
}

static pcsem_status keep_nodes(pcs_training_set *set, const draft *scene, const pcs_site *site,
                               uint32_t *number, pcsem_graph *graph) {
    size_t count = number_nodes(scene, site, graph, number);
    size_t width = graph->node_width;
    float *rows = NULL;
    int32_t *labels = NULL;
    float *weights = NULL;
    uint32_t *groups = NULL;
    PCS_NEW(set->context, &set->arena, rows, count * width);
    PCS_NEW(set->context, &set->arena, labels, count);
    PCS_NEW(set->context, &set->arena, weights, count);
    PCS_NEW(set->context, &set->arena, groups, count);
    for (size_t i = 0; i < scene->count; i++) {
        if (number[i] != PCS_NONE) {
            memcpy(rows + number[i] * width, graph->node_features + i * width,
                   width * sizeof *rows);
            labels[number[i]] = scene->labels[i];
            weights[number[i]] = PCS_MAX(scene->weights[i], 1.0F);
            set->node_count += scene->labels[i] >= 0;
            groups[number[i]] = site->first_group + (scene->blocks[i] >> site->place_shift);
        }
    }
    graph->node_count = count;
    graph->node_features = rows;
    graph->labels = labels;
    graph->weights = weights;
    graph->groups = groups;
    return PCSEM_OK;
}

static pcsem_status keep_edges(pcs_training_set *set, const uint32_t *number, pcsem_graph *graph) {
    const uint32_t *ends = graph->edges;
    size_t count = 0;
    for (size_t i = 0; i < graph->edge_count; i++) {
        count += number[ends[2 * i]] != PCS_NONE && number[ends[2 * i + 1]] != PCS_NONE;
    }
    size_t width = graph->edge_width;
    float *rows = NULL;
    uint32_t *edges = NULL;
    PCS_NEW(set->context, &set->arena, rows, count * width);
    PCS_NEW(set->context, &set->arena, edges, 2 * count);
    for (size_t i = 0, kept = 0; kept < count; i++) {
        edges[2 * kept] = number[ends[2 * i]];
        edges[2 * kept + 1] = number[ends[2 * i + 1]];
        if (edges[2 * kept] != PCS_NONE && edges[2 * kept + 1] != PCS_NONE) {
            memcpy(rows + kept++ * width, graph->edge_features + i * width, width * sizeof *rows);
        }
    }
    graph->edge_count = count;
    graph->edge_features = rows;
    graph->edges = edges;
    return PCSEM_OK;
}

static pcsem_status add_graph(pcs_training_set *set, size_t index, const pcs_frame *frame,
                              bool copy) {
    pcs_site *site = &set->sites[index];
    draft scene;
    double share = 1;
    PCS_TRY(pcs_plan_cut(set->plan, &set->segments, set->scenes[index], frame, set->connect));
    PCS_TRY(label_segments(set, &scene));
    if (!copy) {
        PCS_TRY(survey_site(set, &scene, site, &share));
    }
    if (!site->kept) {
        return PCSEM_OK;
    }
    find_blocks(set, site, &scene);
    if (!copy) {
        choose_blocks(set, &scene, site, share);
    }
    pcsem_graph *graph = &set->graphs[set->graph_count];
    uint32_t *number = NULL;
    PCS_NEW(set->context, &set->segments.scratch, number, scene.count);
    PCS_TRY(pcs_plan_describe(set->plan, &set->segments, graph));
    PCS_TRY(keep_nodes(set, &scene, site, number, graph));
    PCS_TRY(keep_edges(set, number, graph));
    set->graph_count += graph->node_count > 0;
    return PCSEM_OK;
}

/* The stages of each scene would flicker past, so only whole scenes are reported. */
static pcsem_status add_quietly(pcs_training_set *set, size_t index, const pcs_frame *frame,
                                bool copy) {
    set->context->hushed = true;
    pcsem_status status = add_graph(set, index, frame, copy);
    set->context->hushed = false;
    return status;
}

/* LAS noise stays out of the features, unless the user has made a class of it. */
static bool drops_noise(const pcs_training_set *set) {
    const pcsem_classes *classes = set->options->classes;
    return set->classes_found ||
           (pcsem_classes_index(classes, 7) < 0 && pcsem_classes_index(classes, 18) < 0);
}

pcsem_status pcs_training_set_build(pcs_training_set *set, const pcs_plan *plan) {
    *set = (pcs_training_set){.context = set->context,
                              .scenes = set->scenes,
                              .scene_count = set->scene_count,
                              .options = set->options,
                              .preset = set->preset,
                              .classes_found = set->classes_found,
                              .connect = set->connect,
                              .arena = set->arena,
                              .segments = set->segments,
                              .plan = plan};
    pcs_arena_reset(&set->arena);
    PCS_NEW_ZEROED(set->context, &set->arena, set->sites, set->scene_count);
    PCS_NEW(set->context, &set->arena, set->graphs, set->scene_count * (MOST_COPIES + 1));
    for (size_t i = 0; i < set->scene_count; i++) {
        set->total_points += set->scenes[i]->count;
    }
    for (size_t i = 0; i < set->scene_count; i++) {
        pcs_frame *frame = &set->sites[i].frame;
        pcs_progress(set->context, "scenes", (double)i / (double)set->scene_count);
        set->seen_points += set->scenes[i]->count;
        PCS_TRY(
            pcs_plan_frame(plan, &set->segments.scratch, set->scenes[i], drops_noise(set), frame));
        PCS_TRY(add_quietly(set, i, frame, false));
    }
    return PCSEM_OK;
}

/* From 1 / most to most. */
static double random_factor(pcs_random *random, double most) {
    return pow(most, 2 * pcs_random_unit(random) - 1);
}

static pcsem_status disguise(pcs_training_set *set, const pcsem_scene *scene, pcs_random *random,
                             pcs_frame *frame) {
    double voxel = set->plan->recipe.voxel;
    double turn = 2 * M_PI * pcs_random_unit(random);
    double stretch = random_factor(random, most_stretch);
    pcs_frame_turn(frame, turn, stretch, random_factor(random, most_heightening));
    PCS_TRY(pcs_frame_locate(set->context, &set->segments.scratch, frame, scene, voxel,
                             frame->intensity > 0));
    frame->origin[2] -= voxel * (1 << PCS_LEVELS) * pcs_random_unit(random);
    frame->thinning = 1 - exp2(-most_halvings * pow(pcs_random_unit(random), 2));
    frame->seed = pcs_random_bits(random);
    frame->jitter = most_jitter * voxel * pow(pcs_random_unit(random), 2);
    frame->blind = pcs_random_unit(random) < blind_share;
    if (voxel >= least_survey_voxel && pcs_random_unit(random) < hilly_share) {
        frame->hill_slope = steepest_hill * sqrt(pcs_random_unit(random));
        frame->hill_radius = voxel * hill_radius_in_voxels * random_factor(random, 2);
    }
    double brightening = random_factor(random, most_brightening);
    for (size_t i = 0; i < PCS_COUNT(frame->tint); i++) {
        frame->tint[i] = (float)(brightening * random_factor(random, most_tint) - 1);
    }
    return PCSEM_OK;
}

pcsem_status pcs_training_set_augment(pcs_training_set *set) {
    size_t wanted = set->preset->wanted_segments;
    size_t points = 0;
    pcs_random random = {1};
    size_t copies = set->unlabelled_nodes > set->seen_nodes ? MOST_COPIES : USUAL_COPIES;
    for (size_t copy = 0; copy < copies * set->scene_count; copy++) {
        size_t index = copy % set->scene_count;
        bool enough = copy > 0 && (set->node_count >= wanted || points >= MOST_COPIED_POINTS);
        if (wanted == 0 || (index == 0 && enough)) {
            break;
        }
        if (!set->sites[index].kept) {
            continue;
        }
        pcs_progress(set->context, "copies", fmin((double)set->node_count / (double)wanted, 1));
        pcs_frame frame = set->sites[index].frame;
        PCS_TRY(disguise(set, set->scenes[index], &random, &frame));
        PCS_TRY(add_quietly(set, index, &frame, true));
        points += set->scenes[index]->count;
    }
    return PCSEM_OK;
}
