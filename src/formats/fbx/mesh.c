// Assimp gives a mesh for each material, with a vertex for each corner. This joins them into the mesh that was saved.
#include "base/guard.h"
#include "base/text.h"
#include "formats/fbx/fbx.h"
#include "value/part.h"

typedef struct {
    int32_t joint;
    float weight;
} Influence;

typedef struct {
    const struct aiMesh *mesh;
    uint32_t index;
    int32_t point; // -1 until a polygon uses it.
    LIST(Influence) influences;
} Vertex;

typedef struct {
    Fbx *fbx;
    const char *name;
    size_t target_count;
    LIST(const Vertex *) points, corners; // The first vertex of each point, and the vertex of each corner.
    IndexList starts, joint_nodes;
    NameList materials;
    LIST(Transform) unbinds;
    IndexMap joints; // From a node to its place in `joint_nodes`.
    Map welded;      // From a vertex's key to the first that had it.
    size_t skipped;
} Builder;

static Vec3 vec3_of(const struct aiVector3D *items, uint32_t index)
{
    return items ? (Vec3){items[index].x, items[index].y, items[index].z} : (Vec3){0};
}

// Where the target, or its normal, differs from the base. Assimp keeps both whole.
static Vec3 delta_of(const Vertex *vertex, size_t target, bool normal)
{
    const struct aiAnimMesh *shape = target < vertex->mesh->mNumAnimMeshes ? vertex->mesh->mAnimMeshes[target] : NULL;
    const struct aiVector3D *to = !shape ? NULL : normal ? shape->mNormals : shape->mVertices;
    const struct aiVector3D *from = normal ? vertex->mesh->mNormals : vertex->mesh->mVertices;
    return to && from && vertex->index < shape->mNumVertices
               ? vec3_sub(vec3_of(to, vertex->index), vec3_of(from, vertex->index))
               : (Vec3){0};
}

static int32_t joint_for(Builder *builder, const struct aiBone *bone)
{
    PlushArena *arena = builder->fbx->io->arena;
    int32_t node = fbx_node_called(builder->fbx, bone->mName.data, bone->mName.length);
    if (node < 0)
        guard_raise("%s: %s is bound to the joint %s, which the file lacks", builder->fbx->asset->name, builder->name,
                    bone->mName.data);
    int32_t *joint = index_map_slot(builder->fbx->scratch, &builder->joints, (uint64_t)node);
    if (*joint < 0) {
        *joint = (int32_t)builder->joint_nodes.count;
        LIST_PUSH(arena, &builder->joint_nodes, node);
        LIST_PUSH(arena, &builder->unbinds, fbx_transform(&bone->mOffsetMatrix));
    }
    return *joint;
}

static Vertex *vertices_of(Builder *builder, const struct aiMesh *mesh)
{
    PlushArena *scratch = builder->fbx->scratch;
    Vertex *vertices = PLUSH_NEW_RAW(scratch, Vertex, mesh->mNumVertices);
    for (uint32_t i = 0; i < mesh->mNumVertices; i++)
        vertices[i] = (Vertex){mesh, i, -1};
    for (uint32_t b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        int32_t joint = joint_for(builder, bone);
        for (const struct aiVertexWeight *share = bone->mWeights; share && share < bone->mWeights + bone->mNumWeights;
             share++)
            if (share->mVertexId < mesh->mNumVertices && share->mWeight > 0)
                LIST_PUSH(scratch, &vertices[share->mVertexId].influences, (Influence){joint, share->mWeight});
    }
    return vertices;
}

// Vertices are one point if they lie together and nothing can part them: closed lips stay two.
static void weld(Builder *builder, Vertex *vertex)
{
    PlushArena *scratch = builder->fbx->scratch;
    Text key = {scratch};
    Vec3 place = vec3_of(vertex->mesh->mVertices, vertex->index);
    text_add(&key, &place, sizeof place);
    for (size_t i = 0; i < vertex->influences.count; i++)
        text_add(&key, &vertex->influences.items[i], sizeof(Influence));
    for (size_t t = 0; t < builder->target_count; t++) {
        Vec3 move = delta_of(vertex, t, false);
        if (vec3_length2(move) > 0)
            text_add(&key, &(Vec4){move.x, move.y, move.z, (float)t}, sizeof(Vec4));
    }
    const Vertex **first = (const Vertex **)map_slot(scratch, &builder->welded, key.bytes, key.size);
    vertex->point = *first ? (*first)->point : (int32_t)builder->points.count;
    if (!*first) {
        *first = vertex;
        LIST_PUSH(scratch, &builder->points, vertex);
    }
}

static const char *material_of(const Builder *builder, const struct aiMesh *mesh)
{
    const struct aiScene *scene = builder->fbx->scene;
    const struct aiMaterial *material =
        mesh->mMaterialIndex < scene->mNumMaterials ? scene->mMaterials[mesh->mMaterialIndex] : NULL;
    for (uint32_t i = 0; material && i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        if (string_equal(property->mKey.data, "?mat.name") && property->mDataLength > sizeof(uint32_t)) {
            const char *name = property->mData + sizeof(uint32_t); // After its length.
            return string_equal(name, AI_DEFAULT_MATERIAL_NAME) ? "" : name;
        }
    }
    return "";
}

static void add_faces(Builder *builder, const struct aiMesh *mesh)
{
    PlushArena *scratch = builder->fbx->scratch;
    Vertex *vertices = vertices_of(builder, mesh);
    const char *material = material_of(builder, mesh);
    for (const struct aiFace *face = mesh->mFaces; face && face < mesh->mFaces + mesh->mNumFaces; face++) {
        plush_poll();
        builder->skipped += face->mNumIndices < 3;
        if (face->mNumIndices < 3)
            continue;
        for (uint32_t k = 0; k < face->mNumIndices; k++) {
            if (face->mIndices[k] >= mesh->mNumVertices)
                guard_raise("%s: %s uses vertex %u of %u", builder->fbx->asset->name, builder->name, face->mIndices[k],
                            mesh->mNumVertices);
            Vertex *vertex = &vertices[face->mIndices[k]];
            if (vertex->point < 0)
                weld(builder, vertex);
            LIST_PUSH(scratch, &builder->corners, vertex);
        }
        LIST_PUSH(scratch, &builder->starts, (int32_t)builder->corners.count);
        LIST_PUSH(scratch, &builder->materials, material);
    }
}

static Vec3 finite_or_zero(Vec3 vector) { return isfinite(vec3_length2(vector)) ? vector : (Vec3){0}; }

static void add_corner_attributes(const Builder *builder, PlushPart *part)
{
    PlushArena *arena = builder->fbx->io->arena;
    const struct aiMesh *first = builder->corners.items[0]->mesh;
    Vec3 *normals =
        first->mNormals ? part_new_raw(arena, part, "N", PLUSH_ON_CORNER, PLUSH_TYPE_NORMAL, part->corner_count) : NULL;
    Vec2 *st = first->mTextureCoords[0]
                   ? part_new_raw(arena, part, "st", PLUSH_ON_CORNER, PLUSH_TYPE_VEC2, part->corner_count)
                   : NULL;
    Vec3 *colors =
        first->mColors[0] ? plush_part_new_attribute(arena, part, "Cd", PLUSH_ON_CORNER, PLUSH_TYPE_VEC3) : NULL;
    for (size_t c = 0; c < part->corner_count; c++) {
        const Vertex *vertex = builder->corners.items[c];
        Vec3 place = finite_or_zero(vec3_of(vertex->mesh->mTextureCoords[0], vertex->index));
        const struct aiColor4D *color = vertex->mesh->mColors[0] ? &vertex->mesh->mColors[0][vertex->index] : NULL;
        if (normals)
            normals[c] = vec3_unit(finite_or_zero(vec3_of(vertex->mesh->mNormals, vertex->index)));
        if (st)
            st[c] = (Vec2){place.x, place.y};
        if (colors && color)
            colors[c] = finite_or_zero((Vec3){color->r, color->g, color->b});
    }
}

static PlushPart part_of(const Builder *builder)
{
    PlushArena *arena = builder->fbx->io->arena;
    PlushPart part = {"", PLUSH_MESH};
    Vec3 *points = plush_part_new_points(arena, &part, builder->points.count);
    int32_t *starts = plush_part_new_starts(arena, &part, builder->starts.count);
    int32_t *corners = plush_part_new_corners(arena, &part, builder->corners.count);
    for (size_t i = 0; i < part.point_count; i++)
        points[i] = vec3_of(builder->points.items[i]->mesh->mVertices, builder->points.items[i]->index);
    for (size_t c = 0; c < part.corner_count; c++)
        corners[c] = builder->corners.items[c]->point;
    bool named = false;
    for (size_t f = 0; f < part.face_count; f++) {
        starts[f + 1] = builder->starts.items[f];
        named |= *builder->materials.items[f] != 0;
    }
    if (named)
        plush_part_set_text(arena, &part, "material", PLUSH_ON_FACE, builder->materials.items);
    add_corner_attributes(builder, &part);
    return part;
}

// Assimp may call a target CHANNEL.SHAPE, where the two are usually the same.
static const char *target_name(PlushArena *arena, const char *name, size_t index)
{
    size_t half = strlen(name) / 2;
    if (name[half] == '.' && half && strlen(name) % 2 && !strncmp(name, name + half + 1, half))
        name += half + 1;
    return *name ? string_copy(arena, name) : plush_format(arena, "target_%zu", index);
}

static void add_targets(const Builder *builder, const struct aiMesh *first, Morphs *morphs)
{
    PlushArena *arena = builder->fbx->io->arena;
    size_t count = builder->points.count;
    Vec3 *moves = PLUSH_NEW_RAW(builder->fbx->scratch, Vec3, count),
         *turns = PLUSH_NEW_RAW(builder->fbx->scratch, Vec3, count);
    const char **names = PLUSH_NEW_RAW(builder->fbx->scratch, const char *, builder->target_count);
    for (size_t t = 0; t < builder->target_count; t++)
        names[t] = target_name(arena, first->mAnimMeshes[t]->mName.data, t);
    for (size_t t = 0; t < builder->target_count; t++)
        if (first->mAnimMeshes[t]->mWeight != 1) // Assimp's only sign of a channel with several shapes.
            format_warn(builder->fbx->io,
                        "%s: %s has in-betweens, which come as targets of their own and put its animated "
                        "weights on the wrong targets: use `morph` with `inbetweens`, or export USD",
                        builder->fbx->asset->name, builder->name);
    joint_names_make_unique(arena, names, builder->target_count);
    for (size_t t = 0; t < builder->target_count; t++) {
        for (size_t i = 0; i < count; i++) {
            moves[i] = delta_of(builder->points.items[i], t, false);
            turns[i] =
                vec3_length2(moves[i]) > 0 ? finite_or_zero(delta_of(builder->points.items[i], t, true)) : (Vec3){0};
        }
        MorphTarget target = {names[t]};
        morph_target_put(arena, &target, morph_shape_pack(arena, 1, moves, first->mNormals ? turns : NULL, count));
        LIST_PUSH(arena, &morphs->targets, target);
    }
}

static Skin skin_of(const Builder *builder)
{
    size_t influences = 1, count = builder->points.count;
    for (size_t i = 0; i < count; i++)
        influences = max_size(influences, builder->points.items[i]->influences.count);
    int32_t *joints = PLUSH_NEW(builder->fbx->scratch, int32_t, count * influences);
    float *weights = PLUSH_NEW(builder->fbx->scratch, float, count *influences);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < builder->points.items[i]->influences.count; k++) {
            joints[i * influences + k] = builder->points.items[i]->influences.items[k].joint;
            weights[i * influences + k] = builder->points.items[i]->influences.items[k].weight;
        }
    return (Skin){builder->joint_nodes.count, NULL, builder->unbinds.items, influences, joints, weights};
}

void fbx_add_mesh(Fbx *fbx, int32_t node)
{
    const struct aiNode *source = fbx->sources.items[node];
    AssetNode *owner = &fbx->asset->nodes.items[node];
    if (source->mNumMeshes == 0)
        return;
    const struct aiMesh *first = fbx->scene->mMeshes[source->mMeshes[0]];
    Builder builder = {fbx, owner->name, first->mNumAnimMeshes};
    if (builder.target_count > MOST_MORPH_TARGETS)
        guard_raise("%s: %s has over %d blend shapes", fbx->asset->name, owner->name, MOST_MORPH_TARGETS);
    for (uint32_t m = 0; m < source->mNumMeshes; m++)
        add_faces(&builder, fbx->scene->mMeshes[source->mMeshes[m]]);
    if (builder.skipped)
        format_warn(fbx->io, "%s: %zu lines and loose points of %s are left out: for curves, export USD",
                    fbx->asset->name, builder.skipped, owner->name);
    if (builder.corners.count == 0)
        return;
    AssetMesh mesh = {node, {part_of(&builder)}, skin_of(&builder), builder.joint_nodes.items};
    add_targets(&builder, first, &mesh.morphs);
    owner->targets = mesh.morphs.targets.items;
    owner->target_count = mesh.morphs.targets.count;
    LIST_PUSH(fbx->io->arena, &fbx->asset->meshes, mesh);
}
