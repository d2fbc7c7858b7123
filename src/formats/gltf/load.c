// A glTF file's scene, skins and animations as an asset.
#include "base/text.h"
#include "formats/gltf/gltf.h"

enum { OUTSIDE = -1, MATRIX_NUMBERS = 16 };

typedef struct {
    Gltf file;
    PlushArena *arena; // The asset's.
    Asset *asset;
    int32_t *parents; // By the file's numbers.
    int32_t *places;  // Of each of the file's nodes in the asset, or OUTSIDE.
    GltfMesh **meshes;
} Loader;

static Transform transform_of(const double *m)
{
    return (Transform){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

static void find_parents(Loader *loader)
{
    size_t count = gltf_count(&loader->file, "nodes");
    if (count > ASSET_MOST_NODES)
        gltf_fail((GltfItem){&loader->file}, "it has %zu nodes, and the most is %d", count, ASSET_MOST_NODES);
    loader->parents = PLUSH_NEW_RAW(loader->file.arena, int32_t, count);
    loader->places = PLUSH_NEW_RAW(loader->file.arena, int32_t, count);
    for (size_t i = 0; i < count; i++)
        loader->parents[i] = loader->places[i] = OUTSIDE;
    for (size_t i = 0; i < count; i++) {
        GltfItem node = gltf_item(&loader->file, "nodes", i);
        const json_t *children = json_object_get(node.json, "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            GltfItem child = gltf_follow(node, json_array_get(children, k), "nodes");
            if (loader->parents[child.index] != OUTSIDE)
                gltf_fail(child, "it is a child of both nodes[%d] and nodes[%zu]", loader->parents[child.index], i);
            loader->parents[child.index] = (int32_t)i;
        }
    }
}

static void add_tree(Loader *loader, GltfItem item, int32_t parent, int depth)
{
    if (depth > ASSET_MOST_DEPTH)
        gltf_fail(item, "it lies over %d nodes deep", ASSET_MOST_DEPTH);
    double shift[] = {0, 0, 0}, turn[] = {0, 0, 0, 1}, scale[] = {1, 1, 1}, matrix[MATRIX_NUMBERS];
    gltf_numbers(item, "translation", shift, COUNT_OF(shift));
    gltf_numbers(item, "rotation", turn, COUNT_OF(turn));
    gltf_numbers(item, "scale", scale, COUNT_OF(scale));
    AssetNode node = {gltf_name(item, "Node"), parent};
    node.rest = (Local){{shift[0], shift[1], shift[2]},
                        quat_unit((Quat){(float)turn[0], (float)turn[1], (float)turn[2], (float)turn[3]}),
                        vec3_from((Vec3d){scale[0], scale[1], scale[2]})};
    node.matrix = local_transform(node.rest);
    if (gltf_numbers(item, "matrix", matrix, COUNT_OF(matrix))) {
        node.matrix = transform_of(matrix);
        node.rest = local_of_transform(&node.matrix);
    }
    int32_t place = loader->places[item.index] = (int32_t)loader->asset->nodes.count;
    LIST_PUSH(loader->arena, &loader->asset->nodes, node);
    const json_t *children = json_object_get(item.json, "children");
    for (size_t k = 0; k < json_array_size(children); k++)
        add_tree(loader, gltf_follow(item, json_array_get(children, k), "nodes"), place, depth + 1);
}

// Adds the whole tree that the node is in, if it is not there yet.
static int32_t include(Loader *loader, GltfItem node)
{
    if (loader->places[node.index] != OUTSIDE)
        return loader->places[node.index];
    size_t root = node.index;
    for (int depth = 0; loader->parents[root] != OUTSIDE; depth++) {
        if (depth > ASSET_MOST_DEPTH)
            gltf_fail(node, "it lies in a loop of parents, or over %d nodes deep", ASSET_MOST_DEPTH);
        root = (size_t)loader->parents[root];
    }
    add_tree(loader, gltf_item(&loader->file, "nodes", root), OUTSIDE, 0);
    return loader->places[node.index];
}

// The default scene or else the first; every node, if there is no scene.
static void add_scene(Loader *loader)
{
    GltfItem top = {&loader->file, loader->file.root};
    if (gltf_count(&loader->file, "scenes") == 0) {
        for (size_t i = 0; i < gltf_count(&loader->file, "nodes"); i++)
            include(loader, gltf_item(&loader->file, "nodes", i));
        return;
    }
    const json_t *chosen = json_object_get(top.json, "scene");
    GltfItem scene = chosen ? gltf_follow(top, chosen, "scenes") : gltf_item(&loader->file, "scenes", 0);
    const json_t *roots = json_object_get(scene.json, "nodes");
    for (size_t k = 0; k < json_array_size(roots); k++)
        include(loader, gltf_follow(scene, json_array_get(roots, k), "nodes"));
}

static void add_skeleton(Loader *loader, GltfItem skin)
{
    const json_t *joints = json_object_get(skin.json, "joints");
    int32_t *nodes = PLUSH_NEW_RAW(loader->arena, int32_t, json_array_size(joints));
    if (json_array_size(joints) == 0)
        gltf_fail(skin, "it has no joints");
    for (size_t j = 0; j < json_array_size(joints); j++)
        nodes[j] = include(loader, gltf_follow(skin, json_array_get(joints, j), "nodes"));
    LIST_PUSH(loader->arena, &loader->asset->skeletons,
              (AssetSkeleton){gltf_name(skin, "skin"), json_array_size(joints), nodes});
}

static const Transform *unbinds_of(Loader *loader, GltfItem skin, size_t count)
{
    const json_t *reference = json_object_get(skin.json, "inverseBindMatrices");
    GltfArray matrices = {count};
    if (reference)
        matrices = gltf_floats(loader->file.arena, gltf_follow(skin, reference, "accessors"), MATRIX_NUMBERS, true);
    if (matrices.count < count)
        gltf_fail(skin, "it has %zu inverseBindMatrices for %zu joints", matrices.count, count);
    Transform *unbinds = PLUSH_NEW_RAW(loader->arena, Transform, count);
    for (size_t j = 0; j < count; j++) {
        double numbers[MATRIX_NUMBERS];
        for (size_t k = 0; reference && k < MATRIX_NUMBERS; k++)
            numbers[k] = matrices.numbers[j * MATRIX_NUMBERS + k];
        unbinds[j] = reference ? transform_of(numbers) : TRANSFORM_IDENTITY;
    }
    return unbinds;
}

// Takes a set of four joints or weights off the part. NULL if it has none.
static const float *take_set(PlushArena *arena, PlushPart *part, const char *what, size_t set)
{
    const char *name = plush_format(arena, "%s_%zu", what, set);
    const float *numbers = plush_part_items(part, name, PLUSH_ON_POINT, PLUSH_TYPE_VEC4);
    plush_part_remove(arena, part, name);
    return numbers;
}

static void add_skin(Loader *loader, GltfItem node, AssetMesh *mesh)
{
    PlushPart *part = &mesh->morphs.base;
    LIST(const float *) joint_sets = {0}, weight_sets = {0};
    for (size_t set = 0;; set++) {
        const float *joints = take_set(loader->arena, part, "JOINTS", set);
        const float *weights = take_set(loader->arena, part, "WEIGHTS", set);
        if (!joints || !weights)
            break;
        LIST_PUSH(loader->file.arena, &joint_sets, joints);
        LIST_PUSH(loader->file.arena, &weight_sets, weights);
    }
    if (!json_object_get(node.json, "skin") || joint_sets.count == 0)
        return;
    GltfItem skin = gltf_follow(node, json_object_get(node.json, "skin"), "skins");
    const AssetSkeleton *skeleton = &loader->asset->skeletons.items[skin.index];
    size_t influences = 4 * joint_sets.count, count = part->point_count * influences;
    gltf_spend(node, (double)(2 * count + MATRIX_NUMBERS * skeleton->count));
    int32_t *joints = PLUSH_NEW_RAW(loader->file.arena, int32_t, count);
    float *weights = PLUSH_NEW_RAW(loader->file.arena, float, count);
    for (size_t i = 0; i < count; i++) {
        size_t set = i % influences / 4, at = i / influences * 4 + i % 4;
        float joint = joint_sets.items[set][at];
        weights[i] = weight_sets.items[set][at];
        if (weights[i] > 0 && !(joint >= 0 && joint < (float)skeleton->count))
            gltf_fail(node, "its vertex %zu is bound to joint %g, and its skin has %zu", i / influences, joint,
                      skeleton->count);
        joints[i] = weights[i] > 0 ? (int32_t)joint : 0;
    }
    mesh->skin = (Skin){skeleton->count, NULL, unbinds_of(loader, skin, skeleton->count), influences, joints, weights};
    mesh->joint_nodes = skeleton->nodes;
}

// A target that extras.targetNames does not name goes by its node and its number.
static void name_targets(Loader *loader, GltfItem node, GltfItem mesh, const char *owner, Morphs *morphs)
{
    size_t count = morphs->targets.count;
    const json_t *given = gltf_inside(gltf_inside(mesh, "extras"), "targetNames").json;
    const json_t *weights = json_object_get(node.json, "weights");
    weights = weights ? weights : json_object_get(mesh.json, "weights");
    gltf_spend(node, MATRIX_NUMBERS * (double)count);
    const char **names = PLUSH_NEW_RAW(loader->file.arena, const char *, count);
    for (size_t t = 0; t < count; t++) {
        const char *name = json_string_value(json_array_get(given, t));
        names[t] = name && *name ? string_copy(loader->arena, name) : plush_format(loader->arena, "%s_%zu", owner, t);
    }
    joint_names_make_unique(loader->arena, names, count);
    morphs->targets.items = PLUSH_COPY(loader->arena, MorphTarget, morphs->targets.items, count);
    morphs->targets.capacity = count;
    for (size_t t = 0; t < count; t++) {
        morphs->targets.items[t].name = names[t];
        morphs->targets.items[t].weight = (float)json_number_value(json_array_get(weights, t));
    }
}

static void add_meshes(Loader *loader, GltfItem item)
{
    if (gltf_inside(gltf_inside(item, "extensions"), "EXT_mesh_gpu_instancing").json)
        gltf_fail(item, "it uses EXT_mesh_gpu_instancing, which is not supported: export its instances as nodes");
    GltfItem source = gltf_follow(item, json_object_get(item.json, "mesh"), "meshes");
    if (!loader->meshes[source.index]) {
        GltfMesh parts = gltf_mesh(source);
        loader->meshes[source.index] = PLUSH_COPY(loader->file.arena, GltfMesh, &parts, 1);
    }
    AssetNode *node = &loader->asset->nodes.items[loader->places[item.index]];
    for (size_t i = 0; i < loader->meshes[source.index]->count; i++) {
        AssetMesh mesh = {loader->places[item.index], loader->meshes[source.index]->parts[i]};
        name_targets(loader, item, source, node->name, &mesh.morphs);
        add_skin(loader, item, &mesh);
        node->targets = mesh.morphs.targets.items;
        node->target_count = mesh.morphs.targets.count;
        LIST_PUSH(loader->arena, &loader->asset->meshes, mesh);
    }
}

// Its place among the names; -1 if it is not there, or is not text.
static int choice_of(GltfItem item, const char *field, const char *const *names)
{
    const char *text = json_string_value(json_object_get(item.json, field));
    for (int i = 0; text && names[i]; i++)
        if (string_equal(text, names[i]))
            return i;
    return -1;
}

// `curve` has its node and property. One sampler of weights makes a curve for each target.
static void add_curves(Loader *loader, AssetAnimation *animation, GltfItem sampler, AssetCurve curve)
{
    int interp = choice_of(sampler, "interpolation", (const char *const[]){"LINEAR", "STEP", "CUBICSPLINE", NULL});
    if (interp < 0 && json_object_get(sampler.json, "interpolation"))
        gltf_fail(sampler, "an interpolation is not LINEAR, STEP or CUBICSPLINE");
    GltfItem input = gltf_follow(sampler, json_object_get(sampler.json, "input"), "accessors");
    GltfItem output = gltf_follow(sampler, json_object_get(sampler.json, "output"), "accessors");
    GltfArray times = gltf_floats(loader->file.arena, input, 1, true),
              values = gltf_floats(loader->arena, output, 0, true);
    size_t curves = curve.property == ASSET_WEIGHT ? loader->asset->nodes.items[curve.node].target_count : 1;
    curve.interp = interp < 0 ? ASSET_LINEAR : (AssetInterp)interp;
    curve.stride = curve.property == ASSET_WEIGHT ? curves : curve.property == ASSET_TURN ? 4 : 3;
    size_t wanted = times.count * curve.stride * (curve.interp == ASSET_CUBIC ? 3 : 1);
    if (wanted == 0)
        return;
    if (values.count * values.width != wanted)
        gltf_fail(sampler, "accessors[%zu] has %zu numbers, and %zu keys need %zu", output.index,
                  values.count * values.width, times.count, wanted);
    curve.count = times.count;
    curve.times = PLUSH_NEW_RAW(loader->arena, double, times.count);
    for (size_t k = 0; k < times.count; k++)
        curve.times[k] = times.numbers[k];
    for (; curve.target < curves; curve.target++) {
        curve.numbers = values.numbers + curve.target;
        LIST_PUSH(loader->arena, &animation->curves, curve);
    }
}

static void add_animation(Loader *loader, GltfItem item)
{
    AssetAnimation animation = {gltf_name(item, "animation")};
    const json_t *channels = json_object_get(item.json, "channels"), *samplers = json_object_get(item.json, "samplers");
    for (size_t c = 0; c < json_array_size(channels); c++) {
        GltfItem channel = item, sampler = item;
        channel.json = json_array_get(channels, c);
        sampler.json = json_array_get(samplers, gltf_size(channel, "sampler", SIZE_MAX));
        GltfItem target = gltf_inside(channel, "target");
        const char *pointer = json_string_value(
            gltf_inside(gltf_inside(gltf_inside(target, "extensions"), "KHR_animation_pointer"), "pointer").json);
        if (pointer && string_starts(pointer, "/nodes/"))
            gltf_fail(item, "it moves a node by KHR_animation_pointer, which is not supported: export plain channels");
        int property =
            choice_of(target, "path", (const char *const[]){"translation", "rotation", "scale", "weights", NULL});
        if (property < 0 || !json_object_get(target.json, "node"))
            continue;
        if (!sampler.json)
            gltf_fail(item, "its channel %zu names none of its %zu samplers", c, json_array_size(samplers));
        int32_t node = loader->places[gltf_follow(target, json_object_get(target.json, "node"), "nodes").index];
        if (node != OUTSIDE)
            add_curves(loader, &animation, sampler, (AssetCurve){node, (AssetProperty)property});
    }
    LIST_PUSH(loader->arena, &loader->asset->animations, animation);
}

Asset *gltf_load(FormatIo *io, const char *path)
{
    PlushArena *scratch = plush_arena_create(io->arena);
    Loader loader = {gltf_open(io, scratch, path), io->arena, PLUSH_NEW(io->arena, Asset, 1)};
    Gltf *file = &loader.file;
    loader.asset->name = file->name;
    loader.meshes = PLUSH_NEW(scratch, GltfMesh *, gltf_count(file, "meshes"));
    find_parents(&loader);
    add_scene(&loader);
    size_t shown = loader.asset->nodes.count; // Skins may bring in joints from outside the scene, but no meshes.
    for (size_t i = 0; i < gltf_count(file, "skins"); i++)
        add_skeleton(&loader, gltf_item(file, "skins", i));
    for (size_t i = 0; i < gltf_count(file, "nodes"); i++)
        if ((size_t)loader.places[i] < shown && json_object_get(gltf_item(file, "nodes", i).json, "mesh"))
            add_meshes(&loader, gltf_item(file, "nodes", i));
    for (size_t i = 0; i < gltf_count(file, "animations"); i++)
        add_animation(&loader, gltf_item(file, "animations", i));
    asset_finish(io->arena, loader.asset);
    plush_arena_destroy(scratch);
    return loader.asset;
}
