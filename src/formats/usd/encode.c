#include "formats/usd/encode.h"

#include "base/digest.h"
#include "base/text.h"
#include "formats/space.h"
#include "formats/usd/names.h"
#include "geo/adjacency.h"
#include "geo/deform/affine.h"
#include "geo/normals.h"
#include "geo/tets.h"
#include "value/part.h"

static const float ROUNDING = 4e-6F;       // Of a coordinate, from a trip through our space and back.
static const float SMOOTH_COSINE = 0.999F; // Corners whose normals agree this well have no hard edge between them.

typedef struct {
    PlushArena *arena;
    PlushPart part; // In the prim's space and winding.
    UsdOriginal original;
    bool same_topology;
    UsdProperties properties;
} Encoder;

static bool same_buffer(const void *a, const void *b)
{
    return a == b || (a && b && digest_equal(buffer_digest(a), buffer_digest(b)));
}

static bool same_attribute(const PlushAttribute *a, const PlushAttribute *b)
{
    return a && b && a->domain == b->domain && same_buffer(a->items, b->items) && same_buffer(a->text, b->text);
}

static bool nearly_equal(PlushArena *arena, const Vec3 *a, const Vec3 *b, size_t count)
{
    if (!a || !b)
        return false;
    Box box = space_bounds(arena, b, count);
    float tolerance = ROUNDING * (vec3_length(box.low) + vec3_length(box.high));
    for (size_t i = 0; i < count; i++)
        if (vec3_distance(a[i], b[i]) > tolerance)
            return false;
    return true;
}

static const PlushAttribute *original_attribute(const Encoder *encoder, const char *name)
{
    return encoder->original.shape ? plush_part_find(&encoder->original.shape->part, name) : NULL;
}

// Corners that shared a normal share one again, so hard edges stay hard.
static Vec3 *corner_normals(PlushArena *arena, const PlushPart *part, const Vec3 *old)
{
    const Vec3 *of_faces = mesh_normals(arena, part, PLUSH_ON_FACE, 0);
    const int32_t *faces = corner_faces(arena, part);
    Adjacency around = adjacency_invert(arena, part->corners, part->corner_count, part->point_count);
    Vec3 *normals = PLUSH_NEW_RAW(arena, Vec3, part->corner_count);
    for (size_t c = 0; c < part->corner_count; c++) {
        Vec3 sum = {0}, own = vec3_unit(old[c]);
        for (int32_t k = around.starts[part->corners[c]]; k < around.starts[part->corners[c] + 1]; k++)
            if ((size_t)around.items[k] == c || vec3_dot(own, vec3_unit(old[around.items[k]])) >= SMOOTH_COSINE)
                sum = vec3_add(sum, of_faces[faces[around.items[k]]]);
        normals[c] = vec3_unit(sum);
    }
    return normals;
}

static void renew_normals(Encoder *encoder)
{
    PlushPart *part = &encoder->part;
    const PlushAttribute *old = plush_part_find(part, "N");
    if (!old || old->type != PLUSH_TYPE_NORMAL)
        old = encoder->same_topology ? original_attribute(encoder, "N") : NULL;
    if (!old || old->type != PLUSH_TYPE_NORMAL)
        return;
    PlushDomain domain = old->domain == PLUSH_ON_PART ? PLUSH_ON_POINT : old->domain;
    const Vec3 *fresh = domain == PLUSH_ON_CORNER ? corner_normals(encoder->arena, part, old->items)
                                                  : mesh_normals(encoder->arena, part, domain, 0);
    Vec3 *normals = plush_part_new_attribute(encoder->arena, part, "N", domain, PLUSH_TYPE_NORMAL);
    for (size_t i = 0; i < plush_part_count(part, domain); i++)
        normals[i] = vec3_scale(fresh[i], encoder->original.shape->left_handed ? -1 : 1);
}

// What the original says of its surface and its motion is stale once its points have moved.
static void refresh(Encoder *encoder)
{
    PlushPart *part = &encoder->part;
    const PlushPart *old = &encoder->original.shape->part;
    const Vec3 *old_velocities = plush_part_items(old, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    bool has_normals = part->kind == PLUSH_MESH && plush_part_find(old, "N");
    if ((!has_normals && !old_velocities) ||
        (encoder->same_topology && nearly_equal(encoder->arena, part->points, old->points, part->point_count)))
        return;
    if (has_normals)
        renew_normals(encoder);
    const Vec3 *velocities = plush_part_items(part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR);
    if (encoder->same_topology && nearly_equal(encoder->arena, velocities, old_velocities, part->point_count))
        plush_part_remove(encoder->arena, part, "v");
}

static void add(Encoder *encoder, UsdProperty property) { LIST_PUSH(encoder->arena, &encoder->properties, property); }

static void add_token(Encoder *encoder, const char *name, const char *text, bool same)
{
    PlushPart holder = {0};
    plush_part_set_text(encoder->arena, &holder, name, PLUSH_ON_PART, &text);
    add(encoder, (UsdProperty){NULL, name, "token", .data = holder.attributes[0], .uniform = true, .same = same});
}

static const char *note_of(const PlushPart *part, const char *name, const char *otherwise)
{
    const char *text = plush_part_text(part, name);
    return text ? text : otherwise;
}

// A note that nodes have dropped leaves the original's as it is.
static bool note_stands(const Encoder *encoder, const char *name)
{
    const PlushAttribute *own = plush_part_find(&encoder->part, name);
    bool same_kind = encoder->original.shape && encoder->original.shape->part.kind == encoder->part.kind;
    return same_kind && ((!own && encoder->same_topology) || (!own && !original_attribute(encoder, name)) ||
                         same_attribute(own, original_attribute(encoder, name)));
}

// What a viewer draws of tets. They are wound as the tets are, whatever the pose, so that they are written once.
static PlushAttribute outer_faces(const Encoder *encoder)
{
    TetMesh mesh = tets_of_part(&encoder->part);
    mesh.points = NULL;
    TriMesh surface = tets_surface(encoder->arena, &mesh);
    PlushPart holder = {0};
    int32_t *corners = plush_part_new_corners(encoder->arena, &holder, 3 * surface.triangle_count);
    for (size_t i = 0; i < holder.corner_count; i++)
        corners[i] = surface.triangles[i / 3].at[i % 3];
    return (PlushAttribute){.type = PLUSH_TYPE_INT, .count = surface.triangle_count, .items = corners};
}

static void add_topology(Encoder *encoder)
{
    const PlushPart *part = &encoder->part;
    bool same = encoder->same_topology;
    PlushAttribute starts = {.type = PLUSH_TYPE_INT, .count = part->face_count, .items = part->starts};
    PlushAttribute corners = {.type = PLUSH_TYPE_INT, .count = part->corner_count, .items = part->corners};
    if (part->kind == PLUSH_MESH) {
        add(encoder, (UsdProperty){NULL, "faceVertexCounts", "int[]", NULL, USD_AS_COUNTS, starts, .same = same});
        add(encoder, (UsdProperty){NULL, "faceVertexIndices", "int[]", .data = corners, .same = same});
        add_token(encoder, "subdivisionScheme", note_of(part, "subdivision", "none"),
                  note_stands(encoder, "subdivision"));
    } else if (part->kind == PLUSH_CURVES) {
        const char *basis = plush_part_text(part, "basis");
        add(encoder, (UsdProperty){NULL, "curveVertexCounts", "int[]", NULL, USD_AS_COUNTS, starts, .same = same});
        add_token(encoder, "type", basis ? "cubic" : "linear", note_stands(encoder, "basis"));
        if (basis)
            add_token(encoder, "basis", basis, note_stands(encoder, "basis"));
        add_token(encoder, "wrap", note_of(part, "wrap", "nonperiodic"), note_stands(encoder, "wrap"));
    } else if (part->kind == PLUSH_TETS) {
        corners.count /= 4;
        add(encoder, (UsdProperty){NULL, "tetVertexIndices", "int4[]", .data = corners, .same = same});
        add(encoder,
            (UsdProperty){NULL, "surfaceFaceVertexIndices", "int3[]", .data = outer_faces(encoder), .same = same});
    }
    if (!encoder->original.prim && plush_part_text(part, "purpose"))
        add_token(encoder, "purpose", plush_part_text(part, "purpose"), false);
}

static const char *type_name(const PlushAttribute *attribute)
{
    static const char *const names[TYPE_COUNT] = {"bool[]",    "int[]",    "float[]",    "double[]",
                                                  "float2[]",  "float3[]", "vector3f[]", "normal3f[]",
                                                  "point3f[]", "float4[]", "string[]"};
    if (attribute->type == PLUSH_TYPE_VEC3 && string_equal(attribute->name, "Cd"))
        return "color3f[]";
    bool is_uv = string_starts(attribute->name, "st") || string_starts(attribute->name, "uv");
    return attribute->type == PLUSH_TYPE_VEC2 && is_uv ? "texCoord2f[]" : names[attribute->type];
}

// The attribute of USD's schemas that stands for ours; NULL if it has none on this kind of prim.
static const char *builtin_name(const PlushPart *part, const PlushAttribute *attribute)
{
    const UsdAlias *alias = USD_ALIASES;
    while (alias->ours && !string_equal(alias->ours, attribute->name))
        alias++;
    if (!alias->ours || plush_type_size(alias->type) != plush_type_size(attribute->type) ||
        type_scalar(alias->type) != type_scalar(attribute->type) || attribute->type == PLUSH_TYPE_TEXT)
        return NULL;
    switch (alias->type) {
    case PLUSH_TYPE_FLOAT:
        return part->kind & (PLUSH_CURVES | PLUSH_POINTS) ? alias->property : NULL;
    case PLUSH_TYPE_VECTOR:
        return attribute->domain == PLUSH_ON_POINT ? alias->property : NULL;
    case PLUSH_TYPE_INT:
        return part->kind == PLUSH_POINTS && attribute->domain == PLUSH_ON_POINT ? alias->property : NULL;
    case PLUSH_TYPE_BOOL:
        return part->kind == PLUSH_MESH && attribute->domain == PLUSH_ON_FACE ? alias->property : NULL;
    default:
        return alias->property;
    }
}

static const UsdPrimvar *original_primvar(const Encoder *encoder, const char *name)
{
    const UsdShape *shape = encoder->original.shape;
    for (size_t i = 0; shape && i < shape->primvars.count; i++)
        if (string_equal(shape->primvars.items[i].name, name))
            return &shape->primvars.items[i];
    return NULL;
}

static const char *original_type(const Encoder *encoder, const char *property, const char *otherwise)
{
    const UsdPrim *prim = encoder->original.prim;
    return prim ? usd_text(usd_metadata(encoder->arena, &prim->opinions, property, "typeName"), otherwise) : otherwise;
}

static bool is_note(const PlushAttribute *attribute)
{
    static const char *const notes[] = {"basis", "wrap", "subdivision", "purpose", "hidden"};
    for (size_t i = 0; attribute->domain == PLUSH_ON_PART && i < COUNT_OF(notes); i++)
        if (string_equal(attribute->name, notes[i]))
            return true;
    return *attribute->name == '.';
}

static bool is_taken(const Encoder *encoder, const char *property, const PlushAttribute *attribute)
{
    for (size_t i = 0; i < encoder->properties.count; i++)
        if (string_equal(encoder->properties.items[i].name, property))
            return true;
    const char *owner = usd_our_name(property);
    return !string_equal(owner, attribute->name) && plush_part_find(&encoder->part, owner);
}

// A name that would be read back as another of the part's attributes gets a number.
static const char *primvar_name(const Encoder *encoder, const PlushAttribute *attribute)
{
    const char *stem = usd_identifier(encoder->arena, attribute->name, strlen(attribute->name), ':');
    const char *property = plush_format(encoder->arena, "primvars:%s", stem);
    for (int number = 2; is_taken(encoder, property, attribute); number++)
        property = plush_format(encoder->arena, "primvars:%s_%d", stem, number);
    return property;
}

static void add_attribute(Encoder *encoder, const PlushAttribute *attribute)
{
    static const char *const interpolations[DOMAIN_COUNT] = {"vertex", "faceVarying", "uniform", "constant"};
    const UsdPrimvar *old = original_primvar(encoder, attribute->name);
    UsdProperty property = {NULL, builtin_name(&encoder->part, attribute), type_name(attribute),
                            interpolations[attribute->domain], .data = *attribute};
    property.same = (encoder->same_topology || attribute->domain == PLUSH_ON_PART) &&
                    same_attribute(attribute, original_attribute(encoder, attribute->name));
    if (old && string_equal(old->property, "indices") && attribute->type == PLUSH_TYPE_BOOL) {
        add(encoder, (UsdProperty){old->holder->name, "indices", "int[]", NULL, USD_AS_INDICES, *attribute,
                                   .same = property.same});
        return;
    }
    if (old && string_starts(old->property, "primvars:") && string_equal(usd_our_name(old->property), attribute->name))
        property.name = old->property;
    if (!property.name)
        property.name = primvar_name(encoder, attribute);
    const char *declared = original_type(encoder, property.name, property.type);
    if (usd_type_named(declared) && usd_type_named(declared)->code == usd_type_named(property.type)->code &&
        string_ends(declared, "[]"))
        property.type = declared;
    if (string_equal(property.name, "normals"))
        property.type = "normal3f[]";
    if (string_equal(property.name, "velocities"))
        property = (UsdProperty){NULL, property.name, "vector3f[]", .data = *attribute};
    else if (string_equal(property.name, "ids"))
        property = (UsdProperty){NULL, property.name, "int64[]", .data = *attribute, .same = property.same};
    else if (string_equal(property.name, "holeIndices"))
        property = (UsdProperty){NULL, property.name, "int[]", NULL, USD_AS_INDICES, *attribute, .same = property.same};
    property.moves = string_equal(property.name, "velocities");
    add(encoder, property);
}

static void block(Encoder *encoder, const char *subset, const char *name, bool same)
{
    for (size_t i = 0; i < encoder->properties.count; i++) {
        const UsdProperty *other = &encoder->properties.items[i];
        if (string_equal(other->name, name) && (other->subset == subset))
            return;
    }
    const char *type = subset ? "int[]" : original_type(encoder, name, "int[]");
    if (subset || usd_has(encoder->original.moment, encoder->original.prim, name))
        add(encoder, (UsdProperty){subset, name, type, .same = same});
}

// What counts the original's elements no longer fits once the topology differs.
static void block_stale(Encoder *encoder)
{
    static const char *const counted[] = {"creaseIndices", "creaseLengths",     "creaseSharpnesses",
                                          "cornerIndices", "cornerSharpnesses", "surfaceFaceVertexIndices"};
    const UsdShape *shape = encoder->original.shape;
    block(encoder, NULL, "velocities", false);
    block(encoder, NULL, "accelerations", false);
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        block(encoder, NULL, counted[i], encoder->same_topology);
    for (size_t i = 0; i < shape->primvars.count; i++) {
        const UsdPrimvar *old = &shape->primvars.items[i];
        const PlushAttribute *attribute = original_attribute(encoder, old->name);
        bool is_subset = string_equal(old->property, "indices");
        if ((is_subset || old->holder == encoder->original.prim) && (!attribute || attribute->domain != PLUSH_ON_PART))
            block(encoder, is_subset ? old->holder->name : NULL, old->property, encoder->same_topology);
    }
}

UsdProperty usd_encode_extent(PlushArena *arena, Box bounds)
{
    PlushPart holder = {0};
    Box *extent = plush_part_new_array(arena, &holder, "extent", PLUSH_TYPE_VEC3, 2);
    if (bounds.low.x <= bounds.high.x)
        *extent = bounds;
    return (UsdProperty){NULL, "extent", "float3[]", .data = holder.attributes[0], .moves = true};
}

static Box bounds_of(const Encoder *encoder)
{
    const PlushPart *part = &encoder->part;
    const PlushAttribute *widths = plush_part_find(part, "width");
    widths = widths ? widths : original_attribute(encoder, "width");
    bool wide = part->kind & (PLUSH_CURVES | PLUSH_POINTS) && widths && widths->type == PLUSH_TYPE_FLOAT;
    float widest = wide ? space_greatest(encoder->arena, widths->items, widths->count) : 0;
    return box_pad(space_bounds(encoder->arena, part->points, part->point_count), maxf(widest, 0) / 2);
}

UsdProperties usd_encode(PlushArena *arena, const PlushPart *part, const Transform *to_prim, UsdOriginal original,
                         Box *bounds)
{
    Encoder encoder = {arena, *part, original};
    PlushPart *own = &encoder.part;
    if (!own->points)
        plush_part_new_points(arena, own, 0);
    if (!own->starts && own->kind != PLUSH_POINTS)
        plush_part_new_starts(arena, own, 0);
    if (!own->corners && own->kind & (PLUSH_MESH | PLUSH_TETS))
        plush_part_new_corners(arena, own, 0);
    space_unplace(arena, own, to_prim);
    if ((original.shape && original.shape->left_handed) != (transform_determinant(to_prim) < 0))
        part_turn_faces(arena, own);
    if (original.shape) {
        const PlushPart *old = &original.shape->part;
        encoder.same_topology = old->kind == own->kind && old->point_count == own->point_count &&
                                same_buffer(old->starts, own->starts) && same_buffer(old->corners, own->corners);
        // Faces that reading left out would put any attribute that we write out of step.
        encoder.same_topology &= !original.shape->kept_faces;
        refresh(&encoder);
    }
    add_topology(&encoder);
    PlushAttribute points = {.type = PLUSH_TYPE_VEC3, .count = own->point_count, .items = own->points};
    add(&encoder, (UsdProperty){NULL, "points", "point3f[]", .data = points, .moves = true});
    add(&encoder, usd_encode_extent(arena, *bounds = bounds_of(&encoder)));
    for (size_t i = 0; i < own->attribute_count; i++)
        if (!is_note(&own->attributes[i]))
            add_attribute(&encoder, &own->attributes[i]);
    if (original.shape)
        block_stale(&encoder);
    return encoder.properties;
}

UsdValue usd_property_value(PlushArena *arena, const UsdProperty *property)
{
    const PlushAttribute *data = &property->data;
    const UsdType *type = usd_type_named(property->type);
    if (data->type == PLUSH_TYPE_TEXT) {
        const char **texts = PLUSH_NEW_RAW(arena, const char *, data->count);
        for (size_t i = 0; i < data->count; i++)
            texts[i] = plush_attribute_text(data, i);
        return (UsdValue){USD_TEXT, data->count, 1, .texts = texts};
    }
    if (property->form == USD_AS_IT_IS && data->type != PLUSH_TYPE_BOOL)
        return (UsdValue){data->type == PLUSH_TYPE_INT ? USD_INT : usd_kind_of(type->store), data->count, type->width,
                          .items = data->items};
    int32_t *ints = PLUSH_NEW_RAW(arena, int32_t, data->count);
    size_t count = 0;
    for (size_t i = 0; i < data->count; i++) {
        if (property->form == USD_AS_COUNTS)
            ints[count++] = ((const int32_t *)data->items)[i + 1] - ((const int32_t *)data->items)[i];
        else if (property->form == USD_AS_IT_IS)
            ints[count++] = ((const uint8_t *)data->items)[i];
        else if (((const uint8_t *)data->items)[i])
            ints[count++] = (int32_t)i;
    }
    return (UsdValue){USD_INT, count, 1, .ints = ints};
}

PlushDigest usd_property_digest(const UsdProperty *property)
{
    PlushDigest both[2] = {buffer_digest(property->data.items)};
    if (property->data.text)
        both[1] = buffer_digest(property->data.text);
    return digest_bytes(both, sizeof both);
}
