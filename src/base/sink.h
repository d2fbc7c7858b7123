// The life of a PlushSink, for files.c.
#pragma once

#include "plush/base.h"

// `path` is absolute. The arena discards the sink unless it is committed.
PlushSink *sink_create(PlushArena *arena, const char *path, PlushError *error);
// From 1 in the order in which this process closed its sinks; 0 if it is open or has failed.
uint64_t sink_closed_order(const PlushSink *sink);
bool sink_commit(PlushSink *sink, PlushError *error);
