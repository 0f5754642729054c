/* Points and their fields. */
#ifndef PCSEM_SCENE_H
#define PCSEM_SCENE_H

#include <pcsem/context.h>

#endif
