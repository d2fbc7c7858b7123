#include "base/text.h"
#include "formats/bvh/bvh.h"
#include "formats/words.h"

#include <stdatomic.h>

// A channel is its kind times three, plus its axis.
enum { POSITION, ROTATION, SCALE };
enum { MOST_CHANNELS = 12, JOINT_GRAIN = 4, LINE_GRAIN = 64 };
static const char *const CHANNELS[] = {"Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation",
                                       "Zrotation", "Xscale",    "Yscale",    "Zscale"};

typedef struct {
    const char *name;
    int32_t parent;
    double offset[3], tip[3];
    size_t column, channel_count;
    uint8_t channels[MOST_CHANNELS];
} Joint;

typedef struct {
    Words words;
    LIST(Joint) joints;
    size_t width; // Numbers in a frame.
    LIST(double) numbers;
    size_t frame_count;
    double rate, unit;
    bool adds, z_up;
    Clip clip;
} Reader;

static void read_offset(Words *words, double offset[3])
{
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = words_number(words, "a number of an OFFSET");
}

static void read_channels(Reader *reader, Joint *joint)
{
    Words *words = &reader->words;
    double count = words_number(words, "the number of channels");
    if (count < 0 || count > MOST_CHANNELS || count != floor(count) || joint->channel_count)
        words_fail(words, "%s cannot have %g%s channels", joint->name, count, joint->channel_count ? " more" : "");
    joint->column = reader->width;
    while (joint->channel_count < (size_t)count) {
        uint8_t channel = 0;
        while (channel < COUNT_OF(CHANNELS) && !words_take(words, CHANNELS[channel]))
            channel++;
        if (channel == COUNT_OF(CHANNELS))
            words_fail_wanting(words, "a channel such as Xrotation");
        joint->channels[joint->channel_count++] = channel;
    }
    reader->width += joint->channel_count;
}

static int32_t open_joint(Reader *reader, int32_t parent)
{
    Words *words = &reader->words;
    if (reader->joints.count == MOST_JOINTS)
        words_fail(words, "there are over %d joints", MOST_JOINTS);
    const char *name = words_rest(words, "{");
    words_expect(words, "{");
    LIST_PUSH(words->arena, &reader->joints, (Joint){*name ? name : "joint", parent});
    return (int32_t)reader->joints.count - 1;
}

// Some exporters give it a name in place of "Site".
static void read_end_site(Words *words, Joint *joint)
{
    words_rest(words, "{");
    words_expect(words, "{");
    if (words_take(words, "OFFSET"))
        read_offset(words, joint->tip);
    words_expect(words, "}");
}

static void read_hierarchy(Reader *reader)
{
    Words *words = &reader->words;
    words_expect(words, "HIERARCHY");
    for (int32_t open = -1; open >= 0 || !reader->joints.count || !words_take(words, "MOTION");) {
        Joint *joint = open < 0 ? NULL : &reader->joints.items[open];
        if (words_take(words, "ROOT") || words_take(words, "JOINT"))
            open = open_joint(reader, open);
        else if (!joint && reader->joints.count && words_take(words, "HIERARCHY"))
            continue;
        else if (!joint)
            words_fail_wanting(words, reader->joints.count ? "MOTION" : "ROOT");
        else if (words_take(words, "OFFSET"))
            read_offset(words, joint->offset);
        else if (words_take(words, "CHANNELS"))
            read_channels(reader, joint);
        else if (words_take(words, "End") || words_take(words, "EndSite"))
            read_end_site(words, joint);
        else if (words_take(words, "}"))
            open = joint->parent;
        else
            words_fail_wanting(words, plush_format(words->arena, "a JOINT or the closing brace of %s", joint->name));
    }
}

// A frame time is written with few digits: 0.008333 means 120 frames a second.
static double rate_of(double seconds)
{
    static const double NEAR_WHOLE = 2.5e-4, NEAR_NTSC = 5e-5, NTSC = 1.001;
    double rate = 1 / seconds, ntsc = round(rate * NTSC) / NTSC;
    if (fabs(round(rate) * seconds - 1) < NEAR_WHOLE)
        return round(rate);
    return fabs(ntsc * seconds - 1) < NEAR_NTSC ? ntsc : rate;
}

// A frame may be wrapped over several lines, but must end with one: otherwise a lost number would shift all the rest.
static void read_frame(Reader *reader)
{
    Words *words = &reader->words, start = *words;
    LIST_RESERVE(words->arena, &reader->numbers, reader->numbers.count + reader->width);
    size_t found = 0;
    while (found < reader->width && words_next(words))
        reader->numbers.items[reader->numbers.count + found++] = words_number(words, "a channel's number");
    if (found < reader->width || words_next_on_line(words)) {
        *words = start;
        for (found = 0; words_next_on_line(words); found++)
            words_number(words, "a channel's number");
        words_fail(words, "frame %zu has %zu numbers, and the joints have %zu channels", reader->frame_count + 1, found,
                   reader->width);
    }
    reader->numbers.count += reader->width;
    if (++reader->frame_count * reader->joints.count > CLIP_MOST_KEYS)
        words_fail(words, "there are over %d keys (joints times frames)", CLIP_MOST_KEYS);
}

typedef struct {
    const Reader *reader;
    LIST(const char *) starts;
    atomic_bool unusual;
} Lines;

static void read_lines(void *context, PlushChunk chunk)
{
    Lines *lines = context;
    size_t width = lines->reader->width;
    for (size_t i = chunk.begin; i < chunk.end && !lines->unusual; i++)
        if (!words_plain_line(lines->starts.items[i], lines->reader->numbers.items + i * width, width))
            lines->unusual = true;
}

// Most files have a frame on each line and nothing else, which threads can read side by side. Otherwise this reads
// nothing, and leaves read_frame to make sense of it or say what is wrong.
static void read_plain_frames(Reader *reader)
{
    Words words = reader->words;
    Lines lines = {reader};
    size_t most =
        min_size(reader->numbers.capacity / max_size(reader->width, 1), CLIP_MOST_KEYS / reader->joints.count);
    for (; words_next(&words); words.at = strchrnul(words.at, '\n')) {
        if (lines.starts.count == most)
            return;
        LIST_PUSH(words.arena, &lines.starts, words.at);
    }
    plush_parallel(lines.starts.count, LINE_GRAIN, read_lines, &lines);
    if (lines.unusual)
        return;
    reader->words = words;
    reader->frame_count = lines.starts.count;
    reader->numbers.count = reader->frame_count * reader->width;
}

static void read_motion(FormatIo *io, Reader *reader)
{
    static const double SHORTEST = 1e-5, USUAL_RATE = 24;
    Words *words = &reader->words;
    words_expect(words, "Frames");
    words_take(words, ":");
    double declared = words_number(words, "the number of frames");
    words_expect(words, "Frame");
    words_expect(words, "Time");
    words_take(words, ":");
    double seconds = words_number(words, "the frame time");
    Words timed = *words;
    // The count may lie, but a number takes two bytes or more.
    size_t expected = (size_t)fmin(fmax(declared, 0) * (double)reader->width, (double)strlen(words->at) / 2);
    LIST_RESERVE(words->arena, &reader->numbers, expected);
    read_plain_frames(reader);
    for (; words_next(words); plush_poll())
        read_frame(reader);
    if (seconds < SHORTEST && reader->frame_count > 1)
        words_fail(&timed, "a frame cannot last %g seconds", seconds);
    if (declared > 0 && !reader->frame_count && reader->width)
        words_fail(words, "the file ends before the first of its %.0f frames", declared);
    if (declared != (double)reader->frame_count && reader->width)
        format_warn(io, "%s says that it has %.0f frames, and has %zu: those are read", words->name, declared,
                    reader->frame_count);
    reader->rate = seconds < SHORTEST ? USUAL_RATE : rate_of(seconds);
}

// Exporters differ. Where positions replace offsets, those below the root stay near them; otherwise near zero.
static bool positions_add(const Reader *reader)
{
    double from_zero = 0, from_offset = 0;
    for (size_t i = 0; reader->frame_count && i < reader->joints.count; i++) {
        const Joint *joint = &reader->joints.items[i];
        bool below_static_root = joint->parent == 0 && reader->joints.items[0].channel_count == 0;
        for (size_t k = 0; joint->parent >= 0 && !below_static_root && k < joint->channel_count; k++)
            if (joint->channels[k] / 3 == POSITION) {
                double number = reader->numbers.items[joint->column + k];
                from_zero += fabs(number);
                from_offset += fabs(number - joint->offset[joint->channels[k]]);
            }
    }
    return from_zero < from_offset / 4;
}

static Vec3d to_ours(const Reader *reader, const double v[3])
{
    return vec3d_scale(reader->z_up ? (Vec3d){v[0], v[2], -v[1]} : (Vec3d){v[0], v[1], v[2]}, reader->unit);
}

// The turn, followed in its own space by one about a coordinate axis: quat_mul with the zeros left out.
static inline void turn_about(Quat *turn, int axis, float radians)
{
    float sine = sinf(radians / 2), cosine = cosf(radians / 2), *v = (float *)turn;
    int next = (axis + 1) % 3, last = (axis + 2) % 3;
    float along = v[axis], a = v[next], b = v[last], w = turn->w;
    v[axis] = w * sine + along * cosine;
    v[next] = a * cosine + b * sine;
    v[last] = b * cosine - a * sine;
    turn->w = w * cosine - along * sine;
}

// Applies one of a joint's channels to all of its keys.
static void apply_channel(const Reader *reader, const Joint *joint, size_t channel, const Track *track)
{
    int kind = joint->channels[channel] / 3, theirs = joint->channels[channel] % 3;
    int axis = reader->z_up && theirs ? 3 - theirs : theirs;
    double sign = reader->z_up && theirs == 1 ? -1 : 1, offset = reader->adds ? joint->offset[theirs] : 0;
    for (size_t key = 0; key < track->count; key++) {
        double number = reader->numbers.items[key * reader->width + joint->column + channel];
        if (kind == POSITION)
            ((double *)&track->shifts[key])[axis] = sign * (offset + number) * reader->unit;
        else if (kind == SCALE)
            ((float *)&track->scales[key])[axis] = (float)number;
        else if (number != 0)
            turn_about(&track->turns[key], axis, (float)(sign * number * RADIANS_PER_DEGREE));
    }
}

static void fill_tracks(void *context, PlushChunk chunk)
{
    const Reader *reader = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Track *track = &reader->clip.tracks[i];
        Local rest = reader->clip.skeleton.rest[i];
        track->count = track->capacity;
        for (size_t key = 0; key < track->count; key++) {
            track->times[key] = (double)key / reader->rate;
            track->shifts[key] = rest.shift;
            track->turns[key] = rest.turn;
            track->scales[key] = rest.scale;
        }
        for (size_t k = 0; k < reader->joints.items[i].channel_count; k++)
            apply_channel(reader, &reader->joints.items[i], k, track);
    }
}

static Skeleton skeleton_of(PlushArena *arena, const Reader *reader)
{
    size_t count = reader->joints.count;
    const char **names = PLUSH_NEW_RAW(arena, const char *, count);
    int32_t *parents = PLUSH_NEW_RAW(arena, int32_t, count);
    Local *rest = PLUSH_NEW_RAW(arena, Local, count);
    Vec3 *tips = PLUSH_NEW_RAW(arena, Vec3, count);
    for (size_t i = 0; i < count; i++) {
        const Joint *joint = &reader->joints.items[i];
        names[i] = joint->name;
        parents[i] = joint->parent;
        rest[i] = LOCAL_IDENTITY;
        rest[i].shift = to_ours(reader, joint->offset);
        tips[i] = vec3_from(to_ours(reader, joint->tip));
    }
    joint_names_make_unique(arena, names, count);
    return (Skeleton){count, names, parents, rest, tips};
}

static Clip read_clip(FormatIo *io, const ClipOptions *options)
{
    Reader reader = {words_open(io, options->path), .unit = options->unit, .z_up = options->z_up};
    read_hierarchy(&reader);
    read_motion(io, &reader);
    reader.adds = options->positions == POSITIONS_AUTO ? positions_add(&reader) : options->positions == POSITIONS_ADD;
    Skeleton skeleton = skeleton_of(io->arena, &reader);
    double end = (double)(max_size(reader.frame_count, 1) - 1) / reader.rate;
    reader.clip = clip_create(io->arena, format_part_name(io->arena, options->path), &skeleton, 0, end, reader.rate);
    size_t *counts = PLUSH_NEW_RAW(io->arena, size_t, skeleton.count);
    for (size_t i = 0; i < skeleton.count; i++)
        counts[i] = reader.joints.items[i].channel_count ? reader.frame_count : 0;
    clip_reserve(io->arena, &reader.clip, counts);
    plush_parallel(skeleton.count, JOINT_GRAIN, fill_tracks, &reader);
    return reader.clip;
}

const Format FORMAT_BVH = {{".bvh"}, .read_clip = read_clip, .write_clip = bvh_write_clip};
