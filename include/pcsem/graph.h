/* Graphs with features, and learning on them. */
#ifndef PCSEM_GRAPH_H
#define PCSEM_GRAPH_H

#include <pcsem/context.h>

#endif
