// Turns as three angles, and as one vector.
#pragma once

#include "base/vec.h"

// Three different axes, from 0 for X, in the order in which their matrices are multiplied: the last turns first.
typedef struct {
    int axes[3];
} EulerOrder;

enum { EULER_ORDER_COUNT = 6 };
// Each of "ZYX", "ZXY" and so on. The first turns about X, then Y, then Z.
extern const char *const EULER_ORDER_NAMES[EULER_ORDER_COUNT + 1];

// From one of those names, in either case. False for any other text.
bool euler_order_named(const char *name, EulerOrder *order);
// `degrees` are about X, Y and Z, whatever the order.
Quat euler_to_quat(EulerOrder order, const double degrees[3]);
// Replaces `degrees` with the nearest angles that make the turn, so that a curve of them has no jumps.
void euler_follow(EulerOrder order, Quat turn, double degrees[3]);

// The axis times the angle in radians, the short way; and back.
Vec3 quat_to_spin(Quat turn);
Quat quat_of_spin(Vec3 spin);
