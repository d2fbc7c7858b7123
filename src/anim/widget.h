// Widgets: how a handle on a line or in a plane sets the weights of up to four morph targets.
#pragma once

#include "base/vec.h"

typedef enum {
    WIDGET_NONE,               // No handle: a group of plain sliders.
    WIDGET_LINEAR,             // x from 0 to 1 is the weight of every target.
    WIDGET_BILINEAR,           // Targets at x = -1 and x = 1.
    WIDGET_TRIANGULAR,         // Targets at the top, lower left and lower right of a triangle in the unit circle.
    WIDGET_PARAMETRIC_AXIS,    // Targets to the left, right, bottom and top of a square from -1 to 1.
    WIDGET_PARAMETRIC_CORNERS, // Targets at its lower left, lower right, upper left and upper right.
} WidgetKind;

// In the order of WidgetKind.
#define WIDGET_KIND_NAMES "none", "linear", "bilinear", "triangular", "parametric_axis", "parametric_corners"

enum { WIDGET_MOST_TARGETS = 4 };

typedef struct {
    float of[WIDGET_MOST_TARGETS];
} WidgetWeights;

// How many targets it has room for.
size_t widget_places(WidgetKind kind);
// Where the handle gives the target in this place a weight of 1.
Vec2 widget_place(WidgetKind kind, size_t place);
// The handle, brought within the widget's outline.
Vec2 widget_clamp(WidgetKind kind, Vec2 handle);
// Each lies from 0 to 1 and is continuous in the handle. At (0, 0) all are 0.
WidgetWeights widget_weights(WidgetKind kind, Vec2 handle);
