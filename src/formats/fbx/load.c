// The nodes, skeletons and takes of an FBX file as an asset.
#include "base/guard.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/fbx/fbx.h"

static const double METRES_A_CENTIMETRE = 0.01;

Transform fbx_transform(const struct aiMatrix4x4 *m)
{
    return (Transform){{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

int32_t fbx_node_called(const Fbx *fbx, const char *name, size_t length)
{
    const struct aiNode **found = map_get(&fbx->places, name, length);
    return found ? (int32_t)(found - fbx->sources.items) : -1;
}

static double setting(const Fbx *fbx, const char *key, double otherwise)
{
    const struct aiMetadata *all = fbx->scene->mMetaData;
    for (uint32_t i = 0; all && i < all->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &all->mValues[i];
        if (string_equal(all->mKeys[i].data, key))
            return entry->mType == AI_INT32    ? *(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : otherwise;
    }
    return otherwise;
}

// From the file's units and axes to ours. Some versions of Assimp put this in the root and some do not, so the root's
// own transform is never used.
static Transform file_space(const Fbx *fbx)
{
    static const char *const AXES[][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double unit = setting(fbx, "UnitScaleFactor", 1) * METRES_A_CENTIMETRE, columns[3][3] = {0};
    for (int ours = 0; ours < 3; ours++) {
        double theirs = setting(fbx, AXES[ours][0], ours);
        columns[theirs == 1 ? 1 : theirs == 2 ? 2 : 0][ours] = copysign(unit, setting(fbx, AXES[ours][1], 1));
    }
    Transform space = {0};
    memcpy(&space, columns, sizeof columns);
    if (!(unit > 0) || !transform_invert(&space, &(Transform){0}))
        guard_raise("%s: its GlobalSettings give no unit, or the same axis twice", fbx->asset->name);
    return space;
}

// By the number that FBX gives each time mode. 0 where it does not say.
static double file_rate(const Fbx *fbx)
{
    static const double RATES[] = {
        0,  120, 100,           60, 50, 48, 30, 30, 30000 / 1001.0, 30000 / 1001.0, 25, 24, 1000, 24000 / 1001.0, 0,
        96, 72,  60000 / 1001.0};
    enum { CUSTOM = 14, FASTEST = 10000 };
    double mode = setting(fbx, "FrameRate", 0), custom = setting(fbx, "CustomFrameRate", 0);
    if (mode == CUSTOM)
        return custom >= 1 && custom <= FASTEST ? custom : 0;
    return mode >= 0 && (size_t)mode < COUNT_OF(RATES) ? RATES[(size_t)mode] : 0;
}

static void add_tree(Fbx *fbx, const struct aiNode *source, int32_t parent, int depth)
{
    if (depth > ASSET_MOST_DEPTH || fbx->sources.count >= ASSET_MOST_NODES)
        guard_raise("%s has over %d nodes, or some over %d deep", fbx->asset->name, ASSET_MOST_NODES, ASSET_MOST_DEPTH);
    const char *name = parent < 0 ? format_part_name(fbx->io->arena, fbx->asset->name) + 1 : source->mName.data;
    AssetNode node = {string_copy(fbx->io->arena, *name ? name : "node"), parent,
                      parent < 0 ? file_space(fbx) : fbx_transform(&source->mTransformation), .is_space = parent < 0};
    node.rest = local_of_transform(&node.matrix);
    int32_t place = (int32_t)fbx->sources.count;
    LIST_PUSH(fbx->io->arena, &fbx->asset->nodes, node);
    LIST_PUSH(fbx->scratch, &fbx->sources, source);
    for (uint32_t i = 0; i < source->mNumChildren; i++)
        add_tree(fbx, source->mChildren[i], place, depth + 1);
}

// Assimp marks only the joints that weigh on a mesh. A skeleton is one of those, with all below it that holds no mesh.
static void add_skeletons(Fbx *fbx)
{
    PlushArena *arena = fbx->io->arena;
    Asset *asset = fbx->asset;
    bool *weighs = PLUSH_NEW(fbx->scratch, bool, asset->nodes.count);
    IndexList **owners = PLUSH_NEW(fbx->scratch, IndexList *, asset->nodes.count);
    for (size_t m = 0; m < asset->meshes.count; m++)
        for (size_t j = 0; j < asset->meshes.items[m].skin.joint_count; j++)
            weighs[asset->meshes.items[m].joint_nodes[j]] = true;
    IndexList roots = {0};
    for (int32_t i = 1; (size_t)i < asset->nodes.count; i++) {
        owners[i] = owners[asset->nodes.items[i].parent];
        if (weighs[i] && !owners[i]) {
            owners[i] = PLUSH_NEW(fbx->scratch, IndexList, 1);
            LIST_PUSH(fbx->scratch, &roots, i);
        }
        if (weighs[i] || (owners[i] && fbx->sources.items[i]->mNumMeshes == 0))
            LIST_PUSH(arena, owners[i], i);
    }
    for (size_t r = 0; r < roots.count; r++) {
        const IndexList *joints = owners[roots.items[r]];
        LIST_PUSH(arena, &asset->skeletons,
                  (AssetSkeleton){asset->nodes.items[roots.items[r]].name, joints->count, joints->items});
    }
}

typedef struct {
    LIST(double) times;
    LIST(float) numbers;
} Keys;

typedef struct {
    Fbx *fbx;
    double ticks; // A second.
    AssetAnimation animation;
} Take;

static void add_key(const Take *take, Keys *keys, double tick, const float *numbers, size_t width)
{
    LIST_PUSH(take->fbx->io->arena, &keys->times, tick / take->ticks);
    for (size_t i = 0; i < width; i++)
        LIST_PUSH(take->fbx->io->arena, &keys->numbers, numbers[i]);
}

static void add_curve(Take *take, AssetCurve curve, const Keys *keys)
{
    if (curve.node <= 0 || keys->times.count == 0)
        return;
    curve.count = keys->times.count;
    curve.times = keys->times.items;
    curve.numbers = keys->numbers.items;
    curve.stride = keys->numbers.count / keys->times.count;
    LIST_PUSH(take->fbx->io->arena, &take->animation.curves, curve);
}

static void add_vectors(Take *take, AssetCurve curve, const struct aiVectorKey *vectors, size_t count)
{
    Keys keys = {0};
    for (size_t k = 0; k < count; k++)
        add_key(take, &keys, vectors[k].mTime,
                (const float[]){vectors[k].mValue.x, vectors[k].mValue.y, vectors[k].mValue.z}, 3);
    add_curve(take, curve, &keys);
}

static void add_motion(Take *take, const struct aiNodeAnim *motion)
{
    int32_t node = fbx_node_called(take->fbx, motion->mNodeName.data, motion->mNodeName.length);
    Keys turns = {0};
    for (size_t k = 0; k < motion->mNumRotationKeys; k++) {
        const struct aiQuaternion *turn = &motion->mRotationKeys[k].mValue;
        add_key(take, &turns, motion->mRotationKeys[k].mTime, (const float[]){turn->x, turn->y, turn->z, turn->w}, 4);
    }
    add_curve(take, (AssetCurve){node, ASSET_TURN}, &turns);
    add_vectors(take, (AssetCurve){node, ASSET_SHIFT}, motion->mPositionKeys, motion->mNumPositionKeys);
    add_vectors(take, (AssetCurve){node, ASSET_SCALE}, motion->mScalingKeys, motion->mNumScalingKeys);
}

// Assimp calls it NODE*NUMBER. Each key lists only the targets that are keyed at its time.
static void add_weights(Take *take, const struct aiMeshMorphAnim *weights)
{
    const char *name = weights->mName.data, *star = strrchr(name, '*');
    int32_t node = fbx_node_called(take->fbx, name, star ? (size_t)(star - name) : strlen(name));
    size_t count = node < 0 ? 0 : take->fbx->asset->nodes.items[node].target_count;
    Keys *keys = PLUSH_NEW(take->fbx->scratch, Keys, count);
    for (size_t k = 0; k < weights->mNumKeys; k++) {
        const struct aiMeshMorphKey *key = &weights->mKeys[k];
        for (size_t i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] < count)
                add_key(take, &keys[key->mValues[i]], key->mTime, &(float){(float)key->mWeights[i]}, 1);
    }
    for (size_t t = 0; t < count; t++)
        add_curve(take, (AssetCurve){node, ASSET_WEIGHT, t}, &keys[t]);
}

// A take starts at its first key, wherever the scene's range put that.
static void add_take(Fbx *fbx, const struct aiAnimation *source)
{
    Take take = {fbx,
                 source->mTicksPerSecond > 0 ? source->mTicksPerSecond : 1,
                 {string_copy(fbx->io->arena, source->mName.length ? source->mName.data : "take")}};
    for (uint32_t i = 0; i < source->mNumChannels; i++)
        add_motion(&take, source->mChannels[i]);
    for (uint32_t i = 0; i < source->mNumMorphMeshChannels; i++)
        add_weights(&take, source->mMorphMeshChannels[i]);
    AssetCurve *curves = take.animation.curves.items;
    double start = INFINITY;
    for (size_t c = 0; c < take.animation.curves.count; c++)
        start = curves[c].count > 1 ? fmin(start, curves[c].times[0]) : start;
    for (size_t c = 0; c < take.animation.curves.count; c++)
        for (size_t k = 0; k < curves[c].count; k++)
            curves[c].times[k] = curves[c].count > 1 ? curves[c].times[k] - start : 0;
    if (take.animation.curves.count)
        LIST_PUSH(fbx->io->arena, &fbx->asset->animations, take.animation);
}

static Asset *fbx_load(FormatIo *io, const char *path)
{
    Fbx fbx = {io, plush_arena_create(io->arena), .asset = PLUSH_NEW(io->arena, Asset, 1)};
    fbx.scene = fbx_import(io, fbx.scratch, path);
    fbx.asset->name = path_brief(io->arena, path);
    fbx.asset->rate = file_rate(&fbx);
    if (fbx.scene->mRootNode)
        add_tree(&fbx, fbx.scene->mRootNode, -1, 0);
    for (size_t i = fbx.sources.count; i-- > 1;)
        *map_slot_name(fbx.scratch, &fbx.places, fbx.sources.items[i]->mName.data) = (void *)&fbx.sources.items[i];
    for (size_t i = 1; i < fbx.sources.count; i++)
        fbx_add_mesh(&fbx, (int32_t)i);
    add_skeletons(&fbx);
    for (uint32_t i = 0; i < fbx.scene->mNumAnimations; i++)
        add_take(&fbx, fbx.scene->mAnimations[i]);
    asset_finish(io->arena, fbx.asset);
    plush_arena_destroy(fbx.scratch);
    return fbx.asset;
}

static void fbx_open(FormatIo *io, Source *source) { asset_open(io, source, fbx_load(io, source->options.path)); }

static Clip fbx_read_clip(FormatIo *io, const ClipOptions *options)
{
    return asset_clip(io, options, fbx_load(io, options->path));
}

const Format FORMAT_FBX = {
    {".fbx"}, .in_seconds = true, .open = fbx_open, .read = asset_read, .read_clip = fbx_read_clip};
