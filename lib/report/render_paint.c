/* Gives each spot its colour, and says in a legend what the colours mean. */
#include "report/render.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHUNK = 1024,
    NO_VALUE = 0xb8b8b8,
    RIGHT = 0xe6e8ec,
    BRIGHTEST = 228 /* So that white surfaces show against the paper. */
};

/* Both can be read by lightness, without telling red from green. */
static const uint32_t elevation_ramp[PCS_RAMP_KEYS] = {0x483880, 0x3470a0, 0x28a890, 0x88cc50,
                                                       0xf8e440};
static const uint32_t confidence_ramp[PCS_RAMP_KEYS] = {0x800028, 0xd83828, 0xf89840, 0xf0e0a0,
                                                        0x88b8e0};

typedef struct painter {
    pcsem_context *context;
    const pcsem_scene *scene;
    pcsem_render_options options;
    pcs_stage *stage;
    pcs_arena *arena;
    pcs_legend *legend;
} painter;

static void add_share(const painter *job, uint32_t colour, const char *name, size_t points,
                      size_t total) {
    if (points > 0) {
        pcs_legend_entry *entry = &job->legend->entries[job->legend->count++];
        double share = 100 * (double)points / (double)total;
        entry->colour = colour;
        pcs_format(job->context, entry->text, sizeof entry->text,
                   share < 0.1 ? "%.60s %.1g%%" : "%.60s %.1f%%", name, share);
    }
}

static void set_caption(const painter *job, const char *caption) {
    pcs_format(job->context, job->legend->caption, sizeof job->legend->caption, "%s", caption);
}

static pcsem_status read_codes(const painter *job, const int32_t **out) {
    int32_t *codes = NULL;
    PCS_NEW(job->context, job->arena, codes, job->scene->count);
    *out = codes;
    return pcsem_scene_get_labels(job->scene, codes);
}

/* The entry after the classes is for no class. Right points are grey, so errors must not be. */
static void choose_colours(const pcsem_classes *classes, bool errors, uint32_t *colours) {
    static const uint32_t vivid[] = {0xf01890, 0x202090, 0x00b8b8, 0x202020};
    size_t count = pcsem_classes_count(classes);
    size_t replaced = 0;
    for (size_t i = 0; i <= count; i++) {
        colours[i] = i < count ? pcsem_classes_colour(classes, i) : NO_VALUE;
        int red = (int)(colours[i] >> 16);
        int green = (int)(colours[i] >> 8 & 255U);
        int blue = (int)(colours[i] & 255U);
        if (errors && abs(red - green) + abs(green - blue) < 56) {
            colours[i] = vivid[replaced++ % PCS_COUNT(vivid)];
        }
    }
}

/* With `truth`, only the wrong points get their class's colour. */
static void paint_codes(const painter *job, const pcsem_classes *classes, const int32_t *truth) {
    size_t class_count = pcsem_classes_count(classes);
    size_t points[PCSEM_MAX_CLASSES + 1] = {0};
    uint32_t colours[PCSEM_MAX_CLASSES + 1] = {0};
    choose_colours(classes, truth != NULL, colours);
    size_t right = 0;
    size_t total = 0;
    for (size_t i = 0; i < job->scene->count; i++) {
        int32_t given = pcsem_classes_index(classes, job->options.codes[i]);
        int32_t wanted = truth ? pcsem_classes_index(classes, truth[i]) : PCSEM_UNLABELLED;
        pcs_spot *spot = &job->stage->spots[i];
        if (truth && wanted == PCSEM_UNLABELLED) {
            spot->colour = NO_VALUE;
        } else if (truth && given == wanted) {
            spot->colour = RIGHT;
            right++;
            total++;
        } else {
            size_t index = given < 0 ? class_count : (size_t)given;
            spot->colour = colours[index];
            points[index]++;
            total++;
        }
    }
    add_share(job, RIGHT, "right", right, total);
    for (size_t i = 0; i < class_count; i++) {
        add_share(job, colours[i], pcsem_classes_name(classes, i), points[i], total);
    }
    add_share(job, colours[class_count], "unlabelled", points[class_count], total);
}

/* In a LAS file, the commonest codes have standard meanings. */
static pcsem_status add_code(const painter *job, pcsem_classes *classes, int32_t code) {
    static const struct {
        const char *name;
        uint32_t colour;
    } standard[] = {[1] = {"unclassified", 0xd0a8d8},    [2] = {"ground", 0xb89b72},
                    [3] = {"low vegetation", 0xb8d868},  [4] = {"medium vegetation", 0x80c050},
                    [5] = {"high vegetation", 0x409848}, [6] = {"building", 0xd85840},
                    [7] = {"noise", 0xf020d0},           [9] = {"water", 0x4890e0},
                    [14] = {"wire", 0x2840b0},           [15] = {"pylon", 0x8048b8},
                    [17] = {"bridge", 0xf0c830}};
    bool known =
        job->scene->las_classes && (size_t)code < PCS_COUNT(standard) && standard[code].name;
    char name[48];
    if (known) {
        pcs_format(job->context, name, sizeof name, "%s (%d)", standard[code].name, code);
    } else {
        pcs_format(job->context, name, sizeof name, "code %d:", code);
    }
    size_t index = pcsem_classes_count(classes);
    PCS_TRY(pcsem_classes_add(classes, name, &code, 1));
    return known ? pcsem_classes_set_colour(classes, index, standard[code].colour) : PCSEM_OK;
}

/* A table of the positive codes in both arrays, in order, as far as one can hold them. */
static pcsem_status list_codes(const painter *job, const int32_t *truth, pcsem_classes *classes) {
    int32_t last = 0;
    while (pcsem_classes_count(classes) < PCSEM_MAX_CLASSES) {
        int32_t next = INT32_MAX;
        for (size_t i = 0; i < job->scene->count; i++) {
            int32_t code = job->options.codes[i];
            next = code > last && code < next ? code : next;
            next = truth && truth[i] > last && truth[i] < next ? truth[i] : next;
        }
        if (next == INT32_MAX) {
            break;
        }
        PCS_TRY(add_code(job, classes, next));
        PCS_TRY(pcs_poll_cancel(job->context));
        last = next;
    }
    return PCSEM_OK;
}

static pcsem_status paint_classes(painter *job, const int32_t *truth) {
    if (!job->options.codes) {
        PCS_TRY(read_codes(job, &job->options.codes));
    }
    if (job->options.classes) {
        paint_codes(job, job->options.classes, truth);
        return PCSEM_OK;
    }
    pcsem_classes *classes = NULL;
    PCS_TRY(pcsem_classes_create(&classes, job->context));
    pcsem_status status = list_codes(job, truth, classes);
    if (status == PCSEM_OK) {
        paint_codes(job, classes, truth);
    }
    pcsem_classes_free(classes);
    return status;
}

static pcsem_status paint_errors(painter *job) {
    if (!job->options.codes) {
        return PCS_FAIL(job->context, PCSEM_ERROR_ARGUMENT,
                        "a picture of errors needs codes to compare with the scene's");
    }
    const int32_t *truth = NULL;
    PCS_TRY(read_codes(job, &truth));
    set_caption(job, "Errors, by the class given:");
    return paint_classes(job, truth);
}

static pcsem_status paint_segments(const painter *job) {
    const int32_t *given = job->options.segments;
    double *field = NULL; /* Its ids may be NaN, or beyond 31 bits. */
    if (!given) {
        PCS_NEW(job->context, job->arena, field, job->scene->count);
        PCS_TRY(pcsem_scene_get_field(job->scene, "segment", PCSEM_FLOAT64, field, 0));
    }
    for (size_t i = 0; i < job->scene->count; i++) {
        double id = given ? given[i] : field[i];
        uint32_t colour = NO_VALUE;
        if (id >= 0) {
            uint32_t random = (uint32_t)pcs_hash((uint64_t)PCS_MIN(id, 0x1p63) + 1);
            colour = pcs_mix_colours(random, PCS_PAPER, 0.2F);
        }
        job->stage->spots[i].colour = colour;
    }
    set_caption(job, "One colour a segment");
    return PCSEM_OK;
}

static uint32_t ramp_colour(const uint32_t *ramp, float share) {
    return isnan(share) ? NO_VALUE : pcs_ramp_colour(ramp, share);
}

static void describe_ramp(const painter *job, const uint32_t *ramp, double low, double high) {
    job->legend->count = PCS_RAMP_KEYS;
    for (int key = 0; key < PCS_RAMP_KEYS; key++) {
        pcs_legend_entry *entry = &job->legend->entries[key];
        entry->colour = ramp[key];
        pcs_format(job->context, entry->text, sizeof entry->text, "%.2f",
                   low + (high - low) * key / (PCS_RAMP_KEYS - 1));
    }
}

static pcsem_status paint_confidence(const painter *job) {
    const float *confidence = job->options.confidence;
    if (!confidence) {
        float *field = NULL;
        PCS_NEW(job->context, job->arena, field, job->scene->count);
        PCS_TRY(pcsem_scene_get_field(job->scene, "confidence", PCSEM_FLOAT32, field, 0));
        confidence = field;
    }
    for (size_t i = 0; i < job->scene->count; i++) {
        job->stage->spots[i].colour = ramp_colour(confidence_ramp, confidence[i]);
    }
    set_caption(job, "Confidence:");
    describe_ramp(job, confidence_ramp, 0, 1);
    return PCSEM_OK;
}

static pcsem_status paint_elevation(const painter *job) {
    pcs_stage *stage = job->stage;
    float range = fmaxf(stage->high[2] - stage->low[2], 0.01F);
    for (size_t i = 0; i < stage->count; i++) {
        float share = (stage->spots[i].position[2] - stage->low[2]) / range;
        stage->spots[i].colour = ramp_colour(elevation_ramp, share);
    }
    set_caption(job, "Elevation in metres:");
    double low = stage->elevation + stage->low[2];
    describe_ramp(job, elevation_ramp, low, low + range);
    return PCSEM_OK;
}

static pcsem_status paint_own_colour(const painter *job) {
    if (!pcs_scene_has(job->scene, PCS_RED)) {
        return pcs_scene_lacks(job->scene, "it has no colour");
    }
    for (size_t first = 0; first < job->scene->count; first += CHUNK) {
        size_t count = PCS_MIN(job->scene->count - first, (size_t)CHUNK);
        for (int channel = PCS_RED; channel <= PCS_BLUE; channel++) {
            float values[CHUNK];
            pcs_scene_channel(job->scene, (pcs_channel)channel, first, count, values);
            for (size_t i = 0; i < count; i++) {
                uint32_t *colour = &job->stage->spots[first + i].colour;
                *colour = *colour << 8 | (uint8_t)(values[i] * BRIGHTEST);
            }
        }
    }
    set_caption(job, "The points' own colours");
    return PCSEM_OK;
}

/* Files often have a class or colour field that holds one value throughout. */
static pcsem_paint choose_paint(const painter *job) {
    bool classes = job->options.codes || job->options.classes;
    bool colour = false;
    int32_t first_code = 0;
    float first_green = 0;
    for (size_t i = 0; i < job->scene->count; i += job->scene->count / 50000 + 1) {
        int32_t code = 0;
        float green = 0;
        pcs_scene_codes(job->scene, i, 1, &code);
        pcs_scene_channel(job->scene, PCS_GREEN, i, 1, &green);
        first_code = i == 0 ? code : first_code;
        first_green = i == 0 ? green : first_green;
        classes |= code != first_code;
        colour |= green != first_green;
    }
    if (classes) {
        return PCSEM_PAINT_CLASS;
    }
    return colour ? PCSEM_PAINT_COLOUR : PCSEM_PAINT_ELEVATION;
}

pcsem_status pcs_paint(pcs_stage *stage, const pcsem_scene *scene,
                       const pcsem_render_options *options, pcs_arena *arena, pcs_legend *legend) {
    painter job = {scene->context, scene, *options, stage, arena, legend};
    switch (options->paint == PCSEM_PAINT_DEFAULT ? choose_paint(&job) : options->paint) {
    case PCSEM_PAINT_CLASS:
        return paint_classes(&job, NULL);
    case PCSEM_PAINT_SEGMENT:
        return paint_segments(&job);
    case PCSEM_PAINT_CONFIDENCE:
        return paint_confidence(&job);
    case PCSEM_PAINT_ERROR:
        return paint_errors(&job);
    case PCSEM_PAINT_COLOUR:
        return paint_own_colour(&job);
    case PCSEM_PAINT_ELEVATION:
        return paint_elevation(&job);
    default:
        return PCS_FAIL(job.context, PCSEM_ERROR_ARGUMENT, "%d is not a pcsem_paint",
                        (int)options->paint);
    }
}
