// Lifts cloth off the skin that shows through it.
#include "geo/contact/push_out.h"
#include "nodes/body/body.h"

static const float DISTANCE_SHARE = 0.001F; // Of the skin's size.

struct PlushParams {
    float gap, softness, limit, stretch_error;
    int spread;
    bool keep_apart;
};

typedef struct {
    TriMesh mesh;
    const Bvh *bvh;
} Skin;

static const Skin *skin_of(PlushArena *arena, const PlushValue *value)
{
    Skin *skin = PLUSH_NEW(arena, Skin, 1);
    skin->mesh = body_mesh(arena, value, value_origin(value));
    skin->bvh = bvh_of_triangles(arena, &skin->mesh);
    return skin;
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    return skin_of(plush_scratch(cook), plush_input(cook, "rest"));
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *skin = plush_input(cook, "skin");
    if (in->part_count == 0 || skin->part_count == 0) {
        *plush_output(cook, "out") = *in;
        return true;
    }
    const Skin *rest = value_is_pose_of(skin, plush_input(cook, "rest")) ? plush_prepared(cook) : skin_of(arena, skin);
    if (!rest)
        return false;
    TriMesh posed = rest->mesh;
    Vec3d origin = value_origin(in);
    posed.points = value_points_about(arena, skin, origin);
    Solid solid = solid_of(arena, &posed, bvh_posed(arena, rest->bvh, posed.points));

    float distance = body_length(&rest->mesh, params->gap, DISTANCE_SHARE);
    Vec3 *points = PLUSH_COPY(arena, Vec3, value_points_about(arena, in, origin), value_point_count(in));
    bool needs_edges = params->spread > 0 || params->stretch_error > 0;
    for (size_t p = 0, first = 0; p < in->part_count; first += in->parts[p++].point_count) {
        Adjacency neighbours = needs_edges ? part_neighbours(arena, &in->parts[p]) : (Adjacency){0};
        PushOptions options = {distance,    params->softness * distance, params->spread,
                               &neighbours, params->limit * distance,    params->stretch_error};
        push_out(arena, &solid, options, points + first, in->parts[p].point_count);
    }
    if (params->keep_apart) {
        TriMesh before = trimesh_of_value(arena, in, origin);
        push_take_back(arena, &before, points);
    }
    output_moved(cook, "out", in, points, origin);
    return true;
}

PLUSH_NODE(push_out) = {
    .doc = "Moves points that are inside the skin, or too near it, out to a distance. Points that are trapped where "
           "the skin runs through itself stay inside.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "Cloth, or anything else."},
            {"skin", PLUSH_MESH, "The solid. It may have holes."},
            {"rest", PLUSH_MESH, "The skin at rest.", .optional = true, .at_start = true, .like = "skin"},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The same parts.", .like = "in"}},
    .params =
        {
            PLUSH_FLOAT(gap, .range = {0, 1000}, .unit = "m",
                        .doc = "The least room to leave. 0 scales with the skin: 1.3 mm on an adult."),
            PLUSH_FLOAT(softness, .range = {0, 100},
                        .doc = "Spreads pushed points over this many gaps more, so that layers keep their order."),
            PLUSH_FLOAT(limit, .range = {0, 1000}, .doc = "The furthest that a point moves, in gaps. 0 is no limit."),
            PLUSH_FLOAT(stretch_error, .range = {0, 1},
                        .doc = "Eases the pushes so that no edge changes its length by more than about this share. 0 "
                               "is no limit."),
            PLUSH_BOOL(keep_apart, .doc = "Leaves points where they are if moving them would make faces cross."),
            PLUSH_INT(spread, .range = {0, 100}, .doc = "Rings of neighbours that a pushed point takes along."),
        },
    .prepare = prepare,
    .cook = cook,
};
