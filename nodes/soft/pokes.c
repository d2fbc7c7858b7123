#include "nodes/soft/pokes.h"

#include <string.h>

static const float DEFAULT_RADIUS = 3; // Edges.
static const float UNREACHED = 1e30F;  // Stands for INFINITY, which an output cannot hold.

void *value_gather(PlushArena *arena, const PlushValue *value, const char *name, PlushType type, bool *found)
{
    size_t size = plush_type_size(type);
    char *all = plush_arena_alloc(arena, value_point_count(value), size, true), *next = all;
    for (size_t p = 0; p < value->part_count; next += size * value->parts[p++].point_count) {
        const void *items = plush_part_items(&value->parts[p], name, PLUSH_ON_POINT, type);
        if (items)
            memcpy(next, items, size * value->parts[p].point_count);
        if (items && found)
            *found = true;
    }
    return all;
}

static Vec3 place_of(const Poking *poking, const PlushData *poke, const char *key)
{
    const PlushData *numbers = plush_data_find(poke, key)->items;
    return vec3_from(vec3d_sub((Vec3d){numbers[0].number, numbers[1].number, numbers[2].number}, poking->origin));
}

// 1 in the step that follows the poke's frame.
static double age_of(const Poking *poking, const PlushData *poke)
{
    return ceil(plush_frame(poking->cook) - plush_data_number(poke, "frame"));
}

static bool is_acting(const Poking *poking, const PlushData *poke)
{
    return age_of(poking, poke) >= 1 && age_of(poking, poke) <= plush_data_number(poke, "frames");
}

static float *recall(const Poking *poking, const char *name)
{
    bool found = false;
    float *values =
        value_gather(plush_scratch(poking->cook), plush_previous(poking->cook, "out"), name, PLUSH_TYPE_FLOAT, &found);
    return found ? values : NULL;
}

static const float *remember(Poking *poking, const char *name, const float *values)
{
    LIST_PUSH(plush_scratch(poking->cook), &poking->memories, (Memory){name, values});
    return values;
}

static float *distances_from(const Poking *poking, const uint8_t *sources)
{
    float *distances = field_distances(plush_scratch(poking->cook), poking->rest->points, poking->neighbours, sources);
    for (size_t i = 0; i < poking->rest->point_count; i++)
        distances[i] = minf(distances[i], UNREACHED);
    return distances;
}

// Through the body, from where the poke lands.
static float *land(const Poking *poking, const PlushData *poke)
{
    Vec3 at = place_of(poking, poke, "at");
    size_t nearest = 0;
    for (size_t i = 1; i < poking->rest->point_count; i++)
        if (vec3_distance(poking->state.points[i], at) < vec3_distance(poking->state.points[nearest], at))
            nearest = i;
    uint8_t *sources = PLUSH_NEW(plush_scratch(poking->cook), uint8_t, poking->rest->point_count);
    sources[nearest] = 1;
    return distances_from(poking, sources);
}

// It keeps hold of the same points for as long as it acts.
static const float *weights_of(Poking *poking, const PlushData *poke, const char *kind, size_t index)
{
    const char *name = plush_format(plush_scratch(poking->cook), ".%s%zu", kind, index);
    float *weights = recall(poking, name), radius = (float)plush_data_number(poke, "radius");
    if (!weights) {
        weights = land(poking, poke);
        radius = radius > 0 ? radius : DEFAULT_RADIUS * tets_mean_edge(poking->rest);
        for (size_t i = 0; i < poking->rest->point_count; i++)
            weights[i] = 1 - smoothstepf(0, radius, weights[i]);
    }
    return remember(poking, name, weights);
}

void pokes_push(Poking *poking, const PlushData *pushes, ShapeFrame *frame)
{
    Vec3 *gains = NULL;
    for (size_t p = 0; p < pushes->count; p++) {
        const PlushData *push = &pushes->items[p];
        if (!is_acting(poking, push))
            continue;
        const float *weights = weights_of(poking, push, "push", p);
        Vec3 gain = vec3_scale(plush_data_vec3(push, "velocity"), 1 / (float)plush_data_number(push, "frames"));
        gains = gains ? gains : PLUSH_NEW(plush_scratch(poking->cook), Vec3, poking->rest->point_count);
        for (size_t i = 0; i < poking->rest->point_count; i++)
            gains[i] = vec3_add_scaled(gains[i], gain, weights[i]);
    }
    frame->pushes = gains;
}

void pokes_drag(Poking *poking, const PlushData *drags, ShapeFrame *frame)
{
    Grip *grips = PLUSH_NEW(plush_scratch(poking->cook), Grip, drags->count);
    for (size_t d = 0; d < drags->count; d++) {
        const PlushData *drag = &drags->items[d];
        if (!is_acting(poking, drag))
            continue;
        double frames_left = fmax(plush_data_number(drag, "ease") - age_of(poking, drag), 0) + 1;
        grips[frame->grip_count++] =
            (Grip){weights_of(poking, drag, "drag", d), place_of(poking, drag, "to"), (float)(1 / frames_left)};
    }
    frame->grips = grips;
}

// How far each point is ahead of a new wave; NULL unless one starts now.
static float *start_wave(const Poking *poking, const PlushData *touch)
{
    if (plush_data_number(touch, "on_contact") == 0)
        return age_of(poking, touch) == 1 ? land(poking, touch) : NULL;
    bool is_pressed = age_of(poking, touch) >= 1 && memchr(poking->state.touched, 1, poking->rest->point_count);
    return is_pressed ? distances_from(poking, poking->state.touched) : NULL;
}

// Adds the wave to the frame, and remembers it unless this frame sees it out.
static Wave pass_wave(Poking *poking, const PlushData *touch, size_t index, const float *distances, float frame_seconds)
{
    PlushArena *arena = plush_scratch(poking->cook);
    size_t count = poking->rest->point_count;
    const char *name = plush_format(arena, ".arrival%zu", index);
    float speed = (float)plush_data_number(touch, "speed"), reach = (float)plush_data_number(touch, "reach");
    float *arrivals = recall(poking, name), *strengths = PLUSH_NEW(arena, float, count);
    bool is_new = !arrivals, goes_on = false;
    arrivals = is_new ? PLUSH_NEW(arena, float, count) : arrivals;
    Wave wave = {arrivals, strengths, (float)plush_data_number(touch, "seconds"), plush_data_vec3(touch, "stretch")};
    for (size_t i = 0; i < count; i++) {
        if (distances[i] == UNREACHED)
            continue;
        arrivals[i] = is_new ? distances[i] / speed : arrivals[i] - frame_seconds;
        strengths[i] = reach > 0 ? 1 - smoothstepf(0, reach, distances[i]) : 1;
        goes_on |= strengths[i] > 0 && arrivals[i] + wave.seconds > frame_seconds;
    }
    if (goes_on) {
        remember(poking, name, arrivals);
        remember(poking, plush_format(arena, ".touch%zu", index), distances);
    }
    return wave;
}

void pokes_touch(Poking *poking, const PlushData *touches, ShapeFrame *frame)
{
    PlushArena *arena = plush_scratch(poking->cook);
    Wave *waves = PLUSH_NEW(arena, Wave, touches->count);
    for (size_t t = 0; t < touches->count; t++) {
        const float *distances = recall(poking, plush_format(arena, ".touch%zu", t));
        distances = distances ? distances : start_wave(poking, &touches->items[t]);
        if (distances)
            waves[frame->wave_count++] = pass_wave(poking, &touches->items[t], t, distances, frame->seconds);
    }
    frame->waves = waves;
}
