// One frame of the shape solver.
#include "sim/shape/solver.h"

#include <string.h>

static const float SKIN_DRAG = 0.01F; // Drag along the surface, against that across it.
enum { ROUND_STEPS = 5, BLOCK_GRAIN = 16, COAST_GRAIN = 1024 };

// The fluid pushes on the surface with the square of the speed across it, so a quick stroke outdoes a slow return.
// Taken implicitly, it can stop a point but never turn it round.
static Vec3 drag_change(const Solver *solver, size_t point)
{
    const ShapeModel *model = solver->model;
    Vec3 flow = vec3_sub(wide_vector(solver->velocities[point]), solver->frame->current);
    Vec3 normal = vec3_unit(solver->areas[point]);
    float rate = 0.5F * solver->frame->flesh[point].drag * vec3_length(solver->areas[point]) * solver->step /
                 (model->masses[point] * model->mean_volume);
    float across = vec3_dot(flow, normal), pressure = rate * fabsf(across), skin = rate * SKIN_DRAG * vec3_length(flow);
    return vec3_add_scaled(vec3_scale(vec3_add_scaled(flow, normal, -across), -skin / (1 + skin)), normal,
                           -across * pressure / (1 + pressure));
}

static inline void coast(const Solver *solver, size_t point)
{
    const ShapeFrame *frame = solver->frame;
    Wide velocity = solver->velocities[point] + wide_of(frame->gravity, 0) * solver->step;
    if (frame->pushes)
        velocity += wide_of(frame->pushes[point], 0) * (solver->step / frame->seconds);
    if (solver->has_drag && vec3_length2(solver->areas[point]) > 0)
        velocity += wide_of(drag_change(solver, point), 0);
    solver->velocities[point] = velocity;
    solver->points[point] += velocity * solver->step;
}

static void coast_all(void *context, PlushChunk chunk)
{
    for (size_t i = chunk.begin; i < chunk.end; i++)
        coast(context, i);
}

static void coast_held(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    for (size_t n = chunk.begin; n < chunk.end; n++)
        coast(solver, (size_t)solver->held.items[n]);
}

static inline bool is_in_ground(const Solver *solver, size_t point)
{
    return solver->frame->has_ground && solver->points[point][1] < solver->frame->ground;
}

static void rest_on_ground(const Solver *solver, size_t point)
{
    float height = solver->points[point][1];
    Vec3 travel = vec3_scale(wide_vector(solver->velocities[point]), solver->step), up = {0, 1, 0};
    float depth = minf(solver->frame->ground - height, SHAPE_ESCAPE * solver->model->edges[point] - travel.y);
    if (depth > 0)
        solver_move(solver, point,
                    vec3_add_scaled(friction_hold(travel, up, depth, solver->frame->flesh[point].friction), up, depth));
}

static void hold_pins(const Solver *solver)
{
    const ShapeFrame *frame = solver->frame;
    for (size_t n = 0; n < solver->pinned.count; n++) {
        size_t i = (size_t)solver->pinned.items[n];
        Vec3 target = vec3_lerp(frame->pins_before[i], frame->pins[i], solver->elapsed / frame->seconds);
        // A spring as stiff, at a half, as a sixteenth of the flesh; at 1, rigid.
        float square = frame->flesh[i].pin * frame->flesh[i].pin, rate = solver->step * SHAPE_MATCH_RATE;
        float spring = square * square * rate * rate;
        solver_move(
            solver, i,
            vec3_scale(vec3_sub(target, wide_vector(solver->points[i])), spring / (spring + 1 - square * square)));
    }
}

static Vec3 grip_centre(const Solver *solver, const Hand *hand)
{
    Wide sum = {0};
    for (size_t n = 0; n < hand->points.count; n++) {
        int32_t point = hand->points.items[n];
        sum += wide_of(wide_vector(solver->points[point]), 1) * hand->grip->weights[point];
    }
    return wide_vector(sum / sum[3]);
}

static void pull_hand(const Solver *solver, const Hand *hand)
{
    Vec3 goal = vec3_lerp(hand->from, hand->grip->place, hand->grip->share * solver->elapsed / solver->frame->seconds);
    Vec3 miss = vec3_sub(goal, grip_centre(solver, hand));
    for (size_t n = 0; n < hand->points.count; n++) {
        size_t point = (size_t)hand->points.items[n];
        solver_move(solver, point, vec3_scale(miss, hand->grip->weights[point]));
    }
}

// Nothing else moves most points, so they end this substep and begin the next while they are still in the cache.
static void pull_blocks(void *context, PlushChunk chunk)
{
    SIMD_CALL(shape_pull_blocks)(context, chunk);
    const Solver *solver = context;
    size_t end = min_size(chunk.end * BLOCK, solver->model->mesh.point_count);
    for (size_t i = chunk.begin * BLOCK; i < end; i++) {
        if (solver->is_held[i])
            continue;
        if (is_in_ground(solver, i))
            rest_on_ground(solver, i);
        if (solver->coasts_next)
            coast(solver, i);
    }
}

// It begins with the points having coasted.
static void substep(Solver *solver)
{
    size_t blocks = plush_chunk_count(solver->model->mesh.point_count, BLOCK);
    plush_parallel(blocks, BLOCK_GRAIN, SIMD_CALL(shape_match_blocks), solver);
    plush_parallel(blocks, BLOCK_GRAIN, pull_blocks, solver);
    for (size_t i = 0; i < solver->hands.count; i++)
        pull_hand(solver, &solver->hands.items[i]);
    shape_contacts_resolve(solver);
    for (size_t n = 0; n < solver->held.count; n++)
        if (is_in_ground(solver, (size_t)solver->held.items[n]))
            rest_on_ground(solver, (size_t)solver->held.items[n]);
    hold_pins(solver);
    if (solver->coasts_next)
        plush_parallel(solver->held.count, COAST_GRAIN, coast_held, solver);
}

static void hold(PlushArena *arena, Solver *solver, const int32_t *points, size_t count)
{
    for (const int32_t *point = points; count--; point++)
        if (!solver->is_held[*point]) {
            solver->is_held[*point] = true;
            LIST_PUSH(arena, &solver->held, *point);
        }
}

static void find_held(PlushArena *arena, Solver *solver)
{
    while (solver->held.count)
        solver->is_held[solver->held.items[--solver->held.count]] = false;
    hold(arena, solver, solver->pinned.items, solver->pinned.count);
    for (size_t i = 0; i < solver->hands.count; i++)
        hold(arena, solver, solver->hands.items[i].points.items, solver->hands.items[i].points.count);
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const Contact *contact = &solver->contacts.items[i];
        hold(arena, solver, &contact->point, 1);
        hold(arena, solver, contact->corners, contact->corners[0] < 0 ? 0 : 3);
    }
}

typedef struct {
    Vec3d centre, velocity, spin, lost_spin;
} RigidMotion;

static RigidMotion rigid_motion(const Solver *solver, const int32_t *points, size_t count)
{
    RigidMotion motion = {0};
    double mass = 0;
    for (const int32_t *i = points; i < points + count; i++) {
        double own = solver->model->masses[*i];
        mass += own;
        motion.centre = vec3d_add(motion.centre, vec3d_scale(vec3d_from(wide_vector(solver->points[*i])), own));
        motion.velocity = vec3d_add(motion.velocity, vec3d_scale(vec3d_from(wide_vector(solver->velocities[*i])), own));
    }
    motion.centre = vec3d_scale(motion.centre, 1 / mass);
    motion.velocity = vec3d_scale(motion.velocity, 1 / mass);
    Transform inertia = {0}, inverse;
    Vec3d momentum = {0}, lost = {0};
    for (const int32_t *i = points; i < points + count; i++) {
        Vec3d r = vec3d_sub(vec3d_from(wide_vector(solver->points[*i])), motion.centre);
        Vec3d m = vec3d_scale(r, solver->model->masses[*i]);
        momentum = vec3d_add(momentum, vec3d_cross(m, vec3d_from(wide_vector(solver->velocities[*i]))));
        lost = vec3d_add(lost, vec3d_scale(vec3d_from(wide_vector(solver->lost_spins[*i])), solver->model->masses[*i]));
        inertia.x = vec3d_add(inertia.x, (Vec3d){m.y * r.y + m.z * r.z, -m.x * r.y, -m.x * r.z});
        inertia.y = vec3d_add(inertia.y, (Vec3d){-m.x * r.y, m.x * r.x + m.z * r.z, -m.y * r.z});
        inertia.z = vec3d_add(inertia.z, (Vec3d){-m.x * r.z, -m.y * r.z, m.x * r.x + m.y * r.y});
    }
    if (transform_invert(&inertia, &inverse)) {
        motion.spin = transform_vector(&inverse, momentum);
        motion.lost_spin = transform_vector(&inverse, lost);
    }
    return motion;
}

// Slows whatever is not rigid in each body's motion, which leaves both its momenta alone, and gives back the spin that
// it lost by moving each point before pulling on it.
static void damp_bodies(void *context, PlushChunk chunk)
{
    const Solver *solver = context;
    const Adjacency *bodies = &solver->model->bodies;
    for (size_t body = chunk.begin; body < chunk.end; body++) {
        const int32_t *points = bodies->items + bodies->starts[body];
        size_t count = (size_t)adjacency_count(bodies, body);
        RigidMotion motion = rigid_motion(solver, points, count);
        Vec3 centre = vec3_from(motion.centre), velocity = vec3_from(motion.velocity), spin = vec3_from(motion.spin);
        float share = -expm1f(-solver->frame->flesh[*points].damping * solver->round_seconds);
        for (const int32_t *i = points; i < points + count; i++) {
            Vec3 arm = vec3_sub(wide_vector(solver->points[*i]), centre),
                 rigid = vec3_add(velocity, vec3_cross(spin, arm));
            solver->velocities[*i] += (wide_of(rigid, 0) - solver->velocities[*i]) * share;
            solver->velocities[*i] += wide_of(vec3_cross(vec3_from(motion.lost_spin), arm), 0);
            solver->lost_spins[*i] = (Wide){0};
            solver->state.points[*i] = wide_vector(solver->points[*i]);
            solver->state.velocities[*i] = wide_vector(solver->velocities[*i]);
        }
    }
}

static void find_areas(const Solver *solver)
{
    TriMesh surface = solver->model->surface;
    surface.points = solver->state.points;
    memset(solver->areas, 0, surface.point_count * sizeof(Vec3));
    for (size_t t = 0; t < surface.triangle_count; t++) {
        Vec3 third = vec3_scale(trimesh_cross(&surface, t), 1.0F / 6);
        for (const int32_t *at = surface.triangles[t].at; at < surface.triangles[t].at + 3; at++)
            solver->areas[*at] = vec3_add(solver->areas[*at], third);
    }
}

static void run_round(PlushArena *arena, Solver *solver, int first_step, int steps)
{
    solver->round_seconds = (float)steps * solver->step;
    solver->round_end = !solver->round_end;
    shape_stretch(solver, (float)(first_step + steps) * solver->step);
    find_areas(solver);
    shape_contacts_find(arena, solver);
    find_held(arena, solver);
    plush_parallel(solver->model->mesh.point_count, COAST_GRAIN, coast_all, solver);
    for (int i = 1; i <= steps; i++) {
        solver->elapsed = (float)(first_step + i) * solver->step;
        solver->round_share = (float)i / (float)steps;
        solver->coasts_next = i < steps;
        substep(solver);
    }
    plush_parallel(solver->model->bodies.count, 1, damp_bodies, solver);
}

static int count_steps(const ShapeFrame *frame, size_t count)
{
    float stiffest = 0;
    for (size_t i = 0; i < count; i++)
        stiffest = maxf(stiffest, frame->flesh[i].stiffness);
    // The allowance keeps rounding from adding a step.
    return (int)maxf(ceilf(frame->seconds * SHAPE_MATCH_RATE * sqrtf(stiffest) - 1e-3F), (float)frame->substeps);
}

static void load_points(PlushArena *arena, Solver *solver)
{
    size_t count = solver->model->mesh.point_count, blocks = plush_chunk_count(count, BLOCK);
    solver->blocks = PLUSH_NEW(arena, RegionBlock, blocks);
    solver->goals = PLUSH_NEW_RAW(arena, Affine, count);
    solver->points = PLUSH_NEW_RAW(arena, Wide, count);
    solver->velocities = PLUSH_NEW_RAW(arena, Wide, count);
    solver->lost_spins = PLUSH_NEW(arena, Wide, count);
    solver->is_held = PLUSH_NEW(arena, bool, count);
    solver->areas = PLUSH_NEW_RAW(arena, Vec3, count);
    for (size_t i = 0; i < blocks * BLOCK; i++) {
        Quat turn = i < count ? solver->state.turns[i] : QUAT_IDENTITY;
        float(*lanes)[BLOCK] = solver->blocks[i / BLOCK].turn;
        lanes[0][i % BLOCK] = turn.x, lanes[1][i % BLOCK] = turn.y;
        lanes[2][i % BLOCK] = turn.z, lanes[3][i % BLOCK] = turn.w;
    }
    for (size_t i = 0; i < count; i++) {
        const Flesh *flesh = &solver->frame->flesh[i];
        solver->points[i] = wide_of(solver->state.points[i], 0);
        solver->velocities[i] = wide_of(solver->state.velocities[i], 0);
        solver->state.touched[i] = 0;
        solver->has_drag |= flesh->drag > 0;
        if (flesh->pin > 0)
            LIST_PUSH(arena, &solver->pinned, (int32_t)i);
    }
}

static void load_pulls(PlushArena *arena, Solver *solver)
{
    const Adjacency *ring = &solver->model->neighbours;
    float rate = solver->step * SHAPE_MATCH_RATE;
    solver->pulls = PLUSH_NEW(arena, double, ring->count);
    for (size_t i = 0; i < ring->count; i++) {
        float pull = minf(solver->frame->flesh[i].stiffness * rate * rate, 1);
        solver->blocks[i / BLOCK].pull[i % BLOCK] = pull;
        solver->pulls[i] += pull;
        for (int32_t k = ring->starts[i]; k < ring->starts[i + 1]; k++)
            solver->pulls[ring->items[k]] += pull;
    }
}

static void load_hands(PlushArena *arena, Solver *solver)
{
    for (size_t g = 0; g < solver->frame->grip_count; g++) {
        Hand hand = {&solver->frame->grips[g]};
        for (size_t i = 0; i < solver->model->mesh.point_count; i++)
            if (hand.grip->weights[i] > 0)
                LIST_PUSH(arena, &hand.points, (int32_t)i);
        if (hand.points.count == 0)
            continue;
        hand.from = grip_centre(solver, &hand);
        LIST_PUSH(arena, &solver->hands, hand);
    }
}

void shape_step(PlushArena *arena, const ShapeModel *model, const ShapeFrame *frame, ShapeState state)
{
    int steps = count_steps(frame, model->mesh.point_count);
    Solver solver = {model, frame, state, .step = frame->seconds / (float)steps};
    load_points(arena, &solver);
    load_pulls(arena, &solver);
    load_hands(arena, &solver);
    shape_contacts_begin(arena, &solver);
    shape_stretch(&solver, 0);
    for (int done = 0; done < steps; done += ROUND_STEPS)
        run_round(arena, &solver, done, steps - done < ROUND_STEPS ? steps - done : ROUND_STEPS);
    for (size_t i = 0; i < model->mesh.point_count; i++) {
        float(*lanes)[BLOCK] = solver.blocks[i / BLOCK].turn;
        state.turns[i] = (Quat){lanes[0][i % BLOCK], lanes[1][i % BLOCK], lanes[2][i % BLOCK], lanes[3][i % BLOCK]};
    }
}
