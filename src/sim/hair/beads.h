// What the files of the rod solver share: its working state within one frame.
#pragma once

#include "sim/hair/rods.h"

// A point of a rod, and the segment that ends at it, in rows of four floats for vector code to gather. Masses are per
// unit of linear density, and so are lengths.
typedef struct {
    Vec4 place, velocity, spin;
    Quat turn;
    Vec4 guess; // Where it is heading on this substep, before forces.
    Quat guess_turn;
    Vec4 air;
    // From contacts, at the guess: the force, and its stiffness as (xx, yy, zz) and (xy, xz, yz).
    Vec4 force, diagonal, skew;
} Bead;

typedef struct {
    const Rods *rods;
    const RodOptions *options;
    const RodFrame *frame;
    Bead *beads;
    float bending; // EI over the linear density, in m^4/s^2.
    float seconds; // Of a substep.
    float share;   // How much of the frame has passed at this substep's end.
} Substep;

static inline Vec3 row_vector(Vec4 row) { return (Vec3){row.x, row.y, row.z}; }
static inline Vec4 vector_row(Vec3 a) { return (Vec4){a.x, a.y, a.z, 0}; }

// Both take a chunk of blocks.
SIMD_DECLARE(void, guess_rod_blocks, (void *substep, PlushChunk chunk));
SIMD_DECLARE(void, solve_rod_blocks, (void *substep, PlushChunk chunk));

typedef struct RodContacts RodContacts;

// Before the first substep: finds the hairs that may meet during the frame.
RodContacts *contacts_create(PlushArena *arena, const Substep *substep);
// Between guessing and solving: loads the beads with their contacts.
void contacts_apply(RodContacts *contacts);
