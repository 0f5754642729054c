/* Looking into segments: their features as a table, and how well they could be labelled. */
#ifndef PCSEM_REPORT_H
#define PCSEM_REPORT_H

#include <pcsem/scores.h>
#include <pcsem/segments.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Writes a CSV file with a row for each segment: `segment`, `points`, the centroid's `x`, `y` and
 *  `z` in the scene's coordinates, and then every node column by name. On failure an existing file
 *  is left as it was. */
PCSEM_API pcsem_status pcsem_segments_write_nodes(pcsem_segments *segments, const char *path);

/** The same for edges: the segments `from` and `to`, and then every edge column. */
PCSEM_API pcsem_status pcsem_segments_write_edges(pcsem_segments *segments, const char *path);

/** Adds to `scores` the best labelling that the segments allow: each gets the commonest class of
 *  its points. Fails with PCSEM_ERROR_DATA if the scene has no class field. */
PCSEM_API pcsem_status pcsem_segments_score_best(pcsem_segments *segments, pcsem_scores *scores);

#ifdef __cplusplus
}
#endif

#endif
