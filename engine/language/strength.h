// Where a node's presets, its written values and its `per_part` entries meet across layers.
#pragma once

#include "engine/language/model.h"

// Warns of each value that an override's preset cannot give, because a lower layer has written it.
void presets_check(Loader *loader, const Entry *entry);
// The values of `per_part` entries that a stronger layer has overruled on the node itself. A preset overrules
// presets alone, and warns of the rest.
Yields rules_find_yields(Loader *loader, const Settings *settings);
// The entries with the node's values in those places. `values` has one for each parameter that is set.
PlushData rules_yield(PlushArena *arena, const Settings *settings, PlushData rules, const PlushData *const *values);
