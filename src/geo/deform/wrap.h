// Finding each point of a thick, detailed garment its place on the thin sheet that is simulated.
#pragma once

#include "geo/deform/anchor.h"

typedef struct {
    const TriMesh *mesh;
    const Vec3 *normals; // One a point.
    const Vec2 *st;      // NULL, or three for each triangle.
    const bool *allowed; // NULL, or for each triangle whether points may bind to it. Some must be.
} WrapSheet;

typedef struct {
    size_t count;
    const Vec3 *points;
    const Vec3 *normals; // NULL, or one a point.
    const Vec2 *st;      // NULL, or one a point.
} WrapPoints;

// A point goes to the place with its own `st`; where panels overlap in `st`, to the one that is nearest in space. If
// there is none near, it goes to the nearest place, sooner behind it than in front. Carry them with the sheet's
// normals.
Anchor *wrap_bind(PlushArena *arena, const WrapSheet *sheet, const WrapPoints *points);

// The `st` of each triangle's corners, from the points or the corners of the parts; zero on a part that has none, and
// NULL if none has.
const Vec2 *value_triangle_st(PlushArena *arena, const PlushValue *value, const TriMesh *mesh);
