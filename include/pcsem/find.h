/* Object search. */
#ifndef PCSEM_FIND_H
#define PCSEM_FIND_H

#include <pcsem/context.h>

#endif
