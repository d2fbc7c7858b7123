#include "sim/cloth/air.h"

enum { POINTS_PER_CHUNK = 512, MOST_PASSES = 2 };
static const float RIPPLE = 0.1F;         // Of the cloth's size: the wavelength that `damping` speaks of.
static const float MOST_SHARED = 0.6F;    // Of a point's velocity, with all its neighbours in one pass.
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

static void set_viscosity(Air *air)
{
    const Solver *solver = air->solver;
    const ClothModel *model = solver->model;
    float spacings = RIPPLE * model->size / (2 * (float)PI * model->spacing);
    float shared = 4 * solver->substep_seconds * spacings * spacings, strongest = 0; // For each unit of damping.
    for (size_t i = 0; i < solver->count; i++)
        strongest = maxf(strongest, solver->materials[i].damping);
    air->passes = (int)clampf(ceilf(strongest * shared / MOST_SHARED), 0, MOST_PASSES);
    air->viscosity = PLUSH_NEW_RAW(solver->arena, float, solver->count);
    for (size_t i = 0; i < solver->count; i++) {
        float valence = maxf((float)(model->neighbours.starts[i + 1] - model->neighbours.starts[i]), 1);
        float own = minf(solver->materials[i].damping * shared / maxf((float)air->passes, 1), MOST_SHARED);
        air->viscosity[i] = solver_mass(solver, i) * own / valence;
    }
}

// The wind is sampled once a frame, half way through it.
static Vec3 *find_flows(const Solver *solver)
{
    const ClothFrame *frame = solver->frame;
    Vec3 *places = PLUSH_NEW_RAW(solver->arena, Vec3, solver->count);
    for (size_t i = 0; i < solver->count; i++) {
        Vec3 velocity = vec3_add(quad_vec3(solver->velocities[i]), solver->drift);
        places[i] = vec3_add_scaled(quad_vec3(solver->points[i]), velocity, frame->seconds / 2);
    }
    Vec3d origin = vec3d_add(frame->origin, vec3d_from(solver->centre));
    return wind_at_each(solver->arena, &frame->wind, origin, places, solver->count, frame->time + frame->seconds / 2);
}

Air air_prepare(Solver *solver)
{
    if (solver->frame->air || solver->layered)
        solver->normals = PLUSH_NEW_RAW(solver->arena, Vec3, solver->count);
    Air air = {.solver = solver,
               .flows = solver->frame->air ? find_flows(solver) : NULL,
               .spins = find_spins(solver),
               .next = PLUSH_NEW(solver->arena, Quad, zones_slot_count(&solver->model->zones))};
    set_viscosity(&air);
    return air;
}

static Vec3 normal_at(const Solver *solver, size_t point)
{
    const Adjacency *around = &solver->model->point_triangles;
    Quad sum = {0};
    for (int32_t k = around->starts[point]; k < around->starts[point + 1]; k++) {
        const int32_t *at = solver->model->mesh.triangles[around->items[k]].at;
        Quad first = solver->points[at[0]];
        sum += quad_cross(solver->points[at[1]] - first, solver->points[at[2]] - first);
    }
    return vec3_unit(quad_vec3(sum));
}

// Neighbours trade momentum, apart from what a rigid turn of their piece explains.
static Quad damped(const Air *air, size_t point)
{
    const Solver *solver = air->solver;
    const Adjacency *around = &solver->model->neighbours;
    Quad velocity = solver->velocities[point], place = solver->points[point], faster = {0}, further = {0};
    for (int32_t k = around->starts[point]; k < around->starts[point + 1]; k++) {
        int32_t other = around->items[k];
        float weight = minf(air->viscosity[point], air->viscosity[other]);
        faster += (solver->velocities[other] - velocity) * weight;
        further += (solver->points[other] - place) * weight;
    }
    return velocity + (faster - quad_cross(air->spins[solver->model->pieces[point]], further)) * place[3];
}

static void damp_points(void *context, PlushChunk chunk)
{
    const Air *air = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        air->next[i] = damped(air, i) * (Quad){1, 1, 1, 0};
}

static void blow_points(void *context, PlushChunk chunk)
{
    const Air *air = context;
    const Solver *solver = air->solver;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        solver->normals[i] = normal_at(solver, i);
    for (size_t i = chunk.begin; i < chunk.end && air->flows; i++) {
        const ClothMaterial *material = &solver->materials[i];
        Vec3 flow = vec3_sub(vec3_sub(air->flows[i], solver->drift), quad_vec3(solver->velocities[i]));
        solver->velocities[i] += quad_of(wind_on_sheet(flow, solver->normals[i], material->drag, material->lift,
                                                       material->density, solver->substep_seconds),
                                         0);
    }
}

void air_apply(Air *air)
{
    Solver *solver = air->solver;
    for (int pass = 0; pass < air->passes; pass++) {
        plush_parallel(solver->count, POINTS_PER_CHUNK, damp_points, air);
        Quad *old = solver->velocities;
        solver->velocities = air->next;
        air->next = old;
    }
    if (solver->normals)
        plush_parallel(solver->count, POINTS_PER_CHUNK, blow_points, air);
}
