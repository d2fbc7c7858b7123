#include "sim/hair/rods.h"

#include "sim/hair/beads.h"

enum { GRAIN = 16 }; // Blocks.

typedef struct {
    const Coat *coat;
    float *heights;
} Sounding;

static void measure_heights(void *context, Hair hair)
{
    const Sounding *job = context;
    const Skin *skin = job->coat->skin;
    int32_t hint = hair.root.triangle;
    for (size_t i = hair.first; i < hair.first + hair.point_count; i++) {
        Vec3 point = job->coat->rest.points[i];
        SurfaceHit hit = bvh_closest_with(skin->bvh, point, INFINITY, hint, NULL);
        hint = hit.triangle < 0 ? hint : hit.triangle;
        float facing = vec3_dot(vec3_sub(point, hit.point), trimesh_cross(&skin->rest, (size_t)hint));
        job->heights[i] = copysignf(hit.distance, facing * job->coat->side);
    }
}

Rods rods_create(PlushArena *arena, const Coat *coat)
{
    Sounding job = {coat, PLUSH_NEW_RAW(arena, float, strands_point_count(&coat->rest))};
    coat_each(coat, measure_heights, &job);
    return (Rods){coat, job.heights};
}

typedef struct {
    const SkinPose *pose;
    RodState state;
} Starting;

static void start_hair(void *context, Hair hair)
{
    const Starting *job = context;
    Quat turn = root_turn(job->pose, hair.root);
    for (size_t i = hair.first; i < hair.first + hair.point_count; i++) {
        job->state.turns[i] = turn;
        job->state.velocities[i] = job->state.spins[i] = (Vec3){0};
    }
}

void rods_start(const Rods *rods, const Surroundings *around, RodState state)
{
    coat_carry(rods->coat, &around->pose, state.points);
    coat_each(rods->coat, start_hair, &(Starting){&around->pose, state});
    coat_tuck(rods->coat, around, state.points);
}

typedef struct {
    const Substep *substep;
    RodState state;
} Exchange;

// A segment that was tucked no longer lies as its turn says.
static Quat match_turn(Quat turn, Vec3 rest, Vec3 now)
{
    const float noticeable = 1e-4F; // The squared angle, well above what rounding explains.
    Vec3 was = vec3_unit(quat_apply(turn, rest)), is = vec3_unit(now);
    if (vec3_length2(was) == 0 || vec3_length2(is) == 0 || vec3_length2(vec3_sub(was, is)) < noticeable)
        return turn;
    return quat_unit(quat_mul(quat_between(was, is), turn));
}

static void load_hair(void *context, Hair hair)
{
    const Exchange *job = context;
    const RodFrame *frame = job->substep->frame;
    const Vec3 *rest = job->substep->rods->coat->rest.points, *points = job->state.points;
    for (size_t i = hair.first; i < hair.first + hair.point_count; i++) {
        Bead *bead = &job->substep->beads[i];
        *bead = (Bead){.place = vector_row(points[i]),
                       .velocity = vector_row(job->state.velocities[i]),
                       .spin = vector_row(job->state.spins[i]),
                       .turn = job->state.turns[i]};
        if (i == hair.first)
            continue;
        bead->turn = match_turn(bead->turn, vec3_sub(rest[i], rest[i - 1]), vec3_sub(points[i], points[i - 1]));
        if (wind_blows(frame->wind))
            bead->air = vector_row(wind_at(frame->wind, frame->around->pose.mesh.origin, points[i], frame->time));
    }
}

static void save_hair(void *context, Hair hair)
{
    const Exchange *job = context;
    for (size_t i = hair.first; i < hair.first + hair.point_count; i++) {
        const Bead *bead = &job->substep->beads[i];
        job->state.points[i] = row_vector(bead->place);
        job->state.velocities[i] = row_vector(bead->velocity);
        job->state.spins[i] = row_vector(bead->spin);
        job->state.turns[i] = bead->turn;
    }
}

void rods_step(PlushArena *arena, const Rods *rods, const RodOptions *options, const RodFrame *frame, RodState state)
{
    PlushArena *scratch = plush_arena_create(arena);
    const Coat *coat = rods->coat;
    Substep substep = {.rods = rods,
                       .options = options,
                       .frame = frame,
                       .beads = PLUSH_NEW_RAW(scratch, Bead, strands_point_count(&coat->rest)),
                       .bending = options->youngs * options->radius * options->radius / (4 * options->density),
                       .seconds = frame->seconds / (float)options->substeps};
    coat_each(coat, load_hair, &(Exchange){&substep, state});
    RodContacts *contacts = contacts_create(scratch, &substep);
    for (int done = 1; done <= options->substeps; done++) {
        substep.share = (float)done / (float)options->substeps;
        plush_parallel(coat->block_count, GRAIN, SIMD_CALL(guess_rod_blocks), &substep);
        contacts_apply(contacts);
        plush_parallel(coat->block_count, GRAIN, SIMD_CALL(solve_rod_blocks), &substep);
    }
    coat_each(coat, save_hair, &(Exchange){&substep, state});
    coat_tuck(coat, frame->around, state.points);
    plush_arena_destroy(scratch);
}
