/* Texture (Koppula et al.: N3): the mean, over a segment's points, of the HOG cell in which each
 * point lies, in the RGB-D frame that gave most of them.
 *
 * A segment with no image is drawn onto its own plane, upright and as its camera would see it. The
 * drawing shows its colours or, in a cloud without colour, its outline and relief. */
#include "feature/gradients.h"
#include "feature/room.h"

#include "base/workspaces.h"

enum {
    IMAGES
};

enum {
    IMAGE_CELL = 8,
    DRAWING_CELL = 4,
    DRAWING_SIDE = 256 /* At most, in pixels. */
};

static const pcs_limits limits[] = {{"images", 0, 1}};

/* In voxels. Pixels wider than a voxel leave few holes in a slanting surface. */
static const float least_pixel = 1.5F;

typedef struct texture_job {
    const pcsem_segments *segments;
    pcs_hog_cell *sums; /* By segment. */
} texture_job;

PCS_INLINE void add_cell(pcs_hog_cell *sum, const pcs_hog_cell *cell, float weight) {
    for (size_t i = 0; i < PCS_COUNT(sum->values); i++) {
        sum->values[i] += weight * cell->values[i];
    }
}

static pcsem_status describe_views(void *data, pcs_span span, pcs_arena *workspace) {
    const texture_job *job = data;
    const pcsem_segments *segments = job->segments;
    const pcs_view *view = &segments->view.scene->views[span.begin];
    if (!view->image || view->count == 0) {
        return PCSEM_OK;
    }
    pcs_hog hog = {.image = view->image,
                   .width = view->width,
                   .height = view->height,
                   .cell_size = IMAGE_CELL};
    PCS_TRY(pcs_hog_compute(segments->context, workspace, &hog));
    const uint32_t *pixels = segments->view.scene->pixels;
    uint32_t width = (uint32_t)view->width;
    size_t end = view->first + view->count;
    for (size_t point = view->first, next = 0; point < end; point = next) {
        /* Takes the run of points that share a segment and a cell at once. */
        uint32_t segment = pcs_point_segment(segments, point);
        uint32_t x = pixels[point] % width;
        uint32_t past_cell = pixels[point] + PCS_MIN(IMAGE_CELL - x % IMAGE_CELL, width - x);
        next = point + 1;
        while (next < end && pixels[next] < past_cell &&
               pcs_point_segment(segments, next) == segment) {
            next++;
        }
        if (segment != PCS_NONE && segments->room->sights[segment].view == span.begin) {
            size_t cell = pixels[point] / width / IMAGE_CELL * hog.columns + x / IMAGE_CELL;
            add_cell(&job->sums[segment], &hog.cells[cell], (float)(next - point));
        }
    }
    return PCSEM_OK;
}

/* A segment's plane as an image. */
typedef struct drawing {
    pcs_members members;
    pcs_vec origin;
    pcs_vec axes[3]; /* Right, down and the normal. */
    float corner[2];
    float pixel;
    size_t size[2];
} drawing;

/* Down in the drawing is down a wall, or towards the camera on a floor. */
static void orient_drawing(const pcs_sight *sight, drawing *sheet) {
    pcs_vec normal = sight->normal;
    pcs_vec down = {0, 0, -1, 0};
    if (fabsf(normal[2]) > 0.7F) {
        down = sight->camera - sheet->origin;
    }
    pcs_vec right = pcs_cross(normal, down);
    if (pcs_dot(right, right) < 1e-12F) {
        right = pcs_cross(normal, (pcs_vec){1, 0, 0, 0});
    }
    sheet->axes[0] = right / sqrtf(PCS_MAX(pcs_dot(right, right), 1e-12F));
    sheet->axes[1] = pcs_cross(sheet->axes[0], normal);
    sheet->axes[2] = normal;
}

static drawing lay_out(const pcsem_segments *segments, size_t segment) {
    drawing sheet = {.members = pcs_members_of(segments, segment),
                     .origin = pcs_centroid(segments, segment),
                     .pixel = least_pixel * segments->voxels.size};
    orient_drawing(&segments->room->sights[segment], &sheet);
    float high[2] = {0};
    for (size_t i = 0; i < sheet.members.count; i++) {
        pcs_vec offset = segments->voxels.centres[sheet.members.voxels[i]] - sheet.origin;
        for (int axis = 0; axis < 2; axis++) {
            float along = pcs_dot(offset, sheet.axes[axis]);
            sheet.corner[axis] = PCS_MIN(sheet.corner[axis], along);
            high[axis] = PCS_MAX(high[axis], along);
        }
    }
    for (int axis = 0; axis < 2; axis++) {
        sheet.pixel = PCS_MAX(sheet.pixel, (high[axis] - sheet.corner[axis]) / (DRAWING_SIDE - 3));
    }
    /* A pixel is left free on every side, for the outline. */
    for (int axis = 0; axis < 2; axis++) {
        sheet.size[axis] = (size_t)((high[axis] - sheet.corner[axis]) / sheet.pixel) + 3;
    }
    return sheet;
}

static size_t pixel_along(const drawing *sheet, pcs_vec offset, int axis) {
    return (size_t)((pcs_dot(offset, sheet->axes[axis]) - sheet->corner[axis]) / sheet->pixel) + 1;
}

/* Averages the voxels in each pixel; the fourth lane counts them. Returns the background. */
static pcs_vec draw_voxels(const pcs_voxels *voxels, const drawing *sheet, pcs_vec *canvas) {
    pcs_vec total = {0};
    for (size_t i = 0; i < sheet->members.count; i++) {
        uint32_t voxel = sheet->members.voxels[i];
        pcs_vec offset = voxels->centres[voxel] - sheet->origin;
        float relief = 0.5F + 0.25F * pcs_dot(offset, sheet->axes[2]) / sheet->pixel;
        pcs_vec ink = voxels->colours ? voxels->colours[voxel] : (pcs_vec){relief, 0, 0, 0};
        ink[3] = 1;
        canvas[pixel_along(sheet, offset, 1) * sheet->size[0] + pixel_along(sheet, offset, 0)] +=
            ink;
        total += ink;
    }
    return total * (voxels->colours ? 1 / total[3] : 0);
}

static pcsem_status describe_drawing(const texture_job *job, pcs_arena *arena, size_t segment) {
    pcsem_context *context = job->segments->context;
    drawing sheet = lay_out(job->segments, segment);
    size_t area = sheet.size[0] * sheet.size[1];
    pcs_vec *canvas = NULL;
    uint8_t *image = NULL;
    PCS_NEW_ZEROED(context, arena, canvas, area);
    PCS_NEW(context, arena, image, 3 * area);
    pcs_vec background = draw_voxels(&job->segments->voxels, &sheet, canvas);
    for (size_t i = 0; i < area; i++) {
        for (size_t channel = 0; channel < 3; channel++) {
            float level =
                canvas[i][3] > 0 ? canvas[i][channel] / canvas[i][3] : background[channel];
            level = PCS_MIN(PCS_MAX(level, 0.0F), 1.0F);
            image[3 * i + channel] = (uint8_t)(255 * level + 0.5F);
        }
    }
    pcs_hog hog = {
        .image = image, .width = sheet.size[0], .height = sheet.size[1], .cell_size = DRAWING_CELL};
    PCS_TRY(pcs_hog_compute(context, arena, &hog));
    for (size_t y = 0; y < hog.height; y++) {
        const pcs_hog_cell *cells = hog.cells + y / DRAWING_CELL * hog.columns;
        for (size_t x = 0; x < hog.width; x++) {
            float voxels = canvas[y * hog.width + x][3];
            if (voxels > 0) {
                add_cell(&job->sums[segment], &cells[x / DRAWING_CELL], voxels);
            }
        }
    }
    return PCSEM_OK;
}

static pcsem_status describe_drawings(void *data, pcs_span span, pcs_arena *workspace) {
    const texture_job *job = data;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        if (job->sums[segment].values[PCS_HOG_WIDTH] == 0) {
            pcs_arena_reset(workspace);
            PCS_TRY(describe_drawing(job, workspace, segment));
        }
    }
    return PCSEM_OK;
}

static pcsem_status hog_prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    pcsem_context *context = setup->context;
    size_t count = segments->view.segment_count;
    PCS_TRY(pcs_check_parameters(setup, "hog", limits, PCS_COUNT(limits)));
    PCS_TRY(pcs_need_room(segments));
    texture_job job = {.segments = segments};
    PCS_NEW_ZEROED(context, &segments->arena, job.sums, count);
    *state = job.sums;
    if (setup->parameters[IMAGES] > 0 && segments->voxels.colours) {
        PCS_TRY(pcs_parallel_with_room(context, &segments->scratch,
                                       segments->view.scene->view_count, 1, describe_views, &job));
    }
    return pcs_parallel_with_room(context, &segments->scratch, count, 32, describe_drawings, &job);
}

static size_t hog_width(const pcsem_setup *setup) {
    (void)setup;
    return PCS_HOG_WIDTH;
}

static void hog_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    if (index < PCS_HOG_SIGNED) {
        PCS_NAME_COLUMN(setup, column, "hog.signed_%zu", 20 * index);
    } else if (index < PCS_HOG_SIGNED + PCS_HOG_UNSIGNED) {
        PCS_NAME_COLUMN(setup, column, "hog.unsigned_%zu", 20 * (index - PCS_HOG_SIGNED));
    } else {
        PCS_NAME_COLUMN(setup, column, "hog.energy_%zu", index - PCS_HOG_SIGNED - PCS_HOG_UNSIGNED);
    }
    column->flags = setup->channels & PCSEM_CHANNEL_COLOUR ? PCSEM_COLUMN_APPEARANCE : 0;
}

static pcsem_status hog_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    const pcs_hog_cell *sums = batch->state;
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        float *row = pcs_batch_row(batch, segment);
        for (size_t i = 0; i < PCS_HOG_WIDTH; i++) {
            row[i] = sums[segment].values[i] / sums[segment].values[PCS_HOG_WIDTH];
        }
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_hog = {
    .size = sizeof(pcsem_feature),
    .name = "hog",
    .version = 1,
    .parameters = "images=1",
    .width = hog_width,
    .column = hog_column,
    .reach = pcs_room_reach,
    .prepare = hog_prepare,
    .compute = hog_compute,
};
