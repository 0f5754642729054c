/* A robot's search loop. Each new frame joins the scene, the scene is labelled, and either the
 * object is found or the robot turns towards the place where it is likeliest.
 *
 *     robot MODEL CLASS [SEED]
 *
 * The camera is simulated, in a generated room: replace look() with your own. Train the model with
 * the koppula preset; with any other, there are no places and the robot just turns round. */
#include <pcsem/pcsem.h>
#include <synth/synth.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HEADINGS = 12,
    ENOUGH_POINTS = 200
};

static const double enough_confidence = 0.6;

typedef struct robot {
    pcsem_frame *views; /* What the camera would see at each heading. */
    bool visited[HEADINGS];
    pcsem_frame seen[HEADINGS];
    size_t seen_count;
} robot;

static void look(robot *self, size_t heading) {
    self->visited[heading] = true;
    self->seen[self->seen_count] = self->views[heading];
    self->seen[self->seen_count++].labels = NULL;
}

/* The new heading whose optical axis, the pose's third column, points most nearly at the place. */
static size_t next_heading(const robot *self, const pcsem_place *place) {
    size_t best = 0;
    double best_cosine = -INFINITY;
    for (size_t heading = 0; heading < HEADINGS; heading++) {
        const double *pose = self->views[heading].pose;
        double x = place ? place->position[0] - pose[3] : 0;
        double y = place ? place->position[1] - pose[7] : 0;
        double cosine = (x * pose[2] + y * pose[6]) / fmax(hypot(x, y), 1e-9);
        if (!self->visited[heading] && cosine > best_cosine) {
            best = heading;
            best_cosine = cosine;
        }
    }
    return best;
}

static const pcsem_instance *convincing(const pcsem_found *found) {
    for (size_t i = 0; i < found->instance_count; i++) {
        const pcsem_instance *instance = &found->instances[i];
        if (instance->confidence >= enough_confidence && instance->points >= ENOUGH_POINTS) {
            return instance;
        }
    }
    return NULL;
}

static pcsem_status search(robot *self, pcsem_finder *finder, pcsem_scene *scene,
                           const char *name) {
    const pcsem_place *place = NULL;
    while (self->seen_count < HEADINGS) {
        look(self, next_heading(self, place));
        const pcsem_found *found = NULL;
        pcsem_status status = pcsem_scene_set_frames(scene, self->seen, self->seen_count, 1);
        status = status ? status : pcsem_finder_search(finder, scene, name, &found);
        if (status != PCSEM_OK) {
            return status;
        }
        printf("frame %zu: ", self->seen_count);
        const pcsem_instance *object = convincing(found);
        if (object) {
            printf("found %s at (%.2f, %.2f, %.2f), confidence %.2f\n", name, object->centre[0],
                   object->centre[1], object->centre[2], object->confidence);
            return PCSEM_OK;
        }
        place = found->place_count > 0 ? found->places : NULL;
        if (place) {
            printf("not yet; look at (%.2f, %.2f, %.2f)\n", place->position[0], place->position[1],
                   place->position[2]);
        } else {
            printf("not yet; %s\n", found->no_places);
        }
    }
    printf("no %s in this room\n", name);
    return PCSEM_OK;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4) {
        fprintf(stderr, "usage: robot MODEL CLASS [SEED]\n");
        return 2;
    }
    uint64_t seed = argc > 3 ? strtoull(argv[3], NULL, 10) : 100;
    pcsem_context *context = NULL;
    pcsem_model *model = NULL;
    pcsem_finder *finder = NULL;
    pcsem_scene *scene = NULL;
    robot self = {0};
    if (pcsem_context_create(&context, NULL) != PCSEM_OK) {
        return 1;
    }
    int failed = pcsem_model_load(&model, context, argv[1]) ||
                 pcsem_finder_create(&finder, context, model, NULL) ||
                 pcsem_scene_create(&scene, context) ||
                 pcsem_scene_set_up(scene, (double[]){0, 0, 1}) ||
                 synth_room_views(&self.views, context, seed, HEADINGS, 320, 240) ||
                 search(&self, finder, scene, argv[2]);
    if (failed) {
        fprintf(stderr, "robot: %s\n", pcsem_context_error(context));
    }
    free(self.views);
    pcsem_scene_free(scene);
    pcsem_finder_free(finder);
    pcsem_model_free(model);
    pcsem_context_free(context);
    return failed;
}
