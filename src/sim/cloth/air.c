#include "sim/cloth/air.h"

enum { POINTS_PER_CHUNK = 512 };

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
    return (Air){solver, solver->frame->air ? find_flows(solver) : NULL};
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
    if (air->solver->normals)
        plush_parallel(air->solver->count, POINTS_PER_CHUNK, blow_points, air);
}
