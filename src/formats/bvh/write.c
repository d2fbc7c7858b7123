// BVH has no turn at rest and no scale, so each joint is written in axes that are the world's at rest. Joints then
// lie and turn as they do in the clip.
#include "base/decimal.h"
#include "base/euler.h"
#include "base/guard.h"
#include "formats/bvh/bvh.h"

enum { DEEPEST_INDENT = 64 };
static const double STILL = 2e-6;   // Metres: a joint that moves less gets no position channels.
static const double DECIMALS = 1e6; // Numbers are rounded to its inverse.

typedef struct {
    const Clip *clip;
    EulerOrder order;
    double unit;
    const Quat *rest_turns;
    const Local *offsets;
    bool *moves;
    IndexList listed; // The joints in the file's order.
    Text text;
} Writer;

static Local *in_rest_axes(PlushArena *arena, const Writer *writer, const Local *locals)
{
    const Skeleton *skeleton = &writer->clip->skeleton;
    const Transform *worlds = skeleton_worlds(arena, skeleton, locals);
    Quat *turns = skeleton_turns(arena, skeleton, locals);
    Local *plain = PLUSH_NEW_RAW(arena, Local, skeleton->count);
    for (size_t i = 0; i < skeleton->count; i++) {
        int32_t parent = skeleton->parents[i];
        turns[i] = quat_unit(quat_mul(turns[i], quat_inverse(writer->rest_turns[i])));
        plain[i] = (Local){worlds[i].offset, turns[i], {1, 1, 1}};
        if (parent < 0)
            continue;
        plain[i].shift = vec3d_sub(plain[i].shift, worlds[parent].offset);
        plain[i] = local_under((Local){{0}, quat_inverse(turns[parent]), {1, 1, 1}}, plain[i]);
    }
    return plain;
}

static void add_number(Text *text, double number)
{
    if (!(fabs(number) < 1e12))
        guard_raise("a joint lies %g units away, which BVH cannot hold", number);
    int64_t whole = llround(fabs(number) * DECIMALS), part = whole % (int64_t)DECIMALS;
    text_add(text, " -", number < 0 && whole ? 2 : 1);
    decimal_add_int(text, whole / (int64_t)DECIMALS);
    size_t point = text->size;
    decimal_add_int(text, part + (int64_t)DECIMALS); // Its leading 1 holds the zeros, and becomes the point.
    text->bytes[point] = '.';
}

static void add_place(Writer *writer, Vec3d place)
{
    add_number(&writer->text, place.x / writer->unit);
    add_number(&writer->text, place.y / writer->unit);
    add_number(&writer->text, place.z / writer->unit);
}

static void begin_line(Text *text, size_t depth, const char *start)
{
    text_print(text, "\n%*s%s", 2 * (int)min_size(depth, DEEPEST_INDENT), "", start);
}

static void open_joint(Writer *writer, int32_t joint, size_t depth)
{
    Text *text = &writer->text;
    begin_line(text, depth, depth ? "JOINT " : "ROOT ");
    for (const char *at = writer->clip->skeleton.names[joint]; *at; at++)
        text_add(text, (unsigned char)*at <= ' ' || *at == '{' || *at == '}' ? "_" : at, 1);
    begin_line(text, depth, "{");
    begin_line(text, depth + 1, "OFFSET");
    add_place(writer, writer->offsets[joint].shift);
    begin_line(text, depth + 1, writer->moves[joint] ? "CHANNELS 6 Xposition Yposition Zposition" : "CHANNELS 3");
    for (int i = 0; i < 3; i++)
        text_print(text, " %crotation", 'X' + writer->order.axes[i]);
    LIST_PUSH(text->arena, &writer->listed, joint);
}

static void add_end_site(Writer *writer, const Transform *rest, Vec3 tip, size_t depth)
{
    begin_line(&writer->text, depth, "End Site");
    begin_line(&writer->text, depth, "{");
    begin_line(&writer->text, depth + 1, "OFFSET");
    add_place(writer, transform_vector(rest, vec3d_from(tip)));
    begin_line(&writer->text, depth, "}");
}

static void add_hierarchy(PlushArena *arena, Writer *writer)
{
    const Skeleton *skeleton = &writer->clip->skeleton;
    const Transform *rests = skeleton_worlds(arena, skeleton, skeleton->rest);
    // Each joint's first child and next sibling, or -1. The roots are the children of -1.
    int32_t *children = (int32_t *)memset(PLUSH_NEW_RAW(arena, int32_t, skeleton->count + 1), -1,
                                          (skeleton->count + 1) * sizeof(int32_t)) +
                        1;
    int32_t *siblings = PLUSH_NEW_RAW(arena, int32_t, skeleton->count);
    for (int32_t i = (int32_t)skeleton->count - 1; i >= 0; i--) {
        siblings[i] = children[skeleton->parents[i]];
        children[skeleton->parents[i]] = i;
    }
    text_print(&writer->text, "HIERARCHY");
    size_t depth = 0;
    for (int32_t next = children[-1], open = -1; next >= 0 || open >= 0;) {
        if (next >= 0) {
            open_joint(writer, open = next, depth++);
            next = children[open];
            continue;
        }
        if (children[open] < 0)
            add_end_site(writer, &rests[open], skeleton->tips ? skeleton->tips[open] : (Vec3){0}, depth);
        begin_line(&writer->text, --depth, "}");
        next = siblings[open];
        open = skeleton->parents[open];
    }
}

static void add_frame(Writer *writer, const Local *locals, double (*angles)[3])
{
    size_t start = writer->text.size;
    for (size_t i = 0; i < writer->listed.count; i++) {
        int32_t joint = writer->listed.items[i];
        if (writer->moves[joint])
            add_place(writer, locals[joint].shift);
        euler_follow(writer->order, locals[joint].turn, angles[joint]);
        for (int k = 0; k < 3; k++)
            add_number(&writer->text, angles[joint][writer->order.axes[k]]);
    }
    writer->text.bytes[start] = '\n';
}

void bvh_write_clip(FormatIo *io, const ClipOptions *options, const Clip *clip)
{
    PlushArena *arena = io->arena, *scratch = plush_arena_create(arena);
    const Skeleton *skeleton = &clip->skeleton;
    Writer writer = {clip, .unit = options->unit, .rest_turns = skeleton_turns(arena, skeleton, skeleton->rest),
                     .moves = PLUSH_NEW(arena, bool, skeleton->count), .text = {arena}};
    if (!euler_order_named(*options->order ? options->order : "ZXY", &writer.order))
        guard_raise("'%s' is not an order of rotations, such as ZXY", options->order);
    writer.offsets = in_rest_axes(arena, &writer, skeleton->rest);

    Times times = times_even(arena, fmin(clip->start, 0), clip->end, clip->rate, skeleton->count);
    const Local **frames = PLUSH_NEW_RAW(arena, const Local *, times.count);
    for (size_t frame = 0; frame < times.count; frame++, plush_arena_clear(scratch), plush_poll()) {
        const Local *locals = in_rest_axes(scratch, &writer, clip_pose(scratch, clip, times.items[frame]).locals);
        frames[frame] = PLUSH_COPY(arena, Local, locals, skeleton->count);
        for (size_t i = 0; i < skeleton->count; i++)
            writer.moves[i] |=
                skeleton->parents[i] < 0 || vec3d_length(vec3d_sub(locals[i].shift, writer.offsets[i].shift)) > STILL;
    }
    add_hierarchy(arena, &writer);
    text_print(&writer.text, "\nMOTION\nFrames: %zu\nFrame Time: ", times.count);
    text_add_number(&writer.text, round(1e10 / clip->rate) / 1e10);
    double(*angles)[3] = plush_arena_alloc(arena, skeleton->count, sizeof *angles, true);
    for (size_t frame = 0; frame < times.count; frame++, plush_poll())
        add_frame(&writer, frames[frame], angles);
    text_add(&writer.text, "\n", 1);

    PlushSink *sink = format_create_file(io, options->path);
    plush_sink_write(sink, writer.text.bytes, writer.text.size);
    format_check(io, plush_sink_close(sink, io->error));
}
