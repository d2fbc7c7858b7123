// Moving air, and what it does to sheets and strands.
#pragma once

#include "value/volume.h"

#define AIR_DENSITY 1.2F // kg/m^3

// All zero is still air.
typedef struct {
    Vec3 velocity;   // m/s
    float gust;      // How far the velocity strays, as a share of its speed.
    float gust_size; // Metres across. Gusts travel with the wind.
    int seed;
    const Volume *volumes; // Vector volumes in m/s, which add to the rest.
    size_t volume_count;
} Wind;

bool wind_blows(const Wind *wind);
// The air's velocity at `origin` + `place`, at a time in seconds.
Vec3 wind_at(const Wind *wind, Vec3d origin, Vec3 place, double time);
// One for each place, on all threads.
Vec3 *wind_at_each(PlushArena *arena, const Wind *wind, Vec3d origin, const Vec3 *places, size_t count, double time);
// Gives the wind every part of `value` as a volume. Fails, naming the part, on one that does not hold vectors.
bool wind_set_volumes(PlushArena *arena, Wind *wind, const PlushValue *value, PlushError *error);

// What a sheet of `density` kg/m^2 gains in velocity over `seconds`, from air that passes it at `flow`. The pressure
// on a flat plate is split into its parts along and across the flow, which `drag` and `lift` scale. However light the
// sheet, it never overtakes the air.
static inline Vec3 wind_on_sheet(Vec3 flow, Vec3 unit_normal, float drag, float lift, float density, float seconds)
{
    float speed = vec3_length(flow), through = vec3_dot(flow, unit_normal);
    if (speed < 1e-9F)
        return (Vec3){0};
    float rate = 0.5F * AIR_DENSITY * speed * seconds / density;
    float push = through * rate / (1 + rate * maxf(drag, lift));
    Vec3 along = vec3_scale(flow, through / (speed * speed));
    return vec3_add_scaled(vec3_scale(along, push * drag), vec3_sub(unit_normal, along), push * lift);
}
