// Carries geometry along with other geometry.
#include "geo/deform/capture.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    int samples;
    float distance;
    bool rigid_curves;
    Region region;
};

// Every point of `in`, bound about the origin of `rest`.
static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *rest = plush_input(cook, "rest");
    size_t count = value_point_count(in);
    Vec3 *places = PLUSH_COPY(arena, Vec3, value_points_about(arena, in, value_origin(rest)), count), *own = places;
    for (const PlushPart *part = in->parts; part < in->parts + in->part_count; own += part++->point_count)
        for (size_t curve = 0; params->rigid_curves && part->kind == PLUSH_CURVES && curve < part->face_count; curve++)
            for (int32_t i = part->starts[curve]; i < part->starts[curve + 1]; i++)
                own[i] = own[part->starts[curve]];
    Capture capture = capture_bind(arena, rest, value_origin(rest), places, count, (size_t)params->samples,
                                   params->distance > 0 ? params->distance : INFINITY);
    return PLUSH_COPY(arena, Capture, &capture, 1);
}

// Vectors on points turn with them. So do normals, which on a mesh follow its surface instead.
static void turn_attributes(Edit *edit, const Motion *motions)
{
    const PlushPart before = edit->part;
    for (const PlushAttribute *own = before.attributes; own < before.attributes + before.attribute_count; own++) {
        if (own->domain != PLUSH_ON_POINT ||
            !(own->type == PLUSH_TYPE_VECTOR || (own->type == PLUSH_TYPE_NORMAL && before.kind != PLUSH_MESH)))
            continue;
        PlushAttribute turned = *own;
        Vec3 *vectors = PLUSH_NEW_RAW(edit->arena, Vec3, own->count);
        for (size_t i = 0; i < own->count; i++)
            vectors[i] = mat3_apply(motions[i].turn, ((const Vec3 *)own->items)[i]);
        turned.items = vectors;
        attribute_lay(edit->arena, &edit->part, turned, edit_weights(edit, PLUSH_ON_POINT));
    }
}

static bool change(Edit *edit)
{
    const Motion *motions = edit->context;
    motions += value_point_count(&(PlushValue){edit->index, plush_input(edit->cook, "in")->parts});
    turn_attributes(edit, motions);
    Vec3d origin = value_origin(plush_input(edit->cook, "rest"));
    edit_move(edit, motions_apply(edit->arena, motions, &edit->part, origin, edit->part.origin), 1);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *rest = plush_input(cook, "rest"), *driver = plush_input(cook, "driver");
    const Capture *capture = check_same_points(cook, driver, "`driver`", rest, "`rest`") ? plush_prepared(cook) : NULL;
    if (!capture)
        return false;
    const Motion *motions = capture_motions(arena, capture, value_points_about(arena, rest, value_origin(rest)),
                                            value_points_about(arena, driver, value_origin(rest)));
    return edit_parts(cook, params, &params->region, motions, change);
}

PLUSH_NODE(point_deform) = {
    .doc = "Moves each point with the nearest points of a driver, each of which turns with its own neighbours.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What to deform, lined up with `rest`."},
               {"driver", PLUSH_GEOMETRY, "What moves."},
               {"rest", PLUSH_GEOMETRY, "The driver at rest.", .optional = true, .at_start = true, .like = "driver"}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Deformed, with its vectors and normals turned.", .like = "in"}},
    .params =
        {
            PLUSH_INT(samples, .value = 10, .range = {1, CAPTURE_MOST_DRIVERS}, .prepared = true,
                      .doc = "How many of the driver's points each follows. More are smoother."),
            PLUSH_FLOAT(distance, .range = {0, 1e9}, .unit = "m", .prepared = true,
                        .doc = "Points further than this from the driver's stay still. 0 has no limit."),
            PLUSH_BOOL(rigid_curves, .prepared = true, .doc = "Each curve follows what its root does."),
            REGION_PARAMS,
        },
    .prepare = prepare,
    .cook = cook,
};
