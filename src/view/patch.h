// Writing a layer into the text of a graph file, leaving its comments and its layout alone.
#pragma once

#include "plush/data.h"

// Records merge and `append` extends a list; any other value replaces the one that is there. `text` is UTF-8. NULL on
// failure.
const char *patch_text(PlushArena *arena, const char *text, const PlushData *layer, PlushError *error);
// A value as one line of YAML.
const char *patch_flow(PlushArena *arena, const PlushData *value);
