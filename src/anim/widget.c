#include "anim/widget.h"

#define SINE_60 0.8660254F

static const struct {
    size_t count;
    Vec2 places[WIDGET_MOST_TARGETS];
} LAYOUTS[] = {
    [WIDGET_NONE] = {4},
    [WIDGET_LINEAR] = {4, {{1, 0}, {1, 0}, {1, 0}, {1, 0}}},
    [WIDGET_BILINEAR] = {2, {{-1, 0}, {1, 0}}},
    [WIDGET_TRIANGULAR] = {3, {{0, 1}, {-SINE_60, -0.5F}, {SINE_60, -0.5F}}},
    [WIDGET_PARAMETRIC_AXIS] = {4, {{-1, 0}, {1, 0}, {0, -1}, {0, 1}}},
    [WIDGET_PARAMETRIC_CORNERS] = {4, {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}},
};

size_t widget_places(WidgetKind kind) { return LAYOUTS[kind].count; }

Vec2 widget_place(WidgetKind kind, size_t place) { return LAYOUTS[kind].places[place]; }

// How far the handle lies towards the nearest side of the triangle: 0 at the centre, and 1 on the side.
static float triangle_reach(Vec2 handle)
{
    float reach = 0;
    for (size_t i = 0; i < widget_places(WIDGET_TRIANGULAR); i++)
        reach = maxf(reach, -2 * vec2_dot(handle, widget_place(WIDGET_TRIANGULAR, i)));
    return reach;
}

Vec2 widget_clamp(WidgetKind kind, Vec2 handle)
{
    switch (kind) {
    case WIDGET_NONE:
        return (Vec2){0};
    case WIDGET_LINEAR:
        return (Vec2){clampf(handle.x, 0, 1), 0};
    case WIDGET_BILINEAR:
        return (Vec2){clampf(handle.x, -1, 1), 0};
    case WIDGET_TRIANGULAR:
        return vec2_scale(handle, 1 / maxf(triangle_reach(handle), 1));
    default:
        return (Vec2){clampf(handle.x, -1, 1), clampf(handle.y, -1, 1)};
    }
}

static float weight_of(WidgetKind kind, Vec2 handle, Vec2 place)
{
    if (kind == WIDGET_TRIANGULAR) // Its barycentric coordinate, less the least of the three.
        return (2 * vec2_dot(handle, place) + triangle_reach(handle)) / 3;
    if (kind != WIDGET_PARAMETRIC_CORNERS)
        return vec2_dot(handle, place);
    // Bilinear where the ray through the handle leaves the square, and fading along it to the centre.
    float reach = maxf(fabsf(handle.x), fabsf(handle.y));
    return reach > 0 ? (reach + handle.x * place.x) * (reach + handle.y * place.y) / (4 * reach) : 0;
}

WidgetWeights widget_weights(WidgetKind kind, Vec2 handle)
{
    WidgetWeights weights = {0};
    for (size_t i = 0; i < widget_places(kind); i++)
        weights.of[i] = clampf(weight_of(kind, widget_clamp(kind, handle), widget_place(kind, i)), 0, 1);
    return weights;
}
