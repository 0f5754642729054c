/* The koppula preset on nyu: its accuracy, and search by context. For the latter, each test room
 * that has the class loses its points. The error of a position is its distance to the nearest of
 * those points. The scene's centre is the mean of the points that stay. */
#include "base/sort.h"
#include "bench/study.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BY_CONTEXT,
    WITHOUT_EDGES,
    CENTRE,
    GUESSES
};

typedef struct room {
    size_t count;
    double *axes[3];
    uint8_t *removed;
    size_t removed_count;
} room;

static room remove_class(pcsem_scene *scene, int32_t code) {
    room result = {.count = pcsem_scene_size(scene)};
    int32_t *codes = calloc(result.count, sizeof *codes);
    result.removed = calloc(result.count, 1);
    MUST(pcsem_scene_get_labels(scene, codes));
    for (size_t point = 0; point < result.count; point++) {
        result.removed[point] = codes[point] == code;
        result.removed_count += result.removed[point];
    }
    for (int axis = 0; axis < 3; axis++) {
        const char name[] = {"xyz"[axis], 0};
        result.axes[axis] = calloc(result.count, sizeof(double));
        MUST(pcsem_scene_get_field(scene, name, PCSEM_FLOAT64, result.axes[axis], 0));
    }
    MUST(pcsem_scene_set_mask(scene, result.removed));
    free(codes);
    return result;
}

static double error_of(const room *cloud, const double position[3]) {
    double least = INFINITY;
    for (size_t point = 0; point < cloud->count; point++) {
        double square = 0;
        for (int axis = 0; axis < 3 && cloud->removed[point]; axis++) {
            square += pow(cloud->axes[axis][point] - position[axis], 2);
        }
        least = cloud->removed[point] ? fmin(least, square) : least;
    }
    return sqrt(least);
}

static double error_of_centre(const room *cloud) {
    double centre[3] = {0};
    double share = 1 / (double)(cloud->count - cloud->removed_count);
    for (size_t point = 0; point < cloud->count; point++) {
        for (int axis = 0; axis < 3 && !cloud->removed[point]; axis++) {
            centre[axis] += share * cloud->axes[axis][point];
        }
    }
    return error_of(cloud, centre);
}

static double median(double *values, size_t count) {
    pcs_sort_doubles(values, count);
    return count > 0 ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

static void measure(pcsem_finder *const *finders, const scene_set *test, const char *name) {
    size_t index = (size_t)pcsem_classes_named(test->classes, name);
    double errors[GUESSES][MOST_SCENES];
    size_t rooms = 0;
    for (size_t i = 0; i < test->count; i++) {
        room cloud = remove_class(test->scenes[i], pcsem_classes_code(test->classes, index));
        for (int guess = 0; guess < CENTRE && cloud.removed_count > 0; guess++) {
            const pcsem_found *found = NULL;
            MUST(pcsem_finder_search(finders[guess], test->scenes[i], name, &found));
            errors[guess][rooms] =
                found->place_count > 0 ? error_of(&cloud, found->places->position) : INFINITY;
        }
        if (cloud.removed_count > 0) {
            errors[CENTRE][rooms++] = error_of_centre(&cloud);
        }
        for (int axis = 0; axis < 3; axis++) {
            free(cloud.axes[axis]);
        }
        free(cloud.removed);
    }
    double found = median(errors[BY_CONTEXT], rooms);
    double blind = median(errors[WITHOUT_EDGES], rooms);
    double centre = median(errors[CENTRE], rooms);
    printf("%-7s %2zu rooms: best place %.2f m, centre %.2f m, ratio %.2f (target 0.75: %s); "
           "without edges %.2f m (target more: %s)\n",
           name, rooms, found, centre, found / centre, verdict(found <= 0.75 * centre), blind,
           verdict(found < blind));
}

int main(void) {
    start_study(0, true);
    scene_set train = read_split("nyu", "train");
    double start = seconds_now();
    pcsem_model *model =
        train_on(&train, (pcsem_segment_options){.preset = "koppula"}, (pcsem_learn_options){0});
    double seconds = seconds_now() - start;
    free_set(&train);
    scene_set test = read_split("nyu", "test");
    double score = 100 * score_on(model, &test).mean_iou;
    printf("koppula on nyu: mIoU %.1f (target 30: %s); trained in %.0f s\n", score,
           verdict(score >= 30), seconds);
    pcsem_finder *finders[CENTRE];
    for (int guess = 0; guess < CENTRE; guess++) {
        pcsem_find_options options = {.size = sizeof options,
                                      .ignore_context = guess == WITHOUT_EDGES};
        MUST(pcsem_finder_create(&finders[guess], context, model, &options));
    }
    measure(finders, &test, "picture");
    measure(finders, &test, "chair");
    for (int guess = 0; guess < CENTRE; guess++) {
        pcsem_finder_free(finders[guess]);
    }
    free_set(&test);
    pcsem_model_free(model);
    pcsem_context_free(context);
    return 0;
}
