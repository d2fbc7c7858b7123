#include "sim/cloth/damping.h"

enum { POINTS_PER_CHUNK = 512, MOST_STAGES = 8 };
static const float RIPPLE = 0.1F;         // Of the cloth's size: the wavelength that `damping` speaks of.
static const float MOST_SHARED = 0.8F;    // Of a point's velocity, with all its neighbours in one pass.
static const float WHIP_RATE = 12;        // rad/s, for a metre of cloth: a fold this fast gets half of `whip_damping`.
static const double LEAST_INERTIA = 1e-4; // Of the trace: keeps a thread from spinning about its own length.

typedef struct {
    double mass;
    Vec3d centre, momentum, turning; // Weighted sums of x, v and x cross v.
    Transform inertia;
} Piece;

static void add_inertia(Transform *inertia, Vec3d at, double mass)
{
    double square = vec3d_dot(at, at) * (1 + LEAST_INERTIA);
    inertia->x = vec3d_add(inertia->x, vec3d_scale(vec3d_sub((Vec3d){square, 0, 0}, vec3d_scale(at, at.x)), mass));
    inertia->y = vec3d_add(inertia->y, vec3d_scale(vec3d_sub((Vec3d){0, square, 0}, vec3d_scale(at, at.y)), mass));
    inertia->z = vec3d_add(inertia->z, vec3d_scale(vec3d_sub((Vec3d){0, 0, square}, vec3d_scale(at, at.z)), mass));
}

static Quad spin_of(Piece piece)
{
    Vec3d centre = vec3d_scale(piece.centre, 1 / piece.mass);
    add_inertia(&piece.inertia, centre, -piece.mass);
    Transform inverse;
    if (!transform_invert(&piece.inertia, &inverse))
        return (Quad){0};
    return quad_of(vec3_from(transform_vector(&inverse, vec3d_sub(piece.turning, vec3d_cross(centre, piece.momentum)))),
                   0);
}

static Quad *find_spins(const Solver *solver)
{
    const ClothModel *model = solver->model;
    Piece *pieces = PLUSH_NEW(solver->arena, Piece, model->piece_count);
    for (size_t i = 0; i < solver->count; i++) {
        Piece *piece = &pieces[model->pieces[i]];
        double mass = solver_mass(solver, i);
        Vec3d at = vec3d_from(quad_vec3(solver->points[i]));
        Vec3d momentum = vec3d_scale(vec3d_from(quad_vec3(solver->velocities[i])), mass);
        piece->mass += mass;
        piece->centre = vec3d_add(piece->centre, vec3d_scale(at, mass));
        piece->momentum = vec3d_add(piece->momentum, momentum);
        piece->turning = vec3d_add(piece->turning, vec3d_cross(at, momentum));
        add_inertia(&piece->inertia, at, mass);
    }
    Quad *spins = PLUSH_NEW_RAW(solver->arena, Quad, model->piece_count);
    for (size_t i = 0; i < model->piece_count; i++)
        spins[i] = spin_of(pieces[i]);
    return spins;
}

static float passes_in(int stages) { return (float)(stages * (stages + 1)) / 2; }

Damping damping_prepare(Solver *solver)
{
    const ClothModel *model = solver->model;
    float spacings = RIPPLE * model->size / (2 * (float)PI * model->spacing);
    float shared = 4 * solver->substep_seconds * spacings * spacings, strongest = 0; // For each unit of damping.
    for (size_t i = 0; i < solver->count; i++)
        strongest = maxf(strongest, solver->materials[i].damping * (1 + solver->frame->whip_damping));
    Damping damping = {solver};
    while (damping.stages < MOST_STAGES && passes_in(damping.stages) * MOST_SHARED < strongest * shared)
        damping.stages++;
    if (damping.stages == 0)
        return damping;

    damping.spins = find_spins(solver);
    damping.viscosity = PLUSH_NEW_RAW(solver->arena, float, solver->count);
    damping.most = PLUSH_NEW_RAW(solver->arena, float, solver->count);
    damping.shares = PLUSH_NEW_RAW(solver->arena, float, (size_t)model->neighbours.starts[solver->count]);
    for (int k = 0; k < 2; k++)
        damping.stirs[k] = PLUSH_NEW_RAW(solver->arena, Quad, solver->count);
    for (size_t i = 0; i < solver->count; i++) {
        float mass = solver_mass(solver, i) / maxf((float)adjacency_count(&model->neighbours, i), 1);
        damping.viscosity[i] = mass * solver->materials[i].damping * shared / passes_in(damping.stages);
        damping.most[i] = mass * MOST_SHARED;
    }
    return damping;
}

static Quad turning(const Damping *damping, size_t point)
{
    const Solver *solver = damping->solver;
    return quad_cross(damping->spins[solver->model->pieces[point]], solver->points[point]);
}

static void find_stirs(void *context, PlushChunk chunk)
{
    const Damping *damping = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        damping->stirs[0][i] = (damping->solver->velocities[i] - turning(damping, i)) * (Quad){1, 1, 1, 0};
}

// Sets the shares, and takes the first stage.
static void share_out(void *context, PlushChunk chunk)
{
    const Damping *damping = context;
    const Solver *solver = damping->solver;
    const Adjacency *around = &solver->model->neighbours;
    const Quad *stirs = damping->stirs[0];
    float whip = solver->frame->whip_damping, whip_speed = WHIP_RATE * solver->model->spacing;
    float whip_speed2 = whip_speed * whip_speed / solver->model->size;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Quad gained = {0};
        for (int32_t k = around->starts[i]; k < around->starts[i + 1]; k++) {
            int32_t other = around->items[k];
            Quad faster = stirs[other] - stirs[i];
            float speed2 = quad_dot(faster, faster), boost = 1 + whip * speed2 / (speed2 + whip_speed2);
            float viscosity = minf(damping->viscosity[i], damping->viscosity[other]) * boost;
            damping->shares[k] = minf(viscosity, minf(damping->most[i], damping->most[other])) * solver->points[i][3];
            gained += faster * damping->shares[k];
        }
        damping->stirs[1][i] = stirs[i] + gained;
    }
}

typedef struct {
    const Damping *damping;
    int number; // From 2.
} Stage;

static void take_stage(void *context, PlushChunk chunk)
{
    const Stage *stage = context;
    const Damping *damping = stage->damping;
    const Adjacency *around = &damping->solver->model->neighbours;
    const Quad *last = damping->stirs[(stage->number - 1) % 2];
    Quad *older = damping->stirs[stage->number % 2];
    float momentum = 1 - 1 / (float)stage->number;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        Quad next = last[i];
        for (int32_t k = around->starts[i]; k < around->starts[i + 1]; k++)
            next += (last[around->items[k]] - last[i]) * damping->shares[k];
        older[i] = next + (next - older[i]) * momentum;
    }
}

static void restore_turns(void *context, PlushChunk chunk)
{
    const Damping *damping = context;
    const Quad *stirs = damping->stirs[damping->stages % 2];
    for (size_t i = chunk.begin; i < chunk.end; i++)
        damping->solver->velocities[i] = (stirs[i] + turning(damping, i)) * (Quad){1, 1, 1, 0};
}

void damping_apply(Damping *damping)
{
    size_t count = damping->solver->count;
    if (damping->stages == 0)
        return;
    plush_parallel(count, POINTS_PER_CHUNK, find_stirs, damping);
    plush_parallel(count, POINTS_PER_CHUNK, share_out, damping);
    for (int number = 2; number <= damping->stages; number++)
        plush_parallel(count, POINTS_PER_CHUNK, take_stage, &(Stage){damping, number});
    plush_parallel(count, POINTS_PER_CHUNK, restore_turns, damping);
}
