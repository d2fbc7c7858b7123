#include "anim/sequence.h"

#include "anim/edit.h"
#include "base/euler.h"
#include "base/guard.h"
#include "base/list.h"

enum { MOST_CANDIDATES = 240 };     // For a cut, on one side of a seam.
static const double GLANCE = 0.08;  // Seconds: cuts are compared this much later too, so that they move the same way.
static const double INSTANT = 0.02; // Seconds over which a speed is measured, if the clip's frames are no longer.

// A stretch of a clip, where it plays.
typedef struct {
    const Clip *clip;
    double from, to;
    Local motion;
} Piece;

// From one Local to another.
typedef struct {
    Vec3 shift, spin, scale;
} Step;

// What differs from the end of one piece to the start of the next.
typedef struct {
    double back, ahead; // The seconds before and after it over which that is spread. Both 0 leave it as it is.
    Step *poses, *speeds;
    Pose before, after;
} Seam;

typedef struct {
    LIST(Pose) poses;
    LIST(double) times;
} Reel;

static Step step_between(Local from, Local to)
{
    return (Step){vec3_from(vec3d_sub(to.shift, from.shift)), quat_to_spin(quat_mul(quat_inverse(from.turn), to.turn)),
                  vec3_sub(to.scale, from.scale)};
}

static Step step_mix(Step a, float of_a, Step b, float of_b)
{
    return (Step){vec3_add_scaled(vec3_scale(a.shift, of_a), b.shift, of_b),
                  vec3_add_scaled(vec3_scale(a.spin, of_a), b.spin, of_b),
                  vec3_add_scaled(vec3_scale(a.scale, of_a), b.scale, of_b)};
}

static Pose piece_pose(PlushArena *arena, const Piece *piece, double time)
{
    Pose pose = clip_pose(arena, piece->clip, time);
    pose_move(&pose, piece->motion);
    return pose;
}

// Each joint, and its next move, as seen from where the character stands. Near the clip's end, its last move.
static Vec3 *stance_at(PlushArena *arena, const Clip *clip, const Travel *travel, double time)
{
    size_t count = clip->skeleton.count;
    double glance = time + GLANCE > clip->end ? -GLANCE : GLANCE;
    Piece still = {clip, .motion = travel_inverse(travel_at(clip, travel, time))};
    const Transform *now = skeleton_worlds(arena, &clip->skeleton, piece_pose(arena, &still, time).locals);
    const Transform *then = skeleton_worlds(arena, &clip->skeleton, piece_pose(arena, &still, time + glance).locals);
    Vec3 *stance = PLUSH_NEW_RAW(arena, Vec3, 2 * count);
    for (size_t i = 0; i < count; i++) {
        stance[2 * i] = vec3_from(now[i].offset);
        stance[2 * i + 1] = vec3_from(vec3d_scale(vec3d_sub(then[i].offset, now[i].offset), glance < 0 ? -1 : 1));
    }
    return stance;
}

// The times at which a clip may be cut, from one of its ends inwards. A third of it is always left.
static Times candidates(PlushArena *arena, const Clip *clip, double search, bool at_end)
{
    size_t frames = (size_t)(fmin(search, (clip->end - clip->start) / 3) * clip->rate + 1e-6);
    size_t stride = frames / MOST_CANDIDATES + 1;
    Times times = {frames / stride + 1, PLUSH_NEW_RAW(arena, double, frames / stride + 1)};
    for (size_t i = 0; i < times.count; i++)
        times.items[i] =
            at_end ? clip->end - (double)(i * stride) / clip->rate : clip->start + (double)(i * stride) / clip->rate;
    return times;
}

static void find_cut(PlushArena *parent, const Clip *a, const Clip *b, const SeamOptions *options, double *end,
                     double *start)
{
    PlushArena *arena = plush_arena_create(parent);
    Times ends = candidates(arena, a, options->search, true), starts = candidates(arena, b, options->search, false);
    const Vec3 **stances = PLUSH_NEW_RAW(arena, const Vec3 *, starts.count);
    for (size_t k = 0; k < starts.count; k++)
        stances[k] = stance_at(arena, b, &options->travel, starts.items[k]);
    float best = INFINITY;
    for (size_t i = 0; i < ends.count; i++, plush_poll()) {
        const Vec3 *stance = stance_at(arena, a, &options->travel, ends.items[i]);
        for (size_t k = 0; k < starts.count; k++) {
            float cost = 0;
            for (size_t n = 0; n < 2 * a->skeleton.count; n++)
                cost += vec3_length2(vec3_sub(stance[n], stances[k][n]));
            if (cost < best) {
                best = cost;
                *end = ends.items[i];
                *start = starts.items[k];
            }
        }
    }
    plush_arena_destroy(arena);
}

// Moves `next` to go on from `piece`. Where only some axes count, it is turned about its own first position.
static void place_after(const Piece *piece, Piece *next, const Travel *travel)
{
    Travel whole = {travel->joint, {true, true, true}, travel->turn};
    Local end = local_under(piece->motion, travel_at(piece->clip, &whole, piece->to));
    Local start = travel_at(next->clip, &whole, next->from);
    end.shift = (Vec3d){travel->axes[0] ? end.shift.x : start.shift.x, travel->axes[1] ? end.shift.y : start.shift.y,
                        travel->axes[2] ? end.shift.z : start.shift.z};
    end.turn = quat_unit(quat_mul(end.turn, quat_inverse(start.turn)));
    next->motion = local_under(end, (Local){vec3d_scale(start.shift, -1), QUAT_IDENTITY, {1, 1, 1}});
}

// How fast each joint moves at one end of a piece. The difference is of the second order, so that a curve that is
// already smooth shows no change of speed.
static Step *speeds_at(PlushArena *arena, const Piece *piece, bool at_end)
{
    double inwards = (at_end ? -1 : 1) * ceil(INSTANT * piece->clip->rate) / piece->clip->rate;
    const Local *poses[3];
    for (int i = 0; i < 3; i++)
        poses[i] = piece_pose(arena, piece, (at_end ? piece->to : piece->from) + i * inwards).locals;
    Step *speeds = PLUSH_NEW_RAW(arena, Step, piece->clip->skeleton.count);
    for (size_t i = 0; i < piece->clip->skeleton.count; i++)
        speeds[i] = step_mix(step_between(poses[0][i], poses[1][i]), (float)(1.5 / inwards),
                             step_between(poses[1][i], poses[2][i]), (float)(-0.5 / inwards));
    return speeds;
}

static Seam seam_between(PlushArena *arena, const Piece *a, const Piece *b, double blend)
{
    Seam seam = {fmin(blend / 2, a->to - a->from),
                 fmin(blend / 2, b->to - b->from),
                 PLUSH_NEW(arena, Step, a->clip->skeleton.count),
                 speeds_at(arena, b, false),
                 piece_pose(arena, a, a->to),
                 piece_pose(arena, b, b->from)};
    const Step *arriving = speeds_at(arena, a, true);
    for (size_t i = 0; i < a->clip->skeleton.count; i++) {
        seam.poses[i] = step_between(seam.before.locals[i], seam.after.locals[i]);
        seam.speeds[i] = step_mix(seam.speeds[i], 1, arriving[i], -1);
    }
    return seam;
}

static void mend_channels(PlushArena *arena, Pose *pose, const Seam *seam, float share)
{
    for (size_t k = 0; k < pose->channel_count; k++) {
        Channel *own = &pose->channels[k];
        const Channel *before = channel_find(seam->before.channels, seam->before.channel_count, own->name);
        const Channel *after = channel_find(seam->after.channels, seam->after.channel_count, own->name);
        if (!before || !after || before->width != own->width || after->width != own->width)
            continue;
        float *numbers = PLUSH_NEW_RAW(arena, float, own->width);
        for (size_t i = 0; i < own->width; i++)
            numbers[i] = own->numbers[i] + (after->numbers[i] - before->numbers[i]) * share;
        own->numbers = numbers;
    }
}

// The two sides meet along Hermite's curves, each going as far as it has time to.
static void mend(PlushArena *arena, Pose *pose, const Seam *seam, double distance, bool is_before)
{
    double reach = is_before ? seam->back : seam->ahead;
    if (!(distance < reach))
        return;
    float far = (float)(distance / reach), share = (float)(reach / (seam->back + seam->ahead));
    float of_pose = (is_before ? share : -share) * (1 - smoothstepf(0, 1, far));
    float of_speed = -share * (float)distance * (1 - far) * (1 - far);
    for (size_t i = 0; i < pose->skeleton.count; i++) {
        Step step = step_mix(seam->poses[i], of_pose, seam->speeds[i], of_speed);
        Local *local = &pose->locals[i];
        *local = (Local){vec3d_add(local->shift, vec3d_from(step.shift)),
                         quat_unit(quat_mul(local->turn, quat_of_spin(step.spin))), vec3_add(local->scale, step.scale)};
    }
    mend_channels(arena, pose, seam, of_pose);
}

// Its own poses, and near the seams one a frame.
static Times times_of_piece(PlushArena *arena, const Piece *piece, const Seam *opening, const Seam *closing)
{
    Times frames = times_even(arena, piece->from, piece->to, piece->clip->rate, 1), near = {0, frames.items};
    double slack = 1 / piece->clip->rate;
    for (size_t i = 0; i < frames.count; i++)
        if ((opening->ahead > 0 && frames.items[i] - piece->from < opening->ahead + slack) ||
            (closing->back > 0 && piece->to - frames.items[i] < closing->back + slack))
            near.items[near.count++] = frames.items[i];
    return times_merge(arena, clip_knots(arena, piece->clip, piece->from, piece->to), near);
}

static void play(PlushArena *arena, Reel *reel, const Piece *piece, const Seam *opening, const Seam *closing)
{
    Times times = times_of_piece(arena, piece, opening, closing);
    double start = reel->times.count ? reel->times.items[reel->times.count - 1] : piece->clip->start;
    if ((reel->times.count + times.count) * piece->clip->skeleton.count > CLIP_MOST_KEYS)
        guard_raise("the result would have over %d keys (joints times poses)", CLIP_MOST_KEYS);
    bool first_is_there = reel->times.count && opening->back + opening->ahead > 0;
    for (size_t i = first_is_there; i < times.count; i++, plush_poll()) {
        Pose pose = piece_pose(arena, piece, times.items[i]);
        mend(arena, &pose, opening, times.items[i] - piece->from, false);
        mend(arena, &pose, closing, piece->to - times.items[i], true);
        LIST_PUSH(arena, &reel->poses, pose);
        LIST_PUSH(arena, &reel->times, start + (times.items[i] - piece->from));
    }
}

static Clip clip_of_reel(PlushArena *arena, const Reel *reel, double rate)
{
    return clip_of_poses(arena, reel->poses.items, (Times){reel->times.count, reel->times.items}, rate);
}

Clip clip_sequence(PlushArena *arena, const Clip *clips, size_t count, const SeamOptions *options)
{
    Piece *pieces = PLUSH_NEW_RAW(arena, Piece, count);
    double rate = 0;
    for (size_t i = 0; i < count; i++) {
        pieces[i] = (Piece){&clips[i], clips[i].start, clips[i].end, LOCAL_IDENTITY};
        rate = fmax(rate, clips[i].rate);
        if (i == 0)
            continue;
        find_cut(arena, &clips[i - 1], &clips[i], options, &pieces[i - 1].to, &pieces[i].from);
        place_after(&pieces[i - 1], &pieces[i], &options->travel);
    }
    Reel reel = {0};
    Seam opening = {0};
    for (size_t i = 0; i < count; i++) {
        Seam closing = i + 1 < count ? seam_between(arena, &pieces[i], &pieces[i + 1], options->blend) : (Seam){0};
        play(arena, &reel, &pieces[i], &opening, &closing);
        opening = closing;
    }
    return clip_of_reel(arena, &reel, rate);
}

Clip clip_cycle(PlushArena *arena, const Clip *clip, double count, const SeamOptions *options)
{
    Piece piece = {clip, clip->start, clip->end, LOCAL_IDENTITY};
    find_cut(arena, clip, clip, options, &piece.to, &piece.from);
    double length = piece.to - piece.from;
    if (length <= SAME_TIME)
        return *clip;
    Piece next = piece, earlier = piece;
    place_after(&piece, &next, &options->travel);
    earlier.motion = travel_inverse(next.motion);
    Seam opening = seam_between(arena, &earlier, &piece, options->blend);
    Reel reel = {0};
    for (size_t i = 0; (double)i < count; i++) {
        place_after(&piece, &next, &options->travel);
        Seam closing = seam_between(arena, &piece, &next, options->blend);
        play(arena, &reel, &piece, &opening, &closing);
        opening = closing;
        piece = next;
    }
    Clip whole = clip_of_reel(arena, &reel, clip->rate);
    if (count == floor(count))
        return whole;
    return clip_stretch(arena, &whole, whole.start, whole.start + count * length, whole.start, 1);
}
