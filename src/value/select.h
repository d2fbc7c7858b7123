// Making parts out of other parts' elements, with their attributes.
#pragma once

#include "plush/value.h"

// Gives `to` each attribute that `from` has on the domain, taking item sources[i] for its element i; -1 gives zero or
// "". `to` must already have its counts.
void part_gather_attributes(PlushArena *arena, PlushPart *to, const PlushPart *from, PlushDomain domain,
                            const int32_t *sources);

// As above, but element i is a weighted sum: of sources[k] by weights[k], for k from starts[i] up to starts[i + 1].
// Bools, ints and text take the heaviest source; normals are brought back to unit length.
void part_blend_attributes(PlushArena *arena, PlushPart *to, const PlushPart *from, PlushDomain domain,
                           const int32_t *starts, const int32_t *sources, const float *weights);

// The listed faces, curves or tets, in that order, and the points that they use, in their old order for a mesh.
PlushPart part_take_faces(PlushArena *arena, const PlushPart *part, const int32_t *faces, size_t count);

// The flagged points. A face or tet that loses a point goes; a curve gets shorter, and goes when it has none.
PlushPart part_keep_points(PlushArena *arena, const PlushPart *part, const uint8_t *keep);

// Parts of one kind as one, with the first's name, origin and part attributes. An attribute that only some have is
// zero on the rest; where they disagree on its domain or type, the first to have it on elements decides. A value
// for a whole part fills its elements, and `Cd`, `width` and `material` move to elements if the parts differ in them.
PlushPart part_join(PlushArena *arena, const PlushPart *parts, size_t count);
