// Cloth: many small position-based steps on a woven membrane that bends, in contact with colliders and itself.
//
// A frame is cut into substeps, each of which looks for contacts once, and a substep into steps, each of which relaxes
// every constraint once. A frame depends on nothing but its arguments, whatever the threads or the vector level.
#pragma once

#include "geo/trimesh.h"
#include "sim/wind/wind.h"

// What does not change: topology, rest shapes and the order of work.
typedef struct ClothModel ClothModel;

// `panels` is NULL, or holds the three corners of each triangle laid flat, in metres, with the weft along x and the
// warp along y. A triangle whose panel has no area rests as it lies in `mesh`, and so do the folds around it.
const ClothModel *cloth_model_build(PlushArena *arena, const TriMesh *mesh, const Vec2 *panels);
// The longest side of the box around the largest piece, in metres: the scale of whatever is left automatic.
float cloth_model_size(const ClothModel *model);

// The cloth at one point.
typedef struct {
    float density;           // kg/m^2
    float warp, weft, shear; // N/m
    float bend;              // N m
    float damping;           // 1/s, for ripples a tenth of the cloth's size.
    float friction;
    float thickness; // Metres kept from colliders and other cloth. 0 is automatic.
    float drag, lift;
    float pin; // 1 follows its target exactly; less is a spring.
    int layer; // Higher layers belong outside lower ones.
} ClothMaterial;

// A mesh that moves in a straight line over the frame. If it encloses a volume, cloth is kept outside that; if not,
// cloth is kept on whichever side it is.
typedef struct {
    TriMesh mesh;       // At the end of the frame.
    const Vec3 *before; // Its points at the start.
    const float *yield; // NULL, or for each point of a solid: 0 is firm, and at 1 cloth that is caught pulls through.
    bool hollow;        // It is a sheet even if it is closed.
} ClothCollider;

typedef struct {
    float seconds;
    double time; // At the frame's start, for gusts.
    Vec3 gravity;
    Wind wind;
    bool air; // Whether drag and lift act.
    bool self_contact;
    int substeps, max_substeps; // Fast motion raises the first, up to the second.
    float stretch_error;        // The strain that long steps may add to cloth under its own weight.
    float whip_damping;         // How many times `damping` is added where folds turn very fast.
    float pin_give; // How far a piece's weight pulls its pins, as a share of the cloth's size. 0 holds them exactly.

    Vec3d origin; // Of every point here and in the state.
    const ClothMaterial *materials;
    const Vec3 *targets_before, *targets; // Read at pinned points only.
    const ClothCollider *colliders;
    size_t collider_count;
} ClothFrame;

// One of each for every point.
typedef struct {
    Vec3 *points, *velocities;
    float *depths; // How far inside a collider the point may be: the search reaches that much further.
} ClothState;

typedef struct {
    int substeps, steps; // In the whole frame.
    size_t crossings;    // Edges that still run through a face.
    size_t pinched;      // Points that are squeezed between colliders.
    bool crowded;        // So much cloth lay in one place that it went without self contact.
} ClothReport;

// Makes the next frame search deep inside the colliders. Call it at the start, and when a collider appears.
void cloth_doubt_depths(const ClothModel *model, ClothState *state);
// How many points lie inside the solid, and deeper than the search will reach.
size_t cloth_count_buried(PlushArena *arena, const ClothModel *model, const ClothState *state, const TriMesh *solid);
// Advances the state by one frame, on all threads.
ClothReport cloth_step(PlushArena *arena, const ClothModel *model, const ClothFrame *frame, ClothState *state);
