/* Labelling files: one, of any size, or a survey of many adjoining tiles. */
#ifndef PCSEM_SURVEY_H
#define PCSEM_SURVEY_H

#include <pcsem/io.h>
#include <pcsem/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How a file is labelled. Any of the pointers may be NULL. */
typedef struct pcsem_label_options {
    size_t size;
    const pcsem_read_options *read;
    /** Its `outputs` become the fields confidence, height_above_ground, segment and attributes. */
    const pcsem_infer_options *infer;
    /** Its `classes` is the model's, unless set. */
    const pcsem_relabel_options *relabel;
    const pcsem_write_options *write;
    /** A cloud with more points is cut into tiles of about this many, plus their margins. 0 chooses
     * tiles that keep memory under 1.5 GB. */
    size_t tile_points;
} pcsem_label_options;

/** What became of a file. */
typedef enum pcsem_file_outcome {
    PCSEM_FILE_LABELLED = 0,
    PCSEM_FILE_UP_TO_DATE = 1, /**< An earlier run's output stands; the counts are that run's. */
    PCSEM_FILE_FAILED = 2
} pcsem_file_outcome;

/** The result for one file. */
typedef struct pcsem_file_result {
    size_t size;
    const char *input;
    const char *output;
    pcsem_file_outcome outcome;
    /** Why it failed, or "". */
    const char *message;
    uint64_t points;
    /** Points that had a code above 0 and now have another. */
    uint64_t changed;
    /** The tiles that it was cut into: 1 if it was labelled whole. */
    size_t tiles;
    /** The other files whose edges were read with it. */
    size_t neighbours;
    double seconds;
} pcsem_file_result;

/** Reads `input`, labels it and writes `output`, which appears whole or not at all. A big LAS, LAZ,
 *  binary PLY or binary PCD file is never in memory at once: its points, in any order, are sorted
 *  into overlapping tiles in a scratch file beside `output`. `result`, unless NULL, was prepared
 *  with PCSEM_INIT. */
PCSEM_API pcsem_status pcsem_label_file(pcsem_context *context, const pcsem_model *model,
                                        const char *input, const char *output,
                                        const pcsem_label_options *options,
                                        pcsem_file_result *result);

/** How a survey is run. */
typedef struct pcsem_survey_options {
    size_t size;
    const pcsem_label_options *label;
    /** The outputs' extension, such as "laz". NULL keeps each input's; an RGB-D folder gives PLY.
     */
    const char *extension;
    /** Does only part `shard`, from 0, of `shard_count` parts. Every part is given all the inputs,
     *  and needs no word from the others. A count of 0 is 1. */
    size_t shard;
    size_t shard_count;
    /** The CSV report. NULL is pcsem-report.csv in the folder, or for a shard
     *  pcsem-report-I-of-N.csv with I from 1; with no folder, none. */
    const char *report;
    /** Not 0 if the inputs are separate scenes, which must not see each other's edges. */
    int separate;
    /** Not 0 to label every input again, even if its output is up to date. */
    int redo;
    /** Receives each file's result, on the calling thread. Its text lasts for the call. */
    void (*done)(void *user, const pcsem_file_result *result);
    void *user;
} pcsem_survey_options;

/** Labels each input into a file of the same name in `folder`, which is made if need be. A NULL
 *  folder replaces the inputs, and needs `replace_input` among the write options.
 *
 *  Each file is labelled with the edges of those that adjoin it. A file is skipped if its output
 *  was made from the same input, neighbours, model and options; the hidden folder .pcsem beside the
 *  outputs records that. Inputs that share an output name are refused before any work. A file that
 *  fails does not stop the rest: the call then returns that first failure's status, at the end. */
PCSEM_API pcsem_status pcsem_label_survey(pcsem_context *context, const pcsem_model *model,
                                          const char *const *inputs, size_t input_count,
                                          const char *folder, const pcsem_survey_options *options);

#ifdef __cplusplus
}
#endif

#endif
