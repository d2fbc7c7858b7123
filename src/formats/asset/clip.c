// An asset's joints and one of its animations as a clip.
#include "base/guard.h"
#include "base/map.h"
#include "base/pattern.h"
#include "formats/asset/asset.h"
#include "geo/adjacency.h"

#include <stdlib.h>

// Keys a second that stand in for a cubic curve. Frames at 24, 30 and 60 a second fall on them.
static const double CUBIC_RATE = 120;

typedef struct {
    PlushArena *arena;
    const Asset *asset;
    IndexList nodes; // Of the joints.
    int32_t *joints; // Of the nodes; -1 for none.
    size_t key_count;
} Builder;

typedef LIST(double) TimeList;

static void add_joint(Builder *builder, int32_t node)
{
    if (node < 0 || !builder->asset->nodes.items[node].is_joint || builder->joints[node] >= 0)
        return;
    add_joint(builder, builder->asset->nodes.items[node].parent);
    builder->joints[node] = (int32_t)builder->nodes.count;
    LIST_PUSH(builder->arena, &builder->nodes, node);
}

// In the skeletons' own order, with each parent brought before its children.
static void list_joints(FormatIo *io, Builder *builder, const char *pattern)
{
    const Asset *asset = builder->asset;
    const char **names = PLUSH_NEW_RAW(io->arena, const char *, asset->skeletons.count);
    bool *chosen = PLUSH_NEW(io->arena, bool, asset->skeletons.count);
    for (size_t s = 0; s < asset->skeletons.count; s++)
        names[s] = asset->skeletons.items[s].name;
    if (*pattern &&
        !pattern_select(io->arena, pattern, names, asset->skeletons.count, false, "skeleton", chosen, io->error))
        format_check(io, plush_error_prefix(io->error, "%s", asset->name));
    builder->joints = PLUSH_NEW_RAW(io->arena, int32_t, asset->nodes.count);
    for (size_t i = 0; i < asset->nodes.count; i++)
        builder->joints[i] = -1;
    for (size_t s = 0; s < asset->skeletons.count; s++)
        for (size_t k = 0; (chosen[s] || !*pattern) && k < asset->skeletons.items[s].count; k++)
            add_joint(builder, asset->skeletons.items[s].nodes[k]);
    for (size_t i = 0; asset->skeletons.count == 0 && i < asset->nodes.count; i++)
        add_joint(builder, (int32_t)i);
    if (builder->nodes.count == 0 || builder->nodes.count > MOST_JOINTS)
        guard_raise("%s has %zu joints, and a clip takes from 1 to %d", asset->name, builder->nodes.count, MOST_JOINTS);
}

// In metres, and for a root in the world.
static Local joint_local(const Asset *asset, const AssetNode *node, Local local)
{
    if (node->parent < 0 || asset->nodes.items[node->parent].is_joint) {
        local.shift = vec3d_scale(local.shift, node->unit);
        return local;
    }
    Local folded = local_under(local_of_transform(&asset->nodes.items[node->parent].world), local);
    folded.scale = local.scale;
    return folded;
}

static Skeleton skeleton_of(const Builder *builder)
{
    size_t count = builder->nodes.count;
    const char **names = PLUSH_NEW_RAW(builder->arena, const char *, count);
    int32_t *parents = PLUSH_NEW_RAW(builder->arena, int32_t, count);
    Local *rest = PLUSH_NEW_RAW(builder->arena, Local, count);
    for (size_t j = 0; j < count; j++) {
        const AssetNode *node = &builder->asset->nodes.items[builder->nodes.items[j]];
        names[j] = node->name;
        parents[j] = node->parent < 0 ? -1 : builder->joints[node->parent];
        rest[j] = joint_local(builder->asset, node, node->rest);
    }
    return (Skeleton){count, names, parents, rest};
}

static void add_times(Builder *builder, TimeList *times, const AssetCurve *curve)
{
    bool cubic = curve->interp == ASSET_CUBIC;
    double first = ceil(curve->times[0] * CUBIC_RATE), last = floor(curve->times[curve->count - 1] * CUBIC_RATE);
    size_t samples = cubic ? (size_t)fmax(last - first + 1, 0) : 0;
    builder->key_count += curve->count + samples;
    if (builder->key_count > 3 * (size_t)CLIP_MOST_KEYS || times->count + curve->count + samples > CLIP_MOST_KEYS)
        guard_raise("%s: its animation comes to over %d keys", builder->asset->name, CLIP_MOST_KEYS);
    for (size_t k = 0; k < curve->count; k++)
        LIST_PUSH(builder->arena, times, curve->times[k]);
    for (size_t k = 0; k < samples; k++)
        LIST_PUSH(builder->arena, times, (first + (double)k) / CUBIC_RATE);
}

static void sort_times(TimeList *times)
{
    sort_numbers(times->items, times->count);
    size_t kept = 0;
    for (size_t i = 0; i < times->count; i++)
        if (kept == 0 || times->items[i] > times->items[kept - 1] + SAME_TIME)
            times->items[kept++] = times->items[i];
    times->count = kept;
}

static bool locals_equal(Local a, Local b)
{
    return vec3d_equal(a.shift, b.shift) && vec3d_equal(vec3d_from(a.scale), vec3d_from(b.scale)) &&
           a.turn.x == b.turn.x && a.turn.y == b.turn.y && a.turn.z == b.turn.z && a.turn.w == b.turn.w;
}

// A key wherever any of the joint's curves has one, and two where one jumps.
static Track track_of(Builder *builder, const AssetAnimation *animation, const Adjacency *curves, size_t joint)
{
    const AssetNode *node = &builder->asset->nodes.items[builder->nodes.items[joint]];
    TimeList times = {0};
    for (int32_t c = curves->starts[joint]; c < curves->starts[joint + 1]; c++)
        add_times(builder, &times, &animation->curves.items[curves->items[c]]);
    sort_times(&times);
    Track track = {0};
    for (size_t k = 0; k < times.count; k++) {
        Local before = node->rest, after = node->rest;
        for (int32_t c = curves->starts[joint]; c < curves->starts[joint + 1]; c++) {
            asset_curve_apply(&animation->curves.items[curves->items[c]], times.items[k], true, &before);
            asset_curve_apply(&animation->curves.items[curves->items[c]], times.items[k], false, &after);
        }
        if (!locals_equal(before, after))
            track_add(builder->arena, &track, times.items[k], joint_local(builder->asset, node, before));
        track_add(builder->arena, &track, times.items[k], joint_local(builder->asset, node, after));
    }
    return track;
}

static Channel channel_of(Builder *builder, const char *name, const AssetCurve *curve)
{
    TimeList times = {0};
    add_times(builder, &times, curve);
    sort_times(&times);
    double *key_times = PLUSH_NEW_RAW(builder->arena, double, 2 * times.count);
    float *weights = PLUSH_NEW_RAW(builder->arena, float, 2 * times.count);
    size_t count = 0;
    for (size_t k = 0; k < times.count; k++) {
        float after = asset_curve_at(curve, times.items[k], false).x;
        key_times[count] = key_times[count + 1] = times.items[k];
        weights[count] = asset_curve_at(curve, times.items[k], true).x;
        count += weights[count] != after;
        weights[count++] = after;
    }
    return (Channel){name, PLUSH_ON_PART, PLUSH_TYPE_FLOAT, 1, count, key_times, weights};
}

// Targets of one name share a channel, which is the first mesh's.
static void add_channels(Builder *builder, const AssetAnimation *animation, Clip *clip)
{
    LIST(Channel) channels = {0};
    Map seen = {0};
    for (size_t c = 0; c < animation->curves.count; c++) {
        const AssetCurve *curve = &animation->curves.items[c];
        if (curve->property != ASSET_WEIGHT)
            continue;
        const char *name = builder->asset->nodes.items[curve->node].targets[curve->target].name;
        void **slot = map_slot_name(builder->arena, &seen, name);
        if (!*slot)
            LIST_PUSH(builder->arena, &channels, channel_of(builder, name, curve));
        *slot = clip;
    }
    clip->channels = channels.items;
    clip->channel_count = channels.count;
}

Clip asset_clip(FormatIo *io, const ClipOptions *options, const Asset *asset)
{
    const AssetAnimation *animation = asset_animation(io->arena, asset, options->animation);
    Builder builder = {io->arena, asset};
    list_joints(io, &builder, options->skeleton);
    Skeleton skeleton = skeleton_of(&builder);
    Clip clip = clip_create(io->arena, format_part_name(io->arena, options->path), &skeleton, 0, animation->end,
                            animation->rate);
    int32_t *owners = PLUSH_NEW_RAW(io->arena, int32_t, animation->curves.count);
    for (size_t c = 0; c < animation->curves.count; c++) {
        const AssetCurve *curve = &animation->curves.items[c];
        owners[c] = curve->property == ASSET_WEIGHT ? -1 : builder.joints[curve->node];
    }
    Adjacency curves = adjacency_invert(io->arena, owners, animation->curves.count, skeleton.count);
    for (size_t j = 0; j < skeleton.count; j++) {
        plush_poll();
        clip.tracks[j] = track_of(&builder, animation, &curves, j);
    }
    add_channels(&builder, animation, &clip);
    return clip;
}
