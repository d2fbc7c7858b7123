#include "anim/edit.h"

#include "base/list.h"

static const double BEFORE_JUMP = 1e-5; // Seconds.

Times times_merge(PlushArena *arena, Times a, Times b)
{
    Times all = {0, PLUSH_NEW_RAW(arena, double, a.count + b.count)};
    for (size_t i = 0, k = 0; i < a.count || k < b.count;) {
        double next = k == b.count || (i < a.count && a.items[i] <= b.items[k]) ? a.items[i++] : b.items[k++];
        if (!all.count || next > all.items[all.count - 1] + SAME_TIME)
            all.items[all.count++] = next;
    }
    return all;
}

static Times knots_of(PlushArena *arena, const double *times, size_t count, double from, double to)
{
    Times knots = {1, PLUSH_NEW_RAW(arena, double, count + 2)};
    knots.items[0] = from;
    for (size_t i = 0; i < count; i++) {
        bool jumps = i + 1 < count && times[i + 1] - times[i] <= SAME_TIME;
        double time = jumps ? times[i] - BEFORE_JUMP : times[i];
        if (time > knots.items[knots.count - 1] + SAME_TIME && time < to - SAME_TIME)
            knots.items[knots.count++] = time;
    }
    if (to > from + SAME_TIME)
        knots.items[knots.count++] = to;
    return knots;
}

Times clip_knots(PlushArena *arena, const Clip *clip, double from, double to)
{
    PlushArena *scratch = plush_arena_create(arena);
    Times all = knots_of(arena, NULL, 0, from, to);
    for (size_t i = 0, joints = clip->skeleton.count; i < joints + clip->channel_count; i++) {
        const double *times = i < joints ? clip->tracks[i].times : clip->channels[i - joints].times;
        size_t count = i < joints ? clip->tracks[i].count : clip->channels[i - joints].count;
        Times more = times_merge(scratch, all, knots_of(scratch, times, count, from, to));
        if (more.count > all.count)
            all = (Times){more.count, PLUSH_COPY(arena, double, more.items, more.count)};
        plush_arena_clear(scratch);
    }
    plush_arena_destroy(scratch);
    return all;
}

static Track sample_track(PlushArena *arena, const Clip *clip, size_t joint, Times times, const double *sources)
{
    Track track = {0};
    if (!clip->tracks[joint].count)
        return track;
    plush_poll();
    track_reserve(arena, &track, times.count);
    for (size_t i = 0; i < times.count; i++)
        track_add(arena, &track, times.items[i], clip_local(clip, joint, sources[i]));
    return track;
}

static Channel sample_channel(PlushArena *arena, const Channel *channel, Times times, const double *sources)
{
    float *numbers = PLUSH_NEW_RAW(arena, float, times.count * channel->width);
    for (size_t i = 0; i < times.count; i++)
        channel_at(channel, sources[i], numbers + i * channel->width);
    return (Channel){channel->name, channel->domain, channel->type, channel->width, times.count, times.items, numbers};
}

static Clip clip_like(PlushArena *arena, const Clip *clip, double start, double end, double rate)
{
    Clip made = clip_create(arena, clip->name, &clip->skeleton, start, end, rate);
    made.channels = PLUSH_NEW(arena, Channel, made.channel_count = clip->channel_count);
    return made;
}

Clip clip_sample(PlushArena *arena, const Clip *clip, Times times, const double *sources, double rate)
{
    Clip made = clip_like(arena, clip, times.items[0], times.items[times.count - 1], rate);
    for (size_t i = 0; i < clip->skeleton.count; i++)
        made.tracks[i] = sample_track(arena, clip, i, times, sources);
    for (size_t i = 0; i < clip->channel_count; i++)
        made.channels[i] = sample_channel(arena, &clip->channels[i], times, sources);
    return made;
}

// The times at which the stretched clip has these knots, which are put in the same order.
static Times stretch_times(PlushArena *arena, Times knots, double start, double speed)
{
    for (size_t i = 0; speed < 0 && i < knots.count / 2; i++) {
        double kept = knots.items[i];
        knots.items[i] = knots.items[knots.count - 1 - i];
        knots.items[knots.count - 1 - i] = kept;
    }
    Times times = {knots.count, PLUSH_NEW_RAW(arena, double, knots.count)};
    for (size_t i = 0; i < knots.count; i++)
        times.items[i] = start + (knots.items[i] - knots.items[0]) / speed;
    return times;
}

Clip clip_stretch(PlushArena *arena, const Clip *clip, double from, double to, double start, double speed)
{
    Clip made = clip_like(arena, clip, start, start + (to - from) / fabs(speed), clip->rate);
    for (size_t i = 0; i < clip->skeleton.count; i++) {
        Times knots = knots_of(arena, clip->tracks[i].times, clip->tracks[i].count, from, to);
        made.tracks[i] = sample_track(arena, clip, i, stretch_times(arena, knots, start, speed), knots.items);
    }
    for (size_t i = 0; i < clip->channel_count; i++) {
        Times knots = knots_of(arena, clip->channels[i].times, clip->channels[i].count, from, to);
        made.channels[i] =
            sample_channel(arena, &clip->channels[i], stretch_times(arena, knots, start, speed), knots.items);
    }
    return made;
}

static bool is_flagged(Times times, const bool *flags, double time)
{
    size_t nearest = times.count ? times_find(times.items, times.count, time).key : 0;
    return times.count && flags[nearest] && fabs(times.items[nearest] - time) <= 2 * SAME_TIME;
}

typedef struct {
    Channel channel;
    double *times;
    float *numbers;
} ChannelDraft;

// Like `channel` but with no keys, and with room for `capacity`.
static ChannelDraft draft_channel(PlushArena *arena, Channel channel, size_t capacity)
{
    double *times = PLUSH_NEW_RAW(arena, double, capacity);
    float *numbers = PLUSH_NEW_RAW(arena, float, capacity *channel.width);
    return (ChannelDraft){
        {channel.name, channel.domain, channel.type, channel.width, 0, times, numbers}, times, numbers};
}

static void copy_key(ChannelDraft *draft, const Channel *from, size_t key)
{
    for (size_t i = 0; i < from->width; i++)
        draft->numbers[draft->channel.count * from->width + i] = from->numbers[key * from->width + i];
    draft->times[draft->channel.count++] = from->times[key];
}

void clip_delete_poses(PlushArena *arena, Clip *clip, const bool *poses, const bool *joints)
{
    Times times = clip_pose_times(arena, clip);
    bool whole = true;
    for (size_t joint = 0; joint < clip->skeleton.count; joint++) {
        whole &= joints[joint];
        Track old = clip->tracks[joint], kept = {0};
        for (size_t key = 0; joints[joint] && key < old.count; key++)
            if (!is_flagged(times, poses, old.times[key]))
                track_add(arena, &kept, old.times[key], track_key(&old, key));
        clip->tracks[joint] = joints[joint] ? kept : old;
    }
    for (size_t i = 0; whole && i < clip->channel_count; i++) {
        Channel *channel = &clip->channels[i];
        ChannelDraft kept = draft_channel(arena, *channel, channel->count);
        for (size_t key = 0; key < channel->count; key++)
            if (!is_flagged(times, poses, channel->times[key]))
                copy_key(&kept, channel, key);
        *channel = kept.channel;
    }
}

// The order of the keys once merged: an old one by its number, and a new one by -1 less its number.
static IndexList merge_order(PlushArena *arena, const double *old, size_t old_count, const double *added, size_t count)
{
    IndexList order = {0};
    for (size_t i = 0, k = 0; i < old_count || k < count;) {
        if (k == count || (i < old_count && old[i] < added[k] - SAME_TIME))
            LIST_PUSH(arena, &order, (int32_t)i++);
        else if (i < old_count && old[i] <= added[k] + SAME_TIME)
            i++;
        else
            LIST_PUSH(arena, &order, -1 - (int32_t)k++);
    }
    return order;
}

Track track_merge(PlushArena *arena, const Track *track, const Track *keys)
{
    IndexList order = merge_order(arena, track->times, track->count, keys->times, keys->count);
    Track merged = {0};
    track_reserve(arena, &merged, order.count);
    for (size_t i = 0; i < order.count; i++) {
        const Track *from = order.items[i] < 0 ? keys : track;
        size_t key = (size_t)(order.items[i] < 0 ? -1 - order.items[i] : order.items[i]);
        track_add(arena, &merged, from->times[key], track_key(from, key));
    }
    return merged;
}

void clip_merge_channel(PlushArena *arena, Clip *clip, Channel keys)
{
    const Channel *found = channel_find(clip->channels, clip->channel_count, keys.name);
    Channel old = found && found->width == keys.width ? *found : (Channel){0};
    IndexList order = merge_order(arena, old.times, old.count, keys.times, keys.count);
    ChannelDraft merged = draft_channel(arena, keys, order.count);
    for (size_t i = 0; i < order.count; i++)
        copy_key(&merged, order.items[i] < 0 ? &keys : &old,
                 (size_t)(order.items[i] < 0 ? -1 - order.items[i] : order.items[i]));
    channel_put(arena, &clip->channels, &clip->channel_count, merged.channel);
}

// A channel that only one of the poses has stays as it is.
void pose_blend(PlushArena *arena, Pose *pose, const Pose *other, float share, const bool *joints)
{
    for (size_t i = 0; i < pose->skeleton.count; i++)
        if (joints[i])
            pose->locals[i] = local_blend(pose->locals[i], other->locals[i], share);
    for (size_t k = 0; k < other->channel_count; k++) {
        Channel mixed = other->channels[k];
        const Channel *own = channel_find(pose->channels, pose->channel_count, mixed.name);
        if (own && own->width == mixed.width) {
            float *numbers = PLUSH_NEW_RAW(arena, float, mixed.width);
            for (size_t i = 0; i < mixed.width; i++) {
                bool chosen = mixed.domain == PLUSH_ON_PART || joints[i * pose->skeleton.count / mixed.width];
                numbers[i] = lerpf(own->numbers[i], mixed.numbers[i], chosen ? share : 0);
            }
            mixed.numbers = numbers;
        }
        channel_put(arena, &pose->channels, &pose->channel_count, mixed);
    }
}
