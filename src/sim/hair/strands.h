// Hairs as runs of points, root first. The points of a cubic curve are its control points.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// A view: it owns nothing.
typedef struct {
    size_t count;
    const int32_t *starts; // count + 1 offsets into `points`.
    const Vec3 *points;
} Strands;

static inline Strands strands_of_part(const PlushPart *part)
{
    return (Strands){part->face_count, part->starts, part->points};
}

static inline size_t strands_point_count(const Strands *strands)
{
    return strands->count ? (size_t)strands->starts[strands->count] : 0;
}

static inline size_t strand_point_count(const Strands *strands, size_t hair)
{
    return (size_t)(strands->starts[hair + 1] - strands->starts[hair]);
}

static inline float polyline_length(const Vec3 *points, size_t count)
{
    float length = 0;
    for (size_t i = 1; i < count; i++)
        length += vec3_distance(points[i - 1], points[i]);
    return length;
}

static inline float strand_length(const Strands *strands, size_t hair)
{
    return polyline_length(strands->points + strands->starts[hair], strand_point_count(strands, hair));
}

typedef struct {
    size_t count;
    int32_t *items;
} HairList;

// The hairs that have a root, in an order that keeps neighbours together; `by_point_count` groups them by that first.
HairList strands_order(PlushArena *arena, const Strands *strands, bool by_point_count);

// A share of the hairs, at least one, in rising order: the longest of each neighbourhood, so that they spread as the
// hairs do.
HairList strands_pick_longest(PlushArena *arena, const Strands *strands, double share);
