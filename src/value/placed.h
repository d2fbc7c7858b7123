// A part that moves rigidly carries a frame of its own. Transforms take that along, as they do any position and
// vectors, so a writer can tell the motion from the shape.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// The frame has the world's axes, at this place in the world.
void part_set_pivot(PlushArena *arena, PlushPart *part, Vec3d pivot);
// Takes the frame off the part, and gives it as a transform to the world. False if it has none.
bool part_take_frame(PlushArena *arena, PlushPart *part, Transform *frame);
