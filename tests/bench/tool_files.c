/* Times and makes files. Times are the least of several runs, in seconds.
 *
 *     tool_files read IN                       points; reading them and their positions
 *     tool_files around IN OUT                 all that labelling does but for the pipeline
 *     tool_files laszip IN OUT                 LASzip's own decoding and encoding, on one thread
 *     tool_files mosaic IN.las OUT.las POINTS rows|mixed     mirrored copies, side by side
 *     tool_files agree A B                     the share of equal class codes
 */
#include "bench/study.h"

#include "base/threads.h"
#include "io/las.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef PCS_WITH_LASZIP
#include <laszip/laszip_api.h>
#endif

enum {
    RUNS = 7
};

static pcsem_scene *read_scene(const char *path) {
    pcsem_scene *scene = NULL;
    MUST(pcsem_scene_read(&scene, context, path, NULL));
    return scene;
}

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static pcsem_status decode_points(void *scene, pcs_span span) {
    double xyz[3][PCS_BATCH];
    for (size_t first = span.begin; first < span.end; first += PCS_BATCH) {
        size_t count = PCS_MIN((size_t)PCS_BATCH, span.end - first);
        pcs_scene_positions(scene, true, first, count, xyz[0], xyz[1], xyz[2]);
        for (pcs_channel channel = 0; channel <= PCS_BLUE; channel++) {
            pcs_scene_channel(scene, channel, first, count, (float[PCS_BATCH]){0});
        }
    }
    return PCSEM_OK;
}

static void time_steps(const char *input, const char *output) {
    double least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    int32_t *codes = NULL;
    size_t count = 0;
    for (int run = 0; run < RUNS; run++) {
        double marks[5] = {seconds_now()};
        pcsem_scene *scene = read_scene(input);
        count = scene->count;
        marks[1] = seconds_now();
        MUST(pcs_parallel(context, count, PCS_POINT_CHUNK, decode_points, scene));
        marks[2] = seconds_now();
        if (output) {
            codes = codes ? codes : memset(zeros(count, sizeof *codes), 0, count * sizeof *codes);
            MUST(pcsem_scene_set_labels(scene, codes, NULL, NULL));
            marks[3] = seconds_now();
            MUST(pcsem_scene_write(scene, output, NULL));
            marks[4] = seconds_now();
            unlink(output);
        }
        pcsem_scene_free(scene);
        for (size_t i = 0; i < (output ? 4U : 2U); i++) {
            least[i] = fmin(least[i], marks[i + 1] - marks[i]);
        }
    }
    printf("%zu %g %g %g %g\n", count, least[0], least[1], least[2], least[3]);
    free(codes);
}

#ifdef PCS_WITH_LASZIP
static void time_laszip(const char *input, const char *output) {
    double least = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        double start = seconds_now();
        laszip_POINTER reader = NULL;
        laszip_POINTER writer = NULL;
        laszip_header_struct *header = NULL;
        laszip_point_struct *point = NULL;
        bool failed =
            laszip_create(&reader) || laszip_create(&writer) ||
            laszip_open_reader(reader, input, &(laszip_BOOL){0}) ||
            laszip_get_header_pointer(reader, &header) ||
            laszip_get_point_pointer(reader, &point) || laszip_set_header(writer, header) ||
            laszip_request_native_extension(writer, 1) || laszip_open_writer(writer, output, 1);
        uint64_t count = failed ? 0
                                : PCS_MAX(header->number_of_point_records,
                                          header->extended_number_of_point_records);
        for (; !failed && count > 0; count--) {
            failed = laszip_read_point(reader) || laszip_set_point(writer, point) ||
                     laszip_write_point(writer);
        }
        if (failed || laszip_close_writer(writer) || laszip_close_reader(reader)) {
            MUST(pcsem_context_fail(context, PCSEM_ERROR_IO, "LASzip failed"));
        }
        laszip_destroy(writer);
        laszip_destroy(reader);
        least = fmin(least, seconds_now() - start);
        unlink(output);
    }
    printf("%g\n", least);
}
#endif

/* Every second copy is mirrored, so the ground runs on across their edges. */
static void move_to_copy(uint8_t *record, const pcs_range stored[2], const size_t place[2]) {
    for (size_t axis = 0; axis < 2; axis++) {
        int32_t value = 0;
        memcpy(&value, record + axis * sizeof value, sizeof value);
        double inside = place[axis] % 2 ? stored[axis].high - value : value - stored[axis].low;
        value = (int32_t)(stored[axis].low + inside +
                          (double)place[axis] * (stored[axis].high - stored[axis].low + 1));
        memcpy(record + axis * sizeof value, &value, sizeof value);
    }
}

static void make_mosaic(const char *input, const char *output, size_t wanted, bool mixed) {
    pcsem_scene *scene = read_scene(input);
    const pcs_las *las = scene->file->kept;
    size_t copies = pcs_chunks(wanted, scene->count);
    size_t columns = (size_t)ceil(sqrt((double)copies));
    pcs_las_header header = las->header;
    header.count = copies * scene->count;
    header.old_count = header.format < PCS_LAS_FIRST_EXTENDED ? (uint32_t)header.count : 0;
    header.points_start = header.size;
    header.vlr_count = 0;
    header.evlr_count = 0;
    pcs_range stored[2];
    for (size_t axis = 0; axis < 2; axis++) {
        pcs_field raw = scene->fields[axis];
        raw.scale = 0;
        stored[axis] = pcs_field_range(&raw, scene->count);
        header.bounds[axis][0] +=
            (double)(columns - 1) * (header.bounds[axis][0] - header.bounds[axis][1]);
    }
    pcs_output file;
    MUST(pcs_output_open(&file, context, output));
    MUST(pcs_output_write(&file, &header, header.size));
    uint8_t *records = zeros(scene->count, scene->record_size);
    for (size_t point = 0; point < header.count;) {
        for (size_t i = 0; i < scene->count; i++, point++) {
            size_t copy = mixed ? point % copies : point / scene->count;
            uint8_t *record = records + i * scene->record_size;
            memcpy(record, scene->records + (mixed ? point / copies : i) * scene->record_size,
                   scene->record_size);
            move_to_copy(record, stored, (const size_t[]){copy % columns, copy / columns});
        }
        MUST(pcs_output_write(&file, records, scene->count * scene->record_size));
    }
    MUST(pcs_output_commit(&file));
    printf("%ju\n", (uintmax_t)header.count);
    free(records);
    pcsem_scene_free(scene);
}

static void compare(const char *a, const char *b) {
    pcsem_scene *scenes[] = {read_scene(a), read_scene(b)};
    size_t count = PCS_MIN(scenes[0]->count, scenes[1]->count);
    size_t same = 0;
    for (size_t first = 0; first < count; first += PCS_BATCH) {
        size_t size = PCS_MIN((size_t)PCS_BATCH, count - first);
        int32_t codes[2][PCS_BATCH];
        pcs_scene_codes(scenes[0], first, size, codes[0]);
        pcs_scene_codes(scenes[1], first, size, codes[1]);
        for (size_t i = 0; i < size; i++) {
            same += codes[0][i] == codes[1][i];
        }
    }
    printf("%.6f\n", (double)same / (double)scenes[0]->count);
    pcsem_scene_free(scenes[0]);
    pcsem_scene_free(scenes[1]);
}

int main(int count, char **words) {
    const char *action = count > 2 ? words[1] : "";
    start_study(0, false);
    if (strcmp(action, "read") == 0 || (strcmp(action, "around") == 0 && count == 4)) {
        time_steps(words[2], words[3]);
#ifdef PCS_WITH_LASZIP
    } else if (strcmp(action, "laszip") == 0 && count == 4) {
        time_laszip(words[2], words[3]);
#endif
    } else if (strcmp(action, "mosaic") == 0 && count == 6) {
        make_mosaic(words[2], words[3], strtoul(words[4], NULL, 10),
                    strcmp(words[5], "mixed") == 0);
    } else if (strcmp(action, "agree") == 0 && count == 4) {
        compare(words[2], words[3]);
    } else {
        fprintf(stderr, "see the top of %s\n", __FILE__);
        return EXIT_FAILURE;
    }
    pcsem_context_free(context);
    return EXIT_SUCCESS;
}
