/* Markov random fields and their back ends. */
#ifndef PCSEM_MRF_H
#define PCSEM_MRF_H

#include <pcsem/context.h>

#endif
