// Searching among points, in a tree from bvh_of_points. In any other tree, distances are to the items' boxes.
// A radius is inclusive, and may be INFINITY.
#pragma once

#include "geo/bvh/bvh.h"

typedef struct {
    int32_t index; // -1 if nothing was found.
    float distance;
} Neighbour;

Neighbour nearest_point(const Bvh *bvh, Vec3 point, float radius, const BvhFilter *filter);
// Finds up to `wanted`, nearest first and then by index, and returns how many.
size_t nearest_points(const Bvh *bvh, Vec3 point, float radius, const BvhFilter *filter, size_t wanted,
                      Neighbour *found);
// Appends all within `radius`, in the tree's order.
void nearest_within(PlushArena *arena, const Bvh *bvh, Vec3 point, float radius, IndexList *found);
