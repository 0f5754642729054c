/* Coordinate reference systems: their units, and carrying them through formats that have none. */
#ifndef PCS_IO_CRS_H
#define PCS_IO_CRS_H

#include "io/formats.h"

#define PCS_FOOT 0.3048
#define PCS_US_FOOT (1200.0 / 3937)

/* Metres per unit; 0 where the CRS does not say. */
typedef struct pcs_crs_units {
    double horizontal;
    double vertical;
    bool degrees;
} pcs_crs_units;

pcs_crs_units pcs_crs_find_units(const pcsem_context *context, const pcs_bytes crs[PCS_CRS_PARTS]);

/* The foot, in metres, of the reference system with this EPSG code; 0 if it is not in feet. */
double pcs_epsg_feet(unsigned code);

/* PLY and PCD headers keep a CRS in comment lines that start with `marker`. */
void pcs_crs_print_comments(pcs_writer *writer, const pcsem_scene *scene, const char *marker);
/* Takes any comment, without its marker. */
pcsem_status pcs_crs_read_comment(pcs_reader *reader, pcs_text comment);

#endif
