// Points that are let go where pieces part.
#include "geo/attribute.h"
#include "nodes/fracture/rigid_state.h"
#include "sim/rigid/touch.h"

static const double MOST_TRIES = 2e7;
static const float UNRELEASED = -1;

struct PlushParams {
    float spacing, distance, separation, lifetime;
    int seed;
};

typedef struct {
    TouchList touches;
    Vec3 *colors; // Of each touch; NULL if no piece has any.
} Seams;

static Vec3 *colors_of(PlushArena *arena, const PlushValue *pieces, const TriMesh *mesh, const TouchList *touches)
{
    Vec3 *colors = NULL;
    PlushAttribute of_faces = {0};
    for (size_t i = 0; i < touches->count; i++) {
        const Touch *touch = &touches->items[i];
        const PlushPart *piece = &pieces->parts[touch->piece];
        const PlushAttribute *color = plush_part_find(piece, "Cd");
        if (!color || color->type != PLUSH_TYPE_VEC3)
            continue;
        if (i == 0 || touch[-1].piece != touch->piece)
            of_faces = attribute_promote(arena, piece, color, PLUSH_ON_FACE, REDUCE_MEAN);
        colors = colors ? colors : PLUSH_NEW(arena, Vec3, touches->count);
        colors[i] = ((const Vec3 *)of_faces.items)[mesh->faces[touch->triangle]];
    }
    return colors;
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *pieces = plush_input(cook, "in");
    TriMesh mesh = trimesh_of_value(arena, pieces, value_origin(pieces));
    double tries = trimesh_area(&mesh) / params->spacing / params->spacing;
    if (tries > MOST_TRIES) {
        plush_fail(cook, "a `spacing` of %g m would make %.0f points: the limit is %.0f", params->spacing, tries,
                   MOST_TRIES);
        return NULL;
    }
    Seams *seams = PLUSH_NEW(arena, Seams, 1);
    seams->touches = touches_find(arena, &mesh, params->distance, params->spacing, (uint64_t)params->seed);
    seams->colors = colors_of(arena, pieces, &mesh, &seams->touches);
    return seams;
}

// Where a piece has carried a place. One with no point has not moved.
static Vec3 carried(const Motions *motions, int32_t piece, Vec3 place)
{
    int32_t point = motions->of_part[piece];
    return point < 0 ? place
                     : vec3_add(motions->centres[point],
                                quat_apply(motions->turns[point], vec3_sub(place, motions->rest[point])));
}

static PlushPart living_points(PlushArena *arena, const Seams *seams, const Motions *motions, Vec3 shift,
                               const float *ages, float lifetime)
{
    IndexList living = {0};
    for (size_t i = 0; i < seams->touches.count; i++)
        if (ages[i] >= 0 && ages[i] < lifetime)
            LIST_PUSH(arena, &living, (int32_t)i);
    PlushPart part = {"/debris_source", PLUSH_POINTS, motions->origin};
    Vec3 *places = plush_part_new_points(arena, &part, living.count);
    Vec3 *velocities = plush_part_new_attribute(arena, &part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    Vec3 *colors = seams->colors ? plush_part_new_attribute(arena, &part, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3) : NULL;
    float *own_ages = plush_part_new_attribute(arena, &part, "age", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    float *lives = plush_part_new_attribute(arena, &part, "life", PLUSH_ON_POINT, PLUSH_TYPE_FLOAT);
    int32_t *ids = plush_part_new_attribute(arena, &part, "id", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    for (size_t i = 0; i < living.count; i++) {
        const Touch *touch = &seams->touches.items[ids[i] = living.items[i]];
        int32_t point = motions->of_part[touch->piece];
        places[i] = carried(motions, touch->piece, vec3_add(touch->place, shift));
        if (point >= 0)
            velocities[i] = vec3_add(motions->velocities[point],
                                     vec3_cross(motions->spins[point], vec3_sub(places[i], motions->centres[point])));
        if (colors)
            colors[i] = seams->colors[ids[i]];
        own_ages[i] = ages[ids[i]];
        lives[i] = lifetime;
    }
    return part;
}

// `before` is NULL on the start frame.
static bool advance(PlushCook *cook, const PlushParams *params, const float *before)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *pieces = plush_input(cook, "in");
    const Seams *seams = plush_prepared(cook);
    Motions motions;
    if (!seams || !motions_of_points(cook, plush_input(cook, "points"), pieces, &motions))
        return false;
    Vec3 shift = vec3_from(vec3d_sub(value_origin(pieces), motions.origin));
    PlushPart memory = {"/ages", PLUSH_POINTS};
    float *ages = plush_part_new_array(arena, &memory, "age", PLUSH_TYPE_FLOAT, seams->touches.count);
    float seconds = (float)(1 / plush_fps(cook));
    for (size_t i = 0; i < seams->touches.count; i++) {
        const Touch *touch = &seams->touches.items[i];
        Vec3 place = vec3_add(touch->place, shift);
        if (before && before[i] >= 0)
            ages[i] = before[i] < params->lifetime ? before[i] + seconds : before[i];
        else
            ages[i] = vec3_distance(carried(&motions, touch->piece, place), carried(&motions, touch->other, place)) >
                              params->separation
                          ? 0
                          : UNRELEASED;
    }
    PlushPart living = living_points(arena, seams, &motions, shift, ages, params->lifetime);
    plush_value_add(arena, plush_output(cook, "out"), &living);
    plush_value_add(arena, plush_output(cook, "ages"), &memory);
    return true;
}

static bool start(PlushCook *cook, const PlushParams *params)
{
    return !plush_input(cook, "in")->part_count || advance(cook, params, NULL);
}

static bool step(PlushCook *cook, const PlushParams *params)
{
    const PlushValue *memory = plush_previous(cook, "ages");
    if (!memory->part_count)
        return true;
    const PlushAttribute *ages = plush_part_find(memory->parts, "age");
    const Seams *seams = plush_prepared(cook);
    if (seams && seams->touches.count != ages->count)
        return plush_fail(cook, "`spacing`, `distance` and `seed` cannot change over time");
    return seams && advance(cook, params, ages->items);
}

// clang-format off
PLUSH_NODE(debris_source) = {
    .doc = "Scatters points where pieces touch, and lets each go for a while once the two faces have parted.",
    .inputs = {{"in", PLUSH_MESH, "The pieces at rest.", .at_start = true},
               {"points", PLUSH_POINTS, "How they move, from rigid_solve."}},
    .outputs = {{"out", PLUSH_POINTS, "Those that are alive, riding on their pieces, with `v`, `age`, `life`, `id` and "
                                      "any `Cd`."},
                {"ages", PLUSH_POINTS, "The solver's memory: the age of each `id`, or -1 until it is let go."}},
    .params = {
        PLUSH_FLOAT(spacing, .value = 0.03, .range = {1e-6, 1e6}, .unit = "m", .prepared = true,
                    .doc = "Between the points."),
        PLUSH_FLOAT(distance, .value = 0.002, .range = {1e-6, 1e3}, .unit = "m", .prepared = true,
                    .doc = "The widest gap at which faces count as touching."),
        PLUSH_FLOAT(separation, .value = 0.01, .range = {0, 1e6}, .unit = "m", .doc = "How far they must part."),
        PLUSH_FLOAT(lifetime, .value = 0.4, .range = {0, 1e6}, .unit = "s", .doc = "How long a point then lasts."),
        PLUSH_INT(seed, .prepared = true, .doc = "Picks other places."),
    },
    .cached = true,
    .prepare = prepare,
    .cook = start,
    .step = step,
};
// clang-format on
