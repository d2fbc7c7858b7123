// Velocities for motion blur, from the frames on either side.
#include "base/vec.h"
#include "plush/node.h"
#include "value/part.h"

struct PlushParams {
    int method;
};

enum { CENTRAL, FORWARD, BACKWARD };
enum { GRAIN = 1 << 16 };

typedef struct {
    double from, to;
} Span;

// At an end of the shot the span lies on the side where there are frames.
static Span span_at(const PlushParams *params, double frame, PlushRange range)
{
    bool is_first = frame - 1 < range.first, is_last = frame + 1 > range.last;
    bool back = params->method == FORWARD ? is_last : !is_first;
    bool ahead = params->method == BACKWARD ? is_first : !is_last;
    return (Span){back ? frame - 1 : frame, ahead || !back ? frame + 1 : frame};
}

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    double frame = plush_needs_frame(needs);
    Span span = span_at(params, frame, plush_needs_range(needs));
    plush_need(needs, "in", 0, frame);
    plush_need(needs, "in", 0, span.from);
    plush_need(needs, "in", 0, span.to);
}

typedef struct {
    const Vec3 *from, *to;
    Vec3 shift; // Between their origins.
    float per_second;
    Vec3 *velocities;
} Differencing;

static void difference_points(void *context, PlushChunk chunk)
{
    const Differencing job = *(const Differencing *)context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        job.velocities[i] = vec3_scale(vec3_add(vec3_sub(job.to[i], job.from[i]), job.shift), job.per_second);
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *now = plush_needed(cook, "in", 0);
    const PlushValue *from = plush_needed(cook, "in", 1), *to = plush_needed(cook, "in", 2);
    Span span = span_at(params, plush_frame(cook), plush_range(cook));
    if (from->part_count != now->part_count || to->part_count != now->part_count)
        return plush_fail(cook, "the number of parts changes between frames %g and %g", span.from, span.to);

    for (size_t i = 0; i < now->part_count; i++) {
        PlushPart part = now->parts[i];
        const PlushPart *a = &from->parts[i], *b = &to->parts[i];
        if (a->point_count != part.point_count || b->point_count != part.point_count)
            return plush_fail(cook, "%s has %zu points, but %zu on frame %g and %zu on frame %g", part.name,
                              part.point_count, a->point_count, span.from, b->point_count, span.to);
        Differencing job = {a->points, b->points, vec3_from(vec3d_sub(b->origin, a->origin)),
                            (float)(plush_fps(cook) / (span.to - span.from)),
                            part_new_raw(arena, &part, "v", PLUSH_ON_POINT, PLUSH_TYPE_VECTOR, part.point_count)};
        plush_parallel(part.point_count, GRAIN, difference_points, &job);
        plush_value_add(arena, plush_output(cook, "out"), &part);
    }
    return true;
}

PLUSH_NODE(velocity) = {
    .doc = "Gives each point a velocity `v`, in m/s, from the frames beside it. USD gets it as `velocities`.",
    .inputs = {{"in", PLUSH_GEOMETRY, "Geometry whose points stay the same in number."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "The same, with `v`.", .like = "in"}},
    .params = {PLUSH_ENUM(method, .choices = PLUSH_NAMES("central", "forward", "backward"),
                          .doc = "Which frames to compare: match it to the shutter.")},
    .needs = needs,
    .cook = cook,
};
