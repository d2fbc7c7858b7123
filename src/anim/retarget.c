#include "anim/retarget.h"

#include "anim/humanoid.h"
#include "anim/locomotion.h"

typedef struct {
    Humanoid body;
    const Transform *worlds;
    const Quat *turns;
} Stance;

static Stance stance_of(PlushArena *arena, const Skeleton *skeleton, const Local *locals)
{
    return (Stance){humanoid_find(arena, skeleton), skeleton_worlds(arena, skeleton, locals),
                    skeleton_turns(arena, skeleton, locals)};
}

// Zero if either is missing.
static Vec3 bone_of(const Stance *stance, int32_t from, int32_t to)
{
    return from < 0 || to < 0 ? (Vec3){0}
                              : vec3_from(vec3d_sub(stance->worlds[to].offset, stance->worlds[from].offset));
}

static float leg_length(const Stance *stance)
{
    const int32_t *leg = stance->body.limbs[0];
    if (leg[LIMB_THIGH] < 0 || leg[LIMB_SHIN] < 0 || leg[LIMB_FOOT] < 0)
        return 0;
    return vec3_length(bone_of(stance, leg[LIMB_THIGH], leg[LIMB_SHIN])) +
           vec3_length(bone_of(stance, leg[LIMB_SHIN], leg[LIMB_FOOT]));
}

// About the up axis, from the way that the target faces to the way that the source does.
static Quat facing_between(const Stance *target, const Stance *source)
{
    Vec3 from = bone_of(target, target->body.limbs[1][LIMB_THIGH], target->body.limbs[0][LIMB_THIGH]);
    Vec3 to = bone_of(source, source->body.limbs[1][LIMB_THIGH], source->body.limbs[0][LIMB_THIGH]);
    from.y = to.y = 0;
    float sine = vec3_cross(from, to).y, cosine = vec3_dot(from, to);
    return sine == 0 && cosine == 0 ? QUAT_IDENTITY : quat_from_axis((Vec3){0, 1, 0}, atan2f(sine, cosine));
}

// The nearest driven joint above each; -1 for none.
static int32_t *driven_parents(PlushArena *arena, const RetargetOptions *options)
{
    int32_t *above = PLUSH_NEW_RAW(arena, int32_t, options->target->count);
    for (size_t i = 0; i < options->target->count; i++) {
        int32_t parent = options->target->parents[i];
        above[i] = parent < 0 || options->drivers[parent] >= 0 ? parent : above[parent];
    }
    return above;
}

// For each joint that is aligned, the driven joint at the end of its bone; else -1.
static int32_t *bone_ends(PlushArena *arena, const RetargetOptions *options, const Humanoid *body, const int32_t *above)
{
    static const Limb LIMBS[] = {LIMB_THIGH, LIMB_SHIN, LIMB_ARM, LIMB_FOREARM};
    size_t count = options->target->count, *children = PLUSH_NEW(arena, size_t, count);
    int32_t *ends = PLUSH_NEW_RAW(arena, int32_t, count);
    bool has_limbs = body->hips >= 0 || body->chest >= 0;
    for (size_t i = 0; i < count; i++) {
        ends[i] = -1;
        if (options->drivers[i] >= 0 && above[i] >= 0 && (options->aligned ? options->aligned[above[i]] : !has_limbs))
            ends[above[i]] = children[above[i]]++ ? -1 : (int32_t)i;
    }
    for (size_t i = 0; !options->aligned && has_limbs && i < 8; i++) {
        const int32_t *bone = &body->limbs[i / 4][LIMBS[i % 4]];
        if (bone[0] >= 0 && bone[1] >= 0 && options->drivers[bone[0]] >= 0 && options->drivers[bone[1]] >= 0)
            ends[bone[0]] = bone[1];
    }
    return ends;
}

static double size_ratio(const RetargetOptions *options, const Stance *target, const Stance *source,
                         const int32_t *above)
{
    double ours = leg_length(target), theirs = leg_length(source);
    if (ours > 0 && theirs > 0)
        return ours / theirs;
    ours = theirs = 0;
    for (int32_t i = 0; i < (int32_t)options->target->count; i++)
        if (options->drivers[i] >= 0 && above[i] >= 0) {
            ours += vec3_length(bone_of(target, above[i], i));
            theirs += vec3_length(bone_of(source, options->drivers[above[i]], options->drivers[i]));
        }
    return ours > 0 && theirs > 0 ? ours / theirs : 1;
}

// The target is first posed like the reference, by the least swing of each aligned bone, so that an A pose can follow
// motion that was captured from a T pose.
Retarget retarget_create(PlushArena *arena, const RetargetOptions *options)
{
    size_t count = options->target->count;
    Stance target = stance_of(arena, options->target, options->target->rest);
    Stance source = stance_of(arena, options->source, options->reference);
    const int32_t *above = driven_parents(arena, options), *ends = bone_ends(arena, options, &target.body, above);
    Retarget retarget = {*options, PLUSH_NEW(arena, Quat, count), PLUSH_NEW(arena, bool, count)};
    if (options->scale == 0)
        retarget.options.scale = size_ratio(options, &target, &source, above);
    Quat *swings = PLUSH_NEW_RAW(arena, Quat, count), facing = facing_between(&target, &source);
    for (int32_t i = 0; i < (int32_t)count; i++) {
        int32_t parent = options->target->parents[i], driver = options->drivers[i];
        swings[i] = parent < 0 ? facing : swings[parent];
        if (driver < 0)
            continue;
        Vec3 from = vec3_unit(quat_apply(swings[i], bone_of(&target, i, ends[i])));
        Vec3 to = vec3_unit(bone_of(&source, driver, ends[i] < 0 ? -1 : options->drivers[ends[i]]));
        if (vec3_length2(from) > 0 && vec3_length2(to) > 0)
            swings[i] = quat_mul(quat_between(from, to), swings[i]);
        retarget.offsets[i] = quat_mul(quat_inverse(source.turns[driver]), quat_mul(swings[i], target.turns[i]));
        retarget.travels[i] = above[i] < 0 || i == target.body.hips;
    }
    return retarget;
}

Local *retarget_apply(PlushArena *arena, const Retarget *retarget, const Local *source)
{
    const RetargetOptions *options = &retarget->options;
    const Skeleton *target = options->target;
    const Quat *theirs = skeleton_turns(arena, options->source, source);
    Local *locals = PLUSH_COPY(arena, Local, target->rest, target->count);
    Quat *turns = PLUSH_NEW_RAW(arena, Quat, target->count);
    for (size_t i = 0; i < target->count; i++) {
        int32_t parent = target->parents[i], driver = options->drivers[i];
        Quat above = parent < 0 ? QUAT_IDENTITY : turns[parent];
        if (driver >= 0)
            locals[i].turn = quat_unit(quat_mul(quat_inverse(above), quat_mul(theirs[driver], retarget->offsets[i])));
        turns[i] = quat_mul(above, locals[i].turn);
        if (!retarget->travels[i])
            continue;
        Transform space = joint_world(target, locals, parent);
        Vec3d place = vec3d_scale(joint_world(options->source, source, driver).offset, options->scale);
        if (transform_invert(&space, &space))
            locals[i].shift = transform_point(&space, place);
    }
    return locals;
}

static double lowest_joint(const Transform *worlds, size_t count)
{
    double lowest = INFINITY;
    for (size_t i = 0; i < count; i++)
        lowest = fmin(lowest, worlds[i].offset.y);
    return lowest;
}

static double clearance(const Stance *rest, const Transform *worlds, size_t count)
{
    double least = INFINITY;
    for (int i = 0; i < 4; i++) {
        int32_t joint = rest->body.limbs[i / 2][i % 2 ? LIMB_FOOT : LIMB_TOE];
        least = joint < 0 ? least : fmin(least, worlds[joint].offset.y - rest->worlds[joint].offset.y);
    }
    return isinf(least) ? lowest_joint(worlds, count) - lowest_joint(rest->worlds, count) : least;
}

void retarget_ground(PlushArena *arena, Clip *clip)
{
    static const double PLANTED = 0.2; // Even in a run, a foot is down for this share of the time.
    Stance rest = stance_of(arena, &clip->skeleton, clip->skeleton.rest);
    Times times = times_even(arena, clip->start, clip->end, clip->rate, clip->skeleton.count);
    double *heights = PLUSH_NEW_RAW(arena, double, times.count);
    PlushArena *scratch = plush_arena_create(arena);
    for (size_t i = 0; i < times.count; i++, plush_arena_clear(scratch), plush_poll()) {
        const Local *locals = clip_pose(scratch, clip, times.items[i]).locals;
        heights[i] = clearance(&rest, skeleton_worlds(scratch, &clip->skeleton, locals), clip->skeleton.count);
    }
    sort_doubles(heights, times.count);
    Local drop = LOCAL_IDENTITY;
    drop.shift.y = -heights[(size_t)(PLANTED * (double)times.count)];
    clip_move(arena, clip, drop);
}
