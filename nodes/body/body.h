// What the nodes that work on a character's body share.
#pragma once

#include "geo/trimesh.h"
#include "plush/node.h"
#include "value/part.h"

// All parts as one mesh about `origin`, with any part that is inside out turned the right way.
TriMesh body_mesh(PlushArena *arena, const PlushValue *value, Vec3d origin);

// `length` if that is set; else `share` of the body's size, which is the root of its area (1.3 m for an adult) and so
// hardly depends on its pose.
float body_length(const TriMesh *body, float length, float share);

// Whether a collider has a `hollow` above 0: it has no solid inside, like a room, and things stay on their side of it.
bool part_is_hollow(const PlushPart *part);

// value_is_pose_of for two inputs, failing with a message that names the part and the counts.
bool check_pose_of(PlushCook *cook, const char *port, const char *rest_port);

// Adds the parts to the output, with consecutive runs of `points`, which lie about `origin`. A part that did not move
// is shared. Returns the first point that was not used.
const Vec3 *output_moved(PlushCook *cook, const char *port, const PlushValue *value, const Vec3 *points, Vec3d origin);
