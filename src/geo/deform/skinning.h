// Linear and dual quaternion skinning.
#pragma once

#include "value/skin.h"

// The part, deformed: `worlds` has a transform for each of the skin's joints. Normals and vectors follow. A point with
// no weight stays where it is.
PlushPart skinning_apply(PlushArena *arena, const PlushPart *part, const Skin *skin, const Transform *worlds);
