// Picks out of a set the props that a character can touch.
#include "nodes/body/body.h"

static const float DISTANCE_SHARE = 0.25F; // Of the body's size: a skirt flares.
enum { MOST_SAMPLES = 48 };

struct PlushParams {
    float distance;
    int every;
};

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    PlushRange range = plush_needs_range(needs);
    double step = fmax(params->every, ceil((range.last - range.first) / (MOST_SAMPLES - 1)));
    for (int sample = 0; sample < MOST_SAMPLES; sample++) {
        double frame = fmin(range.first + sample * step, range.last);
        plush_need(needs, "set", 0, frame);
        plush_need(needs, "near", 0, frame);
        if (frame == range.last)
            break;
    }
    plush_need_now(needs, "in", 0);
}

static Box box_about(PlushArena *arena, const PlushValue *value, Vec3d origin)
{
    return box_of_points(value_points_about(arena, value, origin), value_point_count(value));
}

// Face by face, so that the walls of a room do not count as near for enclosing the character.
static bool sweeps_through(PlushArena *arena, const PlushPart *from, const PlushPart *to, Vec3d origin, Box room)
{
    if (!part_is_pose_of(to, from))
        to = from;
    const Vec3 *starts = plush_part_points_about(arena, from, origin),
               *ends = plush_part_points_about(arena, to, origin);
    for (size_t f = 0; f < from->face_count; f++) {
        Box swept = BOX_EMPTY;
        for (int32_t c = from->starts[f]; c < from->starts[f + 1]; c++)
            swept = box_add(box_add(swept, starts[from->corners[c]]), ends[from->corners[c]]);
        if (box_overlaps(swept, room))
            return true;
    }
    return false;
}

// The meshes that come near, as they are when they first do.
static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook), *sample = plush_arena_create(arena);
    PlushValue *near = PLUSH_NEW(arena, PlushValue, 1);
    const PlushValue *first = plush_needed(cook, "near", 0);
    TriMesh mesh = trimesh_of_value(sample, first, value_origin(first));
    float distance = body_length(&mesh, params->distance, DISTANCE_SHARE);
    for (size_t s = 0; plush_needed(cook, "near", s); s++) {
        size_t next = plush_needed(cook, "near", s + 1) ? s + 1 : s;
        const PlushValue *body = plush_needed(cook, "near", s), *set = plush_needed(cook, "set", s);
        const PlushValue *later = plush_needed(cook, "set", next);
        Vec3d origin = value_origin(body);
        plush_arena_clear(sample);
        Box room =
            box_join(box_about(sample, body, origin), box_about(sample, plush_needed(cook, "near", next), origin));
        for (size_t p = 0; p < set->part_count; p++) {
            const PlushPart *part = &set->parts[p];
            if (part->kind == PLUSH_MESH && !plush_value_find(near, part->name) &&
                sweeps_through(sample, part, later->part_count == set->part_count ? &later->parts[p] : part, origin,
                               box_pad(room, distance)))
                plush_value_add(arena, near, part);
        }
    }
    plush_arena_destroy(sample);
    return near;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    const PlushValue *in = plush_input(cook, "in");
    if (in->part_count == 0)
        return true;
    const PlushValue *near = plush_prepared(cook);
    for (size_t p = 0; near && p < in->part_count; p++)
        if (in->parts[p].kind == PLUSH_MESH && plush_value_find(near, in->parts[p].name))
            plush_value_add(plush_scratch(cook), plush_output(cook, "out"), &in->parts[p]);
    return near != NULL;
}

PLUSH_NODE(nearby) = {
    .doc = "Keeps the meshes that come near a character at any time in the shot. They are the same on every frame, so "
           "a solver can take them as colliders.",
    .inputs =
        {
            {"in", PLUSH_ANY, "Props, or other characters."},
            {"near", PLUSH_MESH, "The character."},
            {"set", PLUSH_ANY, "Stand-ins of the same names, to search in their place.", .optional = true,
             .like = "in"},
        },
    .outputs = {{"out", PLUSH_MESH, "Those that come near."}},
    .params =
        {
            PLUSH_FLOAT(distance, .range = {0, 1e6}, .unit = "m", .prepared = true,
                        .doc = "From the box around the character. 0 scales with the body: 0.3 m on an adult."),
            PLUSH_INT(every, .value = 10, .range = {1, 100000}, .unit = "frames",
                      .doc = "How often to look, up to 48 times. The motion in between is taken as straight."),
        },
    .needs = needs,
    .prepare = prepare,
    .cook = cook,
};
