/* Colour as hue, saturation and value, each from 0 to 1 (Koppula et al.: N1, N2 and E1).
 *
 * A node has the share of its points in each bin of each of the three, then their means. Hue is an
 * angle, so its mean is the hue of the mean colour, and hues differ the short way round. */
#include "feature/papers.h"

#include "base/threads.h"

#include <math.h>
#include <string.h>

static const char *const names[] = {"hue", "saturation", "value"};
static const pcs_limits limits[] = {{"hue", 1, 64}, {"saturation", 1, 64}, {"value", 1, 64}};

static pcs_vec to_hsv(pcs_vec rgb) {
    float most = PCS_MAX(rgb[0], PCS_MAX(rgb[1], rgb[2]));
    float chroma = most - PCS_MIN(rgb[0], PCS_MIN(rgb[1], rgb[2]));
    if (chroma < 1e-4F) {
        return (pcs_vec){0, 0, most, 0};
    }
    float sixths = 4 + (rgb[0] - rgb[1]) / chroma;
    if (most == rgb[0]) {
        sixths = (rgb[1] - rgb[2]) / chroma + (rgb[1] < rgb[2] ? 6.0F : 0.0F);
    } else if (most == rgb[1]) {
        sixths = 2 + (rgb[2] - rgb[0]) / chroma;
    }
    return (pcs_vec){sixths / 6, chroma / most, most, 0};
}

/* Returns the segment's mean. With `bins`, it also adds the three histograms to `shares`. */
static pcs_vec summarise_colours(const pcsem_segments *segments, size_t segment, const size_t *bins,
                                 float *shares) {
    pcs_members members = pcs_members_of(segments, segment);
    float points = 0;
    for (size_t i = 0; i < members.count; i++) {
        points += segments->voxels.centres[members.voxels[i]][3];
    }
    pcs_vec mean_rgb = {0};
    pcs_vec mean = {0};
    for (size_t i = 0; i < members.count; i++) {
        float share = segments->voxels.centres[members.voxels[i]][3] / points;
        pcs_vec rgb = segments->voxels.colours[members.voxels[i]];
        pcs_vec hsv = to_hsv(rgb);
        mean_rgb += rgb * share;
        mean += hsv * share;
        for (size_t part = 0, first = 0; bins && part < 3; first += bins[part++]) {
            size_t bin = (size_t)(hsv[part] * (float)bins[part]);
            shares[first + PCS_MIN(bin, bins[part] - 1)] += share;
        }
    }
    mean[0] = to_hsv(mean_rgb)[0];
    return mean;
}

/* Returns their total. */
static size_t count_bins(const pcsem_setup *setup, size_t bins[3]) {
    for (size_t part = 0; part < 3; part++) {
        bins[part] = pcs_count_parameter(setup, limits, part);
    }
    return bins[0] + bins[1] + bins[2];
}

static size_t hsv_width(const pcsem_setup *setup) {
    size_t bins[3];
    return setup->channels & PCSEM_CHANNEL_COLOUR ? count_bins(setup, bins) + 3 : 0;
}

static void hsv_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    size_t bins[3];
    count_bins(setup, bins);
    column->flags = PCSEM_COLUMN_APPEARANCE;
    for (size_t part = 0; part < 3; index -= bins[part++]) {
        if (index < bins[part]) {
            PCS_NAME_COLUMN(setup, column, "hsv.%s_%zu", names[part], index);
            return;
        }
    }
    PCS_NAME_COLUMN(setup, column, "hsv.mean_%s", names[index % 3]);
}

static pcsem_status hsv_prepare(const pcsem_setup *setup, pcsem_segments *segments, void **state) {
    (void)segments;
    (void)state;
    return pcs_check_parameters(setup, "hsv", limits, PCS_COUNT(limits));
}

static pcsem_status hsv_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    size_t bins[3];
    size_t total = count_bins(setup, bins);
    for (size_t segment = batch->first; segment < batch->first + batch->count; segment++) {
        float *row = pcs_batch_row(batch, segment);
        memset(row, 0, total * sizeof *row);
        pcs_vec mean = summarise_colours(batch->segments, segment, bins, row);
        memcpy(row + total, &mean, 3 * sizeof *row);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_hsv = {
    .size = sizeof(pcsem_feature),
    .name = "hsv",
    .version = 1,
    .parameters = "hue=6:saturation=4:value=4",
    .width = hsv_width,
    .column = hsv_column,
    .prepare = hsv_prepare,
    .compute = hsv_compute,
};

static size_t difference_width(const pcsem_setup *setup) {
    return setup->channels & PCSEM_CHANNEL_COLOUR ? 3 : 0;
}

static void difference_column(const pcsem_setup *setup, size_t index, pcsem_column *column) {
    PCS_NAME_COLUMN(setup, column, "hsv-difference.%s", names[index]);
    column->flags = PCSEM_COLUMN_APPEARANCE | PCSEM_COLUMN_ASSOCIATIVE;
}

typedef struct mean_job {
    const pcsem_segments *segments;
    pcs_vec *means;
} mean_job;

static pcsem_status take_means(void *data, pcs_span span) {
    const mean_job *job = data;
    for (size_t segment = span.begin; segment < span.end; segment++) {
        job->means[segment] = summarise_colours(job->segments, segment, NULL, NULL);
    }
    return PCSEM_OK;
}

static pcsem_status difference_prepare(const pcsem_setup *setup, pcsem_segments *segments,
                                       void **state) {
    mean_job job = {.segments = segments};
    PCS_NEW(setup->context, &segments->arena, job.means, segments->view.segment_count);
    *state = job.means;
    return pcs_parallel(setup->context, segments->view.segment_count, 64, take_means, &job);
}

static pcsem_status difference_compute(const pcsem_setup *setup, const pcsem_batch *batch) {
    (void)setup;
    const pcs_vec *means = batch->state;
    for (size_t edge = batch->first; edge < batch->first + batch->count; edge++) {
        const uint32_t *ends = batch->segments->view.edges + 2 * edge;
        pcs_vec difference = means[ends[0]] - means[ends[1]];
        float *row = pcs_batch_row(batch, edge);
        row[0] = PCS_MIN(fabsf(difference[0]), 1 - fabsf(difference[0]));
        row[1] = fabsf(difference[1]);
        row[2] = fabsf(difference[2]);
    }
    return PCSEM_OK;
}

const pcsem_feature pcs_feature_hsv_difference = {
    .size = sizeof(pcsem_feature),
    .name = "hsv-difference",
    .version = 1,
    .width = difference_width,
    .column = difference_column,
    .prepare = difference_prepare,
    .compute = difference_compute,
};
