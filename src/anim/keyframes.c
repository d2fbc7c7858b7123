#include "anim/keyframes.h"

#include "anim/edit.h"

Local local_posed(Local local, EulerOrder order, const double numbers[CURVE_COUNT])
{
    const double *shift = numbers + CURVE_SHIFT, *scale = numbers + CURVE_SCALE;
    return (Local){vec3d_add(local.shift, (Vec3d){shift[0], shift[1], shift[2]}),
                   quat_unit(quat_mul(local.turn, euler_to_quat(order, numbers + CURVE_TURN))),
                   vec3_mul(local.scale, vec3_from((Vec3d){scale[0], scale[1], scale[2]}))};
}

// The opposite of local_posed, with the angles that are nearest to those in `numbers`.
static void numbers_of(Local rest, Local local, EulerOrder order, double numbers[CURVE_COUNT])
{
    Vec3d shift = vec3d_sub(local.shift, rest.shift);
    for (int axis = 0; axis < 3; axis++) {
        float size = vec3_axis(rest.scale, axis);
        numbers[CURVE_SHIFT + axis] = axis == 0 ? shift.x : axis == 1 ? shift.y : shift.z;
        numbers[CURVE_SCALE + axis] = size == 0 ? 1 : vec3_axis(local.scale, axis) / size;
    }
    euler_follow(order, quat_mul(quat_inverse(rest.turn), local.turn), numbers + CURVE_TURN);
}

// The order whose angles move least keeps furthest from gimbal lock. The usual one is kept unless another is far
// better.
static EulerOrder steadiest_order(const Clip *clip, size_t joint, Times times)
{
    static const double CLEARLY = 0.8;
    EulerOrder best = {0}, order;
    double least = INFINITY;
    for (const char *const *name = EULER_ORDER_NAMES; *name && euler_order_named(*name, &order); name++) {
        double numbers[CURVE_COUNT] = {0}, effort = 0, *angles = numbers + CURVE_TURN;
        for (size_t i = 0; i < times.count; i++) {
            Vec3d before = {angles[0], angles[1], angles[2]};
            numbers_of(clip->skeleton.rest[joint], clip_local(clip, joint, times.items[i]), order, numbers);
            Vec3d step = vec3d_sub((Vec3d){angles[0], angles[1], angles[2]}, before);
            effort += i ? vec3d_dot(step, step) : 0;
        }
        if (effort < CLEARLY * least) {
            least = effort;
            best = order;
        }
    }
    return best;
}

// One key if it never changes, and none if it then changes nothing.
static void drop_idle_keys(Bezier *curve, double neutral, double precision)
{
    for (size_t i = 0; i < curve->count; i++)
        if (fabs(curve->keys[i].value - curve->keys[0].value) > precision || fabs(curve->keys[i].in_slope) > precision)
            return;
    curve->count = fabs(curve->keys[0].value - neutral) <= precision ? 0 : 1;
}

static KeyedJoint bake_joint(PlushArena *arena, const Clip *clip, const Clip *source, size_t joint, double fps)
{
    static const double PRECISIONS[] = {1e-6, 1e-4, 1e-5}; // Metres, degrees, factors.
    const Track *track = &clip->tracks[joint];
    Local rest = clip->skeleton.rest[joint];
    Times keys = times_merge(arena, (Times){track->count, track->times}, (Times){0});
    Times times = times_merge(arena, keys, (Times){source->tracks[joint].count, source->tracks[joint].times});
    KeyedJoint keyed = {clip->skeleton.names[joint], steadiest_order(source, joint, times)};
    double *frames = PLUSH_NEW_RAW(arena, double, times.count), numbers[CURVE_COUNT] = {0};
    double *samples = PLUSH_NEW_RAW(arena, double, CURVE_COUNT *times.count);
    for (int k = 0; k < CURVE_COUNT; k++)
        keyed.curves[k].keys = PLUSH_NEW_RAW(arena, BezierKey, keys.count);
    for (size_t i = 0, key = 0; i < times.count; i++) {
        bool is_key = key < keys.count && keys.items[key] <= times.items[i] + SAME_TIME;
        frames[i] = times.items[i] * fps + 1;
        numbers_of(rest, clip_local(is_key ? clip : source, joint, times.items[i]), keyed.order, numbers);
        for (int k = 0; k < CURVE_COUNT; k++) {
            samples[(size_t)k * times.count + i] = numbers[k];
            if (is_key)
                keyed.curves[k].keys[keyed.curves[k].count++] = BEZIER_KEY(frames[i], numbers[k]);
        }
        key += is_key;
    }
    for (int k = 0; k < CURVE_COUNT; k++) {
        bezier_fit(arena, &keyed.curves[k], frames, samples + (size_t)k * times.count, times.count);
        drop_idle_keys(&keyed.curves[k], curve_neutral(k), PRECISIONS[k / 3]);
    }
    return keyed;
}

static KeyedAttribute bake_attribute(PlushArena *arena, const Channel *channel, double fps)
{
    Times times = times_merge(arena, (Times){channel->count, (double *)channel->times}, (Times){0});
    KeyedAttribute keyed = {channel->name, {times.count, PLUSH_NEW_RAW(arena, BezierKey, times.count)}};
    for (size_t i = 0; i < times.count; i++) {
        float number;
        channel_at(channel, times.items[i], &number);
        keyed.curve.keys[i] = BEZIER_KEY(times.items[i] * fps + 1, number);
    }
    bezier_smooth(&keyed.curve);
    return keyed;
}

Keyframes keyframes_bake(PlushArena *arena, const Clip *clip, const Clip *source, double fps)
{
    Keyframes keyframes = {fps};
    for (size_t joint = 0; joint < clip->skeleton.count; joint++, plush_poll())
        if (clip->tracks[joint].count)
            LIST_PUSH(arena, &keyframes.joints, bake_joint(arena, clip, source, joint, fps));
    for (size_t i = 0; i < clip->channel_count; i++)
        if (clip->channels[i].domain == PLUSH_ON_PART && clip->channels[i].width == 1)
            LIST_PUSH(arena, &keyframes.attributes, bake_attribute(arena, &clip->channels[i], fps));
    return keyframes;
}
