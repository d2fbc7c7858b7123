// Skeletons and poses, and their form as a PLUSH_POSE part, whose points are the joints in the world.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

enum { MOST_JOINTS = 100000 };

// A joint in its parent's space, or a root in the world's: scaled, then turned, then shifted.
typedef struct {
    Vec3d shift; // Metres.
    Quat turn;
    Vec3 scale;
} Local;

#define LOCAL_IDENTITY ((Local){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}})

// A file's units and axes, and whatever lies above its skeleton, are folded into the shifts and the roots.
typedef struct {
    size_t count;
    const char *const *names; // Each differs from the others.
    const int32_t *parents;   // An earlier joint, or -1 for a root.
    const Local *rest;
    const Vec3 *tips; // Where the bone of a joint without children ends, in its own space. May be NULL.
} Skeleton;

// An attribute of poses, such as a morph's weight, at `count` times. In a pose that is one, and `times` is NULL.
typedef struct {
    const char *name;
    PlushDomain domain; // PLUSH_ON_POINT for an item a joint, or PLUSH_ON_PART.
    PlushType type;     // One that is made of floats.
    size_t width;       // Floats at each time.
    size_t count;
    const double *times;
    const float *numbers;
} Channel;

typedef struct {
    const char *name; // The part's.
    Skeleton skeleton;
    Local *locals;
    size_t channel_count;
    Channel *channels;
} Pose;

Transform local_transform(Local local);
// Exact unless the transform shears. A mirror becomes a negative scale.
Local local_of_transform(const Transform *transform);
// Turns go the short way.
Local local_blend(Local from, Local to, float share);
// `local` under `parent`. Exact if the parent's scale is even.
Local local_under(Local parent, Local local);

// -1 if there is no such joint.
int32_t skeleton_find(const Skeleton *skeleton, const char *name);
// For each name, its joint or -1.
int32_t *skeleton_match(PlushArena *arena, const Skeleton *skeleton, const char *const *names, size_t count);
// Renames the later of equal names NAME_2, NAME_3 and so on.
void joint_names_make_unique(PlushArena *arena, const char **names, size_t count);
// From each joint's space to the world.
Transform *skeleton_worlds(PlushArena *arena, const Skeleton *skeleton, const Local *locals);
// The turns alone.
Quat *skeleton_turns(PlushArena *arena, const Skeleton *skeleton, const Local *locals);
// The same for one joint.
Transform joint_world(const Skeleton *skeleton, const Local *locals, int32_t joint);

// A part that holds the skeleton, with its points where `locals` put the joints.
PlushPart skeleton_part(PlushArena *arena, const char *name, PlushKind kind, const Skeleton *skeleton,
                        const Local *locals);
// Of a pose or a clip. Fails if the part is not as skeleton_part left it.
bool skeleton_of_part(PlushArena *arena, const PlushPart *part, Skeleton *skeleton, PlushError *error);

Pose pose_at_rest(PlushArena *arena, const char *name, const Skeleton *skeleton);
// Each channel becomes an attribute of its name.
PlushPart pose_part(PlushArena *arena, const Pose *pose);
// The same, for a pose whose skeleton is that of `source`, a pose or a clip: it shares those arrays.
PlushPart pose_part_sharing(PlushArena *arena, const Pose *pose, const PlushPart *source);
// The locals and the list of channels are the caller's to change.
bool pose_of_part(PlushArena *arena, const PlushPart *part, Pose *pose, PlushError *error);
// Whether an attribute can be a channel: it is made of floats, and is not a node's own.
bool attribute_is_channel(const PlushAttribute *attribute);
// Adds it, or replaces the one of its name. The old list stays as it was.
void channel_put(PlushArena *arena, Channel **channels, size_t *count, Channel channel);
// NULL if there is none.
const Channel *channel_find(const Channel *channels, size_t count, const char *name);
