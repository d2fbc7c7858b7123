// A run's errors and warnings. Called under the session's lock.
#pragma once

#include "engine/cook/session.h"

// Ends a run that cannot start or go on, for a cause that is no one node's.
void run_fail(Run *run, PlushStatus status, const char *cause);
// Notes a failure. Of a node's failures, only that at the earliest frame is told.
void run_node_fail(RunNode *node, const Blame *blame, double frame);
// Tells the failures at or before a frame. Frames cook side by side, so telling at once could name a later one.
void run_tell_failures(Run *run, double frame);
void run_node_warn(RunNode *node, const char *warning, double frame);
void run_node_warn_from(RunNode *node, const Record *record, double frame);
void run_warn(Run *run, const char *warning);
