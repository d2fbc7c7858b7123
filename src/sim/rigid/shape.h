// What a simulation needs to know of a piece's shape.
#pragma once

#include "geo/cut/stock.h"
#include "sim/rigid/bullet.h"

typedef struct {
    float margin;    // Metres by which a hull's edges may be rounded.
    float concavity; // The share of a piece's volume that its hulls may add to it.
    int max_hulls;
} ShapeOptions;

typedef struct {
    Vec3 centre; // Of mass, at rest.
    float volume;
    float radius;
    Mat3 gyration; // Inertia over mass, about the centre.
    Hull *hulls;   // About the centre.
    size_t hull_count;
} RigidShape;

// A concave piece is cut, worst part first, until the hulls of the parts fit it.
RigidShape rigid_shape(PlushArena *arena, PlushArena *scratch, const Bullet *bullet, const Stock *stock,
                       ShapeOptions options);
// The gyration of a point mass at `offset`, added to `sum` `weight` times.
Mat3 gyration_add_point(Mat3 sum, Vec3 offset, float weight);
