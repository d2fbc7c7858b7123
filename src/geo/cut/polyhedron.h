// Solids with flat faces, in double precision, and cutting them by planes.
//
// A facet is a bag of directed sides, so it may be concave, have holes or lie in several patches, and nothing is
// triangulated between cuts. As many sides leave each point of a facet as reach it, whatever the rounding, and every
// side has a twin in another facet: a cut cannot open a solid.
#pragma once

#include "base/list.h"
#include "base/vec.h"

// Its inside is where dot(normal, point) < offset. The normal has unit length.
typedef struct {
    Vec3d normal;
    double offset;
} Plane;

static inline double plane_height(Plane plane, Vec3d point) { return vec3d_dot(plane.normal, point) - plane.offset; }
static inline Plane plane_reversed(Plane plane) { return (Plane){vec3d_scale(plane.normal, -1), -plane.offset}; }

static inline Vec3d vec3d_lerp(Vec3d a, Vec3d b, double t) { return vec3d_add(a, vec3d_scale(vec3d_sub(b, a), t)); }

// Two unit vectors that make a right-handed frame with `normal`.
void plane_axes(Vec3d normal, Vec3d *across, Vec3d *up);

typedef struct {
    int32_t from, to;
} Side;

enum { FACET_CUT = -1 };

typedef struct {
    Vec3d normal;
    int32_t source;     // A triangle of the face that it is part of, or FACET_CUT.
    int32_t begin, end; // Its sides.
} Facet;

typedef struct {
    LIST(Vec3d) points;
    LIST(Side) sides;
    LIST(Facet) facets;
} Polyhedron;

// Makes a facet of the sides that were added since the last, if there are any.
void polyhedron_end_facet(PlushArena *arena, Polyhedron *solid, Vec3d normal, int32_t source);
Polyhedron polyhedron_copy(PlushArena *arena, const Polyhedron *solid);
Box polyhedron_bounds(const Polyhedron *solid);
Vec3d polyhedron_mean(const Polyhedron *solid); // Of its points.

typedef struct {
    double height;   // Above the plane.
    int32_t renamed; // Its number in the result; -1 if it is cut away.
    int32_t cuts;    // The latest of the cuts on its sides.
} ClipPoint;

typedef struct {
    int32_t outer, point, earlier;
} ClipCut;

// Working memory for one thread. Start with `Clipper clipper = {arena, tolerance}`.
typedef struct {
    PlushArena *arena;
    double tolerance; // A point this near to a plane lies on it.
    Polyhedron results[2];
    LIST(ClipPoint) points;
    LIST(ClipCut) cuts;
    LIST(Side) cap;
    IndexList exits, entries;
} Clipper;

// What lies inside the plane, capped. That is `solid` itself if nothing lies outside, and otherwise the clipper's own
// memory, which may be passed to the next call and lasts no longer.
const Polyhedron *polyhedron_clip(Clipper *clipper, const Polyhedron *solid, Plane plane);
