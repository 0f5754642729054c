/* Labelling files of any size, and many of them. */
#ifndef PCSEM_SURVEY_H
#define PCSEM_SURVEY_H

#include <pcsem/context.h>

#endif
