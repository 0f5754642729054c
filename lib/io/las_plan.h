/* Decides which LAS points a scene becomes. */
#ifndef PCS_IO_LAS_PLAN_H
#define PCS_IO_LAS_PLAN_H

#include "io/las.h"
#include "io/writer.h"

/* Made from the first piece, and the same for the rest. */
typedef struct pcs_las_plan {
    const pcs_las *input; /* NULL unless the scene came from LAS. */
    pcs_las_header header;
    bool has_holes; /* Some points have no position. */
    /* Without `input`: the scene's field for each of the format's, or SIZE_MAX. */
    size_t sources[PCS_LAS_MOST_FIELDS];
    double intensity_scale;
    char holder[sizeof "LAS point format 10"];
} pcs_las_plan;

pcsem_status pcs_las_plan_make(pcs_writer *writer, const pcsem_scene *piece, pcs_las_plan *plan);
/* The columns from `first_extra` on are new extra bytes. */
pcsem_status pcs_las_lay_out(pcs_writer *writer, const pcs_las_plan *plan, const pcsem_scene *piece,
                             pcs_packing *packing, size_t *first_extra);

#endif
