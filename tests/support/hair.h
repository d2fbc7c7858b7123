// Skins and grooms for tests of hair, in test_arena().
#pragma once

#include "sim/hair/tuck.h"

// A square in the plane y = height, `size` across and facing up, of `side` by `side` quads.
TriMesh test_square(float size, float height, int side);
// Curly, frizzy hairs of `length`, leaning towards +x, whose point counts run from `fewest` to `most` in turn.
Strands test_groom(const TriMesh *skin, size_t count, float length, int fewest, int most);
// The listed hairs.
Strands test_take_hairs(const Strands *strands, HairList hairs);
// Binds the hairs to a skin of their own.
const Coat *test_coat(const TriMesh *skin, Strands hairs);
// The coat's skin with these points, and cloth, which may be NULL.
Surroundings test_surroundings(const Coat *coat, const Vec3 *skin_points, const TriMesh *cloth);
// Turned about the origin, and then shifted.
Vec3 *test_moved(const Vec3 *points, size_t count, Quat turn, Vec3 shift);
// The greatest distance between two sets of points.
float test_farthest(const Vec3 *a, const Vec3 *b, size_t count);
// The greatest change in the length of a segment from the coat's.
float test_stretch(const Coat *coat, const Vec3 *points);
// How many segments cross the mesh. To leave roots out, pass a mesh that lies just under the skin.
size_t test_crossings(const Coat *coat, const Vec3 *points, const TriMesh *mesh);
