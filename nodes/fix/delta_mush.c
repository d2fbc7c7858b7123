// Smooths a deformation, and keeps the modelled detail.
#include "geo/deform/capture.h"
#include "geo/deform/smooth.h"
#include "nodes/geometry/edit.h"

enum { POINTS_PER_CHUNK = 1024 };

#define STEP 0.5F // The longest that leaves no ripple from point to point.

struct PlushParams {
    int iterations;
    float keep_detail;
    Region region;
    float weight;
};

// One part at rest.
typedef struct {
    Adjacency neighbours, rings;
    const Vec3 *points, *mushed;
} Rest;

static Vec3 *mush(PlushArena *arena, const Rest *rest, const Vec3 *points, int iterations)
{
    return (Vec3 *)smooth_numbers(arena, &rest->neighbours, (const float *)points, 3, (Smoothing){iterations, STEP});
}

static const void *prepare(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *value = plush_input(cook, "rest");
    Rest *rests = PLUSH_NEW(arena, Rest, value->part_count + 1);
    for (size_t p = 0; p < value->part_count; p++) {
        const PlushPart *part = &value->parts[p];
        rests[p] = (Rest){smooth_neighbours(arena, part, BORDERS_SLIDE), part_neighbours(arena, part), part->points};
        rests[p].mushed = mush(arena, &rests[p], part->points, params->iterations);
    }
    return rests;
}

typedef struct {
    const Rest *rest;
    const Vec3 *mushed;
    float detail;
    Vec3 *points;
} Job;

static void restore_detail(void *context, PlushChunk chunk)
{
    const Job *job = context;
    const Rest *rest = job->rest;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        const int32_t *starts = rest->rings.starts + i;
        Mat3 turn =
            rotation_fit(rest->mushed, job->mushed, i, rest->rings.items + starts[0], (size_t)(starts[1] - starts[0]));
        job->points[i] =
            vec3_add_scaled(job->mushed[i], mat3_apply(turn, vec3_sub(rest->points[i], rest->mushed[i])), job->detail);
    }
}

static bool change(Edit *edit)
{
    const PlushParams *params = edit->params;
    const PlushValue *value = plush_input(edit->cook, "rest");
    const PlushPart *twin = edit_twin(edit, value, "rest");
    if (!twin)
        return false;
    if (params->weight == 0)
        return true;
    const Rest *rest = (const Rest *)edit->context + (twin - value->parts);
    Job job = {rest, mush(edit->arena, rest, edit->part.points, params->iterations), params->keep_detail,
               PLUSH_NEW_RAW(edit->arena, Vec3, twin->point_count)};
    plush_parallel(twin->point_count, POINTS_PER_CHUNK, restore_detail, &job);
    edit_move(edit, job.points, params->weight);
    return true;
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    const void *rests = plush_prepared(cook);
    return rests && edit_parts(cook, params, &params->region, rests, change);
}

PLUSH_NODE(delta_mush) = {
    .doc = "Irons out crumples and snags: smooths the shape, then puts back the detail that it has at rest.",
    .inputs = {{"in", PLUSH_GEOMETRY, "What moves."},
               {"rest", PLUSH_GEOMETRY, "`in`, in a good pose.", .optional = true, .at_start = true, .like = "in"}},
    .outputs = {{"out", PLUSH_GEOMETRY, "Smoothed. A part that has only moved and turned is unchanged.", .like = "in"}},
    .params =
        {
            PLUSH_INT(iterations, .value = 10, .range = {0, 10000}, .prepared = true,
                      .doc = "More take out larger folds."),
            PLUSH_FLOAT(keep_detail, .value = 1, .range = {0, 10}, .doc = "How much of the detail at rest comes back."),
            REGION_PARAMS,
            WEIGHT_PARAM,
        },
    .prepare = prepare,
    .cook = cook,
};
