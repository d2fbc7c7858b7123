// One cell of a Voronoi diagram, within a box.
#pragma once

#include "geo/bvh/bvh.h"
#include "geo/cut/polyhedron.h"

typedef struct {
    const Vec3 *points;
    size_t count;
    const Bvh *tree; // From bvh_of_points.
    Box bounds;
    double tolerance; // A corner this near to a plane is not cut off by it.
} Sites;

// Three edges meet at every corner. An edge that leaves one is numbered 4 * corner + slot.
typedef struct {
    int32_t twins[3];  // The same edges, coming back.
    int32_t planes[3]; // The face to the left of each.
    int32_t cuts[3];   // The new corners on them, during a cut.
    bool is_gone, is_settled;
} CellCorner;

// Working memory for one thread. Start with `Cell cell = {arena}`.
typedef struct {
    PlushArena *arena;
    LIST(CellCorner) corners;
    LIST(Vec3d) places; // About the site. That of a corner that is gone is zero, which no plane cuts off.
    LIST(double) heights;
    LIST(Plane) planes;
    LIST(bool) has_face; // Of each plane.
    IndexList unused, doomed, crossings;
    IndexList near, sorted;
    float reach; // A radius that has lately held about the right number of sites.

    // The result.
    Polyhedron shell;    // Convex, with the sides of each facet in order.
    LIST(Plane) borders; // The planes between it and its neighbours, nearest first.
    double shortest;     // The length of its shortest edge.
} Cell;

// False if the cell misses the box. Of sites that coincide, the first has the cell.
bool cell_find(Cell *cell, const Sites *sites, size_t site);
