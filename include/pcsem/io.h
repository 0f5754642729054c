/* Scene files. */
#ifndef PCSEM_IO_H
#define PCSEM_IO_H

#include <pcsem/context.h>

#endif
