// Parts and a clip as glTF's nodes, skins and animation. Joints come first, so a joint's number is its node's.
#include "base/guard.h"
#include "base/map.h"
#include "base/path.h"
#include "formats/gltf/writer.h"

typedef struct {
    GltfWriter writer;
    const Clip *clip; // May be NULL.
    json_t *scene;
    Map groups;     // From a path to its node's JSON.
    bool *skinning; // For each joint, whether a skin has it.
} Scene;

static json_t *node_at(const Scene *scene, int index)
{
    return json_array_get(json_object_get(scene->writer.root, "nodes"), (size_t)index);
}

// `parent` is NULL for a root.
static int add_node(Scene *scene, const char *name, json_t *parent)
{
    int index = gltf_append(scene->writer.root, "nodes", json_pack("{s:o}", "name", gltf_text(&scene->writer, name)));
    gltf_append(parent ? parent : scene->scene, parent ? "children" : "nodes", json_integer(index));
    return index;
}

static void set_vector(json_t *node, const char *field, Vec3d vector)
{
    gltf_set_numbers(node, field, (const double[]){vector.x, vector.y, vector.z}, 3);
}

// A skin's joints must have one root, so several get a node above them.
static void add_joints(Scene *scene, const Skeleton *skeleton)
{
    size_t roots = 0;
    for (size_t j = 0; j < skeleton->count; j++) {
        Local rest = skeleton->rest[j];
        json_t *node = json_pack("{s:o}", "name", gltf_text(&scene->writer, skeleton->names[j]));
        gltf_append(scene->writer.root, "nodes", node);
        set_vector(node, "translation", rest.shift);
        gltf_set_numbers(node, "rotation", (const double[]){rest.turn.x, rest.turn.y, rest.turn.z, rest.turn.w}, 4);
        set_vector(node, "scale", vec3d_from(rest.scale));
        if (skeleton->parents[j] >= 0)
            gltf_append(node_at(scene, skeleton->parents[j]), "children", json_integer((json_int_t)j));
        roots += skeleton->parents[j] < 0;
    }
    json_t *above = roots > 1 ? node_at(scene, add_node(scene, "skeleton", NULL)) : NULL;
    for (size_t j = 0; j < skeleton->count; j++)
        if (skeleton->parents[j] < 0)
            gltf_append(above ? above : scene->scene, above ? "children" : "nodes", json_integer((json_int_t)j));
}

// glTF's times are floats that always rise, so the first of two keys that make a jump comes just before it.
static int add_times(Scene *scene, const double *times, size_t count)
{
    float *seconds = PLUSH_NEW_RAW(scene->writer.arena, float, count);
    for (size_t k = count; k-- > 0;) {
        seconds[k] = (float)(times[k] - scene->clip->start);
        seconds[k] = k + 1 < count ? minf(seconds[k], nextafterf(seconds[k + 1], -INFINITY)) : seconds[k];
    }
    for (size_t k = 0; k < count; k++)
        seconds[k] = maxf(seconds[k], k ? nextafterf(seconds[k - 1], INFINITY) : 0);
    return gltf_add_bounded(&scene->writer, seconds, count, 1);
}

static void add_channel(Scene *scene, int node, const char *path, int times, int values)
{
    if (!json_object_get(scene->writer.root, "animations"))
        gltf_append(scene->writer.root, "animations",
                    json_pack("{s:o}", "name", gltf_text(&scene->writer, path_name(scene->clip->name))));
    json_t *animation = json_array_get(json_object_get(scene->writer.root, "animations"), 0);
    int sampler = gltf_append(animation, "samplers", json_pack("{s:i, s:i}", "input", times, "output", values));
    gltf_append(animation, "channels",
                json_pack("{s:i, s:{s:i, s:s}}", "sampler", sampler, "target", "node", node, "path", path));
}

// The joint's keys within the clip's range, and one at each end of that.
static Track trimmed_track(PlushArena *arena, const Clip *clip, size_t joint)
{
    const Track *track = &clip->tracks[joint];
    Track trimmed = {0};
    track_add(arena, &trimmed, clip->start, clip_local(clip, joint, clip->start));
    for (size_t k = 0; k < track->count; k++)
        if (track->times[k] > clip->start + SAME_TIME && track->times[k] <= clip->end + SAME_TIME)
            track_add(arena, &trimmed, track->times[k], track_key(track, k));
    if (trimmed.times[trimmed.count - 1] < clip->end - SAME_TIME)
        track_add(arena, &trimmed, clip->end, clip_local(clip, joint, clip->end));
    return trimmed;
}

static void animate_joint(Scene *scene, size_t joint)
{
    GltfWriter *writer = &scene->writer;
    Track track = trimmed_track(writer->arena, scene->clip, joint);
    Vec3 *shifts = PLUSH_NEW_RAW(writer->arena, Vec3, track.count), rest = scene->clip->skeleton.rest[joint].scale;
    bool scales = false;
    for (size_t k = 0; k < track.count; k++) {
        Quat turn = quat_unit(track.turns[k]);
        bool opposed = k && quat_dot(turn, track.turns[k - 1]) < 0; // Not every player goes the short way by itself.
        track.turns[k] = opposed ? (Quat){-turn.x, -turn.y, -turn.z, -turn.w} : turn;
        shifts[k] = vec3_from(track.shifts[k]);
        scales |= vec3_distance(track.scales[k], rest) > 0;
    }
    int times = add_times(scene, track.times, track.count);
    add_channel(scene, (int)joint, "translation", times, gltf_add_accessor(writer, shifts, track.count, 3, GLTF_FLOAT));
    add_channel(scene, (int)joint, "rotation", times,
                gltf_add_accessor(writer, track.turns, track.count, 4, GLTF_FLOAT));
    if (scales)
        add_channel(scene, (int)joint, "scale", times,
                    gltf_add_accessor(writer, track.scales, track.count, 3, GLTF_FLOAT));
}

// All of a mesh's weights share their times, so they are sampled on every frame.
static void animate_weights(Scene *scene, int node, const Morphs *morphs)
{
    const Clip *clip = scene->clip;
    size_t count = morphs->targets.count;
    Times times = times_even(scene->writer.arena, clip->start, clip->end, clip->rate, count);
    float *weights = PLUSH_NEW_RAW(scene->writer.arena, float, times.count *count);
    bool driven = false;
    for (size_t t = 0; t < count; t++) {
        const Channel *channel = channel_find(clip->channels, clip->channel_count, morphs->targets.items[t].name);
        for (size_t k = 0; k < times.count; k++) {
            weights[k * count + t] = morphs->targets.items[t].weight;
            if (channel && channel->width == 1)
                channel_at(channel, times.items[k], &weights[k * count + t]);
        }
        driven |= channel != NULL;
    }
    if (!driven)
        return;
    int keys = add_times(scene, times.items, times.count);
    add_channel(scene, node, "weights", keys,
                gltf_add_accessor(&scene->writer, weights, times.count * count, 1, GLTF_FLOAT));
}

static int add_skin(Scene *scene, const PlushPart *part, const Skin *skin)
{
    GltfWriter *writer = &scene->writer;
    const int32_t *joints = skeleton_match(writer->arena, &scene->clip->skeleton, skin->names, skin->joint_count);
    Vec4 *matrices = PLUSH_NEW_RAW(writer->arena, Vec4, 4 * skin->joint_count);
    json_t *json = json_object();
    int index = gltf_append(writer->root, "skins", json);
    for (size_t j = 0; j < skin->joint_count; j++) {
        if (joints[j] < 0)
            guard_raise("%s: %s is bound to the joint %s, which the clip lacks", writer->name, part->name,
                        skin->names[j]);
        const Transform *unbind = &skin->unbinds[j];
        const Vec3d columns[] = {unbind->x, unbind->y, unbind->z, transform_point(unbind, part->origin)};
        for (size_t c = 0; c < 4; c++)
            matrices[4 * j + c] =
                (Vec4){(float)columns[c].x, (float)columns[c].y, (float)columns[c].z, (float)(c == 3)};
        gltf_append(json, "joints", json_integer(joints[j]));
        scene->skinning[joints[j]] = true;
    }
    gltf_set(json, "inverseBindMatrices",
             json_integer(gltf_add_accessor(writer, matrices, skin->joint_count, 16, GLTF_FLOAT)));
    if (skin->dual)
        format_warn(writer->io, "%s: glTF skins linearly, and %s asks for dual quaternions", writer->name, part->name);
    return index;
}

// Only a skin says which nodes are joints, so one with no mesh lists them all if the others do not.
static void declare_joints(Scene *scene)
{
    size_t count = scene->clip->skeleton.count;
    if (!memchr(scene->skinning, false, count))
        return;
    json_t *json = json_object();
    gltf_append(scene->writer.root, "skins", json);
    for (size_t j = 0; j < count; j++)
        gltf_append(json, "joints", json_integer((json_int_t)j));
}

// The node above a part, with one above that for each further element of its path. NULL at the top.
static json_t *group_for(Scene *scene, const char *path)
{
    json_t *group = NULL;
    for (const char *start = path, *end; (end = strchr(start, '/')); start = end + 1) {
        if (end == start)
            continue;
        void **slot = map_slot(scene->writer.arena, &scene->groups, path, (size_t)(end - path));
        if (!*slot)
            *slot = node_at(scene,
                            add_node(scene, string_copy_n(scene->writer.arena, start, (size_t)(end - start)), group));
        group = *slot;
    }
    return group;
}

static void add_part(Scene *scene, const PlushPart *part)
{
    GltfWriter *writer = &scene->writer;
    Morphs morphs;
    Skin skin = {0};
    format_check(writer->io, morphs_of_part(writer->arena, part, &morphs, writer->io->error));
    if (scene->clip && part_has_skin(part))
        format_check(writer->io, skin_of_part(writer->arena, part, &skin, writer->io->error));
    int mesh = gltf_add_mesh(writer, &morphs, skin.joint_count ? &skin : NULL);
    if (mesh < 0)
        return;
    int index = add_node(scene, path_name(part->name), group_for(scene, part->name));
    json_t *node = node_at(scene, index);
    gltf_set(node, "mesh", json_integer(mesh));
    if (skin.joint_count)
        gltf_set(node, "skin", json_integer(add_skin(scene, part, &skin)));
    else if (!vec3d_equal(part->origin, (Vec3d){0}))
        set_vector(node, "translation", part->origin);
    if (scene->clip && morphs.targets.count)
        animate_weights(scene, index, &morphs);
}

static void release_json(void *json) { json_decref(json); }

void gltf_write(FormatIo *io, const char *path, const PlushValue *parts, const Clip *clip)
{
    json_t *root = json_pack("{s:{s:s, s:s}, s:i}", "asset", "version", "2.0", "generator", "plush", "scene", 0);
    plush_arena_defer(io->arena, release_json, root);
    Scene scene = {{io, io->arena, path_name(path), root, {io->arena}}, clip, json_object()};
    gltf_append(root, "scenes", scene.scene);
    if (clip) {
        scene.skinning = PLUSH_NEW(io->arena, bool, clip->skeleton.count);
        add_joints(&scene, &clip->skeleton);
    }
    for (size_t j = 0; clip && j < clip->skeleton.count; j++)
        if (clip->tracks[j].count)
            animate_joint(&scene, j);
    for (size_t i = 0; i < parts->part_count; i++) {
        plush_poll();
        add_part(&scene, &parts->parts[i]);
    }
    if (clip)
        declare_joints(&scene);
    gltf_save(&scene.writer, path);
}
