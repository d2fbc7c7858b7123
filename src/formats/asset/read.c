// An asset's meshes as parts: at rest, or morphed and skinned at a time.
#include "base/guard.h"
#include "base/text.h"
#include "formats/asset/asset.h"
#include "formats/space.h"
#include "geo/deform/affine.h"
#include "geo/deform/morphing.h"
#include "geo/deform/skinning.h"
#include "value/buffer.h"

#include <ctype.h>

typedef struct {
    const AssetMesh *mesh;
    const char *name;
    Transform placement; // From its own space to where it lies at rest.
    Skin skin;           // As from there.
} Item;

typedef struct {
    const Asset *asset;
    const AssetAnimation *animation;
    LIST(Item) items;
} Scene;

static void add_path(Text *path, const Asset *asset, int32_t index)
{
    const AssetNode *node = &asset->nodes.items[index];
    if (node->parent >= 0 && !asset->nodes.items[node->parent].is_space)
        add_path(path, asset, node->parent);
    text_add(path, "/", 1);
    for (const char *c = node->name; *c; c++)
        text_add(path, isalnum((unsigned char)*c) || *c & 0x80 ? c : "_", 1);
}

// How far the axes of two transforms differ, as a share of the first's.
static double axes_apart(const Transform *a, const Transform *b)
{
    return (vec3d_length(vec3d_sub(a->x, b->x)) + vec3d_length(vec3d_sub(a->y, b->y)) +
            vec3d_length(vec3d_sub(a->z, b->z))) /
           (vec3d_length(a->x) + vec3d_length(a->y) + vec3d_length(a->z));
}

// A skinned mesh's own space need not be upright or in metres: only its joints say where it belongs. If they are saved
// in the bind pose, they agree. If not, the topmost is near enough to tell which of the usual spaces it is.
static Transform bind_placement(const Asset *asset, const AssetMesh *mesh)
{
    static const double SAME = 1e-3, NEAR = 0.6;
    size_t top = 0;
    for (size_t j = 1; j < mesh->skin.joint_count; j++)
        top = mesh->joint_nodes[j] < mesh->joint_nodes[top] ? j : top;
    Transform placement = transform_mul(&asset->nodes.items[mesh->joint_nodes[top]].world, &mesh->skin.unbinds[top]);
    bool agree = true;
    for (size_t j = 0; j < mesh->skin.joint_count; j++) {
        Transform own = transform_mul(&asset->nodes.items[mesh->joint_nodes[j]].world, &mesh->skin.unbinds[j]);
        agree &= axes_apart(&placement, &own) < SAME;
    }
    const Transform usual[] = {asset->nodes.items[mesh->node].world, TRANSFORM_IDENTITY};
    for (size_t i = 0; !agree && i < COUNT_OF(usual); i++)
        if (axes_apart(&placement, &usual[i]) < NEAR)
            return usual[i];
    return transform_invert(&placement, &(Transform){0}) ? placement : TRANSFORM_IDENTITY;
}

// A rigid mesh goes wholly with the nearest joint at or above its node. It gets no joints if there is none.
static Skin rigid_skin(PlushArena *arena, const Asset *asset, const AssetMesh *mesh, int32_t *joint)
{
    Transform *unbind = PLUSH_COPY(arena, Transform, &TRANSFORM_IDENTITY, 1);
    for (*joint = mesh->node; *joint >= 0 && !asset->nodes.items[*joint].is_joint;) {
        *unbind = transform_mul(&asset->nodes.items[*joint].matrix, unbind);
        *joint = asset->nodes.items[*joint].parent;
    }
    size_t count = mesh->morphs.base.point_count;
    float *weights = PLUSH_NEW_RAW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = 1;
    return (Skin){*joint >= 0, NULL, unbind, 1, PLUSH_NEW(arena, int32_t, count), weights};
}

static Transform unit_scaling(double unit) { return transform_scaling((Vec3d){unit, unit, unit}); }

static Item item_of(PlushArena *arena, const Asset *asset, const AssetMesh *mesh, const char *name, bool weights)
{
    bool rigid = mesh->skin.joint_count == 0;
    Item item = {mesh, name, rigid ? asset->nodes.items[mesh->node].world : bind_placement(asset, mesh), mesh->skin};
    int32_t carrier = -1;
    Transform unplace;
    if ((rigid && !weights) || !transform_invert(&item.placement, &unplace))
        return item;
    if (rigid)
        item.skin = rigid_skin(arena, asset, mesh, &carrier);
    const char **names = PLUSH_NEW_RAW(arena, const char *, item.skin.joint_count);
    Transform *unbinds = PLUSH_NEW_RAW(arena, Transform, item.skin.joint_count);
    for (size_t j = 0; j < item.skin.joint_count; j++) {
        const AssetNode *joint = &asset->nodes.items[rigid ? carrier : mesh->joint_nodes[j]];
        Transform to_joint = transform_mul(&item.skin.unbinds[j], &unplace), to_metres = unit_scaling(joint->unit);
        names[j] = joint->name;
        unbinds[j] = transform_mul(&to_metres, &to_joint);
    }
    item.skin.names = names;
    item.skin.unbinds = unbinds;
    return item;
}

static bool any_item_moves(PlushArena *arena, const Scene *scene)
{
    const Asset *asset = scene->asset;
    bool *moves = PLUSH_NEW(arena, bool, asset->nodes.count), *morphs = PLUSH_NEW(arena, bool, asset->nodes.count);
    for (size_t c = 0; c < scene->animation->curves.count; c++) {
        const AssetCurve *curve = &scene->animation->curves.items[c];
        (curve->property == ASSET_WEIGHT ? morphs : moves)[curve->node] |= curve->count > 1;
    }
    for (size_t i = 0; i < asset->nodes.count; i++)
        moves[i] |= asset->nodes.items[i].parent >= 0 && moves[asset->nodes.items[i].parent];
    bool any = false;
    for (size_t i = 0; i < scene->items.count; i++) {
        const AssetMesh *mesh = scene->items.items[i].mesh;
        any |= morphs[mesh->node] || (moves[mesh->node] && mesh->skin.joint_count == 0);
        for (size_t j = 0; j < mesh->skin.joint_count; j++)
            any |= moves[mesh->joint_nodes[j]];
    }
    return any;
}

void asset_open(FormatIo *io, Source *source, const Asset *asset)
{
    Scene *scene = PLUSH_NEW(io->arena, Scene, 1);
    *scene = (Scene){asset, asset_animation(io->arena, asset, source->options.animation)};
    const char **names = PLUSH_NEW_RAW(io->arena, const char *, asset->meshes.count);
    for (size_t m = 0; m < asset->meshes.count; m++) {
        Text path = {io->arena};
        add_path(&path, asset, asset->meshes.items[m].node);
        names[m] = plush_format(io->arena, "%s%s", text_string(&path), asset->meshes.items[m].morphs.base.name);
    }
    joint_names_make_unique(io->arena, names, asset->meshes.count);
    const bool *chosen = format_choose(io, &source->options, names, asset->meshes.count);
    for (size_t m = 0; m < asset->meshes.count; m++)
        if (chosen[m])
            LIST_PUSH(io->arena, &scene->items,
                      item_of(io->arena, asset, &asset->meshes.items[m], names[m], source->options.weights));
    if (asset->meshes.count == 0 && !source->options.only_range)
        format_warn(io, "%s holds no geometry%s", asset->name, asset->animations.count ? ": try read_clip" : "");
    source->state = scene;
    source->fps = scene->animation->rate;
    source->last = 1 + ceil(scene->animation->end * source->fps - 1e-6);
    source->varies = any_item_moves(io->arena, scene);
}

// The nodes at one time.
typedef struct {
    Transform *worlds;
    float **weights;
} Moment;

static Moment moment_at(PlushArena *arena, const Scene *scene, double time)
{
    size_t count = scene->asset->nodes.count;
    const AssetNode *nodes = scene->asset->nodes.items;
    Moment moment = {PLUSH_NEW_RAW(arena, Transform, count), PLUSH_NEW_RAW(arena, float *, count)};
    Local *locals = PLUSH_NEW_RAW(arena, Local, count);
    bool *moved = PLUSH_NEW(arena, bool, count);
    for (size_t i = 0; i < count; i++) {
        locals[i] = nodes[i].rest;
        moment.weights[i] = PLUSH_NEW_RAW(arena, float, nodes[i].target_count);
        for (size_t t = 0; t < nodes[i].target_count; t++)
            moment.weights[i][t] = nodes[i].targets[t].weight;
    }
    for (size_t c = 0; c < scene->animation->curves.count; c++) {
        const AssetCurve *curve = &scene->animation->curves.items[c];
        if (curve->property == ASSET_WEIGHT)
            moment.weights[curve->node][curve->target] = asset_curve_at(curve, time, false).x;
        else
            asset_curve_apply(curve, time, false, &locals[curve->node]);
        moved[curve->node] |= curve->property != ASSET_WEIGHT;
    }
    for (size_t i = 0; i < count; i++) {
        Transform local = moved[i] ? local_transform(locals[i]) : nodes[i].matrix;
        moment.worlds[i] = nodes[i].parent < 0 ? local : transform_mul(&moment.worlds[nodes[i].parent], &local);
    }
    return moment;
}

static PlushPart placed(PlushArena *arena, PlushPart part, const Transform *transform)
{
    space_place(arena, &part, transform);
    if (part.kind == PLUSH_MESH && transform_determinant(transform) < 0)
        part_turn_faces(arena, &part);
    return part;
}

static PlushPart at_rest(PlushArena *arena, const Item *item, const ReadOptions *options)
{
    Morphs morphs = item->mesh->morphs;
    morphs.base = placed(arena, morphs.base, &item->placement);
    if (options->weights && item->skin.joint_count)
        skin_attach(arena, &morphs.base, &item->skin);
    if (!options->morphs)
        return morphs.base;
    morphs_transform_targets(arena, &morphs, &item->placement);
    return morphs_part(arena, &morphs);
}

static PlushPart posed(PlushArena *arena, const Asset *asset, const Item *item, const Moment *moment)
{
    const AssetMesh *mesh = item->mesh;
    PlushPart part = morphs_apply(arena, &mesh->morphs.base, &mesh->morphs, moment->weights[mesh->node]);
    if (mesh->skin.joint_count == 0)
        return placed(arena, part, &moment->worlds[mesh->node]);
    Transform *joints = PLUSH_NEW_RAW(arena, Transform, mesh->skin.joint_count);
    for (size_t j = 0; j < mesh->skin.joint_count; j++) {
        Transform from_metres = unit_scaling(1 / asset->nodes.items[mesh->joint_nodes[j]].unit);
        joints[j] = transform_mul(&moment->worlds[mesh->joint_nodes[j]], &from_metres);
    }
    part = placed(arena, part, &item->placement);
    return skinning_apply(arena, &part, &item->skin, joints);
}

void asset_read(FormatIo *io, const Source *source, double frame, PlushValue *value)
{
    const Scene *scene = source->state;
    Moment moment = isnan(frame) ? (Moment){0} : moment_at(io->arena, scene, (frame - 1) / source->fps);
    for (size_t i = 0; i < scene->items.count; i++) {
        plush_poll();
        const Item *item = &scene->items.items[i];
        PlushPart part =
            moment.worlds ? posed(io->arena, scene->asset, item, &moment) : at_rest(io->arena, item, &source->options);
        part.name = item->name;
        if (!buffer_facts(part.points).finite || !isfinite(vec3d_length(part.origin)))
            guard_raise("%s: a point of %s is not finite, in the file or under its transform", scene->asset->name,
                        item->name);
        plush_value_add(io->arena, value, &part);
    }
}
