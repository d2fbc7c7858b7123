// Picks out of a set the props that a character can touch.
#include "geo/bvh/bvh.h"
#include "nodes/body/body.h"

static const float DISTANCE_SHARE = 0.25F; // Of the body's size: a skirt flares.
static const float MOST_SURROUND = 0.4F;   // A winding number. At a half, inside and outside change places.
static const float CORE_SHARE = 0.6F;      // Of the box around the body, which leaves out feet that dip into a floor.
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

typedef struct {
    PlushValue near;   // The meshes that come near, as they are when they first do.
    PlushValue hollow; // Those of them that surround the body at some time.
} Found;

// How far a mesh spreads around the whole body: 1 for a room, nearly a half for an open floor, and 0 for a solid.
static float surround_of(PlushArena *arena, const PlushPart *part, Vec3d origin, Box body)
{
    TriMesh mesh = trimesh_of_part(arena, part);
    mesh.points = plush_part_points_about(arena, part, origin);
    if (mesh.triangle_count == 0)
        return 0;
    const Winding *winding = winding_build(arena, bvh_of_triangles(arena, &mesh));
    Vec3 half = vec3_scale(box_size(body), CORE_SHARE / 2);
    float least = 1;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 out = {corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y, corner & 4 ? half.z : -half.z};
        least = minf(least, fabsf(winding_at(winding, vec3_add(box_centre(body), out))));
    }
    return least;
}

// Takes the meshes that surround the body most, until the rest cannot be mistaken for a solid that buries it.
static void find_hollow(PlushArena *arena, PlushArena *sample, const PlushValue *set, Vec3d origin, Box body,
                        Found *found)
{
    const PlushValue *near = &found->near;
    float *surrounds = PLUSH_NEW(sample, float, near->part_count);
    double sum = 0;
    for (size_t p = 0; p < near->part_count; p++) {
        const PlushPart *part = plush_value_find(set, near->parts[p].name);
        if (part && !plush_part_find(part, "hollow") && !plush_value_find(&found->hollow, part->name))
            sum += surrounds[p] = surround_of(sample, part, origin, body);
    }
    while (sum > MOST_SURROUND) {
        size_t most = 0;
        for (size_t p = 1; p < near->part_count; p++)
            most = surrounds[p] > surrounds[most] ? p : most;
        plush_value_add(arena, &found->hollow, &near->parts[most]);
        sum -= surrounds[most];
        surrounds[most] = 0;
    }
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook), *sample = plush_arena_create(arena);
    Found *found = PLUSH_NEW(arena, Found, 1);
    PlushValue *near = &found->near;
    const PlushValue *first = plush_needed(cook, "near", 0);
    TriMesh mesh = trimesh_of_value(sample, first, value_origin(first));
    float distance = body_length(&mesh, params->distance, DISTANCE_SHARE);
    for (size_t s = 0; plush_needed(cook, "near", s); s++) {
        size_t next = plush_needed(cook, "near", s + 1) ? s + 1 : s;
        const PlushValue *body = plush_needed(cook, "near", s), *set = plush_needed(cook, "set", s);
        const PlushValue *later = plush_needed(cook, "set", next);
        Vec3d origin = value_origin(body);
        plush_arena_clear(sample);
        Box now = box_about(sample, body, origin);
        Box room = box_join(now, box_about(sample, plush_needed(cook, "near", next), origin));
        for (size_t p = 0; p < set->part_count; p++) {
            const PlushPart *part = &set->parts[p];
            if (part->kind == PLUSH_MESH && !plush_value_find(near, part->name) &&
                sweeps_through(sample, part, later->part_count == set->part_count ? &later->parts[p] : part, origin,
                               box_pad(room, distance)))
                plush_value_add(arena, near, part);
        }
        if (value_point_count(body) > 0)
            find_hollow(arena, sample, set, origin, now, found);
    }
    plush_arena_destroy(sample);
    return found;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    if (in->part_count == 0)
        return true;
    const Found *found = plush_prepared(cook);
    for (size_t p = 0; found && p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        if (part.kind != PLUSH_MESH || !plush_value_find(&found->near, part.name))
            continue;
        if (plush_value_find(&found->hollow, part.name))
            *(float *)plush_part_new_attribute(arena, &part, "hollow", PLUSH_ON_PART, PLUSH_TYPE_FLOAT) = 1;
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return found != NULL;
}

PLUSH_NODE(nearby) = {
    .doc = "Keeps the meshes that come near a character at any time in the shot. They are the same on every frame, so "
           "a solver can take them as colliders. Rooms, and open floors and walls, get `hollow` unless they have it.",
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
