/* The shape of segments and their layout in a room (Koppula et al.: N4 to N9 and E2 to E8).
 *
 * Below, c is a centroid, n a unit normal turned towards the camera, l0 >= l1 >= l2 the eigenvalues
 * of a segment's covariance, and d the distance between two segments' closest points.
 *
 *   form         l0 - l1, l1 - l2, l0, n_z, and the vertical and horizontal extents. The latter is
 *                twice the farthest reach from c, since a bounding box would change on turning.
 *   place        c_z above the floor, and the distance to the scene's boundary.
 *   coplanarity  1 / |(c_i - c_j) . n_i|, at most 1000, if |n_i . n_j| > 0.9, and otherwise -1.
 *                Convexity: 1 if the two touch and are either parallel or each behind the other.
 *   arrangement  the horizontal distance, c_iz - c_jz, d, how much farther i is from the camera,
 *                |n_i . n_j|, and acos n_iz - acos n_jz. */
#include "feature/indoor.h"

static const char *const form_names[] = {"linearness", "planarness",      "scatter",
                                         "normal_z",   "vertical_extent", "horizontal_extent"};
static const char *const place_names[] = {"height", "boundary_distance"};
static const char *const coplanarity_names[] = {"coplanarity", "convexity"};
static const char *const arrangement_names[] = {
    "horizontal_distance", "vertical_offset", "gap", "behind", "normal_cosine", "tilt_difference"};

/* Metres between surfaces that touch. */
static const float touching = 0.04F;

static size_t form_width(const pcsem_setup *setup) {
    (void)setup;
    return PCS_COUNT(form_names);
}

static void form_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "form.%s", form_names[index]);
}

static float horizontal_extent(const pcsem_segments *segments, size_t segment) {
    pcs_members members = pcs_members_of(segments, segment);
    pcs_vec centroid = pcs_centroid(segments, segment);
    float farthest = 0;
    for (size_t i = 0; i < members.count; i++) {
        float reach = pcs_horizontal_length(segments->voxels.centres[members.voxels[i]] - centroid);
        farthest = PCS_MAX(farthest, reach);
    }
    return 2 * farthest;
}

static pcsem_status form_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        const pcs_solid *solid = &batch->segments->solids[segment];
        pcs_vec variance = solid->axes.variance;
        float *row = pcs_batch_row(batch, segment);
        row[0] = variance[0] - variance[1];
        row[1] = variance[1] - variance[2];
        row[2] = variance[0];
        row[3] = batch->segments->room->sights[segment].normal[2];
        row[4] = solid->top - solid->bottom;
        row[5] = horizontal_extent(batch->segments, segment);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_form = {
    .size = sizeof(pcsem_feature),
    .name = "form",
    .version = 1,
    .width = form_width,
    .column = form_column,
    .reach = pcs_room_reach,
    .prepare = pcs_prepare_room,
    .compute = form_compute,
};

/* Of "place" and of "coplanarity". */
static size_t two_columns(const pcsem_setup *setup) {
    (void)setup;
    return 2;
}

static void place_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "place.%s", place_names[index]);
    column->flags = PCSEM_COLUMN_POSITION;
}

static pcsem_status place_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    const pcs_room *room = batch->segments->room;
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        pcs_describe_place(room, pcs_centroid(batch->segments, segment),
                           room->sights[segment].margin, pcs_batch_row(batch, segment));
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_place = {
    .size = sizeof(pcsem_feature),
    .name = "place",
    .version = 1,
    .width = two_columns,
    .column = place_column,
    .reach = pcs_room_reach,
    .prepare = pcs_prepare_room,
    .compute = place_compute,
};

static pcsem_status prepare_pairs(const pcsem_setup *setup, pcsem_segments *segments,
                                  void **state) {
    PCS_TRY(pcs_need_gaps(segments));
    return pcs_prepare_room(setup, segments, state);
}

static void coplanarity_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "coplanarity.%s", coplanarity_names[index]);
    column->flags = PCSEM_COLUMN_ASSOCIATIVE;
}

static pcsem_status coplanarity_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    const pcsem_segments *segments = batch->segments;
    for (size_t edge = batch->first; edge < batch->first + batch->count; edge++) {
        const uint32_t *ends = segments->view.edges + 2 * edge;
        pcs_vec from = segments->room->sights[ends[0]].normal;
        pcs_vec to = segments->room->sights[ends[1]].normal;
        pcs_vec step = pcs_centroid(segments, ends[1]) - pcs_centroid(segments, ends[0]);
        float cosine = fabsf(pcs_dot(from, to));
        float rise = pcs_dot(from, step);
        /* The centres of touching voxels are themselves about a voxel apart. */
        bool close = segments->gaps[edge] < touching + setup->voxel;
        bool convex = cosine > 0.95F || (rise <= 0 && pcs_dot(to, step) >= 0);
        float *row = pcs_batch_row(batch, edge);
        row[0] = cosine > 0.9F ? 1 / PCS_MAX(fabsf(rise), 1e-3F) : -1;
        row[1] = close && convex ? 1 : 0;
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_coplanarity = {
    .size = sizeof(pcsem_feature),
    .name = "coplanarity",
    .version = 1,
    .width = two_columns,
    .column = coplanarity_column,
    .reach = pcs_room_reach,
    .prepare = prepare_pairs,
    .compute = coplanarity_compute,
};

static size_t arrangement_width(const pcsem_setup *setup) {
    (void)setup;
    return PCS_COUNT(arrangement_names);
}

static void arrangement_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "arrangement.%s", arrangement_names[index]);
    column->flags = index < PCS_APART_WIDTH ? PCSEM_COLUMN_POSITION : 0;
}

static float tilt_of(pcs_vec normal) {
    return atan2f(pcs_horizontal_length(normal), normal[2]);
}

static pcsem_status arrangement_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    const pcsem_segments *segments = batch->segments;
    for (size_t edge = batch->first; edge < batch->first + batch->count; edge++) {
        const uint32_t *ends = segments->view.edges + 2 * edge;
        pcs_vec from = segments->room->sights[ends[0]].normal;
        pcs_vec to = segments->room->sights[ends[1]].normal;
        float *row = pcs_batch_row(batch, edge);
        pcs_describe_apart(pcs_position_of(segments, ends[0]), pcs_position_of(segments, ends[1]),
                           segments->gaps[edge], row);
        row[PCS_APART_WIDTH] = fabsf(pcs_dot(from, to));
        row[PCS_APART_WIDTH + 1] = tilt_of(from) - tilt_of(to);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_arrangement = {
    .size = sizeof(pcsem_feature),
    .name = "arrangement",
    .version = 1,
    .width = arrangement_width,
    .column = arrangement_column,
    .reach = pcs_room_reach,
    .prepare = prepare_pairs,
    .compute = arrangement_compute,
};
