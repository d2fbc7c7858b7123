// Looking inside volumes and morph targets, whose arrays are private.
#ifndef PLUSH_PROBE_H
#define PLUSH_PROBE_H

#include "plush/data.h"
#include "plush/value.h"

PLUSH_BEGIN

// A flat mesh across a volume, with its samples in the point attribute `value`. It is square to an axis (0, 1 or 2),
// at a share of the way along it.
PLUSH_API bool plush_volume_slice(PlushArena *arena, const PlushPart *volume, int axis, double share, PlushPart *slice,
                                  PlushError *error);
// {TARGET: [x, y, z]}: how far each target moves one point, for a weight of 1.
PLUSH_API bool plush_morphs_at(PlushArena *arena, const PlushPart *morphs, size_t point, PlushData *moves,
                               PlushError *error);

PLUSH_END

#endif
