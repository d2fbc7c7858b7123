// Carries the thick mesh that is rendered on the thin one that was simulated.
#include "geo/deform/wrap.h"
#include "nodes/body/body.h"

static const float ASTRAY = 0.1F; // Of the simulated meshes' size.

struct PlushParams {
    bool by_st, by_name;
};

typedef struct {
    const Anchor *anchors;
    Mat3 *frames; // At rest; NULL unless the part has directions to turn.
} BoundPart;

typedef struct {
    TriMesh sheet;
    BoundPart *parts;
} Bound;

// How many whole elements two paths begin with.
static int shared_depth(const char *a, const char *b)
{
    int depth = 0;
    for (; *a && *a == *b; a++, b++)
        depth += *a == '/';
    return depth + (!*a && !*b);
}

// Flags the triangles of the sheets whose paths are closest to `name`.
static const bool *kin_of(PlushArena *arena, const char *name, const PlushValue *sheets, const TriMesh *mesh)
{
    int deepest = 0;
    for (size_t p = 0; p < sheets->part_count; p++)
        if (sheets->parts[p].face_count > 0 && shared_depth(name, sheets->parts[p].name) > deepest)
            deepest = shared_depth(name, sheets->parts[p].name);
    bool *allowed = PLUSH_NEW_RAW(arena, bool, mesh->triangle_count);
    for (size_t p = 0; p < sheets->part_count; p++) {
        bool kin = shared_depth(name, sheets->parts[p].name) == deepest;
        for (size_t t = mesh->triangle_starts[p]; t < mesh->triangle_starts[p + 1]; t++)
            allowed[t] = kin;
    }
    return allowed;
}

// A point on a seam has the `st` of one of its sides.
static const Vec2 *point_st(PlushArena *arena, const PlushPart *part)
{
    const Vec2 *on_corners = plush_part_items(part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2);
    if (!on_corners)
        return plush_part_items(part, "st", PLUSH_ON_POINT, PLUSH_TYPE_VEC2);
    Vec2 *st = PLUSH_NEW(arena, Vec2, part->point_count);
    for (size_t c = 0; c < part->corner_count; c++)
        st[part->corners[c]] = on_corners[c];
    return st;
}

static bool is_direction(const PlushAttribute *attribute)
{
    return (attribute->type == PLUSH_TYPE_NORMAL || attribute->type == PLUSH_TYPE_VECTOR) &&
           (attribute->domain == PLUSH_ON_POINT || attribute->domain == PLUSH_ON_CORNER);
}

static BoundPart bind_part(PlushArena *arena, const WrapSheet *sheet, const PlushPart *part)
{
    TriMesh mesh = body_mesh(arena, &(PlushValue){1, part}, sheet->mesh->origin);
    WrapPoints points = {mesh.point_count, mesh.points, trimesh_point_normals(arena, &mesh), point_st(arena, part)};
    BoundPart bound = {wrap_bind(arena, sheet, &points)};
    for (size_t a = 0; a < part->attribute_count && !bound.frames; a++)
        if (is_direction(&part->attributes[a])) {
            bound.frames = PLUSH_NEW_RAW(arena, Mat3, part->point_count);
            anchors_carry(sheet->mesh, sheet->normals, bound.anchors, part->point_count, NULL, bound.frames);
        }
    return bound;
}

// Such a part is most likely a garment whose own simulated mesh is missing.
static void warn_if_astray(PlushCook *cook, const PlushPart *part, const Anchor *anchors, float reach)
{
    size_t far = 0;
    for (size_t i = 0; i < part->point_count; i++)
        far += vec3_length(anchors[i].offset) > reach;
    if (2 * far > part->point_count)
        plush_warn(cook, "%s: %zu of %zu points lie over %.0f mm from the cloth that carries them: is its sim missing?",
                   part->name, far, part->point_count, 1000 * reach);
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *rest = plush_input(cook, "rest");
    Bound *bound = PLUSH_NEW(arena, Bound, 1);
    bound->sheet = trimesh_of_value(arena, rest, value_origin(rest));
    if (bound->sheet.triangle_count == 0) {
        plush_fail(cook, "there is no simulated mesh to carry %s: `onto` has no faces. In a character, check `sim`",
                   in->parts[0].name);
        return NULL;
    }
    WrapSheet sheet = {&bound->sheet, trimesh_point_normals(arena, &bound->sheet),
                       params->by_st ? value_triangle_st(arena, rest, &bound->sheet) : NULL};
    Box box = box_of_points(bound->sheet.points, bound->sheet.point_count);
    bound->parts = PLUSH_NEW(arena, BoundPart, in->part_count);
    for (size_t p = 0; p < in->part_count; p++) {
        sheet.allowed = params->by_name ? kin_of(arena, in->parts[p].name, rest, &bound->sheet) : NULL;
        bound->parts[p] = bind_part(arena, &sheet, &in->parts[p]);
        warn_if_astray(cook, &in->parts[p], bound->parts[p].anchors, ASTRAY * vec3_distance(box.low, box.high));
    }
    return bound;
}

static void turn_directions(PlushArena *arena, PlushPart *part, const Mat3 *from, const Mat3 *to)
{
    for (size_t a = 0; a < part->attribute_count; a++) {
        PlushAttribute old = part->attributes[a];
        if (!is_direction(&old))
            continue;
        Vec3 *turned = plush_part_new_attribute(arena, part, old.name, old.domain, old.type);
        for (size_t i = 0; i < old.count; i++) {
            size_t point = old.domain == PLUSH_ON_CORNER ? (size_t)part->corners[i] : i;
            turned[i] = mat3_apply(to[point], mat3_unapply(from[point], ((const Vec3 *)old.items)[i]));
        }
    }
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    (void)params;
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in"), *onto = plush_input(cook, "onto");
    if (in->part_count == 0)
        return true;
    const Bound *bound = check_pose_of(cook, "onto", "rest") ? plush_prepared(cook) : NULL;
    if (!bound)
        return false;
    TriMesh posed = bound->sheet;
    posed.origin = value_origin(onto);
    posed.points = value_points_about(arena, onto, posed.origin);
    const Vec3 *normals = trimesh_point_normals(arena, &posed);
    for (size_t p = 0; p < in->part_count; p++) {
        PlushPart part = in->parts[p];
        part.origin = posed.origin;
        Mat3 *frames = bound->parts[p].frames ? PLUSH_NEW_RAW(arena, Mat3, part.point_count) : NULL;
        Vec3 *points = plush_part_new_points(arena, &part, part.point_count);
        anchors_carry(&posed, normals, bound->parts[p].anchors, part.point_count, points, frames);
        if (frames)
            turn_directions(arena, &part, bound->parts[p].frames, frames);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(wrap) = {
    .doc = "Carries thick garments, with their buttons and stitches, on the thin ones that were simulated. Points find "
           "their own panel by `st`, distance and normal, so layers that lie close together are not mixed up.",
    .inputs =
        {
            {"in", PLUSH_GEOMETRY, "What is rendered, at rest.", .at_start = true},
            {"onto", PLUSH_MESH, "The simulated garments."},
            {"rest", PLUSH_MESH, "Those, at rest.", .optional = true, .at_start = true, .like = "onto"},
        },
    .outputs = {{"out", PLUSH_GEOMETRY, "The parts of `in`, moved, with their normals turned.", .like = "in"}},
    .params =
        {
            PLUSH_BOOL(by_st, .value = true, .prepared = true,
                       .doc = "Prefer the place with the same `st`, if it is near."),
            PLUSH_BOOL(by_name, .value = true, .prepared = true,
                       .doc = "Bind a part only to the garments whose paths are closest to its own."),
        },
    .prepare = prepare,
    .cook = cook,
};
