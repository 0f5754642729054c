/* toulbar2 as an independent solver. */
#ifndef TEST_TOULBAR2_H
#define TEST_TOULBAR2_H

#include <pcsem/mrf.h>

#include <stdbool.h>

/* Writes a problem whose rule is PCSEM_RULE_EXACTLY_ONE. Each table is shifted to a least cost of
 * zero, so energies differ by a constant. */
bool write_uai(const pcsem_mrf *mrf, const char *path);

/* Proves a file's optimum. `seconds` is toulbar2's own account of its time. */
bool run_toulbar2(const char *path, size_t node_count, int time_limit, int32_t *labels,
                  double *seconds);

/* One entry of an edge's table, or 0 if either label is forbidden. */
float pair_cost(const pcsem_mrf *mrf, size_t edge, uint32_t first, uint32_t second);

/* The energy of one label a node. */
double labelling_energy(const pcsem_mrf *mrf, const int32_t *labels);

#endif
