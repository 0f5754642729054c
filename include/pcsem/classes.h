/* Class tables. */
#ifndef PCSEM_CLASSES_H
#define PCSEM_CLASSES_H

#include <pcsem/context.h>

#endif
