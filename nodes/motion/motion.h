// What the nodes that take clips and poses share. A function that fails has set the node's error.
#pragma once

#include "anim/locomotion.h"
#include "plush/node.h"

#define FARTHEST_FRAME 1e7
#define FRAME_RANGE .range = {-FARTHEST_FRAME, FARTHEST_FRAME}

// A stretch of a clip. A node's PlushParams has one, named `span`.
typedef struct {
    double from, to;
    int units;
} SpanParams;

// Which joints a node works on. Its PlushParams has one, named `mask`.
typedef struct {
    const char *joints;
    bool children, allow_empty;
} MaskParams;

// What counts as the character's travel. Its PlushParams has one, named `travel`.
typedef struct {
    const char *joint;
    int axes, turn;
} TravelParams;

// clang-format off
#define MOTION_FIELD(group, field, kind, ...) {#field, kind, offsetof(PlushParams, group.field), __VA_ARGS__}
#define SPAN_PARAMS                                                                                                    \
    MOTION_FIELD(span, from, PLUSH_PARAM_DOUBLE, .value = -FARTHEST_FRAME, FRAME_RANGE,                                \
                 .doc = "Where to begin; by default, at the clip's start."),                                           \
    MOTION_FIELD(span, to, PLUSH_PARAM_DOUBLE, .value = FARTHEST_FRAME, FRAME_RANGE,                                   \
                 .doc = "Where to stop; by default, at its end."),                                                     \
    MOTION_FIELD(span, units, PLUSH_PARAM_ENUM, .choices = PLUSH_NAMES("frames", "clip_frames", "seconds"),            \
                 .doc = "What `from` and `to` count: the graph's frames, the clip's own, or seconds.")
#define MASK_PARAMS                                                                                                    \
    MOTION_FIELD(mask, joints, PLUSH_PARAM_PATTERN, .text = "**", .doc = "The joints to work on."),                    \
    MOTION_FIELD(mask, children, PLUSH_PARAM_BOOL, .doc = "Also works on all that lies below those joints."),          \
    MOTION_FIELD(mask, allow_empty, PLUSH_PARAM_BOOL, .doc = "Lets `joints` match nothing.")
#define TRAVEL_PARAMS                                                                                                  \
    MOTION_FIELD(travel, joint, PLUSH_PARAM_STRING,                                                                    \
                 .doc = "The joint whose motion is the character's travel. By default, the first that moves."),        \
    MOTION_FIELD(travel, axes, PLUSH_PARAM_ENUM, .value = 5,                                                           \
                 .choices = PLUSH_NAMES("none", "x", "y", "xy", "z", "xz", "yz", "xyz"),                               \
                 .doc = "The axes along which its position counts."),                                                  \
    MOTION_FIELD(travel, turn, PLUSH_PARAM_ENUM, .value = TURN_HEADING,                                                \
                 .choices = PLUSH_NAMES("none", "heading", "full"),                                                    \
                 .doc = "How much of its rotation counts: `heading` is that around the up axis.")
#define SEAM_PARAMS                                                                                                    \
    PLUSH_DOUBLE(blend, .value = 8, .range = {0, 1e4}, .unit = "frames",                                               \
                 .doc = "The time around a seam over which the difference in pose and speed is spread. 0 cuts."),      \
    PLUSH_DOUBLE(search, .range = {0, 1e4}, .unit = "frames",                                                          \
                 .doc = "How much may be cut from either side of a seam to find the poses that match best.")
// clang-format on

// Frame 1 is time 0.
double motion_seconds(PlushCook *cook, double frame);
// In seconds, within the clip. Fails if none of the clip is left.
bool motion_span(PlushCook *cook, const SpanParams *span, const Clip *clip, double *from, double *to);
// A flag for each joint. NULL on failure.
const bool *motion_mask(PlushCook *cook, const MaskParams *mask, const Skeleton *skeleton);
// -1, with an error that offers the nearest name, if there is none.
int32_t motion_joint(PlushCook *cook, const Skeleton *skeleton, const char *name);
bool motion_travel(PlushCook *cook, const TravelParams *params, const Clip *clip, Travel *travel);
// For each of `skeleton`'s joints, that of the same name in `other`, or -1. Fails unless they share some joints, in the
// same hierarchy.
const int32_t *motion_match(PlushCook *cook, const Skeleton *skeleton, const Skeleton *other, const char *other_name);
// Puts `clip` on the skeleton. Joints that it lacks stay at rest.
bool motion_conform(PlushCook *cook, const Skeleton *skeleton, Clip *clip);

// The one part of a value that came in at `port`. A clip serves as a pose, by its rest.
bool motion_clip(PlushCook *cook, const PlushValue *value, const char *port, Clip *clip);
bool motion_pose(PlushCook *cook, const PlushValue *value, const char *port, Pose *pose);
bool motion_pose_of_part(PlushCook *cook, const PlushPart *part, Pose *pose);
void motion_output_clip(PlushCook *cook, const char *port, const Clip *clip);
void motion_output_pose(PlushCook *cook, const Pose *pose);

// For a writer that does all its work on the first frame.
bool motion_finish(PlushCook *cook, const PlushParams *params);

// Hands each part of `in` to `change`, and what that leaves to `out`.
bool motion_edit_clips(PlushCook *cook, const PlushParams *params,
                       bool (*change)(PlushCook *cook, const PlushParams *params, Clip *clip));
bool motion_edit_poses(PlushCook *cook, const PlushParams *params,
                       bool (*change)(PlushCook *cook, const PlushParams *params, Pose *pose));
