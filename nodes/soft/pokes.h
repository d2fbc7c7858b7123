// What is done to creatures from outside, by keys: pushes, drags and touches. Each lands on the nearest flesh.
#pragma once

#include "nodes/soft/hints.h"
#include "sim/shape/shape.h"

// clang-format off
#define POKE_FIELDS                                                                                                    \
    {"frame", PLUSH_PARAM_DOUBLE, .value = 1, .doc = "The last frame before it acts."},                                \
    {"at", PLUSH_PARAM_VEC3D, .unit = "m", .doc = "It lands on the point that is nearest to here on that frame."}
#define POKE_RADIUS                                                                                                    \
    {"radius", PLUSH_PARAM_FLOAT, .range = {0, 1e6}, .unit = "m",                                                      \
     .doc = "It fades out this far through the body. 0 is three edges."}
#define PUSH_RECORDS                                                                                                   \
    RECORDS_OF(POKE_FIELDS, POKE_RADIUS,                                                                               \
               {"velocity", PLUSH_PARAM_VEC3, .range = {-1e3, 1e3}, .unit = "m/s", .doc = "What the middle gains."},   \
               {"frames", PLUSH_PARAM_INT, .value = 1, .range = {1, 1e6}, .doc = "The gain is spread over so many."})
#define DRAG_RECORDS                                                                                                   \
    RECORDS_OF(POKE_FIELDS, POKE_RADIUS,                                                                               \
               {"to", PLUSH_PARAM_VEC3D, .unit = "m", .required = true, .doc = "Where the hand is. It can be keyed."}, \
               {"frames", PLUSH_PARAM_INT, .value = 24, .range = {1, 1e6}, .doc = "It lets go after so many."},        \
               {"ease", PLUSH_PARAM_INT, .value = 6, .range = {1, 1e6}, .unit = "frames",                              \
                .doc = "How long the hand takes to get to `to`."})
#define TOUCH_RECORDS                                                                                                  \
    RECORDS_OF(POKE_FIELDS,                                                                                            \
               {"stretch", PLUSH_PARAM_VEC3, .vector = {0.7, 1, 1}, .range = {0.1, 10},                                \
                .doc = "Along, across and through, at the height of the wave."},                                       \
               {"speed", PLUSH_PARAM_FLOAT, .value = 1, .range = {1e-6, 1e6}, .unit = "m/s", .doc = "Of the wave."},   \
               {"seconds", PLUSH_PARAM_FLOAT, .value = 0.4, .range = {1e-3, 1e6}, .unit = "s",                         \
                .doc = "How long the wave takes to pass a point."},                                                    \
               {"reach", PLUSH_PARAM_FLOAT, .range = {0, 1e6}, .unit = "m", .doc = "Where it dies out. 0 is never."},  \
               {"on_contact", PLUSH_PARAM_BOOL,                                                                        \
                .doc = "From `frame` on, it lands wherever a collider presses, each time that the last wave is over."})
// clang-format on

// A number for each point of all the bodies, which a poke needs again on the next frame.
typedef struct {
    const char *name;
    const float *values;
} Memory;

typedef struct {
    PlushCook *cook;
    const TetMesh *rest;
    const Adjacency *neighbours;
    Vec3d origin;
    ShapeState state;      // At the frame's start.
    LIST(Memory) memories; // To be stored as point attributes of the output.
} Poking;

// Each adds to the frame what acts in it.
void pokes_push(Poking *poking, const PlushData *pushes, ShapeFrame *frame);
void pokes_drag(Poking *poking, const PlushData *drags, ShapeFrame *frame);
void pokes_touch(Poking *poking, const PlushData *touches, ShapeFrame *frame);

// A point attribute of all parts, in a new array: zero where a part lacks it. `found`, if given, says whether any has
// it.
void *value_gather(PlushArena *arena, const PlushValue *value, const char *name, PlushType type, bool *found);
