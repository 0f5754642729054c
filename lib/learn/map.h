/* Feature maps: from a row of columns to the row that the SVM's weights multiply. */
#ifndef PCS_LEARN_MAP_H
#define PCS_LEARN_MAP_H

#include "base/rows.h"
#include "learn/ensemble.h"

typedef struct pcs_map pcs_map;

/* What a map is fitted to. The state goes in `arena`. */
typedef struct pcs_map_lesson {
    pcs_arena *arena;
    pcs_arena *scratch;
    const pcs_sample *sample;
    const pcsem_learn_options *options;
    const uint8_t *flags; /* Of the columns, or NULL. */
    bool for_edges;
} pcs_map_lesson;

/* `fit` and `get` are given a map with its kind, input_width and class_count set. */
typedef struct pcs_map_kind {
    pcsem_status (*fit)(pcsem_context *context, const pcs_map_lesson *lesson, pcs_map *map);
    /* At most PCS_MAP_BATCH rows, which the model that holds out `fold` has not seen. */
    void (*apply)(const pcs_map *map, const float *const *rows, size_t count, size_t fold,
                  void *work, float *out);
    void (*put)(pcs_buffer *out, const pcs_map *map);
    pcsem_status (*get)(pcsem_context *context, pcs_cursor *in, pcs_arena *arena, pcs_map *map);
} pcs_map_kind;

struct pcs_map {
    const pcs_map_kind *kind;
    size_t input_width;
    size_t class_count;
    size_t width; /* Of a mapped row. */
    /* 0 if mapped values are features. Otherwise each is a level below this, and stands for the
     * indicators [level <= b] for b from 0 to levels - 2. */
    size_t levels;
    /* The input column behind each mapped one, or NULL if the map mixes columns. */
    const uint32_t *sources;
    size_t work_size; /* Bytes that `apply` needs. */
    const void *state;
};

extern const pcs_map_kind pcs_linear_map;
extern const pcs_map_kind pcs_bins_map;
extern const pcs_map_kind pcs_rbf_map;
/* For nodes: each class's log probability, and then each class's probability. */
extern const pcs_map_kind pcs_scores_map;
/* For edges: how strongly they bind, and then, but for a Potts model, more of their features. */
extern const pcs_map_kind pcs_affinity_map;

const pcs_map_kind *pcs_map_kind_of(const pcsem_learn_options *options, bool for_edges);

/* Rows of `values` to map: those at `indices`, or the first `count` if it is NULL. */
typedef struct pcs_map_input {
    const float *values;
    const uint32_t *indices;
    size_t count;
    size_t fold;
    const pcs_rows *source; /* If set, pcs_map_all() has the rows computed instead. */
} pcs_map_input;

/* Maps rows [begin, end) of the input into `out`, from its start, on this thread. */
void pcs_map_range(const pcs_map *map, const pcs_map_input *input, size_t begin, size_t end,
                   void *work, float *out);

/* Maps all the rows, in parallel, into a new array. */
pcsem_status pcs_map_all(pcsem_context *context, pcs_arena *arena, const pcs_map *map,
                         const pcs_map_input *input, float **out);

/* For maps that work column by column: lists the usable columns as the map's width and sources. */
pcsem_status pcs_map_list_sources(pcsem_context *context, const pcs_map_lesson *lesson,
                                  pcs_map *map);
void pcs_map_put_sources(pcs_buffer *out, const pcs_map *map);
pcsem_status pcs_map_get_sources(pcsem_context *context, pcs_cursor *in, pcs_arena *arena,
                                 pcs_map *map);

#endif
