// Makes room for cloth wherever a body runs into itself, a prop or another character.
#include "geo/contact/deintersect.h"
#include "base/list.h"
#include "nodes/body/body.h"

#include <string.h>

static const float GAP_SHARE = 0.007F, FALLOFF_SHARE = 0.007F; // Of the body's size.
enum { NOTABLE_CUTS = 20 };

struct PlushParams {
    float gap, falloff;
    int iterations;
    PlushPainted freedom;
};

// The body, the other characters and the props, in that order.
static const char *const POSE_PORTS[] = {"in", "others", "props"};
static const char *const REST_PORTS[] = {"rest", "others_rest", "props_rest"};
enum { PROPS = 2 };

typedef struct {
    PlushValue value;
    TriMesh body; // The first of the three alone.
    const DeintersectRest *learnt;
} Rest;

static PlushValue gather(PlushCook *cook, const char *const *ports)
{
    PlushValue all = {0};
    for (size_t i = 0; i < COUNT_OF(POSE_PORTS); i++) {
        const PlushValue *value = plush_input(cook, ports[i]);
        for (size_t p = 0; p < value->part_count; p++)
            if (i != PROPS || !part_is_hollow(&value->parts[p]))
                plush_value_add(plush_scratch(cook), &all, &value->parts[p]);
    }
    return all;
}

static const Rest *learn(PlushCook *cook, const char *const *ports)
{
    PlushArena *arena = plush_scratch(cook);
    Rest *rest = PLUSH_NEW(arena, Rest, 1);
    rest->value = gather(cook, ports);
    TriMesh mesh = body_mesh(arena, &rest->value, value_origin(&rest->value));
    rest->body = trimesh_of_value(arena, plush_input(cook, ports[0]), mesh.origin);
    rest->learnt = deintersect_prepare(arena, &mesh, body_length(&rest->body, 0, 1));
    return rest;
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    return learn(cook, REST_PORTS);
}

static const float *freedom_of(PlushCook *cook, const PlushParams *params, const PlushValue *all)
{
    size_t own = plush_input(cook, "in")->part_count, moving = own + plush_input(cook, "others")->part_count;
    float *freedom = PLUSH_NEW(plush_scratch(cook), float, value_point_count(all)), *next = freedom;
    for (size_t p = 0; p < moving; p++) {
        PlushPainted painted = p < own ? params->freedom : (PlushPainted){1};
        const float *values = plush_painted(cook, &all->parts[p], painted);
        if (!values)
            return NULL;
        for (size_t i = 0; i < all->parts[p].point_count; i++)
            *next++ = clampf(values[i], 0, 1);
    }
    return freedom;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    if (value_point_count(plush_input(cook, "in")) == 0) {
        *plush_output(cook, "out") = *plush_input(cook, "in");
        *plush_output(cook, "others") = *plush_input(cook, "others");
        return true;
    }
    const Rest *rest = plush_prepared(cook);
    PlushValue all = gather(cook, POSE_PORTS);
    const float *freedom = rest ? freedom_of(cook, params, &all) : NULL;
    if (!freedom)
        return false;
    if (!value_is_pose_of(&all, &rest->value))
        rest = learn(cook, POSE_PORTS);

    Vec3d origin = value_origin(&all);
    Vec3 *points = PLUSH_COPY(arena, Vec3, value_points_about(arena, &all, origin), value_point_count(&all));
    DeintersectOptions options = {body_length(&rest->body, params->gap, GAP_SHARE),
                                  body_length(&rest->body, params->falloff, FALLOFF_SHARE), params->iterations,
                                  freedom};
    size_t cuts = deintersect(arena, rest->learnt, options, points);
    bool has_props = all.part_count > plush_input(cook, "in")->part_count + plush_input(cook, "others")->part_count;
    if (cuts > NOTABLE_CUTS)
        plush_warn(cook, "%zu pairs of triangles still cross: look for a wrung joint, %sor a limb that is buried whole",
                   cuts, has_props ? "a prop that cuts deep, " : "");
    const Vec3 *theirs = output_moved(cook, "out", plush_input(cook, "in"), points, origin);
    output_moved(cook, "others", plush_input(cook, "others"), theirs, origin);
    return true;
}

PLUSH_NODE(deintersect) = {
    .doc = "Moves a body out of itself, leaving a gap for cloth. Each side gives way by half. Frames are solved apart, "
           "the topology stays, and so do points away from any contact.",
    .inputs =
        {
            {"in", PLUSH_MESH, "The body: one or more closed meshes."},
            {"others", PLUSH_MESH, "Other characters. They and the body each give way by half.", .optional = true},
            {"props", PLUSH_MESH, "Closed, hard things, to which the body gives way in full unless they are `hollow`.",
             .optional = true},
            {"rest", PLUSH_MESH, "The body at rest, which tells its own creases from contacts.", .optional = true,
             .at_start = true, .like = "in"},
            {"others_rest", PLUSH_MESH, "The other characters at rest.", .optional = true, .at_start = true,
             .like = "others"},
            {"props_rest", PLUSH_MESH, "The props at rest.", .optional = true, .at_start = true, .like = "props"},
        },
    .outputs =
        {
            {"out", PLUSH_MESH, "The body."},
            {"others", PLUSH_MESH, "The other characters, having given way."},
        },
    .params =
        {
            PLUSH_FLOAT(gap, .range = {0, 1000}, .unit = "m",
                        .doc = "Room to leave. 0 scales with the body: 10 mm on an adult."),
            PLUSH_FLOAT(falloff, .range = {0, 1000}, .unit = "m",
                        .doc = "How far a dent spreads before it fades to a third. 0 scales with the body."),
            PLUSH_INT(iterations, .value = 5, .range = {1, 1000},
                      .doc = "Rounds of finding contacts and relaxing. Up to twice as many again follow while faces "
                             "still cross."),
            PLUSH_PAINTED(freedom, .value = 1, .range = {0, 1},
                          .doc = "How readily each point gives way. At 0 it stays, and what it touches moves in full."),
        },
    .cached = true,
    .prepare = prepare,
    .cook = cook,
};
