#include "formats/usd/shape.h"

#include "base/text.h"
#include "formats/space.h"
#include "geo/deform/affine.h"
#include "value/buffer.h"

PlushKind usd_shape_kind(const char *type)
{
    static const struct {
        const char *type;
        PlushKind kind;
    } kinds[] = {{"Mesh", PLUSH_MESH},          {"BasisCurves", PLUSH_CURVES},
                 {"NurbsCurves", PLUSH_CURVES}, {"HermiteCurves", PLUSH_CURVES},
                 {"Points", PLUSH_POINTS},      {"TetMesh", PLUSH_TETS}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (string_equal(type, kinds[i].type))
            return kinds[i].kind;
    return usd_is_solid(type) ? PLUSH_MESH : 0;
}

// Each says whether what was read since the moment's `varied` was last `before` varies, and keeps the moment's sum.
static bool begin_watch(UsdMoment *moment)
{
    bool before = moment->varied;
    moment->varied = false;
    return before;
}

static bool end_watch(UsdMoment *moment, bool before)
{
    bool varied = moment->varied;
    moment->varied |= before;
    return varied;
}

static void read_points(UsdMoment *moment, const UsdPrim *prim, UsdShape *shape)
{
    bool before = begin_watch(moment);
    UsdValue points = usd_as(moment->arena, usd_get(moment, prim, "points"), USD_FLOAT, 3);
    shape->points_vary = end_watch(moment, before);
    Vec3 *own = plush_part_new_points(moment->arena, &shape->part, points.count);
    space_move(points.items, own, points.count, &TRANSFORM_IDENTITY);
}

static UsdValue get_ints(UsdMoment *moment, const UsdPrim *prim, const char *name, size_t width)
{
    return usd_as(moment->arena, usd_get(moment, prim, name), USD_INT, width);
}

// Faces of under three corners, and curves of no points, are left out.
static void read_starts(UsdMoment *moment, const UsdPrim *prim, UsdShape *shape, const char *name, size_t total)
{
    bool mesh = shape->part.kind == PLUSH_MESH;
    int32_t least = mesh ? 3 : 1;
    UsdValue counts = get_ints(moment, prim, name, 1);
    size_t sum = 0, kept = 0;
    for (size_t i = 0; i < counts.count; i++) {
        if (counts.ints[i] < 0)
            usd_fail(moment, prim, "item %zu of %s is %d", i, name, counts.ints[i]);
        sum += (size_t)counts.ints[i];
        kept += counts.ints[i] >= least;
    }
    if (sum != total || sum > PLUSH_MAX_COUNT)
        usd_fail(moment, prim, "its %s add up to %zu, but it has %zu %s", name, sum, total,
                 mesh ? "faceVertexIndices" : "points");
    shape->file_faces = counts.count;
    int32_t *starts = plush_part_new_starts(moment->arena, &shape->part, kept);
    int32_t *faces = kept < counts.count ? PLUSH_NEW_RAW(moment->arena, int32_t, kept) : NULL;
    int32_t *corners = faces && mesh ? PLUSH_NEW_RAW(moment->arena, int32_t, total) : NULL;
    for (size_t i = 0, face = 0, at = 0; i < counts.count; at += (size_t)counts.ints[i++]) {
        if (counts.ints[i] < least)
            continue;
        if (faces)
            faces[face] = (int32_t)i;
        for (int32_t k = 0; corners && k < counts.ints[i]; k++)
            corners[starts[face] + k] = (int32_t)at + k;
        starts[face + 1] = starts[face] + counts.ints[i];
        face++;
    }
    shape->kept_faces = faces;
    shape->kept_corners = corners;
    if (faces)
        format_warn(moment->clips.io, "%s: %zu %s are left out", prim->path, counts.count - kept,
                    mesh ? "faces of under three corners" : "curves with no points");
}

static void read_corners(UsdMoment *moment, const UsdPrim *prim, UsdShape *shape)
{
    PlushPart *part = &shape->part;
    bool tets = part->kind == PLUSH_TETS;
    const char *name = tets ? "tetVertexIndices" : "faceVertexIndices";
    UsdValue indices = get_ints(moment, prim, name, tets ? 4 : 1);
    shape->file_corners = indices.count * indices.width;
    if (tets) {
        int32_t *starts = plush_part_new_starts(moment->arena, part, shape->file_faces = indices.count);
        for (size_t i = 0; i <= indices.count; i++)
            starts[i] = (int32_t)(4 * i);
    } else {
        read_starts(moment, prim, shape, "faceVertexCounts", indices.count);
    }
    int32_t *corners = plush_part_new_corners(moment->arena, part, (size_t)part->starts[part->face_count]);
    for (size_t i = 0; i < part->corner_count; i++) {
        corners[i] = indices.ints[shape->kept_corners ? (size_t)shape->kept_corners[i] : i];
        if ((size_t)corners[i] >= part->point_count)
            usd_fail(moment, prim, "its %s has %d, but it has %zu points", name, corners[i], part->point_count);
    }
}

static void set_note(UsdMoment *moment, PlushPart *part, const char *name, const char *text, const char *usual)
{
    if (!string_equal(text, usual))
        plush_part_set_text(moment->arena, part, name, PLUSH_ON_PART, &text);
}

static void read_topology(UsdMoment *moment, const UsdPrim *prim, UsdShape *shape)
{
    PlushPart *part = &shape->part;
    if (!part->point_count && part->kind != PLUSH_POINTS) { // Blocked or missing points draw nothing.
        plush_part_new_starts(moment->arena, part, 0);
        if (part->kind != PLUSH_CURVES)
            plush_part_new_corners(moment->arena, part, 0);
    } else if (part->kind == PLUSH_CURVES) {
        read_starts(moment, prim, shape, "curveVertexCounts", part->point_count);
    } else if (part->kind != PLUSH_POINTS) {
        read_corners(moment, prim, shape);
    }
    if (string_equal(prim->type, "Mesh")) {
        set_note(moment, part, "subdivision", usd_get_token(moment, prim, "subdivisionScheme", "catmullClark"), "none");
    } else if (string_equal(prim->type, "BasisCurves")) {
        if (string_equal(usd_get_token(moment, prim, "type", "cubic"), "cubic"))
            set_note(moment, part, "basis", usd_get_token(moment, prim, "basis", "bezier"), "");
        set_note(moment, part, "wrap", usd_get_token(moment, prim, "wrap", "nonperiodic"), "nonperiodic");
    } else if (part->kind == PLUSH_CURVES) {
        format_warn(moment->clips.io, "%s: %s are read as lines through their control points", prim->path, prim->type);
    }
}

static void read_primvars(UsdMoment *moment, UsdShape *shape, bool all)
{
    shape->primvars.items = PLUSH_COPY(moment->arena, UsdPrimvar, shape->primvars.items, shape->primvars.count);
    for (size_t i = 0; i < shape->primvars.count; i++) {
        UsdPrimvar *primvar = &shape->primvars.items[i];
        if (!all && !primvar->varies)
            continue;
        bool before = begin_watch(moment);
        usd_primvar_read(moment, shape, primvar);
        primvar->varies = end_watch(moment, before);
    }
}

UsdShape usd_shape_read(UsdMoment *moment, const UsdPrim *prim, const UsdShape *known)
{
    UsdShape shape = {{prim->path, usd_shape_kind(prim->type)}};
    if (known && !known->topology_varies && !isnan(moment->time)) {
        UsdShape moved = *known;
        if (known->points_vary)
            read_points(moment, prim, &moved);
        if (moved.part.point_count == known->part.point_count) {
            read_primvars(moment, &moved, false);
            return moved;
        }
    }
    if (!usd_is_solid(prim->type))
        read_points(moment, prim, &shape);
    bool before = begin_watch(moment);
    if (usd_is_solid(prim->type)) {
        usd_solid_read(moment, prim, &shape.part);
        shape.file_faces = shape.part.face_count;
        shape.file_corners = shape.part.corner_count;
    } else {
        read_topology(moment, prim, &shape);
        shape.left_handed = string_equal(usd_get_token(moment, prim, "orientation", ""), "leftHanded");
    }
    shape.topology_varies = end_watch(moment, before);
    shape.primvars = usd_primvars_of(moment, prim);
    read_primvars(moment, &shape, true);
    return shape;
}

static void hold(PlushArena *arena, const void *buffer)
{
    if (buffer)
        buffer_hold(arena, buffer);
}

static const int32_t *keep_indices(PlushArena *arena, const int32_t *indices, size_t count)
{
    return indices ? PLUSH_COPY(arena, int32_t, indices, count) : NULL;
}

UsdShape usd_shape_keep(PlushArena *arena, const UsdShape *shape)
{
    UsdShape kept = *shape;
    const PlushPart *part = &shape->part;
    hold(arena, part->points);
    hold(arena, part->starts);
    hold(arena, part->corners);
    PlushAttribute *attributes = PLUSH_COPY(arena, PlushAttribute, part->attributes, part->attribute_count);
    for (size_t i = 0; i < part->attribute_count; i++) {
        attributes[i].name = string_copy(arena, attributes[i].name);
        hold(arena, attributes[i].items);
        hold(arena, attributes[i].text);
    }
    kept.part.attributes = attributes;
    kept.primvars.items = PLUSH_COPY(arena, UsdPrimvar, shape->primvars.items, shape->primvars.count);
    kept.kept_faces = keep_indices(arena, shape->kept_faces, part->face_count);
    kept.kept_corners = keep_indices(arena, shape->kept_corners, part->corner_count);
    return kept;
}

PlushPart usd_shape_place(UsdMoment *moment, const UsdPrim *prim, const UsdShape *shape)
{
    PlushPart part = shape->part;
    Transform space;
    if (isnan(moment->time) || !usd_skin(moment, prim, &part, &space)) {
        space = usd_world_transform(moment, prim);
        space_place(moment->arena, &part, &space);
    }
    if (shape->left_handed != (transform_determinant(&space) < 0))
        part_turn_faces(moment->arena, &part);
    return part;
}
