// Everything that a program needs to embed plush.
#ifndef PLUSH_H
#define PLUSH_H

#include "plush/cache.h"
#include "plush/describe.h"
#include "plush/farm.h"
#include "plush/graph.h"
#include "plush/probe.h"
#include "plush/run.h"
#include "plush/script.h"

#endif
