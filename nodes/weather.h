// The parameters that mean the same in every solver.
#pragma once

#include "plush/node.h"

// clang-format off
#define GRAVITY_PARAM                                                                                                  \
    PLUSH_VEC3(gravity, .vector = {0, -9.81, 0}, .range = {-1e4, 1e4}, .unit = "m/s^2", .doc = "Its pull.")

#define GROUND_PARAMS                                                                                                  \
    PLUSH_BOOL(ground, .value = true, .doc = "A level floor without end."),                                            \
    PLUSH_DOUBLE(ground_height, .range = {-1e7, 1e7}, .unit = "m", .doc = "Where it lies.")

#define WIND_PARAM PLUSH_VEC3(wind, .range = {-1e3, 1e3}, .unit = "m/s", .doc = "The air's mean velocity.")

#define GUST_PARAMS                                                                                                    \
    PLUSH_FLOAT(gust, .range = {0, 10}, .doc = "How far the wind strays, as a share of its speed."),                   \
    PLUSH_FLOAT(gust_size, .value = 1, .range = {1e-3, 1e4}, .unit = "m", .doc = "The width of a gust."),              \
    PLUSH_INT(seed, .doc = "Picks other gusts.")

#define WIND_PRESETS                                                                                                   \
    {"breeze", "{wind: [2, 0, 0], gust: 0.5, gust_size: 1}"},                                                          \
    {"windy", "{wind: [6, 0, 0], gust: 0.6, gust_size: 1.5}"},                                                         \
    {"gale", "{wind: [15, 0, 0], gust: 0.7, gust_size: 2}"}
// clang-format on
