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
    const Vec3 *input;
    Vec3 *points;
    TriMesh mesh; // With those points.
    Bvh *bvh;
    const Vec3 *normals;
    bool *cut, *buried; // For each point: whether it is on a triangle that crosses another; whether it is inside.
    IndexList zone;     // The points that may move, rising.
    float *reach;       // How much further the zone extends from each point; negative outside it.
    float *melt;        // From 0 to 1: how much of its shape each point has given up.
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
// Whether the point has less room above it than it should.
bool contact_is_near(const Parting *parting, int32_t point);
// The first triangle, other than its own, that a ray from the point meets.
SurfaceHit parting_cast(const Parting *parting, int32_t point, Vec3 direction, float limit);
