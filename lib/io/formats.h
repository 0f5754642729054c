/* The table of file formats, and what a scene remembers of its file. */
#ifndef PCS_IO_FORMATS_H
#define PCS_IO_FORMATS_H

#include "io/output.h"
#include "io/text.h"
#include "scene/scene.h"

#include <pcsem/io.h>

#include <sys/stat.h>

typedef struct pcs_reader pcs_reader;
typedef struct pcs_writer pcs_writer;

typedef struct pcs_file_format {
    const char *extensions; /* Lower case, with spaces between. */
    /* Whether the first bytes of a file prove that it has this format. May be NULL. */
    bool (*recognise)(pcs_text head);
    pcsem_status (*open)(pcs_reader *reader);
    /* Writes the next piece of the cloud: after the header if it is the first, and before whatever
     * follows the points if it is the last. */
    pcsem_status (*append)(pcs_writer *writer, const pcsem_scene *piece);
} pcs_file_format;

extern const pcs_file_format pcs_ply_format;
extern const pcs_file_format pcs_pcd_format;
extern const pcs_file_format pcs_las_format;
extern const pcs_file_format pcs_table_format;
extern const pcs_file_format pcs_kitti_format;
extern const pcs_file_format pcs_rgbd_format;

/* What follows the last dot of the file's name. */
pcs_text pcs_extension(const char *path);
/* Both give NULL if there is no such format. */
const pcs_file_format *pcs_format_of_name(const char *path);
const pcs_file_format *pcs_format_of_content(pcs_text head);

/* The path of a KITTI scan's labels; false if it has none. */
bool pcs_kitti_find_labels(const pcsem_context *context, const char *scan,
                           char path[PCS_PATH_SIZE]);
/* A number that changes when any of the files of a scene does. Never 0. */
uint64_t pcs_fingerprint(const pcsem_context *context, const char *path);

typedef struct pcs_bytes {
    const uint8_t *data;
    size_t size;
} pcs_bytes;

/* A coordinate reference system, as the records in which LAS keeps it. */
enum {
    PCS_CRS_WKT,
    PCS_CRS_KEYS,
    PCS_CRS_DOUBLES,
    PCS_CRS_ASCII,
    PCS_CRS_PARTS
};

struct pcs_file {
    const pcs_file_format *format;
    struct stat sources[2]; /* The file, and a second one that held its labels. */
    pcs_bytes crs[PCS_CRS_PARTS];
    bool has_mesh;
    const void *kept; /* What the format's writer needs to give the file back whole. */
};

static inline bool pcs_came_from(const pcsem_scene *scene, const pcs_file_format *format) {
    return scene->file && scene->file->format == format;
}

static inline bool pcs_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
