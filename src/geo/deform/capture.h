// Point deformation: each point follows a few drivers, each of which moves and turns with its own neighbours.
#pragma once

#include "geo/adjacency.h"

enum { CAPTURE_MOST_DRIVERS = 64 };

// The rotation that best takes the offsets from `centre` to the listed points in one pose to those in another. If they
// lie along a line, it is the shortest turn.
Mat3 rotation_fit(const Vec3 *from, const Vec3 *to, size_t centre, const int32_t *others, size_t count);

typedef struct {
    size_t count, width;    // Points, and drivers for each.
    const int32_t *drivers; // -1 after a point's last.
    const float *weights;
    Adjacency rings; // For each driver that is in use, the neighbours that say how it turns.
} Capture;

// Binds points, which lie about `origin`, to the `width` nearest points of `drivers` within `radius`. Weights fall to
// zero at the next nearest, so they do not jump from place to place. Drivers are numbered through all the parts.
Capture capture_bind(PlushArena *arena, const PlushValue *drivers, Vec3d origin, const Vec3 *points, size_t count,
                     size_t width, float radius);

// How a point's surroundings move: a place goes to `turn` * place + `shift`.
typedef struct {
    Mat3 turn;
    Vec3 shift;
} Motion;

static inline Vec3 motion_apply(const Motion *motion, Vec3 place)
{
    return vec3_add(mat3_apply(motion->turn, place), motion->shift);
}

// One for each point, as the drivers go from one pose to another. A point with no driver stays still.
Motion *capture_motions(PlushArena *arena, const Capture *capture, const Vec3 *from, const Vec3 *to);
// A part's points, about `to`, after one motion each. The motions are about `origin`.
Vec3 *motions_apply(PlushArena *arena, const Motion *motions, const PlushPart *part, Vec3d origin, Vec3d to);
