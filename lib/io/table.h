/* Text tables: XYZ, CSV, TXT and PTS. */
#ifndef PCS_IO_TABLE_H
#define PCS_IO_TABLE_H

#include "io/formats.h"

pcsem_status pcs_table_open(pcs_reader *reader);

/* Names the unnamed columns after x, y and z, where their values leave no doubt. */
void pcs_table_guess_names(pcsem_scene *scene, bool is_pts);

#endif
