// A character's travel through the world, apart from its acting.
#pragma once

#include "value/clip.h"

typedef enum { TURN_NONE, TURN_HEADING, TURN_FULL } TravelTurn;

typedef struct {
    int32_t joint;
    bool axes[3]; // Those along which the joint's position counts.
    TravelTurn turn;
} Travel;

// The first joint whose own position changes, or else the first that has keys, or else the first.
int32_t travel_joint(const Clip *clip);
// Where the character has got to: a shift, and a turn from the way that it faces at rest.
Local travel_at(const Clip *clip, const Travel *travel, double time);
// Undoes a shift and a turn.
Local travel_inverse(Local motion);
// Moves the roots.
void pose_move(Pose *pose, Local motion);
void clip_move(PlushArena *arena, Clip *clip, Local motion);
// The same for a part that is a pose or a clip. Its rest pose stays. Fails unless the scale is even.
bool motion_part_move(PlushArena *arena, PlushPart *part, Local motion, PlushError *error);

// The travel as a clip of one joint, smoothed over `smooth` seconds either way.
Clip locomotion_extract(PlushArena *arena, const Clip *clip, const Travel *travel, double smooth);
// Moves the clip's roots by the first joint of `locomotion`, or by the opposite.
void locomotion_apply(PlushArena *arena, Clip *clip, const Clip *locomotion, bool opposite);
