// A rigid simulation's state as the values that nodes pass on: points for pieces, curves for bonds, and contacts.
#pragma once

#include "plush/node.h"
#include "sim/rigid/rigid.h"

const char **part_names(PlushArena *arena, const PlushValue *value);
// A new attribute that starts as a copy of the old one, or as zero.
void *state_renew(PlushArena *arena, PlushPart *part, const char *name, PlushDomain domain, PlushType type);
// Gives the two parts buffers of their own for all that changes, and returns those.
RigidState state_open(PlushArena *arena, PlushPart *pieces, PlushPart *bonds);
// Wakes every piece if the ground, gravity or wind is not as `pieces` remembers it from the last frame.
void state_wake_for_weather(PlushArena *arena, const RigidFrame *frame, PlushPart *pieces, RigidState *state);
// Puts the ends of each bond at the centres of its pieces.
void state_place_bonds(PlushArena *arena, const RigidModel *model, const Vec3 *centres, PlushPart *bonds);

ContactList contacts_of_part(PlushArena *arena, const PlushPart *part);
PlushPart contacts_to_part(PlushArena *arena, const RigidModel *model, const RigidState *state, Vec3d origin);

// The constraints as one part, with `strength`, `broken`, `piece_a` and `piece_b` on its curves, and
// the pieces that they name, two for each. NULL, with the error set, if they do not fit the pieces.
const int32_t *bonds_of_constraints(PlushCook *cook, const PlushValue *constraints, const PlushValue *pieces,
                                    PlushPart *bonds);

// The points that rigid_solve makes, for the nodes that follow it.
typedef struct {
    Vec3d origin;
    const Vec3 *rest, *centres, *velocities, *spins;
    const Quat *turns;
    const int32_t *of_part; // The point of each piece, by name; -1 if it has none.
} Motions;

// False, with the error set, if the points lack `name`, `rest` or `orient`.
bool motions_of_points(PlushCook *cook, const PlushValue *points, const PlushValue *pieces, Motions *motions);
