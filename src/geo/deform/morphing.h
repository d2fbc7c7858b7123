// Measuring morph targets against a base, and adding them to it.
#pragma once

#include "value/morphs.h"

// A base to measure against. Threads may share it.
typedef struct {
    const PlushPart *base;
    float tolerance;        // Metres. A point that moves no farther counts as still.
    const Vec3 *areas;      // The sum of the area vectors round each point; NULL unless it is a mesh with normals.
    const Vec3 *directions; // Those sums at unit length.
    const Vec3 *face_areas;
} MorphGauge;

MorphGauge morph_gauge(PlushArena *arena, const PlushPart *base, float tolerance);
// Measuring takes two steps, so that deltas go straight to their part: fresh memory costs more than the sums do.
// `points` has a place for each of the base's, about its origin. The plan goes in `arena`, and the rest in `scratch`.
MorphShape morph_plan(PlushArena *arena, PlushArena *scratch, const MorphGauge *gauge, const Vec3 *points, float at);
// `shape` is that plan's place in a part: see morph_shape_fill.
void morph_measure(PlushArena *scratch, const MorphGauge *gauge, const Vec3 *points, const MorphShape *shape);
// The target with each point's deltas multiplied by its share.
MorphTarget morph_target_masked(PlushArena *arena, const MorphTarget *target, const float *shares, size_t point_count);
// Carries the targets' deltas through a transform, as part_transformed carries a part. The base is left alone.
void morphs_transform_targets(PlushArena *arena, Morphs *morphs, const Transform *transform);

// The part, which has as many points as the base, with each target added by its weight. A weight goes linearly from
// shape to shape, and on along the same line past the ends. Normals follow.
PlushPart morphs_apply(PlushArena *arena, const PlushPart *part, const Morphs *morphs, const float *weights);
