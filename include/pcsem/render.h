/* Pictures of scenes. */
#ifndef PCSEM_RENDER_H
#define PCSEM_RENDER_H

#include <pcsem/context.h>

#endif
