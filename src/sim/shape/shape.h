// Soft bodies that move themselves. Each point and its neighbours make a region, whose rest shape stretches along its
// own three directions as time goes by. Every step matches each region's shape to where its points are, and pulls them
// towards it (Müller et al. 2005; Ijiri et al. 2009). Those pulls change neither momentum nor angular momentum.
#pragma once

#include "geo/tets.h"

// What depends on the rest shape alone. Each connected piece is a body.
typedef struct ShapeModel ShapeModel;

// The mesh must have a tet with some volume. The model points into it.
const ShapeModel *shape_model_create(PlushArena *arena, const TetMesh *rest);
const Adjacency *shape_model_neighbours(const ShapeModel *model);

// One of each for every point.
typedef struct {
    Vec3 *points, *velocities;
    Quat *turns;      // How its region lies, against the rest shape.
    uint8_t *touched; // Whether a collider pressed on it in the last frame.
} ShapeState;

// Finds the turns of a state that has only its points.
void shape_start(const ShapeModel *model, ShapeState state);

enum { CHART_SAMPLES = 256 };

// How lengths change through one cycle, in each direction of a region's frame.
typedef struct {
    Vec3 samples[CHART_SAMPLES + 1]; // From the start of the cycle to its end.
    Vec3 yielding;                   // 1 for each direction that gives way to keep the volume, and otherwise 0.
    double cycle, cycles_per_second; // Where in the cycle the frame begins, and how fast that goes on.
    Vec2 gain;                       // Scales the amplitude, at the frame's start and end.
} Chart;

// One swell, which passes each point once.
typedef struct {
    const float *arrivals; // For each point, in seconds after the frame's start.
    const float *strengths;
    float seconds; // How long it takes to pass.
    Vec3 stretch;  // At its height.
} Wave;

// A hand that takes some points' weighted centre to a place by the end of the frame, or a share of the way there.
typedef struct {
    const float *weights; // For each point, from 0 to 1.
    Vec3 place;
    float share;
} Grip;

typedef struct {
    TriMesh mesh;       // At the frame's end.
    const Vec3 *before; // Its points at the frame's start.
} ShapeCollider;

// What each point is made of, and what it does.
typedef struct {
    Mat3 frame;
    const Chart *chart;
    float amplitude;
    float delay;     // Seconds by which it lags the chart.
    float stiffness; // At 1, its region is matched fully SHAPE_MATCH_RATE times a second.
    float pin;       // From 0 to 1.
    float friction, drag;
    float damping; // Per second, of what is not rigid in its body's motion.
} Flesh;

enum { SHAPE_MATCH_RATE = 480 };

typedef struct {
    float seconds;
    int substeps; // The fewest. The stiffest region may need more.
    const Flesh *flesh;
    const Vec3 *pins_before, *pins; // Where pinned points belong at the frame's start and end.
    const Vec3 *pushes;             // NULL, or the velocity that each point gains over the frame.
    Vec3 gravity, current;
    bool has_ground, bodies_collide, self_contact;
    float ground;    // Its height.
    float thickness; // The gap in contacts, as a share of an edge.
    const Wave *waves;
    const Grip *grips;
    const ShapeCollider *colliders;
    size_t wave_count, grip_count, collider_count;
} ShapeFrame;

// Advances the state by a frame, on all threads.
void shape_step(PlushArena *arena, const ShapeModel *model, const ShapeFrame *frame, ShapeState state);
