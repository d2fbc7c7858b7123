// A glTF mesh as parts. While primitives are cut and joined, morph deltas ride on their points as attributes.
#include "base/text.h"
#include "formats/gltf/gltf.h"
#include "value/part.h"
#include "value/select.h"

enum { MOST_ATTRIBUTES = 256 };

typedef LIST(PlushPart) Parts;

// The faces, curves or points of the primitives that share one set of vertices.
typedef struct {
    PlushKind kind;
    IndexList starts, corners;
    NameList materials;
} Elements;

static const char *delta_name(PlushArena *arena, const char *what, size_t target)
{
    return plush_format(arena, ".%s_%05zu", what, target);
}

static GltfArray vertex_array(GltfItem holder, const char *name, size_t width, size_t count)
{
    GltfItem accessor = gltf_follow(holder, json_object_get(holder.json, name), "accessors");
    GltfArray array = gltf_floats(holder.file->arena, accessor, width, string_equal(name, "POSITION"));
    if (count != SIZE_MAX && array.count != count)
        gltf_fail(holder, "a %s has %zu items for %zu vertices", name, array.count, count);
    return array;
}

static float *put_array(PlushArena *arena, PlushPart *part, const char *name, PlushType type, GltfArray array)
{
    size_t width = plush_type_size(type) / sizeof(float);
    float *items = part_new_raw(arena, part, name, PLUSH_ON_POINT, type, array.count);
    for (size_t i = 0; i < array.count; i++)
        for (size_t c = 0; c < width; c++)
            items[i * width + c] = c < array.width ? array.numbers[i * array.width + c] : 0;
    return items;
}

static void add_attribute(GltfItem attributes, const char *name, PlushPart *part)
{
    static const PlushType BY_WIDTH[] = {0, PLUSH_TYPE_FLOAT, PLUSH_TYPE_VEC2, PLUSH_TYPE_VEC3, PLUSH_TYPE_VEC4};
    PlushArena *arena = attributes.file->io->arena;
    const char *set = strchr(name, '_') && !string_ends(name, "_0") ? strchr(name, '_') + 1 : "";
    size_t count = part->point_count;
    if (string_equal(name, "NORMAL")) {
        put_array(arena, part, "N", PLUSH_TYPE_NORMAL, vertex_array(attributes, name, 3, count));
    } else if (string_starts(name, "TEXCOORD_")) {
        float *st = put_array(arena, part, plush_format(arena, "st%s", set), PLUSH_TYPE_VEC2,
                              vertex_array(attributes, name, 2, count));
        for (size_t i = 0; i < count; i++) // glTF's pictures start at the top.
            st[2 * i + 1] = 1 - st[2 * i + 1];
    } else if (string_starts(name, "COLOR_")) {
        put_array(arena, part, plush_format(arena, "Cd%s", set), PLUSH_TYPE_VEC3,
                  vertex_array(attributes, name, 0, count));
    } else if (string_starts(name, "JOINTS_") || string_starts(name, "WEIGHTS_")) {
        put_array(arena, part, string_copy(arena, name), PLUSH_TYPE_VEC4, vertex_array(attributes, name, 4, count));
    } else if (name[0] == '_' && name[1] && name[1] != '.') {
        GltfArray array = vertex_array(attributes, name, 0, count);
        if (array.width < COUNT_OF(BY_WIDTH))
            put_array(arena, part, string_copy(arena, name + 1), BY_WIDTH[array.width], array);
    }
}

static PlushPart vertices_of(GltfItem primitive, size_t target_count)
{
    PlushArena *arena = primitive.file->io->arena, *scratch = primitive.file->arena;
    GltfItem attributes = gltf_inside(primitive, "attributes"), target = primitive;
    GltfArray positions = vertex_array(attributes, "POSITION", 3, SIZE_MAX);
    PlushPart part = {"", PLUSH_POINTS};
    Vec3 *points = plush_part_new_points(arena, &part, positions.count);
    memcpy(points, positions.numbers, positions.count * sizeof *points);
    if (json_object_size(attributes.json) > MOST_ATTRIBUTES)
        gltf_fail(primitive, "it has over %d attributes", MOST_ATTRIBUTES);
    json_t *fields = (json_t *)attributes.json;
    for (void *field = json_object_iter(fields); field; field = json_object_iter_next(fields, field))
        add_attribute(attributes, json_object_iter_key(field), &part);
    gltf_spend(primitive, 3.0 * (double)target_count * (double)(part.point_count + target_count));
    for (size_t t = 0; t < target_count; t++) {
        target.json = json_array_get(json_object_get(primitive.json, "targets"), t);
        for (const char *const *what = (const char *const[]){"POSITION", "NORMAL", NULL}; *what; what++)
            if (json_object_get(target.json, *what))
                put_array(scratch, &part, delta_name(scratch, *what, t), PLUSH_TYPE_VEC3,
                          vertex_array(target, *what, 3, part.point_count));
    }
    return part;
}

static PlushKind kind_of(GltfItem primitive)
{
    size_t mode = gltf_size(primitive, "mode", GLTF_TRIANGLES);
    if (mode > GLTF_FAN)
        gltf_fail(primitive, "a primitive's mode, %zu, is none of glTF's", mode);
    return mode >= GLTF_TRIANGLES ? PLUSH_MESH : mode == GLTF_POINTS ? PLUSH_POINTS : PLUSH_CURVES;
}

static IndexList indices_of(GltfItem primitive, size_t count)
{
    const json_t *reference = json_object_get(primitive.json, "indices");
    if (reference)
        return gltf_indices(gltf_follow(primitive, reference, "accessors"), count);
    gltf_spend(primitive, (double)count);
    IndexList all = {PLUSH_NEW_RAW(primitive.file->arena, int32_t, count), count, count};
    for (size_t i = 0; i < count; i++)
        all.items[i] = (int32_t)i;
    return all;
}

static void add_element(PlushArena *arena, Elements *elements, const int32_t *corners, size_t count,
                        const char *material)
{
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &elements->corners, corners[i]);
    LIST_PUSH(arena, &elements->starts, (int32_t)elements->corners.count);
    LIST_PUSH(arena, &elements->materials, material);
}

// Triangles that use a vertex twice, which only join strips, are left out.
static void add_elements(GltfItem primitive, size_t vertex_count, Elements *elements)
{
    PlushArena *arena = primitive.file->arena;
    size_t mode = gltf_size(primitive, "mode", GLTF_TRIANGLES);
    IndexList list = indices_of(primitive, vertex_count);
    const json_t *reference = json_object_get(primitive.json, "material");
    const char *material = reference ? gltf_name(gltf_follow(primitive, reference, "materials"), "material") : "";
    if (mode == GLTF_LINE_LOOP && list.count > 1)
        LIST_PUSH(arena, &list, list.items[0]);
    const int32_t *at = list.items;
    if (mode == GLTF_POINTS || ((mode == GLTF_LINE_LOOP || mode == GLTF_LINE_STRIP) && list.count > 1))
        add_element(arena, elements, at, list.count, material);
    for (size_t i = 0; mode == GLTF_LINES && i + 1 < list.count; i += 2)
        add_element(arena, elements, at + i, 2, material);
    for (size_t i = 0; mode >= GLTF_TRIANGLES && i + 2 < list.count; i += mode == GLTF_TRIANGLES ? 3 : 1) {
        size_t odd = mode == GLTF_STRIP && i % 2;
        const int32_t three[] = {at[mode == GLTF_FAN ? 0 : i], at[i + 1 + odd], at[i + 2 - odd]};
        if (three[0] != three[1] && three[1] != three[2] && three[2] != three[0])
            add_element(arena, elements, three, 3, material);
    }
    if (elements->corners.count > PLUSH_MAX_COUNT / 2)
        gltf_fail(primitive, "it has over %d corners", PLUSH_MAX_COUNT / 2);
}

static PlushPart part_of(GltfItem mesh, const PlushPart *vertices, const Elements *elements)
{
    PlushArena *arena = mesh.file->io->arena;
    PlushPart part = *vertices;
    size_t count = elements->corners.count;
    part.kind = elements->kind;
    if (part.kind == PLUSH_MESH) {
        memcpy(plush_part_new_corners(arena, &part, count), elements->corners.items, count * sizeof(int32_t));
    } else {
        gltf_spend(mesh, 3.0 * (double)count * (double)(1 + part.attribute_count));
        Vec3 *points = plush_part_new_points(arena, &part, count);
        for (size_t i = 0; i < count; i++)
            points[i] = vertices->points[elements->corners.items[i]];
        part_gather_attributes(arena, &part, vertices, PLUSH_ON_POINT, elements->corners.items);
    }
    if (part.kind == PLUSH_POINTS)
        return part;
    memcpy(plush_part_new_starts(arena, &part, elements->starts.count) + 1, elements->starts.items,
           elements->starts.count * sizeof(int32_t));
    bool named = false;
    for (size_t i = 0; i < elements->materials.count; i++)
        named |= *elements->materials.items[i] != 0;
    if (named)
        plush_part_set_text(arena, &part, "material", PLUSH_ON_FACE, elements->materials.items);
    return part;
}

static bool share_vertices(const json_t *a, const json_t *b)
{
    const json_t *targets = json_object_get(a, "targets"), *others = json_object_get(b, "targets");
    return json_equal(json_object_get(a, "attributes"), json_object_get(b, "attributes")) &&
           (targets ? json_equal(targets, others) : !others);
}

// A part for each run of primitives of this kind that share their vertices.
static Parts pieces_of(GltfItem mesh, PlushKind kind, size_t target_count)
{
    const json_t *primitives = json_object_get(mesh.json, "primitives");
    Parts pieces = {0};
    for (size_t p = 0; p < json_array_size(primitives);) {
        GltfItem first = mesh, next = mesh;
        first.json = next.json = json_array_get(primitives, p++);
        if (kind_of(first) != kind || !gltf_inside(gltf_inside(first, "attributes"), "POSITION").json)
            continue;
        PlushPart vertices = vertices_of(first, target_count);
        Elements elements = {kind};
        add_elements(first, vertices.point_count, &elements);
        for (; (next.json = json_array_get(primitives, p)) && kind_of(next) == kind &&
               share_vertices(first.json, next.json);
             p++)
            add_elements(next, vertices.point_count, &elements);
        if (elements.corners.count)
            LIST_PUSH(mesh.file->arena, &pieces, part_of(mesh, &vertices, &elements));
    }
    return pieces;
}

// Normals that only some pieces have are dropped, and colours that only some have are white on the rest.
static PlushPart join_pieces(GltfItem mesh, Parts pieces)
{
    PlushArena *arena = mesh.file->io->arena;
    size_t with_normals = 0, with_colors = 0, points = 0, attributes = 0;
    for (size_t i = 0; i < pieces.count; i++) {
        with_normals += plush_part_find(&pieces.items[i], "N") != NULL;
        with_colors += plush_part_find(&pieces.items[i], "Cd") != NULL;
        points += pieces.items[i].point_count;
        attributes = max_size(attributes, pieces.items[i].attribute_count);
    }
    gltf_spend(mesh, pieces.count > 1 ? (double)points * (double)attributes : 0);
    for (PlushPart *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        if (with_normals < pieces.count)
            plush_part_remove(arena, piece, "N");
        if (!with_colors || plush_part_find(piece, "Cd"))
            continue;
        Vec3 *colors = plush_part_new_attribute(arena, piece, "Cd", PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
        for (size_t i = 0; i < piece->point_count; i++)
            colors[i] = (Vec3){1, 1, 1};
    }
    return part_join(arena, pieces.items, pieces.count);
}

// Takes the deltas off the part. The targets get their names and weights from a node.
static Morphs morphs_of(GltfItem mesh, PlushPart part, size_t target_count)
{
    PlushArena *arena = mesh.file->io->arena, *scratch = mesh.file->arena;
    Morphs morphs = {part};
    const Vec3 *still = PLUSH_NEW(scratch, Vec3, target_count ? part.point_count : 0);
    for (size_t t = 0; t < target_count; t++) {
        const Vec3 *moves =
            plush_part_items(&part, delta_name(scratch, "POSITION", t), PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
        const Vec3 *turns = plush_part_items(&part, delta_name(scratch, "NORMAL", t), PLUSH_ON_POINT, PLUSH_TYPE_VEC3);
        MorphTarget target = {""};
        morph_target_put(arena, &target, morph_shape_pack(arena, 1, moves ? moves : still, turns, part.point_count));
        LIST_PUSH(arena, &morphs.targets, target);
    }
    PlushAttribute *kept = PLUSH_NEW_RAW(arena, PlushAttribute, part.attribute_count);
    morphs.base.attributes = kept;
    morphs.base.attribute_count = 0;
    for (size_t i = 0; i < part.attribute_count; i++)
        if (part.attributes[i].name[0] != '.')
            kept[morphs.base.attribute_count++] = part.attributes[i];
    return morphs;
}

GltfMesh gltf_mesh(GltfItem mesh)
{
    static const struct {
        PlushKind kind;
        const char *suffix;
    } KINDS[] = {{PLUSH_MESH, ""}, {PLUSH_CURVES, "_curves"}, {PLUSH_POINTS, "_points"}};
    const json_t *primitives = json_object_get(mesh.json, "primitives");
    size_t target_count = 0;
    for (size_t p = 0; p < json_array_size(primitives); p++)
        target_count =
            max_size(target_count, json_array_size(json_object_get(json_array_get(primitives, p), "targets")));
    if (target_count > MOST_MORPH_TARGETS)
        gltf_fail(mesh, "it has %zu morph targets, and the most is %d", target_count, MOST_MORPH_TARGETS);
    GltfMesh found = {0};
    for (size_t k = 0; k < COUNT_OF(KINDS); k++) {
        Parts pieces = pieces_of(mesh, KINDS[k].kind, target_count);
        if (pieces.count == 0)
            continue;
        PlushPart part = join_pieces(mesh, pieces);
        part.name = found.count ? KINDS[k].suffix : "";
        found.parts[found.count++] = morphs_of(mesh, part, target_count);
    }
    return found;
}
