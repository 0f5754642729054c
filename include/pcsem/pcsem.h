/* pcsem gives every point of a 3D scan its class. This header includes all the others. */
#ifndef PCSEM_PCSEM_H
#define PCSEM_PCSEM_H

#include <pcsem/classes.h>
#include <pcsem/context.h>
#include <pcsem/find.h>
#include <pcsem/graph.h>
#include <pcsem/io.h>
#include <pcsem/learn.h>
#include <pcsem/model.h>
#include <pcsem/mrf.h>
#include <pcsem/render.h>
#include <pcsem/report.h>
#include <pcsem/scene.h>
#include <pcsem/scores.h>
#include <pcsem/segments.h>
#include <pcsem/survey.h>

#endif
