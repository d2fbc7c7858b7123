// Carries pieces along with the points that stand for them.
#include "geo/deform/affine.h"
#include "nodes/fracture/rigid_state.h"
#include "value/placed.h"

enum { PARTS_PER_CHUNK = 64 };

struct PlushParams {
    bool keep_others;
};

typedef struct {
    PlushArena *arena;
    Motions motions;
    PlushPart *parts;
} Job;

static void move_chunk(void *context, PlushChunk chunk)
{
    const Job *job = context;
    const Motions *motions = &job->motions;
    PlushArena *arena = plush_arena_create(job->arena);
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        int32_t point = motions->of_part[i];
        if (point < 0)
            continue;
        Vec3d rest = vec3d_add(motions->origin, vec3d_from(motions->rest[point]));
        Mat3 axes = quat_matrix(quat_unit(motions->turns[point]));
        Transform move = {vec3d_from(axes.x), vec3d_from(axes.y), vec3d_from(axes.z)};
        move.offset =
            vec3d_sub(vec3d_add(motions->origin, vec3d_from(motions->centres[point])), transform_vector(&move, rest));
        part_set_pivot(arena, &job->parts[i], rest);
        job->parts[i] = part_transformed(arena, &job->parts[i], &move);
    }
}

static bool cook(PlushCook *cook, const PlushParams *params)
{
    PlushArena *arena = plush_scratch(cook);
    const PlushValue *in = plush_input(cook, "in");
    Job job = {arena, .parts = PLUSH_COPY(arena, PlushPart, in->parts, in->part_count)};
    if (!motions_of_points(cook, plush_input(cook, "points"), in, &job.motions))
        return false;
    plush_parallel(in->part_count, PARTS_PER_CHUNK, move_chunk, &job);
    for (size_t i = 0; i < in->part_count; i++)
        if (params->keep_others || job.motions.of_part[i] >= 0)
            plush_value_add(arena, plush_output(cook, "out"), &job.parts[i]);
    return true;
}

PLUSH_NODE(transform_pieces) = {
    .doc = "Moves each part with the point that has its name. USD gets the result as still shapes under animated "
           "transforms.",
    .inputs = {{"in", PLUSH_GEOMETRY, "The pieces at rest: those that were simulated, or finer ones with their names."},
               {"points", PLUSH_POINTS, "With `name`, `rest` and `orient`, as from rigid_solve."}},
    .outputs = {{"out", PLUSH_GEOMETRY, "The pieces, moved.", .like = "in"}},
    .params = {PLUSH_BOOL(keep_others, .value = true,
                          .doc = "Parts with no point stay where they are. Otherwise they go.")},
    .cook = cook,
};
