// What a run did, for its caller.
#pragma once

#include "engine/cook/session.h"

// Nothing in it points into the session or the graph.
PlushReport run_report(PlushArena *arena, const Run *run);
// A list. The texts are not copied.
PlushData data_of_texts(PlushArena *arena, const char *const *texts, size_t count);
