/* Everything that the pipeline knows of a scene as a whole. Tiles that share a frame share their
 * grid, so they agree where they overlap.
 *
 * The origin is the low corner of the scene's core: the points that no wide gap, along any axis,
 * parts from the middle. It moves with the scene, and neither stray points nor the order of the
 * points change it. */
#ifndef PCS_SPACE_FRAME_H
#define PCS_SPACE_FRAME_H

#include "base/context.h"

#include <pcsem/scene.h>

/* In voxels. Keeps points that were rounded to whole millimetres off the walls of the voxels. */
#define PCS_ORIGIN_MARGIN 0.3183098861837907

typedef struct pcs_frame {
    double axes[3][3]; /* Rows: the local x, y and z in the input's frame. */
    double origin[3];  /* Along those axes, in metres. */
    double intensity;  /* The median, or 0. */
    bool drop_noise;
    bool has_colour; /* Set for tiles if the cloud is not all black, though a tile may be. */
    /* Training copies only. */
    double thinning;    /* The share of points to leave out. */
    uint64_t seed;      /* Which. */
    double jitter;      /* Points move up to this far along each axis. */
    float tint[4];      /* Red, green, blue and intensity are multiplied by one plus these. */
    double hill_slope;  /* The ground is bent into hills this steep, */
    double hill_radius; /* and this wide. */
    bool blind;         /* The sensor's position is hidden. */
} pcs_frame;

/* Sets the axes so that `up` is z. */
void pcs_frame_orient(pcs_frame *frame, const double up[3]);
/* A frame with the scene's up direction, and no origin yet. */
pcsem_status pcs_frame_upright(pcs_arena *scratch, const pcsem_scene *scene, bool drop_noise,
                               pcs_frame *frame);
/* Turns the axes about z and scales them, for a training copy. */
void pcs_frame_turn(pcs_frame *frame, double radians, double horizontal, double vertical);

void pcs_frame_to_local(const pcs_frame *frame, const double input[3], float local[3]);
void pcs_frame_to_input(const pcs_frame *frame, const float local[3], double input[3]);

/* Local positions of a run of points; x is NaN for those left out. */
void pcs_frame_positions(const pcs_frame *frame, const pcsem_scene *scene, size_t first,
                         size_t count, double *x, double *y, double *z);

/* Finds the origin and the median intensity of a cloud that arrives in pieces. Every piece is
 * shown to pcs_frame_scan() once for each pass, from 0 to PCS_FRAME_PASSES - 1, in order. The
 * middle is judged from the first piece: from a point in each of PCS_FRAME_SAMPLE stretches. */
typedef struct pcs_frame_scanner pcs_frame_scanner;
enum {
    PCS_FRAME_PASSES = 2,
    PCS_FRAME_SAMPLE = 255
};
pcsem_status pcs_frame_scanner_new(pcsem_context *context, pcs_arena *arena, pcs_frame *frame,
                                   double voxel, bool with_intensity, pcs_frame_scanner **out);
pcsem_status pcs_frame_scan(pcs_frame_scanner *scanner, int pass, const pcsem_scene *piece);
void pcs_frame_scanner_finish(pcs_frame_scanner *scanner);

/* Does all that for a whole scene. The axes and `drop_noise` must be set. */
pcsem_status pcs_frame_locate(pcsem_context *context, pcs_arena *scratch, pcs_frame *frame,
                              const pcsem_scene *scene, double voxel, bool with_intensity);

#endif
