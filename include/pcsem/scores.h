/* Scores of a labelling. */
#ifndef PCSEM_SCORES_H
#define PCSEM_SCORES_H

#include <pcsem/context.h>

#endif
