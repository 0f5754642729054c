/* Scene files: PLY, PCD, LAS, LAZ, text (XYZ, CSV, TXT, PTS), KITTI and RGB-D folders. */
#ifndef PCSEM_IO_H
#define PCSEM_IO_H

#include <pcsem/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The longest line of a text file or header, in bytes. */
#define PCSEM_MAX_LINE 65536

/** What a file cannot say for itself. */
typedef struct pcsem_read_options {
    size_t size;
    /** The names of a text or KITTI file's columns, such as "x,y,z,intensity,label". */
    const char *columns;
    /** The field that holds class codes, where its name is unusual or there are several. */
    const char *label_field;
    /** Metres per unit of x and y. 0 takes it from the CRS, and is 1 without one. */
    double horizontal_unit;
    /** Metres per unit of z. 0 takes it from the CRS, or else from `horizontal_unit`. */
    double vertical_unit;
    /** Over 1, takes only every so many rows and columns of RGB-D frames. */
    size_t pixel_stride;
    /** The direction that is up, unless all zeros. See pcsem_scene_set_up. */
    double up[3];
    /** Not 0 to estimate the up direction from the surfaces. */
    int estimate_up;
} pcsem_read_options;

/** Reads a file or an RGB-D folder. A file that is cut short or ambiguous is PCSEM_ERROR_FORMAT;
 *  LAZ in a build without LASzip is PCSEM_ERROR_UNSUPPORTED. */
PCSEM_API pcsem_status pcsem_scene_read(pcsem_scene **out, pcsem_context *context, const char *path,
                                        const pcsem_read_options *options);

/** How a PCD file stores its points. The other formats have one encoding each. */
typedef enum pcsem_encoding {
    PCSEM_ENCODING_BINARY = 0,
    PCSEM_ENCODING_ASCII = 1,
    PCSEM_ENCODING_COMPRESSED = 2
} pcsem_encoding;

/** How a scene is written. */
typedef struct pcsem_write_options {
    size_t size;
    pcsem_encoding encoding;
    /** Not 0 to allow replacing the file that the scene was read from. */
    int replace_input;
} pcsem_write_options;

/** Writes every point, in order, with every field. The extension picks the format: .ply, .pcd,
 *  .las, .laz, .xyz, .csv, .txt, .pts or .bin. The file appears whole or not at all. What
 *  the format cannot hold, such as faces in LAS, is logged as a warning. Uses the scene's
 *  context. */
PCSEM_API pcsem_status pcsem_scene_write(const pcsem_scene *scene, const char *path,
                                         const pcsem_write_options *options);

#ifdef __cplusplus
}
#endif

#endif
