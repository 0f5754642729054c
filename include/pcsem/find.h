/* Object search: the instances of a class in a scene and, seen or not, its likeliest places.
 * Positions are in the scene's own coordinates and units; other lengths are in metres. */
#ifndef PCSEM_FIND_H
#define PCSEM_FIND_H

#include <pcsem/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Searches scenes with one model, and keeps its buffers from scene to scene. One per thread. */
typedef struct pcsem_finder pcsem_finder;

/** How to search. */
typedef struct pcsem_find_options {
    size_t size;
    /** How to label each scene, or NULL. */
    const pcsem_infer_options *infer;
    /** Pieces of the class that come this close are one instance; 0 is three voxels. */
    double gap;
    /** Instances with fewer points are dropped; 0 is 20. */
    size_t min_points;
    /** The most places to give; 0 is 5. */
    size_t places;
    /** The step of the grid of places; 0 is four voxels. It widens to fit a large scene. */
    double spacing;
    /** Not 0 to find instances alone, which is quicker. */
    int skip_places;
    /** Not 0 to score a place by its own position, ignoring the objects round it. */
    int ignore_context;
} pcsem_find_options;

/** One object that was seen. It comes in arrays, so it never grows. */
typedef struct pcsem_instance {
    /** The mean of its points. */
    double centre[3];
    /** The corners of their box. */
    double min[3];
    double max[3];
    /** The share of its points, from 0 to 1, that is expected to be labelled rightly. */
    double confidence;
    size_t points;
} pcsem_instance;

/** A free position, beside a surface, that suits the class. It never grows either. */
typedef struct pcsem_place {
    double position[3];
    /** From 0 to 1, relative to the best place in this scene. It is not a probability. */
    double score;
} pcsem_place;

/** What a search found. Later releases may append fields. */
typedef struct pcsem_found {
    /** The labels of the whole scene, with their confidence. */
    const pcsem_labels *labels;
    /** Those with the greatest confidence times points come first. */
    const pcsem_instance *instances;
    size_t instance_count;
    /** For each point, the index of its instance, or -1. */
    const int32_t *point_instances;
    /** The likeliest first. They lie several steps of the grid apart. */
    const pcsem_place *places;
    size_t place_count;
    /** Why there are no places, or NULL. They need a model whose potentials add up over features of
     *  position alone, as those of the "koppula" preset do. */
    const char *no_places;
} pcsem_found;

/** Binds a model, which must outlive the result, to a context. */
PCSEM_API pcsem_status pcsem_finder_create(pcsem_finder **out, pcsem_context *context,
                                           const pcsem_model *model,
                                           const pcsem_find_options *options);

/** Frees a finder and its last result. */
PCSEM_API void pcsem_finder_free(pcsem_finder *finder);

/** Labels the scene and searches it for `name`: a class of the model, or an object whose parts are
 *  classes. `finder` owns the result, until its next search. */
PCSEM_API pcsem_status pcsem_finder_search(pcsem_finder *finder, const pcsem_scene *scene,
                                           const char *name, const pcsem_found **found);

/** Draws the last search from above as a PNG file: brighter is likelier, upright surfaces are white
 *  and the best place is ringed. Fails with PCSEM_ERROR_UNSUPPORTED if it gave no places. */
PCSEM_API pcsem_status pcsem_finder_write_heatmap(pcsem_finder *finder, const char *path);

#ifdef __cplusplus
}
#endif

#endif
