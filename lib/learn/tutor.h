/* Finds a head's weights: the structural SVM, with C and the Potts strength chosen by validation.
 */
#ifndef PCS_LEARN_TUTOR_H
#define PCS_LEARN_TUTOR_H

#include "learn/oracle.h"

enum {
    PCS_MANY_NODES = 3000 /* From here on one fold validates well enough. */
};

typedef struct pcs_course {
    const pcs_examples *examples;
    pcs_edge_plan plan;
    const uint32_t *class_labels; /* As in pcs_goal. With it, options->c must be set. */
    size_t contact_line;          /* The line of the edge table that a Potts model uses. */
    pcs_network_info *info;       /* Gives the options, and takes C and the results. */
} pcs_course;

/* Starts from the head's weights, and replaces them and its calibration. */
pcsem_status pcs_head_learn(pcsem_context *context, const pcs_course *course, pcs_head *head);

#endif
