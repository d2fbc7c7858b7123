#include "anim/locomotion.h"

#include "anim/edit.h"
#include "base/euler.h"

int32_t travel_joint(const Clip *clip)
{
    static const double STILL = 1e-5; // Metres.
    int32_t keyed = -1;
    for (int32_t joint = 0; joint < (int32_t)clip->skeleton.count; joint++) {
        const Track *track = &clip->tracks[joint];
        for (size_t key = 1; key < track->count; key++)
            if (vec3d_length(vec3d_sub(track->shifts[key], track->shifts[0])) > STILL)
                return joint;
        keyed = keyed < 0 && track->count ? joint : keyed;
    }
    return keyed < 0 ? 0 : keyed;
}

// The heading is the twist about the up axis, which only a joint that is exactly upside down lacks.
Local travel_at(const Clip *clip, const Travel *travel, double time)
{
    Local world = LOCAL_IDENTITY;
    Quat rest = QUAT_IDENTITY;
    for (int32_t joint = travel->joint; joint >= 0; joint = clip->skeleton.parents[joint]) {
        world = local_under(clip_local(clip, (size_t)joint, time), world);
        rest = quat_mul(clip->skeleton.rest[joint].turn, rest);
    }
    Quat turn = travel->turn == TURN_NONE ? QUAT_IDENTITY : quat_mul(world.turn, quat_inverse(rest));
    const bool *axes = travel->axes;
    return (Local){{axes[0] ? world.shift.x : 0, axes[1] ? world.shift.y : 0, axes[2] ? world.shift.z : 0},
                   quat_unit(travel->turn == TURN_HEADING ? (Quat){0, turn.y, 0, turn.w} : turn),
                   {1, 1, 1}};
}

Local travel_inverse(Local motion)
{
    Local back = {{0}, quat_inverse(motion.turn), {1, 1, 1}};
    Transform turn = local_transform(back);
    back.shift = transform_vector(&turn, vec3d_scale(motion.shift, -1));
    return back;
}

void pose_move(Pose *pose, Local motion)
{
    for (size_t i = 0; i < pose->skeleton.count; i++)
        if (pose->skeleton.parents[i] < 0)
            pose->locals[i] = local_under(motion, pose->locals[i]);
}

void clip_move(PlushArena *arena, Clip *clip, Local motion)
{
    for (size_t joint = 0; joint < clip->skeleton.count; joint++) {
        if (clip->skeleton.parents[joint] >= 0)
            continue;
        Track old = clip->tracks[joint], moved = {0};
        if (!old.count)
            track_add(arena, &old, clip->start, clip->skeleton.rest[joint]);
        for (size_t key = 0; key < old.count; key++)
            track_add(arena, &moved, old.times[key], local_under(motion, track_key(&old, key)));
        clip->tracks[joint] = moved;
    }
}

// A bell-shaped mean. It narrows towards the clip's ends, which therefore stay where they are.
static Local smoothed_at(const Clip *clip, const Travel *travel, double time, double radius)
{
    enum { TAPS = 16 }; // On either side.
    Local middle = travel_at(clip, travel, time);
    radius = fmin(radius, fmin(time - clip->start, clip->end - time));
    if (!(radius > 0))
        return middle;
    Vec3d shift = {0};
    Vec3 spin = {0};
    for (int tap = 1 - TAPS; tap < TAPS; tap++) {
        double weight = (1 + cos(PI * tap / TAPS)) / (2 * TAPS);
        Local near = travel_at(clip, travel, time + radius * tap / TAPS);
        shift = vec3d_add(shift, vec3d_scale(near.shift, weight));
        spin = vec3_add_scaled(spin, quat_to_spin(quat_mul(quat_inverse(middle.turn), near.turn)), (float)weight);
    }
    return (Local){shift, quat_mul(middle.turn, quat_of_spin(spin)), middle.scale};
}

Clip locomotion_extract(PlushArena *arena, const Clip *clip, const Travel *travel, double smooth)
{
    static const char *const NAMES[] = {"locomotion"};
    static const int32_t PARENTS[] = {-1};
    Skeleton skeleton = {1, NAMES, PARENTS, PLUSH_COPY(arena, Local, &LOCAL_IDENTITY, 1)};
    Clip path = clip_create(arena, clip->name, &skeleton, clip->start, clip->end, clip->rate);
    Times times = clip_knots(arena, clip, clip->start, clip->end);
    for (size_t i = 0; i < times.count; i++, plush_poll())
        track_add(arena, path.tracks, times.items[i], smoothed_at(clip, travel, times.items[i], smooth));
    return path;
}

void locomotion_apply(PlushArena *arena, Clip *clip, const Clip *locomotion, bool opposite)
{
    Times times = times_merge(arena, clip_knots(arena, clip, clip->start, clip->end),
                              clip_knots(arena, locomotion, clip->start, clip->end));
    for (size_t joint = 0; joint < clip->skeleton.count; joint++) {
        if (clip->skeleton.parents[joint] >= 0)
            continue;
        Track moved = {0};
        for (size_t i = 0; i < times.count; i++) {
            Local motion = clip_local(locomotion, 0, times.items[i]);
            track_add(arena, &moved, times.items[i],
                      local_under(opposite ? travel_inverse(motion) : motion, clip_local(clip, joint, times.items[i])));
        }
        clip->tracks[joint] = moved;
    }
}

bool motion_part_move(PlushArena *arena, PlushPart *part, Local motion, PlushError *error)
{
    static const float SAME_SCALE = 1e-5F;
    Vec3 scale = motion.scale;
    if (!(fabsf(scale.y - scale.x) + fabsf(scale.z - scale.x) <= SAME_SCALE * fabsf(scale.x)))
        return plush_error_set(error, "%s is a skeleton, which must be scaled alike on every axis", part->name);
    Pose pose;
    Clip clip;
    if (part->kind == PLUSH_POSE ? !pose_of_part(arena, part, &pose, error) : !clip_of_part(arena, part, &clip, error))
        return false;
    if (part->kind == PLUSH_POSE) {
        pose_move(&pose, motion);
        *part = pose_part(arena, &pose);
        return true;
    }
    clip_move(arena, &clip, motion);
    *part = clip_part(arena, &clip);
    return true;
}
