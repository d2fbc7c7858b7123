// Finishing an asset, and evaluating its curves.
#include "formats/asset/asset.h"

#include "base/guard.h"
#include "base/text.h"

static const double USUAL_RATES[] = {24, 30, 25, 60, 50, 48, 120, 30000 / 1001.0, 24000 / 1001.0};
static const double ON_FRAME = 2e-3; // Frames. Files keep times as floats, which miss their frames by less.
static const double LONGEST = 1e6;   // Seconds.

// Joints go first, so that it is not a joint that is renamed.
static void name_nodes(PlushArena *arena, Asset *asset)
{
    const char **names = PLUSH_NEW_RAW(arena, const char *, asset->nodes.count);
    AssetNode **owners = PLUSH_NEW_RAW(arena, AssetNode *, asset->nodes.count);
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < asset->nodes.count; i++)
            if (asset->nodes.items[i].is_joint == (pass == 0)) {
                owners[count] = &asset->nodes.items[i];
                names[count++] = asset->nodes.items[i].name;
            }
    joint_names_make_unique(arena, names, count);
    for (size_t i = 0; i < count; i++)
        owners[i]->name = names[i];
}

// The factor, if the transform is a rotation and an even scale; else 0.
static double even_scale(const Transform *t)
{
    static const double EVEN = 1e-5;
    double scale = cbrt(transform_determinant(t));
    bool even = fabs(vec3d_length(t->x) - scale) <= EVEN * scale && fabs(vec3d_length(t->y) - scale) <= EVEN * scale &&
                fabs(vec3d_length(t->z) - scale) <= EVEN * scale;
    return even ? scale : 0;
}

// The skeletons' nodes or, with no skeleton, all. Their ancestors are joints too, but for those at the top that stand
// still and scale evenly, which clips fold into their roots.
static void choose_joints(PlushArena *arena, Asset *asset)
{
    AssetNode *nodes = asset->nodes.items;
    bool *above = PLUSH_NEW(arena, bool, asset->nodes.count), *moves = PLUSH_NEW(arena, bool, asset->nodes.count);
    for (size_t s = 0; s < asset->skeletons.count; s++)
        for (size_t k = 0; k < asset->skeletons.items[s].count; k++)
            nodes[asset->skeletons.items[s].nodes[k]].is_joint = true;
    for (size_t a = 0; a < asset->animations.count; a++)
        for (size_t c = 0; c < asset->animations.items[a].curves.count; c++) {
            const AssetCurve *curve = &asset->animations.items[a].curves.items[c];
            moves[curve->node] |= curve->property != ASSET_WEIGHT;
        }
    for (size_t i = asset->nodes.count; i-- > 0;) {
        nodes[i].is_joint |= asset->skeletons.count == 0 && !nodes[i].is_space;
        if (nodes[i].parent >= 0)
            above[nodes[i].parent] |= nodes[i].is_joint || above[i];
    }
    for (size_t i = 0; i < asset->nodes.count; i++) {
        AssetNode *node = &nodes[i], *parent = node->parent < 0 ? NULL : &nodes[node->parent];
        bool under_joint = parent && parent->is_joint;
        node->world = parent ? transform_mul(&parent->world, &node->matrix) : node->matrix;
        node->is_joint |= above[i] && (under_joint || moves[i] || !(even_scale(&node->world) > 0));
        node->unit = under_joint ? parent->unit : parent ? even_scale(&parent->world) : 1;
    }
}

static bool keys_are_on_frames(const AssetAnimation *animation, double rate)
{
    for (size_t c = 0; c < animation->curves.count; c++) {
        const AssetCurve *curve = &animation->curves.items[c];
        for (size_t k = 0; (c == 0 || curve->times != curve[-1].times) && k < curve->count; k++)
            if (fabs(curve->times[k] * rate - round(curve->times[k] * rate)) > ON_FRAME)
                return false;
    }
    return true;
}

static void time_animation(const Asset *asset, AssetAnimation *animation)
{
    animation->rate = asset->rate > 0 ? asset->rate : USUAL_RATES[0];
    for (size_t i = COUNT_OF(USUAL_RATES); !(asset->rate > 0) && i-- > 0;)
        animation->rate = keys_are_on_frames(animation, USUAL_RATES[i]) ? USUAL_RATES[i] : animation->rate;
    for (size_t c = 0; c < animation->curves.count; c++) {
        const AssetCurve *curve = &animation->curves.items[c];
        for (size_t k = 0; (c == 0 || curve->times != curve[-1].times) && k < curve->count; k++) {
            double frame = curve->times[k] * animation->rate;
            if (fabs(frame - round(frame)) <= ON_FRAME)
                curve->times[k] = round(frame) / animation->rate;
            if (!(fabs(curve->times[k]) <= LONGEST) || (k && curve->times[k] < curve->times[k - 1]))
                guard_raise("%s: in the animation %s, key %zu of %s is at %g s, which is %s", asset->name,
                            animation->name, k, asset->nodes.items[curve->node].name, curve->times[k],
                            fabs(curve->times[k]) <= LONGEST ? "before the key before it" : "out of all range");
        }
        animation->end = fmax(animation->end, curve->times[curve->count - 1]);
    }
}

// A point with no weight goes with the first joint.
static void normalize_weights(PlushArena *arena, AssetMesh *mesh)
{
    size_t influences = mesh->skin.influences, count = mesh->morphs.base.point_count * influences;
    float *weights = PLUSH_COPY(arena, float, mesh->skin.weights, count);
    int32_t *joints = PLUSH_COPY(arena, int32_t, mesh->skin.joints, count);
    for (size_t first = 0; first < count; first += influences) {
        double sum = 0;
        for (size_t k = first; k < first + influences; k++)
            sum += maxf(weights[k], 0);
        for (size_t k = first; k < first + influences; k++) {
            weights[k] = sum > 0 ? (float)(maxf(weights[k], 0) / sum) : (float)(k == first);
            joints[k] = sum > 0 && weights[k] > 0 ? joints[k] : 0;
        }
    }
    mesh->skin.weights = weights;
    mesh->skin.joints = joints;
}

void asset_finish(PlushArena *arena, Asset *asset)
{
    choose_joints(arena, asset);
    name_nodes(arena, asset);
    const char **names = PLUSH_NEW_RAW(arena, const char *, asset->animations.count);
    for (size_t a = 0; a < asset->animations.count; a++)
        names[a] = asset->animations.items[a].name;
    joint_names_make_unique(arena, names, asset->animations.count);
    for (size_t a = 0; a < asset->animations.count; a++) {
        asset->animations.items[a].name = names[a];
        time_animation(asset, &asset->animations.items[a]);
    }
    for (size_t m = 0, points = 0; m < asset->meshes.count; m++) {
        points += asset->meshes.items[m].morphs.base.point_count;
        if (points > ASSET_MOST_POINTS)
            guard_raise("%s: its instances come to over %d points", asset->name, ASSET_MOST_POINTS);
        if (asset->meshes.items[m].skin.joint_count)
            normalize_weights(arena, &asset->meshes.items[m]);
    }
}

const AssetAnimation *asset_animation(PlushArena *arena, const Asset *asset, const char *name)
{
    Text names = {arena};
    for (size_t a = 0; a < asset->animations.count; a++) {
        if (!name || !*name || string_equal(asset->animations.items[a].name, name))
            return &asset->animations.items[a];
        text_print(&names, "%s%s", a ? ", " : "", asset->animations.items[a].name);
    }
    if (name && *name)
        guard_raise("%s has no animation '%s'; it has %s", asset->name, name,
                    names.size ? text_string(&names) : "none");
    AssetAnimation still = {"", .rate = asset->rate > 0 ? asset->rate : USUAL_RATES[0]};
    return PLUSH_COPY(arena, AssetAnimation, &still, 1);
}

// `side` is -1 for a cubic key's in-tangent, 1 for its out-tangent and 0 for any key's value.
static Vec4 key_numbers(const AssetCurve *curve, size_t key, int side)
{
    static const size_t WIDTHS[] = {[ASSET_SHIFT] = 3, [ASSET_TURN] = 4, [ASSET_SCALE] = 3, [ASSET_WEIGHT] = 1};
    size_t item = curve->interp == ASSET_CUBIC ? 3 * key + (size_t)(side + 1) : key;
    Vec4 numbers = {0};
    memcpy(&numbers, curve->numbers + item * curve->stride, WIDTHS[curve->property] * sizeof(float));
    return numbers;
}

static Vec4 mix(Vec4 a, float share_a, Vec4 b, float share_b)
{
    return (Vec4){a.x * share_a + b.x * share_b, a.y * share_a + b.y * share_b, a.z * share_a + b.z * share_b,
                  a.w * share_a + b.w * share_b};
}

Vec4 asset_curve_at(const AssetCurve *curve, double time, bool before)
{
    Between place = times_find(curve->times, curve->count, time);
    size_t key = place.key;
    while (before && key && curve->times[key] >= time - SAME_TIME &&
           (curve->interp == ASSET_STEP || curve->times[key - 1] >= time - SAME_TIME))
        key--;
    Vec4 from = key_numbers(curve, key, 0);
    if (curve->interp == ASSET_STEP || place.share == 0 || key != place.key)
        return from;
    Vec4 to = key_numbers(curve, key + 1, 0);
    float t = place.share, s = 1 - t, span = (float)(curve->times[key + 1] - curve->times[key]);
    if (curve->interp == ASSET_LINEAR)
        return curve->property == ASSET_TURN ? quat_slerp(quat_unit(from), quat_unit(to), t) : mix(from, s, to, t);
    Vec4 tangents = mix(key_numbers(curve, key, 1), t * s * s, key_numbers(curve, key + 1, -1), -t * t * s);
    return mix(mix(from, s * s * (1 + 2 * t), to, t * t * (1 + 2 * s)), 1, tangents, span);
}

void asset_curve_apply(const AssetCurve *curve, double time, bool before, Local *local)
{
    Vec4 now = asset_curve_at(curve, time, before);
    if (curve->property == ASSET_SHIFT)
        local->shift = (Vec3d){now.x, now.y, now.z};
    else if (curve->property == ASSET_TURN)
        local->turn = quat_unit(now);
    else if (curve->property == ASSET_SCALE)
        local->scale = (Vec3){now.x, now.y, now.z};
}
