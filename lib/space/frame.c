#include "space/frame.h"

#include "base/random.h"
#include "base/sort.h"
#include "base/threads.h"
#include "space/up.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLE = PCS_FRAME_SAMPLE,
    GAP_VOXELS = 16,
    BINS = 2048,
    INTENSITY_BINS = 4096, /* A positive float's top 12 bits. */
    BLOCK = 256,
    CHUNK = 8192
};

void pcs_frame_orient(pcs_frame *frame, const double up[3]) {
    /* The shortest rotation that takes `up` to z, after half a turn about x if it points down. */
    double sign = up[2] < 0 ? -1 : 1;
    double x = up[0];
    double y = up[1] * sign;
    double k = 1 / (1 + up[2] * sign);
    const double axes[3][3] = {{1 - x * x * k, -x * y * k * sign, -x * sign},
                               {-x * y * k, (1 - y * y * k) * sign, -y * sign},
                               {up[0], up[1], up[2]}};
    memcpy(frame->axes, axes, sizeof axes);
}

pcsem_status pcs_frame_upright(pcs_arena *scratch, const pcsem_scene *scene, bool drop_noise,
                               pcs_frame *frame) {
    double up[3];
    PCS_TRY(pcs_scene_require_lengths(scene));
    PCS_TRY(pcs_scene_up(scene, scratch, up));
    *frame = (pcs_frame){.drop_noise = drop_noise};
    pcs_frame_orient(frame, up);
    return PCSEM_OK;
}

void pcs_frame_turn(pcs_frame *frame, double radians, double horizontal, double vertical) {
    for (int i = 0; i < 3; i++) {
        double x = frame->axes[0][i];
        double y = frame->axes[1][i];
        frame->axes[0][i] = horizontal * (cos(radians) * x - sin(radians) * y);
        frame->axes[1][i] = horizontal * (sin(radians) * x + cos(radians) * y);
        frame->axes[2][i] *= vertical;
    }
}

PCS_INLINE double along(const double axis[3], double x, double y, double z) {
    return axis[0] * x + axis[1] * y + axis[2] * z;
}

void pcs_frame_to_local(const pcs_frame *frame, const double input[3], float local[3]) {
    for (int i = 0; i < 3; i++) {
        local[i] = (float)(along(frame->axes[i], input[0], input[1], input[2]) - frame->origin[i]);
    }
}

void pcs_frame_to_input(const pcs_frame *frame, const float local[3], double input[3]) {
    for (int i = 0; i < 3; i++) {
        input[i] = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double *row = frame->axes[axis];
            input[i] +=
                row[i] * (local[axis] + frame->origin[axis]) / along(row, row[0], row[1], row[2]);
        }
    }
}

PCS_VECTORISED static void transform_positions(const pcs_frame *shared, size_t count,
                                               double *restrict x, double *restrict y,
                                               double *restrict z) {
    const pcs_frame frame = *shared;
    for (size_t i = 0; i < count; i++) {
        double local_x = along(frame.axes[0], x[i], y[i], z[i]) - frame.origin[0];
        double local_y = along(frame.axes[1], x[i], y[i], z[i]) - frame.origin[1];
        z[i] = along(frame.axes[2], x[i], y[i], z[i]) - frame.origin[2];
        x[i] = local_x;
        y[i] = local_y;
    }
}

void pcs_frame_positions(const pcs_frame *frame, const pcsem_scene *scene, size_t first,
                         size_t count, double *x, double *y, double *z) {
    pcs_scene_positions(scene, frame->drop_noise, first, count, x, y, z);
    for (size_t i = 0; frame->thinning > 0 && i < count; i++) {
        pcs_random random = {pcs_hash(frame->seed) + first + i};
        x[i] = pcs_random_unit(&random) < frame->thinning ? NAN : x[i];
    }
    transform_positions(frame, count, x, y, z);
    for (size_t i = 0; frame->jitter > 0 && i < count; i++) {
        uint64_t bits = pcs_hash(frame->seed + first + i);
        x[i] += frame->jitter * (int16_t)bits * 0x1p-15;
        y[i] += frame->jitter * (int16_t)(bits >> 16) * 0x1p-15;
        z[i] += frame->jitter * (int16_t)(bits >> 32) * 0x1p-15;
    }
    for (size_t i = 0; frame->hill_slope > 0 && i < count; i++) {
        double radius = frame->hill_radius;
        z[i] += frame->hill_slope * radius * sin(x[i] / radius) * cos(y[i] / radius);
    }
}

/* The points beyond one end of the core, by their distance from it, in bins one gap wide. */
typedef struct outskirts {
    float nearest[BINS];
    float farthest[BINS];
} outskirts;

typedef struct tally {
    outskirts below[3];
    outskirts above[3];
    double lowest[3];
    uint64_t intensities[INTENSITY_BINS];
} tally;

struct pcs_frame_scanner {
    pcsem_context *context;
    pcs_frame *frame;
    const pcsem_scene *piece;
    double voxel;
    bool with_intensity;
    bool seeded;
    int pass;
    double sample_low[3]; /* A box known to lie in the core; only points outside it matter. */
    double sample_high[3];
    double low[3]; /* The whole core, after the first pass. */
    double high[3];
    tally *tallies; /* One a thread. */
};

pcsem_status pcs_frame_scanner_new(pcsem_context *context, pcs_arena *arena, pcs_frame *frame,
                                   double voxel, bool with_intensity, pcs_frame_scanner **out) {
    PCS_NEW(context, arena, *out, 1);
    **out = (pcs_frame_scanner){
        .context = context, .frame = frame, .voxel = voxel, .with_intensity = with_intensity};
    PCS_NEW_ZEROED(context, arena, (*out)->tallies, pcsem_context_threads(context));
    memset(frame->origin, 0, sizeof frame->origin);
    return PCSEM_OK;
}

/* The first usable point of each of SAMPLE stretches of the piece. */
static size_t take_sample(const pcs_frame_scanner *scanner, double sample[3][SAMPLE]) {
    enum {
        STEP = 16
    };
    size_t count = scanner->piece->count;
    size_t stretch = pcs_chunks(count, SAMPLE);
    size_t taken = 0;
    for (size_t first = 0; first < count;) {
        double at[3][STEP];
        size_t end = PCS_MIN((first / stretch + 1) * stretch, count);
        size_t step = PCS_MIN(end - first, (size_t)STEP);
        pcs_frame_positions(scanner->frame, scanner->piece, first, step, at[0], at[1], at[2]);
        first += step;
        for (size_t i = 0; i < step; i++) {
            if (isfinite(at[0][i] + at[1][i] + at[2][i])) {
                for (int axis = 0; axis < 3; axis++) {
                    sample[axis][taken] = at[axis][i];
                }
                taken++;
                first = end;
                break;
            }
        }
    }
    return taken;
}

static size_t nearest_to_median(double sample[3][SAMPLE], double sorted[3][SAMPLE], size_t count) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double distance = 0;
        for (int axis = 0; axis < 3; axis++) {
            distance += fabs(sample[axis][i] - sorted[axis][count / 2]);
        }
        best = distance < least ? i : best;
        least = fmin(distance, least);
    }
    return best;
}

static void seed_core(pcs_frame_scanner *scanner) {
    double sample[3][SAMPLE];
    double sorted[3][SAMPLE];
    size_t count = take_sample(scanner, sample);
    if (count == 0) {
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        memcpy(sorted[axis], sample[axis], count * sizeof(double));
        pcs_sort_doubles(sorted[axis], count);
    }
    size_t middle = nearest_to_median(sample, sorted, count);
    double gap = GAP_VOXELS * scanner->voxel;
    for (int axis = 0; axis < 3; axis++) {
        double low = sample[axis][middle];
        double high = low;
        for (size_t i = 0; i < count; i++) {
            double rising = sorted[axis][i];
            double falling = sorted[axis][count - 1 - i];
            high = rising > high && rising - high < gap ? rising : high;
            low = falling < low && low - falling < gap ? falling : low;
        }
        scanner->sample_low[axis] = low;
        scanner->sample_high[axis] = high;
    }
    scanner->seeded = true;
}

PCS_INLINE void note_outskirts(outskirts *side, double gaps) {
    if (gaps > 0 && gaps < BINS) {
        size_t bin = (size_t)gaps;
        float distance = (float)gaps;
        bool fresh = side->farthest[bin] == 0;
        side->nearest[bin] = fresh ? distance : PCS_MIN(side->nearest[bin], distance);
        side->farthest[bin] = PCS_MAX(side->farthest[bin], distance);
    }
}

PCS_INLINE void note_point(const pcs_frame_scanner *scanner, tally *own, const double at[3]) {
    double per_gap = 1 / (GAP_VOXELS * scanner->voxel);
    bool inside = true;
    for (int axis = 0; axis < 3; axis++) {
        if (scanner->pass == 0) {
            note_outskirts(&own->below[axis], (scanner->sample_low[axis] - at[axis]) * per_gap);
            note_outskirts(&own->above[axis], (at[axis] - scanner->sample_high[axis]) * per_gap);
        }
        inside &= at[axis] >= scanner->low[axis] && at[axis] <= scanner->high[axis];
    }
    for (int axis = 0; scanner->pass == 1 && inside && axis < 3; axis++) {
        own->lowest[axis] = PCS_MIN(own->lowest[axis], at[axis]);
    }
}

PCS_INLINE void count_intensities(const pcsem_scene *piece, size_t first, size_t count,
                                  const double *x, tally *own) {
    float values[BLOCK];
    pcs_scene_channel(piece, PCS_INTENSITY, first, count, values);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        own->intensities[bits >> 19 & (INTENSITY_BINS - 1)] += values[i] > 0 && !isnan(x[i]);
    }
}

PCS_VECTORISED static pcsem_status scan_chunk(void *argument, pcs_span span) {
    const pcs_frame_scanner scanner = *(const pcs_frame_scanner *)argument;
    tally *own = &scanner.tallies[span.worker];
    for (size_t first = span.begin; first < span.end; first += BLOCK) {
        size_t count = PCS_MIN(span.end - first, (size_t)BLOCK);
        double at[3][BLOCK];
        int64_t outside[BLOCK];
        int64_t any = 0;
        pcs_frame_positions(scanner.frame, scanner.piece, first, count, at[0], at[1], at[2]);
        const double *low = scanner.pass == 0 ? scanner.sample_low : own->lowest;
        const double *high = scanner.pass == 0 ? scanner.sample_high : scanner.high;
        for (size_t i = 0; i < count; i++) {
            outside[i] = (at[0][i] < low[0]) | (at[1][i] < low[1]) | (at[2][i] < low[2]) |
                         (at[0][i] > high[0]) | (at[1][i] > high[1]) | (at[2][i] > high[2]);
            any |= outside[i];
        }
        for (size_t i = 0; any && i < count; i++) {
            if (outside[i]) {
                note_point(&scanner, own, (const double[]){at[0][i], at[1][i], at[2][i]});
            }
        }
        if (scanner.pass == 0 && scanner.with_intensity) {
            count_intensities(scanner.piece, first, count, at[0], own);
        }
    }
    return PCSEM_OK;
}

/* How many metres the core goes on beyond the sample's box. */
static double extension(const pcs_frame_scanner *scanner, int axis, bool above) {
    float reached = 0;
    for (size_t bin = 0; bin < BINS && (float)bin < reached + 1; bin++) {
        float nearest = INFINITY;
        float farthest = 0;
        for (size_t thread = 0; thread < pcsem_context_threads(scanner->context); thread++) {
            const tally *own = &scanner->tallies[thread];
            const outskirts *side = above ? &own->above[axis] : &own->below[axis];
            nearest = side->farthest[bin] > 0 ? fminf(nearest, side->nearest[bin]) : nearest;
            farthest = fmaxf(farthest, side->farthest[bin]);
        }
        reached = nearest - reached < 1 ? farthest : reached;
    }
    return (reached + 0.5) * GAP_VOXELS * scanner->voxel;
}

pcsem_status pcs_frame_scan(pcs_frame_scanner *scanner, int pass, const pcsem_scene *piece) {
    scanner->piece = piece;
    if (!scanner->seeded && pass == 0) {
        seed_core(scanner);
    }
    if (!scanner->seeded) {
        return PCSEM_OK;
    }
    for (int axis = 0; pass != scanner->pass && axis < 3; axis++) {
        scanner->low[axis] = scanner->sample_low[axis] - extension(scanner, axis, false);
        scanner->high[axis] = scanner->sample_high[axis] + extension(scanner, axis, true);
        for (size_t thread = 0; thread < pcsem_context_threads(scanner->context); thread++) {
            scanner->tallies[thread].lowest[axis] = scanner->high[axis];
        }
    }
    scanner->pass = pass;
    return pcs_parallel(scanner->context, piece->count, CHUNK, scan_chunk, scanner);
}

static double median_intensity(const uint64_t *counts) {
    uint64_t total = 0;
    for (size_t bin = 0; bin < INTENSITY_BINS; bin++) {
        total += counts[bin];
    }
    uint32_t bin = 0;
    for (uint64_t seen = counts[0]; 2 * seen < total; seen += counts[bin]) {
        bin++;
    }
    uint32_t bits = bin << 19;
    float median = 0;
    memcpy(&median, &bits, sizeof median);
    return isfinite(median) ? median : 0;
}

void pcs_frame_scanner_finish(pcs_frame_scanner *scanner) {
    tally *all = scanner->tallies;
    for (size_t thread = 1; thread < pcsem_context_threads(scanner->context); thread++) {
        for (int axis = 0; axis < 3; axis++) {
            all->lowest[axis] = fmin(all->lowest[axis], scanner->tallies[thread].lowest[axis]);
        }
        for (size_t bin = 0; bin < INTENSITY_BINS; bin++) {
            all->intensities[bin] += scanner->tallies[thread].intensities[bin];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        scanner->frame->origin[axis] = all->lowest[axis] - PCS_ORIGIN_MARGIN * scanner->voxel;
    }
    scanner->frame->intensity = median_intensity(all->intensities);
}

pcsem_status pcs_frame_locate(pcsem_context *context, pcs_arena *scratch, pcs_frame *frame,
                              const pcsem_scene *scene, double voxel, bool with_intensity) {
    pcs_mark mark = pcs_arena_mark(scratch);
    pcs_frame_scanner *scanner = NULL;
    PCS_TRY(pcs_frame_scanner_new(context, scratch, frame, voxel, with_intensity, &scanner));
    for (int pass = 0; pass < PCS_FRAME_PASSES; pass++) {
        PCS_TRY(pcs_frame_scan(scanner, pass, scene));
    }
    pcs_frame_scanner_finish(scanner);
    pcs_arena_rewind(scratch, mark);
    return PCSEM_OK;
}
