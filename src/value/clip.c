#include "value/clip.h"

#include "base/guard.h"
#include "base/list.h"
#include "base/text.h"
#include "value/part.h"

#include <stdlib.h>

// A channel's numbers go by its own name, and its times by one of these and then its name.
static const char *const TIMES_OF[DOMAIN_COUNT] = {[PLUSH_ON_POINT] = ".joint_times/", [PLUSH_ON_PART] = ".times/"};

static void check_key_count(double count)
{
    if (!(count <= CLIP_MOST_KEYS))
        guard_raise("a clip of %.0f keys (joints times poses) is too large: the limit is %d", count, CLIP_MOST_KEYS);
}

static void *moved(PlushArena *arena, const void *items, size_t count, size_t capacity, size_t size)
{
    void *room = plush_arena_alloc(arena, capacity, size, false);
    return count ? memcpy(room, items, count * size) : room;
}

void track_reserve(PlushArena *arena, Track *track, size_t count)
{
    if (count <= track->capacity || count < track->count)
        return;
    check_key_count((double)count);
    *track = (Track){track->count,
                     count,
                     moved(arena, track->times, track->count, count, sizeof(double)),
                     moved(arena, track->shifts, track->count, count, sizeof(Vec3d)),
                     moved(arena, track->turns, track->count, count, sizeof(Quat)),
                     moved(arena, track->scales, track->count, count, sizeof(Vec3))};
}

void track_add(PlushArena *arena, Track *track, double time, Local local)
{
    if (track->count >= track->capacity)
        track_reserve(arena, track, 2 * track->count + 4);
    size_t key = track->count++;
    track->times[key] = time;
    track->shifts[key] = local.shift;
    track->turns[key] = local.turn;
    track->scales[key] = local.scale;
}

Between times_find(const double *times, size_t count, double time)
{
    size_t low = 0, high = count;
    // Most times are evenly spaced, which tells where to look.
    double guess = (time + SAME_TIME - times[0]) / (times[count - 1] - times[0]) * (double)(count - 1);
    if (guess > 0 && guess < (double)(count - 1)) {
        size_t key = (size_t)guess;
        low = times[key] <= time + SAME_TIME ? key : low;
        high = times[key + 1] > time + SAME_TIME ? key + 1 : high;
    }
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(times[middle] <= time + SAME_TIME ? &low : &high) = middle;
    }
    if (high == count || !(time > times[low] + SAME_TIME))
        return (Between){low};
    return (Between){low, (float)((time - times[low]) / (times[high] - times[low]))};
}

Clip clip_create(PlushArena *arena, const char *name, const Skeleton *skeleton, double start, double end, double rate)
{
    return (Clip){name, *skeleton, start, end, rate, PLUSH_NEW(arena, Track, skeleton->count)};
}

static Track keys_create(PlushArena *arena, size_t count)
{
    check_key_count((double)count);
    return (Track){count,
                   0,
                   buffer_create(arena, count, sizeof(double), SCALAR_DOUBLE),
                   buffer_create(arena, count, sizeof(Vec3d), SCALAR_DOUBLE),
                   buffer_create(arena, count, sizeof(Quat), SCALAR_FLOAT),
                   buffer_create(arena, count, sizeof(Vec3), SCALAR_FLOAT)};
}

static Track keys_slice(const Track *keys, size_t first, size_t count, size_t capacity)
{
    return (Track){
        count, capacity, keys->times + first, keys->shifts + first, keys->turns + first, keys->scales + first};
}

void clip_reserve(PlushArena *arena, Clip *clip, const size_t *counts)
{
    size_t total = 0;
    for (size_t i = 0; i < clip->skeleton.count; i++)
        total += counts[i];
    clip->keys = keys_create(arena, total);
    for (size_t i = 0, at = 0; i < clip->skeleton.count; at += counts[i++])
        clip->tracks[i] = keys_slice(&clip->keys, at, 0, counts[i]);
}

Local clip_local(const Clip *clip, size_t joint, double time)
{
    const Track *track = &clip->tracks[joint];
    if (!track->count)
        return clip->skeleton.rest[joint];
    Between at = times_find(track->times, track->count, time);
    Local from = track_key(track, at.key);
    return at.share == 0 ? from : local_blend(from, track_key(track, at.key + 1), at.share);
}

void channel_at(const Channel *channel, double time, float *numbers)
{
    Between at = channel->times ? times_find(channel->times, channel->count, time) : (Between){0};
    const float *from = channel->numbers + at.key * channel->width;
    for (size_t i = 0; i < channel->width; i++)
        numbers[i] = at.share == 0 ? from[i] : lerpf(from[i], from[channel->width + i], at.share);
}

Pose clip_pose(PlushArena *arena, const Clip *clip, double time)
{
    Pose pose = {clip->name, clip->skeleton, PLUSH_NEW_RAW(arena, Local, clip->skeleton.count), clip->channel_count,
                 PLUSH_NEW_RAW(arena, Channel, clip->channel_count)};
    for (size_t i = 0; i < clip->skeleton.count; i++)
        pose.locals[i] = clip_local(clip, i, time);
    for (size_t i = 0; i < clip->channel_count; i++) {
        const Channel *channel = &clip->channels[i];
        float *numbers = PLUSH_NEW_RAW(arena, float, channel->width);
        channel_at(channel, time, numbers);
        pose.channels[i] = (Channel){channel->name, channel->domain, channel->type, channel->width, 1, NULL, numbers};
    }
    return pose;
}

void sort_doubles(double *numbers, size_t count) { sort_numbers(numbers, count); }

Times clip_pose_times(PlushArena *arena, const Clip *clip)
{
    LIST(double) all = {0};
    for (size_t joint = 0; joint < clip->skeleton.count; joint++) {
        const Track *track = &clip->tracks[joint];
        if (!track->count ||
            (track->count <= all.count && !memcmp(track->times, all.items, track->count * sizeof(double))))
            continue;
        for (size_t key = 0; key < track->count; key++)
            LIST_PUSH(arena, &all, track->times[key]);
    }
    sort_doubles(all.items, all.count);
    Times times = {0, all.items};
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || all.items[i] > times.items[times.count - 1] + SAME_TIME)
            times.items[times.count++] = all.items[i];
    return times;
}

Times times_even(PlushArena *arena, double start, double end, double rate, size_t joints)
{
    static const double SAME_FRAME = 1e-3;
    double steps = fmax(ceil((end - start) * rate - SAME_FRAME), 0);
    check_key_count((steps + 1) * (double)max_size(joints, 1));
    Times times = {(size_t)steps + 1, PLUSH_NEW_RAW(arena, double, (size_t)steps + 1)};
    for (size_t i = 0; i < times.count; i++)
        times.items[i] = fmin(start + (double)i / rate, end);
    return times;
}

// It has a key wherever a pose has it in the same shape.
static Channel gather_channel(PlushArena *arena, Channel first, const Pose *poses, Times times)
{
    double *when = PLUSH_NEW_RAW(arena, double, times.count);
    float *numbers = PLUSH_NEW_RAW(arena, float, times.count *first.width);
    size_t count = 0;
    for (size_t i = 0; i < times.count; i++) {
        const Channel *found = channel_find(poses[i].channels, poses[i].channel_count, first.name);
        if (!found || found->width != first.width)
            continue;
        memcpy(numbers + count * first.width, found->numbers, first.width * sizeof *numbers);
        when[count++] = times.items[i];
    }
    return (Channel){first.name, first.domain, first.type, first.width, count, when, numbers};
}

Clip clip_of_poses(PlushArena *arena, const Pose *poses, Times times, double rate)
{
    Clip clip = clip_create(arena, poses->name, &poses->skeleton, times.items[0], times.items[times.count - 1], rate);
    for (size_t joint = 0; joint < clip.skeleton.count; joint++) {
        track_reserve(arena, &clip.tracks[joint], times.count);
        for (size_t i = 0; i < times.count; i++)
            track_add(arena, &clip.tracks[joint], times.items[i], poses[i].locals[joint]);
    }
    for (size_t i = 0; i < times.count; i++)
        for (size_t k = 0; k < poses[i].channel_count; k++)
            if (!channel_find(clip.channels, clip.channel_count, poses[i].channels[k].name))
                channel_put(arena, &clip.channels, &clip.channel_count,
                            gather_channel(arena, poses[i].channels[k], poses, times));
    return clip;
}

static void store_array(PlushArena *arena, PlushPart *part, const char *name, PlushType type, const void *items,
                        size_t size)
{
    memcpy(part_new_raw(arena, part, name, PLUSH_ON_PART, type, size / plush_type_size(type)), items, size);
}

static bool keys_hold_tracks(const Clip *clip)
{
    size_t at = 0;
    for (const Track *track = clip->tracks; track < clip->tracks + clip->skeleton.count; at += track++->count) {
        if (!track->count)
            continue;
        if (at + track->count > clip->keys.count)
            return false;
        Track place = keys_slice(&clip->keys, at, 0, 0);
        if (track->times != place.times || track->shifts != place.shifts || track->turns != place.turns ||
            track->scales != place.scales)
            return false;
    }
    return at && at == clip->keys.count;
}

static Track gather_keys(PlushArena *arena, const Clip *clip)
{
    size_t total = 0;
    for (size_t i = 0; i < clip->skeleton.count; i++)
        total += clip->tracks[i].count;
    Track keys = keys_create(arena, total);
    for (size_t i = 0, at = 0; i < clip->skeleton.count; at += clip->tracks[i++].count) {
        const Track *track = &clip->tracks[i];
        if (!track->count)
            continue;
        memcpy(keys.times + at, track->times, track->count * sizeof *keys.times);
        memcpy(keys.shifts + at, track->shifts, track->count * sizeof *keys.shifts);
        memcpy(keys.turns + at, track->turns, track->count * sizeof *keys.turns);
        memcpy(keys.scales + at, track->scales, track->count * sizeof *keys.scales);
    }
    return keys;
}

static void store_tracks(PlushArena *arena, PlushPart *part, const Clip *clip)
{
    int32_t *counts = plush_part_new_attribute(arena, part, "keys", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    for (size_t i = 0; i < clip->skeleton.count; i++)
        counts[i] = (int32_t)clip->tracks[i].count;
    Track keys = keys_hold_tracks(clip) ? clip->keys : gather_keys(arena, clip);
    const PlushAttribute arrays[] = {{".key_time", PLUSH_ON_PART, PLUSH_TYPE_DOUBLE, keys.count, keys.times},
                                     {".key_shift", PLUSH_ON_PART, PLUSH_TYPE_DOUBLE, 3 * keys.count, keys.shifts},
                                     {".key_turn", PLUSH_ON_PART, PLUSH_TYPE_VEC4, keys.count, keys.turns},
                                     {".key_scale", PLUSH_ON_PART, PLUSH_TYPE_VEC3, keys.count, keys.scales}};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        plush_part_share(arena, part, arrays[i]);
}

PlushPart clip_part(PlushArena *arena, const Clip *clip)
{
    PlushPart part = skeleton_part(arena, clip->name, PLUSH_CLIP, &clip->skeleton, clip->skeleton.rest);
    const double range[] = {clip->start, clip->end, clip->rate};
    store_array(arena, &part, ".range", PLUSH_TYPE_DOUBLE, range, sizeof range);
    store_tracks(arena, &part, clip);
    for (size_t i = 0; i < clip->channel_count; i++) {
        const Channel *channel = &clip->channels[i];
        if (!channel->count || !channel->width || plush_part_find(&part, channel->name))
            continue;
        store_array(arena, &part, channel->name, channel->type, channel->numbers,
                    channel->count * channel->width * sizeof(float));
        store_array(arena, &part, plush_format(arena, "%s%s", TIMES_OF[channel->domain], channel->name),
                    PLUSH_TYPE_DOUBLE, channel->times, channel->count * sizeof(double));
    }
    return part;
}

static bool load_tracks(const PlushPart *part, Clip *clip)
{
    const int32_t *counts = plush_part_items(part, "keys", PLUSH_ON_POINT, PLUSH_TYPE_INT);
    size_t total = 0;
    for (size_t i = 0; counts && i < part->point_count; i++)
        total += (uint32_t)counts[i];
    double *times = (double *)part_array(part, ".key_time", PLUSH_TYPE_DOUBLE, total);
    Vec3d *shifts = (Vec3d *)part_array(part, ".key_shift", PLUSH_TYPE_DOUBLE, 3 * total);
    Quat *turns = (Quat *)part_array(part, ".key_turn", PLUSH_TYPE_VEC4, total);
    Vec3 *scales = (Vec3 *)part_array(part, ".key_scale", PLUSH_TYPE_VEC3, total);
    if (!counts || !times || !shifts || !turns || !scales)
        return false;
    clip->keys = (Track){total, 0, times, shifts, turns, scales};
    for (size_t i = 0, at = 0; i < part->point_count; at += (size_t)counts[i++])
        clip->tracks[i] = keys_slice(&clip->keys, at, (size_t)counts[i], 0);
    return true;
}

static void load_channels(PlushArena *arena, const PlushPart *part, PlushDomain domain, Clip *clip)
{
    for (size_t i = 0; i < part->attribute_count; i++) {
        const PlushAttribute *times = &part->attributes[i];
        if (!string_starts(times->name, TIMES_OF[domain]) || times->type != PLUSH_TYPE_DOUBLE || !times->count)
            continue;
        const PlushAttribute *found = plush_part_find(part, times->name + strlen(TIMES_OF[domain]));
        if (!found || !attribute_is_channel(found))
            continue;
        size_t width = found->count * plush_type_size(found->type) / sizeof(float) / times->count;
        clip->channels = array_extend(arena, clip->channels, clip->channel_count, sizeof(Channel));
        clip->channels[clip->channel_count++] =
            (Channel){found->name, domain, found->type, width, times->count, times->items, found->items};
    }
}

bool clip_of_part(PlushArena *arena, const PlushPart *part, Clip *clip, PlushError *error)
{
    Skeleton skeleton;
    const double *range = part_array(part, ".range", PLUSH_TYPE_DOUBLE, 3);
    if (!skeleton_of_part(arena, part, &skeleton, error))
        return false;
    if (range)
        *clip = clip_create(arena, part->name, &skeleton, range[0], range[1], range[2]);
    if (!range || !load_tracks(part, clip))
        return plush_error_set(error, "%s holds no clip", part->name);
    load_channels(arena, part, PLUSH_ON_POINT, clip);
    load_channels(arena, part, PLUSH_ON_PART, clip);
    return true;
}
