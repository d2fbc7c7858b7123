// Filters motion over time.
#include "geo/deform/temporal.h"
#include "nodes/geometry/edit.h"

struct PlushParams {
    int radius, method;
    float threshold;
    Region region;
    float weight;
};

// The graph's frames are not left, except by a frame of pre-roll, which looks only towards them.
static Window window_at(const PlushParams *params, double frame, PlushRange range)
{
    double radius = params->weight > 0 ? params->radius : 0;
    return (Window){(int)fmin(fmax(frame - range.first, 0), radius), (int)fmin(fmax(range.last - frame, 0), radius)};
}

static void needs(PlushNeeds *needs, const PlushParams *params)
{
    double frame = plush_needs_frame(needs);
    Window window = window_at(params, frame, plush_needs_range(needs));
    for (int step = -window.before; step <= window.after; step++)
        plush_need(needs, "in", 0, frame + step);
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const Window *window = edit->context;
    const PlushPart *part = &edit->part;
    const Vec3 *poses[2 * TEMPORAL_MOST_RADIUS + 1];
    for (int k = 0; k <= window->before + window->after; k++) {
        const char *when = plush_format(edit->arena, "frame %+d", k - window->before);
        const PlushPart *twin = edit_twin(edit, plush_needed(edit->cook, "in", (size_t)k), when);
        if (!twin)
            return false;
        poses[k] = plush_part_points_about(edit->arena, twin, part->origin);
    }
    Vec3 *filtered = temporal_filter(edit->arena, poses, part->point_count, *window, params->method);
    for (size_t i = 0; params->threshold > 0 && i < part->point_count; i++)
        filtered[i] = vec3_lerp(
            part->points[i], filtered[i],
            smoothstepf(params->threshold, 2 * params->threshold, vec3_distance(part->points[i], filtered[i])));
    edit_move(edit, filtered, params->weight);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    Window window = window_at(params, plush_frame(cook), plush_range(cook));
    return edit_parts(cook, params, &params->region, &window, change);
}

PLUSH_NODE(dejitter) = {
    .doc = "Takes flicker and pops out of motion, by filtering each point over the frames either side.",
    .inputs = {{"in", PLUSH_GEOMETRY, "With the same points on every frame."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Filtered, with no lag.", .like = "in"}},
    .params =
        {
            PLUSH_INT(radius, .value = 2, .range = {0, TEMPORAL_MOST_RADIUS}, .unit = "frames",
                      .doc = "How far it looks each way."),
            PLUSH_ENUM(method, .choices = PLUSH_NAMES("fit", "mean", "median"),
                       .doc = "`fit` keeps arcs, so cloth stays on a fast limb. `mean` is stronger, and cuts corners. "
                              "`median` removes pops of up to `radius` frames."),
            PLUSH_FLOAT(threshold, .range = {0, 1e9}, .unit = "m",
                        .doc = "Points that it would move less than this are left alone."),
            REGION_PARAMS,
            WEIGHT_PARAM,
        },
    .needs = needs,
    .cook = cook,
};
