// What lies inside a prop. From near by, the far side of a thin wall and the flank of a sharp edge look just like a
// second surface that has closed over the cloth. Only the whole mesh can tell them apart, so it is asked on demand.
#pragma once

#include "geo/bvh/bvh.h"
#include "sim/cloth/cloth.h"

#include <stdatomic.h>

typedef struct {
    const TriMesh *mesh; // At the end of the frame.
    Vec3 shift;          // From the solver's frame of reference to the mesh's.
    atomic_bool wanted;
    const Winding *winding; // NULL until it has been wanted.
} Inside;

// Whether no edge changes its length in the frame.
bool collider_is_rigid(const ClothCollider *collider);
// Whether a place, at the end of the frame, is known to lie outside. Any thread may ask.
bool inside_excludes(Inside *inside, Vec3 place);
// Makes known what has been asked in vain. Returns whether there was any such.
bool insides_learn(PlushArena *arena, Inside *insides, size_t count);
