// A camera that frames its subject and follows it.
//
// It is a function of the shot's first frame and the current one alone, so frames can be drawn in any order. It is
// steady because it follows the mean of the points, which no single limb can jerk, ignores small rises and falls, and
// keeps the distance that suits the first frame unless the subject would leave the picture.
#pragma once

#include "base/vec.h"
#include "plush/value.h"

// Where some geometry lies in the world.
typedef struct {
    Vec3d low, high, mean;
} Extent;

typedef struct {
    Vec2 angle;          // Degrees: round from +Z towards +X, and up from level.
    float field_of_view; // Degrees, from top to bottom.
    float zoom;          // 1 fits the subject.
    Vec2 pan;            // Moves the camera right and up, in picture heights.
    const Vec3d *target; // A fixed place to look at; NULL follows the subject.
} View;

#define VIEW_DEFAULT ((View){.angle = {30, 12}, .field_of_view = 26, .zoom = 1})

typedef struct {
    Vec3d target;
    Mat3 axes;       // Right, up, and back towards the eye.
    double distance; // From the eye to the target.
    float slope;     // Half of the picture's height, over the distance.
    double ground;   // A height that suits the subject: 0 if it stands there, else just under it.
} Camera;

// Without any points, a metre's cube on the origin.
Extent extent_of_value(const PlushValue *value);

// `aspect` is the picture's width over its height. For a still, give one extent twice.
Camera camera_follow(const View *view, float aspect, const Extent *first, const Extent *now);

// The unit vector at these degrees round from +Z towards +X, and up from level.
Vec3 direction_of_angles(Vec2 degrees);
