// Three directions at every point of a body, from its layers and a flow along them.
#include "nodes/soft/hints.h"

static const float FIBRE_LENGTH = 0.9F, FIBRE_WIDTH = 0.1F; // Edges.

struct PlushParams {
    Region region;
    PlushData hints;
    PlushVec3 around;
    PlushVec3d center;
    PlushVec2 helix;
    bool in_layers;
};

static const char *const DIRECTIONS[] = {"along", "across", "through"};

static Vec3 longest_axis(const TetMesh *mesh)
{
    Vec3 size = box_size(box_of_points(mesh->points, mesh->point_count));
    return size.x >= size.y && size.x >= size.z ? (Vec3){1, 0, 0}
           : size.y >= size.z                   ? (Vec3){0, 1, 0}
                                                : (Vec3){0, 0, 1};
}

static bool lay_hint(const Edit *edit, const PlushData *hint, uint8_t *held, Vec3 *flow)
{
    const char *attribute = plush_data_text(hint, "attribute");
    const Vec3 *paint = *attribute ? (const Vec3 *)point_numbers(edit, attribute, 3) : NULL;
    Vec3 direction = plush_data_vec3(hint, "direction");
    Choice choice;
    if ((*attribute && !paint) || !hint_choose(edit, hint, &choice))
        return false;
    bool is_given = vec3_length2(direction) > 0;
    if (!paint && !is_given && plush_data_find(hint, "at")->count < 2)
        return plush_fail(edit->cook, "a hint of flow needs a stroke of two or more places in `at`, a `direction` or "
                                      "an `attribute`");
    for (size_t i = 0; i < edit->part.point_count; i++) {
        Vec3 way = vec3_unit(paint ? paint[i] : is_given ? direction : choice.directions[i]);
        if (choice.chosen[i] && vec3_length2(way) > 0) {
            held[i] = 1;
            flow[i] = way;
        }
    }
    return true;
}

static bool spread_hints(const Edit *edit, const TetMesh *mesh, Vec3 *flow)
{
    uint8_t *held = PLUSH_NEW(edit->arena, uint8_t, mesh->point_count);
    for (size_t h = 0; h < edit->params->hints.count; h++)
        if (!lay_hint(edit, &edit->params->hints.items[h], held, flow))
            return false;
    float *values = PLUSH_NEW_RAW(edit->arena, float, mesh->point_count);
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < mesh->point_count; i++)
            values[i] = vec3_axis(flow[i], (int)axis);
        field_interpolate(edit->arena, mesh, held, values);
        for (size_t i = 0; i < mesh->point_count; i++)
            type_store(PLUSH_TYPE_VECTOR, flow, 3 * i + axis, values[i]);
    }
    return true;
}

static const Vec3 *find_flow(const Edit *edit, const TetMesh *mesh)
{
    const PlushParams *params = edit->params;
    Vec3 *flow = PLUSH_NEW(edit->arena, Vec3, mesh->point_count);
    bool circles = vec3_length2(params->around) > 0;
    if (params->hints.count > 0)
        return spread_hints(edit, mesh, flow) ? flow : NULL;
    if (!circles && plush_part_find(&edit->part, "along"))
        return (const Vec3 *)point_numbers(edit, "along", 3);
    Vec3 centre = vec3_from(vec3d_sub(params->center, edit->part.origin)), axis = longest_axis(mesh);
    for (size_t i = 0; i < mesh->point_count; i++)
        flow[i] = circles ? vec3_cross(params->around, vec3_sub(mesh->points[i], centre)) : axis;
    return flow;
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    TetMesh mesh = tets_of_part(&edit->part);
    const float *layers =
        plush_part_find(&edit->part, "layer") ? point_numbers(edit, "layer", 1) : field_layers(edit->arena, &mesh);
    const Vec3 *flow = layers ? find_flow(edit, &mesh) : NULL;
    if (!flow)
        return false;
    TriMesh surface = tets_surface(edit->arena, &mesh);
    const Vec3 *rise = tets_gradient(edit->arena, &mesh, layers),
               *normals = trimesh_point_normals(edit->arena, &surface);
    Vec3 *axes[3];
    for (int k = 0; k < 3; k++)
        axes[k] = plush_part_new_attribute(edit->arena, &edit->part, DIRECTIONS[k], PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    for (size_t i = 0; i < mesh.point_count; i++) {
        // A thin part has only one layer.
        Mat3 frame = field_frame(flow[i], vec3_length2(rise[i]) > 0 ? rise[i] : normals[i], params->in_layers);
        Quat turn =
            quat_from_axis(frame.z, lerpf(params->helix.x, params->helix.y, layers[i]) * (float)RADIANS_PER_DEGREE);
        axes[0][i] = quat_apply(turn, frame.x), axes[1][i] = quat_apply(turn, frame.y), axes[2][i] = frame.z;
    }
    return true;
}

// Three strokes through each point, the first twice as long as the others.
static PlushPart fibers_of(PlushArena *arena, const PlushPart *body, const Vec3 *const axes[3])
{
    static const Vec3 colours[] = {{0.9F, 0.08F, 0.05F}, {0.1F, 0.7F, 0.1F}, {0.1F, 0.2F, 0.9F}};
    PlushPart part = {plush_format(arena, "%s_fibers", body->name), PLUSH_CURVES, body->origin};
    TetMesh mesh = tets_of_part(body);
    size_t count = 3 * body->point_count;
    float edge = tets_mean_edge(&mesh);
    Vec3 *points = plush_part_new_points(arena, &part, 2 * count);
    int32_t *starts = plush_part_new_starts(arena, &part, count);
    Vec3 *paint = plush_part_new_attribute(arena, &part, "Cd", PLUSH_ON_FACE, PLUSH_TYPE_VEC3);
    *(float *)plush_part_new_attribute(arena, &part, "width", PLUSH_ON_PART, PLUSH_TYPE_FLOAT) = FIBRE_WIDTH * edge;
    starts[0] = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 half = vec3_scale(axes[i % 3][i / 3], FIBRE_LENGTH * edge / (i % 3 ? 4.0F : 2.0F));
        points[2 * i] = vec3_sub(body->points[i / 3], half);
        points[2 * i + 1] = vec3_add(body->points[i / 3], half);
        starts[i + 1] = (int32_t)(2 * i + 2);
        paint[i] = colours[i % 3];
    }
    return part;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    if (params->hints.count > 0 && vec3_length2(params->around) > 0)
        return plush_fail(cook, "`hints` and `around` each give the whole flow: set only one");
    if (!edit_parts(cook, params, &params->region, NULL, change))
        return false;
    const PlushValue *out = plush_output(cook, "out");
    for (size_t p = 0; p < out->part_count; p++) {
        const Vec3 *axes[3];
        for (int k = 0; k < 3; k++)
            axes[k] = plush_part_items(&out->parts[p], DIRECTIONS[k], PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
        if (!axes[0] || !axes[1] || !axes[2])
            continue;
        PlushPart fibers = fibers_of(plush_scratch(cook), &out->parts[p], axes);
        plush_value_add(plush_scratch(cook), plush_output(cook, "fibers"), &fibers);
    }
    return true;
}

PLUSH_NODE(frame_field) = {
    .doc = "Sets three square directions at every point: `along` a flow, `across` it in the same layer, and `through` "
           "the layers. With no `hints` or `around`, the flow is the `along` that is there, or else the longest axis.",
    .inputs = {{"in", PLUSH_TETS, "Bodies at rest. Without `layer`, layers go by depth."}},
    .outputs = {{"out", PLUSH_TETS, "The same, with the directions."},
                {"fibers", PLUSH_CURVES, "The directions as red, green and blue strokes, to render."}},
    .params =
        {
            PLUSH_LIST(hints,
                       .of = RECORDS_OF(HINT_FIELDS,
                                        {"direction", PLUSH_PARAM_VEC3, .range = {-1e6, 1e6},
                                         .doc = "The flow there, if it is not the way of the stroke."},
                                        {"attribute", PLUSH_PARAM_STRING, .doc = "A painted flow."}),
                       .doc = "Where the flow is known."),
            PLUSH_VEC3(around, .range = {-1e6, 1e6}, .doc = "An axis that the flow circles."),
            PLUSH_VEC3D(center, .unit = "m", .doc = "A place on that axis."),
            PLUSH_VEC2(helix, .range = {-360, 360}, .unit = "degrees",
                       .doc = "Turns the flow within its layer, by so much at layer 0 and at layer 1."),
            PLUSH_BOOL(in_layers, .value = true, .doc = "Bends the flow to lie in the layers. Off, it stays as given."),
            PARTS_PARAMS,
        },
    .cached = true,
    .cook = cook,
};
