// A part as a glTF mesh. glTF has attributes on vertices alone, so a point whose corners differ becomes several.
#include "base/guard.h"
#include "base/map.h"
#include "formats/gltf/writer.h"
#include "geo/attribute.h"

#include <ctype.h>

typedef struct {
    GltfWriter *writer;
    const PlushPart *part;
    IndexList points;        // Of each vertex. The first vertices are the part's points, in their order.
    IndexList corners;       // Of each vertex; -1 if it has none.
    const int32_t *vertices; // Of each corner.
    const int32_t *faces;    // Of each corner or, on curves, of each point.
} Mesh;

// glTF's name for it; NULL if it is not written.
static const char *semantic_of(PlushArena *arena, const PlushAttribute *attribute)
{
    const char *name = attribute->name;
    size_t width = type_width(attribute->type);
    if (string_equal(name, "N") && width == 3 && attribute->domain != PLUSH_ON_PART)
        return "NORMAL";
    if (string_equal(name, "st") && width == 2)
        return "TEXCOORD_0";
    if (string_equal(name, "Cd") && width == 3)
        return "COLOR_0";
    bool plain = attribute->domain == PLUSH_ON_POINT && width;
    for (const char *c = name; *c; c++)
        plain &= isalnum((unsigned char)*c) || *c == '_';
    return plain ? plush_format(arena, "_%s", name) : NULL;
}

static size_t item_at(const Mesh *mesh, const PlushAttribute *attribute, int32_t point, int32_t corner)
{
    if (attribute->domain == PLUSH_ON_POINT || attribute->domain == PLUSH_ON_PART)
        return attribute->domain == PLUSH_ON_POINT ? (size_t)point : 0;
    int32_t at = mesh->part->kind == PLUSH_CURVES ? point : corner < 0 ? 0 : corner;
    return (size_t)(attribute->domain == PLUSH_ON_FACE ? mesh->faces[at] : at);
}

// Corners with equal keys share a vertex.
static Text corner_key(const Mesh *mesh, int32_t corner)
{
    static const char *const SPLITTING[] = {"N", "st", "Cd"};
    Text key = {mesh->writer->arena};
    text_add(&key, &mesh->part->corners[corner], sizeof(int32_t));
    for (size_t i = 0; i < COUNT_OF(SPLITTING); i++) {
        const PlushAttribute *found = plush_part_find(mesh->part, SPLITTING[i]);
        size_t size = found ? plush_type_size(found->type) : 0;
        if (found && (found->domain == PLUSH_ON_CORNER || found->domain == PLUSH_ON_FACE))
            text_add(&key, (const char *)found->items + item_at(mesh, found, 0, corner) * size, size);
    }
    return key;
}

static void find_vertices(Mesh *mesh)
{
    PlushArena *arena = mesh->writer->arena;
    const PlushPart *part = mesh->part;
    for (size_t i = 0; i < part->point_count; i++) {
        LIST_PUSH(arena, &mesh->points, (int32_t)i);
        LIST_PUSH(arena, &mesh->corners, -1);
    }
    int32_t *vertices = PLUSH_NEW_RAW(arena, int32_t, part->corner_count);
    Map known = {0};
    for (size_t c = 0; c < part->corner_count; c++) {
        Text key = corner_key(mesh, (int32_t)c);
        int32_t point = part->corners[c], **same = (int32_t **)map_slot(arena, &known, key.bytes, key.size);
        if (*same) {
            vertices[c] = **same;
        } else if (mesh->corners.items[point] < 0) {
            vertices[c] = point;
            mesh->corners.items[point] = (int32_t)c;
        } else {
            vertices[c] = (int32_t)mesh->points.count;
            LIST_PUSH(arena, &mesh->points, point);
            LIST_PUSH(arena, &mesh->corners, (int32_t)c);
        }
        *same = &vertices[c];
    }
    mesh->vertices = vertices;
}

static const Vec3 *on_vertices(const Mesh *mesh, const Vec3 *on_points)
{
    Vec3 *gathered = PLUSH_NEW_RAW(mesh->writer->arena, Vec3, mesh->points.count);
    for (size_t v = 0; v < mesh->points.count; v++)
        gathered[v] = on_points[mesh->points.items[v]];
    return gathered;
}

static void add_attribute(const Mesh *mesh, json_t *attributes, const PlushAttribute *attribute, const char *semantic)
{
    size_t width = type_width(attribute->type), count = mesh->points.count;
    bool is_st = string_equal(semantic, "TEXCOORD_0"), is_normal = string_equal(semantic, "NORMAL");
    float *numbers = PLUSH_NEW_RAW(mesh->writer->arena, float, count *width);
    for (size_t v = 0; v < count; v++) {
        size_t item = item_at(mesh, attribute, mesh->points.items[v], mesh->corners.items[v]);
        float *own = numbers + v * width;
        for (size_t c = 0; c < width; c++)
            own[c] = (float)attribute_number(attribute, item, c);
        if (is_st)
            own[1] = 1 - own[1];
        if (is_normal)
            *(Vec3 *)own = vec3_length2(vec3_unit(*(Vec3 *)own)) > 0 ? vec3_unit(*(Vec3 *)own) : (Vec3){0, 1, 0};
    }
    gltf_set(attributes, semantic, json_integer(gltf_add_accessor(mesh->writer, numbers, count, width, GLTF_FLOAT)));
}

// In sets of four. A point with no weight goes with the first joint, since glTF's weights must sum to 1.
static void add_influences(const Mesh *mesh, json_t *attributes, const Skin *skin)
{
    PlushArena *arena = mesh->writer->arena;
    size_t count = mesh->points.count;
    if (skin->joint_count > UINT16_MAX)
        guard_raise("%s: %s has %zu joints, and glTF takes %d", mesh->writer->name, mesh->part->name, skin->joint_count,
                    UINT16_MAX);
    for (size_t first = 0; first < max_size(skin->influences, 1); first += 4) {
        uint16_t *joints = PLUSH_NEW(arena, uint16_t, 4 * count);
        float *weights = PLUSH_NEW(arena, float, 4 * count);
        for (size_t v = 0; v < count; v++) {
            size_t from = (size_t)mesh->points.items[v] * skin->influences;
            float sum = 0;
            for (size_t k = 0; k < skin->influences; k++)
                sum += maxf(skin->weights[from + k], 0);
            weights[4 * v] = (float)(sum == 0 && first == 0);
            for (size_t k = first; k < min_size(first + 4, skin->influences); k++)
                if (skin->weights[from + k] > 0) {
                    joints[4 * v + k - first] = (uint16_t)skin->joints[from + k];
                    weights[4 * v + k - first] = skin->weights[from + k] / sum;
                }
        }
        gltf_set(attributes, plush_format(arena, "JOINTS_%zu", first / 4),
                 json_integer(gltf_add_accessor(mesh->writer, joints, count, 4, GLTF_USHORT)));
        gltf_set(attributes, plush_format(arena, "WEIGHTS_%zu", first / 4),
                 json_integer(gltf_add_accessor(mesh->writer, weights, count, 4, GLTF_FLOAT)));
    }
}

static int add_deltas(const Mesh *mesh, const MorphShape *shape, const Vec3 *deltas)
{
    const Vec3 *all = morph_shape_unpack(mesh->writer->arena, shape, deltas, mesh->part->point_count);
    return gltf_add_deltas(mesh->writer, on_vertices(mesh, all), mesh->points.count);
}

static void add_target(const Mesh *mesh, json_t *json, json_t *primitive, const MorphTarget *target)
{
    const MorphShape *whole = target->shapes;
    while (whole->at < 1 && whole + 1 < target->shapes + target->shape_count)
        whole++;
    if (target->shape_count > 1)
        format_warn(mesh->writer->io, "%s: glTF has no in-betweens, so those of '%s' are left out", mesh->writer->name,
                    target->name);
    json_t *deltas = json_object();
    gltf_append(primitive, "targets", deltas);
    gltf_set(deltas, "POSITION", json_integer(add_deltas(mesh, whole, whole->moves)));
    if (whole->turns && json_object_get(json_object_get(primitive, "attributes"), "NORMAL"))
        gltf_set(deltas, "NORMAL", json_integer(add_deltas(mesh, whole, whole->turns)));
    gltf_append(json, "weights", json_real(target->weight));
    if (!json_object_get(json, "extras"))
        gltf_set(json, "extras", json_object());
    gltf_append(json_object_get(json, "extras"), "targetNames", gltf_text(mesh->writer, target->name));
}

typedef struct {
    const char *material;
    IndexList indices;
} Batch;

typedef struct {
    LIST(Batch *) all;
    Map by_material;
} Batches;

static IndexList *batch_for(const Mesh *mesh, Batches *batches, size_t face)
{
    PlushArena *arena = mesh->writer->arena;
    const PlushAttribute *materials = plush_part_find(mesh->part, "material");
    bool named = materials && materials->type == PLUSH_TYPE_TEXT && materials->domain == PLUSH_ON_FACE;
    const char *material = named ? plush_attribute_text(materials, face) : "";
    Batch **batch = (Batch **)map_slot_name(arena, &batches->by_material, material);
    if (!*batch) {
        *batch = PLUSH_COPY(arena, Batch, &(Batch){material}, 1);
        LIST_PUSH(arena, &batches->all, *batch);
    }
    return &(*batch)->indices;
}

static Batches batches_of(const Mesh *mesh)
{
    PlushArena *arena = mesh->writer->arena;
    const PlushPart *part = mesh->part;
    TriMesh triangles = trimesh_of_part(arena, part);
    Batches batches = {0};
    for (size_t t = 0; t < triangles.triangle_count; t++) {
        IndexList *indices = batch_for(mesh, &batches, (size_t)triangles.faces[t]);
        for (size_t k = 0; k < 3; k++)
            LIST_PUSH(arena, indices, mesh->vertices[triangles.corners[t].at[k]]);
    }
    for (size_t curve = 0; part->kind == PLUSH_CURVES && curve < part->face_count; curve++)
        for (int32_t i = part->starts[curve] + 1; i < part->starts[curve + 1]; i++) {
            IndexList *indices = batch_for(mesh, &batches, curve);
            LIST_PUSH(arena, indices, i - 1);
            LIST_PUSH(arena, indices, i);
        }
    return batches;
}

static int material_called(GltfWriter *writer, const char *name)
{
    json_t *material =
        json_pack("{s:o, s:{s:i}}", "name", gltf_text(writer, name), "pbrMetallicRoughness", "metallicFactor", 0);
    const json_t *all = json_object_get(writer->root, "materials");
    for (size_t i = 0; i < json_array_size(all); i++)
        if (json_equal(json_array_get(all, i), material)) {
            json_decref(material);
            return (int)i;
        }
    return gltf_append(writer->root, "materials", material);
}

// The mesh's first primitive has the vertices. Each batch gets one like it. With no batch, they are points.
static void add_batches(const Mesh *mesh, json_t *json, json_t *first)
{
    Batches batches = batches_of(mesh);
    int mode = !batches.all.count ? GLTF_POINTS : mesh->part->kind == PLUSH_MESH ? GLTF_TRIANGLES : GLTF_LINES;
    gltf_set(first, "mode", json_integer(mode));
    for (size_t b = 1; b < batches.all.count; b++)
        gltf_append(json, "primitives", json_copy(first));
    for (size_t b = 0; b < batches.all.count; b++) {
        const Batch *batch = batches.all.items[b];
        json_t *primitive = json_array_get(json_object_get(json, "primitives"), b);
        int indices = gltf_add_accessor(mesh->writer, batch->indices.items, batch->indices.count, 1, GLTF_UINT);
        gltf_set(primitive, "indices", json_integer(indices));
        if (*batch->material)
            gltf_set(primitive, "material", json_integer(material_called(mesh->writer, batch->material)));
    }
}

int gltf_add_mesh(GltfWriter *writer, const Morphs *morphs, const Skin *skin)
{
    const PlushPart *part = &morphs->base;
    if (part->kind == PLUSH_TETS)
        guard_raise("%s: %s is made of tets, which glTF cannot hold: write USD", writer->name, part->name);
    if (part->point_count == 0)
        return -1;
    Mesh mesh = {writer, part, .faces = part->face_count ? corner_faces(writer->arena, part) : NULL};
    find_vertices(&mesh);
    json_t *json = json_object();
    int index = gltf_append(writer->root, "meshes", json);
    json_t *primitive = json_object();
    gltf_append(json, "primitives", primitive);
    json_t *attributes = json_object();
    gltf_set(primitive, "attributes", attributes);
    gltf_set(attributes, "POSITION",
             json_integer(gltf_add_bounded(writer, &on_vertices(&mesh, part->points)->x, mesh.points.count, 3)));
    for (size_t i = 0; i < part->attribute_count; i++) {
        const char *semantic = semantic_of(writer->arena, &part->attributes[i]);
        if (semantic && part->attributes[i].count)
            add_attribute(&mesh, attributes, &part->attributes[i], semantic);
    }
    if (skin)
        add_influences(&mesh, attributes, skin);
    for (size_t t = 0; t < morphs->targets.count; t++)
        add_target(&mesh, json, primitive, &morphs->targets.items[t]);
    add_batches(&mesh, json, primitive);
    return index;
}
