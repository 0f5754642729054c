/* How a scene's fields become the records of a file. */
#ifndef PCS_IO_PACKING_H
#define PCS_IO_PACKING_H

#include "scene/scene.h"

/* One value of the output record. A value that `to` cannot hold is an error, unless `clamped`. */
typedef struct pcs_column {
    pcs_field to;
    pcs_field from;
    bool clamped;
} pcs_column;

/* Bytes that go across as they are. */
typedef struct pcs_run {
    const uint8_t *from;
    size_t stride;
    size_t place;
    size_t size;
} pcs_run;

typedef struct pcs_packing {
    const pcsem_scene *scene;
    pcs_arena *arena;
    size_t record_size;
    pcs_column *columns;
    size_t column_count;
    pcs_run *runs;
    size_t run_count;
    size_t copied;      /* Bytes of a record that runs fill. The rest start as zeros. */
    const char *holder; /* What the file is called, in a message. */
} pcs_packing;

/* An empty packing, with room for every value of the scene and for a format's own. */
pcsem_status pcs_packing_start(pcs_packing *packing, const pcsem_scene *scene, pcs_arena *arena,
                               const char *holder);
void pcs_packing_copy(pcs_packing *packing, pcs_run run);
/* Fills a place that is already in the record. */
pcs_column *pcs_packing_map(pcs_packing *packing, pcs_field to, pcs_field from);
/* Adds a value at the end of the record. */
pcs_column *pcs_packing_append(pcs_packing *packing, const char *name, pcsem_type type,
                               pcs_field from);
/* Adds each value of a field under a name of its own; a packed colour becomes its bytes. */
pcsem_status pcs_packing_flatten(pcs_packing *packing, const pcs_field *field, const char *name);

/* PCL pads its records with fields called "_". A scene numbers the repeats. */
bool pcs_field_is_padding(const pcs_field *field);
/* "x", "red" and so on for a field in one of those roles; else its own name. */
const char *pcs_usual_name(const pcsem_scene *scene, const pcs_field *field);

/* The scene's own records if they are just what the packing makes, else NULL. */
const uint8_t *pcs_packing_unchanged(const pcs_packing *packing);
/* Makes `count` records, starting with point `first`. */
pcsem_status pcs_pack(const pcs_packing *packing, size_t first, size_t count, uint8_t *out);

#endif
