// What the stages of geo/contact/deintersect.h share.
#pragma once

#include "geo/adjacency.h"
#include "geo/bvh/bvh.h"
#include "geo/contact/deintersect.h"

struct DeintersectRest {
    TriMesh mesh;
    Edges edges;
    Adjacency neighbours;
    const Vec3 *normals;
    const int32_t *pieces;
    const float *spacing;      // The mean length of each point's edges.
    const float *edge_cosines; // Between the faces on either side of each edge.
    const SurfaceHit *backs;   // The far side of the body, straight behind each point.
    const bool *buried;
    const Bvh *bvh;
    float size;
};

// A pose on its way out of itself.
typedef struct {
    PlushArena *arena;
    const DeintersectRest *rest;
    DeintersectOptions options;
    const Vec3 *input; // What dents spring back to: the pose as it came, with its wrung joints opened.
    Vec3 *points;
    TriMesh mesh; // With those points.
    Bvh *bvh;
    const Vec3 *normals;
    bool *cut, *buried; // For each point: whether it is on a triangle that crosses another; whether it is inside.
    IndexList zone;     // The points that may move, rising.
    bool *in_zone;      // The same, as flags.
    float *reach;       // How much further the zone extends from each point; 0 outside it.
    float *freedom;     // As painted, fading to 0 at its rim.
    float *melt;        // From 0 to 1: how much of its shape each point has given up.
    float *opened;      // From 0 to 1: how far each point belongs to a wrung joint that was opened.
    const Vec3 *given;  // The pose as it came.
} Parting;

// The point must lie at least `least` along `normal` from a place on a triangle.
typedef struct {
    int32_t point, triangle; // The triangle is -1 if there is no contact.
    Vec3 weights, normal;
    float least;
    float strength; // From 0 to 1, so that contacts come and go gradually.
    float crease;   // From 0 to 1: how far the two are the sides of one crease that has closed.
    float firmness; // From 0 to 1: how far they are separate limbs, whose gap can be insisted on without crumpling.
} Contact;

// With whatever the point faces, or is buried in.
Contact contact_outside(const Parting *parting, int32_t point);
// With the far side of its own limb, which keeps a thin one from being pushed through itself.
Contact contact_inside(const Parting *parting, int32_t point);
// From 0, where the point has room to spare above it, to 1, where it has less than it should.
float contact_nearness(const Parting *parting, int32_t point);
// The first triangle, other than its own, that a ray from the point meets.
SurfaceHit parting_cast(const Parting *parting, int32_t point, Vec3 direction, float limit);

// Raises each point's `reach` to that of any other, less the distance between them, as far as edges lead there.
void parting_spread(const Parting *parting, const Vec3 *points, float *reach);
// Opens the joints in the zone that skinning has wrung shut. Returns whether any point moved.
bool parting_unwring(Parting *parting);
